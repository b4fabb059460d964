//! What the server asks of a CRD, beyond the types of its fields.

mod keywords;
mod structure;

use careen_kube::{annotation, is_placeholder_in};
use careen_values::Step;
use careen_yaml::Value;
use foldhash::HashSet;

use super::schema::{is_set, list};
use super::trail::{Trail, Walker, key};
use crate::built_in::syntax::Syntax;
use crate::{Code, Fault, Request, Schemas};

pub(crate) fn faults(schemas: &Schemas, request: Request<'_>) -> Vec<Fault> {
    let mut trail = Trail::default();
    let (spec, old) = (&request.object["spec"], request.previous.map(|previous| &previous["spec"]));
    check_approval(request, &mut trail);
    trail.below(key("spec"), |trail| {
        check_names(spec, trail);
        check_conversion(&spec["conversion"], trail);
        if is_set(spec, "preserveUnknownFields") {
            trail.invalid(
                &["preserveUnknownFields"],
                "cannot be true; set `x-kubernetes-preserve-unknown-fields` in the schema",
            );
        }
        trail.below(key("versions"), |trail| check_versions(schemas, list(&spec["versions"]), trail));
        if let Some(old) = old {
            check_update(spec, old, trail);
        }
    });
    trail.faults
}

/// Gives a CRD the server's defaults.
pub(crate) fn fill_in(definition: &mut Value) {
    let spec = definition.make_map().slot("spec").make_map();
    let names = spec.slot("names");
    let kind = names["kind"].as_str().unwrap_or_default().to_owned();
    for (field, default) in [("singular", kind.to_lowercase()), ("listKind", format!("{kind}List"))] {
        if names[field].as_str().is_none_or(str::is_empty) {
            names.make_map().insert(field, default);
        }
    }
    if spec.get("preserveUnknownFields") == Some(&false.into()) {
        spec.remove("preserveUnknownFields");
    }
    let conversion = spec.slot("conversion");
    if conversion.is_null() {
        conversion.make_map().insert("strategy", "None");
    }
    let service = &conversion["webhook"]["clientConfig"]["service"];
    if !service.is_null() && service["port"].is_null() {
        let client = conversion.make_map().slot("webhook").make_map().slot("clientConfig");
        client.make_map().slot("service").make_map().insert("port", 443_i64);
    }
}

/// Groups under `k8s.io` and `kubernetes.io` need the project's approval, or the admission that they lack it.
fn check_approval(request: Request<'_>, trail: &mut Trail) {
    const APPROVAL: &str = "api-approved.kubernetes.io";
    let group = format!(".{}", request.object["spec"]["group"].as_str().unwrap_or_default());
    if !group.ends_with(".k8s.io") && !group.ends_with(".kubernetes.io") {
        return;
    }
    let place = ["metadata", "annotations", APPROVAL];
    let is_link = |text| crate::formats::request_uri(text).is_some_and(|url| !url.host.is_empty());
    match annotation(request.object, APPROVAL).unwrap_or_default() {
        "" => trail.missing(&place, "protected groups must have this approval annotation"),
        text if text.starts_with("unapproved") || is_link(text) || is_placeholder_in(text) => {}
        _ => trail.invalid(&place, "must be a URL, or start with `unapproved`"),
    }
}

fn check_names(spec: &Value, trail: &mut Trail) {
    let group = spec["group"].as_str().filter(|group| !is_placeholder_in(group));
    if let Some(complaint) = group.and_then(|group| Syntax::DnsSubdomain.complaint(group)) {
        trail.invalid(&["group"], complaint);
    } else if group.is_some_and(|group| !group.contains('.')) {
        trail.invalid(&["group"], "should be a domain with at least one dot");
    }
    check_choice(spec, "scope", &["Cluster", "Namespaced"], trail);
    require(spec, &["group", "scope"], trail);
    let names = &spec["names"];
    trail.below(key("names"), |trail| require(names, &["kind", "plural"], trail));
    for field in ["plural", "singular", "kind", "listKind", "shortNames", "categories"] {
        let given = names[field].as_list().unwrap_or(std::slice::from_ref(&names[field]));
        // An empty name counts as absent, except in a list.
        let is_list = names[field].as_list().is_some();
        for name in given.iter().filter_map(Value::as_str).filter(|name| is_list || !name.is_empty()) {
            let name = if matches!(field, "kind" | "listKind") { &name.to_lowercase() } else { name };
            if let Some(complaint) = Syntax::Dns1035Label.complaint(name) {
                trail.invalid(&["names", field], complaint);
            }
        }
    }
    if !names["kind"].is_null() && names["kind"] == names["listKind"] {
        trail.invalid(&["names", "listKind"], "kind and listKind may not be the same");
    }
}

fn require(parent: &Value, fields: &[&str], trail: &mut Trail) {
    for field in fields {
        if parent.as_str().is_none() && (parent[field].is_null() || parent[field].as_str() == Some("")) {
            trail.missing(&[field], "is required");
        }
    }
}

fn check_choice(parent: &Value, field: &str, choices: &[&str], trail: &mut Trail) {
    if parent[field].as_str().is_some_and(|given| !choices.contains(&given) && !is_placeholder_in(given)) {
        trail.invalid(&[field], format!("must be one of {}", choices.join(", ")));
    }
}

fn check_conversion(conversion: &Value, trail: &mut Trail) {
    let webhook = &conversion["webhook"];
    let (client, review_versions) = (&webhook["clientConfig"], list(&webhook["conversionReviewVersions"]));
    trail.below(key("conversion"), |trail| {
        check_choice(conversion, "strategy", &["None", "Webhook"], trail);
        if client["service"]["port"].as_i64().is_some_and(|port| !(1..=65535).contains(&port)) {
            trail.invalid(
                &["webhook", "clientConfig", "service", "port"],
                "must be between 1 and 65535, inclusive",
            );
        }
        match conversion["strategy"].as_str() {
            Some("Webhook") if client["url"].is_null() == client["service"].is_null() => {
                trail.missing(&["webhook", "clientConfig"], "exactly one of url or service is required");
            }
            Some("Webhook")
                if !review_versions
                    .iter()
                    .any(|version| matches!(version.as_str(), Some("v1" | "v1beta1"))) =>
            {
                trail.invalid(
                    &["webhook", "conversionReviewVersions"],
                    "must include at least one of v1, v1beta1",
                );
            }
            Some("None") if !client.is_null() || !review_versions.is_empty() => {
                trail.invalid(&["webhook"], "should not be set when strategy is not set to Webhook");
            }
            _ => {}
        }
    });
}

fn check_versions(schemas: &Schemas, versions: &[Value], trail: &mut Trail) {
    let is_undecided = versions.iter().any(|version| version["storage"].as_str().is_some());
    if versions.iter().filter(|version| is_set(version, "storage")).count() != 1 && !is_undecided {
        trail.invalid(&[], "must have exactly one version marked as storage version");
    }
    let mut names = HashSet::default();
    for (index, version) in versions.iter().enumerate() {
        trail.below(Step::Index(index), |trail| {
            if !names.insert(version["name"].as_str()) {
                trail.invalid(&["name"], "must contain unique version names");
            }
            require(version, &["name"], trail);
            if let Some(complaint) =
                version["name"].as_str().and_then(|name| Syntax::Dns1035Label.complaint(name))
            {
                trail.invalid(&["name"], complaint);
            }
            if !version["deprecationWarning"].is_null() && !is_set(version, "deprecated") {
                trail.invalid(&["deprecationWarning"], "can only be set for deprecated versions");
            }
            check_views(version, trail);
            match version["schema"].get("openAPIV3Schema").filter(|schema| !schema.is_null()) {
                Some(schema) => trail.below(key("schema"), |trail| {
                    trail
                        .below(key("openAPIV3Schema"), |trail| structure::check_root(schemas, schema, trail));
                }),

                None => trail.missing(&["schema", "openAPIV3Schema"], "is required"),
            }
        });
    }
}

/// The printer columns and the scale subresource, which point into the resource.
fn check_views(version: &Value, trail: &mut Trail) {
    let check_path = |parent: &Value, field, starts: &[&str], trail: &mut Trail| {
        let path = parent[field].as_str().filter(|path| !path.is_empty() && !is_placeholder_in(path));
        if path.is_some_and(|path| !starts.iter().any(|start| path.starts_with(start))) {
            trail.invalid(
                &[field],
                format!("must be a simple json path starting with {}", starts.join(" or ")),
            );
        }
    };
    trail.below(key("additionalPrinterColumns"), |trail| {
        for (index, column) in list(&version["additionalPrinterColumns"]).iter().enumerate() {
            trail.below(Step::Index(index), |trail| {
                require(column, &["jsonPath", "name", "type"], trail);
                check_choice(column, "type", &["boolean", "date", "integer", "number", "string"], trail);
                let formats =
                    ["", "byte", "date", "date-time", "double", "float", "int32", "int64", "password"];
                check_choice(column, "format", &formats, trail);
                check_path(column, "jsonPath", &["."], trail);
            });
        }
    });
    let scale = &version["subresources"]["scale"];
    trail.below(key("subresources"), |trail| {
        trail.below(key("scale"), |trail| {
            if !scale.is_null() {
                require(scale, &["specReplicasPath", "statusReplicasPath"], trail);
            }
            check_path(scale, "specReplicasPath", &[".spec."], trail);
            check_path(scale, "statusReplicasPath", &[".status."], trail);
            check_path(scale, "labelSelectorPath", &[".spec.", ".status."], trail);
        });
    });
}

fn check_update(spec: &Value, old: &Value, trail: &mut Trail) {
    if spec["scope"] != old["scope"] {
        trail.fault(Code::Immutable, &["scope"], "field is immutable");
    }
    if spec["names"]["kind"] != old["names"]["kind"] {
        trail.fault(Code::Immutable, &["names", "kind"], "field is immutable");
    }
    for stored in list(&old["versions"]).iter().filter(|version| is_set(version, "storage")) {
        if !list(&spec["versions"]).iter().any(|version| version["name"] == stored["name"]) {
            let name = stored["name"].as_str().unwrap_or_default();
            let message = format!(
                "{name} was previously a storage version, and must remain until its objects are migrated"
            );
            trail.fault(Code::Immutable, &["versions"], message);
        }
    }
}
