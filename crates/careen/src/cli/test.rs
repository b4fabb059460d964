//! `careen test`: whether the controllers and the API server will accept what the repository renders.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use careen::report::test::FORMATS;
use careen::review::check::{Code, Level, Levels};
use careen::{Project, TestOptions};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::cluster::{ClusterFlags, Session, ShardFlag, Subject, with_hint};
use super::formats;
use super::output::{self, Failure};

#[derive(Args)]
#[command(after_help = "Examples:
  careen test              # every cluster of this repository
  careen test --base main  # fail only on what is new
  careen test --kube-version 1.34 --deny duplicate-object -o github
  careen template web charts/web | careen test -")]
pub(super) struct Test {
    /// What to test; `-` reads objects from stdin
    #[arg(default_value = "all", value_parser = Subject::parser(&[Subject::StandardInput]))]
    what: Subject,

    /// Only the Kustomization, HelmRelease or Application so named
    name: Option<String>,

    /// The format to print in
    #[arg(short, long, default_value = "text", value_name = "FORMAT")]
    #[arg(value_parser = PossibleValuesParser::new(formats::offered(FORMATS)))]
    output: String,

    /// Folders of JSON schemas in kubeconform's layout, for kinds whose CRDs the repository lacks
    #[arg(long, value_delimiter = ',', value_name = "DIR")]
    schemas: Vec<PathBuf>,

    /// Fail on these codes; `warnings` means every warning. `careen explain codes` lists them
    #[arg(long, value_delimiter = ',', value_name = "CODE", value_parser = codes(), hide_possible_values = true)]
    deny: Vec<Codes>,

    /// Only warn of these codes; this wins over --deny
    #[arg(long, value_delimiter = ',', value_name = "CODE", value_parser = codes(), hide_possible_values = true)]
    warn: Vec<Codes>,

    /// Do not report these codes; this wins over both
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
    let changeable = Code::ALL.iter().filter(|code| **code != Code::Render).map(|code| code.name());
    PossibleValuesParser::new(changeable.chain(["warnings"])).map(|word| Codes(Code::meant_by(&word)))
}

impl Test {
    pub(super) fn run(self, session: &mut Session) -> Result<(), Failure> {
        let options = self.cluster.options(session)?;
        let project = ManuallyDrop::new(if self.what == Subject::StandardInput {
            Project::of_objects(session.standard_input()?, options)
        } else {
            Project::open(&self.cluster.path, options)?
        });
        let mut tested = project.test(&TestOptions {
            selection: self.shard.part_of(self.cluster.selection(self.what, self.name.as_deref())),
            schema_folders: self.schemas.clone(),
            levels: self.levels(),
            describe: with_hint,
        })?;
        for cluster in &tested.report.clusters {
            self.cluster.tell_versions(&cluster.name, "", &cluster.test.versions);
        }
        tested.report.lists_every_producer = self.cluster.verbose;
        output::warn_of(&tested.warnings);
        self.cluster.print(&[formats::writer(FORMATS, &self.output)?(&tested.report)])?;
        if tested.report.has_failed() { Err(Failure::silent(1)) } else { Ok(()) }
    }

    fn levels(&self) -> Levels {
        let mut changes = Vec::new();
        for (words, level) in
            [(&self.deny, Level::Deny), (&self.warn, Level::Warn), (&self.allow, Level::Allow)]
        {
            for Codes(codes) in words {
                changes.extend(codes.iter().map(|code| (*code, level)));
            }
        }
        Levels::from_iter(changes)
    }
}
