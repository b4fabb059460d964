//! Runs the templates of a chart and its subcharts, which share one namespace and their values.

mod capabilities;
mod chart;
mod files;
mod functions;
pub(crate) mod glob;
mod scope;

use std::cell::RefCell;
use std::cmp::Reverse;
use std::rc::Rc;
use std::sync::Arc;

use careen_limits::Limit;
use careen_template::{Consulted, Context, Environment, Template, TemplateSet, Value};
use careen_yaml::Text;

pub use self::capabilities::ApiQuestions;
use self::functions::{Host, without_placeholders};
use self::scope::Scope;
use crate::chart::{Parts, TemplateFile};
use crate::values::Instance;
use crate::{Cache, Error, HelmVersion, Options, Probe, Resolved, Rules, TemplateSource};

/// Every template file of a render, in the order that helm parses and runs them.
pub(crate) struct Plan<'a> {
    resolved: &'a Resolved,
    steps: Vec<Step<'a>>,
}

struct Step<'a> {
    /// Such as `web/charts/db/templates/service.yaml`.
    name: Text,
    file: &'a TemplateFile,
    parts: &'a Parts,
    /// The chart's position in the tree, parents before their children.
    scope: usize,
}

pub(crate) type Tpl<'a> = dyn FnMut(&str) -> careen_template::Result<Text> + 'a;

/// What a render depended on, besides its chart and values.
pub(crate) struct Usage {
    pub(crate) consulted: Consulted,
    pub(crate) api_questions: ApiQuestions,
}

/// What the built-in objects note while templates run.
#[derive(Debug, Default)]
struct Notes {
    api_questions: RefCell<ApiQuestions>,
    /// A file that could not be read, at a moment when the engine takes no error.
    unreadable: RefCell<Option<careen_files::Error>>,
    /// As [`Probe::files`].
    altered_files: Vec<(String, careen_files::Contents)>,
}

impl<'a> Plan<'a> {
    pub(crate) fn new(resolved: &'a Resolved) -> Result<Self, Error> {
        let mut plan = Self { resolved, steps: Vec::new() };
        plan.add(&resolved.root, &resolved.root.name, &mut 0)?;
        // Deepest first, so that a parent's `define`s come last and win. Of two subcharts with one
        // name, the later takes the earlier's place.
        plan.steps.sort_by_cached_key(|step| {
            Reverse((step.name.bytes().filter(|&byte| byte == b'/').count(), step.name.clone(), step.scope))
        });
        plan.steps.dedup_by(|a, b| a.name == b.name);
        Ok(plan)
    }

    fn add(&mut self, instance: &'a Instance, path: &str, scopes: &mut usize) -> Result<(), Error> {
        let (parts, scope) = (&*instance.chart.parts, *scopes);
        *scopes += 1;
        let step =
            |file: &'a TemplateFile| Step { name: [path, &file.path].join("/").into(), file, parts, scope };
        self.steps.extend(parts.templates()?.iter().map(step));
        instance
            .children
            .iter()
            .try_for_each(|child| self.add(child, &format!("{path}/charts/{}", child.name), scopes))
    }

    pub(crate) fn len(&self) -> usize {
        self.steps.len()
    }

    /// For a second thread, which so meets a run in the middle. That run reports any error.
    pub(crate) fn compile_from_the_end(&self, cache: &Cache) {
        for step in self.steps.iter().rev() {
            let _ = step.parts.compile(step.file, &step.name, cache);
        }
    }

    /// A file in UTF-16 fails far from its cause, as a missing definition or as output that is not YAML.
    pub(crate) fn with_root_cause(&self, error: Error) -> Error {
        let is_utf16 = |step: &&Step| {
            step.parts
                .folder
                .read_listed(&step.file.path)
                .is_ok_and(|contents| careen_yaml::is_utf16(&contents))
        };
        let may_be_it = matches!(error, Error::Template(_) | Error::Manifest(_));
        match self.steps.iter().filter(|step| may_be_it && !step.name.ends_with("NOTES.txt")).find(is_utf16) {
            Some(step) => Error::Utf16Template {
                path: step.parts.folder.shown(&step.file.path),
                cause: Box::new(error),
            },
            None => error,
        }
    }

    pub(crate) fn sources(&self, cache: &Cache) -> Result<Vec<TemplateSource>, Error> {
        let source = |Step { name, file, parts, .. }: &Step| {
            Ok(TemplateSource {
                name: name.clone(),
                path: parts.folder.shown(&file.path),
                template: parts.compile(file, name, cache)?,
            })
        };
        self.steps.iter().map(source).collect()
    }

    fn template_set(&self, replaced: &[(Text, Vec<u8>)], cache: &Cache) -> Result<TemplateSet, Error> {
        let mut set = TemplateSet::new();
        for step in &self.steps {
            let template = match replaced.iter().find(|(name, _)| *name == step.name) {
                Some((name, source)) => {
                    Template::parse(name, source.clone().into(), self.resolved.rules().functions.table())?
                        .into()
                }
                None => step.parts.compile(step.file, &step.name, cache)?,
            };
            set.add(step.name.clone(), template);
        }
        Ok(set)
    }

    /// Runs each file, and gives its name and output to `emit`, unless it holds notes.
    pub(crate) fn run(
        &self,
        options: &Options,
        cache: &Cache,
        emit: impl FnMut(Text, Vec<u8>),
    ) -> Result<Usage, Error> {
        self.run_probe(&Probe::default(), options, cache, emit)
    }

    pub(crate) fn run_probe(
        &self,
        probe: &Probe,
        options: &Options,
        cache: &Cache,
        mut emit: impl FnMut(Text, Vec<u8>),
    ) -> Result<Usage, Error> {
        let set = self.template_set(&probe.sources, cache)?;
        let notes = Rc::new(Notes { altered_files: probe.files.clone(), ..Notes::default() });
        let mut context = new_context(&set, &options.environment, self.resolved.rules());
        context.set_host(Rc::new(Host { rules: *self.resolved.rules(), lookups: options.lookups.clone() }));
        let scopes = Scope::all(self.resolved, options, &notes);
        probe.observer.iter().for_each(|observer| context.set_observer(Rc::clone(observer)));
        for built_in in &probe.built_ins {
            scopes.get(built_in.chart).into_iter().for_each(|scope| scope.alter(built_in));
        }
        let mut bytes = 0;
        let is_run = |step: &&Step| {
            !step.file.is_partial() && probe.only.as_ref().is_none_or(|only| *only == step.name)
        };
        for step in self.steps.iter().filter(is_run) {
            let printed = context.render(step.name.as_bytes(), &scopes[step.scope].enter(&step.name));
            notes.unreadable.take().map_or(Ok(()), Err)?;
            let printed = printed?;
            bytes += printed.len();
            Limit::OutputBytes.admit(bytes)?;
            if !step.name.ends_with("NOTES.txt") {
                emit(step.name.clone(), without_placeholders(&printed).unwrap_or(printed));
            }
        }
        Ok(Usage { consulted: context.consulted(), api_questions: notes.api_questions.take() })
    }

    /// Gives `work` the root chart's `tpl`. No file is run.
    pub(crate) fn with_tpl<T>(
        &self,
        options: &Options,
        cache: &Cache,
        work: impl FnOnce(&mut Tpl) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (set, notes) = (self.template_set(&[], cache)?, Rc::<Notes>::default());
        let mut context = new_context(&set, &options.environment, self.resolved.rules());
        context.set_host(Rc::new(Host { rules: *self.resolved.rules(), lookups: None }));
        let dot = Scope::all(self.resolved, options, &notes)[0]
            .enter(&format!("{}/templates/tpl", self.resolved.root.name).into());
        let outcome = work(&mut |text| Ok(functions::tpl(&mut context, &text.into(), &dot)?.to_text()));
        notes.unreadable.take().map_or(outcome, |error| Err(error.into()))
    }
}

fn new_context<'a>(set: &'a TemplateSet, environment: &Environment, rules: &Rules) -> Context<'a> {
    Context::new(
        set,
        rules.functions.table(),
        careen_template::Options { environment: *environment, ..Default::default() },
    )
}

/// Runs the text of `--name-template`, which is given no data.
pub fn release_name_from_template(text: &str, environment: &Environment) -> Result<String, Error> {
    const NAME: &str = "name-template";
    let (mut set, rules) = (TemplateSet::new(), HelmVersion::default().rules());
    set.add(NAME, Arc::new(Template::parse(NAME, Arc::new(text.into()), rules.functions.table())?));
    let name = new_context(&set, environment, &rules).render(NAME.as_bytes(), &Value::Nil)?;
    Ok(String::from_utf8_lossy(&name).into_owned())
}
