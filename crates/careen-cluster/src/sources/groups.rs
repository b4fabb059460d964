//! The API groups whose kinds a chart may define, judging by its text, and those that a render has asked about.

use std::collections::BTreeSet;

use careen_yaml::Text;

/// The kinds of the objects that add an API.
const DEFINITIONS: [&str; 2] = ["CustomResourceDefinition", "APIService"];

/// Stands for every group.
const ANY: &str = "*";

/// A set of API groups, which may be all of them.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Groups(BTreeSet<Text>);

impl Groups {
    pub(crate) fn add(&mut self, group: &str) {
        self.0.insert(group.into());
    }

    pub(crate) fn add_all(&mut self) {
        self.add(ANY);
    }

    pub(crate) fn join(&mut self, other: &Self) {
        self.0.extend(other.0.iter().cloned());
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(Text::as_str)
    }

    /// Whether the two have a group in common.
    pub(crate) fn meets(&self, other: &Self) -> bool {
        if self.is_empty() || other.is_empty() {
            return false;
        }
        self.0.contains(ANY) || other.0.contains(ANY) || !self.0.is_disjoint(&other.0)
    }

    /// Adds the groups of the definitions in `text`. That is all groups, unless each definition spells its own out.
    pub(crate) fn add_defined_in(&mut self, text: &[u8]) {
        let mut definitions = 0;
        let mut is_mentioned = false;
        for word in DEFINITIONS {
            for start in memchr::memmem::find_iter(text, word) {
                let line_start = memchr::memrchr(b'\n', &text[..start]).map_or(0, |newline| newline + 1);
                let before = text[line_start..start].trim_ascii();
                let is_longer_word = text.get(start + word.len()).is_some_and(u8::is_ascii_alphanumeric);
                if !is_longer_word && !before.starts_with(b"#") {
                    is_mentioned = true;
                    definitions += usize::from(without_punctuation(before).ends_with(b"kind"));
                }
            }
        }
        if !is_mentioned {
            return;
        }
        let mut spelt_out = 0;
        for start in memchr::memmem::find_iter(text, "group") {
            match group_at(&text[start + "group".len()..]) {
                Some(ANY) => return self.add_all(),
                Some(group) => {
                    self.add(group);
                    spelt_out += 1;
                }
                None => {}
            }
        }
        if spelt_out < definitions.max(1) {
            self.add_all();
        }
    }
}

/// `text` without the quotes, colon and spaces at its end.
fn without_punctuation(text: &[u8]) -> &[u8] {
    let end = text.iter().rposition(|byte| !b"\"': ".contains(byte));
    &text[..end.map_or(0, |last| last + 1)]
}

/// The group that follows a key, if `text` goes on as a key and its value do. [`ANY`] if something computes it.
fn group_at(text: &[u8]) -> Option<&str> {
    let is_quote = |byte: &u8| b"\"'\\".contains(byte);
    let text = &text[text.iter().take_while(|byte| is_quote(byte)).count()..];
    let value = text.strip_prefix(b":")?.trim_ascii_start();
    let value = &value[value.iter().take_while(|byte| is_quote(byte)).count()..];
    let length = value.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b".-".contains(byte)).count();
    let (name, rest) = value.split_at(length);
    if [&b"{{"[..], b"$", b"%", b"*", b"&"].iter().any(|sign| rest.starts_with(sign)) {
        return Some(ANY);
    }
    // Every custom group has a dot. Anything else is a field of a schema.
    str::from_utf8(name).ok().filter(|name| name.contains('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn defined_in(text: &str) -> String {
        let mut groups = Groups::default();
        groups.add_defined_in(text.as_bytes());
        Vec::from_iter(groups.names()).join(" ")
    }

    #[test]
    fn a_group_that_is_spelt_out_is_found() {
        assert_eq!(
            defined_in(
                "kind: CustomResourceDefinition\nspec:\n  group: a.io\n  x:\n    group:\n      type: string"
            ),
            "a.io"
        );
        assert_eq!(
            defined_in(r#"{"kind": "APIService", "spec": {"group": "metrics.k8s.io"}}"#),
            "metrics.k8s.io"
        );
        assert_eq!(
            defined_in(
                "kind: Role\ngroup: a.io\n  # A CustomResourceDefinition\nall: CustomResourceDefinitions"
            ),
            ""
        );
    }

    #[test]
    fn any_other_may_be_every_group() {
        for text in [
            "kind: CustomResourceDefinition\nspec: {group: {{ .Values.group }} }",
            "kind: CustomResourceDefinition\nspec: {group: \"a.{{ .Values.domain }}\"}",
            "kind: CustomResourceDefinition\nspec: {{ include \"spec\" . }}",
            "kind: CustomResourceDefinition\nspec: {group: a.io}\n---\nkind: 'CustomResourceDefinition'\n{{ include \"spec\" . }}",
            "{{ $kind := \"CustomResourceDefinition\" }}",
            "CustomResourceDefinition",
        ] {
            assert!(defined_in(text).contains(ANY), "{text}");
        }
    }
}
