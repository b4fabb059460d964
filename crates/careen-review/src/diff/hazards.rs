//! Effects that destroy something, and changes that deserve a second look. They are read off the plan.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use careen_cluster::{Address, Comparison, Effect, Fate, Key, Loss, Plan, ProblemKind, Reinstall, Settled};
use careen_kube::Identity;
use careen_server::Code;
use careen_yaml::{Text, Value};

use super::Sides;
use super::data_kinds::{DataKind, stake};
use super::destinations::Destinations;

/// Something that a reviewer should know before the merge.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hazard {
    /// What sort of hazard it is.
    pub kind: HazardKind,
    /// The object or release.
    pub subject: String,
    /// What will happen.
    pub detail: String,
    /// How to make the change safely.
    pub advice: String,
    /// The cluster that it happens in, as in [`Address::cluster`].
    pub cluster: Text,
}

/// The sorts of hazard, in the order in which they are reported.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum HazardKind {
    /// An object that holds data is deleted, whether or not it is made again.
    Pruned,
    /// A release is uninstalled and installed again.
    Reinstall,
    /// A field changes that the API server does not let change.
    Immutable,
    /// A chart or an image moves to another major version.
    MajorVersion,
    /// A release sets a value that its old chart read, and its new one does not.
    UnusedValue,
}

impl HazardKind {
    /// Every sort.
    pub const ALL: [Self; 5] =
        [Self::Pruned, Self::Reinstall, Self::Immutable, Self::MajorVersion, Self::UnusedValue];

    /// The stable name that reports use.
    pub fn code(self) -> &'static str {
        match self {
            Self::Pruned => "pruned",
            Self::Reinstall => "reinstall",
            Self::Immutable => "immutable",
            Self::MajorVersion => "major-version",
            Self::UnusedValue => "unused-value",
        }
    }
}

impl Hazard {
    fn new(kind: HazardKind, subject: impl ToString, cluster: &Text, detail: String, advice: &str) -> Self {
        Self {
            kind,
            subject: subject.to_string(),
            detail,
            advice: advice.to_owned(),
            cluster: cluster.clone(),
        }
    }

    pub(super) fn mask(&mut self, masked: &dyn Fn(&str) -> String) {
        self.subject = masked(&self.subject);
        self.detail = masked(&self.detail);
        self.cluster = masked(&self.cluster).into();
    }
}

impl fmt::Display for Hazard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}] {}: {}. {}", self.kind.code(), self.subject, self.detail, self.advice)
    }
}

const READ_THE_NOTES: &str = "Read its upgrade notes first.";

/// The hazards in the fates of objects, and in the failures that the change brings about.
pub(super) fn of_plan(plan: &Plan, comparison: &Comparison, holds_data: &[DataKind]) -> Vec<Hazard> {
    let mut hazards = Vec::new();
    for (address, fate) in &plan.fates {
        hazards.extend(of_loss(address, fate, holds_data));
        hazards.extend(of_images(address, fate));
    }
    let destinations = Destinations::of(comparison);
    let producers = comparison.before.producers.iter().chain(&comparison.after.producers);
    let resources =
        BTreeMap::from_iter(producers.map(|producer| (&producer.resource.key, &producer.resource)));
    for Reinstall { release, detail, advice } in &plan.reinstalls {
        let cluster =
            resources.get(release).map_or(release.cluster.clone(), |found| destinations.of_producer(found));
        hazards.push(Hazard::new(HazardKind::Reinstall, release, &cluster, detail.clone(), advice));
    }
    for unready in plan.unready.iter().filter(|unready| unready.is_new) {
        for problem in &unready.verdict.problems {
            if problem.fails
                && matches!(problem.kind, ProblemKind::Server(Code::Immutable))
                && let Some(object) = &problem.object
            {
                let field = problem.path.to_string();
                let detail = format!("{} cannot be changed in place", field.trim_start_matches('.'));
                let advice = if stake(&object.value, holds_data).is_some() {
                    Loss::COPY_THE_DATA
                } else {
                    unready.advice_on_immutable
                };
                let address =
                    Address::new(&destinations.of_producer(&unready.producer), Identity::of(&object.value));
                hazards.push(Hazard::new(HazardKind::Immutable, &address, &address.cluster, detail, advice));
            }
        }
    }
    hazards
}

/// The hazard in deleting the object, if it is deleted and holds data.
fn of_loss(address: &Address, fate: &Fate, holds_data: &[DataKind]) -> Option<Hazard> {
    let loss = fate.loss.as_ref()?;
    let before = fate.before.as_ref()?;
    let stake = stake(&before.object.value, holds_data)?;
    let (how, advice) = match loss {
        Loss::ByRule { how, advice } => (how.clone(), *advice),
        Loss::Uninstalled { release } => (format!("{release} is uninstalled"), Loss::KEEP_IT),
        Loss::DroppedByUpgrade { release } => (format!("the upgrade of {release} drops it"), Loss::KEEP_IT),
        Loss::With(container) => (
            format!("it goes with {container}"),
            "Keep that, or move the data out first; no marker protects it.",
        ),
        Loss::Hook { release } => (
            format!("it is a hook of {release}, which Helm deletes around each run"),
            "Make it an ordinary object of the chart, or give it `helm.sh/hook-delete-policy: hook-failed`.",
        ),
    };
    let what = if fate.effect == Effect::Delete { "deleted" } else { "deleted and made again" };
    let certainty = if fate.is_race { "may be" } else { "will be" };
    let race = if fate.is_race { ", depending on which controller runs first" } else { "" };
    Some(Hazard::new(
        HazardKind::Pruned,
        address,
        &address.cluster,
        format!("it {certainty} {what}{race}, and {stake}: {how}"),
        advice,
    ))
}

/// The images of an object that move to another major version.
fn of_images(address: &Address, fate: &Fate) -> Vec<Hazard> {
    let (Some(before), Some(after)) = (&fate.before, &fate.after) else { return Vec::new() };
    // A release's own object only repeats what its workloads show.
    if after.is_late_producer {
        return Vec::new();
    }
    let old_tags = tags_in(&before.object.value);
    let new_tags = tags_in(&after.object.value);
    let mut hazards = Vec::new();
    for (name, old) in &old_tags {
        if let Some(new) = new_tags.get(name)
            && is_major_jump(old, new)
        {
            let detail = format!("the image {name} goes from {old} to {new}");
            hazards.push(Hazard::new(
                HazardKind::MajorVersion,
                address,
                &address.cluster,
                detail,
                READ_THE_NOTES,
            ));
        }
    }
    hazards
}

/// The tag of each image that `object` names.
fn tags_in(object: &Value) -> BTreeMap<String, String> {
    let mut tags = BTreeMap::new();
    for image in crate::images([object]) {
        if let Some((name, tag)) = image.split('@').next().and_then(|image| image.rsplit_once(':')) {
            tags.insert(name.to_owned(), tag.to_owned());
        }
    }
    tags
}

/// Whether both are versions and their first numbers differ.
fn is_major_jump(old: &str, new: &str) -> bool {
    major_of(old).zip(major_of(new)).is_some_and(|(old, new)| old != new)
}

/// The first number of a version, or of a range that keeps to one, such as `^2.1`, `2.x` or `>=2.1.0 <3.0.0`.
/// Years and commit ids are no majors.
fn major_of(version: &str) -> Option<u32> {
    let first_number = |text: &str| {
        let first = text.trim_start_matches(['^', '~', '=', 'v', ' ']).split(['.', '-', ' ', ',']).next()?;
        first.parse::<u32>().ok().filter(|major| *major < 1000)
    };
    if version.contains('|') {
        return None;
    }
    let Some(from) = version.strip_prefix('>') else { return first_number(version) };
    let major = first_number(from)?;
    let (_, below) = from.split_once('<')?;
    if first_number(below)? <= major + 1 { Some(major) } else { None }
}

/// The releases among `keys` that get a chart of another major version. What their specs ask for tells that
/// where a chart cannot be fetched, is not rendered, or has a stand-in.
pub(super) fn of_charts(
    keys: BTreeSet<&Key>,
    sides: Sides<&Settled<'_>>,
    plan: &Plan,
    destinations: &Destinations,
) -> Vec<Hazard> {
    let mut hazards = Vec::new();
    for key in keys.into_iter().filter(|key| !plan.holds_back(key)) {
        let Some(release) = sides.after.resource(key) else { continue };
        let rendered = sides.map(|side| side.output(Some(key))?.chart.as_ref());
        let asked_for = sides.map(|side| side.release_summary(key));
        let name = match (rendered.after, &asked_for.after) {
            (Some(chart), _) => chart.name.to_string(),
            (None, Some(summary)) => summary.chart.clone(),
            (None, None) => continue,
        };
        let has = rendered.map(|chart| Some(chart?.version.to_string()));
        let asks = asked_for.map(|summary| Some(summary?.version));
        let best_known =
            (has.before.as_ref().or(asks.before.as_ref()), has.after.as_ref().or(asks.after.as_ref()));
        for versions in [best_known, (asks.before.as_ref(), asks.after.as_ref())] {
            if let (Some(old), Some(new)) = versions
                && is_major_jump(old, new)
            {
                let detail = format!("the chart {name} goes from {old} to {new}");
                let cluster = destinations.of_producer(&release);
                hazards.push(Hazard::new(HazardKind::MajorVersion, key, &cluster, detail, READ_THE_NOTES));
                break;
            }
        }
    }
    hazards
}

/// The values that had an effect with the release's old chart, and have none with its new one.
pub(super) fn of_values(release: &Key, before: &Settled<'_>, after: &Settled<'_>) -> Vec<Hazard> {
    let (Some(old), Some(new)) = (before.output(Some(release)), after.output(Some(release))) else {
        return Vec::new();
    };
    if old.chart == new.chart && after.edited_files(Some(release), before).is_empty() {
        return Vec::new();
    }
    let hazard = |unused: crate::unused::Unused| {
        let place = unused.location.map(|location| format!(" ({location})")).unwrap_or_default();
        let detail = format!("the old chart read {}{place}, and the new one does not", unused.path);
        Hazard::new(
            HazardKind::UnusedValue,
            release,
            &new.cluster,
            detail,
            "Move it to the new chart's name for it, or drop it.",
        )
    };
    crate::unused::dropped(before, after, release).into_iter().map(hazard).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_has_a_major_only_if_it_keeps_to_one() {
        for version in
            ["2.1.0", "v2.1", "2", "2-alpine", "2.x", "^2.1", "~2.1.0", ">=2.1.0 <3.0.0", ">= 2, < 2.5"]
        {
            assert_eq!(major_of(version), Some(2), "{version}");
        }
        for version in ["", "*", ">=2.0.0", ">=2.0.0 <5.0.0", "<3", "2.x || 3.x", "2024.1.0", "latest"] {
            assert_eq!(major_of(version), None, "{version}");
        }
    }
}
