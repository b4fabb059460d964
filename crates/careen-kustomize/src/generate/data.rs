//! `configMapGenerator` and `secretGenerator`.

use std::collections::BTreeMap;

use base64::Engine;
use careen_yaml::{Content, Node, Style, Text};

use crate::context::{Budget, Context, Work};
use crate::error::{Result, invalid};
use crate::folder::Folder;
use crate::kustomization::fields::{DataGenerator, GeneratorOptions, Pairs};
use crate::location::Location;
use crate::resource::metadata::{ANNOTATIONS, LABELS};
use crate::resource::{Maker, Resource};
use crate::site::Site;
use crate::tree;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DataKind {
    ConfigMap,
    Secret,
}

pub(crate) fn generate(
    kind: DataKind,
    entry: &DataGenerator,
    shared: &GeneratorOptions,
    folder: &Folder,
    site: &Site,
    context: &mut Context,
) -> Result<Resource> {
    if entry.name.is_empty() {
        return Err(invalid("a generator needs a `name`"));
    }
    let own = &entry.options;
    let mut metadata = vec![("name", tree::string(entry.name.clone()))];
    metadata
        .extend((!entry.namespace.is_empty()).then(|| ("namespace", tree::string(entry.namespace.clone()))));
    metadata.extend(
        Some((LABELS, quoted_map(&shared.labels, &own.labels))).filter(|(_, labels)| !tree::is_empty(labels)),
    );
    metadata.push((ANNOTATIONS, quoted_map(&shared.annotations, &own.annotations)));

    let mut fields = vec![("apiVersion", Node::string("v1")), ("metadata", tree::map(metadata))];
    let data = read_data(entry, folder, &mut context.budget)?;
    match kind {
        DataKind::Secret => {
            let secret_type =
                entry.secret_type.clone().filter(|name| !name.is_empty()).unwrap_or("Opaque".into());
            let data = data_map(data.into_iter().map(|(key, bytes)| (key, base64(&bytes))));
            fields.extend([
                ("kind", Node::string("Secret")),
                ("type", tree::string(secret_type)),
                ("data", data),
            ]);
        }
        DataKind::ConfigMap => {
            let (mut text, mut binary) = (Vec::new(), Vec::new());
            for (key, bytes) in data {
                match str::from_utf8(&bytes) {
                    Ok(value) => text.push((key, value.into())),
                    Err(_) => binary.push((key, base64(&bytes))),
                }
            }
            fields.push(("kind", Node::string("ConfigMap")));
            let maps =
                [("data", text), ("binaryData", binary)].into_iter().filter(|(_, pairs)| !pairs.is_empty());
            fields.extend(maps.map(|(field, pairs)| (field, data_map(pairs))));
        }
    }
    fields.extend((own.immutable || shared.immutable).then(|| ("immutable", tree::typed(true.into()))));

    let mut resource = Resource::new(tree::map(fields), site.location(), &context.schema);
    resource.history.maker = Maker::Generator;
    resource.history.needs_hash = !own.disable_name_suffix_hash && !shared.disable_name_suffix_hash;
    Ok(resource)
}

fn quoted_map(shared: &Pairs, own: &Pairs) -> Node {
    let pairs: BTreeMap<_, _> = shared.iter().chain(own).collect();
    let quoted = |value: &Text| Node { style: Style::SingleQuoted, ..Node::string(value.clone()) };
    tree::map(pairs.into_iter().map(|(key, value)| (key.as_str(), quoted(value))))
}

pub(super) fn data_map(pairs: impl IntoIterator<Item = (Text, Text)>) -> Node {
    let entries = pairs.into_iter().map(|(key, value)| {
        let is_block = value.contains('\n');
        (
            Node::plain(key),
            if is_block {
                Node { style: Style::Literal, ..Node::string(value) }
            } else {
                tree::string(value)
            },
        )
    });
    Node::new(Content::Map(entries.collect()))
}

/// Long text is cut into lines, and is hashed that way.
fn base64(bytes: &[u8]) -> Text {
    const LINE: usize = 70;
    let encoded = base64::engine::general_purpose::STANDARD.encode(bytes);
    if encoded.len() < LINE {
        return encoded.into();
    }
    let starts = (0..encoded.len()).step_by(LINE);
    starts
        .flat_map(|start| [&encoded[start..encoded.len().min(start + LINE)], "\n"])
        .collect::<String>()
        .into()
}

fn read_data(entry: &DataGenerator, folder: &Folder, budget: &mut Budget) -> Result<BTreeMap<Text, Vec<u8>>> {
    let mut data = BTreeMap::new();
    let mut add = |key: &str, value: &[u8]| match data.insert(Text::new(key), value.to_vec()) {
        Some(_) => Err(invalid(format!("{} repeats the key `{key}`", entry.name))),
        None => Ok(()),
    };
    let mut read = |path: &str| {
        let file = folder.read(path)?;
        budget.spend(Work::BytesRead, file.contents.len()).map(|()| file)
    };
    for path in entry.envs.iter().chain(Some(&entry.env).filter(|path| !path.is_empty())) {
        let file = read(path)?;
        let text = str::from_utf8(&file.contents)
            .map_err(|_| invalid("an env file must be UTF-8").at(Location::new(&file.path, 0)))?;
        env_pairs(text).try_for_each(|(key, value)| add(key, value.as_bytes()))?;
    }
    for literal in &entry.literals {
        // A literal may be a secret, so a message shows only one that has no value.
        let (key, value) = literal
            .split_once('=')
            .ok_or_else(|| invalid(format!("the literal `{literal}` needs the form key=value")))?;
        if key.is_empty() {
            return Err(invalid("a literal has no key before its `=`"));
        }
        let unquoted =
            ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
        add(key, unquoted.unwrap_or(value).as_bytes())?;
    }
    for source in &entry.files {
        let (key, path) = source.split_once('=').unwrap_or((careen_go::path::base(source), source));
        if key.is_empty() || path.is_empty() || path.contains('=') {
            return Err(invalid(format!("the file `{source}` needs the form path or key=path")));
        }
        add(key, &read(path)?.contents)?;
    }
    Ok(data)
}

/// Quotes and trailing blanks are part of a value, and a bare name has an empty one.
fn env_pairs(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let lines = text.strip_prefix('\u{FEFF}').unwrap_or(text).split('\n');
    lines
        .map(|line| line.strip_suffix('\r').unwrap_or(line).trim_start())
        .map(|line| line.split_once('=').unwrap_or((line, "")))
        .filter(|(key, _)| !key.is_empty() && !key.starts_with('#'))
}
