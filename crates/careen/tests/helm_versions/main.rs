//! `careen template --helm-version`, against recordings of the real releases.
#![allow(clippy::unwrap_used)]

use std::collections::BTreeSet;
use std::fs;
use std::process::{Command, Output};

use careen::yaml::{self, Dialect, Value};
use tempfile::TempDir;

/// A folder with the chart `web`, which has these `files`.
fn folder_with(files: &Value) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let chart = folder.path().join("web");
    fs::create_dir(&chart).unwrap();
    fs::write(chart.join("Chart.yaml"), "{apiVersion: v2, name: web, version: 1.0.0}\n").unwrap();
    for (path, text) in files.as_map().unwrap() {
        let path = chart.join(path.as_str());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text.as_str().unwrap()).unwrap();
    }
    folder
}

/// Renders `web`, with `CAREEN_HELM_VERSION` set to `variable`.
fn template(folder: &TempDir, variable: &str, arguments: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_careen"));
    command.current_dir(folder).env_clear().env("HOME", folder.path()).env("CAREEN_HELM_VERSION", variable);
    command.args(["template", "web", "--offline"]).args(arguments.split_whitespace()).output().unwrap()
}

#[test]
fn each_rule_holds_on_both_sides() {
    let cases = yaml::read(include_str!("recorded.yaml"), Dialect::Kubernetes).unwrap();
    for case in cases.as_list().unwrap() {
        let rule = case["rule"].as_str().unwrap();
        let folder = folder_with(&case["files"]);
        let mut outcomes = BTreeSet::new();
        for (version, expected) in case["printed"].as_map().unwrap() {
            let arguments = case["arguments"].as_str().unwrap_or_default();
            let output = template(&folder, "", &format!("--helm-version {version} {arguments}"));
            let printed = String::from_utf8(output.stdout).unwrap();
            let printed = if output.status.success() { Some(printed.as_str()) } else { None };
            let errors = String::from_utf8_lossy(&output.stderr);
            assert_eq!(printed, expected.as_str(), "{rule}, in {version}: {errors}");
            outcomes.insert(expected.as_str());
        }
        assert!(outcomes.len() > 1, "{rule}: the recordings show no difference");
    }
}

#[test]
fn the_flag_beats_the_variable_and_an_unknown_release_warns() {
    let files = "templates/a.yaml: 'a: {{ .Capabilities.HelmVersion.Version }}'";
    let folder = folder_with(&yaml::read(files, Dialect::Kubernetes).unwrap());
    let cases = [
        ("", "", "v4.2.0", false),
        ("3.19", "", "v3.19.5", false),
        ("3.19", "--helm-version v4.1.3+own", "v4.1.3+own", false),
        ("", "--helm-version 4.9", "v4.9.0", true),
    ];
    for (variable, arguments, seen, warns) in cases {
        let output = template(&folder, variable, arguments);
        assert!(String::from_utf8(output.stdout).unwrap().ends_with(&format!("a: {seen}\n")), "{seen}");
        assert_eq!(!output.stderr.is_empty(), warns, "{seen}");
    }
    assert_eq!(template(&folder, "", "--helm-version 3.13").status.code(), Some(1));
}
