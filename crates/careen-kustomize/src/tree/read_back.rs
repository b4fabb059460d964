//! Turns a tree into data and back, with the changes that kustomize's way of doing so makes.
//!
//! kustomize writes a tree as text and reads that again. A few values do not survive the trip, and
//! what they turn into is what reaches the cluster.

use careen_yaml::{Content, Dialect, Node, Style, Tag, Text, Value};

use super::spelling;
use crate::error::{Error, Result, invalid};
use crate::location::Location;

/// How far the trip goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Trip {
    ToJson,
    /// On from JSON, which is read as YAML once more.
    ToOutput,
}

pub(crate) fn read_back(node: &Node, trip: Trip, file: &Text) -> Result<Value> {
    let respelled =
        respell(node, trip, false).map_err(|(line, reason)| invalid(reason).at(Location::new(file, line)))?;
    respelled.as_ref().unwrap_or(node).decode(Dialect::Kustomize).map_err(|error| Error::yaml(error, file))
}

/// A line, and why kustomize cannot read back what it wrote for it.
type Refusal = (u32, &'static str);

/// The tree as it is read back, or `None` if it is the same.
fn respell(node: &Node, trip: Trip, in_flow: bool) -> Result<Option<Node>, Refusal> {
    let in_flow = in_flow || node.style == Style::Flow;
    let mut changed: Option<Node> = None;
    match &node.content {
        Content::Scalar(text) => return respell_scalar(node, text, trip, in_flow),
        Content::List(items) => {
            for (index, item) in items.iter().enumerate() {
                if let Some(item) = respell(item, trip, in_flow)?
                    && let Some(items) = changed.get_or_insert_with(|| node.clone()).items_mut()
                {
                    items.make_mut()[index] = item;
                }
            }
        }
        Content::Map(entries) => {
            for (index, (_, value)) in entries.iter().enumerate() {
                if let Some(value) = respell(value, trip, in_flow)?
                    && let Some(entries) = changed.get_or_insert_with(|| node.clone()).entries_mut()
                {
                    entries.make_mut()[index].1 = value;
                }
            }
        }
    }
    Ok(changed)
}

fn respell_scalar(node: &Node, text: &str, trip: Trip, in_flow: bool) -> Result<Option<Node>, Refusal> {
    // The parser lets control characters through only as escapes.
    if trip == Trip::ToOutput
        && (node.style == Style::DoubleQuoted || node.tag == Tag::Str)
        && has_raw_control(text)
    {
        let json = careen_yaml::json::to_string(&text.into(), careen_yaml::json::Format::GO);
        return careen_yaml::parse_first(&json)
            .map_err(|_| (node.line, "control characters are not allowed"));
    }
    if in_flow {
        // Both need quotes inside brackets, and so come back as strings.
        let quoted = node.style == Style::Plain
            && (text.is_empty() || text.contains(':') && node.scalar_type() == Tag::Timestamp);
        return Ok(quoted.then(|| Node::string(spelling(node).clone())));
    }
    let is_block = || !matches!(node.style, Style::SingleQuoted | Style::DoubleQuoted) && fits_a_block(text);
    if text.starts_with('\t') && text.contains('\n') && is_block() {
        return Err((node.line, "kustomize cannot write several lines of text that start with a tab"));
    }
    Ok((node.style == Style::Folded && is_block()).then(|| Node::string(refold(text))))
}

/// JSON leaves these unescaped. YAML takes U+0085 for a line break, and refuses the others.
fn has_raw_control(text: &str) -> bool {
    let suspect = memchr::memchr2(0x7F, 0xC2, text.as_bytes()).is_some();
    suspect && text.chars().any(|c| matches!(c, '\x7F'..='\u{9F}'))
}

fn fits_a_block(text: &str) -> bool {
    let printable = |c| matches!(c, '\t' | '\n' | ' '..='~' | '\u{A0}'..='\u{FFFD}') && c != '\u{FEFF}';
    !text.ends_with(' ') && !text.contains(" \n") && text.chars().all(printable)
}

/// What folded text becomes. A break after a line that is not indented must be doubled if the next
/// is not indented either; go-yaml asks that of the text's first line instead of the next.
fn refold(text: &str) -> String {
    let is_flush = |line: &str| !line.is_empty() && !line.starts_with([' ', '\t']);
    let doubles = is_flush(text.trim_start_matches('\n'));
    let mut folded = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((line, after)) = rest.split_once('\n') {
        let next = after.trim_start_matches('\n');
        let mut breaks = 1 + after.len() - next.len();
        if is_flush(line) {
            let is_clipped = next.is_empty() && breaks == 1;
            breaks = breaks + usize::from(doubles && !is_clipped) - usize::from(is_flush(next));
        }
        folded.push_str(line);
        folded.push_str(&if breaks == 0 { " ".to_owned() } else { "\n".repeat(breaks) });
        rest = next;
    }
    folded + rest
}

/// The tree that JSON gives: every number has been a float, and strings have only the quotes they need.
pub(crate) fn from_json(value: &Value, line: u32) -> Node {
    let number = |number: f64| Node::plain(careen_go::float::general(number));
    let mut node = match value {
        Value::Int(small @ -999_999..=999_999) => Node::from(&Value::Int(*small)),
        Value::Int(whole) => number(*whole as f64),
        Value::UInt(whole) => number(*whole as f64),
        Value::Float(fraction) => number(*fraction),
        Value::String(text) => Node { style: Style::of_string(text), ..Node::string(text.clone()) },
        Value::List(items) => {
            Node::new(Content::List(items.iter().map(|item| from_json(item, line)).collect()))
        }
        Value::Map(map) => {
            let entries = map.iter().map(|(key, value)| (Node::string(key.clone()), from_json(value, line)));
            Node::new(Content::Map(entries.collect()))
        }
        Value::Null | Value::Bool(_) => Node::from(value),
    };
    node.line = line.max(1);
    node
}
