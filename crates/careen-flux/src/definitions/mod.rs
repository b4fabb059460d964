//! The kinds of Flux and flux-operator, as each release of Flux defines them.
//!
//! `cargo xtask flux-table` makes `kinds.txt`, which has two sorts of line:
//!
//! ```text
//! kind MINOR GROUP KIND PART
//! part PART JSON
//! ```
//!
//! A kind's part is the `spec` of its CRD in Flux 2.MINOR. What occurs more than once is a part of its own,
//! and `{"$": PART}` stands for it. The lines are indexed on first use, and a kind is parsed when an object
//! first has it.

use std::sync::{Arc, LazyLock, OnceLock};

use careen_server::{Catalog, Schemas};
use careen_yaml::{Dialect, Value, json};
use foldhash::HashMap;

use crate::FluxVersion;

/// The oldest release in the table. Older ones take its kinds.
const OLDEST: u64 = 3;

const OPERATOR_GROUP: &str = "fluxcd.controlplane.io";

impl FluxVersion {
    /// Teaches `schemas` the kinds of this release, and those of flux-operator. A CRD wins over them.
    pub fn define_kinds(self, schemas: &mut Schemas) {
        schemas.assume(Arc::new(self));
    }

    fn kinds_in(self, group: &str) -> impl Iterator<Item = &'static Kind> {
        let minor = self.min(Self::NEWEST).minor().max(OLDEST);
        // Most groups are not Flux's, and need no table.
        let kinds = if group.contains("fluxcd.") { TABLE.kinds.get(group) } else { None };
        kinds.into_iter().flatten().filter(move |kind| kind.minor == minor)
    }
}

impl Catalog for FluxVersion {
    fn name(&self, group: &str) -> String {
        if group == OPERATOR_GROUP { "flux-operator".into() } else { format!("Flux 2.{}", self.minor()) }
    }

    fn kinds(&self, group: &str) -> Vec<&str> {
        self.kinds_in(group).map(|kind| kind.name).collect()
    }

    fn definition(&self, group: &str, name: &str) -> Option<&Value> {
        let kind = self.kinds_in(group).find(|kind| kind.name == name)?;
        Some(kind.spec.get_or_init(|| TABLE.part(kind.part)))
    }

    fn is_outdated(&self) -> bool {
        *self > Self::NEWEST
    }
}

#[derive(Default)]
struct Table {
    /// By group.
    kinds: HashMap<&'static str, Vec<Kind>>,
    parts: HashMap<&'static str, &'static str>,
}

struct Kind {
    minor: u64,
    name: &'static str,
    part: &'static str,
    spec: OnceLock<Value>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    for line in include_str!("kinds.txt").lines() {
        table.add(line);
    }
    table
});

impl Table {
    fn add(&mut self, line: &'static str) -> Option<()> {
        match line.split_once(' ')? {
            ("kind", rest) => {
                let [minor, group, name, part] = Vec::from_iter(rest.split(' ')).try_into().ok()?;
                let kind = Kind { minor: minor.parse().ok()?, name, part, spec: OnceLock::new() };
                self.kinds.entry(group).or_default().push(kind);
            }
            (_, rest) => self.parts.extend(rest.split_once(' ')),
        }
        Some(())
    }

    fn part(&self, name: &str) -> Value {
        let text = self.parts.get(name).copied().unwrap_or_default();
        self.expanded(&json::read(text.as_bytes(), Dialect::Kubernetes).unwrap_or_default())
    }

    fn expanded(&self, value: &Value) -> Value {
        match (value, value["$"].as_str()) {
            (_, Some(part)) => self.part(part),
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
    use careen_server::{Apply, Code};

    use super::*;

    fn codes(version: &str, api_version: &str, kind: &str, spec: &str) -> Vec<Code> {
        let mut schemas = Schemas::new(34);
        version.parse::<FluxVersion>().unwrap().define_kinds(&mut schemas);
        let text =
            format!("{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: a}}, spec: {{{spec}}}}}");
        let object = careen_yaml::read(&text, Dialect::Kubernetes).unwrap();
        schemas.validate(&object, Apply::ServerSide).faults.iter().map(|fault| fault.code).collect()
    }

    #[test]
    fn each_release_has_its_own_versions_fields_and_rules() {
        let release = "interval: 5m, chartRef: {kind: OCIRepository, name: a}";
        let with = |more: &str| format!("{release}, {more}");
        let cases: [(_, _, _, _, &[Code]); 13] = [
            ("2.9", "v2", "HelmRelease", with(""), &[]),
            ("2.9", "v2", "HelmRelease", with("valeus: {}"), &[Code::UnknownField]),
            ("2.9", "v2", "HelmRelease", "interval: 5m".into(), &[Code::InvalidValue]),
            ("2.9", "v2", "Helmrelease", with(""), &[Code::UnservedApi]),
            ("2.9", "v2beta2", "HelmRelease", with(""), &[Code::UnservedApi]),
            ("2.6", "v2beta2", "HelmRelease", with(""), &[Code::DeprecatedApi]),
            ("2.0", "v2beta2", "HelmRelease", with(""), &[Code::DeprecatedApi]),
            ("2.7", "v2", "HelmRelease", with("commonMetadata: {}"), &[]),
            ("2.6", "v2", "HelmRelease", with("commonMetadata: {}"), &[Code::UnknownField]),
            ("2.30", "v2", "HelmRelease", with("brandNew: 1"), &[Code::UnrecognisedField]),
            ("2.30", "v2", "HelmRelease", with("driftDetection: {mode: strict}"), &[Code::UnrecognisedField]),
            ("2.30", "v3", "HelmRelease", with(""), &[Code::NoSchema]),
            ("2.30", "v2", "HelmRelease", with("valeus: {}"), &[Code::UnknownField]),
        ];
        for (flux, version, kind, spec, expected) in cases {
            let found = codes(flux, &format!("helm.toolkit.fluxcd.io/{version}"), kind, &spec);
            assert_eq!(found, expected, "{flux} {version} {kind} {spec}");
        }
        assert_eq!(
            codes("2.5", "fluxcd.controlplane.io/v1", "ResourceSet", "inputz: []"),
            [Code::UnknownField]
        );
    }

    #[test]
    fn an_alert_may_name_the_kinds_of_the_operator() {
        let alert = |kind: &str| {
            let spec = format!("providerRef: {{name: a}}, eventSources: [{{kind: {kind}, name: a}}]");
            codes("2.9", "notification.toolkit.fluxcd.io/v1beta3", "Alert", &spec)
        };
        assert_eq!(alert("FluxInstance"), []);
        assert_eq!(alert("Deployment"), [Code::InvalidValue]);
    }

    #[test]
    fn every_definition_is_one_that_the_server_takes() {
        for (group, kinds) in &TABLE.kinds {
            for kind in kinds {
                let spec = TABLE.part(kind.part);
                let name = format!("{}.{group}", spec["names"]["plural"].as_str().unwrap());
                let head = "apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition";
                let text = format!("{{{head}, metadata: {{name: {name}}}}}");
                let mut definition = careen_yaml::read(&text, Dialect::Kubernetes).unwrap();
                definition.make_map().insert("spec", spec);
                assert_eq!(Schemas::new(34).validate(&definition, Apply::ServerSide).faults, [], "{name}");
            }
        }
    }
}
