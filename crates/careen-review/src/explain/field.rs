//! The text that a trail is followed for.

use std::ops::Range;

use careen_values::{Path, Step};
use careen_yaml::{Map, Value};

use crate::tree::{at, text_of};

/// A scalar or a key of some tree, or a stretch of one.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Field {
    pub path: Path,
    /// Whether it is the last key of the path that matters, and not the value there.
    pub is_key: bool,
    pub text: String,
    /// The part of `text` that is followed.
    pub focus: Range<usize>,
}

impl Field {
    /// The whole of `value`, which lies at `path`.
    pub(crate) fn value(path: Path, value: &Value) -> Self {
        let text = text_of(value);
        Self { path, is_key: false, focus: 0..text.len(), text }
    }

    /// The last key of `path`, or `None` if it does not end in one.
    pub(crate) fn key(path: Path) -> Option<Self> {
        let text = last_key(&path)?.to_owned();
        Some(Self { path, is_key: true, focus: 0..text.len(), text })
    }

    /// The form in which it is kept with a render.
    pub(super) fn to_stored(&self) -> Value {
        let mut steps = Vec::new();
        for step in &self.path.0 {
            steps.push(match step {
                Step::Key(key) => Value::from(key.clone()),
                Step::Index(index) => Value::Int(*index as i64),
            });
        }
        let entries = [
            ("path", Value::from(steps)),
            ("isKey", self.is_key.into()),
            ("text", self.text.as_str().into()),
            ("start", Value::Int(self.focus.start as i64)),
            ("end", Value::Int(self.focus.end as i64)),
        ];
        Map::from_iter(entries).into()
    }

    /// Reads what [`Self::to_stored`] gave.
    pub(super) fn from_stored(stored: &Value) -> Option<Self> {
        let number = |value: &Value| usize::try_from(value.as_i64()?).ok();
        let mut path = Path::default();
        for step in stored["path"].as_list()? {
            path.0.push(match step.as_str() {
                Some(key) => Step::Key(key.into()),
                None => Step::Index(number(step)?),
            });
        }
        let text = stored["text"].as_str()?;
        let focus = number(&stored["start"])?..number(&stored["end"])?;
        text.get(focus.clone())?;
        Some(Self { path, is_key: stored["isKey"].as_bool()?, text: text.to_owned(), focus })
    }

    pub(super) fn focused(&self) -> &str {
        &self.text[self.focus.clone()]
    }

    /// The same text at `steps` and then its own path.
    pub(super) fn under(&self, steps: &str) -> Self {
        Self { path: Path::parse(steps).unwrap_or_default().join(&self.path.0), ..self.clone() }
    }

    /// What another rendering of the tree has in this field's place.
    pub(super) fn read(&self, tree: &Value) -> Option<String> {
        if !self.is_key {
            return at(tree, &self.path.0).map(text_of);
        }
        let (_, parent) = self.path.0.split_last()?;
        let is_this = |key: &&careen_yaml::Text| super::marker::unmarked(key, "") == self.text;
        at(tree, parent)?.as_map()?.keys().find(is_this).map(ToString::to_string)
    }
}

pub(super) fn last_key(path: &Path) -> Option<&str> {
    if let Some(Step::Key(key)) = path.0.last() { Some(key) } else { None }
}

/// Whether `path` leads to the data of a Secret, or to the copy that kubectl keeps of it.
pub(super) fn is_secret_data(object: &Value, path: &Path) -> bool {
    let is_public = match &path.0[..] {
        [Step::Key(top), ..] if top == "data" || top == "stringData" => false,
        _ => last_key(path) != Some("kubectl.kubernetes.io/last-applied-configuration"),
    };
    object["kind"].as_str() == Some("Secret") && !is_public
}

/// The line that `offset` lies in.
pub(super) fn line_around(text: &str, offset: usize) -> &str {
    let start = text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
    text[start..].lines().next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use careen_yaml::Dialect;
    use careen_yaml::json::{self, Format};

    use super::*;

    #[test]
    fn a_field_is_the_same_after_it_is_stored() {
        let path = Path(vec![Step::Key("a.b".into()), Step::Index(2), Step::Key("7".into())]);
        let part = Field { focus: 3..6, ..Field::value(path.clone(), &"é:1.0".into()) };
        for field in [part, Field::key(path).unwrap()] {
            let text = json::to_string(&field.to_stored(), Format::COMPACT);
            let stored = json::read(text.as_bytes(), Dialect::Kubernetes).unwrap();
            assert_eq!(Field::from_stored(&stored), Some(field));
        }
        assert_eq!(Field::from_stored(&Value::Null), None);
    }
}
