//! Narrows an object's place in a file down to the line of one field.

use std::sync::Arc;

use careen_cluster::Location;
use careen_files::{Files, Memo};
use careen_values::Path;
use careen_yaml::{Node, Text};

use crate::tree::node_within;

/// Finds the lines of fields in a repository's files. Only files with a finding are parsed again, each once.
pub(super) struct Lines<'a> {
    files: &'a dyn Files,
    documents: Memo<Text, Arc<[Node]>>,
}

impl<'a> Lines<'a> {
    pub(super) fn new(files: &'a dyn Files) -> Self {
        Self { files, documents: Memo::default() }
    }

    /// The line of `field`, or of as much of its path as the object's own file has. A patch may have added
    /// the rest.
    pub(super) fn narrowed(&self, object: Location, field: &Path) -> Location {
        let documents =
            self.documents.get_or_make(&object.file, || self.parsed(&object.file).unwrap_or_default());
        let Some(mut node) = documents.iter().find(|document| document.line == object.line) else {
            return object;
        };
        let mut line = object.line;
        for step in &field.0 {
            let Some(member) = node_within(node, step) else { break };
            line = member.key.line;
            node = member.value;
        }
        Location { line, ..object }
    }

    fn parsed(&self, file: &str) -> Option<Arc<[Node]>> {
        let contents = self.files.read(file).ok()?;
        careen_yaml::parse_all(&careen_yaml::to_text(&contents).ok()?).ok().map(Arc::from)
    }
}
