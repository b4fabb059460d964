//! The edits to what one producer consulted, and which of them have a part in the change of each object.
//!
//! Where there are few, each is put back in turn, and one that leaves the object as it is has no part. Where there
//! are many, the file that an object is written in counts for that object alone, and any other for all.

use std::cell::OnceCell;

use careen_cluster::{Alteration, EditedFile, Key, Object, Settled};
use careen_go::path;
use careen_kube::{Identity, ObjectId};
use careen_kustomize::is_kustomization_file;
use foldhash::{HashMap, HashSet};

use super::written::Written;
use super::{objects_of, positions_in};

/// A render with more candidates than this is not run again for each.
const MAX_TRIED: usize = 16;
const TEMPLATES: &str = "/templates/";

/// One thing that differs between the sides.
pub(super) enum Edit {
    File(EditedFile),
    Input(Key),
}

/// An edit that may have changed an object.
struct Candidate {
    edit: Edit,
    /// Whether it is a file in which one of the producer's objects is written.
    is_a_source: bool,
    /// Whether each object stays as it is with this put back, if that can be done. It is found on first use.
    leaves_alone: OnceCell<Option<Vec<bool>>>,
}

/// The candidates of one producer.
pub(super) struct Candidates<'a> {
    this: &'a Settled<'a>,
    other: &'a Settled<'a>,
    producer: Option<Key>,
    objects: &'a [Object],
    all: Vec<Candidate>,
    /// The positions in `all` of the files that each object is written in.
    own_files: Vec<Vec<usize>>,
    /// Those of the candidates that are no object's source.
    general: Vec<usize>,
    /// Those of them that are not files which only this side has.
    general_on_both_sides: Vec<usize>,
    /// Where the other side has each object. It is found on first use.
    other_positions: OnceCell<HashMap<ObjectId, usize>>,
    written: Written,
}

impl<'a> Candidates<'a> {
    pub(super) fn of(producer: Option<&Key>, this: &'a Settled<'a>, other: &'a Settled<'a>) -> Self {
        let objects = objects_of(this, producer);
        let files = this.edited_files(producer, other);
        let own_files = files_of_each(objects, &files);
        let sources = HashSet::from_iter(own_files.iter().flatten().copied());

        let mut edits = Vec::from_iter(files.into_iter().map(Edit::File));
        for input in this.inputs(producer) {
            if other.resource(&input.key).is_none_or(|old| old.value != input.value) {
                edits.push(Edit::Input(input.key.clone()));
            }
        }
        let general = Vec::from_iter((0..edits.len()).filter(|position| !sources.contains(position)));
        let mut general_on_both_sides = general.clone();
        general_on_both_sides.retain(|&position| !edits[position].is_on_one_side());
        let candidate = |(position, edit)| Candidate {
            edit,
            is_a_source: sources.contains(&position),
            leaves_alone: OnceCell::new(),
        };
        Self {
            this,
            other,
            producer: producer.cloned(),
            objects,
            all: edits.into_iter().enumerate().map(candidate).collect(),
            own_files,
            general,
            general_on_both_sides,
            other_positions: OnceCell::new(),
            written: Written::default(),
        }
    }

    /// The edits that have a part in the change of the object at `index`. It `is_alone` if the other side lacks it.
    pub(super) fn causes_of(&self, index: usize, is_alone: bool) -> Vec<&Edit> {
        let Some(own_files) = self.own_files.get(index) else { return Vec::new() };
        // An object comes or goes by its own file, or by an edit that includes it. What else comes or goes at
        // the same time is no cause.
        let general = if is_alone { &self.general_on_both_sides } else { &self.general };
        let mut causes = [&own_files[..], general].concat();
        if (2..=MAX_TRIED).contains(&self.all.len()) {
            causes = self.tried(index, &causes);
        }
        if causes.is_empty() {
            // Each of two edits is enough alone.
            causes.extend(0..self.all.len());
        }
        causes.sort_unstable();
        causes.into_iter().map(|position| &self.all[position].edit).collect()
    }

    /// The candidates that change the object at `index` when they are put back. One that cannot be put back
    /// counts if it is `presumed` to.
    fn tried(&self, index: usize, presumed: &[usize]) -> Vec<usize> {
        let has_a_part = |&position: &usize| match self.left_alone_by(&self.all[position]) {
            Some(left_alone) => !left_alone[index],
            None => presumed.contains(&position),
        };
        let everything = 0..self.all.len();
        let Some(own) = self.file_that_has_the_change(index) else {
            return everything.filter(has_a_part).collect();
        };
        // The manifests of other objects then have no part, which saves a render for each.
        let others = everything.filter(|&position| position != own && !self.all[position].is_a_manifest());
        let mut causes = Vec::from_iter(others.filter(has_a_part));
        if causes.is_empty() || has_a_part(&own) {
            causes.push(own);
        }
        causes
    }

    /// The object's own manifest, if that is edited in just the way in which the object changes.
    fn file_that_has_the_change(&self, index: usize) -> Option<usize> {
        let producer = self.producer.as_ref();
        let &[own] = &self.own_files[index][..] else { return None };
        let Edit::File(file) = &self.all[own].edit else { return None };
        if !self.all[own].is_a_manifest() || !self.this.has_manifests(producer) {
            return None;
        }
        let object = &self.objects[index];
        let others = objects_of(self.other, producer);
        let positions = self.other_positions.get_or_init(|| positions_in(others));
        let other = &others[*positions.get(&Identity::of(&object.value).to_id())?];
        self.written.has_the_change(file, object, other).then_some(own)
    }

    /// Renders the producer with `candidate` put back, and says of each object whether that leaves it as it is.
    fn left_alone_by<'c>(&self, candidate: &'c Candidate) -> Option<&'c [bool]> {
        let render = || {
            let replay =
                self.this.replay(self.producer.as_ref(), &self.putting_back(&candidate.edit)?).ok()?;
            let mut by_identity = HashMap::<_, Vec<&Object>>::default();
            for object in &replay.objects {
                by_identity.entry(Identity::of(&object.value).to_id()).or_default().push(object);
            }
            let is_there = |object: &Object| {
                let namesakes = by_identity.get(&Identity::of(&object.value).to_id());
                namesakes.into_iter().flatten().any(|other| other.value == object.value)
            };
            Some(self.objects.iter().map(is_there).collect())
        };
        candidate.leaves_alone.get_or_init(render).as_deref()
    }

    /// The alteration that undoes `edit`, if there is one.
    fn putting_back(&self, edit: &Edit) -> Option<Alteration> {
        let mut alteration = Alteration::default();
        match edit {
            Edit::Input(key) => {
                alteration.objects.push((key.clone(), self.other.resource(key)?.value.clone()))
            }
            Edit::File(file) if self.this.has_manifests(self.producer.as_ref()) => {
                alteration.files.push((file.path.clone(), file.other.clone()?));
            }
            Edit::File(_) => return None,
        }
        Some(alteration)
    }
}

impl Edit {
    fn is_on_one_side(&self) -> bool {
        matches!(self, Self::File(file) if file.other.is_none())
    }
}

impl Candidate {
    /// Whether it is a file of objects. A kustomization is the source of those that it generates, but does more.
    fn is_a_manifest(&self) -> bool {
        self.is_a_source
            && matches!(&self.edit, Edit::File(file) if !is_kustomization_file(path::base(&file.path)))
    }
}

/// For each of `objects`, the positions of the `files` that it is written in. A template's name starts with its
/// chart's, where its path has the chart's folder.
fn files_of_each(objects: &[Object], files: &[EditedFile]) -> Vec<Vec<usize>> {
    let mut by_name = HashMap::<&str, Vec<usize>>::default();
    for (position, file) in files.iter().enumerate() {
        let ends = file.path.match_indices('/').map(|(slash, _)| &file.path[slash..]);
        for name in ends.filter(|end| end.starts_with(TEMPLATES)).chain([file.path.as_str()]) {
            by_name.entry(name).or_default().push(position);
        }
    }
    let files_of = |object: &Object| {
        let source = object.source.file.as_str();
        let name = source.find(TEMPLATES).map_or(source, |start| &source[start..]);
        by_name.get(name).cloned().unwrap_or_default()
    };
    objects.iter().map(files_of).collect()
}
