//! What a change does to a cluster's objects.
//!
//! Rendered objects are paired across the two sides (`pair`) and joined with their fates in the plan
//! (`entries`). Then they are made fit to show (`conceal`, `noise`, `condense`), and compared field by field
//! (`fields`). Nothing in a [`Diff`] holds secret text.

mod align;
mod causes;
mod change;
mod conceal;
mod condense;
mod data_kinds;
mod destinations;
mod entries;
mod failures;
mod fields;
mod hazards;
mod noise;
mod pair;
mod sides;
mod storage;
mod suppressed;

use std::cmp::Ordering;
use std::collections::BTreeSet;

pub use careen_cluster::Effect;
use careen_cluster::{Address, Build, Comparison, Plan, Producer, Secrets, Settled, Shard, UsedVersion};
use careen_kube::Identity;
use careen_yaml::{Text, Value};

pub use self::align::{Run, align};
use self::causes::Causes;
pub use self::change::{Change, Parent, Status, Supersedes};
pub use self::data_kinds::{DataKind, NotAKind};
use self::destinations::Destinations;
use self::entries::{Entry, Snapshot};
pub use self::failures::Failure;
pub use self::fields::{Difference, FieldChange};
pub(crate) use self::fields::{item_names, may_name_items, shape_of};
pub use self::hazards::{Hazard, HazardKind};
pub use self::noise::Noise;
pub use self::sides::Sides;
pub use self::storage::SharedStorage;
pub use self::suppressed::{Side, Suppressed};

/// What a diff leaves out, masks or guards.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The fields whose changes are hidden.
    pub noise: &'a Noise,
    /// Whether objects of this kind are compared.
    pub shows_kind: &'a dyn Fn(&str) -> bool,
    /// What to mask, along with the data of every Secret. `None` shows it all.
    pub secrets: Option<&'a Secrets>,
    /// The kinds whose loss is a hazard, besides those that careen knows.
    pub holds_data: &'a [DataKind],
}

/// What a change does to one cluster.
#[derive(Debug, Default)]
pub struct Diff {
    /// What a reviewer should know before the merge, by kind.
    pub hazards: Vec<Hazard>,
    /// The producers that are not ready after the merge. Those that count come first.
    pub failures: Vec<Failure>,
    /// The objects that change: those with an effect, then the others. Each part is by producer, then by
    /// kind, namespace and name.
    pub changes: Vec<Change>,
    /// The producers that could not be compared.
    pub suppressed: Vec<Suppressed>,
    /// What else a reader should know, such as a failure that the change mends.
    pub notes: Vec<String>,
    /// How many changed fields [`Noise`] hid.
    pub hidden: usize,
    /// The images that the changed producers name only with the change.
    pub added_images: BTreeSet<Text>,
    /// The images that they name only in the base.
    pub removed_images: BTreeSet<Text>,
    /// The versions that the head was rendered with.
    pub versions: Vec<UsedVersion>,
    /// Those of the base.
    pub base_versions: Vec<UsedVersion>,
}

impl Diff {
    /// Compares the two sides of `comparison`, and joins them with its plan.
    pub fn of(comparison: &Comparison, options: Options<'_>) -> Self {
        let builds = Sides { before: &comparison.before, after: &comparison.after };
        let producers = builds.map(|build| compared(build, comparison));
        let masked = |text: &str| match options.secrets {
            Some(secrets) => secrets.mask(text),
            None => text.to_owned(),
        };
        let mut diff = Self {
            failures: failures::of(comparison, &masked),
            notes: failures::mended(comparison),
            ..Self::default()
        };
        if let Some(plan) = &comparison.plan {
            diff.add_plan(plan, &producers.before, &producers.after, options, &masked);
            diff.add_hazards(hazards::of_plan(plan, comparison, options.holds_data), &masked);
        }
        for note in &mut diff.notes {
            *note = masked(note);
        }
        let images = producers.map(|producers| images_of(&producers));
        diff.added_images =
            images.after.difference(&images.before).map(|image| masked(image).into()).collect();
        diff.removed_images =
            images.before.difference(&images.after).map(|image| masked(image).into()).collect();
        diff.suppressed = suppressed::all(comparison, &masked);
        diff
    }

    fn add_plan(
        &mut self,
        plan: &Plan,
        before: &[&Producer],
        after: &[&Producer],
        options: Options<'_>,
        masked: &dyn Fn(&str) -> String,
    ) {
        for entry in entries::entries(pair::pairs(before, after, &plan.scopes), plan) {
            if (options.shows_kind)(&entry.address.id.kind) {
                self.add(entry, options, masked);
            }
        }
        self.changes.sort_by(in_report_order);
        self.notes.extend(plan.notes.iter().map(|note| format!("{} {}", note.producer, note.text)));
    }

    fn add_hazards(&mut self, hazards: Vec<Hazard>, masked: &dyn Fn(&str) -> String) {
        for mut hazard in hazards {
            hazard.mask(masked);
            self.hazards.push(hazard);
        }
        self.hazards.sort();
        self.hazards.dedup();
    }

    /// The part of this diff that belongs to `shard`. Objects move between producers, so the whole must be
    /// compared first.
    #[must_use]
    pub fn in_shard(mut self, shard: Shard) -> Self {
        self.changes.retain(|change| shard.holds(&change.parent.key));
        self.suppressed.retain(|each| shard.holds(&each.parent.key));
        if shard.is_first() {
            self
        } else {
            // A failure is every shard's, so that none passes while the cluster does not.
            Self {
                changes: self.changes,
                failures: self.failures,
                suppressed: self.suppressed,
                ..Self::default()
            }
        }
    }

    /// Adds all that takes the settled clusters to learn: [`Self::add_causes`] and [`Self::add_hazards_of_charts`].
    pub fn trace(&mut self, comparison: &Comparison, before: &Settled<'_>, after: &Settled<'_>) {
        self.add_causes(before, after);
        self.add_hazards_of_charts(comparison, before, after);
    }

    /// Gives each change the edited files that led to it. This may run renders again.
    pub fn add_causes(&mut self, before: &Settled<'_>, after: &Settled<'_>) {
        let mut causes = Sides { before: Causes::new(before, after), after: Causes::new(after, before) };
        for change in &mut self.changes {
            let side = if change.new.is_some() { &mut causes.after } else { &mut causes.before };
            let files = side.of(&change.parent.key, &change.written, change.status() != Status::Changed);
            change.causes = files.iter().map(|file| after.renderer().secrets().mask(file)).collect();
        }
    }

    /// Adds the hazards of charts that go to another major version, and of values that a new chart drops.
    pub fn add_hazards_of_charts(
        &mut self,
        comparison: &Comparison,
        before: &Settled<'_>,
        after: &Settled<'_>,
    ) {
        let masked = |text: &str| after.renderer().secrets().mask(text);
        let Some(plan) = &comparison.plan else { return };
        let mut releases = after.unselected_readers_of(&comparison.after);
        let mut hazards = Vec::new();
        for producer in &comparison.after.producers {
            let key = &producer.resource.key;
            if producer.release.is_some()
                || producer.output.as_ref().is_some_and(|output| output.chart.is_some())
            {
                releases.insert(key);
            }
            if producer.release.is_some() && !plan.holds_back(key) {
                hazards.extend(hazards::of_values(key, before, after));
            }
        }
        hazards.extend(hazards::of_charts(
            releases,
            Sides { before, after },
            plan,
            &Destinations::of(comparison),
        ));
        self.add_hazards(hazards, &masked);
    }

    /// Whether there is nothing to report. An old failure alone is not worth a report on an unrelated change.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
            && self.hazards.is_empty()
            && self.suppressed.is_empty()
            && self.failures.iter().all(|failure| !failure.is_new)
    }

    /// Whether the change brings about a failure, or a dependency that is missing or in a cycle.
    pub fn has_failed(&self) -> bool {
        self.failures.iter().any(Failure::counts)
    }

    /// Adds the change for `entry`, unless there is nothing to show of it.
    fn add(&mut self, entry: Entry<'_>, options: Options<'_>, masked: &dyn Fn(&str) -> String) {
        let Some(latest) = entry.new.or(entry.old) else { return };
        let objects = Sides { before: entry.old, after: entry.new }.map(|side| Some(side?.object));
        let mut shown = conceal::concealed(objects, options.secrets);
        condense::condense(&mut shown);
        let with_noise = shown.clone();
        for object in shown.before.iter_mut().chain(&mut shown.after) {
            options.noise.strip(object);
        }
        let fields = changed_fields(&shown);
        if with_noise.before != shown.before || with_noise.after != shown.after {
            self.hidden += changed_fields(&with_noise).len().saturating_sub(fields.len());
        }

        let parent = Parent::of(entry.parent, &entry.address.cluster, masked);
        let moved_from = entry
            .old
            .map(|old| Parent::of(old.producer, &entry.address.cluster, masked))
            .filter(|before| before.key != parent.key);
        // Hidden fields can make an edit vanish, but never an effect.
        if entry.fate.is_none() && shown.before == shown.after && moved_from.is_none() {
            return;
        }
        let mask = options.secrets.map(|secrets| secrets.in_object(&latest.object.value));
        let masked_name = |text: &str| match &mask {
            Some(mask) => Text::from(mask.mask(text)),
            None => Text::from(text),
        };
        let chart =
            |side: Option<Snapshot<'_>>| side?.chart.map(|chart| format!("{}-{}", chart.name, chart.version));
        let address = &entry.address;
        self.changes.push(Change {
            parent,
            moved_from,
            address: Address::new(
                &masked_name(&address.cluster),
                Identity {
                    group: &masked_name(&address.id.group),
                    kind: &masked_name(&address.id.kind),
                    namespace: &masked_name(&address.id.namespace),
                    name: &masked_name(&address.id.name),
                },
            ),
            api_version: masked_name(latest.object.value["apiVersion"].as_str().unwrap_or_default()),
            effect: entry.fate.map_or(Effect::None, |fate| fate.effect),
            reason: reason_of(&entry).map(|reason| masked(&reason)),
            restarts: entry.fate.is_some_and(|fate| fate.restarts),
            is_race: entry.fate.is_some_and(|fate| fate.is_race),
            supersedes: entry.superseded.as_ref().map(|old| Supersedes {
                name: masked_name(&old.address.id.name).into(),
                effect: old.effect,
                reason: old.reason.as_ref().map(|reason| masked(&reason.to_string())),
            }),
            old: shown.before,
            new: shown.after,
            fields,
            old_chart: chart(entry.old),
            new_chart: chart(entry.new),
            causes: BTreeSet::new(),
            written: Identity::of(&latest.object.value).to_id(),
        });
    }
}

/// Changes with an effect first, and then by producer, cluster, kind, namespace and name.
fn in_report_order(one: &Change, other: &Change) -> Ordering {
    fn key(change: &Change) -> impl Ord {
        let Address { cluster, id } = &change.address;
        (
            !change.has_effect(),
            &change.parent,
            cluster,
            &id.kind,
            &id.namespace,
            &id.name,
            &change.api_version,
        )
    }
    key(one).cmp(&key(other))
}

/// The fields that differ. There are none unless both sides have the object.
fn changed_fields(object: &Sides<Option<Value>>) -> Vec<FieldChange> {
    match (&object.before, &object.after) {
        (Some(old), Some(new)) => fields::between(old, new),
        _ => Vec::new(),
    }
}

fn images_of(producers: &[&Producer]) -> BTreeSet<Text> {
    let outputs = producers.iter().filter_map(|producer| producer.output.as_ref());
    crate::images(outputs.flat_map(|output| &output.objects).map(|object| &object.value))
}

/// The producers of `build` whose objects can be compared.
fn compared<'c>(build: &'c Build, comparison: &Comparison) -> Vec<&'c Producer> {
    let all = build.producers.iter().chain(&build.implied_root);
    all.filter(|producer| !comparison.withheld.contains_key(&producer.resource.key)).collect()
}

/// Why an entry has no effect, or what its fields do not tell of the one that it has.
fn reason_of(entry: &Entry<'_>) -> Option<String> {
    let Some(fate) = entry.fate else { return entry.reason.as_ref().map(ToString::to_string) };
    let mut parts = Vec::new();
    if let Some(careen_cluster::Loss::With(container)) = &fate.loss {
        parts.push(format!("it goes with {container}"));
    }
    if fate.is_regenerated {
        parts.push("its chart makes a value anew on every upgrade, which both sides show alike; set that value to keep it".to_owned());
    }
    if fate.is_reencrypted {
        parts.push("an encrypted value in it has new ciphertext, and is taken to have changed".to_owned());
    }
    if let Some(reason) = &entry.reason {
        parts.push(format!("part of the edit is not applied: {reason}"));
    }
    if parts.is_empty() { None } else { Some(parts.join("; ")) }
}
