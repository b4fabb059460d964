//! Requests and limits, and the quotas and ranges that bound them.

use careen_kube::is_placeholder_in;
use foldhash::HashSet;

use super::{Rules, metadata};
use crate::built_in::field::{Field, Unique};
use crate::built_in::syntax::Syntax;
use crate::{Code, Quantity};

const COMPUTE: &[&str] = &["cpu", "memory", "ephemeral-storage"];
/// What a quota can count without `count/`.
const OBJECTS: &[&str] = &[
    "pods",
    "services",
    "services.nodeports",
    "services.loadbalancers",
    "replicationcontrollers",
    "resourcequotas",
    "secrets",
    "configmaps",
    "persistentvolumeclaims",
];

/// There are no more than this, so the rest of a longer list are faults already.
const SCOPE_COUNT: usize = 8;

pub(super) const RULES: Rules = &[
    ("core.v1.LimitRangeItem", &[limit_range_item]),
    ("core.v1.LimitRangeSpec", &[limit_range]),
    ("core.v1.ResourceQuotaSpec", &[quota, quota_scopes]),
    ("core.v1.ScopedResourceSelectorRequirement", &[scope_requirement]),
    ("node.v1.Overhead", &[|overhead| amounts(overhead.get("podFixed"), is_for_containers)]),
];

/// Those of a pod and of its containers.
pub(super) fn of_pod(spec: Field<'_>) {
    amounts(spec.get("overhead"), is_for_containers);
    for container in super::pods::containers(spec) {
        requirements(container.get("resources"), is_for_containers);
    }
    spec.check(claims_are_declared);
    if spec.get("resources").raw().as_map().is_some() {
        requirements(spec.get("resources"), |name| matches!(name, "cpu" | "memory") || is_huge_pages(name));
        spec.get("resources.claims").forbid("may not be set for a whole pod");
        spec.check(containers_fit_pod);
    }
}

fn claims_are_declared(spec: Field<'_>) {
    let declared = spec.get("resourceClaims").names();
    for container in super::pods::containers(spec) {
        container.get("resources.claims").each(|claim| {
            if !declared.contains(claim.get("name").text()) {
                claim.get("name").invalid("must be one of the names in pod.spec.resourceClaims");
            }
        });
    }
}

fn containers_fit_pod(spec: Field<'_>) {
    for name in ["cpu", "memory"] {
        let (request, limit) =
            (spec.get("resources.requests").key(name), spec.get("resources.limits").key(name));
        let of_each =
            |list| spec.get("containers").items().map(move |container| container.get(list).key(name));
        let sum: Quantity = of_each("resources.requests").filter_map(Field::quantity).sum();
        if request.is_present() && request.quantity() < Some(sum) {
            request
                .invalid(format!("must be greater than or equal to aggregate container requests of {sum}"));
        }
        for own in
            of_each("resources.limits").filter(|own| limit.is_present() && own.quantity() > limit.quantity())
        {
            own.invalid(format!("must be less than or equal to pod limits of {}", limit.text()));
        }
    }
}

fn is_huge_pages(name: &str) -> bool {
    name.starts_with("hugepages-")
}

/// One that a device plugin or an operator adds. It comes in whole units, which pods cannot share.
fn is_extended(name: &str) -> bool {
    name.contains('/') && !name.contains("kubernetes.io/") && !name.starts_with("requests.")
}

pub(super) fn is_for_containers(name: &str) -> bool {
    COMPUTE.contains(&name) || is_huge_pages(name) || is_extended(name) || name.contains("kubernetes.io/")
}

fn is_for_quotas(name: &str) -> bool {
    let measured = name.strip_prefix("requests.").or(name.strip_prefix("limits.")).unwrap_or(name);
    name.contains('/')
        || COMPUTE.contains(&measured)
        || OBJECTS.contains(&name)
        || name == "requests.storage"
        || (is_huge_pages(measured) && !name.starts_with("limits."))
}

/// A map from resources to amounts.
fn amounts(list: Field<'_>, is_allowed: fn(&str) -> bool) {
    list.check(|list| {
        for (name, amount) in list.entries().filter(|(name, _)| !is_placeholder_in(name)) {
            amount.check_text(name, Syntax::QualifiedName);
            if !is_allowed(name) {
                amount.fault(
                    Code::InvalidName,
                    format!("`{name}` must be a standard resource type for this place, or fully qualified"),
                );
            }
            match Quantity::of(amount.raw()) {
                Some(number) if number.is_negative() => amount.invalid("must be greater than or equal to 0"),
                Some(number) if !number.is_whole() && (is_extended(name) || OBJECTS.contains(&name)) => {
                    amount.invalid("must be an integer");
                }
                _ => {}
            }
        }
    });
}

fn requirements(resources: Field<'_>, is_allowed: fn(&str) -> bool) {
    if resources.raw().as_map().is_none_or(|given| given.is_empty()) {
        return;
    }
    let (requests, limits) = (resources.get("requests"), resources.get("limits"));
    amounts(requests, is_allowed);
    amounts(limits, is_allowed);
    requests.check(|requests| {
        for (name, request) in requests.entries() {
            request.check(|request| request_fits_limit(name, request, limits.key(name)));
        }
    });
    resources.check(|resources| {
        let all = || requests.entries().chain(limits.entries());
        let has_compute = all().any(|(name, _)| matches!(name, "cpu" | "memory"));
        for (name, amount) in all() {
            let Some(page) = name.strip_prefix("hugepages-").filter(|size| !is_placeholder_in(size)) else {
                continue;
            };
            if !has_compute {
                resources.invalid("HugePages require cpu or memory");
            }
            let page_millis = Quantity::parse(page).map(Quantity::millis).filter(|size| *size > 0);
            if page_millis.is_none_or(|size| amount.quantity().unwrap_or_default().millis() % size != 0) {
                amount.invalid(format!("is not a positive integer multiple of {name}"));
            }
        }
    });
}

fn request_fits_limit(name: &str, request: Field<'_>, limit: Field<'_>) {
    let can_overcommit = !is_extended(name) && !is_huge_pages(name);
    match limit.quantity() {
        None if !can_overcommit => limit.missing("Limit must be set for non overcommitable resources"),
        Some(most) if !can_overcommit && request.quantity() != Some(most) => {
            request.invalid(format!("must be equal to {name} limit of {most}"));
        }
        Some(most) if request.quantity() > Some(most) => {
            request.invalid(format!("must be less than or equal to {name} limit of {most}"));
        }
        _ => {}
    }
}

fn quota(spec: Field<'_>) {
    amounts(spec.get("hard"), is_for_quotas);
    let scopes = spec.get("scopes");
    if HashSet::from_iter(scopes.items().map(Field::text))
        != scopes.before().items().map(Field::text).collect()
    {
        scopes.immutable();
    }
}

fn quota_scopes(spec: Field<'_>) {
    let selected = spec.get("scopeSelector.matchExpressions").items().map(|part| part.get("scopeName"));
    for scopes in [Vec::from_iter(spec.get("scopes").items()), Vec::from_iter(selected)] {
        let names: HashSet<&str> = scopes.iter().map(|scope| scope.text()).collect();
        let mut seen = HashSet::default();
        for scope in scopes.iter().filter(|scope| seen.insert(scope.text())).take(SCOPE_COUNT) {
            if scope.text().strip_prefix("Not").is_some_and(|opposite| names.contains(opposite)) {
                scope.invalid("conflicting scopes");
            }
            let tracks = |name: &str| match scope.text() {
                "BestEffort" => name == "pods",
                "VolumeAttributesClass" => matches!(name, "persistentvolumeclaims" | "requests.storage"),
                _ => name == "pods" || name.ends_with("cpu") || name.ends_with("memory"),
            };
            let is_standard = |name: &str| !name.contains('/') && is_for_quotas(name);
            if spec.get("hard").entries().any(|(name, _)| is_standard(name) && !tracks(name)) {
                scope.invalid("unsupported scope applied to resource");
            }
        }
    }
}

fn scope_requirement(requirement: Field<'_>) {
    metadata::values_fit_operator(requirement);
    if !matches!(requirement.get("scopeName").text(), "PriorityClass" | "VolumeAttributesClass") {
        requirement.get("operator").one_of(&["Exists"]);
    }
}

fn limit_range(spec: Field<'_>) {
    let mut types = Unique::default();
    spec.get("limits").each(|item| types.add(item.get("type")));
}

fn limit_range_item(item: Field<'_>) {
    let of_type = item.get("type").must_be(Syntax::QualifiedName);
    if !of_type.text().contains('/') {
        of_type.one_of(&["Pod", "Container", "PersistentVolumeClaim"]);
    }
    if of_type.is("Pod") {
        for name in ["default", "defaultRequest"] {
            item.key(name).forbid("may not be specified when `type` is 'Pod'");
        }
    }
    if of_type.is("PersistentVolumeClaim")
        && item.set_among(&["min", "max"]).all(|bound| !bound.get("storage").is_present())
    {
        item.missing("either minimum or maximum storage value is required");
    }

    // In a valid range, each is no more than those after it.
    const BOUNDS: [&str; 4] = ["min", "defaultRequest", "default", "max"];
    let is_compute = matches!(of_type.text(), "Pod" | "Container");
    for list in item.set_among(&["min", "defaultRequest", "default", "max", "maxLimitRequestRatio"]) {
        for (name, amount) in list.entries().filter(|(name, _)| !is_placeholder_in(name)) {
            if !(if is_compute { is_for_containers(name) } else { name == "storage" || is_for_quotas(name) })
            {
                amount.fault(
                    Code::InvalidName,
                    format!("`{name}` must be a standard resource type or fully qualified"),
                );
            }
        }
    }
    for (position, lower) in BOUNDS.into_iter().enumerate() {
        for (name, amount) in item.key(lower).entries() {
            for upper in &BOUNDS[position + 1..] {
                let bound = item.key(upper).key(name);
                if bound.is_present() && amount.quantity() > bound.quantity() {
                    amount.invalid(format!(
                        "{lower} value {} is greater than {upper} value {}",
                        amount.text(),
                        bound.text()
                    ));
                }
            }
        }
    }
    for (name, ratio) in item.get("maxLimitRequestRatio").entries() {
        let [ratio_value, min, max] = [ratio, item.get("min").key(name), item.get("max").key(name)]
            .map(|it| it.quantity().map(Quantity::as_f64));
        if ratio_value < Some(1.0) {
            ratio.invalid("ratio is less than 1");
        } else if min.zip(max).is_some_and(|(min, max)| ratio_value > Some(max / min)) {
            ratio.invalid("ratio is greater than max/min");
        }
    }
}
