//! The working tree is what a commit of it would hold.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use careen::files::{Disk, Files};
use careen_files::git::{Commit, WorkingTree};
use fastrand::Rng;
use tempfile::TempDir;

use crate::git::{checkout, commit, config_map, git, names, source, try_git};
use crate::{careen, data, refusal, sync, write};

const GENERATOR: &str = "namespace: shop\nconfigMapGenerator: [{name: conf, files: [a.conf]}]\n";

/// A checkout whose ConfigMap holds the bytes of `app/a.conf`, and is named after them.
fn generating(attributes: &str, settings: &str) -> TempDir {
    let folder = checkout(&[("app/kustomization.yaml", GENERATOR), (".gitattributes", attributes)]);
    let config = folder.path().join(".git/config");
    fs::write(&config, fs::read_to_string(&config).unwrap() + settings).unwrap();
    write(folder.path(), "app/a.conf", "a=1\n$Id$\n");
    commit(folder.path());
    fs::remove_file(folder.path().join("app/a.conf")).unwrap();
    git(folder.path(), "checkout -q .");
    folder
}

#[track_caller]
fn assert_is_clean(root: &Path) {
    assert_eq!(data(root, "diff --exit-code"), "");
}

#[test]
fn line_ends_and_idents_are_as_git_would_store_them() {
    let cases =
        [("", "[core]\nautocrlf = true"), ("*.conf eol=crlf", ""), ("*.conf ident text=auto eol=crlf", "")];
    for (attributes, settings) in cases {
        let folder = generating(attributes, settings);
        let root = folder.path();
        let on_disk = fs::read_to_string(root.join("app/a.conf")).unwrap();
        assert!(on_disk.contains("\r\n"));
        assert_is_clean(root);

        write(root, "app/a.conf", &on_disk.replace("a=1", "a=2"));
        assert!(data(root, "build").contains("a.conf: |\n    a=2\n    $Id$\n"), "{attributes}");
    }
}

#[test]
fn the_users_settings_count_with_their_includes() {
    let folder = generating("", "");
    let root = folder.path();
    write(root, "app/a.conf", "a=1\r\n$Id$\r\n");
    assert_eq!(careen(root, "diff --exit-code", &[]).status, 2);
    write(root, ".gitconfig", "[include]\npath = ~/windows.txt");
    write(root, "windows.txt", "[core]\nautocrlf = input # as installed");
    assert_is_clean(root);
}

#[cfg(unix)]
#[test]
fn a_filter_is_undone_by_the_index_and_never_run() {
    let rotate = "touch ran && tr a-z n-za-m";
    let folder =
        generating("*.conf filter=r", &format!("[filter \"r\"]\nclean = {rotate}\nsmudge = {rotate}"));
    let root = folder.path();
    fs::remove_file(root.join("ran")).unwrap();
    assert_is_clean(root);
    assert!(data(root, "build").contains("n=1"));

    write(root, "app/a.conf", "b=2\n");
    assert!(refusal(root, "build").contains("app/a.conf: git stores it through the filter `r`"));
    assert!(!root.join("ran").exists());
    git(root, "add app/a.conf");
    assert!(data(root, "build").contains("o=2"));
}

#[test]
fn a_file_in_lfs_is_its_pointer() {
    let folder = generating("", "[filter \"lfs\"]\nclean = false");
    write(folder.path(), ".gitattributes", "*.conf filter=lfs -text");
    write(folder.path(), "app/a.conf", "abc");
    let digest = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    assert!(
        data(folder.path(), "build").contains(&format!("/spec/v1\n    oid sha256:{digest}\n    size 3\n"))
    );
}

#[test]
fn the_files_outside_a_sparse_checkout_come_from_the_index() {
    for options in ["--cone cluster", "--cone --sparse-index cluster", "--no-cone /cluster/"] {
        let folder = checkout(&[("app/deep/er/b.yaml", &config_map("deep"))]);
        let root = folder.path();
        git(root, &format!("sparse-checkout set {options}"));
        assert!(!root.join("app").exists());
        assert_eq!(names(root, ""), ["old", "deep"], "{options}");
        assert_is_clean(root);
        let revision = careen::Checkout::open(root, None).unwrap().working_tree().revision().to_owned();
        assert_eq!(revision, git(root, "rev-parse HEAD"));
    }
}

#[test]
fn a_partial_clone_fetches_its_manifests_together_unless_offline() {
    let (origin, folder) = (
        checkout(&[("app/b.yaml", &config_map("b")), ("app/c.yaml", &config_map("c"))]),
        tempfile::tempdir().unwrap(),
    );
    git(origin.path(), "config uploadpack.allowFilter true");
    git(folder.path(), &format!("clone -q --filter=blob:none --sparse file://{} .", origin.path().display()));
    git(folder.path(), "sparse-checkout set cluster");
    assert!(refusal(folder.path(), "build -p cluster").contains("a partial clone must fetch them"));

    let packs = || {
        fs::read_dir(folder.path().join(".git/objects/pack"))
            .unwrap()
            .flatten()
            .filter(|file| file.path().extension().unwrap() == "pack")
            .count()
    };
    let before = packs();
    let tree = WorkingTree::new(folder.path());
    assert_eq!(contents_of(&tree)["app/c.yaml"], config_map("c"));
    assert_eq!(packs(), before + 1);
}

#[test]
fn a_link_that_is_checked_out_as_a_file_is_absent() {
    let folder = checkout(&[]);
    let root = folder.path();
    let blob = git(root, "rev-parse HEAD:app/a.yaml");
    git(root, "config core.symlinks false");
    git(root, &format!("update-index --add --cacheinfo 120000,{blob},app/link.yaml"));
    git(root, "checkout-index app/link.yaml");
    assert_eq!(names(root, ""), ["old"]);
}

#[cfg(unix)]
#[test]
fn an_untracked_folder_need_not_be_readable() {
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::process::CommandExt;

    let folder = checkout(&[(".gitignore", "pgdata")]);
    let root = folder.path();
    let allow =
        |path: &str, mode| fs::set_permissions(root.join(path), PermissionsExt::from_mode(mode)).unwrap();
    for closed in ["pgdata", "app/volume"] {
        fs::create_dir(root.join(closed)).unwrap();
        allow(closed, 0o000);
    }
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_careen"));
    // Nothing is closed to root, and the user that stands in may not reach the program where it was built.
    if root.join("pgdata").read_dir().is_ok() {
        allow(".", 0o755);
        let copied = std::process::Command::new("cp").arg(env!("CARGO_BIN_EXE_careen")).arg(root).status();
        assert!(copied.unwrap().success());
        command = std::process::Command::new(root.join("careen"));
        command.uid(65534);
    }
    let ran = command.current_dir(root).env("HOME", root).args(["build", "--offline"]).output().unwrap();
    ["pgdata", "app/volume"].iter().for_each(|closed| allow(closed, 0o700));
    assert!(String::from_utf8_lossy(&ran.stdout).contains("name: old"), "{ran:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_need_not_be_utf_8_unless_flux_lists_it() {
    use std::os::unix::ffi::OsStrExt;

    let latin_1 = |name: &'static [u8]| std::ffi::OsStr::from_bytes(name);
    let (original, folder) = (checkout(&[("careen.toml", "path = 'cluster'")]), tempfile::tempdir().unwrap());
    let root = &folder.path().join(latin_1(b"caf\xe9"));
    fs::rename(original.path(), root).unwrap();
    fs::create_dir(root.join(latin_1(b"th\xe9"))).unwrap();
    fs::write(root.join(latin_1(b"th\xe9/th\xe9.yaml")), "unrelated: true").unwrap();
    assert_eq!([names(root, ""), names(root, "-p .")], [["old"], ["old"]]);
    assert_is_clean(root);

    fs::write(root.join(latin_1(b"app/caf\xe9.yaml")), config_map("new")).unwrap();
    assert!(refusal(root, "build").contains("its name is not UTF-8"));
}

/// A checkout in which `app` reads the submodule `lib`, whose `app/` has the ConfigMap `old`.
fn with_submodule(library: &Path, path: &str, recurses: bool) -> TempDir {
    let own = source("flux-system", "branch: main")
        .replace("ref:", &format!("recurseSubmodules: {recurses}, ref:"));
    let folder = checkout(&[("cluster/app.yaml", &(own + &sync("app", "").replace("./app", path)))]);
    git(folder.path(), &format!("submodule -q add {} lib", library.display()));
    commit(folder.path());
    folder
}

#[test]
fn a_submodule_is_empty_unless_the_source_recurses() {
    let library = checkout(&[]);
    let folder = with_submodule(library.path(), "lib", false);
    assert_eq!(names(folder.path(), ""), [""; 0]);
    assert_is_clean(folder.path());
    git(folder.path(), "submodule -q deinit lib");
    assert_eq!(names(folder.path(), ""), [""; 0]);

    let folder = with_submodule(library.path(), "lib/app", false);
    assert!(refusal(folder.path(), "build").contains("`recurseSubmodules`"));

    let folder = with_submodule(library.path(), "lib/app", true);
    let root = folder.path();
    assert_eq!(names(root, ""), ["old"]);
    assert_is_clean(root);
    write(root, "lib/app/b.yaml", &config_map("new"));
    assert!(data(root, "diff").contains("ConfigMap shop/new"));
    git(root, "submodule -q deinit -f lib");
    assert!(refusal(root, "build").contains("lib: this submodule is not checked out"));
}

#[test]
fn a_submodule_that_lacks_the_bases_commit_is_named() {
    let library = checkout(&[]);
    let folder = with_submodule(library.path(), "lib/app", true);
    let root = folder.path();
    write(library.path(), "app/b.yaml", &config_map("new"));
    commit(library.path());
    fs::remove_dir_all(root.join("lib")).unwrap();
    git(root, &format!("clone -q --depth 1 file://{} lib", library.path().display()));
    let ran = careen(root, "diff --exit-code", &[]);
    let said = ran.data + &ran.errors;
    assert!(said.contains("lib: cannot read this submodule's commit"), "{said}");
    assert_ne!(ran.status, 0, "{said}");
}

#[test]
fn gits_advice_for_another_users_checkout_is_passed_on() {
    let folder = checkout(&[]);
    let ran = careen(folder.path(), "diff --base main", &[("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")]);
    assert!(ran.errors.contains("safe.directory") && !ran.errors.contains("spelling"), "{}", ran.errors);
}

/// Makes a checkout at random, one step at a time.
struct Scribbler<'r> {
    root: &'r Path,
    random: Rng,
    writes: u64,
    /// What it has done, for the message of a failure.
    steps: Vec<String>,
}

impl Scribbler<'_> {
    const FOLDERS: [&'static str; 6] = [".", "app", "app/x", "app/x/y", "app/z", "app/conf"];
    const NAMES: [&'static str; 5] = ["a.yaml", "b.yaml", "c.local.yaml", "a.conf", "x.conf"];
    const IGNORED: [&'static str; 8] =
        ["*.local.yaml", "!c.local.yaml", "/b.yaml", "y/", "x/*", "!x/y", "**/z/a.*", "x.conf"];
    const ATTRIBUTES: [&'static str; 11] = [
        "* text=auto",
        "*.conf text",
        "*.conf eol=crlf",
        "a.* -text",
        "*.yaml text=auto eol=crlf",
        "x/** binary",
        "a.conf !text",
        "*.conf ident",
        "b.yaml crlf=input",
        "[attr]dos text eol=crlf",
        "/*/a.* dos",
    ];

    fn one_of(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    fn lines_of(&mut self, choices: &[&'static str]) -> String {
        (0..self.random.usize(1..4)).map(|_| format!("{}\n", self.one_of(choices))).collect()
    }

    /// Most files are dated back, since git takes no word for one that was staged within a second of its edit.
    fn write(&mut self, path: &str, text: &str) {
        write(self.root, path, text);
        self.writes += 1;
        self.steps.push(format!("write {path} {text:?}"));
        if self.random.u8(..4) > 0 {
            let time = SystemTime::UNIX_EPOCH + Duration::from_secs(1_600_000_000 + self.writes);
            fs::File::options().write(true).open(self.root.join(path)).unwrap().set_modified(time).unwrap();
        }
    }

    fn write_file(&mut self, path: &str) {
        let mut text = match path.ends_with(".yaml") {
            true => config_map(&format!("m{}", self.writes)) + "\n# $Id: old $\n",
            false => format!("a={}\n$Id: old $\n", self.writes) + self.one_of(&["", "", "\r", "\0", "\x01"]),
        };
        text = text.replacen('\n', "\r\n", self.random.usize(..3));
        self.write(path, &text);
    }

    fn write_rules(&mut self) {
        let (folder, is_own) = (self.one_of(&Self::FOLDERS), self.random.u8(..4) == 0);
        let (name, own_name, text) = match self.random.bool() {
            true => (".gitignore", "exclude", self.lines_of(&Self::IGNORED)),
            false => (".gitattributes", "attributes", self.lines_of(&Self::ATTRIBUTES)),
        };
        self.write(&if is_own { format!(".git/info/{own_name}") } else { format!("{folder}/{name}") }, &text);
    }

    /// git keeps an untouched file's blob when its attributes change. careen asks the index about that only
    /// for text with CRLF, so the other files are saved again.
    fn save_all_but_dos_text(&mut self) {
        for path in Disk::new(self.root).files_under(".").unwrap() {
            let text = fs::read_to_string(self.root.join(&path)).unwrap();
            if !text.contains("\r\n") || !text.ends_with('\n') {
                self.write(&path, &text);
            }
        }
    }

    /// git may refuse a step, as it does to add an ignored file.
    fn step(&mut self) {
        let path = format!("{}/{}", self.one_of(&Self::FOLDERS), self.one_of(&Self::NAMES));
        let line = match self.random.u8(..22) {
            0..7 => return self.write_file(&path),
            7..9 => return self.write_file("app/conf/a.conf"),
            9..12 => return self.write_rules(),
            12 => {
                let _ = fs::remove_file(self.root.join(&path));
                return self.steps.push(format!("remove {path}"));
            }
            13 | 14 => "add -A".to_owned(),
            15 => format!("add -f {path}"),
            16 => format!(
                "{} {path}",
                self.one_of(&["rm -q --cached", "add -N", "update-index --skip-worktree"])
            ),
            17 => format!("config core.autocrlf {}", self.one_of(&["true", "input", "false"])),
            18 => "commit -q -a -m change".to_owned(),
            19 => self.one_of(&["checkout-index -a -f -u", "update-index --index-version 4"]).to_owned(),
            _ => {
                let cones = ["--cone cluster", "--cone cluster app/x", "--cone --sparse-index cluster app/z"];
                let patterns = ["--no-cone /* !*.conf", "--no-cone /cluster/ /app/x/ !y/"];
                format!("sparse-checkout set {}", self.one_of(&[&cones[..], &patterns].concat()))
            }
        };
        if try_git(self.root, &line).status.code().is_none() {
            // Some versions of git crash on a sparse index, and leave it locked.
            let _ = fs::remove_file(self.root.join(".git/index.lock"));
        }
        self.steps.push(format!("git {line}"));
    }
}

fn contents_of(files: &dyn Files) -> BTreeMap<String, String> {
    let text = |path: &str| String::from_utf8(files.read(path).unwrap().to_vec()).unwrap();
    files.files_under(".").unwrap().into_iter().map(|path| (path.clone(), text(&path))).collect()
}

/// `CHECKOUT_SEEDS=40..2000` asks for others.
#[test]
fn a_random_checkout_builds_as_the_commit_of_all_its_changes() {
    let seeds = std::env::var("CHECKOUT_SEEDS").unwrap_or("0..40".to_owned());
    let (first, end) = seeds.split_once("..").unwrap();
    let seeds = first.parse::<u64>().unwrap()..end.parse().unwrap();
    let mut successes = 0;
    for seed in seeds.clone() {
        let folder = checkout(&[("app/conf/kustomization.yaml", GENERATOR), ("app/conf/a.conf", "")]);
        let root = folder.path();
        // Whoever runs this may have rules of their own.
        let settings =
            "[core]\nautocrlf = false\nsafecrlf = false\nexcludesFile = none\nattributesFile = none\n";
        write(root, ".git/config", &(fs::read_to_string(root.join(".git/config")).unwrap() + settings));
        let mut scribbler = Scribbler { root, random: Rng::with_seed(seed), writes: 0, steps: Vec::new() };
        (0..40).for_each(|_| scribbler.step());
        scribbler.save_all_but_dos_text();
        let tree = WorkingTree::new(root);
        let (seen, built) = (contents_of(&tree), careen(root, "build", &[]));
        let seen_folders = Scribbler::FOLDERS.map(|folder| (tree.kind(folder), tree.list(folder)));

        // git wants to be told twice to add a new file outside a sparse checkout.
        let untracked = git(root, "ls-files --others --exclude-standard");
        try_git(root, "add -A");
        git(root, format!("add --sparse -- {}", untracked.replace('\n', " ")).trim_end());
        let commit = Commit::open(root, &git(root, "write-tree")).unwrap();
        let committed = contents_of(&commit);
        for path in seen.keys().chain(committed.keys()) {
            assert_eq!(
                seen.get(path),
                committed.get(path),
                "seed {seed}, {path}, after\n{}",
                scribbler.steps.join("\n")
            );
        }
        let folders = Scribbler::FOLDERS.map(|folder| (commit.kind(folder), commit.list(folder)));
        assert_eq!(seen_folders, folders, "seed {seed}");

        let copy = tempfile::tempdir().unwrap();
        committed.iter().for_each(|(path, text)| write(copy.path(), path, text));
        let expected = careen(copy.path(), "build", &[]);
        assert_eq!((built.status, built.data), (expected.status, expected.data), "seed {seed}");
        successes += u64::from(built.status == 0);
    }
    assert!(successes > (seeds.end - seeds.start) / 2, "only {successes} build");
}
