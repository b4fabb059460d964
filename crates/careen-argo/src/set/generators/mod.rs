//! The generators, each of which gives sets of parameters.

mod clusters;
mod combine;
mod git;

use careen_cluster::Cause;
use careen_cluster::front_end::Render;
use careen_yaml::{Dialect, Map, Value};

use super::parameters::{Parameters, flattened};
use super::template::Filler;
use super::{SetJob, answer_key};
use crate::spec::{items_of, text_at};

/// The generators that ask a forge, a service or a live object.
pub(super) const OF_SERVICES: [&str; 4] = ["scmProvider", "pullRequest", "clusterDecisionResource", "plugin"];

/// Runs the generators of one set.
pub(super) struct Generators<'a, 'r> {
    pub job: &'a SetJob,
    pub filler: &'a Filler,
    pub render: &'a mut Render<'r>,
    /// For each generator whose answer the repository lacks, what to do about it.
    pub unanswered: Vec<String>,
}

/// Whether a set or a generator with this `spec` has a generator of the type `name`, at any depth.
pub(super) fn has_type(spec: &Value, name: &str) -> bool {
    let is_or_has = |generator: &Value| {
        !generator[name].is_null()
            || has_type(&generator["matrix"], name)
            || has_type(&generator["merge"], name)
    };
    items_of(&spec["generators"]).iter().any(is_or_has)
}

fn refusal(why: impl Into<String>) -> Cause {
    Cause::Refused(why.into())
}

impl Generators<'_, '_> {
    /// What `generator` gives, less what its selector leaves out. It lies within `depth` others.
    pub(super) fn parameters_of(
        &mut self,
        generator: &Value,
        depth: usize,
    ) -> Result<Vec<Parameters>, Cause> {
        let mut all = Vec::new();
        let mut types = 0;
        for (name, settings) in
            generator.as_map().into_iter().flatten().filter(|(_, settings)| !settings.is_null())
        {
            all.extend(match name.as_str() {
                "list" => self.list(settings)?,
                "clusters" => self.clusters(settings)?,
                "git" => self.git(settings)?,
                "matrix" | "merge" if depth >= 2 => {
                    return Err(refusal("`matrix` and `merge` nest only one level"));
                }
                "matrix" => self.matrix(settings, depth)?,
                "merge" => self.merge(settings, depth)?,
                name if OF_SERVICES.contains(&name) => self.answer_of_service(name, settings)?,
                _ => continue,
            });
            types += 1;
        }
        if depth > 0 && types != 1 {
            return Err(refusal("each child of `matrix` or `merge` must be exactly one generator"));
        }

        let is_ignored = depth >= 2
            && !self.job.version.is_at_least(3, 0)
            && self.job.spec["applyNestedSelectors"].as_bool() != Some(true);
        if !generator["selector"].is_null() && !is_ignored {
            all.retain(|parameters| {
                let texts = Value::from(flattened(&parameters.values));
                careen_server::selects(&generator["selector"], |name| &texts[name]) == Some(true)
            });
        }
        Ok(all)
    }

    fn list(&self, settings: &Value) -> Result<Vec<Parameters>, Cause> {
        let mut all = Vec::new();
        for element in items_of(&settings["elements"]) {
            let element = element.as_map().ok_or_else(|| refusal("each element of a list must be a map"))?;
            let values =
                if self.filler.is_go { careen_values::floats(element) } else { plain_element(element)? };
            all.push(values.into());
        }
        for element in maps_in("elementsYaml", text_at(settings, "elementsYaml"))? {
            all.push(element.into());
        }
        Ok(all)
    }

    /// The parameters that were supplied for a generator of the type `name`.
    fn answer_of_service(&mut self, name: &str, settings: &Value) -> Result<Vec<Parameters>, Cause> {
        let key = answer_key(&self.job.key, name);
        let Some(answer) = self.job.answers.get(name) else {
            self.note_unanswered(format!(
                "its `{name}` generator asks a service, so the Applications of that are left out; to see them, pass \
                 --supply a file with {key}, whose `parameters` is a YAML list of what the service gives"
            ));
            return Ok(Vec::new());
        };
        let mut all = Vec::new();
        for entry in maps_in(&key.to_string(), answer)? {
            let entry = if self.filler.is_go { entry } else { flattened(&entry) };
            all.push(self.with_values(entry.into(), settings)?);
        }
        Ok(all)
    }

    fn note_unanswered(&mut self, message: String) {
        if !self.unanswered.contains(&message) {
            self.unanswered.push(message);
        }
    }

    /// `parameters` with the generator's `values`, which are templates over them and not over each other.
    fn with_values(&self, mut parameters: Parameters, settings: &Value) -> Result<Parameters, Cause> {
        let Some(written) = settings["values"].as_map().filter(|values| !values.is_empty()) else {
            return Ok(parameters);
        };
        let filling = self.filler.with(&parameters);
        let mut values = Map::new();
        for (key, template) in written {
            values.insert(key.clone(), filling.text(&careen_cluster::objects::text_of(template))?);
        }
        if self.filler.is_go {
            parameters.values.insert("values", values);
            parameters.text_maps.push(&["values"]);
        } else {
            parameters.values.extend(values.into_iter().map(|(key, text)| (format!("values.{key}"), text)));
        }
        Ok(parameters)
    }
}

/// An element of a list in the plain syntax. It has only text, but for a map of that under `values`.
fn plain_element(element: &Map) -> Result<Map, Cause> {
    for (key, value) in element {
        let is_text = match value {
            Value::Map(values) if key == "values" => values.iter().all(|(_, value)| value.as_str().is_some()),
            other => key != "values" && other.as_str().is_some(),
        };
        if !is_text {
            return Err(refusal(format!(
                "`{key}` of a list's element must be text; put it in quotes, or set `goTemplate`"
            )));
        }
    }
    Ok(flattened(element))
}

/// The items of the YAML list in `text`, each of which must be a map.
fn maps_in(what: &str, text: &str) -> Result<Vec<Map>, Cause> {
    let document = careen_yaml::read(text, Dialect::Helm)
        .map_err(|error| Cause::Yaml { what: what.to_owned(), error })?;
    if document.is_null() {
        return Ok(Vec::new());
    }
    let maps = document.as_list().and_then(|items| items.iter().map(|item| item.as_map().cloned()).collect());
    maps.ok_or_else(|| refusal(format!("{what} must be a list of maps")))
}
