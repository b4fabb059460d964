//! `careen diff`.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use careen::yaml::{Dialect, Value, json};
use careen_files::git;
use tempfile::TempDir;

use crate::{careen, data, refusal, repository, sync, write};

pub(crate) fn git(root: &Path, line: &str) {
    let identity =
        ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
    git::run(git::command(root).args(identity).args(line.split(' '))).unwrap();
}

const OBJECTS: &str =
    "{apiVersion: v1, kind: ConfigMap, metadata: {name: plain, namespace: shop}, data: {k: 'x${V}'}}";

/// A repository with `before` committed on main, and `after` saved over it.
pub(crate) fn edited(before: &[(&str, &str)], after: &[(&str, &str)]) -> TempDir {
    let folder = repository(&[&[("app/all.yaml", OBJECTS)], before].concat());
    ["init -b main", "add .", "commit -m base"].iter().for_each(|line| git(folder.path(), line));
    after.iter().for_each(|(path, text)| write(folder.path(), path, text));
    folder
}

fn changed(path: &str, before: &str, after: &str) -> TempDir {
    edited(&[(path, before)], &[(path, after)])
}

fn as_json(folder: &TempDir) -> Value {
    json::read(careen(folder.path(), "diff -o json", &[]).data.as_bytes(), Dialect::Kubernetes).unwrap()
}

pub(crate) fn deployment(spec: &str) -> String {
    format!(
        "{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: web, namespace: shop}}, \
         spec: {{selector: {{matchLabels: {{app: web}}}}, template: {{metadata: {{labels: {{app: web}}}}, \
         spec: {{containers: [{{name: web, image: 'web:1.0'}}]}} }}, {spec} }} }}"
    )
}

pub(crate) fn release(more: &str) -> String {
    format!(
        "{{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {{name: web, namespace: flux-system}}, \
         spec: {{interval: 5m, chart: {{spec: {{chart: chart, sourceRef: {{kind: GitRepository, name: flux-system}}}}}}, {more}}}}}"
    )
}

const CHART: (&str, &str) = ("chart/Chart.yaml", "apiVersion: v2\nname: web\nversion: 1.0.0");
const NEXT_CHART: (&str, &str) = ("chart/Chart.yaml", "apiVersion: v2\nname: web\nversion: 1.0.1");

#[test]
fn each_format_has_its_shape() {
    let folder = changed("app/web.yaml", &deployment("replicas: 1"), &deployment("replicas: 2"));
    let cases = [
        (
            "human",
            "Plan: 1 to update\nupdate Deployment shop/web\n\
             spec.replicas  (apps/v1/Deployment/shop/web)\n  ± value change\n    - 1\n    + 2\n  caused by app/web.yaml\n\n",
        ),
        (
            "github",
            "# Plan: 1 to update\n# update Deployment shop/web\n\
             @@ spec.replicas @@\n# apps/v1/Deployment/shop/web\n! ± value change\n- 1\n+ 2\n\n",
        ),
        (
            "gitlab",
            "= Plan: 1 to update\n= update Deployment shop/web\n\
             = spec.replicas =\n= apps/v1/Deployment/shop/web\n# ± value change\n- 1\n+ 2\n\n",
        ),
        (
            "gitea",
            "# Plan: 1 to update\n# update Deployment shop/web\n\
             @@ spec.replicas @@\n= apps/v1/Deployment/shop/web\n! ± value change\n- 1\n+ 2\n\n",
        ),
        ("brief", "Plan: 1 to update\nupdate Deployment shop/web (Kustomization flux-system/app, 1 field)\n"),
        (
            "diff -u 1",
            "# Plan: 1 to update\n# update Deployment shop/web\n\
             --- Deployment shop/web (./app)\n+++ Deployment shop/web (./app)\n@@ -9,3 +9,3 @@\n spec:\n-  replicas: 1\n+  replicas: 2\n   selector:\n",
        ),
    ];
    for (format, expected) in cases {
        assert_eq!(data(folder.path(), &format!("diff -o {format}")), expected);
    }
    let report = as_json(&folder);
    let change = &report["changes"].as_list().unwrap()[0];
    assert_eq!(
        (&change["status"], &change["parent"]["path"], &change["new"]["spec"]["replicas"]),
        (&"changed".into(), &"./app".into(), &2_i64.into())
    );
    assert_eq!(careen(folder.path(), "diff --exit-code", &[]).status, 2);
}

#[test]
fn no_change_prints_nothing() {
    let folder = edited(&[], &[("README.md", "words")]);
    assert_eq!(
        data(folder.path(), "diff --exit-code")
            + &data(folder.path(), "diff -o markdown")
            + &data(folder.path(), "build --base main"),
        ""
    );
    assert_eq!(data(folder.path(), "diff images -o json"), "[]\n");
    assert_eq!(data(folder.path(), "diff -o json"), "{\n  \"changes\": [],\n  \"suppressed\": []\n}\n");
}

#[test]
fn the_baseline_is_a_merge_base_a_revision_or_a_folder() {
    let folder = edited(&[], &[("app/web.yaml", &deployment(""))]);
    let root = folder.path();
    [
        "switch -c topic",
        "add .",
        "commit -m topic",
        "switch main",
        "rm app/all.yaml",
        "commit -m later",
        "switch topic",
    ]
    .iter()
    .for_each(|line| git(root, line));
    assert!(data(root, "diff -o brief").starts_with("Plan: 1 to create\n"));
    assert_eq!(data(root, "diff --base HEAD"), "");
    let other = repository(&[("app/all.yaml", OBJECTS)]);
    assert!(
        data(root, &format!("diff -o brief -p cluster -P {}/cluster", other.path().display()))
            .starts_with("Plan: 1 to create\n")
    );
    git(root, "branch -D main");
    assert!(refusal(root, "diff").contains("git fetch"));
    assert!(refusal(root, "diff --base main").contains("git fetch origin main"));
}

#[test]
fn a_failure_is_never_a_deletion_and_mending_one_passes() {
    let sound =
        [("app/child.yaml", &*sync("child", "")), ("child/web.yaml", &deployment("")), ("app/more.yaml", "")];
    let broken = [("app/more.yaml", "key: [unclosed")];
    let breaking = edited(&sound, &broken);
    let report = as_json(&breaking);
    assert_eq!(
        (careen(breaking.path(), "diff", &[]).status, report["changes"].as_list()),
        (1, Some(&[][..]))
    );
    assert_eq!(
        Vec::from_iter(
            report["suppressed"].as_list().unwrap().iter().map(|each| each["side"].as_str().unwrap())
        ),
        ["current"; 2]
    );

    let mending = careen(edited(&[&sound[..], &broken].concat(), &sound).path(), "diff -o brief", &[]);
    assert!(
        mending.status == 0
            && mending.errors.contains("mends a failure in the base")
            && !mending.data.contains("added"),
        "{}",
        mending.data
    );
}

#[test]
fn a_cluster_that_no_longer_parses_is_not_removed() {
    let entry = sync("app", "");
    let folder = edited(
        &[("clusters/a/sync.yaml", &entry), ("clusters/b/sync.yaml", &entry)],
        &[("clusters/b/sync.yaml", "[")],
    );
    let ran = careen(folder.path(), "diff -o brief", &[]);
    assert!(
        ran.status == 1 && ran.errors.contains("clusters/b/sync.yaml") && !ran.data.contains("removed"),
        "{}",
        ran.data
    );
}

#[test]
fn a_release_that_is_the_same_is_not_rendered() {
    let failing =
        [CHART, ("chart/templates/a.yaml", "{{ fail \"rendered\" }}"), ("app/release.yaml", &release(""))];
    assert!(
        data(edited(&failing, &[("app/web.yaml", &deployment(""))]).path(), "diff -o brief")
            .starts_with("Plan: 1 to create\n")
    );
    assert_eq!(careen(edited(&failing, &[NEXT_CHART]).path(), "diff", &[]).status, 0);
}

#[test]
fn secrets_are_masked_in_every_format_yet_their_changes_show() {
    let secret = |value: &str| {
        format!(
            "{{apiVersion: v1, kind: Secret, metadata: {{name: s, namespace: shop}}, stringData: {{same: hunter0, key: '{value}'}}}}"
        )
    };
    let folder = changed("app/s.yaml", &secret("hunter1"), &secret("hunter2"));
    for format in ["human", "diff", "github", "json", "yaml", "markdown", "html"] {
        let text = data(folder.path(), &format!("diff -o {format}"));
        assert!(!text.contains("hunter") && text.contains("(changed)"), "{text}");
    }
    assert!(data(folder.path(), "diff --show-secrets").contains("+ hunter2"));
    let resealed =
        changed("app/s.yaml", &secret("ENC[AES256_GCM,data:a]"), &secret("ENC[AES256_GCM,data:b]"));
    assert!(data(resealed.path(), "diff").contains(
        "stringData.key  (v1/Secret/shop/s)\n  ± value change\n    - (masked)\n    + (masked) (re-encrypted)"
    ));
}

#[test]
fn a_new_random_call_does_not_shift_the_others() {
    let template = |first: &str| {
        format!(
            "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: c}}\ndata:\n{first}  b: x{{{{ randAlpha 9 }}}}\n  at: {{{{ now | quote }}}}\n"
        )
    };
    let folder = edited(
        &[CHART, ("app/release.yaml", &release("")), ("chart/templates/c.yaml", &template(""))],
        &[NEXT_CHART, ("chart/templates/c.yaml", &template("  a: x{{ randAlpha 9 }}\n"))],
    );
    assert!(data(folder.path(), "diff -o brief").contains(", 1 field)"));
}

#[test]
fn noise_is_hidden_and_counted() {
    let labelled = |version| {
        deployment(&format!("minReadySeconds: {version}")).replace(
            "template: {metadata: {",
            &format!("template: {{metadata: {{annotations: {{checksum/config: '{version}'}}, "),
        )
    };
    let folder = changed("app/web.yaml", &labelled(1), &labelled(2));
    assert_eq!(
        data(folder.path(), "diff --strip-field spec.minReadySeconds"),
        "Plan: 1 to update (1 restart); 2 changes hidden by --strip-attr and --strip-field\n\
         update Deployment shop/web, restarts its pods\n  caused by app/web.yaml\n\n"
    );
    assert!(data(folder.path(), "diff --strip-attr=").contains("checksum/config"));
}

#[test]
fn generated_names_pair_lines_are_compared_and_moves_are_moves() {
    let generator =
        ("app/kustomization.yaml", "configMapGenerator: [{name: c, namespace: shop, files: [text]}]");
    let text = data(
        edited(&[generator, ("app/text", "a\nb\n")], &[("app/text", "a\nc\n")]).path(),
        "diff -o github",
    );
    assert!(text.contains("in multiline text\n  a\n- b\n+ c\n") && !text.contains("document"), "{text}");

    let both = sync("app", "") + &sync("other", "");
    let moved = edited(
        &[("cluster/sync.yaml", &both), ("app/web.yaml", &deployment("")), ("other/web.yaml", "")],
        &[("app/web.yaml", ""), ("other/web.yaml", &deployment(""))],
    );
    assert!(
        data(moved.path(), "diff")
            .contains("moved from Kustomization flux-system/app to Kustomization flux-system/other")
    );
}

#[test]
fn hazards_come_first() {
    let claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: shop}, \
                 spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}";
    let pods = |label: &str, tag: &str| {
        deployment("").replace("app: web", &format!("app: {label}")).replace("web:1.0", &format!("db:{tag}"))
    };
    let folder = edited(
        &[
            CHART,
            ("app/release.yaml", &release("")),
            ("app/claim.yaml", claim),
            ("app/web.yaml", &pods("web", "16.4")),
            ("cluster/pods.yaml", &sync("pods", "")),
            ("pods/web.yaml", &pods("a", "1").replace("name: web", "name: pods")),
        ],
        &[
            (CHART.0, &CHART.1.replace("1.0.0", "2.0.0")),
            ("app/release.yaml", &release("releaseName: other")),
            ("app/claim.yaml", ""),
            ("app/web.yaml", &pods("web", "17.0")),
            ("pods/web.yaml", &pods("b", "1").replace("name: web", "name: pods")),
        ],
    );
    let text = careen(folder.path(), "diff", &[]).data;
    let codes = Vec::from_iter(
        text.lines().skip(1).map_while(|line| line.strip_prefix("! hazard [")?.split(']').next()),
    );
    assert_eq!(codes, ["pruned", "reinstall", "immutable", "major-version", "major-version"]);
    assert_eq!(data(folder.path(), "diff images --include-removed -o json"), "[\"db:16.4\",\"db:17.0\"]\n");
}

#[test]
fn a_crds_change_is_summarised() {
    let crd = |fields: &str| {
        format!(
            "{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {{name: c}}, \
                 spec: {{versions: [{{name: v1, schema: {{openAPIV3Schema: {{properties: {{{fields}}}}}}}}}]}}}}"
        )
    };
    let text = data(
        changed("app/crd.yaml", &crd("a: {}"), &crd("a: {}, size: {type: integer, description: wordy}"))
            .path(),
        "diff",
    );
    assert!(text.contains("+ size: integer") && !text.contains("wordy"), "{text}");
}

#[test]
fn a_manifests_text_stays_text() {
    let hostile = r#"{apiVersion: v1, kind: ConfigMap, metadata: {name: "<script>x</script>"}, top: "```\n\e[2J", data: {k: "a\n````\n</details>"}}"#;
    let folder = edited(&[], &[("app/c.yaml", hostile)]);
    // The server refuses that name, so the text is in a failure's message too.
    let data = |folder: &Path, line: &str| {
        let ran = careen(folder, line, &[]);
        assert!(ran.status == 1 && ran.data.contains("script"), "{line}: {}", ran.data);
        ran.data
    };
    for format in ["human", "diff", "github", "gitlab", "gitea", "brief", "json", "markdown", "html"] {
        assert!(!data(folder.path(), &format!("diff -o {format}")).contains('\x1b'), "{format}");
    }
    assert_eq!(data(folder.path(), "diff -o html").matches("<script>").count(), 1);
    assert_eq!(
        data(folder.path(), "diff -o markdown")
            .lines()
            .filter(|line| line.trim_start().starts_with('`'))
            .collect::<Vec<_>>(),
        ["```text", "```", "`````diff", "`````"]
    );
}

#[test]
fn markdown_is_cut_between_sections_and_names_the_rest() {
    let both = sync("app", "") + &sync("big", "");
    let large = deployment(&format!("text: {}", "x".repeat(3000)));
    let folder = edited(
        &[("cluster/sync.yaml", &both), ("big/web.yaml", "")],
        &[("big/web.yaml", &large), ("app/all.yaml", "")],
    );
    let cut_to = |limit: usize| data(folder.path(), &format!("diff -o markdown --limit-bytes {limit}"));
    let text = cut_to(2000);
    assert!(
        text.len() <= 2000 && text.contains("# create Deployment shop/web\n#   Its fields are left out"),
        "{text}"
    );
    let text = cut_to(350);
    assert!(
        text.len() <= 350
            && text.ends_with("</details>\n\nLeft out to fit the limit: `Kustomization flux-system/big`.\n"),
        "{text}"
    );
}

#[test]
fn both_sides_use_the_bases_configuration() {
    let lenient = [
        ("cluster/sync.yaml", &*sync("app", "postBuild: {substitute: {OTHER: a}}")),
        ("careen.toml", "flux-version = '2.8'"),
    ];
    let ran = careen(edited(&lenient, &[("careen.toml", "show-secrets = true")]).path(), "diff", &[]);
    assert_eq!(
        (ran.status, &*ran.errors),
        (0, "note: careen.toml was edited; both sides use the base's copy\n")
    );
}

#[test]
fn watching_draws_again_after_a_save() {
    let folder = edited(&[], &[]);
    let mut command = Command::new(env!("CARGO_BIN_EXE_careen"));
    let mut child = command
        .current_dir(&folder)
        .args(["diff", "--watch", "--offline"])
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut summaries = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let first = summaries.next();
    write(folder.path(), "app/web.yaml", &deployment(""));
    let later = summaries.find(|summary| summary != "No object changes");
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!((first.as_deref(), later.as_deref()), (Some("No object changes"), Some("Plan: 1 to create")));
}

#[test]
fn each_object_names_the_edits_that_caused_it() {
    let map = |name: &str, value: &str| {
        format!(
            "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}, namespace: shop}}, data: {{k: {value}}}}}"
        )
    };
    let variable = |value: &str| sync("app", &format!("postBuild: {{substitute: {{V: {value}}}}}"));
    let folder = edited(
        &[
            ("app/a.yaml", &map("a", "x")),
            ("app/b.yaml", &map("b", "x")),
            ("cluster/sync.yaml", &variable("p")),
        ],
        &[
            ("app/a.yaml", &map("a", "z")),
            ("app/b.yaml", &map("b", "z")),
            ("cluster/sync.yaml", &variable("q")),
        ],
    );
    let diff = as_json(&folder);
    let causes = diff["changes"]
        .as_list()
        .unwrap()
        .iter()
        .map(|change| json::to_string(&change["causes"], json::Format::GO));
    assert_eq!(
        Vec::from_iter(causes),
        [r#"["app/a.yaml"]"#, r#"["app/b.yaml"]"#, r#"["cluster/sync.yaml"]"#, r#"["cluster/sync.yaml"]"#]
    );
}

#[test]
fn a_value_that_the_new_chart_drops_is_a_hazard() {
    let template = |key: &str| deployment(&format!("replicas: {{{{ .Values.{key} | default 1 }}}} "));
    let (file, release) = ("chart/templates/web.yaml", release("values: {count: 3, never: 1}"));
    let folder = edited(
        &[
            CHART,
            (file, &template("count")),
            ("chart/values.yaml", "count: 1"),
            ("app/release.yaml", &release),
        ],
        &[NEXT_CHART, (file, &template("replicas")), ("chart/values.yaml", "replicas: 1")],
    );
    let diff = as_json(&folder);
    let details = Vec::from_iter(
        diff["hazards"].as_list().unwrap().iter().map(|hazard| hazard["detail"].as_str().unwrap()),
    );
    assert_eq!(details, ["the old chart read .count (app/release.yaml:1), and the new one does not"]);
}
