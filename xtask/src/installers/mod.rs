//! What installs a release: the script and the Homebrew formula, filled in for its archives.

mod checks;

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

pub(crate) use self::checks::TryInstallers;
use crate::Result;
use crate::dist::{VERSION, archive_name};
use crate::system::root;

/// Homebrew's words for a system and a processor, and Rust's.
const SYSTEMS: [(&str, &str); 2] = [("macos", "apple-darwin"), ("linux", "unknown-linux-gnu")];
const PROCESSORS: [(&str, &str); 2] = [("arm", "aarch64"), ("intel", "x86_64")];

#[derive(clap::Args)]
pub(crate) struct Installers {
    /// The web address of the repository that will have the release
    #[arg(long, value_name = "URL")]
    repository: String,

    /// The folder of archives and checksums, which gets install.sh and careen.rb
    #[arg(default_value = "target/dist")]
    folder: PathBuf,
}

impl Installers {
    pub(crate) fn run(self) -> Result<()> {
        write(self.repository.trim_end_matches('/'), &self.folder)
    }
}

fn write(repository: &str, folder: &Path) -> Result<()> {
    // It goes between the quotes of two languages.
    if !repository.chars().all(|letter| letter.is_ascii_alphanumeric() || ":/.-_~".contains(letter)) {
        return Err(format!("`{repository}` is not a plain web address").into());
    }
    let template = |name: &str| fs::read_to_string(root().join("packaging").join(name));
    let script = template("install.sh")?
        .replacen("\nrepository=''", &format!("\nrepository='{repository}'"), 1)
        .replacen("\nversion=''", &format!("\nversion='{VERSION}'"), 1);
    let formula = template("careen.rb")?
        .replace("@REPOSITORY@", repository)
        .replace("@VERSION@", VERSION)
        .replace("@ARCHIVES@\n", &formula_archives(repository, folder)?);
    fs::write(folder.join("install.sh"), script)?;
    Ok(fs::write(folder.join("careen.rb"), formula)?)
}

/// The address and checksum of each archive that `folder` has.
fn formula_archives(repository: &str, folder: &Path) -> Result<String> {
    let mut all = String::new();
    for (system, target_end) in SYSTEMS {
        let mut blocks = String::new();
        for (processor, target_start) in PROCESSORS {
            let archive = archive_name(&format!("{target_start}-{target_end}"));
            if !folder.join(&archive).exists() {
                continue;
            }
            let checksum = fs::read_to_string(folder.join(format!("{archive}.sha256")))?;
            writeln!(blocks, "    on_{processor} do")?;
            writeln!(blocks, "      url \"{repository}/releases/download/v{VERSION}/{archive}\"")?;
            writeln!(blocks, "      sha256 \"{}\"", checksum.split(' ').next().unwrap_or_default())?;
            writeln!(blocks, "    end")?;
        }
        if !blocks.is_empty() {
            write!(all, "  on_{system} do\n{blocks}  end\n\n")?;
        }
    }
    if all.is_empty() {
        return Err(format!("{} has no archive of {VERSION} for macOS or Linux", folder.display()).into());
    }
    Ok(all)
}
