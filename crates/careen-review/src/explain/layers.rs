//! The layers of a chart's values: which one a value is from, and which it overrode.

use careen_cluster::{Key, ReleaseInputs, ResourceKind, ValuesSource};
use careen_files::Contents;
use careen_helm::Resolved;
use careen_values::{Path, Step as PathStep};
use careen_yaml::{Map, Node, Style, Value};

use super::field::Field;
use super::{Link, Role, Step, candidate};
use crate::tree;

/// The layers of a chart's values, from the lowest to the highest.
#[derive(Default)]
pub(crate) struct Layers(Vec<Layer>);

struct Layer {
    /// Where its values lie in the root chart's.
    place: Path,
    values: Value,
    source: Source,
}

/// Where a layer's values are written.
enum Source {
    File {
        what: &'static str,
        name: String,
        contents: Contents,
    },
    Release(Key, ValuesSource),
    Flag(&'static str),
    /// Values whose lines are not known, and why.
    Unplaced(&'static str),
}

impl Layers {
    /// The defaults of each chart. A parent's lie over its subcharts'.
    pub(super) fn of_charts(resolved: &Resolved, display_path: &dyn Fn(&str) -> String) -> Self {
        let layers = resolved.charts().into_iter().rev().map(|(place, chart)| {
            let contents = chart.file("values.yaml").ok().flatten().unwrap_or_default();
            let source = Source::File {
                what: "as the chart's default",
                name: display_path(&chart.shown("values.yaml")),
                contents,
            };
            Layer { place, values: chart.defaults().clone().into(), source }
        });
        Self(layers.collect())
    }

    /// Adds the layers that a release gives its chart.
    pub(crate) fn with_release(mut self, key: &Key, inputs: &ReleaseInputs) -> Self {
        if inputs.replaces_defaults()
            && let Some(root) = self.0.last_mut()
        {
            root.source = Source::Unplaced("it is from the chart's valuesFiles, which are not followed");
        }
        for (source, values) in &inputs.layers {
            self.push(values.clone(), Source::Release(key.clone(), source.clone()));
        }
        self
    }

    /// Adds the files and `--set` flags of a command line.
    pub(crate) fn with_given(mut self, given: &careen_values::Layers) -> Self {
        for file in given.files() {
            let source = Source::File {
                what: "in a values file",
                name: file.name.clone(),
                contents: file.contents.clone().into(),
            };
            self.push(careen_values::read_values(&file.contents).unwrap_or_default(), source);
        }
        for assignments in &given.stack().set {
            let mut values = Map::new();
            if assignments.apply(&mut values).is_ok() {
                self.push(values, Source::Flag(assignments.flag().name()));
            }
        }
        self
    }

    /// Keeps a value that was moved from being taken for an equal one that it replaced.
    pub(super) fn with_moved(mut self, resolved: &Resolved) -> Self {
        let mut moved = Map::new();
        for (path, origin) in resolved.origins.iter() {
            if origin.from.is_some() && global_at(path).is_none() {
                let _ = path.set(&mut moved, path.get(&resolved.values).unwrap_or_default());
            }
        }
        self.push(
            moved,
            Source::Unplaced("a mapping, export or import moved it: see `careen values --origins`"),
        );
        self
    }

    fn push(&mut self, values: Map, source: Source) {
        self.0.push(Layer { place: Path::default(), values: values.into(), source });
    }

    /// Where the winning layer has `field`, which is one of the final values, and then each that lost.
    pub(crate) fn follow(&self, field: &Field) -> Vec<Link> {
        // A parent's global wins over a subchart's own.
        let mut paths = Vec::new();
        if let Some(global) = global_at(&field.path) {
            for depth in 0..global {
                paths.push(Path(field.path.0[..depth].to_vec()).join(&field.path.0[global..]));
            }
        }
        paths.push(field.path.clone());
        let mut holders =
            paths.iter().flat_map(|path| self.0.iter().rev().filter_map(|layer| layer.holding(path)));

        let mut links = Vec::new();
        if let Some((winner, path)) = holders.next() {
            let own = Field { path, ..field.clone() };
            if own.read(&winner.values).as_ref() == Some(&own.text) {
                links.push(winner.link(own));
            }
        }
        if links.is_empty() {
            return vec![Link::lost(
                "no layer holds it as the chart sees it: it was imported, templated or decrypted",
            )];
        }
        if field.is_key {
            return links;
        }
        for (layer, path) in holders {
            let Some(value) = tree::at(&layer.values, &path.0) else { continue };
            links.push(match layer.link(Field::value(path, value)) {
                Link::Step(step) => Step { role: Role::Overridden, ..step }.into(),
                Link::Input(key, field) | Link::Overridden(key, field) => Link::Overridden(key, field),
            });
        }
        links
    }
}

/// The position of the first key `global` in `path`.
fn global_at(path: &Path) -> Option<usize> {
    path.0.iter().position(|step| matches!(step, PathStep::Key(key) if key == "global"))
}

impl Layer {
    /// The path within this layer, if it sets that. Lists do not merge, so it need only have the list.
    fn holding(&self, path: &Path) -> Option<(&Self, Path)> {
        let own = Path(path.0.strip_prefix(&self.place.0[..])?.to_vec());
        tree::at(&self.values, &own.before_index().0).map(|_| (self, own))
    }

    /// Where this layer's source has `field`.
    fn link(&self, field: Field) -> Link {
        let value = if field.is_key {
            Some(field.text.as_str().into())
        } else {
            tree::at(&self.values, &field.path.0).cloned()
        };
        let written_in = |what: &str, name: &str, contents: &[u8], value| match line_of(contents, &field) {
            Some(line) => Step::new(Role::Written, what).at(name, line).holding(value).into(),
            None => Step::new(Role::Lost, "its line was not found").at(name, 0).into(),
        };
        match &self.source {
            Source::Unplaced(why) => Link::lost(*why),
            Source::Flag(flag) | Source::Release(_, ValuesSource::Flag(flag)) => {
                Step::new(Role::Given, format!("by {flag}")).holding(value).into()
            }
            Source::File { what, name, contents } => written_in(what, name, contents, value),
            Source::Release(_, ValuesSource::File { name, contents }) => {
                written_in("in a values file", name, contents, value)
            }
            Source::Release(release, ValuesSource::Inline(place)) => {
                Link::Input(release.clone(), field.under(place))
            }
            Source::Release(release, ValuesSource::InlineScalar(place)) => {
                Link::Input(release.clone(), Field { path: Path::parse(place).unwrap_or_default(), ..field })
            }
            Source::Release(release, ValuesSource::InlineDocument { field: place, text }) => {
                match stretch_of(text, &field) {
                    Some(focus) => {
                        let document =
                            Field::value(Path::parse(place).unwrap_or_default(), &text.clone().into());
                        Link::Input(release.clone(), Field { focus, ..document })
                    }
                    None => Link::lost(format!("its line was not found in {release}")),
                }
            }
            Source::Release(_, ValuesSource::Scalar { object, key, text }) => {
                Link::Input(object.clone(), datum(object, key, text))
            }
            Source::Release(_, ValuesSource::Document { object, key, text }) => {
                match stretch_of(text, &field) {
                    Some(focus) => Link::Input(object.clone(), Field { focus, ..datum(object, key, text) }),
                    None => Link::lost(format!("its line was not found in {object}")),
                }
            }
        }
    }
}

/// The field for one key of a ConfigMap or Secret. A Secret's `data` is encoded, and is not followed.
fn datum(object: &Key, key: &str, text: &str) -> Field {
    let part = if object.kind == ResourceKind::SECRET { "stringData" } else { "data" };
    Field::value(Path::dotted(part).child(key), &text.into())
}

/// Where a document of values spells the field.
fn stretch_of(document: &str, field: &Field) -> Option<std::ops::Range<usize>> {
    let number = line_of(document.as_bytes(), field)? as usize;
    let start: usize = document.split_inclusive('\n').take(number.checked_sub(1)?).map(str::len).sum();
    let line = document[start..].lines().next()?;
    let found = candidate::occurrences(line, candidate::needle(field));
    let stretch = if field.is_key { found.first() } else { found.last() }?;
    Some(start + stretch.start..start + stretch.end)
}

/// The line of the field's focus. That of an alias is the line of its anchor, where the value is.
fn line_of(file: &[u8], field: &Field) -> Option<u32> {
    let node = node_at(file, &field.path, field.is_key)?;
    let start = field.focus.start + candidate::first_line(field.focused()).start;
    // The text of a block starts on the line after its `|` or `>`.
    let lines_down = match node.style {
        Style::Literal => careen_yaml::line_at(&field.text, start),
        Style::Folded => 1,
        _ => 0,
    };
    Some(node.line + lines_down)
}

/// The value at `path`, or its key. Of a file's documents, the last that has it counts.
pub(super) fn node_at(file: &[u8], path: &Path, is_key: bool) -> Option<Node> {
    let documents = careen_yaml::parse_all(&careen_yaml::to_text(file).ok()?).ok()?;
    documents.iter().rev().find_map(|root| {
        let mut member = tree::Member { key: root, value: root };
        for step in &path.0 {
            member = tree::node_within(member.value, step)?;
        }
        Some(if is_key { member.key.clone() } else { member.value.clone() })
    })
}
