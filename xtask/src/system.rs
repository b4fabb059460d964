//! Programs and files, as several tasks use them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Result;

/// The root of careen's own repository.
pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("")
}

/// The standard output of a command that succeeds. The error holds its standard error.
pub fn output(command: &mut Command) -> Result<String> {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    let output = command.output().map_err(|error| format!("{line}: {error}"))?;
    match output.status.success() {
        true => Ok(String::from_utf8(output.stdout)?),
        false => Err(format!("{line} failed:\n{}", String::from_utf8_lossy(&output.stderr)).into()),
    }
}

/// Runs a command that must succeed, and lets it print.
pub fn run(command: &mut Command) -> Result<()> {
    let name = command.get_program().to_string_lossy().into_owned();
    let status = command.status().map_err(|error| format!("{name}: {error}"))?;
    if status.success() { Ok(()) } else { Err(format!("{name} failed").into()) }
}

pub fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        match entry.path() {
            folder if folder.is_dir() => copy_folder(&folder, &to.join(entry.file_name()))?,
            file => fs::write(to.join(entry.file_name()), fs::read(file)?)?,
        }
    }
    Ok(())
}

/// Makes `folder` a git repository whose branch `main` has all that is in it.
pub fn commit_all(folder: &Path) -> Result<()> {
    let git = |arguments: &[&str]| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgSign=false"]);
        output(git.args(arguments).current_dir(folder))
    };
    git(&["init", "--quiet", "--initial-branch=main"])?;
    git(&["add", "."])?;
    git(&["commit", "--quiet", "-m", "Base"])?;
    // A clone has its objects in one pack.
    git(&["repack", "-adq"])?;
    Ok(())
}
