//! SOPS's INI files. Only the layout that SOPS itself writes is read, and the plain text gets that
//! layout too, byte for byte, since a generator puts the whole file into a Secret.

use careen_limits::Limit;
use careen_yaml::json::lossy;

use super::cipher::{AgeKeys, Fault, Seal, Unsealer};
use crate::Secrets;

/// The section of the keys that come before any heading.
const UNNAMED: &str = "DEFAULT";
const LONG_QUOTE: &str = r#"""""#;
const MALFORMED: Fault = "it is not INI as SOPS writes it";

struct Section<'t> {
    comments: Vec<&'t str>,
    name: &'t str,
    settings: Vec<Setting<'t>>,
}

struct Setting<'t> {
    comments: Vec<&'t str>,
    /// With its quotes, if it has any.
    written_key: &'t str,
    key: &'t str,
    value: &'t str,
}

pub(super) fn decrypt(text: &str, keys: &AgeKeys, secrets: &Secrets) -> Result<Vec<u8>, Fault> {
    let (block, sections): (Vec<_>, Vec<_>) =
        read(text).ok_or(MALFORMED)?.into_iter().partition(|section| section.name == "sops");
    let block =
        block.iter().flat_map(|section| &section.settings).map(|setting| (setting.key, setting.value));
    let unsealer = Unsealer::new(Seal::from_flat(block), keys, secrets)?;
    let mut plain = String::new();
    for (index, Section { comments, name, settings }) in sections.iter().enumerate() {
        let path = format!("{name}:");
        if index > 0 {
            let gap = if plain.is_empty() { "" } else { "\n" };
            plain.extend([gap, &open_comments(comments, &path, &unsealer), "[", name, "]\n"]);
        }
        let width = settings.iter().map(|setting| setting.written_key.len()).max().unwrap_or(0);
        for Setting { comments, written_key, key, value } in settings {
            let opened = unsealer.value(value, &format!("{path}{key}:"))?;
            let value = opened.map_or_else(|| (*value).to_owned(), |opened| lossy(&opened.text).to_string());
            let comments = open_comments(comments, &path, &unsealer);
            let quote = quote_for(&value);
            let padding = " ".repeat(width - written_key.len());
            plain.extend([&*comments, written_key, &padding, " = ", quote, &value, quote, "\n"]);
            // One very long key pads every other line.
            Limit::FileBytes
                .admit(plain.len())
                .map_err(|_| "its plain text is past the limit `file-bytes`")?;
        }
    }
    Ok(plain.into())
}

/// Decrypts comments. Adjacent ones are encrypted as one, in which each but the first keeps its mark.
fn open_comments(comments: &[&str], path: &str, unsealer: &Unsealer<'_>) -> String {
    let mut plain = String::new();
    for comment in comments {
        let (mark, text) = split_mark(comment);
        for line in unsealer.comment(&format!("{mark} "), text, path).lines() {
            let (mark, text) = split_mark(line);
            plain.extend([mark, " ", text, "\n"]);
        }
    }
    plain
}

fn split_mark(comment: &str) -> (&str, &str) {
    match comment.strip_prefix('#') {
        Some(text) => ("#", text.trim()),
        None => (";", comment.strip_prefix(';').unwrap_or(comment).trim()),
    }
}

fn quote_for(value: &str) -> &'static str {
    if value.contains(['\n', '`']) {
        LONG_QUOTE
    } else if value.contains(['#', ';']) {
        "`"
    } else if value.trim() != value {
        "\""
    } else {
        ""
    }
}

/// The sections of `text`, of which the first is always the unnamed one.
fn read(mut text: &str) -> Option<Vec<Section<'_>>> {
    let mut sections = vec![Section { comments: Vec::new(), name: UNNAMED, settings: Vec::new() }];
    let mut comments = Vec::new();
    loop {
        text = text.trim_start();
        let (line, after) = first_line(text);
        if line.is_empty() {
            return Some(sections);
        } else if line.starts_with(['#', ';']) {
            comments.push(line);
            text = after;
        } else if let Some(heading) = line.strip_prefix('[') {
            let name = heading.strip_suffix(']')?;
            sections.push(Section { comments: std::mem::take(&mut comments), name, settings: Vec::new() });
            text = after;
        } else {
            let (setting, rest) = read_setting(text, std::mem::take(&mut comments))?;
            sections.last_mut()?.settings.push(setting);
            text = rest;
        }
    }
}

/// The setting at the start of `text`, and what follows it.
fn read_setting<'t>(text: &'t str, comments: Vec<&'t str>) -> Option<(Setting<'t>, &'t str)> {
    let (line, _) = first_line(text);
    let (key, after_key) = match opening_quote(line) {
        Some(quote) => line[quote.len()..].split_once(quote)?,
        None => line.split_at(line.find('=')?),
    };
    let equals = line.len() - after_key.trim_start().strip_prefix('=')?.len() - 1;
    let rest = text[equals + 1..].trim_start_matches([' ', '\t']);
    let (value, rest) = match opening_quote(rest) {
        Some(quote) => {
            // It ends at the last quote of the first line that has one.
            let inner = &rest[quote.len()..];
            let first = inner.find(quote)?;
            let end = first + first_line(&inner[first..]).0.rfind(quote)?;
            (&inner[..end], &inner[end + quote.len()..])
        }
        None => {
            let (value, rest) = first_line(rest);
            let unquoted = value.strip_prefix('"').and_then(|value| value.strip_suffix('"'));
            (unquoted.filter(|inner| !inner.contains('"')).unwrap_or(value), rest)
        }
    };
    Some((Setting { comments, written_key: line[..equals].trim_end(), key: key.trim(), value }, rest))
}

fn opening_quote(text: &str) -> Option<&'static str> {
    [LONG_QUOTE, "`"].into_iter().find(|quote| text.starts_with(quote))
}

fn first_line(text: &str) -> (&str, &str) {
    let (line, rest) = text.split_once('\n').unwrap_or((text, ""));
    (line.trim_end(), rest)
}
