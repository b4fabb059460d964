//! What the server checks of an object once it is decoded.
//!
//! The table says which fields are required and which are enumerations. The rest is in the rules of
//! each type, which see the object with its defaults, and the live one if it is an update.
//! `cargo xtask dry-run` holds all this against a real server.

mod addresses;
mod autoscaling;
mod config;
mod containers;
mod cron;
mod devices;
mod flow_control;
mod ingress;
mod jobs;
mod metadata;
mod network;
mod pods;
mod rbac;
mod resources;
mod scheduling;
mod security;
mod services;
mod storage;
mod volumes;
mod webhooks;
mod workloads;

use careen_yaml::{Map, Value};

pub(super) use self::metadata::of_request;
use super::Target;
use super::field::{Field, Judge};
use super::table::{Declared, Name, Shape, Type};
use crate::Fault;

pub(super) type Rule = fn(Field<'_>);

/// Rules, by the name of their type in the table.
type Rules = &'static [(&'static str, &'static [Rule])];

pub(super) const BY_TYPE: &[Rules] = &[
    autoscaling::RULES,
    config::RULES,
    containers::RULES,
    devices::RULES,
    flow_control::RULES,
    ingress::RULES,
    jobs::RULES,
    metadata::RULES,
    network::RULES,
    pods::RULES,
    rbac::RULES,
    resources::RULES,
    scheduling::RULES,
    security::RULES,
    services::RULES,
    storage::RULES,
    volumes::RULES,
    webhooks::RULES,
    workloads::RULES,
];

/// Fields that the table calls required or an enumeration, and that the server does not hold to that.
const SPARED: &[(&str, &str)] = &[
    ("apps.v1.StatefulSetSpec", "serviceName"),
    ("batch.v1.PodFailurePolicy", "rules"),
    ("core.v1.HTTPHeader", "value"),
    ("core.v1.LimitRangeSpec", "limits"),
    ("core.v1.Sysctl", "value"),
    ("discovery.v1.EndpointSlice", "endpoints"),
    ("meta.v1.GroupResource", "group"),
    ("storage.v1.CSINodeSpec", "drivers"),
    ("storage.v1.TokenRequest", "audience"),
];

pub(super) fn of(type_name: &str) -> &'static [Rule] {
    BY_TYPE.iter().copied().flatten().find(|(name, _)| *name == type_name).map_or(&[], |(_, rules)| rules)
}

pub(super) fn is_spared(type_name: &str, field: &str) -> bool {
    SPARED.contains(&(type_name, field))
}

/// `live` is null for a create.
pub(super) fn faults(object: &Value, live: &Value, root: &Type, target: Target) -> Vec<Fault> {
    let judge = Judge::new(object, live, target);
    judge.root().get("metadata").check(metadata::of_built_in);
    visit(judge.root(), root, target);
    let mut faults = judge.take_faults();
    if root.name == "apps.v1.StatefulSet" {
        workloads::leave_to_the_controller(&mut faults, target.release);
    }
    faults
}

pub(super) fn of_custom_metadata(metadata: Value, target: Target) -> Vec<Fault> {
    let object = Map::from_iter([("metadata", metadata)]).into();
    let judge = Judge::new(&object, &Value::Null, target);
    judge.root().get("metadata").check(metadata::of_any_object);
    judge.take_faults()
}

fn visit(value: Field<'_>, of_type: &Type, target: Target) {
    // The metadata of a template is judged, or not, by what holds it, and the schema of a CRD by `custom`.
    let is_judged_elsewhere =
        matches!(of_type.name, "meta.v1.ObjectMeta" | "apiextensions.v1.JSONSchemaProps");
    let Some(given) = value.raw().as_map().filter(|_| !is_judged_elsewhere) else { return };
    for rule in of_type.rules {
        value.check(rule);
    }
    // The selector of a metric is passed on unseen.
    if of_type.name == "autoscaling.v2.MetricIdentifier" {
        return;
    }
    let mut given = given.keys().map(|name| Name::of(name)).peekable();
    for declared in of_type.fields(target.table) {
        while given.next_if(|name| *name < declared.key).is_some() {}
        let is_given = given.peek().is_some_and(|name| *name == declared.key);
        let has_more = !declared.choices.is_empty() || holds_structs(&declared.shape);
        if declared.is_required || (is_given && has_more) {
            value.check(|value| visit_field(value.key(declared.name), declared, target));
        }
    }
}

fn visit_field(field: Field<'_>, declared: &Declared, target: Target) {
    if declared.is_required {
        field.require();
    }
    let visit_one = |value: Field<'_>, shape: &Shape| match shape {
        Shape::Struct(of_type) => visit(value, of_type.get(), target),
        _ if !declared.choices.is_empty() => _ = value.one_of(&declared.choices),
        _ => {}
    };
    match &declared.shape {
        Shape::List(of_item) => field.each(|item| visit_one(item, of_item)),
        Shape::Map(of_entry) => field.entries().for_each(|(_, entry)| visit_one(entry, of_entry)),
        shape => visit_one(field, shape),
    }
}

fn holds_structs(shape: &Shape) -> bool {
    match shape {
        Shape::List(inner) | Shape::Map(inner) => holds_structs(inner),
        _ => matches!(shape, Shape::Struct(_)),
    }
}
