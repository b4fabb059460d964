//! As much of GitHub's runner as a composite action needs. Steps that use other actions are passed over.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use careen_yaml::{Dialect, Map, Value};

use crate::Result;
use crate::system::root;

pub(super) struct Job {
    pub passed: bool,
    pub log: String,
    pub summary: String,
    /// The `NAME=VALUE` lines of every step.
    pub outputs: String,
}

/// `context` answers expressions such as `inputs.path`, and `variables` are the runner's own.
pub(super) fn run(workspace: &Path, context: &[(&str, &str)], variables: &[(&str, &str)]) -> Result<Job> {
    let action = careen_yaml::read(&fs::read_to_string(root().join("action.yml"))?, Dialect::Kubernetes)?;
    let mut context =
        BTreeMap::from_iter(context.iter().map(|(name, text)| (name.to_string(), text.to_string())));
    for (name, input) in action["inputs"].as_map().into_iter().flat_map(Map::iter) {
        let default = expanded(&input["default"], &context);
        context.entry(format!("inputs.{name}")).or_insert(default);
    }

    let given_path = variables.iter().find(|(name, _)| *name == "PATH").map(|(_, path)| path.to_string());
    let machines_path = given_path.map_or_else(|| std::env::var("PATH"), Ok)?;
    let temporary = tempfile::tempdir()?;
    let file = |name: &str| temporary.path().join(name);
    let read = |name: &str| fs::read_to_string(file(name)).unwrap_or_default();
    let (mut passed, mut log, mut outputs) = (true, String::new(), String::new());
    for step in action["runs"]["steps"].as_list().unwrap_or_default() {
        let Some(script) = step["run"].as_str().filter(|_| passed) else { continue };
        if let Some(condition) = step["if"].as_str() {
            let (name, wanted) =
                condition.split_once(" == ").ok_or("a script's `if` must be `NAME == 'TEXT'`")?;
            if context.get(name).map_or("", String::as_str) != wanted.trim_matches('\'') {
                continue;
            }
        }
        if script.contains("${{") {
            return Err(format!("an expression in a script would make text into code: {script}").into());
        }
        let own = step["env"].as_map().into_iter().flat_map(Map::iter);
        let added = read("path");
        let search_path = Vec::from_iter(added.lines().map(str::to_owned).chain([machines_path.clone()]));
        fs::write(file("output"), "")?;
        let ran = Command::new("bash")
            .args(["--noprofile", "--norc", "-eo", "pipefail", "-c", &format!("exec 2>&1\n{script}")])
            .current_dir(workspace)
            .env_clear()
            .envs(variables.iter().copied())
            .envs([
                ("GITHUB_OUTPUT", file("output")),
                ("GITHUB_PATH", file("path")),
                ("GITHUB_STEP_SUMMARY", file("summary")),
            ])
            .envs([
                ("GITHUB_ACTION_PATH", &*root()),
                ("RUNNER_TEMP", temporary.path()),
                ("HOME", temporary.path()),
            ])
            .env("PATH", search_path.join(":"))
            .envs(own.map(|(name, text)| (name.as_str(), expanded(text, &context))))
            .output()?;
        passed = ran.status.success();
        log += &String::from_utf8_lossy(&ran.stdout);
        outputs += &read("output");
        for (name, text) in read("output").lines().filter_map(|line| line.split_once('=')) {
            context.insert(
                format!("steps.{}.outputs.{name}", step["id"].as_str().unwrap_or_default()),
                text.to_owned(),
            );
        }
    }
    Ok(Job { passed, log, summary: read("summary"), outputs })
}

fn expanded(text: &Value, context: &BTreeMap<String, String>) -> String {
    let mut parts = text.as_str().unwrap_or_default().split("${{");
    let start = parts.next().unwrap_or_default().to_owned();
    parts
        .filter_map(|part| part.split_once("}}"))
        .fold(start, |text, (name, rest)| text + context.get(name.trim()).map_or("", String::as_str) + rest)
}
