//! A repository's tags, and choices among them.

use std::cmp::Reverse;

use careen_files::source::{Artifact, Content, Revision, TagFilter};
use careen_go::semver::{Constraints, Version};
use careen_limits::Limit;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::Repository;
use crate::digest::Digest;
use crate::fault::{Fault, Result};
use crate::http::escape;
use crate::versions;

/// Some registries give only a hundred a page unless asked for more, and ECR refuses more than this.
const PAGE_SIZE: usize = 1000;

impl Repository<'_> {
    pub(super) fn tags(&self) -> Result<Vec<String>> {
        let lines = self.fetcher.current(&["tags", &self.session.cache_name()], || {
            let first = format!("tags/list?n={PAGE_SIZE}");
            let (mut call, mut tags) = (self.session.call(&first)?, Vec::new());
            for _ in 0..Limit::Pages.get() {
                let response = self.session.send(call.clone())?.success()?;
                let page = tags_in(&response.body).map_err(|fault| fault.within("the list of tags"))?;
                // A registry that knows nothing of paging answers `last` with the same page.
                if page.last().is_some() && page.last() == tags.last() {
                    return Ok(tags.join("\n").into());
                }
                let last = page.last().filter(|_| page.len() == PAGE_SIZE).map(|tag| escape(tag));
                tags.extend(page);
                Limit::Items.admit(tags.len())?;
                match (response.next_page()?, last) {
                    (Some(next), _) => call.url = next,
                    // The specification lets a full page come without a link.
                    (None, Some(last)) => call = self.session.call(&format!("{first}&last={last}"))?,
                    (None, None) => return Ok(tags.join("\n").into()),
                }
            }
            Err(Fault::from(Limit::Pages.exceeded()).within("the list of tags"))
        })?;
        Ok(String::from_utf8_lossy(&lines).lines().map(str::to_owned).collect())
    }

    /// As for a ResourceSetInputProvider.
    pub(crate) fn tags_with_digests(&self, filter: &TagFilter) -> Result<Artifact> {
        let mut tags = self.tags()?;
        retain_by(&mut tags, filter.include.as_deref(), true)?;
        retain_by(&mut tags, filter.exclude.as_deref(), false)?;
        tags.sort_unstable_by(|a, b| b.cmp(a));
        if let Some(range) = &filter.range {
            let range = Constraints::parse(range).map_err(Fault::lasting)?;
            tags.retain(|tag| Version::parse(tag).is_ok_and(|version| range.allows(&version)));
            tags.sort_by_cached_key(|tag| Reverse(Version::parse(tag).ok()));
        }
        let line = |tag: &String| Ok(format!("{tag} {}\n", self.digest_of(tag)?));
        let lines = tags.iter().take(filter.limit).map(line).collect::<Result<String>>()?;
        Ok(Artifact::new(Content::File(lines.into_bytes().into()), Revision::default()))
    }

    fn digest_of(&self, tag: &str) -> Result<String> {
        let by_manifest = || Ok(self.tagged_manifest(tag)?.digest);
        let known = self.fetcher.current(&["digest", &self.session.cache_name(), tag], || {
            Ok(self.digest_by_head(tag, None)?.map_or_else(by_manifest, Ok)?.to_string().into())
        });
        match known {
            Ok(digest) => Ok(String::from_utf8_lossy(&digest).into_owned()),
            // A cache of version 0.1.0 has only the manifest.
            Err(Fault::NotCached) => by_manifest().map(|digest: Digest| digest.to_string()),
            Err(fault) => Err(fault),
        }
    }
}

/// Any other JSON would pass for a repository with no tags.
fn tags_in(body: &[u8]) -> Result<Vec<String>> {
    let page: Map<String, Value> = serde_json::from_slice(body).map_err(Fault::lasting)?;
    match page.get("tags") {
        Some(tags) => Ok(Option::deserialize(tags).map_err(Fault::lasting)?.unwrap_or_default()),
        None if page.contains_key("name") => Ok(Vec::new()),
        None => Err(Fault::lasting("the registry's answer is no such list")),
    }
}

/// Keeps the tags that match `pattern`, or those that do not.
pub(super) fn retain_by(tags: &mut Vec<String>, pattern: Option<&str>, must_match: bool) -> Result<()> {
    if let Some(pattern) = pattern.map(careen_go::regexp::compile).transpose().map_err(Fault::lasting)? {
        tags.retain(|tag| pattern.is_match(tag) == must_match);
    }
    Ok(())
}

pub(super) fn highest(
    range: &str,
    tags: Vec<String>,
    version_of: impl Fn(&str) -> Option<Version>,
) -> Result<String> {
    Ok(versions::highest(range, tags, |tag| version_of(tag))?.swap_remove(0))
}
