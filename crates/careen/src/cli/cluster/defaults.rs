//! Where a flag's value comes from: the command line, else `CAREEN_*`, else `FLATE_*`, else careen.toml.
//!
//! The line is parsed to learn what it gives. Each lower source then adds arguments for the flags that are still
//! open, checked by the flag's own parser, and if there are any the line is parsed once more with them. So every
//! flag has all four sources without a word of its own.

use std::error::Error;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use careen::{Config, ConfigError};
use careen_review::spelling::nearest;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint};

use super::session::BaselineRequest;
use super::{Session, WithoutBaseFlag, spellings};
use crate::cli::output::Failure;
use crate::cli::switches::with_optional_value;

/// The commands on a project.
pub(in crate::cli) const VERBS: [&str; 6] = ["build", "get", "diff", "test", "explain", "fetch"];

/// The flags whose path is read.
const INPUTS: [&str; 4] = ["path", "path-orig", "supply", "values"];

/// Why no command runs.
pub(in crate::cli) enum Stop {
    /// Wrong usage, or a request for help or the version.
    Usage(clap::Error),
    Failed(Failure),
}

impl<E: Into<Failure>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

pub(in crate::cli) fn parse(
    program: Command,
    arguments: Vec<OsString>,
    session: &mut Session,
) -> Result<ArgMatches, Stop> {
    let Some(verb) = verb_in(&arguments) else {
        return program.try_get_matches_from(arguments).map_err(Stop::Usage);
    };
    let mut words = Vec::new();
    for (position, argument) in arguments.iter().enumerate() {
        if position > 0 && argument.to_str().is_none() {
            let failure = Failure::new(format_args!("the argument {argument:?} is not UTF-8"));
            return Err(failure.with_hint("run careen in that folder, or name it by a link").into());
        }
        words.push(argument.to_string_lossy().into_owned());
    }
    let mut words = spellings::translate_line(words)?;
    let mut program = program
        .mut_subcommand(verb, |command| command.args_override_self(true).mut_args(with_optional_value));
    let matches = program.try_get_matches_from_mut(&words).map_err(Stop::Usage)?;

    let given = matches.subcommand_matches(verb).unwrap_or(&matches);
    let mut line = Line { program: &program, verb, given, defaults: Vec::new() };
    line.add_environment("CAREEN_")?;
    line.add_environment("FLATE_")?;
    let given_keys = Config::CLUSTER_KEYS.into_iter().filter(|key| line.value(key).is_some());
    session.fixed_keys = given_keys.map(str::to_owned).collect();
    if let Some(config) = line.config(session)? {
        line.add_config(&config)?;
    }
    if line.defaults.is_empty() {
        return Ok(matches);
    }
    for Assignment { flag, value } in line.defaults {
        words.push(format!("--{flag}={value}"));
    }
    program.try_get_matches_from(words).map_err(Stop::Usage)
}

/// The command, if it is one on a project.
fn verb_in(arguments: &[OsString]) -> Option<&'static str> {
    for pair in arguments.windows(2) {
        // flux-local has its log level ahead of the verb.
        if pair[0] != "--log-level" && !pair[1].as_encoded_bytes().starts_with(b"-") {
            return VERBS.into_iter().find(|verb| pair[1] == *verb);
        }
    }
    None
}

/// A value for the flag with this long name.
struct Assignment {
    flag: String,
    value: String,
}

/// A command line, and the defaults that it has been given so far.
struct Line<'a> {
    program: &'a Command,
    verb: &'static str,
    given: &'a ArgMatches,
    defaults: Vec<Assignment>,
}

impl Line<'_> {
    fn add_environment(&mut self, prefix: &str) -> Result<(), Failure> {
        let mut arguments = Vec::new();
        for (name, value) in std::env::vars_os() {
            if let Some(name) = name.to_str().and_then(|name| name.strip_prefix(prefix))
                && !value.is_empty()
            {
                arguments.push(format!(
                    "--{}={}",
                    name.to_lowercase().replace('_', "-"),
                    value.to_string_lossy()
                ));
            }
        }
        let mut added = Vec::new();
        for argument in spellings::translate(arguments)? {
            let Some((name, value)) = argument.trim_start_matches('-').split_once('=') else { continue };
            let Some(value) = &self.own_part(name, value) else { continue };
            let Some(flag) = self.open_flag(name) else { continue };
            if let Err(fault) = check_value(flag, value) {
                return Err(Failure::new(format_args!(
                    "`--{name}`: {fault}\nnote: this comes from a {prefix}* variable"
                )));
            }
            added.push(Assignment { flag: name.to_owned(), value: value.to_owned() });
        }
        self.defaults.extend(added);
        Ok(())
    }

    fn add_config(&mut self, config: &Config) -> Result<(), ConfigError> {
        let mut added = Vec::new();
        // The library reads the files that a careen.toml under review supplies, from the right revision.
        for (name, values) in config.defaults.iter().filter(|(name, _)| config.is_trusted || name != "supply")
        {
            let known =
                if name == "config" { None } else { VERBS.iter().find_map(|verb| self.flag(verb, name)) };
            let Some(known) = known else {
                return Err(config.invalid(self.unknown_key(name)));
            };
            let mut values = values.clone();
            // An empty list still replaces a default one.
            if values.is_empty() && matches!(&**name, "skip-kinds" | "strip-attr") {
                values.push(String::new());
            }
            for mut value in values {
                if takes_path(known) && value != "-" {
                    value = as_text(&config.path(&value)?);
                }
                let Some(value) = self.own_part(name, &value) else { continue };
                let Some(flag) = self.open_flag(name) else { continue };
                let checked = check_value(flag, &value).and_then(|()| check_input(flag, &value));
                checked.map_err(|fault| config.invalid(format!("`{name}`: {fault}")))?;
                added.push(Assignment { flag: name.clone(), value });
            }
        }
        self.defaults.extend(added);
        Ok(())
    }

    /// The careen.toml that the line and the environment lead to.
    fn config(&self, session: &mut Session) -> Result<Option<Config>, Failure> {
        if let Some(file) = self.value("config") {
            return Ok(Some(Config::read(file.as_ref())?));
        }
        let path = PathBuf::from(self.value("path").unwrap_or("."));
        let baseline = session.baseline(&BaselineRequest {
            path: &path,
            base: self.value("base"),
            path_orig: self.value("path-orig").map(Path::new),
            otherwise: if self.verb == "diff" {
                WithoutBaseFlag::MergeBase
            } else {
                WithoutBaseFlag::Nothing
            },
            is_offline: self.is_offline(),
        })?;
        Ok(Config::find(&path, baseline.as_ref())?)
    }

    fn is_offline(&self) -> bool {
        let (Some(flag), Some(value)) = (self.flag(self.verb, "offline"), self.value("offline")) else {
            return false;
        };
        parse_value(flag, value).is_ok_and(|parsed| parsed.get_one(VALUE) == Some(&true))
    }

    fn flag(&self, verb: &str, name: &str) -> Option<&Arg> {
        self.program.find_subcommand(verb)?.get_arguments().find(|flag| flag.get_long() == Some(name))
    }

    /// The last value that the line or a source so far has given to a flag.
    fn value(&self, name: &str) -> Option<&str> {
        let id = self.flag(self.verb, name)?.get_id().as_str();
        if self.given.value_source(id) == Some(ValueSource::CommandLine) {
            return self.given.get_raw(id)?.next_back()?.to_str();
        }
        self.defaults.iter().rfind(|default| default.flag == name).map(|default| &*default.value)
    }

    /// `value` without what only other commands take, or `None` if that is all of it. One variable serves a
    /// whole workflow, and a format such as `markdown` or a code such as `pruned` is for one command.
    fn own_part(&self, name: &str, value: &str) -> Option<String> {
        if !matches!(name, "output" | "deny") {
            return Some(value.to_owned());
        }
        let offers = |verb: &str, item: &str| {
            let known = self.flag(verb, name).map(Arg::get_possible_values).unwrap_or_default();
            known.iter().any(|known| known.matches(item, false))
        };
        let is_own = |item: &&str| offers(self.verb, item) || !VERBS.iter().any(|verb| offers(verb, item));
        let items = Vec::from_iter(value.split(',').filter(is_own));
        if items.is_empty() { None } else { Some(items.join(",")) }
    }

    /// The flag called `name`, if this command has it and no higher source has set it.
    fn open_flag(&self, name: &str) -> Option<&Arg> {
        let flag = self.flag(self.verb, name)?;
        let is_open = match name {
            "base" | "path-orig" => self.value("base").is_none() && self.value("path-orig").is_none(),
            _ => self.value(name).is_none(),
        };
        is_open.then_some(flag)
    }

    fn unknown_key(&self, key: &str) -> String {
        let commands = VERBS.iter().filter_map(|verb| self.program.find_subcommand(verb));
        let names = commands.flat_map(Command::get_arguments).filter_map(Arg::get_long);
        match nearest(key, names.filter(|name| *name != "config")) {
            Some(meant) => format!("unknown key `{key}`; did you mean `{meant}`?"),
            None => format!("unknown key `{key}`"),
        }
    }
}

/// The name of the one argument in what [`parse_value`] gives.
const VALUE: &str = "value";

/// `value`, as `flag` reads it.
fn parse_value(flag: &Arg, value: &str) -> Result<ArgMatches, clap::Error> {
    let alone = Arg::new(VALUE)
        .long(VALUE)
        .action(ArgAction::Append)
        .value_parser(flag.get_value_parser().clone())
        .value_delimiter(flag.get_value_delimiter());
    Command::new("careen")
        .no_binary_name(true)
        .arg(alone)
        .try_get_matches_from([format!("--{VALUE}={value}")])
}

/// Says what is wrong with `value`, if `flag` does not take it.
fn check_value(flag: &Arg, value: &str) -> Result<(), String> {
    let Err(error) = parse_value(flag, value) else { return Ok(()) };
    let mut choices = flag.get_possible_values();
    choices.retain(|choice| !choice.is_hide_set());
    let names = Vec::from_iter(choices.iter().map(|choice| choice.get_name()));
    Err(match error.source() {
        _ if !names.is_empty() => format!("invalid value '{value}': expected one of {}", names.join(", ")),
        Some(reason) => format!("invalid value '{value}': {reason}"),
        None => format!("invalid value '{value}'"),
    })
}

/// Says which path is not there, if `flag` names paths that are read.
fn check_input(flag: &Arg, value: &str) -> Result<(), String> {
    if value == "-" || !flag.get_long().is_some_and(|name| INPUTS.contains(&name)) {
        return Ok(());
    }
    for path in value.split(|character| flag.get_value_delimiter() == Some(character)) {
        if !Path::new(path).exists() {
            return Err(format!("{path} does not exist"));
        }
    }
    Ok(())
}

fn takes_path(flag: &Arg) -> bool {
    matches!(flag.get_value_hint(), ValueHint::AnyPath | ValueHint::FilePath | ValueHint::DirPath)
}

/// `path` as an argument. One that is not UTF-8 is given from the working folder, which leaves out the folders
/// above both.
fn as_text(path: &Path) -> String {
    if let Some(text) = path.to_str() {
        return text.to_owned();
    }
    for (steps, above) in std::env::current_dir().unwrap_or_default().ancestors().enumerate() {
        if let Some(rest) = path.strip_prefix(above).ok().and_then(Path::to_str) {
            return format!("./{}{rest}", "../".repeat(steps));
        }
    }
    path.display().to_string()
}
