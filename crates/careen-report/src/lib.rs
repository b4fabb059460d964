//! Findings as text, JSON, Markdown, HTML, JUnit and SARIF.
//!
//! Each sort of report has one module a format, and a table of them: [`diff::FORMATS`] and
//! [`test::FORMATS`]. What a manifest holds stays text in each of them: see [`escape`].

#![warn(missing_docs, clippy::needless_for_each, clippy::match_bool)]

pub mod diff;
pub mod escape;
pub mod explain;
pub mod test;
pub mod tree;
pub mod versions;

/// One way to write a report.
#[derive(Debug, Clone, Copy)]
pub struct Format<W> {
    /// What `-o` takes.
    pub name: &'static str,
    /// What `--help` says of it.
    pub about: &'static str,
    /// The function that writes it.
    pub write: W,
}

/// A count with its noun: `1 object`, or `2 objects`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
