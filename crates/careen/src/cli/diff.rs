//! `careen diff`: what a change does to the cluster.

use std::collections::BTreeSet;
use std::io::IsTerminal;
use std::mem::ManuallyDrop;

use careen::flux::FluxVersion;
use careen::helm::{HelmVersion, KubeVersion};
use careen::report::diff::{FORMATS, Report, Style, prints_causes};
use careen::review::diff::{DataKind, HazardKind, Noise};
use careen::yaml::{self, Value, json};
use careen::{DiffOptions, Diffed, Options, Project};
use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser};

use super::cluster::{self, ClusterFlags, KindFlags, Session, ShardFlag, Subject, Usually, WithoutBaseFlag};
use super::formats;
use super::output::{self, Failure};

#[derive(Args)]
#[command(
    after_help = "Examples:
  careen diff                                 # what does my branch change?
  careen diff --base origin/main -o markdown  # as a comment for a pull request
  careen diff --deny hazards                  # fail on data loss or a major version
  careen diff --path charts/web -f apps/production/values.yaml",
    mut_arg("base", |arg| arg.help("The git revision to compare with [default: the merge base with the default branch]"))
)]
pub(super) struct DiffCommand {
    /// What to compare; `images` lists new images
    #[arg(default_value = "all", value_parser = Subject::parser(&[Subject::Images]))]
    what: Subject,

    /// Only the Kustomization, HelmRelease or Application so named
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

    /// Hide these fields
    #[arg(long, value_delimiter = ',', value_name = "A.B.C")]
    strip_field: Vec<String>,

    /// Do not mask secrets
    #[arg(long)]
    show_secrets: bool,

    /// With `images`, also list those that are no longer used
    #[arg(long)]
    include_removed: bool,

    /// Exit 2 if anything changes
    #[arg(long)]
    exit_code: bool,

    /// Exit 1 on these hazards; `hazards` means all
    #[arg(long, value_delimiter = ',', value_name = "CODE", value_parser = hazard_codes())]
    deny: Vec<String>,

    /// More kinds whose loss is a hazard, such as Database.example.com
    #[arg(long, value_delimiter = ',', value_name = "KIND.GROUP")]
    holds_data: Vec<DataKind>,

    /// Compare again on each save
    #[arg(long)]
    watch: bool,

    /// The base's Kubernetes version, to see what an upgrade changes
    #[arg(long, value_name = "VERSION", value_parser = cluster::kube_version)]
    base_kube_version: Option<KubeVersion>,

    /// The base's Flux version, to see what an upgrade changes
    #[arg(long, value_name = "VERSION")]
    base_flux_version: Option<FluxVersion>,

    /// The base's Argo CD version, to see what an upgrade changes
    #[arg(long, value_name = "VERSION")]
    base_argo_version: Option<careen::argo::ArgoVersion>,

    /// The base's Helm version, to see what an upgrade changes
    #[arg(long, value_name = "VERSION")]
    base_helm_version: Option<HelmVersion>,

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

/// What `--deny` takes for every sort of hazard.
const ALL_HAZARDS: &str = "hazards";

fn hazard_codes() -> PossibleValuesParser {
    PossibleValuesParser::new(HazardKind::ALL.map(HazardKind::code).into_iter().chain([ALL_HAZARDS]))
}

impl DiffCommand {
    pub(super) fn run(self, session: &mut Session) -> Result<(), Failure> {
        if self.watch {
            return super::watch::watch(self, session);
        }
        let options = self.options_without_network(session)?;
        let network = self.cluster.network(&options);
        let options = self.cluster.with_network(options, &network);
        let project = ManuallyDrop::new(Project::open(&self.cluster.path, options)?);
        self.print(&ManuallyDrop::new(project.diff(&self.diff_options())?))
    }

    pub(super) fn options_without_network(&self, session: &mut Session) -> Result<Options, Failure> {
        let mut options = self.cluster.options_without_network(session, WithoutBaseFlag::MergeBase)?;
        options.settings.shows_secrets = self.show_secrets;
        options.settings.base.kube_version = self.base_kube_version.clone();
        options.settings.base.helm_version = self.base_helm_version.clone();
        options.flux.base_version = self.base_flux_version;
        options.argo.base_version = self.base_argo_version;
        Ok(options)
    }

    pub(super) fn diff_options(&self) -> DiffOptions {
        DiffOptions {
            selection: self.shard.part_of(self.cluster.selection(self.what, self.name.as_deref())),
            noise: Noise { attributes: self.strip_attr.clone(), fields: self.strip_field.clone() },
            kinds: self.kinds.filter(Usually::Shown),
            // A gate needs the plan, whatever is printed.
            only_images: self.what == Subject::Images && self.deny.is_empty(),
            holds_data: self.holds_data.clone(),
            finds_unreached_edits: matches!(self.output.as_deref(), Some("markdown" | "html")),
            finds_causes: self.what != Subject::Images && prints_causes(self.format_name()),
        }
    }

    /// Prints the result, and gives the exit status.
    pub(super) fn print(&self, Diffed { report, failures, warnings }: &Diffed) -> Result<(), Failure> {
        for cluster in &report.clusters {
            if cluster.diff.base_versions != cluster.diff.versions {
                self.cluster.tell_versions(&cluster.name, "the base has ", &cluster.diff.base_versions);
            }
            self.cluster.tell_versions(&cluster.name, "", &cluster.diff.versions);
        }
        output::warn_of(warnings);
        let text;
        let has_changes;
        if self.what == Subject::Images {
            let images = self.images(report);
            text = self.image_list(&images);
            has_changes = !images.is_empty();
        } else {
            text = self.written(report)?;
            has_changes = report.clusters.iter().any(|cluster| !cluster.diff.changes.is_empty());
        }
        self.cluster.print(std::slice::from_ref(&text))?;
        for note in report.all_notes() {
            output::diagnose(format_args!("note: {note}"));
        }
        if self.needs_summary(report, &text) {
            output::diagnose(report.summary());
        }
        cluster::check(failures)?;
        self.check_hazards(report)?;
        if has_changes && self.exit_code { Err(Failure::silent(2)) } else { Ok(()) }
    }

    /// Fails if the report has a hazard that `--deny` names.
    fn check_hazards(&self, report: &Report) -> Result<(), Failure> {
        let is_denied =
            |kind: &HazardKind| self.deny.iter().any(|code| code == ALL_HAZARDS || code == kind.code());
        let found = report.hazard_kinds();
        let codes = Vec::from_iter(found.into_iter().filter(is_denied).map(HazardKind::code));
        if codes.is_empty() {
            return Ok(());
        }
        Err(Failure::new(format_args!("the change has hazards that --deny names: {}", codes.join(", "))))
    }

    /// Whether the summary goes to standard error, after `text` has been printed.
    fn needs_summary(&self, report: &Report, text: &str) -> bool {
        if self.what == Subject::Images {
            return false;
        }
        if self.watch && text.is_empty() {
            return true;
        }
        // A terminal that shows the report has the summary in its first line.
        let is_in_view =
            !text.is_empty() && self.cluster.output_file.is_none() && std::io::stdout().is_terminal();
        if is_in_view || self.output.as_deref() == Some("brief") {
            return false;
        }
        let mut diffs = report.clusters.iter().map(|cluster| &cluster.diff);
        let is_eventful =
            diffs.any(|diff| !diff.changes.is_empty() || diff.hidden > 0 || !diff.failures.is_empty());
        is_eventful || self.watch || std::io::stderr().is_terminal()
    }

    fn format_name(&self) -> &str {
        self.output.as_deref().filter(|name| *name != "object").unwrap_or("human")
    }

    fn written(&self, report: &Report) -> Result<String, Failure> {
        let limit_bytes = self.limit_bytes.map(|limit| if limit == 0 { usize::MAX } else { limit });
        let colour = self.cluster.output_file.is_none()
            && anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never;
        Ok(formats::writer(FORMATS, self.format_name())?(
            report,
            Style { context: self.unified, limit_bytes, colour },
        ))
    }

    fn images<'r>(&self, report: &'r Report) -> BTreeSet<&'r str> {
        let mut images = BTreeSet::new();
        for cluster in &report.clusters {
            images.extend(cluster.diff.added_images.iter().map(|image| image.as_str()));
            if self.include_removed {
                images.extend(cluster.diff.removed_images.iter().map(|image| image.as_str()));
            }
        }
        images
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
