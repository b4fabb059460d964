//! Work that is shared between charts: many hold the same library, or the same schema.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use careen_files::source::Resolver;
use careen_files::{Contents, Memo};
use careen_template::Template;
use careen_values::schema::{References, Schema, SchemaError, SchemaRules};

use crate::Rules;
use crate::version::FunctionSet;

/// Compiled templates and schemas, by their text and the rules that they were read under.
/// Share one between all the renders of a run.
#[derive(Default)]
pub struct Cache {
    templates: Arc<Templates>,
    schemas: Memo<Key<SchemaRules>, Result<Arc<Schema>, SchemaError>>,
    resolver: Option<Arc<dyn Resolver>>,
}

#[derive(Default)]
struct Templates {
    /// Failures are not kept, because they name their file.
    compiled: Memo<Key<FunctionSet>, Option<Arc<Template>>>,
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

    pub(crate) fn template(
        &self,
        name: &str,
        text: &Contents,
        rules: &Rules,
    ) -> careen_template::Result<Arc<Template>> {
        let compile = || Template::parse(name, Arc::clone(text), rules.functions.table()).map(Arc::new);
        let compiled = self.templates.compiled.get_or_make(&Key::of(text, rules.functions), || {
            self.templates.text_bytes.fetch_add(text.len(), Ordering::Relaxed);
            compile().ok()
        });
        compiled.map_or_else(compile, Ok)
    }

    pub(crate) fn schema(&self, text: &Contents, rules: &Rules) -> Result<Arc<Schema>, SchemaError> {
        let references = References::Helm(self.resolver.as_deref());
        self.schemas.get_or_make(&Key::of(text, rules.schemas), || {
            Schema::parse_under("values.schema.json", text, references, rules.schemas).map(Arc::new)
        })
    }
}

/// A text with its hash, so that it is hashed once, and outside the table's lock.
#[derive(Clone, PartialEq, Eq)]
struct Key<R> {
    hash: u64,
    text: Contents,
    rules: R,
}

impl<R> Key<R> {
    fn of(text: &Contents, rules: R) -> Self {
        Self { hash: foldhash::fast::FixedState::default().hash_one(text), text: Arc::clone(text), rules }
    }
}

impl<R> Hash for Key<R> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}
