//! The kustomization.yaml that kustomize-controller builds: the folder's own or a generated one,
//! with the Flux spec written into it. There is no overlay around it.

use careen_cluster::Cause;
use careen_cluster::steps::kustomize;
use careen_files::Files;
use careen_go::path;
use careen_kustomize::read_kustomization;
use careen_yaml::{Map, Text, Value};
use serde::Deserialize;

/// The fields of a Flux Kustomization that go into the file.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Edits {
    target_namespace: Text,
    name_prefix: Text,
    name_suffix: Text,
    build_metadata: Vec<Value>,
    patches: Vec<Value>,
    components: Vec<String>,
    ignore_missing_components: bool,
    images: Vec<Map>,
    /// Before Flux 2.9.3 an image replaces the file's entry of that name, instead of merging with it.
    #[serde(skip)]
    pub replaces_whole_images: bool,
}

impl Edits {
    pub(super) fn target_namespace(&self) -> Option<&Text> {
        if self.target_namespace.is_empty() { None } else { Some(&self.target_namespace) }
    }

    pub(super) fn has_images(&self) -> bool {
        !self.images.is_empty()
    }

    /// The kustomization of `folder`, with these edits written into it.
    pub(super) fn applied_in(&self, files: &dyn Files, folder: &str) -> Result<Value, Cause> {
        let mut file = match read_kustomization(files, folder)? {
            Some(own) => existing(&own.path, own.value)?,
            None => generated(files, folder)?,
        };
        let replacing = [
            ("namespace", &self.target_namespace),
            ("namePrefix", &self.name_prefix),
            ("nameSuffix", &self.name_suffix),
        ];
        for (field, text) in replacing {
            if !text.is_empty() {
                *slot(&mut file, field) = text.clone().into();
            }
        }
        if !self.build_metadata.is_empty() {
            *slot(&mut file, "buildMetadata") = self.build_metadata.clone().into();
        }
        let components = self.components(files, folder)?;
        edit_list(&mut file, "components", components, Vec::push);
        edit_list(&mut file, "patches", self.patches.clone(), Vec::push);
        edit_list(&mut file, "images", self.images.clone(), |images, image| self.merge_image(images, image));
        Ok(file.into())
    }

    fn components(&self, files: &dyn Files, folder: &str) -> Result<Vec<Value>, Cause> {
        let mut kept = Vec::new();
        for component in &self.components {
            if component.starts_with('/') || component.contains("://") || component.starts_with("git@") {
                return Err(Cause::Refused(format!(
                    "component path '{component}' must be local and relative"
                )));
            }
            if !self.ignore_missing_components
                || matches!(files.kind(&path::join(folder, component)), Ok(Some(_)))
            {
                kept.push(component.as_str().into());
            }
        }
        Ok(kept)
    }

    fn merge_image(&self, images: &mut Vec<Value>, image: Map) {
        let Some(known) = images.iter_mut().find(|known| known.get("name") == image.get("name")) else {
            return images.push(image.into());
        };
        let is_given = |value: &Value| !value.is_null() && value.as_str() != Some("");
        let pins = |field: &str| matches!(field, "newTag" | "digest");
        // A tag and a digest go as a pair: giving one clears the other.
        let repins = image.iter().any(|(field, value)| pins(field) && is_given(value));
        known.make_map().retain(|field, _| !(self.replaces_whole_images || (repins && pins(field))));
        known.make_map().extend(image.into_iter().filter(|(_, value)| is_given(value)));
    }
}

/// A field of the file, whose names match in any case.
fn slot<'f>(file: &'f mut Map, field: &str) -> &'f mut Value {
    let written = file.keys().find(|key| key.eq_ignore_ascii_case(field)).cloned();
    file.slot(written.unwrap_or_else(|| field.into()))
}

/// Lets `add` put each of `additions` into a list of the file.
fn edit_list<T>(file: &mut Map, field: &str, additions: Vec<T>, add: impl Fn(&mut Vec<Value>, T)) {
    if additions.is_empty() {
        return;
    }
    let list = slot(file, field);
    let mut items = match &*list {
        Value::List(items) => items.to_vec(),
        Value::Null => Vec::new(),
        // Anything else is left for kustomize to refuse.
        _ => return,
    };
    for addition in additions {
        add(&mut items, addition);
    }
    *list = items.into();
}

/// The folder's own kustomization, as the controller starts from it.
fn existing(path: &str, value: Value) -> Result<Map, Cause> {
    let mut file = match value {
        Value::Map(file) => file,
        Value::Null => Map::new(),
        other => {
            return Err(Cause::Refused(format!("{path}: expected a map, found a {}", other.kind_name())));
        }
    };
    // The controller sets this so that a file with nothing else in it is not refused as empty.
    if slot(&mut file, "resources").as_list().is_none_or(<[Value]>::is_empty) {
        *slot(&mut file, "buildMetadata") = vec![Value::from("originAnnotations")].into();
    }
    Ok(file)
}

/// The kustomization that the controller writes for a folder that has none.
fn generated(files: &dyn Files, folder: &str) -> Result<Map, Cause> {
    let resources =
        kustomize::resources_under(files, folder, &|file| matches!(path::ext(file), ".yaml" | ".yml"))?;
    // A listing has this character for bytes that are not UTF-8, and so would the file that Flux writes.
    if let Some(name) = resources.iter().find(|name| name.contains(char::REPLACEMENT_CHARACTER)) {
        let file = path::join(folder, name);
        return Err(Cause::Refused(format!(
            "{file}: its name is not UTF-8, so Flux cannot list it; rename it"
        )));
    }
    Ok(Map::from_iter([("resources", resources.into_iter().map(Value::from).collect::<Value>())]))
}
