//! Resolves a chart against layers rather than one tree, with origins if the layers remember them.

mod defaults;
mod transfers;

use careen_values::{
    Layer, Layers, Marks, Origins, Path, Report, SecretError, SecretKey, SecretTexts, Stack, merge,
};
use careen_yaml::Map;

use super::{Instance, Resolved, choose, enable};
use crate::{Chart, Error, Warning};

const SECRET_FILE: &str = "secret-values.yaml";

#[derive(Clone, Copy)]
pub enum Mode<'a> {
    /// The layers are merged and handed to helm's algorithm.
    Plain,
    /// Exports and imports run inside each layer, and then the layers merge, as in nelm.
    Layered {
        /// Asked only if a chart has a secret-values.yaml. With `None`, those files are not read.
        secret_key: Option<&'a dyn Fn() -> Result<SecretKey, SecretError>>,
    },
}

/// What a deploy tool would store with a release.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stored {
    /// The user's values with their exports, less the `service` layer.
    Config,
    /// The root chart's defaults after exports and imports, less all secret files.
    Chart,
}

impl Resolved {
    /// ```
    /// # use std::sync::Arc;
    /// # use careen_helm::{Chart, Mode, Resolved, Stored};
    /// # use careen_values::{Layers, Path, read_values};
    /// let files: careen_files::Memory = [
    ///     ("Chart.yaml", "{name: shop, version: 1.0.0, dependencies: [{name: web, version: 1.0.0, export-values: [{parent: repo, child: image}]}]}"),
    ///     ("charts/web/Chart.yaml", "{name: web, version: 1.0.0}"),
    /// ]
    /// .into_iter()
    /// .collect();
    /// let chart = Chart::load(Arc::new(files), ".")?;
    /// let mut layers = Layers::with_origins();
    /// layers.add_values("site.yaml", b"repo: mirror")?;
    /// let mode = Mode::Layered { secret_key: None };
    ///
    /// let resolved = Resolved::from_layers(&chart, &layers, mode)?;
    /// assert_eq!(Path::parse(".web.image")?.get(&resolved.values), Some("mirror".into()));
    /// assert_eq!(resolved.origins[&Path::parse(".web.image")?].from, Some(Path::parse(".repo")?));
    /// let (config, _) = Stored::Config.of(&chart, &layers, mode)?;
    /// assert_eq!(config, read_values(b"{repo: mirror, web: {image: mirror}}")?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn from_layers(chart: &Chart, layers: &Layers, mode: Mode) -> Result<Self, Error> {
        let inputs = Inputs::new(chart, layers, mode)?;
        let (mut resolved, _) = inputs.resolve(layers.stack())?;
        resolved.origins = inputs.origins(layers, |twin, _| twin.values)?;
        resolved.secrets = inputs.secrets;
        resolved.without_service = layers
            .without_service()
            .and_then(|rest| Self::from_layers(chart, &rest, mode).ok())
            .map(Box::new);
        Ok(resolved)
    }
}

impl Stored {
    /// The stored tree, with its origins if the layers remember them.
    pub fn of(self, chart: &Chart, layers: &Layers, mode: Mode) -> Result<(Map, Origins), Error> {
        let mut inputs = Inputs::new(chart, layers, mode)?;
        inputs.root.try_visit(&Path::default(), &mut |instance, _| {
            (instance.defaults, instance.secret_defaults) = (instance.chart.defaults().clone(), Map::new());
            Ok::<_, Error>(())
        })?;
        let pick =
            |resolved: Resolved, config| if self == Self::Config { config } else { resolved.root.defaults };
        let (resolved, config) = inputs.resolve(layers.stack())?;
        Ok((pick(resolved, config), inputs.origins(layers, pick)?))
    }
}

/// The chart's side, once subcharts are chosen. Nothing after that depends on what a leaf holds,
/// so the same steps can run on marks.
struct Inputs {
    root: Instance,
    /// The root's secret-values.yaml. `None` in plain mode.
    chart_secret: Option<Map>,
    secrets: SecretTexts,
    warnings: Vec<Warning>,
}

impl Inputs {
    fn new(chart: &Chart, layers: &Layers, mode: Mode) -> Result<Self, Error> {
        let (mut root, mut secrets, mut warnings) =
            (Instance::of(chart), layers.secrets().clone(), Vec::new());
        let Mode::Layered { secret_key } = mode else {
            warnings.extend(transfers::has_exports(&root).then_some(Warning::ExportsIgnored));
            let root = choose(root, &layers.merged()?, &mut warnings)?;
            return Ok(Self { root, chart_secret: None, secrets, warnings });
        };
        let mut chart_secret = Map::new();
        root.try_visit(&Path::default(), &mut |instance, place| {
            let folder = &instance.chart.parts.folder;
            let Some(key) = secret_key else { return Ok(()) };
            let Some(file) = folder.read(SECRET_FILE)? else { return Ok(()) };
            let decrypted = key().and_then(|key| key.decrypt(&file, &mut secrets));
            let decrypted =
                decrypted.map_err(|error| Error::SecretFile { path: folder.shown(SECRET_FILE), error })?;
            if place.is_root() {
                chart_secret = decrypted;
            } else {
                merge(&mut instance.defaults, &decrypted);
                instance.secret_defaults = decrypted;
            }
            Ok::<_, Error>(())
        })?;

        // Conditions see what the layers would export if every subchart were on.
        let mut everything = root.clone();
        enable::keep_all_subcharts(&mut everything)?;
        let exported = layers.stack().exported(
            &chart_secret,
            &transfers::of(&everything, &mut Vec::new()),
            &mut Report::default(),
        )?;
        let root = choose(root, &exported.merged(), &mut warnings)?;
        Ok(Self { root, chart_secret: Some(chart_secret), secrets, warnings })
    }

    /// Also gives the config that would be stored.
    fn resolve(&self, stack: &Stack) -> Result<(Resolved, Map), Error> {
        let mut warnings = self.warnings.clone();
        let Some(chart_secret) = &self.chart_secret else {
            let values = stack.merged()?;
            return Ok((Resolved::combine(self.root.clone(), &values, warnings)?, values));
        };
        let (transfers, mut report) = (transfers::of(&self.root, &mut warnings), Report::default());
        let exported = stack.exported(chart_secret, &transfers, &mut report)?;
        let root = defaults::with_transfers(&self.root, stack, &transfers, &mut report)?;
        let values = exported.imported(&transfers, &mut report).merged();
        warnings.extend(transfers.unset(&report).cloned().map(Warning::NotSet));
        warnings.extend(report.not_maps.into_iter().map(Warning::NotMap));
        Ok((Resolved::finish(root, &values, warnings)?, exported.config()))
    }

    /// The origins of the tree that `pick` takes from a result.
    fn origins(&self, layers: &Layers, pick: impl Fn(Resolved, Map) -> Map) -> Result<Origins, Error> {
        let Some((stack, marks)) = layers.twin() else { return Ok(Origins::new()) };
        let (mut marks, mut root) = (marks.clone(), self.root.clone());
        let chart_secret = self.chart_secret.as_ref().map(|values| {
            twin_of_file(&mut marks, &root.chart, SECRET_FILE, values, Layer::ChartSecret, &Path::default())
        });
        root.try_visit(&Path::default(), &mut |instance, place| {
            let mut twin =
                |file, values| twin_of_file(&mut marks, &instance.chart, file, values, Layer::Chart, place);
            instance.defaults = twin("values.yaml", instance.chart.defaults())?;
            merge(&mut instance.defaults, &twin(SECRET_FILE, &instance.secret_defaults)?);
            Ok::<_, Error>(())
        })?;
        let twin = Self {
            root,
            chart_secret: chart_secret.transpose()?,
            secrets: SecretTexts::default(),
            warnings: Vec::new(),
        };
        let (resolved, config) = twin.resolve(stack)?;
        Ok(marks.read(&pick(resolved, config)))
    }
}

fn twin_of_file(
    marks: &mut Marks,
    chart: &Chart,
    file: &str,
    values: &Map,
    layer: Layer,
    place: &Path,
) -> Result<Map, Error> {
    let contents = if values.is_empty() { None } else { chart.file(file)? };
    Ok(marks.of_file(values, layer, &chart.parts.folder.shown(file), &contents.unwrap_or_default(), place))
}
