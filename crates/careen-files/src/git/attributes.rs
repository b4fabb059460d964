//! The `.gitattributes` that hold in one folder of a checkout.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use gix_attributes::State;
use gix_attributes::glob::pattern::Case;
use gix_attributes::glob::{Pattern, wildmatch};
use gix_attributes::parse::Kind as LineKind;

use crate::Contents;

pub(super) const ATTRIBUTES_FILE: &str = ".gitattributes";

/// The attributes by which git changes more of a file than its line ends.
const REWRITING: [&str; 3] = ["filter", "ident", "working-tree-encoding"];

#[derive(Clone)]
pub(super) struct AttributeRules {
    case: Case,
    /// The weakest first.
    files: Vec<Arc<RulesFile>>,
    /// `.git/info/attributes`, which is stronger than any other.
    overrides: Option<Arc<RulesFile>>,
}

/// It is parsed only once a file may need converting.
struct RulesFile {
    /// How much of a path from the top lies above the file, with its slash.
    prefix_bytes: usize,
    contents: Contents,
    may_rewrite: bool,
    lines: OnceLock<Vec<Line>>,
}

struct Line {
    subject: Subject,
    assignments: Vec<(String, State)>,
}

enum Subject {
    Paths(Pattern),
    Macro(String),
}

/// One file's attributes, by name.
pub(super) type Attributes<'r> = HashMap<&'r str, &'r State>;

impl AttributeRules {
    pub(super) fn new(case: Case, overrides: Option<Contents>) -> Self {
        Self { case, files: Vec::new(), overrides: overrides.map(|contents| RulesFile::new(contents, 0)) }
    }

    pub(super) fn add(&mut self, contents: Contents, prefix_bytes: usize) {
        self.files.push(RulesFile::new(contents, prefix_bytes));
    }

    /// False if no file here has a filter, an encoding or `ident`.
    pub(super) fn may_rewrite(&self) -> bool {
        self.strongest_first().any(|file| file.may_rewrite)
    }

    /// `path` is that of a file in this folder, from the top of the checkout.
    pub(super) fn of(&self, path: &str) -> Attributes<'_> {
        let mut attributes = Attributes::default();
        for file in self.strongest_first() {
            let below = &path[file.prefix_bytes..];
            let name_start = below.rfind('/').map(|slash| slash + 1);
            for line in file.lines().iter().rev() {
                let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
                if let Subject::Paths(pattern) = &line.subject
                    && pattern.matches_repo_relative_path(
                        below.into(),
                        name_start,
                        Some(false),
                        self.case,
                        mode,
                    )
                {
                    self.assign(line, &mut attributes);
                }
            }
        }
        attributes
    }

    /// Gives each attribute of `line` that has no value yet its value, and so for those of a macro that it sets.
    fn assign<'r>(&'r self, line: &'r Line, attributes: &mut Attributes<'r>) {
        let mut pending = Vec::from_iter(&line.assignments);
        while let Some((name, state)) = pending.pop() {
            if attributes.contains_key(&**name) {
                continue;
            }
            attributes.insert(name, state);
            match self.definition_of(name).filter(|_| *state == State::Set) {
                Some(definition) => pending.extend(&definition.assignments),
                None if name == "binary" && *state == State::Set => {
                    attributes.entry("text").or_insert(&State::Unset);
                }
                None => {}
            }
        }
    }

    /// A file in a subfolder cannot define a macro.
    fn definition_of(&self, name: &str) -> Option<&Line> {
        let at_top = self.strongest_first().filter(|file| file.prefix_bytes == 0);
        let mut lines = at_top.flat_map(|file| file.lines().iter().rev());
        lines.find(|line| matches!(&line.subject, Subject::Macro(own) if own == name))
    }

    fn strongest_first(&self) -> impl Iterator<Item = &Arc<RulesFile>> {
        self.overrides.iter().chain(self.files.iter().rev())
    }
}

impl RulesFile {
    fn new(contents: Contents, prefix_bytes: usize) -> Arc<Self> {
        let may_rewrite =
            REWRITING.iter().any(|word| memchr::memmem::find(&contents, word.as_bytes()).is_some());
        Arc::new(Self { prefix_bytes, contents, may_rewrite, lines: OnceLock::new() })
    }

    /// Like git, this passes over a line that is malformed, or whose pattern is negative.
    fn lines(&self) -> &[Line] {
        self.lines.get_or_init(|| {
            let lines =
                gix_attributes::parse(&self.contents).flatten().filter_map(|(kind, assignments, _)| {
                    let subject = match kind {
                        LineKind::Pattern(pattern) if pattern.is_negative() => return None,
                        LineKind::Pattern(pattern) => Subject::Paths(pattern),
                        LineKind::Macro(name) => Subject::Macro(name.as_str().to_owned()),
                    };
                    let owned = assignments.map(|parsed| {
                        parsed.ok().map(|assignment| {
                            (assignment.name.as_str().to_owned(), assignment.state.to_owned())
                        })
                    });
                    Some(Line { subject, assignments: owned.collect::<Option<_>>()? })
                });
            lines.collect()
        })
    }
}
