//! The objects that controllers may make in the cluster, going by what is rendered.
//!
//! careen does not know most operators. It goes by their habits: what one makes is either named in the
//! custom resource, or named after it.

use careen_cluster::{Address, ResourceKind, Scopes};
use careen_kube::any_text;
use careen_yaml::{Text, Value};
use foldhash::{HashMap, HashSet};

use super::rendered::Rendered;
use super::{Place, Target, is_unknown, pods};

/// What Kubernetes, Flux or a service mesh provides without being asked.
const PROVIDED: [(Target, &str); 7] = [
    (Target::ServiceAccount, "default"),
    (Target::ConfigMap, "kube-root-ca.crt"),
    (Target::ConfigMap, "openshift-service-ca.crt"),
    (Target::ConfigMap, "istio-ca-root-cert"),
    (Target::Service, "kubernetes"),
    (Target::Service, "notification-controller"),
    (Target::Service, "webhook-receiver"),
];

/// How the kinds end that only configure something else. They often have the name of the app that they are for.
const SETTINGS: [&str; 16] = [
    "Autoscaler",
    "Backup",
    "Dashboard",
    "Endpoint",
    "Grant",
    "Issuer",
    "Middleware",
    "Monitor",
    "Probe",
    "Route",
    "RouteTCP",
    "Rule",
    "ScaledObject",
    "Scrape",
    "SecretStore",
    "VirtualService",
];

/// Parts of the annotations that ask for an object to be copied to other namespaces, or from one.
const COPYING: [&str; 3] = ["reflect", "replicat", "/sync"];

/// The length of the longest name that Kubernetes takes.
const LONGEST_NAME: usize = 253;

/// What controllers may make, in each namespace.
#[derive(Default)]
pub(super) struct Makers(HashMap<Place, Made>);

/// What may be made in one place.
#[derive(Default)]
struct Made {
    objects: HashSet<(Target, Text)>,
    /// The kinds of which something is made whose name careen does not know.
    unnamed: HashSet<Target>,
    /// The names that custom resources hold, and the values of the labels in them.
    mentioned: HashSet<Text>,
    /// The names and kinds of custom resources, which are part of the names of what is made for them.
    stems: HashSet<Text>,
    /// The names of StatefulSets' claims, without the pod's number.
    claim_stems: HashSet<String>,
}

impl Makers {
    pub(super) fn new(rendered: &Rendered<'_>, scopes: &Scopes) -> Self {
        let mut makers = Self::default();
        for (address, object) in rendered.all() {
            if address.is_crd() {
                continue;
            }
            let place = Place::of(address);
            makers.note_annotations(&place, object);
            if let Some(target @ (Target::ConfigMap | Target::Secret)) = Target::of(address) {
                if any_text(&object["metadata"]["annotations"], &is_about_copying) {
                    makers.note(place.whole_cluster(), target, &address.id.name);
                }
            } else if let Some(pod) = pods::template(address.identity(), object) {
                makers.note_workload(address, object, pod);
            } else if is_for_an_operator(address) && !makers.note_generated(&place, object) {
                let is_namespaced =
                    scopes.is_namespaced(object["apiVersion"].as_str().unwrap_or_default(), &address.id.kind);
                makers.note_custom_resource(address, object, is_namespaced);
            }
        }
        makers
    }

    fn at(&mut self, place: Place) -> &mut Made {
        self.0.entry(if is_unknown(&place.namespace) { place.whole_cluster() } else { place }).or_default()
    }

    fn note(&mut self, place: Place, target: Target, name: &str) {
        if is_unknown(name) {
            self.at(place).unnamed.insert(target);
        } else {
            self.at(place).objects.insert((target, name.into()));
        }
    }

    /// Annotations that ask for a Secret: by its name, or for an Ingress's certificates.
    fn note_annotations(&mut self, place: &Place, object: &Value) {
        for (key, value) in object["metadata"]["annotations"].as_map().into_iter().flatten() {
            if key.ends_with("secret-name") || key.ends_with("item-name") {
                self.note(place.clone(), Target::Secret, value.as_str().unwrap_or_default());
            } else if key.ends_with("issuer") || key.ends_with("tls-acme") {
                for tls in object["spec"]["tls"].as_list().unwrap_or_default() {
                    self.note(place.clone(), Target::Secret, tls["secretName"].as_str().unwrap_or_default());
                }
            }
        }
    }

    /// A StatefulSet's claims, and what a Job's command may create.
    fn note_workload(&mut self, address: &Address, workload: &Value, pod: &Value) {
        let place = Place::of(address);
        for claim in workload["spec"]["volumeClaimTemplates"].as_list().unwrap_or_default() {
            let stem =
                format!("{}-{}-", claim["metadata"]["name"].as_str().unwrap_or_default(), address.id.name);
            self.at(place.clone()).claim_stems.insert(stem);
        }
        if address.id.group != "batch" {
            return;
        }
        let list = |value: &'_ Value| value.as_list().unwrap_or_default().to_vec();
        for container in list(&pod["spec"]["containers"]) {
            let arguments = [list(&container["command"]), list(&container["args"])].concat();
            let script = Vec::from_iter(arguments.iter().filter_map(Value::as_str)).join(" ");
            for (target, word) in [(Target::Secret, "secret"), (Target::ConfigMap, "configmap")] {
                if script.contains(word) {
                    for name in script.split(|c: char| !c.is_ascii_alphanumeric() && !"-.".contains(c)) {
                        self.note(place.whole_cluster(), target, name);
                    }
                }
            }
        }
    }

    /// The Secrets of the kinds that careen does know, such as ExternalSecret. Says whether `object` is of one.
    fn note_generated(&mut self, place: &Place, object: &Value) -> bool {
        let generated = careen_cluster::objects::generated_by(object, &place.namespace);
        let place = if any_text(object, &is_about_copying) { place.whole_cluster() } else { place.clone() };
        for resource in &generated {
            let target =
                if resource.key.kind == ResourceKind::SECRET { Target::Secret } else { Target::ConfigMap };
            self.note(place.clone(), target, &resource.key.name);
        }
        // A SealedSecret's template may give another name.
        if !generated.is_empty()
            && let Some(name) = object["spec"]["template"]["metadata"]["name"].as_str()
        {
            self.note(place, Target::Secret, name);
        }
        !generated.is_empty()
    }

    fn note_custom_resource(&mut self, address: &Address, object: &Value, is_namespaced: Option<bool>) {
        let mut mentions = Mentions::default();
        for (field, value) in object.as_map().into_iter().flatten().filter(|(field, _)| *field != "metadata")
        {
            mentions.gather(field, value);
        }
        let may_be_of_cluster = is_namespaced.is_none()
            && (object["metadata"]["namespace"].is_null()
                || (address.id.kind.starts_with("Cluster") && address.id.kind != "Cluster"));
        let place = Place::of(address);
        let made =
            self.at(if may_be_of_cluster || mentions.has_namespace { place.whole_cluster() } else { place });
        made.mentioned.extend(mentions.names);
        // A policy may generate what it names, but nothing is named after it.
        if !address.id.kind.ends_with("Policy") {
            made.stems.extend([address.id.name.clone(), address.id.kind.to_lowercase().into()]);
        }
    }

    /// What may be made in `place` itself, and anywhere in its cluster.
    fn around(&self, place: &Place) -> impl Iterator<Item = &Made> {
        self.0.get(place).into_iter().chain(self.0.get(&place.whole_cluster()))
    }

    /// Whether a controller may make this object, which nothing renders.
    pub(super) fn may_make(&self, place: &Place, target: Target, name: &str) -> bool {
        let without_number = name.trim_end_matches(|c: char| c.is_ascii_digit());
        PROVIDED.contains(&(target, name))
            || self.may_fill(place, target, name)
            || self.around(place).any(|made| {
                made.unnamed.contains(&target)
                    || made.has_stem_of(name)
                    || (target == Target::Claim && made.claim_stems.contains(without_number))
            })
    }

    /// Whether a controller is told of this very object, and so may write to it.
    pub(super) fn may_fill(&self, place: &Place, target: Target, name: &str) -> bool {
        self.around(place)
            .any(|made| made.objects.contains(&(target, name.into())) || made.mentioned.contains(name))
    }

    /// Whether an operator may make pods that have a label with this value.
    pub(super) fn may_label_pods(&self, place: &Place, value: &str) -> bool {
        self.around(place).any(|made| made.mentioned.contains(value) || made.has_stem_of(value))
    }
}

impl Made {
    /// Whether some run of whole words in `name` is a stem, as `db` is in `db-rw`.
    fn has_stem_of(&self, name: &str) -> bool {
        if self.stems.is_empty() || name.len() > LONGEST_NAME {
            return false;
        }
        let separators = || name.match_indices(['-', '.']).map(|(at, _)| at);
        let mut starts = separators().map(|at| at + 1).chain([0]);
        starts.any(|start| {
            let mut ends = separators().chain([name.len()]).filter(|end| *end > start);
            ends.any(|end| self.stems.contains(&name[start..end]))
        })
    }
}

/// What a custom resource says of other objects.
#[derive(Default)]
struct Mentions {
    names: Vec<Text>,
    /// Whether it has a field about namespaces, so that it may reach beyond its own.
    has_namespace: bool,
}

impl Mentions {
    fn gather(&mut self, field: &str, value: &Value) {
        let field = field.to_ascii_lowercase();
        self.has_namespace |= field.contains("namespace");
        match value {
            Value::String(text) if field.ends_with("name") || field.contains("secret") => {
                self.names.push(text.clone());
            }
            Value::List(items) => {
                for item in items {
                    self.gather(&field, item);
                }
            }
            // These pick what exists already.
            Value::Map(_) if field.ends_with("selector") || field == "matchlabels" => {}
            Value::Map(labels) if field.ends_with("labels") => {
                self.names.extend(labels.iter().filter_map(|(_, value)| value.as_str()).map(Text::new));
            }
            Value::Map(map) => {
                for (key, inner) in map {
                    self.gather(key, inner);
                }
            }
            _ => {}
        }
    }
}

/// Whether the object is a custom resource for which something may be made. What Flux makes is rendered.
fn is_for_an_operator(address: &Address) -> bool {
    address.id.group.contains('.')
        && !careen_kube::apis::is_built_in(&address.id.group)
        && !address.id.group.contains("fluxcd.")
        && !SETTINGS.iter().any(|ending| address.id.kind.ends_with(ending))
}

fn is_about_copying(text: &str) -> bool {
    text.contains('/') && COPYING.iter().any(|part| text.contains(part))
}

/// Whether a ConfigMap or Secret says that a controller adds keys to it, or that the cluster's copy may differ.
pub(super) fn is_filled_in_the_cluster(object: &Value) -> bool {
    let asks = |key: &str| {
        ["/reflects", "/replicate-from", "generate", "inject", "/ssa", "/reconcile"]
            .iter()
            .any(|part| key.contains(part))
    };
    let keys = ["annotations", "labels"].into_iter().filter_map(|field| object["metadata"][field].as_map());
    object["type"].as_str() == Some("kubernetes.io/service-account-token")
        || keys.flat_map(|map| map.keys()).any(|key| asks(key))
}
