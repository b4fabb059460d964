//! The clusters of a checkout: where each starts, what it is called, and which it is on the other side of a change.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use careen_cluster::Repository;
use careen_files::Kind;
use careen_flux::Survey;
use careen_go::path;

use crate::{Checkout, CheckoutError};

/// One cluster of a repository.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Cluster {
    /// Its name, unless it is the only one.
    pub name: Option<String>,
    /// The folder that Flux syncs, from the repository's root.
    pub entry: String,
}

/// One cluster on both sides of a change.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ClusterPair {
    /// Its name, unless it is the only one.
    pub name: Option<String>,
    /// Its entry folder in the base, unless it is new.
    pub before: Option<String>,
    /// Its entry folder with the change, unless it is gone.
    pub after: Option<String>,
}

impl Checkout {
    /// Each cluster that `repository` has at or under the folder that was asked for.
    pub fn clusters(&self, repository: &Repository) -> Result<Vec<Cluster>, CheckoutError> {
        let entries = self.entries(repository)?;
        Ok(entries
            .iter()
            .map(|entry| Cluster { name: name_of(entry, &entries), entry: entry.clone() })
            .collect())
    }

    /// The clusters of two states of this repository, paired.
    pub fn cluster_pairs(
        &self,
        before: &Repository,
        after: &Repository,
    ) -> Result<Vec<ClusterPair>, CheckoutError> {
        let new = self.entries(after)?;
        if let Some(other) = self.other_folder_as_base() {
            return Ok(self.paired_by_place(&new, &other, &other.entries(before)?));
        }
        let old = match self.entries(before) {
            Err(CheckoutError::NoCluster(_) | CheckoutError::Files(careen_files::Error::NotFound(_))) => {
                Vec::new()
            }
            // A broken base can hide its entry folder. Rendering the same one then says what is wrong.
            Err(CheckoutError::Ambiguous(_)) => new.clone(),
            found => found?,
        };
        // A cluster is gone only if its folder is. One that is merely not recognised is still rendered.
        let kept_in = |side: &Repository, entry: &String| {
            if side.files().kind(entry) == Ok(Some(Kind::Folder)) { Some(entry.clone()) } else { None }
        };
        // A lone cluster is the same one wherever its folder has gone.
        if let ([old], [new]) = (&old[..], &new[..])
            && kept_in(after, old).is_none()
        {
            return Ok(vec![ClusterPair { name: None, before: Some(old.clone()), after: Some(new.clone()) }]);
        }
        let all = Vec::from_iter(BTreeSet::from_iter(old.into_iter().chain(new)));
        let pair = |entry: &String| ClusterPair {
            name: name_of(entry, &all),
            before: kept_in(before, entry),
            after: kept_in(after, entry),
        };
        Ok(all.iter().map(pair).collect())
    }

    /// Pairs the `own` entry folders with `theirs` of another folder of this repository, by their paths from each.
    fn paired_by_place(&self, own: &[String], other: &Self, theirs: &[String]) -> Vec<ClusterPair> {
        let mut pairs = BTreeMap::new();
        let new_pair = || ClusterPair { name: None, before: None, after: None };
        let place = |entry: &str, folder: &str| {
            entry.strip_prefix(folder).unwrap_or(entry).trim_start_matches('/').to_owned()
        };
        for entry in own {
            pairs.entry(place(entry, &self.folder)).or_insert_with(new_pair).after = Some(entry.clone());
        }
        for entry in theirs {
            pairs.entry(place(entry, &other.folder)).or_insert_with(new_pair).before = Some(entry.clone());
        }
        let places = Vec::from_iter(pairs.keys().cloned());
        let named =
            |(place, pair): (String, ClusterPair)| ClusterPair { name: name_of(&place, &places), ..pair };
        pairs.into_iter().map(named).collect()
    }

    fn entries(&self, repository: &Repository) -> Result<Vec<String>, CheckoutError> {
        let files = &**repository.files();
        let listing = files.list(&self.folder)?;
        let is_manifest =
            |name: &str| name.ends_with(".yaml") || name.ends_with(".yml") || name == "Kustomization";
        let holds_manifests =
            listing.iter().any(|entry| entry.kind == Kind::File && is_manifest(&entry.name));
        let found = match &*self.folder {
            "." => Survey::of(files, ".")?.entries(files)?,
            _ if holds_manifests => Vec::new(),
            folder if path::base(folder) == "clusters" => {
                let all = Survey::of(files, ".")?.entries(files)?;
                all.into_iter().filter(|entry| Path::new(entry).starts_with(folder)).collect()
            }
            folder => Survey::of(files, folder)?.stated_entries(files, folder),
        };
        if !found.is_empty() {
            Ok(found)
        } else if self.folder == "." {
            Err(CheckoutError::NoCluster(self.root.clone()))
        } else {
            Ok(vec![self.folder.clone()])
        }
    }
}

/// The entry folder's name, or its whole path where two have one name.
pub(crate) fn name_of(entry: &str, entries: &[String]) -> Option<String> {
    if entries.len() < 2 {
        return None;
    }
    let namesakes = entries.iter().filter(|other| path::base(other) == path::base(entry)).count();
    let name = if namesakes == 1 { path::base(entry) } else { entry };
    Some(name.to_owned())
}
