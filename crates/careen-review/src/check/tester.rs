//! Gathers the findings about each producer of a cluster, and gives the verdicts.

use std::collections::BTreeMap;

use careen_files::source::Signature;
use careen_flux::{
    Build, Cause, Failure, Key, Kind, Location, Object, Producer, Renderer, Repository, Settled,
};
use careen_kube::Identity;
use rayon::prelude::*;

use super::finding::Flaw;
use super::locate::Lines;
use super::regrets::{self, Owners};
use super::{Apply, Code, Finding, Level, Levels, Schemas, Test, Tested, Verdict, blocking};
use crate::unused;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The one that made the build. It fetches signatures, and knows what text is secret.
    pub renderer: &'a Renderer,
    pub repository: &'a Repository,
    /// The cluster that the build is of. Without it, values are not checked for use.
    pub cluster: Option<&'a Settled<'a>>,
    /// What is known before the build's own CRDs.
    pub schemas: &'a Schemas,
    pub levels: &'a Levels,
    /// Puts a failure to render into words.
    pub describe: &'a (dyn Fn(&Cause) -> String + Sync),
}

/// `build` must hold the whole cluster, since any producer may define a kind or repeat an object.
/// The work runs on the current rayon pool.
pub fn test(build: &Build, options: Options<'_>) -> Test {
    let mut schemas = options.schemas.clone();
    let objects = build.objects().map(|object| &object.value);
    objects.chain(&options.renderer.settings().supplied).for_each(|object| schemas.define(object));
    let mut failures = BTreeMap::<_, Vec<_>>::new();
    build
        .failures
        .iter()
        .for_each(|failure| failures.entry(failure.object.as_ref()).or_default().push(failure));
    let tester = Tester {
        build,
        options,
        failures,
        owners: Owners::of(&build.producers, &schemas),
        schemas,
        lines: Lines::new(&**options.repository.files()),
    };

    let (mut producers, findings): (Vec<Tested>, _) = rayon::join(
        || build.producers.par_iter().map(|producer| tester.test(producer)).collect(),
        || tester.cluster_findings(),
    );
    let failed =
        build.producers.iter().zip(&producers).filter(|(_, tested)| tested.verdict == Verdict::Failed);
    let blockers = blocking::blockers(&build.producers, failed.map(|(producer, _)| &producer.resource.key));
    for tested in producers.iter_mut().filter(|tested| tested.verdict == Verdict::Passed) {
        tested.verdict =
            blockers.get(&tested.key).map_or(Verdict::Passed, |root| Verdict::Blocked(Key::clone(root)));
    }
    Test { producers, findings }
}

struct Tester<'a> {
    build: &'a Build,
    options: Options<'a>,
    failures: BTreeMap<Option<&'a Key>, Vec<&'a Failure>>,
    schemas: Schemas,
    owners: Owners<'a>,
    lines: Lines<'a>,
}

impl Tester<'_> {
    fn test(&self, producer: &Producer) -> Tested {
        let objects = producer.output.as_ref().map_or(&[][..], |output| &output.objects);
        let mut tested = Tested {
            key: producer.resource.key.clone(),
            location: self.build.own_location(producer),
            verdict: if producer.output.is_some() { Verdict::Passed } else { Verdict::Skipped },
            findings: Vec::new(),
            objects: objects.len(),
            without_schema: BTreeMap::new(),
            verified: Vec::new(),
        };
        let mut findings = self.findings_of(producer);
        let faults: Vec<_> = objects.par_iter().map(|object| self.faults_of(object, producer)).collect();
        for (object, mut faults) in objects.iter().zip(faults) {
            if faults.iter().any(|fault| fault.code == Code::NoSchema) {
                let [version, kind] =
                    ["apiVersion", "kind"].map(|field| object.value[field].as_str().unwrap_or_default());
                *tested.without_schema.entry(format!("{version} {kind}")).or_default() += 1;
            }
            faults.extend(self.signature_fault(object, producer, &mut tested.verified));
            faults.retain(|fault| self.options.levels.of(fault.code) != Level::Allow);
            findings.extend(faults.into_iter().map(|fault| self.placed(fault, object, producer)));
        }
        tested.findings = self.fit_to_show(findings);
        if tested.findings.iter().any(|finding| finding.level == Level::Deny) {
            tested.verdict = Verdict::Failed;
        }
        tested
    }

    /// Those about the producer itself, rather than one of its objects.
    fn findings_of(&self, producer: &Producer) -> Vec<Finding> {
        let failures = self.failures.get(&Some(&producer.resource.key)).into_iter().flatten();
        let finding = |failure: &&Failure| {
            let exact = place_of(&failure.cause).and_then(|place| producer.in_repository(place));
            Finding::new(Code::Render, (self.options.describe)(&failure.cause))
                .at(exact.or_else(|| self.build.own_location(producer)))
        };
        let looks_at_values =
            producer.release.is_some() && self.options.levels.of(Code::UnusedValue) != Level::Allow;
        let cluster = self.options.cluster.filter(|_| looks_at_values);
        let unused =
            cluster.into_iter().flat_map(|cluster| unused::of_release(cluster, &producer.resource.key));
        let unused =
            unused.map(|unused| Finding::new(Code::UnusedValue, unused.to_string()).at(unused.location));
        failures.map(finding).chain(unused).collect()
    }

    fn faults_of(&self, object: &Object, producer: &Producer) -> Vec<Flaw> {
        let value = &object.value;
        let apply = if producer.applies_server_side { Apply::ServerSide } else { Apply::ClientSide };
        let validation = self.schemas.validate(value, apply);
        let mut faults: Vec<Flaw> = validation.faults.into_iter().map(Flaw::from).collect();
        // A template can turn a placeholder into a zero, or leave out a field for want of a value.
        let lacks_values = producer.output.as_ref().is_some_and(|output| output.is_partly_unknown);
        // This is how Flux patches an object of which the cluster has the rest.
        let policy = value["metadata"]["annotations"]["kustomize.toolkit.fluxcd.io/ssa"].as_str();
        if lacks_values || policy.is_some_and(|policy| policy.eq_ignore_ascii_case("merge")) {
            let doubtful = faults
                .iter_mut()
                .filter(|fault| matches!(fault.code, Code::MissingField | Code::InvalidValue));
            doubtful.for_each(|fault| fault.code = Code::Unconfirmed);
        }
        let has_namespace = value["metadata"]["namespace"].as_str().is_some_and(|name| !name.is_empty());
        if validation.is_namespaced == Some(true)
            && !has_namespace
            && producer.resource.key.kind == Kind::Kustomization
        {
            let message = "has no namespace, and a Kustomization has no default one; set it here or in `spec.targetNamespace`";
            faults.push(Flaw::new(Code::MissingNamespace, &["metadata"], message));
        }
        faults.extend(self.owners.duplicate(value, producer, &self.schemas));
        faults.extend(regrets::unsubstituted_secret(value, producer));
        faults
    }

    fn signature_fault(&self, object: &Object, producer: &Producer, verified: &mut Vec<Key>) -> Option<Flaw> {
        let key = Key::of(&object.value, &producer.output.as_ref()?.namespace)?;
        let fault = |code, message| Some(Flaw::new(code, &["spec", "verify"], message));
        match self.options.renderer.verify(self.build.verifications.get(&key)?) {
            Signature::Verified => verified.push(key),
            Signature::Refused(reason) => return fault(Code::BadSignature, reason),
            Signature::Unchecked(reason) => {
                return fault(Code::UncheckedSignature, format!("not checked: {reason}"));
            }
        }
        None
    }

    fn placed(&self, Flaw { code, path, message }: Flaw, object: &Object, producer: &Producer) -> Finding {
        let own = producer.in_repository(&object.source).map(|start| self.lines.narrowed(start, &path));
        Finding {
            object: Some(Identity::of(&object.value).to_string()),
            field: path,
            written_in: own.is_none().then(|| object.source.file.clone()),
            ..Finding::new(code, message).at(own.or_else(|| self.build.own_location(producer)))
        }
    }

    fn cluster_findings(&self) -> Vec<Finding> {
        let failures = self.failures.get(&None).into_iter().flatten().map(|failure| {
            Finding::new(Code::Render, (self.options.describe)(&failure.cause))
                .at(place_of(&failure.cause).cloned())
        });
        let wants_orphans = self.options.levels.of(Code::OrphanFile) != Level::Allow;
        let orphans = if wants_orphans { self.build.orphans(self.options.repository) } else { Vec::new() };
        let orphans = orphans.into_iter().map(|object| Finding {
            object: Some(Identity::of(&object.value).to_string()),
            ..Finding::new(Code::OrphanFile, "no kustomization lists its file, so Flux will not apply it")
                .at(Some(object.source))
        });
        self.fit_to_show(failures.chain(orphans).collect())
    }

    /// Sets the user's levels, and masks secret text.
    fn fit_to_show(&self, mut findings: Vec<Finding>) -> Vec<Finding> {
        let secrets = self.options.renderer.secrets();
        findings.retain_mut(|finding| {
            finding.level = self.options.levels.of(finding.code);
            finding.mask(|text| secrets.mask(text));
            finding.level != Level::Allow
        });
        findings
    }
}

fn place_of(cause: &Cause) -> Option<&Location> {
    match cause {
        Cause::Kustomize(error) => error.location(),
        Cause::Substitution { location, .. } => Some(location),
        _ => None,
    }
}
