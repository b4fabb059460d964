//! `careen build`: the objects that Flux or Argo CD will apply.

use std::collections::BTreeMap;
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::time::SystemTime;

use careen::yaml::json::{self, Format};
use careen::yaml::{self, Text, Value};
use careen::{Built, ClusterBuild, KindFilter, Namespaces, Project, Reduced};
use careen_report::counted;
use clap::{Args, ValueEnum};
use rayon::prelude::*;

use super::cluster::{self, CRD, ClusterFlags, KindFlags, Session, ShardFlag, Subject, Usually};
use super::formats::record;
use super::output::{self, Failure};
use super::output_dir::{self, Stale};

/// The seed for --output-dir, where none is given.
const FIXED_SEED: [u8; 32] = [0; 32];

#[derive(Args)]
#[command(after_help = "Examples:
  careen build
  careen build hr web --path clusters/production
  careen build --output-dir ../rendered
  careen build --path charts/web --set replicas=2")]
pub(super) struct Build {
    /// Whose objects to print
    #[arg(default_value = "all", value_parser = Subject::parser(&[]))]
    what: Subject,

    /// Only the Kustomization, HelmRelease or Application so named
    name: Option<String>,

    /// The format to print in
    #[arg(short, long, value_enum, default_value_t = Form::Yaml, value_name = "FORMAT")]
    output: Form,

    /// Print what did render even if something failed. The exit status is still 1
    #[arg(long)]
    keep_going: bool,

    /// Put each object in the namespace that it lands in, as policy engines need
    #[arg(long)]
    with_namespaces: bool,

    /// Write each object to DIR/CLUSTER/NAMESPACE/KIND-NAME.yaml, and remove stale files. Implies --with-namespaces
    #[arg(long, value_name = "DIR", conflicts_with = "output_file")]
    output_dir: Option<PathBuf>,

    #[command(flatten)]
    kinds: KindFlags,

    #[command(flatten)]
    shard: ShardFlag,

    #[command(flatten)]
    cluster: ClusterFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Form {
    Yaml,
    Json,
}

impl Build {
    pub(super) fn run(self, session: &mut Session) -> Result<(), Failure> {
        let kinds = self.kinds.filter(Usually::Skipped);
        let mut options = self.cluster.options(session)?;
        options.settings.shows_secrets = true;
        options.settings.charts.skip_crds = !kinds.shows(CRD);
        if self.output_dir.is_some() {
            if matches!(self.output, Form::Json) {
                return Err(Failure::new("--output-dir writes YAML, so leave out `-o json`"));
            }
            // Secrets must not get passwords that anyone can work out, unless the user asks for that.
            if !kinds.shows("Secret") {
                options.settings.seed.get_or_insert(FIXED_SEED);
            }
            options.settings.now = options.settings.seed.map(|_| SystemTime::UNIX_EPOCH);
        }
        let selection = self.shard.part_of(self.cluster.selection(self.what, self.name.as_deref()));
        let project = ManuallyDrop::new(Project::open(&self.cluster.path, options)?);
        let Reduced { built, clusters } = if self.output_dir.is_some() {
            let built = project.build_with_namespaces(&selection)?;
            Reduced { clusters: built.clusters.iter().map(Printout::without_text).collect(), built }
        } else {
            let namespaces = if self.with_namespaces { Namespaces::FilledIn } else { Namespaces::AsWritten };
            project.build_each(&selection, namespaces, |cluster| Printout {
                pieces: text_of(cluster, self.output, &kinds),
                ..Printout::without_text(cluster)
            })?
        };
        let built = ManuallyDrop::new(built);

        for cluster in &built.clusters {
            self.cluster.tell_versions(&cluster.name, "", &cluster.build.versions);
        }
        output::warn_of(&built.warnings);
        // A partial result looks like deletions.
        if built.failures.is_empty() || self.keep_going {
            self.note_left_out(&clusters);
            self.kinds
                .warn_of_typos(clusters.iter().flat_map(|cluster| cluster.kinds.keys()).map(Text::as_str));
            self.write(&built, clusters, &kinds)?;
        }
        cluster::check(&built.failures)
    }

    fn write(&self, built: &Built, clusters: Vec<Printout>, kinds: &KindFilter) -> Result<(), Failure> {
        if let Some(folder) = &self.output_dir {
            let stale = if built.failures.is_empty() { Stale::Removed } else { Stale::Kept };
            return output_dir::write(folder, &built.files(kinds), stale);
        }
        let mut pieces = Vec::from_iter(clusters.into_iter().flat_map(|cluster| cluster.pieces));
        if matches!(self.output, Form::Json) {
            enclose_items(&mut pieces);
        }
        self.cluster.print(&ManuallyDrop::new(pieces))
    }

    fn note_left_out(&self, clusters: &[Printout]) {
        for kind in self.kinds.skipped_by_switch(Usually::Skipped) {
            let mut count: usize = clusters.iter().filter_map(|cluster| cluster.kinds.get(kind)).sum();
            if kind == CRD {
                count += clusters.iter().map(|cluster| cluster.unread_crds).sum::<usize>();
            }
            if count > 0 {
                let flag = if kind == CRD { "--skip-crds" } else { "--skip-secrets" };
                output::diagnose(format_args!(
                    "note: left out {}; add `{flag}=false` to see them",
                    counted(count, kind)
                ));
            }
        }
    }
}

fn kind_of(object: &Value) -> &str {
    object["kind"].as_str().unwrap_or_default()
}

/// What is kept of one cluster until all have rendered. Its text takes far less memory than its objects.
#[derive(Default)]
struct Printout {
    pieces: Vec<String>,
    /// How many objects it has of each kind.
    kinds: BTreeMap<Text, usize>,
    /// The CRDs of charts that were left out without being read.
    unread_crds: usize,
}

impl Printout {
    fn without_text(cluster: &ClusterBuild) -> Self {
        let mut printout = Self::default();
        for output in cluster.build.producers.iter().flat_map(|producer| &producer.output) {
            printout.unread_crds += output.unread_crds;
            for object in &output.objects {
                *printout.kinds.entry(kind_of(&object.value).into()).or_default() += 1;
            }
        }
        printout
    }
}

/// The text of `cluster`, in pieces. In JSON they are items of a list.
fn text_of(cluster: &ClusterBuild, form: Form, kinds: &KindFilter) -> Vec<String> {
    let objects = cluster.build.objects().map(|object| &object.value);
    let shown = Vec::from_iter(objects.filter(|object| kinds.shows(kind_of(object))));
    match (form, &cluster.name) {
        (Form::Yaml, name) => {
            let mut pieces =
                Vec::from_iter(name.iter().map(|name| format!("# Cluster: {}\n", name.escape_debug())));
            pieces.extend(written(&shown, |text, object| {
                text.push_str("---\n");
                yaml::write_yaml(text, object);
            }));
            pieces
        }
        (Form::Json, None) => written(&shown, write_item),
        (Form::Json, Some(name)) => {
            let objects = shown.into_iter().cloned().collect();
            written(&[&record([("cluster", name.as_str().into()), ("objects", objects)])], write_item)
        }
    }
}

/// Makes a whole JSON list of what [`write_item`] has written.
fn enclose_items(pieces: &mut Vec<String>) {
    let Some(first) = pieces.first_mut() else { return pieces.push("[]\n".to_owned()) };
    first.replace_range(..1, "[");
    pieces.push("\n]\n".to_owned());
}

/// Writes `item` as one of a JSON list, after a comma.
fn write_item(text: &mut String, item: &Value) {
    text.push_str(",\n  ");
    json::write_at(text, item, Format::INDENTED, 1);
}

/// The objects' text, in pieces that were written side by side.
fn written(objects: &[&Value], write: impl Fn(&mut String, &Value) + Sync) -> Vec<String> {
    let piece = |objects: &[&Value]| {
        let mut text = String::new();
        for object in objects {
            write(&mut text, object);
        }
        text.shrink_to_fit();
        text
    };
    objects.par_chunks(32).map(piece).collect()
}
