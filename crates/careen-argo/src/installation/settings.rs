//! The settings of argocd-cm and argocd-cmd-params-cm that change what is rendered or synced.

use std::collections::BTreeMap;
use std::sync::Arc;

use careen_cluster::objects::{Data, text_of};
use careen_cluster::{Key, Resource, ResourceKind, Resources};
use careen_kustomize::LoadRestriction;
use careen_yaml::{Dialect, Text, Value};

use super::ArgoVersion;
use crate::spec::{items_of, texts_of};
use crate::{kind, patterns};

/// The settings of one installation.
#[derive(Debug, PartialEq)]
pub(crate) struct ArgoSettings {
    /// Whether the repository has any. Otherwise these are the defaults.
    pub is_stated: bool,
    pub tracking: Tracking,
    /// The kinds that it leaves out.
    exclusions: Value,
    /// The kinds to which it keeps, in the clusters that these name.
    inclusions: Value,
    /// Whether kustomize may run Helm.
    pub enables_helm_in_kustomize: bool,
    pub load_restriction: LoadRestriction,
    /// The names that `kustomize.version` may have.
    pub kustomize_versions: Vec<String>,
    pub enables_helm: bool,
    pub enables_kustomize: bool,
    pub enables_jsonnet: bool,
    /// The schemes that the URL of a file of values may have.
    pub values_file_schemes: Vec<String>,
    /// The most that the files of one directory source may hold.
    pub max_directory_bytes: usize,
    pub has_local_cluster: bool,
    pub global_projects: Value,
    /// Where else Applications are followed.
    pub application_namespaces: Vec<String>,
    /// Where else ApplicationSets are followed.
    pub set_namespaces: Vec<String>,
    /// Whether `*` stops at a slash in the patterns of a generator of files.
    pub has_new_file_globbing: bool,
    pub sees_hidden_folders: bool,
    pub enables_progressive_syncs: bool,
    /// What the ApplicationSet controller may do to Applications, or empty if each set decides.
    pub set_policy: String,
    /// The fields that no diff compares, by `GROUP_KIND`, `KIND` or `all`.
    pub ignored_differences: BTreeMap<String, Value>,
}

/// How objects are marked as an Application's.
#[derive(Debug, PartialEq)]
pub(crate) struct Tracking {
    pub by_annotation: bool,
    /// The name of the label, if one is set.
    pub label: Option<Text>,
    pub installation_id: Text,
}

/// The text of both ConfigMaps, whose keys do not overlap.
#[derive(Default)]
struct Entries(BTreeMap<String, String>);

impl ArgoSettings {
    /// The settings that `resources` hold for an installation in `home`.
    pub(crate) fn read(resources: &dyn Resources, home: &str, version: ArgoVersion) -> Self {
        let mut entries = Entries::default();
        for name in ["argocd-cm", "argocd-cmd-params-cm"] {
            if let Some(config_map) = resources.get(&Key::new(ResourceKind::CONFIG_MAP, home, name)) {
                entries.add_config_map(&config_map);
            }
        }
        for instance in resources.list(kind::OPERATOR_INSTANCE, home) {
            entries.add_operator_instance(&instance);
        }

        let build_options = entries.text("kustomize.buildOptions").to_ascii_lowercase();
        let words = Vec::from_iter(build_options.split([' ', '\t', '\n', '=']));
        let is_unrestricted = words.contains(&"loadrestrictionsnone") || words.contains(&"none");
        let mut kustomize_versions = Vec::from_iter(entries.under("kustomize.path.").into_keys());
        kustomize_versions.extend(entries.under("kustomize.version.").into_keys());
        let mut values_file_schemes = entries.list("helm.valuesFileSchemes");
        if values_file_schemes.is_empty() {
            values_file_schemes = vec!["https".to_owned(), "http".to_owned()];
        }
        let max_size =
            careen_server::Quantity::parse(entries.text("reposerver.max.combined.directory.manifests.size"));
        let mut ignored_differences = BTreeMap::new();
        for (kind, text) in entries.under("resource.customizations.ignoreDifferences.") {
            ignored_differences.insert(kind, document(text));
        }
        let may_override = entries.is_on("applicationsetcontroller.enable.policy.override");

        Self {
            is_stated: !entries.0.is_empty(),
            tracking: entries.tracking(version),
            exclusions: document(entries.text("resource.exclusions")),
            inclusions: document(entries.text("resource.inclusions")),
            enables_helm_in_kustomize: words.contains(&"--enable-helm"),
            load_restriction: if is_unrestricted { LoadRestriction::None } else { LoadRestriction::RootOnly },
            kustomize_versions,
            enables_helm: !entries.is_off("helm.enable"),
            enables_kustomize: !entries.is_off("kustomize.enable"),
            enables_jsonnet: !entries.is_off("jsonnet.enable"),
            values_file_schemes,
            max_directory_bytes: max_size.map_or(10_000_000, |size| size.as_f64() as usize),
            has_local_cluster: !entries.is_off("cluster.inClusterEnabled"),
            global_projects: document(entries.text("globalProjects")),
            application_namespaces: entries.list("application.namespaces"),
            set_namespaces: entries.list("applicationsetcontroller.namespaces"),
            has_new_file_globbing: entries.is_on("applicationsetcontroller.enable.new.git.file.globbing"),
            sees_hidden_folders: entries.is_on("reposerver.include.hidden.directories"),
            enables_progressive_syncs: entries.is_on("applicationsetcontroller.enable.progressive.syncs"),
            set_policy: if may_override { "" } else { entries.text("applicationsetcontroller.policy") }
                .to_owned(),
            ignored_differences,
        }
    }

    /// Whether objects of a kind are left out in the cluster at `server`.
    pub(crate) fn excludes(&self, group: &str, kind: &str, server: &str) -> bool {
        let is_always_excluded = matches!(
            (group, kind),
            ("events.k8s.io" | "metrics.k8s.io", _) | ("", "Event") | ("coordination.k8s.io", "Lease")
        );
        let lists = |list: &Value, matches: &dyn Fn(&str) -> bool| {
            items_of(list).is_empty() || texts_of(list).any(matches)
        };
        let is_for_cluster =
            |rule: &Value| lists(&rule["clusters"], &|pattern| patterns::matches(pattern, server));
        let selects = |rule: &Value| {
            lists(&rule["kinds"], &|listed| listed == "*" || listed == kind)
                && lists(&rule["apiGroups"], &|pattern| patterns::matches(pattern, group))
                && is_for_cluster(rule)
        };
        if is_always_excluded || items_of(&self.exclusions).iter().any(selects) {
            return true;
        }
        let inclusions = items_of(&self.inclusions);
        inclusions.iter().any(is_for_cluster) && !inclusions.iter().any(selects)
    }
}

impl Entries {
    fn add_config_map(&mut self, config_map: &Arc<Resource>) {
        if let Data::Known(data) = &config_map.data {
            for (key, value) in data {
                self.set(key, value);
            }
        }
    }

    /// Adds what the operator writes into the ConfigMaps for its `ArgoCD` object.
    fn add_operator_instance(&mut self, instance: &Resource) {
        let spec = &instance.value["spec"];
        for (field, key) in [
            ("applicationInstanceLabelKey", "application.instanceLabelKey"),
            ("resourceTrackingMethod", "application.resourceTrackingMethod"),
            ("installationID", "installationID"),
            ("kustomizeBuildOptions", "kustomize.buildOptions"),
            ("resourceExclusions", "resource.exclusions"),
            ("resourceInclusions", "resource.inclusions"),
        ] {
            self.set(key, &spec[field]);
        }
        for (list, key) in [
            (&spec["sourceNamespaces"], "application.namespaces"),
            (&spec["applicationSet"]["sourceNamespaces"], "applicationsetcontroller.namespaces"),
        ] {
            self.set(key, &Vec::from_iter(texts_of(list)).join(",").into());
        }
        for map in [&spec["extraConfig"], &spec["cmdParams"]] {
            for (key, value) in map.as_map().into_iter().flatten() {
                self.set(key, value);
            }
        }
    }

    fn set(&mut self, key: &str, value: &Value) {
        let text = text_of(value);
        if !text.is_empty() {
            self.0.insert(key.to_owned(), text.into());
        }
    }

    fn text(&self, key: &str) -> &str {
        self.0.get(key).map_or("", String::as_str)
    }

    fn is_on(&self, key: &str) -> bool {
        self.text(key).eq_ignore_ascii_case("true")
    }

    fn is_off(&self, key: &str) -> bool {
        self.text(key).eq_ignore_ascii_case("false")
    }

    /// The items between commas.
    fn list(&self, key: &str) -> Vec<String> {
        let items = self.text(key).split(',').map(str::trim);
        items.filter(|item| !item.is_empty()).map(str::to_owned).collect()
    }

    /// The entries whose keys start with `prefix`, by the rest of the key.
    fn under(&self, prefix: &str) -> BTreeMap<String, &str> {
        let mut found = BTreeMap::new();
        for (key, text) in &self.0 {
            if let Some(rest) = key.strip_prefix(prefix) {
                found.insert(rest.to_owned(), text.as_str());
            }
        }
        found
    }

    fn tracking(&self, version: ArgoVersion) -> Tracking {
        let method = match self.text("application.resourceTrackingMethod") {
            "" if !version.is_at_least(3, 0) => "label",
            method => method,
        };
        let label = match self.text("application.instanceLabelKey") {
            "" => "app.kubernetes.io/instance",
            label => label,
        };
        Tracking {
            by_annotation: method != "label",
            label: if matches!(method, "label" | "annotation+label") { Some(label.into()) } else { None },
            installation_id: self.text("installationID").into(),
        }
    }
}

/// A setting that is written as YAML. One that does not parse sets nothing.
fn document(text: &str) -> Value {
    careen_yaml::read(text, Dialect::Kubernetes).unwrap_or_default()
}
