//! The edited files behind each changed object.
//!
//! The candidates are what its render consulted and the other side has otherwise: files, and input objects,
//! which have causes of their own. Where there are several, each is put back in turn, and one that
//! leaves the object as it is has no part in the change.

use std::collections::BTreeSet;
use std::rc::Rc;

use careen_cluster::{Alteration, EditedFile, Key, Object, Settled};
use careen_kube::{Identity, ObjectId};
use foldhash::HashMap;

/// A render with more candidates than this is not run again for each.
const MAX_TRIED: usize = 16;

/// Finds the causes of changes, looking from the side that has an object to the other.
pub(super) struct Causes<'a> {
    this: &'a Settled<'a>,
    other: &'a Settled<'a>,
    candidates: HashMap<Option<Key>, Rc<[Candidate]>>,
    /// Where each object is in its producer's output.
    positions: HashMap<Option<Key>, HashMap<ObjectId, usize>>,
}

/// An edit that may have changed an object.
struct Candidate {
    edit: Edit,
    /// What the producer renders with this put back, if that can be done.
    without: Option<Vec<Object>>,
    /// Whether it is a file in which one of the producer's objects is written.
    is_a_source: bool,
}

/// One thing that differs between the sides.
enum Edit {
    File(EditedFile),
    Input(Key),
}

impl<'a> Causes<'a> {
    pub(super) fn new(this: &'a Settled<'a>, other: &'a Settled<'a>) -> Self {
        Self { this, other, candidates: HashMap::default(), positions: HashMap::default() }
    }

    /// The edited files that led to the change in one object of `producer`. It `is_alone` if the other side lacks it.
    pub(super) fn of(&mut self, producer: &Key, id: &ObjectId, is_alone: bool) -> BTreeSet<String> {
        // A producer that the cluster does not have is the implied root, which stands for the entry folder.
        let producer = if self.this.resource(producer).is_some() { Some(producer) } else { None };
        let objects = self.objects(producer);
        let positions = self.positions.entry(producer.cloned()).or_insert_with(|| {
            objects
                .iter()
                .enumerate()
                .map(|(index, object)| (Identity::of(&object.value).to_id(), index))
                .collect()
        });
        let mut files = BTreeSet::new();
        if let Some(&index) = positions.get(id) {
            self.gather(producer, index, is_alone, &mut BTreeSet::new(), &mut files);
        }
        files
    }

    fn objects(&self, producer: Option<&Key>) -> &'a [Object] {
        self.this.output(producer).map_or(&[], |output| &output.objects)
    }

    /// Adds to `files` the causes of the object at `index`, and those of the inputs among them.
    fn gather(
        &mut self,
        producer: Option<&Key>,
        index: usize,
        is_alone: bool,
        seen: &mut BTreeSet<Key>,
        files: &mut BTreeSet<String>,
    ) {
        let candidates = self.candidates(producer);
        let objects = self.objects(producer);
        let Some(object) = objects.get(index) else { return };
        let has_a_part = |candidate: &&Candidate| match (&candidate.without, &candidate.edit) {
            (Some(without), _) => without.iter().all(|other| other.value != object.value),
            (None, Edit::File(file)) if candidate.is_a_source => is_source(file, object),
            // An object comes or goes by its own file, or by an edit that includes it. What else comes or goes at
            // the same time is no cause.
            (None, Edit::File(file)) => !(is_alone && file.other.is_none()),
            (None, Edit::Input(_)) => true,
        };
        let mut causes = Vec::from_iter(candidates.iter().filter(has_a_part));
        if causes.is_empty() {
            // Each of two edits is enough alone.
            causes.extend(candidates.iter());
        }
        for cause in causes {
            match &cause.edit {
                Edit::File(file) => {
                    files.insert(file.display_path.clone());
                }
                Edit::Input(key) => {
                    if let Some((owner, index)) = self.this.owner_of(key)
                        && seen.insert(key.clone())
                    {
                        self.gather(owner, index, self.other.resource(key).is_none(), seen, files);
                    }
                }
            }
        }
    }

    fn candidates(&mut self, producer: Option<&Key>) -> Rc<[Candidate]> {
        let known = self.candidates.entry(producer.cloned());
        Rc::clone(known.or_insert_with(|| candidates_of(producer, self.this, self.other).into()))
    }
}

/// The edits to what `producer` consulted, each with what it renders without that edit.
fn candidates_of(producer: Option<&Key>, this: &Settled<'_>, other: &Settled<'_>) -> Vec<Candidate> {
    let mut edits: Vec<Edit> = this.edited_files(producer, other).into_iter().map(Edit::File).collect();
    for input in this.inputs(producer) {
        if other.resource(&input.key).is_none_or(|old| old.value != input.value) {
            edits.push(Edit::Input(input.key.clone()));
        }
    }
    let is_worth_trying = (2..=MAX_TRIED).contains(&edits.len());
    let objects = this.output(producer).map_or(&[][..], |output| &output.objects);
    let mut candidates = Vec::new();
    for edit in edits {
        let mut without = None;
        if is_worth_trying
            && let Some(alteration) = putting_back(&edit, producer, this, other)
            && let Ok(replay) = this.replay(producer, &alteration)
        {
            without = Some(replay.objects);
        }
        let is_a_source = match (&edit, &without) {
            (Edit::File(file), None) => objects.iter().any(|object| is_source(file, object)),
            _ => false,
        };
        candidates.push(Candidate { edit, without, is_a_source });
    }
    candidates
}

/// The alteration that undoes `edit`, if there is one.
fn putting_back(
    edit: &Edit,
    producer: Option<&Key>,
    this: &Settled<'_>,
    other: &Settled<'_>,
) -> Option<Alteration> {
    let mut alteration = Alteration::default();
    match edit {
        Edit::Input(key) => alteration.objects.push((key.clone(), other.resource(key)?.value.clone())),
        Edit::File(file) if this.has_manifests(producer) => {
            alteration.files.push((file.path.clone(), file.other.clone()?));
        }
        Edit::File(_) => return None,
    }
    Some(alteration)
}

/// Whether `file` is the one that `object` is written in. A template's name starts with its chart's, where
/// its path has the chart's folder.
fn is_source(file: &EditedFile, object: &Object) -> bool {
    let source = object.source.file.as_str();
    file.path == source
        || source.find("/templates/").is_some_and(|start| file.path.ends_with(&source[start..]))
}
