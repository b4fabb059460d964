//! The forms of text that Kubernetes has rules for.

use careen_kube::is_placeholder_in;

use crate::Code;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Syntax {
    DnsLabel,
    /// A DNS label that starts with a letter.
    Dns1035Label,
    DnsSubdomain,
    /// A DNS subdomain, or the start of one.
    NamePrefix,
    /// `*.` and a DNS subdomain.
    WildcardSubdomain,
    /// Any name that can be part of a URL's path.
    PathSegment,
    /// The key of a label or an annotation.
    LabelKey,
    /// The same form, for something else.
    QualifiedName,
    LabelValue,
    /// A key of a ConfigMap or Secret.
    DataKey,
    PortName,
    VariableName,
    /// What a variable's name had to be before Kubernetes 1.32.
    PlainVariableName,
    HeaderName,
    /// A domain, a `/` and a path.
    DomainPrefixedPath,
    Percent,
    /// A path that stays inside the folder that it starts in.
    RelativePath,
    /// A path without `..`.
    PathWithoutBacksteps,
}

impl Syntax {
    /// What is wrong with `text`, if anything is.
    pub(crate) fn complaint(self, text: &str) -> Option<String> {
        (!self.allows(text) && !is_placeholder_in(text)).then(|| format!("`{text}` {}", self.demand()))
    }

    pub(crate) fn code(self) -> Code {
        match self {
            Self::LabelKey | Self::LabelValue => Code::InvalidLabel,
            Self::Percent | Self::RelativePath | Self::PathWithoutBacksteps => Code::InvalidValue,
            _ => Code::InvalidName,
        }
    }

    pub(crate) fn allows(self, text: &str) -> bool {
        let made_of =
            |others: &[u8]| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || others.contains(&byte));
        match self {
            Self::DnsLabel => text.len() <= 63 && is_dns_word(text),
            Self::Dns1035Label => Self::DnsLabel.allows(text) && text.starts_with(char::is_alphabetic),
            Self::DnsSubdomain => text.len() <= 253 && text.split('.').all(is_dns_word),
            Self::NamePrefix => match text.strip_suffix('-') {
                // The server puts one letter in place of the last two characters.
                Some(start) if !start.is_empty() => {
                    let mut letters = start.chars();
                    letters.next_back();
                    Self::DnsSubdomain.allows(&format!("{}a", letters.as_str()))
                }
                _ => Self::DnsSubdomain.allows(text),
            },
            Self::WildcardSubdomain => {
                text.len() <= 253
                    && text.strip_prefix("*.").is_some_and(|rest| Self::DnsSubdomain.allows(rest))
            }
            Self::PathSegment => !matches!(text, "" | "." | "..") && !text.contains(['/', '%']),
            Self::LabelKey | Self::QualifiedName => {
                let (prefix, name) = text.split_once('/').unwrap_or(("none", text));
                Self::DnsSubdomain.allows(prefix) && !name.is_empty() && Self::LabelValue.allows(name)
            }
            Self::LabelValue => {
                let has_plain_ends =
                    text.starts_with(char::is_alphanumeric) && text.ends_with(char::is_alphanumeric);
                text.is_empty() || (text.len() <= 63 && has_plain_ends && made_of(b"-_."))
            }
            Self::DataKey => {
                (1..=253).contains(&text.len()) && made_of(b"-_.") && text != "." && !text.starts_with("..")
            }
            Self::PortName => {
                text.len() <= 15
                    && is_dns_word(text)
                    && !text.contains("--")
                    && text.contains(char::is_alphabetic)
            }
            Self::VariableName => {
                !text.is_empty() && text.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'=')
            }
            Self::PlainVariableName => {
                made_of(b"-_.")
                    && !matches!(text, "" | ".")
                    && !text.starts_with("..")
                    && !text.starts_with(char::is_numeric)
            }
            Self::HeaderName => !text.is_empty() && made_of(b"-"),
            Self::DomainPrefixedPath => text.split_once('/').is_some_and(|(domain, path)| {
                Self::DnsSubdomain.allows(domain) && !path.is_empty() && made_of(b"/-._~%!$&'()*+,;=:")
            }),
            Self::Percent => text
                .strip_suffix('%')
                .is_some_and(|digits| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())),
            Self::RelativePath => !text.starts_with('/') && Self::PathWithoutBacksteps.allows(text),
            Self::PathWithoutBacksteps => text.split('/').all(|part| part != ".."),
        }
    }

    /// Each starts with the server's own words, so that they can be searched for.
    fn demand(self) -> &'static str {
        match self {
            Self::DnsLabel => "must be a lowercase RFC 1123 label: at most 63 letters, digits and inner `-`",
            Self::Dns1035Label => {
                "must be a DNS-1035 label: at most 63 lower-case letters, digits and inner `-`, starting with a letter"
            }
            Self::DnsSubdomain | Self::NamePrefix => {
                "must be a lowercase RFC 1123 subdomain: at most 253 letters, digits and inner `-` or `.`"
            }
            Self::WildcardSubdomain => "must be a wildcard DNS-1123 subdomain: `*.` and then a plain one",
            Self::PathSegment => "may not contain '/' or '%', nor be '.' or '..'",
            Self::LabelKey | Self::QualifiedName => {
                "must be a qualified name: at most 63 letters, digits and inner `-`, `_` or `.`, perhaps after a domain and `/`"
            }
            Self::LabelValue => "must be a valid label: at most 63 letters, digits and inner `-`, `_` or `.`",
            Self::DataKey => "must be a valid config key: at most 253 letters, digits, `-`, `_` and `.`",
            Self::PortName => {
                "must be no more than 15 characters (lower-case letters, digits and single inner `-`), and must contain at least one letter"
            }
            Self::VariableName => "must be a valid environment variable name: printable ASCII without `=`",
            Self::PlainVariableName => {
                "must be a valid environment variable name: letters, digits, `-`, `_` and `.`, not starting with a digit"
            }
            Self::HeaderName => "must be a valid HTTP header: letters, digits and `-`",
            Self::DomainPrefixedPath => "must be a domain-prefixed path, such as `example.com/name`",
            Self::Percent => "must be a valid percent string such as `25%`, or a number without quotes",
            Self::RelativePath => "must be a relative path, and must not contain '..'",
            Self::PathWithoutBacksteps => "must not contain '..'",
        }
    }

    /// The form of a Service's name in Kubernetes 1.`release`.
    pub(crate) fn service_name(release: u64) -> Self {
        if release >= 36 { Self::DnsLabel } else { Self::Dns1035Label }
    }
}

fn is_dns_word(word: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    !word.is_empty() && !word.starts_with('-') && !word.ends_with('-') && word.bytes().all(is_allowed)
}

#[cfg(test)]
mod tests {
    use super::Syntax::*;

    #[test]
    fn each_form_has_its_bounds() {
        let cases = [
            (DnsLabel, "1a-b", "a.b"),
            (Dns1035Label, "a1", "1a"),
            (DnsSubdomain, "a.b-c", "a..b"),
            (NamePrefix, "web-", "Web-"),
            (WildcardSubdomain, "*.a.b", "a.*.b"),
            (PathSegment, "system:Auth", "a/b"),
            (LabelKey, "example.com/A_b", "Example.com/a"),
            (LabelValue, "", "1.0+build"),
            (DataKey, ".env", "..data"),
            (PortName, "h2c", "8080"),
            (VariableName, "1 a", "A=B"),
            (PlainVariableName, "my.var", "1a"),
            (DomainPrefixedPath, "k8s.io/ingress-nginx", "nginx"),
            (Percent, "25%", "25"),
            (RelativePath, "a/..b", "a/../b"),
            (DnsLabel, "app-..PLACEHOLDER_NAME..", "app-"),
        ];
        for (syntax, good, bad) in cases {
            assert_eq!(syntax.complaint(good), None);
            assert!(syntax.complaint(bad).is_some(), "{bad}");
        }
    }
}
