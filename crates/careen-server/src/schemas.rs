//! Judges one object as the Kubernetes API server would.
//!
//! Built-in kinds come down to OpenAPI schemas, which `walk` follows beside the object. Other kinds are
//! left to `custom`. What the server checks in Go, and no schema states, is in `rules`.

use std::sync::Arc;

use careen_files::Files;
use careen_kube::apis::{Availability, availability};
use careen_yaml::{Text, Value};

use crate::cel::Expressions;
use crate::constraints::Patterns;
use crate::custom::{CustomKinds, definition};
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
    pub(crate) release: u64,
    also_served: Vec<Text>,
    pub(crate) custom: CustomKinds,
    pub(crate) folders: Arc<SchemaFolders>,
    pub(crate) patterns: Arc<Patterns>,
    pub(crate) expressions: Arc<Expressions>,
}

impl Schemas {
    /// For Kubernetes 1.`release`.
    pub fn new(release: u64) -> Self {
        let (custom, folders, patterns, expressions) = Default::default();
        Self { release, also_served: Vec::new(), custom, folders, patterns, expressions }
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

    pub fn is_namespaced(&self, api_version: &str, kind: &str) -> Option<bool> {
        let built_in = Table::get().kind(api_version, kind).map(|found| found.is_namespaced);
        built_in.or_else(|| self.custom.is_namespaced(api_version, kind))
    }

    /// Whether anything accounts for this group and kind, in whichever version. If so, [`Self::check`]
    /// says whether it is served.
    pub fn knows(&self, api_version: &str, kind: &str) -> bool {
        availability(api_version, kind, self.release).is_some() || self.custom.knows(api_version, kind)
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
            None => [walk(&Value::Null, Origin::Custom), self.custom_faults(request)].concat(),
        });
        if careen_kube::is_crd(object) {
            faults.extend(definition::faults(self, request));
        }
        let is_namespaced = self.is_namespaced(version, kind);
        faults.extend(names::faults(object, is_namespaced, self.release));
        Validation { faults, is_namespaced }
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
