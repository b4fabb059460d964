//! `careen diff --deny`, and the hazards that a gate rests on.

use tempfile::TempDir;

use crate::diff::{deployment, edited};
use crate::{careen, data, refusal, write};

fn object(api_version: &str, kind: &str) -> String {
    format!("{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: db, namespace: shop}}}}")
}

fn removal(object: &str, config: &str) -> TempDir {
    edited(&[("app/db.yaml", object), ("careen.toml", config)], &[("app/db.yaml", "")])
}

fn status(folder: &TempDir, line: &str) -> i32 {
    careen(folder.path(), line, &[]).status
}

#[test]
fn only_a_denied_hazard_fails() {
    let pods = |tag: &str| deployment("").replace("web:1.0", &format!("web:{tag}"));
    let major = edited(&[("app/web.yaml", &pods("1.0"))], &[("app/web.yaml", &pods("2.0"))]);
    for (line, expected) in [
        ("diff", 0),
        ("diff --deny pruned,reinstall", 0),
        ("diff --deny pruned --exit-code", 2),
        ("diff --deny major-version --exit-code", 1),
        ("diff --deny hazards -o json", 1),
        ("diff images --deny hazards", 1),
    ] {
        assert_eq!(status(&major, line), expected, "{line}");
    }
    let ran = careen(major.path(), "diff --deny hazards", &[]);
    assert!(ran.data.contains("+ web:2.0") && ran.errors.contains("--deny names: major-version"));
    let minor = edited(&[("app/web.yaml", &pods("1.0"))], &[("app/web.yaml", &pods("1.1"))]);
    assert_eq!(status(&minor, "diff --deny hazards"), 0);

    // One variable serves `test` and `diff`, and each takes its own codes from it.
    let with = |line: &str, codes: &str| careen(major.path(), line, &[("CAREEN_DENY", codes)]).status;
    assert_eq!(
        [with("diff", "warnings"), with("diff", "warnings,hazards"), with("test", "hazards")],
        [0, 1, 0]
    );
    assert_eq!(careen(minor.path(), "diff", &[("CAREEN_DENY", "hazrds")]).status, 1);
}

#[test]
fn a_common_database_holds_data_and_its_namesake_does_not() {
    assert_eq!(status(&removal(&object("postgresql.cnpg.io/v1", "Cluster"), ""), "diff --deny pruned"), 1);
    assert_eq!(status(&removal(&object("example.com/v1", "Cluster"), ""), "diff --deny pruned"), 0);
}

#[test]
fn the_base_says_which_other_kinds_hold_data() {
    let ledger = object("example.com/v1", "Ledger");
    let folder = removal(&ledger, "holds-data = ['Ledger.example.com']");
    write(folder.path(), "careen.toml", "");
    assert!(data(folder.path(), "diff").contains("hazard [pruned] Ledger shop/db: it will be deleted"));
    assert_eq!(status(&removal(&ledger, ""), "diff --deny pruned --holds-data Ledger"), 1);
    let plural = removal(&ledger, "holds-data = ['ledgers.example.com']");
    assert!(refusal(plural.path(), "diff").contains("in the singular"));
}

#[test]
fn a_major_version_is_a_hazard_without_the_chart() {
    let sources = "{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: charts, namespace: shop}, \
                   spec: {interval: 5m, url: 'https://charts.example.com'}}\n---\n";
    let release = |chart: &str| {
        format!(
            "{{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {{name: web, namespace: shop}}, \
             spec: {{interval: 5m, {chart}}}}}\n"
        )
    };
    let by_version = |version: &str| {
        let chart = format!(
            "chart: {{spec: {{chart: web, version: '{version}', sourceRef: {{kind: HelmRepository, name: charts}}}}}}"
        );
        sources.to_owned() + &release(&chart)
    };
    let by_tag = |tag: &str| {
        format!(
            "{{apiVersion: source.toolkit.fluxcd.io/v1, kind: OCIRepository, metadata: {{name: web, namespace: shop}}, \
             spec: {{interval: 5m, url: 'oci://registry.example.com/web', ref: {{tag: {tag}}}}}}}\n---\n{}",
            release("chartRef: {kind: OCIRepository, name: web}")
        )
    };
    for (old, new, hazard) in [
        (by_version("10.6.0"), by_version("11.0.0"), Some("from 10.6.0 to 11.0.0")),
        (by_version("10.x"), by_version("^11.1"), Some("from 10.x to ^11.1")),
        (by_tag("10.6.0"), by_tag("11.0.0"), Some("from 10.6.0 to 11.0.0")),
        (by_version("10.6.0"), by_version("10.7.0"), None),
    ] {
        let folder = edited(&[("app/web.yaml", &old)], &[("app/web.yaml", &new)]);
        for line in ["diff", "diff ks"] {
            let text = careen(folder.path(), line, &[]).data;
            let found =
                text.lines().find(|line| line.starts_with("! hazard [major-version] HelmRelease shop/web"));
            assert_eq!(found.is_some(), hazard.is_some(), "{text}");
            assert!(found.unwrap_or_default().contains(hazard.unwrap_or_default()), "{text}");
        }
    }
}

#[test]
fn an_applications_major_version_is_a_hazard_without_the_chart() {
    let application = |version: &str| {
        format!(
            "{{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {{name: web, namespace: argocd}}, spec: {{\
             project: default, source: {{repoURL: 'https://charts.example.com', chart: web, targetRevision: {version}}}, \
             destination: {{name: in-cluster, namespace: shop}}, syncPolicy: {{automated: {{}}}}}}}}"
        )
    };
    for (version, expected) in [("1.1.0", 0), ("2.0.0", 1)] {
        let before = [("cluster/sync.yaml", ""), ("argocd/web.yaml", &application("1.0.0"))];
        let folder = edited(&before, &[("argocd/web.yaml", &application(version))]);
        let ran = careen(folder.path(), "diff --deny major-version", &[]);
        let is_told =
            ran.data.contains("[major-version] Application argocd/web: the chart web goes from 1.0.0 to");
        assert_eq!((ran.status, is_told), (expected, expected == 1), "{}{}", ran.data, ran.errors);
    }
}
