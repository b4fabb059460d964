//! Where a flag's value comes from: the command line, else `CAREEN_*`, else `FLATE_*`, else careen.toml.
//!
//! Each lower source is turned into arguments and the line is parsed again, so every flag has all
//! four without a word of its own, and a bad value gets the same message from any of them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use careen::Config;
use careen::review::spelling::nearest;
use clap::error::ContextKind;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command, FromArgMatches, ValueHint};

use super::baseline::BaselineFlags;
use super::spellings;
use crate::cli::output::Failure;
use crate::cli::switches::with_optional_value;

/// The commands on a Flux repository.
pub(in crate::cli) const VERBS: [&str; 6] = ["build", "get", "diff", "test", "explain", "fetch"];

/// The flags whose path is read.
const INPUTS: [&str; 3] = ["path", "path-orig", "supply"];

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

pub(in crate::cli) fn parse(program: Command, arguments: Vec<OsString>) -> Result<ArgMatches, Stop> {
    // flux-local has its log level ahead of the verb.
    let is_word =
        |pair: &&[OsString]| pair[0] != "--log-level" && !pair[1].as_encoded_bytes().starts_with(b"-");
    let first_word = arguments.windows(2).find(is_word).map(|pair| &pair[1]);
    let Some(verb) = VERBS
        .into_iter()
        .find(|verb| first_word.is_some_and(|word| word == verb) && program.find_subcommand(verb).is_some())
    else {
        return program.try_get_matches_from(arguments).map_err(Stop::Usage);
    };
    if let Some(argument) = arguments.iter().skip(1).find(|argument| argument.to_str().is_none()) {
        let failure = Failure::new(format_args!("the argument {argument:?} is not UTF-8"));
        return Err(failure.with_hint("run careen in that folder, or name it by a link").into());
    }
    let only_images = arguments.iter().any(|argument| argument == "--only-images");
    let mut arguments =
        spellings::translate(arguments.iter().map(|text| text.to_string_lossy().into_owned()).collect())?;
    spellings::translate_words(&mut arguments, only_images);
    let program = program
        .mut_subcommand(verb, |command| command.args_override_self(true).mut_args(with_optional_value));

    let mut line = Line::parse(program, verb, arguments)?;
    for prefix in ["CAREEN_", "FLATE_"] {
        line = line.with_defaults(from_environment(prefix)?, |_, fault| {
            Failure::new(format_args!("{fault}\nnote: this comes from a {prefix}* variable"))
        })?;
    }
    if let Some(config) = line.config()? {
        let defaults = line.defaults_in(&config)?;
        line =
            line.with_defaults(defaults, |key, fault| config.invalid(format!("`{key}`: {fault}")).into())?;
    }
    Ok(line.matches)
}

fn from_environment(prefix: &str) -> Result<Vec<String>, Failure> {
    let flags = std::env::vars_os().filter_map(|(name, value)| {
        let flag = name.to_str()?.strip_prefix(prefix)?.to_lowercase().replace('_', "-");
        (!value.is_empty()).then(|| format!("--{flag}={}", value.to_string_lossy()))
    });
    spellings::translate(flags.collect())
}

/// A path that is not UTF-8 is given from the working folder, which leaves out the folders above both.
fn as_text(path: &Path) -> String {
    let from_here = || {
        let here = std::env::current_dir().ok()?;
        let mut shared = here.ancestors().enumerate();
        shared.find_map(|(steps, above)| {
            Some(format!("./{}{}", "../".repeat(steps), path.strip_prefix(above).ok()?.to_str()?))
        })
    };
    path.to_str().map(str::to_owned).or_else(from_here).unwrap_or_else(|| path.display().to_string())
}

struct Line {
    program: Command,
    verb: &'static str,
    arguments: Vec<String>,
    matches: ArgMatches,
}

impl Line {
    fn parse(mut program: Command, verb: &'static str, arguments: Vec<String>) -> Result<Self, Stop> {
        let matches = program.try_get_matches_from_mut(&arguments).map_err(Stop::Usage)?;
        Ok(Self { program, verb, arguments, matches })
    }

    fn flag(&self, verb: &str, name: &str) -> Option<&Arg> {
        self.program.find_subcommand(verb)?.get_arguments().find(|flag| flag.get_long() == Some(name))
    }

    fn own(&self) -> &ArgMatches {
        self.matches.subcommand_matches(self.verb).unwrap_or(&self.matches)
    }

    /// Adds those of `defaults`, each `--name=value`, that the command has and was not given.
    /// `refusal` takes the name of a flag and what is wrong with it.
    fn with_defaults(
        mut self,
        mut defaults: Vec<String>,
        refusal: impl Fn(&str, &str) -> Failure,
    ) -> Result<Self, Stop> {
        defaults.retain(|default| {
            default
                .trim_start_matches('-')
                .split_once('=')
                .is_some_and(|(name, value)| self.takes(name, value))
        });
        if defaults.is_empty() {
            return Ok(self);
        }
        self.arguments.extend(defaults);
        Self::parse(self.program, self.verb, self.arguments).map_err(|stop| match stop {
            Stop::Usage(usage) => {
                let text = usage.to_string();
                let fault = text.split("\n\n").next().unwrap_or_default();
                let flag = usage.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
                let name = flag.trim_start_matches('-').split([' ', '=', '[']).next().unwrap_or_default();
                Stop::Failed(refusal(name, fault.trim_start_matches("error: ")))
            }
            failed => failed,
        })
    }

    fn takes(&self, name: &str, value: &str) -> bool {
        let Some(flag) = self.flag(self.verb, name) else { return false };
        let is_given = |id: &str| self.own().value_source(id) == Some(ValueSource::CommandLine);
        let offers = |flag: &Arg| flag.get_possible_values().iter().any(|known| known.matches(value, false));
        match name {
            "base" | "path-orig" => !is_given("base") && !is_given("path_orig"),
            // One variable serves a whole workflow, and a format such as `markdown` is for one command.
            "output"
                if !offers(flag) && VERBS.iter().filter_map(|verb| self.flag(verb, name)).any(offers) =>
            {
                false
            }
            _ => !is_given(flag.get_id().as_str()),
        }
    }

    fn unknown_key(&self, key: &str) -> String {
        let commands = VERBS.iter().filter_map(|verb| self.program.find_subcommand(verb));
        let names = commands.flat_map(Command::get_arguments).filter_map(Arg::get_long);
        let meant = nearest(key, names.filter(|name| *name != "config"));
        format!(
            "unknown key `{key}`{}",
            meant.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
        )
    }

    fn config(&self) -> Result<Option<Config>, Failure> {
        let named = |name: &str| self.own().get_one::<PathBuf>(name).map(PathBuf::as_path);
        let (path, offline) =
            (named("path").unwrap_or(Path::new(".")), self.own().get_one("offline") == Some(&true));
        let baseline = match named("config") {
            Some(_) => None,
            None => BaselineFlags::from_arg_matches(self.own())?.open(path, self.verb == "diff", offline)?,
        };
        Ok(super::flags::config_for(named("config"), path, baseline.as_ref())?)
    }

    fn defaults_in(&self, config: &Config) -> Result<Vec<String>, careen::ConfigError> {
        let mut defaults = Vec::new();
        for (name, values) in &config.defaults {
            let flag = VERBS.iter().find_map(|verb| self.flag(verb, name)).filter(|_| name != "config");
            let flag = flag.ok_or_else(|| config.invalid(self.unknown_key(name)))?;
            let is_path = matches!(
                flag.get_value_hint(),
                ValueHint::AnyPath | ValueHint::FilePath | ValueHint::DirPath
            );
            for value in values {
                let value = if is_path && value != "-" {
                    let path = as_text(&config.path(value)?);
                    let is_read = INPUTS.contains(&&**name) && self.takes(name, value);
                    let mut parts = path.split(|c| flag.get_value_delimiter() == Some(c));
                    if let Some(absent) = parts.find(|part| is_read && !Path::new(part).exists()) {
                        return Err(config.invalid(format!("`{name}`: {absent} does not exist")));
                    }
                    path
                } else {
                    value.clone()
                };
                defaults.push(format!("--{name}={value}"));
            }
            // An empty list still replaces a default one.
            defaults.extend(
                (values.is_empty() && matches!(&**name, "skip-kinds" | "strip-attr"))
                    .then(|| format!("--{name}=")),
            );
        }
        Ok(defaults)
    }
}
