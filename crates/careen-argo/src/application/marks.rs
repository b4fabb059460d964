//! From what the sources print to what the controller applies: namespaces, tracking marks, and what is left out.

use careen_cluster::front_end::Render;
use careen_cluster::{Cause, Object, Output};
use careen_kube::{Identity, ObjectId, is_crd};
use careen_server::Schemas;
use careen_yaml::{Text, Value};
use foldhash::HashMap;

use super::directory::{has_kind, without_lists};
use super::{ApplicationJob, hooks};
use crate::installation::Tracking;
use crate::spec::text_at;

const TRACKING_ID: &str = "argocd.argoproj.io/tracking-id";
const INSTALLATION_ID: &str = "argocd.argoproj.io/installation-id";
const MAX_LABEL_BYTES: usize = 63;

/// Tells which kinds are namespaced.
struct Scopes {
    built_in: Schemas,
    /// Whether each kind is, of those that have been asked about or that the Application defines, by its CRD's name.
    custom: HashMap<Text, Option<bool>>,
}

/// The output of `job`, whose sources have printed `printed`.
pub(super) fn finish(
    job: &ApplicationJob,
    mut printed: Output,
    render: &mut Render<'_>,
) -> Result<Output, Cause> {
    let mut objects = without_lists(std::mem::take(&mut printed.objects));
    if let Some(object) = objects.iter().find(|object| !has_kind(object)) {
        return Err(Cause::Refused(format!("{}: Object 'Kind' is missing", object.source)));
    }
    objects.retain(|object| !hooks::is_hook(&object.value) || !hooks::phases(&object.value).is_empty());
    objects.retain(|object| {
        let identity = Identity::of(&object.value);
        let is_excluded = job.settings.excludes(identity.group, identity.kind, &job.cluster.server);
        if is_excluded {
            render.sources.warnings.push(format!("{identity} is left out, since Argo CD excludes its kind"));
        }
        !is_excluded
    });

    let mut scopes = Scopes::new(job, &objects);
    for object in &mut objects {
        let is_namespaced = scopes.is_namespaced(&object.value, render);
        if render.observed {
            object.trace.get_or_insert_default();
        }
        object.note_step("destination");
        set_namespace(&mut object.value, is_namespaced, &job.namespace);
        if !is_crd(&object.value) {
            object.note_step(Object::TRACKING_STEP);
            mark(&mut object.value, job)
                .map_err(|why| Cause::Refused(format!("{}: {why}", object.source)))?;
        }
        // A project is asked about the other kinds at the sync, once their CRDs are known.
        let identity = Identity::of(&object.value);
        if let Some(is_namespaced) = is_namespaced
            && let Some(refusal) = job.project.refusal_of(identity, is_namespaced, &job.cluster)
        {
            return Err(Cause::Refused(format!("{identity}: {refusal}")));
        }
    }
    let objects = without_repeats(objects, render);

    let cluster = job.cluster.display_name();
    let mut found = Output::new(objects, &job.namespace, render.sources.renderer.front_end());
    // This Argo CD follows nothing that it sends to another cluster.
    found.resources.retain(|resource| cluster.is_empty() || !resource.key.kind.is_producer());
    let Output { objects, namespace, resources, .. } = found;
    Ok(Output { objects, namespace, resources, ..printed }.in_cluster(&cluster))
}

impl Scopes {
    fn new(job: &ApplicationJob, objects: &[Object]) -> Self {
        let mut custom = HashMap::default();
        for crd in objects.iter().filter(|object| is_crd(&object.value)) {
            let spec = &crd.value["spec"];
            // A namespaced kind is left as unknown, which comes to the same but for the project.
            let is_namespaced = if text_at(spec, "scope") == "Cluster" { Some(false) } else { None };
            custom.insert(qualified(text_at(spec, "group"), text_at(&spec["names"], "kind")), is_namespaced);
        }
        Self { built_in: Schemas::new(job.kube_version.minor()), custom }
    }

    /// `None` for a kind that is only taken to be namespaced.
    fn is_namespaced(&mut self, object: &Value, render: &mut Render<'_>) -> Option<bool> {
        let Identity { group, kind, .. } = Identity::of(object);
        if let Some(is_namespaced) = self.built_in.is_namespaced(text_at(object, "apiVersion"), kind) {
            return Some(is_namespaced);
        }
        if group == "argoproj.io" && matches!(kind, "Application" | "ApplicationSet" | "AppProject") {
            return Some(true);
        }
        let asked = || if render.scopes.is_cluster_wide(group, kind) { Some(false) } else { None };
        *self.custom.entry(qualified(group, kind)).or_insert_with(asked)
    }
}

fn qualified(group: &str, kind: &str) -> Text {
    [kind, ".", group].into_iter().collect()
}

fn set_namespace(object: &mut Value, is_namespaced: Option<bool>, destination: &Text) {
    let has_namespace = !Identity::of(object).namespace.is_empty();
    if is_namespaced == Some(false) {
        if has_namespace {
            object.make_map().slot("metadata").make_map().remove("namespace");
        }
    } else if !has_namespace && !destination.is_empty() {
        object.make_map().slot("metadata").make_map().insert("namespace", destination.clone());
    }
}

/// Marks `object` as the Application's.
fn mark(object: &mut Value, job: &ApplicationJob) -> Result<(), String> {
    let Tracking { by_annotation, label, installation_id } = &job.settings.tracking;
    if *by_annotation {
        let Identity { group, kind, namespace, name } = Identity::of(object).or_in(&job.namespace);
        let id = format!("{}:{group}/{kind}:{namespace}/{name}", job.instance);
        let annotations = texts_in(object, "annotations")?;
        annotations.insert(TRACKING_ID, id);
        if installation_id.is_empty() {
            annotations.remove(INSTALLATION_ID);
        } else {
            annotations.insert(INSTALLATION_ID, installation_id.clone());
        }
    }
    if let Some(label) = label {
        let mut value = job.instance.as_str();
        if *by_annotation && let Some(start) = value.get(..MAX_LABEL_BYTES) {
            value = start.trim_end_matches(|last: char| !last.is_ascii_alphanumeric());
        }
        texts_in(object, "labels")?.insert(label.clone(), value);
    }
    Ok(())
}

/// The labels or the annotations of `object`, which must all be text. A null becomes empty text.
fn texts_in<'o>(object: &'o mut Value, field: &'static str) -> Result<&'o mut careen_yaml::Map, String> {
    let written = &object["metadata"][field];
    if !matches!(written, Value::Null | Value::Map(_)) {
        return Err(format!(
            "{}: .metadata.{field} is a {}, and not a map",
            Identity::of(object),
            written.kind_name()
        ));
    }
    for (key, value) in written.as_map().into_iter().flatten() {
        if !matches!(value, Value::String(_) | Value::Null) {
            let identity = Identity::of(object);
            return Err(format!(
                "{identity}: {key} in .metadata.{field} is a {}; put it in quotes",
                value.kind_name()
            ));
        }
    }
    let texts = object.make_map().slot("metadata").make_map().slot(field).make_map();
    for (_, value) in texts.iter_mut().filter(|(_, value)| value.is_null()) {
        *value = "".into();
    }
    Ok(texts)
}

/// Keeps the last of the objects that have one identity.
fn without_repeats(objects: Vec<Object>, render: &mut Render<'_>) -> Vec<Object> {
    let mut positions = HashMap::<ObjectId, usize>::default();
    let mut kept: Vec<Object> = Vec::with_capacity(objects.len());
    for object in objects {
        let identity = Identity::of(&object.value);
        let position = if identity.name.is_empty() {
            kept.len()
        } else {
            *positions.entry(identity.to_id()).or_insert(kept.len())
        };
        if position == kept.len() {
            kept.push(object);
        } else {
            render
                .sources
                .warnings
                .push(format!("{identity} is rendered more than once, and the last counts"));
            kept[position] = object;
        }
    }
    kept
}
