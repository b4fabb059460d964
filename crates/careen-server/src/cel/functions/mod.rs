//! The functions and methods, by the type of their first argument.

mod convert;
mod lists;
mod network;
mod strings;
mod time;

use std::sync::Arc;

use careen_go::semver::Version;

use super::value::{Outcome, Stop, Val, error, no_overload};
use super::{Evaluator, signatures};
use crate::built_in::base64;
use crate::built_in::syntax::Syntax;
use crate::{Quantity, formats};

impl Evaluator<'_> {
    /// `is_constant` says that the second argument is a literal.
    pub(super) fn call(&mut self, name: &str, arguments: &[Val], is_constant: bool) -> Outcome {
        let steps = match (name, arguments) {
            ("size", [Val::List(_)]) => 0,
            _ => arguments.iter().map(Val::weight).sum(),
        };
        self.spend(steps)?;
        let result = match (name, arguments) {
            ("size", [value]) => self.size(value),
            ("dyn", [value]) => Ok(value.clone()),
            ("type", [value]) => Ok(Val::Type(value.type_name())),
            ("bool" | "bytes" | "double" | "duration" | "int" | "string" | "timestamp" | "uint", [value]) => {
                convert::to(name, value)
                    .ok_or_else(|| Stop::Error(format!("type conversion error to '{name}'")))
            }
            ("optional.none", []) => Ok(Val::Optional(None)),
            ("optional.of", [value]) => Ok(Val::optional(Some(value.clone()))),
            ("optional.ofNonZeroValue", [value]) => {
                Ok(Val::optional((!is_zero(value)).then(|| value.clone())))
            }
            ("hasValue", [Val::Optional(value)]) => Ok(Val::Bool(value.is_some())),
            ("value", [Val::Optional(value)]) => {
                value.as_deref().cloned().ok_or_else(|| error("optional.none() dereference"))
            }
            ("lists.range", [Val::Int(count)]) => {
                self.spend(usize::try_from(*count).unwrap_or(0))?;
                Ok(Val::list((0..*count).map(Val::Int).collect()))
            }
            ("base64.encode", [Val::Bytes(bytes)]) => Ok(Val::text(base64::encode(bytes))),
            ("matches" | "find" | "findAll", [Val::String(text), Val::String(pattern), rest @ ..]) => {
                self.search(name, text, pattern, rest, is_constant)
            }
            ("format.named", [Val::String(name)]) => {
                Ok(Val::optional(has_format(name, "").map(|_| Val::Format(name.clone()))))
            }
            ("validate", [Val::Format(format), Val::String(text)]) => {
                let complaints = || Val::list(vec![Val::text(format!("must be a valid {format}"))]);
                Ok(Val::optional((has_format(format, text) != Some(true)).then(complaints)))
            }
            (_, []) if name.starts_with("format.") => Ok(Val::Format(name["format.".len()..].into())),
            ("quantity" | "semver" | "url" | "ip" | "cidr", [Val::String(text), rest @ ..]) => {
                parse(name, text, rest).ok_or_else(|| Stop::Error(format!("a string is no valid {name}")))
            }
            ("isQuantity" | "isSemver" | "isURL" | "isIP" | "isCIDR", [Val::String(text), rest @ ..]) => {
                Ok(Val::Bool(parse(&name["is".len()..].to_lowercase(), text, rest).is_some()))
            }
            ("ip.isCanonical", [Val::String(text)]) => {
                let address = network::ip(text).ok_or_else(|| error("a string is no valid ip"))?;
                Ok(Val::Bool(address.to_string() == **text))
            }
            _ if signatures::of(name).is_empty() => {
                Err(Stop::Unknown(format!("careen does not know the function `{name}`")))
            }
            (_, [Val::String(text), rest @ ..]) => self.string_method(name, text, rest),
            (_, [Val::List(list), rest @ ..]) => self.list_method(name, &list.items, rest),
            (_, [Val::Timestamp(instant), rest @ ..]) => time::part_of_time(name, *instant, rest),
            (_, [Val::Duration(nanoseconds)]) => time::duration_in(name, *nanoseconds),
            (_, [Val::Quantity(quantity), rest @ ..]) => quantity_method(name, **quantity, rest),
            (_, [Val::Semver(version), rest @ ..]) => semver_method(name, version, rest),
            (_, [Val::Url(url)]) => network::url_method(name, url),
            (_, [Val::Ip(address)]) => network::ip_method(name, *address),
            (_, [Val::Cidr(range), rest @ ..]) => network::cidr_method(name, *range, rest),
            _ => Err(no_overload()),
        }?;
        self.spend(result.weight())?;
        Ok(result)
    }

    fn size(&mut self, value: &Val) -> Outcome {
        Ok(Val::count(match value {
            Val::String(text) => text.chars().count(),
            Val::Bytes(bytes) => bytes.len(),
            Val::List(list) => list.items.len(),
            _ => self.keys(value)?.len(),
        }))
    }
}

fn is_zero(value: &Val) -> bool {
    match value {
        Val::Null | Val::Bool(false) | Val::Int(0) | Val::Uint(0) | Val::Duration(0) => true,
        Val::Double(number) => *number == 0.0,
        Val::String(text) => text.is_empty(),
        Val::Bytes(bytes) => bytes.is_empty(),
        Val::List(list) => list.items.is_empty(),
        Val::Map(entries) => entries.pairs.is_empty(),
        Val::Fields { fields, .. } => fields.is_empty(),
        _ => false,
    }
}

/// The value that the function `name` makes of `text`.
fn parse(name: &str, text: &str, rest: &[Val]) -> Option<Val> {
    match (name, rest) {
        ("quantity", []) => Quantity::parse(text).map(|quantity| Val::Quantity(Arc::new(quantity))),
        ("url", []) => formats::request_uri(text).map(|url| Val::Url(Arc::new(url))),
        ("ip", []) => network::ip(text).map(Val::Ip),
        ("cidr", []) => network::cidr(text).map(Val::Cidr),
        ("semver", [] | [Val::Bool(false)]) => {
            Version::parse_strict(text).ok().map(Arc::new).map(Val::Semver)
        }
        ("semver", [Val::Bool(true)]) => Version::parse(text).ok().map(Arc::new).map(Val::Semver),
        _ => None,
    }
}

/// Whether `text` has the syntax of this name in the `format` library, if there is one.
fn has_format(name: &str, text: &str) -> Option<bool> {
    let syntax = match name.strip_suffix("Prefix").filter(|name| name.starts_with("dns")).unwrap_or(name) {
        "dns1123Label" => Syntax::DnsLabel,
        "dns1123Subdomain" => Syntax::DnsSubdomain,
        "dns1035Label" => Syntax::Dns1035Label,
        "qualifiedName" => Syntax::QualifiedName,
        "labelValue" => Syntax::LabelValue,
        "uri" | "uuid" | "byte" | "date" | "datetime" => return Some(formats::allows(name, text)),
        _ => return None,
    };
    // More is added to a prefix, so it may end in a dash.
    let is_open = name.ends_with("Prefix") && text.len() > 1 && text.ends_with('-');
    let whole = if is_open { &format!("{}a", &text[..text.len() - 1]) } else { text };
    Some(syntax.complaint(whole).is_none())
}

fn quantity_method(name: &str, quantity: Quantity, rest: &[Val]) -> Outcome {
    let whole = || i64::try_from(quantity.millis() / 1000).ok().filter(|_| quantity.is_whole());
    let other = match rest {
        [] => Quantity::default(),
        [Val::Quantity(other)] => **other,
        [Val::Int(other)] => Quantity::from(*other),
        _ => return Err(no_overload()),
    };
    match name {
        "isInteger" => Ok(Val::Bool(whole().is_some())),
        "asInteger" => whole().map(Val::Int).ok_or_else(|| error("cannot convert value to integer")),
        "asApproximateFloat" => Ok(Val::Double(quantity.as_f64())),
        "sign" => compared("compareTo", quantity.cmp(&other)),
        "add" => Ok(Val::Quantity(Arc::new(quantity + other))),
        "sub" => Ok(Val::Quantity(Arc::new(quantity - other))),
        _ => compared(name, quantity.cmp(&other)),
    }
}

fn semver_method(name: &str, version: &Version, rest: &[Val]) -> Outcome {
    match (name, rest) {
        ("major", []) => Ok(Val::Int(version.major as i64)),
        ("minor", []) => Ok(Val::Int(version.minor as i64)),
        ("patch", []) => Ok(Val::Int(version.patch as i64)),
        (_, [Val::Semver(other)]) => compared(name, version.cmp(other)),
        _ => Err(no_overload()),
    }
}

fn compared(name: &str, order: std::cmp::Ordering) -> Outcome {
    match name {
        "isLessThan" => Ok(Val::Bool(order.is_lt())),
        "isGreaterThan" => Ok(Val::Bool(order.is_gt())),
        "compareTo" => Ok(Val::Int(order as i64)),
        _ => Err(no_overload()),
    }
}
