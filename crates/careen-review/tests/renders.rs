//! Reviews take few renders, however much they are asked about. A render shows as a read of one file.

#![allow(clippy::unwrap_used)]

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use careen_cluster::{Key, Repository, Selection, Settings, State};
use careen_files::{Contents, Entry, Error, Files, Kind, Memory};
use careen_flux::Renderer;
use careen_review::diff::{Diff, Noise, Options};
use careen_review::explain::{Target, Tracer};
use careen_review::unused;

const SOURCE: &str = "sourceRef: {kind: GitRepository, name: flux-system}";

/// Files that count the reads of those with `counted` in their names.
struct Counting {
    files: Memory,
    reads: AtomicUsize,
}

impl Files for Counting {
    fn read(&self, path: &str) -> Result<Contents, Error> {
        self.reads.fetch_add(usize::from(path.contains("counted")), Ordering::Relaxed);
        self.files.read(path)
    }

    fn kind(&self, path: &str) -> Result<Option<Kind>, Error> {
        self.files.kind(path)
    }

    fn list(&self, folder: &str) -> Result<Arc<[Entry]>, Error> {
        self.files.list(folder)
    }
}

impl Counting {
    /// `files`, and the entry folders `one` and `two`, which both apply the folder `app`.
    fn with(mut files: Vec<(String, String)>) -> Arc<Self> {
        let sync = format!(
            "{{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {{name: app, namespace: flux-system}}, \
             spec: {{interval: 5m, prune: true, path: app, {SOURCE}}}}}"
        );
        files.extend([file("one/sync.yaml", &sync), file("two/sync.yaml", &sync)]);
        let files = files.iter().map(|(path, text)| (path, text.as_str())).collect();
        Arc::new(Self { files, reads: AtomicUsize::new(0) })
    }

    /// The number of reads since this was last asked.
    fn take_reads(&self) -> usize {
        self.reads.swap(0, Ordering::Relaxed)
    }
}

fn file(path: &str, text: &str) -> (String, String) {
    (path.to_owned(), text.to_owned())
}

fn config_map(name: &str, data: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}, namespace: default}}\ndata:\n{data}")
}

fn renderer() -> Renderer {
    Renderer::new(Settings::default()).unwrap()
}

/// The causes of each change, and how often finding them read the counted file.
fn causes(files_of: impl Fn(&str) -> Vec<(String, String)>) -> (Vec<String>, usize) {
    let [old, new] = ["old", "new"].map(|age| Counting::with(files_of(age)));
    let (before, after) = (Repository::new(old), Repository::new(new.clone()));
    let renderer = renderer();
    let state = |repository| Some(State { repository, entry: "one" });
    let (comparison, sides) = renderer.compare_and_keep(state(&before), state(&after), &Selection::default());
    let noise = Noise { attributes: Vec::new(), fields: Vec::new() };
    let options = Options { noise: &noise, shows_kind: &|_| true, holds_data: &[], secrets: None };
    let mut diff = Diff::of(&comparison, options);
    let [before, after] = sides.unwrap();
    new.take_reads();
    diff.add_causes(&before, &after);
    let causes = diff.changes.iter().map(|change| Vec::from_iter(change.causes.iter().cloned()).join(" "));
    (causes.collect(), new.take_reads())
}

#[test]
fn edits_to_the_manifests_of_the_changed_objects_are_traced_with_no_render() {
    for count in [16, 60] {
        let paths = Vec::from_iter((10..10 + count).map(|number| format!("app/{number}.yaml")));
        let (found, reads) = causes(|age| {
            let edited = |(number, path): (usize, &String)| {
                file(path, &config_map(&format!("map{}", number + 10), &format!("  age: {age}")))
            };
            let unchanged = file("app/counted.yaml", &config_map("same", "  a: b"));
            paths.iter().enumerate().map(edited).chain([unchanged]).collect()
        });
        assert_eq!(found, paths);
        // It is read once, to see that it was not edited.
        assert_eq!(reads, 1);
    }
}

#[test]
fn a_manifest_that_feeds_a_replacement_is_a_cause_of_the_other_object_too() {
    let kustomization = "{resources: [a.yaml, b.yaml], replacements: [{source: {name: a, fieldPath: data.age}, \
                         targets: [{select: {name: b}, fieldPaths: [data.copy]}]}]}";
    let (found, _) = causes(|age| {
        vec![
            file("app/kustomization.yaml", kustomization),
            file("app/a.yaml", &config_map("a", &format!("  age: {age}"))),
            file("app/b.yaml", &config_map("b", &format!("  own: {age}\n  copy: none"))),
        ]
    });
    assert_eq!(found, ["app/a.yaml", "app/a.yaml app/b.yaml"]);
}

#[test]
fn the_fields_of_an_object_are_explained_together() {
    let reads_for = |count: u32| {
        let data = String::from_iter((0..count).map(|number| format!("  key{number:03}: \"true\"\n")));
        let files = Counting::with(vec![
            file("app/large.yaml", &config_map("large", &data)),
            file("app/counted.yaml", &config_map("other", "  a: b")),
        ]);
        let (renderer, repository) = (renderer(), Repository::new(files.clone()));
        let cluster = renderer.settle(&repository, "one", &Selection::default()).unwrap();
        let explained =
            Tracer::new(&cluster).explain(&Target::new("cm/large", Some("data")).unwrap()).unwrap();
        let lines =
            explained.trails.iter().map(|trail| trail.steps.last().unwrap().location.clone().unwrap().line);
        assert_eq!(Vec::from_iter(lines), Vec::from_iter(5..5 + count));
        files.take_reads()
    };
    assert_eq!(reads_for(200), reads_for(1));
}

#[test]
fn unused_values_are_tried_together_and_once_for_all_clusters() {
    let values = Vec::from_iter((0..50).map(|number| format!("retired{number}: x"))).join(", ");
    let release = format!(
        "{{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {{name: web, namespace: flux-system}}, \
         spec: {{interval: 5m, chart: {{spec: {{chart: chart, {SOURCE}}}}}, values: {{{values}}}}}}}"
    );
    let files = Counting::with(vec![
        file("app/release.yaml", &release),
        file("chart/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}"),
        file("chart/values.yaml", "colour: red"),
        file("chart/counted.txt", "text"),
        file("chart/templates/map.yaml", &config_map("web", "  a: {{ .Files.Get \"counted.txt\" }}")),
    ]);
    let (renderer, repository) = (renderer(), Repository::new(files.clone()));
    let key = Key::new(careen_flux::Kind::HelmRelease, "flux-system", "web");
    let renders = ["one", "two"].map(|entry| {
        let cluster = renderer.settle(&repository, entry, &Selection::default()).unwrap();
        files.take_reads();
        assert_eq!(unused::of_release(&cluster, &key).len(), 50);
        files.take_reads()
    });
    assert_eq!(renders, [3, 0]);
}
