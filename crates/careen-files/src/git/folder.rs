//! A checkout's `.git`, read directly: starting git would take longer than a small run does.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use gix_index::hash::Kind as HashKind;

use crate::Error;

/// Where git keeps what it knows of one checkout.
pub struct GitFolder {
    /// Holds `HEAD` and the index.
    own: PathBuf,
    /// Holds the configuration. A linked worktree shares it with its main repository.
    common: PathBuf,
    config: String,
    index: OnceLock<Result<gix_index::File, Error>>,
}

impl GitFolder {
    /// `None` unless `root` is the top of a checkout.
    pub fn of(root: &Path) -> Option<Self> {
        let follow = |from: &Path, file: &Path| {
            let text = fs::read_to_string(file).ok()?;
            Some(from.join(text.trim_start_matches("gitdir:").trim()))
        };
        let dot_git = root.join(".git");
        let own = if dot_git.is_dir() { dot_git } else { follow(root, &dot_git)? };
        let common = follow(&own, &own.join("commondir")).unwrap_or_else(|| own.clone());
        let config = fs::read_to_string(common.join("config")).unwrap_or_default();
        Some(Self { own, common, config, index: OnceLock::new() })
    }

    /// The URL of each remote.
    pub fn remotes(&self) -> Vec<&str> {
        settings(&self.config, "remote", "url")
    }

    /// The branch that is checked out, if one is.
    pub fn branch(&self) -> Option<String> {
        let head = fs::read_to_string(self.own.join("HEAD")).ok()?;
        match head.trim().strip_prefix("ref: refs/heads/")? {
            // References are kept in a table, which only git can read.
            ".invalid" => {
                let name = super::run(super::command(&self.own).args(["branch", "--show-current"])).ok()?;
                Some(String::from_utf8_lossy(&name).trim().to_owned()).filter(|name| !name.is_empty())
            }
            branch => Some(branch.to_owned()),
        }
    }

    /// The tracked files. It is read when it is first asked for.
    pub(super) fn index(&self) -> Result<&gix_index::File, Error> {
        let index = self.index.get_or_init(|| {
            let is_sha256 = settings(&self.config, "extensions", "objectformat").contains(&"sha256");
            let hash = if is_sha256 { HashKind::Sha256 } else { HashKind::Sha1 };
            let options = gix_index::decode::Options { thread_limit: Some(1), ..Default::default() };
            gix_index::File::at_or_default(self.own.join("index"), hash, true, options).map_err(|error| {
                Error::Unreadable { path: ".git/index".to_owned(), reason: error.to_string() }
            })
        });
        index.as_ref().map_err(Error::clone)
    }

    pub(super) fn ignores_case(&self) -> bool {
        settings(&self.config, "core", "ignorecase").last() == Some(&"true")
    }

    /// The files of ignore rules that hold for the whole checkout, the weaker first.
    pub(super) fn exclude_files(&self) -> Vec<PathBuf> {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let home = std::env::home_dir().unwrap_or_default();
        let users_folder = variable("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config")).join("git");
        let users_configs = match variable("GIT_CONFIG_GLOBAL") {
            Some(file) => vec![file],
            None => vec![users_folder.join("config"), home.join(".gitconfig")],
        };

        let mut users_rules = users_folder.join("ignore");
        let configs = users_configs.iter().filter_map(|file| fs::read_to_string(file).ok());
        for config in configs.chain([self.config.clone()]) {
            if let Some(file) = settings(&config, "core", "excludesfile").last() {
                users_rules = file.strip_prefix("~/").map_or_else(|| file.into(), |rest| home.join(rest));
            }
        }
        vec![users_rules, self.common.join("info/exclude")]
    }
}

/// Each value of `key` in a git configuration, under `section` and any of its subsections.
fn settings<'c>(config: &'c str, section: &str, key: &str) -> Vec<&'c str> {
    let mut values = Vec::new();
    let mut is_in_section = false;
    for line in config.lines().map(str::trim) {
        if let Some(header) = line.strip_prefix('[') {
            is_in_section =
                header.split([' ', ']']).next().is_some_and(|name| name.eq_ignore_ascii_case(section));
        } else if is_in_section
            && let Some((name, value)) = line.split_once('=')
            && name.trim().eq_ignore_ascii_case(key)
        {
            values.push(value.trim().trim_matches('"'));
        }
    }
    values
}
