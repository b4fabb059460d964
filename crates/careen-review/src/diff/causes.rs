//! The edited files behind each changed object.
//!
//! The suspects are what its render consulted and the other side has otherwise: files, and Flux objects,
//! which have causes of their own. Where there are several, each is put back in turn, and one that
//! leaves the object as it is has no part in the change.

use std::collections::BTreeSet;
use std::rc::Rc;

use careen_cluster::{Alteration, EditedFile, Key, Object, Settled};
use careen_kube::{Identity, ObjectId};
use foldhash::HashMap;

/// A render with more suspects than this is not run again for each.
const MAX_TRIED: usize = 16;

/// Looks from the side that has an object to the other.
pub(super) struct Causes<'a> {
    this: &'a Settled<'a>,
    other: &'a Settled<'a>,
    suspects: HashMap<Option<Key>, Rc<[Suspect]>>,
    /// Where each object is in its producer's output.
    positions: HashMap<Option<Key>, HashMap<ObjectId, usize>>,
}

struct Suspect {
    what: What,
    /// What the producer renders with this put back, if that can be done.
    without: Option<Vec<Object>>,
}

enum What {
    File(EditedFile),
    Input(Key),
}

impl<'a> Causes<'a> {
    pub(super) fn new(this: &'a Settled<'a>, other: &'a Settled<'a>) -> Self {
        Self { this, other, suspects: HashMap::default(), positions: HashMap::default() }
    }

    pub(super) fn of(&mut self, producer: &Key, id: &ObjectId) -> BTreeSet<String> {
        // A producer that the cluster does not have is the implied root, which stands for the entry folder.
        let producer = Some(producer).filter(|key| self.this.resource(key).is_some());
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
            self.gather(producer, index, &mut BTreeSet::new(), &mut files);
        }
        files
    }

    fn objects(&self, producer: Option<&Key>) -> &'a [Object] {
        self.this.output(producer).map_or(&[], |output| &output.objects)
    }

    fn gather(
        &mut self,
        producer: Option<&Key>,
        index: usize,
        seen: &mut BTreeSet<Key>,
        files: &mut BTreeSet<String>,
    ) {
        let (suspects, objects) = (self.suspects(producer), self.objects(producer));
        let Some(object) = objects.get(index) else { return };
        let has_a_part = |suspect: &&Suspect| match (&suspect.without, &suspect.what) {
            (Some(without), _) => without.iter().all(|other| other.value != object.value),
            (None, What::File(file)) => {
                is_source(file, object) || !objects.iter().any(|other| is_source(file, other))
            }
            (None, What::Input(_)) => true,
        };
        let mut causes = Vec::from_iter(suspects.iter().filter(has_a_part));
        if causes.is_empty() {
            // Each of two edits is enough alone.
            causes.extend(suspects.iter());
        }
        for cause in causes {
            match &cause.what {
                What::File(file) => _ = files.insert(file.display_path.clone()),
                What::Input(key) => {
                    if let Some((owner, index)) = self.this.owner_of(key).filter(|_| seen.insert(key.clone()))
                    {
                        self.gather(owner, index, seen, files);
                    }
                }
            }
        }
    }

    fn suspects(&mut self, producer: Option<&Key>) -> Rc<[Suspect]> {
        let (this, other) = (self.this, self.other);
        let find = || {
            let inputs = this.inputs(producer).into_iter();
            let inputs =
                inputs.filter(|input| other.resource(&input.key).is_none_or(|old| old.value != input.value));
            let files = this.edited_files(producer, other).into_iter().map(What::File);
            let all = Vec::from_iter(files.chain(inputs.map(|input| What::Input(input.key.clone()))));
            let is_worth_trying = (2..=MAX_TRIED).contains(&all.len());
            let suspect = |what| {
                let alteration =
                    is_worth_trying.then(|| putting_back(&what, producer, this, other)).flatten();
                Suspect {
                    without: alteration
                        .and_then(|alteration| Some(this.replay(producer, &alteration).ok()?.objects)),
                    what,
                }
            };
            all.into_iter().map(suspect).collect()
        };
        Rc::clone(self.suspects.entry(producer.cloned()).or_insert_with(find))
    }
}

fn putting_back(
    what: &What,
    producer: Option<&Key>,
    this: &Settled<'_>,
    other: &Settled<'_>,
) -> Option<Alteration> {
    let mut alteration = Alteration::default();
    match what {
        What::Input(key) => alteration.objects.push((key.clone(), other.resource(key)?.value.clone())),
        What::File(file) if this.has_manifests(producer) => {
            alteration.files.push((file.path.clone(), file.other.clone()?));
        }
        What::File(_) => return None,
    }
    Some(alteration)
}

/// A template's name starts with its chart's, where its path has the chart's folder.
fn is_source(file: &EditedFile, object: &Object) -> bool {
    let source = object.source.file.as_str();
    file.path == source
        || source.find("/templates/").is_some_and(|start| file.path.ends_with(&source[start..]))
}
