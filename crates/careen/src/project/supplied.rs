//! Files of objects that only the cluster has.

use std::path::{Path, PathBuf};

use careen_files::{Files, Host};
use careen_yaml::Value;

use super::{Error, Project};
use crate::checkout::{files_in, real, relative};
use crate::{Baseline, Config};

/// The objects of a file such as `--supply` takes. Messages call it `name`.
pub fn read_supplied(name: &str, contents: &[u8]) -> Result<Vec<Value>, Error> {
    let read =
        careen_cluster::read_objects(name, contents).map_err(|error| Error::Supplied(error.to_string()))?;
    let mut objects = Vec::new();
    for object in read {
        let lacks = |field: &str| object.value["metadata"][field].as_str().is_none();
        // References find these by their namespace. Any other kind may be cluster-scoped.
        let is_referred_to = careen_flux::Kind::of(&object.value).is_some();
        if lacks("name") || (is_referred_to && lacks("namespace")) {
            let needed = if is_referred_to { "a name and a namespace" } else { "a name" };
            return Err(Error::Supplied(format!("{}: a supplied object needs {needed}", object.source)));
        }
        objects.push(object.value);
    }
    Ok(objects)
}

/// A file of supplied objects.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum SuppliedFile {
    /// One that the user has named, anywhere on this machine.
    Own(PathBuf),
    /// One that a careen.toml under review names, by its path from the root.
    Reviewed { path: String, named_in: PathBuf },
}

impl Project {
    /// The file that `config` means by `text`.
    pub(super) fn supplied_file(&self, config: &Config, text: &str) -> Result<SuppliedFile, Error> {
        let joined = config.folder().join(text);
        if config.is_trusted {
            return Ok(SuppliedFile::Own(joined));
        }
        let path = self.path_from_root(&joined).ok_or_else(|| config.outside(text))?;
        Ok(SuppliedFile::Reviewed { path, named_in: config.file.clone() })
    }

    /// The files of the repository that the options or the configuration supply to any cluster.
    pub(super) fn supplied_paths(&self) -> Vec<String> {
        let configs = self.options.config.iter().flat_map(|config| config.above.iter().chain([config]));
        let files = configs.flat_map(Config::supplied_files).chain(self.options.supply.iter().cloned());
        files.filter_map(|file| self.path_from_root(&file)).collect()
    }

    /// The objects of `file` as `state` has it, or else the working tree.
    pub(super) fn objects_in(
        &self,
        file: &SuppliedFile,
        state: Option<&Baseline>,
    ) -> Result<Vec<Value>, Error> {
        let root = self.root();
        match file {
            SuppliedFile::Reviewed { path, named_in } => {
                let files = state.map_or_else(|| files_in(root), |state| state.files_at(root));
                let contents = files
                    .read(path)
                    .map_err(|error| Error::Supplied(format!("{}: `supply`: {error}", named_in.display())))?;
                read_supplied(path, &contents)
            }
            SuppliedFile::Own(file) => {
                let name = file.to_string_lossy();
                // One that no revision has, as a CI job makes it, is no part of the change.
                let in_state = || state?.files_at(root).read(&self.path_from_root(file)?).ok();
                let contents = match in_state() {
                    Some(contents) => contents,
                    None => Host.read(&name).map_err(|error| Error::Supplied(error.to_string()))?,
                };
                read_supplied(&name, &contents)
            }
        }
    }

    /// Where the repository has `file`. No link inside it is followed, since a change could point one elsewhere.
    fn path_from_root(&self, file: &Path) -> Option<String> {
        let root = &self.checkout()?.root;
        let absolute = real(Path::new(".")).ok()?.join(file);
        let mut cleaned = PathBuf::new();
        for step in absolute.components() {
            if step == std::path::Component::ParentDir {
                cleaned.pop();
            } else {
                cleaned.push(step);
            }
        }
        let top = cleaned.ancestors().filter(|above| real(above).is_ok_and(|real| real == *root)).last()?;
        relative(&cleaned, top)
    }
}
