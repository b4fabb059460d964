//! `careen explain`, and the `--explain` flag of `template` and `kustomize`.

use std::mem::ManuallyDrop;

use careen::flux::{Kind, Selection};
use careen::review::explain::{Error, Explanation, Target, Tracer};
use careen::{Cluster, report};
use clap::{Args, ValueEnum};

use super::cluster::{CRD, ClusterFlags, Run, Subject};
use super::output::{self, Failure};

#[derive(Args)]
#[command(
    after_help = "Example:\n  careen explain Deployment/web .spec.replicas --path clusters/production",
    mut_arg("namespace", |arg| arg.help("The object's namespace"))
)]
pub(super) struct Explain {
    /// An object that the repository renders
    #[arg(value_name = "KIND/NAME")]
    object: String,

    /// A field, such as .spec.ports[0].port. For a map or a list, each line is shown beside its origin
    #[arg(value_name = "PATH")]
    field: Option<String>,

    /// The format to print in
    #[arg(short, long, value_enum, default_value_t = Form::Text, value_name = "FORMAT")]
    output: Form,

    #[command(flatten)]
    cluster: ClusterFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Form {
    Text,
    Json,
}

impl Form {
    fn write(self, explanation: &Explanation) -> String {
        match self {
            Self::Text => report::explain::text(explanation),
            Self::Json => report::explain::json(explanation),
        }
    }
}

impl Explain {
    pub(super) fn run(self) -> Result<(), Failure> {
        let mut target = Target::new(&self.object, self.field.as_deref())?;
        let selection = self.cluster.selection(Subject::All, None);
        // An object need not lie in the namespace of what renders it.
        target.namespace = selection.namespace.as_ref().map(ToString::to_string);
        let selection = Selection { namespace: None, ..selection };

        let mut settings = self.cluster.settings()?;
        settings.charts.skip_crds = !target.kind.eq_ignore_ascii_case(CRD);
        let run = Run::new(&self.cluster, settings)?;
        let clusters = run.checkout.clusters(&run.repository)?;
        let [Cluster { entry, .. }] = &clusters[..] else {
            let listed = Vec::from_iter(clusters.into_iter().map(|cluster| cluster.entry)).join(", ");
            return Err(Failure::new(format_args!("choose one cluster with --path: {listed}")));
        };
        let cluster = run.renderer.settle(&run.repository, entry, &selection);
        let cluster = ManuallyDrop::new(
            cluster.map_err(|cause| Failure::new(run.renderer.secrets().mask(&cause.to_string())))?,
        );
        match Tracer::new(&cluster).explain(&target) {
            Ok(explanation) => run.print(self.output.write(&explanation).as_bytes()),
            Err(error) => {
                if matches!(error, Error::NoObject { .. }) {
                    // What failed to render may be what has it.
                    run.check([(None, &cluster.build())].into_iter())
                        .unwrap_or_else(|failure| _ = failure.exit());
                }
                Err(error.into())
            }
        }
    }
}

#[derive(Args)]
pub(super) struct ExplainFlags {
    /// In place of the objects, print where a field, or each line of an object, came from
    #[arg(long, value_name = "KIND/NAME[:PATH]")]
    explain: Option<String>,

    /// The format of --explain
    #[arg(long, value_enum, default_value_t = Form::Text, value_name = "FORMAT", requires = "explain")]
    explain_format: Form,
}

impl ExplainFlags {
    pub(super) fn target(&self) -> Result<Option<Target>, Failure> {
        let Some(text) = &self.explain else { return Ok(None) };
        Ok(Some(Target::parse(text)?.with_short_names(Kind::ALL)))
    }

    pub(super) fn print(&self, explanation: &Explanation) -> Result<(), Failure> {
        output::print(self.explain_format.write(explanation).as_bytes())
    }
}
