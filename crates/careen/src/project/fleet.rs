//! Goes through a run's clusters one at a time, so that memory does not grow with their number.

use super::Error;
use super::run::{Run, Share};

/// What was made of one cluster.
struct Reported<T> {
    report: T,
    /// How much was known to be secret by then.
    secrets: usize,
}

impl Run<'_> {
    /// Renders each cluster, makes a report of it, and frees its objects before it goes on to the next.
    ///
    /// Every report must mask the secrets of all clusters. So one that was made before the last of those came to
    /// light is made again.
    pub(super) fn report_on_each<'r, R, T>(
        &'r self,
        render: impl Fn(Share<'r>) -> R,
        mut report_on: impl FnMut(&R) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let secrets = self.renderer.secrets();
        let shares = self.shares();
        let mut first_reports = Vec::new();
        for &share in &shares {
            let known = secrets.progress();
            let rendered = render(share);
            // If this cluster has secrets of its own, the next is likely to have some too.
            if secrets.progress() > known && !self.is_last(share) {
                first_reports.push(None);
                continue;
            }
            first_reports.push(Some(Reported { report: report_on(&rendered)?, secrets: secrets.progress() }));
            self.free(share, rendered);
        }

        let all_secrets = secrets.progress();
        let mut reports = Vec::new();
        for (share, first) in shares.into_iter().zip(first_reports) {
            reports.push(match first {
                Some(Reported { report, secrets }) if secrets == all_secrets => report,
                _ => report_on(&render(share))?,
            });
        }
        Ok(reports)
    }

    /// Frees what was made for the cluster `share`. The last one's may be left to the end of the process.
    pub(super) fn free<T>(&self, share: Share<'_>, value: T) {
        if self.is_last(share) {
            self.project.dispose(value);
        }
    }

    fn is_last(&self, share: Share<'_>) -> bool {
        let count = self.clusters.len();
        (share.position + 1..count).all(|later| self.shard.of_cluster(later, count).is_none())
    }
}
