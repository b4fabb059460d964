//! What describes a cluster: the keys for that, and the `[clusters."GLOB"]` tables that set them for some.

use std::path::PathBuf;

use careen_argo::Argo;
use careen_cluster::{Capabilities, ResourceKind, Settings};
use careen_flux::Flux;
use careen_helm::KubeVersion;
use careen_review::check::Pattern;
use careen_yaml::Text;

use super::findings::check_keys;
use super::{Config, ConfigError};

/// One `[clusters."GLOB"]` table.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ClusterTable {
    /// The entry folders that it is for.
    pub pattern: Pattern,
    /// Its values, by their keys, which are among [`Config::CLUSTER_KEYS`].
    pub values: Vec<(String, Vec<String>)>,
}

/// All that is known of one cluster.
#[derive(Clone, Default)]
pub(crate) struct Description {
    pub settings: Settings,
    pub flux: Flux,
    pub argo: Argo,
}

impl Config {
    /// The keys that describe a cluster, and that can differ between the clusters of one run.
    pub const CLUSTER_KEYS: [&str; 10] = [
        "kube-version",
        "api-versions",
        "flux-version",
        "argo-version",
        "argo-plugin",
        "helm-version",
        "capabilities",
        "allow-missing-kinds",
        "self-contained",
        "supply",
    ];

    /// Reads a version of Kubernetes. So far past the newest schemas, it is more likely a typo than a release.
    pub fn kube_version(text: &str) -> Result<KubeVersion, String> {
        const MAX_MINORS_AHEAD: u64 = 3;
        let version = KubeVersion::parse(text).map_err(|error| error.to_string())?;
        let newest = careen_server::newest_release();
        if version.minor() > newest + MAX_MINORS_AHEAD {
            return Err(format!(
                "this is more than {MAX_MINORS_AHEAD} minor versions past Kubernetes 1.{newest}, the newest that careen knows"
            ));
        }
        Ok(version)
    }

    /// The files that it supplies to any cluster.
    pub(crate) fn supplied_files(&self) -> impl Iterator<Item = PathBuf> {
        let values = self.defaults.iter().chain(self.clusters.iter().flat_map(|table| &table.values));
        let files = values.filter(|(key, _)| key == "supply").flat_map(|(_, files)| files);
        files.map(|file| self.folder().join(file))
    }

    /// The tables in the value of `clusters`, in the order in which `text`, the whole file, has them.
    pub(super) fn cluster_tables_in(
        &self,
        value: &toml::Value,
        text: &str,
    ) -> Result<Vec<ClusterTable>, ConfigError> {
        let form = || self.invalid("write `[clusters.\"GLOB\"]` above the settings of some clusters");
        let mut written = Vec::from_iter(value.as_table().ok_or_else(form)?);
        if let Ok(document) = toml::de::DeTable::parse(text)
            && let Some(spanned) = document.get_ref().get("clusters").and_then(|all| all.get_ref().as_table())
        {
            written.sort_by_cached_key(|(glob, _)| {
                spanned.get_key_value(glob.as_str()).map(|(key, _)| key.span().start)
            });
        }
        let mut tables = Vec::new();
        for (glob, table) in written {
            let invalid = |problem: String| self.invalid(format!("[clusters.{glob:?}]: {problem}"));
            let table = table.as_table().ok_or_else(form)?;
            check_keys(table, &Self::CLUSTER_KEYS).map_err(invalid)?;
            let mut values = Vec::new();
            for (key, value) in table {
                let texts = self.flag_texts(key, value)?;
                Description::default()
                    .set(key, &texts)
                    .map_err(|problem| invalid(format!("`{key}`: {problem}")))?;
                values.push((key.clone(), texts));
            }
            let pattern = glob.trim_start_matches("./").trim_end_matches('/').parse().map_err(invalid)?;
            tables.push(ClusterTable { pattern, values });
        }
        Ok(tables)
    }
}

impl Description {
    /// Replaces the value of `key`. Any key but those of a cluster's settings is passed over, and so is `supply`.
    pub(crate) fn set(&mut self, key: &str, values: &[String]) -> Result<(), String> {
        let settings = &mut self.settings;
        let items = values.iter().flat_map(|value| value.split(',')).filter(|item| !item.is_empty());
        let invalid = |value: &str| format!("invalid value '{value}'");
        match (key, values.last().map(String::as_str)) {
            ("api-versions", _) => settings.api_versions = items.map(Text::new).collect(),
            ("argo-plugin", _) => self.argo.plugins = items.map(str::parse).collect::<Result<_, _>>()?,
            ("allow-missing-kinds", _) => {
                settings.allow_missing.clear();
                for kind in items {
                    match kind {
                        "Secret" => settings.allow_missing.push(ResourceKind::SECRET),
                        "ConfigMap" => settings.allow_missing.push(ResourceKind::CONFIG_MAP),
                        "CustomResourceDefinition" => {}
                        other => return Err(invalid(other)),
                    }
                }
            }
            ("kube-version", Some(text)) => settings.kube_version = Config::kube_version(text)?,
            ("flux-version", Some(text)) => {
                self.flux.version = Some(text.parse().map_err(|_| invalid(text))?)
            }
            ("argo-version", Some(text)) => self.argo.version = Some(text.parse()?),
            ("helm-version", Some(text)) => settings.helm_version = Some(text.parse()?),
            ("capabilities", Some("helm")) => settings.capabilities = Capabilities::Helm,
            ("capabilities", Some("repo")) => settings.capabilities = Capabilities::Repo,
            ("capabilities", Some(other)) => return Err(invalid(other)),
            ("self-contained", Some(text)) => {
                settings.self_contained = text.parse().map_err(|_| invalid(text))?
            }
            _ => {}
        }
        Ok(())
    }

    /// The keys whose values are not the defaults.
    pub(crate) fn changed_keys(&self) -> Vec<String> {
        let settings = &self.settings;
        let keys = [
            ("kube-version", settings.kube_version != KubeVersion::default()),
            ("api-versions", !settings.api_versions.is_empty()),
            ("flux-version", self.flux.version.is_some()),
            ("argo-version", self.argo.version.is_some()),
            ("argo-plugin", !self.argo.plugins.is_empty()),
            ("helm-version", settings.helm_version.is_some()),
            ("capabilities", settings.capabilities != Capabilities::default()),
            ("allow-missing-kinds", !settings.allow_missing.is_empty()),
            ("self-contained", settings.self_contained),
        ];
        keys.into_iter().filter(|(_, is_changed)| *is_changed).map(|(key, _)| key.to_owned()).collect()
    }
}
