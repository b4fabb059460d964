//! The files of a generated artifact: copies from other sources, with the rules of `cp`.

use std::sync::Arc;

use careen_files::{ArchiveLimits, Files, Kind, Memory, inside, unpack};
use careen_go::path;
use careen_limits::Limit;
use globset::{GlobBuilder, GlobSet};
use serde::Deserialize;

use super::{Tree, read_map};
use crate::Cause;

/// How to make the files of a generated artifact.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Recipe {
    /// The copies, in order.
    pub copies: Vec<Transfer>,
    /// The source whose revision the artifact takes, in place of a digest of its own files.
    pub revision_of: Option<Tree>,
}

/// One copy from a source into an artifact.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Transfer {
    /// The source's files.
    pub tree: Tree,
    /// A path or a glob in `tree`.
    pub from: String,
    /// A path in the artifact. It is a folder if it is empty or ends in a slash.
    pub to: String,
    /// Globs of the files to leave out.
    pub exclude: Vec<String>,
    /// What is done with each file.
    pub strategy: Strategy,
}

/// What a [`Transfer`] does with a file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Deserialize)]
pub enum Strategy {
    /// It replaces any file that is there.
    #[default]
    Overwrite,
    /// It is merged into the YAML that is there, as Helm merges values.
    Merge,
    /// It is an archive, and is unpacked.
    Extract,
}

/// One selected file, and where it goes.
struct Route {
    from: String,
    to: String,
    /// Whether it is only selected by a folder above it. Such a file is never merged.
    is_in_copied_folder: bool,
}

impl Recipe {
    pub(super) fn follow(
        &self,
        mut open: impl FnMut(&Tree) -> Result<Arc<dyn Files>, Cause>,
    ) -> Result<Memory, Cause> {
        let mut artifact = Memory::default();
        for copy in &self.copies {
            let source = open(&copy.tree)?;
            for route in copy.routes(&*source, &artifact)? {
                copy.place(&route, &source.read(&route.from)?, &mut artifact)?;
                // One artifact can be ten copies of another, and so on.
                artifact.admit()?;
            }
        }
        Ok(artifact)
    }

    /// The source of the artifact's file at `path`, and its path there, if only one copy can have made it.
    pub(super) fn source_of(&self, path: &str) -> Option<(&Tree, String)> {
        let mut sources = self.copies.iter().filter_map(|copy| Some((copy, copy.source_of(path)?)));
        let (copy, file) = sources.next()?;
        let is_certain = sources.next().is_none() && copy.strategy != Strategy::Extract;
        if is_certain { Some((&copy.tree, file)) } else { None }
    }
}

impl Transfer {
    /// The file that would be copied to `path`, if any would. It is the reverse of [`Self::routes`].
    fn source_of(&self, path: &str) -> Option<String> {
        let from = inside(&self.from);
        let to = inside(&self.to);
        if path == to {
            return Some(from);
        }
        let rest = if to == "." { path } else { path.strip_prefix(&to)?.strip_prefix('/')? };
        if let Some(folder) = from.strip_suffix("/**").filter(|folder| !is_glob(folder)) {
            Some(path::join(folder, rest))
        } else if is_glob(&from) || from == "." || self.strategy == Strategy::Extract {
            Some(rest.to_owned())
        } else if rest.split('/').next() == Some(path::base(&from)) {
            Some(path::join(&path::dir(&from), rest))
        } else {
            None
        }
    }

    /// The files of `source` that are copied, each with its place in `artifact`.
    fn routes(&self, source: &dyn Files, artifact: &Memory) -> Result<Vec<Route>, Cause> {
        let from = inside(&self.from);
        let base = inside(&from.split('/').take_while(|step| !is_glob(step)).collect::<Vec<_>>().join("/"));
        let kind = source.kind(&base)?;
        let mut files = match kind {
            Some(Kind::File) => vec![base.clone()],
            Some(Kind::Folder) => source.files_under(&base)?,
            None => Vec::new(),
        };
        self.keep_selected(&mut files, &from, &base)?;

        let to_folder = self.to.ends_with('/') || artifact.kind(&inside(&self.to))? == Some(Kind::Folder);
        let mut routes = Vec::new();
        for file in files {
            let destination = if from == format!("{base}/**") {
                below(&base, &file).to_owned()
            } else if is_glob(&from) {
                // Any other glob keeps the whole path, as source-watcher's code has it.
                file.clone()
            } else if kind == Some(Kind::Folder) {
                path::join(path::base(&base), below(&base, &file))
            } else if to_folder {
                path::base(&file).to_owned()
            } else {
                String::new()
            };
            routes.push(Route {
                to: inside(&path::join(&self.to, &destination)),
                is_in_copied_folder: from == "." || file.split('/').count() > from.split('/').count(),
                from: file,
            });
        }
        Ok(routes)
    }

    /// Keeps those of `files` that `from` matches and that are not excluded. `base` is the part of `from` before any glob.
    fn keep_selected(&self, files: &mut Vec<String>, from: &str, base: &str) -> Result<(), Cause> {
        if is_glob(from) && self.strategy == Strategy::Extract {
            let pattern = glob(from)?;
            files.retain(|file| pattern.is_match(file));
        } else if is_glob(from) {
            // Here `**` is one step, like `*`. It reaches deeper only because a folder that matches is copied whole.
            let steps: Result<Vec<_>, _> = from.split('/').map(path::Pattern::new).collect();
            let steps = steps.map_err(|_| Cause::Refused(format!("invalid glob pattern '{}'", self.from)))?;
            files.retain(|file| {
                let mut names = file.split('/');
                steps.iter().all(|step| names.next().is_some_and(|name| step.matches(name)))
            });
        }
        if files.is_empty() {
            return Err(Cause::NotInSource { what: "copied path", path: self.from.clone() });
        }
        for excluded in &self.exclude {
            let pattern =
                glob(&if excluded.contains('/') { excluded.clone() } else { format!("**/{excluded}") })?;
            files.retain(|file| {
                !matches_on_the_way(&pattern, file) && !matches_on_the_way(&pattern, below(base, file))
            });
        }
        Ok(())
    }

    fn place(&self, route: &Route, contents: &[u8], artifact: &mut Memory) -> Result<(), Cause> {
        let from = &*route.from;
        let to = &*route.to;
        match self.strategy {
            Strategy::Extract if from.ends_with(".tgz") || from.ends_with(".tar.gz") => {
                let unpacked = unpack(from, contents, ArchiveLimits::SOURCE)?;
                for file in unpacked.files_under(".")? {
                    artifact.insert(&path::join(&self.to, &file), unpacked.read(&file)?.to_vec());
                }
            }
            Strategy::Extract if from == inside(&self.from) => {
                return Err(Cause::Refused(format!(
                    "the Extract strategy needs a .tar.gz or .tgz file, not {from}"
                )));
            }
            Strategy::Extract => {}
            Strategy::Merge if !route.is_in_copied_folder && artifact.kind(to)? == Some(Kind::File) => {
                let mut merged = read_map(to, &artifact.read(to)?)?;
                careen_values::merge(&mut merged, &read_map(from, contents)?);
                artifact.insert(to, careen_yaml::to_yaml(&merged.into()));
            }
            Strategy::Merge | Strategy::Overwrite => artifact.insert(to, contents),
        }
        Ok(())
    }
}

fn is_glob(text: &str) -> bool {
    text.contains(['*', '?', '[', ']'])
}

/// The path of `file` from `folder`, or all of it if it does not lie there.
fn below<'f>(folder: &str, file: &'f str) -> &'f str {
    file.strip_prefix(folder).and_then(|rest| rest.strip_prefix('/')).unwrap_or(file)
}

fn glob(pattern: &str) -> Result<GlobSet, Cause> {
    Limit::PatternNesting.admit(pattern.matches('{').count())?;
    let built = GlobBuilder::new(pattern).literal_separator(true).backslash_escape(true).build();
    // A lone matcher would panic where the pattern is too large.
    built.and_then(|glob| GlobSet::new([glob])).map_err(|error| Cause::Refused(error.to_string()))
}

/// Whether `pattern` matches `file` or a folder above it.
fn matches_on_the_way(pattern: &GlobSet, file: &str) -> bool {
    pattern.is_match(file) || file.match_indices('/').any(|(slash, _)| pattern.is_match(&file[..slash]))
}
