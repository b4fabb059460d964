//! Installs what `cargo xtask dist --wheel` made on Linux in each way, from a release on loopback.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use flate2::read::GzDecoder;
use loopback::{Reply, Server};
use sha2::{Digest, Sha256};

use crate::Result;
use crate::dist::{VERSION, archive_name, host, try_out};
use crate::system::{copy_folder, output, root};

#[derive(clap::Args)]
pub(crate) struct TryInstallers {
    /// What `cargo xtask dist --wheel` made
    #[arg(default_value = "target/dist")]
    folder: PathBuf,
}

struct Release {
    /// Holds the release's `files`, and all that is installed.
    scratch: tempfile::TempDir,
    server: Server,
    target: String,
}

impl TryInstallers {
    pub(crate) fn run(self) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        let files = scratch.path().join("files");
        copy_folder(&self.folder, &files)?;
        let served = files.clone();
        let server = Server::start(move |request| {
            let name = request.path.strip_prefix(&format!("/releases/download/v{VERSION}/"));
            name.and_then(|name| fs::read(served.join(name)).ok()).map_or(Reply::status(404), Reply::ok)
        });
        super::write(&server.url(), &files)?;

        let release = Release { scratch, server, target: host()? };
        let checks: [(&str, Check); 6] = [
            ("the script installs the program", Release::script),
            ("the program runs with no C library", Release::empty_root),
            ("the formula names the archive and its files", Release::formula),
            ("binstall's settings lead to the program", Release::binstall),
            ("the wheel installs the program", Release::wheel),
            ("the script installs nothing that it cannot check", Release::refusals),
        ];
        for (what, check) in checks {
            check(&release).map_err(|error| format!("it does not hold that {what}: {error}"))?;
            println!("ok: {what}");
        }
        Ok(())
    }
}

type Check = fn(&Release) -> Result<()>;

impl Release {
    fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    fn install_script(&self, folder: &str) -> Command {
        let mut shell = Command::new("sh");
        shell.arg(self.path("files/install.sh")).arg("--to").arg(self.path(folder));
        shell
    }

    /// Unpacks the archive at `url` into `folder`, and gives its checksum.
    fn unpack(&self, url: &str, folder: &Path) -> Result<String> {
        let name = url.strip_prefix(&format!("{}/releases/download/v{VERSION}/", self.server.url()));
        let archive = fs::read(self.path("files").join(name.ok_or(format!("{url} is not in the release"))?))?;
        tar::Archive::new(GzDecoder::new(&*archive)).unpack(folder)?;
        Ok(hex::encode(Sha256::digest(&archive)))
    }

    fn script(&self) -> Result<()> {
        output(&mut self.install_script("my programs"))?;
        try_out(|| Command::new(self.path("my programs/careen")))
    }

    fn refusals(&self) -> Result<()> {
        let refuses = |flags: &[&str], status: i32, words: &str| -> Result<()> {
            let ran = self.install_script("refused").args(flags).output()?;
            let said = String::from_utf8_lossy(&ran.stderr);
            if ran.status.code() != Some(status) || !said.contains(words) || self.path("refused").exists() {
                return Err(
                    format!("expected `{words}` and status {status}, got {}: {said}", ran.status).into()
                );
            }
            Ok(())
        };
        refuses(&["--version", "0.0.0"], 3, "there is no")?;
        refuses(&["--sha256", &"0".repeat(64)], 1, "another checksum")?;
        let archive = self.path("files").join(archive_name(&self.target));
        fs::write(&archive, "damaged")?;
        refuses(&[], 1, "another checksum")?;
        fs::remove_file(archive.with_added_extension("sha256"))?;
        refuses(&[], 1, "cannot be checked")
    }

    /// The root file system has the program and the examples, and nothing else.
    fn empty_root(&self) -> Result<()> {
        output(&mut self.install_script("root"))?;
        copy_folder(&root().join("examples"), &self.path("root/fleet"))?;
        try_out(|| {
            let mut unshare = Command::new("unshare");
            unshare.args(["--map-root-user", "--wd=/fleet", "--root"]).arg(self.path("root")).arg("/careen");
            unshare
        })
    }

    fn formula(&self) -> Result<()> {
        let formula = fs::read_to_string(self.path("files/careen.rb"))?;
        // The first quoted text of each line that has `word`.
        let quoted = |word: &str| -> Vec<&str> {
            let lines = formula.lines().filter(|line| line.contains(word));
            lines.filter_map(|line| line.split('"').nth(1)).collect()
        };
        let mut archives = quoted(" url ").into_iter().zip(quoted(" sha256 "));
        let (url, checksum) = archives.find(|(url, _)| url.contains(&self.target)).ok_or("no archive")?;
        if self.unpack(url, &self.path("brew"))? != checksum {
            return Err("the checksum is another".into());
        }
        let unpacked = self.path(&format!("brew/careen-{VERSION}-{}", self.target));
        for file in quoted(".install ") {
            if !unpacked.join(file.replace('*', "careen")).exists() {
                return Err(format!("the archive has no {file}").into());
            }
        }
        Ok(())
    }

    /// Fills in the templates as cargo-binstall's manual says, for a machine with glibc and for one with musl.
    fn binstall(&self) -> Result<()> {
        let manifest: toml::Table = fs::read_to_string(root().join("crates/careen/Cargo.toml"))?.parse()?;
        let settings = &manifest["package"]["metadata"]["binstall"];
        for target in [self.target.clone(), self.target.replace("-gnu", "-musl")] {
            let settings = settings["overrides"].get(&target).unwrap_or(settings);
            let filled = |key: &str| {
                let template = settings[key].as_str().unwrap_or_default();
                let text = template.replace("{ repo }", &self.server.url()).replace("{ version }", VERSION);
                text.replace("{ target }", &target).replace("{ binary-ext }", "")
            };
            self.unpack(&filled("pkg-url"), &self.path(&target))?;
            try_out(|| Command::new(self.path(&target).join(filled("bin-dir"))))?;
        }
        Ok(())
    }

    fn wheel(&self) -> Result<()> {
        output(Command::new("python3").args(["-m", "venv"]).arg(self.path("venv")))?;
        let mut pip = Command::new(self.path("venv/bin/pip"));
        output(pip.args(["install", "--no-index", "--find-links"]).arg(self.path("files")).arg("careen"))?;
        try_out(|| Command::new(self.path("venv/bin/careen")))
    }
}
