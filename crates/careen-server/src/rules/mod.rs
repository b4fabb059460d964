//! What the API server checks in Go, and its OpenAPI documents do not state or state wrongly.
//!
//! Every rule here is one that all supported releases enforce. `cargo xtask dry-run` holds them
//! against a real server.

mod by_type;
mod relations;

use careen_yaml::{Map, Value};

pub(super) use self::by_type::RULES;
use super::syntax::Syntax;
use super::walk::{At, Walk};
use crate::Code;

/// Each takes the names of fields, with spaces between.
pub(super) enum Rule {
    /// They must be set and not empty.
    Needs(&'static str),
    /// The schema requires them, and the server takes their absence for a zero or fills them in.
    Spares(&'static str),
    NeedsOneOf(&'static str),
    AtMostOneOf(&'static str),
    /// Where they hold text, it has this form.
    Named(&'static str, Syntax),
    /// They are maps whose keys have this form.
    Keyed(&'static str, Syntax),
    Labels(&'static str),
    /// A number, or the name of a container's port.
    Port(&'static str),
    Relation(fn(&Value, &mut Walk<'_>)),
}

pub(super) fn of(type_name: &str) -> &'static [Rule] {
    RULES.iter().find(|(name, _)| *name == type_name).map_or(&[], |(_, rules)| rules)
}

impl Rule {
    pub(super) fn fields(&self) -> impl Iterator<Item = &'static str> + use<> {
        use Rule::*;
        let (Needs(names)
        | Spares(names)
        | NeedsOneOf(names)
        | AtMostOneOf(names)
        | Named(names, _)
        | Keyed(names, _)
        | Labels(names)
        | Port(names)) = self
        else {
            return "".split_ascii_whitespace();
        };
        names.split_ascii_whitespace()
    }

    /// Corrects the schema of the rule's type, once.
    pub(super) fn amend(&self, schema: &mut Value) {
        if let Self::Spares(_) = self {
            let required = schema["required"].as_list().unwrap_or_default().iter();
            let kept: Value = required
                .filter(|name| self.fields().all(|spared| name.as_str() != Some(spared)))
                .cloned()
                .collect();
            schema.make_map().insert("required", kept);
        }
    }

    pub(super) fn check(&self, value: &Value, walk: &mut Walk<'_>) {
        let given = || self.fields().filter(|name| is_set(&value[name])).count();
        let listed = || Vec::from_iter(self.fields()).join("`, `");
        match self {
            Self::Relation(check) => check(value, walk),
            Self::NeedsOneOf(_) if given() == 0 => {
                walk.fault(Code::MissingField, &[], format!("needs one of `{}`", listed()))
            }
            Self::AtMostOneOf(_) if given() > 1 => {
                walk.fault(Code::InvalidValue, &[], format!("may have only one of `{}`", listed()));
            }
            Self::NeedsOneOf(_) | Self::AtMostOneOf(_) | Self::Spares(_) => {}
            _ => self.fields().for_each(|name| self.check_field(name, &value[name], walk)),
        }
    }

    fn check_field(&self, name: &str, field: &Value, walk: &mut Walk<'_>) {
        let mut complain = |code, key: Option<&str>, complaint: Option<String>| {
            if let Some(complaint) = complaint {
                walk.fault(code, &Vec::from_iter([name].into_iter().chain(key).map(At::Field)), complaint);
            }
        };
        let entries = field.as_map().into_iter().flat_map(Map::iter);
        match (self, field) {
            (Self::Needs(_), _) if !is_set(field) => {
                complain(Code::MissingField, None, Some("is required".into()))
            }
            (Self::Named(_, syntax), Value::String(text)) if !text.is_empty() => {
                complain(Code::InvalidName, None, syntax.complaint(text))
            }
            (Self::Keyed(_, syntax), _) => {
                entries.for_each(|(key, _)| complain(Code::InvalidName, Some(key), syntax.complaint(key)))
            }
            (Self::Labels(_), _) => entries.for_each(|(key, value)| {
                let of_value = || Syntax::LabelValue.complaint(value.as_str()?);
                complain(
                    Code::InvalidLabel,
                    Some(key),
                    Syntax::QualifiedName.complaint(key).or_else(of_value),
                );
            }),
            (Self::Port(_), Value::String(text)) if !text.is_empty() => {
                complain(Code::InvalidName, None, Syntax::PortName.complaint(text))
            }
            // Zero stands for a port that is not set.
            (Self::Port(_), Value::Int(..0 | 65536..)) => {
                complain(Code::InvalidValue, None, Some("must be from 1 to 65535".into()))
            }
            _ => {}
        }
    }
}

/// Go cannot tell an empty string or list from an absent one.
fn is_set(field: &Value) -> bool {
    !field.is_null() && field.as_str() != Some("") && field.as_list().is_none_or(|items| !items.is_empty())
}
