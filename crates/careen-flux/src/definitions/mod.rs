//! The kinds of Flux and flux-operator, as each release of Flux defines them.
//!
//! `cargo xtask flux-table` makes `kinds.txt`.

use std::sync::Arc;

use careen_server::{Catalog, KindTable, MinorRelease, Schemas};
use careen_yaml::Value;

use crate::FluxVersion;

static TABLE: KindTable = KindTable::new(include_str!("kinds.txt"));

const OPERATOR_GROUP: &str = "fluxcd.controlplane.io";

impl FluxVersion {
    /// Teaches `schemas` the kinds of this release, and those of flux-operator. A CRD wins over them.
    pub fn define_kinds(self, schemas: &mut Schemas) {
        schemas.assume(Arc::new(self));
    }

    fn minor_release(self) -> MinorRelease {
        MinorRelease { major: 2, minor: self.min(Self::NEWEST).minor() }
    }
}

impl Catalog for FluxVersion {
    fn covers(&self, group: &str) -> bool {
        group.contains("fluxcd.")
    }

    fn name(&self, group: &str) -> String {
        if group == OPERATOR_GROUP { "flux-operator".into() } else { format!("Flux 2.{}", self.minor()) }
    }

    fn kinds(&self, group: &str) -> Vec<&str> {
        TABLE.kinds(self.minor_release(), group)
    }

    fn definition(&self, group: &str, name: &str) -> Option<&Value> {
        TABLE.definition(self.minor_release(), group, name)
    }

    fn is_outdated(&self) -> bool {
        *self > Self::NEWEST
    }
}

#[cfg(test)]
mod tests {
    use careen_server::{Apply, Code};
    use careen_yaml::Dialect;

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
        for spec in TABLE.definitions() {
            let name =
                format!("{}.{}", spec["names"]["plural"].as_str().unwrap(), spec["group"].as_str().unwrap());
            let head = "apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition";
            let text = format!("{{{head}, metadata: {{name: {name}}}}}");
            let mut definition = careen_yaml::read(&text, Dialect::Kubernetes).unwrap();
            definition.make_map().insert("spec", spec.clone());
            assert_eq!(Schemas::new(34).validate(&definition, Apply::ServerSide).faults, [], "{name}");
        }
    }
}
