//! Lists of objects and producers in words.

use std::fmt::Display;

use indexmap::IndexMap;

/// Every one of `names`, which each start with a kind, with each kind said once: `Service a/x, a/y; Job a/z`.
pub(in crate::diff) fn listed(names: impl IntoIterator<Item = impl Display>) -> String {
    let mut by_kind = IndexMap::<String, Vec<String>>::new();
    for name in names {
        let name = name.to_string();
        let (kind, rest) = name.split_once(' ').unwrap_or((&name, ""));
        by_kind.entry(kind.to_owned()).or_default().push(rest.to_owned());
    }
    Vec::from_iter(by_kind.into_iter().map(|(kind, names)| format!("{kind} {}", names.join(", ")))).join("; ")
}

/// The first `most` of `names`, and the number of the others.
pub(in crate::diff) fn first_few(names: impl ExactSizeIterator<Item = impl Display>, most: usize) -> String {
    let others = names.len().saturating_sub(most);
    let text = Vec::from_iter(names.take(most).map(|name| name.to_string())).join(", ");
    if others == 0 { text } else { format!("{text} and {others} more") }
}
