//! What `git add` would store for a file on disk: line ends, `ident` and filters, undone.
//!
//! No filter is run, since the repository's attributes choose it. A file that has not been touched since it
//! was staged is its blob, and a pointer of Git LFS can be worked out. Of any other, nothing is known.

use std::path::Path;
use std::sync::Arc;

use gix_attributes::State;
use memchr::memmem;
use sha2::{Digest, Sha256};

use super::GitFolder;
use super::attributes::{AttributeRules, Attributes};
use super::index::Freshness;
use crate::{Contents, Error};

const LFS_HEADING: &str = "version https://git-lfs.github.com/spec/v1\n";

/// A file on disk.
pub(super) struct Found<'f> {
    pub place: &'f Path,
    /// From the top of its checkout.
    pub path: &'f str,
    /// For messages.
    pub shown: &'f str,
    pub contents: Contents,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum LineEnds {
    Kept,
    Converted,
    /// Converted if the file looks like text, and its blob has no CRLF.
    Guessed,
}

struct Conversion {
    line_ends: LineEnds,
    has_ident: bool,
    is_in_lfs: bool,
    /// A step that only git can take.
    foreign: Option<String>,
}

pub(super) fn as_committed(
    file: Found<'_>,
    rules: &AttributeRules,
    git: &GitFolder,
) -> Result<Contents, Error> {
    let has_line_ends = has_crlf(&file.contents);
    if !has_line_ends && !rules.may_rewrite() {
        return Ok(file.contents);
    }
    let mut conversion = Conversion::of(&rules.of(file.path), git);
    let is_rewritten = conversion.has_ident || conversion.is_in_lfs || conversion.foreign.is_some();
    let is_plain_binary = conversion.line_ends != LineEnds::Converted && is_binary(&file.contents);
    if !is_rewritten && (!has_line_ends || is_plain_binary) {
        return Ok(file.contents);
    }

    let index = git.index()?;
    if let Some(entry) = index.entry(file.path) {
        let is_its_blob = |contents: &Contents| index.id_of(contents) == Some(entry.id);
        let read_blob = || git.object(entry.id, file.shown);
        let freshness = index.freshness(entry, file.place);
        let is_filtered = conversion.is_in_lfs || conversion.foreign.is_some();
        let is_trusted =
            freshness == Freshness::Untouched || (freshness == Freshness::JustStaged && is_filtered);
        // Hashing is several times quicker than asking git.
        let converted = conversion.apply(&file.contents);
        if is_its_blob(&converted) {
            return Ok(converted);
        }
        let staged =
            || if is_its_blob(&file.contents) { Ok(Arc::clone(&file.contents)) } else { read_blob() };
        if is_trusted {
            return staged();
        }
        if conversion.line_ends == LineEnds::Guessed && has_line_ends && !is_filtered {
            let blob = staged()?;
            if has_crlf(&blob) && !is_binary(&blob) {
                conversion.line_ends = LineEnds::Kept;
            }
        }
    }
    match &conversion.foreign {
        None => Ok(conversion.apply(&file.contents)),
        Some(step) => Err(Error::Unknown {
            path: file.shown.to_owned(),
            reason: format!(
                "git stores it through {step}, which careen does not run, and it is not staged as it stands; \
                 `git add` it first"
            ),
        }),
    }
}

impl Conversion {
    fn of(attributes: &Attributes<'_>, git: &GitFolder) -> Self {
        let value = |name: &str| match attributes.get(name)? {
            State::Value(value) => Some(value.as_ref().as_bstr().to_string()),
            _ => None,
        };
        let stated_by = |name: &str| match (attributes.get(name)?, value(name).as_deref()) {
            (State::Set, _) | (_, Some("input")) => Some(LineEnds::Converted),
            (State::Unset, _) => Some(LineEnds::Kept),
            (_, Some("auto")) => Some(LineEnds::Guessed),
            _ => None,
        };
        let unstated = if matches!(value("eol").as_deref(), Some("lf" | "crlf")) {
            LineEnds::Converted
        } else if git.settings().converts_crlf {
            LineEnds::Guessed
        } else {
            LineEnds::Kept
        };
        let filter = value("filter").filter(|name| git.settings().filters.contains(name));
        let is_in_lfs = filter.as_deref() == Some("lfs");
        let is_utf_8 = |name: &str| name.replace('-', "").eq_ignore_ascii_case("utf8");
        let encoding = value("working-tree-encoding").filter(|name| !name.is_empty() && !is_utf_8(name));
        Self {
            line_ends: stated_by("text").or_else(|| stated_by("crlf")).unwrap_or(unstated),
            has_ident: attributes.get("ident") == Some(&&State::Set),
            is_in_lfs,
            foreign: (filter.filter(|_| !is_in_lfs).map(|name| format!("the filter `{name}`")))
                .or(encoding.map(|name| format!("a conversion from {name}"))),
        }
    }

    /// Every step but a foreign one, in git's order.
    fn apply(&self, contents: &Contents) -> Contents {
        let mut contents = Arc::clone(contents);
        if self.is_in_lfs && !contents.is_empty() && !contents.starts_with(LFS_HEADING.as_bytes()) {
            let (digest, size) = (hex::encode(Sha256::digest(&*contents)), contents.len());
            contents = Arc::new(format!("{LFS_HEADING}oid sha256:{digest}\nsize {size}\n").into_bytes());
        }
        if self.line_ends == LineEnds::Converted
            || (self.line_ends == LineEnds::Guessed && !is_binary(&contents))
        {
            contents = Arc::new(with_line_feeds(&contents));
        }
        if self.has_ident {
            contents = Arc::new(with_bare_idents(&contents));
        }
        contents
    }
}

fn has_crlf(contents: &[u8]) -> bool {
    memchr::memchr_iter(b'\r', contents).any(|at| contents.get(at + 1) == Some(&b'\n'))
}

/// git's guess: a zero byte, a carriage return on its own, or more than one control byte to 128 others.
fn is_binary(contents: &[u8]) -> bool {
    // DOS ended a text with this byte.
    let contents = contents.strip_suffix(b"\x1a").unwrap_or(contents);
    let (mut printable, mut control) = (0_usize, 0);
    for (at, byte) in contents.iter().enumerate() {
        match byte {
            0 => return true,
            b'\r' if contents.get(at + 1) != Some(&b'\n') => return true,
            b'\r' | b'\n' => {}
            b'\x08' | b'\t' | b'\x0c' | b'\x1b' => printable += 1,
            ..b' ' | b'\x7f' => control += 1,
            _ => printable += 1,
        }
    }
    control > printable / 128
}

fn with_line_feeds(contents: &[u8]) -> Vec<u8> {
    let (mut converted, mut start) = (Vec::with_capacity(contents.len()), 0);
    for carriage_return in memmem::find_iter(contents, b"\r\n") {
        converted.extend_from_slice(&contents[start..carriage_return]);
        start = carriage_return + 1;
    }
    converted.extend_from_slice(&contents[start..]);
    converted
}

/// Each `$Id: ... $` within one line becomes `$Id$`.
fn with_bare_idents(mut rest: &[u8]) -> Vec<u8> {
    let mut converted = Vec::with_capacity(rest.len());
    while let Some(start) = memmem::find(rest, b"$Id:") {
        let (before, after) = rest.split_at(start + "$Id".len());
        converted.extend_from_slice(before);
        rest = after;
        if let Some(end) = memchr::memchr2(b'$', b'\n', after).filter(|&end| after[end] == b'$') {
            converted.push(b'$');
            rest = &after[end + 1..];
        }
    }
    converted.extend_from_slice(rest);
    converted
}
