//! Paths as the platform spells them. It needs no git and no shell, so it also runs on Windows.

#![cfg(test)]

use std::fs;
use std::path::{MAIN_SEPARATOR_STR, Path};

use assert_cmd::cargo::cargo_bin_cmd;

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");

fn printed(folder: &Path, arguments: &[&str]) -> String {
    let mut careen = cargo_bin_cmd!("careen");
    let cache = tempfile::tempdir().unwrap();
    careen.args(arguments).env("CAREEN_CACHE_DIR", cache.path()).current_dir(folder);
    String::from_utf8(careen.assert().success().get_output().stdout.clone()).unwrap()
}

/// A path in the examples: with slashes, with the platform's separator, absolute, and as the system resolves it.
fn spellings(path: &str) -> [String; 4] {
    let whole = Path::new(EXAMPLES).join(path);
    [
        path.to_owned(),
        format!("./{path}").replace('/', MAIN_SEPARATOR_STR),
        std::path::absolute(&whole).unwrap().display().to_string(),
        whole.canonicalize().unwrap().display().to_string(),
    ]
}

#[test]
fn every_spelling_of_a_path_gives_the_same_output() {
    let cases: [(&[&str], &str, &str); 5] = [
        (&["build", "--path"], "clusters/production", "web:1.4.2"),
        (&["build", "--config"], "careen.toml", "web:1.4.2"),
        (&["kustomize"], "apps/production", "kind: HelmRelease"),
        (&["template", "web"], "charts/web", "# Source: web/templates/service.yaml"),
        (&["template", "web", "charts/web", "-f"], "apps/production/values.yaml", "web:1.4.2"),
    ];
    for (command, path, expected) in cases {
        let outputs = spellings(path).map(|path| printed(EXAMPLES.as_ref(), &[command, &[&path]].concat()));
        assert!(outputs[0].contains(expected), "{command:?}: {}", outputs[0]);
        assert!(outputs.iter().all(|output| *output == outputs[0]), "{command:?}");
    }
}

#[test]
fn paths_in_a_configuration_start_at_its_own_folder() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join("settings/app")).unwrap();
    fs::write(folder.path().join("settings/careen.toml"), "path = 'app'").unwrap();
    let manifest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: found}}";
    fs::write(folder.path().join("settings/app/map.yaml"), manifest).unwrap();
    let config = ["settings", "careen.toml"].join(MAIN_SEPARATOR_STR);
    assert!(printed(folder.path(), &["build", "--config", &config]).contains("name: found"));
}

#[test]
fn a_configuration_under_review_cannot_name_a_place_outside() {
    let folder = tempfile::tempdir().unwrap();
    let outside = [folder.path().display().to_string(), ["..", "absent"].join(MAIN_SEPARATOR_STR)];
    for path in outside {
        let repository = tempfile::tempdir_in(&folder).unwrap();
        fs::write(repository.path().join("careen.toml"), format!("path = '{path}'")).unwrap();
        let ran = cargo_bin_cmd!("careen").arg("build").current_dir(&repository).assert().failure();
        let said = String::from_utf8_lossy(&ran.get_output().stderr);
        assert!(said.contains("cannot set a path outside it"), "{path}: {said}");
    }
}
