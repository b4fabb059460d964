//! The kinds of check. Only `recorded` holds the output of a real tool. All others are written by hand.
//!
//! | After `<<<` | The lines below are |
//! |---|---|
//! | `recorded helm ARGS` | What helm printed. `careen ARGS` must print the same bytes |
//! | `recorded flux build kustomization NAME` | What flux printed for `cluster/NAME.yaml`. careen must build the same objects |
//! | `worded` | careen's words for the recorded refusal above. Without this, its message must end as the tool's does |
//! | `prints careen ARGS` | The exact output |
//! | `value careen ARGS` | YAML that is equal to the JSON output |
//! | `objects careen ARGS` | A map from the title of each object that is printed to some of its fields. `<absent>` is no field |
//! | `plan careen ARGS` | A line for each hazard, failure and change of a diff |
//! | `verdicts careen ARGS` | A line for each producer of a test, but those that pass with no finding |
//! | `says careen ARGS` | Phrases of its output and then its warnings, in order. It succeeds |
//! | `fails careen ARGS` | The same, but it exits 1 |
//!
//! A command may start with `NAME=value`, and always runs with `--offline`. A line of a plan or of verdicts may end in `...`.

use std::path::Path;

use careen::yaml::{self, Dialect, Value};
use cases::{Check, REFUSED};

use crate::summaries;

pub(crate) const WORDED: &str = "worded";

type Outcome = Result<(), String>;

struct Ran {
    status: Option<i32>,
    output: String,
    errors: String,
}

impl Ran {
    fn exited(&self, status: i32) -> Outcome {
        if self.status == Some(status) {
            return Ok(());
        }
        Err(format!("exit {:?}, not {status}:\n{}{}", self.status, self.output, self.errors))
    }

    fn json(&self) -> Result<Value, String> {
        read(&self.output).ok().filter(|_| !self.output.is_empty()).ok_or_else(|| self.errors.clone())
    }
}

pub(crate) fn run(check: &Check, wording: Option<&str>, folder: &Path) -> Outcome {
    let expected = check.expected.as_str();
    let with = |flags: &[&str]| careen(&check.words, flags, folder);
    match check.kind.as_str() {
        "recorded" => recorded(check, wording, folder),
        "prints" => {
            let ran = with(&[]);
            ran.exited(0)?;
            same_text(&ran.output, expected)
        }
        "value" => {
            let ran = with(&["-o", "json"]);
            ran.exited(0)?;
            same_text(&yaml::to_yaml(&ran.json()?), &yaml::to_yaml(&read(expected)?))
        }
        "objects" => {
            let ran = with(&["-o", "json"]);
            ran.exited(0)?;
            let expected = read(expected)?;
            let objects = summaries::fields_like(&summaries::by_title(&ran.json()?), &expected);
            same_text(&yaml::to_yaml(&objects), &yaml::to_yaml(&expected))
        }
        "plan" => {
            let ran = with(&["--base", "main", "-o", "json"]);
            let lines = summaries::plan(&ran.json()?);
            same_lines(&lines, expected)?;
            let has = |start: &str| lines.iter().any(|line| line.starts_with(start));
            // Only some reasons for being blocked fail a diff.
            if has("new blocked") && !has("new failed") {
                return Ok(());
            }
            ran.exited(i32::from(has("new failed")))
        }
        "verdicts" => {
            let ran = with(&["-o", "json"]);
            let report = ran.json()?;
            same_lines(&summaries::verdicts(&report), expected)?;
            ran.exited(i32::from(report["ok"] != Value::from(true)))
        }
        "says" => says(&with(&[]), 0, expected),
        "fails" => says(&with(&[]), 1, expected),
        other => Err(format!("`{other}` is no kind of check")),
    }
}

fn recorded(check: &Check, wording: Option<&str>, folder: &Path) -> Outcome {
    let is_flux = check.words[0] == "flux";
    let flags: &[&str] =
        if is_flux { &["--flux-version", "2.8", "--skip-kinds=", "-o", "json"] } else { &[] };
    let ran = careen(&check.words, flags, folder);
    if let Some(message) = check.expected.strip_prefix(REFUSED) {
        let last_line = message.lines().next_back().unwrap_or_default().trim();
        let last_clause = last_line.rsplit(": ").next().unwrap_or_default();
        return says(&ran, 1, wording.unwrap_or(last_clause));
    }
    ran.exited(0)?;
    if !is_flux {
        return same_text(&cases::as_recorded(&ran.output), &check.expected);
    }
    let documents: Vec<Value> =
        check.expected.split_terminator("---\n").map(read).collect::<Result<_, _>>()?;
    let expected = summaries::by_title(&documents.into_iter().collect());
    same_text(&yaml::to_yaml(&summaries::by_title(&ran.json()?)), &yaml::to_yaml(&expected))
}

/// Runs careen in place of the program that `words` name.
fn careen(words: &[String], flags: &[&str], folder: &Path) -> Ran {
    let mut command = crate::isolated(env!("CARGO_BIN_EXE_careen"), folder);
    let mut words = words.iter();
    // This stops after the program's name.
    while let Some((name, value)) = words.next().and_then(|word| word.split_once('=')) {
        command.env(name, value);
    }
    let output = command.args(words).args(flags).arg("--offline").output().unwrap();
    Ran {
        status: output.status.code(),
        output: String::from_utf8_lossy(&output.stdout).into_owned(),
        errors: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

fn read(text: &str) -> Result<Value, String> {
    yaml::read(text, Dialect::Kubernetes).map_err(|error| format!("{error}, in:\n{text}"))
}

fn says(ran: &Ran, status: i32, phrases: &str) -> Outcome {
    ran.exited(status)?;
    if phrases.trim().is_empty() {
        return Err(format!("the check expects nothing of:\n{}{}", ran.output, ran.errors));
    }
    let said = format!("{}{}", ran.output, ran.errors);
    let mut rest = said.as_str();
    for phrase in phrases.lines() {
        let Some((_, after)) = rest.split_once(phrase) else {
            return Err(format!("no `{phrase}` in its place in:\n{said}"));
        };
        rest = after;
    }
    Ok(())
}

/// The fault shows both texts from just above their first difference.
fn same_text(actual: &str, expected: &str) -> Outcome {
    if actual == expected {
        return Ok(());
    }
    let shared = actual.lines().zip(expected.lines()).take_while(|(left, right)| left == right).count();
    let excerpt =
        |text: &str| text.lines().skip(shared.saturating_sub(2)).take(12).collect::<Vec<_>>().join("\n");
    Err(format!("-- got:\n{}\n-- expected:\n{}", excerpt(actual), excerpt(expected)))
}

/// The lines may come in any order.
fn same_lines(actual: &[String], expected: &str) -> Outcome {
    let fits = |line: &String, pattern: &str| match pattern.strip_suffix("...") {
        Some(start) => line.starts_with(start),
        None => line == pattern,
    };
    let mut left: Vec<&String> = actual.iter().collect();
    let mut is_whole = true;
    for pattern in expected.lines() {
        match left.iter().position(|line| fits(line, pattern)) {
            Some(index) => _ = left.remove(index),
            None => is_whole = false,
        }
    }
    if is_whole && left.is_empty() {
        return Ok(());
    }
    Err(format!("-- got:\n{}\n-- expected:\n{expected}", actual.join("\n")))
}
