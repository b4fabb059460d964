//! A diff renders as little as it can, and must still equal the difference of two full builds.
//!
//! That holds where an upgrade renders as an install does. So each edit to a chart raises its version here.

#![allow(clippy::unwrap_used)]

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use careen_cluster::{Build, Key, Repository, Selection, Settings, StandIn, State};
use careen_files::Memory;
use careen_flux::Renderer;
use careen_review::diff::{Diff, Effect, Noise, Options};
use careen_yaml::Value;
use careen_yaml::json::{self, Format};
use fastrand::Rng;

type Tree = BTreeMap<String, String>;

const OWN: &str = "sourceRef: {kind: GitRepository, name: flux-system}";

fn object(api_version: &str, kind: &str, name: &str, rest: &str) -> String {
    format!(
        "---\n{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: {name}, namespace: flux-system}}, {rest}}}\n"
    )
}

fn sync(name: &str, more: &str) -> String {
    object(
        "kustomize.toolkit.fluxcd.io/v1",
        "Kustomization",
        name,
        &format!("spec: {{interval: 5m, prune: true, path: {name}, {OWN}, {more}}}"),
    )
}

fn release(name: &str, spec: &str) -> String {
    object("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, &format!("spec: {{interval: 5m, {spec}}}"))
}

fn config_map(name: &str, data: &str) -> String {
    object("v1", "ConfigMap", name, &format!("data: {{{data}}}"))
}

/// Each file of a repository, with the texts that it may have. An empty one means that it is absent.
fn choices() -> Vec<(String, Vec<String>)> {
    let in_tree =
        |chart: &str, more: &str| format!("chart: {{spec: {{chart: charts/{chart}, {OWN}}}}}, {more}");
    let numbered = |text: &dyn Fn(u8) -> String| Vec::from_iter((0..3).map(text));
    let or_absent = |mut texts: Vec<String>| {
        texts.push(String::new());
        texts
    };
    let values_from = |n: u8| match n {
        2 => String::new(),
        _ => format!("valuesFrom: [{{kind: ConfigMap, name: given{n}, optional: true}}]"),
    };
    let variables = "postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}";
    let patch = |n| {
        format!(
            r#"patches: [{{target: {{name: a}}, patch: '[{{"op": "add", "path": "/spec/maxHistory", "value": {n}}}]'}}]"#
        )
    };
    let echo = |n| {
        config_map(
            "'{{ .Release.Name }}'",
            &format!(
                "k: v{n}, values: {{{{ toJson .Values | quote }}}}, file: {{{{ .Files.Get \"extra\" | quote }}}}, widgets: '{{{{ .Capabilities.APIVersions.Has \"example.com/v1\" }}}}'"
            ),
        )
    };
    let crd = object(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition",
        "ws.example.com",
        "spec: {group: example.com, scope: Namespaced, names: {kind: W, plural: ws}, \
         versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}",
    );
    let chart = |name: &str, more: &str| format!("apiVersion: v2\nname: {name}\nversion: 1.0.0\n{more}");
    let files = [
        (
            "cluster/all.yaml",
            numbered(&|n| sync("infra", "") + &sync("apps", &format!("{variables}, {}", patch(n)))),
        ),
        ("cluster/root.yaml", vec![sync("cluster", "")]),
        // These and the release `operator` may each render a ConfigMap that another renders too.
        (
            "infra/given.yaml",
            or_absent(numbered(&|n| {
                config_map(&format!("given{}", n / 2), &format!("values.yaml: 'given: infra{n}'"))
            })),
        ),
        (
            "child/given.yaml",
            or_absent(numbered(&|n| config_map("given1", &format!("values.yaml: 'given: child{n}'")))),
        ),
        ("infra/vars.yaml", numbered(&|n| config_map("vars", &format!("V: v{n}, UNUSED: v{}", n / 2)))),
        (
            "infra/source.yaml",
            numbered(&|n| {
                object(
                    "source.toolkit.fluxcd.io/v1",
                    "OCIRepository",
                    "shared",
                    &format!("spec: {{interval: 5m, url: 'oci://example.com/{}'}}", n % 2),
                )
            }),
        ),
        ("infra/loose.yaml", or_absent(numbered(&|n| config_map("loose", &format!("k: v{n}"))))),
        ("infra/named.yaml", or_absent(vec![config_map("named", "")])),
        (
            "infra/operator.yaml",
            or_absent(numbered(&|n| {
                release(
                    "operator",
                    &in_tree("operator", &format!("values: {{crd: {}, given: v{n}}}", n == 1)),
                )
            })),
        ),
        (".sourceignore", or_absent(vec!["loose.yaml".into(), "charts/web/extra".into()])),
        (
            "apps/kustomization.yaml",
            numbered(&|n| {
                format!(
                    "resources: [a.yaml, b.yaml, child.yaml]\ncomponents: [{}]",
                    if n == 0 { "" } else { "../component" }
                )
            }),
        ),
        (
            "apps/a.yaml",
            Vec::from_iter((0..6).map(|n| {
                release(
                    "a",
                    &in_tree(
                        "web",
                        &format!("values: {{v: '${{V}}', own: {}}}, {}", n / 3, values_from(n % 3)),
                    ),
                )
            })),
        ),
        (
            "apps/b.yaml",
            numbered(&|n| {
                release("b", &format!("chartRef: {{kind: OCIRepository, name: shared}}, {}", values_from(n)))
            }),
        ),
        ("apps/child.yaml", vec![sync("child", ""), sync("child", "namePrefix: p-"), "#".into()]),
        ("child/one.yaml", numbered(&|n| config_map("one", &format!("k: v{n}")))),
        ("child/moving.yaml", or_absent(vec![config_map("moving", "")])),
        (
            "component/kustomization.yaml",
            numbered(&|n| {
                format!(
                    "{{kind: Component, apiVersion: kustomize.config.k8s.io/v1alpha1, commonAnnotations: {{c: v{n}}}}}"
                )
            }),
        ),
        (
            "charts/web/Chart.yaml",
            vec![chart("web", "dependencies: [{name: part, version: '*', repository: 'file://../part'}]")],
        ),
        ("charts/web/templates/all.yaml", numbered(&echo)),
        ("charts/web/values.yaml", or_absent(numbered(&|n| format!("default: {n}")))),
        ("charts/web/extra", or_absent(numbered(&|n| n.to_string()))),
        ("charts/part/Chart.yaml", vec![chart("part", "")]),
        (
            "charts/part/templates/part.yaml",
            or_absent(numbered(&|n| config_map("part", &format!("k: v{n}")))),
        ),
        ("charts/operator/Chart.yaml", vec![chart("operator", "")]),
        ("charts/operator/templates/crd.yaml", vec![format!("{{{{ if .Values.crd }}}}\n{crd}{{{{ end }}}}")]),
        (
            "charts/operator/templates/given.yaml",
            vec![config_map("given0", "values.yaml: 'given: {{ .Values.given }}'")],
        ),
        ("charts/operator/templates/sync.yaml", or_absent(vec![sync("emitted", "")])),
        ("emitted/a.yaml", numbered(&|n| config_map("emitted-too", &format!("k: v{n}")))),
        ("vendor/0/Chart.yaml", vec![chart("zero", "")]),
        ("vendor/0/templates/all.yaml", numbered(&echo)),
        ("vendor/1/Chart.yaml", vec![chart("one", "")]),
        ("vendor/1/templates/all.yaml", vec![echo(9)]),
    ];
    files.into_iter().map(|(path, texts)| (path.to_owned(), texts)).collect()
}

fn edited(tree: &Tree, choices: &[(String, Vec<String>)], random: &mut Rng) -> Tree {
    let mut tree = tree.clone();
    for _ in 0..random.usize(1..3) {
        let (path, texts) = random.choice(choices).unwrap();
        tree.insert(path.clone(), random.choice(texts).unwrap().clone());
    }
    // A rename, inside one Kustomization or into another.
    if let Some(to) = ["child/renamed.yaml", "infra/renamed.yaml"].get(random.usize(..10)) {
        let text = tree.remove("child/moving.yaml").unwrap_or_default();
        tree.insert((*to).to_owned(), text);
    }
    tree
}

/// `after`, with a new version for each chart whose files are not those of `before`.
fn with_versions_raised(mut after: Tree, before: &Tree) -> Tree {
    let inputs: [(&str, &[&str]); 2] =
        [("web", &["charts/web/", "charts/part/", ".sourceignore"]), ("operator", &["charts/operator/"])];
    for (chart, starts) in inputs {
        let is_input = |path: &str| starts.iter().any(|start| path.starts_with(start));
        if before.iter().any(|(path, text)| is_input(path) && after[path] != *text) {
            let metadata = after.get_mut(&format!("charts/{chart}/Chart.yaml")).unwrap();
            *metadata = metadata.replace("1.0.0", "1.0.1");
        }
    }
    after
}

fn repository(tree: &Tree) -> Repository {
    let files: Memory =
        tree.iter().filter(|(_, text)| !text.is_empty()).map(|(path, text)| (path, text.as_str())).collect();
    let stand_ins =
        (0..2).map(|n| (format!("oci://example.com/{n}"), StandIn::Inside(format!("vendor/{n}"))));
    Repository::new(Arc::new(files)).with_stand_ins(stand_ins)
}

/// A renderer that has seen nothing.
fn renderer() -> Renderer {
    Renderer::new(Settings { concurrency: std::num::NonZeroUsize::new(1), ..Settings::default() }).unwrap()
}

fn entry(producer: &Key, object: &Value) -> String {
    let mut object = object.clone();
    // A diff shows a CRD's versions in summary.
    object.make_map().retain(|field, spec| field != "spec" || spec.get("versions").is_none());
    format!("{producer}: {}", json::to_string(&object, Format::GO))
}

fn everything(tree: &Tree) -> BTreeSet<String> {
    let Build { producers, failures, .. } =
        renderer().build(&repository(tree), "cluster", &Selection::default());
    assert!(failures.is_empty(), "{}", failures[0]);
    let objects = producers.iter().flat_map(|producer| {
        producer.output.as_ref().unwrap().objects.iter().map(move |object| (producer, object))
    });
    objects.map(|(producer, object)| entry(&producer.resource.key, &object.value)).collect()
}

#[test]
fn a_diff_equals_the_difference_of_two_full_builds() {
    let (choices, mut random, mut not_empty) = (choices(), Rng::with_seed(7), 0);
    for case in 0..150 {
        let before: Tree = choices
            .iter()
            .map(|(path, texts)| (path.clone(), random.choice(texts).unwrap().clone()))
            .collect();
        let after = with_versions_raised(edited(&before, &choices, &mut random), &before);
        let [old, new] = [&before, &after].map(repository);
        let state = |repository| Some(State { repository, entry: "cluster" });
        let comparison = renderer().compare(state(&old), state(&new), &Selection::default());
        let noise = Noise { attributes: Vec::new(), fields: Vec::new() };
        let Diff { changes, failures, .. } = Diff::of(
            &comparison,
            Options { noise: &noise, shows_kind: &|_| true, holds_data: &[], secrets: None },
        );
        assert!(failures.is_empty(), "case {case}: {failures:?}");
        // Where one of two producers deletes an object, the cluster ends up unlike any first install.
        let is_still_rendered = |name: &str| {
            everything(&after).iter().any(|entry| entry.contains(&format!(r#""name":"{name}","namespace""#)))
        };
        if changes
            .iter()
            .any(|change| change.effect == Effect::Delete && is_still_rendered(&change.address.id.name))
        {
            continue;
        }

        let gone = changes.iter().filter_map(|change| {
            Some(entry(&change.moved_from.as_ref().unwrap_or(&change.parent).key, change.old.as_ref()?))
        });
        let come = changes.iter().filter_map(|change| Some(entry(&change.parent.key, change.new.as_ref()?)));
        let [old, new] = [&before, &after].map(everything);
        let (gone, come) = (BTreeSet::from_iter(gone), BTreeSet::from_iter(come));
        // An object that is the same on both sides has an entry if the merge touches it all the same.
        let wrong = [&(&gone - &come) ^ &(&old - &new), &(&come - &gone) ^ &(&new - &old)];
        let edits = Vec::from_iter(
            after
                .iter()
                .filter(|(path, text)| before.get(*path) != Some(text))
                .map(|(path, text)| [before.get(path), Some(text)]),
        );
        assert!(wrong.iter().all(BTreeSet::is_empty), "case {case}: {wrong:#?}, after {edits:#?}");
        not_empty += usize::from(old != new);
    }
    assert!(not_empty > 60, "only {not_empty} edits changed anything");
}
