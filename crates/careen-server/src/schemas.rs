//! Judges one object as the Kubernetes API server would.
//!
//! Built-in kinds, CRDs and schema files all come down to OpenAPI schemas, which `walk` follows
//! beside the object. What the server checks in Go, and no schema states, is in `rules`.

use std::sync::Arc;

use careen_files::Files;
use careen_kube::apis::{Availability, availability};
use careen_yaml::{Text, Value};
use foldhash::HashMap;

use crate::constraints::Patterns;
use crate::folder::{SchemaFolderError, SchemaFolders};
use crate::table::Table;
use crate::walk::{Origin, Walk};
use crate::{Apply, Code, Fault, Request, names};

#[derive(Debug)]
pub struct Validation {
    pub faults: Vec<Fault>,
    /// `None` where nothing says.
    pub is_namespaced: Option<bool>,
}

/// All that is known about the kinds of one cluster.
#[derive(Clone)]
pub struct Schemas {
    release: u64,
    also_served: Vec<Text>,
    /// The `spec` of each CRD, by kind.
    definitions: HashMap<Text, Vec<Value>>,
    folders: Arc<SchemaFolders>,
    patterns: Arc<Patterns>,
}

impl Schemas {
    /// For Kubernetes 1.`release`.
    pub fn new(release: u64) -> Self {
        let (folders, patterns) = Default::default();
        Self { release, also_served: Vec::new(), definitions: HashMap::default(), folders, patterns }
    }

    /// Built-in APIs that the cluster has switched on, each a version with or without `/Kind`.
    #[must_use]
    pub fn with_served(self, also_served: Vec<Text>) -> Self {
        Self { also_served, ..self }
    }

    /// Folders of `files` in kubeconform's layout, for the kinds that no CRD defines.
    pub fn with_folders(
        self,
        files: Arc<dyn Files>,
        folders: Vec<String>,
    ) -> Result<Self, SchemaFolderError> {
        Ok(Self { folders: SchemaFolders::new(files, folders)?.into(), ..self })
    }

    /// Learns the kind that `object` defines, if it is a CRD.
    pub fn define(&mut self, object: &Value) {
        let spec = &object["spec"];
        if let (Some("CustomResourceDefinition"), Some(kind)) =
            (object["kind"].as_str(), spec["names"]["kind"].as_str())
        {
            self.definitions.entry(kind.into()).or_default().push(spec.clone());
        }
    }

    pub fn is_namespaced(&self, api_version: &str, kind: &str) -> Option<bool> {
        let built_in = Table::get().kind(api_version, kind).map(|found| found.is_namespaced);
        built_in.or_else(|| Some(self.definitions_of(api_version, kind).next()?["scope"] != "Cluster".into()))
    }

    /// Whether anything accounts for this group and kind, in whichever version.
    pub fn knows(&self, api_version: &str, kind: &str) -> bool {
        self.is_namespaced(api_version, kind).is_some()
    }

    /// Forgets the kind that the CRD `object` defined.
    pub fn forget(&mut self, object: &Value) {
        let spec = &object["spec"];
        if let Some(known) = self.definitions.get_mut(spec["names"]["kind"].as_str().unwrap_or_default()) {
            known.retain(|known| known["group"] != spec["group"]);
        }
    }

    /// Judges the creation of `object`.
    pub fn validate(&self, object: &Value, apply: Apply) -> Validation {
        self.check(Request { object, previous: None, apply })
    }

    /// Judges a create or an update by all that needs no other object of the cluster.
    pub fn check(&self, request: Request<'_>) -> Validation {
        let Request { object, apply, .. } = request;
        let [version, kind] = ["apiVersion", "kind"].map(|field| object[field].as_str().unwrap_or_default());
        let walk = |schema: &Value, origin| {
            Walk::new(apply, self.release > Table::get().release, &self.patterns)
                .object(object, schema, origin)
        };
        let mut faults = Vec::from_iter(self.availability_fault(version, kind));
        faults.extend(match Table::get().kind(version, kind) {
            Some(built_in) => walk(&built_in.schema, Origin::BuiltIn),
            None => self.custom_faults(version, kind, |schema| walk(schema, Origin::Custom)),
        });
        let is_namespaced = self.is_namespaced(version, kind);
        faults.extend(names::faults(object, is_namespaced, self.release));
        Validation { faults, is_namespaced }
    }

    fn definitions_of(&self, api_version: &str, kind: &str) -> impl Iterator<Item = &Value> {
        let group = api_version.split('/').next();
        self.definitions.get(kind).into_iter().flatten().filter(move |spec| spec["group"].as_str() == group)
    }

    fn custom_faults(
        &self,
        api_version: &str,
        kind: &str,
        walk: impl Fn(&Value) -> Vec<Fault>,
    ) -> Vec<Fault> {
        let by_definition = |spec: &Value| {
            let mut versions = spec["versions"].as_list().unwrap_or_default().iter();
            let named = versions.find(|version| version["name"].as_str() == api_version.rsplit('/').next());
            let Some(version) = named.filter(|version| version["served"] != false.into()) else {
                return vec![Fault::new(
                    Code::UnservedApi,
                    &["apiVersion"],
                    format!("its CRD does not serve {api_version}"),
                )];
            };
            let mut faults = walk(&version["schema"]["openAPIV3Schema"]);
            if version["deprecated"] == true.into() {
                let message = version["deprecationWarning"]
                    .as_str()
                    .unwrap_or("its CRD marks this version as deprecated");
                faults.push(Fault::new(Code::DeprecatedApi, &["apiVersion"], message));
            }
            faults
        };
        // Of two CRDs for one kind, either may be the one that the cluster ends up with.
        let mildest = self.definitions_of(api_version, kind).map(by_definition).min_by_key(Vec::len);
        mildest.unwrap_or_else(|| match self.folders.schema(api_version, kind) {
            Ok(Some(schema)) => walk(&schema),
            Ok(None) => {
                let message = format!("nothing has a schema for {api_version} {kind}");
                [walk(&Value::Null), vec![Fault::new(Code::NoSchema, &[], message)]].concat()
            }
            Err(error) => vec![Fault::new(Code::UnreadableSchema, &[], error.to_string())],
        })
    }

    fn availability_fault(&self, version: &str, kind: &str) -> Option<Fault> {
        let release = self.release;
        let (code, message) = match availability(version, kind, release)? {
            Availability::Served => return None,
            Availability::Deprecated { last: Some(last) } => (
                Code::DeprecatedApi,
                format!("Kubernetes 1.{last} is the last to serve this kind as {version}"),
            ),
            Availability::Deprecated { last: None } => {
                (Code::DeprecatedApi, format!("{version} {kind} is deprecated"))
            }
            Availability::Optional => (
                Code::OptionalApi,
                format!("{version} is off by default; if the cluster has it on, add it to `--api-versions`"),
            ),
            Availability::Unserved => {
                (Code::UnservedApi, format!("Kubernetes 1.{release} does not serve {version} {kind}"))
            }
        };
        let is_vouched_for =
            self.also_served.iter().any(|api| *api == version || *api == format!("{version}/{kind}"));
        (code == Code::DeprecatedApi || !is_vouched_for).then(|| Fault::new(code, &["apiVersion"], message))
    }
}
