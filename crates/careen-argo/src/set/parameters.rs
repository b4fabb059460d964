//! One set of parameters: flat text in the plain syntax, and a tree in Go's.

use careen_template::types::STRING_MAP;
use careen_yaml::{Map, Text, Value};

/// The parameters that fill a template once.
#[derive(Debug, Clone, Default)]
pub(super) struct Parameters {
    pub values: Map,
    /// The maps in `values` that Go has as maps of strings, each by its path. A missing key of one is empty to `index`.
    pub text_maps: Vec<&'static [&'static str]>,
}

impl From<Map> for Parameters {
    fn from(values: Map) -> Self {
        Self { values, text_maps: Vec::new() }
    }
}

impl Parameters {
    /// These with `other` merged over them, at every depth.
    pub(super) fn overridden_by(&self, other: &Self) -> Self {
        let mut merged = self.clone();
        careen_values::merge(&mut merged.values, &other.values);
        merged.text_maps.extend(&other.text_maps);
        merged
    }

    /// What a Go template has as its dot.
    pub(super) fn to_dot(&self) -> careen_template::Value {
        let dot = careen_template::Value::thaw(&self.values.clone().into());
        for path in &self.text_maps {
            retype(&dot, path);
        }
        dot
    }
}

/// Makes the map at `path` a map of strings, if there is one and it holds only those.
fn retype(dot: &careen_template::Value, path: &[&str]) -> Option<()> {
    let (last, above) = path.split_last()?;
    let mut parent = dot.clone();
    for step in above {
        parent = parent.as_map()?.get(step)?;
    }
    let map = parent.as_map()?.get(last)?;
    let map = map.as_map().filter(|map| map.entries().iter().all(|(_, value)| value.as_str().is_some()))?;
    parent.as_map()?.insert(*last, map.with_type(&STRING_MAP));
    Some(())
}

/// `tree` as text under dotted names, such as `hosts.0.name`.
pub(super) fn flattened(tree: &Map) -> Map {
    let mut entries = Vec::new();
    for (key, value) in tree {
        flatten(key.to_string(), value, &mut entries);
    }
    entries.into_iter().collect()
}

fn flatten(name: String, value: &Value, entries: &mut Vec<(String, Text)>) {
    match value {
        Value::Map(map) => {
            for (key, inner) in map {
                flatten(format!("{name}.{key}"), inner, entries);
            }
        }
        Value::List(items) => {
            for (position, item) in items.iter().enumerate() {
                flatten(format!("{name}.{position}"), item, entries);
            }
        }
        Value::Null => entries.push((name, "<nil>".into())),
        Value::Float(number) => entries.push((name, careen_go::float::general(*number).into())),
        scalar => entries.push((name, careen_cluster::objects::text_of(scalar))),
    }
}
