//! Flux's `${VAR}` language, which looks like a shell's and is not.
//!
//! `$VAR` is left alone, `$$` is `$`, and every default operator (`=`, `:=`, `:-`, `:+`, `:?`) means
//! "this, if the variable is empty". An argument is always expanded, used or not.

use std::borrow::Cow;

use careen_cluster::Secrets;
use careen_go::path::Pattern;
use careen_go::rune;
use careen_kube::{is_placeholder_in, placeholder};
use careen_limits::Limit;

use super::SubstitutionError;

type Expanded<T> = Result<T, SubstitutionError>;

/// Whether a backslash or a second `$` takes the meaning from the next character of an argument.
#[derive(Clone, Copy, PartialEq)]
enum Escapes {
    On,
    Off,
}

/// What an expansion has met so far.
#[derive(Default)]
pub(super) struct Tally {
    /// The bytes of values that were gone through.
    pub bytes: usize,
    /// Whether the length of a placeholder was taken.
    pub measured_unknown: bool,
}

/// Expands each reference in `text`. `value_of` gives a variable's value, and is told whether a default stands ready.
pub(super) fn expand<'v>(
    text: &str,
    secrets: &Secrets,
    tally: &mut Tally,
    value_of: &mut dyn FnMut(&str, bool) -> Cow<'v, str>,
) -> Expanded<String> {
    let mut expander = Expander { rest: text, secrets, tally, value_of };
    let mut out = String::with_capacity(text.len());
    while let Some((before, after)) = expander.rest.split_once('$') {
        out.push_str(before);
        expander.rest = after;
        if expander.eat("{") {
            out.push_str(&expander.reference(0).map_err(|error| error.near(after))?);
            within_limit(out.len())?;
        } else {
            expander.eat("$");
            out.push('$');
        }
    }
    Ok(out + expander.rest)
}

fn within_limit(bytes: usize) -> Expanded<()> {
    Ok(Limit::StringBytes.admit(bytes)?)
}

fn malformed(problem: &'static str) -> SubstitutionError {
    SubstitutionError::Syntax { problem, near: String::new() }
}

struct Expander<'t, 'f, 'v> {
    rest: &'t str,
    secrets: &'f Secrets,
    tally: &'f mut Tally,
    value_of: &'f mut dyn FnMut(&str, bool) -> Cow<'v, str>,
}

impl<'t> Expander<'t, '_, '_> {
    /// Counts `bytes` of work against the limit.
    fn spend(&mut self, bytes: usize) -> Expanded<()> {
        self.tally.bytes = self.tally.bytes.saturating_add(bytes);
        Ok(Limit::OutputBytes.admit(self.tally.bytes)?)
    }

    fn eat(&mut self, token: &str) -> bool {
        self.eat_any(&[token]).is_some()
    }

    fn eat_any<'k>(&mut self, tokens: &[&'k str]) -> Option<&'k str> {
        let token = tokens.iter().find(|token| self.rest.starts_with(**token))?;
        self.rest = &self.rest[token.len()..];
        Some(token)
    }

    fn eat_run(&mut self, repeated: char) -> bool {
        let before = self.rest.len();
        self.rest = self.rest.trim_start_matches(repeated);
        self.rest.len() < before
    }

    /// Expands what follows `${`, up to and with its `}`.
    fn reference(&mut self, depth: usize) -> Expanded<String> {
        const DEFAULTS: [&str; 5] = [":=", ":-", ":?", ":+", "="];
        const OTHERS: [&str; 15] =
            [":", "//", "/#", "/%", "/", "##", "#", "%%", "%", ",,", "^^", ",^", "^,", ",", "^"];
        Limit::PatternNesting.admit(depth)?;
        let wants_length = self.eat("#");
        let end = self.rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(self.rest.len());
        let (name, rest) = self.rest.split_at(end);
        self.rest = rest;
        if name.is_empty() {
            return Err(malformed("unable to parse variable name"));
        }
        let has_default = !wants_length && self.eat_any(&DEFAULTS).is_some();
        let value = (self.value_of)(name, has_default).into_owned();
        self.spend(value.len())?;
        let operator = if wants_length || has_default { None } else { self.eat_any(&OTHERS) };
        let result = match operator {
            None if wants_length => {
                self.tally.measured_unknown |= is_placeholder_in(&value);
                value.len().to_string()
            }
            None if has_default => self.or_default(value, depth)?,
            None => value,
            Some(form) => {
                let mut result = self.changed(&value, form, depth)?;
                // What is made of an unknown value is unknown too, and must look it.
                if is_placeholder_in(&value) && !is_placeholder_in(&result) {
                    result = placeholder(name).to_string();
                }
                if !self.secrets.follow(&value, &result) {
                    return Err(SubstitutionError::CutsSecret(name.into()));
                }
                result
            }
        };
        if self.eat("}") { Ok(result) } else { Err(malformed("missing closing brace")) }
    }

    /// `value` after the operator `form`, whose arguments come next.
    fn changed(&mut self, value: &str, form: &str, depth: usize) -> Expanded<String> {
        match form {
            ":" => self.substring(value, depth),
            "/" | "//" | "/#" | "/%" => self.replaced(value, form, depth),
            "#" | "##" | "%" | "%%" => {
                let glob = self.argument(&['}'], Escapes::Off, depth)?;
                // Each prefix is matched by itself.
                self.spend(
                    (value.len() / 16).saturating_mul(value.len()).saturating_mul(1 + glob.len() / 16),
                )?;
                Ok(trimmed(value, form, &glob))
            }
            _ => Ok(recased(value, form)),
        }
    }

    /// One nested reference, or a run of text up to one of `stops` or a nested reference.
    fn argument(&mut self, stops: &[char], escapes: Escapes, depth: usize) -> Expanded<String> {
        if self.eat("${") {
            return self.reference(depth + 1);
        }
        let mut text = String::new();
        while !self.rest.starts_with("${") && !self.rest.starts_with(stops) {
            if escapes == Escapes::On
                && ["$$", "\\/", "\\\\"].iter().any(|escape| self.rest.starts_with(escape))
            {
                self.rest = &self.rest[1..];
            }
            let mut chars = self.rest.chars();
            text.push(chars.next().ok_or(malformed("missing closing brace"))?);
            self.rest = chars.as_str();
        }
        if text.is_empty() {
            Err(malformed("unable to parse substitution within function"))
        } else {
            Ok(text)
        }
    }

    fn or_default(&mut self, value: String, depth: usize) -> Expanded<String> {
        let mut default = String::new();
        while !self.rest.starts_with('}') {
            default += &self.argument(&['}'], Escapes::Off, depth)?;
            within_limit(default.len())?;
        }
        Ok(if value.is_empty() { default } else { value })
    }

    /// `${VAR:offset:length}`, which counts bytes. An offset or length that is no number gives the whole value.
    fn substring(&mut self, value: &str, depth: usize) -> Expanded<String> {
        let offset = self.argument(&[':', '}'], Escapes::Off, depth)?.parse::<isize>();
        let length = if self.eat_run(':') {
            self.argument(&['}'], Escapes::Off, depth)?.parse()
        } else {
            Ok(isize::MAX)
        };
        let (Ok(offset), Ok(length)) = (offset, length) else { return Ok(value.to_owned()) };
        let length =
            usize::try_from(length).map_err(|_| malformed("a substring's length cannot be negative"))?;
        let start = usize::try_from(offset).unwrap_or(value.len().saturating_add_signed(offset));
        let rest = value.as_bytes().get(start..).unwrap_or_default();
        Ok(String::from_utf8_lossy(&rest[..length.min(rest.len())]).into_owned())
    }

    /// `${VAR/old/new}`, and its forms for every match, a prefix and a suffix.
    fn replaced(&mut self, value: &str, form: &str, depth: usize) -> Expanded<String> {
        let old = self.argument(&['/'], Escapes::On, depth)?;
        if !self.eat_run('/') {
            return Err(malformed("bad substitution"));
        }
        let new = if self.rest.starts_with('}') {
            None
        } else {
            Some(self.argument(&['}'], Escapes::On, depth)?)
        };
        within_limit(value.matches(&old).count().saturating_mul(new.as_ref().map_or(0, String::len)))?;
        let changed = match (form, new) {
            ("/", new) => Some(value.replacen(&old, &new.unwrap_or_default(), 1)),
            ("//", new) => Some(value.replace(&old, &new.unwrap_or_default())),
            // With nothing to put in its place, Flux leaves a prefix or a suffix where it is.
            (_, None) => None,
            ("/#", Some(new)) => value.strip_prefix(&old).map(|rest| new + rest),
            (_, Some(new)) => value.strip_suffix(&old).map(|rest| rest.to_owned() + &new),
        };
        Ok(changed.unwrap_or_else(|| value.to_owned()))
    }
}

/// `value` without the prefix (`#`) or suffix (`%`) that `glob` matches. A doubled sign takes the longest.
fn trimmed(value: &str, form: &str, glob: &str) -> String {
    // Flux trims a suffix as a prefix of the reversed text, reversing the pattern too.
    let facing =
        |text: &str| if form.starts_with('%') { text.chars().rev().collect() } else { text.to_owned() };
    let text = facing(value);
    let pattern = Pattern::new(&facing(glob));
    let ends = text.char_indices().map(|(at, c)| at + c.len_utf8());
    let mut matching =
        ends.filter(|&end| pattern.as_ref().is_ok_and(|pattern| pattern.matches_text(&text[..end])));
    let cut = if form.len() == 1 { matching.next() } else { matching.next_back() };
    facing(&text[cut.unwrap_or(0)..])
}

/// `value` with its first letter, or for a doubled sign every letter, in upper (`^`) or lower (`,`) case.
fn recased(value: &str, form: &str) -> String {
    let count = match form {
        "," | "^" => 1,
        ",," | "^^" => usize::MAX,
        _ => 0,
    };
    let recase = if form.starts_with('^') { rune::to_upper } else { rune::to_lower };
    value.chars().enumerate().map(|(index, c)| if index < count { recase(c) } else { c }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expanded(text: &str) -> Expanded<String> {
        expand(text, &Secrets::default(), &mut Tally::default(), &mut |name, _| {
            Cow::Borrowed(if name == "V" { "a/b.c/d.e" } else { "" })
        })
    }

    #[test]
    fn each_form_gives_what_flux_gives() {
        let cases = [
            ("$V $$ $${V} $$${V} $", "$V $ ${V} $a/b.c/d.e $"),
            ("${E:=x${V:0:1}y} ${E=z} ${V:+w} ${E:?}", "xay z a/b.c/d.e "),
            ("${#V} ${V^} ${V^^}", "9 A/b.c/d.e A/B.C/D.E"),
            ("${V:6} ${V:2:3} ${V: -2} ${V:20}", "d.e b.c a/b.c/d.e "),
            ("${V#*/} ${V##*/} ${V%.*} ${V%%.*}", "b.c/d.e d.e a/b.c/d a/b"),
            (
                r"${V/./-} ${V//\//} ${V/#a/x} ${V/%e/x} ${V/#a/}",
                "a/b-c/d.e ab.cd.e x/b.c/d.e a/b.c/d.x a/b.c/d.e",
            ),
        ];
        for (text, expected) in cases {
            assert_eq!(expanded(text).as_deref(), Ok(expected), "{text}");
        }
    }

    #[test]
    fn what_flux_cannot_parse_is_refused() {
        let deep = "${A:=".repeat(200) + &"}".repeat(200);
        assert!(matches!(expanded(&deep), Err(SubstitutionError::Limit(_))));
        for text in ["${V-w}", "${V[@]}", "${a.b}", "${}", "${{ x }}", "${V", "${V:=x", "${V/a}", "${V:1:-1}"]
        {
            assert!(matches!(expanded(text), Err(SubstitutionError::Syntax { .. })), "{text}");
        }
    }
}
