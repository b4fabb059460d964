//! The build that is released. The archive and the wheel get the same flags, so cargo makes the program once.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::program_in;
use crate::Result;
use crate::system::{root, run};

#[derive(Clone)]
pub(super) struct Build {
    target: String,
    /// rustc's, for every crate. With `--target`, cargo keeps them from build scripts and macros.
    flags: Vec<String>,
}

/// Whether the released program has glibc inside it. musl would copy and compare memory more slowly.
pub(super) fn has_static_glibc(target: &str) -> bool {
    target.ends_with("-linux-gnu")
}

/// Cargo's target folder, wherever that is. This program lies in it too.
pub(super) fn target_folder() -> Result<PathBuf> {
    Ok(std::env::current_exe()?.with_file_name(".."))
}

impl Build {
    pub(super) fn new(target: &str) -> Self {
        let flags: &[&str] = if has_static_glibc(target) {
            &[
                "-Ctarget-feature=+crt-static",
                // At a fixed address, the program need not patch its tables as it starts.
                "-Crelocation-model=static",
                // A static program cannot look the call up as it runs, and would need /dev/urandom.
                r#"--cfg=getrandom_backend="linux_getrandom""#,
            ]
        } else if target.ends_with("-windows-msvc") {
            // Otherwise it needs the Visual C++ runtime, which Windows does not come with.
            &["-Ctarget-feature=+crt-static"]
        } else {
            &[]
        };
        Self { target: target.to_owned(), flags: flags.iter().map(ToString::to_string).collect() }
    }

    pub(super) fn with_flag(mut self, flag: &str) -> Self {
        self.flags.push(flag.to_owned());
        self
    }

    /// Builds the program, and gives its path.
    pub(super) fn program(&self) -> Result<PathBuf> {
        run(self.command("cargo").args(["--package", "careen", "--bin", "careen"]))?;
        Ok(program_in(&target_folder()?.join(&self.target).join("release"), &self.target))
    }

    /// Puts a wheel into `out`. `notices` are the licences of what is linked in.
    pub(super) fn wheel(&self, notices: &Path, out: &Path) -> Result<()> {
        // pyproject.toml takes licences from the root. This copy goes when `included` is dropped.
        let included = tempfile::TempPath::try_from_path(root().join("NOTICE-THIRD-PARTY.txt"))?;
        std::fs::copy(notices, &included)?;
        let mut maturin = self.command("maturin");
        if has_static_glibc(&self.target) {
            maturin.args(["--compatibility", "manylinux2014"]);
        }
        run(maturin.arg("--out").arg(std::path::absolute(out)?))
    }

    fn command(&self, builder: &str) -> Command {
        let mut command = Command::new(builder);
        command.args(["build", "--locked", "--release", "--target", &self.target]);
        command.env("CARGO_ENCODED_RUSTFLAGS", self.flags.join("\x1f")).current_dir(root());
        command
    }
}
