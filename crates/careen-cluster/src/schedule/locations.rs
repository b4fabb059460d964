//! Ties a build back to the files of the repository.

use careen_files::{Kind as FileKind, Question};
use careen_go::path;

use super::{Build, Producer};
use crate::Location;

impl Producer {
    /// `location`, which is in this producer's source, as a place in the repository if it is one.
    pub fn in_repository(&self, location: &Location) -> Option<Location> {
        let tree = self.outcome.job.as_ref().ok()?.manifests()?;
        let file = tree.path_in_repository(&location.file)?;
        if self.outcome.repository.kind(&file) != Ok(Some(FileKind::File)) {
            return None;
        }
        Some(Location { file: file.into(), line: location.line })
    }

    /// The files of the repository that its render has read.
    pub fn files_read(&self) -> impl Iterator<Item = String> {
        self.outcome.files_read()
    }
}

impl super::Outcome {
    /// The files of the repository that the render has read.
    pub(super) fn files_read(&self) -> impl Iterator<Item = String> + use<> {
        let mut files = Vec::new();
        for read in &self.reads {
            let Some(folder) = read.tree.folder_in_repository() else { continue };
            for question in read.record.questions() {
                if let Question::Contents(file) = question {
                    files.push(path::join(folder, &file));
                }
            }
        }
        files.into_iter()
    }
}

impl Build {
    /// Where the repository has `producer`, or else the nearest producer above it.
    pub fn own_location(&self, producer: &Producer) -> Option<Location> {
        let Some(parent) = &producer.parent else { return producer.resource.location.clone() };
        let position = self.producers.binary_search_by(|other| other.resource.key.cmp(parent)).ok()?;
        let parent = &self.producers[position];
        let own = producer.resource.location.as_ref().and_then(|location| parent.in_repository(location));
        own.or_else(|| self.own_location(parent))
    }
}
