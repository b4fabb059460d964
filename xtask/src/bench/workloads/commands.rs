//! Every command, on the project's example and on the corpus's largest inputs.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Inputs, Reference, Workload, edit};
use crate::system::commit_all;
use crate::{Result, registry};

const SMALL: &[(&str, &str)] = &[
    ("build", "build all"),
    ("get", "get hr"),
    ("test", "test all"),
    ("diff", "diff all --base HEAD"),
    ("explain", "explain Deployment/web .spec.template.spec.containers[0].image"),
];

const LARGE: &[(&str, &str)] = &[
    ("build", "build all"),
    ("get", "get images"),
    ("test", "test all"),
    ("diff", "diff all --base HEAD"),
    ("explain", "explain Deployment/bazarr .spec.template.spec.containers[0].image"),
    (
        "explain, in the largest chart",
        "explain Deployment/kube-state-metrics .spec.template.spec.containers[0].image",
    ),
];

/// The value that home-ops has in its working tree, and not in its last commit.
pub(in crate::bench) const EDITED_VALUE: &str = "Zone/Edited";

/// A diff to run with `--watch`, and the file that holds [`EDITED_VALUE`].
pub(in crate::bench) struct Watched {
    pub diff: Workload,
    pub file: PathBuf,
}

impl Inputs {
    /// Each repository has one value edited since its last commit.
    pub(in crate::bench) fn of_commands(&self) -> Result<(Vec<Workload>, Watched)> {
        let examples = self.copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples"), "examples")?;
        commit_all(&examples)?;
        edit(&examples.join("apps/staging/values.yaml"), "tag: ", "tag: edited-")?;

        self.copy(&self.corpus.join("flux-real/charts"), "charts")?;
        let home_ops = self.copy(&self.corpus.join("flux-real/home-ops"), "home-ops")?;
        commit_all(&home_ops.join("repo"))?;
        let release = home_ops.join("repo/kubernetes/apps/default/bazarr/app/helmrelease.yaml");
        edit(&release, "TZ: America/New_York", &format!("TZ: {EDITED_VALUE}"))?;

        let one_file = self.scratch.join("one-file");
        std::fs::create_dir_all(one_file.join("templates"))?;
        std::fs::write(one_file.join("Chart.yaml"), "apiVersion: v2\nname: one\nversion: 1.0.0\n")?;
        let template = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\n";
        std::fs::write(one_file.join("templates/map.yaml"), template)?;

        let mut workloads = vec![Workload::new(
            "one-file chart",
            "template",
            &one_file,
            "template r .",
            Some(Reference::Helm),
        )];
        let mut add = |group, name: &str, folder: &Path, line: &str| {
            workloads.push(Workload::new(group, name, folder, line, None));
        };
        for (name, line) in SMALL {
            add("examples", name, &examples, &format!("{line} --path clusters/staging --offline"));
        }
        add("examples", "values", &examples, "values show charts/web -f apps/staging/values.yaml");
        let near = serve_charts(&home_ops, Duration::ZERO)?;
        let far = serve_charts(&home_ops, Duration::from_millis(50))?;
        for (group, flags) in [("home-ops", &near), ("home-ops, 50 ms away", &far)] {
            for (name, line) in LARGE {
                add(group, name, &home_ops, &format!("{line} {flags}"));
            }
        }
        let values = "values show --origins charts/kube-prometheus-stack -f values/kube-prometheus-stack/features.yaml";
        add("kube-prometheus-stack", "values", &self.corpus.join("helm-charts"), values);
        let diff =
            Workload::new("home-ops", "watch", &home_ops, &format!("diff all --base HEAD {near}"), None);
        Ok((workloads, Watched { diff, file: release }))
    }
}

/// Serves the charts of the corpus's `case` from a registry. Gives the flags that send careen there, and set nothing else.
fn serve_charts(case: &Path, delay: Duration) -> Result<String> {
    let own: toml::Table = std::fs::read_to_string(case.join("careen.toml"))?.parse()?;
    let mut config = "[sources]\n".to_owned();
    let mut charts = BTreeMap::new();
    for (url, place) in own["sources"].as_table().ok_or("careen.toml has no sources")? {
        match (url.strip_prefix("oci://"), place.as_str()) {
            (Some(name), Some(folder)) => drop(charts.insert(name.to_owned(), case.join(folder))),
            _ => writeln!(config, "{url:?} = {place}")?,
        }
    }
    let registry = registry::serve(charts.clone(), delay);
    for name in charts.keys() {
        writeln!(config, "\"oci://{name}\" = \"{}/{name}\"", registry.url())?;
    }
    let file = format!("mirrors-{}.toml", delay.as_millis());
    std::fs::write(case.join(&file), config)?;
    Ok(format!("--path repo/kubernetes/flux/cluster --config {file}"))
}
