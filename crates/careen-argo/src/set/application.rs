//! From a set's template and one set of parameters to the Application that its controller writes.

use careen_cluster::Cause;
use careen_yaml::{Dialect, Map, Value};

use super::SetJob;
use super::parameters::Parameters;
use super::template::Filler;
use crate::application::merge_patch;
use crate::kind;
use crate::spec::{items_of, shape};
use crate::sync::FINALIZER;

const API_VERSION: &str = "argoproj.io/v1alpha1";

/// The template for a top-level `generator`. Its own wins over the set's wherever it is not empty.
pub(super) fn template_for(spec: &Value, generator: &Value) -> Result<Value, Cause> {
    let read = |template: &Value| {
        shape::TEMPLATE.read(template).map_err(|problem| Cause::Refused(format!("template{problem}")))
    };
    let mut template = read(&spec["template"])?;
    for (_, settings) in generator.as_map().into_iter().flatten() {
        if let Some(own) = settings.get("template") {
            lay_over(&mut template, &read(own)?);
        }
    }
    Ok(template)
}

fn lay_over(template: &mut Value, own: &Value) {
    let Value::Map(fields) = own else {
        if !shape::is_empty(own) || template.is_null() {
            *template = own.clone();
        }
        return;
    };
    let template = template.make_map();
    for (name, value) in fields {
        if name == "valuesObject" {
            template.insert(name.clone(), value.clone());
        } else {
            lay_over(template.slot(name.clone()), value);
        }
    }
}

/// The Application that `template` gives with `parameters`.
pub(super) fn generated(
    job: &SetJob,
    template: &Value,
    filler: &Filler,
    parameters: &Parameters,
) -> Result<Value, Cause> {
    let filling = filler.with(parameters);
    let mut filled = filling.value(template)?;
    let preserves_resources = job.spec["syncPolicy"]["preserveResourcesOnDeletion"].as_bool() == Some(true);
    if !preserves_resources && items_of(&filled["metadata"]["finalizers"]).is_empty() {
        filled.make_map().slot("metadata").make_map().insert("finalizers", vec![Value::from(FINALIZER)]);
    }
    if let Value::String(patch) = &job.spec["templatePatch"] {
        filled = patched(filled, &filling.text(patch)?)?;
    }

    let filled = shape::TEMPLATE
        .read(&filled)
        .map_err(|problem| Cause::Refused(format!("templatePatch: {problem}")))?;
    let mut spec = shape::normalized_spec(&filled["spec"]).map_err(Cause::Refused)?;
    if SetJob::syncs_in_steps(&job.spec, &job.settings) && !spec["syncPolicy"]["automated"].is_null() {
        spec.make_map().slot("syncPolicy").make_map().slot("automated").make_map().insert("enabled", false);
    }
    let owner = Map::from_iter([
        ("apiVersion", Value::from(API_VERSION)),
        ("kind", kind::APPLICATION_SET.name().into()),
        ("name", job.key.name.clone().into()),
        ("controller", true.into()),
        ("blockOwnerDeletion", true.into()),
    ]);
    let mut metadata = filled["metadata"].clone();
    metadata.make_map().insert("namespace", job.key.namespace.clone());
    metadata.make_map().insert("ownerReferences", vec![Value::from(owner)]);
    let fields = [
        ("apiVersion", API_VERSION.into()),
        ("kind", kind::APPLICATION.name().into()),
        ("metadata", metadata),
        ("spec", spec),
    ];
    Ok(Map::from_iter(fields).into())
}

/// `application` with a `templatePatch`, which cannot change its project. Of all lists only the finalizers merge.
fn patched(application: Value, patch: &str) -> Result<Value, Cause> {
    let patch = careen_yaml::read(patch, Dialect::Kubernetes)
        .map_err(|error| Cause::Yaml { what: "templatePatch".to_owned(), error })?;
    if patch.is_null() {
        return Ok(application);
    }
    let mut patched = application.clone();
    merge_patch(&mut patched, &patch);
    patched.make_map().slot("spec").make_map().insert("project", application["spec"]["project"].clone());
    if let Some(added) = patch["metadata"]["finalizers"].as_list() {
        let earlier =
            items_of(&application["metadata"]["finalizers"]).iter().filter(|name| !added.contains(name));
        let finalizers: Value = added.iter().chain(earlier).cloned().collect();
        patched.make_map().slot("metadata").make_map().insert("finalizers", finalizers);
    }
    Ok(patched)
}
