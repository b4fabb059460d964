//! The state of one render, and the ways into the engine.

use super::environment::{Environment, Outside};
use super::{Activation, Observer, Operand};
use crate::limits::exceeded;
use crate::set::Routine;
use crate::stack::with_room_for;
use crate::value::WeakMap;
use crate::{Error, ErrorKind, Functions, Limits, Map, Result, Str, Template, TemplateSet, Value};
use careen_go::quote::quote;
use careen_limits::{Exceeded, Limit};
use foldhash::HashMap;
use std::any::Any;
use std::rc::Rc;
use std::sync::Arc;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Options {
    pub limits: Limits,
    pub environment: Environment,
    pub missing_key: MissingKey,
}

/// What a map gives for a field that it lacks: Go's option `missingkey`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum MissingKey {
    /// The zero of its values' type, as in Helm.
    #[default]
    Zero,
    /// No value, whose own fields have none either.
    NoValue,
    /// An error.
    Error,
}

/// One render: any number of templates, run in turn over values that they may change.
///
/// Dropping it empties each map in which a template stored a collection, since that is how cycles are
/// freed. [Freeze](Value::freeze) what must outlive it.
pub struct Context<'r> {
    set: &'r TemplateSet,
    functions: &'r Functions,
    limits: Limits,
    steps_left: u64,
    pub(super) missing_key: MissingKey,
    pub(super) outside: Outside,
    /// Inner templates write at the end, and their text is cut off again when they return.
    pub(super) output: Vec<u8>,
    pub(super) variables: Vec<Operand>,
    call_depth: usize,
    nesting: usize,
    /// The addresses of the bodies that `include` is running.
    included: Vec<usize>,
    compiled_texts: HashMap<Str, Arc<Template>>,
    /// The definitions of the texts that `evaluate` is running, outermost first.
    local_sets: Vec<Rc<TemplateSet>>,
    possible_cycles: Vec<WeakMap>,
    host: Option<Rc<dyn Any>>,
    caches: Vec<Rc<dyn Any>>,
    pub(super) observer: Option<Rc<dyn Observer>>,
}

/// What errors call a text that was given to [`Context::evaluate`].
static TEXT_NAME: Str = Str::new_static("tpl");

impl<'r> Context<'r> {
    pub fn new(set: &'r TemplateSet, functions: &'r Functions, options: Options) -> Self {
        Self {
            set,
            functions,
            limits: options.limits,
            steps_left: options.limits.steps,
            missing_key: options.missing_key,
            outside: Outside::new(options.environment),
            output: Vec::new(),
            variables: Vec::new(),
            call_depth: 0,
            nesting: 0,
            included: Vec::new(),
            compiled_texts: HashMap::default(),
            local_sets: Vec::new(),
            possible_cycles: Vec::new(),
            host: None,
            caches: Vec::new(),
            observer: None,
        }
    }

    /// The output of a whole file.
    pub fn render(&mut self, name: &[u8], dot: &Value) -> Result<Vec<u8>> {
        let outer = std::mem::take(&mut self.output);
        self.outside.place = 0;
        self.outside.enter(name);
        let outcome = self.with_routine(name, |context, routine| context.run_routine(routine, operand(dot)));
        let output = std::mem::replace(&mut self.output, outer);
        outcome.unwrap_or_else(|| Err(no_template(name))).map(|()| output)
    }

    /// The output of a file or a definition, for a function that a running template called.
    pub fn include(&mut self, name: &[u8], dot: &Value) -> Result<Str> {
        let outcome = self.with_routine(name, |context, routine| {
            let (address, limit) = (std::ptr::from_ref(routine.body).addr(), context.limits.same_name_depth);
            if context.included.len() >= limit {
                context.spend(context.included.len() / 16)?;
                if context.included.iter().filter(|open| **open == address).count() >= limit {
                    let (name, why) = (routine.name, Exceeded { limit: Limit::Includes, most: limit });
                    let message = format!("rendering template has a nested reference name: {name}: {why}");
                    return Err(Error::of_kind(ErrorKind::Limit, message));
                }
            }
            context.included.push(address);
            let output = context.capture(routine, dot);
            context.included.pop();
            output
        });
        outcome.unwrap_or_else(|| Err(no_template(name)))
    }

    /// The output of `text` as a template. It can call the whole set, and what it defines holds until it ends.
    pub fn evaluate(&mut self, text: &Str, dot: &Value) -> Result<Str> {
        if memchr::memchr(b'{', text).is_none() {
            return Ok(text.clone());
        }
        let template = self.compile(text)?;
        let outer_sets = self.local_sets.len();
        if !template.definitions.is_empty() {
            let mut local = TemplateSet::new();
            local.add(TEXT_NAME.clone(), template.clone());
            self.local_sets.push(local.into());
        }
        let output = self.capture(
            Routine { file: &TEXT_NAME, name: &TEXT_NAME, template: &template, body: &template.body },
            dot,
        );
        self.local_sets.truncate(outer_sets);
        output
    }

    fn compile(&mut self, text: &Str) -> Result<Arc<Template>> {
        if let Some(template) = self.compiled_texts.get(text) {
            return Ok(template.clone());
        }
        self.spend(text.len())?;
        let name = TEXT_NAME.to_str().unwrap_or_default();
        let template = Arc::new(Template::parse(name, text.to_vec().into(), self.functions)?);
        self.compiled_texts.insert(text.clone(), template.clone());
        Ok(template)
    }

    /// Gives `None` if nothing has this name.
    pub(super) fn with_routine<T>(
        &mut self,
        name: &[u8],
        work: impl FnOnce(&mut Self, Routine<'_>) -> T,
    ) -> Option<T> {
        let is_written =
            |set: &&Rc<TemplateSet>| set.find(name).is_some_and(|routine| !routine.body.is_blank);
        let local = self.local_sets.iter().rfind(is_written).cloned();
        if let Some(routine) = local.as_deref().unwrap_or(self.set).find(name) {
            return Some(work(self, routine));
        }
        let blank = self.local_sets.iter().find(|set| set.contains(name))?.clone();
        Some(work(self, blank.find(name)?))
    }

    fn capture(&mut self, routine: Routine<'_>, dot: &Value) -> Result<Str> {
        let start = self.output.len();
        let output = self.run_routine(routine, operand(dot)).map(|()| self.output[start..].into());
        self.output.truncate(start);
        output
    }

    pub(super) fn run_routine(&mut self, routine: Routine<'_>, dot: Operand) -> Result<()> {
        if self.call_depth >= self.limits.call_depth {
            return Err(exceeded(Limit::TemplateCalls, self.limits.call_depth));
        }
        let Routine { template, body, .. } = routine;
        self.spend(CALL_STEPS + body.slots)?;
        let activation = Activation {
            routine,
            tree: &template.tree,
            source: &template.source,
            first_slot: self.variables.len(),
        };
        self.variables.push(dot.clone());
        self.variables.resize_with(activation.first_slot + body.slots, || None);

        let levels = body.nesting + 1;
        self.call_depth += 1;
        self.nesting += levels;
        let outcome =
            with_room_for(self.nesting, levels, || self.run_block(&activation, body.statements, &dot));
        self.nesting -= levels;
        self.call_depth -= 1;
        self.variables.truncate(activation.first_slot);
        outcome.map(drop)
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Counts work against [`Limits::steps`]. A function need only call it for work that its result
    /// does not show.
    #[inline]
    pub fn spend(&mut self, steps: usize) -> Result<()> {
        let left = self.steps_left.checked_sub(steps as u64);
        self.steps_left = left.ok_or_else(|| exceeded(Limit::TemplateSteps, self.limits.steps as usize))?;
        Ok(())
    }

    /// `map[key] = value`, for a value that might hold `map`.
    pub fn store(&mut self, map: &Map, key: Str, value: Value) -> Result<()> {
        if map.is_nil() {
            return Err(Error::new("assignment to entry in nil map"));
        }
        if matches!(value, Value::Map(_) | Value::List(_))
            && let Some(handle) = map.watch()
        {
            if self.possible_cycles.len() == self.possible_cycles.capacity() {
                self.possible_cycles.retain(WeakMap::is_alive);
                self.possible_cycles.reserve(self.possible_cycles.len());
            }
            self.possible_cycles.push(handle);
        }
        map.insert(key, value);
        Ok(())
    }

    /// This render's one value of a type, made on first use, in which functions can keep earlier results.
    pub fn cache<T: Any + Default>(&mut self) -> Rc<T> {
        if let Some(cache) = self.caches.iter().find_map(|cache| cache.clone().downcast().ok()) {
            return cache;
        }
        let cache = Rc::<T>::default();
        self.caches.push(cache.clone());
        cache
    }

    /// Keeps state for the host's functions.
    pub fn set_host(&mut self, host: Rc<dyn Any>) {
        self.host = Some(host);
    }

    pub fn host<T: Any>(&self) -> Option<Rc<T>> {
        self.host.clone()?.downcast().ok()
    }
}

/// Calling a template takes about as long as this many actions.
const CALL_STEPS: usize = 8;

impl Drop for Context<'_> {
    fn drop(&mut self) {
        self.possible_cycles.iter().for_each(WeakMap::clear);
    }
}

fn operand(value: &Value) -> Operand {
    (!value.is_nil()).then(|| value.clone())
}

fn no_template(name: &[u8]) -> Error {
    Error::new(format_args!("template: no template {} associated with template \"gotpl\"", quote(name)))
}
