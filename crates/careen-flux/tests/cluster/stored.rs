//! Releases' output, kept between runs.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use careen_files::{Contents, Store};

use crate::fleet::{Fleet, object, objects_of, source, sync, yaml};

/// Marks what it is given, so that output shows where it came from.
#[derive(Default)]
struct Marking(Mutex<HashMap<String, Contents>>);

impl Store for Marking {
    fn get(&self, key: &str) -> Option<Contents> {
        self.0.lock().unwrap().get(key).cloned()
    }

    fn put(&self, key: &str, bytes: Vec<u8>) {
        let marked = String::from_utf8(bytes).unwrap().replace("rendered", "recalled");
        self.0.lock().unwrap().insert(key.to_owned(), Arc::new(marked.into()));
    }
}

fn fleet(action: &str, values: &str, schema: &str) -> Fleet {
    let template =
        format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: rendered}}}} # {{{{ {action} }}}}");
    let chart = [
        ("Chart.yaml", "name: web\nversion: 1.2.3"),
        ("templates/a.yaml", &template),
        ("values.schema.json", schema),
    ];
    let spec = format!("spec: {{chartRef: {{kind: OCIRepository, name: web}}, values: {{{values}}}}}");
    let release = object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "web", &spec);
    Fleet::default()
        .file("cluster/all.yaml", source("OCIRepository", "web", "url: 'oci://example.com/web'") + &release)
        .serving("oci://example.com/web", &chart)
}

#[test]
fn a_later_run_takes_the_output_only_where_its_record_holds() {
    let plain = || fleet("1", "", "{}");
    let asking = || fleet(r#".Capabilities.APIVersions.Has "a/v1""#, "", "{}");
    let serving = |api: &str| asking().with(|settings| settings.api_versions = vec![api.into()]);
    let twice = |fleet: Fleet| [fleet.clone(), fleet];
    let secret = yaml(&object("v1", "Secret", "any", "stringData: {a: b}"));
    let referring = r#"{"$ref": "urn:other"}"#;
    let cases = [
        ("nothing changed", twice(plain()), "recalled"),
        ("an API that was not asked about", [asking(), serving("b/v1")], "recalled"),
        ("an API that was", [asking(), serving("a/v1")], "rendered"),
        ("other values", [plain(), fleet("1", "a: 1", "{}")], "rendered"),
        ("other options", [plain(), plain().with(|settings| settings.charts.is_upgrade = true)], "rendered"),
        ("randomness", twice(fleet("randAlpha 8", "", "{}")), "rendered"),
        ("the clock", twice(fleet("now", "", "{}")), "rendered"),
        ("a supplied Secret", twice(plain().with(|settings| settings.supplied = vec![secret])), "rendered"),
        ("a schema that refers elsewhere", twice(fleet("1", "", referring)), "rendered"),
    ];
    for (why, runs, expected) in cases {
        let store = Arc::new(Marking::default());
        let [_, later] = runs.map(|fleet| {
            let renderer = fleet.renderer().with_store(Some(store.clone()));
            objects_of(&renderer.build(&fleet.repository(), "cluster", &Default::default()))
        });
        assert_eq!(later[0]["metadata"]["name"].as_str(), Some(expected), "{why}");
    }
}

#[test]
fn a_release_that_a_plain_secret_has_reached_is_not_kept() {
    let secret = object("v1", "Secret", "login", "stringData: {PIN: x1}");
    let web = |more: &str| {
        let spec = format!("spec: {{chartRef: {{kind: OCIRepository, name: web}}, {more}}}");
        object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "web", &spec)
    };
    let entry = source("OCIRepository", "web", "url: 'oci://example.com/web'")
        + &secret
        + &sync("app", "postBuild: {substituteFrom: [{kind: Secret, name: login}]}");
    let cases = [
        ("values: {a: b}", 1),
        ("values: {a: '${PIN}'}", 0),
        ("valuesFrom: [{kind: Secret, name: login, valuesKey: PIN, targetPath: a}]", 0),
    ];
    for (spec, expected) in cases {
        let fleet =
            fleet("1", "", "{}").file("cluster/all.yaml", entry.clone()).file("app/web.yaml", web(spec));
        let fleet = fleet.with(|settings| settings.shows_secrets = true);
        let store = Arc::new(Marking::default());
        let renderer = fleet.renderer().with_store(Some(store.clone()));
        objects_of(&renderer.build(&fleet.repository(), "cluster", &Default::default()));
        assert_eq!(store.0.lock().unwrap().len(), expected, "{spec}");
    }
}
