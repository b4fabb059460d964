//! Effects that destroy something, and changes that deserve a second look. They are read off the plan.

use std::collections::BTreeMap;
use std::fmt;

use careen_cluster::{Address, Effect, Fate, Key, Loss, Plan, ProblemKind, Producer, Reinstall, Settled};
use careen_kube::Identity;
use careen_server::Code;
use careen_yaml::Value;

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
}

/// The sorts of hazard, in the order in which they are reported.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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
    fn new(kind: HazardKind, subject: impl ToString, detail: String, advice: &str) -> Self {
        Self { kind, subject: subject.to_string(), detail, advice: advice.to_owned() }
    }

    pub(super) fn mask(&mut self, masked: &dyn Fn(&str) -> String) {
        self.subject = masked(&self.subject);
        self.detail = masked(&self.detail);
    }
}

impl fmt::Display for Hazard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}] {}: {}. {}", self.kind.code(), self.subject, self.detail, self.advice)
    }
}

const READ_THE_NOTES: &str = "Read its upgrade notes first.";

/// The hazards in the fates of objects, and in the failures that the change brings about.
pub(super) fn of_plan(plan: &Plan) -> Vec<Hazard> {
    let mut hazards = Vec::new();
    for (address, fate) in &plan.fates {
        hazards.extend(of_loss(address, fate));
        hazards.extend(of_images(address, fate));
    }
    for Reinstall { release, detail, advice } in &plan.reinstalls {
        hazards.push(Hazard::new(HazardKind::Reinstall, release, detail.clone(), advice));
    }
    for unready in plan.unready.iter().filter(|unready| unready.is_new) {
        for problem in &unready.verdict.problems {
            if problem.fails
                && matches!(problem.kind, ProblemKind::Server(Code::Immutable))
                && let Some(object) = &problem.object
            {
                let field = problem.path.to_string();
                let detail = format!("{} cannot be changed in place", field.trim_start_matches('.'));
                let advice = if stake(&object.value).is_some() {
                    Loss::COPY_THE_DATA
                } else {
                    unready.advice_on_immutable
                };
                hazards.push(Hazard::new(HazardKind::Immutable, Identity::of(&object.value), detail, advice));
            }
        }
    }
    hazards
}

/// What is at stake when an object is deleted, if it holds data.
fn stake(object: &Value) -> Option<&'static str> {
    let deletes_claims =
        || object["spec"]["persistentVolumeClaimRetentionPolicy"]["whenDeleted"].as_str() == Some("Delete");
    let Identity { group, kind, .. } = Identity::of(object);
    match (group, kind) {
        ("", "PersistentVolumeClaim" | "PersistentVolume") => Some("its data may go with it"),
        ("", "Namespace") => Some("all that is in it goes too"),
        ("apiextensions.k8s.io", "CustomResourceDefinition") => Some("every object of its kind goes too"),
        ("apps", "StatefulSet") if deletes_claims() => Some("its retention policy deletes its claims too"),
        _ => None,
    }
}

/// The hazard in deleting the object, if it is deleted and holds data.
fn of_loss(address: &Address, fate: &Fate) -> Option<Hazard> {
    let loss = fate.loss.as_ref()?;
    let before = fate.before.as_ref()?;
    let stake = stake(&before.object.value)?;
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
            hazards.push(Hazard::new(HazardKind::MajorVersion, address, detail, READ_THE_NOTES));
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

/// Whether both are versions and their first numbers differ. Years and commit ids are no majors.
fn is_major_jump(old: &str, new: &str) -> bool {
    let major = |version: &str| {
        let first = version.trim_start_matches('v').split(['.', '-']).next()?;
        first.parse::<u32>().ok().filter(|major| *major < 1000)
    };
    major(old).zip(major(new)).is_some_and(|(old, new)| old != new)
}

/// The releases that get a chart of another major version.
pub(super) fn of_charts(before: &[&Producer], after: &[&Producer], plan: &Plan) -> Vec<Hazard> {
    let chart = |producer: &Producer| producer.output.as_ref()?.chart.clone();
    let old_charts =
        BTreeMap::from_iter(before.iter().filter_map(|old| Some((&old.resource.key, chart(old)?))));
    let mut hazards = Vec::new();
    for release in after.iter().filter(|release| !plan.holds_back(&release.resource.key)) {
        let key = &release.resource.key;
        if let Some(old) = old_charts.get(key)
            && let Some(new) = chart(release)
            && is_major_jump(&old.version, &new.version)
        {
            let detail = format!("the chart {} goes from {} to {}", new.name, old.version, new.version);
            hazards.push(Hazard::new(HazardKind::MajorVersion, key, detail, READ_THE_NOTES));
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
            detail,
            "Move it to the new chart's name for it, or drop it.",
        )
    };
    crate::unused::dropped(before, after, release).into_iter().map(hazard).collect()
}
