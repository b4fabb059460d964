//! What is left of an Application once Argo CD has read it into its types and written it again.
//!
//! Unknown fields and nulls go, and so do most fields that are false or empty. An ApplicationSet's Applications are
//! stored in this form.

use careen_yaml::{Map, Value};

/// The type of a field.
pub(crate) enum Shape {
    Text,
    Flag,
    Number,
    /// Whatever is written.
    Any,
    List(&'static Shape),
    /// A map with any keys.
    Map(&'static Shape),
    Object(&'static [Field]),
}

/// One field of an object.
pub(crate) struct Field {
    name: &'static str,
    shape: Shape,
    written: Written,
}

/// When a field is in the output.
#[derive(PartialEq)]
enum Written {
    UnlessEmpty,
    /// If it was in the input, even where it is false or empty.
    IfGiven,
    Always,
}

const fn unless_empty(name: &'static str, shape: Shape) -> Field {
    Field { name, shape, written: Written::UnlessEmpty }
}

const fn if_given(name: &'static str, shape: Shape) -> Field {
    Field { name, shape, written: Written::IfGiven }
}

const fn always(name: &'static str, shape: Shape) -> Field {
    Field { name, shape, written: Written::Always }
}

const fn text(name: &'static str) -> Field {
    unless_empty(name, Shape::Text)
}

const fn flag(name: &'static str) -> Field {
    unless_empty(name, Shape::Flag)
}

const fn texts(name: &'static str) -> Field {
    unless_empty(name, Shape::List(&Shape::Text))
}

const fn text_map(name: &'static str) -> Field {
    unless_empty(name, Shape::Map(&Shape::Text))
}

const fn list(name: &'static str, item: &'static Shape) -> Field {
    unless_empty(name, Shape::List(item))
}

const NAMED_VALUE: Shape = Shape::Object(&[always("name", Shape::Text), always("value", Shape::Text)]);

const HELM: Shape = Shape::Object(&[
    texts("valueFiles"),
    list("parameters", &Shape::Object(&[text("name"), text("value"), flag("forceString")])),
    list("fileParameters", &Shape::Object(&[text("name"), text("path")])),
    text("releaseName"),
    text("namespace"),
    text("values"),
    if_given("valuesObject", Shape::Any),
    text("version"),
    text("kubeVersion"),
    texts("apiVersions"),
    flag("passCredentials"),
    flag("ignoreMissingValueFiles"),
    flag("skipCrds"),
    flag("skipTests"),
    flag("skipSchemaValidation"),
]);

const PATCH_TARGET: Shape = Shape::Object(&[
    text("group"),
    text("version"),
    text("kind"),
    text("name"),
    text("namespace"),
    text("labelSelector"),
    text("annotationSelector"),
]);

const PATCH: Shape = Shape::Object(&[
    text("path"),
    text("patch"),
    if_given("target", PATCH_TARGET),
    unless_empty("options", Shape::Map(&Shape::Flag)),
]);

const KUSTOMIZE: Shape = Shape::Object(&[
    text("namePrefix"),
    text("nameSuffix"),
    text("namespace"),
    texts("images"),
    list("replicas", &Shape::Object(&[always("name", Shape::Text), if_given("count", Shape::Any)])),
    list("patches", &PATCH),
    texts("components"),
    text_map("commonLabels"),
    text_map("commonAnnotations"),
    text("version"),
    text("kubeVersion"),
    texts("apiVersions"),
    flag("forceCommonLabels"),
    flag("forceCommonAnnotations"),
    flag("commonAnnotationsEnvsubst"),
    flag("ignoreMissingComponents"),
    flag("labelWithoutSelector"),
    flag("labelIncludeTemplates"),
]);

const JSONNET_VARIABLE: Shape =
    Shape::Object(&[always("name", Shape::Text), always("value", Shape::Text), flag("code")]);

const JSONNET: Shape =
    Shape::Object(&[list("extVars", &JSONNET_VARIABLE), list("tlas", &JSONNET_VARIABLE), texts("libs")]);

const DIRECTORY: Shape =
    Shape::Object(&[flag("recurse"), text("include"), text("exclude"), unless_empty("jsonnet", JSONNET)]);

const PLUGIN: Shape =
    Shape::Object(&[text("name"), list("env", &NAMED_VALUE), list("parameters", &Shape::Any)]);

/// One source.
pub(crate) const SOURCE: Shape = Shape::Object(&[
    always("repoURL", Shape::Text),
    text("path"),
    text("chart"),
    text("targetRevision"),
    text("tagPrefix"),
    text("ref"),
    text("name"),
    if_given("helm", HELM),
    if_given("kustomize", KUSTOMIZE),
    if_given("directory", DIRECTORY),
    if_given("plugin", PLUGIN),
]);

const AUTOMATED: Shape = Shape::Object(&[
    if_given("enabled", Shape::Flag),
    if_given("prune", Shape::Flag),
    if_given("selfHeal", Shape::Flag),
    if_given("allowEmpty", Shape::Flag),
]);

const BACKOFF: Shape =
    Shape::Object(&[text("duration"), if_given("factor", Shape::Number), text("maxDuration")]);

const SYNC_POLICY: Shape = Shape::Object(&[
    if_given("automated", AUTOMATED),
    texts("syncOptions"),
    if_given(
        "retry",
        Shape::Object(&[unless_empty("limit", Shape::Number), if_given("backoff", BACKOFF), flag("refresh")]),
    ),
    if_given("managedNamespaceMetadata", Shape::Object(&[text_map("labels"), text_map("annotations")])),
]);

const IGNORED_DIFFERENCE: Shape = Shape::Object(&[
    text("group"),
    always("kind", Shape::Text),
    text("name"),
    text("namespace"),
    texts("jsonPointers"),
    texts("jqPathExpressions"),
    texts("managedFieldsManagers"),
]);

const HYDRATOR: Shape = Shape::Object(&[
    always("drySource", SOURCE),
    if_given("syncSource", Shape::Any),
    if_given("hydrateTo", Shape::Any),
]);

const SPEC: Shape = Shape::Object(&[
    always("project", Shape::Text),
    always("destination", Shape::Object(&[text("server"), text("name"), text("namespace")])),
    if_given("source", SOURCE),
    list("sources", &SOURCE),
    if_given("sourceHydrator", HYDRATOR),
    if_given("syncPolicy", SYNC_POLICY),
    list("ignoreDifferences", &IGNORED_DIFFERENCE),
    list("info", &NAMED_VALUE),
    if_given("revisionHistoryLimit", Shape::Number),
]);

const METADATA: Shape =
    Shape::Object(&[text("name"), text_map("labels"), text_map("annotations"), texts("finalizers")]);

/// The `template` of an ApplicationSet.
pub(crate) const TEMPLATE: Shape = Shape::Object(&[always("metadata", METADATA), always("spec", SPEC)]);

/// `spec` as the controller stores it: with a project, and without the blocks that set nothing.
pub(crate) fn normalized_spec(spec: &Value) -> Result<Value, String> {
    let mut spec = SPEC.read(spec).map_err(|problem| format!("spec{problem}"))?;
    let has_sources = spec.get("sources").is_some();
    let fields = spec.make_map();
    if fields.get("project").is_none_or(is_empty) {
        fields.insert("project", "default");
    }
    if fields.get("syncPolicy").is_some_and(is_empty) {
        fields.remove("syncPolicy");
    }
    if !has_sources && let Some(source) = fields.get_mut("source") {
        source.make_map().retain(|field, block| !is_idle_block(field, block));
    }
    Ok(spec)
}

/// Whether this field of a source is a block that sets nothing. A switch that only qualifies another field does not count.
fn is_idle_block(field: &str, block: &Value) -> bool {
    let mut settings = block.as_map().into_iter().flatten();
    match field {
        "helm" | "directory" => settings.next().is_none(),
        "kustomize" => {
            settings.all(|(name, value)| value.as_bool().is_some() && name != "ignoreMissingComponents")
        }
        _ => false,
    }
}

/// Whether `value` is absent, false, zero, or has nothing in it.
pub(crate) fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) | Value::Int(0) => true,
        Value::String(text) => text.is_empty(),
        Value::List(items) => items.is_empty(),
        Value::Map(map) => map.is_empty(),
        _ => false,
    }
}

impl Shape {
    /// `value` in this shape. An error starts with the path to the field that has another type.
    pub(crate) fn read(&self, value: &Value) -> Result<Value, String> {
        match (self, value) {
            (Self::Any, _)
            | (Self::Text, Value::String(_))
            | (Self::Flag, Value::Bool(_))
            | (Self::Number, Value::Int(_)) => Ok(value.clone()),
            (Self::Number, Value::Float(number)) if number.fract() == 0.0 => {
                Ok(careen_values::integers(value))
            }
            (Self::Text, Value::Null) => Ok("".into()),
            (Self::Flag, Value::Null) => Ok(false.into()),
            (Self::List(shape), Value::List(items)) => {
                let mut read = Vec::with_capacity(items.len());
                for (position, item) in items.iter().enumerate() {
                    read.push(shape.read(item).map_err(|problem| format!("[{position}]{problem}"))?);
                }
                Ok(read.into())
            }
            (Self::Map(shape), Value::Map(entries)) => {
                let mut read = Map::new();
                for (key, entry) in entries {
                    read.insert(
                        key.clone(),
                        shape.read(entry).map_err(|problem| format!(".{key}{problem}"))?,
                    );
                }
                Ok(read.into())
            }
            (Self::Object(fields), Value::Map(_) | Value::Null) => read_fields(fields, value),
            _ => Err(format!(": expected {}, not a {}", self.description(), value.kind_name())),
        }
    }

    fn description(&self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Flag => "true or false",
            Self::Number => "a whole number",
            Self::List(_) => "a list",
            Self::Any | Self::Map(_) | Self::Object(_) => "a map",
        }
    }

    /// The part of a patch that counts, with its fields spelt as this shape spells them. Go reads them in any case, and
    /// over the values that are there, so a null removes something only where any value is allowed.
    pub(crate) fn read_patch(&self, value: &Value) -> Value {
        match (self, value) {
            (Self::List(shape), Value::List(items)) => {
                items.iter().map(|item| shape.read_patch(item)).collect()
            }
            (Self::Object(fields), Value::Map(entries)) => {
                let mut respelt = Map::new();
                for (key, entry) in entries {
                    if let Some(field) = fields.iter().find(|field| field.name.eq_ignore_ascii_case(key))
                        && !entry.is_null()
                    {
                        respelt.insert(field.name, field.shape.read_patch(entry));
                    }
                }
                respelt.into()
            }
            (Self::Map(_), Value::Map(entries)) => {
                Map::from_iter(entries.iter().filter(|(_, entry)| !entry.is_null()).cloned()).into()
            }
            _ => value.clone(),
        }
    }
}

fn read_fields(fields: &[Field], object: &Value) -> Result<Value, String> {
    let mut read = Map::new();
    for Field { name, shape, written } in fields {
        let given = &object[name];
        if given.is_null() && *written != Written::Always {
            continue;
        }
        let value = shape.read(given).map_err(|problem| format!(".{name}{problem}"))?;
        if *written != Written::UnlessEmpty || !is_empty(&value) {
            read.insert(*name, value);
        }
    }
    Ok(read.into())
}
