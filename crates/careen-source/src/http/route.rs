//! How a source's server is reached: its certificates and its proxy.

use std::fmt::Display;

use careen_files::source::{Access, SecretData};

use super::{Url, escape};
use crate::fault::Result;

/// The default one trusts the system's roots, and obeys the proxy variables.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Route {
    /// In PEM. These are trusted as well as the system's.
    pub authorities: Option<String>,
    /// A certificate and its key, in PEM.
    pub identity: Option<(String, String)>,
    pub skip_verification: bool,
    /// With its login, if it has one.
    pub proxy: Option<String>,
}

impl Route {
    pub(crate) fn of(access: &Access) -> Result<Self> {
        // A GitRepository, and an old HelmRepository, keep certificates beside their password.
        let secrets = [&access.certificates, &access.credentials];
        let find = |keys: [&str; 2]| {
            secrets.iter().find_map(|secret| keys.iter().find_map(|key| secret.get(key))).map(str::to_owned)
        };
        Ok(Self {
            authorities: find(["ca.crt", "caFile"]),
            identity: find(["tls.crt", "certFile"]).zip(find(["tls.key", "keyFile"])),
            skip_verification: false,
            proxy: proxy_in(&access.proxy)?,
        })
    }

    /// A repository that brings its own proxy and authority can play any server. So none of the user's
    /// logins may take such a route, and what comes back is cached apart.
    pub(crate) fn is_users_own(&self) -> bool {
        self.proxy.is_none()
    }

    /// What `place`, reached this way, is called in the cache.
    pub(crate) fn cache_name(&self, place: impl Display) -> String {
        match &self.proxy {
            Some(proxy) => format!("{place} by way of {proxy}"),
            None => place.to_string(),
        }
    }
}

fn proxy_in(secret: &SecretData) -> Result<Option<String>> {
    let Some(address) = secret.get("address") else { return Ok(None) };
    let url = Url::parse(address)?;
    let login = crate::credentials::Login::in_secret(secret).or(url.login.clone());
    let login = login.map(|login| format!("{}:{}@", escape(&login.name), escape(&login.password)));
    Ok(Some(format!("{}://{}{}:{}", url.scheme, login.unwrap_or_default(), url.host, url.port())))
}
