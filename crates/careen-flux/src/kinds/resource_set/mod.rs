//! A ResourceSet: objects made from templates, once for each set of inputs.

mod inputs;
mod template;

use std::collections::BTreeMap;

use careen_kube::{group_of, has_marker};
use careen_kustomize::Location;
use careen_yaml::{Map, Value};
use serde::Deserialize;

use self::inputs::Inputs;
use self::template::Templates;
use crate::key::namespace_of;
use crate::object::{describe, read_objects};
use crate::plan::Planner;
use crate::resource::Data;
use crate::secrets::Public;
use crate::{Cause, Key, Kind, Metadata, Object, Output, Resource, Unmet};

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

/// The templates are run while planning, because their output names the objects to copy data from.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Job {
    key: Key,
    location: Location,
    objects: Vec<Value>,
    /// The Secrets and ConfigMaps that are copies of unknown ones.
    unknown: Vec<Key>,
    notes: Vec<String>,
}

impl Job {
    pub(crate) fn plan(resource: &Resource, planner: &mut Planner<'_>) -> Result<Self, Unmet> {
        let (key, spec) = (&resource.key, resource.spec::<Spec>()?);
        let Inputs { sets, notes } = Inputs::plan(resource, planner)?;
        let steps = if spec.steps.is_empty() { vec![resource.spec::<Step>()?] } else { spec.steps };
        let (mut objects, mut unknown, mut step_of) = (Vec::new(), Vec::new(), BTreeMap::new());
        for (index, step) in steps.iter().enumerate() {
            let made = step.follow_secrets(step.objects(&sets), &sets, planner);
            for mut object in made.map_err(|cause| Unmet::of(&cause))? {
                let identity =
                    (group_of(&object).to_owned(), describe(&object), namespace_of(&object, "").to_owned());
                match step_of.insert(identity, index) {
                    Some(earlier) if earlier == index => continue,
                    Some(_) => return Err(Unmet::Invalid(format!("{} is in two steps", describe(&object)))),
                    None => {}
                }
                unknown.extend(copy_data(&mut object, key, planner)?);
                Metadata::origin(key).apply(&mut object);
                spec.common_metadata.apply(&mut object);
                objects.push(object);
            }
        }
        let location =
            resource.location.clone().unwrap_or_else(|| Location { file: key.to_string().into(), line: 0 });
        Ok(Self { key: key.clone(), location, objects, unknown, notes })
    }

    pub(crate) fn render(&self, warnings: &mut Vec<String>) -> Output {
        warnings.extend(self.notes.iter().cloned());
        let objects = self.objects.iter().map(|value| Object::new(value.clone(), self.location.clone()));
        let mut output = Output::new(objects.collect(), &self.key.namespace);
        for resource in output.resources.iter_mut().filter(|resource| self.unknown.contains(&resource.key)) {
            *resource = Resource::unknown(resource.key.clone(), Vec::new()).into();
        }
        output.in_cluster(&self.key.cluster)
    }
}

impl Step {
    /// Learns what the templates made of secret text, which substitution can put in them or in the inputs.
    fn follow_secrets(
        &self,
        made: Result<Vec<Value>, Cause>,
        sets: &[Map],
        planner: &Planner<'_>,
    ) -> Result<Vec<Value>, Cause> {
        let secrets = planner.around.secrets;
        if secrets.is_empty() || (made.is_ok() && planner.around.settings.shows_secrets) {
            return made;
        }
        let decoy_sets = Vec::from_iter(sets.iter().map(|inputs| secrets.decoy_map(inputs)));
        let decoy = Self {
            resources: self.resources.iter().map(|resource| secrets.decoy(resource)).collect(),
            resources_template: secrets.decoy_text(&self.resources_template),
        };
        if decoy == *self && decoy_sets == sets {
            return made;
        }
        let of_decoy = decoy.objects(&decoy_sets);
        match &made {
            Ok(objects) => {
                let mut public = Public::default();
                of_decoy.iter().flatten().chain(&decoy.resources).for_each(|value| public.add(value));
                public.add_text(&decoy.resources_template);
                secrets.learn(objects, &public);
            }
            Err(cause) if !secrets.fails_alike(cause, of_decoy.err()) => {
                return Err(Cause::Withheld("a template".to_owned()));
            }
            Err(_) => {}
        }
        made
    }

    fn objects(&self, sets: &[Map]) -> Result<Vec<Value>, Cause> {
        let listed = self.resources.iter().enumerate();
        let texts = listed.map(|(index, item)| (format!("resources[{index}]"), careen_yaml::to_yaml(item)));
        let (mut objects, mut bytes) = (Vec::new(), 0);
        for (name, text) in texts.chain([("resourcesTemplate".to_owned(), self.resources_template.clone())]) {
            let templates = Templates::parse(&name, text)?;
            for inputs in sets {
                let text = templates.render(inputs)?;
                bytes += text.len();
                careen_limits::Limit::OutputBytes.admit(bytes)?;
                objects.extend(read_objects(&name, &text)?.into_iter().map(|object| object.value));
            }
        }
        objects.retain(|object| !has_marker(object, "fluxcd.controlplane.io/reconcile", "disabled"));
        Ok(objects)
    }
}

/// Fills a ConfigMap or Secret that has `copyFrom`. Gives its key if the original is unknown.
fn copy_data(object: &mut Value, set: &Key, planner: &mut Planner<'_>) -> Result<Option<Key>, Unmet> {
    let own =
        Key::of(object, &set.namespace).filter(|own| matches!(own.kind, Kind::ConfigMap | Kind::Secret));
    let (Some(own), Some(from)) = (own, object["metadata"]["annotations"][COPY_FROM].as_str()) else {
        return Ok(None);
    };
    let (namespace, name) = from
        .split_once('/')
        .ok_or_else(|| Unmet::Invalid(format!("{own}: {COPY_FROM} must be namespace/name")))?;
    let Some(original) =
        planner.input(Key::new(own.kind, namespace, name).in_cluster(&set.cluster), false)?
    else {
        return Ok(None);
    };
    let fields =
        ["data", "stringData", "binaryData"].into_iter().chain(object["type"].is_null().then_some("type"));
    let copied: Vec<_> =
        fields.filter_map(|field| Some((field, original.value.get(field)?.clone()))).collect();
    object.make_map().extend(copied);
    Ok(matches!(original.data, Data::Unknown(_)).then_some(own))
}
