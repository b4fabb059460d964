//! The rule for short secrets, which turn up by chance in any text.

use std::ops::Range;

use careen_values::SecretTexts;

/// The length under which a text, such as a port or `true`, is too common to be secret wherever it stands.
pub(super) const MIN_BYTES: usize = 5;

/// Where the texts of `sets` stand in `text`. One of under [`MIN_BYTES`] counts only as a whole line.
pub(super) fn places_in(sets: &[&SecretTexts], text: &str) -> Vec<Range<usize>> {
    let mut places = Vec::new();
    for set in sets {
        places.extend(set.places_in(text));
    }
    places.retain(|place| place.len() >= MIN_BYTES || is_whole_line(text, place));
    places
}

/// Whether no letter or digit is next to `place`.
pub(super) fn is_whole_word(text: &str, place: &Range<usize>) -> bool {
    !text[..place.start].ends_with(char::is_alphanumeric)
        && !text[place.end..].starts_with(char::is_alphanumeric)
}

/// Whether `place` has its line to itself, but for blanks.
fn is_whole_line(text: &str, place: &Range<usize>) -> bool {
    let is_blank = |character: char| character != '\n' && character.is_ascii_whitespace();
    let before = text[..place.start].trim_end_matches(is_blank);
    let after = text[place.end..].trim_start_matches(is_blank);
    (before.is_empty() || before.ends_with('\n')) && (after.is_empty() || after.starts_with('\n'))
}

#[cfg(test)]
mod tests {
    use careen_values::Mask;

    use super::*;

    #[test]
    fn a_short_secret_counts_only_as_a_whole_line() {
        let mut secrets = SecretTexts::default();
        secrets.add("1234");
        secrets.add("abcde");
        let cases = [
            ("alone", "1234", "(secret)"),
            ("between lines and blanks", "a\n  1234\t\r\nb", "a\n  (secret)\t\r\nb"),
            ("after a word", "port 1234", "port 1234"),
            ("before a word", "1234 ports", "1234 ports"),
            ("long enough to count anywhere", "xabcdex", "x(secret)x"),
        ];
        for (why, text, masked) in cases {
            assert_eq!(Mask::InRender.cover(text, places_in(&[&secrets], text)), masked, "{why}");
        }
    }
}
