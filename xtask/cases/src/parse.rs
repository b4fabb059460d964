//! The text of a case file to its cases.

use std::io;
use std::ops::Range;

use crate::{Case, Change, Check, Step};

const MARKERS: [&str; 6] = ["=== ", ">>> ", "~~~ ", "xxx ", "+++ ", "<<< "];

/// A line that starts with a marker, and the lines up to the next such one.
struct Section<'a> {
    marker: &'a str,
    heading: &'a str,
    line: usize,
    body: Range<usize>,
}

pub fn parse(text: &str) -> io::Result<Vec<Case>> {
    let mut shared = Vec::new();
    let mut cases: Vec<Case> = Vec::new();
    for section in sections(text) {
        if section.marker == "=== " {
            cases.push(Case { title: section.heading.to_owned(), steps: shared.clone() });
            continue;
        }
        let Some(steps) = steps_of(&section, &text[section.body.clone()]) else {
            return Err(io::Error::other(format!("the step at line {} is malformed", section.line)));
        };
        match cases.last_mut() {
            Some(case) => case.steps.extend(steps),
            None => shared.extend(steps),
        }
    }
    for case in &cases {
        if !matches!(case.steps.last(), Some(Step::Check(_))) {
            return Err(io::Error::other(format!("the case `{}` does not end in a check", case.title)));
        }
    }
    Ok(cases)
}

fn sections(text: &str) -> Vec<Section<'_>> {
    let mut sections: Vec<Section> = Vec::new();
    let mut end = 0;
    for (index, line) in text.split_inclusive('\n').enumerate() {
        end += line.len();
        let marker = MARKERS.into_iter().find(|marker| line.starts_with(marker));
        if let Some(last) = sections.last_mut() {
            match marker {
                None => last.body.end = end,
                // One blank line sets cases apart.
                Some("=== ") if text[..last.body.end].ends_with("\n\n") => last.body.end -= 1,
                Some(_) => {}
            }
        }
        if let Some(marker) = marker {
            let heading = line[marker.len()..].trim_end();
            sections.push(Section { marker, heading, line: index + 1, body: end..end });
        }
    }
    sections
}

fn steps_of(section: &Section, body: &str) -> Option<Vec<Step>> {
    let heading = section.heading;
    let step = match section.marker {
        ">>> " => Step::Change(match heading.split_once(" = ") {
            Some((path, text)) => Change::Write { path: path.to_owned(), text: unescape(text) },
            None => Change::Write { path: heading.to_owned(), text: body.to_owned() },
        }),
        "~~~ " => return edits(heading, body),
        "xxx " => Step::Change(Change::Remove { path: heading.to_owned() }),
        "+++ " if heading == "commit" => Step::Commit { tag: None },
        "+++ " => Step::Commit { tag: Some(heading.strip_prefix("commit ")?.to_owned()) },
        "<<< " => {
            let (kind, command) = heading.split_once(' ').unwrap_or((heading, ""));
            Step::Check(Check {
                kind: kind.to_owned(),
                words: shlex::split(command)?,
                expected: body.to_owned(),
                line: section.line,
                span: section.body.clone(),
            })
        }
        _ => return None,
    };
    Some(vec![step])
}

fn unescape(text: &str) -> String {
    text.replace("\\n", "\n").replace("\\r", "\r").replace("\\t", "\t").replace("\\uFEFF", "\u{feff}")
}

fn edits(path: &str, body: &str) -> Option<Vec<Step>> {
    let mut lines = body.lines().peekable();
    let mut steps = Vec::new();
    while lines.peek().is_some() {
        let mut run = |sign: &str| {
            let mut texts = Vec::new();
            while let Some(line) = lines.next_if(|line| line.starts_with(sign)) {
                texts.push(&line[sign.len()..]);
            }
            texts.join("\n")
        };
        let old = run("- ");
        let new = run("+ ");
        if old == new {
            return None;
        }
        steps.push(Step::Change(Change::Edit { path: path.to_owned(), old, new }));
    }
    Some(steps)
}
