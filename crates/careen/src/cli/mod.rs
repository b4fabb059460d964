//! The command line: one file a command. Each parses its flags, calls the library and prints.

mod address_space;
mod build;
#[cfg(feature = "network")]
mod cache;
mod chart_flags;
mod cluster;
mod codes;
mod diagnostic;
mod diff;
mod explain;
mod fetch;
mod fetching;
mod formats;
mod generate;
mod get;
mod help;
mod hints;
mod inventory;
mod kustomize;
mod layer_flags;
mod limits;
mod name_service;
mod output;
mod output_dir;
mod signals;
mod switches;
mod template;
mod test;
mod values;
mod watch;

use std::io::Write;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

use self::cluster::{Session, Stop};
use self::output::Failure;

/// Shows what a Flux or Argo CD repository will do to a cluster, before the merge.
#[derive(Parser)]
#[command(
    name = "careen",
    version,
    after_help = "Examples, at the root of a repository:
  careen diff         # what does my change do to each cluster?
  careen test         # will it all apply?
  careen diff --help  # a command's everyday flags
  careen help diff    # all of them"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Show what a change will create, update, restart or delete, and what will fail
    Diff(Box<diff::DiffCommand>),
    /// Check that Flux or Argo CD, and the API server, will accept what is rendered
    Test(Box<test::Test>),
    /// Print the objects that Flux or Argo CD will apply
    Build(Box<build::Build>),
    /// Say which file and line a field came from, or what a code means
    Explain(Box<explain::Explain>),
    /// List Kustomizations, HelmReleases, Applications, clusters, sources or images
    Get(Box<get::Get>),
    /// Fetch every source of a repository, so that --offline works
    Fetch(Box<fetch::Fetch>),
    #[command(flatten)]
    Standalone(Standalone),
    /// Print the script that completes commands and flags in a shell
    Completion(generate::Completion),
    /// Write man pages, or the JSON Schema of careen.toml
    #[command(subcommand, after_help = "Example:\n  careen generate schema")]
    Generate(generate::Generate),
    /// As helm, kustomize and flux spell `--version`
    #[command(hide = true)]
    Version,
}

/// The commands that need no repository. They often run for a millisecond or two, so each declares
/// its flags only once it is chosen.
#[derive(Subcommand)]
#[command(defer = true)]
enum Standalone {
    /// Build a Kustomize tree, as `kustomize build` does
    #[command(after_help = "Examples:
  careen kustomize apps/production
  careen kustomize apps/production --explain HelmRelease/web:.spec.values.replicas")]
    Kustomize(Box<kustomize::Kustomize>),
    /// Render a Helm chart, as `helm template` does
    #[command(after_help = "Examples:
  careen template web charts/web -f apps/production/values.yaml --set replicas=2
  careen template web charts/web --explain Deployment/web:.spec.replicas")]
    Template(Box<template::Args>),
    /// Merge, inspect, edit and check Helm values
    #[command(subcommand)]
    #[command(after_help = "Example:\n  careen values show charts/web --origins")]
    Values(Box<values::Command>),
    /// Inspect and prune the cache of sources and renders
    #[cfg(feature = "network")]
    #[command(after_help = "Example:\n  careen cache size")]
    Cache(cache::Cache),
}

impl Command {
    fn run(self, session: &mut Session) -> Result<(), Failure> {
        match self {
            Self::Build(command) => command.run(session),
            Self::Diff(command) => command.run(session),
            Self::Explain(command) => command.run(session),
            Self::Get(command) => command.run(session),
            Self::Test(command) => command.run(session),
            Self::Fetch(command) => command.run(session),
            Self::Completion(command) => command.run(limits::with_flag(Cli::command())),
            Self::Generate(command) => command.run(limits::with_flag(Cli::command())),
            Self::Version => output::print(Cli::command().render_version().as_bytes()),
            #[cfg(feature = "network")]
            Self::Standalone(Standalone::Cache(command)) => command.run(),
            Self::Standalone(Standalone::Kustomize(command)) => command.run(),
            Self::Standalone(Standalone::Template(command)) => command.run(),
            Self::Standalone(Standalone::Values(command)) => command.run(),
        }
    }
}

pub(crate) fn run() -> ExitCode {
    address_space::restart_with_a_modest_heap();
    name_service::use_no_plugins();
    if signals::is_init() {
        signals::watch();
    }
    let mut session = Session::default();
    let parsed = parse(&mut session).and_then(|mut matches| {
        limits::install(&matches)?;
        Cli::from_arg_matches_mut(&mut matches).map_err(Stop::Usage)
    });
    match parsed {
        Ok(cli) => limits::with_stack(|| match cli.command.run(&mut session) {
            Ok(()) => succeed(),
            Err(failure) => {
                // The process is about to end, and the baseline's files are many.
                std::mem::forget(session);
                failure.exit()
            }
        }),
        Err(Stop::Failed(failure)) => failure.exit(),
        Err(Stop::Usage(usage)) => {
            if usage.kind() == ErrorKind::DisplayHelp && print_short_help() {
                return ExitCode::SUCCESS;
            }
            let _ = usage.print();
            // clap would exit 2; the tools that careen replaces exit 1.
            if usage.use_stderr() { ExitCode::FAILURE } else { ExitCode::SUCCESS }
        }
    }
}

/// Prints the summary of a command's flags. Returns false if the command line asks for none.
fn print_short_help() -> bool {
    let arguments = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let Some(summary) = help::summary(Cli::command(), &Vec::from_iter(arguments)) else { return false };
    // A reader that has gone away is no failure.
    let _ = write!(anstream::stdout(), "{}", summary.ansi());
    true
}

fn parse(session: &mut Session) -> Result<ArgMatches, Stop> {
    let arguments: Vec<_> = std::env::args_os().collect();
    let program = match arguments.get(1).and_then(|word| word.to_str()) {
        Some(word) if Standalone::has_subcommand(word) => {
            Standalone::augment_subcommands(clap::Command::new("careen"))
        }
        _ => Cli::command(),
    };
    cluster::parse(limits::with_flag(program), arguments, session)
}

/// The running `diff`, with the defaults that careen.toml has now.
fn diff_command_again(session: &mut Session) -> Result<diff::DiffCommand, Failure> {
    let parsed = parse(session).and_then(|matches| Cli::from_arg_matches(&matches).map_err(Stop::Usage));
    match parsed.map(|cli| cli.command) {
        Ok(Command::Diff(command)) => Ok(*command),
        Ok(_) => Err(Failure::new("only `diff` can be watched")),
        Err(Stop::Failed(failure)) => Err(failure),
        Err(Stop::Usage(usage)) => Err(Failure::formatted(usage.to_string())),
    }
}

/// Ends the process at once. All output is flushed by now, so the C libraries' exit handlers would only take time.
fn succeed() -> ExitCode {
    // A build that counts what runs, for coverage or for a profile, writes its counts in such a handler.
    #[cfg(unix)]
    if std::env::var_os("LLVM_PROFILE_FILE").is_none() {
        signal_hook::low_level::exit(0);
    }
    ExitCode::SUCCESS
}
