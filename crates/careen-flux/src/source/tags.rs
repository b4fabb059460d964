//! The tags that a ResourceSetInputProvider of type OCIArtifactTag asks its registry for.

use careen_cluster::sources::Origin;
use careen_cluster::{PlanError, Resource};
use careen_files::source::{Source, TagFilter};
use serde::Deserialize;

use super::spec::SourceSpec;
use crate::planner::Planner;

const DEFAULT_LIMIT: usize = 100;

#[derive(Deserialize, Default)]
#[serde(default)]
struct Spec {
    insecure: bool,
    filter: Filter,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Filter {
    semver: Option<String>,
    include_tag: Option<String>,
    exclude_tag: Option<String>,
    limit: usize,
}

/// A tag of an OCI repository, and the digest that it points at.
pub(crate) struct Tag {
    pub name: String,
    pub digest: String,
}

impl Planner<'_> {
    /// The tags that `provider` selects.
    ///
    /// This is the one fetch that a plan waits for: the tags decide which objects a ResourceSet names.
    pub(crate) fn tags(&self, provider: &Resource) -> Result<Vec<Tag>, PlanError> {
        let spec: SourceSpec = provider.spec()?;
        let Spec { insecure, filter } = provider.spec()?;
        let filter = TagFilter {
            range: filter.semver.filter(|range| !range.is_empty()),
            include: filter.include_tag,
            exclude: filter.exclude_tag.filter(|pattern| !pattern.is_empty()),
            limit: if filter.limit == 0 { DEFAULT_LIMIT } else { filter.limit },
        };
        let unknown =
            |reason: &dyn std::fmt::Display| PlanError::Unknowable(format!("{}: {reason}", provider.key));
        let source = Source::Tags { url: spec.url.clone(), insecure, filter };
        let Origin::Remote(request) = self.origin(provider, &spec, source)? else {
            return Err(unknown(&"its URL is mapped to a path, which has no tags"));
        };
        let listing = self.context.fetches.get(&request).map_err(|error| unknown(&error))?;
        let listing = listing.content.into_file(&spec.url).map_err(|error| unknown(&error))?;
        let mut tags = Vec::new();
        for line in String::from_utf8_lossy(&listing).lines() {
            if let Some((name, digest)) = line.split_once(' ') {
                tags.push(Tag { name: name.to_owned(), digest: digest.to_owned() });
            }
        }
        Ok(tags)
    }
}
