//! A chart, with the values that `helm` would be given.

use careen_cluster::sources::{ChartPlan, Opener, Package, Tree, read_map};
use careen_cluster::steps::helm::{HelmJob, Merged, ValuesPlan};
use careen_cluster::{Cause, PlanError, Renderer, Repository, Resource, ValuesSource};
use careen_files::Contents;
use careen_go::path;
use careen_values::{SetFlag, apply_set, merge, read_values};
use careen_yaml::Map;

use crate::Plain;

/// One source of a chart's values.
#[derive(Debug, Clone, PartialEq)]
pub enum ValuesLayer {
    /// The file at this path of the repository. Each side of a diff has its own, and the base may have none.
    File(String),
    /// A file from elsewhere, which is the same on both sides.
    Text {
        /// What to call it.
        name: String,
        /// What it holds.
        contents: Contents,
    },
    /// The text of a flag such as `--set`.
    Set(SetFlag, String),
}

#[derive(Debug, Default, PartialEq)]
struct Values {
    merged: Map,
    layers: Vec<(ValuesSource, Map)>,
    /// The paths of the repository that they were read from.
    files: Vec<String>,
}

/// The job of a first install.
pub(crate) fn plan(plain: &Plain, chart: &Resource, repository: &Repository) -> Result<HelmJob, PlanError> {
    let folder = chart.info.path.to_string();
    let values = Values::read(&plain.values, repository).map_err(|cause| PlanError::of(&cause))?;
    // A Chart.yaml that cannot be read fails the render, with a better message.
    let declared = repository.files().read(&path::join(&folder, "Chart.yaml")).unwrap_or_default();
    let declared = read_map("Chart.yaml", &declared).unwrap_or_default();
    let field =
        |name: &str| declared.get(name).and_then(|value| value.as_str()).unwrap_or_default().to_owned();

    let package = Package { tree: Tree::repository(), path: Some(folder), repositories: Vec::new() };
    let plan = ChartPlan::new(&chart.key, field("name"), field("version"), package);
    let name = plain.release_name.clone().unwrap_or_else(|| field("name"));
    Ok(HelmJob::new(&chart.key, name, plain.namespace().to_owned(), plan, values))
}

impl Values {
    fn read(layers: &[ValuesLayer], repository: &Repository) -> Result<Self, Cause> {
        let mut values = Self::default();
        for layer in layers {
            match layer {
                ValuesLayer::File(path) if repository.files().kind(path)?.is_none() => {}
                ValuesLayer::File(path) => {
                    values.add_file(path, repository.files().read(path)?)?;
                    values.files.push(path.clone());
                }
                ValuesLayer::Text { name, contents } => values.add_file(name, contents.clone())?,
                ValuesLayer::Set(flag, text) => {
                    let mut alone = Map::new();
                    for target in [&mut values.merged, &mut alone] {
                        let applied = apply_set(target, *flag, text);
                        applied.map_err(|error| Cause::Refused(format!("{}: {error}", flag.name())))?;
                    }
                    values.layers.push((ValuesSource::Flag(flag.name()), alone));
                }
            }
        }
        Ok(values)
    }

    fn add_file(&mut self, name: &str, contents: Contents) -> Result<(), Cause> {
        let document = read_values(&contents).map_err(|error| Cause::Refused(format!("{name}: {error}")))?;
        merge(&mut self.merged, &document);
        self.layers.push((ValuesSource::File { name: name.to_owned(), contents }, document));
        Ok(())
    }
}

impl ValuesPlan for Values {
    fn merged(&self, _renderer: &Renderer) -> Result<Merged, Cause> {
        Ok(Merged { values: self.merged.clone(), is_partly_unknown: false })
    }

    fn layers(&self, _renderer: &Renderer) -> Result<Vec<(ValuesSource, Map)>, Cause> {
        Ok(self.layers.clone())
    }

    fn record_reads(&self, sources: &mut Opener<'_>) -> Result<(), Cause> {
        let files = sources.open(&Tree::repository())?;
        for path in &self.files {
            files.read(path)?;
        }
        Ok(())
    }
}
