//! `careen explain`, and the `--explain` flag of `template` and `kustomize`.

use std::mem::ManuallyDrop;

use careen::flux::Kind;
use careen::review::explain::{Explanation, Target};
use careen::{Error, Failures, Project, report};
use clap::{Args, ValueEnum};

use super::cluster::{self, ClusterFlags, Session, Subject};
use super::codes;
use super::output::{self, Failure};

#[derive(Args)]
#[command(
    after_help = "Examples:\n  careen explain Deployment/web .spec.replicas --path clusters/production\n  careen explain unused-value",
    mut_arg("namespace", |arg| arg.help("The object's namespace"))
)]
pub(super) struct Explain {
    /// An object that the repository renders, or the code of a finding. `codes` lists them all
    #[arg(value_name = "KIND/NAME|CODE")]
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
    pub(super) fn run(self, session: &mut Session) -> Result<(), Failure> {
        if !self.object.contains('/') && self.field.is_none() {
            let is_json = matches!(self.output, Form::Json);
            return self.cluster.print(&[codes::explain(&self.object, is_json)?]);
        }
        let mut target = Target::new(&self.object, self.field.as_deref())?;
        let mut selection = self.cluster.selection(Subject::All, None);
        // An object need not lie in the namespace of what renders it.
        target.namespace = selection.namespace.take().map(|namespace| namespace.to_string());

        let project = ManuallyDrop::new(Project::open(&self.cluster.path, self.cluster.options(session)?)?);
        let explained = project.explain(&target, &selection);
        if let Err(Error::Explain { failures, .. }) = &explained {
            tell_of_failures(failures, &target.name);
        }
        self.cluster.print(&[self.output.write(&explained?)])
    }
}

/// Tells of the producers that do not render, since one may have the object called `name`. Of more than a few,
/// only those with a like name are told in full.
fn tell_of_failures(failures: &Failures, name: &str) {
    const MAX_TOLD: usize = 3;
    let mut likely = failures.clone();
    let mut others = 0;
    for cluster in likely.clusters.iter_mut().filter(|cluster| cluster.renders.len() > MAX_TOLD) {
        others += cluster.renders.len();
        let is_alike = |own: &str| {
            own.contains(name)
                || name.split('-').any(|word| word == own)
                || name.starts_with(&format!("{own}-"))
        };
        cluster.renders.retain(|failure| failure.object.as_ref().is_none_or(|key| is_alike(&key.name)));
        others -= cluster.renders.len();
    }
    likely.clusters.retain(|cluster| !cluster.renders.is_empty());
    if let Err(failure) = cluster::check(&likely) {
        failure.print();
    }
    if others > 0 {
        let (noun, verb) = if others == 1 { ("producer", "does") } else { ("producers", "do") };
        let other = if likely.is_empty() { "" } else { "other " };
        output::diagnose(format_args!(
            "note: {others} {other}{noun} {verb} not render, and may have the object; `careen build` says why"
        ));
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
