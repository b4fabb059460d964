//! Registry logins in the format of Docker's config.json, which Helm and pull secrets share.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use careen_files::source::{Access, SecretData};
use serde::Deserialize;

use super::{Login, in_home, variable};
use crate::fault::{Fault, Result};
use crate::json;

const DOCKER_HUB: &str = "https://index.docker.io/v1/";

#[derive(Clone)]
pub(crate) enum RegistryLogin {
    Password(Login),
    /// An OAuth refresh token, which a token service exchanges.
    IdentityToken(String),
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Config {
    auths: BTreeMap<String, Auth>,
    cred_helpers: BTreeMap<String, String>,
    creds_store: Option<String>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Auth {
    auth: String,
    username: String,
    password: String,
    identitytoken: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct HelperAnswer {
    username: String,
    secret: String,
}

pub(super) fn config_file() -> Option<PathBuf> {
    Some(variable("DOCKER_CONFIG").map(PathBuf::from).or_else(|| in_home(".docker"))?.join("config.json"))
}

impl RegistryLogin {
    /// A Secret is part of what is under review, so the helper programs that it names are not run.
    pub(crate) fn in_secrets(access: &Access, host: &str, repository: &str) -> Option<Self> {
        let entries =
            std::iter::once(&access.credentials).chain(&access.pull_secrets).filter_map(auths_in).flatten();
        let logins =
            entries.filter_map(|(key, auth)| Some((closeness(&key, host, repository)?, auth.login()?)));
        let closest = logins.min_by_key(|(closeness, _)| Reverse(*closeness));
        closest.map(|(_, login)| login).or(Login::in_secret(&access.credentials).map(Self::Password))
    }

    pub(super) fn in_file(file: &Path, host: &str) -> Result<Option<Self>> {
        let Some(text) = std::fs::read(file).ok().filter(|text| !text.trim_ascii().is_empty()) else {
            return Ok(None);
        };
        // The parser's own message could quote a password.
        let config: Config =
            json::read(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text)).map_err(|error| {
                let line = if error.line() > 0 { format!(":{}", error.line()) } else { String::new() };
                Fault::lasting(format_args!("{}{line}: is not a valid file of logins", file.display()))
            })?;
        let own_helper = config.cred_helpers.iter().find(|(key, _)| server(key) == server(host));
        let helper = own_helper.map(|(_, helper)| helper).or(config.creds_store.as_ref());
        Ok(helper.and_then(|helper| Self::from_helper(helper, host)).or_else(|| config.stored(host)))
    }

    /// A helper that is missing or fails has no login, and a public artifact needs none.
    fn from_helper(helper: &str, host: &str) -> Option<Self> {
        // Windows finds only an .exe by itself, and Google's helper is a .cmd.
        let endings: &[&str] = if cfg!(windows) { &["", ".cmd", ".bat"] } else { &[""] };
        let mut child = endings.iter().find_map(|ending| {
            let mut command = Command::new(format!("docker-credential-{helper}{ending}"));
            command.arg("get").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()
        })?;
        let asked = child.stdin.take()?.write_all(server(host).as_bytes());
        let output = child.wait_with_output().ok().filter(|_| asked.is_ok())?;
        let HelperAnswer { username, secret } = serde_json::from_slice(&output.stdout).ok()?;
        match &*username {
            "<token>" => Some(Self::IdentityToken(secret)),
            _ => Login::unless_empty(&username, &secret).map(Self::Password),
        }
    }
}

impl Config {
    fn stored(&self, host: &str) -> Option<RegistryLogin> {
        self.auths.iter().filter(|(key, _)| server(key) == server(host)).find_map(|(_, auth)| auth.login())
    }
}

impl Auth {
    fn login(&self) -> Option<RegistryLogin> {
        if !self.identitytoken.is_empty() {
            return Some(RegistryLogin::IdentityToken(self.identitytoken.clone()));
        }
        let joined = BASE64_STANDARD.decode(&self.auth).ok().and_then(|bytes| String::from_utf8(bytes).ok());
        let pair = joined.as_deref().and_then(|joined| joined.split_once(':'));
        let (name, password) = pair.unwrap_or((&self.username, &self.password));
        Login::unless_empty(name, password).map(RegistryLogin::Password)
    }
}

/// The older kind of pull secret has no `auths` around its entries.
fn auths_in(secret: &SecretData) -> Option<BTreeMap<String, Auth>> {
    match secret.get(".dockerconfigjson") {
        Some(text) => json::read::<Config>(text.as_bytes()).ok().map(|config| config.auths),
        None => json::read(secret.get(".dockercfg")?.as_bytes()).ok(),
    }
}

/// How well a pull secret's key fits: by the length of its path, and then by having no `*` for a label.
/// A key for another path of the host comes last, since for a HelmRepository Flux reads only the host.
fn closeness(key: &str, host: &str, repository: &str) -> Option<(Option<usize>, bool)> {
    let [wanted, given] = [key, host].map(|name| Vec::from_iter(server(name).split('.')));
    let fits = wanted.len() == given.len()
        && wanted.iter().zip(&given).all(|(wanted, given)| wanted == given || *wanted == "*");
    let (_, path) = host_and_path(key);
    let path = path.strip_prefix("v1/").or(path.strip_prefix("v2/")).unwrap_or(path);
    fits.then(|| (repository.starts_with(path).then_some(path.len()), wanted == given))
}

/// A key may be a host or a URL.
fn host_and_path(key: &str) -> (&str, &str) {
    let place = key.split_once("://").map_or(key, |(_, rest)| rest);
    place.split_once('/').unwrap_or((place, ""))
}

/// Docker Hub has several names.
fn server(key: &str) -> &str {
    match host_and_path(key).0 {
        "docker.io" | "index.docker.io" | "registry-1.docker.io" => DOCKER_HUB,
        host => host,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pull_secrets_closest_key_wins() {
        let keys = ["*.a.test", "r.a.test/team", "https://r.a.test/v2/team/web", "r.a.test", "b.test/other"];
        let auths = BTreeMap::from(keys.map(|key| (key, serde_json::json!({"username": key}))));
        let cases = [
            ("the longest path", "r.a.test", "team/web", Some(keys[2])),
            ("a shorter path", "r.a.test", "team/db", Some(keys[1])),
            ("the host itself", "r.a.test", "web", Some(keys[3])),
            ("any one label", "s.a.test", "web", Some(keys[0])),
            ("only one label", "r.s.a.test", "web", None),
            ("another port", "s.a.test:5000", "web", None),
            ("another path, for want of better", "b.test", "web", Some(keys[4])),
        ];
        for (name, file) in [
            (".dockerconfigjson", serde_json::json!({"auths": auths})),
            (".dockercfg", serde_json::json!(auths)),
        ] {
            let access =
                Access { credentials: [(name, file.to_string())].into_iter().collect(), ..Access::default() };
            for (why, host, repository, expected) in cases {
                let user = match RegistryLogin::in_secrets(&access, host, repository) {
                    Some(RegistryLogin::Password(login)) => Some(login.name),
                    _ => None,
                };
                assert_eq!(user.as_deref(), expected, "{name}: {why}");
            }
        }
    }
}
