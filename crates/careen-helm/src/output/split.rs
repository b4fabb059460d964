//! Cuts a rendered file into documents. Helm does this on the text, with no regard for YAML.

use std::ops::Range;

use careen_go::rune;
use memchr::memmem;

use crate::version::Splitting;

/// Where each document of `text` lies.
pub(crate) fn split(text: &[u8], splitting: Splitting) -> Vec<Range<usize>> {
    match splitting {
        Splitting::TrimsAll => {
            let mut documents = split_with_spaces(text);
            for document in &mut documents {
                document.end = end_of_visible(text, document.clone());
            }
            documents
        }
        Splitting::KeepsLast => split_with_spaces(text),
        Splitting::KeepsAll => split_at_lines(text),
    }
}

/// A separator is `---` at the start of any line, and the document before it keeps its end.
fn split_at_lines(text: &[u8]) -> Vec<Range<usize>> {
    let mut start = first_visible(text, 0..text.len());
    if text[start..].starts_with(b"---") {
        start += 3;
    }
    let (mut documents, searched) = (Vec::new(), start);
    for newline in memmem::find_iter(&text[searched..], b"\n---") {
        let dashes = searched + newline + 1;
        documents.push(first_visible(text, start..dashes)..dashes);
        start = dashes + 3;
    }
    documents.push(first_visible(text, start..text.len())..text.len());
    documents.retain(|document| !document.is_empty());
    documents
}

/// A separator is `---` at the start of a line, with the white space on both sides. So a doubled
/// one is not seen: the first has taken the newline that the second needs.
fn split_with_spaces(text: &[u8]) -> Vec<Range<usize>> {
    let finder = memmem::Finder::new(b"\n---");
    let after_dashes = |dashes: usize| text.len() - text[dashes + 3..].trim_ascii_start().len();
    let mut start = first_visible(text, 0..text.len());
    if text[start..].starts_with(b"---") {
        start = after_dashes(start);
    }
    let mut documents = Vec::new();
    loop {
        let newline = finder.find(&text[start..]).map(|at| start + at);
        // The last document keeps the white space at its end.
        let end = newline.map_or(text.len(), |newline| start + text[start..newline].trim_ascii_end().len());
        documents.extend(Some(first_visible(text, start..end)..end).filter(|document| !document.is_empty()));
        match newline {
            Some(newline) => start = after_dashes(newline + 1),
            None => return documents,
        }
    }
}

/// The offset of the first character in `range` that is not white space by Unicode's rule.
fn first_visible(text: &[u8], range: Range<usize>) -> usize {
    let mut rest = &text[range.clone()];
    while let Some((_, length)) = rune::decode(rest).filter(|(c, _)| c.is_whitespace()) {
        rest = &rest[length..];
    }
    range.end - rest.len()
}

/// The offset after the last character in `range` that is not white space by Unicode's rule.
fn end_of_visible(text: &[u8], range: Range<usize>) -> usize {
    match text[range.clone()].utf8_chunks().last() {
        Some(chunk) if chunk.invalid().is_empty() => {
            range.end - (chunk.valid().len() - chunk.valid().trim_end().len())
        }
        _ => range.end,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn separators_are_found_as_helm_finds_them() {
        let cases: [(&str, &str, &[&str]); 5] = [
            ("only the last keeps its end", "\n a \n\n---\n b \n", &["a", "b \n"]),
            ("text may follow the dashes", "---a\n---b", &["a", "b"]),
            ("a doubled separator leaves one", "a\n---\n---\nb", &["a", "---\nb"]),
            ("indented dashes are text", "a\n ---\nb", &["a\n ---\nb"]),
            ("blank parts are dropped", "\u{a0}\n---\n\u{a0}", &[]),
        ];
        for (why, text, expected) in cases {
            let found: Vec<_> =
                split(text.as_bytes(), Splitting::KeepsLast).into_iter().map(|range| &text[range]).collect();
            assert_eq!(found, expected, "{why}");
        }
    }
}
