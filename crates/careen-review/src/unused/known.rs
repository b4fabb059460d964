//! The keys that a chart knows of: those in its defaults, in its schema, and the names of its subcharts.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use careen_helm::Chart;
use careen_values::{Path, Step};
use careen_yaml::{Map, Text, Value};

use crate::spelling;

/// How far references in a schema are followed without a step into the values.
const MAX_REFERENCES: usize = 8;

/// What is known of one map of the values.
#[derive(Default)]
pub(super) struct Known {
    defaults: Vec<Value>,
    schemas: Vec<Schema>,
    subcharts: Vec<(Text, Chart)>,
}

/// A part of a chart's schema.
struct Schema {
    part: Value,
    /// The whole schema, which its references point into.
    document: Value,
}

impl Known {
    pub(super) fn of(chart: &Chart) -> Self {
        let mut known = Self::default();
        known.add_chart(chart);
        known
    }

    fn add_chart(&mut self, chart: &Chart) {
        self.defaults.push(chart.defaults().clone().into());
        self.add_globals(chart);
        self.add_schema(chart.schema_document(), chart.schema_document(), 0);
        for subchart in chart.subcharts() {
            let name = &subchart.metadata().name;
            let aliases = chart
                .dependencies()
                .iter()
                .filter(|declared| declared.name == *name && !declared.alias.is_empty());
            let names = aliases.map(|declared| &declared.alias).chain([name]);
            self.subcharts.extend(names.map(|name| (name.clone(), subchart.clone())));
        }
    }

    fn add_globals(&mut self, chart: &Chart) {
        let globals = chart.defaults().get("global").cloned().unwrap_or_default();
        self.defaults.push(Map::from_iter([("global", globals)]).into());
        for subchart in chart.subcharts() {
            self.add_globals(subchart);
        }
    }

    fn add_schema(&mut self, schema: &Value, document: &Value, depth: usize) {
        if schema.as_map().is_none_or(Map::is_empty) || depth > MAX_REFERENCES {
            return;
        }
        if self.schemas.iter().any(|known| known.part == *schema) {
            return;
        }
        self.schemas.push(Schema { part: schema.clone(), document: document.clone() });
        let pointer = schema["$ref"].as_str().and_then(|reference| reference.strip_prefix("#/"));
        let referred = pointer.map(|pointer| pointer.split('/').fold(document, |part, key| &part[key]));
        let alternatives = ["allOf", "anyOf", "oneOf"]
            .into_iter()
            .flat_map(|name| schema[name].as_list().unwrap_or_default());
        for inner in referred.into_iter().chain(alternatives).chain([&schema["then"], &schema["else"]]) {
            self.add_schema(inner, document, depth + 1);
        }
    }

    /// The keys that are known in this map. There are none for a free-form map.
    fn keys(&self) -> BTreeSet<&Text> {
        let maps = self.defaults.iter().chain(self.schemas.iter().map(|schema| &schema.part["properties"]));
        maps.filter_map(Value::as_map)
            .flat_map(Map::keys)
            .chain(self.subcharts.iter().map(|(name, _)| name))
            .collect()
    }

    /// What is known of the value under `key`, or `None` if nothing knows that key.
    fn under(&self, key: &str) -> Option<Self> {
        let defaults = self.defaults.iter().filter_map(|defaults| defaults.get(key).cloned());
        let mut inner = Self { defaults: defaults.collect(), ..Self::default() };
        let mut is_declared = false;
        for Schema { part, document } in &self.schemas {
            if let Some(declared) = part["properties"].get(key) {
                is_declared = true;
                inner.add_schema(declared, document, 0);
                continue;
            }
            for (_, schema) in part["patternProperties"].as_map().into_iter().flatten() {
                inner.add_schema(schema, document, 0);
            }
            inner.add_schema(&part["additionalProperties"], document, 0);
        }
        for (name, subchart) in &self.subcharts {
            if name == key {
                inner.add_chart(subchart);
            }
        }
        let is_known = is_declared || !inner.defaults.is_empty() || !inner.schemas.is_empty();
        if is_known { Some(inner) } else { None }
    }

    /// The known key that the last of `steps` could be a typo for.
    pub(super) fn nearest(&self, steps: &[Step]) -> Option<Text> {
        match steps {
            [Step::Key(key)] => {
                spelling::nearest(key, self.keys().into_iter().map(Text::as_str)).map(Text::from)
            }
            [Step::Key(key), rest @ ..] => self.under(key)?.nearest(rest),
            _ => None,
        }
    }

    /// Adds to `found` the outermost keys of `values`, which lie at `place`, that are not known. A free-form map has
    /// none.
    pub(super) fn add_unknown_keys(&self, values: &Map, place: &Path, found: &mut Vec<Path>) {
        let is_free_form = LazyCell::new(|| self.keys().is_empty());
        for (key, value) in values {
            match (self.under(key), value.as_map()) {
                (Some(inner), Some(map)) => inner.add_unknown_keys(map, &place.child(key.clone()), found),
                (None, _) if !*is_free_form => found.push(place.child(key.clone())),
                _ => {}
            }
        }
    }
}
