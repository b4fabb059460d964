//! The APIs that charts see as served, in `.Capabilities.APIVersions`.
//!
//! The set only grows, and a release never sees its own templated CRDs. Otherwise a chart that
//! renders a CRD only while it is missing would never settle.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use careen_helm::ApiQuestions;
use careen_kube::apis::{is_built_in, served_by};
use careen_kube::is_crd;
use careen_yaml::{Text, Value};

use crate::sources::Groups;
use crate::{Capabilities, Key, Output, Settings};

/// The APIs that charts see as served.
pub struct Served {
    follows_repository: bool,
    /// Each API, with the release whose templates are alone in defining it, if that is so.
    known: BTreeMap<Text, Option<Key>>,
    /// In the order that charts see.
    all: Arc<[Text]>,
    /// The releases that are named in `known`.
    definers: BTreeSet<Key>,
    /// The custom kinds that have no namespace, each as `KIND.GROUP`.
    cluster_wide: Arc<BTreeSet<Text>>,
}

/// What one render sees of the cluster's APIs.
#[derive(Clone, Default)]
pub struct SeenApis {
    /// Those that are served.
    pub names: Arc<[Text]>,
    pub(crate) cluster_wide: Arc<BTreeSet<Text>>,
}

/// Tells a render which custom kinds have no namespace, and notes what it asks.
#[derive(Clone, Default)]
pub struct ScopeQuestions {
    cluster_wide: Arc<BTreeSet<Text>>,
    /// The kinds that it was told are not among those.
    denied: BTreeSet<Text>,
    confirmed: BTreeSet<Text>,
}

impl ScopeQuestions {
    pub(crate) fn new(cluster_wide: Arc<BTreeSet<Text>>) -> Self {
        Self { cluster_wide, ..Self::default() }
    }

    /// Whether a CRD that has been rendered or supplied says that a kind has no namespace.
    pub fn is_cluster_wide(&mut self, group: &str, kind: &str) -> bool {
        let name = Text::from(format!("{kind}.{group}"));
        let answer = self.cluster_wide.contains(&name);
        if answer {
            self.confirmed.insert(name);
        } else {
            self.denied.insert(name);
        }
        answer
    }

    /// Adds the groups in which a CRD that is not rendered yet could change one of the answers.
    pub(crate) fn add_groups_in_doubt(&self, groups: &mut Groups) {
        for name in &self.denied {
            groups.add(name.split_once('.').map_or("", |(_, group)| group));
        }
    }
}

impl Served {
    /// What is served before anything of the repository is known.
    pub fn new(settings: &Settings) -> Self {
        let mut all = Vec::new();
        match settings.capabilities {
            Capabilities::Helm => {
                let helm = settings.helm_version.clone().unwrap_or_default();
                all.extend_from_slice(&careen_helm::Capabilities::of(&helm).api_versions);
            }
            Capabilities::Repo => {
                for (version, kind) in served_by(settings.kube_version.minor()) {
                    all.extend(names(version, kind));
                }
            }
        }
        all.extend(settings.api_versions.iter().cloned());
        let known: BTreeMap<_, _> = all.iter().map(|api| (api.clone(), None)).collect();
        let follows_repository = settings.capabilities == Capabilities::Repo;
        Self {
            follows_repository,
            all: if follows_repository { known.keys().cloned().collect() } else { all.into() },
            known,
            definers: BTreeSet::new(),
            cluster_wide: Arc::new(settings.supplied.iter().filter_map(cluster_wide_kind).collect()),
        }
    }

    /// Adds what these producers define or use.
    pub(crate) fn learn<'o>(&mut self, outputs: impl Iterator<Item = (&'o Key, &'o Output)>) {
        for (producer, output) in outputs {
            for kind in output.objects.iter().filter_map(|object| cluster_wide_kind(&object.value)) {
                if !self.cluster_wide.contains(&kind) {
                    Arc::make_mut(&mut self.cluster_wide).insert(kind);
                }
            }
            if !self.follows_repository {
                continue;
            }
            let is_release = output.chart.is_some();
            let only_from = if is_release { Some(producer) } else { None };
            for api in &output.installed_first {
                self.add(api.clone(), None);
            }
            for object in output.objects.iter().map(|object| &object.value) {
                for api in defined_by(object) {
                    self.add(api, only_from);
                }
                // What is written out must be served. A chart may only be guessing.
                if !is_release
                    && let Some(version) = object["apiVersion"].as_str()
                    && let Some(kind) = object["kind"].as_str()
                    && !is_built_in(version)
                {
                    for api in names(version, kind) {
                        self.add(api, None);
                    }
                }
            }
        }
        self.definers = self.known.values().flatten().cloned().collect();
        if self.follows_repository && self.all.len() != self.known.len() {
            self.all = self.known.keys().cloned().collect();
        }
    }

    fn add(&mut self, api: Text, only_from: Option<&Key>) {
        let known = self.known.entry(api).or_insert_with(|| only_from.cloned());
        if known.as_ref() != only_from {
            *known = None;
        }
    }

    fn has(&self, api: &str, release: &Key) -> bool {
        self.known.get(api).is_some_and(|only_from| only_from.as_ref() != Some(release))
    }

    /// What `producer` sees.
    pub fn seen_by(&self, producer: &Key) -> SeenApis {
        SeenApis { names: self.list_for(producer), cluster_wide: Arc::clone(&self.cluster_wide) }
    }

    /// Whether a render would be told the same of scopes now.
    pub(crate) fn has_scopes_alike(&self, questions: &ScopeQuestions) -> bool {
        questions.confirmed.is_subset(&self.cluster_wide) && questions.denied.is_disjoint(&self.cluster_wide)
    }

    /// Whether the two have the same APIs, whatever they know of scopes.
    pub(crate) fn has_same_apis(&self, other: &Self) -> bool {
        self.known == other.known
    }

    /// The list that `release` sees, which lacks what only its own templates define.
    fn list_for(&self, release: &Key) -> Arc<[Text]> {
        if !self.definers.contains(release) {
            return Arc::clone(&self.all);
        }
        self.all.iter().filter(|api| self.has(api, release)).cloned().collect()
    }

    /// Whether `release` would get the answers that it got from the list `then`.
    pub(crate) fn answers_alike(&self, release: &Key, questions: &ApiQuestions, then: &Arc<[Text]>) -> bool {
        questions.asked.iter().all(|(api, answer)| self.has(api, release) == *answer)
            && (!questions.listed || self.list_for(release) == *then)
    }

    /// The groups in which a CRD that is not rendered yet could change one of these answers.
    pub(crate) fn groups_in_doubt(&self, questions: &ApiQuestions) -> Groups {
        let mut groups = Groups::default();
        if !self.follows_repository {
            return groups;
        }
        if questions.listed {
            groups.add_all();
        }
        for (api, has) in &questions.asked {
            if !has && !is_built_in(api) {
                groups.add(api.split('/').next().unwrap_or(api));
            }
        }
        groups
    }
}

/// The kind that `object` defines, as `KIND.GROUP`, if it is the CRD of one that has no namespace.
fn cluster_wide_kind(object: &Value) -> Option<Text> {
    let spec = &object["spec"];
    if !is_crd(object) || spec["scope"].as_str() != Some("Cluster") {
        return None;
    }
    Some(format!("{}.{}", spec["names"]["kind"].as_str()?, spec["group"].as_str()?).into())
}

/// The two names of a kind's API. Helm lists a group and version, and then again with each kind.
fn names(version: &str, kind: &str) -> [Text; 2] {
    [version.into(), format!("{version}/{kind}").into()]
}

/// The APIs that a CustomResourceDefinition or an APIService adds.
pub(crate) fn defined_by(object: &Value) -> Vec<Text> {
    let spec = &object["spec"];
    let in_group = |version: &Value| Some(format!("{}/{}", spec["group"].as_str()?, version.as_str()?));
    if object["kind"].as_str() == Some("APIService") {
        return in_group(&spec["version"]).map(Text::from).into_iter().collect();
    }
    let mut apis = Vec::new();
    if let Some(kind) = spec["names"]["kind"].as_str()
        && is_crd(object)
    {
        for version in spec["versions"].as_list().unwrap_or_default() {
            if version["served"].as_bool() != Some(false)
                && let Some(version) = in_group(&version["name"])
            {
                apis.extend(names(&version, kind));
            }
        }
    }
    apis
}
