//! Profile-guided optimisation: an instrumented build is run, and its counts guide the build that is released.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::build::{Build, target_folder};
use super::training;
use crate::Result;
use crate::system::{output, run};

/// Gives the file that `-Cprofile-use` takes.
pub(super) fn record(build: &Build, profdata: &Path) -> Result<PathBuf> {
    let scratch = tempfile::tempdir()?;
    let program = scratch.path().join("careen").with_extension(std::env::consts::EXE_EXTENSION);
    fs::copy(build.clone().with_flag("-Cprofile-generate").program()?, &program)?;
    let counts = scratch.path().join("counts");
    training::train(&program, &counts)?;

    let merged = scratch.path().join("merged");
    run(Command::new(profdata).arg("merge").arg(&counts).arg("--output").arg(&merged))?;
    // Cargo rebuilds when the flag changes, and does not look into the file.
    let profile = fs::read(merged)?;
    let kept = target_folder()?.join(format!("careen-{}.profdata", &blake3::hash(&profile).to_hex()[..16]));
    fs::write(&kept, profile)?;
    Ok(kept)
}

/// An llvm-profdata that reads this rustc's counts: rustup's, or else conda-forge's.
pub(super) fn find_profdata() -> Result<Option<PathBuf>> {
    let rustc = |arguments: &[&str]| output(Command::new("rustc").args(arguments));
    let of_rustup =
        Path::new(rustc(&["--print", "target-libdir"])?.trim()).with_file_name("bin/llvm-profdata");
    if Command::new(&of_rustup).output().is_ok() {
        return Ok(Some(of_rustup));
    }
    if Command::new("micromamba").output().is_err() {
        return Ok(None);
    }
    let about = rustc(&["--version", "--verbose"])?;
    let version =
        about.lines().find_map(|line| line.strip_prefix("LLVM version: ")).ok_or("rustc has no LLVM")?;
    let package = format!("llvm-tools={}", version.split('.').next().unwrap_or(version));
    let prefix = target_folder()?.join(format!("llvm-{version}"));
    if !prefix.join("bin/llvm-profdata").exists() {
        run(Command::new("micromamba")
            .args(["create", "-qy", "-c", "conda-forge", &package, "-p"])
            .arg(&prefix))?;
    }
    Ok(Some(prefix.join("bin/llvm-profdata")))
}
