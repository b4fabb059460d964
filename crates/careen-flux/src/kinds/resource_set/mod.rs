//! A ResourceSet: objects made from templates, once for each set of inputs.

mod checksum;
mod inputs;
mod template;

use std::collections::BTreeMap;

use careen_cluster::front_end::{self, Render};
use careen_cluster::objects::{Data, describe, namespace_of};
use careen_cluster::secrets::{Decoys, Public};
use careen_cluster::{Cause, Key, Metadata, Object, Output, PlanError, Resource, read_objects};
use careen_kube::{group_of, holds_placeholder, placeholder};
use careen_kustomize::Location;
use careen_yaml::{Map, Text, Value};
use serde::Deserialize;

use self::inputs::Inputs;
use self::template::Templates;
use crate::apply::markers::Markers;
use crate::planner::Planner;
use crate::{Kind, origin_labels};

const COPY_FROM: &str = "fluxcd.controlplane.io/copyFrom";

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Spec {
    steps: Vec<Step>,
    common_metadata: Metadata,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Step {
    resources: Vec<Value>,
    resources_template: String,
}

/// The job of a ResourceSet, which has its objects already.
///
/// The templates are run while planning, because their output names the objects to copy data from.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Job {
    key: Key,
    location: Location,
    objects: Vec<Value>,
    /// The Secrets and ConfigMaps that are copies of unknown ones.
    unknown: Vec<Key>,
    notes: Vec<String>,
    is_partly_unknown: bool,
}

impl Job {
    pub(crate) fn plan(resource: &Resource, planner: &mut Planner<'_>) -> Result<Self, PlanError> {
        let key = &resource.key;
        let spec = resource.spec::<Spec>()?;
        let Inputs { sets, notes } = Inputs::plan(resource, planner)?;
        let steps = if spec.steps.is_empty() { vec![resource.spec::<Step>()?] } else { spec.steps };
        let is_carrier = planner.context.secrets.is_carrier(key);
        let mut objects = Vec::new();
        let mut unknown = Vec::new();
        let mut step_of = BTreeMap::new();
        for (index, step) in steps.iter().enumerate() {
            let made = step.follow_secrets(step.objects(&sets), &sets, is_carrier, planner);
            for mut object in made.map_err(|cause| PlanError::of(&cause))? {
                let identity =
                    (group_of(&object).to_owned(), describe(&object), namespace_of(&object, "").to_owned());
                match step_of.insert(identity, index) {
                    Some(earlier) if earlier == index => continue,
                    Some(_) => {
                        return Err(PlanError::Invalid(format!("{} is in two steps", describe(&object))));
                    }
                    None => {}
                }
                unknown.extend(copy_data(&mut object, key, planner)?);
                checksum::add_all(&mut object, key, planner)?;
                origin_labels(key).apply(&mut object);
                spec.common_metadata.apply(&mut object);
                objects.push(object);
            }
        }
        if is_carrier {
            planner.context.secrets.add_carriers(&objects);
        }
        // A template function can make anything of a placeholder.
        let is_partly_unknown = holds_placeholder(&resource.value["spec"])
            || sets.iter().any(|inputs| holds_placeholder(&inputs.clone().into()));
        let location =
            resource.location.clone().unwrap_or_else(|| Location { file: key.to_string().into(), line: 0 });
        Ok(Self { key: key.clone(), location, objects, unknown, notes, is_partly_unknown })
    }
}

impl front_end::Job for Job {
    fn render(&self, render: &mut Render<'_>) -> Result<Output, Cause> {
        render.sources.warnings.extend(self.notes.iter().cloned());
        let objects = self.objects.iter().map(|value| Object::new(value.clone(), self.location.clone()));
        let mut output =
            Output::new(objects.collect(), &self.key.namespace, render.sources.renderer.front_end());
        for resource in output.resources.iter_mut().filter(|resource| self.unknown.contains(&resource.key)) {
            *resource = Resource::unknown(resource.key.clone(), Vec::new()).into();
        }
        output.is_partly_unknown = self.is_partly_unknown;
        Ok(output.in_cluster(&self.key.cluster))
    }

    fn yields_to_others(&self, object: &Object) -> bool {
        Markers::OPERATOR.only_creates(&object.value)
    }
}

impl Step {
    /// Learns what the templates made of secret text, which substitution can put in them or in the inputs.
    fn follow_secrets(
        &self,
        made: Result<Vec<Value>, Cause>,
        sets: &[Map],
        is_carrier: bool,
        planner: &Planner<'_>,
    ) -> Result<Vec<Value>, Cause> {
        let secrets = planner.context.secrets;
        if secrets.is_empty() || (made.is_ok() && planner.context.settings.shows_secrets) {
            return made;
        }
        let decoys = if is_carrier { secrets.decoys().with_plain(&|_| false) } else { secrets.decoys() };
        let (decoy, decoy_sets) = self.with_decoys(sets, &decoys);
        if decoy == *self && decoy_sets == sets {
            return made;
        }
        let of_decoy = decoy.objects(&decoy_sets);
        match &made {
            Ok(objects) => {
                let mut public = Public::default();
                for value in of_decoy.iter().flatten().chain(&decoy.resources) {
                    public.add(value);
                }
                public.add_text(&decoy.resources_template);
                let (without_given, sets_without_given) = self.with_decoys(sets, &secrets.decoys());
                decoys.learn(objects, &public, without_given != *self || sets_without_given != sets);
            }
            Err(cause) if !decoys.fails_alike(cause, of_decoy.err()) => {
                return Err(Cause::Withheld("a template".to_owned()));
            }
            Err(_) => {}
        }
        made
    }

    fn with_decoys(&self, sets: &[Map], decoys: &Decoys<'_>) -> (Self, Vec<Map>) {
        let step = Self {
            resources: self.resources.iter().map(|resource| decoys.value(resource)).collect(),
            resources_template: decoys.text(&self.resources_template),
        };
        (step, sets.iter().map(|inputs| decoys.map(inputs)).collect())
    }

    /// Runs the step's templates with each of `sets`.
    fn objects(&self, sets: &[Map]) -> Result<Vec<Value>, Cause> {
        let mut sources = Vec::new();
        for (index, item) in self.resources.iter().enumerate() {
            sources.push((format!("resources[{index}]"), careen_yaml::to_yaml(item)));
        }
        sources.push(("resourcesTemplate".to_owned(), self.resources_template.clone()));

        let mut objects = Vec::new();
        let mut bytes = 0;
        for (name, text) in sources {
            let templates = Templates::parse(&name, text)?;
            for inputs in sets {
                let text = templates.render(inputs)?;
                bytes += text.len();
                careen_limits::Limit::OutputBytes.admit(bytes)?;
                objects.extend(read_objects(&name, &text)?.into_iter().map(|object| object.value));
            }
        }
        objects.retain(|object| !crate::apply::markers::is_left_out_of_set(object));
        Ok(objects)
    }
}

/// Fills a ConfigMap or Secret that has `copyFrom`. Gives its key if the original is unknown.
fn copy_data(object: &mut Value, set: &Key, planner: &mut Planner<'_>) -> Result<Option<Key>, PlanError> {
    let Some(own) = Kind::key_of(object, &set.namespace) else { return Ok(None) };
    if !own.kind.holds_data() {
        return Ok(None);
    }
    let Some(from) = object["metadata"]["annotations"][COPY_FROM].as_str() else { return Ok(None) };
    let (namespace, name) = from
        .split_once('/')
        .ok_or_else(|| PlanError::Invalid(format!("{own}: {COPY_FROM} must be namespace/name")))?;
    let original = planner.required_input(Key::new(own.kind, namespace, name).in_cluster(&set.cluster))?;
    let mut fields = vec!["data", "stringData", "binaryData"];
    if object["type"].is_null() {
        fields.push("type");
    }
    for field in fields {
        if let Some(value) = original.value.get(field) {
            object.make_map().insert(field, value.clone());
        }
    }
    if planner.context.secrets.is_carrier(&original.key) {
        planner.context.secrets.add_carriers([&*object]);
    }
    let Data::Unknown(keys) = &original.data else { return Ok(None) };
    let required = required_keys(object["type"].as_str().unwrap_or_default()).iter().map(Text::new);
    let data: Map =
        required.chain(keys.iter().cloned()).map(|key| (key.clone(), placeholder(&key))).collect();
    if !data.is_empty() {
        object.make_map().insert(if own.kind == Kind::Secret { "stringData" } else { "data" }, data);
    }
    Ok(Some(own))
}

/// The keys that the original of a Secret of this type must have.
fn required_keys(secret_type: &str) -> &'static [&'static str] {
    match secret_type {
        "kubernetes.io/dockerconfigjson" => &[".dockerconfigjson"],
        "kubernetes.io/dockercfg" => &[".dockercfg"],
        "kubernetes.io/tls" => &["tls.crt", "tls.key"],
        "kubernetes.io/basic-auth" => &["username", "password"],
        "kubernetes.io/ssh-auth" => &["ssh-privatekey"],
        _ => &[],
    }
}
