//! Values that do nothing: a typo such as `resouces`, or a key that an upgrade dropped.
//!
//! A key that the chart does not know (`known`) is tried twice: left out, and with other values in it.
//! It is unused only if the templates print the same both times. That follows a value through
//! `merge`, `toYaml` and every other function, with no rule for any of them.

mod known;

use std::fmt;
use std::sync::OnceLock;

use careen_cluster::{Key, Location, ReleaseInputs, Settled};
use careen_helm::{Cache, Chart, Options, PrintedFiles, Probe, Resolved};
use careen_values::Path;
use careen_yaml::{Map, Text};
use rayon::prelude::*;

use self::known::Known;
use crate::explain::layers::Layers;
use crate::explain::{self, Field, Tracer};

/// The most unknown keys that are tried, since each takes a render or two. Any others count as read.
const MAX_TRIED: usize = 200;

/// A value that is set, and has no effect on what its chart prints.
#[derive(Debug, Clone)]
pub struct Unused {
    /// Where it lies in the values.
    pub path: Path,
    /// A key that the chart knows in the same map, if one is spelled alike.
    pub nearest: Option<Text>,
    /// The line that sets it, if that is known.
    pub location: Option<Location>,
}

impl fmt::Display for Unused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the value {} has no effect, and the chart does not know it", self.path)?;
        if let Some(nearest) = &self.nearest {
            write!(f, "; did you mean `{nearest}`?")?;
        }
        Ok(())
    }
}

/// The unused values of a chart that is rendered on its own. `given` must remember origins, and `options`
/// must fix the seed and the clock.
pub fn of_chart(
    chart: &Chart,
    given: &careen_values::Layers,
    options: &Options,
    cache: &Cache,
) -> Vec<Unused> {
    let values = given.merged().unwrap_or_default();
    let layers = Layers::default().with_given(given);
    let locate = |path: &Path| {
        let steps = explain::steps(layers.follow(&Field::key(path.clone())?));
        explain::written_at(&steps)
    };
    Trial::new(chart, &values, options, cache).unused(&locate)
}

/// The unused values of the charts of one producer. One that fails to render has none.
pub fn of_release(cluster: &Settled<'_>, release: &Key) -> Vec<Unused> {
    let charts = cluster.charts(release).unwrap_or_default();
    charts.iter().flat_map(|inputs| of_inputs(cluster, release, inputs)).collect()
}

fn of_inputs(cluster: &Settled<'_>, release: &Key, inputs: &ReleaseInputs) -> Vec<Unused> {
    let layers = Layers::default().with_release(release, inputs);
    let tracer = Tracer::new(cluster);
    let locate = |path: &Path| {
        let winner = layers.follow(&Field::key(path.clone())?).into_iter().next()?;
        tracer.written_at(winner).or_else(|| tracer.location_of(release))
    };
    Trial::of_release(inputs, cluster).unused(&locate)
}

/// The values that had an effect `before`, and are still set but unused `after`.
pub fn dropped(before: &Settled<'_>, after: &Settled<'_>, release: &Key) -> Vec<Unused> {
    let old_charts = before.charts(release).unwrap_or_default();
    let mut dropped = Vec::new();
    for (old, new) in old_charts.iter().zip(&after.charts(release).unwrap_or_default()) {
        let trial = Trial::of_release(old, before);
        let had_an_effect = |Unused { path, .. }: &Unused| {
            path.get(&old.values).is_some() && !trial.prints_the_same(&without(&old.values, path))
        };
        dropped.extend(of_inputs(after, release, new).into_iter().filter(had_an_effect));
    }
    dropped
}

/// A chart with its real values, against which other values are tried.
struct Trial<'a> {
    chart: &'a Chart,
    values: &'a Map,
    options: Options,
    cache: &'a Cache,
    /// What the real values print. Most releases have no unknown key, and are never rendered here.
    printed: OnceLock<Option<PrintedFiles>>,
}

impl<'a> Trial<'a> {
    fn new(chart: &'a Chart, values: &'a Map, options: &Options, cache: &'a Cache) -> Self {
        // A render that waited for a helper could not fill the once-only cell safely.
        Self {
            chart,
            values,
            options: Options { helper: None, ..options.clone() },
            cache,
            printed: OnceLock::new(),
        }
    }

    fn of_release(inputs: &'a ReleaseInputs, cluster: &'a Settled<'_>) -> Self {
        Self::new(&inputs.chart, &inputs.values, &inputs.options, cluster.renderer().helm_cache())
    }

    fn unused(&self, locate: &dyn Fn(&Path) -> Option<Location>) -> Vec<Unused> {
        let mut candidates = Vec::new();
        unknown_keys(self.values, &Known::of(self.chart), &Path::default(), &mut candidates);
        candidates.truncate(MAX_TRIED);
        let is_unread = |Unused { path, .. }: &Unused| {
            self.prints_the_same(&without(self.values, path))
                && self.prints_the_same(&explain::marked_under(self.values, path))
        };
        // One large chart would otherwise keep the pool waiting. Outside a pool, no thread is started.
        let mut candidates: Vec<_> = match rayon::current_thread_index() {
            Some(_) => candidates.into_par_iter().filter(is_unread).collect(),
            None => candidates.into_iter().filter(is_unread).collect(),
        };
        // Two values may each make up for the other, so those found so far stay out.
        let mut remaining = None;
        candidates.retain(|Unused { path, .. }| {
            let rest = without(remaining.as_ref().unwrap_or(self.values), path);
            let is_unused = remaining.is_none() || self.prints_the_same(&rest);
            if is_unused {
                remaining = Some(rest);
            }
            is_unused
        });
        candidates.into_iter().map(|unused| Unused { location: locate(&unused.path), ..unused }).collect()
    }

    fn prints_the_same(&self, values: &Map) -> bool {
        let print = |values| {
            Resolved::new(self.chart, values).ok()?.probe(&Probe::default(), &self.options, self.cache).ok()
        };
        let tried = print(values);
        tried.is_some() && tried == *self.printed.get_or_init(|| print(self.values))
    }
}

/// Adds to `found` the outermost keys of `values` that the chart does not know. A free-form map has none.
fn unknown_keys(values: &Map, known: &Known, place: &Path, found: &mut Vec<Unused>) {
    for (key, value) in values {
        let path = place.child(key.clone());
        match (known.under(key), value.as_map()) {
            (Some(inner), Some(map)) => unknown_keys(map, &inner, &path, found),
            (None, _) if !known.keys().is_empty() => {
                found.push(Unused { path, nearest: known.nearest(key), location: None })
            }
            _ => {}
        }
    }
}

fn without(values: &Map, path: &Path) -> Map {
    let mut rest = values.clone();
    path.remove(&mut rest);
    rest
}
