//! Gives each cluster of a run the settings that the careen.toml files have for it.
//!
//! Files count from the root down to the entry folder, and in each file the tables after the keys at its top.

use std::any::Any;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use careen_argo::Argo;
use careen_cluster::{Renderer, Repository, Settings};
use careen_files::Kind;
use careen_flux::Flux;
use careen_go::path;
use careen_yaml::Value;

use super::clusters::RunCluster;
use super::supplied::SuppliedFile;
use super::{Error, Project, Warning};
use crate::checkout::relative;
use crate::config::{ClusterTable, Description, FILE_NAME};
use crate::{Baseline, Config};

/// Reads the files that configure a project, each once, from one state of the repository.
pub(super) struct Configurer<'p> {
    project: &'p Project,
    /// `None` is the working tree.
    state: Option<&'p Baseline>,
    /// The file at or above the project's folder, after those above it.
    main: Vec<Arc<Config>>,
    /// The file of each folder below the project's that has been looked into.
    below: HashMap<String, Option<Arc<Config>>>,
    supplied: HashMap<SuppliedFile, Vec<Value>>,
}

impl<'p> Configurer<'p> {
    /// It reads the baseline, if there is one, so that a change cannot alter how it is reviewed.
    pub(super) fn new(project: &'p Project) -> Self {
        let options = &project.options;
        Self::of_state(project, options.baseline.as_ref().or(options.head.as_ref()), options.config.as_ref())
    }

    fn of_state(project: &'p Project, state: Option<&'p Baseline>, config: Option<&Config>) -> Self {
        let main = config.into_iter().flat_map(|config| config.above.iter().chain([config]));
        let main = main.cloned().map(Arc::new).collect();
        Self { project, state, main, below: HashMap::new(), supplied: HashMap::new() }
    }

    /// What holds for the project as a whole, by which its clusters are found.
    pub(super) fn of_project(&mut self, settings: &Settings) -> Result<Description, Error> {
        self.describe(settings, &self.main.clone(), None)
    }

    /// Gives each of `clusters` its files, and a renderer of its own if they describe it apart from the others.
    pub(super) fn configure(
        &mut self,
        clusters: &mut [RunCluster],
        settings: &Settings,
    ) -> Result<(), Error> {
        // One for each group of clusters that can reuse each other's renders.
        let mut groups: Vec<Renderer> = Vec::from_iter(clusters.first().map(|first| first.renderer.clone()));
        for cluster in clusters {
            let entry = cluster.entry().to_owned();
            cluster.configs = self.configs_of(&entry)?;
            let has_table = |config: &Arc<Config>| self.tables_for(config, &entry).next().is_some();
            if cluster.configs.len() == self.main.len() && !self.main.iter().any(has_table) {
                continue;
            }
            let Description { settings, flux, argo } =
                self.describe(settings, &cluster.configs, Some(&entry))?;
            let found: &dyn Any = cluster.renderer.front_end();
            let described = if found.is::<Flux>() {
                cluster.renderer.with_front_end(Arc::new(flux))
            } else if let Some(found) = found.downcast_ref::<Argo>() {
                cluster.renderer.with_front_end(Arc::new(Argo { roots: found.roots.clone(), ..argo }))
            } else {
                cluster.renderer.clone()
            };
            cluster.renderer = described.for_cluster(settings, &mut groups);
        }
        Ok(())
    }

    /// The files that count for the cluster at `entry`, from the outermost.
    fn configs_of(&mut self, entry: &str) -> Result<Vec<Arc<Config>>, Error> {
        let mut configs = self.main.clone();
        let Some(checkout) = self.project.checkout().filter(|_| !self.has_own_file()) else {
            return Ok(configs);
        };
        let asked_for = checkout.root.join(&checkout.folder);
        for end in entry.match_indices('/').map(|(slash, _)| slash).chain([entry.len()]) {
            let folder = &entry[..end];
            let place = checkout.root.join(folder);
            if place == asked_for || !place.starts_with(&asked_for) {
                continue;
            }
            if !self.below.contains_key(folder) {
                self.below.insert(folder.to_owned(), Config::in_folder(&place, self.state)?.map(Arc::new));
            }
            configs.extend(self.below[folder].clone());
        }
        Ok(configs)
    }

    fn has_own_file(&self) -> bool {
        self.main.iter().any(|config| config.is_trusted)
    }

    /// The tables of `config` whose glob matches `entry` from the root, from the file's folder, or by its last step.
    fn tables_for<'c>(
        &self,
        config: &'c Config,
        entry: &str,
    ) -> impl Iterator<Item = &'c ClusterTable> + use<'c> {
        let mut names = vec![entry.to_owned(), path::base(entry).to_owned()];
        names.extend(relative(&self.project.root().join(entry), config.folder()));
        config.clusters.iter().filter(move |table| names.iter().any(|name| table.pattern.matches(name)))
    }

    /// The project's options with what `configs` say. Their tables count if there is an `entry`.
    fn describe(
        &mut self,
        settings: &Settings,
        configs: &[Arc<Config>],
        entry: Option<&str>,
    ) -> Result<Description, Error> {
        let options = &self.project.options;
        let fixed = options.fixed_keys();
        let is_fixed = |key: &str| fixed.iter().any(|own| own == key);
        let mut description = Description { settings: settings.clone(), ..options.description() };
        let mut files = Vec::new();
        for config in configs {
            // In the user's own file this key is a default for the flag, where any other list adds to that.
            let is_replaced = |key: &str| key == "supply" && config.is_trusted && is_fixed(key);
            let mut values = Vec::from_iter(config.defaults.iter().filter(|(key, _)| !is_replaced(key)));
            if let Some(entry) = entry {
                values.extend(self.tables_for(config, entry).flat_map(|table| &table.values));
            }
            for (key, texts) in values {
                if key == "supply" {
                    for text in texts.iter().filter(|text| *text != "-") {
                        files.push(self.project.supplied_file(config, text)?);
                    }
                } else if !is_fixed(key) {
                    description
                        .set(key, texts)
                        .map_err(|problem| config.invalid(format!("`{key}`: {problem}")))?;
                }
            }
        }
        files.extend(options.supply.iter().cloned().map(SuppliedFile::Own));

        let mut supplied = Vec::new();
        for file in files {
            if !self.supplied.contains_key(&file) {
                self.supplied.insert(file.clone(), self.project.objects_in(&file, self.state)?);
            }
            supplied.extend_from_slice(&self.supplied[&file]);
        }
        supplied.append(&mut description.settings.supplied);
        description.settings.supplied = latest_of_each(supplied);
        Ok(description)
    }

    /// The files that the change edits, and of which the base's copy has been read. The project's own careen.toml
    /// is not among them.
    pub(super) fn edited(&self) -> Vec<String> {
        let options = &self.project.options;
        let mut edited = BTreeSet::new();
        if options.baseline.is_none() {
            return Vec::new();
        }
        for (folder, old) in &self.below {
            let new = Config::in_folder(&self.project.root().join(folder), options.head.as_ref());
            if !new.is_ok_and(|new| new.as_ref() == old.as_deref()) {
                edited.insert(path::join(folder, FILE_NAME));
            }
        }
        for (file, old) in &self.supplied {
            // A pipe can be read only once.
            let name = match file {
                SuppliedFile::Reviewed { path, .. } => path.clone(),
                SuppliedFile::Own(file) if file.is_file() => file.display().to_string(),
                SuppliedFile::Own(_) => continue,
            };
            if !self.project.objects_in(file, options.head.as_ref()).is_ok_and(|new| new == *old) {
                edited.insert(name);
            }
        }
        edited.into_iter().collect()
    }

    /// Fails if the change leaves files that are refused, which would stop every later change.
    pub(super) fn check_head(project: &'p Project, clusters: &[RunCluster]) -> Result<(), Error> {
        let options = &project.options;
        let Some(checkout) = project.checkout() else { return Ok(()) };
        let config = match &options.config {
            Some(own) if own.is_trusted => Some(own.clone()),
            _ => Config::find(&checkout.root.join(&checkout.folder), options.head.as_ref())?,
        };
        let mut head = Self::of_state(project, options.head.as_ref(), config.as_ref());
        for entry in clusters.iter().filter_map(|cluster| cluster.pair.after.as_deref()) {
            let configs = head.configs_of(entry)?;
            head.describe(&Settings::default(), &configs, Some(entry))?;
        }
        Ok(())
    }

    /// A warning for each file and table that has no effect on `clusters`.
    pub(super) fn warnings(
        &self,
        clusters: &[RunCluster],
        head: &Repository,
        is_plain: bool,
    ) -> Vec<Warning> {
        let Some(checkout) = self.project.checkout() else { return Vec::new() };
        let mut warnings = Vec::new();
        let mut warn =
            |file: &Path, problem: String| warnings.push(Warning::Config { file: file.to_owned(), problem });
        let asked_for = checkout.root.join(&checkout.folder);
        let mut below = Vec::from_iter(self.below.values().flatten());
        below.sort_by_key(|config| &config.file);
        for config in &self.main {
            for (file, problem) in &config.unread_above {
                warn(file, format!("it is not read: {problem}"));
            }
        }
        for config in below.iter().filter(|config| !config.sources.is_empty()) {
            warn(&config.file, "its [sources] count only when --path is in its folder".to_owned());
        }
        let whole = self.main.iter().filter(|config| checkout.folder == "." || config.is_about(&asked_for));
        for config in whole.chain(below.iter().copied()) {
            let used =
                Vec::from_iter(clusters.iter().flat_map(|cluster| self.tables_for(config, cluster.entry())));
            for table in
                config.clusters.iter().filter(|table| !used.iter().any(|own| std::ptr::eq(*own, *table)))
            {
                warn(
                    &config.file,
                    format!("[clusters.{:?}] matches no entry folder", table.pattern.as_str()),
                );
            }
        }

        let mut found = BTreeSet::new();
        if !is_plain {
            find_files_under(head, &checkout.folder, &mut found);
        }
        let mut unread = BTreeSet::new();
        if self.has_own_file() {
            let above = Path::new(&checkout.folder)
                .ancestors()
                .map(|folder| careen_files::inside(&folder.to_string_lossy()));
            found.extend(
                above.filter(|folder| {
                    head.files().kind(&path::join(folder, FILE_NAME)) == Ok(Some(Kind::File))
                }),
            );
        } else {
            found.retain(|folder| *folder != checkout.folder && !self.below.contains_key(folder));
            // Such a file belongs to another repository, which lies inside this one.
            found.retain(|folder| !crate::config::names_own_folder_as_root(&**head.files(), folder));
        }
        unread.extend(
            found
                .iter()
                .map(|folder| PathBuf::from_iter(checkout.root.join(folder).join(FILE_NAME).components())),
        );
        let why =
            if self.has_own_file() { "--config names another" } else { "no entry folder is at or under it" };
        for file in unread.iter().filter(|file| self.main.iter().all(|config| config.file != **file)) {
            warn(file, format!("it is not read, since {why}"));
        }
        warnings
    }
}

/// Adds each folder at or under `folder` that has a careen.toml.
fn find_files_under(repository: &Repository, folder: &str, found: &mut BTreeSet<String>) {
    for entry in repository.files().list(folder).unwrap_or_default().iter() {
        if entry.kind == Kind::Folder && !entry.name.starts_with('.') {
            find_files_under(repository, &path::join(folder, &entry.name), found);
        } else if entry.name == FILE_NAME {
            found.insert(folder.to_owned());
        }
    }
}

/// `objects` without those that a later one of the same identity replaces.
fn latest_of_each(objects: Vec<Value>) -> Vec<Value> {
    let mut seen = BTreeSet::new();
    let is_latest = |object: &Value| seen.insert(careen_kube::Identity::of(object).to_id());
    let mut latest = Vec::from_iter(objects.into_iter().rev().filter(is_latest));
    latest.reverse();
    latest
}
