//! Objects that the cluster accepts although what they name or select is not there.
//!
//! A warning needs two things: nothing renders the target (`rendered`), and nothing that is rendered may
//! make it later (`makers`, `rights`). Where a producer's output is not known, there is no warning either.
//!
//! | Module | What it reads |
//! |---|---|
//! | `pods` | What a pod needs in order to start |
//! | `backends` | The Services of Ingresses and routes |
//! | `selectors` | The pods of Services and disruption budgets |

mod backends;
mod field;
mod makers;
mod pods;
mod rendered;
mod rights;
mod selectors;

use careen_cluster::{Address, Object, Producer, ResourceKind, Scopes, Settings};
use careen_kube::is_placeholder_in;
use careen_values::Path;
use careen_yaml::{Text, Value};
use foldhash::HashSet;

use self::backends::Port;
use self::field::Field;
use self::makers::Makers;
use self::rendered::Rendered;
use self::rights::Rights;
use self::selectors::PodLabels;
use super::Code;
use super::finding::Flaw;

/// The kinds that a reference or a selector leads to. All are in the core group.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Target {
    ConfigMap,
    Secret,
    Claim,
    ServiceAccount,
    Service,
    Pod,
}

impl Target {
    const ALL: [Self; 6] =
        [Self::ConfigMap, Self::Secret, Self::Claim, Self::ServiceAccount, Self::Service, Self::Pod];

    fn of(address: &Address) -> Option<Self> {
        Self::ALL.into_iter().find(|target| address.identity().is("", target.kind()))
    }

    fn kind(self) -> &'static str {
        match self {
            Self::ConfigMap => "ConfigMap",
            Self::Secret => "Secret",
            Self::Claim => "PersistentVolumeClaim",
            Self::ServiceAccount => "ServiceAccount",
            Self::Service => "Service",
            Self::Pod => "Pod",
        }
    }
}

/// One namespace of one cluster.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Place {
    cluster: Text,
    /// Empty for all the namespaces of the cluster.
    namespace: Text,
}

impl Place {
    fn of(address: &Address) -> Self {
        Self { cluster: address.cluster.clone(), namespace: address.id.namespace.clone() }
    }

    fn in_namespace(&self, namespace: &str) -> Self {
        Self { cluster: self.cluster.clone(), namespace: namespace.into() }
    }

    fn whole_cluster(&self) -> Self {
        self.in_namespace("")
    }
}

/// A field that names another object.
struct Reference<'a> {
    path: Path,
    target: Target,
    /// `None` is the namespace of the object that has the field.
    namespace: Option<&'a str>,
    name: &'a str,
    part: Option<Part<'a>>,
}

/// What a reference needs of its target, besides that it exists.
enum Part<'a> {
    Key(&'a str),
    Port(Port<'a>),
}

/// An index of one build, which answers each reference and selector without a search.
pub(super) struct References<'a> {
    scopes: &'a Scopes,
    settings: &'a Settings,
    rendered: Rendered<'a>,
    makers: Makers,
    rights: Rights,
    pods: PodLabels<'a>,
}

impl<'a> References<'a> {
    pub(super) fn new(
        producers: impl Iterator<Item = &'a Producer>,
        scopes: &'a Scopes,
        settings: &'a Settings,
    ) -> Self {
        let rendered = Rendered::new(producers, scopes, &settings.supplied);
        Self {
            scopes,
            settings,
            makers: Makers::new(&rendered, scopes),
            rights: Rights::new(&rendered),
            pods: PodLabels::new(&rendered),
            rendered,
        }
    }

    /// What `object`, which `producer` renders, names or selects in vain.
    pub(super) fn flaws(&self, object: &Object, producer: &Producer) -> Vec<Flaw> {
        let Some(output) = &producer.output else { return Vec::new() };
        let address = self.scopes.address(output, &object.value);
        if address.id.namespace.is_empty() || rendered::lacks_a_values_file(producer) {
            return Vec::new();
        }
        let identity = address.identity();
        let place = Place::of(&address);
        let root = Field::root(&object.value);
        let mut flaws = Vec::new();
        let mut said = HashSet::default();
        for reference in pods::needs(identity, &root).into_iter().chain(backends::of(identity, &root)) {
            if let Some(message) = self.fault(&reference, &place)
                && said.insert(message.clone())
            {
                flaws.push(Flaw { code: Code::MissingReference, path: reference.path, message });
            }
        }
        if let Some(selector) = selectors::of(identity, &object.value)
            && self.selects_nothing(&selector, &place)
        {
            let message =
                format!("no pod that is rendered in namespace {} has these labels", place.namespace);
            flaws.push(Flaw::new(Code::SelectsNothing, &["spec", "selector"], message));
        }
        flaws
    }

    /// What is wrong with `reference`, if that is certain.
    fn fault(&self, reference: &Reference<'_>, own_place: &Place) -> Option<String> {
        let Reference { target, name, .. } = *reference;
        let place = own_place.in_namespace(reference.namespace.unwrap_or(&own_place.namespace));
        if name.is_empty() || is_unknown(name) || is_unknown(&place.namespace) {
            return None;
        }
        let described = || format!("{} {}/{name}", target.kind(), place.namespace);
        let copies = self.rendered.find(&place, target, name);
        if copies.is_empty() {
            let may_exist = self.may_have_more(&place, target) || self.makers.may_make(&place, target, name);
            return if may_exist { None } else { Some(format!("nothing renders {}", described())) };
        }
        match reference.part.as_ref()? {
            Part::Key(key) => {
                let may_have_it = is_unknown(key)
                    || copies.iter().any(|copy| may_have_key(copy, key))
                    || self.rights.may_write(&place, target)
                    || self.makers.may_fill(&place, target, name);
                if may_have_it { None } else { Some(format!("{} has no key `{key}`", described())) }
            }
            Part::Port(port) => {
                let may_have_it = copies.iter().any(|service| port.may_be_of(service));
                if may_have_it { None } else { Some(format!("{} has no port {port}", described())) }
            }
        }
    }

    fn selects_nothing(&self, selector: &Value, place: &Place) -> bool {
        let may_select = careen_kube::any_text(selector, &is_unknown)
            || self.may_have_more(place, Target::Pod)
            || self.pods.may_match(place, selector)
            || selectors::wanted_labels(selector).any(|(_, value)| self.makers.may_label_pods(place, value));
        !may_select
    }

    /// Whether `place` may hold objects of this kind, of any name, that careen does not see.
    fn may_have_more(&self, place: &Place, target: Target) -> bool {
        let is_excused = |kind: &ResourceKind| kind.name() == target.kind();
        // A namespace that the repository neither makes nor runs anything in is someone else's.
        let is_foreign = !self.rendered.has_namespace(place) && !self.pods.has_any(place);
        self.settings.allow_missing.iter().any(is_excused)
            || place.namespace.starts_with("kube-")
            || is_foreign
            || self.rendered.is_incomplete(place, target)
            || self.rights.may_write(place, target)
    }
}

/// Whether only the cluster knows what `text` will be.
fn is_unknown(text: &str) -> bool {
    is_placeholder_in(text) || text.contains("${")
}

/// Whether a ConfigMap or Secret has `key`, or shows that its keys come from elsewhere.
fn may_have_key(object: &Value, key: &str) -> bool {
    let maps = ["data", "stringData", "binaryData"].map(|field| object[field].as_map());
    let mut keys = maps.iter().flatten().flat_map(|map| map.keys()).peekable();
    let is_empty = keys.peek().is_none();
    is_empty
        || maps.iter().flatten().any(|map| map.get(key).is_some())
        || keys.any(|key| is_unknown(key))
        || makers::is_filled_in_the_cluster(object)
}
