//! The types that the checker gives to expressions.

use std::fmt;
use std::sync::Arc;

use careen_yaml::Value;

use super::schema;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Type {
    /// Any type, to cel-go as to careen.
    Dyn,
    /// A type that cel-go knows and careen has not worked out. Nothing is refused because of it.
    Unsure,
    Null,
    Bool,
    String,
    /// Any other type without parts, such as `int` or `kubernetes.Quantity`.
    Named(&'static str),
    List(Arc<Type>),
    Map(Arc<Type>, Arc<Type>),
    Optional(Arc<Type>),
    /// An object with the fields that its schema declares.
    Object {
        schema: Value,
        is_resource: bool,
    },
    /// In a signature, the `T` or `U` that stands for one type wherever it occurs.
    Parameter(usize),
}

impl Type {
    pub(super) const INT: Self = Self::Named("int");

    /// The type of a value of `schema`. A resource has `apiVersion`, `kind` and `metadata` in any case.
    pub(crate) fn of_schema(schema: &Value, is_resource: bool) -> Self {
        if schema["x-kubernetes-int-or-string"] == true.into() {
            return Self::Dyn;
        }
        match (schema["type"].as_str().unwrap_or_default(), schema["format"].as_str().unwrap_or_default()) {
            ("object", _) if schema::is_object(schema) => {
                let is_resource = is_resource || schema["x-kubernetes-embedded-resource"] == true.into();
                Self::Object { schema: schema.clone(), is_resource }
            }
            ("object", _) => {
                Self::Map(Self::String.into(), Self::of_schema(&schema["additionalProperties"], false).into())
            }
            ("array", _) => Self::List(Self::of_schema(&schema["items"], false).into()),
            ("string", "byte") => Self::Named("bytes"),
            ("string", "duration") => Self::Named("duration"),
            ("string", "date" | "date-time") => Self::Named("timestamp"),
            ("string", _) => Self::String,
            ("boolean", _) => Self::Bool,
            ("integer", _) => Self::INT,
            ("number", _) => Self::Named("double"),
            _ => Self::Unsure,
        }
    }

    pub(super) fn is_open(&self) -> bool {
        matches!(self, Self::Dyn | Self::Unsure)
    }

    /// The one type that both can have, if there is any.
    pub(super) fn shared_with(&self, other: &Self) -> Option<Self> {
        Some(match (self, other) {
            (Self::Unsure, _) | (_, Self::Unsure) | (Self::Null, _) | (_, Self::Null) => Self::Unsure,
            (Self::Dyn, _) | (_, Self::Dyn) => Self::Dyn,
            (Self::List(a), Self::List(b)) => Self::List(a.shared_with(b)?.into()),
            (Self::Optional(a), Self::Optional(b)) => Self::Optional(a.shared_with(b)?.into()),
            (Self::Map(a, x), Self::Map(b, y)) => {
                Self::Map(a.shared_with(b)?.into(), x.shared_with(y)?.into())
            }
            (Self::Object { .. }, Self::Object { .. }) => self.clone(),
            _ if self == other => self.clone(),
            _ => return None,
        })
    }

    /// Whether it has more than `limit` levels.
    pub(super) fn is_deeper_than(&self, limit: usize) -> bool {
        match self {
            _ if limit == 0 => true,
            Self::List(inner) | Self::Optional(inner) => inner.is_deeper_than(limit - 1),
            Self::Map(key, value) => key.is_deeper_than(limit - 1) || value.is_deeper_than(limit - 1),
            _ => false,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dyn | Self::Unsure | Self::Parameter(_) => f.write_str("dyn"),
            Self::Null => f.write_str("null"),
            Self::Bool => f.write_str("bool"),
            Self::String => f.write_str("string"),
            Self::Named(name) => f.write_str(name),
            Self::List(item) => write!(f, "list({item})"),
            Self::Map(key, value) => write!(f, "map({key}, {value})"),
            Self::Optional(inner) => write!(f, "optional({inner})"),
            Self::Object { .. } => f.write_str("object"),
        }
    }
}
