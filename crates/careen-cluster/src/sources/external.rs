//! What a render took from outside the repository. It is the same throughout a run, and may not be in the next.

use careen_files::source::{Artifact, Request, ResolveError, Revision, Source};

use super::Opener;
use crate::StandIn;

/// The record of what a render fetched, and of where its sources were mapped.
#[derive(Clone, Default)]
pub(crate) struct ExternalReads {
    fetched: Vec<Fetched>,
    mapped: Vec<Mapped>,
    /// Whether it used something that a later run cannot check, such as a folder of this machine.
    has_unrecorded: bool,
}

#[derive(Clone)]
struct Fetched {
    request: Request,
    revision: Revision,
}

#[derive(Clone)]
struct Mapped {
    source: Source,
    stand_in: Option<StandIn>,
}

impl ExternalReads {
    pub(crate) fn note_fetch(&mut self, request: &Request, result: &Result<Artifact, ResolveError>) {
        match result {
            Ok(Artifact { revision, .. }) if revision.digest.is_some() => {
                if self.requests().all(|known| known != request) {
                    self.fetched.push(Fetched { request: request.clone(), revision: revision.clone() });
                }
            }
            _ => self.note_unrecorded(),
        }
    }

    pub(crate) fn note_mapping(&mut self, source: &Source, stand_in: Option<&StandIn>) {
        self.mapped.push(Mapped { source: source.clone(), stand_in: stand_in.cloned() });
    }

    pub(crate) fn note_unrecorded(&mut self) {
        self.has_unrecorded = true;
    }

    pub(crate) fn extend(&mut self, other: &Self) {
        self.fetched.extend_from_slice(&other.fetched);
        self.mapped.extend_from_slice(&other.mapped);
        self.has_unrecorded |= other.has_unrecorded;
    }

    pub(crate) fn can_be_checked(&self) -> bool {
        !self.has_unrecorded
    }

    pub(crate) fn requests(&self) -> impl Iterator<Item = &Request> {
        self.fetched.iter().map(|fetched| &fetched.request)
    }
}

impl Opener<'_> {
    /// Whether this run gets the same from outside the repository as an earlier one did. It may fetch.
    pub(crate) fn gives_the_same(&self, earlier: &ExternalReads) -> bool {
        let is_mapped_alike =
            |mapped: &Mapped| self.repository.local.stand_in(&mapped.source) == mapped.stand_in.as_ref();
        let has_not_moved = |fetched: &Fetched| {
            self.renderer.fetches.get(&fetched.request).is_ok_and(|now| now.revision == fetched.revision)
        };
        earlier.mapped.iter().all(is_mapped_alike) && earlier.fetched.iter().all(has_not_moved)
    }
}
