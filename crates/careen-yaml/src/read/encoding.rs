//! Which bytes and characters go-yaml takes for text.

use std::borrow::Cow;

use crate::{Error, Problem};

/// A file's text: UTF-8, or UTF-16 where a byte order mark says so. The mark is cut.
pub fn to_text(bytes: &[u8]) -> Result<Cow<'_, str>, Error> {
    let (encoding, mark) = encoding_rs::Encoding::for_bom(bytes).unwrap_or((encoding_rs::UTF_8, 0));
    encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]).ok_or_else(|| {
        if encoding != encoding_rs::UTF_8 {
            return Error::new(0, Problem::Encoding("invalid UTF-16 text; save the file as UTF-8"));
        }
        let valid = &bytes[..encoding_rs::Encoding::utf8_valid_up_to(bytes)];
        Error::new(line_count(valid), Problem::Encoding("invalid UTF-8 text; save the file as UTF-8"))
    })
}

/// Whether a file starts with UTF-16's mark, as what Windows PowerShell writes does.
pub fn is_utf16(bytes: &[u8]) -> bool {
    matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
}

/// The number, from 1, of the line that holds the byte at `offset`.
pub fn line_at(text: impl AsRef<[u8]>, offset: usize) -> u32 {
    line_count(&text.as_ref()[..offset])
}

pub(crate) fn line_count(bytes: &[u8]) -> u32 {
    memchr::memchr_iter(b'\n', bytes).count() as u32 + 1
}

/// What a quick pass over a text finds, so that the inner loops need not look for it.
#[derive(Debug, Default, Clone, Copy)]
pub(super) struct Survey {
    /// The offset of the first character that YAML forbids.
    pub forbidden: Option<usize>,
    /// Whether any line ends in CR, U+0085, U+2028 or U+2029.
    pub odd_breaks: bool,
}

pub(super) fn survey(text: &str) -> Survey {
    const CHUNK: usize = 64;
    let unusual = |byte: u8| !(0x20..0x7f).contains(&byte) && byte != b'\n' && byte != b'\t';
    let mut found = Survey::default();
    for (index, chunk) in text.as_bytes().chunks(CHUNK).enumerate() {
        // No early exit, so that the compiler can use vector instructions.
        if !chunk.iter().fold(false, |any, &byte| any | unusual(byte)) {
            continue;
        }
        for at in (index * CHUNK..).take(chunk.len()).filter(|&at| unusual(text.as_bytes()[at])) {
            match text.get(at..).and_then(|rest| rest.chars().next()) {
                Some('\r' | '\u{85}' | '\u{2028}' | '\u{2029}') => found.odd_breaks = true,
                Some('\0'..='\u{9f}' | '\u{fffe}' | '\u{ffff}') => _ = found.forbidden.get_or_insert(at),
                _ => {}
            }
        }
    }
    found
}
