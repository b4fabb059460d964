//! Places in kustomization files. Their lines are looked up only when a message needs them.

use std::sync::{Arc, OnceLock};

use careen_files::Contents;
use careen_yaml::{List, Node, Text};

use crate::location::Location;

/// A field or an entry of a kustomization, which knows the entries that led to it.
#[derive(Clone)]
pub(crate) struct Site {
    source: Arc<Source>,
    path: List<Step>,
}

#[derive(Debug, Clone)]
pub(crate) enum Step {
    Key(Text),
    Index(usize),
}

pub(crate) struct Source {
    path: Text,
    contents: Option<Contents>,
    tree: OnceLock<Option<Node>>,
    named_by: Option<Site>,
}

impl Source {
    pub(crate) fn new(path: Text, contents: Option<Contents>, named_by: Option<&Site>) -> Arc<Self> {
        Arc::new(Self { path, contents, tree: OnceLock::new(), named_by: named_by.cloned() })
    }

    fn tree(&self) -> Option<&Node> {
        let parse = || careen_yaml::parse_first(&careen_yaml::to_text(self.contents.as_ref()?).ok()?).ok()?;
        self.tree.get_or_init(parse).as_ref()
    }
}

impl Site {
    pub(crate) fn new(source: &Arc<Source>, path: List<Step>) -> Self {
        Self { source: Arc::clone(source), path }
    }

    /// This site, then the one that named its kustomization, and so on up to the top.
    pub(crate) fn trail(&self) -> impl Iterator<Item = &Site> {
        std::iter::successors(Some(self), |site| site.source.named_by.as_ref())
    }

    /// False in a kustomization that a caller supplied for a folder with none.
    pub(crate) fn has_file(&self) -> bool {
        self.source.contents.is_some()
    }

    pub(crate) fn field(&self) -> Text {
        if let Some(Step::Key(field)) = self.path.first() { field.clone() } else { Text::default() }
    }

    pub(crate) fn location(&self) -> Location {
        Location::new(&self.source.path, self.line().unwrap_or(0))
    }

    fn line(&self) -> Option<u32> {
        let (mut node, mut line) = (self.source.tree()?, 0);
        for step in &self.path {
            (line, node) = match step {
                Step::Index(index) => node.items()?.get(*index).map(|item| (item.line, item))?,
                Step::Key(name) => {
                    let named = |key: &Node| key.text().is_some_and(|key| key.eq_ignore_ascii_case(name));
                    node.entries()?
                        .iter()
                        .rfind(|(key, _)| named(key))
                        .map(|(key, value)| (key.line, value))?
                }
            };
        }
        Some(line)
    }
}
