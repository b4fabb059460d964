//! Narrows an object's place in a file down to the line of one field.

use std::sync::Arc;

use careen_cluster::Location;
use careen_files::{Files, Memo};
use careen_values::Path;
use careen_yaml::{Node, Text};

use crate::explain::Field;
use crate::tree::{Member, node_within};

/// Finds the lines of fields in a repository's files. Only files with a finding are parsed again, each once.
pub(crate) struct Lines<'a> {
    files: &'a dyn Files,
    documents: Memo<Text, Arc<[Node]>>,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(files: &'a dyn Files) -> Self {
        Self { files, documents: Memo::default() }
    }

    /// The line of `field`, or of as much of its path as the object's own file has. A patch may have added
    /// the rest.
    pub(crate) fn narrowed(&self, object: Location, field: &Path) -> Location {
        let Some(document) = self.document_at(&object) else { return object };
        let mut node = &document;
        let mut line = object.line;
        for step in &field.0 {
            let Some(member) = node_within(node, step) else { break };
            line = member.key.line;
            node = member.value;
        }
        Location { line, ..object }
    }

    /// The line of `field`, if the object's own file has it with that very text.
    pub(crate) fn exact(&self, object: Location, field: &Field) -> Option<Location> {
        let document = self.document_at(&object)?;
        let mut member = Member { key: &document, value: &document };
        for step in &field.path.0 {
            member = node_within(member.value, step)?;
        }
        let node = if field.is_key { member.key } else { member.value };
        (node.text() == Some(&field.text)).then_some(Location { line: node.line, ..object })
    }

    fn document_at(&self, start: &Location) -> Option<Node> {
        let documents =
            self.documents.get_or_make(&start.file, || self.parsed(&start.file).unwrap_or_default());
        documents.iter().find(|document| document.line == start.line).cloned()
    }

    fn parsed(&self, file: &str) -> Option<Arc<[Node]>> {
        let contents = self.files.read(file).ok()?;
        careen_yaml::parse_all(&careen_yaml::to_text(&contents).ok()?).ok().map(Arc::from)
    }
}
