//! An overlay, or a folder of manifests.

use careen_cluster::front_end::{Job, Render};
use careen_cluster::sources::Tree;
use careen_cluster::steps::kustomize::{self, Kustomize};
use careen_cluster::{Cause, Output};
use careen_go::path;
use careen_kustomize::{LoadRestriction, find_kustomization};
use careen_yaml::{Map, Value};

#[derive(Debug, PartialEq)]
pub(crate) struct FolderJob {
    tree: Tree,
    folder: String,
    namespace: String,
}

impl FolderJob {
    pub(crate) fn new(folder: &str, namespace: &str) -> Self {
        Self { tree: Tree::repository(), folder: folder.to_owned(), namespace: namespace.to_owned() }
    }
}

impl Job for FolderJob {
    fn render(&self, render: &mut Render<'_>) -> Result<Output, Cause> {
        let files = kustomize::open(&self.tree, render)?;
        let mut generated = None;
        if find_kustomization(&*files, &self.folder)?.is_none() {
            let is_manifest =
                |file: &str| matches!(path::ext(file), ".yaml" | ".yml" | ".json") && !file.contains("/.");
            let manifests = kustomize::resources_under(&*files, &self.folder, &is_manifest)?;
            if manifests.is_empty() {
                return Ok(Output::default());
            }
            let resources: Value = manifests.into_iter().map(Value::from).collect();
            generated = Some(Map::from_iter([("resources", resources)]).into());
        }
        let kustomize = Kustomize {
            tree: &self.tree,
            files: &*files,
            folder: &self.folder,
            kustomization: generated.as_ref(),
            load_restriction: LoadRestriction::None,
            allows_remote_bases: true,
            helm: None,
        };
        Ok(kustomize.build(render)?.into_output(&self.namespace, render.sources.renderer.front_end()))
    }

    fn manifests(&self) -> Option<&Tree> {
        Some(&self.tree)
    }
}
