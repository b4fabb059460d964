//! The rules for an object's own name and namespace, which differ by kind.

use careen_kube::{Identity, is_placeholder_in};
use careen_yaml::Value;

use super::syntax::Syntax;
use crate::{Code, Fault};

pub(super) fn faults(object: &Value, is_namespaced: Option<bool>, release: u64) -> Vec<Fault> {
    let metadata = &object["metadata"];
    if metadata["name"].is_null() {
        return vec![Fault::new(Code::MissingField, &["metadata", "name"], "is required")];
    }
    let name = metadata["name"].as_str().filter(|name| !is_placeholder_in(name));
    let namespace =
        metadata["namespace"].as_str().filter(|name| !name.is_empty() && is_namespaced == Some(true));
    let complaints = [
        ("name", name.and_then(|name| name_complaint(object, name, release))),
        ("namespace", namespace.and_then(|name| Syntax::DnsLabel.complaint(name))),
    ];
    let fault = |(field, complaint): (_, Option<String>)| {
        Some(Fault::new(Code::InvalidName, &["metadata", field], complaint?))
    };
    complaints.into_iter().filter_map(fault).collect()
}

fn name_complaint(object: &Value, name: &str, release: u64) -> Option<String> {
    let (spec, Identity { group, kind, .. }) = (&object["spec"], Identity::of(object));
    let made_of = |first: &Value| {
        let expected = format!("{}.{}", first.as_str()?, spec["group"].as_str().unwrap_or_default());
        (name != expected && !is_placeholder_in(&expected)).then(|| format!("must be `{expected}`"))
    };
    // Controllers put these names into labels, with a suffix in the case of a CronJob.
    let at_most = |limit: usize| match name.len() > limit {
        true => Some(format!("`{name}` must be no more than {limit} characters")),
        false => Syntax::DnsSubdomain.complaint(name),
    };
    let syntax = match (group, kind) {
        ("apiextensions.k8s.io", _) => return made_of(&spec["names"]["plural"]),
        ("apiregistration.k8s.io", _) => return made_of(&spec["version"]),
        ("batch", "CronJob") => return at_most(52),
        ("batch", "Job") if spec["manualSelector"] != true.into() => return at_most(63),
        ("", "Service") => Syntax::service_name(release),
        ("", "Namespace") | ("apps", "StatefulSet") => Syntax::DnsLabel,
        ("rbac.authorization.k8s.io" | "certificates.k8s.io" | "policy", _)
        | (_, "CSIDriver" | "Event" | "IPAddress") => Syntax::PathSegment,
        _ => Syntax::DnsSubdomain,
    };
    syntax.complaint(name)
}
