//! Fields that a controller leaves as the cluster has them.

use careen_yaml::Value;

use super::Item;

/// One step on the way to such a field.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FieldStep {
    /// A key of a map, or a position in a list.
    Name(String),
    /// Each item of a list.
    EveryItem,
    /// The items of a list that have this text in a field.
    ItemsWith {
        /// The field's name.
        field: String,
        /// Its text.
        value: String,
    },
}

impl FieldStep {
    /// The steps of a JSON pointer.
    pub fn of_pointer(pointer: &str) -> Vec<Self> {
        pointer
            .split('/')
            .skip(1)
            .map(|step| Self::Name(step.replace("~1", "/").replace("~0", "~")))
            .collect()
    }

    /// Whether this leads to `item`, which is at `position` of a list.
    fn selects(&self, position: usize, item: &Value) -> bool {
        match self {
            Self::Name(name) => name.parse() == Ok(position),
            Self::EveryItem => true,
            Self::ItemsWith { field, value } => item[field.as_str()].as_str() == Some(value),
        }
    }
}

impl Item {
    /// Makes this the same as `live` at the end of `steps`, present or absent.
    pub fn copy_field_from(&mut self, live: &Self, steps: &[FieldStep]) {
        copy_at(steps, &live.sent, &mut self.sent);
        copy_at(steps, &live.rendered.value, &mut self.rendered.value);
    }
}

fn copy_at(steps: &[FieldStep], from: &Value, to: &mut Value) {
    let Some((step, rest)) = steps.split_first() else {
        *to = from.clone();
        return;
    };
    if let Value::List(items) = to {
        let originals = from.as_list().unwrap_or_default().iter().enumerate();
        let mut originals = originals.filter(|(position, original)| step.selects(*position, original));
        for (position, item) in items.make_mut().iter_mut().enumerate() {
            if step.selects(position, item)
                && let Some((_, original)) = originals.next()
            {
                copy_at(rest, original, item);
            }
        }
        return;
    }
    let FieldStep::Name(name) = step else { return };
    let original = from.get(name);
    if original.is_none() && to.get(name).is_none() {
        return;
    }
    if original.is_none() && rest.is_empty() {
        to.make_map().remove(name);
    } else {
        copy_at(rest, original.unwrap_or(&Value::Null), to.make_map().slot(name.as_str()));
    }
}
