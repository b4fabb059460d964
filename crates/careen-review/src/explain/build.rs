//! Follows a field of a Kustomize build, or of any producer, to the files and objects that it read.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use careen_cluster::front_end::Tracing;
use careen_cluster::{Alteration, Key, Object, Replay};
use careen_yaml::Value;

use super::candidate::{self, Lookalikes, Rank};
use super::field::Field;
use super::history::{self, Describe};
use super::own_lines::OwnLines;
use super::search::{self, Candidate};
use super::{Link, Role, Step, marker};
use crate::tree;

/// One render whose fields are followed, and the means to run it again.
pub(super) struct Build<'a> {
    /// The observed run.
    pub replay: &'a Replay,
    /// Runs it again with some inputs altered. `None` if it fails then.
    pub run: &'a dyn Fn(&Alteration) -> Option<Rc<[Object]>>,
    pub describe: Describe<'a>,
    /// What earlier questions about the same render have found.
    pub own_lines: &'a OwnLines,
    /// What the tool that runs the build knows of its inputs, or `None` if no tool runs it.
    pub tracing: Option<&'a dyn Tracing>,
}

/// Where a candidate's text is.
enum Place {
    /// A position in [`Replay::files`], and a stretch of that file.
    File(usize, Range<usize>),
    /// A position in [`Replay::inputs`], and a field of that object.
    Input(usize, Field),
}

impl Build<'_> {
    /// The whole trail of a field of the object at `index`.
    pub(super) fn follow(&self, index: usize, field: &Field) -> Vec<Link> {
        let object = &self.replay.objects[index];
        let changes = history::of(object, field, self.describe).changes;
        let mut origins = match self.own_lines.find(self, index, field) {
            Some((file, stretch)) => {
                let text = candidate::needle(field).to_owned();
                let found = Candidate { place: Place::File(file, stretch), text, rank: Rank::SamePath };
                self.links(vec![found], index, field)
            }
            None => self.whole(index, field, &|_| true),
        };
        if origins.is_empty() {
            origins = self.parts(index, field, &changes);
        }
        let entry = object.trace.as_ref().and_then(|trace| trace.included_by.first());
        let is_type = matches!(field.path.to_string().as_str(), ".apiVersion" | ".kind");
        if origins.is_empty() && is_type && entry.is_some_and(|entry| entry.field.ends_with("Generator")) {
            origins.push(Step::new(Role::Given, "by the generator").into());
        }
        if origins.is_empty() {
            origins.push(Link::lost("no text that this render read comes out here as it was written"));
        }
        let included = object.trace.iter().flat_map(|trace| &trace.included_by).rev();
        let included = included
            .map(|entry| (self.describe)(Role::Included, entry))
            .filter(|step| step.location.is_some());
        changes.into_iter().chain(included).map(Link::Step).chain(origins).collect()
    }

    /// The one place that holds all of the field. Of the inputs' fields, only those that `admits` are tried.
    pub(super) fn whole(&self, index: usize, field: &Field, admits: &dyn Fn(&Field) -> bool) -> Vec<Link> {
        let mut candidates = self.in_files(index, field, candidate::needle(field));
        candidates.extend(self.in_inputs(field, |found| found.wholes.into_iter().filter(admits).collect()));
        self.links(
            search::whole(field, candidates, &|marked| self.experiment(index, field, marked)),
            index,
            field,
        )
    }

    /// The places that hold parts of the field: variables, the pieces of a name or an image, and the text
    /// that substitution began with.
    fn parts(&self, index: usize, field: &Field, changes: &[Step]) -> Vec<Link> {
        let run = |marked: &[Candidate<Place>]| self.experiment(index, field, marked);
        let mut found = search::parts(field, self.in_inputs(field, |found| found.parts), &run);
        let mut needles = Vec::new();
        if field.focus.len() == field.text.len() {
            let earlier = changes.iter().filter_map(|change| change.before.as_ref()?.as_str());
            needles.extend(
                earlier.map(|text| &text[candidate::first_line(text)]).filter(|line| !line.is_empty()),
            );
        }
        if found.is_empty() {
            // A change may have been given some of its words. With no change, quoting or folding has
            // spelled it otherwise.
            let count = if changes.is_empty() { 2 } else { 4 };
            needles.extend(words(field).take(count));
        }
        needles.dedup();
        // An earlier value of a variable's field may be all of it, and it then adds nothing.
        if found.iter().all(|part| part.text != field.text) {
            let candidates = needles.iter().flat_map(|needle| self.in_files(index, field, needle)).collect();
            found.extend(search::whole(field, candidates, &run));
        }
        self.links(found, index, field)
    }

    pub(super) fn text(&self, file: usize) -> &str {
        str::from_utf8(&self.replay.files[file].contents).unwrap_or_default()
    }

    /// Each place where a file that was read has `needle`.
    fn in_files(&self, index: usize, field: &Field, needle: &str) -> Vec<Candidate<Place>> {
        let source = &self.replay.objects[index].source;
        let mut candidates = Vec::new();
        for (position, file) in self.replay.files.iter().enumerate() {
            let text = self.text(position);
            let is_own = file.path == source.file || file.display_path == source.file;
            let start = if is_own {
                text.split_inclusive('\n').take(source.line.saturating_sub(1) as usize).map(str::len).sum()
            } else {
                0
            };
            candidates.extend(candidate::occurrences(text, needle).into_iter().map(|stretch| Candidate {
                rank: candidate::rank_in_text(text, stretch.start, is_own && stretch.start >= start, field),
                place: Place::File(position, stretch),
                text: needle.to_owned(),
            }));
        }
        candidates
    }

    /// The fields of input objects that look like `field`, as far as `pick` wants them.
    fn in_inputs(&self, field: &Field, pick: impl Fn(Lookalikes) -> Vec<Field>) -> Vec<Candidate<Place>> {
        let mut candidates = Vec::new();
        for (position, input) in self.replay.inputs.iter().enumerate() {
            for lookalike in pick(Lookalikes::in_tree(&input.value, field)) {
                if self.may_be_output(&input.key, &lookalike) {
                    candidates.push(Candidate {
                        rank: candidate::rank(&lookalike, field).max(Rank::FromOutside),
                        text: lookalike.focused().to_owned(),
                        place: Place::Input(position, lookalike),
                    });
                }
            }
        }
        candidates
    }

    /// Whether a field of an input can come out in an object, and does not only identify that input.
    fn may_be_output(&self, input: &Key, field: &Field) -> bool {
        if !input.kind.holds_data() {
            return self.tracing.is_some_and(|tracing| tracing.may_reach_output(input, &field.path));
        }
        let starts = |prefix: &str| field.path.0.starts_with(&careen_values::Path::dotted(prefix).0);
        !field.is_key && (starts("data") || starts("stringData"))
    }

    /// The field's text when the render runs with a marker in each of `marked`.
    fn experiment(&self, index: usize, field: &Field, marked: &[Candidate<Place>]) -> Option<String> {
        let mut alteration = Alteration::default();
        for (position, file) in self.replay.files.iter().enumerate() {
            let stretches = Vec::from_iter(marked.iter().filter_map(|candidate| match &candidate.place {
                Place::File(file, stretch) if *file == position => Some(stretch.clone()),
                _ => None,
            }));
            if !stretches.is_empty() {
                alteration.files.push((
                    file.path.clone(),
                    Arc::new(marker::marked(self.text(position), stretches).into()),
                ));
            }
        }
        for (position, input) in self.replay.inputs.iter().enumerate() {
            let fields = marked.iter().filter_map(|candidate| match &candidate.place {
                Place::Input(input, field) if *input == position => Some(field),
                _ => None,
            });
            let mut tree = input.value.as_map().cloned().unwrap_or_default();
            if marker::mark_fields(&mut tree, fields) {
                alteration.objects.push((input.key.clone(), Value::Map(tree)));
            }
        }
        field.read(&self.altered(index, &alteration)?)
    }

    /// What the object at `index` comes to under `alteration`.
    pub(super) fn altered(&self, index: usize, alteration: &Alteration) -> Option<Value> {
        // A marker may rename the object, but leaves it in its place.
        let objects = (self.run)(alteration).filter(|objects| objects.len() == self.replay.objects.len())?;
        Some(objects[index].value.clone())
    }

    fn links(&self, found: Vec<Candidate<Place>>, index: usize, field: &Field) -> Vec<Link> {
        let link = |Candidate { place, text, .. }| match place {
            Place::Input(position, field) => Link::Input(self.replay.inputs[position].key.clone(), field),
            Place::File(position, stretch) => {
                let line = careen_yaml::line_at(self.text(position), stretch.start);
                // All of a field keeps its type, and a part of one is text.
                let value = match tree::at(&self.replay.objects[index].value, &field.path.0) {
                    Some(whole) if text == field.text && !field.is_key => whole.clone(),
                    _ => text.into(),
                };
                Step::new(Role::Written, "")
                    .at(&self.replay.files[position].display_path, line)
                    .holding(Some(value))
                    .into()
            }
        };
        found.into_iter().map(link).collect()
    }
}

/// The words of the field's first line, from the longest down.
fn words(field: &Field) -> impl Iterator<Item = &str> {
    let is_separator = |c: char| c.is_whitespace() || ":@=,\"'\\".contains(c);
    let mut words =
        Vec::from_iter(candidate::needle(field).split(is_separator).filter(|word| !word.is_empty()));
    words.sort_by_key(|word| std::cmp::Reverse(word.len()));
    words.into_iter()
}
