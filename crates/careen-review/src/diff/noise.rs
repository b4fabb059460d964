//! Changes that say nothing to a reviewer, such as a chart's version on each of its objects.

use careen_yaml::Value;

/// The labels, annotations and fields that a diff hides.
#[derive(Debug, Clone)]
pub struct Noise {
    /// Keys of labels and annotations, in any `metadata`. One that ends in `/` is a prefix.
    pub attributes: Vec<String>,
    /// Keys between dots, from an object's top. A list on the way stands for each of its items.
    pub fields: Vec<String>,
}

impl Noise {
    /// The attributes that are hidden unless the user says otherwise.
    pub const DEFAULT_ATTRIBUTES: [&str; 4] =
        ["helm.sh/chart", "checksum/", "app.kubernetes.io/version", "chart"];

    pub(super) fn strip(&self, object: &mut Value) {
        // Stripping copies the whole object.
        if self.has_attributes(object, false) {
            self.strip_attributes(object, false);
        }
        for path in &self.fields {
            strip_field(object, path);
        }
    }

    fn is_attribute(&self, key: &str) -> bool {
        self.attributes.iter().any(|noise| key == noise || (noise.ends_with('/') && key.starts_with(noise)))
    }

    fn has_attributes(&self, value: &Value, is_metadata: bool) -> bool {
        match value {
            Value::Map(map) => map.iter().any(|(key, value)| match value {
                Value::Map(attributes) if is_metadata && matches!(key.as_str(), "labels" | "annotations") => {
                    attributes.keys().any(|key| self.is_attribute(key))
                }
                other => self.has_attributes(other, key == "metadata"),
            }),
            Value::List(items) => items.iter().any(|item| self.has_attributes(item, false)),
            _ => false,
        }
    }

    fn strip_attributes(&self, value: &mut Value, is_metadata: bool) {
        match value {
            Value::Map(map) => map.retain(|key, value| match value {
                Value::Map(attributes) if is_metadata && matches!(key.as_str(), "labels" | "annotations") => {
                    let before = attributes.len();
                    attributes.retain(|key, _| !self.is_attribute(key));
                    before == 0 || !attributes.is_empty()
                }
                other => {
                    self.strip_attributes(other, key == "metadata");
                    true
                }
            }),
            Value::List(items) => {
                for item in items.make_mut() {
                    self.strip_attributes(item, false);
                }
            }
            _ => {}
        }
    }
}

/// Takes the field at `path` out of `value`. A key may hold dots itself, so each is tried against the start
/// of the path.
fn strip_field(value: &mut Value, path: &str) {
    match value {
        Value::Map(map) => map.retain(|key, value| {
            if let Some(rest) = path.strip_prefix(key.as_str()).and_then(|rest| rest.strip_prefix('.')) {
                strip_field(value, rest);
            }
            key != path
        }),
        Value::List(items) => {
            for item in items.make_mut() {
                strip_field(item, path);
            }
        }
        _ => {}
    }
}
