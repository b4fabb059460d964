//! `careen test` in a repository with a history: the base's findings, excuses, levels, and reports for other tools.

use careen::yaml::{Dialect, Value, json};
use tempfile::TempDir;

use crate::test::{MISSPELT, assert_has, config_map, release, tested, with_chart};
use crate::{data, refusal, repository, sync, write};

fn service(name: &str, ports: &str) -> String {
    format!(
        "---\napiVersion: v1\nkind: Service\nmetadata: {{name: {name}, namespace: default}}\nspec:\n  ports: [{ports}]\n"
    )
}

const BAD_PORT: &str = "{name: bad, port: 80800, targetPort: 80}";

fn allow(code: &str, more: &str) -> String {
    format!("[[allow]]\ncode = \"{code}\"\nreason = \"known\"\n{more}\n")
}

#[track_caller]
fn against(base: &TempDir, head: &TempDir, flags: &str, status: i32) -> String {
    tested(head, &format!("--path-orig {} {flags}", base.path().display()), status)
}

fn parsed(text: &str) -> Value {
    json::read(text.as_bytes(), Dialect::Kubernetes).unwrap()
}

#[test]
fn a_finding_that_the_base_has_is_only_counted_wherever_it_moves() {
    let base = repository(&[("app/all.yaml", &service("old", BAD_PORT))]);
    let moved = config_map("above") + &service("old", &format!("{{name: good, port: 80}}, {BAD_PORT}"));
    let head = repository(&[("app/all.yaml", &moved)]);
    tested(&head, "", 1);
    let text = against(&base, &head, "", 0);
    assert_has(&text, "failed   Kustomization flux-system/app  as in the base");
    assert_has(&text, "; 1 finding already in the base");
    assert!(!text.contains("error["), "{text}");
    let report = parsed(&against(&base, &head, "-o json", 0));
    assert_eq!(report["summary"]["inBase"], Value::Int(1));
    assert_eq!(
        report["clusters"].as_list().unwrap()[0]["setAside"].as_list().unwrap()[0]["inBase"],
        true.into()
    );

    write(head.path(), "app/all.yaml", &(moved + &service("new", BAD_PORT)));
    let text = against(&base, &head, "", 1);
    assert_has(&text, "error[invalid-value]: Service default/new");
    assert_eq!(text.matches("error[").count(), 1, "{text}");
}

#[test]
fn a_second_copy_of_an_old_mistake_is_new() {
    let port = |name: &str| format!("{{name: {name}, port: 8{}, targetport: 1}}", name.len());
    let base = repository(&[("app/all.yaml", &service("web", &port("a")))]);
    let head = repository(&[("app/all.yaml", &service("web", &format!("{}, {}", port("a"), port("bb"))))]);
    let text = against(&base, &head, "", 1);
    assert_has(&text, ".spec.ports[1].targetport");
    assert!(!text.contains(".spec.ports[0]"), "{text}");
}

#[test]
fn an_old_failure_neither_fails_another_change_nor_hides_what_it_blocks() {
    let entry = sync("app", "") + &sync("later", "dependsOn: [{name: app}]");
    let state = |later: &str| {
        repository(&[("cluster/sync.yaml", &entry), ("app/all.yaml", "a: [\n"), ("later/all.yaml", later)])
    };
    let base = state(&config_map("one"));
    let text = against(&base, &state(&config_map("two")), "", 0);
    assert!(text.starts_with("blocked  Kustomization flux-system/later"), "{text}");
    assert_has(&against(&base, &state(&service("web", BAD_PORT)), "", 1), "error[invalid-value]");
}

#[test]
fn a_new_finding_in_a_producer_that_is_not_touched_counts() {
    let entry = sync("app", "") + &sync("data", "");
    let pod = "{apiVersion: v1, kind: Pod, metadata: {name: web, namespace: default},
                spec: {containers: [{name: web, image: web, envFrom: [{configMapRef: {name: settings}}]}]}}";
    let state = |name| {
        repository(&[
            ("cluster/sync.yaml", &entry),
            ("app/all.yaml", pod),
            ("data/all.yaml", &config_map(name)),
        ])
    };
    let (base, head) = (state("settings"), state("renamed"));
    assert_has(&against(&base, &head, "--deny warnings", 1), "error[missing-reference]: Pod default/web");
    against(&base, &head, "ks data --deny warnings", 0);
}

#[test]
fn an_excuse_needs_its_code_and_every_glob_to_match() {
    let folder = repository(&[("app/all.yaml", &service("web", BAD_PORT))]);
    let with = |config: String, status| {
        write(folder.path(), "careen.toml", &config);
        tested(&folder, "", status)
    };
    let all = "cluster = 'cluster'\nproducer = 'Kustomization flux-system/*'\nobject = 'Service *b'\nfile = '*.yaml'";
    let text = with(allow("invalid-value", all), 0);
    assert_has(&text, "failed   Kustomization flux-system/app  allowed: known");
    assert_has(&text, "; 1 finding allowed");
    assert!(!text.contains("unused-allow"), "{text}");
    for other in [
        "cluster = 'prod'",
        "producer = 'HelmRelease *'",
        "object = 'Service default/we'",
        "file = 'all.yaml'",
    ] {
        let text = with(format!("# First.\n{}", allow("invalid-value", other)), 1);
        assert_has(&text, "warning[unused-allow]");
        assert_has(&text, "--> careen.toml:2");
    }
    assert_has(&with(allow("wrong-type", all), 1), "error[invalid-value]");
}

#[test]
fn an_excuse_covers_what_only_follows_from_its_finding() {
    let folder = with_chart(&release("web", ""), MISSPELT);
    write(folder.path(), "cluster/sync.yaml", &sync("app", "wait: true"));
    write(folder.path(), "careen.toml", &allow("unknown-field", "producer = 'HelmRelease flux-system/web'"));
    assert_has(&tested(&folder, "", 0), "2 findings allowed");
}

#[test]
fn an_excuse_is_unused_only_if_no_cluster_can_need_it() {
    let folder = repository(&[
        ("clusters/one/sync.yaml", &sync("app", "")),
        ("clusters/two/sync.yaml", &sync("other", "")),
        ("app/all.yaml", &config_map("fine")),
        ("other/all.yaml", &service("web", BAD_PORT)),
        ("careen.toml", &(allow("invalid-value", "") + &allow("wrong-type", "cluster = 'one'"))),
    ]);
    std::fs::remove_dir_all(folder.path().join("cluster")).unwrap();
    for flags in ["", "-p clusters/one", "--shard 2/2", "ks app"] {
        let text = tested(&folder, flags, 0);
        assert_eq!(text.matches("[unused-allow]").count(), 1, "{flags}: {text}");
        assert_has(&text, "code `wrong-type`, cluster `one`");
    }
    assert!(!tested(&folder, "-p clusters/two", 0).contains("unused-allow"));
    assert_has(&tested(&folder, "--deny unused-allow -o junit", 1), "<failure type=\"unused-allow\"");
}

#[test]
fn a_change_cannot_excuse_itself_and_can_retire_an_excuse() {
    let (fine, faulty) = (service("web", "{port: 80}"), service("web", BAD_PORT));
    let state =
        |objects: &str, config: &str| repository(&[("app/all.yaml", objects), ("careen.toml", config)]);
    for config in [allow("invalid-value", ""), "[levels]\nallow = ['invalid-value']".to_owned()] {
        let head = state(&faulty, &config);
        tested(&head, "", 0);
        against(&state(&fine, ""), &head, "", 1);
        against(&state(&fine, &config), &state(&faulty, ""), "", 0);
    }
    let strict = "[levels]\ndeny = ['warnings']\n";
    let excusing = format!("{strict}{}", allow("invalid-value", ""));
    let base = state(&faulty, &excusing);
    assert_has(&against(&base, &state(&fine, &excusing), "", 0), "warning[unused-allow]");
    assert!(!against(&base, &state(&fine, strict), "", 0).contains("unused-allow"));
}

#[test]
fn flags_win_over_levels() {
    let config = "[levels]\ndeny = ['no-schema', 'invalid-value']\nwarn = ['invalid-value']";
    let folder = repository(&[("app/all.yaml", &service("web", BAD_PORT)), ("careen.toml", config)]);
    assert_has(&tested(&folder, "", 0), "warning[invalid-value]");
    tested(&folder, "--deny invalid-value", 1);
    // The keys of the first release still are defaults for the flags.
    write(folder.path(), "mine.toml", "allow = ['invalid-value']");
    assert!(!tested(&folder, "--config mine.toml", 0).contains("invalid-value"));
}

#[test]
fn a_mistake_in_these_tables_is_named() {
    let cases = [
        ("[[allow]]\ncode = 'render'", "[[allow]] on line 1: it needs a `reason`"),
        ("[[allow]]\nreason = 'x'", "it needs a `code`"),
        (
            "\n[[allow]]\ncode = 'unused-values'\nreason = 'x'",
            "line 2: unknown code `unused-values`; did you mean",
        ),
        ("[[allow]]\ncode = 'render'\nreason = 'x'\nobjects = 'a'", "did you mean `object`?"),
        ("[[allow]]\ncode = 'render'\nreason = 'x'\nfile = '[a'", "`[a` is no glob"),
        ("[allow]\ncode = 'render'", "with two brackets"),
        ("allow = ['render']", "put `allow` under `[levels]`"),
        ("[levels]\nwarn = ['render']", "`render` is always an error"),
        ("[levels]\ndenny = []", "did you mean `deny`?"),
    ];
    for (config, expected) in cases {
        assert_has(&refusal(repository(&[("careen.toml", config)]).path(), "test"), expected);
    }
}

#[test]
fn passing_producers_are_listed_only_on_request() {
    let folder = repository(&[("app/all.yaml", &config_map("fine"))]);
    assert_eq!(tested(&folder, "", 0), "1 passed; 1 object, 0 with no schema\n");
    assert_has(&tested(&folder, "-v", 0), "passed   Kustomization flux-system/app\n");
}

#[test]
fn a_finding_in_a_chart_points_at_its_value() {
    let template = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec:\n  sessionAffinity: Sticky\n  \
                    ports: {{ toJson .Values.ports }}\n";
    let values = |port: &str| {
        format!("values: {{\n  decoy: 80800,\n  ports: [{{name: a, port: 81}}, {{name: b,\n    {port}}}]}}")
    };
    let place_of = |port: &str, field: &str| {
        let text = tested(&with_chart(&release("web", &values(port)), template), "", 1);
        let mut lines = text.lines().skip_while(|line| !line.contains(field));
        lines.nth(1).unwrap_or_else(|| panic!("no {field} in {text}")).to_owned()
    };
    assert_eq!(place_of("port: 80800", ".ports[1].port:"), "  --> app/all.yaml:8");
    assert_eq!(place_of("port: 80, targetport: 1", ".ports[1].targetport:"), "  --> app/all.yaml:8");
    assert_eq!(place_of("port: 80", ".sessionAffinity:"), "  --> app/all.yaml:2");

    let patched = with_chart(&release("web", &values("port: 80")), template);
    let patch = "resources: [all.yaml]\npatches:\n- target: {name: web}\n  patch: |\n    \
                 - {op: replace, path: /spec/values/ports/1/port, value: 70700}\n";
    write(patched.path(), "app/kustomization.yaml", patch);
    assert_has(&tested(&patched, "", 1), "--> app/kustomization.yaml:5");

    let folder = with_chart(&release("web", ""), template);
    write(folder.path(), "chart/values.yaml", "\nports: [{port: 80, targetport: 1}]");
    assert_has(&tested(&folder, "", 1), "--> chart/values.yaml:2");
    write(folder.path(), "careen.toml", &allow("unknown-field", "file = 'chart/values.yaml'"));
    assert!(!tested(&folder, "--warn invalid-value", 0).contains("targetport"));
}

#[test]
fn every_code_is_explained() {
    let folder = tempfile::tempdir().unwrap();
    for code in careen::review::check::Code::ALL {
        assert!(code.advice().is_some() && code.meaning().ends_with('.'), "{}", code.name());
    }
    assert_has(&data(folder.path(), "explain unused-value"), "A value that a release sets");
    assert_has(&data(folder.path(), "explain pruned -o json"), "\"level\": \"hazard\"");
    assert_has(&data(folder.path(), "explain codes"), "\nno-schema ");
    assert_has(&refusal(folder.path(), "explain unused-values"), "did you mean `unused-value`?");
}

#[test]
fn sarif_and_code_quality_know_a_finding_again_after_it_moves() {
    let faulty = service("web", "{port: 80, '{0}': 1}");
    let folder = repository(&[("app/all.yaml", ""), ("app/a b#.yaml", &faulty)]);
    let first = |value: &Value| value.as_list().unwrap()[0].clone();
    let sarif = || first(&first(&parsed(&tested(&folder, "-o sarif", 1))["runs"])["results"]);
    let gitlab = || first(&parsed(&tested(&folder, "-o gitlab", 1)));
    let (result, issue) = (sarif(), gitlab());
    let place = &first(&result["locations"])["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "app/a%20b%23.yaml".into());
    assert_eq!((&place["region"]["startLine"], &result["level"]), (&Value::Int(6), &"error".into()));
    assert_has(result["message"]["text"].as_str().unwrap(), "{{0}}");
    assert_eq!(
        (&issue["location"]["path"], &issue["check_name"]),
        (&"app/a b#.yaml".into(), &result["ruleId"])
    );

    write(folder.path(), "app/a b#.yaml", &(config_map("above") + &faulty));
    assert_eq!(sarif()["partialFingerprints"], result["partialFingerprints"]);
    assert_eq!(
        (&gitlab()["fingerprint"], &gitlab()["location"]["lines"]["begin"]),
        (&issue["fingerprint"], &Value::Int(8))
    );

    write(folder.path(), "app/a b#.yaml", &config_map("fine"));
    assert_eq!(tested(&folder, "-o gitlab", 0), "[]\n");
}

#[test]
fn a_change_behind_an_old_failure_to_render_is_said_to_be_unchecked() {
    let state = |values: &str| with_chart(&release("web", values), "{{ fail \"old\" }}");
    let (base, head) = (state("values: {a: 1}"), state("values: {a: 2}"));
    let ran = crate::careen(head.path(), &format!("test --path-orig {}", base.path().display()), &[]);
    assert_eq!(ran.status, 0, "{}", ran.data);
    assert_has(&ran.errors, "the change to HelmRelease flux-system/web is not checked");
}

#[test]
fn a_finding_in_an_applications_chart_points_at_its_value() {
    let template =
        "apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec: {ports: {{ toJson .Values.ports }} }";
    let ports = "ports: [{port: 80, targetPort: 80800}]";
    let cases = [
        (format!("valuesObject: {{\n{ports}}}"), "bootstrap/web.yaml:4"),
        ("valueFiles: [live.yaml]".to_owned(), "chart/live.yaml:2"),
    ];
    for (helm, place) in cases {
        let application = format!(
            "{{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {{name: web, namespace: argocd}},
              spec: {{project: default, destination: {{name: in-cluster, namespace: default}},
              source: {{repoURL: 'https://example.com/fleet', path: chart, helm: {{{helm}}}}}}}}}"
        );
        let folder = tempfile::tempdir().unwrap();
        write(folder.path(), "careen.toml", "[sources]\n'https://example.com/fleet' = '.'");
        write(folder.path(), "bootstrap/web.yaml", &application);
        write(folder.path(), "chart/Chart.yaml", "{apiVersion: v2, name: chart, version: 1.0.0}");
        write(folder.path(), "chart/templates/it.yaml", template);
        write(folder.path(), "chart/live.yaml", &format!("\n{ports}"));
        assert_has(&tested(&folder, "", 1), &format!("--> {place}\n"));
    }
}

#[test]
fn a_diff_does_not_fail_for_what_is_excused_down_to_its_field() {
    let excuse = allow("invalid-value", "field = \".spec.ports[0].port\"");
    let state =
        |ports: &str| repository(&[("careen.toml", &excuse), ("app/all.yaml", &service("web", ports))]);
    let base = state("{name: good, port: 80}");
    let diff = format!("diff --path-orig {}", base.path().display());

    let excused = state(BAD_PORT);
    against(&base, &excused, "", 0);
    assert_has(&data(excused.path(), &format!("{diff} -o markdown")), "excuses that");

    let also_another =
        state(&format!("{BAD_PORT}, {}", BAD_PORT.replace("bad", "worse").replace("80800", "90900")));
    assert_has(&against(&base, &also_another, "", 1), ".spec.ports[1].port");
    assert_eq!(crate::careen(also_another.path(), &diff, &[]).status, 1);
}
