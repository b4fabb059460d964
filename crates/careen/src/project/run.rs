//! One call of a project: its renderer, the states that it reads, and its share of the clusters.

use std::collections::BTreeSet;
use std::sync::Arc;

use careen_cluster::front_end::FrontEnd;
use careen_cluster::{
    Build, Comparison, Depth, Renderer, Repository, Selection, Settings, Settled, Shard, State,
};

use super::clusters::{Found, RunCluster};
use super::configured::Configurer;
use super::front_end::States;
use super::{ClusterFailures, Error, Failures, Project, Warning, unmatched, unused_sources};
use crate::{Checkout, ClusterPair};

pub(super) struct Run<'p> {
    pub project: &'p Project,
    /// What the clusters' renderers share. Only those know how to read a cluster.
    pub renderer: Renderer,
    /// What there is to say of how the clusters were found.
    pub warnings: Vec<Warning>,
    /// The careen.toml files of clusters, and the supplied files, that the change edits. The base's copies are used.
    pub edited: Vec<String>,
    pub head: Repository,
    /// The baseline, if only what differs from it is covered.
    pub base: Option<Repository>,
    pub clusters: Vec<RunCluster>,
    pub is_plain: bool,
    /// The selection, without its shard.
    pub selection: Selection,
    /// This run's part of all the clusters.
    pub shard: Shard,
}

/// What a run is asked to cover.
pub(super) struct Scope<'a> {
    pub settings: Settings,
    pub selection: &'a Selection,
    /// Whether the project's baseline counts, if it has one.
    pub uses_baseline: bool,
}

/// Which answers about remote sources a run works on.
#[derive(PartialEq)]
enum Sources {
    /// An earlier run's, where there are any.
    Provisional,
    Current,
}

/// A cluster that a run has a part of.
#[derive(Clone, Copy)]
pub(super) struct Share<'r> {
    pub cluster: &'r ClusterPair,
    /// Its position among the run's clusters.
    pub position: usize,
    pub renderer: &'r Renderer,
    /// The part of its producers.
    pub shard: Shard,
}

/// The two sides of one cluster.
pub(super) struct Compared<'r> {
    pub share: Share<'r>,
    pub comparison: Comparison,
    /// Before and after, if both settled.
    pub sides: Option<[Settled<'r>; 2]>,
}

/// What [`Run::review`] needs to know of a cluster, once its objects are gone.
#[derive(Clone)]
pub(super) struct Rendered {
    pub cluster: Option<String>,
    /// They are not masked yet.
    pub warnings: Vec<careen_cluster::Warning>,
    pub has_failures: bool,
    /// Whether the selection matches any of its producers.
    pub has_selected: bool,
}

impl Project {
    /// Does `work` in a new run. Whatever it gives counts only if the run was not cancelled.
    ///
    /// It is first done on the charts in the cache, while their servers are asked about them. If one has moved, that
    /// result is dropped and `work` is done again, so it must show nothing before `Renderer::confirm_sources` agrees.
    pub(super) fn run<T>(
        &self,
        scope: Scope<'_>,
        work: impl Fn(&Run<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let first = Run::start(self, &scope, Sources::Provisional)?;
        let mut result = work(&first);
        first.renderer.keep_renders();
        if first.renderer.confirm_sources() {
            self.dispose(first);
        } else {
            drop((result, first));
            let second = Run::start(self, &scope, Sources::Current)?;
            result = work(&second);
            second.renderer.keep_renders();
            self.dispose(second);
        }
        if self.options.cancel.as_ref().is_some_and(|cancel| cancel.is_cancelled()) {
            return Err(Error::Cancelled);
        }
        result
    }

    /// Frees `value`, unless the process is about to end. Freeing a run's trees takes as long as printing them.
    pub(super) fn dispose<T>(&self, value: T) {
        if self.options.skips_freeing {
            std::mem::forget(value);
        }
    }

    fn renderer(&self, front_end: Arc<dyn FrontEnd>, settings: Settings) -> Result<Renderer, Error> {
        let options = &self.options;
        let mut renderer = Renderer::new(front_end, settings).map_err(Error::system)?;
        renderer = renderer.with_store(options.store.clone());
        if let Some(cancel) = &options.cancel {
            renderer = renderer.with_cancel(cancel.clone());
        }
        if let Some(resolver) = &options.resolver {
            renderer = renderer.with_resolver(Arc::clone(resolver));
        }
        if let Some(caches) = &options.caches {
            let root = self.checkout().map(|checkout| checkout.root.to_string_lossy()).unwrap_or_default();
            renderer = renderer.with_caches(caches, &format!("{root}/{}", self.folder()));
        }
        Ok(renderer)
    }
}

impl<'p> Run<'p> {
    fn start(project: &'p Project, scope: &Scope<'_>, sources: Sources) -> Result<Self, Error> {
        let head = project.head();
        let mut base = if scope.uses_baseline { project.checkout().and_then(Checkout::base) } else { None };
        let states = States { base: base.as_ref(), head: &head };
        let mut configurer = Configurer::new(project);
        let whole = configurer.of_project(&scope.settings)?;
        // Only this front end says which parts of a supplied Secret are public, and all share what is secret.
        let mut renderer = project.renderer(Arc::new(whole.argo.clone()), whole.settings.clone())?;
        if sources == Sources::Provisional {
            renderer = renderer.provisional();
        }
        let Found { mut clusters, is_plain, mut warnings } =
            project.find_clusters(states, &renderer, &whole)?;
        configurer.configure(&mut clusters, &scope.settings)?;
        warnings.extend(configurer.warnings(&clusters, &head, is_plain));
        let mut selection = Selection { shard: Shard::default(), ..scope.selection.clone() };
        if is_plain {
            // A namespace says where a plain folder goes, and has nothing to choose among.
            selection.namespace = None;
            if base.is_some() {
                base = project.checkout().and_then(|checkout| checkout.base_from_part(&head)).or(base);
            }
            for cluster in &mut clusters {
                cluster.pair = States { base: base.as_ref(), head: &head }.plain_cluster(project.folder());
            }
        }
        Ok(Self {
            warnings,
            edited: configurer.edited(),
            project,
            renderer,
            head,
            base,
            clusters,
            is_plain,
            selection,
            shard: scope.selection.shard,
        })
    }

    pub(super) fn shares(&self) -> Vec<Share<'_>> {
        let mut shares = Vec::new();
        for (position, cluster) in self.clusters.iter().enumerate() {
            if let Some(shard) = self.shard.of_cluster(position, self.clusters.len()) {
                shares.push(Share { cluster: &cluster.pair, position, renderer: &cluster.renderer, shard });
            }
        }
        shares
    }

    /// Compares a cluster with its state in `base`.
    pub(super) fn compare<'r>(
        &'r self,
        share: Share<'r>,
        base: &'r Repository,
        depth: Depth,
    ) -> Compared<'r> {
        let before = share.cluster.before.as_deref().map(|entry| State { repository: base, entry });
        let after = share.cluster.after.as_deref().map(|entry| State { repository: &self.head, entry });
        let (comparison, sides) = share.renderer.compare_to_depth(before, after, &self.selection, depth);
        Compared { share, comparison, sides }
    }

    /// The warnings about what was rendered. It fails if the selection has a name that nothing has.
    pub(super) fn review<'a>(
        &self,
        clusters: impl Iterator<Item = &'a Rendered>,
    ) -> Result<Vec<Warning>, Error> {
        let mut warnings = self.warnings.clone();
        let mut caveats = BTreeSet::new();
        for settings in self.clusters.iter().map(|cluster| cluster.renderer.settings()) {
            let versions = settings.helm_version.iter().chain(&settings.base.helm_version);
            caveats.extend(versions.filter_map(|helm| helm.caveat()));
        }
        warnings.extend(caveats.into_iter().map(|message| Warning::Render { cluster: None, message }));
        let mut has_failures = false;
        let mut has_selected = false;
        for rendered in clusters {
            for warning in &rendered.warnings {
                let message = self.mask(&warning.to_string());
                warnings.push(Warning::Render { cluster: rendered.cluster.clone(), message });
            }
            has_failures |= rendered.has_failures;
            has_selected |= rendered.has_selected;
        }
        // What is missed may lie under a failed producer, or in another shard.
        let has_seen_all = !has_failures && self.shard == Shard::default();
        if self.renderer.has_failed_to_fetch() || (has_seen_all && unused_sources::covers_everything(self)) {
            warnings.extend(unused_sources::find(self));
        }
        if has_selected || !has_seen_all {
            return Ok(warnings);
        }
        // Only a name is an error, as a workflow may loop over namespaces.
        let unmatched = unmatched::find(self);
        if self.selection.name.is_some() {
            return Err(Error::NoSuchProducer { unmatched: Box::new(unmatched), warnings });
        }
        if unmatched.suggestion.is_some() || !self.selection.labels.is_empty() {
            warnings.push(Warning::NothingSelected(unmatched));
        }
        Ok(warnings)
    }

    /// A warning for each file whose edit does not count yet.
    pub(super) fn warnings_of_edits(&self) -> Vec<Warning> {
        let own = self.project.is_config_edited().then_some(crate::config::FILE_NAME);
        let warning = |file: &str| Warning::Config {
            file: file.into(),
            problem: "it was edited, and the base's copy counts until that is merged".to_owned(),
        };
        own.into_iter().chain(self.edited.iter().map(String::as_str)).map(warning).collect()
    }

    pub(super) fn failures(&self, clusters: Vec<ClusterFailures>) -> Failures {
        Failures::new(clusters, &self.renderer.secrets)
    }

    pub(super) fn mask(&self, text: &str) -> String {
        self.renderer.secrets().mask(text)
    }
}

impl Rendered {
    pub(super) fn of(share: Share<'_>, build: &Build, has_selected: bool) -> Self {
        Self {
            cluster: share.cluster.name.clone(),
            warnings: build.warnings.clone(),
            has_failures: !build.failures.is_empty(),
            has_selected,
        }
    }
}

impl Compared<'_> {
    pub(super) fn rendered(&self) -> Rendered {
        Rendered::of(self.share, &self.comparison.after, self.comparison.has_selected)
    }
}
