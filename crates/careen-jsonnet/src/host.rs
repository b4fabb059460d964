//! One evaluation: loading its sources, and answering the evaluator's calls back.

use std::collections::{BTreeMap, HashMap};

use careen_files::{Contents, Files};
use careen_go::path;
use careen_limits::Limit;
use rsjsonnet_lang::arena::Arena;
use rsjsonnet_lang::interner::InternedStr;
use rsjsonnet_lang::program::{
    Callbacks, EvalError, EvalStackTraceItem, ImportError, NativeError, Program, Thunk, Value,
};
use rsjsonnet_lang::span::{SpanContextId, SpanId};

use crate::budget::Budget;
use crate::error::{Error, Fault, Problem};
use crate::instrument::{instrument, quoted, with_stack_for};
use crate::{Options, Variable, native, value};

const GUARDS: &str = include_str!("guards.libsonnet");

/// Parsing takes about as long for this many bytes as a step does.
const SOURCE_BYTES_PER_STEP: usize = 4;

pub(crate) fn run(files: &dyn Files, file: &str, options: &Options) -> Result<careen_yaml::Value, Error> {
    let arena = Arena::new();
    let mut program = Program::new(&arena);
    program.set_max_stack(Limit::JsonnetNesting.get());
    let mut host = Host {
        files,
        main_file: &path::clean(file),
        search_folders: &options.search_folders,
        budget: Budget::new(),
        guards: Vec::new(),
        snippets: HashMap::new(),
        loaded: HashMap::new(),
        sources: HashMap::new(),
        stopped: None,
    };
    host.load_guards(&mut program)?;

    for (name, variable) in last_of_each(&options.external_variables) {
        let code = host.code_for(variable, "external variable");
        let thunk = host.load_trusted(&mut program, &code)?;
        program.add_ext_var(program.intern_str(name), &thunk);
    }
    let mut arguments = String::new();
    for (name, variable) in last_of_each(&options.top_level_arguments) {
        arguments += &format!("{name} = {}, ", host.code_for(variable, "top-level argument"));
    }
    // A snippet of its own, because arguments that the program has no use for need not make sense.
    let call = format!("(import '<main>')({arguments})");
    host.snippets.insert("<top-level arguments>".to_owned(), call);

    let root = "local main = import '<main>';
        (import '<watched>')(if std.isFunction(main) then import '<top-level arguments>' else main)";
    let root = host.load_trusted(&mut program, root)?;
    let output = host.evaluate(&mut program, &root)?;
    value::to_data(&output).map_err(|problem| Error::new(file, None, problem))
}

fn last_of_each(variables: &[Variable]) -> BTreeMap<&str, &Variable> {
    variables.iter().map(|variable| (variable.name.as_str(), variable)).collect()
}

/// A file or a snippet, as the evaluator has it.
struct Source {
    name: String,
    /// Where its imports are looked for first. A snippet has no such folder.
    folder: Option<String>,
    text: Vec<u8>,
}

struct Host<'a, 'p> {
    files: &'a dyn Files,
    main_file: &'a str,
    search_folders: &'a [String],
    budget: Budget,
    /// The fields of `guards.libsonnet`, which instrumented code imports by name.
    guards: Vec<(&'p str, Thunk<'p>)>,
    /// The caller's code, by the name that imports it.
    snippets: HashMap<String, String>,
    loaded: HashMap<String, Thunk<'p>>,
    sources: HashMap<SpanContextId, Source>,
    /// Why a call back failed, which the evaluator's own error cannot carry.
    stopped: Option<Fault>,
}

impl<'p> Host<'_, 'p> {
    fn load_guards(&mut self, program: &mut Program<'p>) -> Result<(), Error> {
        for name in native::NAMES {
            program.register_native_func(program.intern_str(name), &[program.intern_str("x")]);
        }
        let guards = self.load_trusted(program, GUARDS)?;
        for (name, guard) in self.evaluate(program, &guards)?.to_object().unwrap_or_default() {
            self.guards.push((name.value(), program.value_to_thunk(&guard)));
        }
        Ok(())
    }

    /// An expression for a variable's value. Code is parsed only if it is used.
    fn code_for(&mut self, variable: &Variable, role: &str) -> String {
        if !variable.is_code {
            return quoted(&variable.value);
        }
        let name = format!("<{role} {}>", variable.name);
        let code = format!("import {}", quoted(&name));
        self.snippets.insert(name, variable.value.clone());
        code
    }

    /// Loads careen's own code, which sees the evaluator's unguarded `std`.
    fn load_trusted(&self, program: &mut Program<'p>, code: &str) -> Result<Thunk<'p>, Error> {
        let (context, _) = program.span_manager_mut().insert_source_context(code.len());
        let loaded = program.load_source(context, code.as_bytes(), true, "");
        loaded.map_err(|error| Error::new(self.main_file, None, Fault::from(error).problem))
    }

    /// Loads a user's code, with its guards.
    fn load(&mut self, program: &mut Program<'p>, source: Source) -> Result<Thunk<'p>, Fault> {
        self.budget.spend(source.text.len() / SOURCE_BYTES_PER_STEP)?;
        let (context, _) = program.span_manager_mut().insert_source_context(source.text.len());
        let source = self.sources.entry(context).or_insert(source);
        let guarded = instrument(&source.name, &source.text, program.span_manager_mut(), context)?;

        let source = Source { name: source.name.clone(), folder: source.folder.clone(), text: guarded.text };
        self.sources.remove(&context);
        let (context, _) = program.span_manager_mut().insert_source_context(source.text.len());
        let source = self.sources.entry(context).or_insert(source);
        let thunk = with_stack_for(guarded.depth, || program.load_source(context, &source.text, false, ""))?;
        self.loaded.insert(source.name.clone(), thunk.clone());
        Ok(thunk)
    }

    fn import_code(
        &mut self,
        program: &mut Program<'p>,
        from: SpanId,
        name: &str,
    ) -> Result<Thunk<'p>, Fault> {
        self.budget.spend(1)?;
        if let Some((_, guard)) = self.guards.iter().find(|(guard, _)| *guard == name) {
            return Ok(guard.clone());
        }
        if let Some(code) = self.snippets.get(name) {
            if let Some(thunk) = self.loaded.get(name) {
                return Ok(thunk.clone());
            }
            return self
                .load(program, Source { name: name.to_owned(), folder: None, text: code.clone().into() });
        }

        let unplaced = |problem| Fault { span: None, problem };
        let file = match name {
            "<main>" => self.main_file.to_owned(),
            _ => self.find(program, from, name).map_err(unplaced)?,
        };
        if let Some(thunk) = self.loaded.get(&file) {
            return Ok(thunk.clone());
        }
        let text = self.files.read(&file).map_err(|error| unplaced(error.into()))?.to_vec();
        self.load(program, Source { folder: Some(path::dir(&file).into_owned()), name: file, text })
    }

    fn import_data(&mut self, program: &Program<'p>, from: SpanId, name: &str) -> Result<Contents, Problem> {
        self.budget.spend(1)?;
        Ok(self.files.read(&self.find(program, from, name)?)?)
    }

    /// The path in the tree that an import at `from` means.
    fn find(&self, program: &Program<'p>, from: SpanId, name: &str) -> Result<String, Problem> {
        let outside = || careen_files::Error::Outside(name.to_owned());
        if name.starts_with('/') {
            return Err(outside().into());
        }
        let (context, ..) = program.span_manager().get_span(from);
        let own_folder = self.sources.get(&context).and_then(|source| source.folder.as_ref());
        let folders = Vec::from_iter(own_folder.into_iter().chain(self.search_folders).map(String::as_str));
        let mut climbs_out = false;
        for folder in &folders {
            let file = path::join(folder, name);
            if file == ".." || file.starts_with("../") {
                // From a deeper folder, the same path may stay inside.
                climbs_out = true;
            } else if self.files.kind(&file)?.is_some() {
                return Ok(file);
            }
        }
        if climbs_out {
            return Err(outside().into());
        }
        Err(format!("cannot find {name} to import; looked in {}", folders.join(", ")).into())
    }

    fn evaluate(&mut self, program: &mut Program<'p>, thunk: &Thunk<'p>) -> Result<Value<'p>, Error> {
        program.eval_value(thunk, self).map_err(|error| self.explain(program, error))
    }

    /// Places a failure at the innermost expression that the user wrote.
    fn explain(&mut self, program: &Program<'p>, error: EvalError) -> Error {
        let reported = Fault::from(error.kind);
        let mut spans = Vec::from_iter(error.stack_trace.iter().filter_map(span_of).chain(reported.span));
        let fault = self.stopped.take().unwrap_or(reported);
        spans.extend(fault.span);
        for span in spans.into_iter().rev() {
            let (context, start, _) = program.span_manager().get_span(span);
            if let Some(source) = self.sources.get(&context)
                && source.name != "<top-level arguments>"
            {
                let line = 1 + source.text[..start].iter().filter(|&&byte| byte == b'\n').count();
                return Error::new(&source.name, u32::try_from(line).ok(), fault.problem);
            }
        }
        Error::new(self.main_file, None, fault.problem)
    }

    fn stop<E>(&mut self, problem: impl Into<Problem>, signal: E) -> E {
        self.stopped = Some(Fault { span: None, problem: problem.into() });
        signal
    }
}

fn span_of(item: &EvalStackTraceItem) -> Option<SpanId> {
    use EvalStackTraceItem::*;
    match *item {
        Expr { span } | Variable { span, .. } | Import { span } => Some(span),
        Call { span, .. } | ArrayItem { span, .. } | ObjectField { span, .. } => span,
        _ => None,
    }
}

impl<'p> Callbacks<'p> for Host<'_, 'p> {
    fn import(
        &mut self,
        program: &mut Program<'p>,
        from: SpanId,
        name: &str,
    ) -> Result<Thunk<'p>, ImportError> {
        self.import_code(program, from, name).map_err(|fault| {
            self.stopped = Some(fault);
            ImportError
        })
    }

    fn import_str(
        &mut self,
        program: &mut Program<'p>,
        from: SpanId,
        name: &str,
    ) -> Result<String, ImportError> {
        let bytes =
            self.import_data(program, from, name).map_err(|problem| self.stop(problem, ImportError))?;
        Limit::StringBytes.admit(bytes.len()).map_err(|exceeded| self.stop(exceeded, ImportError))?;
        Ok(careen_yaml::json::lossy(&bytes).into_owned())
    }

    fn import_bin(
        &mut self,
        program: &mut Program<'p>,
        from: SpanId,
        name: &str,
    ) -> Result<Vec<u8>, ImportError> {
        let bytes =
            self.import_data(program, from, name).map_err(|problem| self.stop(problem, ImportError))?;
        Limit::Items.admit(bytes.len()).map_err(|exceeded| self.stop(exceeded, ImportError))?;
        Ok(bytes.to_vec())
    }

    fn trace(&mut self, _: &mut Program<'p>, _: &str, _: &[EvalStackTraceItem]) {}

    fn native_call(
        &mut self,
        program: &mut Program<'p>,
        name: InternedStr<'p>,
        arguments: &[Value<'p>],
    ) -> Result<Value<'p>, NativeError> {
        native::call(program, &mut self.budget, name.value(), &arguments[0])
            .map_err(|problem| self.stop(problem, NativeError))
    }
}
