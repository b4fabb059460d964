//! `careen test`: whether Flux and the cluster will accept what the repository renders.

use std::collections::BTreeSet;
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::sync::Arc;

use careen::files::Host;
use careen::flux::{Cause, Depth, Selection};
use careen::report::test::{ClusterTest, FORMATS, Report};
use careen::review::check::{self, Code, Level, Levels};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::cluster::{Built, ClusterFlags, Run, ShardFlag, Subject, with_hint};
use super::formats;
use super::output::Failure;

#[derive(Args)]
#[command(after_help = "Examples:
  careen test
  careen test --kube-version 1.34 --deny duplicate-object -o github")]
pub(super) struct Test {
    /// Whose output to test
    #[arg(default_value = "all", value_parser = Subject::parser(false))]
    what: Subject,

    /// Only the Kustomization or HelmRelease of this name
    name: Option<String>,

    /// The format to print in
    #[arg(short, long, default_value = "text", value_name = "FORMAT")]
    #[arg(value_parser = PossibleValuesParser::new(formats::offered(FORMATS)))]
    output: String,

    /// Folders of JSON schemas in kubeconform's layout, for kinds whose CRDs the repository lacks
    #[arg(long, value_delimiter = ',', value_name = "DIR")]
    schemas: Vec<PathBuf>,

    /// Fail on findings with these codes; `warnings` stands for all that warn by default
    #[arg(long, value_delimiter = ',', value_name = "CODE", value_parser = codes())]
    deny: Vec<Codes>,

    /// Report these, and do not fail on them; this wins over --deny
    #[arg(long, value_delimiter = ',', value_name = "CODE", value_parser = codes(), hide_possible_values = true)]
    warn: Vec<Codes>,

    /// Do not report these; this wins over both
    #[arg(long, value_delimiter = ',', value_name = "CODE", value_parser = codes(), hide_possible_values = true)]
    allow: Vec<Codes>,

    #[command(flatten)]
    shard: ShardFlag,

    #[command(flatten)]
    cluster: ClusterFlags,
}

/// What one word of a flag stands for.
#[derive(Clone)]
struct Codes(Vec<Code>);

fn codes() -> impl TypedValueParser<Value = Codes> {
    let changeable = || Code::ALL.iter().copied().filter(|code| *code != Code::Render);
    PossibleValuesParser::new(changeable().map(Code::name).chain(["warnings"])).map(move |word| {
        let is_meant =
            |code: &Code| word == code.name() || (word == "warnings" && code.default_level() == Level::Warn);
        Codes(changeable().filter(is_meant).collect())
    })
}

impl Test {
    pub(super) fn run(self) -> Result<(), Failure> {
        let settings = self.cluster.settings()?;
        let folders = self.schemas.iter().map(|folder| folder.to_string_lossy().into_owned());
        let schemas = settings.schemas().with_folders(Arc::new(Host), folders.collect())?;
        let run = Run::new(&self.cluster, settings)?.in_shard(&self.shard);
        let options = check::Options {
            renderer: &run.renderer,
            repository: &run.repository,
            cluster: None,
            schemas: &schemas,
            levels: &self.levels(),
            describe: &with_hint,
        };
        let selection = self.cluster.selection(self.what, self.name.as_deref());
        let clusters = run.build_to_depth(&selection, Depth::Plan)?;
        let is_empty = |Built { build, is_whole, .. }: &Built| {
            *is_whole && build.producers.is_empty() && build.failures.is_empty()
        };
        if !clusters.is_empty() && clusters.iter().all(is_empty) {
            return Err(Failure::new("there is nothing to test"));
        }
        let report = Report {
            clusters: clusters
                .iter()
                .map(|built| test_cluster(built, &selection, options))
                .collect::<Result<_, _>>()?,
        };
        run.print(formats::writer(FORMATS, &self.output)?(&report).as_bytes())?;
        if report.has_failed() { Err(Failure::silent(1)) } else { Ok(()) }
    }

    fn levels(&self) -> Levels {
        let flags = [(&self.deny, Level::Deny), (&self.warn, Level::Warn), (&self.allow, Level::Allow)];
        let changes = flags
            .into_iter()
            .flat_map(|(words, level)| words.iter().flat_map(|word| &word.0).map(move |code| (*code, level)));
        changes.collect()
    }
}

/// Tests the whole cluster and keeps what was selected, so that no verdict depends on the selection.
fn test_cluster(
    built: &Built,
    selection: &Selection,
    options: check::Options<'_>,
) -> Result<ClusterTest, Cause> {
    let build_whole =
        || ManuallyDrop::new(options.renderer.build(options.repository, &built.entry, &Selection::default()));
    let whole = (!built.is_whole).then(build_whole);
    // Every render has been done, so this only follows references again.
    let cluster = ManuallyDrop::new(
        options.renderer.settle(options.repository, &built.entry, &Selection::default()).ok(),
    );
    let options = check::Options { cluster: cluster.as_ref(), ..options };
    let mut test = options.renderer.pool()?.install(|| {
        check::test_with_plan(whole.as_ref().unwrap_or(&built.build), built.plan.as_ref(), options)
    });

    // A failed Kustomization counts although it is not selected, as it could hide one that is.
    let failed = built
        .build
        .failures
        .iter()
        .filter_map(|failure| failure.object.as_ref())
        .filter(|key| built.shard.holds(key));
    let mut selected = BTreeSet::from_iter(
        built.build.producers.iter().map(|producer| &producer.resource.key).chain(failed),
    );
    // With a baseline, so does one that the change stops without touching it.
    let stopped = built.plan.iter().flat_map(|plan| &plan.unready).filter(|unready| unready.is_new);
    selected.extend(stopped.map(|unready| &unready.producer.key).filter(|key| built.shard.holds(key)));
    let root = cluster.as_ref().and_then(|cluster| cluster.implied_root());
    if let Some(root) = root
        .as_ref()
        .filter(|root| selection.includes(&root.resource) && built.shard.holds(&root.resource.key))
    {
        let has_failed =
            |tested: &check::Tested| tested.key == root.resource.key && !tested.findings.is_empty();
        // It is in no file, so it is listed only where there is something to say.
        if test.producers.iter().any(has_failed) {
            selected.insert(&root.resource.key);
        }
    }
    test.producers.retain(|tested| selected.contains(&tested.key));
    test.findings.retain(|finding| built.shard.is_first() || finding.code == Code::Render);
    Ok(ClusterTest { name: built.cluster.clone(), test })
}
