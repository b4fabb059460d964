//! The line of values behind a field of a chart's output, found with far fewer renders than a whole trail.

use careen_cluster::{Key, Location};
use careen_values::Path;
use careen_yaml::Value;

use super::chart::Printed;
use super::{Field, Link, Step, Tracer, history};
use crate::tree;

/// Which half of a field is followed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    Key,
    Value,
}

impl Tracer<'_> {
    /// Where the values of `release` have the field at `path` of its object at `index`. `None` if the field is
    /// the template's own text, is computed, or comes from a post-renderer.
    ///
    /// `as_written` gives the line of a field in the object that starts at a place, if it is spelt out there. That
    /// saves building the release's parent again, which costs far more than its chart.
    pub(crate) fn line_of_values(
        &self,
        release: &Key,
        index: usize,
        path: &Path,
        part: Part,
        as_written: &dyn Fn(Location, &Field) -> Option<Location>,
    ) -> Option<Location> {
        let question = format!("final value behind {index} {path:?} {part:?}");
        let output = self.cluster.output(Some(release))?;
        // The layer is not kept, since a value can move to another one and leave the render as it is.
        let trace = || match self.value_behind(release, index, path, part) {
            Some(value) => Some(value.to_stored()),
            None => Some(Value::Null),
        };
        let value = Field::from_stored(&self.cluster.renderer().remembered(output, &question, trace)?)?;
        let chart = self.cluster.chart_of(release, output.objects.get(index)?)?;
        let link = self.layer_behind(release, chart, &value)?;
        self.line_of_link(release, link, as_written)
    }

    /// The line that `link`, which is to the values of `release`, leads to. `as_written` is as above.
    pub(crate) fn line_of_link(
        &self,
        release: &Key,
        link: Link,
        as_written: &dyn Fn(Location, &Field) -> Option<Location>,
    ) -> Option<Location> {
        if let Link::Input(holder, value) = &link
            && holder == release
            && let Some(line) = self.location_of(release).and_then(|start| as_written(start, value))
        {
            return Some(line);
        }
        self.written_at(link)
    }

    /// The one of the chart's final values that the field is printed from.
    fn value_behind(&self, release: &Key, index: usize, path: &Path, part: Part) -> Option<Field> {
        let replay = self.replay(Some(release)).ok()?;
        let object = replay.objects.get(index)?;
        let field = field_to_follow(&object.value, path, part)?;
        let (printed, field) = history::of(object, &field, &|role, _| Step::new(role, "")).untouched?;
        let printed = Printed { source: &object.source.file, object: printed, field: &field };
        let chart = self.chart(release, self.cluster.chart_of(release, object)?).ok()?;
        chart.value_behind(&printed)
    }
}

/// A marker can be put only in a scalar or a key. So a map or list, and the map that lacks a field, is followed by
/// its first key or item: if that is from the values, so is the whole.
fn field_to_follow(object: &Value, path: &Path, part: Part) -> Option<Field> {
    let mut path = path.clone();
    if tree::at(object, &path.0).is_none() {
        path.0.pop();
    } else if part == Part::Key {
        return Field::key(path);
    }
    loop {
        let value = tree::at(object, &path.0)?;
        if tree::is_leaf(value) {
            return Some(Field::value(path, value));
        }
        match value.as_map() {
            Some(map) => return Field::key(path.child(map.keys().next()?.clone())),
            None => path.0.push(careen_values::Step::Index(0)),
        }
    }
}
