//! A rendered object, and small operations on one.

use careen_kustomize::{Instruction, Location, Revision, Trace};
use careen_yaml::{Dialect, Text, Value};

use crate::Cause;

#[derive(Debug, Clone)]
pub struct Object {
    pub value: Value,
    /// The file that it was written in, or the template that printed it.
    pub source: Location,
    /// The object with its SOPS ciphertext, if placeholders stand for any.
    pub sealed: Option<Value>,
    /// A digest of the ciphertext of the variables that were substituted into it. Where it changes, so may
    /// the values that its placeholders stand for.
    pub sealed_variables: Option<Text>,
    /// What kustomize and substitution did to it, in an observed render.
    pub trace: Option<Box<Trace>>,
}

impl Object {
    pub fn new(value: Value, source: Location) -> Self {
        Self { value, source, sealed: None, sealed_variables: None, trace: None }
    }

    /// Call this before a change that `field` of the producer's spec asks for. No kustomization has its line.
    pub fn note_step(&mut self, field: &'static str) {
        if let Some(trace) = &mut self.trace {
            let location = Location { file: Text::default(), line: 0 };
            let by = Some(Instruction { field: Text::new_static(field), location, is_top: true });
            trace.revisions.push(Revision { by, before: self.value.clone() });
        }
    }
}

impl From<careen_kustomize::Object> for Object {
    fn from(built: careen_kustomize::Object) -> Self {
        Self { trace: built.trace, ..Self::new(built.value, built.source) }
    }
}

/// `Kind name`, for messages.
pub fn describe(object: &Value) -> String {
    let text = |field: &Value| field.as_str().unwrap_or("?").to_owned();
    format!("{} {}", text(&object["kind"]), text(&object["metadata"]["name"]))
}

/// Appends `object`, or the items of a List.
pub fn push_flattened(objects: &mut Vec<Object>, object: Object) {
    let is_list = object.value["kind"].as_str().is_some_and(|kind| kind.ends_with("List"));
    match object.value.get("items").filter(|_| is_list) {
        Some(items) => items.as_list().unwrap_or_default().iter().for_each(|item| {
            let sealed_variables = object.sealed_variables.clone();
            push_flattened(
                objects,
                Object { sealed_variables, ..Object::new(item.clone(), object.source.clone()) },
            );
        }),
        None if object.value.as_map().is_some_and(|map| !map.is_empty()) => objects.push(object),
        None => {}
    }
}

/// The objects of a stream, read as the Kubernetes libraries read it.
pub fn read_objects(file: &str, bytes: &[u8]) -> Result<Vec<Object>, Cause> {
    let fault = |error| Cause::Yaml { what: file.to_owned(), error };
    let mut objects = Vec::new();
    for node in careen_yaml::parse_all(&careen_yaml::to_text(bytes).map_err(fault)?).map_err(fault)? {
        let source = Location { file: Text::new(file), line: node.line };
        push_flattened(&mut objects, Object::new(node.decode(Dialect::Kubernetes).map_err(fault)?, source));
    }
    Ok(objects)
}
