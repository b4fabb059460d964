//! Text that looks like a field. A likeness only decides what is tried, and in which order.

use std::ops::Range;

use careen_values::{Path, Step};
use careen_yaml::Value;

use super::field::{self, Field};
use crate::tree;

/// The first line of `text` that is not blank, trimmed. A longer text is followed by that line.
pub(super) fn first_line(text: &str) -> Range<usize> {
    let start = text.len() - text.trim_start().len();
    start..start + text[start..].lines().next().unwrap_or_default().trim_end().len()
}

/// Where `needle` stands in `text` as a word of its own. The empty string stands between its quotes.
pub(super) fn occurrences(text: &str, needle: &str) -> Vec<Range<usize>> {
    if needle.is_empty() {
        let quotes = text.match_indices("\"\"").chain(text.match_indices("''"));
        return quotes.map(|(at, _)| at + 1..at + 1).collect();
    }
    let joins = |a: Option<char>, b: Option<char>| {
        a.zip(b).is_some_and(|(a, b)| a.is_alphanumeric() && b.is_alphanumeric())
    };
    let is_word = |found: &Range<usize>| {
        !joins(text[..found.start].chars().next_back(), needle.chars().next())
            && !joins(needle.chars().next_back(), text[found.end..].chars().next())
    };
    text.match_indices(needle).map(|(at, _)| at..at + needle.len()).filter(is_word).collect()
}

/// The text to look for in the inputs of `field`.
pub(super) fn needle(field: &Field) -> &str {
    &field.focused()[first_line(field.focused())]
}

/// The starts and ends of the needle, cut between words: what a template may have put around a value.
pub(super) fn ends(field: &Field) -> impl Iterator<Item = &str> {
    const MAX_CUTS: usize = 12;
    let needle = needle(field);
    let cuts = needle.match_indices(|c: char| !c.is_alphanumeric()).take(MAX_CUTS);
    cuts.flat_map(|(at, cut)| [&needle[..at], &needle[at + cut.len()..]]).filter(|end| end.len() > 2)
}

/// The nearest key at or above the field, which its origin often repeats.
pub(super) fn name(field: &Field) -> &str {
    for step in field.path.0.iter().rev() {
        if let Step::Key(key) = step {
            return key;
        }
    }
    ""
}

/// A field's text without what `upper`, `kebabcase` or `replace "+" "_"` would change.
pub(super) struct Spelling {
    words: String,
    letters: String,
}

impl Spelling {
    pub(super) fn of(field: &Field) -> Self {
        let words = lowercase_words(field.focused());
        Self { letters: words.replace(' ', ""), words: format!(" {words} ") }
    }

    /// Whether `text` has the same letters, or is some of the words.
    pub(super) fn may_hold(&self, text: &str) -> bool {
        let words = lowercase_words(text);
        (!words.is_empty() && words.replace(' ', "") == self.letters)
            || (words.len() > 2 && self.words.contains(&format!(" {words} ")))
    }
}

fn lowercase_words(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    Vec::from_iter(words).join(" ").to_lowercase()
}

/// The stretches of `literal` that YAML takes as they are: no quote, escape, key or line break is in one.
pub(super) fn pieces(text: &str, literal: Range<usize>) -> Vec<Range<usize>> {
    let is_punctuation = |c: char| !c.is_alphanumeric();
    let mut pieces = Vec::new();
    let mut end = literal.start;
    let runs =
        text[literal].split_inclusive(['\n', '\'', '"', '\\']).flat_map(|run| run.split_inclusive(": "));
    for run in runs {
        end += run.len();
        let start = end - run.trim_start_matches(is_punctuation).len();
        let piece = run.trim_matches(is_punctuation);
        if !piece.is_empty() {
            pieces.push(start..start + piece.len());
        }
    }
    pieces
}

/// The scalar at a place in a tree, and its key.
pub(super) fn fields_at(path: &Path, value: &Value) -> impl Iterator<Item = Field> {
    let leaf = if tree::is_leaf(value) { Some(Field::value(path.clone(), value)) } else { None };
    leaf.into_iter().chain(Field::key(path.clone()))
}

/// The fields of a tree that may have gone into another.
#[derive(Default)]
pub(super) struct Lookalikes {
    /// Those that hold all of it.
    pub wholes: Vec<Field>,
    /// Those that it holds.
    pub parts: Vec<Field>,
}

impl Lookalikes {
    /// The keys and scalars of `tree` that look like the field `of`.
    pub(super) fn in_tree(tree: &Value, of: &Field) -> Self {
        let mut found = Self::default();
        let needle = needle(of);
        // Most fields are nothing like it, and are passed over before their paths are copied.
        let may_be_alike =
            |text: &str| text.contains(needle) || of.focused().contains(&text[first_line(text)]);
        tree::walk(tree, &mut Path::default(), &mut |path, value| {
            let is_other_leaf = value.as_str().is_none() && tree::is_leaf(value);
            if !is_other_leaf && !value.as_str().into_iter().chain(field::last_key(path)).any(may_be_alike) {
                return;
            }
            for candidate in fields_at(path, value) {
                found.add(candidate, of, needle);
            }
        });
        found
    }

    pub(super) fn add(&mut self, candidate: Field, of: &Field, needle: &str) {
        let line = first_line(&candidate.text);
        if candidate.text[line.clone()] == *needle {
            self.wholes.push(Field { focus: line, ..candidate });
        } else if !line.is_empty() && !occurrences(of.focused(), &candidate.text[line.clone()]).is_empty() {
            self.parts.push(Field { focus: line, ..candidate });
        } else if !candidate.is_key {
            let within = occurrences(&candidate.text, needle).into_iter();
            self.wholes.extend(within.map(|focus| Field { focus, ..candidate.clone() }));
        }
    }
}

/// How likely a candidate is to be a field's origin. The likeliest comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    /// A value whose path ends in the same two steps as the field's.
    SamePath,
    /// A value of the field's name, or a line with that name in the object's own file.
    SameName,
    /// One of Helm's built-in objects. A field of an input object ranks no higher.
    FromOutside,
    /// A line that has the field's name, or that is in the object's own file, but not both.
    RelatedLine,
    /// All of a value of another name.
    WholeValue,
    /// A key of a map.
    Key,
    /// Any other line.
    UnrelatedLine,
    /// A part of a value of another name.
    PartOfValue,
}

/// How likely it is that `candidate` is all of `field`.
pub(super) fn rank(candidate: &Field, field: &Field) -> Rank {
    let steps_from_the_end = candidate.path.0.iter().rev().zip(field.path.0.iter().rev());
    let shared_steps = steps_from_the_end.take_while(|(one, other)| one == other).count();
    if candidate.is_key {
        Rank::Key
    } else if shared_steps > 1 {
        Rank::SamePath
    } else if name(candidate) == name(field) {
        Rank::SameName
    } else if candidate.focus.len() == candidate.text.len() {
        Rank::WholeValue
    } else {
        Rank::PartOfValue
    }
}

/// The same for the text at `offset` of a file, which may be the one that the object is from.
pub(super) fn rank_in_text(text: &str, offset: usize, is_own_file: bool, field: &Field) -> Rank {
    let has_name = field::line_around(text, offset).contains(name(field));
    if has_name && is_own_file {
        Rank::SameName
    } else if has_name || is_own_file {
        Rank::RelatedLine
    } else {
        Rank::UnrelatedLine
    }
}
