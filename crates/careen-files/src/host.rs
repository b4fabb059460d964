//! The machine's own file system, as helm and kustomize see it.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use careen_limits::Limit;

use crate::{Contents, Entry, Error, Files, Kind};

/// Any path that the user can open, absolute or relative to the working folder, with links followed.
///
/// It is for inputs that the user names. A repository under review belongs in a [`Disk`](crate::Disk).
#[derive(Debug, Clone, Copy)]
pub struct Host;

impl Files for Host {
    fn read(&self, path: &str) -> Result<Contents, Error> {
        read_file(path.as_ref(), path)
    }

    fn kind(&self, path: &str) -> Result<Option<Kind>, Error> {
        match fs::metadata(path).map_err(|error| Error::from_io(path, &error)) {
            Ok(found) => Ok(Some(if found.is_dir() { Kind::Folder } else { Kind::File })),
            Err(Error::NotFound(_) | Error::NotFolder(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn list(&self, folder: &str) -> Result<Arc<[Entry]>, Error> {
        // A broken link is listed as a file, so that reading it names the fault.
        let follow = |link: &fs::DirEntry| Some(if link.path().is_dir() { Kind::Folder } else { Kind::File });
        list_folder(folder.as_ref(), follow).map(Arc::from).map_err(|error| Error::from_io(folder, &error))
    }

    fn real_path(&self, path: &str) -> Result<String, Error> {
        let real = canonical(path.as_ref()).map_err(|error| Error::from_io(path, &error))?;
        Ok(real.to_string_lossy().into_owned())
    }

    /// The system is asked about each step of a path, so only those that `known` lacks are looked at.
    fn real_path_from(&self, known: &str, path: &str) -> Result<String, Error> {
        let is_known = |step: &str| {
            known.strip_prefix(step).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let ends = std::iter::once(path.len()).chain(path.rmatch_indices('/').map(|(slash, _)| slash));
        let mut unknown = ends.map(|end| &path[..end]).take_while(|step| !is_known(step)).map(Path::new);
        let has_no_link = unknown.all(|step| step.symlink_metadata().is_ok_and(|found| !found.is_symlink()));
        if cfg!(unix) && has_no_link { Ok(path.to_owned()) } else { self.real_path(path) }
    }
}

/// The one spelling of an existing path, with links resolved. Paths that are compared must all come from here,
/// since on Windows it is not the spelling of [`fs::canonicalize`].
pub fn canonical(path: &Path) -> std::io::Result<PathBuf> {
    let real = fs::canonicalize(path)?;
    Ok(if cfg!(windows) { with_slashes(&real.to_string_lossy()).into() } else { real })
}

/// A path that the user typed, in the form that [`Files`] takes, whose steps are parted by slashes.
pub fn host_path(path: &str) -> String {
    if cfg!(windows) { with_slashes(path) } else { path.to_owned() }
}

/// A Windows path as `C:/a/b` or `\\server\share/a/b`. A share keeps its backslashes, which makes it one step that
/// cleaning leaves alone: `//server` would become `/server`.
fn with_slashes(path: &str) -> String {
    let path = path.replace('\\', "/");
    // Windows answers with `\\?\C:\a` or `\\?\UNC\server\share\a`, forms in which a slash separates nothing.
    let shared = match path.strip_prefix("//?/") {
        Some(verbatim) => match verbatim.strip_prefix("UNC/") {
            Some(shared) => shared,
            None => return verbatim.to_owned(),
        },
        None => match path.strip_prefix("//") {
            Some(shared) => shared,
            None => return path,
        },
    };
    format!(r"\\{}", shared.replacen('/', r"\", 1))
}

/// A device or a pipe has no size to go by, so the reading itself is bounded. `shown` is for messages.
pub(crate) fn read_file(file: &Path, shown: &str) -> Result<Contents, Error> {
    let unreadable = |error| Error::from_io(shown, &error);
    let admit =
        |bytes| Limit::FileBytes.admit(bytes).map_err(|why| Error::TooLarge { path: shown.to_owned(), why });
    let file = match fs::File::open(file) {
        // Windows says only that access is denied.
        Err(_) if cfg!(windows) && file.is_dir() => return Err(Error::IsFolder(shown.to_owned())),
        opened => opened.map_err(unreadable)?,
    };
    let size = usize::try_from(file.metadata().map_err(unreadable)?.len()).unwrap_or(usize::MAX);
    admit(size)?;
    let mut contents = Vec::with_capacity(size + 1);
    let most = (Limit::FileBytes.get() as u64).saturating_add(1);
    admit(file.take(most).read_to_end(&mut contents).map_err(unreadable)?)?;
    Ok(Arc::new(contents))
}

/// Where `path`, which is made of listed names, lies under `root`. A listing has U+FFFD for what is not UTF-8.
pub(crate) fn place_of(root: &Path, path: &str) -> PathBuf {
    if !path.contains(char::REPLACEMENT_CHARACTER) {
        return root.join(path);
    }
    let mut place = root.to_owned();
    for step in path.split('/') {
        let entries = fs::read_dir(&place).into_iter().flatten().flatten();
        // A link was not listed, even if its name reads the same.
        let listed =
            entries.filter(|entry| entry.file_type().is_ok_and(|found| found.is_file() || found.is_dir()));
        let real = listed.map(|entry| entry.file_name()).find(|name| name.to_string_lossy() == step);
        place.push(real.unwrap_or_else(|| step.into()));
    }
    place
}

/// A sorted listing. `irregular` says what a link, pipe or device counts as.
pub(crate) fn list_folder(
    folder: &Path,
    mut irregular: impl FnMut(&fs::DirEntry) -> Option<Kind>,
) -> std::io::Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let kind = match entry.file_type()? {
            found if found.is_file() => Some(Kind::File),
            found if found.is_dir() => Some(Kind::Folder),
            _ => irregular(&entry),
        };
        entries
            .extend(kind.map(|kind| Entry { name: entry.file_name().to_string_lossy().into_owned(), kind }));
    }
    entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    Ok(entries)
}

/// As [`list_folder`], with the folder's symbolic links beside its plain entries.
pub(crate) fn list_with_links(folder: &Path) -> std::io::Result<(Vec<Entry>, Vec<crate::Link>)> {
    let mut links = Vec::new();
    let entries = list_folder(folder, |entry| {
        let target = fs::read_link(entry.path()).ok()?;
        let target = target.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        links.push(crate::Link {
            name: entry.file_name().to_string_lossy().into_owned(),
            target: Some(target),
        });
        None
    })?;
    Ok((entries, links))
}

#[cfg(test)]
mod tests {
    use super::with_slashes;

    #[test]
    fn a_windows_path_keeps_its_root_when_it_is_joined() {
        for (path, joined) in [
            (r"\\?\C:\fleet\apps", "C:/fleet/base"),
            (r"C:\fleet\apps", "C:/fleet/base"),
            (r".\fleet\apps\", "fleet/base"),
            (r"\\?\UNC\server\share\apps", r"\\server\share/base"),
            (r"\\wsl$\Debian\fleet\apps", r"\\wsl$\Debian/fleet/base"),
            ("//server/share/fleet/apps", r"\\server\share/fleet/base"),
        ] {
            assert_eq!(careen_go::path::join(&with_slashes(path), "../base"), joined);
        }
    }
}
