//! What git's configuration says about a checkout: the system's, the user's and the checkout's own.

use std::path::{Path, PathBuf};

use gix_config::file::{Metadata, includes, init};
use gix_config::{File, Source};
use gix_ignore::glob::pattern::Case;
use gix_index::hash::Kind as HashKind;

pub(super) struct Settings {
    /// Each remote's URLs, as written and as `insteadOf` rewrites them.
    pub remotes: Vec<String>,
    /// The remote that has the objects which a partial clone lacks.
    pub promisor: Option<String>,
    pub hash: HashKind,
    pub case: Case,
    /// Whether `core.autocrlf` is `true` or `input`.
    pub converts_crlf: bool,
    /// Where it is off, a link is checked out as a plain file.
    pub has_links: bool,
    pub is_sparse: bool,
    /// Whether a sparse checkout is made of whole folders.
    pub is_cone: bool,
    pub users_ignore_file: Option<PathBuf>,
    pub users_attributes_file: Option<PathBuf>,
    /// The names of the filters that have a program. git passes over any other.
    pub filters: Vec<String>,
}

impl Settings {
    /// `own` and `common` are the two parts of a [`GitFolder`](super::GitFolder).
    pub(super) fn read(own: &Path, common: &Path) -> Self {
        let home = std::env::var_os("HOME").map(PathBuf::from).or_else(std::env::home_dir);
        let places = gix_config::path::interpolate::Context {
            git_install_dir: None,
            home_dir: home.as_deref(),
            home_for_user: None,
        };
        let config = load(own, common, places);

        let switch = |key: &str| config.boolean(key).ok().flatten();
        let is = |key: &str, word: &str| {
            config.string(key).is_some_and(|value| value.eq_ignore_ascii_case(word.as_bytes()))
        };
        let users_file = |key: &str, usual_name: &str| match config.path(key) {
            Some(named) => named.interpolate(places).ok(),
            None => {
                let named_folder = std::env::var_os("XDG_CONFIG_HOME").filter(|folder| !folder.is_empty());
                let folder = named_folder.map(PathBuf::from).or_else(|| Some(home.as_ref()?.join(".config")));
                Some(folder?.join("git").join(usual_name))
            }
        };
        let filters = [values(&config, "filter", "clean"), values(&config, "filter", "process")].concat();
        let with_programs = filters.into_iter().filter(|filter| !filter.value.is_empty());
        let promisor =
            values(&config, "remote", "promisor").into_iter().find(|remote| remote.value == "true");
        Self {
            remotes: remotes(&config),
            promisor: promisor.map(|remote| remote.subsection),
            hash: if is("extensions.objectFormat", "sha256") { HashKind::Sha256 } else { HashKind::Sha1 },
            case: if switch("core.ignoreCase") == Some(true) { Case::Fold } else { Case::Sensitive },
            converts_crlf: switch("core.autocrlf") == Some(true) || is("core.autocrlf", "input"),
            has_links: switch("core.symlinks") != Some(false),
            is_sparse: switch("core.sparseCheckout") == Some(true),
            is_cone: switch("core.sparseCheckoutCone") == Some(true),
            users_ignore_file: users_file("core.excludesFile", "ignore"),
            users_attributes_file: users_file("core.attributesFile", "attributes"),
            filters: with_programs.map(|filter| filter.subsection).collect(),
        }
    }
}

/// Every file of settings, the weakest first. One that cannot be read is left to git to complain of.
fn load(own: &Path, common: &Path, places: gix_config::path::interpolate::Context<'_>) -> File {
    let conditions = includes::conditional::Context { git_dir: Some(own), branch_name: None };
    let options = init::Options {
        includes: includes::Options::follow(places, conditions),
        lossy: true,
        ignore_io_errors: true,
    };
    // Finding the installation's file takes a run of git. Only Git for Windows keeps `core.autocrlf` there.
    let installation = cfg!(windows).then_some(Source::GitInstallation);
    let mut files = Vec::new();
    for source in installation.into_iter().chain([Source::System, Source::Git, Source::User]) {
        files.extend(source.storage_location(&mut |name| std::env::var_os(name)).map(|file| (source, file)));
    }
    files.extend([(Source::Local, common.join("config")), (Source::Worktree, own.join("config.worktree"))]);

    let parts = files.into_iter().filter_map(|(source, file)| {
        let mut text = std::fs::read(&file).ok()?;
        File::from_bytes_owned(&mut text, Metadata::from(source).at(file), options).ok()
    });
    let mut config = File::default();
    for part in parts.chain(File::from_env(options).ok().flatten()) {
        let _ = config.append(part);
    }
    config
}

#[derive(Clone)]
struct Setting {
    subsection: String,
    value: String,
}

/// Each value of `key` under any subsection of `section`.
fn values(config: &File, section: &str, key: &str) -> Vec<Setting> {
    let mut found = Vec::new();
    for section in config.sections_by_name(section).into_iter().flatten() {
        let subsection = section.header().subsection_name().map(ToString::to_string).unwrap_or_default();
        for value in section.values(key) {
            found.push(Setting { subsection: subsection.clone(), value: value.to_string() });
        }
    }
    found
}

fn remotes(config: &File) -> Vec<String> {
    let shorthands = values(config, "url", "insteadOf");
    let mut urls = Vec::new();
    for Setting { value: url, .. } in values(config, "remote", "url") {
        let matching = shorthands.iter().filter(|shorthand| url.starts_with(&shorthand.value));
        if let Some(longest) = matching.max_by_key(|shorthand| shorthand.value.len()) {
            urls.push(format!("{}{}", longest.subsection, &url[longest.value.len()..]));
        }
        urls.push(url);
    }
    urls
}
