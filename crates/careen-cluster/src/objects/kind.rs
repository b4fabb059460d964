//! The kinds that take part in a build. Each front end declares its own.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use careen_kube::group_of;
use careen_yaml::Value;

/// A kind of object that renders others, or that a reference can lead to. Objects of any other kind are only output.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ResourceKind(&'static KindDescription);

/// What a front end says of one of its kinds.
#[derive(PartialEq, Eq)]
pub struct KindDescription {
    /// Where its objects come in a listing. Lower numbers come first.
    pub order: u8,
    /// The API group, which is empty for core kinds.
    pub group: &'static str,
    /// The `kind` of its objects.
    pub name: &'static str,
    /// What the tool's own command line calls it for short, or empty.
    pub short_name: &'static str,
    /// Whether its objects render other objects.
    pub is_producer: bool,
}

impl ResourceKind {
    /// The core kind, from which any producer may read values.
    pub const CONFIG_MAP: Self = Self(&KindDescription {
        order: 200,
        group: "",
        name: "ConfigMap",
        short_name: "cm",
        is_producer: false,
    });
    /// The core kind, from which any producer may read values that are secret.
    pub const SECRET: Self =
        Self(&KindDescription { order: 201, group: "", name: "Secret", short_name: "", is_producer: false });
    /// The two kinds that hold data.
    pub const DATA: [Self; 2] = [Self::CONFIG_MAP, Self::SECRET];

    /// Declares a kind.
    pub const fn new(description: &'static KindDescription) -> Self {
        Self(description)
    }

    /// The one of `kinds` that `object` has, in any API version. A look-alike of another group has none.
    pub fn among(kinds: &[Self], object: &Value) -> Option<Self> {
        let name = object["kind"].as_str()?;
        let is_in_group = |kind: &Self| match kind.group() {
            "" => object["apiVersion"].as_str() == Some("v1"),
            group => group == group_of(object),
        };
        kinds.iter().copied().find(|kind| kind.name() == name && is_in_group(kind))
    }

    /// The `kind` of its objects.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// What the tool's own command line calls it for short, or empty.
    pub fn short_name(self) -> &'static str {
        self.0.short_name
    }

    /// The API group, which is empty for core kinds.
    pub fn group(self) -> &'static str {
        self.0.group
    }

    /// Whether objects of this kind render other objects.
    pub fn is_producer(self) -> bool {
        self.0.is_producer
    }

    /// Whether it is ConfigMap or Secret.
    pub fn holds_data(self) -> bool {
        Self::DATA.contains(&self)
    }
}

/// Keys are compared all the time, and two kinds of one order are nearly always one description.
impl Ord for ResourceKind {
    fn cmp(&self, other: &Self) -> Ordering {
        if std::ptr::eq(self.0, other.0) {
            return Ordering::Equal;
        }
        let by_name = || self.name().cmp(other.name());
        // Some processors are slow to compare two empty texts, as the core group is.
        let by_group = || {
            if self.group().is_empty() && other.group().is_empty() {
                Ordering::Equal
            } else {
                self.group().cmp(other.group())
            }
        };
        self.0.order.cmp(&other.0.order).then_with(by_group).then_with(by_name)
    }
}

impl PartialOrd for ResourceKind {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Keys are hashed all the time, and the order nearly tells kinds apart.
impl Hash for ResourceKind {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.order.hash(state);
    }
}

impl fmt::Debug for ResourceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Display for ResourceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
