//! Runs a chart without some of its values, or with others in their place, to see whether it prints the same.

use std::sync::OnceLock;

use careen_cluster::{ReleaseInputs, Settled};
use careen_helm::{Cache, Chart, Options, PrintedFiles, Probe, Resolved};
use careen_values::Path;
use careen_yaml::Map;
use rayon::prelude::*;

use super::known::Known;
use crate::explain;

/// The most unknown keys that are tried, since each may take a render or two. Any others count as read.
const MAX_TRIED: usize = 200;
/// A group that has an effect is cut into this many parts. More would waste renders where one key of it is read,
/// and fewer where all are.
const PARTS: usize = 8;

/// A chart with its real values, against which other values are tried.
pub(super) struct Trial<'a> {
    chart: &'a Chart,
    values: &'a Map,
    options: Options,
    cache: &'a Cache,
    /// What the real values print. Most releases have no unknown key, and are never rendered here.
    printed: OnceLock<Option<PrintedFiles>>,
}

impl<'a> Trial<'a> {
    pub(super) fn new(chart: &'a Chart, values: &'a Map, options: &Options, cache: &'a Cache) -> Self {
        // A render that waited for a helper could not fill the once-only cell safely.
        Self {
            chart,
            values,
            options: Options { helper: None, ..options.clone() },
            cache,
            printed: OnceLock::new(),
        }
    }

    pub(super) fn of_release(inputs: &'a ReleaseInputs, cluster: &'a Settled<'_>) -> Self {
        Self::new(&inputs.chart, &inputs.values, &inputs.options, cluster.renderer().helm_cache())
    }

    /// Where the values lie that the chart does not know, and that have no effect.
    pub(super) fn unused(&self) -> Vec<Path> {
        let mut unknown = Vec::new();
        Known::of(self.chart).add_unknown_keys(self.values, &Path::default(), &mut unknown);
        unknown.truncate(MAX_TRIED);
        let groups = passing(&unknown, &|group| {
            self.can_do_without(group) && self.prints_the_same(&explain::marked_under(self.values, group))
        });
        let unread = groups.concat();
        if groups.len() < 2 || self.can_do_without(&unread) {
            return unread;
        }
        // Two values make up for each other, so those found so far stay out.
        let mut unused = Vec::new();
        for path in unread {
            unused.push(path);
            if !self.can_do_without(&unused) {
                unused.pop();
            }
        }
        unused
    }

    /// Those of `paths` without which the chart prints the same.
    pub(super) fn needless(&self, paths: &[Path]) -> Vec<Path> {
        passing(paths, &|group| self.can_do_without(group)).concat()
    }

    fn can_do_without(&self, paths: &[Path]) -> bool {
        let mut rest = self.values.clone();
        for path in paths {
            path.remove(&mut rest);
        }
        self.prints_the_same(&rest)
    }

    fn prints_the_same(&self, values: &Map) -> bool {
        let print = |values| {
            Resolved::new(self.chart, values).ok()?.probe(&Probe::default(), &self.options, self.cache).ok()
        };
        let tried = print(values);
        tried.is_some() && tried == *self.printed.get_or_init(|| print(self.values))
    }
}

/// The groups of `items` that pass `test`, in order. All are tried together, and a group that fails is cut up.
fn passing<'i, T: Sync>(items: &'i [T], test: &(dyn Fn(&[T]) -> bool + Sync)) -> Vec<&'i [T]> {
    if items.is_empty() {
        return Vec::new();
    }
    if test(items) {
        return vec![items];
    }
    if items.len() == 1 {
        return Vec::new();
    }
    let size = items.len().div_ceil(PARTS);
    // One large chart would otherwise keep the pool waiting. Outside a pool, no thread is started.
    match rayon::current_thread_index() {
        Some(_) => items.par_chunks(size).flat_map_iter(|part| passing(part, test)).collect(),
        None => items.chunks(size).flat_map(|part| passing(part, test)).collect(),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::passing;

    #[test]
    fn keys_share_their_renders() {
        let keys = Vec::from_iter(0..200);
        for (read, most_renders) in [(&[][..], 1), (&[77], 25), (&keys, 280)] {
            let renders = AtomicUsize::new(0);
            let groups = passing(&keys, &|group| {
                renders.fetch_add(1, Ordering::Relaxed);
                !group.iter().any(|key| read.contains(key))
            });
            assert_eq!(
                groups.concat(),
                Vec::from_iter(keys.iter().copied().filter(|key| !read.contains(key)))
            );
            assert!(renders.load(Ordering::Relaxed) <= most_renders, "{renders:?} with {} read", read.len());
        }
    }
}
