//! The Services that Ingresses and Gateway API routes send traffic to.

use std::fmt;

use careen_kube::{Identity, annotation, any_text};
use careen_yaml::Value;

use super::field::Field;
use super::{Part, Reference, Target, is_unknown};
use crate::tree::text_of;

/// A Service's port, as a backend gives it.
pub(super) struct Port<'a> {
    number_or_name: &'a Value,
    /// ingress-nginx also finds a port by its `targetPort`.
    may_be_target_port: bool,
}

impl Port<'_> {
    pub(super) fn may_be_of(&self, service: &Value) -> bool {
        let spec = &service["spec"];
        let wanted = self.number_or_name;
        let is_it = |port: &Value| {
            port["port"] == *wanted
                || port["name"] == *wanted
                || (self.may_be_target_port && port["targetPort"] == *wanted)
        };
        spec["type"].as_str() == Some("ExternalName")
            || spec["ports"].as_list().unwrap_or_default().iter().any(is_it)
            || any_text(&spec["ports"], &is_unknown)
            || any_text(wanted, &is_unknown)
    }
}

impl fmt::Display for Port<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", text_of(self.number_or_name))
    }
}

/// The Services that `object` sends traffic to, if it is an Ingress or a route.
pub(super) fn of<'a>(identity: Identity<'_>, object: &Field<'a>) -> Vec<Reference<'a>> {
    if identity.is("networking.k8s.io", "Ingress") {
        of_ingress(object)
    } else if identity.group == "gateway.networking.k8s.io" && identity.kind.ends_with("Route") {
        of_route(object)
    } else {
        Vec::new()
    }
}

fn of_ingress<'a>(ingress: &Field<'a>) -> Vec<Reference<'a>> {
    let spec = ingress.get("spec");
    let class =
        spec.value["ingressClassName"].as_str().or(annotation(ingress.value, "kubernetes.io/ingress.class"));
    let may_be_target_port = class.is_some_and(|class| class.contains("nginx"));
    let mut backends = vec![spec.get("defaultBackend")];
    for rule in spec.items("rules") {
        backends.extend(rule.get("http").items("paths").iter().map(|path| path.get("backend")));
    }
    let mut references = Vec::new();
    for service in backends.iter().map(|backend| backend.get("service")) {
        let port = &service.value["port"];
        // With this name, AWS's controller reads the backend from an annotation.
        if port["name"].as_str() != Some("use-annotation") {
            let number_or_name = port.get("number").unwrap_or(&port["name"]);
            references.extend(to_service(&service, Port { number_or_name, may_be_target_port }));
        }
    }
    references
}

fn of_route<'a>(route: &Field<'a>) -> Vec<Reference<'a>> {
    let mut references = Vec::new();
    for rule in route.get("spec").items("rules") {
        let mirrors =
            rule.items("filters").into_iter().map(|filter| filter.get("requestMirror").get("backendRef"));
        for backend in rule.items("backendRefs").into_iter().chain(mirrors) {
            let is_service = matches!(backend.value["group"].as_str(), None | Some(""))
                && matches!(backend.value["kind"].as_str(), None | Some("Service"));
            let port = Port { number_or_name: &backend.value["port"], may_be_target_port: false };
            if is_service && let Some(reference) = to_service(&backend, port) {
                references.push(Reference { namespace: backend.value["namespace"].as_str(), ..reference });
            }
        }
    }
    references
}

fn to_service<'a>(backend: &Field<'a>, port: Port<'a>) -> Option<Reference<'a>> {
    let part = if port.number_or_name.is_null() { None } else { Some(Part::Port(port)) };
    Some(Reference { part, ..backend.get("name").naming(Target::Service)? })
}
