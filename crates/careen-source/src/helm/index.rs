//! A repository's index.yaml, of which a run needs a few lines in fifty megabytes.
//!
//! YAML is not parsed whole: the lines of the chart that is asked for are found by their
//! indentation, and only those are parsed. JSON is read in one pass that keeps a few fields an entry.

use std::collections::HashMap;
use std::sync::Arc;

use careen_files::Contents;
use careen_go::semver::Version;
use careen_yaml::Node;
use serde::Deserialize;

use crate::document::{Document, check_not_cut, is_web_page};
use crate::fault::{Fault, Result};
use crate::http::Response;
use crate::versions;

pub(crate) enum Index {
    Yaml(Contents),
    Json(HashMap<String, Vec<Entry>>),
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Entry {
    pub version: String,
    pub urls: Vec<String>,
    pub digest: String,
    created: String,
    name: String,
    #[serde(rename = "type")]
    kind: String,
}

impl Entry {
    /// Helm and Flux drop any other from the index, so a range then finds a lower version.
    fn is_valid(&self) -> bool {
        !self.name.is_empty()
            && !self.name.contains('/')
            && matches!(&*self.kind, "" | "application" | "library")
            && Version::parse(&self.version).is_ok()
    }
}

#[derive(Deserialize)]
struct JsonIndex {
    entries: HashMap<String, Vec<Entry>>,
}

fn malformed(error: impl std::fmt::Display) -> Fault {
    Fault::lasting(error).within("index.yaml")
}

fn text_of(contents: &[u8]) -> Result<&str> {
    Ok(str::from_utf8(contents).map_err(malformed)?.trim_start_matches('\u{feff}'))
}

impl Document for Index {
    fn read(contents: &Contents) -> Result<Self> {
        if let Ok(JsonIndex { entries }) = serde_json::from_slice(contents) {
            return Ok(Self::Json(entries));
        }
        if is_web_page(contents) {
            return Err(malformed("the answer is a web page, such as a network's login page"));
        }
        let text = text_of(contents)?;
        if !text.lines().any(|line| line.starts_with("entries:")) {
            all_charts(text)?;
        }
        Ok(Self::Yaml(Arc::clone(contents)))
    }

    /// Helm writes the time at which it made an index after the entries.
    fn check_after(answer: &Response, earlier: &[u8]) -> Result<()> {
        let has_its_end = |index: &[u8]| {
            index.rsplit(|byte| *byte == b'\n').take(5).any(|line| line.starts_with(b"generated:"))
        };
        let has_lost_its_end = has_its_end(earlier) && !has_its_end(&answer.body);
        check_not_cut(answer, has_lost_its_end || earlier.starts_with(&answer.body))
    }
}

impl Index {
    /// The entry with exactly this version, else the highest in this range, and of those the newest.
    pub(super) fn find(&self, chart: &str, version: &str) -> Result<Entry> {
        let entries = match self {
            Self::Json(charts) => charts.get(chart).cloned(),
            Self::Yaml(contents) => entries_in(text_of(contents)?, chart)?,
        };
        let mut entries = entries.ok_or_else(|| Fault::broken("the repository's index has no such chart"))?;
        entries.retain(Entry::is_valid);
        if let Some(exact) = entries.iter().find(|entry| entry.version == version) {
            return Ok(exact.clone());
        }
        let mut tied = versions::highest(version, entries, |entry| versions::parse(&entry.version))?;
        tied.sort_by_key(|entry| std::cmp::Reverse(entry.created.parse::<jiff::Timestamp>().ok()));
        Ok(tied.swap_remove(0))
    }
}

fn entries_in(text: &str, chart: &str) -> Result<Option<Vec<Entry>>> {
    let charts = section(text, "entries");
    let own_lines = charts.and_then(|charts| section(charts, chart));
    let is_named =
        |charts: &str| [":", "\":", "':"].iter().any(|end| charts.contains(&format!("{chart}{end}")));
    if own_lines.is_none() && charts.is_some_and(|charts| !is_named(charts)) {
        return Ok(None);
    }
    let list = match own_lines.map(careen_yaml::parse_first) {
        Some(Ok(list)) => list,
        // Flow style, or an alias of something in another chart, needs the whole document.
        _ => all_charts(text)?.get(chart).cloned(),
    };
    Ok(list.as_ref().and_then(Node::items).map(|items| items.iter().map(entry).collect()))
}

fn all_charts(text: &str) -> Result<Node> {
    let document = careen_yaml::parse_first(text).map_err(malformed)?;
    document
        .and_then(|document| document.get("entries").cloned())
        .ok_or_else(|| malformed("has no `entries`"))
}

/// The lines under `key` in a block map.
fn section<'t>(map: &'t str, key: &str) -> Option<&'t str> {
    let (mut key_depth, mut start, mut offset) = (None, None, 0);
    for line in map.split_inclusive('\n') {
        let (content, line_start) = (line.trim_start_matches(' '), offset);
        let depth = line.len() - content.len();
        offset += line.len();
        let is_deeper = key_depth.is_some_and(|keys| depth > keys);
        if is_deeper || content.starts_with(['-', '#', '\r', '\n']) {
            continue;
        }
        key_depth = Some(depth);
        if let Some(start) = start {
            return Some(&map[start..line_start]);
        }
        let name = content.trim_end().strip_suffix(':').map(|name| name.trim_matches(['"', '\'']));
        start = (name == Some(key)).then_some(offset);
    }
    start.map(|start| &map[start..])
}

fn entry(node: &Node) -> Entry {
    let text = |name| {
        node.get(name).filter(|field| !field.is_null()).and_then(Node::text).unwrap_or_default().to_owned()
    };
    let urls = node.get("urls").and_then(Node::items).unwrap_or_default();
    Entry {
        version: text("version"),
        urls: urls.iter().filter_map(Node::text).map(str::to_owned).collect(),
        digest: text("digest"),
        created: text("created"),
        name: text("name"),
        kind: text("type"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(index: &str, version: &str) -> Result<String> {
        Ok(Index::read(&Arc::new(index.into()))?.find("web", version)?.urls.concat())
    }

    #[test]
    fn every_layout_gives_the_same_entry() {
        let cases = [
            (
                "helm's own",
                "entries:\n  a:\n  - web:\n    x: |\n      web:\n  web:\n  - urls:\n    - u\n    name: web\n    version: 1.0.0\ngenerated: x",
            ),
            (
                "indented, with CRLF",
                "\u{feff}---\r\nentries:\r\n\r\n    \"web\":\r\n      - {name: web, version: 1.0.0, urls: [u]}\r\n",
            ),
            ("flow", "entries: {web: [{name: web, version: 1.0.0, urls: [u]}]}"),
            (
                "an alias",
                "entries:\n  a:\n  - urls: &u [u]\n  web:\n  - {name: web, version: 1.0.0, urls: *u}\n",
            ),
            (
                "JSON",
                r#"{"entries": {"web": [{"name": "web", "version": "1.0.0", "urls": ["u"], "home": ""}]}}"#,
            ),
            ("an invalid entry", "entries:\n  web:\n  - null\n  - {name: web, version: 1.0.0, urls: [u]}\n"),
            (
                "other charts are never parsed",
                "entries:\n  a:\n  - [\n  web:\n  - {name: web, version: 1.0.0, urls: [u]}\n",
            ),
        ];
        for (why, index) in cases {
            assert_eq!(address(index, "*").expect(why), "u", "{why}");
        }
    }

    #[test]
    fn an_exact_match_wins_and_ties_go_to_the_newest() {
        let index = "entries:\n  web:
  - {name: web, version: 1.0.0+a, urls: [old], created: '2024-01-01T10:00:00+05:00'}
  - {name: web, version: 1.0.0+b, urls: [new], created: '2024-01-01T09:00:00Z'}\n";
        assert_eq!(address(index, "1.x").unwrap(), "new");
        assert_eq!(address(index, "1.0.0+a").unwrap(), "old");
    }

    #[test]
    fn entries_that_helm_drops_are_passed_over() {
        let index = "entries:\n  web:
  - {version: 1.3.0, urls: [nameless]}
  - {name: a/web, version: 1.2.0, urls: [path]}
  - {name: web, version: 1.1.0, type: service, urls: [type]}
  - {name: web, version: 1.0.0, type: library, urls: [valid]}
  - {name: web, version: nightly, urls: [word]}\n";
        assert_eq!(address(index, "*").unwrap(), "valid");
        assert!(address(index, "nightly").is_err());
    }
}
