//! An AppProject: which sources, destinations and kinds its Applications may use.

use careen_cluster::front_end::Planner;
use careen_cluster::{Key, PlanError};
use careen_kube::Identity;
use careen_yaml::{Text, Value};

use super::{Installation, KnownCluster};
use crate::spec::{items_of, text_at, texts_of};
use crate::{kind, patterns};

/// The lists that a global project adds to those of each project that it selects.
const INHERITED: [&str; 7] = [
    "syncWindows",
    "sourceRepos",
    "destinations",
    "clusterResourceWhitelist",
    "clusterResourceBlacklist",
    "namespaceResourceWhitelist",
    "namespaceResourceBlacklist",
];

/// The rules of one project.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Project {
    pub name: Text,
    /// Its spec, with what global projects add. `None` allows everything.
    spec: Option<Value>,
}

impl Project {
    /// The project that allows everything, as `default` does until it is edited.
    pub(crate) fn permissive(name: &Text) -> Self {
        Self { name: name.clone(), spec: None }
    }

    /// The project called `name`. Argo CD makes `default` if it is absent.
    pub(crate) fn find(
        name: &Text,
        argo: &Installation,
        planner: &mut Planner<'_>,
    ) -> Result<Self, PlanError> {
        let key = Key::new(kind::APP_PROJECT, argo.home.clone(), name.clone());
        if name == "default" && planner.find(&key).is_none() {
            return Ok(Self::permissive(name));
        }
        let project = planner.require(&key)?;
        let mut spec = project.value["spec"].clone();
        for entry in items_of(&argo.settings.global_projects) {
            let labels = &project.value["metadata"]["labels"];
            let is_selected =
                careen_server::selects(&entry["labelSelector"], |label| &labels[label]) == Some(true);
            let global_name = text_at(entry, "projectName");
            if is_selected
                && global_name != name
                && let Some(global) = planner.find(&key.sibling(kind::APP_PROJECT, global_name))
            {
                inherit(&mut spec, &global.value["spec"]);
            }
        }
        Ok(Self { name: name.clone(), spec: Some(spec) })
    }

    /// Whether an Application outside Argo CD's own namespace may be of this project.
    pub(crate) fn permits_application_in(&self, namespace: &str) -> bool {
        let Some(spec) = &self.spec else { return false };
        patterns::matches_namespace(texts_of(&spec["sourceNamespaces"]), namespace)
    }

    /// Whether a sync window may apply to the Application called `name`, which syncs to `namespace` of `cluster`.
    pub(crate) fn has_sync_window_for(&self, name: &str, cluster: &KnownCluster, namespace: &str) -> bool {
        let Some(spec) = &self.spec else { return false };
        let own = [
            ("applications", name),
            ("namespaces", namespace),
            ("clusters", &cluster.name),
            ("clusters", &cluster.server),
        ];
        for window in items_of(&spec["syncWindows"]) {
            for (field, text) in own {
                if texts_of(&window[field]).any(|pattern| patterns::matches(pattern, text)) {
                    return true;
                }
            }
        }
        false
    }

    /// Whether a source may have this `url`.
    pub(crate) fn permits_source(&self, url: &str) -> bool {
        let Some(spec) = &self.spec else { return true };
        let url = normalized_url(url);
        let mut is_allowed = false;
        for pattern in texts_of(&spec["sourceRepos"]) {
            let (is_denial, pattern) =
                pattern.strip_prefix('!').map_or((false, pattern), |rest| (true, rest));
            let matches = pattern == "*" || patterns::matches_path(&normalized_url(pattern), &url);
            if is_denial && matches {
                return false;
            }
            // A denial allows all that it does not match.
            is_allowed |= is_denial || matches;
        }
        is_allowed
    }

    /// Whether objects may go to `namespace` of `cluster`.
    pub(crate) fn permits_destination(&self, cluster: &KnownCluster, namespace: &str) -> bool {
        let Some(spec) = &self.spec else { return true };
        // Of a cluster that is only assumed, one of the name and the URL is not known.
        let is_partly_known = !cluster.has_secret && (cluster.name.is_empty() || cluster.server.is_empty());
        if is_partly_known {
            return true;
        }
        if spec["permitOnlyProjectScopedClusters"].as_bool() == Some(true) && cluster.project != self.name {
            return false;
        }
        let mut is_allowed = false;
        for entry in items_of(&spec["destinations"]) {
            let by_name = Verdict::of(text_at(entry, "name"), &cluster.name);
            let by_server = Verdict::of(text_at(entry, "server"), &cluster.server);
            let by_namespace = Verdict::of(text_at(entry, "namespace"), namespace);
            if (by_name == Verdict::Fits || by_server == Verdict::Fits) && by_namespace == Verdict::Fits {
                is_allowed = true;
                continue;
            }
            let denies_cluster = by_name == Verdict::Denied || by_server == Verdict::Denied;
            let denies_namespace = by_namespace == Verdict::Denied && by_server == Verdict::Fits;
            if (denies_cluster && by_namespace == Verdict::Fits) || denies_namespace {
                return false;
            }
        }
        is_allowed
    }

    /// Why `object` may not be synced to `cluster`, if it may not. It has a namespace if its kind is namespaced.
    pub(crate) fn refusal_of(
        &self,
        object: Identity<'_>,
        is_namespaced: bool,
        cluster: &KnownCluster,
    ) -> Option<String> {
        let spec = self.spec.as_ref()?;
        let (allowed, denied) = if is_namespaced {
            (&spec["namespaceResourceWhitelist"], &spec["namespaceResourceBlacklist"])
        } else {
            (&spec["clusterResourceWhitelist"], &spec["clusterResourceBlacklist"])
        };
        let lists = |list: &Value| items_of(list).iter().any(|entry| selects(entry, object));
        let is_allowed = lists(allowed) || (is_namespaced && items_of(allowed).is_empty());
        let name = &self.name;
        if !is_allowed || lists(denied) {
            return Some(format!(
                "resource {}:{} is not permitted in project {name}",
                object.group, object.kind
            ));
        }
        if is_namespaced
            && !object.namespace.is_empty()
            && !self.permits_destination(cluster, object.namespace)
        {
            return Some(format!("namespace {} is not permitted in project '{name}'", object.namespace));
        }
        None
    }
}

/// What one pattern of a destination says of some text.
#[derive(PartialEq)]
enum Verdict {
    /// It matches, or it starts with `!` and the rest does not.
    Fits,
    /// It starts with `!`, and the rest matches.
    Denied,
    Differs,
}

impl Verdict {
    fn of(pattern: &str, text: &str) -> Self {
        match pattern.strip_prefix('!') {
            Some(denied) if patterns::matches(denied, text) => Self::Denied,
            Some(_) => Self::Fits,
            None if patterns::matches(pattern, text) => Self::Fits,
            None => Self::Differs,
        }
    }
}

/// Whether an entry of a list of kinds is about `object`.
fn selects(entry: &Value, object: Identity<'_>) -> bool {
    let name = text_at(entry, "name");
    patterns::matches(text_at(entry, "kind"), object.kind)
        && patterns::matches(text_at(entry, "group"), object.group)
        && (name.is_empty() || patterns::matches(name, object.name))
}

fn inherit(spec: &mut Value, global: &Value) {
    for field in INHERITED {
        let joined: Value = items_of(&spec[field]).iter().chain(items_of(&global[field])).cloned().collect();
        spec.make_map().insert(field, joined);
    }
}

/// A git URL in the form in which projects compare them. HTTPS and SSH spellings stay apart.
fn normalized_url(url: &str) -> String {
    let url = url.trim().to_lowercase();
    let url = url.strip_suffix(".git").unwrap_or(&url);
    match url.strip_prefix("ssh://") {
        Some(rest) => rest.to_owned(),
        None if !url.contains("://") && url.contains('@') => url.replacen(':', "/", 1),
        None => url.to_owned(),
    }
}
