//! The release archive: the program, its completions, man pages and schema, and all licences.

mod build;
mod notices;
mod profile;
mod training;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};

use self::build::Build;
use crate::Result;
use crate::system::{copy_folder, output, root};

pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Each shell, and the name under which it looks for a completion script.
const COMPLETIONS: [(&str, &str); 5] = [
    ("bash", "careen.bash"),
    ("elvish", "careen.elv"),
    ("fish", "careen.fish"),
    ("powershell", "_careen.ps1"),
    ("zsh", "_careen"),
];

#[derive(clap::Args)]
pub(crate) struct Dist {
    /// A program that is already built [default: make a release build]
    #[arg(long, value_name = "FILE")]
    careen: Option<PathBuf>,

    /// Make the wheel too, with maturin
    #[arg(long, conflicts_with = "careen")]
    wheel: bool,

    /// Build once, with no profile-guided optimisation
    #[arg(long, conflicts_with = "careen")]
    no_profile: bool,

    /// The platform, as rustc names it [default: this machine's]
    #[arg(long, value_name = "TUPLE")]
    target: Option<String>,

    /// What runs a program for that platform here, such as qemu-aarch64 or wine
    #[arg(long, value_name = "PROGRAM")]
    emulator: Option<PathBuf>,

    /// Where to put the archive and its checksum
    #[arg(long, default_value = "target/dist", value_name = "DIR")]
    out: PathBuf,
}

impl Dist {
    pub(crate) fn run(self) -> Result<()> {
        let target = self.target.clone().map_or_else(host, Ok)?;
        let build = self.build(&target)?;
        let program = self.careen.clone().map_or_else(|| build.program(), Ok)?;
        let (name, scratch) = (format!("careen-{VERSION}-{target}"), tempfile::tempdir()?);
        let (staged, archive) = (scratch.path().join("staged"), self.out.join(archive_name(&target)));
        self.stage(&program, &target, &staged)?;

        fs::create_dir_all(&self.out)?;
        let mut packed = tar::Builder::new(GzEncoder::new(File::create(&archive)?, Compression::default()));
        packed.mode(tar::HeaderMode::Deterministic);
        packed.append_dir_all(&name, &staged)?;
        packed.into_inner()?.finish()?;
        let digest = hex::encode(Sha256::digest(fs::read(&archive)?));
        fs::write(archive.with_added_extension("sha256"), format!("{digest}  {name}.tar.gz\n"))?;

        tar::Archive::new(GzDecoder::new(File::open(&archive)?)).unpack(scratch.path())?;
        try_out(|| self.command(&program_in(&scratch.path().join(&name), &target)))?;
        if self.wheel {
            build.wheel(&staged.join("THIRD-PARTY.txt"), &self.out)?;
        }
        println!("{}", archive.display());
        Ok(())
    }

    /// The build, guided by a profile wherever one can be recorded.
    fn build(&self, target: &str) -> Result<Build> {
        let build = Build::new(target);
        if self.careen.is_some() || self.no_profile || target != host()? {
            return Ok(build);
        }
        let Some(profdata) = profile::find_profdata()? else {
            eprintln!(
                "warning: this build is not profile-guided, and so slower: run `rustup component add llvm-tools`"
            );
            return Ok(build);
        };
        let profile = profile::record(&build, &profdata)?;
        Ok(build.with_flag(&format!("-Cprofile-use={}", profile.display())))
    }

    fn command(&self, program: &Path) -> Command {
        let Some(emulator) = &self.emulator else { return Command::new(program) };
        let mut command = Command::new(emulator);
        command.arg(program);
        command
    }

    /// What is made from the flags comes from `program` itself, so it cannot differ from it.
    fn stage(&self, program: &Path, target: &str, folder: &Path) -> Result<()> {
        fs::create_dir_all(folder.join("completions"))?;
        let staged = program_in(folder, target);
        fs::copy(program, &staged).map_err(|error| format!("{}: {error}", program.display()))?;
        let careen = || self.command(&staged);
        for (shell, file) in COMPLETIONS {
            fs::write(folder.join("completions").join(file), output(careen().args(["completion", shell]))?)?;
        }
        output(careen().args(["generate", "man"]).arg(folder.join("man")))?;
        fs::write(folder.join("careen.schema.json"), output(careen().args(["generate", "schema"]))?)?;
        for file in ["CHANGELOG.md", "LICENSE", "NOTICE", "README.md"] {
            fs::copy(root().join(file), folder.join(file))?;
        }
        copy_folder(&root().join("docs"), &folder.join("docs"))?;
        let mut notices = notices::of_dependencies(target)?;
        if self.careen.is_none() && build::has_static_glibc(target) {
            notices += &notices::of_glibc()?;
        }
        Ok(fs::write(folder.join("THIRD-PARTY.txt"), notices)?)
    }
}

#[derive(clap::Args)]
pub(crate) struct Train {
    /// The program to run them with
    #[arg(long, default_value = "target/release/careen", value_name = "FILE")]
    careen: PathBuf,
}

impl Train {
    pub(crate) fn run(self) -> Result<()> {
        training::train(&self.careen.canonicalize()?, tempfile::tempdir()?.path())
    }
}

/// This machine's platform, as rustc names it.
pub(crate) fn host() -> Result<String> {
    Ok(output(Command::new("rustc").args(["--print", "host-tuple"]))?.trim().to_owned())
}

pub(crate) fn archive_name(target: &str) -> String {
    format!("careen-{VERSION}-{target}.tar.gz")
}

fn program_in(folder: &Path, target: &str) -> PathBuf {
    folder.join(if target.contains("-windows-") { "careen.exe" } else { "careen" })
}

/// Does the main job with an installed program, on a copy of the examples.
pub(crate) fn try_out(careen: impl Fn() -> Command) -> Result<()> {
    let fleet = tempfile::tempdir()?;
    copy_folder(&root().join("examples"), fleet.path())?;
    let expected =
        [("--version", VERSION), ("build", "image: example.com/shop/web:1.4.2"), ("test", "4 passed;")];
    for (command, text) in expected {
        let printed = output(careen().arg(command).current_dir(&fleet))?;
        if !printed.contains(text) {
            return Err(format!("`careen {command}` did not print `{text}`:\n{printed}").into());
        }
    }
    Ok(())
}
