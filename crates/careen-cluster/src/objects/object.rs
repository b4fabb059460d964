//! A rendered object, and small operations on one.

use careen_kustomize::{Instruction, Location, Revision, Trace};
use careen_yaml::{Dialect, Text, Value};

use crate::Cause;

/// One rendered object, with where it came from.
#[derive(Debug, Clone)]
pub struct Object {
    /// The object itself.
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
    /// Which of its job's [charts](crate::front_end::Job::charts) printed it, if the job has other sources too.
    pub chart: Option<usize>,
}

impl Object {
    /// An object that is written at `source`, and has nothing encrypted.
    pub fn new(value: Value, source: Location) -> Self {
        Self { value, source, sealed: None, sealed_variables: None, trace: None, chart: None }
    }

    /// The step in which a tool writes the name of the producer into the object.
    pub const TRACKING_STEP: &str = "tracking";

    /// Notes in the trace that `field` of the producer's spec is about to change the object.
    ///
    /// No kustomization has a line for such a step.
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
    if is_list && let Some(items) = object.value.get("items") {
        for item in items.as_list().unwrap_or_default() {
            let mut item = Object::new(item.clone(), object.source.clone());
            item.sealed_variables = object.sealed_variables.clone();
            push_flattened(objects, item);
        }
    } else if object.value.as_map().is_some_and(|map| !map.is_empty()) {
        objects.push(object);
    }
}

/// The objects of a stream, read as the Kubernetes libraries read it, with the items of each List in its place.
pub fn read_objects(file: &str, bytes: &[u8]) -> Result<Vec<Object>, Cause> {
    let mut objects = Vec::new();
    for document in read_documents(file, bytes)? {
        push_flattened(&mut objects, document);
    }
    Ok(objects)
}

/// The documents of a stream that are not empty, read as the Kubernetes libraries read them.
pub fn read_documents(file: &str, bytes: &[u8]) -> Result<Vec<Object>, Cause> {
    let fault = |error| Cause::Yaml { what: file.to_owned(), error };
    let name = Text::new(file);
    let mut documents = Vec::new();
    for node in careen_yaml::parse_all(&careen_yaml::to_text(bytes).map_err(fault)?).map_err(fault)? {
        let source = Location { file: name.clone(), line: node.line };
        let value = node.decode(Dialect::Kubernetes).map_err(fault)?;
        if !value.is_null() {
            documents.push(Object::new(value, source));
        }
    }
    Ok(documents)
}
