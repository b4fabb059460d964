//! What the server has said of objects, so that those which clusters share are checked once.
//!
//! Only built-in kinds are kept, since no CRD of a cluster can change their verdict. An answer lasts for as long as
//! each cluster in turn asks for it, so memory does not grow with their number.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use careen_kube::ObjectId;
use careen_server::{Apply, Fault, Request, Schemas};
use careen_yaml::Value;
use foldhash::HashMap;

/// A request, and what the server says of it.
pub(crate) struct Check {
    object: Value,
    previous: Option<Value>,
    apply: Apply,
    pub faults: Vec<Fault>,
    /// What it changes in the stored object, if it is an update and that is known.
    pub change: Option<StoredChange>,
}

/// How an update changes what the server holds.
#[derive(Clone, Copy)]
pub(crate) struct StoredChange {
    pub changes_anything: bool,
    /// Whether it changes `spec.template`.
    pub changes_template: bool,
}

/// The checks of one run.
#[derive(Default)]
pub(crate) struct Checks(Mutex<Generations>);

#[derive(Default)]
struct Generations {
    /// Those that the present cluster has asked for.
    current: HashMap<Subject, Arc<Check>>,
    /// Those of the cluster before it.
    earlier: HashMap<Subject, Arc<Check>>,
}

/// Which object was checked, and by what server.
#[derive(PartialEq, Eq, Hash)]
struct Subject {
    id: ObjectId,
    is_update: bool,
    server: String,
}

impl Checks {
    /// What `server` says of `request`, which is for the object `id`.
    pub(crate) fn check(&self, server: &Schemas, id: &ObjectId, request: Request<'_>) -> Arc<Check> {
        if !server.is_built_in(request.object) {
            return Arc::new(Check::new(server, request));
        }
        let is_update = request.previous.is_some();
        let subject = Subject { id: id.clone(), is_update, server: server.built_in_settings() };
        let known = {
            let Generations { current, earlier } = &*self.lock();
            current.get(&subject).or_else(|| earlier.get(&subject)).cloned()
        };
        let check =
            known.filter(|known| known.is_of(request)).unwrap_or_else(|| Check::new(server, request).into());
        self.lock().current.insert(subject, Arc::clone(&check));
        check
    }

    /// Forgets what the latest cluster has not asked for.
    pub(crate) fn start_cluster(&self) {
        let Generations { current, earlier } = &mut *self.lock();
        if !current.is_empty() {
            *earlier = std::mem::take(current);
        }
    }

    fn lock(&self) -> MutexGuard<'_, Generations> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Check {
    fn new(server: &Schemas, request: Request<'_>) -> Self {
        let validation = server.check(request);
        Self {
            faults: validation.faults,
            change: validation.update.map(|update| StoredChange::between(&update.before, &update.after)),
            ..Self::passed(request)
        }
    }

    /// The check of a request that is known to have no fault.
    pub(crate) fn passed(request: Request<'_>) -> Self {
        Self {
            object: request.object.clone(),
            previous: request.previous.cloned(),
            apply: request.apply,
            faults: Vec::new(),
            change: None,
        }
    }

    pub(crate) fn is_of(&self, request: Request<'_>) -> bool {
        self.apply == request.apply
            && self.object == *request.object
            && self.previous.as_ref() == request.previous
    }
}

impl StoredChange {
    pub(crate) fn between(old: &Value, new: &Value) -> Self {
        let changes_template = old["spec"]["template"] != new["spec"]["template"];
        Self { changes_anything: changes_template || old != new, changes_template }
    }
}

#[cfg(test)]
mod tests {
    use careen_kube::Identity;

    use super::*;

    #[test]
    fn an_object_is_checked_again_only_if_it_or_its_server_differs_or_a_cluster_went_without_it() {
        let checks = Checks::default();
        let check = |name: &str, data: &str, release| {
            let text =
                format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}, data: {data}}}");
            let object = careen_yaml::read(&text, careen_yaml::Dialect::Kubernetes).unwrap();
            let request = Request { object: &object, previous: None, apply: Apply::ServerSide };
            checks.start_cluster();
            checks.check(&Schemas::new(release), &Identity::of(&object).to_id(), request)
        };
        let first = check("web", "{a: b}", 34);
        assert!(Arc::ptr_eq(&first, &check("web", "{a: b}", 34)));
        assert!(!Arc::ptr_eq(&first, &check("web", "{a: b}", 33)));
        let refused = check("web", "{a: 1}", 33);
        assert!(first.faults.is_empty() && !refused.faults.is_empty());
        check("other", "{}", 33);
        assert!(!Arc::ptr_eq(&refused, &check("web", "{a: 1}", 33)));
    }
}
