//! `--limit NAME=N`, which every command takes.

use std::process::ExitCode;
use std::thread;

use careen::limits::{AlreadyInstalled, Setting};
use clap::{Arg, ArgAction, ArgMatches, Command};

use super::address_space;
use super::output::Failure;

const FLAG: &str = "limit";

pub(super) fn with_flag(program: Command) -> Command {
    program.mut_subcommands(|command| {
        command.arg(
            Arg::new(FLAG)
                .long(FLAG)
                .global(true)
                .action(ArgAction::Append)
                .value_delimiter(',')
                .value_name("NAME=N")
                .value_parser(|text: &str| text.parse::<Setting>())
                .help_heading("Limits")
                .help("Raise or lower a limit on input, as in `output-bytes=1GiB`"),
        )
    })
}

pub(super) fn install(matches: &ArgMatches) -> Result<(), AlreadyInstalled> {
    let settings = matches.subcommand().and_then(|(_, own)| own.get_many::<Setting>(FLAG));
    careen::limits::install(settings.into_iter().flatten().copied())
}

/// Runs `work` on a stack that the limits on nesting cannot fill. Switching is quicker than starting a thread.
pub(super) fn with_stack(work: impl FnOnce() -> ExitCode + Send) -> ExitCode {
    let bytes = careen_threads::stack_bytes();
    if !address_space::is_tight() {
        return stacker::grow(bytes, work);
    }
    // A switch panics if there is no room for the stack, while a thread says so.
    thread::scope(|scope| match thread::Builder::new().stack_size(bytes).spawn_scoped(scope, work) {
        Ok(worker) => worker.join().unwrap_or(ExitCode::FAILURE),
        Err(error) => {
            let failure =
                Failure::new(format_args!("cannot reserve a stack of {} MiB: {error}", bytes >> 20));
            failure.with_hint("raise `ulimit -v`").exit()
        }
    })
}
