//! Judges one object as the Kubernetes API server would.
//!
//! The kinds that Kubernetes defines are left to `built_in`, and all others to `custom`.

use std::sync::Arc;

use careen_files::Files;
use careen_kube::apis::{self, Availability, availability, successor};
use careen_yaml::{Text, Value};

use crate::admission::policies;
use crate::built_in::{self, BuiltIn};
use crate::cel::Expressions;
use crate::custom::{CustomKinds, SchemaFolderError, SchemaFolders, definition};
use crate::patterns::Patterns;
use crate::{Apply, Code, Fault, Request};

#[derive(Debug)]
pub struct Validation {
    pub faults: Vec<Fault>,
    /// `None` where nothing says.
    pub is_namespaced: Option<bool>,
    /// What an update stores, where judging it has shown that anyway.
    pub update: Option<Update>,
}

/// What [`Schemas::stored`] gives for the creation of the previous object, and for the update.
#[derive(Debug)]
pub struct Update {
    pub before: Value,
    pub after: Value,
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
        let group = api_version.split_once('/').map_or("", |(group, _)| group);
        apis::is_namespaced(group, kind).or_else(|| self.custom.is_namespaced(api_version, kind))
    }

    /// Whether anything accounts for this group and kind, in whichever version. If so, [`Self::check`]
    /// says whether it is served.
    pub fn knows(&self, api_version: &str, kind: &str) -> bool {
        availability(api_version, kind, self.release).is_some() || self.custom.knows(api_version, kind)
    }

    /// Whether [`Self::check`] judges `object` by nothing but what [`Self::built_in_settings`] describes.
    pub fn is_built_in(&self, object: &Value) -> bool {
        BuiltIn::of(object, self.release).is_some()
    }

    /// Text that is the same for two servers that judge built-in objects alike.
    pub fn built_in_settings(&self) -> String {
        format!("1.{} {:?}", self.release, self.also_served)
    }

    /// Judges the creation of `object`.
    pub fn validate(&self, object: &Value, apply: Apply) -> Validation {
        self.check(Request { object, previous: None, apply })
    }

    /// Judges a create or an update by all that needs no other object of the cluster.
    pub fn check(&self, request: Request<'_>) -> Validation {
        let object = request.object;
        let [version, kind] = ["apiVersion", "kind"].map(|field| object[field].as_str().unwrap_or_default());
        let is_namespaced = self.is_namespaced(version, kind);
        let mut faults = Vec::from_iter(self.availability_fault(version, kind));
        let mut update = None;
        match BuiltIn::of(object, self.release) {
            Some(built_in) => update = built_in.check(request, &mut faults),
            None => {
                faults.extend(built_in::metadata_faults(request, is_namespaced, self.release));
                faults.extend(self.custom_faults(request));
            }
        }
        if careen_kube::is_crd(object) {
            faults.extend(definition::faults(self, request));
            if let Some(Update { before, after }) = &mut update {
                definition::fill_in(before);
                definition::fill_in(after);
            }
        } else if kind == "ValidatingAdmissionPolicy" {
            faults.extend(policies::compile_faults(self, object));
        } else if matches!(kind, "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration") {
            faults.extend(built_in::condition_faults(self, object));
        }
        Validation { faults, is_namespaced, update }
    }

    fn availability_fault(&self, version: &str, kind: &str) -> Option<Fault> {
        let release = self.release;
        let (code, mut message) = match availability(version, kind, release)? {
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
        if code != Code::OptionalApi
            && let Some(successor) = successor(version, kind, release)
        {
            message += &format!("; use {successor}");
        }
        let is_vouched_for =
            self.also_served.iter().any(|api| *api == version || *api == format!("{version}/{kind}"));
        (code == Code::DeprecatedApi || !is_vouched_for).then(|| Fault::new(code, &["apiVersion"], message))
    }
}
