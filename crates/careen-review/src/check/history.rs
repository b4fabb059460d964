//! Tells the findings that a change brings from those that its base has too.
//!
//! Each finding of the base accounts for one of the change, so a second copy of an old mistake is new. Findings
//! are paired by what they say and not by their lines, which any edit moves.

use std::collections::BTreeSet;

use careen_cluster::Key;
use careen_values::Step;
use foldhash::HashMap;

use super::{Code, Finding, Level, Test};

/// The length of the hash that kustomize adds to a generated name.
const HASH_LENGTH: usize = 10;

/// What must be equal in two findings for them to be one.
#[derive(PartialEq, Eq, Hash)]
struct Likeness {
    code: Code,
    level: Level,
    producer: Option<Key>,
    text: String,
}

/// The positions, among [`Test::all_findings`] of `head`, of those that `base` has too.
pub(super) fn old_findings(head: &Test, base: &Test) -> BTreeSet<usize> {
    let mut old = BTreeSet::new();
    let mut paired = BTreeSet::new();
    // Exact pairs come first, so that of two that are alike the right one is called new.
    for likeness in [exact, loose] {
        let mut unpaired = HashMap::<_, Vec<usize>>::default();
        for (position, (producer, finding)) in base.all_findings().enumerate() {
            if !paired.contains(&position) {
                unpaired.entry(likeness(producer, finding)).or_default().push(position);
            }
        }
        for (position, (producer, finding)) in head.all_findings().enumerate() {
            if !old.contains(&position)
                && let Some(twin) = unpaired.get_mut(&likeness(producer, finding)).and_then(Vec::pop)
            {
                paired.insert(twin);
                old.insert(position);
            }
        }
    }
    old
}

fn exact(producer: Option<&Key>, finding: &Finding) -> Likeness {
    Likeness {
        code: finding.code,
        level: finding.level,
        producer: producer.cloned(),
        text: finding.to_string(),
    }
}

/// Leaves out what an edit elsewhere changes: positions in lists and files, a generated name's hash, and which
/// producer has the object.
fn loose(producer: Option<&Key>, finding: &Finding) -> Likeness {
    let mut plain = Finding { message: without_positions(&finding.message), ..finding.clone() };
    plain.field.0.retain(|step| !matches!(step, Step::Index(_)));
    plain.object = finding.object.as_deref().map(|object| without_hash(object).to_owned());
    // These name only the first of the objects that lack something.
    if matches!(finding.code, Code::UnknownNamespace | Code::UnknownKind | Code::BootstrapOrder) {
        plain.object = None;
    }
    exact(producer.filter(|_| plain.object.is_none()), &plain)
}

/// `message` without the numbers in `line 7`, `web.yaml:7:12` and `[7]`.
fn without_positions(message: &str) -> String {
    const BEFORE_A_POSITION: [&str; 9] =
        ["line ", "column ", "[", ".yaml:", ".yml:", ".json:", ".tpl:", ".txt:", "#:"];
    let mut plain = String::new();
    for character in message.chars() {
        if !character.is_ascii_digit() {
            plain.push(character);
        } else if BEFORE_A_POSITION.iter().any(|start| plain.ends_with(start)) {
            plain.push('#');
        } else if !plain.ends_with('#') {
            plain.push(character);
        }
    }
    plain
}

fn without_hash(object: &str) -> &str {
    let is_generated_kind = object.starts_with("ConfigMap ") || object.starts_with("Secret ");
    let is_hash = |end: &str| end.len() == HASH_LENGTH && end.chars().all(|c| "bcdfghkmt2456789".contains(c));
    match object.rsplit_once('-') {
        Some((name, end)) if is_generated_kind && is_hash(end) => name,
        _ => object,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_positions_and_hashes_are_left_out() {
        let message = "web.yaml:17:120: line 9: ports[10] is 8080 in web:12";
        assert_eq!(without_positions(message), "web.yaml:#:#: line #: ports[#] is 8080 in web:12");
        assert_eq!(without_hash("ConfigMap shop/web-5t8gh2kd9c"), "ConfigMap shop/web");
        assert_eq!(without_hash("ConfigMap shop/web-production"), "ConfigMap shop/web-production");
    }
}
