//! The objects that are rendered or supplied, and the places in which there may be others.

use careen_cluster::{Address, Producer, Scopes};
use careen_kube::Identity;
use careen_yaml::{Text, Value};
use foldhash::{HashMap, HashSet};

use super::{Place, Target, is_unknown, pods};

/// Every object that is rendered or supplied, by its address.
#[derive(Default)]
pub(super) struct Rendered<'a> {
    /// The copies of each object. Two producers may each have one.
    objects: HashMap<Address, Vec<&'a Value>>,
    /// Where some objects of a kind have a name or a namespace that careen does not know.
    incomplete: HashSet<(Place, Target)>,
    /// Whether a producer that could lead to anything has no output.
    is_all_incomplete: bool,
}

impl<'a> Rendered<'a> {
    pub(super) fn new(
        producers: impl Iterator<Item = &'a Producer>,
        scopes: &Scopes,
        supplied: &'a [Value],
    ) -> Self {
        let mut rendered = Self::default();
        for object in supplied {
            rendered.add(Address::new(&Text::default(), Identity::of(object)), object);
        }
        for producer in producers {
            if producer.output.is_none() || lacks_a_values_file(producer) {
                rendered.note_hidden_output(producer);
            }
            let Some(output) = &producer.output else { continue };
            for object in output.objects.iter().chain(&output.left_alone) {
                rendered.add(scopes.address(output, &object.value), &object.value);
            }
        }
        rendered
    }

    fn add(&mut self, address: Address, object: &'a Value) {
        if is_unknown(&address.id.kind) {
            let place = Place::of(&address);
            let place = if is_unknown(&place.namespace) { place.whole_cluster() } else { place };
            self.incomplete.extend(Target::ALL.map(|target| (place.clone(), target)));
        }
        let makes_pods = pods::template(address.identity(), object).is_some();
        let target = if makes_pods { Some(Target::Pod) } else { Target::of(&address) };
        if let Some(target) = target {
            if is_unknown(&address.id.namespace) {
                self.incomplete.insert((Place::of(&address).whole_cluster(), target));
            } else if is_unknown(&address.id.name) && !makes_pods {
                self.incomplete.insert((Place::of(&address), target));
            }
        }
        self.objects.entry(address).or_default().push(object);
    }

    /// Notes where a producer whose output is not known may put objects. A chart is taken to keep to its
    /// release's namespace. Any other producer may lead to anything.
    fn note_hidden_output(&mut self, producer: &Producer) {
        let resource = &producer.resource;
        if !resource.info.is_late {
            self.is_all_incomplete = true;
            return;
        }
        let namespace = match resource.info.target_namespace.as_str() {
            "" => &resource.key.namespace,
            given => given,
        };
        let namespace = if is_unknown(namespace) { "" } else { namespace };
        let place = Place { cluster: resource.target_cluster(), namespace: namespace.into() };
        self.incomplete.extend(Target::ALL.map(|target| (place.clone(), target)));
    }

    pub(super) fn all(&self) -> impl Iterator<Item = (&Address, &'a Value)> {
        self.objects.iter().flat_map(|(address, copies)| copies.iter().map(move |copy| (address, *copy)))
    }

    pub(super) fn get(&self, cluster: &Text, identity: Identity<'_>) -> &[&'a Value] {
        self.objects.get(&Address::new(cluster, identity)).map_or(&[], Vec::as_slice)
    }

    pub(super) fn find(&self, place: &Place, target: Target, name: &str) -> &[&'a Value] {
        self.get(
            &place.cluster,
            Identity { group: "", kind: target.kind(), namespace: &place.namespace, name },
        )
    }

    pub(super) fn has_namespace(&self, place: &Place) -> bool {
        place.namespace == "default"
            || !self.get(&place.cluster, Identity::namespace(&place.namespace)).is_empty()
    }

    pub(super) fn is_incomplete(&self, place: &Place, target: Target) -> bool {
        self.is_all_incomplete
            || self.incomplete.contains(&(place.clone(), target))
            || self.incomplete.contains(&(place.whole_cluster(), target))
    }
}

/// Whether a release may have been rendered without some of its values, and so under other names.
pub(super) fn lacks_a_values_file(producer: &Producer) -> bool {
    let sources = producer.resource.value["spec"]["valuesFrom"].as_list().unwrap_or_default();
    producer.output.as_ref().is_some_and(|output| output.is_partly_unknown)
        && sources.iter().any(|source| source["targetPath"].is_null())
}
