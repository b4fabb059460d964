//! Turns the verdicts of a first install into findings, and adds the warnings about what is accepted.

use std::collections::{BTreeMap, BTreeSet};

use careen_cluster::{
    Build, Cause, Installation, Key, Object, Plan, Problem, ProblemKind, Producer, RemarkKind, Renderer,
    Repository, Selection, Settled, Status,
};
use careen_files::source::Signature;
use careen_kube::Identity;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::finding::Flaw;
use super::lints::{self, Owners};
use super::locate::Lines;
use super::references::References;
use super::triage::Awaited;
use super::values_lines::ValuesLines;
use super::{Code, Excuse, Finding, Level, Levels, Schemas, Test, Tested, Verdict};
use crate::unused::{self, Unused};

/// What a test needs besides the build.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The renderer that made the build. It fetches signatures, and knows what text is secret.
    pub renderer: &'a Renderer,
    /// The repository that was built, in whose files findings are placed.
    pub repository: &'a Repository,
    /// The cluster that the build is of. Without it, values are not checked for use.
    pub cluster: Option<&'a Settled<'a>>,
    /// What is known before the build's own CRDs.
    pub schemas: &'a Schemas,
    /// The levels that the user has changed.
    pub levels: &'a Levels,
    /// Puts a failure to render into words.
    pub describe: &'a (dyn Fn(&Cause) -> String + Sync),
}

/// What decides which findings count, besides their levels.
#[derive(Clone, Copy, Default)]
pub struct Context<'a> {
    /// The cluster before the change. A finding that it has too is set aside.
    pub base: Option<Base<'a>>,
    /// What merging the change does. A producer also fails if it does there.
    pub plan: Option<&'a Plan>,
    /// The excuses that are for this cluster.
    pub excuses: &'a [&'a Excuse],
    /// Whose findings will be shown, and so are worth tracing to their values. `None` is every producer's.
    pub shown: Option<&'a Selection>,
}

/// A cluster as it was before a change.
#[derive(Clone, Copy)]
pub struct Base<'a> {
    /// The repository in that state.
    pub repository: &'a Repository,
    /// The cluster's entry folder there.
    pub entry: &'a str,
}

/// Applies the cluster that `build` is of to an empty cluster. `build` must hold the whole of it, since any
/// producer may define a kind or repeat an object. The work runs on the current rayon pool.
pub fn test(build: &Build, options: Options<'_>) -> Test {
    test_in(Context::default(), build, options)
}

/// As [`test()`], for a change or with excuses.
pub fn test_in(context: Context<'_>, build: &Build, options: Options<'_>) -> Test {
    let Found { mut test, awaited } = find(build, context.plan, options, None);
    let lines = options.cluster.map(|cluster| ValuesLines::new(cluster, options.repository));
    if !context.excuses.is_empty() {
        test.excuse(context.excuses, lines.as_ref());
        test.excuse_consequences(&awaited);
    }
    if let Some(base) = context.base
        && test.all_findings().next().is_some()
    {
        test.subtract(&findings_of_base(base, &test, options));
    }
    test.conclude();
    if let (Some(lines), Some(cluster)) = (lines, options.cluster) {
        let is_shown = |key: &Key| {
            context.shown.is_none_or(|shown| cluster.resource(key).is_some_and(|own| shown.includes(&own)))
        };
        lines.move_findings(&mut test, &is_shown);
    }
    test
}

/// The findings of the base, as far as they can account for those of `head`.
fn findings_of_base(base: Base<'_>, head: &Test, options: Options<'_>) -> Test {
    // Looking for unused values takes most of a test's time.
    let mut with_unused_values = BTreeSet::new();
    for (producer, finding) in head.all_findings() {
        with_unused_values.extend(producer.filter(|_| finding.code == Code::UnusedValue));
    }
    match options.renderer.settle(base.repository, base.entry, &Selection::default()) {
        Ok(cluster) => {
            let options = Options { repository: base.repository, cluster: Some(&cluster), ..options };
            find(&cluster.build(), None, options, Some(&with_unused_values)).test
        }
        Err(cause) => failed_as_a_whole(&cause, options),
    }
}

fn failed_as_a_whole(cause: &Cause, options: Options<'_>) -> Test {
    let finding = Finding::new(Code::Render, (options.describe)(cause)).at(cause.location().cloned());
    Test { findings: fit_to_show(vec![finding], options), ..Test::default() }
}

/// All the findings of a cluster, before any is set aside.
struct Found {
    test: Test,
    awaited: Awaited,
}

/// `checks_values_of` has the releases whose values are checked for use, if not all are.
fn find(
    build: &Build,
    plan: Option<&Plan>,
    options: Options<'_>,
    checks_values_of: Option<&BTreeSet<&Key>>,
) -> Found {
    let versions = build.versions.clone();
    let FirstInstall { root, mut installation } = match first_install(build, options) {
        Ok(installed) => installed,
        Err(cause) => {
            let test = Test { versions, ..failed_as_a_whole(&cause, options) };
            return Found { test, awaited: Awaited::new() };
        }
    };
    if let Some(plan) = plan {
        add_failures_of_merge(&mut installation, plan);
    }

    let producers = BTreeMap::from_iter(
        build.producers.iter().chain(&root).map(|producer| (&producer.resource.key, producer)),
    );
    let tester = Tester {
        build,
        options,
        installation: &installation,
        owners: Owners::of(&build.producers, &installation.scopes),
        references: References::new(
            producers.values().copied(),
            &installation.scopes,
            options.renderer.settings(),
        ),
        lines: Lines::new(&**options.repository.files()),
        unused: unused_values(&installation, options, checks_values_of),
    };
    let test = |(key, verdict)| tester.test(key, verdict, producers.get(key).copied());
    let (producers, findings): (Vec<Tested>, _) =
        rayon::join(|| installation.verdicts.par_iter().map(test).collect(), || tester.orphans());

    let mut awaited = Awaited::new();
    for (key, verdict) in &installation.verdicts {
        for problem in &verdict.problems {
            if let ProblemKind::Unhealthy(culprit) = &problem.kind {
                awaited.entry(key.clone()).or_default().push(culprit.clone());
            }
        }
    }
    Found { test: Test { versions, producers, findings, ..Test::default() }, awaited }
}

/// The unused values of each release that is applied, and is among `only` if that is given.
fn unused_values<'a>(
    installation: &'a Installation,
    options: Options<'_>,
    only: Option<&BTreeSet<&Key>>,
) -> HashMap<&'a Key, Vec<Unused>> {
    let is_reported = options.levels.of(Code::UnusedValue) != Level::Allow;
    let Some(cluster) = options.cluster.filter(|_| is_reported) else { return HashMap::default() };
    let mut releases = Vec::new();
    for (key, verdict) in &installation.verdicts {
        if verdict.status != Status::Suspended
            && cluster.is_release(key)
            && only.is_none_or(|only| only.contains(key))
        {
            releases.push(key);
        }
    }
    unused::of_releases(cluster, &releases)
}

/// What applying a cluster's objects to an empty cluster comes to.
struct FirstInstall {
    /// The producer that stands for the entry folder, if the repository has none for it.
    root: Option<Producer>,
    installation: Installation,
}

fn first_install(build: &Build, options: Options<'_>) -> Result<FirstInstall, Cause> {
    if let Some(of_whole_cluster) = build.failures.iter().find(|failure| failure.object.is_none()) {
        return Err(of_whole_cluster.cause.clone());
    }
    let cluster = match options.cluster {
        Some(cluster) => cluster,
        None => &options.renderer.settle(options.repository, &build.entry, &Selection::default())?,
    };
    Ok(FirstInstall { root: cluster.implied_root(), installation: cluster.install(options.schemas)? })
}

/// Fails each producer that is fine on an empty cluster, but not when it is merged over the base.
fn add_failures_of_merge(installation: &mut Installation, plan: &Plan) {
    for unready in plan.unready.iter().filter(|unready| unready.is_new) {
        let of_merge = &unready.verdict;
        let verdict = installation.verdicts.entry(unready.producer.key.clone()).or_insert(of_merge.clone());
        if matches!(verdict.status, Status::Ready | Status::Suspended) {
            // A warning about the same object has become a certainty.
            verdict
                .problems
                .retain(|warning| !of_merge.problems.iter().any(|problem| is_alike(problem, warning)));
            verdict.problems.extend(of_merge.problems.iter().cloned());
            verdict.status = of_merge.status.clone();
        } else {
            // Why it fails on an empty cluster may be old or excused, and must not hide why the merge fails.
            for problem in &of_merge.problems {
                let is_of_update =
                    matches!(problem.kind, ProblemKind::Server(careen_server::Code::Immutable));
                if is_of_update && !verdict.problems.iter().any(|known| is_alike(known, problem)) {
                    verdict.problems.push(problem.clone());
                }
            }
        }
    }
}

/// Whether both problems are of one sort, and about one object.
fn is_alike(one: &Problem, other: &Problem) -> bool {
    Code::of(&one.kind) == Code::of(&other.kind)
        && one.object.as_ref().map(|object| &object.value)
            == other.object.as_ref().map(|object| &object.value)
}

/// What is shared by the tests of all the producers of one cluster.
struct Tester<'a> {
    build: &'a Build,
    options: Options<'a>,
    installation: &'a Installation,
    owners: Owners<'a>,
    references: References<'a>,
    lines: Lines<'a>,
    unused: HashMap<&'a Key, Vec<Unused>>,
}

impl Tester<'_> {
    /// One producer's result. `producer` is `None` for one that the cluster keeps although the repository no
    /// longer has it.
    fn test(&self, key: &Key, verdict: &careen_cluster::Verdict, producer: Option<&Producer>) -> Tested {
        let objects =
            producer.and_then(|producer| producer.output.as_ref()).map_or(&[][..], |output| &output.objects);
        let mut tested = Tested {
            key: key.clone(),
            location: producer.and_then(|producer| self.build.own_location(producer)),
            verdict: match &verdict.status {
                Status::Ready => Verdict::Passed,
                Status::Failed => Verdict::Failed,
                Status::Blocked(culprit) => Verdict::Blocked(culprit.clone()),
                Status::Suspended => Verdict::Suspended,
                Status::Unknown => Verdict::Unknown,
            },
            findings: Vec::new(),
            has_error: false,
            objects: objects.len(),
            without_schema: BTreeMap::new(),
            verified: Vec::new(),
        };
        let mut findings = Vec::new();
        let mut lacks = HashSet::default();
        for problem in &verdict.problems {
            // The message names the namespace or kind, and the first object that needs it stands for the rest.
            let is_lack = matches!(
                problem.kind,
                ProblemKind::UnknownNamespace | ProblemKind::UnknownKind | ProblemKind::BootstrapOrder
            );
            if is_lack && !lacks.insert(&problem.message) {
                continue;
            }
            if problem.cause().is_some_and(|cause| self.options.renderer.settings().excuses(cause)) {
                tested.verdict = Verdict::Skipped;
                continue;
            }
            let code = Code::of(&problem.kind);
            if let (Code::NoSchema, Some(object)) = (code, &problem.object) {
                let version = object.value["apiVersion"].as_str().unwrap_or_default();
                let kind = object.value["kind"].as_str().unwrap_or_default();
                *tested.without_schema.entry(format!("{version} {kind}")).or_default() += 1;
            }
            let level = self.options.levels.of_problem(code, problem.fails);
            if level != Level::Allow {
                findings.push(Finding { level, ..self.finding_of(problem, producer) });
            }
        }
        if let Some(producer) = producer
            && tested.verdict != Verdict::Suspended
        {
            for mut finding in self.lint(producer, objects, &mut tested.verified) {
                finding.level = self.options.levels.of(finding.code);
                findings.push(finding);
            }
        }
        tested.findings = fit_to_show(findings, self.options);
        tested
    }

    fn finding_of(&self, problem: &Problem, producer: Option<&Producer>) -> Finding {
        let code = Code::of(&problem.kind);
        let message = problem.cause().map_or_else(|| problem.message.clone(), self.options.describe);
        let Some(producer) = producer else { return Finding::new(code, problem.to_string()) };
        if let Some(object) = &problem.object {
            return self.placed(Flaw { code, path: problem.path.clone(), message }, object, producer);
        }
        let exact = problem.cause().and_then(Cause::location).and_then(|place| producer.in_repository(place));
        Finding::new(code, message).at(exact.or_else(|| self.build.own_location(producer)))
    }

    /// The findings about what the cluster accepts.
    fn lint(&self, producer: &Producer, objects: &[Object], verified: &mut Vec<Key>) -> Vec<Finding> {
        let is_reported = |code: Code| self.options.levels.of(code) != Level::Allow;
        let mut findings = Vec::new();
        for unused in self.unused.get(&producer.resource.key).into_iter().flatten() {
            findings.push(Finding::new(Code::UnusedValue, unused.to_string()).at(unused.location.clone()));
        }
        for remark in producer.output.iter().flat_map(|output| &output.remarks) {
            let code = match remark.kind {
                RemarkKind::UnmatchedPatch => Code::UnmatchedPatch,
                RemarkKind::EmptyVariable => Code::EmptyVariable,
                RemarkKind::UnansweredGenerator => Code::UnansweredGenerator,
                RemarkKind::NotFollowed => Code::NotFollowed,
            };
            let exact = remark.location.as_ref().and_then(|place| producer.in_repository(place));
            findings.push(Finding {
                object: remark
                    .object
                    .and_then(|index| objects.get(index))
                    .map(|object| Identity::of(&object.value).to_string()),
                ..Finding::new(code, remark.message.clone())
                    .at(exact.or_else(|| self.build.own_location(producer)))
            });
        }
        for object in objects {
            let mut flaws =
                Vec::from_iter(self.owners.duplicate(object, producer, &self.installation.scopes));
            flaws.extend(lints::unsubstituted_secret(object, producer));
            flaws.extend(self.references.flaws(object, producer));
            flaws.extend(self.signature_flaw(object, producer, verified));
            for flaw in flaws.into_iter().filter(|flaw| is_reported(flaw.code)) {
                findings.push(self.placed(flaw, object, producer));
            }
        }
        findings
    }

    /// Checks the signature of `object`, if it is a source that asks for that. One that holds goes into
    /// `verified`.
    fn signature_flaw(&self, object: &Object, producer: &Producer, verified: &mut Vec<Key>) -> Option<Flaw> {
        let output = producer.output.as_ref()?;
        let key = Key::among(self.options.renderer.front_end().kinds(), &object.value, &output.namespace)?
            .in_cluster(&output.cluster);
        let flaw = |code, message| Some(Flaw::new(code, &["spec", "verify"], message));
        match self.options.renderer.verify(self.build.verifications.get(&key)?) {
            Signature::Verified => {
                verified.push(key);
                None
            }
            Signature::Refused(reason) => flaw(Code::BadSignature, reason),
            Signature::Unchecked(reason) => flaw(Code::UncheckedSignature, format!("not checked: {reason}")),
        }
    }

    /// The finding for a flaw in `object`, at the nearest line of the repository.
    fn placed(&self, Flaw { code, path, message }: Flaw, object: &Object, producer: &Producer) -> Finding {
        // A template may lie in the repository, but its lines are not those of what it prints.
        let start = if object.chart.is_some() { None } else { producer.in_repository(&object.source) };
        let own = start.map(|start| self.lines.narrowed(start, &path));
        Finding {
            object: Some(Identity::of(&object.value).to_string()),
            field: path,
            written_in: if own.is_some() { None } else { Some(object.source.file.clone()) },
            ..Finding::new(code, message).at(own.or_else(|| self.build.own_location(producer)))
        }
    }

    /// A finding for each producer or source in a file that nothing includes.
    fn orphans(&self) -> Vec<Finding> {
        let level = self.options.levels.of(Code::OrphanFile);
        if level == Level::Allow {
            return Vec::new();
        }
        let finding = |object: Object| Finding {
            object: Some(Identity::of(&object.value).to_string()),
            level,
            ..Finding::new(Code::OrphanFile, "no kustomization lists its file, so Flux will not apply it")
                .at(Some(object.source))
        };
        let orphans = self.options.renderer.front_end().orphans(self.build, self.options.repository);
        fit_to_show(orphans.into_iter().map(finding).collect(), self.options)
    }
}

/// Drops what the user allows, and masks secret text.
fn fit_to_show(mut findings: Vec<Finding>, options: Options<'_>) -> Vec<Finding> {
    findings.retain(|finding| finding.level != Level::Allow);
    for finding in &mut findings {
        finding.mask(|text| options.renderer.secrets().mask(text));
    }
    findings
}

impl Code {
    fn of(problem: &ProblemKind) -> Self {
        match problem {
            ProblemKind::Render(_) => Self::Render,
            ProblemKind::Server(code) => (*code).into(),
            ProblemKind::RefusedByController => Self::RefusedByController,
            ProblemKind::MissingNamespace => Self::MissingNamespace,
            ProblemKind::Unhealthy(_) => Self::Unhealthy,
            ProblemKind::NeverReady => Self::NeverReady,
            ProblemKind::UnknownNamespace => Self::UnknownNamespace,
            ProblemKind::UnknownKind => Self::UnknownKind,
            ProblemKind::MissingReference => Self::MissingReference,
            ProblemKind::BootstrapOrder => Self::BootstrapOrder,
            ProblemKind::Unconfirmed => Self::Unconfirmed,
            ProblemKind::Undecrypted => Self::Undecrypted,
            ProblemKind::Regenerated => Self::Regenerated,
        }
    }
}
