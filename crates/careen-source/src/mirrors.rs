//! Sends requests to the servers that the user has put in place of others.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use careen_files::Address;
use careen_files::source::{Request, Source};

use crate::http::Url;

/// Pairs of a URL prefix and what replaces it. The longest prefix that ends at a `/` wins, in any spelling.
#[derive(Debug, Clone, Default)]
pub struct Mirrors(Arc<[Mirror]>);

#[derive(Debug)]
struct Mirror {
    prefix: String,
    address: Address,
    to: String,
    is_used: AtomicBool,
}

impl<P: AsRef<str>, T: AsRef<str>> FromIterator<(P, T)> for Mirrors {
    fn from_iter<I: IntoIterator<Item = (P, T)>>(pairs: I) -> Self {
        let mirror = |(prefix, to): (P, T)| Mirror {
            prefix: prefix.as_ref().trim_end_matches('/').to_owned(),
            address: Address::new(prefix.as_ref()),
            to: to.as_ref().trim_end_matches('/').to_owned(),
            is_used: AtomicBool::new(false),
        };
        Self(pairs.into_iter().map(mirror).collect())
    }
}

impl Mirrors {
    /// Whether a request has gone to the mirror for `prefix`, from this or from any clone of it.
    pub fn has_used(&self, prefix: &str) -> bool {
        let mut named = self.0.iter().filter(|mirror| mirror.prefix == prefix.trim_end_matches('/'));
        named.any(|mirror| mirror.is_used.load(Ordering::Relaxed))
    }

    pub(crate) fn for_url(&self, url: &str) -> Option<String> {
        self.replace(url, Address::after)
    }

    pub(crate) fn for_repository(&self, url: &str) -> Option<String> {
        self.replace(url, Address::repository_after)
    }

    /// `rest_after` matches a prefix that is spelt otherwise.
    fn replace(&self, url: &str, rest_after: fn(&Address, &Address) -> Option<String>) -> Option<String> {
        let address = Address::new(url);
        let matching = self.0.iter().filter_map(|mirror| {
            let as_written =
                url.strip_prefix(&mirror.prefix).filter(|rest| rest.is_empty() || rest.starts_with('/'));
            let rest = as_written.map(str::to_owned).or_else(|| rest_after(&address, &mirror.address))?;
            Some((mirror, rest, as_written.is_none()))
        });
        let (mirror, rest, _) = matching.min_by_key(|(_, rest, is_respelt)| (rest.len(), *is_respelt))?;
        mirror.is_used.store(true, Ordering::Relaxed);
        Some(format!("{}{rest}", mirror.to))
    }

    /// The source's Secrets stay behind, because they belong to its own server.
    pub(crate) fn for_source(&self, source: &Source) -> Option<Request> {
        let mirror = match source {
            Source::Git { .. } => self.for_repository(&source.url())?,
            _ => self.for_url(&source.url())?,
        };
        let mut source = source.clone();
        let (scheme, place) = mirror.split_once("://")?;
        let is_plain = scheme == "http";
        match &mut source {
            Source::Git { url, .. } | Source::File { url } => url.clone_from(&mirror),
            Source::Oci { url, insecure, .. } | Source::Tags { url, insecure, .. } => {
                (*url, *insecure) = (format!("oci://{place}"), is_plain);
            }
            Source::Chart { repository, name, insecure, .. } => {
                let scheme = if repository.starts_with("oci://") { "oci" } else { scheme };
                let (above, last) = place.rsplit_once('/')?;
                (*repository, *name, *insecure) = (format!("{scheme}://{above}"), last.to_owned(), is_plain);
            }
            Source::Bucket { endpoint, name, insecure, .. } => {
                let (host, bucket) = place.split_once('/')?;
                (*endpoint, *name, *insecure) = (host.to_owned(), bucket.to_owned(), is_plain);
            }
        }
        Some(source.into())
    }

    pub(crate) fn servers(&self) -> impl Iterator<Item = (String, u16)> {
        self.0
            .iter()
            .filter_map(|mirror| Url::parse(&mirror.to).ok())
            .map(|url| (url.host.clone(), url.port()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_whole_prefix_wins() {
        let mirrors =
            Mirrors::from_iter([("oci://a.test", "oci://m.test/a/"), ("oci://a.test/team/", "oci://t.test")]);
        let cases = [
            ("oci://a.test/x/web", Some("oci://m.test/a/x/web")),
            ("oci://a.test/team/web", Some("oci://t.test/web")),
            ("oci://a.test/teams/web", Some("oci://m.test/a/teams/web")),
            ("oci://A.test:443/team/web", Some("oci://t.test/web")),
            ("https://a.test/team/web", None),
            ("oci://a.test.example/web", None),
        ];
        for (url, expected) in cases {
            assert_eq!(mirrors.for_url(url).as_deref(), expected, "{url}");
        }
    }

    #[test]
    fn a_git_repository_matches_in_any_spelling() {
        let mirrors = Mirrors::from_iter([
            ("https://a.test/team", "https://m.test/all"),
            ("https://a.test/team/one.git", "https://m.test/one"),
            ("https://b.test", "https://m.test/b"),
        ]);
        let mirrored = |url| mirrors.for_repository(url).unwrap();
        assert_eq!(mirrored("ssh://git@a.test/Team/two.git"), "https://m.test/all/two.git");
        assert_eq!(mirrored("git@a.test:team/one"), "https://m.test/one");
        assert!(mirrors.has_used("https://a.test/team") && !mirrors.has_used("https://b.test"));
    }
}
