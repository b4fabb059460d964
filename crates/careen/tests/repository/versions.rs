//! The versions of Flux, Helm and Kubernetes that a cluster is rendered with.

use careen::yaml::{Dialect, Value, json};
use tempfile::TempDir;

use super::{careen, data, repository};

const RELEASE: &str = "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: web, namespace: flux-system}, \
     spec: {interval: 5m, chart: {spec: {chart: ./web, sourceRef: {kind: GitRepository, name: flux-system}}}}}";

/// A block scalar ends each document, and the file has no final newline.
const TEMPLATE: &str = "apiVersion: v1
kind: ConfigMap
metadata: {name: first}
data:
  helm: {{ .Capabilities.HelmVersion.Version }}
  kube: {{ .Capabilities.KubeVersion.Minor | quote }}
  text: |
    one
---
apiVersion: v1
kind: ConfigMap
metadata: {name: last}
data:
  text: |
    two";

const HOOK: &str =
    "{apiVersion: v1, kind: Pod, metadata: {name: hook, annotations: {helm.sh/hook: pre-install}}}";

fn fleet(config: &str) -> TempDir {
    repository(&[
        ("app/release.yaml", RELEASE),
        ("web/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}"),
        ("web/templates/a.yaml", TEMPLATE),
        ("web/templates/hook.yaml", HOOK),
        ("careen.toml", config),
    ])
}

fn parsed(folder: &TempDir, line: &str) -> Value {
    json::read(data(folder.path(), line).as_bytes(), Dialect::Kubernetes).unwrap()
}

fn named<'a>(objects: &'a Value, name: &str) -> &'a Value {
    objects.as_list().unwrap().iter().find(|object| object["metadata"]["name"] == name.into()).unwrap()
}

/// The texts are those that the real releases of Helm hand on through a post-renderer.
#[test]
fn a_release_gets_the_helm_that_its_flux_embeds() {
    let folder = fleet("");
    let cases = [
        ("2.7", "v3.19.2", "one\n", "two\n", false),
        ("2.8.2", "v4.1.3", "one\n", "two", true),
        ("2.8", "v4.2.0", "one", "two", false),
        ("2.9.2", "v4.2.2", "one", "two", true),
        ("2.9", "v4.2.4", "one\n", "two", true),
    ];
    for (flux, helm, first, last, labels_hooks) in cases {
        let objects = parsed(&folder, &format!("build hr -o json --flux-version {flux}"));
        assert_eq!(named(&objects, "first")["data"]["helm"].as_str(), Some(helm), "{flux}");
        assert_eq!(named(&objects, "first")["data"]["text"].as_str(), Some(first), "{flux}");
        assert_eq!(named(&objects, "last")["data"]["text"].as_str(), Some(last), "{flux}");
        assert_eq!(!named(&objects, "hook")["metadata"]["labels"].is_null(), labels_hooks, "{flux}");
    }
}

#[test]
fn a_given_helm_wins_and_the_origins_are_told() {
    let folder = fleet("helm-version = '3.17.1'");
    let ran = careen(folder.path(), "build hr -v", &[]);
    assert!(ran.data.contains("helm: v3.17.1"), "{}", ran.errors);
    let told = "note: Flux 2.9 (by default), Helm 3.17.1 (as given), Kubernetes 1.36.0 (by default)";
    assert!(ran.errors.contains(told), "{}", ran.errors);
}

#[test]
fn the_base_can_have_other_versions() {
    let folder = fleet("");
    let cases = [
        ("--base-flux-version 2.7", "helm", "v3.19.2", "v4.2.4"),
        ("--base-helm-version 4.1.3", "helm", "v4.1.3", "v4.2.4"),
        ("--base-kube-version 1.33", "kube", "33", "36"),
    ];
    for (flag, field, old, new) in cases {
        let diff = parsed(&folder, &format!("diff -P . -o json {flag}"));
        let changes = diff["changes"].as_list().unwrap();
        let change = changes.iter().find(|change| change["name"] == "first".into()).unwrap();
        assert_eq!(change["old"]["data"][field].as_str(), Some(old), "{flag}");
        assert_eq!(change["new"]["data"][field].as_str(), Some(new), "{flag}");
        assert_eq!(diff["versions"]["helm"]["from"].as_str(), Some("embedded"));
        assert!(!diff["baseVersions"].is_null() && diff["baseVersions"] != diff["versions"], "{flag}");
    }
}
