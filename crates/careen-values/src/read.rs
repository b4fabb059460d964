//! Reads a values file as helm reads `-f`.
//!
//! Helm 4 cuts the file at each line that starts with `---` before any YAML is parsed, and merges
//! the parts in order. Helm 3 parses the first document.

use std::borrow::Cow;

use careen_yaml::{Dialect, Map, Value};

use crate::merge;

#[derive(Debug, Clone, thiserror::Error)]
pub enum ReadError {
    #[error("error converting YAML to JSON: {0}")]
    Yaml(#[from] careen_yaml::Error),
    #[error("line {line}: invalid Yaml document separator: text follows `---`")]
    Separator { line: u32 },
    #[error("line {line}: cannot unmarshal {found} into values, which must be a map")]
    NotMap { line: u32, found: &'static str },
}

impl ReadError {
    /// The line of the file at fault, or 0 if it is unknown.
    pub fn line(&self) -> u32 {
        match self {
            Self::Yaml(error) => error.line,
            Self::Separator { line } | Self::NotMap { line, .. } => *line,
        }
    }
}

/// How a values file is read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ValuesFormat {
    /// As Helm 4 does, which is [`read_values`].
    #[default]
    MergedDocuments,
    /// As Helm 3 does: whatever follows the first document is ignored, and no final newline is added.
    FirstDocument,
}

impl ValuesFormat {
    /// The values in `file`.
    pub fn read(self, file: &[u8]) -> Result<Map, ReadError> {
        if self == Self::MergedDocuments {
            return read_values(file);
        }
        match careen_yaml::read(&careen_yaml::to_text(file)?, Dialect::Helm)? {
            Value::Map(values) => Ok(values),
            Value::Null => Ok(Map::new()),
            other => Err(ReadError::NotMap { line: 1, found: other.kind_name() }),
        }
    }
}

/// Every number comes out as a float. An empty file is an empty map.
pub fn read_values(file: &[u8]) -> Result<Map, ReadError> {
    merge_documents(file, |text, _| careen_yaml::read(text, Dialect::Helm))
}

/// `read` is given each part and the number of its first line.
pub(crate) fn merge_documents(
    file: &[u8],
    mut read: impl FnMut(&str, u32) -> Result<Value, careen_yaml::Error>,
) -> Result<Map, ReadError> {
    let mut values = Map::new();
    for_each_document(file, |text, first_line| {
        match read(text, first_line)? {
            Value::Map(document) => merge(&mut values, &document),
            Value::Null => {}
            other => return Err(ReadError::NotMap { line: first_line, found: other.kind_name() }),
        }
        Ok(())
    })?;
    Ok(values)
}

/// Gives `read` each part and the number of its first line. Lines in YAML errors are made the file's.
pub(crate) fn for_each_document(
    file: &[u8],
    mut read: impl FnMut(&str, u32) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    let (mut rest, mut first_line) = (file, 1);
    while !rest.is_empty() {
        let end = if rest.starts_with(b"---") {
            Some(0)
        } else {
            memchr::memmem::find(rest, b"\n---").map(|at| at + 1)
        };
        let (part, after) = rest.split_at(end.unwrap_or(rest.len()));
        let part = if part.last().is_some_and(|&last| last != b'\n') {
            Cow::Owned([part, b"\n"].concat())
        } else {
            Cow::Borrowed(part)
        };
        let outcome =
            careen_yaml::to_text(&part).map_err(ReadError::from).and_then(|text| read(&text, first_line));
        outcome.map_err(|mut error| {
            if let ReadError::Yaml(careen_yaml::Error { line: line @ 1.., .. }) = &mut error {
                *line += first_line - 1;
            }
            error
        })?;
        let Some(after) = after.strip_prefix(b"---") else { break };
        let line = first_line + memchr::memchr_iter(b'\n', &part).count() as u32;
        let trailer;
        (trailer, rest) = after.split_at(memchr::memchr(b'\n', after).map_or(after.len(), |at| at + 1));
        if !matches!(trailer.trim_ascii(), [] | [b'#', ..]) {
            return Err(ReadError::Separator { line });
        }
        first_line = line + 1;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::map;

    #[test]
    fn documents_merge_in_order() {
        let file = b"\xef\xbb\xbfa: {x: p}\r\n--- # two\r\n---\r\na: {z: q}\r\ntext: |\r\n  last";
        assert_eq!(read_values(file).unwrap(), map("{a: {x: p, z: q}, text: \"last\\n\"}"));
        assert_eq!(read_values(b"# nothing\n").unwrap(), Map::new());
    }

    #[test]
    fn errors_count_lines_from_the_top_of_the_file() {
        let line = |file: &str| read_values(file.as_bytes()).unwrap_err().line();
        assert_eq!(line("a: 1\n--- b: 2\n"), 2);
        assert_eq!(line("a: 1\n---\n- b\n"), 3);
        assert_eq!(line("a: 1\n---\nb: 2\nc: d: e\n"), 4);
    }
}
