//! Markers that are put into a render's inputs, and looked for in its output.
//!
//! A marker is a number of six digits. So it is valid wherever a name, a number or a constant of a
//! template is, no change of case hides it, and Go prints it with no exponent.

use std::cell::RefCell;
use std::ops::Range;

use careen_template::{Frame, Observer};
use careen_values::{Path, Step};
use careen_yaml::{Map, Value};

use super::field::Field;
use crate::tree::{at, is_leaf, walk};

/// The number from which markers count up. Only this one is put into the values or templates of a chart.
const FIRST: usize = 970_000;
const DIGITS: usize = 6;
/// How many markers can be told apart.
pub(super) const MARKERS: usize = 1000;

/// What a marker takes the place of in `text`: all of a constant, and nothing of other text. It is put after
/// that, so that keys keep their order.
pub(super) fn replaced(text: &str) -> &str {
    let is_constant = matches!(text, "true" | "false" | "null" | "{}" | "[]") || text.parse::<u64>().is_ok();
    if is_constant { text } else { "" }
}

/// `text` with a marker for each of `stretches`. Of those that overlap, the first counts.
pub(super) fn marked(text: &str, stretches: impl IntoIterator<Item = Range<usize>>) -> String {
    with_serials(text, stretches.into_iter().map(|stretch| (0, stretch)).collect())
}

/// As [`marked`], where each stretch comes with the serial number of its marker.
pub(super) fn with_serials(text: &str, mut stretches: Vec<(usize, Range<usize>)>) -> String {
    stretches.sort_by_key(|(_, stretch)| stretch.start);
    let mut result = String::new();
    let mut done = 0;
    for (serial, stretch) in stretches {
        if stretch.start >= done {
            result += &text[done..stretch.end - replaced(&text[stretch.clone()]).len()];
            result += &(FIRST + serial).to_string();
            done = stretch.end;
        }
    }
    result + &text[done..]
}

/// Marks the focus of each of `fields` in `tree`, and says whether there were any.
pub(super) fn mark_fields<'f>(tree: &mut Map, fields: impl Iterator<Item = &'f Field>) -> bool {
    let mut fields = Vec::from_iter(fields);
    // A key is renamed only after all that lies under it is done.
    fields.sort_by(|a, b| (&b.path, a.is_key).cmp(&(&a.path, b.is_key)));
    for same in fields.chunk_by(|a, b| a.path == b.path && a.is_key == b.is_key) {
        replace(tree, same[0], marked(&same[0].text, same.iter().map(|field| field.focus.clone())));
    }
    !fields.is_empty()
}

/// `values` with a marker in each leaf at or under any of `paths`.
pub(crate) fn marked_under(values: &Map, paths: &[Path]) -> Map {
    let mut leaves = Vec::new();
    for path in paths {
        walk(&path.get(values).unwrap_or_default(), &mut path.clone(), &mut |path, value| {
            if is_leaf(value) {
                leaves.push(Field::value(path.clone(), value));
            }
        });
    }
    let mut marked = values.clone();
    mark_fields(&mut marked, leaves.iter());
    marked
}

/// Puts `text` in the place of `field`, as a number if the field was no string.
fn replace(tree: &mut Map, field: &Field, text: String) {
    let whole = Value::Map(tree.clone());
    let Some(old) = at(&whole, &field.path.0) else { return };
    // The path leads to a value, so nothing is in its way.
    let _ = match field.path.0.split_last() {
        Some((_, parent)) if field.is_key => {
            field.path.remove(tree);
            Path(parent.to_vec()).join(&[Step::Key(text.into())]).set(tree, old.clone())
        }
        _ if old.as_str().is_some() => field.path.set(tree, text.into()),
        _ => field.path.set(tree, text.parse().map_or_else(|_| text.into(), Value::Float)),
    };
}

/// A marker that was found in a text.
struct Marker {
    /// Its offset in the text.
    at: usize,
    /// How far its number is above [`FIRST`].
    serial: usize,
}

/// Each marker in `text`, in order.
fn markers(text: &[u8]) -> Vec<Marker> {
    let serial_at = |at: usize| {
        let digits = str::from_utf8(text.get(at..at + DIGITS)?).ok()?;
        digits.parse::<usize>().ok()?.checked_sub(FIRST)
    };
    let mut found: Vec<Marker> = Vec::new();
    for at in memchr::memmem::find_iter(text, "970") {
        let overlaps = found.last().is_some_and(|earlier| at < earlier.at + DIGITS);
        if !overlaps && let Some(serial) = serial_at(at) {
            found.push(Marker { at, serial });
        }
    }
    found
}

/// `text` with what each marker replaced in its place.
pub(super) fn unmarked(text: &str, replaced: &str) -> String {
    let mut result = text.to_owned();
    for Marker { at, .. } in markers(text.as_bytes()).into_iter().rev() {
        result.replace_range(at..at + DIGITS, replaced);
    }
    result
}

/// The serial number of the marker that makes `marked` differ from the field, if that marker lies in the
/// field's focus and there is no other difference.
pub(super) fn marker_in(field: &Field, marked: &str, replaced: &str) -> Option<usize> {
    // A digest may hold digits that look like a marker, so the field is walked along with them.
    let mut rest = field.text.as_str();
    let mut done = 0;
    let mut found = None;
    for Marker { at, serial } in markers(marked.as_bytes()) {
        rest = rest.strip_prefix(&marked[done..at])?;
        done = at;
        if !rest.starts_with(&marked[at..at + DIGITS]) {
            rest = rest.strip_prefix(replaced)?;
            done = at + DIGITS;
            let end = field.text.len() - rest.len();
            if found.is_none() && (field.focus.start..=field.focus.end).contains(&end) {
                found = Some(serial);
            }
        }
    }
    if rest == &marked[done..] { found } else { None }
}

/// Whether `marked` is the field with nothing changed but for the marker that was put into `candidate`.
pub(super) fn reaches(field: &Field, marked: &str, candidate: &str) -> bool {
    marker_in(field, marked, replaced(candidate)).is_some()
        || (replaced(candidate).is_empty() && has_cut_marker(field, marked, candidate))
}

/// Whether `marked` has the first digits of a marker, as `trunc` may leave them, straight after `candidate`.
fn has_cut_marker(field: &Field, marked: &str, candidate: &str) -> bool {
    let marker = FIRST.to_string();
    let kept = marked.len().saturating_sub(field.text.len());
    let mut ends =
        field.focused().match_indices(candidate).map(|(at, _)| field.focus.start + at + candidate.len());
    (1..DIGITS).contains(&kept)
        && ends.any(|end| marked == [&field.text[..end], &marker[..kept], &field.text[end..]].concat())
}

/// Gives a marker a new serial number each time that an action prints it. The number that comes out in
/// a field then tells the very actions that it passed through, however many others printed the value.
#[derive(Default)]
pub(super) struct Renumbering(RefCell<Vec<Printing>>);

/// One time that a marker was printed. The serial number that it got is its position, from 1.
struct Printing {
    /// The serial number that the marker had until then.
    earlier: usize,
    action: Frame,
}

impl Renumbering {
    /// The actions that printed the marker with this serial number. The last to print it comes first.
    pub(super) fn actions(&self, mut serial: usize) -> Vec<Frame> {
        let printings = self.0.borrow();
        let mut actions = Vec::new();
        while let Some(printing) = serial.checked_sub(1).and_then(|position| printings.get(position)) {
            actions.push(printing.action.clone());
            serial = printing.earlier;
        }
        actions
    }
}

impl Observer for Renumbering {
    fn printed(&self, action: &Frame, text: &mut [u8]) {
        let mut printings = self.0.borrow_mut();
        for Marker { at, serial } in markers(text) {
            if serial <= printings.len() && printings.len() + 1 < MARKERS {
                printings.push(Printing { earlier: serial, action: action.clone() });
                text[at..at + DIGITS].copy_from_slice((FIRST + printings.len()).to_string().as_bytes());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn field(text: &str, focus: Range<usize>) -> Field {
        Field { focus, ..Field::value(Path::default(), &text.into()) }
    }

    #[test]
    fn text_keeps_its_spelling_and_a_constant_gives_way() {
        assert_eq!(marked("web: 80", [0..3, 5..7]), "web970000: 970000");
    }

    #[test]
    fn a_marker_counts_only_in_the_focus_and_with_no_other_change() {
        assert_eq!(marker_in(&field("web:80", 0..6), "web:970002", "80"), Some(2));
        assert_eq!(marker_in(&field("web:80", 0..3), "web:970002", "80"), None);
        assert_eq!(marker_in(&field("web:80", 0..6), "api:970002", "80"), None);
        assert_eq!(marker_in(&field("a970123b", 0..8), "a970123b", ""), None);
        assert_eq!(marker_in(&field("a970123b", 0..8), "a970123b970000", ""), Some(0));
    }

    #[test]
    fn a_cut_marker_counts_only_straight_after_its_text() {
        let name = field("web-api", 0..7);
        assert!(reaches(&name, "web970-api", "web"));
        assert!(!reaches(&name, "web-api970", "web"));
        assert!(!reaches(&name, "web971-api", "web"));
        assert!(!reaches(&name, "web970-ap", "web"));
        assert!(!reaches(&field("1", 0..1), "19", "1"));
    }
}
