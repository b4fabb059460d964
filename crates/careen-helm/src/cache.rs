//! Work that is shared between charts: many hold the same library, or the same schema.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use careen_files::source::Resolver;
use careen_files::{Contents, Memo};
use careen_template::Template;
use careen_values::schema::{References, Schema, SchemaError};

use crate::engine::FUNCTIONS;

/// Compiled templates and schemas, by their text. Share one between all the renders of a run.
#[derive(Default)]
pub struct Cache {
    templates: Arc<Templates>,
    schemas: Memo<Key, Result<Arc<Schema>, SchemaError>>,
    resolver: Option<Arc<dyn Resolver>>,
}

#[derive(Default)]
struct Templates {
    /// Failures are not kept, because they name their file.
    compiled: Memo<Key, Option<Arc<Template>>>,
    text_bytes: AtomicUsize,
}

impl Cache {
    /// This cache, sharing its templates with `other`. Schemas stay its own, as one can refer to the web.
    #[must_use]
    pub fn with_templates_of(self, other: &Self) -> Self {
        Self { templates: Arc::clone(&other.templates), ..self }
    }

    /// The size of the text of all the templates that it holds.
    pub fn template_bytes(&self) -> usize {
        self.templates.text_bytes.load(Ordering::Relaxed)
    }

    /// A cache whose schemas may refer to web addresses, as they may in helm.
    pub fn with_resolver(resolver: Arc<dyn Resolver>) -> Self {
        Self { resolver: Some(resolver), ..Self::default() }
    }

    pub(crate) fn template(&self, name: &str, text: &Contents) -> careen_template::Result<Arc<Template>> {
        let compile = || Template::parse(name, Arc::clone(text), &FUNCTIONS).map(Arc::new);
        let compiled = self.templates.compiled.get_or_make(&Key::of(text), || {
            self.templates.text_bytes.fetch_add(text.len(), Ordering::Relaxed);
            compile().ok()
        });
        compiled.map_or_else(compile, Ok)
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
