//! The kinds of file that SOPS encrypts: YAML, JSON, dotenv, INI, and any other as one value.

use careen_yaml::json::{self, Format};
use careen_yaml::{Content, Dialect, Node, Tag, Value};

use super::cipher::{AgeKeys, Fault, Plain, Seal, Unsealer};
use super::coverage::Coverage;
use super::ini;
use crate::Secrets;
use crate::objects::text_of;

/// The plain contents of the file called `name`, or `None` if it is no SOPS file.
pub fn decrypt(
    name: &str,
    contents: &[u8],
    keys: &AgeKeys,
    secrets: &Secrets,
) -> Result<Option<Vec<u8>>, Fault> {
    let Ok(text) = careen_yaml::to_text(contents) else { return Ok(None) };
    if !text.contains("ENC[AES256_GCM,") {
        return Ok(None);
    }
    if text.lines().any(|line| line.starts_with("sops_mac=")) {
        return dotenv(&text, keys, secrets).map(Some);
    }
    if text.lines().any(|line| line == "[sops]") {
        return ini::decrypt(&text, keys, secrets).map(Some);
    }
    let mut documents = careen_yaml::parse_all(&text).unwrap_or_default();
    let Some(block) =
        documents.iter().find_map(|document| document.get("sops").filter(|block| block.get("mac").is_some()))
    else {
        return Ok(None);
    };
    let unsealer =
        Unsealer::new(seal_in(&block.decode(Dialect::Kubernetes).unwrap_or_default()), keys, secrets)?;
    let is_json = text.trim_start().starts_with('{');
    if let [only] = &documents[..]
        && let (Some([_, _]), Some(data)) = (only.entries(), only.get("data").and_then(Node::text))
        && is_json
        && !name.ends_with(".json")
    {
        let whole = unsealer.value(data, "data:")?.map(|plain| plain.text);
        return Ok(Some(whole.unwrap_or_default()));
    }

    let mut plain = Vec::new();
    for document in &mut documents {
        if let Some(entries) = document.entries_mut() {
            entries.retain(|(key, _)| key.text() != Some("sops"));
        }
        open(document, "", &unsealer)?;
        plain.push(if is_json { to_json(document)? } else { careen_yaml::to_yaml(&value_of(document)?) });
    }
    Ok(Some(plain.join("---\n").into()))
}

/// The plain form of an object that has a `sops` block.
pub fn decrypt_object(object: &Value, keys: &AgeKeys, secrets: &Secrets) -> Result<Value, Fault> {
    let unsealer = Unsealer::new(seal_in(&object["sops"]), keys, secrets)?;
    let mut plain = object.clone();
    plain.make_map().remove("sops");
    open_value(&mut plain, "", &unsealer)?;
    Ok(plain)
}

fn open_value(value: &mut Value, path: &str, unsealer: &Unsealer<'_>) -> Result<(), Fault> {
    match value {
        Value::Map(map) => {
            for (key, value) in map.iter_mut() {
                open_value(value, &format!("{path}{key}:"), unsealer)?;
            }
        }
        Value::List(items) => {
            items.retain(|item| !item.as_str().is_some_and(is_comment));
            for item in items.make_mut() {
                open_value(item, path, unsealer)?;
            }
        }
        Value::Null => {}
        scalar => {
            if let Some(plain) = unsealer.value(&text_of(scalar), path)? {
                *scalar = value_of(&node_of(&plain))?;
            }
        }
    }
    Ok(())
}

/// Whether an item of a list is an encrypted comment, which SOPS stores so.
fn is_comment(item: &str) -> bool {
    item.ends_with(",type:comment]")
}

fn node_of(plain: &Plain) -> Node {
    match &*plain.kind {
        "int" | "float" | "bool" => Node::plain(json::lossy(&plain.text)),
        _ => Node::string(json::lossy(&plain.text)),
    }
}

fn value_of(node: &Node) -> Result<Value, Fault> {
    node.decode(Dialect::Kubernetes).map_err(|_| "it holds what JSON cannot")
}

/// The document as SOPS writes JSON, in written order and with tabs: a generator puts these bytes into a Secret.
fn to_json(document: &Node) -> Result<String, Fault> {
    let mut spaced = String::new();
    write_json(&mut spaced, document, 0)?;
    let mut tabbed = String::new();
    for line in spaced.lines() {
        let content = line.trim_start_matches(' ');
        let indent = "\t".repeat(line.len() - content.len());
        tabbed.extend([&indent, content, "\n"]);
    }
    Ok(tabbed)
}

fn write_json(out: &mut String, node: &Node, depth: usize) -> Result<(), Fault> {
    let format = Format { indent: 1, ..Format::GO };
    match &node.content {
        Content::Map(entries) => {
            json::write_members(out, ['{', '}'], entries, format, depth, |out, (key, value)| {
                json::write_string(out, key.text().unwrap_or_default(), format);
                out.push_str(format.colon());
                write_json(out, value, depth + 1)
            })
        }
        Content::List(items) => json::write_members(out, ['[', ']'], items, format, depth, |out, item| {
            write_json(out, item, depth + 1)
        }),
        Content::Scalar(_) => value_of(node).map(|value| json::write(out, &value, format)),
    }
}

fn seal_in(block: &Value) -> Seal {
    let groups = block["key_groups"].as_list().unwrap_or(std::slice::from_ref(block));
    let wrapped = |group: &Value| {
        let recipients = group["age"].as_list().unwrap_or_default().iter();
        recipients.filter_map(|recipient| recipient["enc"].as_str()).map(str::to_owned).collect()
    };
    Seal {
        key_groups: groups.iter().map(wrapped).collect(),
        threshold: block["shamir_threshold"].as_i64().and_then(|count| count.try_into().ok()).unwrap_or(0),
        coverage: Coverage::stated(|name| block[name].as_str()),
    }
}

fn open(node: &mut Node, path: &str, unsealer: &Unsealer<'_>) -> Result<(), Fault> {
    match &mut node.content {
        Content::Map(entries) => {
            for (key, value) in entries.make_mut() {
                open(value, &format!("{path}{}:", key.text().unwrap_or_default()), unsealer)?;
            }
        }
        Content::List(items) => {
            items.retain(|item| !item.text().is_some_and(is_comment));
            for item in items.make_mut() {
                open(item, path, unsealer)?;
            }
        }
        Content::Scalar(_) => {
            if node.scalar_type() == Tag::Null {
                return Ok(());
            }
            match unsealer.value(node.text().unwrap_or_default(), path)? {
                Some(plain) => *node = node_of(&plain),
                // SOPS reads YAML 1.2, in which `yes` is a string.
                None if node.scalar_type() == Tag::Str => node.tag = Tag::Str,
                None => {}
            }
        }
    }
    Ok(())
}

fn dotenv(text: &str, keys: &AgeKeys, secrets: &Secrets) -> Result<Vec<u8>, Fault> {
    let block = text.lines().filter_map(|line| line.strip_prefix("sops_")?.split_once('='));
    let unsealer = Unsealer::new(Seal::from_flat(block), keys, secrets)?;
    let mut plain = String::new();
    for line in text.lines().filter(|line| !line.starts_with("sops_")) {
        if let Some(comment) = line.strip_prefix('#') {
            plain.extend([&*unsealer.comment("#", comment, ":"), "\n"]);
        } else if let Some((key, value)) = line.split_once('=') {
            let opened = unsealer.value(&value.replace("\\n", "\n"), &format!("{key}:"))?;
            let value = opened
                .map_or_else(|| value.to_owned(), |opened| json::lossy(&opened.text).replace('\n', "\\n"));
            plain.extend([key, "=", &value, "\n"]);
        }
    }
    Ok(plain.into())
}
