//! The schemas of the built-in kinds, as `cargo xtask schema-table` takes them from an API server.
//!
//! `kubernetes.txt` has three sorts of line:
//!
//! ```text
//! release MINOR
//! kind API_VERSION KIND namespaced|cluster TYPE
//! type TYPE OPENAPI_SCHEMA_AS_JSON
//! ```
//!
//! Where a schema is a string, it names a type. The lines are indexed on first use, and a type is
//! parsed when an object first has it.

use std::sync::{LazyLock, OnceLock};

use careen_yaml::{Dialect, Value, json};
use foldhash::HashMap;

use super::rules::{self, Rule};

const SCALARS: &str = r#"type any {}
type boolean {"type":"boolean"}
type int32 {"type":"integer","format":"int32"}
type int64 {"type":"integer"}
type string {"type":"string"}"#;

#[derive(Default)]
pub(super) struct Table {
    /// The minor release of the server that it came from.
    pub release: u64,
    kinds: HashMap<&'static str, Vec<BuiltInKind>>,
    types: HashMap<&'static str, (&'static str, OnceLock<Type>)>,
}

pub(super) struct BuiltInKind {
    api_version: &'static str,
    pub is_namespaced: bool,
    pub schema: Value,
}

pub(super) struct Type {
    pub schema: Value,
    pub rules: &'static [Rule],
}

impl Table {
    pub(super) fn get() -> &'static Self {
        static TABLE: LazyLock<Table> = LazyLock::new(|| {
            let mut table = Table::default();
            SCALARS
                .lines()
                .chain(include_str!("kubernetes.txt").lines())
                .for_each(|line| _ = table.add(line));
            table
        });
        &TABLE
    }

    fn add(&mut self, line: &'static str) -> Option<()> {
        match line.split_once(' ')? {
            ("release", minor) => self.release = minor.parse().ok()?,
            ("kind", rest) => {
                let [api_version, kind, scope, name] = Vec::from_iter(rest.split(' ')).try_into().ok()?;
                let found =
                    BuiltInKind { api_version, is_namespaced: scope == "namespaced", schema: name.into() };
                self.kinds.entry(kind).or_default().push(found);
            }
            (_, rest) => {
                self.types.extend(rest.split_once(' ').map(|(name, text)| (name, (text, OnceLock::new()))))
            }
        }
        Some(())
    }

    pub(super) fn kind(&self, api_version: &str, kind: &str) -> Option<&BuiltInKind> {
        self.kinds.get(kind)?.iter().find(|found| found.api_version == api_version)
    }

    pub(super) fn named(&self, name: &str) -> Option<&Type> {
        let (text, parsed) = self.types.get(name)?;
        Some(parsed.get_or_init(|| {
            let mut schema = json::read(text.as_bytes(), Dialect::Kubernetes).unwrap_or_default();
            let rules = rules::of(name);
            rules.iter().for_each(|rule| rule.amend(&mut schema));
            Type { schema, rules }
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_type_parses_and_every_rule_names_real_fields() {
        let table = Table::get();
        assert!(table.types.keys().all(|name| table.named(name).unwrap().schema.as_map().is_some()));
        for (name, rules) in rules::RULES {
            let fields =
                &table.named(name).unwrap_or_else(|| unreachable!("no type {name}")).schema["properties"];
            for field in rules.iter().flat_map(Rule::fields) {
                assert!(fields.get(field).is_some(), "{name} has no {field}");
            }
        }
    }
}
