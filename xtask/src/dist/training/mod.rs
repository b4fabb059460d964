//! The runs from which the compiler learns what is hot, for profile-guided optimisation.
//!
//! Every input is the project's own. Code that no run reaches is optimised for size, so each command gets a turn.

mod inputs;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::system::{copy_folder, output, root};
use crate::{Result, differential, registry};

/// How many generated cases of each differential suite are run.
const GENERATED_CASES: u64 = 150;

const REVIEWS: [&str; 6] = [
    "build all",
    "build all -o json",
    "get images",
    "test all",
    "diff all --base main",
    "diff all --base main -o markdown",
];

struct Trainer<'a> {
    program: &'a Path,
    profiles: &'a Path,
    home: &'a Path,
}

/// Runs the instrumented `program`, which leaves its counts in the folder `profiles`.
pub(super) fn train(program: &Path, profiles: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let trainer = Trainer { program, profiles, home: scratch.path() };
    inputs::chart(&scratch.path().join("small"), 2)?;
    inputs::chart(&scratch.path().join("large"), 30)?;
    trainer.charts_and_overlays()?;
    trainer.repositories()?;
    differential::for_each_generated(GENERATED_CASES, |folder, arguments| {
        // Some of them are wrong on purpose.
        trainer.careen(folder).args(arguments).stdout(Stdio::null()).stderr(Stdio::null()).status()?;
        Ok(())
    })
}

impl Trainer<'_> {
    fn careen(&self, folder: &Path) -> Command {
        let mut careen = Command::new(self.program);
        careen.current_dir(folder).stdin(Stdio::null()).env("CAREEN_CACHE_DIR", self.home.join("cache"));
        // `%m` makes the runs add to one file.
        careen.env("LLVM_PROFILE_FILE", self.profiles.join("%m.profraw"));
        careen
    }

    fn run(&self, folder: &Path, line: &str) -> Result<String> {
        output(self.careen(folder).args(line.split(' ')))
    }

    fn charts_and_overlays(&self) -> Result<()> {
        let home = self.home;
        let objects = self.run(home, "template platform large")?;
        let mut listing = "resources:\n- definition.yaml\n".to_owned();
        inputs::write(&home.join("base/definition.yaml"), &inputs::definition()?)?;
        for (number, object) in objects.split("---\n").skip(1).enumerate() {
            inputs::write(&home.join(format!("base/{number}.yaml")), object)?;
            listing += &format!("- {number}.yaml\n");
        }
        inputs::write(&home.join("base/kustomization.yaml"), &listing)?;
        inputs::copy_own("overlay", &home.join("overlay"))?;
        for _ in 0..12 {
            self.run(home, "template platform small --set defaults.tag=new")?;
            self.run(home, "template platform large --include-crds --namespace shop")?;
            self.run(home, "kustomize overlay")?;
            self.run(home, "kustomize base")?;
        }
        self.run(home, "template platform small --set global.certificate=true")?;
        self.run(home, "values show large --origins")?;
        Ok(())
    }

    fn repositories(&self) -> Result<()> {
        let charts = BTreeMap::from(["small", "large"].map(|name| (name.to_owned(), self.home.join(name))));
        let registry = registry::serve(charts, Duration::ZERO);
        let fleet = self.home.join("fleet");
        inputs::fleet(&fleet, &registry.address.to_string())?;
        commit_and_edit(
            &fleet,
            &format!("apps/app{}/release.yaml", inputs::APPS - 1),
            "tag: old",
            "tag: new",
        )?;
        for review in REVIEWS {
            // Once with an empty cache, and then twice with a warm one.
            for _ in 0..3 {
                self.run(&fleet, &format!("{review} --path cluster"))?;
            }
            fs::remove_dir_all(self.home.join("cache"))?;
        }
        self.run(&fleet, "explain Deployment/app1-platform-part0 --path cluster")?;

        let examples = self.home.join("examples");
        copy_folder(&root().join("examples"), &examples)?;
        commit_and_edit(&examples, "argocd/environments/production.yaml", "1.4.2", "1.4.3")?;
        for review in REVIEWS {
            self.run(&examples, review)?;
            self.run(&examples.join("argocd"), review)?;
        }
        Ok(())
    }
}

fn commit_and_edit(folder: &Path, file: &str, old: &str, new: &str) -> Result<()> {
    crate::system::commit_all(folder)?;
    output(Command::new("git").current_dir(folder).args([
        "remote",
        "add",
        "origin",
        "https://example.com/fleet",
    ]))?;
    let file = folder.join(file);
    inputs::write(&file, &fs::read_to_string(&file)?.replace(old, new))
}
