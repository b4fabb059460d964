//! Ctrl-C and SIGTERM. Their default, to end the process at once, is nearly always right: the cache
//! and `--output-file` change only by renames. A handler costs a thread, so it waits until it is needed.

/// From now on, a signal first ends git and removes its folders and keys.
pub(super) fn watch() {
    #[cfg(unix)]
    {
        use signal_hook::consts::{SIGINT, SIGTERM};
        use signal_hook::low_level;

        static WATCHING: std::sync::Once = std::sync::Once::new();
        WATCHING.call_once(|| {
            let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]) else { return };
            std::thread::spawn(move || {
                let Some(signal) = signals.forever().next() else { return };
                let exit = || {
                    if !is_init() {
                        let _ = low_level::emulate_default_handler(signal);
                    }
                    low_level::exit(128 + signal)
                };
                #[cfg(feature = "network")]
                careen::source::abandon_fetches(exit);
                #[cfg(not(feature = "network"))]
                exit();
            });
        });
    }
    #[cfg(all(windows, feature = "network"))]
    {
        /// The status with which Windows itself ends a program on Ctrl-C.
        const STATUS_CONTROL_C_EXIT: i32 = 0xC000_013A_u32.cast_signed();
        #[expect(clippy::exit, reason = "the handler has a thread of its own")]
        let exit = || std::process::exit(STATUS_CONTROL_C_EXIT);
        // Any call but the first is refused.
        let _ = ctrlc::set_handler(move || careen::source::abandon_fetches(exit));
    }
}

/// The first process of a container, which the system sends no signal unless it has a handler.
pub(super) fn is_init() -> bool {
    std::process::id() == 1
}
