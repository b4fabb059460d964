//! The values of a Helm source: its files, its inline values and its parameters, from the lowest to the highest.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use careen_cluster::sources::{ChartPlan, Opener};
use careen_cluster::steps::helm::{Merged, ValuesPlan};
use careen_cluster::{Cause, PlanError, Renderer, ValuesSource};
use careen_files::{Contents, Files};
use careen_go::path;
use careen_helm::Chart;
use careen_values::{Assignments, SetFlag, ValuesFormat};
use careen_yaml::{Map, Text, Value};

use super::source::{OpenedSource, Place, outside, within};
use crate::patterns;
use crate::spec::HelmSpec;

/// The values of one source. They are read here, and parsed only when they are needed.
pub(super) struct Values {
    layers: Vec<Layer>,
    format: ValuesFormat,
    merged: OnceLock<Result<Map, Cause>>,
}

/// One argument of `helm template` that gives values.
#[derive(Debug, PartialEq)]
enum Layer {
    File {
        name: String,
        text: Text,
    },
    /// YAML in the field `field` of the Application.
    Text {
        field: String,
        text: Text,
    },
    Object {
        field: String,
        values: Map,
    },
    /// The parameter whose value is at `field`.
    Parameter {
        field: String,
        flag: SetFlag,
        name: String,
        value: String,
    },
}

/// Finds the files that a `helm` block names.
struct Finder<'s, 'o, 'r> {
    source: &'s OpenedSource<'s>,
    chart: &'s ChartPlan,
    sources: &'o mut Opener<'r>,
}

/// A file that a `helm` block names, which need not exist.
struct NamedFile {
    holder: Holder,
    /// Its path there, or its URL.
    path: String,
    /// What to call the folder that `path` starts at.
    shown_from: String,
}

#[derive(Clone)]
enum Holder {
    Tree(Arc<dyn Files>),
    Chart(Chart),
    Web,
}

impl Values {
    pub(super) fn read(
        source: &OpenedSource<'_>,
        spec: &HelmSpec,
        chart: &ChartPlan,
        sources: &mut Opener<'_>,
    ) -> Result<Self, Cause> {
        let block = format!(".{}.helm", source.planned.written.field);
        let mut finder = Finder { source, chart, sources };
        let mut layers = finder.value_files(spec)?;
        match &spec.values_object {
            Value::Map(values) => {
                layers.push(Layer::Object { field: format!("{block}.valuesObject"), values: values.clone() })
            }
            Value::Null if spec.values.is_empty() => {}
            Value::Null => {
                layers.push(Layer::Text { field: format!("{block}.values"), text: spec.values.clone() })
            }
            _ => return Err(source.refusal(".helm.valuesObject: expected a map")),
        }

        // The last of a name wins for each flag, and Helm applies one flag after another.
        let mut parameters = BTreeMap::new();
        for (position, parameter) in spec.parameters.iter().enumerate() {
            let flag = if parameter.force_string { SetFlag::String } else { SetFlag::Typed };
            let field = format!("{block}.parameters[{position}].value");
            let value = with_escaped_commas(&source.substituted(&parameter.value));
            parameters.insert(
                (flag, &parameter.name),
                Layer::Parameter { field, flag, name: parameter.name.clone(), value },
            );
        }
        for (position, parameter) in spec.file_parameters.iter().enumerate() {
            let file = finder.named(&parameter.path)?;
            let value = finder.text_of(&file)?.ok_or_else(|| missing(&parameter.path))?.into();
            let (field, flag) = (format!("{block}.fileParameters[{position}].path"), SetFlag::File);
            parameters.insert(
                (flag, &parameter.name),
                Layer::Parameter { field, flag, name: parameter.name.clone(), value },
            );
        }
        layers.extend(parameters.into_values());
        Ok(Self { layers, format: source.job.helm_version.rules().values_format, merged: OnceLock::new() })
    }

    /// Merges `layer` over `values`.
    fn apply(&self, layer: &Layer, values: &mut Map, renderer: &Renderer) -> Result<(), Cause> {
        match layer {
            Layer::File { name, text } | Layer::Text { field: name, text } => {
                careen_values::merge(values, &renderer.values_in(name, text, self.format)?);
            }
            Layer::Object { values: own, .. } => careen_values::merge(values, &careen_values::floats(own)),
            Layer::Parameter { field, flag, name, value } => {
                let text =
                    if *flag == SetFlag::File { format!("{name}=file") } else { format!("{name}={value}") };
                let applied = Assignments::parse(*flag, &text, &mut |_| Ok(value.into()))
                    .and_then(|set| set.apply(values));
                applied.map_err(|error| Cause::Refused(format!("{}: {error}", &field[1..])))?;
            }
        }
        Ok(())
    }
}

impl ValuesPlan for Values {
    fn merged(&self, renderer: &Renderer) -> Result<Merged, Cause> {
        let merged = self.merged.get_or_init(|| {
            let mut values = Map::new();
            for layer in &self.layers {
                self.apply(layer, &mut values, renderer)?;
            }
            Ok(values)
        });
        Ok(Merged { values: merged.clone()?, is_partly_unknown: false })
    }

    fn layers(&self, renderer: &Renderer) -> Result<Vec<(ValuesSource, Map)>, Cause> {
        let mut layers = Vec::new();
        for layer in &self.layers {
            let mut values = Map::new();
            self.apply(layer, &mut values, renderer)?;
            let source = match layer {
                Layer::File { name, text } => ValuesSource::File {
                    name: name.clone(),
                    contents: Contents::new(text.as_bytes().to_vec()),
                },
                Layer::Text { field, text } => {
                    ValuesSource::InlineDocument { field: field.into(), text: text.clone() }
                }
                Layer::Object { field, .. } => ValuesSource::Inline(field.into()),
                Layer::Parameter { field, .. } => ValuesSource::InlineScalar(field.into()),
            };
            layers.push((source, values));
        }
        Ok(layers)
    }

    fn texts(&self) -> Option<Vec<Value>> {
        let text_of = |layer: &Layer| match layer {
            Layer::File { text, .. } | Layer::Text { text, .. } => text.clone().into(),
            Layer::Object { values, .. } => values.clone().into(),
            Layer::Parameter { value, .. } => value.as_str().into(),
        };
        Some(self.layers.iter().map(text_of).collect())
    }
}

impl PartialEq for Values {
    fn eq(&self, other: &Self) -> bool {
        self.layers == other.layers && self.format == other.format
    }
}

impl std::fmt::Debug for Values {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.layers.fmt(f)
    }
}

impl Finder<'_, '_, '_> {
    /// The layers of `valueFiles`.
    fn value_files(&mut self, spec: &HelmSpec) -> Result<Vec<Layer>, Cause> {
        let has_patterns = self.source.job.version.is_at_least(3, 4);
        let mut named = Vec::new();
        for written in &spec.value_files {
            named.push(self.named(written)?);
        }
        let mut layers = Vec::new();
        let mut seen = Vec::new();
        for (written, file) in spec.value_files.iter().zip(&named) {
            let is_pattern =
                has_patterns && !matches!(file.holder, Holder::Web) && file.path.contains(['*', '?', '[']);
            let mut paths = if is_pattern { file.matches()? } else { vec![file.path.clone()] };
            if paths.is_empty() && !spec.ignore_missing_value_files {
                return Err(Cause::Refused(format!("no values file matches {written}")));
            }
            // A file that is also named outright keeps that place.
            paths.retain(|path| {
                !is_pattern
                    || named.iter().all(|other| other.path != *path || other.shown_from != file.shown_from)
            });
            for path in paths {
                let file =
                    NamedFile { holder: file.holder.clone(), path, shown_from: file.shown_from.clone() };
                let name = file.display_path();
                if has_patterns && seen.contains(&name) {
                    continue;
                }
                match self.text_of(&file)? {
                    Some(text) => layers.push(Layer::File { name: name.clone(), text }),
                    None if spec.ignore_missing_value_files => {}
                    None => return Err(missing(written)),
                }
                seen.push(name);
            }
        }
        Ok(layers)
    }

    /// The file that `written` names.
    fn named(&mut self, written: &str) -> Result<NamedFile, Cause> {
        let source = self.source;
        if let (Some(lent), Some(reference)) = (&source.job.lent, written.strip_prefix('$')) {
            let (name, rest) = reference.split_once('/').unwrap_or((reference, ""));
            let tree = match lent.get(name) {
                Some(Some(tree)) => tree,
                Some(None) => {
                    return Err(Cause::Refused(format!(
                        "{written}: the source `{name}` is a chart, which lends no files"
                    )));
                }
                None => return Err(Cause::Refused(format!("{written}: no source has the ref `{name}`"))),
            };
            let path =
                within(".", path::join(".", &source.substituted(rest))).ok_or_else(|| outside(written))?;
            return Ok(NamedFile {
                holder: Holder::Tree(self.sources.open(tree)?),
                path,
                shown_from: tree.display_path("."),
            });
        }
        let substituted = source.substituted(written);
        if let Some((scheme, _)) = substituted.split_once("://") {
            if !source.job.settings.values_file_schemes.iter().any(|allowed| allowed == scheme) {
                return Err(Cause::Refused(format!(
                    "the URL scheme '{scheme}' is not in `helm.valuesFileSchemes`"
                )));
            }
            if !matches!(scheme, "http" | "https") {
                let why = format!(
                    "a values file with the scheme '{scheme}' needs a plugin of Helm, and careen runs none"
                );
                return Err(PlanError::Unknowable(why).into());
            }
            return Ok(NamedFile { holder: Holder::Web, path: substituted, shown_from: String::new() });
        }
        let holder = match source.planned.place {
            Place::Chart(_) => Holder::Chart(self.sources.chart(self.chart)?),
            Place::Git(_) | Place::Artifact(_) => Holder::Tree(Arc::clone(&source.files)),
        };
        Ok(NamedFile {
            holder,
            path: source.path_of(&substituted)?,
            shown_from: source.planned.place.tree().display_path("."),
        })
    }

    /// What `file` holds, or `None` if it is not there.
    fn text_of(&mut self, file: &NamedFile) -> Result<Option<Text>, Cause> {
        let contents = match &file.holder {
            Holder::Tree(files) if files.kind(&file.path)?.is_none() => None,
            Holder::Tree(files) => Some(files.read(&file.path)?),
            Holder::Chart(chart) => chart.file(&file.path)?,
            Holder::Web => Some(self.sources.read_url(&file.path)?),
        };
        let Some(contents) = contents else { return Ok(None) };
        let text = careen_yaml::to_text(&contents)
            .map_err(|error| Cause::Yaml { what: file.display_path(), error })?;
        Ok(Some(Text::new(text)))
    }
}

impl NamedFile {
    fn display_path(&self) -> String {
        match (&self.holder, self.shown_from.strip_suffix('.')) {
            (Holder::Web, _) => careen_files::without_credentials(&self.path),
            (_, Some(start)) => format!("{start}{}", self.path),
            (_, None) => format!("{}/{}", self.shown_from, self.path),
        }
    }

    /// The paths that its own matches as a pattern, in the order of their names.
    fn matches(&self) -> Result<Vec<String>, Cause> {
        let mut paths = match &self.holder {
            Holder::Tree(files) => patterns::candidates(&**files, &self.path)?,
            Holder::Chart(chart) => chart.own_files()?,
            Holder::Web => Vec::new(),
        };
        paths.retain(|path| patterns::matches_at_any_depth(&self.path, path));
        // Each folder's own files come before those of the folders in it.
        paths.sort_by_cached_key(|file| {
            let folders = Vec::from_iter(path::dir(file).split('/').map(str::to_owned));
            (folders, file.clone())
        });
        Ok(paths)
    }
}

fn missing(written: &str) -> Cause {
    Cause::NotInSource { what: "values file", path: written.to_owned() }
}

/// `value` with a backslash before each comma that has none, unless it is a list in braces.
fn with_escaped_commas(value: &str) -> String {
    if value.starts_with('{') && value.ends_with('}') {
        return value.to_owned();
    }
    let mut escaped = String::with_capacity(value.len());
    for character in value.chars() {
        if character == ',' && !escaped.ends_with('\\') {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
