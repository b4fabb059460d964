//! Git repositories, through the `git` program, so that the user's own settings for it apply.
//!
//! A reference is looked up in every run. The commit that it leads to is fetched once, into a
//! scratch repository, and its files are cached as one archive. Nothing is ever checked out.

mod address;
mod remote;
mod snapshot;
mod temporary;
mod transport;

use std::collections::BTreeMap;
use std::sync::Arc;

use careen_files::source::{Access, Artifact, Content, GitReference, Revision};
use careen_files::{ArchiveLimits, unpack};

use self::remote::Remote;
pub use self::temporary::abandon_fetches;
use crate::fault::{Fault, Result};
use crate::{Fetcher, versions};

/// A commit, with the reference that it can be asked for by, if one is known.
struct Commit {
    id: String,
    reference: Option<String>,
}

pub(crate) fn fetch(
    fetcher: &Fetcher,
    url: &str,
    reference: &GitReference,
    submodules: bool,
    access: &Access,
) -> Result<Artifact> {
    let remote = Remote::new(fetcher, url, access)?;
    let commit = match reference {
        GitReference::Commit { id, .. } => Commit::new(id, None)?,
        GitReference::Branch(name) => named(&remote, &format!("refs/heads/{name}"))?,
        GitReference::Tag(name) => named(&remote, &format!("refs/tags/{name}"))?,
        GitReference::Name(name) => named(&remote, name)?,
        GitReference::Semver(range) => highest(&remote, range)?,
    };
    let key = ["commit", &remote.cache_name()?, &commit.id, if submodules { "with submodules" } else { "" }];
    let archive = fetcher.pinned(&key, || snapshot::pack(&remote, &commit, submodules))?;
    let files = unpack(&commit.id, &archive, ArchiveLimits::SOURCE)?;

    let short =
        |full: &str| full.trim_start_matches("refs/heads/").trim_start_matches("refs/tags/").to_owned();
    let revision = Revision { name: commit.reference.as_deref().map(short), digest: Some(commit.id) };
    Ok(Artifact::new(Content::Tree(Arc::new(files)), revision))
}

impl Commit {
    fn new(id: &str, reference: Option<&str>) -> Result<Self> {
        if !matches!(id.len(), 40 | 64) || !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(Fault::lasting(format_args!("`{id}` is not the full name of a commit")));
        }
        let reference = reference.map(address::checked_reference).transpose()?;
        Ok(Self { id: id.to_ascii_lowercase(), reference: reference.map(str::to_owned) })
    }
}

/// A short name is tried as git tries it: as a tag before it is as a branch.
fn named(remote: &Remote, name: &str) -> Result<Commit> {
    let listed = list(remote, &[address::checked_reference(name)?, &format!("{name}^{{}}")])?;
    let mut candidates =
        ["", "refs/", "refs/tags/", "refs/heads/"].iter().map(|start| format!("{start}{name}"));
    match candidates.find_map(|full| listed.get_key_value(&full)) {
        Some((full, id)) => Commit::new(id, Some(full)),
        None => Err(Fault::broken(format_args!("the repository has no {name}"))),
    }
}

fn highest(remote: &Remote, range: &str) -> Result<Commit> {
    let tags = list(remote, &["refs/tags/*"])?;
    let mut tied =
        versions::highest(range, &tags, |(name, _)| versions::parse(name.strip_prefix("refs/tags/")?))?;
    tied.dedup_by_key(|(_, id)| *id);
    let mut commits =
        tied.iter().map(|(name, id)| Commit::new(id, Some(name))).collect::<Result<Vec<_>>>()?;
    let mut newest = (0, 0);
    if commits.len() > 1 {
        for (index, commit) in commits.iter().enumerate() {
            newest = newest.max((committed_at(remote, commit)?, index));
        }
    }
    Ok(commits.swap_remove(newest.1))
}

fn committed_at(remote: &Remote, commit: &Commit) -> Result<u64> {
    let seconds = remote.fetcher.pinned(&["commit time", &commit.id], || {
        remote.download(commit)?.run(&["rev-list", "-1", "--no-commit-header", "--format=%ct", &commit.id])
    })?;
    String::from_utf8_lossy(&seconds).trim().parse().map_err(Fault::lasting)
}

/// The commits of the references that match `patterns`, by their full names.
fn list(remote: &Remote, patterns: &[&str]) -> Result<BTreeMap<String, String>> {
    let listing = remote
        .fetcher
        .current(&["references", &remote.cache_name()?, patterns[0]], || remote.list(patterns))?;
    // An annotated tag is listed again with `^{}` and its commit, which replaces the tag's own name.
    let listing = String::from_utf8_lossy(&listing);
    let pairs = listing.lines().filter_map(|line| line.split_once('\t'));
    Ok(pairs.map(|(id, name)| (name.trim_end_matches("^{}").to_owned(), id.to_owned())).collect())
}
