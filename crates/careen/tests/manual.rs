//! Runs the commands that the README, the pages under docs/ and `--help` show, and follows the pages' links.
//!
//! Each page gets an empty folder, but for a copy of `examples/` that is a git repository of its own.
//!
//! - A `console` block is followed step by step, and must print what it shows. `$ cat FILE` creates
//!   the file with the text shown.
//! - In an `sh` or `yaml` block, each line that starts with `careen` runs in the copy, and must succeed.
#![cfg(unix)]
#![allow(clippy::unwrap_used)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

const SET_UP: &str = "cp -R \"$ROOT/examples\" . && cd examples && git init -q -b main && git add . \
                      && git commit -qm Start && git tag v1.4.0 && git update-ref refs/remotes/origin/main HEAD";

/// What the CI systems of the recipes set.
const VARIABLES: [(&str, &str); 7] = [
    ("CI_MERGE_REQUEST_DIFF_BASE_SHA", "v1.4.0"),
    ("CI_NODE_INDEX", "1"),
    ("CI_NODE_TOTAL", "4"),
    ("ARGOCD_APP_NAME", "web"),
    ("ARGOCD_APP_NAMESPACE", "shop"),
    ("KUBE_VERSION", "1.34.1"),
    ("KUBE_API_VERSIONS", "v1,apps/v1"),
];

struct Reader {
    page: String,
    home: TempDir,
    /// Where the `console` blocks are, which `$ cd` changes.
    folder: PathBuf,
}

impl Reader {
    fn of(page: String) -> Self {
        let home = tempfile::tempdir().unwrap();
        let identity = "[user]\nname = reader\nemail = reader@example.com\n";
        fs::write(home.path().join(".gitconfig"), identity).unwrap();
        let reader = Self { page, folder: home.path().to_owned(), home };
        assert_eq!(reader.run(&reader.folder, SET_UP), (0, String::new()));
        reader
    }

    fn blocks(&self, language: &str) -> Vec<String> {
        let fence = format!("```{language}\n");
        self.page
            .split(&fence)
            .skip(1)
            .map(|rest| format!("\n{}", rest.split("\n```").next().unwrap()))
            .collect()
    }

    fn run(&self, folder: &Path, command: &str) -> (i32, String) {
        let programs = Path::new(env!("CARGO_BIN_EXE_careen")).parent().unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("exec 2>&1; {command}")]).current_dir(folder).env_clear().envs(VARIABLES);
        shell.env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()));
        let output = shell.env("HOME", self.home.path()).env("ROOT", ROOT).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8_lossy(&output.stdout).trim_end().to_owned())
    }

    /// Gives the number of commands that were run.
    fn follow_transcripts(&mut self) -> usize {
        let blocks = self.blocks("console");
        let steps = Vec::from_iter(blocks.iter().flat_map(|block| block.split("\n$ ").skip(1)));
        for step in &steps {
            let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
            if let Some(file) = command.strip_prefix("cat ").map(|name| self.folder.join(name)) {
                fs::create_dir_all(file.parent().unwrap()).unwrap();
                fs::write(file, format!("{shown}\n")).unwrap();
            } else if let Some(folder) = command.strip_prefix("cd ") {
                self.folder.push(folder);
            } else {
                let fails =
                    shown.lines().any(|line| line.starts_with("error:") || line.starts_with("error["));
                let (status, printed) = self.run(&self.folder, command);
                assert!(printed == shown, "`{command}` printed:\n{printed}\n\nand the page shows:\n{shown}");
                assert_eq!(status, i32::from(fails), "{command}");
            }
        }
        steps.len()
    }

    /// Gives the number of commands that were run.
    fn try_commands(&self) -> usize {
        let blocks = [self.blocks("sh"), self.blocks("yaml")].concat();
        let lines = blocks.iter().flat_map(|block| block.lines());
        let lines = lines.map(|line| line.trim_start().trim_start_matches("- ").trim_start_matches("run: "));
        // A watch never ends.
        let commands =
            Vec::from_iter(lines.filter(|line| line.starts_with("careen ") && !line.contains("--watch")));
        for command in &commands {
            // Argo CD starts a plugin in the application's own folder.
            let folder = match command.contains("$KUBE_VERSION") {
                true if command.contains("template") => "examples/charts/web",
                true => "examples/apps/production",
                false => "examples",
            };
            let (status, printed) = self.run(&self.home.path().join(folder), command);
            assert_eq!(status, 0, "{command}\n{printed}");
        }
        commands.len()
    }
}

fn pages() -> Vec<PathBuf> {
    let files = [".", "docs", "xtask"].map(|folder| fs::read_dir(Path::new(ROOT).join(folder)).unwrap());
    let paths = files.into_iter().flatten().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect()
}

#[test]
fn the_commands_of_every_page_do_what_it_says() {
    let count_of = |page: PathBuf| {
        println!("{}", page.display());
        let mut reader = Reader::of(fs::read_to_string(page).unwrap());
        reader.try_commands() + reader.follow_transcripts()
    };
    let count: usize = pages().into_iter().map(count_of).sum();
    assert!(count > 70, "only {count} commands were found");
}

/// The lines of a page that are outside its code blocks.
fn prose(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    text.split("\n```").step_by(2).flat_map(str::lines).map(str::to_owned).collect()
}

/// The anchor that GitHub gives a heading.
fn anchor_of(heading: &str) -> String {
    let mut anchor = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    anchor.retain(|letter| letter.is_alphanumeric() || matches!(letter, '-' | '_'));
    anchor
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in pages() {
        for rest in prose(&page).join("\n").split("](").skip(1) {
            let link = rest.split(')').next().unwrap();
            if link.contains("://") {
                continue;
            }
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_heading = |line: &String| line.starts_with('#') && anchor_of(line) == anchor;
            if !target.exists() || (!anchor.is_empty() && !prose(&target).iter().any(is_heading)) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_help_of_every_command_has_examples_that_work() {
    let (mut reader, mut pending) = (Reader::of(String::new()), vec!["careen".to_owned()]);
    while let Some(command) = pending.pop() {
        let (_, help) = reader.run(&reader.folder, &format!("{command} --help"));
        let section = |heading: &str| {
            let lines = help.lines().skip_while(|line| !line.starts_with(heading)).skip(1);
            Vec::from_iter(lines.take_while(|line| !line.is_empty()))
        };
        let names = section("Commands:").into_iter().filter_map(|line| line.split_whitespace().next());
        pending.extend(names.filter(|name| *name != "help").map(|name| format!("{command} {name}")));
        reader.page = format!("```sh\n{}\n```", section("Example").join("\n"));
        assert!(reader.try_commands() > 0, "`{command}` has no example");
    }
}

#[test]
fn help_fits_two_screens_and_the_help_command_has_every_flag() {
    let reader = Reader::of(String::new());
    let commands =
        ["", "diff", "test", "build", "get", "explain", "fetch", "template", "kustomize", "values get"];
    for command in commands {
        let (status, help) = reader.run(&reader.folder, &format!("careen {command} --help"));
        assert_eq!(status, 0, "{help}");
        assert!(help.lines().count() <= 60, "{help}");
        assert!(help.lines().all(|line| line.chars().count() <= 100), "{help}");
    }
    let (_, short) = reader.run(&reader.folder, "careen diff -h");
    assert!(short.contains("--base <REV>") && !short.contains("--render-cache-mb"), "{short}");
    assert!(reader.run(&reader.folder, "careen help diff").1.contains("--render-cache-mb"));
}

#[test]
fn the_published_schema_is_the_programs() {
    let reader = Reader::of(String::new());
    let published = fs::read_to_string(Path::new(ROOT).join("docs/careen.schema.json")).unwrap();
    let is_current = reader.run(&reader.folder, "careen generate schema").1 == published.trim_end();
    assert!(is_current, "run `cargo run -- generate schema > docs/careen.schema.json`");
}
