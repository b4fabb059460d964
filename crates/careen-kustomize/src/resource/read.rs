//! Reads resources from text as kustomize does, which is not as a YAML stream.
//!
//! The text is cut at lines that start with `---`, and each piece gives its first document only.

use std::borrow::Cow;
use std::collections::VecDeque;

use careen_limits::Limit;
use careen_yaml::{Dialect, Node, Text};
use memchr::memmem;

use super::{Resource, metadata};
use crate::context::{admit, is_worth_sharing, written_bytes};
use crate::error::{Error, Problem, Result, invalid};
use crate::location::Location;
use crate::schema::Schema;
use crate::tree::{self, text_of};

pub(crate) fn read_resources(text: &str, file: &Text, schema: &Schema) -> Result<Vec<Resource>> {
    Documents::parse(text, file, Extent::WholeFile, false)?.into_resources(schema)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    WholeFile,
    /// One of several texts that kustomize would read as a single file.
    Part,
}

/// The documents of one or more files, before Lists are opened.
#[derive(Default)]
pub(crate) struct Documents {
    nodes: VecDeque<(Node, Location)>,
    /// The size of those that may have aliases, which their text does not show.
    pub(crate) expanded_bytes: usize,
}

impl Documents {
    pub(crate) fn parse(text: &str, file: &Text, extent: Extent, threads: bool) -> Result<Self> {
        let has_returns = memchr::memchr(b'\r', text.as_bytes()).is_some();
        let text = if has_returns { Cow::Owned(text.replace("\r\n", "\n")) } else { Cow::Borrowed(text) };
        let pieces = split(&text, file)?;
        let is_alone = extent == Extent::WholeFile && pieces.len() == 1;
        let shared = threads && is_worth_sharing(text.len());
        let mut documents = Self::default();
        for parsed in careen_threads::map(pieces, shared, |(line, piece)| parse_piece(piece, line, file)) {
            let Some((expanded_bytes, node)) = parsed? else { continue };
            documents.expanded_bytes += expanded_bytes;
            admit(Limit::KustomizeReadBytes, documents.expanded_bytes)
                .map_err(|error| error.at(Location::new(file, node.line)))?;
            // A List that is alone in its file gives up its items as they are written.
            let is_wrapper = is_alone && matches!(text_of(&node, "kind"), "List" | "ResourceList");
            match node.get("items").filter(|_| is_wrapper).map(Node::items) {
                Some(None) if node.get("items").is_some_and(|items| items.entries().is_none()) => {}
                Some(Some(items)) => items.iter().try_for_each(|item| documents.push(item.clone(), file))?,
                _ => documents.push(node, file)?,
            }
        }
        Ok(documents)
    }

    fn push(&mut self, mut node: Node, file: &Text) -> Result<()> {
        if !tree::is_empty(&node) {
            let location = Location::new(file, node.line);
            check_identity(&node).map_err(|problem| Error::from(problem).at(location.clone()))?;
            metadata::join_repeated_annotations(&mut node);
            self.nodes.push_back((node, location));
        }
        Ok(())
    }

    pub(crate) fn append(&mut self, mut more: Self) {
        self.nodes.append(&mut more.nodes);
        self.expanded_bytes += more.expanded_bytes;
    }

    /// A List's items come after all the other documents.
    pub(crate) fn into_resources(mut self, schema: &Schema) -> Result<Vec<Resource>> {
        let mut resources = Vec::with_capacity(self.nodes.len());
        while let Some((node, location)) = self.nodes.pop_front() {
            let items = node.get("items").filter(|_| text_of(&node, "kind").ends_with("List"));
            if items.is_some() {
                // Its other fields are dropped, but must be readable too.
                let mut shell = node.clone();
                tree::remove(&mut shell, "items");
                shell.decode(Dialect::Kustomize).map_err(|error| Error::yaml(error, &location.file))?;
            }
            match items {
                None => resources.push(Resource::new(node, location, schema)),
                Some(items) if items.is_null() => {}
                Some(items) => {
                    let items =
                        items.items().ok_or_else(|| invalid("`items` is not a list").at(location.clone()))?;
                    for item in items {
                        self.push(through_json(item, &location.file)?, &location.file)?;
                    }
                }
            }
        }
        Ok(resources)
    }
}

fn parse_piece(piece: &str, line: u32, file: &Text) -> Result<Option<(usize, Node)>> {
    let piece = piece.strip_prefix('\u{FEFF}').unwrap_or(piece);
    let mut parsed = careen_yaml::parse_first_at(piece, line).map_err(|error| Error::yaml(error, file))?;
    if let Some(node) = parsed.as_mut().filter(|_| memmem::find(piece.as_bytes(), b"<<").is_some()) {
        tree::expand_merge_keys(node, file)?;
    }
    let may_have_anchors = memchr::memchr(b'&', piece.as_bytes()).is_some();
    let expanded_bytes = |node: &Node| if may_have_anchors { written_bytes(node, 0, usize::MAX) } else { 0 };
    Ok(parsed.map(|node| (expanded_bytes(&node), node)))
}

fn through_json(item: &Node, file: &Text) -> Result<Node> {
    let yaml_error = |error| Error::yaml(error, file);
    let value = item.decode(Dialect::Kustomize).map_err(yaml_error)?;
    let json = careen_yaml::json::to_string(&value, careen_yaml::json::Format::GO);
    Ok(careen_yaml::parse_first_at(&json, item.line).map_err(yaml_error)?.unwrap_or_else(tree::empty_map))
}

pub(crate) fn check_identity(node: &Node) -> Result<(), Problem> {
    let kind = text_of(node, "kind");
    let name = node.get("metadata").map_or("", |metadata| text_of(metadata, "name"));
    Err(Problem::NotResource(match () {
        () if node.entries().is_none() => "the document is not a map",
        () if kind.is_empty() => "missing kind",
        () if name.is_empty() && !kind.ends_with("List") => "missing metadata.name",
        () => return Ok(()),
    }))
}

/// The pieces between separators, each with its first line.
fn split<'a>(text: &'a str, file: &Text) -> Result<Vec<(u32, &'a str)>> {
    let mut pieces = Vec::new();
    let (mut start, mut line) = (0, 1_u32);
    for newline in memmem::find_iter(text.as_bytes(), b"\n---") {
        // A separator uses up its own line end, so one that follows at once is left to the parser.
        if newline < start {
            continue;
        }
        let Some((tail, _)) = text[newline + 4..].split_once('\n') else { break };
        let piece = &text[start..=newline];
        pieces.push((line, piece));
        let lines = memchr::memchr_iter(b'\n', piece.as_bytes()).count();
        line = line.saturating_add(lines.try_into().unwrap_or(u32::MAX));
        if tail.trim_start().starts_with(|first| first != '#') {
            return Err(invalid("invalid document separator: only a comment may follow `---`")
                .at(Location::new(file, line)));
        }
        (start, line) = (newline + 4 + tail.len() + 1, line.saturating_add(1));
    }
    pieces.push((line, &text[start..]));
    Ok(pieces)
}
