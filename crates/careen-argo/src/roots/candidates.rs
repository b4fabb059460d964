//! Finds what could be a root, by the text of a repository's files. It yields only paths, and never objects.

use std::collections::{BTreeMap, BTreeSet};

use careen_cluster::ResourceKind;
use careen_files::{Error, Files, Kind};
use careen_go::path;
use careen_kustomize::is_kustomization_file;
use careen_yaml::{Dialect, Map, Value};

use super::{Root, Search, made_up};
use crate::application::{read_manifests, without_lists};
use crate::installation::SECRET_TYPE;
use crate::kind;
use crate::spec::{items_of, raw_sources, text_at, texts_of};

/// Folders whose Applications are seldom meant for a cluster.
const SIDE_FOLDERS: [&str; 12] = [
    "test", "tests", "testdata", "e2e", "example", "examples", "sample", "samples", "doc", "docs", "archive",
    "disabled",
];

/// Something that may be applied by hand.
#[derive(Debug, Clone)]
pub(super) struct Candidate {
    pub root: Root,
    /// The file that any render of it reads.
    pub own_file: String,
    /// Whether it has Applications or sets, and not only the projects, clusters and settings that they need.
    pub has_producers: bool,
    /// Whether it may lead to other files of the repository. One that names only published charts does not.
    pub may_lead_further: bool,
}

/// What the files under one folder say.
#[derive(Default)]
struct Scan {
    /// The files that hold Argo CD's objects.
    files: Vec<Candidate>,
    /// The file of each folder's kustomization.
    kustomizations: BTreeMap<String, String>,
    /// The charts whose templates have Applications or sets.
    charts: BTreeSet<String>,
}

/// For each file or folder, the folders whose kustomizations list it.
type Listers = BTreeMap<String, Vec<String>>;

/// What the kustomizations say of other files.
#[derive(Default)]
struct Listed {
    listers: Listers,
    /// The files that are patches, or a chart's values.
    patches: BTreeSet<String>,
    /// The topmost folders that lead to a chart of Applications in `helmCharts`.
    overlays: BTreeSet<String>,
}

/// The candidates of `search`. Those in tests, examples and docs count only if the repository has nothing else.
pub(super) fn find(files: &dyn Files, search: &Search<'_>) -> Result<Vec<Candidate>, Error> {
    let folder = search.folder;
    let mut scan = Scan::default();
    scan.walk(files, search, folder, None)?;
    let mut candidates = scan.candidates(files)?;
    let is_aside = |candidate: &Candidate| {
        let below = candidate.own_file.strip_prefix(&format!("{folder}/")).unwrap_or(&candidate.own_file);
        below.split('/').any(|step| SIDE_FOLDERS.contains(&step))
    };
    if search.has_other_clusters
        || candidates.iter().any(|candidate| candidate.has_producers && !is_aside(candidate))
    {
        candidates.retain(|candidate| !is_aside(candidate));
    }
    Ok(candidates)
}

/// Whether the templates of the chart in `folder` have Applications or sets.
pub(super) fn is_chart_of_applications(files: &dyn Files, folder: &str) -> bool {
    let templates = files.files_under(&path::join(folder, "templates")).unwrap_or_default();
    templates.iter().any(|file| files.read(file).is_ok_and(|text| names_a_producer(&text)))
}

/// Whether `text` has the words of an Application or a set.
fn names_a_producer(text: &[u8]) -> bool {
    has(text, "argoproj.io/v1alpha1") && has(text, "kind: Application")
}

fn has(text: &[u8], word: &str) -> bool {
    memchr::memmem::find(text, word.as_bytes()).is_some()
}

impl Scan {
    /// `chart` is the chart among whose templates `folder` lies, if it does.
    fn walk(
        &mut self,
        files: &dyn Files,
        search: &Search<'_>,
        folder: &str,
        chart: Option<&str>,
    ) -> Result<(), Error> {
        let listing = files.list(folder)?;
        if folder != search.folder && (search.is_another_repository)(folder, &listing) {
            return Ok(());
        }
        let is_chart = listing.iter().any(|entry| entry.name == "Chart.yaml");
        for entry in listing.iter() {
            let child = path::join(folder, &entry.name);
            if entry.kind == Kind::Folder {
                let is_passed_over = entry.name.starts_with('.')
                    || entry.name == "node_modules"
                    || files.submodule(&child).is_some();
                if !is_passed_over {
                    self.walk(
                        files,
                        search,
                        &child,
                        if is_chart && entry.name == "templates" { Some(folder) } else { chart },
                    )?;
                }
            } else if is_kustomization_file(&entry.name) {
                self.kustomizations.insert(folder.to_owned(), child);
            } else if matches!(path::ext(&child), ".yaml" | ".yml") {
                let contents = match files.read(&child) {
                    Err(Error::Unknown { .. } | Error::TooLarge { .. }) => continue,
                    contents => contents?,
                };
                match chart {
                    Some(chart) if names_a_producer(&contents) => drop(self.charts.insert(chart.to_owned())),
                    Some(_) => {}
                    None => self.read_file(child, &contents, is_chart),
                }
            }
        }
        Ok(())
    }

    fn read_file(&mut self, file: String, contents: &[u8], is_in_chart: bool) {
        // Among a chart's own values, they are those for a dependency.
        let may_be_apps_values = has(contents, "repoURL")
            && has(contents, if is_in_chart { "argocd-apps" } else { "application" });
        if may_be_apps_values && is_apps_values(contents) {
            let root = Root::AppsValues(file.clone());
            return self.files.push(Candidate {
                root,
                own_file: file,
                has_producers: true,
                may_lead_further: true,
            });
        }
        if !["argoproj.io/v1", SECRET_TYPE, "argocd-cm"].iter().any(|word| has(contents, word)) {
            return;
        }
        let mut candidate = Candidate {
            root: Root::Manifests(file.clone()),
            own_file: file,
            has_producers: false,
            may_lead_further: false,
        };
        let Ok(objects) = read_manifests(&candidate.own_file, contents) else {
            // A broken root must not hide its cluster. A template is not meant to parse.
            if names_a_producer(contents) && !has(contents, "{{") && !has(contents, "{%") {
                self.files.push(Candidate { has_producers: true, ..candidate });
            }
            return;
        };
        let mut is_needed = false;
        for object in without_lists(objects).iter().map(|object| &object.value) {
            let spec = &object["spec"];
            match ResourceKind::among(kind::ALL, object) {
                // One with no destination is a patch.
                Some(kind::APPLICATION) if !spec["destination"].is_null() && !spec["project"].is_null() => {
                    candidate.has_producers = true;
                    candidate.may_lead_further |= raw_sources(spec).any(|source| !source["path"].is_null());
                }
                Some(kind::APPLICATION_SET)
                    if !spec["generators"].is_null() && !spec["template"].is_null() =>
                {
                    candidate.has_producers = true;
                    candidate.may_lead_further = true;
                }
                Some(kind::APP_PROJECT | kind::OPERATOR_INSTANCE) => is_needed = true,
                Some(ResourceKind::SECRET) => is_needed |= careen_kube::label(object, SECRET_TYPE).is_some(),
                Some(ResourceKind::CONFIG_MAP) => {
                    is_needed |= text_at(&object["metadata"], "name").starts_with("argocd-cm")
                }
                _ => {}
            }
        }
        if candidate.has_producers || is_needed {
            self.files.push(candidate);
        }
    }

    fn candidates(mut self, files: &dyn Files) -> Result<Vec<Candidate>, Error> {
        let Listed { listers, patches, mut overlays } = self.read_kustomizations(files);
        let mut candidates = Vec::new();
        for file in self.files.into_iter().filter(|file| !patches.contains(&file.own_file)) {
            if !listers.contains_key(&file.own_file) {
                candidates.push(file);
            } else if file.has_producers {
                overlays.extend(topmost_listers(&listers, &file.own_file));
            }
        }
        for folder in overlays {
            if let Some(file) = self.kustomizations.get(&folder) {
                let root = Root::Manifests(folder);
                candidates.push(Candidate {
                    root,
                    own_file: file.clone(),
                    has_producers: true,
                    may_lead_further: true,
                });
            }
        }
        for folder in &self.charts {
            for values_files in environments_of(files, folder)? {
                let root = Root::Chart { folder: folder.clone(), values_files, values: Map::new() };
                let own_file = path::join(folder, "Chart.yaml");
                candidates.push(Candidate { root, own_file, has_producers: true, may_lead_further: true });
            }
        }
        Ok(candidates)
    }

    /// Reads each kustomization, and forgets the components, which no one applies.
    fn read_kustomizations(&mut self, files: &dyn Files) -> Listed {
        let mut listed = Listed::default();
        let mut with_charts = Vec::new();
        self.kustomizations.retain(|folder, file| {
            let kustomization = first_document(&files.read(file).unwrap_or_default());
            for field in ["resources", "bases", "components"] {
                for item in texts_of(&kustomization[field]) {
                    listed.listers.entry(path::join(folder, item)).or_default().push(folder.clone());
                }
            }
            let mut patches = Vec::from_iter(texts_of(&kustomization["patchesStrategicMerge"]));
            patches.extend(items_of(&kustomization["patches"]).iter().map(|patch| text_at(patch, "path")));
            for chart in items_of(&kustomization["helmCharts"]) {
                patches.push(text_at(chart, "valuesFile"));
                if text_at(chart, "name").starts_with("argocd-app") {
                    with_charts.push(folder.clone());
                }
            }
            listed.patches.extend(patches.into_iter().map(|patch| path::join(folder, patch)));
            text_at(&kustomization, "kind") != "Component"
        });
        for folder in with_charts {
            listed.overlays.extend(topmost_listers(&listed.listers, &folder));
        }
        listed
    }
}

/// The folders whose kustomizations lead to `file`, and are listed by none.
fn topmost_listers(listers: &Listers, file: &str) -> Vec<String> {
    let mut pending = vec![file];
    let mut seen = BTreeSet::new();
    let mut topmost = Vec::new();
    while let Some(place) = pending.pop() {
        match listers.get(place) {
            Some(listers) => {
                pending.extend(listers.iter().map(String::as_str).filter(|lister| seen.insert(*lister)))
            }
            None => topmost.push(place.to_owned()),
        }
    }
    topmost
}

/// The files of values for each environment of a chart: one for each `values-*.yaml`, or else none.
fn environments_of(files: &dyn Files, chart: &str) -> Result<Vec<Vec<String>>, Error> {
    let mut environments = Vec::new();
    for entry in files.list(chart)?.iter() {
        if entry.name.starts_with("values-") && matches!(path::ext(&entry.name), ".yaml" | ".yml") {
            environments.push(vec![path::join(chart, &entry.name)]);
        }
    }
    if environments.is_empty() {
        environments.push(Vec::new());
    }
    Ok(environments)
}

/// Whether a file has the values of the argocd-apps chart.
fn is_apps_values(contents: &[u8]) -> bool {
    let values = first_document(contents);
    let values = made_up::values_of_apps_chart(&values);
    let is_application = |(_, entry): &(_, &Value)| {
        raw_sources(entry).next().is_some()
            && !entry["project"].is_null()
            && ["server", "name"].iter().any(|field| !entry["destination"][field].is_null())
    };
    let is_set = |(_, entry): &(_, &Value)| !entry["generators"].is_null();
    made_up::entries_of(&values["applications"]).iter().any(is_application)
        || made_up::entries_of(&values["applicationsets"]).iter().any(is_set)
}

/// Null if it does not parse.
fn first_document(contents: &[u8]) -> Value {
    careen_yaml::to_text(contents)
        .and_then(|text| careen_yaml::read(&text, Dialect::Kubernetes))
        .unwrap_or_default()
}
