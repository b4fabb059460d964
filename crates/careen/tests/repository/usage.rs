//! What a user meets on the way: typos, settings from elsewhere, and colour.

use careen::values::schema::{References, Schema};

use super::{EXAMPLES, careen, data, refusal, repository, write};

#[test]
fn a_typo_in_a_name_is_answered_with_the_name() {
    let cases = [
        ("build hr wbe", "did you mean HelmRelease shop/web?"),
        ("test hr apps", "did you mean Kustomization flux-system/apps?"),
        ("build hr web -n default", "did you mean HelmRelease shop/web?"),
        ("get -n shpo", "did you mean the namespace shop?"),
        ("build --only-kinds deployment", "did you mean `Deployment`?"),
        ("build -l team=none", "has these labels"),
    ];
    for (line, expected) in cases {
        let ran = careen(EXAMPLES.as_ref(), line, &[]);
        assert!(ran.errors.contains(expected), "{line}: {}", ran.errors);
    }
}

#[test]
fn a_test_of_nothing_does_not_pass() {
    let folder = repository(&[]);
    write(folder.path(), "docs/readme.md", "");
    let errors = refusal(&folder.path().join("docs"), "test");
    assert!(
        errors.contains("`docs` was taken for a cluster's entry folder")
            && errors.contains("nothing to test"),
        "{errors}"
    );
}

#[test]
fn a_fault_in_the_configuration_names_its_key_or_its_file() {
    let cases = [
        ("kube-verison = '1.30'", "build", "did you mean `kube-version`?"),
        ("[source]", "build", "did you mean `sources`?"),
        ("retrys = 1", "build --config careen.toml", "did you mean `retries`?"),
        ("kube-version = 1.30", "build", "put the value of `kube-version` in quotes"),
        ("kube-version = '1.99'", "build", "more than 3 minor versions past Kubernetes"),
        ("capabilities = 'all'", "build", "careen.toml: `capabilities`: invalid value 'all'"),
        ("no-hooks = 3", "build --config careen.toml", "careen.toml: `no-hooks`: invalid value '3'"),
        ("path = 'gone'", "build", "careen.toml: `path`: /"),
        ("supply = 'gone'", "build --config careen.toml", "careen.toml: `supply`: /"),
    ];
    for (text, line, expected) in cases {
        let errors = refusal(repository(&[("careen.toml", text)]).path(), line);
        assert!(errors.contains(expected), "{text}: {errors}");
    }
}

#[test]
fn a_variable_for_one_command_does_not_stop_another() {
    let status = |line, variable| careen(EXAMPLES.as_ref(), line, &[variable]).status;
    assert_eq!(status("test", ("FLATE_OUTPUT", "markdown")), 0);
    assert_eq!(status("test", ("FLATE_OUTPUT", "nothing")), 1);
    assert_eq!(status("diff --path-orig .", ("FLATE_BASE", "main")), 0);
}

#[test]
fn the_schema_of_the_configuration_refuses_what_the_program_does() {
    let text = include_bytes!("../../../../docs/careen.schema.json");
    let schema = Schema::parse("careen.toml", text, References::Local).unwrap();
    let cases = [
        ("{kube-version: '1.34', allow-missing-kinds: [Secret], offline: true, retries: 0}", true),
        ("{sources: {'https://example.com/fleet': .}, output: markdown, deny: warnings}", true),
        ("{kube-verison: '1.34'}", false),
        ("{kube-version: 1.34}", false),
        ("{allow-missing-kinds: [Pod]}", false),
        ("{config: other.toml}", false),
    ];
    for (keys, is_valid) in cases {
        assert_eq!(
            schema.validate(&careen::values::read_values(keys.as_bytes()).unwrap()).is_ok(),
            is_valid,
            "{keys}"
        );
    }
}

#[test]
fn a_pipe_gets_colour_only_if_it_is_forced_and_not_forbidden() {
    let (before, after) = (repository(&[]), repository(&[]));
    write(after.path(), "app/more.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: more}}");
    let line = format!("diff --path-orig {}", before.path().display());
    let has_colour = |variables| careen(after.path(), &line, variables).data.contains('\x1b');
    assert!(has_colour(&[("CLICOLOR_FORCE", "1")]));
    assert!(!has_colour(&[]) && !has_colour(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn explain_takes_a_short_kind_and_a_path_without_its_dot() {
    assert!(data(repository(&[]).path(), "explain cm/plain data.k").contains("app/all.yaml:1"));
}

#[test]
fn a_name_is_not_taken_for_a_folder_that_has_it() {
    let folder = repository(&[]);
    assert_eq!(data(folder.path(), "get all app -o name"), "Kustomization/app\n");
    assert_eq!(data(folder.path(), "get all ./app -o name"), "Folder/app\n");
}
