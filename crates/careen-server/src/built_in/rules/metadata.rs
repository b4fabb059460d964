//! Labels, annotations, selectors and the rest of `metadata`.

use careen_kube::{group_of, holds_placeholder, is_placeholder_in};

use super::Rules;
use crate::built_in::field::Field;
use crate::built_in::syntax::Syntax;
use crate::{Apply, Code, Fault, Request};

const MAX_ANNOTATION_BYTES: usize = 256 << 10;

/// The groups whose finalizers must have a domain.
const STRICT_GROUPS: &[&str] = &[
    "",
    "apps",
    "autoscaling",
    "batch",
    "discovery.k8s.io",
    "networking.k8s.io",
    "rbac.authorization.k8s.io",
    "scheduling.k8s.io",
    "storage.k8s.io",
];

pub(super) const RULES: Rules = &[
    ("meta.v1.LabelSelector", &[|selector| labels(selector.get("matchLabels"))]),
    ("meta.v1.LabelSelectorRequirement", &[selector_requirement]),
];

/// What a server-side apply has against metadata that was copied from a cluster.
pub(in crate::built_in) fn of_request(request: Request<'_>) -> Option<Fault> {
    let metadata = &request.object["metadata"];
    if !matches!(request.apply, Apply::ServerSide | Apply::ThroughGoTypes) {
        return None;
    }
    if metadata["managedFields"].as_list().is_some_and(|managers| !managers.is_empty()) {
        return Some(Fault::new(
            Code::UnknownField,
            &["metadata", "managedFields"],
            "must be nil in an apply",
        ));
    }
    let has_uid = metadata["uid"].as_str().is_some_and(|uid| !uid.is_empty() && !is_placeholder_in(uid));
    let message = "uid mismatch: a new object cannot bring its own";
    (has_uid && request.previous.is_none())
        .then(|| Fault::new(Code::InvalidValue, &["metadata", "uid"], message))
}

pub(super) fn of_any_object(metadata: Field<'_>) {
    of_template(metadata);
    metadata.get("finalizers").each(|finalizer| _ = finalizer.must_be(Syntax::QualifiedName));
    metadata.get("finalizers").check(|finalizers| {
        if finalizers.has("orphan") && finalizers.has("foregroundDeletion") {
            finalizers.invalid("orphan and foregroundDeletion cannot be both set");
        }
    });
    metadata.get("ownerReferences").check(|owners| {
        for owner in owners.items() {
            for name in ["apiVersion", "kind", "name", "uid"] {
                owner.key(name).require();
            }
        }
        if owners.items().filter(|owner| owner.get("controller").is_true()).count() > 1 {
            owners.invalid("only one reference can have `controller` set to true");
        }
    });
}

pub(super) fn of_built_in(metadata: Field<'_>) {
    of_any_object(metadata);
    if STRICT_GROUPS.contains(&group_of(metadata.object().raw())) {
        metadata.get("finalizers").each(qualified_finalizer);
    }
}

pub(super) fn qualified_finalizer(finalizer: Field<'_>) {
    let name = finalizer.must_be(Syntax::QualifiedName).text();
    if !name.contains('/') && !matches!(name, "kubernetes" | "orphan" | "foregroundDeletion") {
        finalizer.fault(
            Code::InvalidName,
            format!("`{name}` is neither a standard finalizer name nor is it fully qualified"),
        );
    }
}

pub(super) fn of_template(metadata: Field<'_>) {
    labels(metadata.get("labels"));
    metadata.get("annotations").check(annotations);
}

/// For a template that may have nothing but labels and annotations.
pub(super) fn of_bare_template(metadata: Field<'_>) {
    of_template(metadata);
    for (name, field) in metadata.entries() {
        if !matches!(name, "labels" | "annotations") {
            field.invalid("cannot be set");
        }
    }
}

pub(super) fn labels(labels: Field<'_>) {
    labels.check(|labels| {
        for (key, value) in labels.entries() {
            value.check_text(key, Syntax::LabelKey);
            value.must_be(Syntax::LabelValue);
        }
    });
}

fn annotations(annotations: Field<'_>) {
    let mut bytes = 0;
    for (key, value) in annotations.entries() {
        bytes += key.len() + value.raw().as_str().map_or(0, str::len);
        if !Syntax::LabelKey.allows(key) {
            value.check_text(&key.to_ascii_lowercase(), Syntax::LabelKey);
        }
    }
    if bytes > MAX_ANNOTATION_BYTES {
        let message =
            format!("are too long: they hold {bytes} bytes, and the limit is {MAX_ANNOTATION_BYTES}");
        annotations.fault(Code::InvalidLabel, message);
    }
}

fn selector_requirement(requirement: Field<'_>) {
    requirement.get("key").require().must_be(Syntax::LabelKey);
    requirement.get("values").each(|value| _ = value.must_be(Syntax::LabelValue));
    requirement.get("operator").require().one_of(&["In", "NotIn", "Exists", "DoesNotExist"]);
    values_fit_operator(requirement);
}

pub(super) fn values_fit_operator(requirement: Field<'_>) {
    let values = requirement.get("values");
    match requirement.get("operator").text() {
        "In" | "NotIn" => _ = values.require_because("must be specified when `operator` is 'In' or 'NotIn'"),
        "Exists" | "DoesNotExist" => {
            values.forbid("may not be specified when `operator` is 'Exists' or 'DoesNotExist'")
        }
        _ => {}
    }
}

/// The part of `selector` that `labels` are known not to meet, if there is one.
pub(super) fn unmet_part<'a>(selector: Field<'a>, labels: Field<'a>) -> Option<Field<'a>> {
    if labels.entries().any(|(key, _)| is_placeholder_in(key)) {
        return None;
    }
    for (key, wanted) in selector.get("matchLabels").entries() {
        if !is_placeholder_in(key) && wanted.differs_from(labels.key(key)) {
            return Some(wanted);
        }
    }
    selector.get("matchExpressions").items().find(|requirement| {
        let label = labels.key(requirement.raw()["key"].as_str().unwrap_or_default());
        if holds_placeholder(requirement.raw()) || holds_placeholder(label.raw()) {
            return false;
        }
        let is_listed = label.is_present() && requirement.get("values").has(label.text());
        match requirement.get("operator").text() {
            "In" => !is_listed,
            "NotIn" => is_listed,
            "Exists" => !label.is_present(),
            "DoesNotExist" => label.is_present(),
            _ => false,
        }
    })
}
