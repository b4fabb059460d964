//! Work that is shared between charts: many hold the same library, or the same schema.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use careen_files::source::Resolver;
use careen_files::{Contents, Memo};
use careen_template::Template;
use careen_values::schema::{References, Schema, SchemaError};

use crate::engine::FUNCTIONS;

/// Compiled templates and schemas, by their text. Share one between all the renders of a run.
#[derive(Default)]
pub struct Cache {
    /// Failures are not kept, because they name their file.
    templates: Memo<Key, Option<Arc<Template>>>,
    schemas: Memo<Key, Result<Arc<Schema>, SchemaError>>,
    resolver: Option<Arc<dyn Resolver>>,
}

impl Cache {
    /// A cache whose schemas may refer to web addresses, as they may in helm.
    pub fn with_resolver(resolver: Arc<dyn Resolver>) -> Self {
        Self { resolver: Some(resolver), ..Self::default() }
    }

    pub(crate) fn template(&self, name: &str, text: &Contents) -> careen_template::Result<Arc<Template>> {
        let compile = || Template::parse(name, Arc::clone(text), &FUNCTIONS).map(Arc::new);
        self.templates.get_or_make(&Key::of(text), || compile().ok()).map_or_else(compile, Ok)
    }

    pub(crate) fn schema(&self, text: &Contents) -> Result<Arc<Schema>, SchemaError> {
        let references = References::Helm(self.resolver.as_deref());
        self.schemas.get_or_make(&Key::of(text), || {
            Schema::parse("values.schema.json", text, references).map(Arc::new)
        })
    }
}

/// A text with its hash, so that it is hashed once, and outside the table's lock.
#[derive(Clone, PartialEq, Eq)]
struct Key {
    hash: u64,
    text: Contents,
}

impl Key {
    fn of(text: &Contents) -> Self {
        Self { hash: foldhash::fast::FixedState::default().hash_one(text), text: Arc::clone(text) }
    }
}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}
