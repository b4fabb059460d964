//! YAML text to a tree, in one pass of recursive descent.
//!
//! go-yaml queues tokens until it knows whether a node is a key. This parser reads the node first
//! and then looks for the colon, so it needs no tokens, and accepts and refuses the same texts.
//! What the tree is made of is left to a [`Build`].

mod anchors;
mod block;
mod block_scalar;
mod build;
mod cursor;
mod encoding;
mod flow;
mod flow_scalar;
mod parser;
mod tags;
mod unexpected;

pub(crate) use build::{Build, Item, Scalar, Shape};
pub(crate) use encoding::line_count;
pub use encoding::{is_utf16, line_at, to_text};
pub(crate) use parser::Parser;

use self::build::Nodes;
use crate::{Error, Node};

/// The first document, or `None` if there is none. Text after its root node is not looked at.
pub fn parse_first(text: &str) -> Result<Option<Node>, Error> {
    parse_first_at(text, 1)
}

/// [`parse_first`] for a piece that was cut from a file at `first_line`.
pub fn parse_first_at(text: &str, first_line: u32) -> Result<Option<Node>, Error> {
    Parser::new(text, first_line, Nodes).next_document()
}

/// Every document of a stream, empty ones included.
pub fn parse_all(text: &str) -> Result<Vec<Node>, Error> {
    let mut parser = Parser::new(text, 1, Nodes);
    std::iter::from_fn(|| parser.next_document().transpose()).collect()
}
