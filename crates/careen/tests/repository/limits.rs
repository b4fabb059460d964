//! Input past a limit is refused by that limit's name, and the command line moves the limit.

use careen::limits::{Limit, Setting};

use crate::{careen, data, refusal, repository, sync};

const CHART: &str = "{apiVersion: v2, name: web, version: 1.0.0}";

fn widget(spec: &str) -> String {
    format!("{{apiVersion: example.com/v1, kind: Widget, metadata: {{name: w}}, spec: {spec}}}\n")
}

fn release(name: &str, count: u64) -> String {
    format!(
        "---\n{{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {{name: {name}, namespace: flux-system}}, \
         spec: {{chart: {{spec: {{chart: web, sourceRef: {{kind: GitRepository, name: flux-system}}}}}}, values: {{count: {count}}}}}}}\n"
    )
}

#[test]
fn each_limit_is_named_in_its_refusal() {
    let template = "{{ define `a` }}{{ include `b` . }}{{ end }}{{ define `b` }}{{ if . }}{{ include `b` 0 }}{{ end }}{{ end }}\
        # {{ include `a` 1 }}{{ until 9 }} {{ .Files.Glob `{a,{b,c}}` | len }}";
    let patch = "patches: [{target: {name: w}, patch: '- {op: copy, from: /spec, path: /spec/c}'}]";
    let folder = repository(&[
        ("web/Chart.yaml", CHART),
        ("web/values.schema.json", r#"{"allOf": [{"allOf": [{}]}]}"#),
        ("web/templates/a.yaml", template),
        ("web/charts/db/Chart.yaml", &CHART.replace("web", "db")),
        ("base/kustomization.yaml", "resources: [w.yaml]"),
        ("base/w.yaml", &widget("{a: &a [[1, 2]], b: *a}")),
        ("top/kustomization.yaml", &format!("resources: [../base]\n{patch}")),
    ]);
    let cases = [
        (
            "template web",
            "file-bytes=9 files=0 chart-file-bytes=9 subcharts=0 subchart-nesting=0 output-bytes=9",
        ),
        (
            "template web",
            "template-steps=9 template-calls=2 includes=1 string-bytes=9 items=8 pattern-nesting=1",
        ),
        ("template web --set a.b=1", "schema-steps=1 schema-nesting=1 path-steps=1"),
        ("kustomize top", "nesting=3 alias-bytes=4 output-bytes=9 kustomizations=0 kustomize-nesting=0"),
        ("kustomize top", "kustomize-read-bytes=9 kustomize-copied-bytes=9"),
        ("build", "producers=0 rounds=1 objects=1 cluster-bytes=9"),
    ];
    for (line, settings) in cases {
        data(folder.path(), line);
        for setting in settings.split(' ') {
            let name = setting.parse::<Setting>().unwrap().limit.name();
            let errors = refusal(folder.path(), &format!("{line} --limit {setting}"));
            assert!(errors.contains(&format!("`--limit {name}=N`")), "{setting}: {errors}");
        }
    }
}

#[test]
fn only_the_user_can_raise_a_limit() {
    let deep = widget(&format!("{}1{}", "[".repeat(12_000), "]".repeat(12_000)));
    let folder = repository(&[("app/deep.yaml", &deep), ("own.toml", "limit = ['nesting=13k']")]);
    assert!(refusal(folder.path(), "get ks").contains("--limit nesting=N"));
    data(folder.path(), "get ks --limit nesting=13k");
    data(folder.path(), "get ks --config own.toml");
    assert_eq!(careen(folder.path(), "get ks", &[("CAREEN_LIMIT", "items=1,nesting=13k")]).status, 0);
    crate::write(folder.path(), "careen.toml", "limit = ['nesting=13k']");
    assert!(refusal(folder.path(), "get ks").contains("cannot set `limit`"));
}

#[test]
fn one_release_past_a_limit_fails_alone() {
    let template = "{apiVersion: v1, kind: ConfigMap, metadata: {name: of-{{ .Release.Name }}-{{ until (int .Values.count) | len }} } }";
    let releases = release("modest", 3) + &release("greedy", 1_000_000_000);
    let folder = repository(&[
        ("web/Chart.yaml", CHART),
        ("web/templates/a.yaml", template),
        ("app/all.yaml", &releases),
    ]);
    let ran = careen(folder.path(), "build hr --keep-going", &[]);
    assert!(ran.status == 1 && ran.data.contains("of-modest-3"), "{}", ran.errors);
    assert!(
        ran.errors.contains("--limit items=N")
            && ran.errors.contains("greedy")
            && !ran.errors.contains("modest")
    );
}

#[test]
fn endless_offspring_meets_a_limit() {
    let child = |suffix| {
        sync("brood", &format!("postBuild: {{substitute: {{ME: '${{ME}}{suffix}'}}}}"))
            .replace("name: brood,", &format!("name: '${{ME}}{suffix}',"))
    };
    let first = sync("brood", "postBuild: {substitute: {ME: k}}");
    let folder =
        repository(&[("app/all.yaml", &first), ("brood/children.yaml", &(child("a") + &child("b")))]);
    assert!(refusal(folder.path(), "build --limit producers=50").contains("limit of 50 Kustomizations"));
}

#[test]
fn small_inputs_cannot_make_large_output_or_endless_work() {
    let indented = widget(&format!(
        "{}{}{}",
        "{a: ".repeat(9000),
        "[".to_owned() + &"x,".repeat(40_000) + "]",
        "}".repeat(9000)
    ));
    let shared = format!("resources: [w.yaml]\ncommonAnnotations: {{a: {}}}", "x".repeat(1 << 20));
    let many: String = (0..300)
        .map(|n| format!("---\n{}", widget("{}").replace("name: w", &format!("name: w{n}"))))
        .collect();
    let folder = repository(&[
        ("deep/kustomization.yaml", "resources: [w.yaml]"),
        ("deep/w.yaml", &indented),
        ("wide/kustomization.yaml", &shared),
        ("wide/w.yaml", &many),
        ("web/Chart.yaml", CHART),
    ]);
    let patch = widget(&format!("{{{}}}", Vec::from_iter((0..200).map(|n| format!("k{n}: 1"))).join(", ")));
    for edit in
        ["patches: [{path: p.yaml, target: {kind: Widget}}]", &format!("namePrefix: {}", "a".repeat(4000))]
    {
        let many = repository(&[
            ("kustomization.yaml", &format!("resources: [w.yaml]\n{edit}")),
            ("w.yaml", &many),
            ("p.yaml", &patch),
        ]);
        assert!(
            refusal(many.path(), "kustomize --limit kustomize-copied-bytes=1MiB").contains("copied-bytes")
        );
    }
    for line in ["kustomize deep", "kustomize wide"] {
        assert!(refusal(folder.path(), line).contains("output-bytes"), "{line}");
    }
    for work in [
        "contains `y` $text",
        "fromYaml $text",
        "deepCopy $map",
        "deepEqual $list $list",
        "uniq $list",
        "split `` (trunc 999 $text)",
        "regexMatch (print `\\pL{9}` .) `a`",
        "genPrivateKey `ed25519`",
        "addf 1e308 1e-308",
        "toYaml (list $list (float64 `NaN`))",
        "toJson (list $list (float64 `NaN`))",
        &format!("and{}", " 1".repeat(2000)),
    ] {
        let template = format!(
            "{{{{ $text := repeat 99999 `x` }}}}{{{{ $list := splitList `` (trunc 999 $text) }}}}{{{{ $map := dict `a` $list }}}}\
             {{{{ range 999 }}}}{{{{ $_ := {work} }}}}{{{{ end }}}}"
        );
        crate::write(folder.path(), "web/templates/a.yaml", &template);
        assert!(
            refusal(folder.path(), "template web --limit template-steps=50k").contains("template-steps"),
            "{work}"
        );
    }
}

#[test]
fn the_manual_lists_every_limit_with_its_default() {
    let page = include_str!("../../../../docs/limits.md");
    let rows = page.lines().filter_map(|line| {
        let mut cells = line.strip_prefix("| `")?.split(" | ");
        format!("{}={}", cells.next()?.trim_end_matches('`'), cells.next()?.replace([',', ' '], ""))
            .parse()
            .ok()
    });
    let expected = Limit::all().map(|limit| Setting { limit, most: limit.get() });
    assert_eq!(rows.collect::<Vec<Setting>>(), Vec::from_iter(expected));
}

#[cfg(target_os = "linux")]
#[test]
fn a_limit_on_addresses_leaves_room_for_the_stacks() {
    let folder = repository(&[]);
    // The heap's usual reserve of one gibibyte fits under each of these, with less and less to spare.
    for kibibytes in [1_300_000, 1_200_000, 1_100_000] {
        let line = format!("ulimit -v {kibibytes} && exec \"$0\" build --offline --concurrency 1");
        let mut shell = std::process::Command::new("sh");
        let ran =
            shell.current_dir(&folder).args(["-c", &line, env!("CARGO_BIN_EXE_careen")]).output().unwrap();
        assert!(ran.status.success(), "{kibibytes}: {}", String::from_utf8_lossy(&ran.stderr));
    }
}
