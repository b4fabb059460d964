//! The logins that the user has on this machine, for sources whose Secrets cannot be read.
//!
//! Each is read when a server first asks for it, and is given only to the server that it is for.

mod aws;
mod docker;
mod helm;

use std::path::PathBuf;
use std::sync::OnceLock;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use careen_files::Memo;
use careen_files::source::SecretData;

pub(crate) use self::aws::AwsKeys;
pub(crate) use self::docker::RegistryLogin;
pub(crate) use self::helm::HelmRepository;
use crate::Settings;
use crate::fault::Result;

/// It has no `Debug` or `Display`, so that it cannot reach a message.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Login {
    pub name: String,
    pub password: String,
}

impl Login {
    pub(crate) fn in_secret(secret: &SecretData) -> Option<Self> {
        Self::unless_empty(secret.get("username").unwrap_or(""), secret.get("password").unwrap_or(""))
    }

    fn unless_empty(name: &str, password: &str) -> Option<Self> {
        let is_given = !name.is_empty() || !password.is_empty();
        is_given.then(|| Self { name: name.to_owned(), password: password.to_owned() })
    }

    /// The value of an Authorization header.
    pub(crate) fn basic(&self) -> String {
        format!("Basic {}", BASE64_STANDARD.encode(format!("{}:{}", self.name, self.password)))
    }
}

pub(crate) struct UserCredentials {
    registry_config: Option<PathBuf>,
    repository_config: Option<PathBuf>,
    registries: Memo<String, Result<Vec<(PathBuf, RegistryLogin)>>>,
    repositories: OnceLock<Result<Vec<HelmRepository>>>,
}

impl UserCredentials {
    pub(crate) fn new(settings: &Settings) -> Self {
        Self {
            registry_config: settings.registry_config.clone(),
            repository_config: settings.repository_config.clone(),
            registries: Memo::default(),
            repositories: OnceLock::new(),
        }
    }

    /// Each login for `host` with its file, in the order in which helm looks.
    pub(crate) fn registry(&self, host: &str) -> Result<Vec<(PathBuf, RegistryLogin)>> {
        self.registries.get_or_make(host, || {
            let files = match &self.registry_config {
                Some(named) => vec![named.clone()],
                None => helm::registry_file().into_iter().chain(docker::config_file()).collect(),
            };
            let mut logins = Vec::new();
            for file in files {
                if let Some(login) = RegistryLogin::in_file(&file, host)? {
                    logins.push((file, login));
                }
            }
            Ok(logins)
        })
    }

    pub(crate) fn helm_repositories(&self) -> Result<&[HelmRepository]> {
        let file = || self.repository_config.clone().or_else(helm::repositories_file);
        let read = self.repositories.get_or_init(|| file().map_or(Ok(Vec::new()), |file| helm::read(&file)));
        read.as_deref().map_err(Clone::clone)
    }
}

pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn in_home(path: &str) -> Option<PathBuf> {
    Some(std::env::home_dir()?.join(path))
}
