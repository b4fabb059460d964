//! [`Built::files`]: a file for each object, under a name that no object can choose freely.

use std::collections::BTreeMap;

use careen_yaml::Value;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::{Built, KindFilter};

/// The folder for objects that have no namespace. No namespace can have this name.
const CLUSTER_SCOPED: &str = "_cluster";

/// The longest step of a path. File systems take 255 bytes, and an object's name alone may have 253.
const MAX_STEP_BYTES: usize = 200;

const NOT_IN_A_NAME: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_').remove(b'@');

/// One file of [`Built::files`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ObjectFile {
    /// `CLUSTER/NAMESPACE/KIND-NAME.yaml`. It always has these three steps, and none starts with a dot.
    pub path: String,
    /// The object as YAML. Several that come to one path are documents of one file.
    pub contents: String,
}

impl Built {
    /// The objects of the kinds that pass, as `careen build --output-dir` writes them, in the order of their paths.
    /// Build with [`Project::build_with_namespaces`](super::Project::build_with_namespaces), or the objects of most
    /// charts have no namespace.
    pub fn files(&self, kinds: &KindFilter) -> Vec<ObjectFile> {
        // Some file systems take two paths that differ in case for one.
        let mut by_path = BTreeMap::<String, (String, Vec<&Value>)>::new();
        for cluster in &self.clusters {
            for output in cluster.build.producers.iter().flat_map(|producer| &producer.output) {
                let mut folder = cluster.title().replace('/', "_");
                if !output.cluster.is_empty() {
                    folder += &format!("@{}", output.cluster.replace('/', "_"));
                }
                for object in output.objects.iter().map(|object| &object.value) {
                    if kinds.shows(object["kind"].as_str().unwrap_or_default()) {
                        let path = path_of(&folder, object);
                        by_path.entry(path.to_ascii_lowercase()).or_insert((path, Vec::new())).1.push(object);
                    }
                }
            }
        }
        let file = |(path, objects): (String, Vec<&Value>)| {
            let mut contents = String::new();
            for object in objects {
                contents.push_str("---\n");
                careen_yaml::write_yaml(&mut contents, object);
            }
            ObjectFile { path, contents }
        };
        self.on_threads(|| Vec::from_iter(by_path.into_values()).into_par_iter().map(file).collect())
    }
}

fn path_of(cluster: &str, object: &Value) -> String {
    let text = |field: &str| object["metadata"][field].as_str().filter(|text| !text.is_empty());
    let kind = object["kind"].as_str().unwrap_or_default();
    let name = text("name").or(text("generateName")).unwrap_or_default();
    let namespace = text("namespace").unwrap_or(CLUSTER_SCOPED);
    format!("{}/{}/{}.yaml", step(cluster), step(namespace), step(&format!("{kind}-{name}")))
}

/// `text`, which is not empty, as one step of a path.
fn step(text: &str) -> String {
    let mut step = utf8_percent_encode(text, NOT_IN_A_NAME).to_string();
    if step.starts_with('.') {
        step.replace_range(..1, "%2E");
    }
    if step.len() > MAX_STEP_BYTES {
        let digest = hex::encode(&Sha256::digest(text)[..8]);
        step.replace_range(MAX_STEP_BYTES - digest.len() - 1.., &format!("-{digest}"));
    }
    step
}
