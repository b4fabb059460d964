//! Finds each object's counterpart on the other side.

use std::collections::BTreeMap;

use careen_flux::{Key, Object, Output, Producer};
use careen_kube::Identity;

/// An object, with where it was rendered.
#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    pub producer: &'a Producer,
    pub output: &'a Output,
    pub object: &'a Object,
}

pub(super) struct Pair<'a> {
    pub old: Option<Placed<'a>>,
    pub new: Option<Placed<'a>>,
}

/// An identity, and the producer where that must match too.
type Match<'a> = (Option<&'a Key>, Identity<'a>);

impl<'a> Placed<'a> {
    fn identity(self) -> Identity<'a> {
        let written = Identity::of(&self.object.value);
        let version = self.object.value["apiVersion"].as_str().unwrap_or_default();
        match self.producer.release {
            _ if careen_kustomize::is_cluster_scoped(version, written.kind) => {
                Identity { namespace: "", ..written }
            }
            // Helm puts an object without a namespace into the release's.
            Some(_) => written.or_in(&self.output.namespace),
            None => written,
        }
    }

    /// The identity of a generated ConfigMap or Secret without its hash.
    fn generated_identity(self) -> Option<Identity<'a>> {
        let whole = self.identity();
        let (name, hash) =
            whole.name.rsplit_once('-').filter(|_| matches!(whole.kind, "ConfigMap" | "Secret"))?;
        (hash.len() == 10 && hash.bytes().all(|byte| b"2456789bcdfghkmt".contains(&byte)))
            .then_some(Identity { name, ..whole })
    }
}

/// The pairs that differ. Each rule matches only what those before it left over.
pub(super) fn pairs<'a>(
    before: &[&'a Producer],
    after: &[&'a Producer],
    shows_kind: &dyn Fn(&str) -> bool,
) -> Vec<Pair<'a>> {
    let rules: [fn(Placed<'a>) -> Option<Match<'a>>; 3] = [
        |placed| Some((Some(&placed.producer.resource.key), placed.identity())),
        |placed| Some((None, placed.identity())),
        |placed| Some((None, placed.generated_identity()?)),
    ];
    let [mut old, mut new] = [before, after].map(|producers| {
        let outputs = producers.iter().filter_map(|&producer| Some((producer, &**producer.output.as_ref()?)));
        let placed = outputs.flat_map(|(producer, output)| {
            output.objects.iter().map(move |object| Placed { producer, output, object })
        });
        Vec::from_iter(placed.filter(|placed| shows_kind(placed.identity().kind)).map(Some))
    });
    let mut pairs = Vec::new();
    for rule in rules {
        let mut waiting = BTreeMap::<Match, Vec<&mut Option<Placed>>>::new();
        for slot in old.iter_mut().rev() {
            if let Some(identity) = slot.and_then(rule) {
                waiting.entry(identity).or_default().push(slot);
            }
        }
        for slot in &mut new {
            if let Some(counterpart) =
                slot.and_then(rule).and_then(|identity| waiting.get_mut(&identity)?.pop())
            {
                pairs.push(Pair { old: counterpart.take(), new: slot.take() });
            }
        }
    }
    pairs.retain(|pair| {
        pair.old.zip(pair.new).is_none_or(|(old, new)| {
            old.producer.resource.key != new.producer.resource.key
                || (&old.object.value, &old.object.sealed) != (&new.object.value, &new.object.sealed)
        })
    });
    pairs.extend(old.into_iter().flatten().map(|old| Pair { old: Some(old), new: None }));
    pairs.extend(new.into_iter().flatten().map(|new| Pair { old: None, new: Some(new) }));
    pairs
}
