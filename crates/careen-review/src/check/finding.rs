//! One thing that is wrong, and where.

use std::fmt;

use careen_cluster::Location;
use careen_values::Path;
use careen_yaml::Text;

use super::{Code, Level};

#[derive(Debug, Clone)]
pub struct Finding {
    pub code: Code,
    pub level: Level,
    pub message: String,
    /// `Kind namespace/name` of the rendered object, if it is about one.
    pub object: Option<String>,
    pub field: Path,
    /// The place in the repository that is nearest to the cause.
    pub location: Option<Location>,
    /// The template or fetched file that holds the object, if the repository does not.
    pub written_in: Option<Text>,
}

impl Finding {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        let (level, message, field) = (code.default_level(), message.into(), Path::default());
        Self { code, level, message, object: None, field, location: None, written_in: None }
    }

    #[must_use]
    pub fn at(self, location: Option<Location>) -> Self {
        Self { location, ..self }
    }

    pub(super) fn mask(&mut self, masked: impl Fn(&str) -> String) {
        self.object.iter_mut().chain([&mut self.message]).for_each(|text| *text = masked(text));
        crate::tree::mask_keys(&mut self.field, &masked);
    }
}

/// The object, the field and the message.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.object.iter().try_for_each(|object| write!(f, "{object}: "))?;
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
