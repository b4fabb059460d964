//! What a repository under review may hand to git: an address on the network, and a plain name.

use crate::fault::{Fault, Result};
use crate::http::{Url, escape};

#[derive(Clone)]
pub(super) struct Address {
    pub url: Url,
    /// Written as `user@host:path`, where the path may start at the user's home.
    is_scp: bool,
}

impl Address {
    /// Refuses local paths, options, and the helper transports that run a program.
    pub(super) fn parse(text: &str) -> Result<Self> {
        let scp = text.split_once(':').filter(|(server, path)| {
            server.contains('@')
                && !server.contains('/')
                && !path.starts_with([':', '-'])
                && !path.starts_with("//")
        });
        let url = Url::parse(&scp.map_or(text.to_owned(), |(server, path)| format!("ssh://{server}/{path}")));
        let is_allowed = |url: &Url| {
            matches!(&*url.scheme, "http" | "https" | "ssh")
                && !url.login.as_ref().is_some_and(|login| login.name.starts_with('-'))
        };
        let url = url.ok().filter(is_allowed);
        url.map(|url| Self { url, is_scp: scp.is_some() }).ok_or_else(|| {
            Fault::lasting("a git address must be http://, https://, ssh:// or user@host:path")
        })
    }

    /// Made again from the checked parts, and with no password, which a command line would show.
    pub(super) fn for_git(&self) -> String {
        let Url { scheme, login, host, path, .. } = &self.url;
        let user = login.as_ref().filter(|login| login.password.is_empty() || scheme == "ssh");
        let user = user.map(|login| format!("{}@", escape(&login.name))).unwrap_or_default();
        match path.strip_prefix('/') {
            Some(path) if self.is_scp => format!("{user}{host}:{path}"),
            _ => format!("{scheme}://{user}{}{path}", self.url.authority()),
        }
    }

    /// A submodule's address, which may be relative to this one.
    pub(super) fn join(&self, submodule: &str) -> String {
        if !submodule.starts_with("./") && !submodule.starts_with("../") {
            return submodule.to_owned();
        }
        let mut joined = self.clone();
        joined.url.path = careen_go::path::join(&self.url.path, submodule);
        joined.for_git()
    }
}

/// Refuses a name that git would take for an option, a pattern or a refspec.
pub(super) fn checked_reference(name: &str) -> Result<&str> {
    let is_special = |character: char| character.is_control() || " ~^:?*[\\".contains(character);
    if name.is_empty() || name.starts_with(['-', '+']) || name.contains(is_special) || name.contains("..") {
        return Err(Fault::broken(format_args!("`{name}` is not a valid name for a git reference")));
    }
    Ok(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_addresses_on_the_network_reach_git() {
        let cases = [
            ("https://me:pw@a.test/team/fleet.git", Some("https://a.test/team/fleet.git")),
            ("ssh://git@a.test:2222/fleet", Some("ssh://git@a.test:2222/fleet")),
            ("git@a.test:team/fleet", Some("git@a.test:team/fleet")),
            ("git@a.test:/srv/fleet", Some("git@a.test:/srv/fleet")),
            ("--upload-pack=program", None),
            ("ssh://-option/fleet", None),
            ("-option@a.test:fleet", None),
            ("git@a.test:-option", None),
            ("ext::program", None),
            ("helper::https://a.test/fleet", None),
            ("file:///srv/fleet", None),
            ("/srv/fleet", None),
            ("../fleet", None),
        ];
        for (text, expected) in cases {
            assert_eq!(
                Address::parse(text).ok().map(|address| address.for_git()).as_deref(),
                expected,
                "{text}"
            );
        }
    }

    #[test]
    fn a_reference_is_only_a_name() {
        assert!(checked_reference("refs/tags/v1.0.0+build").is_ok());
        for name in ["", "--option", "+main", "main:other", "refs/*", "a b", "a..b"] {
            assert!(checked_reference(name).is_err(), "{name}");
        }
    }
}
