//! The functions that `guards.libsonnet` calls. No program can reach them.

use base64::prelude::*;
use careen_limits::Limit;
use careen_yaml::{Dialect, List, Value as Data};
use rsjsonnet_lang::program::{Program, Value};

use crate::budget::Budget;
use crate::error::Problem;
use crate::value::from_data;

pub(crate) const NAMES: [&str; 8] =
    ["base64", "fromBase64", "spend", "admitString", "admitArray", "digits", "readFormat", "readYaml"];

pub(crate) fn call<'p>(
    program: &mut Program<'p>,
    budget: &mut Budget,
    name: &str,
    argument: &Value<'p>,
) -> Result<Value<'p>, Problem> {
    let number = argument.as_number().unwrap_or_default();
    let text = || argument.to_string().unwrap_or_default();
    budget.spend(if name == "spend" { number as usize } else { 0 })?;
    match name {
        "admitString" => Limit::StringBytes.admit(number as usize)?,
        "admitArray" => Limit::Items.admit(number as usize)?,
        "digits" => return Ok(Value::string(&digits(number))),
        "base64" if text().chars().any(|c| c > '\u{ff}') => {
            return Err("std.base64 takes no character above U+00FF".into());
        }
        // The evaluator's own take a string as Latin-1.
        "base64" => return Ok(Value::string(&BASE64_STANDARD.encode(text()))),
        "fromBase64" => {
            let bytes = BASE64_STANDARD.decode(text().replace(['\r', '\n'], ""));
            let bytes = bytes.map_err(|_| "std.base64Decode was not given base64")?;
            return Ok(Value::string(&careen_yaml::json::lossy(&bytes)));
        }
        "readFormat" => return Ok(from_data(program, &read_format(&text(), budget)?)),
        "readYaml" => return Ok(from_data(program, &read_yaml(&text(), budget)?)),
        _ => {}
    }
    Ok(Value::bool(true))
}

/// A number as go-jsonnet writes it in a string: every digit of a whole one, and C's `%.17g` of others.
fn digits(number: f64) -> String {
    if number.fract() == 0.0 {
        return format!("{number:.0}");
    }
    let scientific = format!("{number:.16e}");
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or_default();
    let exponent: i32 = exponent.parse().unwrap_or_default();
    if exponent < -4 {
        return format!("{}e-{:02}", mantissa.trim_end_matches('0').trim_end_matches('.'), -exponent);
    }
    let decimals = (16 - exponent) as usize;
    format!("{number:.decimals$}").trim_end_matches('0').to_owned()
}

/// A format without its `(key)`s, and the key, letter and decimals of each value that it takes. A `*` takes
/// a value too, and decimals that come from one are null.
fn read_format(format: &str, budget: &mut Budget) -> Result<Data, Problem> {
    let mut plain = String::new();
    let mut codes = List::new();
    let mut take = |key: Option<&str>, letter: &str, decimals: Data| {
        codes.push(Data::List(List::from([key.map_or(Data::Null, Data::from), letter.into(), decimals])));
    };
    let mut padding = 0usize;
    let mut rest = format;
    while let Some((before, mut code)) = rest.split_once('%') {
        budget.spend(1)?;
        let mut key = None;
        if let Some((name, after)) = code.strip_prefix('(').and_then(|code| code.split_once(')')) {
            (key, code) = (Some(name), after);
        }
        let options_end = code.find(|c| !"#0123456789-+ .*hlL".contains(c)).unwrap_or(code.len());
        let (options, after) = code.split_at(options_end);
        let (letter, after) = after.split_at(after.ceil_char_boundary(1));
        for width in options.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty()) {
            padding = padding.saturating_add(width.parse().unwrap_or(usize::MAX));
        }
        for star in options.matches('*').take(2) {
            take(None, star, Data::Null);
        }
        if letter != "%" {
            let decimals = match options.split_once('.') {
                None => Data::Int(6),
                Some((_, "*")) => Data::Null,
                Some((_, decimals)) => Data::Int(decimals.parse().unwrap_or_default()),
            };
            take(key, letter, decimals);
        }
        plain.extend([before, "%", options, letter]);
        rest = after;
    }
    Limit::StringBytes.admit(padding)?;
    plain += rest;
    Ok(Data::List(List::from([plain.as_str().into(), Data::List(codes)])))
}

/// `std.parseYaml`: YAML 1.1, and an array of documents if the text has a `---`.
fn read_yaml(text: &str, budget: &mut Budget) -> Result<Data, Problem> {
    let mut documents = Vec::<String>::new();
    let mut is_stream = false;
    for line in text.lines() {
        let is_marker =
            line.strip_prefix("---").is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\t']));
        is_stream |= is_marker;
        match documents.last_mut() {
            Some(document) if !is_marker => document.extend([line, "\n"]),
            _ => documents.push(format!("{line}\n")),
        }
    }
    let mut values = List::new();
    for document in &documents {
        let value = careen_yaml::read(document, Dialect::Kubernetes);
        let value = value.map_err(|error| format!("std.parseYaml: {error}"))?;
        // Aliases share one value here, and each becomes a copy in the evaluator.
        spend_on(&value, budget)?;
        values.push(value);
    }
    Ok(if is_stream { Data::List(values) } else { values.pop().unwrap_or_default() })
}

fn spend_on(value: &Data, budget: &mut Budget) -> Result<(), Problem> {
    let mut waiting = vec![value];
    while let Some(value) = waiting.pop() {
        budget.spend(4 + value.as_str().map_or(0, str::len) / 64)?;
        match value {
            Data::List(items) => waiting.extend(items),
            Data::Map(map) => waiting.extend(map.iter().map(|(_, field)| field)),
            _ => {}
        }
    }
    Ok(())
}
