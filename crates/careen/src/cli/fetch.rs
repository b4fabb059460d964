//! `careen fetch`: fills the cache. Only rendering shows which sources a repository has, so it renders.

use std::mem::ManuallyDrop;

use careen::{Namespaces, Project};

use super::cluster::{self, ClusterFlags, Session, Subject, WithoutBaseFlag};
use super::output::{self, Failure};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  careen fetch && careen build --offline")]
pub(super) struct Fetch {
    #[command(flatten)]
    cluster: ClusterFlags,
}

impl Fetch {
    pub(super) fn run(self, session: &mut Session) -> Result<(), Failure> {
        let flags = &self.cluster;
        let folder = flags.fetching.cache.required()?;
        let options = flags.options_without_network(session, WithoutBaseFlag::Nothing)?;
        let network = flags.network(&options);
        let project = ManuallyDrop::new(Project::open(&flags.path, flags.with_network(options, &network))?);
        let built = ManuallyDrop::new(
            project.build_each(&flags.selection(Subject::All, None), Namespaces::AsWritten, |_| ())?.built,
        );
        for cluster in &built.clusters {
            self.cluster.tell_versions(&cluster.name, "", &cluster.build.versions);
        }
        output::warn_of(&built.warnings);
        cluster::check(&built.failures)?;

        let unwritable = |error| Failure::new(format_args!("cannot write to {}: {error}", folder.display()));
        let count = network.cached().map_err(unwritable)?;
        let sources = if count == 1 { "source is" } else { "sources are" };
        output::diagnose(format_args!("{count} {sources} in {}", folder.display()));
        Ok(())
    }
}
