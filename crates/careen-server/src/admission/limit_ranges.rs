//! LimitRanges: the defaults that they give to containers, and their bounds on pods and claims.

use std::collections::BTreeMap;

use careen_kube::{Identity, holds_placeholder};
use careen_yaml::Value;

use super::{containers, list};
use crate::{Cluster, Code, Fault, Quantity};

/// Amounts by resource.
type Amounts<'v> = BTreeMap<&'v str, Quantity>;

/// What a container, pod or claim asks for.
#[derive(Default)]
struct Resources<'v> {
    requests: Amounts<'v>,
    limits: Amounts<'v>,
}

/// The entries of all LimitRanges in `namespace`.
fn ranges_in<'c>(namespace: &str, cluster: &'c dyn Cluster) -> Vec<&'c Value> {
    cluster
        .list("", "LimitRange", namespace)
        .into_iter()
        .flat_map(|range| list(&range["spec"]["limits"]))
        .collect()
}

fn of_type<'v>(ranges: &[&'v Value], name: &str) -> impl Iterator<Item = &'v Value> {
    ranges.iter().copied().filter(move |range| range["type"].as_str() == Some(name))
}

fn amounts(map: &Value) -> Amounts<'_> {
    let entries = map.as_map().into_iter().flatten();
    entries.filter_map(|(resource, amount)| Some((resource.as_str(), Quantity::of(amount)?))).collect()
}

/// Adds those of `defaults` that `amounts` lacks.
fn fill<'v>(amounts: &mut Amounts<'v>, defaults: Amounts<'v>) {
    for (resource, amount) in defaults {
        amounts.entry(resource).or_insert(amount);
    }
}

/// A container's resources as the server completes them.
fn with_defaults<'v>(container: &'v Value, ranges: &[&'v Value]) -> Resources<'v> {
    let stated = &container["resources"];
    let (mut requests, mut limits) = (amounts(&stated["requests"]), amounts(&stated["limits"]));
    fill(&mut requests, limits.clone());
    for range in of_type(ranges, "Container") {
        for field in ["default", "max"] {
            fill(&mut limits, amounts(&range[field]));
        }
        for field in ["defaultRequest", "default", "max", "min"] {
            fill(&mut requests, amounts(&range[field]));
        }
    }
    Resources { requests, limits }
}

/// Writes the defaults into a Pod, for the plugins that come later.
pub(super) fn fill_in(pod: &mut Value, cluster: &dyn Cluster) {
    let ranges = ranges_in(Identity::of(pod).namespace, cluster);
    for field in ["initContainers", "containers"] {
        let Some(Value::List(containers)) = pod.make_map().slot("spec").make_map().get_mut(field) else {
            continue;
        };
        for container in containers.make_mut() {
            let stated = container.clone();
            let Resources { requests, limits } = with_defaults(&stated, &ranges);
            let resources = container.make_map().slot("resources").make_map();
            for (part, amounts) in [("requests", requests), ("limits", limits)] {
                for (resource, amount) in
                    amounts.into_iter().filter(|(name, _)| stated["resources"][part][name].is_null())
                {
                    resources.slot(part).make_map().insert(resource, amount.to_string());
                }
            }
        }
    }
}

pub(super) fn pod_faults(spec: &Value, namespace: &str, cluster: &dyn Cluster) -> Vec<Fault> {
    let ranges = ranges_in(namespace, cluster);
    let stated = containers(spec).map(|container| &container["resources"]);
    if ranges.is_empty() || stated.chain(ranges.iter().copied()).any(holds_placeholder) {
        return Vec::new();
    }
    let mut faults = Vec::new();
    let (mut complaints, mut pod, mut while_starting) =
        (Vec::new(), Resources::default(), Resources::default());
    for (index, container) in containers(spec).enumerate() {
        let resources = with_defaults(container, &ranges);
        for (resource, request) in &resources.requests {
            let is_default = container["resources"]["limits"][resource].is_null();
            if let Some(limit) = resources.limits.get(resource).filter(|limit| is_default && request > limit)
            {
                let message = format!(
                    "a request of {request} must be less than or equal to the {resource} limit of {limit}, which a LimitRange gives it"
                );
                faults.push(Fault::new(Code::InvalidValue, &["spec", "containers"], message));
            }
        }
        complaints.extend(of_type(&ranges, "Container").flat_map(|range| complaints_of(range, &resources)));
        // Init containers run one at a time before the others, but for sidecars.
        let runs_alone = index < list(&spec["initContainers"]).len() && container["restartPolicy"].is_null();
        if runs_alone {
            while_starting.combine(&resources, Quantity::max);
        } else {
            pod.combine(&resources, |sum, amount| sum + amount);
        }
    }
    pod.combine(&while_starting, Quantity::max);
    pod.requests.extend(amounts(&spec["resources"]["requests"]));
    pod.limits.extend(amounts(&spec["resources"]["limits"]));
    complaints.extend(of_type(&ranges, "Pod").flat_map(|range| complaints_of(range, &pod)));
    faults.extend(
        complaints.into_iter().map(|message| Fault::new(Code::Forbidden, &["spec", "containers"], message)),
    );
    faults
}

pub(super) fn claim_faults(claim: &Value, cluster: &dyn Cluster) -> Vec<Fault> {
    let requests = &claim["spec"]["resources"]["requests"];
    if holds_placeholder(requests) {
        return Vec::new();
    }
    let resources = Resources { requests: amounts(requests), limits: Amounts::new() };
    let ranges = ranges_in(Identity::of(claim).namespace, cluster);
    let complaints =
        of_type(&ranges, "PersistentVolumeClaim").flat_map(|range| complaints_of(range, &resources));
    complaints
        .map(|message| Fault::new(Code::Forbidden, &["spec", "resources", "requests"], message))
        .collect()
}

impl<'v> Resources<'v> {
    fn combine(&mut self, other: &Self, combined: fn(Quantity, Quantity) -> Quantity) {
        for (own, others) in [(&mut self.requests, &other.requests), (&mut self.limits, &other.limits)] {
            for (resource, amount) in others {
                own.entry(resource).and_modify(|total| *total = combined(*total, *amount)).or_insert(*amount);
            }
        }
    }
}

/// How `resources` break one entry of a LimitRange.
fn complaints_of(range: &Value, resources: &Resources<'_>) -> Vec<String> {
    let kind = range["type"].as_str().unwrap_or_default();
    let given =
        |resource| (resources.requests.get(resource).copied(), resources.limits.get(resource).copied());
    let mut complaints = Vec::new();
    for (resource, min) in amounts(&range["min"]) {
        let problem = match given(resource) {
            (None, _) => "no request is specified".to_owned(),
            (Some(request), _) if request < min => format!("request is {request}"),
            (_, Some(limit)) if limit < min => format!("limit is {limit}"),
            _ => continue,
        };
        complaints.push(format!("minimum {resource} usage per {kind} is {min}, but {problem}"));
    }
    for (resource, max) in amounts(&range["max"]) {
        let problem = match given(resource) {
            (_, None) if kind != "PersistentVolumeClaim" => "no limit is specified".to_owned(),
            (_, Some(limit)) if limit > max => format!("limit is {limit}"),
            (Some(request), _) if request > max => format!("request is {request}"),
            _ => continue,
        };
        complaints.push(format!("maximum {resource} usage per {kind} is {max}, but {problem}"));
    }
    for (resource, most) in amounts(&range["maxLimitRequestRatio"]) {
        let problem = match given(resource) {
            _ if kind == "PersistentVolumeClaim" => continue,
            (Some(request), Some(limit)) if !request.is_zero() && !limit.is_zero() => {
                let ratio = limit.millis() as f64 / request.millis() as f64;
                if ratio * 1000.0 <= most.millis() as f64 {
                    continue;
                }
                format!("provided ratio is {ratio:.2}")
            }
            _ => "a request or limit is absent or 0".to_owned(),
        };
        complaints.push(format!("{resource} max limit to request ratio per {kind} is {most}, but {problem}"));
    }
    complaints
}
