//! Keeps the credentials in a URL out of messages.

/// `url` as a message may show it: with no user name or password, and no query, which may hold a token.
pub fn without_credentials(url: &str) -> String {
    let (scheme, rest) = url.split_at(url.find("://").map_or(0, |at| at + 3));
    let authority = rest.split('/').next().unwrap_or(rest);
    let is_port = |text: &str| text.ends_with(']') || text.parse::<u16>().is_ok();
    let login_end = match authority.rfind('@') {
        // In `git@host:path` the user is no secret.
        Some(at) if scheme.is_empty() && !authority[..at].contains(':') => None,
        // What is no port is the start of a password with a bare slash in it.
        None if authority.rsplit_once(':').is_some_and(|(_, port)| !is_port(port)) => rest.rfind('@'),
        found => found,
    };
    let rest = &rest[login_end.map_or(0, |at| at + 1)..];
    [scheme, rest.split('?').next().unwrap_or(rest)].concat()
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_spelling_of_a_login_is_shown() {
        let cases = [
            ("https://me:pw@a.test:8443/x@1?token=t", "https://a.test:8443/x@1"),
            ("https://me:p@w@a.test/x", "https://a.test/x"),
            ("https://me:p/w@a.test/x", "https://a.test/x"),
            ("me:pw@a.test/x?token=t", "a.test/x"),
            ("git@a.test:team/fleet", "git@a.test:team/fleet"),
            ("oci://[::1]/web@sha256:00", "oci://[::1]/web@sha256:00"),
        ];
        for (url, shown) in cases {
            assert_eq!(super::without_credentials(url), shown);
        }
    }
}
