//! Fills a template. Each string and each key is a template of its own, so a result is always text.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use careen_cluster::Cause;
use careen_limits::Limit;
use careen_template::{Context, Environment, MissingKey, Options, Template, TemplateSet};
use careen_yaml::{Map, Text, Value};
use foldhash::HashMap;

use super::functions::FUNCTIONS;
use super::parameters::Parameters;
use crate::spec::texts_of;

const NAME: &str = "template";

/// Fills the templates of one ApplicationSet.
pub(super) struct Filler {
    /// Whether they are Go's, and not in the plain syntax.
    pub is_go: bool,
    missing_key: MissingKey,
    environment: Environment,
    /// Each text is parsed once, however many Applications it is filled for.
    parsed: RefCell<HashMap<Text, Rc<TemplateSet>>>,
    is_unrepeatable: Cell<bool>,
    /// How much has been printed. A matrix can multiply a small template without end.
    bytes: Cell<usize>,
}

/// A filler with one set of parameters.
pub(super) struct Filling<'a> {
    filler: &'a Filler,
    parameters: &'a Parameters,
    dot: careen_template::Value,
}

impl Filler {
    pub(super) fn new(spec: &Value, environment: Environment) -> Result<Self, Cause> {
        let is_go = spec["goTemplate"].as_bool() == Some(true);
        let mut missing_key = MissingKey::NoValue;
        for option in texts_of(&spec["goTemplateOptions"]).filter(|_| is_go) {
            missing_key = match option {
                "missingkey=error" => MissingKey::Error,
                "missingkey=zero" => MissingKey::Zero,
                "missingkey=default" | "missingkey=invalid" => MissingKey::NoValue,
                _ => {
                    return Err(Cause::Refused(format!(
                        "spec.goTemplateOptions: unrecognized option: {option}"
                    )));
                }
            };
        }
        Ok(Self {
            is_go,
            missing_key,
            environment,
            parsed: RefCell::default(),
            is_unrepeatable: Cell::new(false),
            bytes: Cell::new(0),
        })
    }

    pub(super) fn with<'a>(&'a self, parameters: &'a Parameters) -> Filling<'a> {
        let dot = if self.is_go { parameters.to_dot() } else { careen_template::Value::Nil };
        Filling { filler: self, parameters, dot }
    }

    /// Whether a template has used randomness or the clock.
    pub(super) fn is_unrepeatable(&self) -> bool {
        self.is_unrepeatable.get()
    }

    fn parse(&self, text: &Text) -> Result<Rc<TemplateSet>, careen_template::Error> {
        if let Some(parsed) = self.parsed.borrow().get(text) {
            return Ok(Rc::clone(parsed));
        }
        let mut set = TemplateSet::new();
        set.add(NAME, Arc::new(Template::parse(NAME, Arc::new(text.as_bytes().to_vec()), &FUNCTIONS)?));
        let set = Rc::new(set);
        self.parsed.borrow_mut().insert(text.clone(), Rc::clone(&set));
        Ok(set)
    }
}

impl Filling<'_> {
    /// `template` with each string and key filled, and without the nulls in its maps.
    pub(super) fn value(&self, template: &Value) -> Result<Value, Cause> {
        match template {
            // With no parameters Argo CD does not look at a template at all.
            _ if self.parameters.values.is_empty() => Ok(template.clone()),
            Value::String(text) => Ok(self.text(text)?.into()),
            Value::List(items) => items.iter().map(|item| self.value(item)).collect(),
            Value::Map(map) => {
                let mut filled = Vec::with_capacity(map.len());
                for (key, value) in map.iter().filter(|(_, value)| !value.is_null()) {
                    filled.push((self.text(key)?, self.value(value)?));
                }
                Ok(Map::from_iter(filled).into())
            }
            scalar => Ok(scalar.clone()),
        }
    }

    pub(super) fn text(&self, template: &Text) -> Result<Text, Cause> {
        if !template.contains("{{") {
            return Ok(template.clone());
        }
        let filled = if self.filler.is_go {
            let first_line = template.lines().next().unwrap_or_default();
            self.run(template).map_err(|error| {
                Cause::Refused(format!("failed to execute go template {first_line}: {error}"))
            })?
        } else {
            self.replace(template)
        };
        let bytes = &self.filler.bytes;
        bytes.set(bytes.get() + filled.len());
        Limit::ClusterBytes.admit(bytes.get())?;
        Ok(filled.into())
    }

    fn run(&self, template: &Text) -> Result<String, careen_template::Error> {
        let Filler { missing_key, environment, .. } = *self.filler;
        let parsed = self.filler.parse(template)?;
        let mut context =
            Context::new(&parsed, &FUNCTIONS, Options { missing_key, environment, ..Options::default() });
        let printed = context.render(NAME.as_bytes(), &self.dot)?;
        if context.consulted().any() {
            self.filler.is_unrepeatable.set(true);
        }
        Ok(String::from_utf8_lossy(&printed).into_owned())
    }

    /// The plain syntax: `{{ name }}` is replaced, and stays as it is where no parameter has that name.
    fn replace(&self, template: &str) -> String {
        let mut filled = String::new();
        let mut rest = template;
        while let Some((before, after)) = rest.split_once("{{")
            && let Some((name, after)) = after.split_once("}}")
        {
            filled.push_str(before);
            match self.parameters.values.get(name.trim()) {
                Some(Value::String(text)) => filled.push_str(text),
                _ => filled.extend(["{{", name, "}}"]),
            }
            rest = after;
        }
        filled + rest
    }
}
