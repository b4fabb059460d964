//! The methods of strings. Positions count characters, not bytes.

use std::sync::Arc;

use careen_go::quote::quote;
use careen_go::regexp;

use super::convert;
use crate::built_in::base64;
use crate::cel::Evaluator;
use crate::cel::value::{Outcome, Stop, Val, error, no_overload};

impl Evaluator<'_> {
    pub(super) fn string_method(&mut self, name: &str, text: &str, rest: &[Val]) -> Outcome {
        Ok(match (name, rest) {
            ("contains", [Val::String(part)]) => Val::Bool(text.contains(&**part)),
            ("startsWith", [Val::String(part)]) => Val::Bool(text.starts_with(&**part)),
            ("endsWith", [Val::String(part)]) => Val::Bool(text.ends_with(&**part)),
            ("lowerAscii", []) => Val::text(text.to_ascii_lowercase()),
            ("upperAscii", []) => Val::text(text.to_ascii_uppercase()),
            ("trim", []) => Val::text(text.trim()),
            ("reverse", []) => Val::text(String::from_iter(text.chars().rev())),
            ("strings.quote", []) => Val::text(quote(text)),
            ("base64.decode", []) => {
                Val::Bytes(base64::decode(text).ok_or_else(|| error("illegal base64 data"))?.into())
            }
            ("charAt", [Val::Int(at)]) => {
                Val::text(String::from_iter(text[offset(text, *at)?..].chars().take(1)))
            }
            ("substring", [Val::Int(start)]) => Val::text(&text[offset(text, *start)?..]),
            ("substring", [Val::Int(start), Val::Int(end)]) => {
                let part = text.get(offset(text, *start)?..offset(text, *end)?);
                Val::text(part.ok_or_else(|| error("invalid substring range"))?)
            }
            ("indexOf", [Val::String(part)]) => position(text, text.find(&**part)),
            ("lastIndexOf", [Val::String(part)]) => position(text, text.rfind(&**part)),
            ("indexOf", [Val::String(part), Val::Int(from)]) => {
                let from = offset(text, (*from).min(text.chars().count() as i64))?;
                position(text, text[from..].find(&**part).map(|found| from + found))
            }
            ("lastIndexOf", [Val::String(part), Val::Int(last)]) => {
                let last = offset(text, (*last).min(text.chars().count() as i64))?;
                position(text, text[..text.floor_char_boundary(last + part.len())].rfind(&**part))
            }
            ("replace", [Val::String(old), Val::String(new), limit @ ..]) => {
                let count = text.matches(&**old).take(most(limit)?).count();
                self.spend(count.saturating_mul(new.len()) / 10)?;
                Val::text(text.replacen(&**old, new, count))
            }
            ("split", [Val::String(separator), limit @ ..]) => {
                self.spend(text.matches(&**separator).count())?;
                Val::list(split(text, separator, most(limit)?).into_iter().map(Val::text).collect())
            }
            ("format", [Val::List(values)]) => Val::text(self.format(text, &values.items)?),
            _ => return Err(no_overload()),
        })
    }

    /// `matches`, `find` and `findAll`.
    pub(super) fn search(
        &mut self,
        name: &str,
        text: &str,
        pattern: &str,
        rest: &[Val],
        is_constant: bool,
    ) -> Outcome {
        self.spend((text.len() / 10).saturating_mul(pattern.len() / 4))?;
        // An expression can make any number of patterns, so those are paid for and not kept.
        let compiled = if is_constant {
            self.patterns.get(pattern)
        } else {
            self.spend(regexp::cost(pattern) / 10)?;
            regexp::compile(pattern).ok().map(Arc::new)
        };
        let compiled =
            compiled.ok_or_else(|| Stop::Unknown("careen cannot compile its regular expression".into()))?;
        let part = |range| Val::text(text.get::<std::ops::Range<usize>>(range).unwrap_or_default());
        Ok(match name {
            "matches" => Val::Bool(compiled.is_match(text)),
            "find" => part(compiled.find(text.as_bytes()).unwrap_or_default()),
            _ => {
                self.spend(text.len())?;
                Val::list(
                    compiled.find_all(text.as_bytes(), Some(most(rest)?)).into_iter().map(part).collect(),
                )
            }
        })
    }

    fn format(&mut self, mut template: &str, values: &[Val]) -> Outcome<String> {
        let (mut out, mut values) = (String::new(), values.iter());
        while let Some((plain, clause)) = template.split_once('%') {
            out.push_str(plain);
            let after_precision = clause.trim_start_matches(|c: char| c == '.' || c.is_ascii_digit());
            let precision = clause[..clause.len() - after_precision.len()].trim_start_matches('.');
            let mut chars = after_precision.chars();
            let verb = chars.next().ok_or_else(|| error("unexpected end of string"))?;
            template = chars.as_str();
            if verb == '%' {
                out.push('%');
                continue;
            }
            let value = values.next().ok_or_else(|| error("index out of range"))?;
            out.push_str(&match (verb, value) {
                ('s', _) => self.shown(value, false)?,
                ('d', Val::Int(_) | Val::Uint(_)) => self.shown(value, false)?,
                ('f', Val::Double(number)) => {
                    format!("{number:.*}", precision.parse::<u8>().map_or(6, usize::from))
                }
                ('x', Val::Int(number @ 0..)) => format!("{number:x}"),
                ('X', Val::Int(number @ 0..)) => format!("{number:X}"),
                ('o', Val::Int(number @ 0..)) => format!("{number:o}"),
                ('b', Val::Int(number @ 0..)) => format!("{number:b}"),
                _ => {
                    return Err(Stop::Unknown(format!(
                        "careen cannot format a {} with `%{verb}`",
                        value.type_name()
                    )));
                }
            });
        }
        Ok(out + template)
    }

    /// A value as `%s` writes it. Strings within a list have quotes.
    fn shown(&mut self, value: &Val, is_item: bool) -> Outcome<String> {
        self.spend(1 + value.weight())?;
        match value {
            Val::Null => Ok("null".into()),
            Val::String(text) if is_item => Ok(quote(text.as_str())),
            Val::List(list) => {
                let items: Vec<String> =
                    list.items.iter().map(|item| self.shown(item, true)).collect::<Outcome<_>>()?;
                Ok(format!("[{}]", items.join(", ")))
            }
            _ => convert::text(value)
                .ok_or_else(|| Stop::Unknown(format!("careen cannot format a {}", value.type_name()))),
        }
    }
}

/// Where the character at `position` starts. The end of the text is a position too.
fn offset(text: &str, position: i64) -> Outcome<usize> {
    let mut starts = text.char_indices().map(|(start, _)| start).chain([text.len()]);
    usize::try_from(position)
        .ok()
        .and_then(|position| starts.nth(position))
        .ok_or_else(|| error("index out of range"))
}

fn position(text: &str, offset: Option<usize>) -> Val {
    offset.map_or(Val::Int(-1), |offset| Val::count(text[..offset].chars().count()))
}

/// An optional last argument that limits a count. A negative one is no limit.
fn most(limit: &[Val]) -> Outcome<usize> {
    match limit {
        [] => Ok(usize::MAX),
        [Val::Int(limit)] => Ok(usize::try_from(*limit).unwrap_or(usize::MAX)),
        _ => Err(no_overload()),
    }
}

/// As in Go, an empty separator splits between characters only.
fn split<'t>(text: &'t str, separator: &str, limit: usize) -> Vec<&'t str> {
    if !separator.is_empty() {
        return text.splitn(limit, separator).collect();
    }
    text.splitn(limit.saturating_add(1), "").skip(1).filter(|part| !part.is_empty()).collect()
}
