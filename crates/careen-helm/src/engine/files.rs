//! `.Files`. In helm it is a map of every file's bytes. Here a chart's own `.Files` reads a file
//! when it is named, and only the result of `Glob` is a real map.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use careen_files::Contents;
use careen_go::path;
use careen_template::{Element, Error, Function, List, Map, Object, Result, Str, Type, Value, functions};
use careen_yaml::Text;

use super::Notes;
use super::functions::Host;
use super::glob::Glob;
use crate::chart::Parts;

static FILES: Type = Type { name: "engine.files", element: Element::Bytes, methods: METHODS };

static METHODS: &[Function] = functions![
    "Get"(files: &Value, path: &Str) => Str::from(&file(files, path)?.unwrap_or_default()[..]),
    "GetBytes"(files: &Value, path: &Str) => Value::Bytes(file(files, path)?.unwrap_or_default()),
    "Lines"(files: &Value, path: &Str) in context => {
        let allows_empty = context.host::<Host>().is_some_and(|host| host.rules.empty_file_has_no_lines);
        match file(files, path)? {
            Some(contents) if !(contents.is_empty() && allows_empty) => lines(&contents)?,
            _ => List::strings([""; 0]),
        }
    },
    "Glob"(files: &Value, pattern: &Str) in context => {
        // In helm a broken pattern matches everything.
        let glob = Glob::parse(&pattern.to_text())?;
        let tried = std::cell::Cell::new(0);
        let selected = select(files, |path| {
            tried.update(|count| count + 1);
            glob.as_ref().is_none_or(|glob| glob.matches(path))
        })?;
        context.spend(tried.get() * (2 + pattern.len() / 8))?;
        selected
    },
    "AsConfig"(files: &Value) => as_yaml(files, |contents| Str::from(contents).to_text())?,
    "AsSecrets"(files: &Value) => as_yaml(files, |contents| BASE64_STANDARD.encode(contents).into())?,
];

pub(super) fn chart_files(parts: &Arc<Parts>, notes: &Rc<Notes>) -> Value {
    Value::object(ChartFiles { parts: Arc::clone(parts), notes: Rc::clone(notes), all: OnceCell::new() })
}

struct ChartFiles {
    parts: Arc<Parts>,
    notes: Rc<Notes>,
    all: OnceCell<Map>,
}

impl ChartFiles {
    fn probed(&self, path: &str, real: Contents) -> Contents {
        let altered =
            self.notes.altered_files.iter().find(|(altered, _)| *altered == self.parts.folder.shown(path));
        altered.map_or(real, |(_, contents)| Arc::clone(contents))
    }

    fn read(&self, path: &str) -> Result<Option<Contents>, careen_files::Error> {
        Ok(self.parts.loose_file(path)?.map(|real| self.probed(path, real)))
    }

    fn select(&self, wanted: impl Fn(&str) -> bool) -> Result<Map, careen_files::Error> {
        let paths = self.parts.loose_paths()?.iter().filter(|path| wanted(path));
        let entries = paths.map(|path| {
            Ok((path.as_str(), Value::Bytes(self.probed(path, self.parts.folder.read_listed(path)?))))
        });
        Ok(entries.collect::<Result<Map, careen_files::Error>>()?.with_type(&FILES))
    }
}

impl std::fmt::Debug for ChartFiles {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the files of {}", self.parts.folder.shown(""))
    }
}

impl Object for ChartFiles {
    fn type_name(&self) -> &'static str {
        FILES.name
    }

    fn methods(&self) -> &'static [Function] {
        METHODS
    }

    fn underlying(&self) -> Option<Value> {
        let read_all = || {
            self.select(|_| true).unwrap_or_else(|error| {
                self.notes.unreadable.replace(Some(error));
                Map::new()
            })
        };
        Some(self.all.get_or_init(read_all).clone().into())
    }
}

fn file(files: &Value, path: &Str) -> Result<Option<Contents>> {
    if let Some(chart) = files.downcast::<ChartFiles>() {
        return chart.read(&path.to_text()).map_err(Error::new);
    }
    Ok(if let Some(Value::Bytes(contents)) = files.as_map().and_then(|map| map.get(path)) {
        Some(contents)
    } else {
        None
    })
}

fn select(files: &Value, wanted: impl Fn(&str) -> bool) -> Result<Map> {
    if let Some(chart) = files.downcast::<ChartFiles>() {
        return chart.select(wanted).map_err(Error::new);
    }
    let entries = files.as_map().map(Map::entries).unwrap_or_default();
    Ok(entries.into_iter().filter(|(path, _)| wanted(&path.to_text())).collect::<Map>().with_type(&FILES))
}

fn lines(contents: &[u8]) -> Result<List> {
    if contents.is_empty() {
        return Err(Error::new("runtime error: index out of range [-1], because the file is empty"));
    }
    Ok(List::strings(contents.strip_suffix(b"\n").unwrap_or(contents).split(|&byte| byte == b'\n')))
}

/// A YAML map from each file's base name to its encoded content.
fn as_yaml(files: &Value, encode: impl Fn(&[u8]) -> Text) -> Result<String> {
    let entry = |(path, contents): (Str, Value)| match contents {
        Value::Bytes(contents) => Some((Text::from(path::base(&path.to_text())), encode(&contents))),
        _ => None,
    };
    let by_name: careen_yaml::Map =
        select(files, |_| true)?.entries().into_iter().filter_map(entry).collect();
    let mut yaml = careen_yaml::to_yaml(&by_name.into());
    yaml.pop();
    Ok(yaml)
}
