//! Compares the change in an object with the edit to the document that it is written in.

use std::cell::RefCell;

use careen_cluster::{EditedFile, Object, read_objects};
use careen_files::Contents;
use careen_yaml::Value;
use foldhash::HashMap;

use crate::diff::{Sides, fields};

/// The objects that a file has, by the line at which each starts.
type Documents = HashMap<u32, Value>;

/// The edited files of one producer, each parsed once. `after` is the side that causes are looked for from.
#[derive(Default)]
pub(super) struct Written(RefCell<HashMap<String, Sides<Documents>>>);

impl Written {
    /// Whether `object` differs from `other`, its counterpart on the other side, exactly as their documents in
    /// `file` differ.
    pub(super) fn has_the_change(&self, file: &EditedFile, object: &Object, other: &Object) -> bool {
        if object.source.file != file.path || other.source.file != file.path {
            return false;
        }
        let mut files = self.0.borrow_mut();
        let documents = files.entry(file.path.clone()).or_insert_with(|| {
            Sides { before: &file.other, after: &file.own }
                .map(|contents| documents_in(&file.path, contents.as_ref()))
        });
        let (Some(old), Some(new)) =
            (documents.before.get(&other.source.line), documents.after.get(&object.source.line))
        else {
            return false;
        };
        let edits = fields::between(old, new);
        !edits.is_empty() && edits == fields::between(&other.value, &object.value)
    }
}

fn documents_in(path: &str, contents: Option<&Contents>) -> Documents {
    let objects = contents.and_then(|contents| read_objects(path, contents).ok()).unwrap_or_default();
    objects.into_iter().map(|object| (object.source.line, object.value)).collect()
}
