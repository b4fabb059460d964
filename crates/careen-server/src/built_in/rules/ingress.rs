//! Ingresses and their classes.

use super::{Rules, addresses};
use crate::built_in::field::Field;
use crate::built_in::syntax::Syntax;

pub(super) const RULES: Rules = &[
    ("networking.v1.HTTPIngressPath", &[path]),
    ("networking.v1.IngressBackend", &[backend]),
    ("networking.v1.IngressClassParametersReference", &[reference, class_parameters]),
    ("networking.v1.IngressClassSpec", &[class]),
    ("networking.v1.IngressRule", &[rule]),
    ("networking.v1.IngressServiceBackend", &[service]),
    ("networking.v1.IngressSpec", &[ingress, class_annotation]),
    ("networking.v1.IngressTLS", &[tls]),
];

fn ingress(spec: Field<'_>) {
    spec.get("ingressClassName").must_be(Syntax::DnsSubdomain);
    if spec.set_among(&["rules", "defaultBackend"]).count() == 0 {
        spec.missing("either `defaultBackend` or `rules` must be specified");
    }
}

fn class_annotation(spec: Field<'_>) {
    let annotation = spec.object().get("metadata.annotations").key("kubernetes.io/ingress.class");
    let class = spec.get("ingressClassName");
    if !spec.is_update() && annotation.is_present() && class.is_present() && annotation.differs_from(class) {
        annotation.invalid("must match `ingressClassName` when both are specified");
    }
}

fn host(host: Field<'_>) {
    host.must_be(if host.text().contains('*') { Syntax::WildcardSubdomain } else { Syntax::DnsSubdomain });
}

fn rule(rule: Field<'_>) {
    let name = rule.get("host");
    if addresses::parse_ip(name.text()).is_some() {
        name.invalid("must be a DNS name, not an IP address");
    }
    host(name);
}

fn tls(tls: Field<'_>) {
    tls.get("secretName").must_be(Syntax::DnsSubdomain);
    tls.get("hosts").each(host);
}

fn path(rule: Field<'_>) {
    let path = rule.get("path");
    let path_type = rule.get("pathType").require_because("pathType must be specified");
    let is_literal =
        matches!(path_type.one_of(&["Exact", "Prefix", "ImplementationSpecific"]).text(), "Exact" | "Prefix");
    let text = path.text();
    if (is_literal || !text.is_empty()) && !text.starts_with('/') {
        path.invalid("must be an absolute path");
    }
    if !is_literal {
        return;
    }
    if let Some(part) = ["//", "/./", "/../", "%2f", "%2F"].into_iter().find(|part| text.contains(part)) {
        path.invalid(format!("must not contain '{part}'"));
    } else if let Some(end) = ["/..", "/."].into_iter().find(|end| text.ends_with(end)) {
        path.invalid(format!("cannot end with '{end}'"));
    }
}

fn backend(backend: Field<'_>) {
    backend.exactly_one(&["service", "resource"], "backend");
    reference(backend.get("resource"));
}

fn service(service: Field<'_>) {
    service.get("name").require().must_be(Syntax::service_name(service.release()));
    let port = service.get("port");
    match (port.get("name").port().is_set(), port.get("number").port().is_set()) {
        (true, true) => port.invalid("cannot set both port name & port number"),
        (false, false) => port.missing("port name or number is required"),
        _ => {}
    }
}

fn reference(reference: Field<'_>) {
    reference.get("apiGroup").must_be(Syntax::DnsSubdomain);
    reference.get("kind").must_be(Syntax::PathSegment);
    reference.get("name").must_be(Syntax::PathSegment);
}

fn class(spec: Field<'_>) {
    let controller = spec.get("controller").require().must_be(Syntax::DomainPrefixedPath);
    controller.immutable();
    if controller.text().len() > 250 {
        controller.invalid("may not be more than 250 bytes");
    }
}

fn class_parameters(parameters: Field<'_>) {
    let namespace = parameters.get("namespace").must_be(Syntax::DnsLabel);
    match parameters.get("scope").one_of(&["Cluster", "Namespace"]).text() {
        "Namespace" => _ = namespace.require_because("is required when `scope` is 'Namespace'"),
        _ => namespace.forbid("is forbidden when `scope` is 'Cluster'"),
    }
}
