//! What `diff` and `test` predict for small repositories.
//!
//! The expected fates follow rules that were recorded from the controllers of Flux 2.9 on Kubernetes 1.34.

#![allow(clippy::unwrap_used)]

mod failures;
mod first_installs;
mod kustomizations;
mod releases;

use std::collections::BTreeMap;
use std::sync::Arc;

use careen_cluster::{Repository, Selection, Settings, State};
use careen_files::Memory;
use careen_flux::Renderer;
use careen_review::check::{self, Levels};
use careen_review::diff::{Diff, Noise, Options};

/// A repository whose entry folder is `cluster`.
#[derive(Clone)]
struct Fleet {
    files: BTreeMap<String, String>,
    is_self_contained: bool,
}

const SOURCE: &str = "sourceRef: {kind: GitRepository, name: flux-system}";

impl Fleet {
    /// It has the namespace `shop`, and the Kustomization `app`, which prunes and has `objects`.
    fn with_app(objects: &str) -> Self {
        Self { files: BTreeMap::new(), is_self_contained: false }
            .with("cluster/shop.yaml", &namespace("shop"))
            .with_sync("app", "prune: true", objects)
    }

    fn with(&self, path: &str, text: &str) -> Self {
        let mut fleet = self.clone();
        fleet.files.insert(path.to_owned(), text.to_owned());
        fleet
    }

    fn without(&self, path: &str) -> Self {
        let mut fleet = self.clone();
        fleet.files.remove(path).unwrap();
        fleet
    }

    /// With the Kustomization `name`, and `objects` in the folder of that name.
    fn with_sync(&self, name: &str, spec: &str, objects: &str) -> Self {
        self.with(&format!("cluster/{name}.yaml"), &sync(name, spec))
            .with(&format!("{name}/all.yaml"), objects)
    }

    /// With `old` replaced by `new` in the file at `path`.
    #[track_caller]
    fn edited(&self, path: &str, old: &str, new: &str) -> Self {
        assert!(self.files[path].contains(old), "{path} has no `{old}`");
        self.with(path, &self.files[path].replace(old, new))
    }

    fn self_contained(&self) -> Self {
        Self { is_self_contained: true, ..self.clone() }
    }

    fn repository(&self) -> Repository {
        let files: Memory = self.files.iter().map(|(path, text)| (path, text.as_str())).collect();
        Repository::new(Arc::new(files))
    }

    fn renderer(&self) -> Renderer {
        Renderer::new(Settings { self_contained: self.is_self_contained, ..Settings::default() }).unwrap()
    }

    fn diff_to(&self, after: &Self) -> Diff {
        let (renderer, old, new) = (self.renderer(), self.repository(), after.repository());
        let state = |repository| Some(State { repository, entry: "cluster" });
        let comparison = renderer.compare(state(&old), state(&new), &Selection::default());
        let noise =
            Noise { attributes: Noise::DEFAULT_ATTRIBUTES.map(String::from).to_vec(), fields: Vec::new() };
        Diff::of(
            &comparison,
            Options {
                noise: &noise,
                shows_kind: &|_| true,
                holds_data: &[],
                secrets: Some(renderer.secrets()),
            },
        )
    }

    /// Checks the plan for the change to `after`: a line for each hazard, failure and change, in that order.
    /// An expected line may end in `...`.
    #[track_caller]
    fn assert_plan(&self, after: &Self, expected: &[&str]) {
        let diff = self.diff_to(after);
        let mut lines = Vec::new();
        for hazard in &diff.hazards {
            lines.push(format!("hazard {} {}", hazard.kind.code(), hazard.subject));
        }
        for failure in &diff.failures {
            let age = if failure.is_new { "new" } else { "old" };
            lines.push(format!(
                "{age} {} {}: {}",
                failure.status_name(),
                failure.parent.key.name,
                failure.message
            ));
        }
        for change in &diff.changes {
            let mut line =
                format!("{} {} {}", change.effect.name(), change.address.id.kind, change.address.id.name);
            if change.restarts {
                line += ", restarts";
            }
            if change.is_race {
                line += ", race";
            }
            if let Some(reason) = &change.reason {
                line += &format!(": {reason}");
            }
            lines.push(line);
        }
        assert_lines(&lines, expected);
    }

    /// Checks the result of `test`: a line for each producer below the root, with its status and the codes of its findings.
    #[track_caller]
    fn assert_verdicts(&self, expected: &[&str]) {
        let (renderer, repository) = (self.renderer(), self.repository());
        let build = renderer.build(&repository, "cluster", &Selection::default());
        let options = check::Options {
            renderer: &renderer,
            repository: &repository,
            cluster: None,
            schemas: &Settings::default().schemas(),
            levels: &Levels::default(),
            describe: &ToString::to_string,
        };
        let mut lines = Vec::new();
        for tested in check::test(&build, options).producers {
            if tested.key.name == "flux-system" && tested.findings.is_empty() {
                continue;
            }
            let mut line = format!("{} {}", tested.verdict.name(), tested.key.name);
            for finding in &tested.findings {
                line += &format!(" [{}]", finding.code.name());
            }
            lines.push(line);
        }
        assert_lines(&lines, expected);
    }
}

#[track_caller]
fn assert_lines(lines: &[String], expected: &[&str]) {
    let fits = |(line, expected): (&String, &&str)| match expected.strip_suffix("...") {
        Some(start) => line.starts_with(start),
        None => line == expected,
    };
    let all_fit = lines.len() == expected.len() && lines.iter().zip(expected).all(fits);
    assert!(all_fit, "got:\n{}\n\nexpected:\n{}", lines.join("\n"), expected.join("\n"));
}

fn sync(name: &str, spec: &str) -> String {
    format!(
        "---\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n\
         metadata: {{name: {name}, namespace: flux-system}}\nspec: {{interval: 5m, path: ./{name}, {SOURCE}, {spec}}}\n"
    )
}

fn namespace(name: &str) -> String {
    format!("---\napiVersion: v1\nkind: Namespace\nmetadata: {{name: {name}}}\n")
}

const SETTINGS: &str = "---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: shop, annotations: {}}
data: {colour: red}
";

const CLAIM: &str = "---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data, namespace: shop, annotations: {}}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
";

const WEB: &str = "---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}, annotations: {checksum/config: first}}
    spec:
      containers:
        - {name: web, image: 'web:1.0', resources: {limits: {cpu: 1000m}}}
";

const DEFINITION: &str = "---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: boats.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Boat, plural: boats}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            hull: {type: string, x-kubernetes-validations: [{rule: self == oldSelf, message: is built once}]}
";

const BOAT: &str = "---
apiVersion: example.com/v1
kind: Boat
metadata: {name: skiff, namespace: shop}
hull: oak
";
