//! A tree without what Flux's source-controller leaves out of an artifact.
//!
//! The syntax is gitignore's, but each file is tested alone, so `!` can rescue one from an ignored
//! folder. Any rule of the user's, anywhere, switches the built-in list off.

use std::sync::{Arc, OnceLock};

use careen_go::path::{self, Pattern};

use crate::tree::confined;
use crate::{Contents, Entry, Error, Files, Kind, Memo, Submodule};

const RULES_FILE: &str = ".sourceignore";

/// Which rules apply besides a source's `spec.ignore`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum IgnoreScope {
    /// Every `.sourceignore`, or else the built-in list.
    Repository,
    /// Only a `.sourceignore` at the root.
    Bucket,
    /// Only the built-in list, as for a generated artifact.
    BuiltIn,
}

pub struct Ignoring {
    inner: Arc<dyn Files>,
    scope: IgnoreScope,
    last_rules: Vec<Rule>,
    /// For each folder, the rules of its own file after those of the folders above.
    file_rules: Memo<String, Result<Arc<[Rule]>, Error>>,
    has_rules: OnceLock<Result<bool, Error>>,
}

impl Ignoring {
    /// `rules` is the text of `spec.ignore`, which comes after every file's rules.
    pub fn new(inner: Arc<dyn Files>, rules: &str, scope: IgnoreScope) -> Self {
        let last_rules = Rule::parse_all(rules, 0).collect();
        Self { inner, scope, last_rules, file_rules: Memo::default(), has_rules: OnceLock::new() }
    }

    fn rules_in(&self, folder: &str) -> Result<Arc<[Rule]>, Error> {
        self.file_rules.get_or_make(folder, || {
            let at_root = folder == ".";
            let above = if at_root { Arc::default() } else { self.rules_in(&path::dir(folder))? };
            let file = path::join(folder, RULES_FILE);
            let is_read =
                self.scope == IgnoreScope::Repository || (at_root && self.scope == IgnoreScope::Bucket);
            if !is_read || self.inner.kind(&file)? != Some(Kind::File) {
                return Ok(above);
            }
            let depth = if at_root { 0 } else { folder.split('/').count() };
            let contents = self.inner.read(&file)?;
            Ok(above
                .iter()
                .cloned()
                .chain(Rule::parse_all(&String::from_utf8_lossy(&contents), depth))
                .collect())
        })
    }

    /// This walks the whole tree, so it is asked only about a path that the built-in list names.
    fn has_rules_under(&self, folder: &str) -> Result<bool, Error> {
        if !self.rules_in(folder)?.is_empty() {
            return Ok(true);
        }
        for entry in self.inner.list(folder)?.iter().filter(|entry| entry.kind == Kind::Folder) {
            if entry.name != ".git" && or_nothing(self.has_rules_under(&path::join(folder, &entry.name)))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_ignored(&self, path: &str, kind: Kind) -> Result<bool, Error> {
        // For paths this short, a set of characters is searched faster than a single one.
        let steps: Vec<&str> = path.split(['/']).collect();
        let file_rules = self.rules_in(&path::dir(path))?;
        if let Some(rule) = file_rules.iter().chain(&self.last_rules).rfind(|rule| rule.matches(&steps, kind))
        {
            return Ok(rule.ignores);
        }
        if self.scope == IgnoreScope::Bucket {
            return Ok(false);
        }
        if steps.iter().any(|step| matches!(*step, ".gitignore" | ".gitmodules" | ".gitattributes")) {
            return Ok(true);
        }
        Ok(self.last_rules.is_empty()
            && steps.iter().any(|step| is_ignored_by_default(step))
            && !self.has_rules.get_or_init(|| self.has_rules_under(".")).clone()?)
    }

    fn keeps(&self, path: &str, kind: Kind) -> Result<bool, Error> {
        // No rule brings `.git` back: in CI its config holds a token.
        if path.as_bytes().split(|byte| *byte == b'/').any(|step| step == b".git") {
            return Ok(false);
        }
        Ok(path == "."
            || !self.is_ignored(path, kind)?
            || (kind == Kind::Folder && !or_nothing(self.kept_in(path))?.is_empty()))
    }

    fn kept_in(&self, folder: &str) -> Result<Vec<Entry>, Error> {
        let mut kept = Vec::new();
        for entry in self.inner.list(folder)?.iter() {
            if self.keeps(&path::join(folder, &entry.name), entry.kind)? {
                kept.push(entry.clone());
            }
        }
        Ok(kept)
    }
}

impl Files for Ignoring {
    fn read(&self, path: &str) -> Result<Contents, Error> {
        self.kind(path)?.ok_or_else(|| Error::NotFound(path.to_owned()))?;
        self.inner.read(path)
    }

    fn kind(&self, path: &str) -> Result<Option<Kind>, Error> {
        let path = confined(path)?;
        match self.inner.kind(&path)? {
            Some(kind) if self.keeps(&path, kind)? => Ok(Some(kind)),
            _ => Ok(None),
        }
    }

    fn list(&self, folder: &str) -> Result<Arc<[Entry]>, Error> {
        self.kind(folder)?.ok_or_else(|| Error::NotFound(folder.to_owned()))?;
        Ok(self.kept_in(&confined(folder)?)?.into())
    }

    fn submodule(&self, folder: &str) -> Option<Submodule> {
        self.inner.submodule(folder)
    }
}

/// A submodule that is not at hand fails only those who ask for its files.
fn or_nothing<T: Default>(found: Result<T, Error>) -> Result<T, Error> {
    match found {
        Err(Error::Unknown { .. }) => Ok(T::default()),
        found => found,
    }
}

fn is_ignored_by_default(name: &str) -> bool {
    const ENDINGS: [&str; 8] = [".jpg", ".jpeg", ".gif", ".png", ".wmv", ".flv", ".tar.gz", ".zip"];
    const NAMES: [&str; 12] = [
        ".github",
        ".circleci",
        ".travis.yml",
        ".gitlab-ci.yml",
        "appveyor.yml",
        ".drone.yml",
        "cloudbuild.yaml",
        "codeship-services.yml",
        "codeship-steps.yml",
        ".goreleaser.yml",
        ".sops.yaml",
        ".flux.yaml",
    ];
    ENDINGS.iter().any(|ending| name.ends_with(ending)) || NAMES.contains(&name)
}

#[derive(Clone)]
struct Rule {
    /// How many steps deep the file that holds the rule lies.
    depth: usize,
    steps: Vec<Step>,
    folders_only: bool,
    ignores: bool,
}

#[derive(Clone)]
enum Step {
    AnyFolders,
    Name(Pattern),
}

impl Rule {
    fn parse_all(text: &str, depth: usize) -> impl Iterator<Item = Self> {
        let lines = text.lines().filter(|line| !line.starts_with('#') && !line.trim().is_empty());
        lines.map(move |line| Self::parse(line, depth))
    }

    /// A malformed pattern has no steps, and matches nothing.
    fn parse(line: &str, depth: usize) -> Self {
        let line = if line.ends_with("\\ ") { line } else { line.trim_end_matches(' ') };
        let pattern = line.strip_prefix('!').unwrap_or(line);
        let body = pattern.strip_suffix('/').unwrap_or(pattern);
        let anywhere = (!body.contains('/')).then_some(Some(Step::AnyFolders));
        let named = body.split('/').filter(|step| !step.is_empty()).map(|step| match step {
            "**" if body.contains('/') => Some(Step::AnyFolders),
            _ => Pattern::new(step).ok().map(Step::Name),
        });
        let steps = anywhere.into_iter().chain(named).collect::<Option<_>>().unwrap_or_default();
        Self { depth, steps, folders_only: body != pattern, ignores: pattern == line }
    }

    /// Whether the rule names `path` or a folder above it.
    fn matches(&self, path: &[&str], kind: Kind) -> bool {
        let path = &path[self.depth..path.len() - usize::from(self.folders_only && kind == Kind::File)];
        // Between two `**`, the earliest place that fits is always as good as a later one.
        let mut runs = self.steps.split(|step| matches!(step, Step::AnyFolders));
        let fits = |run: &[Step], at: usize| {
            path.get(at..at + run.len()).is_some_and(|names| {
                run.iter()
                    .zip(names)
                    .all(|(step, name)| matches!(step, Step::Name(pattern) if pattern.matches(name)))
            })
        };
        let start = runs.next().filter(|first| fits(first, 0)).map(<[Step]>::len);
        let end = runs
            .fold(start, |from, run| (from?..=path.len()).find(|&at| fits(run, at)).map(|at| at + run.len()));
        end.is_some_and(|matched| matched > 0)
    }
}
