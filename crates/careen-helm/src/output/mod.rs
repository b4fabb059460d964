//! What a render yields: its documents, checked and in helm's order.

mod manifest;
mod order;
mod split;
mod stream;

use std::sync::Arc;

use careen_files::Contents;
use careen_go::path;
use careen_template::Consulted;

pub(crate) use self::manifest::Documents;
pub use self::manifest::{HookEvent, Manifest, RenderedFile};
pub(crate) use self::split::split;
pub use self::stream::{Document, Selection};
use crate::chart::Parts;
use crate::engine::Usage;
use crate::values::Instance;
use crate::{ApiQuestions, Error, ManifestError, Resolved, Rules, Warning};

pub struct Rendered {
    pub manifests: Vec<Manifest>,
    pub hooks: Vec<Manifest>,
    pub warnings: Vec<Warning>,
    /// Whether randomness, the clock or DNS went into the result.
    pub consulted: Consulted,
    pub api_questions: ApiQuestions,
    rules: Rules,
    /// Each chart that took part, with its path.
    charts: Vec<(String, Arc<Parts>)>,
}

/// A file of a `crds/` folder, whole and untemplated.
#[derive(Debug, Clone)]
pub struct Crd {
    pub source: String,
    pub contents: Contents,
}

impl Rendered {
    pub(crate) fn assemble(
        resolved: &Resolved,
        mut printed: Vec<Documents>,
        usage: Usage,
    ) -> Result<Self, Error> {
        printed.sort_by(|a, b| a.file.source.cmp(&b.file.source));
        if let Some((file, (first_line, problem))) =
            printed.iter().find_map(|found| Some((found.file.clone(), found.fault.clone()?)))
        {
            let all_files = printed.into_iter().map(|found| found.file).collect();
            return Err(Error::Manifest(Box::new(ManifestError { file, first_line, problem, all_files })));
        }
        let mut warnings = resolved.warnings.clone();
        warnings.extend(printed.iter_mut().flat_map(|found| found.warnings.drain(..)));
        let mut all: Vec<_> = printed.into_iter().flat_map(|found| found.manifests).collect();
        all.sort_by_cached_key(|manifest| {
            (order::rank(&manifest.kind, resolved.rules()), manifest.kind.clone())
        });
        let (manifests, hooks) = all.into_iter().partition(|manifest| manifest.events.is_empty());

        let mut charts = Vec::new();
        list_charts(&resolved.root, resolved.root.name.to_string(), &mut charts);
        Ok(Self {
            manifests,
            hooks,
            warnings,
            consulted: usage.consulted,
            api_questions: usage.api_questions,
            rules: *resolved.rules(),
            charts,
        })
    }

    /// Reads the `crds/` of the chart, then those of its enabled subcharts.
    pub fn crds(&self) -> Result<Vec<Crd>, Error> {
        let is_manifest = |file: &String| {
            [".yaml", ".yml", ".json"].iter().any(|known| known.eq_ignore_ascii_case(path::ext(file)))
        };
        let mut crds = Vec::new();
        for (chart, parts) in &self.charts {
            for file in parts.folder.walk("crds")?.into_iter().filter(is_manifest) {
                crds.push(Crd {
                    source: format!("{chart}/{file}"),
                    contents: parts.folder.read_listed(&file)?,
                });
            }
        }
        Ok(crds)
    }
}

fn list_charts(instance: &Instance, path: String, charts: &mut Vec<(String, Arc<Parts>)>) {
    charts.push((path.clone(), Arc::clone(&instance.chart.parts)));
    for child in &instance.children {
        list_charts(child, format!("{path}/charts/{}", child.name), charts);
    }
}

impl std::fmt::Debug for Rendered {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.manifests.iter().chain(&self.hooks)).finish()
    }
}
