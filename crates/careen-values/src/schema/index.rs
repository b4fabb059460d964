//! Checks a schema's keywords, and finds where its references lead.

use std::sync::OnceLock;

use careen_go::regexp::{self, Regexp};
use careen_limits::Limit;
use careen_yaml::{Map, Text, Value};
use foldhash::{HashMap, HashSet};

use super::draft::{Draft, Shape};
use super::{References, SchemaError, SchemaRules, read_json, uri};

/// Where helm pretends that a chart's schema lies.
const ROOT_ADDRESS: &str = "file:///values.schema.json";

/// Identifies a non-empty map in the documents that the index holds. Clones of a map share it.
pub(super) fn identity(map: &Map) -> usize {
    map.entries().as_ptr().addr()
}

#[derive(Debug, Default)]
pub(super) struct Index {
    /// The first is the root.
    pub(super) resources: Vec<Resource>,
    /// The resource that each schema with an id starts.
    pub(super) resource_at: HashMap<usize, usize>,
    /// By the schema that holds the reference, and its keyword.
    pub(super) targets: HashMap<(usize, Text), Target>,
    patterns: HashMap<Text, OnceLock<Option<Regexp>>>,
}

/// A document, or a part of one that has its own id.
#[derive(Debug)]
pub(super) struct Resource {
    address: String,
    pub(super) schema: Value,
    pub(super) draft: Draft,
    pub(super) anchors: HashMap<Text, Value>,
}

#[derive(Debug, Clone)]
pub(super) struct Target {
    pub(super) schema: Value,
    pub(super) resource: usize,
}

impl Index {
    pub(super) fn new(
        name: &str,
        document: Value,
        references: References,
        rules: SchemaRules,
    ) -> Result<Self, SchemaError> {
        let mut builder = Builder {
            index: Self::default(),
            name,
            references,
            rules,
            by_address: HashMap::default(),
            documents: 0,
            has_references: false,
        };
        builder.add_document(ROOT_ADDRESS, &document)?;
        if builder.has_references {
            builder.link(Target { schema: document, resource: 0 })?;
        }
        Ok(builder.index)
    }

    /// What an anchor or a JSON pointer names. A pointer may pass into another resource.
    fn find(&self, mut resource: usize, fragment: &str) -> Option<Target> {
        let Resource { schema, anchors, .. } = &self.resources[resource];
        let mut tokens = fragment.split('/');
        let mut schema = match tokens.next() {
            None | Some("") => schema,
            Some(anchor) => anchors.get(anchor)?,
        };
        for token in tokens {
            schema = uri::step(schema, token)?;
            resource = schema
                .as_map()
                .and_then(|map| self.resource_at.get(&identity(map)))
                .copied()
                .unwrap_or(resource);
        }
        Some(Target { schema: schema.clone(), resource })
    }

    pub(super) fn matches(&self, pattern: &str, text: &str) -> bool {
        let compiled = self
            .patterns
            .get(pattern)
            .and_then(|cell| cell.get_or_init(|| regexp::compile(pattern).ok()).as_ref());
        compiled.is_some_and(|compiled| compiled.is_match(text))
    }
}

struct Builder<'a> {
    index: Index,
    name: &'a str,
    references: References<'a>,
    rules: SchemaRules,
    by_address: HashMap<String, usize>,
    documents: usize,
    has_references: bool,
}

impl Builder<'_> {
    fn add_document(&mut self, address: &str, document: &Value) -> Result<usize, SchemaError> {
        let draft = self.draft_of(document, Draft::V2020);
        self.documents += 1;
        let resource = self.add_resource(address.to_owned(), document, draft);
        self.scan(document, resource).map(|()| resource)
    }

    /// The draft that `schema` is read as: the one that it names, or else `usual`.
    fn draft_of(&self, schema: &Value, usual: Draft) -> Draft {
        let draft = schema["$schema"].as_str().and_then(Draft::of).unwrap_or(usual);
        if self.rules.knows_drafts_after_7 { draft } else { draft.min(Draft::V7) }
    }

    fn add_resource(&mut self, address: String, schema: &Value, draft: Draft) -> usize {
        let resource = self.index.resources.len();
        self.by_address.insert(address.clone(), resource);
        self.index.resources.push(Resource {
            address,
            schema: schema.clone(),
            draft,
            anchors: HashMap::default(),
        });
        resource
    }

    /// Checks one schema and all below it, and notes their ids, anchors and patterns.
    fn scan(&mut self, schema: &Value, resource: usize) -> Result<(), SchemaError> {
        let map = match schema {
            Value::Map(map) => map,
            Value::Bool(_) if self.index.resources[resource].draft > Draft::V4 => return Ok(()),
            other => return Err(self.invalid(format!("got {}, want boolean or object", other.kind_name()))),
        };
        let resource = self.note_names(schema, map, resource)?;
        let draft = self.index.resources[resource].draft;
        for (keyword, value) in map {
            let Some(shape) = draft.shape(keyword) else { continue };
            if shape == Shape::Draft && !self.rules.knows_drafts_after_7 {
                continue;
            }
            self.scan_keyword(shape, value, resource, draft).map_err(|error| within(keyword, error))?;
        }
        Ok(())
    }

    fn scan_keyword(
        &mut self,
        shape: Shape,
        value: &Value,
        resource: usize,
        draft: Draft,
    ) -> Result<(), SchemaError> {
        shape
            .check(value, draft)
            .map_err(|wanted| self.invalid(format!("got {}, want {wanted}", value.kind_name())))?;
        match (shape, value) {
            (Shape::Pattern, Value::String(pattern)) => self.note_pattern(pattern)?,
            (Shape::PatternMap, Value::Map(map)) => {
                map.keys().try_for_each(|pattern| self.note_pattern(pattern))?
            }
            (Shape::Reference, Value::String(reference)) => {
                if matches!(self.references, References::Local) && !reference.starts_with('#') {
                    return Err(SchemaError::External {
                        name: self.name.to_owned(),
                        reference: reference.to_string(),
                    });
                }
                self.has_references = true;
            }
            _ => {}
        }
        shape.each_subschema(value, |key, inner| {
            self.scan(inner, resource).map_err(|error| match key {
                Some(key) => within(key, error),
                None => error,
            })
        })
    }

    /// Gives the resource that the schema belongs to, which is a new one if it has an id.
    fn note_names(&mut self, schema: &Value, map: &Map, mut resource: usize) -> Result<usize, SchemaError> {
        let Resource { address: base, draft, .. } = &self.index.resources[resource];
        let draft = *draft;
        // Keys are sorted, and most schemas have none that starts with `$`.
        if draft > Draft::V4 && map.keys().next().is_none_or(|first| first.as_bytes() > b"%".as_slice()) {
            return Ok(resource);
        }
        let id =
            schema[draft.id_keyword()].as_str().filter(|_| draft > Draft::V7 || !map.contains_key("$ref"));
        let (address, fragment) = uri::resolve(base, id.unwrap_or_default());
        if let Some(&known) = self.index.resource_at.get(&identity(map)) {
            return Ok(known);
        }
        if address != *base {
            if self.by_address.contains_key(&address) {
                return Err(self.invalid(format!("duplicate id {address:?}")));
            }
            if self.index.resources[resource]
                .schema
                .as_map()
                .is_some_and(|root| root.shares_storage_with(map))
            {
                self.by_address.insert(address.clone(), resource);
                self.index.resources[resource].address = address;
            } else {
                resource = self.add_resource(address, schema, self.draft_of(schema, draft));
            }
            self.index.resource_at.insert(identity(map), resource);
        }
        let anchors = [Some(&*fragment), schema["$anchor"].as_str(), schema["$dynamicAnchor"].as_str()];
        let anchors = anchors.into_iter().flatten().filter(|name| !name.is_empty());
        self.index.resources[resource].anchors.extend(anchors.map(|name| (name.into(), schema.clone())));
        Ok(resource)
    }

    fn note_pattern(&mut self, pattern: &Text) -> Result<(), SchemaError> {
        if self.index.patterns.insert(pattern.clone(), OnceLock::new()).is_some() {
            return Ok(());
        }
        regexp::check(pattern)
            .map_err(|error| self.invalid(format!("'{pattern}' is not valid regex: {error}")))
    }

    /// Resolves the references that can be reached from `root`. As in helm, the others may be broken.
    fn link(&mut self, root: Target) -> Result<(), SchemaError> {
        let (mut pending, mut linked) = (vec![root], HashSet::default());
        while let Some(Target { schema, resource }) = pending.pop() {
            let Some(map) = schema.as_map().filter(|map| linked.insert(identity(map))) else { continue };
            let resource = self.index.resource_at.get(&identity(map)).copied().unwrap_or(resource);
            let draft = self.index.resources[resource].draft;
            let only_reference = draft <= Draft::V7 && map.contains_key("$ref");
            for (keyword, value) in map.iter().filter(|(keyword, _)| !only_reference || keyword == "$ref") {
                match (draft.shape(keyword), value) {
                    (Some(Shape::Reference), Value::String(reference)) => {
                        let target = self.resolve(reference, resource)?;
                        self.index.targets.insert((identity(map), keyword.clone()), target.clone());
                        pending.push(target);
                    }
                    (Some(Shape::Definitions) | None, _) => {}
                    (Some(shape), _) => shape.each_subschema(value, |_, inner| {
                        pending.push(Target { schema: inner.clone(), resource });
                        Ok::<_, SchemaError>(())
                    })?,
                }
            }
            // A dynamic reference can lead to any anchor of a resource that was entered.
            if pending.is_empty() {
                let resources = self.index.resources.iter().enumerate();
                let anchors = resources.flat_map(|(resource, found)| {
                    found.anchors.values().map(move |schema| (schema, resource))
                });
                let dynamic = anchors.filter(|(schema, _)| schema.get("$dynamicAnchor").is_some());
                pending.extend(dynamic.map(|(schema, resource)| Target { schema: schema.clone(), resource }));
            }
        }
        Ok(())
    }

    fn resolve(&mut self, reference: &str, from: usize) -> Result<Target, SchemaError> {
        let (address, fragment) = uri::resolve(&self.index.resources[from].address, reference);
        let resource = match self.by_address.get(&address) {
            Some(&known) => known,
            None => {
                let document = self.retrieve(&address)?;
                self.add_document(&address, &document)?
            }
        };
        let draft = self.index.resources[resource].draft;
        let target = self
            .index
            .find(resource, &fragment)
            .ok_or_else(|| self.unresolved(reference, "nothing is there"))?;
        // A pointer may lead below a keyword that the draft does not know, where nothing was scanned.
        if !draft.knows_way(&fragment) {
            self.scan(&target.schema, target.resource).map_err(|error| within(&fragment[1..], error))?;
        }
        Ok(target)
    }

    fn retrieve(&self, address: &str) -> Result<Value, SchemaError> {
        if address.starts_with("urn:") {
            if !self.rules.accepts_urns {
                return Err(self.unresolved(address, "this version of Helm refuses a `urn:`"));
            }
            return Ok(Value::Bool(true));
        }
        if Draft::of(address).is_some() {
            let types: Value = ["object", "boolean"].into_iter().map(Value::from).collect();
            return Ok(Value::Map([("type", types)].into_iter().collect()));
        }
        match self.references {
            _ if !address.starts_with("http://") && !address.starts_with("https://") => {
                Err(self.unresolved(address, "a schema cannot refer to another file"))
            }
            _ if !self.rules.follows_web_references => {
                Err(self.unresolved(address, "this version of Helm refuses a reference to the web"))
            }
            _ if let Err(why) = Limit::SchemaDocuments.admit(self.documents + 1) => {
                Err(self.unresolved(address, why))
            }
            References::Helm(Some(resolver)) => {
                let body = careen_files::source::read_url(resolver, address);
                read_json(address, &body.map_err(|error| self.unresolved(address, error))?)
            }
            _ => Err(self.unresolved(address, "this render cannot fetch")),
        }
    }

    fn invalid(&self, reason: String) -> SchemaError {
        SchemaError::Invalid { name: self.name.to_owned(), pointer: String::new(), reason }
    }

    fn unresolved(&self, reference: &str, reason: impl ToString) -> SchemaError {
        SchemaError::Unresolved {
            name: self.name.to_owned(),
            reference: reference.to_owned(),
            reason: reason.to_string(),
        }
    }
}

/// Places an error one step further from the root.
fn within(step: impl std::fmt::Display, mut error: SchemaError) -> SchemaError {
    if let SchemaError::Invalid { pointer, .. } = &mut error {
        *pointer = format!("/{step}{pointer}");
    }
    error
}
