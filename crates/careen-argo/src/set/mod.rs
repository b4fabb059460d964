//! Expands an ApplicationSet: its generators give parameters, and each set of those fills the template once.

mod application;
mod functions;
mod generators;
mod parameters;
mod template;

use std::collections::BTreeMap;
use std::sync::Arc;

use careen_cluster::front_end::{Job, Planner, Render};
use careen_cluster::objects::Data;
use careen_cluster::{Cause, Key, Location, Object, Output, Remark, RemarkKind, Resource, ResourceKind};
use careen_limits::Limit;
use careen_yaml::{Text, Value};

use self::generators::Generators;
use self::template::Filler;
use crate::installation::{ArgoSettings, Installation, KnownCluster, Repositories};
use crate::spec::{items_of, text_at};
use crate::{ArgoVersion, kind};

/// The warning about a generator of clusters that has none to choose from.
pub(crate) const NO_CLUSTER_SECRETS: &str = "its `clusters` generator finds no cluster Secret in the repository, so the \
    Applications of other clusters are left out; pass their Secrets with --supply, which need no credentials";

/// All that the Applications of one set depend on.
#[derive(Debug, PartialEq)]
pub(crate) struct SetJob {
    key: Key,
    location: Option<Location>,
    spec: Value,
    /// Every cluster, if a generator asks for them.
    clusters: Vec<KnownCluster>,
    /// The YAML that stands for each generator which asks a service, by the generator's type.
    answers: BTreeMap<&'static str, Text>,
    repositories: Repositories,
    settings: Arc<ArgoSettings>,
    version: ArgoVersion,
}

/// The job of `set`.
pub(crate) fn plan(set: &Resource, argo: &Installation, planner: &Planner<'_>) -> SetJob {
    let spec = &set.value["spec"];
    let secrets = argo.secrets(planner);
    let mut clusters = Vec::new();
    if generators::has_type(spec, "clusters") {
        clusters = secrets.clusters.all();
    }
    let mut answers = BTreeMap::new();
    for name in generators::OF_SERVICES.into_iter().filter(|name| generators::has_type(spec, name)) {
        if let Some(answer) = planner.find(&answer_key(&set.key, name))
            && let Data::Known(data) = &answer.data
            && let Some(Value::String(text)) = data.get("parameters")
        {
            answers.insert(name, text.clone());
        }
    }
    SetJob {
        key: set.key.clone(),
        location: set.location.clone(),
        spec: spec.clone(),
        clusters,
        answers,
        repositories: Repositories::new(&argo.own_repository, &secrets.others),
        settings: Arc::clone(&argo.settings),
        version: argo.version,
    }
}

/// The ConfigMap that stands for the answer of a service to the generators of one type.
fn answer_key(set: &Key, generator: &str) -> Key {
    set.sibling(ResourceKind::CONFIG_MAP, format!("{}-{}", set.name, generator.to_ascii_lowercase()))
}

impl SetJob {
    /// Whether it knows of any cluster by a Secret.
    pub(crate) fn has_cluster_secrets(&self) -> bool {
        self.clusters.iter().any(|cluster| cluster.has_secret)
    }

    /// Whether the controller of a set with this `spec` syncs its Applications itself, step by step.
    pub(crate) fn syncs_in_steps(spec: &Value, settings: &ArgoSettings) -> bool {
        settings.enables_progressive_syncs && text_at(&spec["strategy"], "type") == "RollingSync"
    }
}

impl Job for SetJob {
    fn render(&self, render: &mut Render<'_>) -> Result<Output, Cause> {
        let filler = Filler::new(&self.spec, render.sources.renderer.environment_for(&self.key))?;
        let mut generators = Generators { job: self, filler: &filler, render, unanswered: Vec::new() };
        let mut applications = Vec::new();
        for (position, generator) in items_of(&self.spec["generators"]).iter().enumerate() {
            let in_generator = |cause| match cause {
                Cause::Refused(why) => Cause::Refused(format!("spec.generators[{position}]: {why}")),
                other => other,
            };
            let template = application::template_for(&self.spec, generator)?;
            for parameters in generators.parameters_of(generator, 0).map_err(in_generator)? {
                applications.push(application::generated(self, &template, &filler, &parameters)?);
                Limit::Producers.admit(applications.len())?;
            }
        }
        let unanswered = generators.unanswered;

        let repeated = remove_repeated_names(&mut applications);
        let source = self.location.clone().unwrap_or_else(|| Location::new("", 0));
        let objects =
            applications.into_iter().map(|application| Object::new(application, source.clone())).collect();
        let mut output = Output::new(objects, &self.key.namespace, render.sources.renderer.front_end());
        output.is_unrepeatable = filler.is_unrepeatable();
        if !repeated.is_empty() {
            output.error = Some(Cause::Refused(format!(
                "contains applications with duplicate name: {}",
                repeated.join(", ")
            )));
        }
        for message in unanswered {
            render.sources.warnings.push(message.clone());
            output.remarks.push(Remark {
                kind: RemarkKind::UnansweredGenerator,
                message,
                object: None,
                location: None,
            });
        }
        Ok(output)
    }
}

/// Removes every Application whose name another has too, and gives those names.
fn remove_repeated_names(applications: &mut Vec<Value>) -> Vec<String> {
    let mut counts = BTreeMap::<String, usize>::new();
    for application in applications.iter() {
        *counts.entry(text_at(&application["metadata"], "name").to_owned()).or_default() += 1;
    }
    counts.retain(|_, count| *count > 1);
    applications.retain(|application| !counts.contains_key(text_at(&application["metadata"], "name")));
    counts.into_keys().collect()
}

/// The set that made `application`, if one did.
pub(crate) fn owner_of(application: &Resource) -> Option<Key> {
    let mut owners = items_of(&application.value["metadata"]["ownerReferences"]).iter();
    let owner = owners.find(|owner| text_at(owner, "kind") == kind::APPLICATION_SET.name())?;
    Some(application.key.sibling(kind::APPLICATION_SET, text_at(owner, "name")))
}
