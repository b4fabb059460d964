//! The places in an object where a mistake can be made.

use std::fmt;

use careen_yaml::{Map, Text, Value};

/// The keys and positions that lead to a value.
#[derive(Clone, Default)]
pub(super) struct Place(pub Vec<Text>);

impl Place {
    /// Every value in `object` that a person writes, with its place.
    pub(super) fn all(object: &Value) -> Vec<(Self, &Value)> {
        let mut found = Vec::new();
        Self::default().collect(object, &mut found);
        found
    }

    fn collect<'v>(&mut self, value: &'v Value, found: &mut Vec<(Self, &'v Value)>) {
        let items = value.as_list().unwrap_or_default().iter().enumerate();
        let items = items.map(|(position, item)| (Text::from(position.to_string()), item));
        let fields = value.as_map().into_iter().flat_map(Map::iter).map(|(key, field)| (key.clone(), field));
        for (step, inner) in items.chain(fields) {
            if self.0.is_empty() && matches!(step.as_str(), "apiVersion" | "kind" | "status") {
                continue;
            }
            self.0.push(step);
            found.push((self.clone(), inner));
            self.collect(inner, found);
            self.0.pop();
        }
    }

    /// The last step.
    pub(super) fn key(&self) -> &str {
        self.0.last().map_or("", Text::as_str)
    }

    pub(super) fn is_item(&self) -> bool {
        self.key().parse::<usize>().is_ok()
    }

    pub(super) fn parent(&self) -> Self {
        Self(self.0[..self.0.len().saturating_sub(1)].to_vec())
    }

    pub(super) fn value_in<'v>(&self, object: &'v mut Value) -> Option<&'v mut Value> {
        self.0.iter().try_fold(object, |value, step| match value {
            Value::List(items) => items.make_mut().get_mut(step.parse::<usize>().ok()?),
            other => other.as_map_mut()?.get_mut(step),
        })
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join("."))
    }
}
