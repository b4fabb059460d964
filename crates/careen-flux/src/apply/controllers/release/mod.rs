//! How helm-controller decides between doing nothing, installing, upgrading and reinstalling.
//!
//! It upgrades only if the chart's name or version, the merged values, the post-renderers or
//! `commonMetadata` differ from those of the installed release. Otherwise nothing is even rendered.

mod actions;
mod hooks;
mod lookup;
mod package;
mod size;

use std::sync::Arc;

use careen_helm::Resolved;
use careen_server::Apply;
use careen_yaml::{Map, Text, Value};
use foldhash::HashMap;

use super::{Stop, markers};
use crate::apply::cluster::{Item, Sending};
use crate::apply::simulation::{Phase, Producer, Simulation};
use crate::apply::{Problem, Reason};
use crate::kinds::release::{Job, Preserved, RELEASE_NAME, RELEASE_NAMESPACE};
use crate::outcome::Outcome;
use crate::{Cause, Metadata, Output, Repository, Resource};

/// What Helm's storage has of a HelmRelease.
#[derive(Clone)]
pub(in crate::apply) enum Release {
    Absent,
    /// It is taken as installed, and has not been rendered, since the change does not touch it.
    Unopened(Box<Job>),
    Installed(Arc<Installed>),
}

/// A release's latest revision.
#[derive(Clone)]
pub(in crate::apply) struct Installed {
    /// The job before it was made one for an action. It has the name, the namespace, the chart and the values.
    job: Job,
    /// The spec that it was installed or upgraded with.
    spec: Value,
    storage_namespace: Text,
    /// Whether its chart was read from the base's files.
    is_from_base: bool,
    is_server_side: bool,
    outcome: Arc<Outcome>,
    output: Arc<Output>,
    pub manifests: Vec<Arc<Item>>,
    hooks: Vec<Arc<Item>>,
    has_run_tests: bool,
    /// What the action ended with. A failed release is not tried again until something differs.
    problems: Vec<Problem>,
}

/// What the controller does next.
pub(in crate::apply) enum Step {
    /// Nothing, for this reason if the head renders something else.
    Leave(Option<Reason>),
    StayUnopened(Box<Job>),
    /// It uninstalls, and then installs afresh, since this has changed.
    Uninstall(String),
    /// It runs the tests of a release that it has not upgraded. These are its hooks.
    Test(Vec<Arc<Item>>),
    Act(Box<Action>),
}

/// An install or an upgrade.
pub(in crate::apply) struct Action {
    is_upgrade: bool,
    pub installed: Installed,
    crds: Vec<Arc<Item>>,
    /// Why it does not give all that the head renders.
    held_back: Option<Reason>,
    /// The problem, if the release does not fit the Secret that Helm stores it in.
    too_large: Option<Problem>,
}

/// The namespace that `createNamespace` makes.
pub(in crate::apply) fn created_namespace(release: &Resource) -> Option<&str> {
    let spec = &release.value["spec"];
    let target = spec["targetNamespace"].as_str().filter(|name| !name.is_empty());
    target.filter(|_| spec["install"]["createNamespace"].as_bool() == Some(true))
}

fn storage_namespace(release: &Resource) -> Text {
    let given = release.value["spec"]["storageNamespace"].as_str().filter(|name| !name.is_empty());
    given.map_or_else(|| release.key.namespace.clone(), Text::new)
}

fn is_on(switch: &Value) -> bool {
    switch.as_bool() == Some(true)
}

impl<'a> Simulation<'a> {
    pub(super) fn prepare_release(
        &self,
        producer: &Producer,
        job: Job,
        files: &'a Repository,
    ) -> Result<Step, Stop> {
        let (resource, key) = (&producer.resource, &producer.resource.key);
        let installed = match &producer.release {
            Release::Absent if self.phase == Phase::Base && self.side.settled(key).is_none() => {
                return Ok(Step::StayUnopened(job.into()));
            }
            Release::Unopened(_) if self.phase == Phase::Base => return Ok(Step::StayUnopened(job.into())),
            Release::Unopened(old) => {
                let old_spec =
                    self.base.and_then(|base| base.producers.get(key)).map(|old| &old.resource.value["spec"]);
                if **old != job || old_spec != Some(&resource.value["spec"]) {
                    self.want(|wants| _ = wants.producers.insert(key.clone()));
                }
                return Ok(Step::Leave(None));
            }
            Release::Installed(installed) if self.phase != Phase::Merge => {
                if installed.job == job && installed.spec == resource.value["spec"] {
                    return Ok(Step::Leave(None));
                }
                // Its values have come late. The base is a first install with all of them.
                None
            }
            Release::Installed(installed) => Some(installed),
            Release::Absent => match self.abandoned.get(&(storage_namespace(resource), job.name.clone())) {
                Some(Release::Installed(installed)) => Some(installed),
                _ => None,
            },
        };
        let stop = |cause: Cause| self.stop_for(key, cause);
        let package = self.package(producer, job, files);
        let Some(installed) = installed else {
            return Ok(Step::Act(self.prepare_action(resource, package, None)?.into()));
        };

        let chart = self.side.opener_in(package.files).chart(&package.job.chart).map_err(stop)?;
        let renderer = self.side.renderer();
        let values = package.job.merged_values(renderer).map_err(stop)?.values;
        let spec = &resource.value["spec"];
        let (old_name, old_version) = installed.output.chart.clone().unwrap_or_default();
        let (name, version) = (&chart.metadata().name, &chart.metadata().version);
        let renames_in_place = spec["upgrade"]["chartNameChangeStrategy"].as_str() == Some("InPlaceUpdate");
        let targets = [
            ("release name", installed.job.name.as_str(), package.job.name.as_str()),
            ("target namespace", &installed.job.namespace, &package.job.namespace),
            ("storage namespace", &installed.storage_namespace, &storage_namespace(resource)),
            ("chart's name", if renames_in_place { name } else { &old_name }, name),
        ];
        if let Some((what, old, new)) = targets.into_iter().find(|(_, old, new)| old != new) {
            return Ok(Step::Uninstall(format!("the {what} changes from {old} to {new}")));
        }

        // A local stand-in has one version, whatever is asked for, so its files and the request speak for it.
        let has_other_stand_in = package.job.chart.is_stand_in()
            && (package.job.chart != installed.job.chart
                || !installed.outcome.holds_in(renderer, package.files));
        let differs = (name, version) != (&old_name, &old_version)
            || has_other_stand_in
            || installed.job.merged_values(renderer).ok().is_none_or(|old| old.values != values)
            || installed.job.sealed_digest() != package.job.sealed_digest()
            || ["postRenderers", "commonMetadata"].iter().any(|field| spec[field] != installed.spec[field]);
        if differs {
            return Ok(Step::Act(self.prepare_action(resource, package, Some(installed))?.into()));
        }
        if is_on(&spec["test"]["enable"]) && !installed.has_run_tests {
            let job = installed.job.clone().with_hooks(true);
            let outcome =
                self.side.render(key, crate::kinds::Job::Release(job.into()), self.files_of(installed));
            let output = self.side.output_of(&outcome).map_err(stop)?;
            return Ok(Step::Test(self.parts_of(resource, &package.job, &output, Apply::ServerSide).hooks));
        }
        Ok(Step::Leave(Some(package.held_back.unwrap_or(Reason::NoUpgrade))))
    }

    /// The state of the repository that `installed` has its chart from.
    fn files_of(&self, installed: &Installed) -> &'a Repository {
        self.base.filter(|_| installed.is_from_base).map_or(self.side, |base| base.side).repository()
    }

    /// Renders an install, or an upgrade of `current`.
    fn prepare_action(
        &self,
        resource: &Resource,
        package: package::Package<'a>,
        current: Option<&Arc<Installed>>,
    ) -> Result<Action, Stop> {
        let (key, spec) = (&resource.key, &resource.value["spec"]);
        let package::Package { job, files, mut held_back } = package;
        let with_tests = is_on(&spec["test"]["enable"]);
        let mut for_action = job.clone();
        if let Some(current) = current {
            let preserved = is_on(&spec["upgrade"]["preserveValues"]).then(|| self.preserved(current));
            let preserved = preserved.transpose().map_err(|cause| self.stop_for(key, cause))?;
            held_back = held_back.or(preserved.as_ref().map(|_| Reason::ValuesPreserved));
            for_action = for_action.upgrade(is_on(&spec["upgrade"]["disableSchemaValidation"]), preserved);
        }
        // Otherwise an install is the job that `build` has rendered already.
        if with_tests || is_on(&spec["install"]["disableHooks"]) {
            for_action = for_action.with_hooks(with_tests);
        }
        let lookup::Answered { job: answered, outcome, output } =
            self.render_with_lookups(resource, for_action, files, current)?;

        let is_server_side = self.applies_server_side(resource, current.map(|current| &**current));
        let apply = match is_server_side {
            true => Apply::ServerSide,
            false if current.is_some() && is_on(&spec["upgrade"]["force"]) => Apply::Replace,
            false => Apply::ClientSide,
        };
        let mut parts = self.parts_of(resource, &job, &output, apply);
        if output.is_unrepeatable && self.phase == Phase::Merge {
            let anew = self.side.render(key, crate::kinds::Job::Release(answered.drawn_anew().into()), files);
            if let Ok(anew) = self.side.output_of(&anew) {
                parts.manifests =
                    regenerated(&parts.manifests, self.parts_of(resource, &job, &anew, apply).manifests);
            }
        }
        let mut too_large = None;
        if self.judges(key) {
            parts.crds.iter().chain(&parts.manifests).for_each(|item| drop(self.faults(item)));
            too_large = self.check_size(&job, files, &output);
        }
        let installed = Installed {
            job,
            spec: spec.clone(),
            storage_namespace: storage_namespace(resource),
            is_from_base: self.base.is_none_or(|base| std::ptr::eq(files, base.side.repository())),
            is_server_side,
            outcome,
            output,
            manifests: parts.manifests,
            hooks: parts.hooks,
            has_run_tests: with_tests,
            problems: Vec::new(),
        };
        Ok(Action { is_upgrade: current.is_some(), installed, crds: parts.crds, held_back, too_large })
    }

    fn preserved(&self, current: &Installed) -> Result<Preserved, Cause> {
        let chart = self.side.opener_in(self.files_of(current)).chart(&current.job.chart)?;
        let values = current.job.merged_values(self.side.renderer())?.values;
        let carries_secret = current.job.carries_secret(self.side.renderer().secrets());
        Ok(Preserved { defaults: Resolved::new(&chart, &values)?.values, values, carries_secret })
    }

    /// An upgrade applies as the install did, unless it is told otherwise.
    fn applies_server_side(&self, resource: &Resource, current: Option<&Installed>) -> bool {
        let controllers = self.side.controllers();
        let Some(current) = current else { return controllers.apply_server_side(resource) };
        controllers.server_side_releases.is_some()
            && match resource.value["spec"]["upgrade"]["serverSideApply"].as_str() {
                Some("enabled") => true,
                Some("disabled") => false,
                _ => current.is_server_side,
            }
    }

    fn parts_of(&self, resource: &Resource, job: &Job, output: &Output, apply: Apply) -> Parts {
        self.parts_named(resource, &job.name, output, apply)
    }

    fn parts_named(&self, resource: &Resource, name: &str, output: &Output, apply: Apply) -> Parts {
        let ownership = Metadata {
            labels: Map::from_iter([("app.kubernetes.io/managed-by", "Helm")]),
            annotations: Map::from_iter([(RELEASE_NAME, name), (RELEASE_NAMESPACE, &output.namespace)]),
        };
        let sending = Sending::new(self.scopes, &resource.key, output);
        let mut parts = Parts::default();
        for (position, object) in output.objects.iter().enumerate() {
            let mut item = sending.item(object, apply);
            if position < output.from_crds_folder {
                parts.crds.push(Arc::new(item));
            } else if markers::is_hook(&object.value) {
                parts.hooks.push(Arc::new(item));
            } else {
                ownership.apply(&mut item.sent);
                parts.manifests.push(Arc::new(item));
            }
        }
        parts.manifests.sort_by_key(|item| !item.address.is_namespace());
        parts.hooks.sort_by_cached_key(|hook| (markers::hook_weight(&hook.sent), hook.address.name.clone()));
        parts
    }

    /// The objects that an install of `output` sends.
    pub(super) fn items_of_install(&self, resource: &Resource, output: &Output) -> Vec<Arc<Item>> {
        let apply =
            if self.applies_server_side(resource, None) { Apply::ServerSide } else { Apply::ClientSide };
        let Parts { crds, manifests, mut hooks } =
            self.parts_named(resource, &resource.key.name, output, apply);
        hooks.retain(|hook| {
            ["pre-install", "post-install"].iter().any(|event| markers::runs_at(&hook.sent, event))
        });
        [crds, manifests, hooks].concat()
    }
}

/// A release's objects, by what Helm does with them.
#[derive(Default)]
struct Parts {
    crds: Vec<Arc<Item>>,
    manifests: Vec<Arc<Item>>,
    hooks: Vec<Arc<Item>>,
}

/// The items of a render with new randomness. Each shows its form in `usual`, which has the base's
/// randomness, so that a report has no noise and still tells of the update.
fn regenerated(usual: &[Arc<Item>], anew: Vec<Arc<Item>>) -> Vec<Arc<Item>> {
    let usual = HashMap::from_iter(usual.iter().map(|item| (&item.address, item)));
    let shown_as_usual = |item: Arc<Item>| match usual.get(&item.address) {
        Some(usual) if usual.sent == item.sent => Arc::clone(usual),
        Some(usual) => Arc::new(Item { sent: item.sent.clone(), is_regenerated: true, ..Item::clone(usual) }),
        None => item,
    };
    anew.into_iter().map(shown_as_usual).collect()
}
