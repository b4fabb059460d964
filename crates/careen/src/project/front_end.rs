//! Decides whether a project is a Flux or an Argo CD repository or a plain folder, and finds its clusters.

use std::path::Path;
use std::sync::Arc;

use careen_cluster::front_end::Outcome;
use careen_cluster::{Renderer, Repository};
use careen_files::{Files, Host, Kind};
use careen_go::path;
use careen_kustomize::find_kustomization;
use careen_plain::{Plain, ValuesLayer};

use super::{Error, PlainOptions, Project, Values};
use crate::checkout::{real, relative};
use crate::{Checkout, CheckoutError, ClusterPair};

/// The starts of the API versions of Flux's producers. Its labels and annotations have no `v` after the slash.
const PRODUCER_APIS: [&str; 4] = [
    "kustomize.toolkit.fluxcd.io/v",
    "helm.toolkit.fluxcd.io/v",
    "fluxcd.controlplane.io/v",
    "source.extensions.fluxcd.io/v",
];

/// What the folder that was asked for is.
pub(super) enum Layout {
    /// A Flux repository or entry folder, with these clusters.
    Flux(Vec<ClusterPair>),
    Chart,
    /// An overlay, or a folder of manifests.
    Folder {
        /// Whether its kustomization brings in objects of Argo CD from elsewhere.
        yields_argo: bool,
    },
}

/// The states of the repository that a run looks at.
#[derive(Clone, Copy)]
pub(super) struct States<'a> {
    pub base: Option<&'a Repository>,
    pub head: &'a Repository,
}

impl<'a> States<'a> {
    pub(super) fn all(self) -> impl Iterator<Item = &'a Repository> {
        [self.head].into_iter().chain(self.base)
    }

    /// The one cluster of a plain folder.
    pub(super) fn plain_cluster(self, folder: &str) -> ClusterPair {
        let is_in_base = self.base.is_some_and(|base| base.files().kind(folder) == Ok(Some(Kind::Folder)));
        ClusterPair {
            name: None,
            before: is_in_base.then(|| folder.to_owned()),
            after: Some(folder.to_owned()),
        }
    }

    fn flux_clusters(self, checkout: &Checkout) -> Result<Vec<ClusterPair>, CheckoutError> {
        if let Some(base) = self.base {
            return checkout.cluster_pairs(base, self.head);
        }
        let clusters = checkout.clusters(self.head)?.into_iter();
        Ok(clusters
            .map(|cluster| ClusterPair { name: cluster.name, before: None, after: Some(cluster.entry) })
            .collect())
    }
}

impl Layout {
    /// The text of `scanned` is looked through. `flux` builds the folder in `states` where that does not settle the question.
    pub(super) fn of(
        checkout: &Checkout,
        scanned: States<'_>,
        states: States<'_>,
        flux: &Renderer,
    ) -> Result<Self, Error> {
        let folder = &*checkout.folder;
        let is_chart = states.head.files().kind(&path::join(folder, "Chart.yaml")) == Ok(Some(Kind::File));
        if is_chart && folder != "." {
            return Ok(Self::Chart);
        }
        let clusters = scanned.flux_clusters(checkout);
        if folder == "." {
            return Self::of_root(checkout, scanned, states, flux, clusters);
        }
        let clusters = clusters?;
        let is_own_entry = matches!(&clusters[..], [only] if only.after.as_deref() == Some(folder));
        if is_own_entry && let Some(plain) = plain_folder(folder, scanned, states, flux) {
            return Ok(plain);
        }
        Ok(Self::Flux(clusters))
    }

    fn of_root(
        checkout: &Checkout,
        scanned: States<'_>,
        states: States<'_>,
        flux: &Renderer,
        clusters: Result<Vec<ClusterPair>, CheckoutError>,
    ) -> Result<Self, Error> {
        let files = &**states.head.files();
        let is_chart = files.kind("Chart.yaml") == Ok(Some(Kind::File));
        let is_among_templates = |cluster: &ClusterPair| {
            cluster.after.iter().chain(&cluster.before).all(|entry| Path::new(entry).starts_with("templates"))
        };
        let had_no_cluster = || states.base.is_none_or(|base| checkout.clusters(base).is_err());
        match clusters {
            Ok(clusters) if is_chart && clusters.iter().all(is_among_templates) => Ok(Self::Chart),
            Ok(clusters) => Ok(Self::Flux(clusters)),
            Err(CheckoutError::NoCluster(_) | CheckoutError::Ambiguous(_)) if is_chart => Ok(Self::Chart),
            Err(CheckoutError::NoCluster(_))
                if has_manifests_at_top(files)
                    && had_no_cluster()
                    && let Some(plain) = plain_folder(".", scanned, states, flux) =>
            {
                Ok(plain)
            }
            Err(error) => Err(error.into()),
        }
    }
}

/// The layout of `folder` if it has manifests, and yields no Flux producer in any state.
fn plain_folder(folder: &str, scanned: States<'_>, states: States<'_>, flux: &Renderer) -> Option<Layout> {
    let mut search = Search::default();
    for state in scanned.all() {
        search.walk(&**state.files(), folder);
    }
    if !search.has_manifest || search.has_producer {
        return None;
    }
    let mut yields_argo = false;
    // A kustomization may bring in a producer from elsewhere.
    for output in states.all().filter_map(|state| built(folder, state, flux)) {
        if output.resources.iter().any(|resource| resource.key.kind.is_producer()) {
            return None;
        }
        yields_argo |=
            output.objects.iter().any(|object| careen_kube::group_of(&object.value) == "argoproj.io");
    }
    Some(Layout::Folder { yields_argo })
}

/// A look through the text of a folder, which ends at the first Flux producer.
#[derive(Default)]
struct Search {
    has_manifest: bool,
    has_producer: bool,
}

impl Search {
    fn walk(&mut self, files: &dyn Files, folder: &str) {
        let listing = files.list(folder).unwrap_or_default();
        let visible = || listing.iter().filter(|entry| !entry.name.starts_with('.'));
        for file in visible().filter(|entry| entry.kind == Kind::File && is_manifest_name(&entry.name)) {
            if self.has_producer {
                return;
            }
            let contents = files.read(&path::join(folder, &file.name)).unwrap_or_default();
            self.has_manifest = true;
            self.has_producer = PRODUCER_APIS.iter().any(|api| mentions(&contents, api));
        }
        for child in visible().filter(|entry| entry.kind == Kind::Folder) {
            if !self.has_producer {
                self.walk(files, &path::join(folder, &child.name));
            }
        }
    }
}

/// What Flux would build of `folder`, unless that fails.
fn built(folder: &str, state: &Repository, flux: &Renderer) -> Option<Arc<careen_cluster::Output>> {
    let job = flux.front_end().entry_job(folder);
    let outcome = flux.pool().ok()?.install(|| Outcome::render(Ok(job), flux, state, Default::default()));
    outcome.lenient_result().ok().cloned()
}

fn has_manifests_at_top(files: &dyn Files) -> bool {
    if matches!(find_kustomization(files, "."), Ok(Some(_))) {
        return true;
    }
    let is_manifest = |name: &str| {
        !name.starts_with('.')
            && is_manifest_name(name)
            && files.read(name).is_ok_and(|text| mentions(&text, "apiVersion") && mentions(&text, "metadata"))
    };
    files.list(".").unwrap_or_default().iter().any(|entry| is_manifest(&entry.name))
}

fn is_manifest_name(name: &str) -> bool {
    name == "Kustomization" || matches!(path::ext(name), ".yaml" | ".yml" | ".json")
}

fn mentions(contents: &[u8], text: &str) -> bool {
    memchr::memmem::find(contents, text.as_bytes()).is_some()
}

impl Project {
    /// The plain front end, with the files of values found in `head` or on this machine.
    pub(super) fn plain(&self, head: &Repository) -> Result<Plain, Error> {
        let PlainOptions { namespace, release_name, values } = &self.options.plain;
        let mut layers = Vec::new();
        for values in values {
            layers.push(match values.clone() {
                Values::File(file) => self.values_file(&file, head).map_err(Error::Values)?,
                Values::Text { name, contents } => ValuesLayer::Text { name, contents },
                Values::Set { syntax, text } => ValuesLayer::Set(syntax, text),
            });
        }
        let namespace = namespace.as_deref().unwrap_or_default().into();
        Ok(Plain { namespace, release_name: release_name.clone(), values: layers })
    }

    /// A file that git ignores is in no revision, so it is read as one from elsewhere is.
    fn values_file(&self, file: &Path, head: &Repository) -> Result<ValuesLayer, careen_files::Error> {
        let name = file.to_string_lossy().into_owned();
        let place = real(file).ok().or_else(|| std::path::absolute(file).ok());
        if let (Some(checkout), Some(place)) = (self.checkout(), place)
            && let Some(inside) = relative(&place, &checkout.root)
            && head.files().kind(&inside) == Ok(Some(Kind::File))
        {
            return Ok(ValuesLayer::File(inside));
        }
        Ok(ValuesLayer::Text { contents: Host.read(&name)?, name })
    }
}
