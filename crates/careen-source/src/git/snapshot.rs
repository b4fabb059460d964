//! A commit's files as one archive, read from git's objects.
//!
//! `git archive` would apply the repository's export rules, which Flux does not. Links are kept as
//! links, which an unpacked tree shows only to those who ask for them.

use std::io::Write;

use careen_files::{Files, git};
use careen_go::path;
use careen_limits::Limit;
use flate2::Compression;
use flate2::write::GzEncoder;

use super::Commit;
use super::remote::Remote;
use crate::fault::{Fault, Result};

struct Packer<W: Write> {
    archive: tar::Builder<W>,
    with_submodules: bool,
    repositories: usize,
    bytes: usize,
}

pub(super) fn pack(remote: &Remote, commit: &Commit, with_submodules: bool) -> Result<Vec<u8>> {
    let archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    let mut packer = Packer { archive, with_submodules, repositories: 0, bytes: 0 };
    packer.add_commit(remote, commit, ".")?;
    Ok(packer.archive.into_inner()?.finish()?)
}

impl<W: Write> Packer<W> {
    fn add_commit(&mut self, remote: &Remote, commit: &Commit, folder: &str) -> Result<()> {
        // Submodules can name each other, and so multiply without end.
        Limit::IncludedSources.admit(self.repositories)?;
        self.repositories += 1;
        let scratch = remote.download(commit)?;
        let files = git::Commit::open(scratch.0.path(), &commit.id).map_err(Fault::lasting)?;
        self.add_files(&files, folder)?;
        self.add_links(&files, folder)?;
        if !self.with_submodules || files.kind(".gitmodules")?.is_none() {
            return Ok(());
        }
        let declared = format!("{}:.gitmodules", commit.id);
        let settings = scratch.run(&["config", "--no-includes", "--blob", &declared, "-z", "--list"])?;
        let settings = String::from_utf8_lossy(&settings);
        for (place, id) in files.submodules() {
            // One that is not declared stays empty.
            let Some(url) = submodule_url(&settings, place) else { continue };
            let (commit, folder) = (Commit::new(id, None)?, path::join(folder, place));
            let added = remote.submodule(url).and_then(|remote| self.add_commit(&remote, &commit, &folder));
            added.map_err(|fault| fault.within(format_args!("submodule {place}")))?;
        }
        Ok(())
    }

    fn add_links(&mut self, files: &dyn Files, folder: &str) -> Result<()> {
        let mut pending = vec![".".to_owned()];
        while let Some(current) = pending.pop() {
            let listing = files.list(&current).unwrap_or_default();
            let folders = listing.iter().filter(|entry| entry.kind == careen_files::Kind::Folder);
            pending.extend(folders.map(|entry| path::join(&current, &entry.name)));
            for link in files.links(&current) {
                let place = path::join(&current, &link.name);
                let Some(target) = link.target.filter(|target| !target.is_empty()) else {
                    pending.push(place);
                    continue;
                };
                let mut header = tar::Header::new_gnu();
                header.set_entry_type(tar::EntryType::Symlink);
                header.set_size(0);
                self.archive.append_link(&mut header, path::join(folder, &place), target)?;
            }
        }
        Ok(())
    }

    fn add_files(&mut self, files: &dyn Files, folder: &str) -> Result<()> {
        for file in files.files_under(".")? {
            let contents = files.read(&file)?;
            self.bytes += contents.len();
            Limit::SourceBytes.admit(self.bytes)?;
            let mut header = tar::Header::new_gnu();
            header.set_size(contents.len() as u64);
            header.set_mode(0o644);
            self.archive.append_data(&mut header, path::join(folder, &file), &contents[..])?;
        }
        Ok(())
    }
}

fn submodule_url<'s>(settings: &'s str, folder: &str) -> Option<&'s str> {
    let pairs = || settings.split('\0').filter_map(|setting| setting.split_once('\n'));
    let name = pairs().find_map(|(key, value)| key.strip_suffix(".path").filter(|_| value == folder))?;
    pairs().find(|(key, _)| key.strip_suffix(".url") == Some(name)).map(|(_, url)| url)
}
