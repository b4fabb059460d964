//! How helm-controller decides between doing nothing, installing, upgrading and reinstalling.
//!
//! It upgrades only if the chart's name or version, the merged values, the post-renderers or
//! `commonMetadata` differ from those of the installed release. Otherwise nothing is even rendered.

mod actions;
mod package;
mod test_hooks;

use std::sync::Arc;

use careen_cluster::apply::helm::{self, Answered, Parts};
use careen_cluster::apply::{Item, Phase, Stop};
use careen_cluster::front_end::{AnyJob, Outcome};
use careen_cluster::steps::helm::{HelmJob, Hooks, Preserved};
use careen_cluster::{Cause, ChartVersion, Output, Problem, Reason, Repository, Resource};
use careen_helm::Resolved;
use careen_server::Apply;
use careen_yaml::{Text, Value};

pub(super) use self::actions::{finalize_release, take_release_step};
use crate::apply::{Producer, Simulation, reasons};
use crate::front_end::controllers_of;

/// Where Helm stores a release.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Storage {
    cluster: Text,
    namespace: Text,
    /// The release's name.
    name: String,
}

/// What Helm's storage has of a HelmRelease.
#[derive(Clone, Default)]
pub(crate) enum Release {
    #[default]
    Absent,
    /// It is taken as installed, and has not been rendered, since the change does not touch it.
    Unopened(Box<HelmJob>),
    Installed(Arc<Installed>),
}

/// A release's latest revision.
#[derive(Clone)]
pub(crate) struct Installed {
    /// The job before it was made one for an action. It has the name, the namespace, the chart and the values.
    job: HelmJob,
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
pub(crate) enum Step {
    /// Nothing, for this reason if the head renders something else.
    Leave(Option<Reason>),
    /// Nothing, and the release is taken as installed without being rendered.
    StayUnopened(Box<HelmJob>),
    /// It uninstalls the release of this `name`, and then installs afresh, since something has changed.
    Uninstall { name: String, why: String },
    /// It runs the tests of a release that it has not upgraded. These are its hooks.
    Test(Vec<Arc<Item>>),
    /// It installs or upgrades.
    Act(Box<Action>),
}

/// An install or an upgrade.
pub(crate) struct Action {
    is_upgrade: bool,
    pub installed: Installed,
    crds: Vec<Arc<Item>>,
    /// Why it does not give all that the head renders.
    held_back: Option<Reason>,
    /// The problem, if the release does not fit the Secret that Helm stores it in.
    too_large: Option<Problem>,
}

fn storage_namespace(release: &Resource) -> Text {
    let given = release.value["spec"]["storageNamespace"].as_str().filter(|name| !name.is_empty());
    given.map_or_else(|| release.key.namespace.clone(), Text::new)
}

fn is_on(switch: &Value) -> bool {
    switch.as_bool() == Some(true)
}

impl Storage {
    /// Where the HelmRelease `resource` looks for the release called `name`.
    fn of(resource: &Resource, name: &str) -> Self {
        Self {
            cluster: resource.target_cluster(),
            namespace: storage_namespace(resource),
            name: name.to_owned(),
        }
    }
}

/// Decides what helm-controller does next with `producer`, and renders that.
pub(super) fn prepare_release<'a>(
    simulation: &Simulation<'a>,
    producer: &Producer,
    job: HelmJob,
    files: &'a Repository,
) -> Result<Step, Stop> {
    let resource = &producer.resource;
    let key = &producer.resource.key;
    let installed = match &producer.state.release {
        Release::Absent if simulation.phase == Phase::Base && simulation.side.settled(key).is_none() => {
            return Ok(Step::StayUnopened(job.into()));
        }
        Release::Unopened(_) if simulation.phase == Phase::Base => return Ok(Step::StayUnopened(job.into())),
        Release::Unopened(old) => {
            let old_producer = simulation.base.and_then(|base| base.producers.get(key));
            let old_spec = old_producer.map(|old| &old.resource.value["spec"]);
            if **old != job || old_spec != Some(&resource.value["spec"]) {
                simulation.want(|wants| {
                    wants.producers.insert(key.clone());
                });
            }
            return Ok(Step::Leave(None));
        }
        Release::Installed(installed) if simulation.phase != Phase::Merge => {
            if installed.job == job && installed.spec == resource.value["spec"] {
                return Ok(Step::Leave(None));
            }
            // Its values have come late. The base is a first install with all of them.
            None
        }
        Release::Installed(installed) => Some(installed),
        Release::Absent => match simulation.rules.abandoned.get(&Storage::of(resource, &job.name)) {
            Some(Release::Installed(installed)) => Some(installed),
            _ => None,
        },
    };
    let package = package::package(simulation, producer, job, files);
    match installed {
        Some(installed) => step_for_installed(simulation, resource, package, installed),
        None => Ok(Step::Act(prepare_action(simulation, resource, package, None)?.into())),
    }
}

/// The step for a release that is installed already: a reinstall, an upgrade, its tests or nothing.
fn step_for_installed<'a>(
    simulation: &Simulation<'a>,
    resource: &Resource,
    package: package::Package<'a>,
    installed: &Arc<Installed>,
) -> Result<Step, Stop> {
    let key = &resource.key;
    let stop = |cause: Cause| simulation.stop_for(key, cause);
    let renderer = simulation.side.renderer();
    let values = package.job.merged_values(renderer).map_err(stop)?.values;
    let spec = &resource.value["spec"];
    let ChartVersion { name: old_name, version: old_version } =
        installed.output.chart.clone().unwrap_or_default();
    // The same fetched chart need not be unpacked to learn its name.
    let (name, version) = &if package.job.chart == installed.job.chart && installed.output.stored_as.is_some()
    {
        (old_name.clone(), old_version.clone())
    } else {
        let chart = simulation.side.opener_in(package.files).chart(&package.job.chart).map_err(stop)?;
        (chart.metadata().name.clone(), chart.metadata().version.clone())
    };
    let renames_in_place = spec["upgrade"]["chartNameChangeStrategy"].as_str() == Some("InPlaceUpdate");
    let targets = [
        ("release name", installed.job.name.as_str(), package.job.name.as_str()),
        ("target namespace", &installed.job.namespace, &package.job.namespace),
        ("storage namespace", &installed.storage_namespace, &storage_namespace(resource)),
        ("chart's name", if renames_in_place { name } else { &old_name }, name),
    ];
    for (what, old, new) in targets {
        if old != new {
            return Ok(Step::Uninstall {
                name: installed.job.name.clone(),
                why: format!("the {what} changes from {old} to {new}"),
            });
        }
    }

    // A local stand-in has one version, whatever is asked for, so its files and the request speak for it.
    let has_other_stand_in = package.job.chart.is_stand_in()
        && (package.job.chart != installed.job.chart
            || !installed.outcome.is_valid_in(renderer, package.files));
    let differs = *name != old_name
        || *version != old_version
        || has_other_stand_in
        || installed.job.merged_values(renderer).ok().is_none_or(|old| old.values != values)
        || installed.job.values.sealed_digest() != package.job.values.sealed_digest()
        || ["postRenderers", "commonMetadata"].iter().any(|field| spec[field] != installed.spec[field]);
    if differs {
        return Ok(Step::Act(prepare_action(simulation, resource, package, Some(installed))?.into()));
    }
    if is_on(&spec["test"]["enable"]) && !installed.has_run_tests {
        let job = installed.job.clone().with_hooks(Hooks::WithTests);
        let outcome = simulation.side.render(key, AnyJob::new(job), files_of(simulation, installed));
        let output = simulation.side.output_of(&outcome).map_err(stop)?;
        return Ok(Step::Test(simulation.parts_of(&package.job.name, &output, Apply::ServerSide).hooks));
    }
    Ok(Step::Leave(Some(package.held_back.unwrap_or(reasons::NO_UPGRADE))))
}

/// The state of the repository that `installed` has its chart from.
fn files_of<'a>(simulation: &Simulation<'a>, installed: &Installed) -> &'a Repository {
    match simulation.base {
        Some(base) if installed.is_from_base => base.side.repository(),
        _ => simulation.side.repository(),
    }
}

/// Renders an install, or an upgrade of `current`.
fn prepare_action<'a>(
    simulation: &Simulation<'a>,
    resource: &Resource,
    package: package::Package<'a>,
    current: Option<&Arc<Installed>>,
) -> Result<Action, Stop> {
    let key = &resource.key;
    let spec = &resource.value["spec"];
    let package::Package { job, files, mut held_back } = package;
    let with_tests = is_on(&spec["test"]["enable"]);
    let mut for_action = job.clone();
    if let Some(current) = current {
        let mut kept = None;
        if is_on(&spec["upgrade"]["preserveValues"]) {
            kept = Some(preserved(simulation, current).map_err(|cause| simulation.stop_for(key, cause))?);
            held_back = held_back.or(Some(reasons::VALUES_PRESERVED));
        }
        for_action = for_action.upgrade(is_on(&spec["upgrade"]["disableSchemaValidation"]), kept);
    }
    // Otherwise an install is the job that `build` has rendered already.
    if with_tests || is_on(&spec["install"]["disableHooks"]) {
        for_action = for_action.with_hooks(if with_tests { Hooks::WithTests } else { Hooks::Usual });
    }
    let earlier = current.map(|current| &*current.outcome);
    let answered = simulation.render_with_lookups(resource, for_action, files, earlier)?;

    let is_server_side = applies_server_side(simulation, resource, current.map(|current| &**current));
    let apply = if is_server_side {
        Apply::ServerSide
    } else if current.is_some() && is_on(&spec["upgrade"]["force"]) {
        Apply::Replace
    } else {
        Apply::ClientSide
    };
    let parts = simulation.parts_of_action(key, &answered, files, apply);
    let Answered { outcome, output, .. } = answered;
    let too_large = if simulation.judges(key) { simulation.check_size(&job, files, &output) } else { None };
    let installed = Installed {
        job,
        spec: spec.clone(),
        storage_namespace: storage_namespace(resource),
        is_from_base: simulation.base.is_none_or(|base| std::ptr::eq(files, base.side.repository())),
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

/// What `upgrade.preserveValues` carries over from the `current` revision.
fn preserved(simulation: &Simulation<'_>, current: &Installed) -> Result<Preserved, Cause> {
    let chart = simulation.side.opener_in(files_of(simulation, current)).chart(&current.job.chart)?;
    let values = current.job.merged_values(simulation.side.renderer())?.values;
    let carries_secret = current.job.carries_secret(simulation.side.renderer().secrets());
    Ok(Preserved { defaults: Resolved::new(&chart, &values)?.values, values, carries_secret })
}

/// Whether the action applies server-side. An upgrade applies as the install did, unless it is told otherwise.
fn applies_server_side(
    simulation: &Simulation<'_>,
    resource: &Resource,
    current: Option<&Installed>,
) -> bool {
    let controllers = controllers_of(simulation.side);
    let Some(current) = current else { return controllers.apply_server_side(resource) };
    if controllers.server_side_releases.is_none() {
        return false;
    }
    match resource.value["spec"]["upgrade"]["serverSideApply"].as_str() {
        Some("enabled") => true,
        Some("disabled") => false,
        _ => current.is_server_side,
    }
}

/// The objects that an install of `output` sends.
pub(super) fn items_of_install(
    simulation: &Simulation<'_>,
    resource: &Resource,
    output: &Output,
) -> Vec<Arc<Item>> {
    let apply =
        if applies_server_side(simulation, resource, None) { Apply::ServerSide } else { Apply::ClientSide };
    let Parts { crds, manifests, mut hooks } = simulation.parts_of(&resource.key.name, output, apply);
    hooks.retain(|hook| {
        ["pre-install", "post-install"].iter().any(|event| helm::markers::runs_at(&hook.sent, event))
    });
    [crds, manifests, hooks].concat()
}
