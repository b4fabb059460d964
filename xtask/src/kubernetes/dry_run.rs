//! Compares careen's checks with a real API server, on rendered objects and on faults seeded in them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use careen_yaml::Value;
use clap::ValueEnum;
use fastrand::Rng;

use super::additions::Additions;
use super::faults::{Edit, Fault};
use super::judges::Judges;
use super::places::Place;
use super::server::{Answer, Programs};
use super::{corpus, stored};
use crate::Result;

const MIN_CAUGHT_PERCENT: usize = 97;
/// The rest is for fields that the server drops because a feature gate is off, and that careen keeps.
const MIN_STORED_ALIKE_PERCENT: usize = 98;
/// How many edits are tried on an object, once the server holds it.
const UPDATES_PER_OBJECT: usize = 6;
/// Creating these would change how the server treats later requests, or they could not be deleted.
const NEVER_CREATED: &[&str] = &[
    "APIService",
    "CustomResourceDefinition",
    "FlowSchema",
    "Namespace",
    "PriorityLevelConfiguration",
    "ServiceCIDR",
];

#[derive(clap::Args)]
pub(crate) struct DryRun {
    /// Folders with a cases.jsonl
    #[arg(required = true)]
    suites: Vec<PathBuf>,

    /// The program that renders the cases
    #[arg(long, default_value = "target/release/careen")]
    careen: PathBuf,

    /// Seed faults until the server has refused this many, an equal share of each sort
    #[arg(long, default_value_t = 1000)]
    faults: usize,

    /// The sorts of fault to seed [default: all]
    #[arg(long, value_delimiter = ',')]
    sorts: Vec<Fault>,

    #[arg(long, default_value_t = 1)]
    seed: u64,

    #[command(flatten)]
    programs: Programs,
}

#[derive(Default)]
struct Tally {
    refused: usize,
    caught: usize,
    accepted: usize,
    wrongly_failed: usize,
    stored_differently: usize,
}

/// Seeds faults in objects, and has them judged.
struct Seeder<'a> {
    judges: Judges,
    additions: Additions,
    /// The objects of each kind. A kind comes more often the more objects it has.
    kinds: Vec<&'a [&'a Value]>,
    rng: Rng,
}

impl DryRun {
    pub(crate) fn run(self) -> Result<()> {
        let rendered = corpus::objects(&self.careen, &self.suites)?;
        let objects = Vec::from_iter(rendered.iter().map(|(object, _)| object));
        let mut judges = Judges::new(self.programs.start()?, &objects)?;
        let (served, mut total) = judge_rendered(&mut judges, &rendered)?;

        let by_kind = one_of_each_shape(served.iter().copied().filter(|object| !judges.is_installed(object)));
        let additions = Additions::new(&judges.server, &Vec::from_iter(by_kind.values().flatten().copied()))?;
        let kinds = by_kind.values().flat_map(|objects| vec![objects.as_slice(); objects.len().isqrt()]);
        let mut seeder = Seeder { judges, additions, kinds: kinds.collect(), rng: Rng::with_seed(self.seed) };
        let sorts = if self.sorts.is_empty() { Fault::value_variants() } else { &self.sorts };
        for fault in sorts {
            let tally = seeder.seed(*fault, self.faults / sorts.len())?;
            println!("{fault:?}: {tally}");
            total.add(&tally);
        }
        println!("In all: {total}");

        let stored_alike = total.accepted - total.stored_differently;
        let agrees = total.wrongly_failed == 0
            && total.caught * 100 >= total.refused * MIN_CAUGHT_PERCENT
            && stored_alike * 100 >= total.accepted * MIN_STORED_ALIKE_PERCENT;
        if agrees { Ok(()) } else { Err("careen and the server disagree".into()) }
    }
}

/// Gives the objects of served kinds, and a tally that holds only those that careen wrongly fails.
fn judge_rendered<'a>(
    judges: &mut Judges,
    rendered: &'a [(Value, String)],
) -> Result<(Vec<&'a Value>, Tally)> {
    let (mut served, mut failed, mut tally) = (Vec::new(), 0, Tally::default());
    for (object, case) in rendered {
        if judges.path_of(object)?.is_none() {
            continue;
        }
        served.push(object);
        // Only an object that careen fails can be wrongly failed, so the server is spared the others.
        if let Err(failure) = judges.predict(object, None) {
            failed += 1;
            if judges.ask(object)?.is_ok() {
                tally.wrongly_failed += 1;
                println!("  wrongly failed: {case}: {}: {failure}", careen_kube::Identity::of(object));
            }
        }
    }
    println!(
        "{} distinct objects, {} of a served kind: careen fails {failed}, {} of them wrongly",
        rendered.len(),
        served.len(),
        tally.wrongly_failed
    );
    Ok((served, tally))
}

/// The first object with each set of fields, by kind. Some values hold the time, so a choice that
/// looked at values would differ from run to run.
fn one_of_each_shape<'a>(objects: impl Iterator<Item = &'a Value>) -> BTreeMap<&'a str, Vec<&'a Value>> {
    let (mut by_kind, mut shapes) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
    for object in objects {
        let kind = object["kind"].as_str().unwrap_or_default();
        let shape = match careen_kube::is_crd(object) {
            true => object["metadata"]["name"].as_str().unwrap_or_default().to_owned(),
            false => Place::all(object).iter().map(|(place, _)| place.key()).collect(),
        };
        if shapes.insert((kind, shape)) {
            by_kind.entry(kind).or_default().push(object);
        }
    }
    by_kind
}

impl Seeder<'_> {
    /// Seeds `fault` until the server has refused `count` objects that it accepts without it.
    fn seed(&mut self, fault: Fault, count: usize) -> Result<Tally> {
        let mut tally = Tally::default();
        while tally.refused < count {
            let of_kind = *self.rng.choice(&self.kinds).ok_or("the server serves none of the objects")?;
            let object = *self.rng.choice(of_kind).ok_or("a kind has no objects")?;
            if fault == Fault::Update {
                self.update(object, count, &mut tally)?;
            } else if let Some(edit) = fault.seeded_in(object, &self.additions, &mut self.rng) {
                let answer = self.judges.ask(&edit.object)?;
                if answer.is_ok() || self.judges.ask(object)?.is_ok() {
                    tally.count(&edit, &self.judges.predict(&edit.object, None), &answer);
                }
            }
        }
        Ok(tally)
    }

    fn update(&mut self, object: &Value, count: usize, tally: &mut Tally) -> Result<()> {
        let is_kept = !object["metadata"]["finalizers"].is_null();
        if is_kept || NEVER_CREATED.contains(&object["kind"].as_str().unwrap_or_default()) {
            return Ok(());
        }
        let mut edits = Vec::new();
        for _ in 0..UPDATES_PER_OBJECT {
            if let Some(edit) = Fault::Update.seeded_in(object, &self.additions, &mut self.rng)
                && careen_kube::Identity::of(&edit.object) == careen_kube::Identity::of(object)
                && self.judges.ask(&edit.object)?.is_ok()
            {
                edits.push(edit);
            }
        }
        self.judges.holding(object, |judges| {
            for edit in &edits {
                if tally.refused < count {
                    tally.count(
                        edit,
                        &judges.predict(&edit.object, Some(object)),
                        &judges.ask(&edit.object)?,
                    );
                }
            }
            Ok(())
        })
    }
}

impl Tally {
    fn count(&mut self, edit: &Edit, careen: &Answer, server: &Answer) {
        let description = &edit.description;
        self.refused += usize::from(server.is_err());
        self.accepted += usize::from(server.is_ok());
        match (careen, server) {
            (Err(_), Err(_)) => self.caught += 1,
            (Ok(_), Err(reason)) => println!("  missed: {description}: {:.400}", reason.replace('\n', " ")),
            (Err(failure), Ok(_)) => {
                self.wrongly_failed += 1;
                println!("  wrongly failed: {description}: {failure}");
            }
            // careen gives these in the form of a later version.
            (Ok(_), Ok(theirs)) if theirs["apiVersion"] == "autoscaling/v1".into() => {}
            (Ok(ours), Ok(theirs)) => {
                if let Some(difference) = stored::difference(ours, theirs) {
                    self.stored_differently += 1;
                    println!("  stored differently: {description}: {difference}");
                }
            }
        }
    }

    fn add(&mut self, other: &Self) {
        self.refused += other.refused;
        self.caught += other.caught;
        self.accepted += other.accepted;
        self.wrongly_failed += other.wrongly_failed;
        self.stored_differently += other.stored_differently;
    }
}

impl std::fmt::Display for Tally {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { refused, caught, accepted, wrongly_failed, stored_differently } = self;
        write!(f, "careen fails {caught} of {refused} refused; ")?;
        write!(
            f,
            "of {accepted} accepted, it fails {wrongly_failed} and stores {stored_differently} differently"
        )
    }
}
