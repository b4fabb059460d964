//! `careen diff`: what a change does to the cluster.

use std::collections::BTreeSet;
use std::io::IsTerminal;

use careen::flux::Depth;
use careen::report::diff::{ClusterDiff, FORMATS, Report, Style};
use careen::review::diff::{Diff, Noise, Options};
use careen::yaml::{self, Value, json};
use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser};

use super::cluster::{CRD, ClusterFlags, Compared, Kept, KindFlags, Run, ShardFlag, Subject};
use super::formats;
use super::output::{self, Failure};

#[derive(Args)]
#[command(after_help = "Examples:
  careen diff
  careen diff --base origin/main -o markdown")]
pub(super) struct DiffCommand {
    /// Whose output to compare, or `images` for the images that are new
    #[arg(default_value = "all", value_parser = Subject::parser(true))]
    what: Subject,

    /// Only the Kustomization or HelmRelease of this name
    name: Option<String>,

    /// The format to print in [default: human, or name for images]
    #[arg(short, long, value_name = "FORMAT", value_parser = format_names())]
    output: Option<String>,

    /// Unchanged lines around a change
    #[arg(short, long, default_value_t = 3, value_name = "N")]
    unified: usize,

    /// Cut the text to this size, naming what is left out; 0 is no limit [default: 65536 for markdown]
    #[arg(long, value_name = "N")]
    limit_bytes: Option<usize>,

    /// Labels and annotations to hide; a final `/` makes a prefix, and '' ignores none
    #[arg(long, value_delimiter = ',', default_values = Noise::DEFAULT_ATTRIBUTES, value_name = "KEY")]
    strip_attr: Vec<String>,

    /// Fields to hide
    #[arg(long, value_delimiter = ',', value_name = "A.B.C")]
    strip_field: Vec<String>,

    /// Show the data of Secrets, and decrypted or supplied text
    #[arg(long)]
    show_secrets: bool,

    /// With `images`, also list those that are no longer used
    #[arg(long)]
    include_removed: bool,

    /// Exit 2 if anything changes
    #[arg(long)]
    exit_code: bool,

    /// Compare again on each save
    #[arg(long)]
    watch: bool,

    #[command(flatten)]
    kinds: KindFlags,

    #[command(flatten)]
    shard: ShardFlag,

    #[command(flatten)]
    pub cluster: ClusterFlags,
}

fn format_names() -> PossibleValuesParser {
    let of_images = PossibleValue::new("name").help("For `images`: one a line");
    let of_flux_local = PossibleValue::new("object").hide(true);
    PossibleValuesParser::new(formats::offered(FORMATS).chain([of_images, of_flux_local]))
}

impl DiffCommand {
    pub(super) fn run(self) -> Result<(), Failure> {
        if self.watch { super::watch::watch(self) } else { self.once(&self.start(None)?) }
    }

    pub(super) fn start(&self, kept: Option<&Kept>) -> Result<Run, Failure> {
        let mut settings = self.cluster.settings()?;
        settings.shows_secrets = self.show_secrets;
        settings.charts.skip_crds = self.what == Subject::Images || !self.kinds.shows(CRD, false);
        Ok(Run::against_baseline(&self.cluster, settings, kept)?.in_shard(&self.shard))
    }

    pub(super) fn once(&self, run: &Run) -> Result<(), Failure> {
        let depth = if self.what == Subject::Images { Depth::Renders } else { Depth::Plan };
        let compared = run.compare(&self.cluster.selection(self.what, self.name.as_deref()), depth)?;
        let noise = Noise { attributes: self.strip_attr.clone(), fields: self.strip_field.clone() };
        let secrets = (!self.show_secrets).then(|| run.renderer.secrets());
        let options = Options { noise: &noise, shows_kind: &|kind| self.kinds.shows(kind, false), secrets };
        let of_cluster = |Compared { cluster, status, comparison, sides, shard, .. }: &Compared| {
            let mut diff = Diff::of(comparison, options);
            sides
                .iter()
                .filter(|_| self.what != Subject::Images)
                .for_each(|sides| diff.trace(comparison, sides));
            ClusterDiff { name: cluster.clone(), status: *status, diff: diff.in_shard(*shard) }
        };
        let report = Report { clusters: compared.iter().map(of_cluster).collect(), notes: run.notes() };

        let (text, has_changes) = if self.what == Subject::Images {
            let images = self.images(&report);
            (self.image_list(&images), !images.is_empty())
        } else {
            (self.written(&report)?, report.clusters.iter().any(|cluster| !cluster.diff.changes.is_empty()))
        };
        run.print(text.as_bytes())?;
        report.all_notes().iter().for_each(|note| output::diagnose(format_args!("note: {note}")));
        // A terminal that shows the report has the summary in its first line.
        let is_in_view =
            !text.is_empty() && self.cluster.output_file.is_none() && std::io::stdout().is_terminal();
        let is_eventful = report
            .clusters
            .iter()
            .any(|cluster| cluster.diff.hidden > 0 || !cluster.diff.failures.is_empty());
        if self.what != Subject::Images
            && (self.output.as_deref() != Some("brief") || (self.watch && text.is_empty()))
            && !is_in_view
            && (has_changes || is_eventful || self.watch || std::io::stderr().is_terminal())
        {
            output::diagnose(report.summary());
        }
        if report.has_failed() {
            let errors = compared
                .iter()
                .zip(&report.clusters)
                .flat_map(|(each, cluster)| run.new_failures(each, &cluster.diff));
            return Err(Failure::formatted(Vec::from_iter(errors).join("\n\n")));
        }
        if has_changes && self.exit_code { Err(Failure::silent(2)) } else { Ok(()) }
    }

    fn written(&self, report: &Report) -> Result<String, Failure> {
        let name = self.output.as_deref().filter(|name| *name != "object").unwrap_or("human");
        let limit_bytes = self.limit_bytes.map(|limit| if limit == 0 { usize::MAX } else { limit });
        let colour = self.cluster.output_file.is_none()
            && anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never;
        Ok(formats::writer(FORMATS, name)?(report, Style { context: self.unified, limit_bytes, colour }))
    }

    fn images<'r>(&self, report: &'r Report) -> BTreeSet<&'r str> {
        let diffs = report.clusters.iter().map(|cluster| &cluster.diff);
        let images = diffs.flat_map(|diff| {
            diff.added_images.iter().chain(diff.removed_images.iter().filter(|_| self.include_removed))
        });
        images.map(|image| image.as_str()).collect()
    }

    fn image_list(&self, images: &BTreeSet<&str>) -> String {
        let list: Value = images.iter().copied().map(Value::from).collect();
        match self.output.as_deref() {
            // On one line, because workflows put it into a step's output.
            Some("json") => json::to_string(&list, json::Format::GO) + "\n",
            Some("yaml") => yaml::to_yaml(&list),
            _ => images.iter().map(|image| format!("{image}\n")).collect(),
        }
    }
}
