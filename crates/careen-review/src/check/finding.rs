//! One thing that is wrong, and where.

use std::fmt;

use careen_cluster::Location;
use careen_values::Path;
use careen_yaml::Text;

use super::{Code, Level};

/// One thing that is wrong with a producer, an object or a file.
#[derive(Debug, Clone)]
pub struct Finding {
    /// What sort of finding it is.
    pub code: Code,
    /// Whether it is a warning or an error.
    pub level: Level,
    /// What is wrong.
    pub message: String,
    /// `Kind namespace/name` of the rendered object, if it is about one.
    pub object: Option<String>,
    /// The field of that object, or the root if it is about no one field.
    pub field: Path,
    /// The place in the repository that is nearest to the cause.
    pub location: Option<Location>,
    /// The template or fetched file that holds the object, if the repository does not.
    pub written_in: Option<Text>,
}

impl Finding {
    /// A finding at its code's default level, which is about no object and has no location yet.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self {
            code,
            level: code.default_level(),
            message: message.into(),
            object: None,
            field: Path::default(),
            location: None,
            written_in: None,
        }
    }

    /// The same finding at `location`.
    #[must_use]
    pub fn at(self, location: Option<Location>) -> Self {
        Self { location, ..self }
    }

    pub(super) fn mask(&mut self, masked: impl Fn(&str) -> String) {
        self.object = self.object.as_deref().map(&masked);
        self.message = masked(&self.message);
        crate::tree::mask_keys(&mut self.field, &masked);
    }
}

/// The object, the field and the message.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(object) = &self.object {
            write!(f, "{object}: ")?;
        }
        if !self.field.is_root() {
            write!(f, "{}: ", self.field)?;
        }
        f.write_str(&self.message)
    }
}

/// A finding about one object, before it has a place.
pub(super) struct Flaw {
    pub code: Code,
    pub path: Path,
    pub message: String,
}

impl Flaw {
    pub(super) fn new(code: Code, fields: &[&str], message: impl Into<String>) -> Self {
        let path = Path(fields.iter().map(|field| careen_values::Step::Key(Text::new(field))).collect());
        Self { code, path, message: message.into() }
    }
}
