//! The types of the built-in kinds in each Kubernetes release, as `cargo xtask schema-table` writes them.
//!
//! `kubernetes.txt` starts with the releases and kinds. Each paragraph after that is a type and its fields:
//!
//! ```text
//! releases OLDEST NEWEST
//! kind API_VERSION KIND namespaced|cluster TYPE
//!
//! TYPE
//!  FIELD SHAPE FLAG...
//! ```
//!
//! A shape is a scalar or a type, after `[]` for a list, `{}` for a map or `*` for a pointer. [`Declared`]
//! explains the flags. A line holds in all releases, unless it ends in `from=MINOR` or `to=MINOR`.
//! The paragraphs are found on first use, and one is parsed when an object first has its type.

use std::ops::RangeInclusive;
use std::sync::{LazyLock, OnceLock};

use super::defaults::{self, Defaulter};
use super::gates::{self, Gated};
use super::rules::{self, Rule};

pub(super) struct Table {
    pub releases: RangeInclusive<u64>,
    kinds: Vec<Kind>,
    /// Sorted by name.
    types: Vec<Lazy>,
}

/// A type that is parsed when it is first needed.
pub(super) struct Lazy {
    name: &'static str,
    fields: &'static str,
    parsed: OnceLock<Type>,
}

pub(super) struct Kind {
    api_version: &'static str,
    name: &'static str,
    type_name: &'static str,
    pub first_release: u64,
    pub is_namespaced: bool,
}

/// A Go struct.
pub(super) struct Type {
    pub name: &'static str,
    /// Sorted by name. A field that changed between releases comes more than once.
    fields: Vec<Declared>,
    pub defaulter: Option<Defaulter>,
    pub gated: Gated,
    pub rules: &'static [Rule],
}

/// A field of a [`Type`].
pub(super) struct Declared {
    pub name: &'static str,
    /// The same, to be compared.
    pub key: Name<'static>,
    pub releases: RangeInclusive<u64>,
    pub shape: Shape,
    /// Whether its zero differs from its absence.
    pub is_pointer: bool,
    /// `required`
    pub is_required: bool,
    /// `written`: Go writes it even if it is zero.
    pub is_written: bool,
    /// Whether it can come to anything although it is not given: it has a default, or Go writes it.
    pub may_be_implied: bool,
    /// `set`: a list that may not repeat a value.
    pub is_set: bool,
    /// `atomic`: a server-side apply replaces it whole.
    pub is_atomic: bool,
    /// `retains`: a client-side apply clears the fields in it that are not given.
    pub retains_only_given: bool,
    /// `keys=A,B`: the fields that tell the items of a list apart.
    pub keys: Vec<&'static str>,
    /// `default=TEXT`
    pub default: Option<&'static str>,
    /// `enum=A,B`
    pub choices: Vec<&'static str>,
}

/// A field's name, in the order of its text. Most comparisons are settled by its first bytes, as one number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Name<'a> {
    start: u64,
    /// What follows those bytes, if anything does.
    rest: Option<&'a [u8]>,
    /// It tells a final NUL from the end of the text.
    length: usize,
}

impl<'a> Name<'a> {
    pub(super) fn of(text: &'a str) -> Self {
        let mut start = 0;
        for (position, byte) in text.bytes().take(8).enumerate() {
            start |= u64::from(byte) << (56 - 8 * position);
        }
        Self { start, rest: text.as_bytes().get(8..).filter(|rest| !rest.is_empty()), length: text.len() }
    }
}

pub(super) enum Shape {
    String,
    Boolean,
    Int32,
    Int64,
    Number,
    /// Base64 text.
    Bytes,
    Quantity,
    IntOrString,
    Time,
    Any,
    /// In a CRD, a schema or something simpler in its place.
    SchemaOrAny,
    /// A status, which an apply does not set.
    Ignored,
    Struct(&'static Lazy),
    List(Box<Shape>),
    Map(Box<Shape>),
}

impl Table {
    pub(super) fn get() -> &'static Self {
        static TABLE: LazyLock<Table> = LazyLock::new(|| Table::index(include_str!("kubernetes.txt")));
        &TABLE
    }

    fn index(text: &'static str) -> Self {
        let mut paragraphs = text.split("\n\n");
        let mut table = Self { releases: 0..=0, kinds: Vec::new(), types: Vec::new() };
        for line in paragraphs.next().unwrap_or_default().lines() {
            match Vec::from_iter(line.split(' '))[..] {
                ["releases", oldest, newest] => table.releases = minor(oldest)..=minor(newest),
                ["kind", api_version, name, scope, type_name, ref flags @ ..] => table.kinds.push(Kind {
                    api_version,
                    name,
                    type_name,
                    first_release: *releases(flags).start(),
                    is_namespaced: scope == "namespaced",
                }),
                _ => {}
            }
        }
        for paragraph in paragraphs {
            let (name, fields) = paragraph.split_once('\n').unwrap_or((paragraph, ""));
            table.types.push(Lazy { name, fields, parsed: OnceLock::new() });
        }
        table
    }

    /// The kind, whichever releases have it.
    pub(super) fn kind(&self, api_version: &str, name: &str) -> Option<&Kind> {
        self.kinds.iter().find(|kind| kind.name == name && kind.api_version == api_version)
    }

    pub(super) fn named(&'static self, name: &str) -> Option<&'static Lazy> {
        self.types.get(self.types.binary_search_by_key(&name, |paragraph| paragraph.name).ok()?)
    }
}

impl Kind {
    pub(super) fn root(&self) -> Option<&'static Type> {
        Some(Table::get().named(self.type_name)?.get())
    }
}

impl Lazy {
    pub(super) fn get(&self) -> &Type {
        self.parsed.get_or_init(|| Type {
            name: self.name,
            fields: self.fields.lines().filter_map(|line| Declared::parse(self.name, line)).collect(),
            defaulter: defaults::of(self.name),
            gated: gates::of(self.name),
            rules: rules::of(self.name),
        })
    }
}

impl Type {
    pub(super) fn fields(&self, release: u64) -> impl Iterator<Item = &Declared> {
        self.fields.iter().filter(move |field| field.releases.contains(&release))
    }

    pub(super) fn field(&self, name: &str, release: u64) -> Option<&Declared> {
        self.in_any_release(name).find(|field| field.releases.contains(&release))
    }

    pub(super) fn in_any_release(&self, name: &str) -> impl Iterator<Item = &Declared> {
        let key = Name::of(name);
        let first = self.fields.partition_point(|field| field.key < key);
        self.fields[first..].iter().take_while(move |field| field.key == key)
    }
}

impl Declared {
    fn parse(owner: &str, line: &'static str) -> Option<Self> {
        let [name, shape, ref flags @ ..] = Vec::from_iter(line.split_ascii_whitespace())[..] else {
            return None;
        };
        let list = |flag| argument(flags, flag).map(|list| list.split(',').collect()).unwrap_or_default();
        let is_pointer = shape.starts_with('*');
        let shape = Shape::parse(shape.trim_start_matches('*'))?;
        let is_written = flags.contains(&"written");
        let default = argument(flags, "default=");
        Some(Self {
            name,
            key: Name::of(name),
            releases: releases(flags),
            may_be_implied: default.is_some() || (!is_pointer && (is_written || shape.is_struct())),
            shape,
            is_pointer,
            is_required: flags.contains(&"required") && !rules::is_spared(owner, name),
            is_written,
            is_set: flags.contains(&"set"),
            is_atomic: flags.contains(&"atomic"),
            retains_only_given: flags.contains(&"retains"),
            keys: list("keys="),
            default,
            choices: if rules::is_spared(owner, name) { Vec::new() } else { list("enum=") },
        })
    }
}

impl Shape {
    /// Whether it is a struct in Go, which is written whatever its tag says.
    pub(super) fn is_struct(&self) -> bool {
        matches!(self, Self::Struct(_) | Self::Quantity | Self::IntOrString)
    }

    fn parse(text: &str) -> Option<Self> {
        if let Some(item) = text.strip_prefix("[]") {
            return Some(Self::List(Self::parse(item)?.into()));
        }
        if let Some(entry) = text.strip_prefix("{}") {
            return Some(Self::Map(Self::parse(entry)?.into()));
        }
        Some(match text {
            "string" => Self::String,
            "boolean" => Self::Boolean,
            "int32" => Self::Int32,
            "int64" => Self::Int64,
            "number" => Self::Number,
            "bytes" => Self::Bytes,
            "quantity" => Self::Quantity,
            "int-or-string" => Self::IntOrString,
            "time" => Self::Time,
            "any" => Self::Any,
            "schema-or-any" => Self::SchemaOrAny,
            "ignored" => Self::Ignored,
            name => Self::Struct(Table::get().named(name)?),
        })
    }
}

fn argument(flags: &[&'static str], name: &str) -> Option<&'static str> {
    flags.iter().find_map(|flag| flag.strip_prefix(name))
}

fn minor(text: &str) -> u64 {
    text.parse().unwrap_or_default()
}

fn releases(flags: &[&'static str]) -> RangeInclusive<u64> {
    argument(flags, "from=").map_or(0, minor)..=argument(flags, "to=").map_or(u64::MAX, minor)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_parses_and_is_in_order() {
        let table = Table::get();
        assert!(table.types.is_sorted_by_key(|paragraph| paragraph.name));
        assert!(table.kinds.iter().all(|kind| kind.root().is_some()));
        for paragraph in &table.types {
            let fields = &paragraph.get().fields;
            assert_eq!(fields.len(), paragraph.fields.lines().count(), "{}", paragraph.name);
            assert!(fields.is_sorted_by_key(|field| field.name), "{}", paragraph.name);
        }
    }

    #[test]
    fn the_list_of_apis_agrees() {
        use careen_kube::apis;
        for kind in &Table::get().kinds {
            let group = kind.api_version.split_once('/').map_or("", |(group, _)| group);
            assert_eq!(apis::is_namespaced(group, kind.name), Some(kind.is_namespaced), "{}", kind.name);
            for release in Table::get().releases.clone() {
                let is_served = apis::served_by(release).any(|api| api == (kind.api_version, kind.name));
                assert_eq!(is_served, release >= kind.first_release, "{} in 1.{release}", kind.name);
            }
        }
    }

    #[test]
    fn rules_defaults_and_gates_belong_to_real_types() {
        let ruled = rules::BY_TYPE.iter().copied().flatten().map(|(name, _)| name);
        for name in ruled.chain(defaults::BY_TYPE.iter().map(|(name, _)| name)) {
            assert!(Table::get().named(name).is_some(), "{name}");
        }
        for (name, gated) in gates::BY_TYPE {
            let of_type = Table::get().named(name).unwrap().get();
            assert!(gated.iter().all(|(field, _)| of_type.in_any_release(field).count() > 0), "{name}");
        }
    }
}
