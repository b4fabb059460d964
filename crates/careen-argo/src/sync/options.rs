//! Sync options, which an Application has in its `syncPolicy` and an object in an annotation.

use careen_cluster::Resource;
use careen_server::Apply;
use careen_yaml::Value;

use crate::application::hooks::words;
use crate::spec::texts_of;

const ANNOTATION: &str = "argocd.argoproj.io/sync-options";

/// The options of one Application.
#[derive(Clone, Copy)]
pub(super) struct SyncOptions<'a> {
    policy: &'a Value,
}

/// Whether `object` itself has `option`, such as `Prune=false`.
pub(super) fn has_option(object: &Value, option: &str) -> bool {
    words(object, ANNOTATION).any(|word| word == option)
}

impl<'a> SyncOptions<'a> {
    pub(super) fn of(application: &'a Resource) -> Self {
        Self { policy: &application.value["spec"]["syncPolicy"] }
    }

    /// Whether the Application has `option`.
    pub(super) fn has(self, option: &str) -> bool {
        texts_of(&self.policy["syncOptions"]).any(|own| own == option)
    }

    /// Whether `option` holds for `object`. Its own value for that name wins over its Application's.
    pub(super) fn holds_for(self, object: &Value, option: &str) -> bool {
        let name = option.split('=').next();
        match words(object, ANNOTATION).find(|own| own.split('=').next() == name) {
            Some(own) => own == option,
            None => self.has(option),
        }
    }

    /// Whether the Application syncs with no one asking.
    pub(super) fn is_automated(self) -> bool {
        let automated = &self.policy["automated"];
        !automated.is_null() && automated["enabled"].as_bool() != Some(false)
    }

    /// Whether this switch of `automated` is on.
    pub(super) fn automates(self, switch: &str) -> bool {
        self.policy["automated"][switch].as_bool() == Some(true)
    }

    /// The labels and annotations for the namespace of `CreateNamespace`.
    pub(super) fn namespace_metadata(self) -> &'a Value {
        &self.policy["managedNamespaceMetadata"]
    }

    pub(super) fn way_of_applying(self, object: &Value) -> Apply {
        if self.has("Replace=true") || has_option(object, "Replace=true") {
            Apply::Replace
        } else if self.holds_for(object, "ServerSideApply=true") {
            Apply::ServerSide
        } else {
            Apply::ClientSide
        }
    }
}
