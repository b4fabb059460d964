//! Finds the roots of a repository that says nothing of them, and sorts them into installations.
//!
//! A candidate is no root if another one's renders read it. That goes by files and not by names, since a parent
//! may rename or patch what it renders.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use careen_cluster::{Key, Reach, Renderer, Repository};
use careen_files::{Entry, Error, Files};
use careen_go::path;
use careen_yaml::Value;

use super::candidates::{self, Candidate};
use super::{Root, is_made_up};
use crate::Argo;

/// Where to look for roots.
pub struct Search<'a> {
    /// The folder at or under which they lie.
    pub folder: &'a str,
    /// Whether another tool has clusters there, so that Applications in tests and examples are only that.
    pub has_other_clusters: bool,
    /// Whether a folder with this listing is the root of a repository of its own.
    pub is_another_repository: &'a dyn Fn(&str, &[Entry]) -> bool,
}

/// The installations that a repository describes.
#[derive(Debug, Default)]
pub struct Discovery {
    /// Each of them.
    pub installations: Vec<FoundInstallation>,
    /// What was left out, and why.
    pub warnings: Vec<String>,
    /// The paths that could be roots, and that some root leads to.
    reached: BTreeSet<String>,
}

/// The roots that one Argo CD is given.
#[derive(Debug, Clone)]
pub struct FoundInstallation {
    /// What it is called: the path of its first root.
    pub entry: String,
    /// What a person applies to it.
    pub roots: Vec<Root>,
}

impl Discovery {
    /// These installations, of the head of a change, joined with those of its `base`.
    pub fn with_base(mut self, mut base: Self) -> Self {
        // Files whose parent is removed or added have not been applied by hand.
        let own_reached = self.reached.clone();
        self.leave_out(&base.reached);
        base.leave_out(&own_reached);

        // A lone installation is the same one wherever its roots have gone.
        let is_lone = self.installations.len() == 1 && base.installations.len() == 1;
        for old in base.installations {
            let in_common =
                |new: &FoundInstallation| new.roots.iter().filter(|root| old.roots.contains(root)).count();
            let is_same = |new: &&mut FoundInstallation| {
                is_lone || new.entry == old.entry || in_common(new) == old.roots.len().min(new.roots.len())
            };
            match self.installations.iter_mut().filter(is_same).max_by_key(|new| in_common(new)) {
                // A root that is removed must be seen to go.
                Some(new) => {
                    let gone =
                        Vec::from_iter(old.roots.iter().filter(|root| !new.roots.contains(root)).cloned());
                    new.roots.extend(gone);
                }
                None => self.installations.push(old),
            }
        }
        self
    }

    /// Drops the roots at `paths`, unless that leaves none at all.
    fn leave_out(&mut self, paths: &BTreeSet<String>) {
        let mut kept = self.installations.clone();
        kept.retain_mut(|installation| {
            installation.roots.retain(|root| !paths.contains(root.path()));
            let Some(first) = installation.roots.first() else { return false };
            installation.entry = first.path().to_owned();
            true
        });
        if !kept.is_empty() {
            self.installations = kept;
        }
    }
}

/// A candidate, with what it leads to.
struct Explored {
    candidate: Candidate,
    /// The files of the repository that its Applications and sets read, at any depth.
    files_read: BTreeSet<String>,
    /// The spec of each of those producers.
    specs: BTreeMap<Key, Value>,
    /// Why a chart that nothing names gives no Application, if it gives none.
    failure: Option<String>,
    /// Whether the candidate itself does not render.
    is_broken: bool,
}

impl Argo {
    /// Whether `place` is itself something to apply: a file, an overlay or a folder with Applications or sets.
    pub fn is_root(&self, renderer: &Renderer, repository: &Repository, place: &str) -> bool {
        let survey = renderer.with_front_end(Arc::new(self.clone())).survey(repository, place, Reach::Entry);
        survey.is_ok_and(|survey| !survey.producers.is_empty())
    }

    /// The paths that the Applications and sets under `folder` name. They start at the repository's root.
    pub fn paths_named_in(files: &dyn Files, folder: &str) -> Vec<String> {
        let mut paths = Vec::new();
        for file in files.files_under(folder).unwrap_or_default() {
            if !matches!(path::ext(&file), ".yaml" | ".yml") {
                continue;
            }
            let contents = files.read(&file).unwrap_or_default();
            if Self::is_mentioned_in(&contents) {
                for object in crate::application::read_manifests(&file, &contents).unwrap_or_default() {
                    paths.extend(crate::installation::OwnRepository::paths_in(&object.value["spec"]));
                }
            }
        }
        paths
    }

    /// Whether a file with these `contents` may lead to a root. A repository with no such file has none.
    pub fn is_mentioned_in(contents: &[u8]) -> bool {
        ["argoproj.io/v1alpha1", "repoURL"]
            .iter()
            .any(|word| memchr::memmem::find(contents, word.as_bytes()).is_some())
    }

    /// Whether the templates of the chart in `folder` have Applications or ApplicationSets.
    pub fn is_chart_of_applications(files: &dyn Files, folder: &str) -> bool {
        candidates::is_chart_of_applications(files, folder)
    }

    /// Finds the roots. `renderer` keeps the renders that this needs, for the run that follows.
    pub fn discover(
        &self,
        renderer: &Renderer,
        repository: &Repository,
        search: &Search<'_>,
    ) -> Result<Discovery, Error> {
        let mut candidates = candidates::find(&**repository.files(), search)?;
        if !candidates.iter().any(|candidate| candidate.has_producers) {
            return Ok(Discovery::default());
        }
        // What is reached from a likelier root need not be rendered on its own.
        candidates.sort_by_cached_key(unlikeliness);
        let own_files = BTreeSet::from_iter(candidates.iter().map(|candidate| candidate.own_file.clone()));
        let paths = Vec::from_iter(
            candidates.iter().map(|candidate| [candidate.root.path().to_owned(), candidate.own_file.clone()]),
        );
        let mut reached = BTreeSet::new();
        let mut explored: Vec<Explored> = Vec::new();
        for candidate in candidates {
            if reached.contains(&candidate.own_file) {
                continue;
            }
            let mut next = self.explore(candidate, renderer, repository);
            // A root may sync itself, and the environments of one chart all read its Chart.yaml.
            next.files_read.retain(|file| own_files.contains(file) && *file != next.candidate.own_file);
            if !next.files_read.is_empty() {
                reached.extend(next.files_read.iter().cloned());
                explored.retain(|earlier| !next.files_read.contains(&earlier.candidate.own_file));
            }
            explored.push(next);
        }

        let mut discovery = Discovery::default();
        let used_folders = BTreeSet::from_iter(reached.iter().map(|file| path::dir(file)));
        let has_working_root = explored
            .iter()
            .any(|root| root.candidate.has_producers && root.failure.is_none() && !root.is_broken);
        explored.retain(|root| {
            let Candidate { own_file, has_producers, .. } = &root.candidate;
            let place = root.candidate.root.path();
            let is_left_over = *has_producers && place == own_file && root.files_read.is_empty() && used_folders.contains(&path::dir(own_file));
            let warning = match &root.failure {
                Some(failure) if has_working_root => format!("{place} is left out: nothing names its chart, and on its own {failure}"),
                None if is_left_over => {
                    format!("{place} is taken to be switched off, since nothing applies it and the files beside it are applied")
                }
                _ => return true,
            };
            discovery.warnings.push(warning);
            false
        });
        // One that does not render must not keep the others from it.
        let (broken, working): (Vec<Explored>, Vec<Explored>) =
            explored.into_iter().partition(|root| root.is_broken);
        discovery.installations = into_installations(&working);
        for Explored { candidate: Candidate { root, .. }, .. } in broken {
            discovery
                .installations
                .push(FoundInstallation { entry: root.path().to_owned(), roots: vec![root] });
        }
        for [path, own_file] in paths {
            if reached.contains(&own_file) {
                discovery.reached.insert(path);
            }
        }
        Ok(discovery)
    }

    fn explore(&self, candidate: Candidate, renderer: &Renderer, repository: &Repository) -> Explored {
        let entry = candidate.root.path().to_owned();
        let argo =
            Self { roots: BTreeMap::from([(entry.clone(), vec![candidate.root.clone()])]), ..self.clone() };
        let renderer = renderer.with_front_end(Arc::new(argo));
        let reach = if candidate.may_lead_further { Reach::EarlyProducers } else { Reach::Entry };
        let mut explored = Explored {
            candidate,
            files_read: BTreeSet::new(),
            specs: BTreeMap::new(),
            failure: None,
            is_broken: false,
        };
        // A root that does not render stays one, so that the run reports it.
        let Ok(survey) = renderer.survey(repository, &entry, reach) else {
            return Explored { is_broken: true, ..explored };
        };
        explored.files_read = survey.files_read;
        for producer in survey.producers.iter().filter(|producer| !is_made_up(producer)) {
            explored.specs.insert(producer.key.clone(), producer.value["spec"].clone());
        }
        if matches!(explored.candidate.root, Root::Chart { .. }) && explored.specs.is_empty() {
            explored.failure = Some(match survey.failures.first() {
                Some(cause) => format!("it fails: {}", renderer.secrets().mask(&cause.to_string())),
                None => "it has no Application".to_owned(),
            });
        }
        explored
    }
}

/// Sorts the likeliest roots first: those that are written, that are named like one, and that lie near the top.
fn unlikeliness(candidate: &Candidate) -> (bool, bool, usize, String) {
    let place = candidate.root.path();
    let is_named_like_a_root =
        ["root", "bootstrap", "app-of-apps"].iter().any(|word| path::base(place).contains(word));
    let is_written = candidate.has_producers && !matches!(candidate.root, Root::Chart { .. });
    (!is_written, !is_named_like_a_root, place.matches('/').count(), place.to_owned())
}

/// Roots that give one name to different Applications are of different installations. Each other root goes to
/// those whose roots lie nearest to it.
fn into_installations(roots: &[Explored]) -> Vec<FoundInstallation> {
    let mut first_specs = BTreeMap::new();
    let mut contested = BTreeSet::new();
    let mut environments = BTreeMap::<&str, usize>::new();
    for root in roots {
        *environments.entry(&root.candidate.own_file).or_default() += 1;
        for (key, spec) in &root.specs {
            if *first_specs.entry(key).or_insert(spec) != spec {
                contested.insert(key);
            }
        }
    }
    let (exclusive, shared): (Vec<&Explored>, Vec<&Explored>) = roots.iter().partition(|root| {
        root.specs.keys().any(|key| contested.contains(key))
            || environments[root.candidate.own_file.as_str()] > 1
    });

    let mut groups: Vec<Vec<&Explored>> = Vec::new();
    for root in exclusive {
        let open = groups
            .iter_mut()
            .filter(|group| group.iter().all(|other| can_share_an_installation(root, other)));
        match open.max_by_key(|group| nearness(root, group)) {
            Some(group) => group.push(root),
            None => groups.push(vec![root]),
        }
    }
    if groups.is_empty() && shared.iter().any(|root| root.candidate.has_producers) {
        groups.push(Vec::new());
    }
    let mut installations = groups.clone();
    for root in shared {
        let nearest = groups.iter().map(|group| nearness(root, group)).max();
        for (group, installation) in groups.iter().zip(&mut installations) {
            if Some(nearness(root, group)) == nearest {
                installation.push(root);
            }
        }
    }

    let mut found = Vec::new();
    for installation in installations {
        let roots = Vec::from_iter(installation.iter().map(|root| root.candidate.root.clone()));
        found.push(FoundInstallation { entry: roots[0].path().to_owned(), roots });
    }
    found.sort_by(|a, b| a.entry.cmp(&b.entry));
    found
}

fn can_share_an_installation(one: &Explored, other: &Explored) -> bool {
    one.candidate.own_file != other.candidate.own_file
        && one.specs.iter().all(|(key, spec)| other.specs.get(key).is_none_or(|other| other == spec))
}

/// How many steps the path of `root` has in common with the most similar of `group`.
fn nearness(root: &Explored, group: &[&Explored]) -> usize {
    let in_common = |other: &&Explored| {
        let others = other.candidate.root.path().split('/');
        root.candidate
            .root
            .path()
            .split('/')
            .filter(|step| others.clone().any(|other| other == *step))
            .count()
    };
    group.iter().map(in_common).max().unwrap_or_default()
}
