//! Services and their endpoints.

use foldhash::HashMap;

use super::{Rules, addresses, metadata};
use crate::Code;
use crate::built_in::field::{Field, Unique};
use crate::built_in::syntax::Syntax;

/// A cluster can be given another range.
const NODE_PORTS: std::ops::RangeInclusive<i64> = 30000..=32767;
const SOURCE_RANGES_ANNOTATION: &str = "service.beta.kubernetes.io/load-balancer-source-ranges";

pub(super) const RULES: Rules = &[
    ("core.v1.EndpointAddress", &[endpoint_address]),
    ("core.v1.EndpointPort", &[port]),
    ("core.v1.EndpointSubset", &[endpoint_subset]),
    ("core.v1.ServicePort", &[port, |port| _ = port.get("targetPort").port()]),
    (
        "core.v1.ServiceSpec",
        &[service, ports, node_ports, by_type, cluster_addresses, families, traffic, source_ranges, update],
    ),
    ("discovery.v1.EndpointPort", &[slice_port]),
    ("discovery.v1.EndpointSlice", &[endpoint_slice]),
];

fn service(spec: Field<'_>) {
    metadata::labels(spec.get("selector"));
    spec.get("externalIPs").each(addresses::routable_ip);
    spec.get("sessionAffinityConfig.clientIP.timeoutSeconds").between(1..=86_400);
    let distribution = spec.get("trafficDistribution");
    match spec.release() {
        ..=33 => _ = distribution.one_of(&["PreferClose"]),
        _ => _ = distribution.one_of(&["PreferClose", "PreferSameZone", "PreferSameNode"]),
    }
}

fn port(port: Field<'_>) {
    port.get("name").must_be(Syntax::DnsLabel);
    port.get("port").port();
    port.get("appProtocol").must_be(Syntax::QualifiedName);
}

fn named_if_several(ports: Field<'_>) {
    if ports.count() > 1 {
        ports.each(|port| _ = port.get("name").require_because("is required where there are several ports"));
    }
}

fn ports(spec: Field<'_>) {
    named_if_several(spec.get("ports"));
    let (mut names, mut numbers) = (Unique::default(), Unique::default());
    spec.get("ports").each(|port| {
        names.add(port.get("name"));
        if let Some(number) = port.get("port").number() {
            numbers.add_as(port, format_args!("{number}/{}", port.get("protocol").text()));
        }
    });
    if !spec.get("type").is("ExternalName") && !spec.get("clusterIP").is("None") {
        spec.get("ports").require_because("is required unless the Service is headless");
    }
}

fn node_port(node_port: Field<'_>) {
    if let Some(number) = node_port.number().filter(|number| !NODE_PORTS.contains(number)) {
        // `--service-node-port-range` can allow any port.
        let code = if (1..=65535).contains(&number) { Code::InvalidByDefault } else { Code::InvalidValue };
        node_port
            .fault(code, "provided port is not in the valid range. The range of valid ports is 30000-32767");
    }
}

fn node_ports(spec: Field<'_>) {
    match spec.get("type").text() {
        "ClusterIP" => {
            return spec
                .get("ports")
                .each(|port| port.get("nodePort").forbid("may not be used when `type` is 'ClusterIP'"));
        }
        "ExternalName" => return,
        _ => {}
    }
    // Only the protocols of one port can share a node port.
    let mut served_ports = HashMap::default();
    let mut seen = Unique::default();
    spec.get("ports").each(|port| {
        let field = port.get("nodePort");
        node_port(field);
        let (Some(number), Some(served)) = (field.number(), port.get("port").number()) else { return };
        seen.add_as(field, format_args!("{number}/{}", port.get("protocol").text()));
        if *served_ports.entry(number).or_insert(served) != served && !spec.is_update() {
            field.invalid("provided port is already allocated");
        }
    });
}

fn by_type(spec: Field<'_>) {
    let of_type = spec.get("type").text();
    if of_type == "LoadBalancer" {
        spec.get("loadBalancerClass").must_be(Syntax::QualifiedName);
    } else {
        for name in ["loadBalancerClass", "allocateLoadBalancerNodePorts", "loadBalancerSourceRanges"] {
            spec.key(name).forbid("may only be used when `type` is 'LoadBalancer'");
        }
    }
    if of_type == "ExternalName" {
        for name in ["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"] {
            spec.key(name).forbid("may not be set for ExternalName services");
        }
        let name = spec.get("externalName").require();
        name.check_text(name.text().strip_suffix('.').unwrap_or(name.text()), Syntax::DnsSubdomain);
    } else if matches!(of_type, "LoadBalancer" | "NodePort") && spec.get("clusterIP").is("None") {
        spec.get("clusterIP").invalid(format!("may not be set to 'None' for {of_type} services"));
    }
}

fn cluster_addresses(spec: Field<'_>) {
    let (primary, all) = (spec.get("clusterIP"), spec.get("clusterIPs").at_most_items(2));
    if !primary.is_set() {
        // On an update, the server has filled in `clusterIP`.
        if !spec.is_update() {
            all.forbid("must be empty when `clusterIP` is not specified");
        }
    } else if all.items().next().is_some_and(|first| first.differs_from(primary)) {
        all.invalid("first value must match `clusterIP`");
    } else if !primary.is("None") {
        addresses::ip(primary);
    } else if all.count() > 1 {
        all.invalid("'None' must be the first and only value");
    }
    for address in all.items().skip(1) {
        addresses::ip(address);
    }
}

fn families(spec: Field<'_>) {
    let mut seen = Unique::default();
    spec.get("ipFamilies").each(|family| seen.add(family.one_of(&["IPv4", "IPv6"])));
    let has_two = spec.get("ipFamilies").count() > 1 || spec.get("clusterIPs").count() > 1;
    if has_two && spec.get("ipFamilyPolicy").is("SingleStack") && !spec.get("ipFamilyPolicy").is_changed() {
        spec.get("ipFamilyPolicy").invalid(
            "must be 'RequireDualStack' or 'PreferDualStack' when multiple IP families are specified",
        );
    }
}

fn traffic(spec: Field<'_>) {
    let (of_type, policy) = (spec.get("type").text(), spec.get("externalTrafficPolicy"));
    let is_external = matches!(of_type, "LoadBalancer" | "NodePort")
        || (of_type == "ClusterIP" && spec.get("externalIPs").is_present());
    if !is_external {
        policy.forbid("may only be set for externally-accessible services");
    }
    let health_port = spec.get("healthCheckNodePort");
    if of_type == "LoadBalancer" && policy.is("Local") {
        node_port(health_port);
        if health_port.before().is_present() {
            health_port.immutable();
        }
    } else {
        health_port
            .forbid("may only be set when `type` is 'LoadBalancer' and `externalTrafficPolicy` is 'Local'");
    }
}

fn source_ranges(spec: Field<'_>) {
    let ranges = spec.get("loadBalancerSourceRanges");
    ranges.each(|range| _ = addresses::cidr(range, range.text().trim()));
    let annotation = spec.object().get("metadata.annotations").key(SOURCE_RANGES_ANNOTATION);
    if ranges.is_present() || !annotation.is_present() {
        return;
    }
    if !spec.get("type").is("LoadBalancer") {
        annotation.invalid("may only be used when `type` is 'LoadBalancer'");
    } else if !annotation.text().trim().is_empty() {
        annotation.text().split(',').for_each(|range| _ = addresses::cidr(annotation, range.trim()));
    }
}

fn update(spec: Field<'_>) {
    let of_type = spec.get("type");
    if !spec.is_update() || of_type.is("ExternalName") || of_type.before().is("ExternalName") {
        return;
    }
    if of_type.is("LoadBalancer") && of_type.before().is("LoadBalancer") {
        spec.get("loadBalancerClass").immutable_because("may not change once set");
    }
    // An address that is now spelt out may be the one that the server chose.
    let address = spec.get("clusterIP");
    if address.before().is_set() || address.is("None") {
        address.immutable_because("may not change once set");
    }
    let families = spec.get("ipFamilies");
    if let (Some(primary), Some(before)) = (families.items().next(), families.before().items().next())
        && !address.is("None")
        && primary.differs_from(before)
    {
        primary.fault(Code::Immutable, "may not change once set");
    }
}

fn endpoint_address(address: Field<'_>) {
    address.get("hostname").must_be(Syntax::DnsLabel);
    address.get("nodeName").must_be(Syntax::DnsSubdomain);
    addresses::routable_ip(address.get("ip").require());
}

fn endpoint_subset(subset: Field<'_>) {
    named_if_several(subset.get("ports"));
    if subset.set_among(&["addresses", "notReadyAddresses"]).count() == 0 {
        subset.missing("must specify `addresses` or `notReadyAddresses`");
    }
}

fn slice_port(port: Field<'_>) {
    port.get("appProtocol").must_be(Syntax::QualifiedName);
    if port.get("name").is_set() {
        port.get("name").must_be(Syntax::DnsLabel);
    }
}

fn endpoint_slice(slice: Field<'_>) {
    let address_type = slice.get("addressType").require().one_of(&["IPv4", "IPv6", "FQDN"]);
    address_type.immutable();
    let mut names = Unique::default();
    slice.get("ports").each(|port| names.add_as(port.get("name"), port.get("name").text()));
    slice.get("endpoints").at_most_items(1000).each(|endpoint| {
        endpoint.get("hostname").must_be(Syntax::DnsLabel);
        endpoint.get("nodeName").must_be(Syntax::DnsSubdomain);
        endpoint.get("addresses").at_most_items(100).each(|address| {
            if address_type.is("FQDN") {
                return address.check_text(address.text().trim_end_matches('.'), Syntax::DnsSubdomain);
            }
            addresses::routable_ip(address);
            if address.text().contains(':') != address_type.is("IPv6") {
                address.invalid(format!("must be an {} address", address_type.text()));
            }
        });
    });
}
