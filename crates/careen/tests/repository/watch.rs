//! `diff --watch` prints what a new run would, whenever that may have changed, and at no other time.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use crate::git::{checkout, commit, config_map, git};
use crate::write;

/// Only a failing test waits this long.
const DEADLINE: Duration = Duration::from_secs(60);
/// Long enough for a draw that should not come.
const LULL: Duration = Duration::from_millis(700);
const UNCHANGED: &str = "No object changes";

struct Watch {
    program: Child,
    /// Those of standard error, where each draw leaves its summary.
    lines: Receiver<String>,
}

impl Watch {
    fn start(root: &Path, flags: &[&str], output: Stdio) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_careen"));
        command.current_dir(root).env("HOME", root).args(["diff", "--watch", "--offline"]).args(flags);
        let mut program = command.stdout(output).stderr(Stdio::piped()).spawn().unwrap();
        let (sender, lines) = mpsc::channel();
        let errors = BufReader::new(program.stderr.take().unwrap());
        std::thread::spawn(move || {
            errors.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { program, lines }
    }

    #[track_caller]
    fn waits_for(&self, text: &str) {
        let mut said = Vec::new();
        while !said.last().is_some_and(|line: &String| line.contains(text)) {
            let line = self.lines.recv_timeout(DEADLINE);
            assert!(line.is_ok(), "no `{text}` in {said:?}");
            said.extend(line);
        }
    }

    #[track_caller]
    fn is_silent(&self) {
        assert_eq!(self.lines.recv_timeout(LULL).ok(), None);
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.program.kill().and_then(|()| self.program.wait());
    }
}

#[test]
fn it_sees_new_folders_large_files_and_a_base_that_moves() {
    let large = |name: &str| config_map(name) + &"\n# filler".repeat(5000);
    let folder = checkout(&[("app/large.yaml", &large("large"))]);
    let root = folder.path();
    std::fs::create_dir(root.join("app/new")).unwrap();
    let watch = Watch::start(root, &[], Stdio::null());
    watch.waits_for(UNCHANGED);
    write(root, "app/new/deep/b.yaml", &config_map("b"));
    watch.waits_for("1 to create");
    write(root, "app/new/deep/c.yaml", &config_map("c"));
    watch.waits_for("2 to create");
    write(root, "app/large.yaml", &large("renamed"));
    watch.waits_for("3 to create");

    git(root, "switch -q -c change");
    commit(root);
    git(root, "branch -f main");
    watch.waits_for(UNCHANGED);
}

#[test]
fn it_reports_a_broken_input_and_goes_on() {
    let (folder, own) = (checkout(&[]), tempfile::tempdir().unwrap());
    let supplied = config_map("supplied");
    write(own.path(), "supply.yaml", &supplied);
    write(own.path(), "mine.toml", "supply = ['supply.yaml']");
    let config = own.path().join("mine.toml");
    let watch = Watch::start(folder.path(), &["--config", config.to_str().unwrap()], Stdio::null());
    for (file, broken, mended) in [("supply.yaml", "x: [", &*supplied), ("mine.toml", "supply =", "")] {
        watch.waits_for(UNCHANGED);
        write(own.path(), file, broken);
        watch.waits_for(file);
        write(own.path(), file, mended);
    }
    watch.waits_for(UNCHANGED);
}

#[test]
fn a_busy_file_neither_draws_nor_holds_a_draw_up() {
    let folder = checkout(&[(".gitignore", "ignored.log")]);
    let root = folder.path();
    let watch = Watch::start(root, &[], Stdio::null());
    watch.waits_for(UNCHANGED);
    std::thread::scope(|scope| {
        let checks = scope.spawn(move || {
            watch.is_silent();
            write(root, "app/b.yaml", &config_map("b"));
            watch.waits_for("1 to create");
        });
        while !checks.is_finished() {
            ["ignored.log", "untracked.log"].iter().for_each(|log| write(root, log, "more"));
            std::thread::sleep(Duration::from_millis(5));
        }
    });
}

#[test]
fn its_own_output_does_not_start_it_again() {
    let folder = checkout(&[("tracked.txt", "")]);
    let root = folder.path();
    write(root, "app/b.yaml", &config_map("b"));
    let file = |name: &str| std::fs::File::create(root.join(name)).unwrap();
    let check = |watch: Watch| {
        watch.waits_for("1 to create");
        watch.is_silent();
    };
    check(Watch::start(root, &[], file("tracked.txt").into()));
    check(Watch::start(root, &["--output-file", "tracked.txt"], Stdio::null()));
    for name in ["tracked.txt", "untracked.yaml"] {
        // As `| tee` does.
        let mut watch = Watch::start(root, &[], Stdio::piped());
        let (mut pipe, mut file) = (watch.program.stdout.take().unwrap(), file(name));
        std::thread::spawn(move || std::io::copy(&mut pipe, &mut file));
        check(watch);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn it_follows_a_plain_chart_and_its_values_from_elsewhere() {
    let template = config_map("'{{ .Values.name }}'");
    let chart = "{apiVersion: v2, name: web, version: 1.0.0}";
    let folder = checkout(&[("web/Chart.yaml", chart), ("web/templates/a.yaml", &template)]);
    let elsewhere = tempfile::tempdir().unwrap();
    write(elsewhere.path(), "values.yaml", "name: first");
    let values = elsewhere.path().join("values.yaml");
    let watch = Watch::start(folder.path(), &["-p", "web", "-f", values.to_str().unwrap()], Stdio::null());
    watch.waits_for(UNCHANGED);
    write(
        folder.path(),
        "web/templates/a.yaml",
        &format!("{template}\n---\n{{{{ if eq .Values.name \"second\" }}}}{}{{{{ end }}}}", config_map("b")),
    );
    watch.waits_for(UNCHANGED);
    write(elsewhere.path(), "values.yaml", "name: second");
    watch.waits_for(" 1 to create");
}

#[test]
fn it_ends_with_its_pipe() {
    let folder = checkout(&[]);
    let mut watch = Watch::start(folder.path(), &[], Stdio::piped());
    watch.waits_for(UNCHANGED);
    drop(watch.program.stdout.take());
    let started = Instant::now();
    while watch.program.try_wait().unwrap().is_none() && started.elapsed() < DEADLINE {
        std::thread::sleep(Duration::from_millis(10));
    }
    assert!(watch.program.try_wait().unwrap().is_some_and(|status| status.success()));
}

#[cfg(target_os = "linux")]
#[test]
fn its_memory_does_not_grow_with_each_save() {
    let folder = checkout(&[]);
    let root = folder.path();
    // Each draw reads these two megabytes.
    (0..130).for_each(|n| write(root, &format!("other/{n}.yaml"), &"#".repeat(16_000)));
    let watch = Watch::start(root, &[], Stdio::null());
    watch.waits_for(UNCHANGED);
    let peak_after = |saves: std::ops::Range<usize>| {
        for save in saves {
            write(root, &format!("app/{save}.yaml"), &config_map(&format!("m{save}")));
            watch.waits_for(&format!(" {save} to create"));
        }
        let status = std::fs::read_to_string(format!("/proc/{}/status", watch.program.id())).unwrap();
        let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        kibibytes.trim_end_matches("kB").trim().parse::<usize>().unwrap()
    };
    let (early, late) = (peak_after(1..6), peak_after(6..31));
    assert!(late < early + (20 << 10), "{early} KiB, then {late} KiB");
}
