//! The refusals that depend on other objects of the cluster: one module for each admission plugin.

mod classes;
mod limit_ranges;
mod pod_security;
pub(crate) mod policies;

use careen_kube::Identity;
use careen_yaml::Value;

use crate::{Cluster, Code, Fault, Request, Schemas};

impl Schemas {
    /// What admission says of a request that [`Self::check`] accepts.
    pub fn admit(&self, request: Request<'_>, cluster: &dyn Cluster) -> Vec<Fault> {
        let object = request.object;
        let identity = Identity::of(object);
        let mut faults = match (identity.group, identity.kind) {
            ("", "Pod") => self.pod_faults(request, cluster),
            ("", "PersistentVolumeClaim") => {
                let mut faults = limit_ranges::claim_faults(object, cluster);
                faults.extend(classes::growth_fault(request, cluster));
                faults
            }
            ("", "Namespace") => pod_security::label_faults(object),
            ("scheduling.k8s.io", "PriorityClass") => {
                Vec::from_iter(classes::second_default(object, cluster))
            }
            _ => self.template_faults(object, cluster),
        };
        faults.extend(policies::faults(self, request, cluster));
        faults
    }

    fn pod_faults(&self, request: Request<'_>, cluster: &dyn Cluster) -> Vec<Fault> {
        let (pod, namespace) = (request.object, Identity::of(request.object).namespace);
        let insecure = || pod_security::fault(pod, namespace, self.release, cluster);
        match request.previous {
            // A pod that runs already is judged again only if it gets another image.
            Some(previous) if images(previous).eq(images(pod)) => Vec::new(),
            Some(_) => Vec::from_iter(insecure()),
            None => {
                let mut faults = classes::pod_faults(&pod["spec"], cluster);
                faults.extend(limit_ranges::pod_faults(&pod["spec"], namespace, cluster));
                faults.extend(insecure());
                faults
            }
        }
    }

    /// The server takes a workload whatever its template, and then refuses the pods.
    fn template_faults(&self, workload: &Value, cluster: &dyn Cluster) -> Vec<Fault> {
        let identity = Identity::of(workload);
        let namespace = identity.namespace;
        let Some(place) = careen_kube::pod_template_fields(identity) else { return Vec::new() };
        let template = place.iter().fold(workload, |value, field| &value[field]);
        let mut faults = limit_ranges::pod_faults(&template["spec"], namespace, cluster);
        faults.extend(pod_security::fault(template, namespace, self.release, cluster));
        let warning = |fault: Fault| {
            Fault::new(Code::NoPods, place, format!("its pods will be refused: {}", fault.message))
        };
        faults.into_iter().map(warning).collect()
    }
}

/// The items of a list that may be absent.
fn list(value: &Value) -> &[Value] {
    value.as_list().unwrap_or_default()
}

/// The init containers and containers of a pod's `spec`.
fn containers(spec: &Value) -> impl Iterator<Item = &Value> + Clone {
    list(&spec["initContainers"]).iter().chain(list(&spec["containers"]))
}

fn images(pod: &Value) -> impl Iterator<Item = &Value> {
    containers(&pod["spec"]).map(|container| &container["image"])
}
