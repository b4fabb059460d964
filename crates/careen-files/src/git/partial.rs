//! The files that a partial clone has not fetched.
//!
//! git fetches each when it is read, over a connection of its own. Outside a sparse checkout that would be
//! every manifest, so they are fetched together.

use std::collections::HashSet;
use std::path::Path;

use careen_go::path;

use super::{Commit, Error, command, run};

/// Few enough for a command line on any system.
const IDS_AT_A_TIME: usize = if cfg!(windows) { 400 } else { 4000 };

/// Fetches the YAML files and templates of `HEAD` that the checkout at `root` lacks.
pub(super) fn fetch_manifests(root: &Path, remote: &str) -> Result<(), Error> {
    let listing = run(command(root).args([
        "rev-list",
        "--objects",
        "--missing=print",
        "--no-walk",
        "--quiet",
        "HEAD",
    ]))?;
    let listing = String::from_utf8_lossy(&listing);
    let mut missing: HashSet<&str> = listing.lines().filter_map(|line| line.strip_prefix('?')).collect();
    let mut wanted = Vec::new();
    for (file, id) in Commit::open(root, "HEAD")?.ids() {
        if matches!(path::ext(&file), ".yaml" | ".yml" | ".tpl") && missing.remove(&*id) {
            wanted.push(id);
        }
    }
    for ids in wanted.chunks(IDS_AT_A_TIME) {
        let mut git = command(root);
        // The server must not assume that a clone which has a commit has its files.
        git.args(["-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", "--no-tags", "--no-auto-gc"]);
        git.args(["--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none", "--", remote]);
        run(git.args(ids))?;
    }
    Ok(())
}
