//! Confirms many fields of an object in one render.
//!
//! Most fields come from the line at their own path in the object's file. Each such line gets a marker with a
//! number of its own, and is the origin of its field if that number comes out there. Any other field is left to
//! `search`.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use careen_cluster::{Alteration, Object};
use careen_values::{Path, Step as PathStep};
use careen_yaml::Node;
use foldhash::HashMap;

use super::build::Build;
use super::field::Field;
use super::{Step, candidate, history, marker};
use crate::{diff, tree};

/// The lines that have been confirmed for the objects of one render.
#[derive(Default)]
pub(super) struct OwnLines(RefCell<HashMap<(usize, Batch), Stretches>>);

/// Where in its own file an object has the text of each field.
type Stretches = HashMap<Path, Range<usize>>;

/// Fields that can be marked together.
///
/// A patch that repeats a value is its origin. A marker in what the patch selects by would turn the patch away, and
/// so let the marker in the value through. So no field is marked along with one that may select it.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Batch {
    /// `apiVersion` and `kind`.
    Type,
    /// One field of `metadata`.
    Metadata(Path),
    /// The fields that name the items of lists, within this many lists.
    ItemNames(usize),
    /// Those that select nothing.
    Others,
}

impl Batch {
    fn of(object: &Object, path: &Path) -> Self {
        match &path.0[..] {
            [PathStep::Key(top)] if top == "apiVersion" || top == "kind" => Self::Type,
            [PathStep::Key(top), ..] if top == "metadata" => Self::Metadata(path.clone()),
            [list @ .., PathStep::Index(_), PathStep::Key(key)]
                if diff::may_name_items(&object.value, list, key) =>
            {
                Self::ItemNames(path.0.iter().filter(|step| matches!(step, PathStep::Index(_))).count())
            }
            _ => Self::Others,
        }
    }
}

/// A field, and the stretch of its object's file that is likely to be its origin.
struct Guess {
    field: Field,
    stretch: Range<usize>,
}

impl OwnLines {
    /// The position of the object's own file among those that were read, and the stretch of it that is the origin of
    /// `field`, if one is.
    pub(super) fn find(
        &self,
        build: &Build<'_>,
        index: usize,
        field: &Field,
    ) -> Option<(usize, Range<usize>)> {
        let object = &build.replay.objects[index];
        let line = candidate::first_line(&field.text);
        if field.is_key || field.focus.start > line.start || field.focus.end < line.end {
            return None;
        }
        path_as_written(object, field)?;
        let source = object.source.file.as_str();
        let file =
            build.replay.files.iter().position(|file| file.path == source || file.display_path == source)?;
        let batch = Batch::of(object, &field.path);
        let mut batches = self.0.borrow_mut();
        let stretches = batches.entry((index, batch.clone())).or_insert_with(|| {
            confirmed(build, index, file, &guesses(object, build.text(file), &batch).unwrap_or_default())
        });
        Some((file, stretches.get(&field.path)?.clone()))
    }
}

/// Where the object's file has `field`, if no step of the build has changed that.
fn path_as_written(object: &Object, field: &Field) -> Option<Path> {
    let (_, written) = history::of(object, field, &|role, _| Step::new(role, "")).untouched?;
    Some(written.path)
}

/// A guess for each field of `batch` that `text`, the object's file, spells out.
fn guesses(object: &Object, text: &str, batch: &Batch) -> Option<Vec<Guess>> {
    let documents = careen_yaml::parse_all(text).ok()?;
    let document = documents.iter().find(|document| document.line == object.source.line)?;
    let line_starts = Vec::from_iter([0].into_iter().chain(text.match_indices('\n').map(|(end, _)| end + 1)));
    let mut guesses = Vec::new();
    tree::walk(&object.value, &mut Path::default(), &mut |path, value| {
        if tree::is_leaf(value) && Batch::of(object, path) == *batch {
            let field = Field::value(path.clone(), value);
            if let Some(node) = node_of(document, object, &field)
                && let Some(stretch) = stretch_of(node, candidate::needle(&field), text, &line_starts)
            {
                guesses.push(Guess { field, stretch });
            }
        }
    });
    Some(guesses)
}

fn node_of<'n>(document: &'n Node, object: &Object, field: &Field) -> Option<&'n Node> {
    let mut node = document;
    for step in &path_as_written(object, field)?.0 {
        node = tree::node_within(node, step)?.value;
    }
    (node.text() == Some(&field.text)).then_some(node)
}

/// Where `text` has `needle`, which `node` starts with. `None` if its line has it twice, or has an anchor, through
/// which a marker could reach a field of another batch.
fn stretch_of(node: &Node, needle: &str, text: &str, line_starts: &[usize]) -> Option<Range<usize>> {
    // The text of a block scalar starts on the line after its node.
    for &start in line_starts.iter().skip((node.line as usize).checked_sub(1)?).take(2) {
        let line = text[start..].lines().next()?;
        match &candidate::occurrences(line, needle)[..] {
            [] if !line.contains('&') => {}
            [only] if !line[..only.start].contains('&') => return Some(start + only.start..start + only.end),
            _ => return None,
        }
    }
    None
}

/// Those of `guesses` whose own marker comes out in their field.
fn confirmed(build: &Build<'_>, index: usize, file: usize, guesses: &[Guess]) -> Stretches {
    let text = build.text(file);
    let mut stretches = Stretches::default();
    for guesses in guesses.chunks(marker::MARKERS) {
        let marked = marker::with_serials(
            text,
            guesses.iter().map(|guess| guess.stretch.clone()).enumerate().collect(),
        );
        let files = vec![(build.replay.files[file].path.clone(), Arc::new(marked.into()))];
        let Some(object) = build.altered(index, &Alteration { files, ..Alteration::default() }) else {
            continue;
        };
        for (serial, Guess { field, stretch }) in guesses.iter().enumerate() {
            let replaced = marker::replaced(&text[stretch.clone()]);
            if field.read(&object).and_then(|found| marker::marker_in(field, &found, replaced))
                == Some(serial)
            {
                stretches.insert(field.path.clone(), stretch.clone());
            }
        }
    }
    stretches
}
