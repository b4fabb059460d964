//! Where the action gets careen from when it is given no archive.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::forge::Forge;
use super::{expect, runner};
use crate::Result;
use crate::dist::VERSION;
use crate::system::output;

/// Stands for `cargo install ... --root FOLDER`, which would take minutes.
const CARGO: &str = r#"#!/bin/bash
echo "cargo was run"
mkdir -p "${!#}/bin" && tar -xzf "$ARCHIVE" -C "${!#}/bin" --strip-components=1
"#;

/// `digest` is the checksum of `archive`, which `forge` has as a release.
pub(super) fn check(forge: &Forge, digest: &str, archive: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("cargo"), CARGO)?;
    output(Command::new("chmod").arg("+x").arg(folder.path().join("cargo")))?;
    let search_path = format!("{}:{}", folder.path().display(), std::env::var("PATH")?);
    let (server, archive) = (forge.server.url(), std::path::absolute(archive)?.display().to_string());
    let variables = [
        ("GITHUB_JOB", "review"),
        ("GITHUB_SERVER_URL", &server),
        ("PATH", &search_path),
        ("ARCHIVE", &archive),
    ];
    let install = |repository: &str, reference: &str, checksum: &str| {
        let context = [
            ("github.action_repository", repository),
            ("github.action_ref", reference),
            ("inputs.sha256", checksum),
            ("inputs.test", "false"),
            ("inputs.diff", "false"),
        ];
        runner::run(folder.path(), &context, &variables)
    };

    let (tag, commit, wrong) = (format!("v{VERSION}"), "1".repeat(40), "0".repeat(64));
    for (what, job, is_built) in [
        ("a tag downloads its release", install("good/careen", &tag, "")?, false),
        ("a commit with a checksum does too", install("good/careen", &commit, digest)?, false),
        ("a commit alone is built", install("good/careen", &commit, "")?, true),
        ("a tag with no release is built", install("fork/careen", &tag, "")?, true),
        ("a local action is built", install("", "", "")?, true),
    ] {
        expect(what, job.passed && job.log.contains("cargo was run") == is_built, &job)?;
    }
    for (what, job) in [
        ("a damaged release fails the job", install("damaged/careen", &tag, "")?),
        ("so does one that is not the pinned one", install("good/careen", &tag, &wrong)?),
    ] {
        expect(what, !job.passed && job.log.contains("another checksum"), &job)?;
    }
    Ok(())
}
