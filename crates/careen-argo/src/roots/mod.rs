//! The roots of an installation: what a person or an installer applies, from which Argo CD reaches all else.

mod candidates;
mod discover;
mod made_up;

use std::collections::BTreeMap;
use std::sync::Arc;

use careen_cluster::front_end::{Job, Render};
use careen_cluster::sources::Tree;
use careen_cluster::steps::kustomize::{self, HelmCharts, Kustomize};
use careen_cluster::{Cause, Key, Object, Output};
use careen_files::{Files, Kind};
use careen_go::path;
use careen_kube::Identity;
use careen_kustomize::{LoadRestriction, find_kustomization};
use careen_yaml::Map;

pub use self::discover::{Discovery, FoundInstallation, Search};
pub(crate) use self::made_up::is_made_up;
use crate::application::{read_manifests, without_lists};
use crate::kind;

/// The namespace that Argo CD runs in, where nothing shows another.
const USUAL_HOME: &str = "argocd";

/// Something that is applied by hand.
#[derive(Debug, Clone, PartialEq)]
pub enum Root {
    /// A file, an overlay, or the files directly in a folder.
    Manifests(String),
    /// A chart of Applications that no file of the repository names. An Application is made up for it.
    Chart {
        /// The chart's folder.
        folder: String,
        /// Its files of values, from the repository's root.
        values_files: Vec<String>,
        /// The values over those.
        values: Map,
    },
    /// A file of values for the argocd-apps chart.
    AppsValues(String),
}

impl Root {
    /// The file or folder by which it is known.
    pub fn path(&self) -> &str {
        match self {
            Self::Manifests(path) | Self::AppsValues(path) => path,
            Self::Chart { folder, values_files, .. } => values_files.last().unwrap_or(folder),
        }
    }
}

/// The job that renders the roots of one installation.
#[derive(Debug, PartialEq)]
pub(crate) struct RootsJob {
    tree: Tree,
    roots: Vec<Root>,
    /// Whether a root may be one that only the other side of a comparison has.
    may_be_absent: bool,
}

impl RootsJob {
    pub(crate) fn new(roots: Vec<Root>, may_be_absent: bool) -> Self {
        Self { tree: Tree::with_links(careen_cluster::sources::Origin::working_tree()), roots, may_be_absent }
    }

    fn manifests_at(
        &self,
        place: &str,
        files: &Arc<dyn Files>,
        render: &mut Render<'_>,
    ) -> Result<Vec<Object>, Cause> {
        if files.kind(place)? == Some(Kind::File) {
            return read_manifests(place, &files.read(place)?);
        }
        if find_kustomization(&**files, place)?.is_some() {
            let settings = &render.sources.renderer.settings;
            let charts = HelmCharts {
                producer: &Key::new(kind::ROOT, "", place),
                files,
                helm_version: &settings.helm_version.clone().unwrap_or_default(),
                kube_version: settings.kube_version.clone(),
                api_versions: &[],
                draws_anew: false,
            };
            let build = Kustomize {
                tree: &self.tree,
                files: &**files,
                folder: place,
                kustomization: None,
                load_restriction: LoadRestriction::None,
                allows_remote_bases: true,
                helm: Some(&charts),
            };
            return Ok(build.build(render)?.objects);
        }
        let mut objects = Vec::new();
        for entry in files.list(place)?.iter() {
            if entry.kind == Kind::File && matches!(path::ext(&entry.name), ".yaml" | ".yml" | ".json") {
                let file = path::join(place, &entry.name);
                objects.extend(read_manifests(&file, &files.read(&file)?)?);
            }
        }
        Ok(objects)
    }
}

impl Job for RootsJob {
    fn render(&self, render: &mut Render<'_>) -> Result<Output, Cause> {
        let files = kustomize::open(&self.tree, render)?;
        let mut objects = Vec::new();
        for root in &self.roots {
            if self.may_be_absent && files.kind(root.path())?.is_none() {
                continue;
            }
            match root {
                Root::Manifests(place) => objects.extend(self.manifests_at(place, &files, render)?),
                Root::Chart { folder, values_files, values } => {
                    objects.push(made_up::application_for_chart(root.path(), folder, values_files, values));
                }
                Root::AppsValues(file) => objects.extend(made_up::objects_in_values(file, &*files)?),
            }
        }
        let objects = without_lists(objects);
        let renderer = render.sources.renderer;
        let home = home_of(&objects, &renderer.settings.supplied).to_owned();
        Ok(Output::new(objects, &home, renderer.front_end()))
    }

    fn manifests(&self) -> Option<&Tree> {
        Some(&self.tree)
    }
}

/// The namespace that Argo CD runs in: that of its settings, or else that of most of the roots.
fn home_of<'o>(objects: &'o [Object], supplied: &'o [careen_yaml::Value]) -> &'o str {
    let values = objects.iter().map(|object| &object.value);
    let has_namespace = |identity: &Identity<'_>| !identity.namespace.is_empty();
    let mut all = values.clone().chain(supplied).map(Identity::of).filter(has_namespace);
    if let Some(settings) =
        all.find(|object| object.is("", "ConfigMap") && object.name.starts_with("argocd-cm"))
    {
        return settings.namespace;
    }
    let own = Vec::from_iter(
        values.map(Identity::of).filter(has_namespace).filter(|object| object.group == "argoproj.io"),
    );
    // Projects lie only there, and Applications may lie elsewhere.
    let project = own.iter().find(|object| object.kind == kind::APP_PROJECT.name());
    let namespace = project.map(|project| project.namespace);
    namespace.or_else(|| commonest(own.iter().map(|object| object.namespace))).unwrap_or(USUAL_HOME)
}

/// The namespace that occurs most often. The usual one wins a tie.
pub(crate) fn commonest<'n>(namespaces: impl Iterator<Item = &'n str>) -> Option<&'n str> {
    let mut counts = BTreeMap::<&str, usize>::new();
    for namespace in namespaces {
        *counts.entry(namespace).or_default() += 1;
    }
    let most = counts.into_iter().max_by_key(|(namespace, count)| (*count, *namespace == USUAL_HOME));
    most.map(|(namespace, _)| namespace)
}
