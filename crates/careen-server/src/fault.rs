//! What the server has to say against an object.

use careen_values::{Path, Step};
use careen_yaml::Text;

/// One thing that is wrong with an object, or worth saying of it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    pub code: Code,
    /// The field, or the root where the whole object is meant.
    pub path: Path,
    pub message: String,
}

impl Fault {
    pub fn new(code: Code, fields: &[&str], message: impl Into<String>) -> Self {
        let path = Path(fields.iter().map(|field| Step::Key(Text::new(field))).collect());
        Self { code, path, message: message.into() }
    }
}

/// The sort of a [`Fault`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Code {
    /// A name that Kubernetes does not take for that purpose.
    InvalidName,
    /// A label, selector or annotation of the wrong syntax or size.
    InvalidLabel,
    /// A required field is absent.
    MissingField,
    /// A value of the right type that the field, or a rule across fields, does not take.
    InvalidValue,
    /// The same, where a flag or feature gate of the server can allow the value.
    InvalidByDefault,
    /// An update changes what cannot be changed.
    Immutable,
    /// A value is not of its field's type, so the object cannot be decoded.
    WrongType,
    /// A field that the kind does not have, in an apply that refuses those.
    UnknownField,
    /// The cluster does not serve this version of the kind.
    UnservedApi,
    /// A ValidatingAdmissionPolicy refuses the object with the reason `Invalid`.
    PolicyDenied,
    /// Admission or authorization answers `Forbidden`.
    Forbidden,
    /// A field that the kind does not have, which this way of applying leaves out.
    DroppedField,
    /// A field or value that may be newer than the newest table.
    UnrecognisedField,
    /// An alpha or beta API, which is off unless the cluster switches it on.
    OptionalApi,
    /// An API that is served, and will not be.
    DeprecatedApi,
    /// A rule that could not be evaluated, so that the object may or may not pass it.
    UncheckedRule,
    /// The object is accepted, but the pods of its template will not be.
    NoPods,
    /// Nothing has a schema for the kind, so only the object's metadata was checked.
    NoSchema,
    /// The file that should hold the kind's schema cannot be read.
    UnreadableSchema,
}

impl Code {
    /// Whether the server refuses the request.
    pub fn refuses(self) -> bool {
        self.is_invalid()
            || matches!(self, Self::WrongType | Self::UnknownField | Self::UnservedApi | Self::Forbidden)
    }

    /// Whether the server's answer is `Invalid`, on which a forcing client deletes the object and tries again.
    pub fn is_invalid(self) -> bool {
        use Code::{Immutable, InvalidLabel, InvalidName, InvalidValue, MissingField, PolicyDenied};
        matches!(self, InvalidName | InvalidLabel | MissingField | InvalidValue | Immutable | PolicyDenied)
            || self == Self::InvalidByDefault
    }

    /// The stable name that reports print.
    pub fn name(self) -> &'static str {
        match self {
            Self::InvalidName => "invalid-name",
            Self::InvalidLabel => "invalid-label",
            Self::MissingField => "missing-field",
            Self::InvalidValue | Self::InvalidByDefault => "invalid-value",
            Self::Immutable => "immutable",
            Self::WrongType => "wrong-type",
            Self::UnknownField => "unknown-field",
            Self::UnservedApi => "unserved-api",
            Self::PolicyDenied => "policy-denied",
            Self::Forbidden => "forbidden",
            Self::DroppedField => "dropped-field",
            Self::UnrecognisedField => "unrecognised-field",
            Self::OptionalApi => "optional-api",
            Self::DeprecatedApi => "deprecated-api",
            Self::UncheckedRule => "unchecked-rule",
            Self::NoPods => "no-pods",
            Self::NoSchema => "no-schema",
            Self::UnreadableSchema => "unreadable-schema",
        }
    }
}
