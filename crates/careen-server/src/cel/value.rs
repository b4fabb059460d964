//! The values that an expression works with.

use std::net::IpAddr;
use std::sync::Arc;

use careen_go::semver::Version;
use careen_go::time::Timestamp;
use careen_go::url::Url;
use careen_yaml::{Map, Text, Value};

use crate::Quantity;

/// The types that an expression can name.
pub(super) const TYPE_NAMES: [&str; 11] =
    ["bool", "bytes", "double", "int", "list", "map", "null_type", "optional_type", "string", "type", "uint"];

/// A CEL value. Each is cheap to clone.
#[derive(Debug, Clone)]
pub(super) enum Val {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    String(Text),
    Bytes(Arc<[u8]>),
    List(Arc<List>),
    /// A map that the expression made.
    Map(Arc<Entries>),
    /// A map of a document. Its values are converted as they are read, by `schema` unless that is null.
    Fields {
        fields: Map,
        schema: Value,
    },
    Optional(Option<Arc<Val>>),
    /// In nanoseconds.
    Duration(i64),
    Timestamp(Timestamp),
    Type(&'static str),
    Quantity(Arc<Quantity>),
    Semver(Arc<Version>),
    Url(Arc<Url>),
    Ip(IpAddr),
    Cidr(Cidr),
    /// A syntax of the `format` library, by its name.
    Format(Text),
}

#[derive(Debug)]
pub(super) struct List {
    pub items: Vec<Val>,
    /// Whether its schema makes it a set or a keyed list, whose order is no part of its value.
    pub is_unordered: bool,
    depth: usize,
}

#[derive(Debug)]
pub(super) struct Entries {
    pub pairs: Vec<(Val, Val)>,
    depth: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Cidr {
    pub address: IpAddr,
    pub prefix: u32,
}

/// Why an expression has no value.
#[derive(Debug, Clone)]
pub(super) enum Stop {
    /// cel-go ends in an error too.
    Error(String),
    /// careen cannot say what cel-go would do.
    Unknown(String),
}

pub(super) type Outcome<T = Val> = Result<T, Stop>;

pub(super) fn error(message: &str) -> Stop {
    Stop::Error(message.to_owned())
}

pub(super) fn no_overload() -> Stop {
    error("no such overload")
}

impl Val {
    pub(super) fn text(text: impl Into<Text>) -> Self {
        Self::String(text.into())
    }

    pub(super) fn count(count: usize) -> Self {
        Self::Int(count as i64)
    }

    pub(super) fn list(items: Vec<Self>) -> Self {
        Self::list_that(items, false)
    }

    pub(super) fn list_that(items: Vec<Self>, is_unordered: bool) -> Self {
        let depth = 1 + items.iter().map(Self::depth).max().unwrap_or(0);
        Self::List(Arc::new(List { items, is_unordered, depth }))
    }

    pub(super) fn map(pairs: Vec<(Self, Self)>) -> Self {
        let depth = 1 + pairs.iter().map(|(key, value)| key.depth().max(value.depth())).max().unwrap_or(0);
        Self::Map(Arc::new(Entries { pairs, depth }))
    }

    pub(super) fn optional(value: Option<Self>) -> Self {
        Self::Optional(value.map(Arc::new))
    }

    /// How many lists, maps and optionals lie within each other.
    pub(super) fn depth(&self) -> usize {
        match self {
            Self::List(list) => list.depth,
            Self::Map(entries) => entries.depth,
            Self::Optional(Some(inner)) => 1 + inner.depth(),
            _ => 0,
        }
    }

    /// The steps that it takes to go through the value once, leaving aside what its items hold.
    pub(super) fn weight(&self) -> usize {
        match self {
            Self::String(text) => text.len() / 10,
            Self::Bytes(bytes) => bytes.len() / 10,
            Self::List(list) => list.items.len(),
            Self::Url(url) => (url.host.len() + url.path.len() + url.query.len() + url.opaque.len()) / 10,
            Self::Semver(version) => version.prerelease.len() / 10,
            _ => 0,
        }
    }

    pub(super) fn as_bool(&self) -> Outcome<bool> {
        if let Self::Bool(flag) = self { Ok(*flag) } else { Err(no_overload()) }
    }

    pub(super) fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "null_type",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Uint(_) => "uint",
            Self::Double(_) => "double",
            Self::String(_) => "string",
            Self::Bytes(_) => "bytes",
            Self::List(_) => "list",
            Self::Map(_) | Self::Fields { .. } => "map",
            Self::Optional(_) => "optional_type",
            Self::Duration(_) => "google.protobuf.Duration",
            Self::Timestamp(_) => "google.protobuf.Timestamp",
            Self::Type(_) => "type",
            Self::Quantity(_) => "kubernetes.Quantity",
            Self::Semver(_) => "kubernetes.Semver",
            Self::Url(_) => "kubernetes.URL",
            Self::Ip(_) => "net.IP",
            Self::Cidr(_) => "net.CIDR",
            Self::Format(_) => "kubernetes.NamedFormat",
        }
    }
}
