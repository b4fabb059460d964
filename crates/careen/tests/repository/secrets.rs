//! What templates make of a secret, supplied or plain, stays out of reports.

use tempfile::TempDir;

use crate::{careen, data, refusal, repository, sync, write};

const SECRET: &str = "{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: flux-system}, stringData: \
                      {values.yaml: 'password: Tr0ub\"4 dor&3/x', WORD: correct-horse, listed: 'alpha\\,omega'}}";
const RELEASE: &str = "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: web, namespace: flux-system}, \
                       spec: {chart: {spec: {chart: chart, sourceRef: {kind: GitRepository, name: flux-system}}}, \
                       values: {user: admin}, valuesFrom: [{kind: Secret, name: login}, \
                       {kind: Secret, name: login, valuesKey: listed, targetPath: listed}]}}";
const DIFF: &str = "diff --path-orig before --supply secret.txt";
const BUILD: &str = "build --supply secret.txt";

/// A repository that has `files`, with the same but for them under `before/`.
fn adding(files: &[(&str, &str)]) -> TempDir {
    let entry = sync("app", "postBuild: {substituteFrom: [{kind: Secret, name: vars}]}");
    let vars = "{apiVersion: v1, kind: Secret, metadata: {name: vars, namespace: flux-system}, stringData: {V: correct-horse}}";
    let supplied = format!("{SECRET}\n---\n{vars}");
    let folder = repository(&[("secret.txt", &supplied)]);
    for side in ["", "before/"] {
        let common = [
            ("cluster/sync.yaml", &*entry),
            ("app/all.yaml", RELEASE),
            ("chart/Chart.yaml", "apiVersion: v2\nname: web\nversion: 1.0.0"),
        ];
        common.iter().for_each(|(path, text)| write(folder.path(), &format!("{side}{path}"), text));
    }
    files.iter().for_each(|(path, text)| write(folder.path(), path, text));
    folder
}

/// A chart that prints `expression` into a ConfigMap, after `first`.
fn printing(first: &str, expression: &str) -> TempDir {
    let template = format!(
        "{first}\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: made}}\ndata:\n  \
         out: {{{{ {expression} | quote }}}}\n  user: {{{{ .Values.user }}}}\n"
    );
    adding(&[("chart/templates/made.yaml", &template)])
}

fn run(folder: &TempDir, line: &str) -> String {
    data(folder.path(), &format!("{line} --path cluster").replace("before", "before/cluster"))
}

/// The field `out` shows in `build`, and in no report.
#[track_caller]
fn assert_masked(folder: &TempDir) -> String {
    let built = run(folder, BUILD);
    let real = built.lines().find_map(|line| line.strip_prefix("  out: ")).unwrap().trim_matches(['"', '\'']);
    let (diff, explained) = (run(folder, DIFF), run(folder, "explain cm/made --supply secret.txt"));
    assert!(diff.contains("out: (secret)\n") && !diff.contains(real), "{real}: {diff}");
    assert!(explained.contains("out: (") && !explained.contains(real), "{real}: {explained}");
    diff
}

#[test]
fn any_encoding_of_a_secret_is_masked_and_nothing_else() {
    let expressions = [
        r#"printf "%s:%s" .Values.user .Values.password | b64enc"#,
        r#"printf "postgres://admin:%s@db" (urlquery .Values.password)"#,
        ".Values.password | toJson",
        ".Values.password | b32enc",
        ".Values.password | sha256sum",
        ".Values.password | trunc 3",
        r#".Values.password | replace " " "_""#,
        r#"printf "%s+%s" .Values.password (substr 6 12 .Values.password)"#,
        ".Values.listed | b32enc",
    ];
    for expression in expressions {
        assert!(assert_masked(&printing("", expression)).contains("user: admin"), "{expression}");
    }
}

#[test]
fn text_around_a_plain_secret_still_shows() {
    let folder = printing("", r#"printf "a %s b" .Values.password"#);
    assert!(run(&folder, DIFF).contains("out: a (secret) b"));
    let folder = printing("", ".Values.password | trunc 5");
    assert!(run(&folder, &format!("{DIFF} --show-secrets")).contains("out: Tr0ub"));
}

#[test]
fn a_chart_that_refuses_decoys_or_takes_another_branch_shows_no_more() {
    let is_real = r#"eq (.Values.password | len | toString) "15" | and (hasPrefix "T" .Values.password)"#;
    let refusing = format!(r#"{{{{ if not ({is_real}) }}}}{{{{ fail "no" }}}}{{{{ end }}}}"#);
    let diff = assert_masked(&printing(&refusing, ".Values.password | b32enc"));
    assert!(diff.contains("ConfigMap") && diff.contains("user: admin"), "{diff}");
    assert_masked(&printing("", &format!(r#"ternary (b32enc .Values.password) "" ({is_real})"#)));
}

#[test]
fn a_secret_is_followed_from_one_chart_into_the_next() {
    let made = "apiVersion: v1\nkind: Secret\nmetadata: {name: passed}\n\
                data: {values.yaml: {{ printf \"key: %s\" (b32enc .Values.password) | b64enc }}}";
    let next = "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: next, namespace: flux-system}, \
                spec: {chart: {spec: {chart: next, sourceRef: {kind: GitRepository, name: flux-system}}}, \
                valuesFrom: [{kind: Secret, name: passed}]}}";
    let template =
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: made}\ndata:\n  out: {{ trunc 12 .Values.key }}";
    assert_masked(&adding(&[
        ("chart/templates/passed.yaml", made),
        ("app/next.yaml", next),
        ("next/Chart.yaml", "apiVersion: v2\nname: next\nversion: 1.0.0"),
        ("next/templates/made.yaml", template),
    ]));
}

#[test]
fn a_resource_sets_templates_are_followed_too() {
    let set = "{apiVersion: fluxcd.controlplane.io/v1, kind: ResourceSet, metadata: {name: set, namespace: flux-system}, \
               spec: {inputs: [{word: '${V}'}], resources: [{apiVersion: v1, kind: ConfigMap, metadata: {name: made}, \
               data: {out: '<< inputs.word | b32enc >>'}}]}}";
    assert_masked(&adding(&[("app/set.yaml", set)]));
}

#[test]
fn a_failure_that_depends_on_a_secret_is_withheld_and_another_is_not() {
    let errors = |first: &str| refusal(printing(first, "1").path(), &format!("{BUILD} --path cluster"));
    let withheld = errors("{{ fail (b32enc .Values.password) }}");
    assert!(withheld.contains("templates/made.yaml:1 fails, and the message is withheld"), "{withheld}");
    assert!(errors(r#"{{ fail (printf "%s is weak" .Values.password) }}"#).contains("(secret) is weak"));
    assert!(errors("{{ .Values.a.b }}").contains("nil pointer"));

    let broken = printing("key: {{ b32enc .Values.password }}\n  a: [", "1");
    let errors = careen(broken.path(), &format!("{BUILD} --path cluster"), &[]).errors;
    assert!(errors.contains("YAML parse error") && !errors.contains("key:"), "{errors}");
}

/// The diff of adding `files` where the Secrets are the repository's own.
fn diff_with_plain_secrets(files: &[(&str, &str)]) -> String {
    let secrets = "{apiVersion: v1, kind: Secret, metadata: {name: vars, namespace: flux-system}, stringData: {V: production}}\n---\n\
                   {apiVersion: v1, kind: Secret, metadata: {name: login, namespace: flux-system}, \
                   stringData: {values.yaml: '{password: swordfish, engine: postgres}', listed: short}}";
    let folder = adding(files);
    write(folder.path(), "cluster/secrets.yaml", secrets);
    write(folder.path(), "before/cluster/secrets.yaml", secrets);
    assert!(!run(&folder, "build").contains("(secret)"));
    run(&folder, "diff --path-orig before")
}

#[test]
fn a_plain_secrets_value_is_masked_where_values_carry_it() {
    let template = r#"{{ if ne .Values.engine "postgres" }}{{ fail "no such engine" }}{{ end }}
apiVersion: v1
kind: ConfigMap
metadata: {name: made}
data:
  plain: a-{{ .Values.password }}-b
  encoded: {{ printf "%s=:%s" .Values.user .Values.password | b64enc }}
  shouted: {{ upper .Values.password }}
  computed: {{ .Chart.Name }}-{{ .Chart.Version }}
"#;
    let diff = diff_with_plain_secrets(&[("chart/templates/made.yaml", template)]);
    for line in ["plain: a-(secret)-b", "encoded: (secret)", "shouted: (secret)", "computed: web-1.0.0"] {
        assert!(diff.contains(line), "{line}: {diff}");
    }
}

#[test]
fn a_plain_secrets_word_is_masked_only_where_substitution_carries_it() {
    let objects = "{apiVersion: v1, kind: ConfigMap, metadata: {name: reached}, data: {whole: 'x${V}', cut: '${V:2}'}}\n---\n\
                   {apiVersion: v1, kind: ConfigMap, metadata: {name: alike}, data: {tier: production}}\n";
    let child = sync("child", "postBuild: {substitute: {PASSED: '${V}'}}");
    let below = "{apiVersion: v1, kind: ConfigMap, metadata: {name: below}, data: {passed: '${PASSED}'}}";
    let diff = diff_with_plain_secrets(&[
        ("app/maps.yaml", objects),
        ("app/child.yaml", &child),
        ("child/a.yaml", below),
    ]);
    for line in ["whole: x(secret)", "cut: (secret)", "passed: (secret)", "tier: production"] {
        assert!(diff.contains(line), "{line}: {diff}");
    }
}

#[test]
fn a_secret_in_a_key_is_masked_in_findings_and_explanations() {
    let object =
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: made, namespace: default}, data: {'${V}': [1]}}";
    let folder = adding(&[("app/made.yaml", object)]);
    for command in ["test", "test -o json", "explain cm/made -o json"] {
        let shown = careen(folder.path(), &format!("{command} --supply secret.txt --path cluster"), &[]).data;
        assert!(shown.contains("(secret)") && !shown.contains("correct-horse"), "{command}: {shown}");
    }
}

#[test]
fn a_secret_that_is_also_written_in_a_file_is_masked_in_each_step() {
    let object = "{apiVersion: v1, kind: ConfigMap, metadata: {name: made}, data: {out: correct-horse}}";
    let shown = run(&adding(&[("app/made.yaml", object)]), "explain cm/made .data.out --supply secret.txt");
    assert!(shown.contains("app/made.yaml:1") && !shown.contains("correct-horse"), "{shown}");
}

#[test]
fn a_secret_in_a_name_is_masked_in_a_hazard() {
    let claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: '${V}', namespace: default}, \
                 spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}";
    let diff = run(&adding(&[("before/app/all.yaml", claim), ("app/all.yaml", "")]), DIFF);
    assert!(
        diff.contains("[pruned] PersistentVolumeClaim default/(secret)") && !diff.contains("correct-horse"),
        "{diff}"
    );
}
