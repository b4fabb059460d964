//! The `careen` program.

mod cli;

use std::io::Write;
use std::panic;
use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    #[cfg(unix)]
    fit_heap_to_address_space();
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

/// The heap reserves its addresses a gibibyte at a time. Under `ulimit -v` that can leave none for the stacks.
#[cfg(unix)]
fn fit_heap_to_address_space() {
    use rustix::process::{Resource, getrlimit};
    const KIB_AT_A_TIME: std::ffi::c_long = 32 << 10;
    if getrlimit(Resource::As).current.is_some() {
        mimalloc::option_set(mimalloc::sys::mi_option_arena_reserve, KIB_AT_A_TIME);
    }
}
