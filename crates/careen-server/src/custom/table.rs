//! The CRDs of a program's releases, as text that a front end embeds.
//!
//! `cargo xtask flux-table` and `argo-table` make such text, which has two sorts of line:
//!
//! ```text
//! kind MAJOR.MINOR GROUP KIND PART
//! part PART JSON
//! ```
//!
//! A kind's part is the `spec` of its CRD in that release. What occurs more than once is a part of its own,
//! and `{"$": PART}` stands for it.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use careen_yaml::{Dialect, Value, json};
use foldhash::HashMap;

/// A release of a program, without its patch number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct MinorRelease {
    pub major: u64,
    pub minor: u64,
}

/// The kinds that each release of a program defines. The lines are indexed on first use, and a part is
/// parsed when an object first needs it.
///
/// A release that the table lacks takes the kinds of the last one before it, or else of the oldest.
pub struct KindTable {
    text: &'static str,
    index: OnceLock<Index>,
}

#[derive(Default)]
struct Index {
    releases: BTreeSet<MinorRelease>,
    /// By group.
    kinds: HashMap<&'static str, Vec<Kind>>,
    parts: HashMap<&'static str, Part>,
}

struct Kind {
    release: MinorRelease,
    name: &'static str,
    part: &'static str,
}

struct Part {
    json: &'static str,
    value: OnceLock<Value>,
}

impl KindTable {
    pub const fn new(text: &'static str) -> Self {
        Self { text, index: OnceLock::new() }
    }

    /// Whether `release` is later than any in the table.
    pub fn ends_before(&self, release: MinorRelease) -> bool {
        self.index().releases.last().is_some_and(|newest| *newest < release)
    }

    /// The names of the kinds that `release` has in `group`.
    pub fn kinds(&self, release: MinorRelease, group: &str) -> Vec<&'static str> {
        self.index().kinds_in(release, group).map(|kind| kind.name).collect()
    }

    /// The `spec` of a kind's CRD.
    pub fn definition(&self, release: MinorRelease, group: &str, name: &str) -> Option<&Value> {
        let index = self.index();
        index.part(index.kinds_in(release, group).find(|kind| kind.name == name)?.part)
    }

    /// The `spec` of every CRD of every release.
    pub fn definitions(&self) -> impl Iterator<Item = &Value> {
        let index = self.index();
        index.kinds.values().flatten().filter_map(|kind| index.part(kind.part))
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let mut index = Index::default();
            for line in self.text.lines() {
                index.add(line);
            }
            index
        })
    }
}

impl Index {
    fn add(&mut self, line: &'static str) -> Option<()> {
        let (sort, rest) = line.split_once(' ')?;
        if sort == "kind" {
            let [release, group, name, part] = Vec::from_iter(rest.split(' ')).try_into().ok()?;
            let (major, minor) = release.split_once('.')?;
            let release = MinorRelease { major: major.parse().ok()?, minor: minor.parse().ok()? };
            self.releases.insert(release);
            self.kinds.entry(group).or_default().push(Kind { release, name, part });
        } else {
            let (name, json) = rest.split_once(' ')?;
            self.parts.insert(name, Part { json, value: OnceLock::new() });
        }
        Some(())
    }

    fn kinds_in(&self, release: MinorRelease, group: &str) -> impl Iterator<Item = &Kind> {
        let nearest = self.releases.range(..=release).next_back().or(self.releases.first()).copied();
        self.kinds.get(group).into_iter().flatten().filter(move |kind| Some(kind.release) == nearest)
    }

    fn part(&self, name: &str) -> Option<&Value> {
        let Part { json, value } = self.parts.get(name)?;
        let written = || json::read(json.as_bytes(), Dialect::Kubernetes).unwrap_or_default();
        Some(value.get_or_init(|| self.expanded(&written())))
    }

    fn expanded(&self, value: &Value) -> Value {
        match (value, value["$"].as_str()) {
            (_, Some(part)) => self.part(part).cloned().unwrap_or_default(),
            (Value::Map(fields), _) => {
                Value::Map(fields.iter().map(|(name, field)| (name.clone(), self.expanded(field))).collect())
            }
            (Value::List(items), _) => items.iter().map(|item| self.expanded(item)).collect(),
            _ => value.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_release_takes_the_last_kinds_before_it_with_their_shared_parts() {
        let table = KindTable::new(
            "kind 2.9 g Old a\nkind 2.14 g New b\nkind 3.0 g New a\npart a {\"n\":1}\npart b [{\"$\":\"a\"}]",
        );
        let release = |major, minor| MinorRelease { major, minor };
        assert_eq!(table.kinds(release(1, 0), "g"), ["Old"]);
        assert_eq!(table.kinds(release(2, 13), "g"), ["Old"]);
        assert_eq!(table.definition(release(2, 14), "g", "Old"), None);
        let spec = |at| json::to_string(table.definition(at, "g", "New").unwrap(), json::Format::COMPACT);
        assert_eq!(spec(release(2, 20)), r#"[{"n":1}]"#);
        assert_eq!(spec(release(4, 0)), r#"{"n":1}"#);
        assert!(table.ends_before(release(3, 1)) && !table.ends_before(release(3, 0)));
    }
}
