//! Values that do nothing: a typo such as `resouces`, or a key that an upgrade dropped.
//!
//! A key that the chart does not know (`known`) is tried twice: left out, and with other values in it.
//! It is unused only if the templates print the same both times. That follows a value through
//! `merge`, `toYaml` and every other function, with no rule for any of them. Keys are tried in groups (`trial`),
//! and what is found is kept with the release's render.

mod known;
mod trial;

use std::fmt;

use careen_cluster::{Key, Location, ReleaseInputs, Settled};
use careen_helm::{Cache, Chart, Options};
use careen_values::{Path, Step};
use careen_yaml::{Text, Value};
use foldhash::HashMap;
use rayon::prelude::*;

use self::known::Known;
use self::trial::Trial;
use crate::check::locate::Lines;
use crate::explain::layers::Layers;
use crate::explain::{self, Field, Link, Tracer};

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
    let locate =
        |path: &Path| explain::written_at(&explain::steps(layers.follow(&Field::key(path.clone())?)));
    let known = Known::of(chart);
    let describe = |path: Path| Unused { nearest: known.nearest(&path.0), location: locate(&path), path };
    Trial::new(chart, &values, options, cache).unused().into_iter().map(describe).collect()
}

/// The unused values of the charts of one producer. One that fails to render has none.
pub fn of_release(cluster: &Settled<'_>, release: &Key) -> Vec<Unused> {
    located(unlocated(cluster, release), cluster).into_iter().map(|found| found.unused).collect()
}

/// The same for each of `releases`. The work runs on the current rayon pool.
pub(crate) fn of_releases<'k>(cluster: &Settled<'_>, releases: &[&'k Key]) -> HashMap<&'k Key, Vec<Unused>> {
    let all = releases.par_iter().flat_map_iter(|release| unlocated(cluster, release)).collect();
    let mut by_release = HashMap::<_, Vec<_>>::default();
    for Found { release, unused, .. } in located(all, cluster) {
        by_release.entry(release).or_default().push(unused);
    }
    by_release
}

/// An unused value of a release.
struct Found<'k> {
    release: &'k Key,
    unused: Unused,
    /// The layer of values that sets it, until that has been followed to a line.
    layer: Option<Link>,
}

fn unlocated<'k>(cluster: &Settled<'_>, release: &'k Key) -> Vec<Found<'k>> {
    let mut found = Vec::new();
    for (position, paths) in unused_paths(cluster, release).into_iter().enumerate() {
        if !paths.is_empty()
            && let Ok(inputs) = cluster.chart(release, position)
        {
            found.extend(with_layers(paths, release, &inputs));
        }
    }
    found
}

/// The values that had an effect `before`, and are still set but unused `after`.
pub fn dropped(before: &Settled<'_>, after: &Settled<'_>, release: &Key) -> Vec<Unused> {
    let mut dropped = Vec::new();
    for (position, mut paths) in unused_paths(after, release).into_iter().enumerate() {
        if !paths.is_empty()
            && let (Ok(old), Ok(new)) = (before.chart(release, position), after.chart(release, position))
        {
            paths.retain(|path| path.get(&old.values).is_some());
            let idle = Trial::of_release(&old, before).needless(&paths);
            paths.retain(|path| !idle.contains(path));
            dropped.extend(with_layers(paths, release, &new));
        }
    }
    located(dropped, after).into_iter().map(|found| found.unused).collect()
}

/// For each chart of the producer, where its unused values lie. One render of it is tried only once.
fn unused_paths(cluster: &Settled<'_>, release: &Key) -> Vec<Vec<Path>> {
    let keys_of = |path: Path| -> Value {
        let keys =
            path.0.into_iter().filter_map(|step| if let Step::Key(key) = step { Some(key) } else { None });
        keys.map(Value::from).collect()
    };
    let of_chart = |inputs: &ReleaseInputs| -> Value {
        Trial::of_release(inputs, cluster).unused().into_iter().map(keys_of).collect()
    };
    let find = || Some(cluster.charts(release).ok()?.iter().map(of_chart).collect());
    let answer = cluster
        .output(Some(release))
        .and_then(|output| cluster.renderer().remembered(output, "unused", find));
    let charts: Vec<Vec<Vec<Text>>> =
        answer.and_then(|answer| careen_yaml::from_value(&answer).ok()).unwrap_or_default();
    let path_of = |keys: Vec<Text>| Path(keys.into_iter().map(Step::Key).collect());
    charts.into_iter().map(|paths| paths.into_iter().map(path_of).collect()).collect()
}

/// The values at `paths` of one of the charts of `release`.
fn with_layers<'k>(paths: Vec<Path>, release: &'k Key, inputs: &ReleaseInputs) -> Vec<Found<'k>> {
    let layers = Layers::default().with_release(release, inputs);
    let known = Known::of(&inputs.chart);
    let found = |path: Path| Found {
        release,
        layer: Field::key(path.clone()).and_then(|key| layers.follow(&key).into_iter().next()),
        unused: Unused { nearest: known.nearest(&path.0), location: None, path },
    };
    paths.into_iter().map(found).collect()
}

/// Gives each of `all` the line that sets it.
fn located<'k>(mut all: Vec<Found<'k>>, cluster: &Settled<'_>) -> Vec<Found<'k>> {
    let tracer = Tracer::new(cluster);
    let lines = Lines::new(&**cluster.repository().files());
    // A parent may hand one value to many releases. Following those one after the other takes the same renders.
    let mut by_path = Vec::from_iter(&mut all);
    by_path.sort_by(|one, other| one.unused.path.cmp(&other.unused.path));
    for Found { release, unused, layer } in by_path {
        let Some(layer) = layer.take() else { continue };
        let line = tracer.line_of_link(release, layer, &|start, field| lines.exact(start, field));
        unused.location = line.or_else(|| tracer.location_of(release));
    }
    all
}
