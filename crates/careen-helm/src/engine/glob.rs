//! The patterns of `.Files.Glob`, which are gobwas/glob's: `*`, `**`, `?`, `[a-c]`, `[!abc]`, `{a,b}`.

use std::ops::RangeInclusive;
use std::str::Chars;

use careen_limits::{Exceeded, Limit};

/// A pattern as gobwas/glob reads it.
pub struct Glob(Vec<Piece>);

enum Piece {
    Literal(char),
    /// `?`, which is not a slash.
    Any,
    Class {
        members: Vec<RangeInclusive<char>>,
        negated: bool,
    },
    Run {
        crosses_slashes: bool,
    },
    Choice(Vec<Vec<Piece>>),
}

impl Glob {
    /// `None` for a broken pattern.
    pub fn parse(pattern: &str) -> Result<Option<Self>, Exceeded> {
        let mut rest = pattern.chars();
        let parsed = sequence(&mut rest, 0).map(|(pieces, _)| Self(pieces));
        if parsed.is_none() {
            let read = &pattern[..pattern.len() - rest.as_str().len()];
            Limit::PatternNesting
                .admit(read.matches('{').count().saturating_sub(read.matches('}').count()))?;
        }
        Ok(parsed)
    }

    /// Whether all of `path` matches. `*` and `?` stop at a slash.
    pub fn matches(&self, path: &str) -> bool {
        self.matches_with(path, Some('/'))
    }

    /// Whether all of `text` matches, with no special treatment of slashes.
    pub fn matches_text(&self, text: &str) -> bool {
        self.matches_with(text, None)
    }

    fn matches_with(&self, path: &str, separator: Option<char>) -> bool {
        let path: Vec<_> = path.chars().collect();
        let mut start = vec![false; path.len() + 1];
        start[0] = true;
        advance(&self.0, &path, separator, start)[path.len()]
    }
}

/// The pieces up to the end of an alternative, and whether another alternative follows.
fn sequence(rest: &mut Chars, nesting: usize) -> Option<(Vec<Piece>, bool)> {
    let mut pieces = Vec::new();
    loop {
        pieces.push(match rest.next() {
            None => return Some((pieces, false)),
            Some(end @ (',' | '}')) if nesting > 0 => return Some((pieces, end == ',')),
            Some('*') => Piece::Run { crosses_slashes: eat(rest, '*') },
            Some('?') => Piece::Any,
            Some('[') => class(rest)?,
            Some('{') if nesting >= Limit::PatternNesting.get() => return None,
            Some('{') => choice(rest, nesting + 1)?,
            Some('\\') if rest.as_str().is_empty() => continue,
            Some('\\') => Piece::Literal(rest.next()?),
            Some(plain) => Piece::Literal(plain),
        });
    }
}

fn choice(rest: &mut Chars, nesting: usize) -> Option<Piece> {
    let mut alternatives = Vec::new();
    loop {
        let (pieces, more) = sequence(rest, nesting)?;
        alternatives.push(pieces);
        if !more {
            return Some(Piece::Choice(alternatives));
        }
    }
}

/// A class is one range or one list of characters, never a mix.
fn class(rest: &mut Chars) -> Option<Piece> {
    let (negated, mut members) = (eat(rest, '!'), Vec::new());
    let mut next = rest.next().filter(|&first| first != ']')?;
    if eat(rest, '-') {
        let range = next..=rest.next()?;
        return (!range.is_empty() && eat(rest, ']')).then(|| Piece::Class { members: vec![range], negated });
    }
    while next != ']' {
        let member = if next == '\\' { rest.next()? } else { next };
        members.push(member..=member);
        next = rest.next()?;
    }
    Some(Piece::Class { members, negated })
}

fn eat(rest: &mut Chars, expected: char) -> bool {
    rest.as_str().starts_with(expected) && rest.next().is_some()
}

/// From the offsets in `path` at which `pieces` may start, those at which they may end.
fn advance(pieces: &[Piece], path: &[char], separator: Option<char>, mut reached: Vec<bool>) -> Vec<bool> {
    for piece in pieces {
        let step = |fits: &dyn Fn(char) -> bool| {
            std::iter::once(false)
                .chain(path.iter().zip(&reached).map(|(&c, &before)| before && fits(c)))
                .collect()
        };
        reached = match piece {
            Piece::Literal(literal) => step(&|c| c == *literal),
            Piece::Any => step(&|c| Some(c) != separator),
            Piece::Class { members, negated } => {
                step(&|c| members.iter().any(|range| range.contains(&c)) != *negated)
            }
            Piece::Run { crosses_slashes } => {
                for (at, &c) in path.iter().enumerate() {
                    reached[at + 1] |= reached[at] && (*crosses_slashes || Some(c) != separator);
                }
                reached
            }
            Piece::Choice(alternatives) => {
                let ends =
                    alternatives.iter().map(|pieces| advance(pieces, path, separator, reached.clone()));
                ends.reduce(|a, b| a.iter().zip(b).map(|(a, b)| a | b).collect()).unwrap_or_default()
            }
        };
        if !reached.contains(&true) {
            break;
        }
    }
    reached
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_piece_matches_what_it_should() {
        let cases = [
            ("*.txt", "é.txt", "d/a.txt"),
            ("**.txt", "d/e/a.txt", "a.md"),
            ("d/**/*", "d/e/a", "d/a"),
            ("{a,d/{b,c}}.?", "d/c.x", "d/a.x"),
            ("[!a-c][xy]", "dy", "by"),
            (r"a\*,", "a*,", "ab,"),
        ];
        for (pattern, good, bad) in cases {
            let glob = Glob::parse(pattern).unwrap().unwrap();
            assert!(glob.matches(good) && !glob.matches(bad), "{pattern}");
        }
        assert!(["[", "[a-z0-9]"].iter().all(|broken| Glob::parse(broken).unwrap().is_none()));
        assert!(Glob::parse(&"{".repeat(101)).is_err());
    }
}
