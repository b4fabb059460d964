//! JSON Schema, drafts 4 to 2020-12, as helm's validator reads it.
//!
//! A schema is not compiled into another form. `index` checks its keywords and resolves its
//! references in one walk, and `validate` then reads the parsed document, touching only the parts
//! that the values reach. Patterns are Go's, and each is compiled when a value first meets it.

mod assertions;
mod draft;
mod format;
mod index;
mod uri;
mod validate;
mod violation;

use careen_files::Files;
use careen_files::source::Resolver;
use careen_yaml::{Dialect, Map, Value, json};

use self::index::Index;
pub use self::violation::{Violation, Violations};

/// A checked schema, ready for any number of threads.
#[derive(Debug)]
pub struct Schema(Index);

/// What a `$ref` may point to outside its own file.
#[derive(Clone, Copy)]
pub enum References<'a> {
    /// Nothing: any reference that does not start with `#` is refused, used or not.
    Local,
    /// What helm allows: any `urn:`, which accepts everything, and web addresses if there is a fetcher.
    Helm(Option<&'a dyn Resolver>),
}

/// What the validators of Helm's releases differ in. The default is that of Helm 4.2.0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SchemaRules {
    /// Without this, a schema is read as draft 7 unless it names an earlier one, whatever else it names.
    pub knows_drafts_after_7: bool,
    /// Whether a reference to a `urn:` accepts everything. Otherwise it is an error.
    pub accepts_urns: bool,
    /// Whether a reference may be a web address.
    pub follows_web_references: bool,
}

impl Default for SchemaRules {
    fn default() -> Self {
        Self { knows_drafts_after_7: true, accepts_urns: true, follows_web_references: true }
    }
}

/// Why a schema cannot be used.
#[derive(Debug, Clone, thiserror::Error)]
pub enum SchemaError {
    #[error(transparent)]
    Unreadable(#[from] careen_files::Error),
    #[error("{name} is not JSON: {error}")]
    Json { name: String, error: careen_yaml::Error },
    #[error("{name} is not valid against metaschema: at '{pointer}': {reason}")]
    Invalid { name: String, pointer: String, reason: String },
    #[error(
        "{name} has the external reference `{reference}`; only references that start with `#` are allowed"
    )]
    External { name: String, reference: String },
    #[error("{name}: cannot resolve `{reference}`: {reason}")]
    Unresolved { name: String, reference: String, reason: String },
}

impl Schema {
    /// `name` is for messages.
    ///
    /// ```
    /// # use careen_values::{read_values, schema::{References, Schema}};
    /// let text = br#"{"required": ["name"], "properties": {"port": {"type": "integer"}}}"#;
    /// let schema = Schema::parse("app.json", text, References::Local)?;
    /// let problems = schema.validate(&read_values(b"port: http")?).unwrap_err();
    /// assert_eq!(problems.0.len(), 2);
    /// assert_eq!(problems.0[1].path.to_string(), ".port");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn parse(name: &str, text: &[u8], references: References) -> Result<Self, SchemaError> {
        Self::parse_under(name, text, references, SchemaRules::default())
    }

    /// Reads a schema as the release of Helm with these `rules` does.
    pub fn parse_under(
        name: &str,
        text: &[u8],
        references: References,
        rules: SchemaRules,
    ) -> Result<Self, SchemaError> {
        Index::new(name, read_json(name, text)?, references, rules).map(Self)
    }

    /// Reads a schema that may refer only to itself.
    ///
    /// ```
    /// # use careen_values::schema::Schema;
    /// let files: careen_files::Memory = [("app.json", r#"{"$ref": "other.json"}"#)].into_iter().collect();
    /// assert!(Schema::load(&files, "app.json").unwrap_err().to_string().contains("external reference"));
    /// ```
    pub fn load(files: &dyn Files, path: &str) -> Result<Self, SchemaError> {
        Self::parse(path, &files.read(path)?, References::Local)
    }

    /// Fails with every problem, sorted by path.
    pub fn validate(&self, values: &Map) -> Result<(), Violations> {
        validate::validate(&self.0, &Value::Map(values.clone()))
    }
}

fn read_json(name: &str, text: &[u8]) -> Result<Value, SchemaError> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    json::read(text, Dialect::Kubernetes).map_err(|mut error| {
        if careen_yaml::is_utf16(text) {
            error.problem = careen_yaml::Problem::Json("it is saved as UTF-16; save it as UTF-8".to_owned());
        }
        SchemaError::Json { name: name.to_owned(), error }
    })
}

#[cfg(test)]
mod tests;
