//! The edited files behind each changed object.
//!
//! The candidates are what its render consulted and the other side has otherwise: files, and input objects,
//! which have causes of their own. `candidates` says which of them have a part in one object's change.

mod candidates;
mod written;

use std::collections::BTreeSet;
use std::rc::Rc;

use careen_cluster::{Key, Object, Settled};
use careen_kube::{Identity, ObjectId};
use foldhash::HashMap;

use self::candidates::{Candidates, Edit};

/// Finds the causes of changes, looking from the side that has an object to the other.
pub(super) struct Causes<'a> {
    this: &'a Settled<'a>,
    other: &'a Settled<'a>,
    candidates: HashMap<Option<Key>, Rc<Candidates<'a>>>,
    /// Where each object is in its producer's output.
    positions: HashMap<Option<Key>, HashMap<ObjectId, usize>>,
}

impl<'a> Causes<'a> {
    pub(super) fn new(this: &'a Settled<'a>, other: &'a Settled<'a>) -> Self {
        Self { this, other, candidates: HashMap::default(), positions: HashMap::default() }
    }

    /// The edited files that led to the change in one object of `producer`. It `is_alone` if the other side lacks it.
    pub(super) fn of(&mut self, producer: &Key, id: &ObjectId, is_alone: bool) -> BTreeSet<String> {
        // A producer that the cluster does not have is the implied root, which stands for the entry folder.
        let producer = if self.this.resource(producer).is_some() { Some(producer) } else { None };
        let positions = self
            .positions
            .entry(producer.cloned())
            .or_insert_with(|| positions_in(objects_of(self.this, producer)));
        let mut files = BTreeSet::new();
        if let Some(&index) = positions.get(id) {
            self.gather(producer, index, is_alone, &mut BTreeSet::new(), &mut files);
        }
        files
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
        let known = self.candidates.entry(producer.cloned());
        let candidates =
            Rc::clone(known.or_insert_with(|| Candidates::of(producer, self.this, self.other).into()));
        for cause in candidates.causes_of(index, is_alone) {
            match cause {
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
}

fn objects_of<'s>(cluster: &'s Settled<'_>, producer: Option<&Key>) -> &'s [Object] {
    cluster.output(producer).map_or(&[], |output| &output.objects)
}

/// Where each of `objects` is, by the identity that it is written with.
fn positions_in(objects: &[Object]) -> HashMap<ObjectId, usize> {
    objects.iter().enumerate().map(|(index, object)| (Identity::of(&object.value).to_id(), index)).collect()
}
