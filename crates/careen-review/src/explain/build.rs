//! Follows a field of a Kustomize build, or of any producer, to the files and objects that it read.

use std::ops::Range;
use std::sync::Arc;

use careen_cluster::front_end::Tracing;
use careen_cluster::{Alteration, Key, Object, Replay};
use careen_yaml::Value;

use super::field::Field;
use super::history::{self, Describe};
use super::search::{self, Suspect};
use super::suspect::{self, Lookalikes};
use super::{Link, Role, Step, dye};
use crate::tree;

pub(super) struct Build<'a> {
    /// The observed run.
    pub replay: &'a Replay,
    pub run: &'a dyn Fn(&Alteration) -> Option<Vec<Object>>,
    pub describe: Describe<'a>,
    /// `None` for a build that no tool runs.
    pub tracing: Option<&'a dyn Tracing>,
}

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
        let mut origins = self.whole(index, field, &|_| true);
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
        let mut suspects = self.in_files(index, field, suspect::needle(field));
        suspects.extend(self.in_inputs(field, |found| found.wholes.into_iter().filter(admits).collect()));
        self.links(search::whole(field, suspects, &|dyed| self.experiment(index, field, dyed)), index, field)
    }

    /// Variables, the pieces of a name or an image, and the text that substitution began with.
    fn parts(&self, index: usize, field: &Field, changes: &[Step]) -> Vec<Link> {
        let run = |dyed: &[Suspect<Place>]| self.experiment(index, field, dyed);
        let mut found = search::parts(field, self.in_inputs(field, |found| found.parts), &run);
        let earlier = changes.iter().filter_map(|change| change.before.as_ref()?.as_str());
        let earlier = earlier
            .map(|text| &text[suspect::first_line(text)])
            .filter(|_| field.focus.len() == field.text.len());
        let given = changes.iter().take(usize::from(found.is_empty())).flat_map(|_| words(field));
        let mut needles = Vec::from_iter(earlier.chain(given).filter(|needle| !needle.is_empty()));
        if found.is_empty() && changes.is_empty() {
            // Quoting or folding has spelled it otherwise.
            needles.extend(words(field).take(2));
        }
        needles.dedup();
        // An earlier value of a variable's field may be all of it, and it then adds nothing.
        if found.iter().all(|part| part.text != field.text) {
            let suspects = needles.iter().flat_map(|needle| self.in_files(index, field, needle)).collect();
            found.extend(search::whole(field, suspects, &run));
        }
        self.links(found, index, field)
    }

    fn text(&self, file: usize) -> &str {
        str::from_utf8(&self.replay.files[file].contents).unwrap_or_default()
    }

    fn in_files(&self, index: usize, field: &Field, needle: &str) -> Vec<Suspect<Place>> {
        let (source, mut suspects) = (&self.replay.objects[index].source, Vec::new());
        for (position, file) in self.replay.files.iter().enumerate() {
            let (text, is_own) =
                (self.text(position), file.path == source.file || file.display_path == source.file);
            let start = if is_own {
                text.split_inclusive('\n').take(source.line.saturating_sub(1) as usize).map(str::len).sum()
            } else {
                0
            };
            suspects.extend(suspect::occurrences(text, needle).into_iter().map(|stretch| Suspect {
                doubt: suspect::doubt_in_text(text, stretch.start, is_own && stretch.start >= start, field),
                place: Place::File(position, stretch),
                text: needle.to_owned(),
            }));
        }
        suspects
    }

    fn in_inputs(&self, field: &Field, pick: impl Fn(Lookalikes) -> Vec<Field>) -> Vec<Suspect<Place>> {
        let mut suspects = Vec::new();
        for (position, input) in self.replay.inputs.iter().enumerate() {
            let candidates = pick(Lookalikes::in_tree(&input.value, field)).into_iter();
            suspects.extend(candidates.filter(|candidate| self.may_be_output(&input.key, candidate)).map(
                |candidate| Suspect {
                    doubt: suspect::doubt(&candidate, field).max(2),
                    text: candidate.focused().to_owned(),
                    place: Place::Input(position, candidate),
                },
            ));
        }
        suspects
    }

    /// Leaves out what only identifies an input.
    fn may_be_output(&self, input: &Key, field: &Field) -> bool {
        if !input.kind.holds_data() {
            return self.tracing.is_some_and(|tracing| tracing.may_reach_output(input, &field.path));
        }
        let starts = |prefix: &str| field.path.0.starts_with(&careen_values::Path::dotted(prefix).0);
        !field.is_key && (starts("data") || starts("stringData"))
    }

    fn experiment(&self, index: usize, field: &Field, dyed: &[Suspect<Place>]) -> Option<String> {
        let mut alteration = Alteration::default();
        for (position, file) in self.replay.files.iter().enumerate() {
            let stretches = Vec::from_iter(dyed.iter().filter_map(|suspect| match &suspect.place {
                Place::File(file, stretch) if *file == position => Some(stretch.clone()),
                _ => None,
            }));
            if !stretches.is_empty() {
                alteration
                    .files
                    .push((file.path.clone(), Arc::new(dye::dyed(self.text(position), stretches).into())));
            }
        }
        for (position, input) in self.replay.inputs.iter().enumerate() {
            let fields = dyed.iter().filter_map(|suspect| match &suspect.place {
                Place::Input(input, field) if *input == position => Some(field),
                _ => None,
            });
            let mut tree = input.value.as_map().cloned().unwrap_or_default();
            if dye::dye_fields(&mut tree, fields) {
                alteration.objects.push((input.key.clone(), Value::Map(tree)));
            }
        }
        // A dye may rename the object, but leaves it in its place.
        let objects = (self.run)(&alteration).filter(|objects| objects.len() == self.replay.objects.len())?;
        field.read(&objects[index].value)
    }

    fn links(&self, found: Vec<Suspect<Place>>, index: usize, field: &Field) -> Vec<Link> {
        let link = |Suspect { place, text, .. }| match place {
            Place::Input(position, field) => Link::Input(self.replay.inputs[position].key.clone(), field),
            Place::File(position, stretch) => {
                let (file, line) =
                    (&self.replay.files[position], careen_yaml::line_at(self.text(position), stretch.start));
                let whole = tree::at(&self.replay.objects[index].value, &field.path.0)
                    .filter(|_| text == field.text && !field.is_key);
                Step::new(Role::Written, "")
                    .at(&file.display_path, line)
                    .holding(whole.cloned().or(Some(text.into())))
                    .into()
            }
        };
        found.into_iter().map(link).collect()
    }
}

/// From the longest down.
fn words(field: &Field) -> impl Iterator<Item = &str> {
    let is_separator = |c: char| c.is_whitespace() || ":@=,\"'\\".contains(c);
    let mut words =
        Vec::from_iter(suspect::needle(field).split(is_separator).filter(|word| !word.is_empty()));
    words.sort_by_key(|word| std::cmp::Reverse(word.len()));
    words.into_iter().take(4)
}
