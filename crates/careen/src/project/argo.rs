//! Finds the installations of Argo CD that a project has.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use careen_argo::{Argo, FoundInstallation, Root, Search};
use careen_cluster::{Renderer, Repository};
use careen_files::{Contents, Entry, Files, Kind, Submodule};
use careen_go::path;
use careen_plain::ValuesLayer;
use careen_yaml::Map;

use super::front_end::States;
use super::{Error, Project, Warning};
use crate::{CheckoutError, ClusterPair, config};

/// The installations of one project.
pub(super) struct Installations {
    /// The front end, which knows the roots of each.
    pub argo: Argo,
    /// Each as a cluster, with no name yet.
    pub clusters: Vec<ClusterPair>,
    /// What was chosen, and what was left out.
    pub warnings: Vec<Warning>,
}

impl Project {
    /// The installations at or under the folder that was asked for, if there are any.
    pub(super) fn installations(
        &self,
        states: States<'_>,
        renderer: &Renderer,
        argo: Argo,
        has_flux_clusters: bool,
    ) -> Result<Option<Installations>, Error> {
        let folder = self.folder();
        let files = &**states.head.files();
        let is_chart = files.kind(&path::join(folder, "Chart.yaml")) == Ok(Some(Kind::File));
        if is_chart && folder != "." && !Argo::is_chart_of_applications(files, folder) {
            return Ok(None);
        }
        if is_chart && !self.options.plain.values.is_empty() && Argo::is_chart_of_applications(files, folder)
        {
            let root = self.chart_root(folder, states.head)?;
            let found = FoundInstallation { entry: folder.to_owned(), roots: vec![root] };
            return Ok(Some(Installations::of(argo, states, vec![found], Vec::new())));
        }
        if !is_chart && folder != "." && states.all().any(|state| argo.is_root(renderer, state, folder)) {
            let before = states.base.filter(|base| exists(base, folder)).map(|_| folder.to_owned());
            let cluster = ClusterPair { name: None, before, after: Some(folder.to_owned()) };
            return Ok(Some(Installations { argo, clusters: vec![cluster], warnings: Vec::new() }));
        }

        let discover = |state: &Repository| {
            let search = Search {
                folder,
                has_other_clusters: has_flux_clusters,
                is_another_repository: &|folder, listing| {
                    listing.iter().any(|entry| entry.name == config::FILE_NAME)
                        && config::names_own_folder_as_root(&**state.files(), folder)
                },
            };
            argo.discover(renderer, state, &search).map_err(CheckoutError::from)
        };
        let mut head = discover(states.head)?;
        if let Some(base) = states.base.filter(|base| exists(base, folder)) {
            head = head.with_base(discover(base)?);
        }
        let mut found = head.installations;
        // What is supplied stands for the cluster and is read from the base, so it is no root that a change can edit.
        let supplied = self.supplied_paths();
        for FoundInstallation { entry, roots } in &mut found {
            let is_own =
                |root: &Root| root.path() == entry || !supplied.iter().any(|path| path == root.path());
            if roots.iter().any(is_own) {
                roots.retain(is_own);
            }
        }
        if found.is_empty() {
            return Ok(None);
        }
        let mut warnings = Vec::new();
        for installation in &found {
            warnings
                .push(Warning::Roots(installation.roots.iter().map(|root| root.path().to_owned()).collect()));
        }
        warnings.extend(head.warnings.into_iter().map(|message| Warning::Render { cluster: None, message }));
        Ok(Some(Installations::of(argo, states, found, warnings)))
    }

    /// The root for a chart of Applications with the values that were given.
    fn chart_root(&self, folder: &str, head: &Repository) -> Result<Root, Error> {
        let mut values_files = Vec::new();
        let mut values = Map::new();
        let layers = self.plain(head)?.values;
        // Each side of a diff has its own copy of these.
        let leading_files = layers.iter().take_while(|layer| matches!(layer, ValuesLayer::File(_))).count();
        for (position, layer) in layers.into_iter().enumerate() {
            let mut add_file = |name: &str, contents: &[u8]| {
                let read = careen_values::read_values(contents)
                    .map_err(|error| Error::InvalidValues(format!("{name}: {error}")))?;
                careen_values::merge(&mut values, &read);
                Ok::<(), Error>(())
            };
            match layer {
                ValuesLayer::File(file) if position < leading_files => values_files.push(file),
                ValuesLayer::File(file) => {
                    add_file(&file, &head.files().read(&file).map_err(Error::Values)?)?
                }
                ValuesLayer::Text { name, contents } => add_file(&name, &contents)?,
                ValuesLayer::Set(flag, text) => {
                    let applied = careen_values::apply_set(&mut values, flag, &text);
                    applied.map_err(|error| Error::InvalidValues(format!("{}: {error}", flag.name())))?;
                }
            }
        }
        Ok(Root::Chart { folder: folder.to_owned(), values_files, values })
    }
}

impl Installations {
    fn of(mut argo: Argo, states: States<'_>, found: Vec<FoundInstallation>, warnings: Vec<Warning>) -> Self {
        let mut clusters = Vec::new();
        for FoundInstallation { entry, roots } in &found {
            let entry_in = |state: &Repository| {
                roots.iter().any(|root| exists(state, root.path())).then(|| entry.clone())
            };
            clusters.push(ClusterPair {
                name: None,
                before: states.base.and_then(entry_in),
                after: entry_in(states.head),
            });
        }
        argo.roots = BTreeMap::from_iter(found.into_iter().map(|found| (found.entry, found.roots)));
        Self { argo, clusters, warnings }
    }
}

fn exists(state: &Repository, path: &str) -> bool {
    matches!(state.files().kind(path), Ok(Some(_)))
}

/// Notes whether any file that is read mentions Argo CD, so that a Flux repository is looked through only once.
pub(super) struct Watched {
    files: Arc<dyn Files>,
    has_seen_argo: Arc<AtomicBool>,
}

impl Watched {
    /// The files of `state`, which set `has_seen_argo`.
    pub(super) fn state(state: &Repository, has_seen_argo: &Arc<AtomicBool>) -> Repository {
        Repository::new(Arc::new(Self {
            files: Arc::clone(state.files()),
            has_seen_argo: Arc::clone(has_seen_argo),
        }))
    }
}

impl Files for Watched {
    fn read(&self, path: &str) -> Result<Contents, careen_files::Error> {
        let contents = self.files.read(path)?;
        if Argo::is_mentioned_in(&contents) {
            self.has_seen_argo.store(true, Ordering::Relaxed);
        }
        Ok(contents)
    }

    fn kind(&self, path: &str) -> Result<Option<Kind>, careen_files::Error> {
        self.files.kind(path)
    }

    fn list(&self, folder: &str) -> Result<Arc<[Entry]>, careen_files::Error> {
        self.files.list(folder)
    }

    fn submodule(&self, folder: &str) -> Option<Submodule> {
        self.files.submodule(folder)
    }
}
