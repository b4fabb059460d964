//! An Application's spec, as far as rendering needs it.

pub(crate) mod shape;
mod source;

use careen_cluster::{PlanError, Resource};
use careen_yaml::{Text, Value};
use serde::Deserialize;

pub use self::source::SourceType;
pub(crate) use self::source::{DirectorySpec, HelmSpec, JsonnetVariable, KustomizeSpec, SourceSpec};

/// The spec of an Application.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ApplicationSpec {
    pub project: Text,
    pub destination: Destination,
    source: Value,
    sources: Vec<Value>,
    source_hydrator: Value,
}

/// Where an Application's objects go.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Destination {
    pub server: Text,
    pub name: Text,
    pub namespace: Text,
}

/// One source of an Application, before any override file.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct WrittenSource {
    /// Where it is in the Application, such as `spec.sources[1]`.
    pub field: String,
    pub value: Value,
}

impl ApplicationSpec {
    /// The spec of `application`, as its controller reads it.
    pub(crate) fn of(application: &Resource) -> Result<Self, PlanError> {
        Self::read(&application.value["spec"]).map_err(PlanError::Invalid)
    }

    /// `spec`, as the controller reads it.
    pub(crate) fn read(spec: &Value) -> Result<Self, String> {
        careen_yaml::from_value(&shape::normalized_spec(spec)?).map_err(|error| format!("spec.{error}"))
    }

    /// Whether it has `sources`, in which one may lend its files to another.
    pub(crate) fn has_several_sources(&self) -> bool {
        self.source_hydrator.is_null() && !self.sources.is_empty()
    }

    /// The sources that count. What a hydrator commits and then syncs is the render of its dry source.
    pub(crate) fn sources(&self) -> Vec<WrittenSource> {
        let written = |field: String, value: &Value| WrittenSource { field, value: value.clone() };
        if !self.source_hydrator.is_null() {
            return vec![written(
                "spec.sourceHydrator.drySource".to_owned(),
                &self.source_hydrator["drySource"],
            )];
        }
        if self.sources.is_empty() {
            return vec![written("spec.source".to_owned(), &self.source)];
        }
        let mut sources = Vec::new();
        for (position, source) in self.sources.iter().enumerate() {
            sources.push(written(format!("spec.sources[{position}]"), source));
        }
        sources
    }
}

impl WrittenSource {
    /// The text of one of its fields, which is empty if that is absent.
    pub(crate) fn text(&self, field: &str) -> &str {
        text_at(&self.value, field)
    }
}

/// The text of a field of `map`, which is empty if that is absent.
pub(crate) fn text_at<'v>(map: &'v Value, field: &str) -> &'v str {
    map[field].as_str().unwrap_or_default()
}

/// The items of `list`, of which there are none if it is absent.
pub(crate) fn items_of(list: &Value) -> &[Value] {
    list.as_list().unwrap_or_default()
}

/// The items of `list` that are text.
pub(crate) fn texts_of(list: &Value) -> impl Iterator<Item = &str> {
    items_of(list).iter().filter_map(Value::as_str)
}

/// Each source that a spec writes, in any of its three fields, without any check.
pub(crate) fn raw_sources(spec: &Value) -> impl Iterator<Item = &Value> {
    let lone = [&spec["sourceHydrator"]["drySource"], &spec["source"]];
    lone.into_iter().filter(|source| !source.is_null()).chain(items_of(&spec["sources"]))
}
