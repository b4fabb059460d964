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
mod entries;
mod failures;
mod fields;
mod hazards;
mod noise;
mod pair;
mod suppressed;

use std::collections::BTreeSet;

pub use careen_cluster::Effect;
use careen_cluster::{Build, Comparison, Plan, Producer, Secrets, Settled, Shard};
use careen_kube::Identity;
use careen_yaml::{Text, Value};

pub use self::align::{Run, align};
use self::causes::Causes;
pub use self::change::{Change, ObjectId, Parent, Status, Supersedes};
use self::entries::Entry;
pub use self::failures::Failure;
pub use self::fields::{Difference, FieldChange};
pub use self::hazards::{Hazard, HazardKind};
pub use self::noise::Noise;
pub use self::suppressed::{Side, Suppressed};

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub noise: &'a Noise,
    /// Whether objects of this kind are compared.
    pub shows_kind: &'a dyn Fn(&str) -> bool,
    /// What to mask, along with the data of every Secret. `None` shows it all.
    pub secrets: Option<&'a Secrets>,
}

/// What a change does to one cluster.
#[derive(Debug, Default)]
pub struct Diff {
    pub hazards: Vec<Hazard>,
    pub failures: Vec<Failure>,
    /// Those with an effect, then the others. Each part is by producer, then by kind, namespace and name.
    pub changes: Vec<Change>,
    pub suppressed: Vec<Suppressed>,
    /// What else a reader should know, such as a failure that the change mends.
    pub notes: Vec<String>,
    /// How many changed fields [`Noise`] hid.
    pub hidden: usize,
    /// The images that the changed producers name on one side only.
    pub added_images: BTreeSet<Text>,
    pub removed_images: BTreeSet<Text>,
}

impl Diff {
    pub fn of(comparison: &Comparison, options: Options<'_>) -> Self {
        let (before, after) =
            (compared(&comparison.before, comparison), compared(&comparison.after, comparison));
        let masked =
            |text: &str| options.secrets.map_or_else(|| text.to_owned(), |secrets| secrets.mask(text));
        let mut diff = Self {
            failures: failures::of(comparison, &masked),
            notes: failures::mended(comparison),
            ..Self::default()
        };
        if let Some(plan) = &comparison.plan {
            diff.add_plan(plan, &before, &after, options, &masked);
        }
        diff.notes = diff.notes.iter().map(|note| masked(note)).collect();

        let [old, new] = [before, after].map(|producers| {
            let objects = producers
                .into_iter()
                .flat_map(|producer| &producer.output)
                .flat_map(|output| &output.objects);
            crate::images(objects.map(|object| &object.value))
        });
        diff.added_images = new.difference(&old).map(|image| masked(image).into()).collect();
        diff.removed_images = old.difference(&new).map(|image| masked(image).into()).collect();
        // A producer that the change mends has nothing to be compared with, and its objects are simply new.
        let applied = BTreeSet::from_iter(
            comparison
                .plan
                .iter()
                .flat_map(|plan| plan.fates.values())
                .filter_map(|fate| Some(&fate.after.as_ref()?.producer.key)),
        );
        for (key, failed) in &comparison.withheld {
            let suppressed = suppressed::of(comparison, key, failed.as_ref(), &masked);
            diff.suppressed.extend(
                suppressed.filter(|suppressed| suppressed.side != Side::Before || !applied.contains(key)),
            );
        }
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
            if (options.shows_kind)(&entry.address.kind) {
                self.add(entry, options, masked);
            }
        }
        self.changes
            .sort_by(|a, b| (!a.has_effect(), &a.parent, &a.id).cmp(&(!b.has_effect(), &b.parent, &b.id)));
        self.hazards = hazards::of_plan(plan);
        self.hazards.extend(hazards::of_charts(before, after, plan));
        for hazard in &mut self.hazards {
            hazard.mask(masked);
        }
        self.hazards.sort();
        self.hazards.dedup();
        self.notes.extend(plan.notes.iter().map(|(producer, note)| format!("{producer} {note}")));
    }

    /// Its part in `shard`. Objects move between producers, so the whole must be compared first.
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

    /// Adds what takes more renders to learn: the causes of each change, and the values that a new chart drops.
    pub fn trace(&mut self, comparison: &Comparison, [before, after]: &[Settled<'_>; 2]) {
        let masked = |text: &str| after.renderer().secrets().mask(text);
        let (mut of_old, mut of_new) = (Causes::new(before, after), Causes::new(after, before));
        for change in &mut self.changes {
            let side = if change.new.is_some() { &mut of_new } else { &mut of_old };
            change.causes =
                side.of(&change.parent.key, &change.written).iter().map(|file| masked(file)).collect();
        }
        let is_applied = |release: &Producer| {
            comparison.plan.as_ref().is_some_and(|plan| !plan.holds_back(&release.resource.key))
        };
        let releases = comparison
            .after
            .producers
            .iter()
            .filter(|producer| producer.release.is_some() && is_applied(producer));
        for mut hazard in
            releases.flat_map(|release| hazards::of_values(&release.resource.key, before, after))
        {
            hazard.mask(&masked);
            self.hazards.push(hazard);
        }
        self.hazards.sort();
    }

    /// Whether there is nothing to report. An old failure alone is not worth a report on an unrelated change.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
            && self.hazards.is_empty()
            && self.suppressed.is_empty()
            && self.failures.iter().all(|failure| !failure.is_new)
    }

    /// Whether the change brings about a failure, or a dependency that is missing or circular.
    pub fn has_failed(&self) -> bool {
        self.failures.iter().any(Failure::counts)
    }

    fn add(&mut self, entry: Entry<'_>, options: Options<'_>, masked: &dyn Fn(&str) -> String) {
        let Some(latest) = entry.new.or(entry.old) else { return };
        let [mut old, mut new] = conceal::concealed(
            entry.old.map(|old| old.object),
            entry.new.map(|new| new.object),
            options.secrets,
        );
        condense::condense(&mut old, &mut new);
        let between = |old: &Option<Value>, new: &Option<Value>| {
            old.as_ref().zip(new.as_ref()).map(|(old, new)| fields::between(old, new)).unwrap_or_default()
        };
        let with_noise = between(&old, &new).len();
        old.iter_mut().chain(&mut new).for_each(|object| options.noise.strip(object));
        let fields = between(&old, &new);
        self.hidden += with_noise.saturating_sub(fields.len());

        let parent = Parent::of(entry.parent, masked);
        let moved_from =
            entry.old.map(|old| Parent::of(old.producer, masked)).filter(|before| before.key != parent.key);
        // Hidden fields can make an edit vanish, but never an effect.
        if entry.fate.is_none() && old == new && moved_from.is_none() {
            return;
        }
        let mask = options.secrets.map(|secrets| secrets.in_object(&latest.object.value));
        let shown =
            |text: &str| Text::from(mask.as_ref().map_or_else(|| text.to_owned(), |mask| mask.mask(text)));
        let chart = |side: Option<entries::Side<'_>>| {
            side?.chart.map(|chart| format!("{}-{}", chart.name, chart.version))
        };
        let address = &entry.address;
        self.changes.push(Change {
            parent,
            moved_from,
            id: ObjectId {
                cluster: shown(&address.cluster),
                kind: shown(&address.kind),
                namespace: shown(&address.namespace),
                name: shown(&address.name),
                api_version: shown(latest.object.value["apiVersion"].as_str().unwrap_or_default()),
            },
            effect: entry.fate.map_or(Effect::None, |fate| fate.effect),
            reason: reason_of(&entry).map(|reason| masked(&reason)),
            restarts: entry.fate.is_some_and(|fate| fate.restarts),
            is_race: entry.fate.is_some_and(|fate| fate.is_race),
            supersedes: entry.superseded.as_ref().map(|old| Supersedes {
                name: shown(&old.address.name).into(),
                effect: old.effect,
                reason: old.reason.as_ref().map(|reason| masked(&reason.to_string())),
            }),
            old,
            new,
            fields,
            old_chart: chart(entry.old),
            new_chart: chart(entry.new),
            causes: BTreeSet::new(),
            written: Identity::of(&latest.object.value).to_id(),
        });
    }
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
    parts.extend(entry.reason.iter().map(|reason| format!("part of the edit is not applied: {reason}")));
    (!parts.is_empty()).then(|| parts.join("; "))
}
