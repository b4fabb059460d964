//! The case files of careen's tests. A case writes some files, and says what a command makes of them:
//!
//! ```text
//! === a value reaches the template
//! >>> chart/templates/map.yaml
//! colour: {{ .Values.colour }}
//! <<< recorded helm template demo chart --set colour=red
//! ```
//!
//! | Line | Meaning |
//! |---|---|
//! | `=== TITLE` | A case starts, in an empty folder. The steps above a file's first case begin each of its cases |
//! | `>>> PATH` | The lines below are this file |
//! | `>>> PATH = TEXT` | This file is exactly `TEXT`, in which `\n`, `\r`, `\t` and `\uFEFF` are escapes |
//! | `~~~ PATH` | Below, each run of `- ` lines is text of this file, and the `+ ` lines after it take its first place. Alone, they are appended |
//! | `xxx PATH` | This file or folder is removed |
//! | `+++ commit [TAG]` | The files are committed to `main`, which a later `diff` compares with |
//! | `<<< KIND COMMAND` | A check. The lines below are what it expects, and the runner says what each kind means |
//!
//! Text that belongs to no step, as at the top of a file or under a title, is a comment.

mod parse;
mod request;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fs, io};

pub use parse::parse;
pub use request::Request;

pub struct Case {
    pub title: String,
    pub steps: Vec<Step>,
}

#[derive(Clone)]
pub enum Step {
    Change(Change),
    Commit { tag: Option<String> },
    Check(Check),
}

#[derive(Clone)]
pub enum Change {
    Write { path: String, text: String },
    Edit { path: String, old: String, new: String },
    Remove { path: String },
}

#[derive(Clone)]
pub struct Check {
    pub kind: String,
    /// The command, split as a shell would.
    pub words: Vec<String>,
    pub expected: String,
    /// The line of the `<<<` in the case file, from 1.
    pub line: usize,
    /// The bytes of the case file that hold `expected`.
    pub span: Range<usize>,
}

/// The files of a case at one step, by path.
#[derive(Default)]
pub struct Tree {
    pub files: BTreeMap<String, String>,
}

impl Tree {
    /// Fails if there is nothing to edit or remove, so that no case passes by changing nothing.
    pub fn apply(&mut self, change: &Change) -> io::Result<()> {
        match change {
            Change::Write { path, text } => {
                self.files.insert(path.clone(), text.clone());
            }
            Change::Edit { path, old, new } => match self.files.get_mut(path) {
                Some(text) if old.is_empty() => text.push_str(&format!("{new}\n")),
                Some(text) if text.contains(old) => *text = text.replacen(old, new, 1),
                _ => return Err(io::Error::other(format!("there is no {path} that has `{old}`"))),
            },
            Change::Remove { path } => {
                let count = self.files.len();
                self.files.retain(|file, _| !Path::new(file).starts_with(path));
                if self.files.len() == count {
                    return Err(io::Error::other(format!("there is no {path} to remove")));
                }
            }
        }
        Ok(())
    }

    /// Makes `folder` hold these files, and nothing else but its `.git`.
    pub fn write_to(&self, folder: &Path) -> io::Result<()> {
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if !path.is_dir() {
                fs::remove_file(path)?;
            } else if !path.ends_with(".git") {
                fs::remove_dir_all(path)?;
            }
        }
        for (path, text) in &self.files {
            let path = folder.join(path);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::write(path, text)?;
        }
        Ok(())
    }
}

/// The case files of a folder, sorted.
pub fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "txt") {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

/// A tool's output as a recording holds it. A carriage return is made visible, since editors and git would drop it.
pub fn as_recorded(output: &str) -> String {
    output.replace('\r', "␍")
}

/// The first line of a recording in which the real tool failed. Its message follows.
pub const REFUSED: &str = "(refused)\n";
