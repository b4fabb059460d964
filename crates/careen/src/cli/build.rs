//! `careen build`: the objects that Flux or Argo CD will apply.

use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::time::SystemTime;

use careen::yaml::json::{self, Format};
use careen::yaml::{self, Value};
use careen::{Built, ClusterBuild, KindFilter, Project};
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
        let built = ManuallyDrop::new(if self.with_namespaces || self.output_dir.is_some() {
            project.build_with_namespaces(&selection)?
        } else {
            project.build(&selection)?
        });

        for cluster in &built.clusters {
            self.cluster.tell_versions(&cluster.name, "", &cluster.build.versions);
        }
        output::warn_of(&built.warnings);
        // A partial result looks like deletions.
        if built.failures.is_empty() || self.keep_going {
            self.note_left_out(&built);
            self.kinds.warn_of_typos(built.objects().map(|object| kind_of(&object.value)));
            self.write(&built, &kinds)?;
        }
        cluster::check(&built.failures)
    }

    fn write(&self, built: &Built, kinds: &KindFilter) -> Result<(), Failure> {
        if let Some(folder) = &self.output_dir {
            let stale = if built.failures.is_empty() { Stale::Removed } else { Stale::Kept };
            return output_dir::write(folder, &built.files(kinds), stale);
        }
        self.cluster.print(&built.on_threads(|| match self.output {
            Form::Yaml => as_yaml(&built.clusters, kinds),
            Form::Json => as_json(&built.clusters, kinds),
        }))
    }

    fn note_left_out(&self, built: &Built) {
        for kind in self.kinds.skipped_by_switch(Usually::Skipped) {
            let mut count = built.objects().filter(|object| kind_of(&object.value) == kind).count();
            if kind == CRD {
                count += unread_crds(built);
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

fn unread_crds(built: &Built) -> usize {
    let producers = built.clusters.iter().flat_map(|cluster| &cluster.build.producers);
    producers.flat_map(|producer| &producer.output).map(|output| output.unread_crds).sum()
}

fn shown<'b>(cluster: &'b ClusterBuild, kinds: &KindFilter) -> Vec<&'b Value> {
    let objects = cluster.build.objects().map(|object| &object.value);
    objects.filter(|object| kinds.shows(kind_of(object))).collect()
}

fn as_yaml(clusters: &[ClusterBuild], kinds: &KindFilter) -> Vec<String> {
    let mut pieces = Vec::new();
    for cluster in clusters {
        if let Some(name) = &cluster.name {
            pieces.push(format!("# Cluster: {}\n", name.escape_debug()));
        }
        pieces.extend(written(&shown(cluster, kinds), |text, object| {
            text.push_str("---\n");
            yaml::write_yaml(text, object);
        }));
    }
    pieces
}

fn as_json(clusters: &[ClusterBuild], kinds: &KindFilter) -> Vec<String> {
    if let [only @ ClusterBuild { name: None, .. }] = clusters {
        let mut pieces = written(&shown(only, kinds), |text, object| {
            text.push_str(",\n  ");
            json::write_at(text, object, Format::INDENTED, 1);
        });
        let Some(first) = pieces.first_mut() else { return vec!["[]\n".to_owned()] };
        first.replace_range(..1, "[");
        pieces.push("\n]\n".to_owned());
        return pieces;
    }
    let mut records = Vec::new();
    for cluster in clusters {
        let objects = shown(cluster, kinds).into_iter().cloned().collect();
        records.push(record([
            ("cluster", cluster.name.clone().unwrap_or_default().into()),
            ("objects", objects),
        ]));
    }
    vec![json::to_string(&records.into(), Format::INDENTED) + "\n"]
}

/// The objects' text, in pieces that were written side by side.
fn written(objects: &[&Value], write: impl Fn(&mut String, &Value) + Sync) -> Vec<String> {
    let piece = |objects: &[&Value]| {
        let mut text = String::new();
        for object in objects {
            write(&mut text, object);
        }
        text
    };
    objects.par_chunks(32).map(piece).collect()
}
