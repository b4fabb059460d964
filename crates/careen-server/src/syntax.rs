//! The forms of text that Kubernetes has rules for.

use careen_kube::is_placeholder_in;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
    DnsLabel,
    /// A DNS label that starts with a letter.
    ServiceName,
    DnsSubdomain,
    /// Any name that can be part of a URL's path.
    PathSegment,
    /// The key of a label or an annotation.
    QualifiedName,
    LabelValue,
    /// A key of a ConfigMap or Secret.
    DataKey,
    PortName,
    VariableName,
    HeaderName,
    /// What a container may ask for.
    ResourceName,
    Quantity,
}

impl Syntax {
    /// What is wrong with `text`, if anything is.
    pub(super) fn complaint(self, text: &str) -> Option<String> {
        (!self.allows(text) && !is_placeholder_in(text))
            .then(|| format!("`{text}` must be {}", self.description()))
    }

    fn allows(self, text: &str) -> bool {
        let made_of =
            |others: &[u8]| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || others.contains(&byte));
        let has_plain_ends = text.starts_with(char::is_alphanumeric) && text.ends_with(char::is_alphanumeric);
        match self {
            Self::DnsLabel => text.len() <= 63 && is_dns_word(text),
            Self::ServiceName => Self::DnsLabel.allows(text) && text.starts_with(char::is_alphabetic),
            Self::DnsSubdomain => text.len() <= 253 && text.split('.').all(is_dns_word),
            Self::PathSegment => !matches!(text, "" | "." | "..") && !text.contains(['/', '%']),
            Self::QualifiedName => {
                let (prefix, name) = text.split_once('/').unwrap_or(("none", text));
                Self::DnsSubdomain.allows(prefix) && !name.is_empty() && Self::LabelValue.allows(name)
            }
            Self::LabelValue => text.is_empty() || (text.len() <= 63 && has_plain_ends && made_of(b"-_.")),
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
            Self::HeaderName => !text.is_empty() && made_of(b"-"),
            Self::ResourceName => {
                matches!(text, "cpu" | "memory" | "ephemeral-storage")
                    || text.starts_with("hugepages-")
                    || text.contains('/')
            }
            Self::Quantity => is_quantity(text.trim()),
        }
    }

    fn description(self) -> &'static str {
        match self {
            Self::DnsLabel => "at most 63 lower-case letters, digits and inner `-`",
            Self::ServiceName => {
                "at most 63 lower-case letters, digits and inner `-`, starting with a letter"
            }
            Self::DnsSubdomain => "at most 253 lower-case letters, digits and inner `-` or `.`",
            Self::PathSegment => "a name without `/` or `%`",
            Self::QualifiedName => {
                "at most 63 letters, digits and inner `-`, `_` or `.`, perhaps after a domain and `/`"
            }
            Self::LabelValue => "at most 63 letters, digits and inner `-`, `_` or `.`",
            Self::DataKey => "at most 253 letters, digits, `-`, `_` and `.`",
            Self::PortName => {
                "at most 15 lower-case letters, digits and single inner `-`, with one letter or more"
            }
            Self::VariableName => "printable ASCII without `=`",
            Self::HeaderName => "letters, digits and `-`",
            Self::ResourceName => {
                "cpu, memory, ephemeral-storage, hugepages-SIZE, or a name after a domain and `/`"
            }
            Self::Quantity => "a quantity such as `250m`, `1.5` or `64Mi`",
        }
    }
}

fn is_dns_word(word: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    !word.is_empty() && !word.starts_with('-') && !word.ends_with('-') && word.bytes().all(is_allowed)
}

fn is_quantity(text: &str) -> bool {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let suffix = unsigned.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let is_unit = matches!(suffix, "" | "n" | "u" | "m" | "k" | "M" | "G" | "T" | "P" | "E")
        || matches!(suffix, "Ki" | "Mi" | "Gi" | "Ti" | "Pi" | "Ei")
        || suffix.strip_prefix(['e', 'E']).is_some_and(|exponent| exponent.parse::<i64>().is_ok());
    !text.is_empty() && is_unit && unsigned.matches('.').count() <= 1
}

#[cfg(test)]
mod tests {
    use super::Syntax::*;

    #[test]
    fn each_form_has_its_bounds() {
        let cases = [
            (DnsLabel, "1a-b", "a.b"),
            (ServiceName, "a1", "1a"),
            (DnsSubdomain, "a.b-c", "a..b"),
            (PathSegment, "system:Auth", "a/b"),
            (QualifiedName, "example.com/A_b", "Example.com/a"),
            (LabelValue, "", "1.0+build"),
            (DataKey, ".env", "..data"),
            (PortName, "h2c", "8080"),
            (VariableName, "my.var", "A=B"),
            (Quantity, "1e3", "1GB"),
            (DnsLabel, "app-..PLACEHOLDER_NAME..", "app-"),
        ];
        for (syntax, good, bad) in cases {
            assert_eq!(syntax.complaint(good), None);
            assert!(syntax.complaint(bad).is_some(), "{bad}");
        }
    }
}
