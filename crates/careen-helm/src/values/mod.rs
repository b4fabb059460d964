//! Decides which subcharts take part in a render, and what values each one sees.

mod coalesce;
mod enable;
mod import;
mod instance;
mod layered;
mod validate;

use careen_values::{Origins, SecretTexts};
use careen_yaml::Map;

use self::coalesce::{Nulls, coalesce};
pub(crate) use self::import::Link;
pub(crate) use self::instance::Instance;
pub use self::layered::{Mode, Stored};
use crate::{Chart, Error, Rules, Warning};

/// A chart whose subcharts are chosen and whose values are final: all that a render needs.
#[derive(Clone)]
pub struct Resolved {
    pub(crate) root: Instance,
    /// The root chart's `.Values`.
    pub values: Map,
    pub warnings: Vec<Warning>,
    /// Empty unless this was made from layers that remember origins.
    pub origins: Origins,
    /// All that was decrypted for these values.
    pub secrets: SecretTexts,
    /// Present if there is a `service` layer, and the values resolve without it.
    without_service: Option<Box<Resolved>>,
}

impl Resolved {
    /// Applies aliases, conditions, tags and imports, and lays `values` over the defaults, as helm does.
    pub fn new(chart: &Chart, values: &Map) -> Result<Self, Error> {
        let mut warnings = Vec::new();
        let root = choose(Instance::of(chart), values, &mut warnings)?;
        Self::combine(root, values, warnings)
    }

    pub(crate) fn rules(&self) -> &Rules {
        self.root.chart.rules()
    }

    /// The steps after subcharts are chosen.
    fn combine(mut root: Instance, values: &Map, mut warnings: Vec<Warning>) -> Result<Self, Error> {
        import::into_defaults(&mut root, &mut warnings)?;
        Self::finish(root, values, warnings)
    }

    /// The step after the defaults are final.
    fn finish(root: Instance, values: &Map, mut warnings: Vec<Warning>) -> Result<Self, Error> {
        let values = coalesce(&root, values, Nulls::Delete, &mut warnings)?;
        Ok(Self {
            root,
            values,
            warnings,
            origins: Origins::new(),
            secrets: SecretTexts::default(),
            without_service: None,
        })
    }
}

fn choose(mut root: Instance, values: &Map, warnings: &mut Vec<Warning>) -> Result<Instance, Error> {
    root.chart.check_installable()?;
    warnings.extend(root.chart.metadata().deprecated.then_some(Warning::Deprecated));
    enable::choose_subcharts(&mut root, values, warnings)?;
    Ok(root)
}
