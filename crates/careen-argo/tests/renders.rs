//! Which Applications are rendered, and how often.

#![allow(clippy::unwrap_used)]

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use careen_argo::{Argo, kind};
use careen_cluster::{Key, Renderer, Repository, Selection, Settings, State};
use careen_files::{Contents, Entry, Error, Files, Kind, Memory};

const CONFIG_MAP: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {colour: red}}\n";
const SETTINGS: &str =
    "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm}, data: {jsonnet.enable: 'false'}}\n";

/// Files that count how often the manifest of `web` is read, which each of its renders does once.
struct Counting {
    files: Memory,
    renders_of_web: AtomicUsize,
}

impl Files for Counting {
    fn read(&self, path: &str) -> Result<Contents, Error> {
        if path == "web/all.yaml" {
            self.renders_of_web.fetch_add(1, Ordering::Relaxed);
        }
        self.files.read(path)
    }

    fn kind(&self, path: &str) -> Result<Option<Kind>, Error> {
        self.files.kind(path)
    }

    fn list(&self, folder: &str) -> Result<Arc<[Entry]>, Error> {
        self.files.list(folder)
    }
}

/// `files`, with an Application for each of `folders`, which is named after it.
fn with_applications(folders: &[&str], files: &[(&str, &str)]) -> Memory {
    let mut root = String::new();
    for folder in folders {
        root += &format!(
            "---\n{{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {{name: {folder}, namespace: argocd}},
  spec: {{project: default, source: {{repoURL: 'https://example.com/fleet', path: {folder}}},
    destination: {{name: in-cluster, namespace: argocd}}, syncPolicy: {{automated: {{}}}}}}}}\n"
        );
    }
    files.iter().copied().chain([("root/root.yaml", root.as_str())]).collect()
}

fn renderer() -> Renderer {
    Renderer::new(Arc::new(Argo::default()), Settings::default()).unwrap()
}

/// A Deployment of Argo CD, whose image has `tag`.
fn server(tag: &str) -> String {
    format!(
        "{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: server}},
  spec: {{template: {{spec: {{containers: [{{name: server, image: 'example.com/argocd:{tag}'}}]}}}}}}}}\n"
    )
}

/// Whether a diff renders the unchanged chart that has `file`, where the manifest of `web` goes from `before` to `after`.
fn diff_renders_the_chart(file: (&str, &str), before: &str, after: &str) -> bool {
    let [before, after] = [before, after].map(|web| {
        let chart = ("other/Chart.yaml", "{apiVersion: v2, name: other, version: 1.0.0}");
        Repository::new(Arc::new(with_applications(&["web", "other"], &[("web/all.yaml", web), chart, file])))
    });
    let renderer = renderer();
    let state = |repository| Some(State { repository, entry: "root" });
    let (_, sides) = renderer.compare_and_keep(state(&before), state(&after), &Selection::default());
    let [_, head] = sides.unwrap();
    head.output(Some(&Key::new(kind::APPLICATION, "argocd", "other"))).is_some()
}

#[test]
fn a_diff_renders_an_unchanged_chart_only_if_it_may_print_what_argo_cd_reads() {
    let edited = CONFIG_MAP.replace("red", "blue");
    let long_line = format!(" #{}\nkind: Workflow", " argoproj.io/v1".repeat(100_000));
    for (path, rest, is_rendered) in [
        ("other/templates/a.yaml", long_line.as_str(), false),
        ("other/templates/a.yaml", "\nkind: Workflow", false),
        ("other/templates/a.yaml", "\r\nkind: Rollout\r", false),
        ("other/templates/a.yaml", "\nkind: AppProject", true),
        ("other/templates/a.yaml", "\nkind: {{ print \"Workflow\" }}", true),
        ("other/templates/a.yaml", "\nspec:\n  kind: Workflow\nkind: AppProject", true),
        ("other/values.yaml", "\nkind: Workflow", true),
    ] {
        let text = format!("apiVersion: argoproj.io/v1alpha1{rest}\nmetadata: {{name: a}}\n");
        assert_eq!(
            diff_renders_the_chart((path, &text), CONFIG_MAP, &edited),
            is_rendered,
            "{path}: {text:.200}"
        );
    }
}

#[test]
fn only_a_new_hook_makes_a_diff_render_the_other_charts_of_its_namespace() {
    let hook = "---\n{apiVersion: v1, kind: ConfigMap,
  metadata: {name: hook, annotations: {argocd.argoproj.io/hook: PreSync}}}\n";
    let template = ("other/templates/a.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: b}}");
    let edited = CONFIG_MAP.replace("red", "blue") + hook;
    assert!(!diff_renders_the_chart(template, &format!("{CONFIG_MAP}{hook}"), &edited));
    assert!(diff_renders_the_chart(template, CONFIG_MAP, &edited));
}

#[test]
fn the_others_are_rendered_once_if_an_application_is_named_as_the_installer() {
    let installed = server("v3.1.2") + SETTINGS;
    for (installer, expected_renders) in [("argocd", 1), ("platform", 2)] {
        let manifest = format!("{installer}/all.yaml");
        let files =
            with_applications(&["web", installer], &[("web/all.yaml", CONFIG_MAP), (&manifest, &installed)]);
        let files = Arc::new(Counting { files, renders_of_web: AtomicUsize::new(0) });
        let build = renderer().build(&Repository::new(files.clone()), "root", &Selection::default());
        assert_eq!(build.versions[0].version, "3.1");
        assert_eq!(files.renders_of_web.load(Ordering::Relaxed), expected_renders, "{installer}");
    }
}

#[test]
fn the_version_that_a_chart_declares_counts_only_if_it_installs_that() {
    let chart = ("argocd/Chart.yaml", "{apiVersion: v2, name: argo-cd, version: 1.0.0, appVersion: v2.14.1}");
    for (template, expected) in
        [(server("v2.14.1"), "2.14"), (server("v3.1.2"), "3.1"), (CONFIG_MAP.into(), "3.5")]
    {
        let template = template + SETTINGS;
        let files = with_applications(&["argocd"], &[chart, ("argocd/templates/a.yaml", &template)]);
        let build = renderer().build(&Repository::new(Arc::new(files)), "root", &Selection::default());
        assert_eq!(build.versions[0].version, expected);
    }
}
