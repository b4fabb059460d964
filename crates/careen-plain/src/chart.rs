//! A chart, with the values that `helm` would be given.

use careen_cluster::front_end::PlanContext;
use careen_cluster::sources::{ChartPlan, Opener, Package, Tree, read_map};
use careen_cluster::steps::helm::{HelmJob, Merged, ValuesPlan};
use careen_cluster::{Cause, PlanError, Renderer, Repository, Resource, ValuesSource};
use careen_files::Contents;
use careen_go::path;
use careen_values::{SetFlag, ValuesFormat, apply_set, merge};
use careen_yaml::{Map, Value};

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
pub(crate) fn plan(plain: &Plain, chart: &Resource, context: PlanContext<'_>) -> Result<HelmJob, PlanError> {
    let PlanContext { repository, settings, .. } = context;
    let folder = chart.info.path.to_string();
    let format = settings.helm_version.clone().unwrap_or_default().rules().values_format;
    let values = Values::read(&plain.values, format, repository).map_err(|cause| PlanError::of(&cause))?;
    // A Chart.yaml that cannot be read fails the render, with a better message.
    let file = repository.files().read(&path::join(&folder, "Chart.yaml")).unwrap_or_default();
    let declared = Value::Map(read_map("Chart.yaml", &file).unwrap_or_default());
    let field = |name: &str| declared[name].as_str().unwrap_or_default().to_owned();

    let package = Package::new(Tree::repository(), Some(folder));
    let plan = ChartPlan::new(&chart.key, field("name"), field("version"), package);
    let name = plain.release_name.clone().unwrap_or_else(|| field("name"));
    Ok(HelmJob::new(&chart.key, name, plain.namespace().to_owned(), plan, values, settings))
}

impl Values {
    fn read(layers: &[ValuesLayer], format: ValuesFormat, repository: &Repository) -> Result<Self, Cause> {
        let mut values = Self::default();
        for layer in layers {
            match layer {
                ValuesLayer::File(path) if repository.files().kind(path)?.is_none() => {}
                ValuesLayer::File(path) => {
                    values.add_file(path, repository.files().read(path)?, format)?;
                    values.files.push(path.clone());
                }
                ValuesLayer::Text { name, contents } => values.add_file(name, contents.clone(), format)?,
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

    fn add_file(&mut self, name: &str, contents: Contents, format: ValuesFormat) -> Result<(), Cause> {
        let document = format.read(&contents).map_err(|error| Cause::Refused(format!("{name}: {error}")))?;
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
