//! Application, ApplicationSet and AppProject, as each release of Argo CD defines them.
//!
//! `cargo xtask argo-table` makes `kinds.txt`.

use std::sync::Arc;

use careen_server::{Catalog, KindTable, MinorRelease, Schemas};
use careen_yaml::Value;

static TABLE: KindTable = KindTable::new(include_str!("kinds.txt"));

/// Teaches `schemas` the kinds of a release, or of the nearest one that is known. A CRD wins over them.
pub(crate) fn define_kinds(major: u64, minor: u64, schemas: &mut Schemas) {
    schemas.assume(Arc::new(ArgoKinds(MinorRelease { major, minor })));
}

struct ArgoKinds(MinorRelease);

impl Catalog for ArgoKinds {
    fn covers(&self, group: &str) -> bool {
        group == "argoproj.io"
    }

    fn name(&self, _group: &str) -> String {
        format!("Argo CD {}.{}", self.0.major, self.0.minor)
    }

    /// Argo Rollouts, Workflows and Events share the group, so a kind that is not in the table may still exist.
    fn kinds(&self, _group: &str) -> Vec<&str> {
        Vec::new()
    }

    fn definition(&self, group: &str, kind: &str) -> Option<&Value> {
        TABLE.definition(self.0, group, kind)
    }

    fn is_outdated(&self) -> bool {
        TABLE.ends_before(self.0)
    }
}

#[cfg(test)]
mod tests {
    use careen_server::{Apply, Code};
    use careen_yaml::Dialect;

    use super::*;

    #[test]
    fn each_release_has_its_own_fields() {
        let app = |more: &str| format!("project: a, destination: {{name: b}}, {more}");
        let set = |generator: &str| {
            format!("generators: [{generator}], template: {{metadata: {{}}, spec: {{{}}}}}", app(""))
        };
        let enabled = "syncPolicy: {automated: {enabled: true}}";
        let cases: [(_, _, _, _, &[Code]); 13] = [
            (3, 5, "Application", app(""), &[]),
            (3, 5, "Application", "project: a".into(), &[Code::MissingField]),
            (3, 5, "Application", app("syncPolcy: {}"), &[Code::UnknownField]),
            (3, 5, "Application", app("source: {repoURL: c, helm: {valuesObject: {any: 1}}}"), &[]),
            (3, 1, "Application", app(enabled), &[]),
            (2, 14, "Application", app(enabled), &[Code::UnknownField]),
            (2, 4, "Application", app(enabled), &[Code::UnknownField]),
            (4, 0, "Application", app("brandNew: 1"), &[Code::UnrecognisedField]),
            (3, 5, "ApplicationSet", set("{matrix: {generators: [{list: {elements: [{a: b}]}}]}}"), &[]),
            (3, 5, "ApplicationSet", set("{matrix: {generators: [{lists: {}}]}}"), &[Code::UnknownField]),
            (3, 5, "AppProject", "sourceRepos: ['*']".into(), &[]),
            (3, 5, "AppProject", "sourceRepo: ['*']".into(), &[Code::UnknownField]),
            (3, 5, "Rollout", String::new(), &[Code::NoSchema]),
        ];
        for (major, minor, kind, spec, expected) in cases {
            let mut schemas = Schemas::new(34);
            define_kinds(major, minor, &mut schemas);
            let head = format!("apiVersion: argoproj.io/v1alpha1, kind: {kind}, metadata: {{name: a}}");
            let object =
                careen_yaml::read(&format!("{{{head}, spec: {{{spec}}}}}"), Dialect::Kubernetes).unwrap();
            let faults = schemas.validate(&object, Apply::ServerSide).faults;
            let found = Vec::from_iter(faults.iter().map(|fault| fault.code));
            assert_eq!(found, expected, "{major}.{minor} {kind} {spec}");
        }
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
