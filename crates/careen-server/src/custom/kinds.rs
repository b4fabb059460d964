//! The kinds that a cluster has besides the built-in ones.

use std::sync::Arc;

use careen_kube::spelling::nearest;
use careen_kube::{Identity, is_crd};
use careen_yaml::{Text, Value};
use foldhash::{HashMap, HashSet};

use crate::Schemas;

/// The kinds of a program that is taken to be installed, although no CRD of it has been seen.
pub trait Catalog: Send + Sync {
    /// Whether the program may have kinds in `group`. The other methods are asked only of such a group.
    fn covers(&self, group: &str) -> bool;

    /// The program that `group` belongs to, as a message names it: `Flux 2.9`.
    fn name(&self, group: &str) -> String;

    /// All kinds of `group`, or none if other programs have kinds there too.
    fn kinds(&self, group: &str) -> Vec<&str>;

    /// The `spec` of the kind's CRD.
    fn definition(&self, group: &str, kind: &str) -> Option<&Value>;

    /// Whether the cluster runs a later release than these definitions, and so may have more fields.
    fn is_outdated(&self) -> bool;
}

#[derive(Clone, Default)]
pub(crate) struct CustomKinds {
    /// The `spec` of each CRD, by kind. Two groups may have kinds of one name.
    specs: HashMap<Text, Vec<Value>>,
    /// The kind that each CRD defines, by the CRD's name.
    kinds: HashMap<Text, Text>,
    /// Each `group/version` that an APIService hands to another server.
    aggregated: HashSet<String>,
    /// Oldest first.
    catalogs: Vec<Arc<dyn Catalog>>,
}

pub(crate) struct Definition<'k> {
    pub spec: &'k Value,
    /// Where it comes from, unless that is a CRD.
    pub catalog: Option<&'k dyn Catalog>,
}

impl Schemas {
    /// Takes the kinds of `catalog` as installed, in place of an earlier catalog's in the same groups.
    /// A CRD wins over them.
    pub fn assume(&mut self, catalog: Arc<dyn Catalog>) {
        self.custom.catalogs.push(catalog);
    }

    /// Learns what `object` adds to the API, if it is a CRD or an APIService. It replaces one of its name.
    pub fn define(&mut self, object: &Value) {
        self.forget(object);
        let (custom, spec) = (&mut self.custom, &object["spec"]);
        if let (true, Some(kind)) = (is_crd(object), spec["names"]["kind"].as_str()) {
            let known = custom.specs.entry(kind.into()).or_default();
            known.retain(|known| known["group"] != spec["group"]);
            known.push(spec.clone());
            custom.kinds.extend(object["metadata"]["name"].as_str().map(|name| (name.into(), kind.into())));
        }
        custom.aggregated.extend(aggregated_api(object));
    }

    /// Forgets what the CRD or APIService `object` added.
    pub fn forget(&mut self, object: &Value) {
        let (custom, spec) = (&mut self.custom, &object["spec"]);
        if is_crd(object) {
            let earlier = custom.kinds.remove(Identity::of(object).name);
            let kind = earlier.as_deref().or(spec["names"]["kind"].as_str());
            if let Some(known) = kind.and_then(|kind| custom.specs.get_mut(kind)) {
                known.retain(|known| known["group"] != spec["group"]);
            }
        } else if let Some(api) = aggregated_api(object) {
            custom.aggregated.remove(&api);
        }
    }

    /// The name of a kind in URLs, roles and policies: `deployments`.
    pub(crate) fn resource_of(&self, object: Identity<'_>) -> String {
        let definition = self.custom.definition(object.group, object.kind);
        if let Some(plural) = definition.and_then(|found| found.spec["names"]["plural"].as_str()) {
            return plural.to_owned();
        }
        // All built-in kinds follow English, and so do nearly all others.
        let singular = object.kind.to_lowercase();
        match singular.strip_suffix('y') {
            Some(stem) if !stem.ends_with(['a', 'e', 'o']) => format!("{stem}ies"),
            _ if singular == "endpoints" => singular,
            _ if ["s", "x", "ch", "sh"].iter().any(|end| singular.ends_with(end)) => singular + "es",
            _ => singular + "s",
        }
    }
}

fn aggregated_api(object: &Value) -> Option<String> {
    let spec = &object["spec"];
    if !Identity::of(object).is("apiregistration.k8s.io", "APIService") || spec["service"].is_null() {
        return None;
    }
    Some(format!("{}/{}", spec["group"].as_str()?, spec["version"].as_str()?))
}

impl CustomKinds {
    fn catalog_of(&self, group: &str) -> Option<&dyn Catalog> {
        self.catalogs.iter().rev().map(Arc::as_ref).find(|catalog| catalog.covers(group))
    }

    pub(crate) fn definition(&self, group: &str, kind: &str) -> Option<Definition<'_>> {
        let mut known = self.specs.get(kind).into_iter().flatten();
        if let Some(spec) = known.find(|spec| spec["group"].as_str() == Some(group)) {
            return Some(Definition { spec, catalog: None });
        }
        let catalog = self.catalog_of(group)?;
        Some(Definition { spec: catalog.definition(group, kind)?, catalog: Some(catalog) })
    }

    pub(crate) fn is_namespaced(&self, api_version: &str, kind: &str) -> Option<bool> {
        Some(self.definition(group_in(api_version), kind)?.spec["scope"].as_str() != Some("Cluster"))
    }

    /// Whether the kind is defined, or belongs to another server, or is certain not to exist.
    pub(crate) fn knows(&self, api_version: &str, kind: &str) -> bool {
        let group = group_in(api_version);
        self.definition(group, kind).is_some()
            || self.aggregated.contains(api_version)
            || self.why_absent(group, kind).is_some()
    }

    /// What to say of a kind without a definition, if the catalog has all kinds of its group.
    pub(super) fn why_absent(&self, group: &str, kind: &str) -> Option<String> {
        let catalog = self.catalog_of(group)?;
        let kinds = catalog.kinds(group);
        let in_other_case = kinds.iter().copied().find(|known| known.eq_ignore_ascii_case(kind));
        let meant = in_other_case.or_else(|| nearest(kind, kinds.iter().copied()));
        if kinds.is_empty() || (catalog.is_outdated() && meant.is_none()) {
            return None;
        }
        let hint = meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
        Some(format!("{} has no kind {kind} in {group}{hint}", catalog.name(group)))
    }
}

fn group_in(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}
