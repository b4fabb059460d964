//! What a policy's expressions can read. Placeholders stand for what only the server knows.

use careen_kube::{Identity, placeholder};
use careen_yaml::{Map, Value};

use super::Review;
use crate::admission::limit_ranges;
use crate::built_in::BuiltIn;
use crate::cel::Evaluator;
use crate::{Apply, Request};

pub(super) struct Variables {
    object: Value,
    old_object: Value,
    namespace_object: Value,
    request: Value,
}

fn unknown() -> Value {
    placeholder("SERVER").into()
}

/// Gives a placeholder to each of `fields` that `parent` lacks.
fn fill_unknown(parent: &mut Value, fields: &[&str]) {
    for field in fields {
        if parent[field].is_null() {
            parent.make_map().insert(*field, unknown());
        }
    }
}

impl Variables {
    pub(super) fn of(review: &Review<'_>) -> Self {
        let Request { previous, apply, .. } = review.request;
        let before = previous.map(|object| Request { object, previous: None, apply });
        Self {
            object: review.as_admitted(review.request),
            old_object: before.map(|before| review.as_admitted(before)).unwrap_or_default(),
            namespace_object: review.namespace_object(),
            request: review.description(),
        }
    }

    pub(super) fn bind(&self, evaluator: &mut Evaluator<'_>) {
        evaluator.bind("object", &self.object, &Value::Null);
        evaluator.bind("oldObject", &self.old_object, &Value::Null);
        evaluator.bind("namespaceObject", &self.namespace_object, &Value::Null);
        evaluator.bind("request", &self.request, &Value::Null);
    }
}

impl Review<'_> {
    /// Another object of the cluster, with its defaults.
    pub(super) fn as_stored(&self, object: &Value) -> Value {
        self.as_admitted(Request { object, previous: None, apply: Apply::ServerSide })
    }

    /// The object when it reaches the policies, which come after all that changes it.
    fn as_admitted(&self, request: Request<'_>) -> Value {
        let mut object = match BuiltIn::of(request.object, self.schemas.release) {
            Some(built_in) => built_in.as_requested(request),
            None => self.schemas.stored(request),
        };
        object.make_map().insert("apiVersion", request.object["apiVersion"].clone());
        let identity = Identity::of(request.object);
        if identity.is("", "Pod") {
            limit_ranges::fill_in(&mut object, self.cluster);
            let spec = object.make_map().slot("spec");
            fill_unknown(spec, &["preemptionPolicy", "priority", "serviceAccountName", "tolerations"]);
        } else if identity.is("", "Service") {
            fill_unknown(object.make_map().slot("spec"), &["clusterIP", "clusterIPs", "ipFamilies"]);
        } else if identity.is("", "PersistentVolumeClaim") {
            fill_unknown(object.make_map().slot("spec"), &["storageClassName"]);
        }
        let metadata = object.make_map().slot("metadata");
        fill_unknown(metadata, &["creationTimestamp", "generation", "managedFields", "uid"]);
        // Its status may have any field.
        object.make_map().slot("status").make_map().insert(placeholder("SERVER"), Value::Null);
        object
    }

    fn namespace_object(&self) -> Value {
        let name = self.identity.namespace;
        match self.cluster.get(Identity::namespace(name)) {
            _ if name.is_empty() => Value::Null,
            Some(namespace) => self.as_stored(namespace),
            None => {
                let mut metadata = Value::from(Map::from_iter([("name", name)]));
                metadata.make_map().insert("labels", Map::from_iter([("kubernetes.io/metadata.name", name)]));
                if !self.cluster.is_complete() {
                    metadata.make_map().extend([("labels", unknown()), ("annotations", unknown())]);
                }
                Map::from_iter([("metadata", metadata), ("spec", unknown()), ("status", unknown())]).into()
            }
        }
    }

    /// The variable `request`.
    fn description(&self) -> Value {
        let Identity { group, kind, namespace, name } = self.identity;
        let with_version = |field, value| {
            Value::from(Map::from_iter([("group", group), ("version", self.version()), (field, value)]))
        };
        let (kind, resource) = (with_version("kind", kind), with_version("resource", &self.resource));
        let mut request = Map::from_iter([("name", name), ("operation", self.operation())]);
        request.extend([("kind", kind.clone()), ("requestKind", kind)]);
        request.extend([("resource", resource.clone()), ("requestResource", resource)]);
        request.extend(["dryRun", "options", "uid", "userInfo"].map(|field| (field, unknown())));
        // To the server, a Namespace that is named in the URL lies within itself.
        let namespace = if self.identity.is("", "Namespace") { name } else { namespace };
        if !namespace.is_empty() {
            request.insert("namespace", namespace);
        }
        request.into()
    }
}
