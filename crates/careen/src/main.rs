//! The `careen` program.

mod cli;

use std::io::Write;
use std::panic;
use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let standard = panic::take_hook();
    panic::set_hook(Box::new(move |fault| {
        // The message may quote input, which may be secret. A failed render shows it, masked.
        let place = fault.location().map(ToString::to_string).unwrap_or_default();
        let _ = writeln!(
            std::io::stderr(),
            "error: careen itself failed at {place}, which is a bug worth reporting"
        );
        if cfg!(debug_assertions) {
            standard(fault);
        }
    }));
    panic::catch_unwind(cli::run).unwrap_or(ExitCode::FAILURE)
}
