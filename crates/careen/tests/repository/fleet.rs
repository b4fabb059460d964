//! `careen diff` on many clusters or many objects: what repeats is said once.

use tempfile::TempDir;

use crate::diff::{deployment, edited, release};
use crate::{careen, data, sync};

type Files = Vec<(String, String)>;

/// The formats that are grouped.
const GROUPED: [&str; 4] = ["human", "github", "markdown", "html"];

fn files(list: &[(&str, &str)]) -> Files {
    list.iter().map(|(path, text)| (path.to_string(), text.to_string())).collect()
}

fn change(before: &Files, after: &Files) -> TempDir {
    let [before, after] =
        [before, after].map(|files| Vec::from_iter(files.iter().map(|(path, text)| (&**path, &**text))));
    edited(&before, &after)
}

fn names(count: usize) -> Vec<String> {
    (0..count).map(|number| format!("production-europe-{number:02}")).collect()
}

/// An entry folder for each name, whose Kustomization `app` sets `${CLUSTER}`.
fn entry_folders(names: &[String]) -> Files {
    let entry = |name: &String| sync("app", &format!("postBuild: {{substitute: {{V: v, CLUSTER: {name}}}}}"));
    let folders = names.iter().map(|name| (format!("clusters/{name}/sync.yaml"), entry(name)));
    folders.chain(files(&[("cluster/sync.yaml", "")])).collect()
}

/// One entry folder, with a Kustomization that applies `app` to each name.
fn spokes(names: &[String]) -> Files {
    let spoke = |name: &String| {
        sync(name, &format!("kubeConfig: {{secretRef: {{name: {name}}}}}"))
            .replace(&format!("./{name}"), "./app")
    };
    files(&[("cluster/sync.yaml", &String::from_iter(names.iter().map(spoke)))])
}

fn chart(version: &str, tag: &str) -> Files {
    files(&[
        ("chart/Chart.yaml", &format!("apiVersion: v2\nname: web\nversion: {version}")),
        ("chart/templates/web.yaml", &deployment("").replace("web:1.0", &format!("web:{tag}"))),
    ])
}

fn config_map(name: &str, labels: &str, data: &str) -> String {
    format!(
        "---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}, namespace: shop, {labels}}}, data: {{{data}}}}}\n"
    )
}

fn chart_bump(names: &[String]) -> TempDir {
    let before = [entry_folders(names), chart("1.0.0", "1.0"), files(&[("app/release.yaml", &release(""))])];
    change(&before.concat(), &chart("2.0.0", "1.1"))
}

#[test]
fn a_chart_bump_in_fifty_clusters_is_one_short_comment() {
    let names = names(50);
    let folder = chart_bump(&names);
    let comment = data(folder.path(), "diff -o markdown");
    assert!(comment.len() < 6000 && names.iter().all(|name| comment.contains(name)), "{comment}");
    assert!(
        comment.starts_with("**Plan: 50 to update (50 restarts) in 50 clusters; 1 hazard**\n\n| Clusters |"),
        "{comment}"
    );
    for format in GROUPED {
        let text = data(folder.path(), &format!("diff -o {format}"));
        assert_eq!(
            text.matches("goes from 1.0.0 to 2.0.0. Read its upgrade notes first.").count(),
            1,
            "{text}"
        );
        assert_eq!(text.replace("<wbr>", "").matches("containers.web.image").count(), 1, "{text}");
        assert!(names.iter().all(|name| text.contains(name)), "{text}");
    }
    assert_eq!(data(folder.path(), "diff -o json").matches("\"major-version\"").count(), 50);
}

#[test]
fn a_shared_field_is_shown_once_beside_those_that_differ() {
    let before = [entry_folders(&names(3)), files(&[("app/c.yaml", &config_map("c", "", "a: old, b: old"))])];
    let after = files(&[("app/c.yaml", &config_map("c", "", "a: shared, b: '${CLUSTER}'"))]);
    let text = data(change(&before.concat(), &after).path(), "diff");
    assert_eq!((text.matches("+ shared").count(), text.matches("+ production").count()), (1, 3), "{text}");
    let everywhere = "(in production-europe-00, production-europe-01, production-europe-02)\ndata.a ";
    assert!(text.contains(everywhere) && text.contains("(in production-europe-01)\ndata.b "), "{text}");
}

#[test]
fn destinations_are_clusters_too() {
    let after = files(&[("app/c.yaml", &config_map("fresh", "", "k: only-once"))]);
    let folder = change(&spokes(&names(2)), &after);
    let comment = data(folder.path(), "diff -o markdown --allow-missing-kinds Secret");
    let row = "| `flux-system/production-europe-00`, `flux-system/production-europe-01` | 1 to create |\n| `(hub)` | no change |";
    assert!(comment.contains(row), "{comment}");
    // The objects differ only in the label that names their producer.
    assert!(comment.contains("/namespace: flux-system"), "{comment}");
    assert!(comment.matches("only-once").count() == 1 && comment.contains("/name: (producer)"), "{comment}");
}

#[test]
fn a_label_on_everything_is_one_entry_with_a_count() {
    let all = |labels: &str, odd: &str| {
        let others = (1..30).map(|number| config_map(&format!("c{number}"), labels, "k: v"));
        files(&[("app/all.yaml", &(config_map("odd", labels, odd) + &String::from_iter(others)))])
    };
    let folder = change(&all("", "k: v"), &all("labels: {team: platform}", "k: unusual"));
    for format in GROUPED {
        let text = data(folder.path(), &format!("diff -o {format}"));
        let shown = text.split("The whole object").next().unwrap();
        assert!(shown.matches("team: platform").count() == 1 && shown.contains("30 objects"), "{text}");
        assert!(shown.contains("ConfigMap shop/odd") && shown.contains("unusual"), "{text}");
    }
}

#[test]
fn a_failure_in_every_cluster_is_told_once_and_whole() {
    let schema = r#"{"properties": {"replicas": {"type": "integer"}}}"#;
    let before = [
        entry_folders(&names(3)),
        chart("1.0.0", "1.0"),
        files(&[("app/release.yaml", &release("")), ("chart/values.schema.json", schema)]),
    ];
    let folder =
        change(&before.concat(), &files(&[("app/release.yaml", &release("values: {replicas: two}"))]));
    for format in GROUPED {
        let ran = careen(folder.path(), &format!("diff -o {format}"), &[]);
        let counts = [&ran.data, &ran.errors].map(|text| text.matches("got string, want integer").count());
        assert_eq!((ran.status, counts), (1, [1, 1]), "{}{}", ran.data, ran.errors);
    }
}

#[test]
fn under_a_limit_detail_goes_before_names() {
    let names = names(12);
    let apps = Vec::from_iter((0..10).map(|number| format!("app-{number}")));
    let side = |version: &str| {
        let mut all = chart(version, "1.0");
        for app in &apps {
            let text = format!("k: {app}-{}", version.repeat(100));
            all.push((format!("{app}/c.yaml"), config_map(app, "", &text)));
        }
        all
    };
    let children = String::from_iter(apps.iter().map(|app| sync(app, "")));
    let own = files(&[("app/children.yaml", &children), ("app/release.yaml", &release(""))]);
    let folder = change(&[entry_folders(&names), own, side("1.0.0")].concat(), &side("2.0.0"));
    for format in ["markdown", "human"] {
        for limit in [900, 1500, 4000] {
            let text = data(folder.path(), &format!("diff -o {format} --limit-bytes {limit}"));
            assert!(
                text.len() <= limit && text.contains("[major-version] HelmRelease flux-system/web"),
                "{text}"
            );
            assert!(names.iter().chain(&apps).all(|name| text.contains(name)), "{text}");
        }
        assert!(data(folder.path(), &format!("diff -o {format} --limit-bytes 100")).len() <= 100);
    }
}

#[test]
fn a_new_cluster_is_marked_and_the_others_are_named() {
    let names = names(3);
    let folder = change(&entry_folders(&names[..2]), &entry_folders(&names));
    let comment = data(folder.path(), "diff -o markdown");
    assert!(comment.contains("| `production-europe-02` | new cluster; 2 to create |"), "{comment}");
    assert!(comment.contains("| `production-europe-00`, `production-europe-01` | no change |"), "{comment}");
}

#[test]
fn an_edit_that_reaches_no_cluster_says_so() {
    let stray = ("retired/web.yaml", &*deployment(""));
    let note = "the edit to retired/web.yaml reaches no cluster";
    let alone = edited(&[], &[stray, ("mkdocs.yml", "site_name: x")]);
    assert_eq!(data(alone.path(), "diff -o markdown"), format!("**No object changes**\n\nℹ️ `{note}`\n\n"));
    let ran = careen(alone.path(), "diff --exit-code", &[]);
    assert_eq!((ran.status, &*ran.data, ran.errors), (0, "", format!("note: {note}\n")));

    let beside_another = edited(&[], &[stray, ("app/web.yaml", stray.1)]);
    assert!(data(beside_another.path(), "diff -o markdown").contains(note));
    // A selection hides what an edit reaches, and so proves nothing.
    assert!(!data(beside_another.path(), "diff hr -o markdown").contains("no cluster"));
}

#[test]
fn one_cluster_is_compared_with_another_of_the_same_repository() {
    let shared = files(&[("app/c.yaml", &config_map("c", "", "k: '${CLUSTER}'"))]);
    let folder = change(&[entry_folders(&["a".into(), "b".into()]), shared].concat(), &Vec::new());
    let text = data(folder.path(), "diff -p clusters/a -P clusters/b");
    assert!(text.contains("data.k  (v1/ConfigMap/shop/c)\n  ± value change\n    - b\n    + a\n"), "{text}");
    assert_eq!(data(folder.path(), "diff -p clusters/a -P clusters/a"), "");
}

/// An ApplicationSet that gives each cluster the chart in `charts/v1`, and the change that moves it to `charts/v2`.
fn application_set_bump(names: &[String], helm: &str) -> TempDir {
    let secret = |name: &String| {
        format!(
            "---\n{{apiVersion: v1, kind: Secret, metadata: {{name: {name}, namespace: argocd, \
             labels: {{argocd.argoproj.io/secret-type: cluster}}}}, stringData: {{name: {name}, server: 'https://{name}.example.com'}}}}\n"
        )
    };
    let set = |path: &str| {
        let text = format!(
            "{{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {{name: web, namespace: argocd}}, spec: {{\
             generators: [{{clusters: {{selector: {{matchLabels: {{argocd.argoproj.io/secret-type: cluster}}}}}}}}], \
             template: {{metadata: {{name: 'web-{{{{name}}}}'}}, spec: {{project: default, \
             source: {{repoURL: 'https://example.com/fleet', targetRevision: HEAD, path: {path}, helm: {{{helm}}}}}, \
             destination: {{server: '{{{{server}}}}', namespace: shop}}, syncPolicy: {{automated: {{prune: true}}}}}}}}}}}}"
        );
        files(&[("argocd/set.yaml", &text)])
    };
    let named = |object: &str| {
        object.replacen("name: web", "name: '{{ .Release.Name }}'", 1).replace("}}, ", "} }, ")
    };
    let mut before = files(&[
        ("cluster/sync.yaml", ""),
        ("careen.toml", "[sources]\n'https://example.com/fleet' = '.'"),
        ("argocd/clusters.yaml", &String::from_iter(names.iter().map(secret))),
        ("charts/v2/templates/new.yaml", &named(&config_map("web", "", "k: only-once"))),
    ]);
    for major in [1, 2] {
        let chart = format!("apiVersion: v2\nname: web\nversion: {major}.0.0");
        before.push((format!("charts/v{major}/Chart.yaml"), chart));
        let web = named(&deployment("")).replace("web:1.0", &format!("web:1.{major}"));
        before.push((format!("charts/v{major}/templates/web.yaml"), web));
    }
    change(&[before, set("charts/v1")].concat(), &set("charts/v2"))
}

#[test]
fn a_chart_bump_in_an_application_set_is_one_short_comment() {
    // With no name of its own, a release is named for its Application, and so are its objects.
    for (count, helm) in [(50, "releaseName: web"), (50, ""), (2, "")] {
        let names = names(count);
        let comment = data(application_set_bump(&names, helm).path(), "diff -o markdown");
        assert!(comment.len() < 6000 && comment.contains("; 1 hazard**"), "{}: {comment}", comment.len());
        for name in &names {
            assert!(
                comment.contains(&format!("`{name}`")) && comment.contains(&format!("web-{name}")),
                "{comment}"
            );
        }
        for words in ["goes from 1.0.0 to 2.0.0", "+ web:1.2", "only-once"] {
            assert_eq!(comment.matches(words).count(), 1, "{comment}");
        }
    }
}

#[test]
fn a_fault_that_each_cluster_comes_upon_in_its_own_way_is_told_once() {
    let mut before = files(&[("cluster/sync.yaml", ""), ("base/kustomization.yaml", "resources: []")]);
    for name in names(3) {
        before.push((format!("clusters/{name}/sync.yaml"), sync(&name, "")));
        before.push((format!("{name}/kustomization.yaml"), "resources: [../base]".to_owned()));
    }
    let folder = change(&before, &files(&[("base/kustomization.yaml", "resources: [absent.yaml]")]));
    let ran = careen(folder.path(), "diff -o markdown", &[]);
    for text in [&ran.data, &ran.errors] {
        assert_eq!(text.matches("absent.yaml: no such file").count(), 1, "{text}");
        assert!(names(3).iter().all(|name| text.contains(&format!("flux-system/{name}"))), "{text}");
    }
    let alone = careen(folder.path(), "diff -p clusters/production-europe-00", &[]);
    assert!(
        alone.data.contains("included from production-europe-00/") && alone.errors.contains("included from")
    );
}

#[test]
fn a_large_section_is_cut_and_not_dropped() {
    let side = |word: &str, count: usize| {
        let own =
            (0..count).map(|number| config_map(&format!("c{number}"), "", &format!("k: {word}{number}")));
        files(&[(
            "app/all.yaml",
            &(config_map("long", "", &format!("k: {}", word.repeat(2000))) + &String::from_iter(own)),
        )])
    };
    let cut = |count| {
        data(change(&side("old", count), &side("new", count)).path(), "diff -o markdown --limit-bytes 2000")
    };
    let text = cut(2);
    assert!(text.contains("+ new1") && text.contains("shop/long\n#   Its fields are left out"), "{text}");
    let text = cut(100);
    assert!(text.contains("# update ConfigMap shop/c0\n") && text.contains("and 71 more changes"), "{text}");
}

#[test]
fn a_secret_that_only_a_later_cluster_reads_is_masked_in_an_earlier_one() {
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: flux-system}, \
                  stringData: {PASSWORD: correct7horse7battery}}\n";
    let reader =
        sync("app", "postBuild: {substitute: {V: v}, substituteFrom: [{kind: Secret, name: login}]}");
    let before = files(&[
        ("cluster/sync.yaml", ""),
        ("clusters/a/sync.yaml", &sync("app", "")),
        ("clusters/b/sync.yaml", &reader),
        ("clusters/b/secret.yaml", secret),
        ("app/login.yaml", &config_map("login", "", "password: '${PASSWORD}'")),
        ("app/map.yaml", &config_map("web", "", "text: old")),
    ]);
    let folder =
        change(&before, &files(&[("app/map.yaml", &config_map("web", "", "text: correct7horse7battery"))]));
    let report = data(folder.path(), "diff -o json");
    assert!(report.contains("(secret)") && !report.contains("horse"), "{report}");
}

#[test]
fn the_summary_of_a_test_names_every_cluster() {
    let misspelt = config_map("extra", "lables: {a: b}", "");
    let broken = files(&[("clusters/production-europe-01/extra.yaml", &misspelt)]);
    let folder = change(&entry_folders(&names(3)), &broken);
    let text = careen(folder.path(), "test", &[]).data;
    let expected =
        "no errors in production-europe-00, production-europe-02\nerrors in production-europe-01\n";
    assert!(text.contains(expected), "{text}");
    let alone = careen(folder.path(), "test -p clusters/production-europe-01", &[]).data;
    assert!(!alone.contains("errors in"), "{alone}");
}
