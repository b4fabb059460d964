//! Finds the field that a path means, where only the object can tell.
//!
//! A diff writes keys with their dots unescaped, and a list's items by their names: `containers.app.env.MODE`.
//! `[name=app]` is read here too. Each way of reading the text is tried, and none visits a value twice over, but
//! for an item whose name is also an index.

use careen_kustomize::Shape;
use careen_values::{Path, Step};
use careen_yaml::Value;

use crate::diff::{item_names, shape_of};
use crate::tree::text_of;

/// What a diff calls the whole object.
const ROOT: &str = "(root level)";

/// The field of `object` that `text` means. If there is none, the error is as much of the way as there is.
pub(super) fn resolve(object: &Value, text: &str) -> Result<Path, Path> {
    if text == ROOT {
        return Ok(Path::default());
    }
    let mut search = Search { way: Vec::new(), furthest: Vec::new() };
    let dotted = if text.starts_with('.') { text.to_owned() } else { format!(".{text}") };
    if search.find(object, &dotted, shape_of(object)) {
        Ok(Path(search.way))
    } else {
        Err(Path(search.furthest))
    }
}

struct Search {
    way: Vec<Step>,
    furthest: Vec<Step>,
}

/// One way to read the start of a path.
struct Reading<'t> {
    step: Step,
    /// What is left of the text.
    rest: &'t str,
}

impl Search {
    /// Whether `text` leads anywhere from `value`. If so, `way` has gained the steps.
    fn find(&mut self, value: &Value, text: &str, shape: Option<Shape>) -> bool {
        if self.way.len() > self.furthest.len() {
            self.furthest.clone_from(&self.way);
        }
        if text.is_empty() {
            return true;
        }
        for Reading { step, rest } in readings(value, text, shape) {
            let Some(inner) = step.within(value) else { continue };
            let inner_shape = match &step {
                Step::Key(key) => shape.and_then(|shape| shape.field(key)),
                Step::Index(_) => shape.and_then(Shape::items),
            };
            self.way.push(step);
            if self.find(inner, rest, inner_shape) {
                return true;
            }
            self.way.pop();
        }
        if let Some(steps) = within_summary(value, text) {
            self.way.extend(steps);
            return true;
        }
        false
    }
}

fn readings<'t>(value: &Value, text: &'t str, shape: Option<Shape>) -> Vec<Reading<'t>> {
    let after =
        |start: &str| text.strip_prefix(start).filter(|rest| rest.is_empty() || rest.starts_with(['.', '[']));
    let mut readings = Vec::new();
    for key in value.as_map().into_iter().flat_map(|map| map.keys()) {
        let step = Step::Key(key.clone());
        if let Some(rest) = after(&format!(".{key}")).or_else(|| after(&step.to_string())) {
            readings.push(Reading { step, rest });
        }
    }
    let Some(items) = value.as_list() else { return readings };
    let mut add = |index: usize, rest: Option<&'t str>| {
        readings.extend(rest.map(|rest| Reading { step: Step::Index(index), rest }));
    };
    if let Some((selector, rest)) = text.strip_prefix('[').and_then(|inside| inside.split_once(']')) {
        let found = match selector.split_once('=') {
            Some((field, wanted)) => {
                let wanted = wanted.trim_matches(['"', '\'']);
                items.iter().position(|item| item.get(field).is_some_and(|name| text_of(name) == wanted))
            }
            None => selector.parse().ok(),
        };
        add(found.unwrap_or(items.len()), Some(rest));
        return readings;
    }
    for names in item_names(items, shape) {
        for (index, name) in names.iter().enumerate() {
            add(index, after(&format!(".{name}")));
        }
    }
    let digits = text.split(['.', '[']).nth(1).unwrap_or_default();
    if let Ok(index) = digits.parse() {
        add(index, after(&format!(".{digits}")));
    }
    // Several of an item's fields may give it the same name.
    let mut seen = foldhash::HashSet::default();
    readings.retain(|reading| seen.insert((reading.step.clone(), reading.rest.len())));
    readings
}

/// The steps within a CRD's `schema` for a path into the summary that a diff shows in its place.
fn within_summary(schema: &Value, text: &str) -> Option<Vec<Step>> {
    let mut node = schema.get("openAPIV3Schema")?;
    let mut steps = vec![Step::Key("openAPIV3Schema".into())];
    if matches!(text, ".summary" | ".fields" | ".fields.(others)") {
        return Some(steps);
    }
    for name in text.strip_prefix(".fields.")?.split('.') {
        while node["properties"].get(name).is_none() {
            let keyword =
                ["items", "additionalProperties"].into_iter().find(|keyword| node.get(keyword).is_some())?;
            node = &node[keyword];
            steps.push(Step::Key(keyword.into()));
        }
        node = &node["properties"][name];
        steps.extend([Step::Key("properties".into()), Step::Key(name.into())]);
    }
    Some(steps)
}

#[cfg(test)]
mod tests {
    use careen_yaml::{Dialect, read};

    use super::*;

    #[test]
    fn items_go_by_name_by_selector_or_by_index() {
        let object = "{apiVersion: v1, kind: Service, metadata: {labels: {a.b/c: x, a: y}}, spec: {\
                      ports: [{port: 53, protocol: TCP}, {port: 53, protocol: UDP}], \
                      x: [{name: a.b, v: 1}, {name: a, b: {w: 2}}], w: [p, q], z: [{id: 1}, {id: 0}], \
                      schema: {openAPIV3Schema: {properties: {list: {items: {properties: {size: {type: string}}}}}}}}}";
        let object = read(object, Dialect::Kubernetes).unwrap();
        for (text, expected) in [
            ("(root level)", "."),
            ("metadata.labels.a.b/c", r".metadata.labels.a\.b/c"),
            (r".metadata.labels.a\.b/c", r".metadata.labels.a\.b/c"),
            ("spec.ports.53/UDP.port", ".spec.ports[1].port"),
            ("spec.ports[protocol=UDP]", ".spec.ports[1]"),
            ("spec.x.a.b.v", ".spec.x[0].v"),
            ("spec.x.a.b.w", ".spec.x[1].b.w"),
            ("spec.x[name=\"a.b\"].v", ".spec.x[0].v"),
            ("spec.x[1].name", ".spec.x[1].name"),
            ("spec.w.1", ".spec.w[1]"),
            ("spec.z.0", ".spec.z[1]"),
            (
                "spec.schema.fields.list.size",
                ".spec.schema.openAPIV3Schema.properties.list.items.properties.size",
            ),
        ] {
            assert_eq!(
                resolve(&object, text).map(|path| path.to_string()),
                Ok(expected.to_owned()),
                "{text}"
            );
        }
        for text in ["spec.x[name=c].v", "spec.x.c", "spec.x.7"] {
            assert_eq!(resolve(&object, text), Err(Path::dotted("spec.x")), "{text}");
        }
    }
}
