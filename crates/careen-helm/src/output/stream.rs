//! The bytes that `helm template` prints.

use careen_go::path::Pattern;
use memchr::memmem;

use super::split::split;
use crate::version::Splitting;
use crate::{Crd, Error, Manifest, Rendered};

/// What is printed besides the plain manifests. The default is helm's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Selection {
    pub crds: bool,
    pub hooks: bool,
    /// Test hooks, if there are hooks at all.
    pub tests: bool,
}

impl Default for Selection {
    fn default() -> Self {
        Self { crds: false, hooks: true, tests: true }
    }
}

/// One part of the stream.
#[derive(Debug, Clone, Copy)]
pub struct Document<'a> {
    pub source: &'a str,
    pub text: &'a [u8],
}

impl<'a> Document<'a> {
    pub fn write(self, stream: &mut Vec<u8>) {
        self.pieces().into_iter().for_each(|piece| stream.extend_from_slice(piece));
    }

    fn pieces(self) -> [&'a [u8]; 5] {
        [b"---\n# Source: ", self.source.as_bytes(), b"\n", self.text, b"\n"]
    }
}

impl<'a> From<&'a Manifest> for Document<'a> {
    fn from(manifest: &'a Manifest) -> Self {
        Self { source: &manifest.source, text: manifest.text().as_bytes() }
    }
}

impl<'a> From<&'a Crd> for Document<'a> {
    fn from(crd: &'a Crd) -> Self {
        Self { source: &crd.source, text: &crd.contents }
    }
}

impl Rendered {
    pub fn selected_hooks(&self, selection: &Selection) -> impl Iterator<Item = &Manifest> {
        self.hooks.iter().filter(|hook| selection.hooks && (selection.tests || !hook.is_test()))
    }

    pub fn to_stream(&self, selection: &Selection) -> Result<Vec<u8>, Error> {
        self.with_stream(selection, |pieces| pieces.concat())
    }

    /// `--show-only`: for each pattern in turn, the documents of the stream whose source matches it.
    pub fn show_only(&self, selection: &Selection, patterns: &[String]) -> Result<Vec<u8>, Error> {
        show_only(&self.to_stream(selection)?, patterns, self.rules.splitting)
    }

    /// Gives `write` the bytes of [`Self::to_stream`] in pieces, which saves joining them.
    pub fn with_stream<T>(
        &self,
        selection: &Selection,
        write: impl FnOnce(&[&[u8]]) -> T,
    ) -> Result<T, Error> {
        let crds = if selection.crds { self.crds()? } else { Vec::new() };
        let main = crds.iter().map(Document::from).chain(self.manifests.iter().map(Document::from));
        let mut pieces = Vec::from_iter(main.flat_map(Document::pieces));
        while let Some(last) = pieces.last_mut() {
            match last_char(last) {
                Some(space) if space.is_whitespace() => *last = &last[..last.len() - space.len_utf8()],
                _ if last.is_empty() => _ = pieces.pop(),
                _ => break,
            }
        }
        pieces.push(b"\n");
        pieces.extend(self.selected_hooks(selection).map(Document::from).flat_map(Document::pieces));
        Ok(write(&pieces))
    }
}

fn last_char(text: &[u8]) -> Option<char> {
    let tail = text[text.len().saturating_sub(4)..].utf8_chunks().last()?;
    tail.valid().chars().next_back().filter(|_| tail.invalid().is_empty())
}

fn show_only(stream: &[u8], patterns: &[String], splitting: Splitting) -> Result<Vec<u8>, Error> {
    let documents = split(stream, splitting).into_iter().map(|range| &stream[range]);
    let documents: Vec<_> =
        documents.filter_map(|document| Some((source_within_chart(document)?, document))).collect();
    let mut shown = Vec::new();
    for text in patterns {
        let (pattern, before) = (Pattern::new(text), shown.len());
        for (_, document) in documents
            .iter()
            .filter(|(source, _)| pattern.as_ref().is_ok_and(|pattern| pattern.matches(source)))
        {
            shown.extend([b"---\n", *document, b"\n"].concat());
        }
        if shown.len() == before {
            return Err(Error::NoTemplate(text.clone()));
        }
    }
    Ok(shown)
}

fn source_within_chart(document: &[u8]) -> Option<&str> {
    const LABEL: &[u8] = b"# Source: ";
    let line =
        document[memmem::find(document, LABEL)? + LABEL.len()..].split(|&byte| byte == b'\n').next()?;
    Some(std::str::from_utf8(line).ok()?.split_once('/')?.1)
}
