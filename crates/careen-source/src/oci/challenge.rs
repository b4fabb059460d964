//! The WWW-Authenticate header, in which a registry says how to log in.

use crate::http::Response;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Challenge {
    Basic,
    /// A token is to be had from the service at `realm`.
    Bearer {
        realm: String,
        service: String,
        /// A registry behind a proxy may know the repository by another name.
        scope: String,
    },
}

impl Challenge {
    pub(super) fn in_answer(response: &Response) -> Option<Self> {
        Self::among(response.headers("www-authenticate")).filter(|_| response.status == 401)
    }

    /// A server may offer several schemes, in one header or in one each. A token needs no login, so it wins.
    fn among<'h>(headers: impl Iterator<Item = &'h str>) -> Option<Self> {
        headers
            .flat_map(after_each_comma)
            .filter_map(Self::parse)
            .max_by_key(|challenge| *challenge != Self::Basic)
    }

    fn parse(text: &str) -> Option<Self> {
        let (scheme, parameters) = text.trim_start().split_once([' ', ',']).unwrap_or((text.trim(), ""));
        let optional = |name| parameter(parameters, name).unwrap_or_default().to_owned();
        match &*scheme.to_ascii_lowercase() {
            "basic" => Some(Self::Basic),
            "bearer" => Some(Self::Bearer {
                realm: parameter(parameters, "realm")?.to_owned(),
                service: optional("service"),
                scope: optional("scope"),
            }),
            _ => None,
        }
    }
}

/// The header from each place at which a challenge may start.
fn after_each_comma(header: &str) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let commas = header.match_indices(move |character| {
        is_quoted ^= character == '"';
        character == ',' && !is_quoted
    });
    std::iter::once(header).chain(commas.map(|(at, _)| &header[at + 1..]))
}

fn parameter<'h>(mut parameters: &'h str, wanted: &str) -> Option<&'h str> {
    loop {
        let (name, rest) = parameters.split_once('=')?;
        let (value, rest) = match rest.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"')?,
            None => rest.split_once(',').unwrap_or((rest, "")),
        };
        if name.trim_matches([' ', ',']).eq_ignore_ascii_case(wanted) {
            return Some(value);
        }
        parameters = rest;
    }
}

#[cfg(test)]
mod tests {
    use super::Challenge;

    #[test]
    fn quoted_values_may_hold_commas_and_equals_signs() {
        let header =
            r#"Bearer scope="repository:a:pull,push", Realm="https://a.test/token?x=1",service=a.test"#;
        let (realm, scope) = ("https://a.test/token?x=1".into(), "repository:a:pull,push".into());
        let expected = Some(Challenge::Bearer { realm, service: "a.test".into(), scope });
        assert_eq!(Challenge::among([header].into_iter()), expected);
        assert_eq!(Challenge::among(["Negotiate", header, "Basic"].into_iter()), expected);
        assert_eq!(Challenge::among([&*format!(r#"Basic realm="a, b", {header}"#)].into_iter()), expected);
        assert_eq!(
            Challenge::among([r#"Negotiate, Basic realm="x, Bearer realm=y""#].into_iter()),
            Some(Challenge::Basic)
        );
    }
}
