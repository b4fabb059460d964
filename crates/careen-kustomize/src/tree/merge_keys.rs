//! Expands `<<`, so that a patch sees and changes only one copy of what was shared.

use careen_yaml::{Content, Node, Style, Text};
use foldhash::HashSet;

use super::spelling;
use crate::error::{Error, Result, invalid};
use crate::location::Location;

pub(crate) fn expand_merge_keys(node: &mut Node, file: &Text) -> Result<()> {
    let entries = match &mut node.content {
        Content::Scalar(_) => return Ok(()),
        Content::List(items) => {
            return items.make_mut().iter_mut().try_for_each(|item| expand_merge_keys(item, file));
        }
        Content::Map(entries) => entries,
    };
    entries.make_mut().iter_mut().try_for_each(|(_, value)| expand_merge_keys(value, file))?;
    let Some(position) = entries.iter().position(|(key, _)| spelling(key) == "<<") else { return Ok(()) };
    // kustomize removes a quoted `<<` too, and merges nothing.
    let (key, merged) = entries.remove(position);
    if key.style != Style::Plain {
        return Ok(());
    }
    let refuse = |reason: &str| -> Error { invalid(reason).at(Location::new(file, key.line)) };
    let mut known: HashSet<Text> = entries.iter().map(|(key, _)| spelling(key).clone()).collect();
    if known.contains("<<") {
        return Err(refuse("duplicate merge key"));
    }
    for source in merged.items().unwrap_or(std::slice::from_ref(&merged)) {
        let more = source.entries().ok_or_else(|| refuse("`<<` takes a map or a list of maps"))?;
        entries.extend(more.iter().filter(|(key, _)| known.insert(spelling(key).clone())).cloned());
    }
    Ok(())
}
