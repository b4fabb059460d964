//! Compares careen's checks with a real API server, on rendered objects and on faults seeded in them.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::time::Duration;

use careen_server::{Apply, Schemas};
use careen_yaml::{Value, json};
use fastrand::Rng;

use super::corpus;
use super::faults::Fault;
use super::server::{Programs, Server, api_path};
use crate::Result;

const MIN_CAUGHT_PERCENT: usize = 95;

#[derive(clap::Args)]
pub(crate) struct DryRun {
    /// Folders with a cases.jsonl
    #[arg(required = true)]
    suites: Vec<PathBuf>,

    /// The program that renders the cases
    #[arg(long, default_value = "target/release/careen")]
    careen: PathBuf,

    /// Seed faults until the server has refused this many, a quarter of each sort
    #[arg(long, default_value_t = 500)]
    faults: usize,

    #[arg(long, default_value_t = 1)]
    seed: u64,

    #[command(flatten)]
    programs: Programs,
}

struct Judges {
    server: Server,
    schemas: Schemas,
    resources: HashMap<String, Option<(String, bool)>>,
    /// The server's reason for refusing each object that was sent, by its digest.
    refusals: HashMap<blake3::Hash, Option<String>>,
}

impl DryRun {
    pub(crate) fn run(self) -> Result<()> {
        let rendered = corpus::objects(&self.careen, &self.suites)?;
        let mut judges =
            Judges::new(self.programs.start()?, &Vec::from_iter(rendered.iter().map(|(object, _)| object)))?;
        // Only an object that careen fails can be wrongly failed, so the server is spared the others.
        let (mut served, mut failed, mut wrongly_failed) = (Vec::new(), 0, 0);
        for (object, case) in &rendered {
            if judges.path_of(object)?.is_none() {
                continue;
            }
            served.push(object);
            if let Some(failure) = judges.failure(object) {
                failed += 1;
                if judges.refusal(object)?.is_none() {
                    wrongly_failed += 1;
                    println!("  wrongly failed: {case}: {failure}");
                }
            }
        }
        println!(
            "{} distinct objects, {} of a served kind: careen fails {failed}, {wrongly_failed} of them wrongly",
            rendered.len(),
            served.len()
        );

        let (mut rng, each, mut caught) = (Rng::with_seed(self.seed), self.faults / Fault::ALL.len(), 0);
        for fault in Fault::ALL {
            let tally = judges.seed(fault, each, &served, &mut rng)?;
            println!(
                "{fault:?}: careen fails {} of {each} refused, and {} of {} accepted",
                tally.caught, tally.wrongly_failed, tally.accepted
            );
            caught += tally.caught;
            wrongly_failed += tally.wrongly_failed;
        }
        let refused = each * Fault::ALL.len();
        println!("careen catches {caught} of {refused} faults, and fails {wrongly_failed} accepted objects");
        let agrees = wrongly_failed == 0 && caught * 100 >= refused * MIN_CAUGHT_PERCENT;
        if agrees { Ok(()) } else { Err("careen and the server disagree".into()) }
    }
}

#[derive(Default)]
struct Tally {
    caught: usize,
    accepted: usize,
    wrongly_failed: usize,
}

impl Judges {
    /// Gives both judges the same CRDs: for each kind in use, the first that the server takes.
    fn new(server: Server, objects: &[&Value]) -> Result<Self> {
        let (mut schemas, mut installed) = (Schemas::new(server.release()?), BTreeSet::new());
        let in_use = BTreeSet::from_iter(objects.iter().map(|object| object["kind"].as_str()));
        let is_needed = |object: &&&Value| {
            object["kind"] == "CustomResourceDefinition".into()
                && in_use.contains(&object["spec"]["names"]["kind"].as_str())
        };
        for crd in objects.iter().filter(is_needed) {
            let name = crd["metadata"]["name"].as_str().unwrap_or_default();
            let path = format!("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/{name}");
            // A conversion webhook would be called, and none runs here.
            let mut crd = Value::clone(crd);
            crd.make_map().slot("spec").make_map().remove("conversion");
            if !installed.contains(name) && server.apply(&path, &text_of(&crd), false)?.is_none() {
                installed.insert(name);
                schemas.define(&crd);
            }
        }
        // The server takes a moment to serve what a CRD defines.
        std::thread::sleep(Duration::from_secs(5));
        println!("Kubernetes 1.{} with {} CRDs", server.release()?, installed.len());
        Ok(Self { server, schemas, resources: HashMap::new(), refusals: HashMap::new() })
    }

    /// Seeds `fault` until the server has refused `count` objects that it accepts without it.
    fn seed(&mut self, fault: Fault, count: usize, objects: &[&Value], rng: &mut Rng) -> Result<Tally> {
        let (mut tally, mut refused) = (Tally::default(), 0);
        while refused < count {
            let object = rng.choice(objects).ok_or("the server serves none of the objects")?;
            let Some((faulty, path)) = fault.seeded_in(object, rng) else { continue };
            match (self.refusal(&faulty)?, self.failure(&faulty)) {
                (None, failure) => {
                    tally.accepted += 1;
                    tally.wrongly_failed += usize::from(failure.is_some());
                    failure.iter().for_each(|failure| println!("  wrongly failed: {path}: {failure}"));
                }
                (Some(_), _) if self.refusal(object)?.is_some() => {}
                (Some(reason), failure) => {
                    refused += 1;
                    match failure {
                        Some(_) => tally.caught += 1,
                        None => println!("  missed: {path}: {:.300}", reason.replace('\n', " ")),
                    }
                }
            }
        }
        Ok(tally)
    }

    /// careen's first reason to fail `object`.
    fn failure(&self, object: &Value) -> Option<String> {
        let faults = self.schemas.validate(object, Apply::ServerSide).faults;
        let fault = faults.iter().find(|fault| fault.code.refuses())?;
        Some(format!("{}: {}: {}", object["kind"].as_str()?, fault.path, fault.message))
    }

    /// The server's reason to refuse `object`.
    fn refusal(&mut self, object: &Value) -> Result<Option<String>> {
        let (path, text) = (self.path_of(object)?.ok_or("its kind is not served")?, text_of(object));
        Ok(match self.refusals.entry(blake3::hash(text.as_bytes())) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => new.insert(self.server.apply(&path, &text, true)?).clone(),
        })
    }

    /// `None` if the server does not serve the object's kind.
    fn path_of(&mut self, object: &Value) -> Result<Option<String>> {
        let [version, kind] = ["apiVersion", "kind"].map(|field| object[field].as_str().unwrap_or_default());
        let key = format!("{version} {kind}");
        if !self.resources.contains_key(&key) {
            self.resources.insert(key.clone(), self.server.resource(version, kind)?);
        }
        let Some((plural, is_namespaced)) = &self.resources[&key] else { return Ok(None) };
        let segment = |field: &str, absent: &str| -> String {
            let text = object["metadata"][field].as_str().filter(|text| !text.is_empty()).unwrap_or(absent);
            text.bytes().map(|byte| format!("%{byte:02X}")).collect()
        };
        let scope = is_namespaced.then(|| format!("/namespaces/{}", segment("namespace", "default")));
        let (api, name) = (api_path(version), segment("name", "unnamed"));
        Ok(Some(format!("{api}{}/{plural}/{name}", scope.unwrap_or_default())))
    }
}

fn text_of(object: &Value) -> String {
    json::to_string(object, json::Format::GO)
}
