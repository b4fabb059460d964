//! Running under `ulimit -v`, which counts addresses that are only reserved.

/// Above this, the heap's and the stacks' reserves do not crowd each other.
#[cfg(unix)]
const AMPLE_BYTES: u64 = 4 << 30;

pub(super) fn is_tight() -> bool {
    #[cfg(unix)]
    return rustix::process::getrlimit(rustix::process::Resource::As)
        .current
        .is_some_and(|limit| limit < AMPLE_BYTES);
    #[cfg(not(unix))]
    false
}

/// The heap has reserved a gibibyte before `main` runs, which can leave nothing for the stacks. Only a
/// variable can tell it to take less, so the program starts again with that. If it cannot, it goes on.
pub(super) fn restart_with_a_modest_heap() {
    #[cfg(unix)]
    {
        use std::env;
        use std::os::unix::process::CommandExt;

        const RESERVE: &str = "MIMALLOC_ARENA_RESERVE";
        if is_tight()
            && env::var_os(RESERVE).is_none()
            && let Ok(program) = env::current_exe()
        {
            let _ =
                std::process::Command::new(program).args(env::args_os().skip(1)).env(RESERVE, "32MiB").exec();
        }
    }
}
