//! Claims for devices, and their classes. Their CEL selectors are not looked into.

use super::{Rules, metadata};
use crate::built_in::field::{Field, Unique};
use crate::built_in::syntax::Syntax;

pub(super) const RULES: Rules = &[
    ("resource.v1.DeviceClaim", &[claim]),
    ("resource.v1.DeviceClaimConfiguration", &[|config| _ = config.get("opaque").require()]),
    (
        "resource.v1.DeviceRequest",
        &[|request| request.exactly_one(&["exactly", "firstAvailable"], "way to choose")],
    ),
    ("resource.v1.DeviceSelector", &[|selector| _ = selector.get("cel").require()]),
    ("resource.v1.DeviceSubRequest", &[request, |request| _ = request.get("name").must_be(Syntax::DnsLabel)]),
    ("resource.v1.ExactDeviceRequest", &[request]),
    ("resource.v1.ResourceClaim", &[|claim| claim.get("spec").immutable()]),
    ("resource.v1.ResourceClaimTemplate", &[template]),
];

fn template(template: Field<'_>) {
    template.get("spec").immutable();
    metadata::of_bare_template(template.get("spec.metadata"));
}

fn claim(claim: Field<'_>) {
    let mut names = Unique::default();
    claim.get("requests").each(|request| names.add(request.get("name").must_be(Syntax::DnsLabel)));
    let names = claim.get("requests").names();
    for part in claim.get("constraints").items().chain(claim.get("config").items()) {
        part.get("requests").each(|name| {
            if !names.contains(name.text().split('/').next().unwrap_or_default()) {
                name.invalid("must be the name of a request in the claim");
            }
        });
    }
}

fn request(request: Field<'_>) {
    request.get("deviceClassName").must_be(Syntax::DnsSubdomain);
    match request.get("allocationMode").one_of(&["All", "ExactCount"]).text() {
        "All" => request.get("count").forbid("must not be specified when allocationMode is 'All'"),
        _ => _ = request.get("count").at_least(1),
    }
}
