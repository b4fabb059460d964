#![allow(clippy::unwrap_used)]

use std::sync::Arc;

use careen_files::{Disk, Error, Files, IgnoreScope, Ignoring, Memory, Overlay, Recorded};

fn tree(files: &[(&str, &str)]) -> Arc<dyn Files> {
    Arc::new(files.iter().copied().collect::<Memory>())
}

fn paths(files: &dyn Files, folder: &str) -> Vec<String> {
    files.files_under(folder).unwrap()
}

#[test]
fn ignore_rules_follow_source_controller() {
    let files = ["a/x.md", "a/y.yaml", "b/c/y.yaml", "b/logo.png", ".git/config", ".gitignore"]
        .map(|path| (path, ""));
    let cases = [
        ("built-in list", "", "a/x.md a/y.yaml b/c/y.yaml"),
        ("any rule turns it off", "*.md", "a/y.yaml b/c/y.yaml b/logo.png"),
        ("rescued from an ignored folder", "/*\r\n!/b/c/", "b/c/y.yaml"),
        ("any depth", "b/**/y.yaml", "a/x.md a/y.yaml b/logo.png"),
        ("a slash anchors", "c/y.yaml\na/", "b/c/y.yaml b/logo.png"),
        ("git's folder never comes back", "*\n!.git", ""),
    ];
    for (why, rules, kept) in cases {
        assert_eq!(
            paths(&Ignoring::new(tree(&files), rules, IgnoreScope::Repository), ".").join(" "),
            kept,
            "{why}"
        );
    }

    let nested = tree(&[
        ("a/.sourceignore", "/y.yaml\n.sourceignore"),
        ("a/y.yaml", ""),
        ("y.yaml", ""),
        ("z.png", ""),
    ]);
    let filtered = Ignoring::new(nested, "", IgnoreScope::Repository);
    assert_eq!(paths(&filtered, "."), ["y.yaml", "z.png"]);
    assert_eq!(filtered.read("a/y.yaml"), Err(Error::NotFound("a/y.yaml".into())));
}

#[test]
fn later_mounts_hide_earlier_files() {
    let overlay = Overlay::default()
        .with(tree(&[("a/x", "base"), ("a/y", "base")]), ".", ".")
        .with(tree(&[("sub/x", "over"), ("other", "")]), "sub", "a")
        .with(tree(&[("one", "file")]), "one", "../deep/er/two");
    assert_eq!(paths(&overlay, "."), ["a/x", "a/y", "deep/er/two"]);
    assert_eq!(*overlay.read("a/x").unwrap(), b"over");
    assert_eq!(*overlay.read("deep/er/two").unwrap(), b"file");
}

#[test]
fn a_record_holds_while_its_answers_do() {
    let recorded = Recorded::new(tree(&[("read", "1"), ("unread", "1"), ("listed/a", "1")]));
    assert!(
        recorded.read("read").is_ok()
            && recorded.list("listed").is_ok()
            && recorded.kind("absent") == Ok(None)
    );
    assert!(recorded.holds_in(&*tree(&[("read", "1"), ("listed/a", "2")])));
    assert!(!recorded.holds_in(&*tree(&[("read", "2"), ("listed/a", "1")])));
    assert!(!recorded.holds_in(&*tree(&[("read", "1"), ("listed/a", "1"), ("listed/b", "")])));
    assert!(!recorded.holds_in(&*tree(&[("read", "1"), ("listed/a", "1"), ("absent", "")])));
}

#[test]
fn a_commit_is_read_from_its_objects() {
    use careen_files::git::{Commit, command, run};

    let folder = tempfile::tempdir().unwrap();
    let git = |line: &str| {
        run(command(folder.path())
            .args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
            .args(line.split(' ')))
    };
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write("kept é", "same");
    write("edited", "before");
    for line in ["init", "add .", "commit --no-gpg-sign -m first"] {
        git(line).unwrap();
    }
    write("edited", "after");
    write("added", "");

    let commit = Commit::open(folder.path(), "HEAD").unwrap().mostly_like(Arc::new(Disk::new(folder.path())));
    assert_eq!(paths(&commit, "."), ["edited", "kept é"]);
    assert_eq!(
        (&**commit.read("edited").unwrap(), &**commit.read("kept é").unwrap()),
        (&b"before"[..], &b"same"[..])
    );
    assert!(Commit::open(folder.path(), "--output=x").is_err());
}
