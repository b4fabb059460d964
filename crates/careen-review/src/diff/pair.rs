//! Finds each rendered object's counterpart on the other side.

use std::collections::BTreeMap;

use careen_cluster::{Address, Key, Object, Output, Producer, Scopes};

/// An object, with where it was rendered and where it lands.
#[derive(Clone)]
pub(super) struct Placed<'a> {
    pub producer: &'a Producer,
    pub output: &'a Output,
    pub object: &'a Object,
    pub address: Address,
}

/// One object as each side renders it. At least one side has it.
pub(super) struct Pair<'a> {
    pub old: Option<Placed<'a>>,
    pub new: Option<Placed<'a>>,
}

/// What two objects must share to be matched. Each takes only what those before it left over.
#[derive(Clone, Copy)]
enum Shared {
    /// The same producer renders it at the same address.
    Producer,
    /// The object has moved to another producer.
    Address,
    /// A generated ConfigMap or Secret has another hash.
    Generator,
}

/// What is compared under one rule of [`Shared`].
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Match<'a> {
    producer: Option<&'a Key>,
    address: Address,
}

impl Shared {
    fn key_of<'a>(self, placed: &Placed<'a>) -> Option<Match<'a>> {
        let mut address = placed.address.clone();
        let mut producer = None;
        match self {
            Self::Producer => producer = Some(&placed.producer.resource.key),
            Self::Address => {}
            Self::Generator => {
                let (name, hash) = placed.address.id.name.rsplit_once('-')?;
                let is_hash =
                    hash.len() == 10 && hash.bytes().all(|byte| b"2456789bcdfghkmt".contains(&byte));
                if !is_hash || !matches!(address.id.kind.as_str(), "ConfigMap" | "Secret") {
                    return None;
                }
                address.id.name = name.into();
            }
        }
        Some(Match { producer, address })
    }
}

impl Pair<'_> {
    fn differs(&self) -> bool {
        let (Some(old), Some(new)) = (&self.old, &self.new) else { return true };
        old.producer.resource.key != new.producer.resource.key
            || old.object.value != new.object.value
            || old.object.sealed != new.object.sealed
    }
}

/// The pairs that differ.
pub(super) fn pairs<'a>(before: &[&'a Producer], after: &[&'a Producer], scopes: &Scopes) -> Vec<Pair<'a>> {
    let mut old = placed(before, scopes);
    let mut new = placed(after, scopes);
    let mut pairs = Vec::new();
    for shared in [Shared::Producer, Shared::Address, Shared::Generator] {
        let mut waiting = BTreeMap::<Match, Vec<&mut Option<Placed>>>::new();
        for slot in old.iter_mut().rev() {
            if let Some(key) = slot.as_ref().and_then(|placed| shared.key_of(placed)) {
                waiting.entry(key).or_default().push(slot);
            }
        }
        for slot in &mut new {
            let key = slot.as_ref().and_then(|placed| shared.key_of(placed));
            if let Some(counterpart) = key.and_then(|key| waiting.get_mut(&key)?.pop()) {
                pairs.push(Pair { old: counterpart.take(), new: slot.take() });
            }
        }
    }
    pairs.retain(Pair::differs);
    pairs.extend(new.into_iter().flatten().map(|new| Pair { old: None, new: Some(new) }));
    pairs.extend(old.into_iter().flatten().map(|old| Pair { old: Some(old), new: None }));
    pairs
}

/// Each object of `producers`, in a slot that is emptied once it is paired.
fn placed<'a>(producers: &[&'a Producer], scopes: &Scopes) -> Vec<Option<Placed<'a>>> {
    let mut all = Vec::new();
    for &producer in producers {
        let Some(output) = producer.output.as_deref() else { continue };
        for object in output.objects.iter().chain(&output.left_alone) {
            let address = scopes.address(output, &object.value);
            all.push(Some(Placed { producer, output, object, address }));
        }
    }
    all
}
