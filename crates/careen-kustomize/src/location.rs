//! A line of a file.

use std::fmt;

use careen_yaml::Text;

/// A line of a file, which prints as `file:line`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Location {
    pub file: Text,
    /// From 1, or 0 where it is not known.
    pub line: u32,
}

impl Location {
    /// The place at `line` of `file`.
    pub fn new(file: impl AsRef<str>, line: u32) -> Self {
        Self { file: Text::new(file), line }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.line == 0 { f.write_str(&self.file) } else { write!(f, "{}:{}", self.file, self.line) }
    }
}
