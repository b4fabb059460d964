//! The sorts of pattern in Argo CD's specs and settings. A broken pattern matches nothing.

use careen_files::{Files, Kind};
use careen_go::path;
use careen_helm::Glob;

/// Whether `text` matches a glob in which `*` stands for anything, and `{a,b}` for either.
pub(crate) fn matches(pattern: &str, text: &str) -> bool {
    if pattern == "*" {
        return true;
    }
    if !is_glob(pattern) {
        return pattern == text;
    }
    matches!(Glob::parse(pattern), Ok(Some(glob)) if glob.matches_text(text))
}

/// As [`matches()`], but `*` stops at a slash and `**` does not.
pub(crate) fn matches_path(pattern: &str, text: &str) -> bool {
    matches!(Glob::parse(pattern), Ok(Some(glob)) if glob.matches(text))
}

/// Whether one of `patterns` matches `namespace`. One between slashes is a regular expression.
pub(crate) fn matches_namespace<'p>(patterns: impl IntoIterator<Item = &'p str>, namespace: &str) -> bool {
    patterns.into_iter().any(|pattern| {
        match pattern.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
            Some(expression) => {
                careen_go::regexp::compile(expression).is_ok_and(|found| found.is_match(namespace))
            }
            None => matches(pattern, namespace),
        }
    })
}

/// Whether a file's path matches a pattern in which a step of `**` stands for any number of folders.
pub(crate) fn matches_at_any_depth(pattern: &str, file: &str) -> bool {
    let steps = Vec::from_iter(file.split('/'));
    // Which numbers of steps the pattern so far can have used up.
    let mut reached = vec![false; steps.len() + 1];
    reached[0] = true;
    for part in pattern.split('/') {
        let mut next = vec![false; steps.len() + 1];
        for used in 0..=steps.len() {
            if part == "**" {
                next[used] = reached[used] || (used > 0 && next[used - 1]);
            } else if used > 0 && reached[used - 1] {
                next[used] = matches(part, steps[used - 1]);
            }
        }
        reached = next;
    }
    reached[steps.len()]
}

/// Whether `text` has any character that is special in a glob.
pub(crate) fn is_glob(text: &str) -> bool {
    text.contains(['*', '?', '[', '{', '\\'])
}

/// The files that `pattern` could match: all that lie under its steps before the first wildcard.
pub(crate) fn candidates(files: &dyn Files, pattern: &str) -> Result<Vec<String>, careen_files::Error> {
    let plain_steps = Vec::from_iter(pattern.split('/').take_while(|step| !is_glob(step)));
    let start = path::clean(&plain_steps.join("/")).into_owned();
    match files.kind(&start)? {
        Some(Kind::Folder) => files.files_under(&start),
        Some(Kind::File) => Ok(vec![start]),
        None => Ok(Vec::new()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_stars_stand_for_any_number_of_folders() {
        let cases = [
            ("envs/**/*.yaml", "envs/a.yaml", true),
            ("envs/**/*.yaml", "envs/eu/west/a.yaml", true),
            ("envs/*.yaml", "envs/eu/a.yaml", false),
            ("envs/{eu,us}/a.yaml", "envs/us/a.yaml", true),
            ("envs/**", "other/a.yaml", false),
        ];
        for (pattern, file, expected) in cases {
            assert_eq!(matches_at_any_depth(pattern, file), expected, "{pattern} {file}");
        }
    }

    #[test]
    fn a_namespace_matches_a_glob_or_an_expression() {
        assert!(matches_namespace(["other", "team-*"], "team-a"));
        assert!(matches_namespace(["/^team-[ab]$/"], "team-b"));
        assert!(!matches_namespace(["/^team-[ab]$/"], "team-c"));
    }
}
