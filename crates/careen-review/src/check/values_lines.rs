//! Moves a finding in a chart's output from the top of its release to the line of values that caused it.

use careen_cluster::{Key, Location, Repository, Settled};
use careen_files::Kind;
use careen_kube::Identity;

use super::locate::Lines;
use super::{Code, Finding, Level, Test};
use crate::explain::{Field, Part, Tracer};

/// The most findings of one cluster that are traced only to be shown, since each takes several renders.
const MAX_TRACED: usize = 50;

/// Finds the lines of values behind the findings of one cluster.
pub(super) struct ValuesLines<'a> {
    cluster: &'a Settled<'a>,
    repository: &'a Repository,
    tracer: Tracer<'a>,
    lines: Lines<'a>,
}

impl<'a> ValuesLines<'a> {
    pub(super) fn new(cluster: &'a Settled<'a>, repository: &'a Repository) -> Self {
        Self { cluster, repository, tracer: Tracer::new(cluster), lines: Lines::new(&**repository.files()) }
    }

    /// Moves the first findings of the producers that are `shown`. Errors have their turn before warnings.
    pub(super) fn move_findings(&self, test: &mut Test, is_shown: &dyn Fn(&Key) -> bool) {
        let mut findings = Vec::new();
        for tested in test.producers.iter_mut().filter(|tested| is_shown(&tested.key)) {
            for finding in &mut tested.findings {
                if self.can_trace(&tested.key, finding) {
                    findings.push((&tested.key, finding));
                }
            }
        }
        findings.sort_by_key(|(_, finding)| finding.level != Level::Deny);
        for (release, finding) in findings.into_iter().take(MAX_TRACED) {
            if let Some(line) = self.line_of(release, finding) {
                finding.location = Some(line);
            }
        }
    }

    fn can_trace(&self, producer: &Key, finding: &Finding) -> bool {
        finding.written_in.is_some() && !finding.field.is_root() && self.cluster.is_release(producer)
    }

    /// The line of the repository that gives the chart what `finding` is about.
    pub(super) fn line_of(&self, release: &Key, finding: &Finding) -> Option<Location> {
        if !self.can_trace(release, finding) {
            return None;
        }
        let objects = &self.cluster.output(Some(release))?.objects;
        let index = objects.iter().position(|object| {
            Some(&object.source.file) == finding.written_in.as_ref()
                && Some(Identity::of(&object.value).to_string()) == finding.object
        })?;
        let part = match finding.code {
            Code::UnknownField | Code::DroppedField | Code::UnrecognisedField => Part::Key,
            _ => Part::Value,
        };
        let as_written = |start, field: &Field| self.lines.exact(start, field);
        let line = self.tracer.line_of_values(release, index, &finding.field, part, &as_written)?;
        let is_in_repository = self.repository.files().kind(&line.file) == Ok(Some(Kind::File));
        is_in_repository.then_some(line)
    }
}
