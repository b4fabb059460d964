//! Runs careen against real servers on loopback, with artifacts that the real tools have pushed.
//!
//! The `lab` is a scratch folder in which programs run with none of the user's settings. `servers`
//! start in it and stop when they are dropped. Each of the `checks` starts those that it needs.

mod checks;
mod lab;
mod servers;

use std::path::PathBuf;
use std::time::Instant;

use self::lab::Lab;
use crate::Result;

type Check<'a> = &'a dyn Fn(&Lab) -> Result<()>;

#[derive(clap::Args)]
pub struct E2e {
    /// The binary to test
    #[arg(long, default_value = "target/release/careen")]
    careen: PathBuf,
    /// Folders to look for helm, kustomize, flux, oras, cosign and the servers in, ahead of PATH
    #[arg(long, value_name = "DIR")]
    tools: Vec<PathBuf>,
    /// A Flux repository's folder, with a careen.toml that maps its OCI charts to folders
    #[arg(long, value_name = "DIR", requires = "entry")]
    fleet: Option<PathBuf>,
    /// The entry folder of that repository's cluster, from --fleet
    #[arg(long, value_name = "DIR")]
    entry: Option<PathBuf>,
    /// Only the checks of these names
    only: Vec<String>,
}

impl E2e {
    pub fn run(self) -> Result<()> {
        let fleet = |lab: &Lab| match self.fleet.as_ref().zip(self.entry.as_ref()) {
            Some((folder, entry)) => checks::fleet(lab, &folder.canonicalize()?, entry),
            None => {
                println!("  not run: there is no --fleet");
                Ok(())
            }
        };
        let all: [(&str, Check); 6] = [
            ("sources", &checks::sources),
            ("commands", &checks::commands),
            ("certificates", &checks::certificates),
            ("cache", &checks::cache),
            ("signatures", &checks::signatures),
            ("fleet", &fleet),
        ];
        if let Some(unknown) = self.only.iter().find(|only| all.iter().all(|(name, _)| name != only)) {
            return Err(format!("no check is called {unknown}").into());
        }
        for (name, check) in all {
            if self.only.is_empty() || self.only.iter().any(|only| only == name) {
                println!("{name}");
                let started = Instant::now();
                check(&Lab::new(&self.careen, &self.tools)?)?;
                println!("  done in {:.0?}", started.elapsed());
            }
        }
        Ok(())
    }
}
