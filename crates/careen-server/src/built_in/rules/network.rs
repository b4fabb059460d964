//! NetworkPolicies.

use super::{Rules, addresses};
use crate::built_in::field::Field;

pub(super) const RULES: Rules = &[
    ("networking.v1.IPBlock", &[block]),
    ("networking.v1.NetworkPolicyPeer", &[peer]),
    ("networking.v1.NetworkPolicyPort", &[port]),
    ("networking.v1.NetworkPolicySpec", &[|spec| _ = spec.get("policyTypes").at_most_items(2)]),
];

fn peer(peer: Field<'_>) {
    match peer.set_among(&["podSelector", "namespaceSelector", "ipBlock"]).count() {
        0 => peer.missing("must specify a peer"),
        2.. if peer.get("ipBlock").is_present() => {
            peer.invalid("may not specify both ipBlock and another peer")
        }
        _ => {}
    }
}

fn block(block: Field<'_>) {
    let range = block.get("cidr").require();
    let Some(outer) = addresses::cidr(range, range.text()) else { return };
    block.get("except").each(|exception| {
        if addresses::cidr(exception, exception.text()).is_some_and(|inner| !inner.is_strict_subset_of(outer))
        {
            exception.invalid("must be a strict subset of `cidr`");
        }
    });
}

fn port(rule: Field<'_>) {
    let (first, last) = (rule.get("port").port(), rule.get("endPort").port());
    if first.number().is_none() {
        last.forbid("may not be specified unless `port` is a number");
    } else if last.is_present() && last.number() < first.number() {
        last.invalid("must be greater than or equal to `port`");
    }
}
