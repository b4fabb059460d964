//! The distinct objects that careen renders for the cases of a suite.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use careen_yaml::{Dialect, Value, json};

use crate::Result;

/// A suite is a folder with `cases.jsonl`, each line of which has careen's `args` and perhaps a `cwd`.
/// The objects come in the order of the cases, each with the first case that renders it.
pub(super) fn objects(careen: &Path, suites: &[PathBuf]) -> Result<Vec<(Value, String)>> {
    let (careen, mut seen, mut distinct) = (careen.canonicalize()?, HashSet::new(), Vec::new());
    for suite in suites {
        for line in std::fs::read_to_string(suite.join("cases.jsonl"))?.lines() {
            let case = json::read(line.as_bytes(), Dialect::Kubernetes)?;
            let id = case["id"].as_str().unwrap_or_default();
            let arguments =
                Vec::from_iter(case["args"].as_list().unwrap_or_default().iter().flat_map(Value::as_str));
            let everything: &[&str] = match arguments.first() {
                Some(&"template") => &["--include-crds", "--seed=dry-run"],
                Some(&"build") => {
                    &["--skip-crds=false", "--skip-secrets=false", "--output=yaml", "--seed=dry-run"]
                }
                _ => continue,
            };
            let folder = suite.join(case["cwd"].as_str().unwrap_or("."));
            let output =
                Command::new(&careen).current_dir(folder).args(arguments).args(everything).output()?;
            // Most documents recur in case after case, so they are told apart before they are parsed.
            for document in String::from_utf8(output.stdout)?.split("\n---\n") {
                if seen.insert(blake3::hash(document.as_bytes())) {
                    let objects =
                        careen::flux::read_objects(id, format!("{document}\n").as_bytes())?.into_iter();
                    distinct.extend(objects.map(|object| (object.value, id.to_owned())));
                }
            }
        }
    }
    Ok(distinct)
}
