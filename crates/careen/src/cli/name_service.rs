//! How a program with glibc linked into it looks up hosts and users.
//!
//! /etc/nsswitch.conf may name plugins, such as `myhostname` or `systemd`. A static glibc would load them, and
//! with them the machine's own glibc, which can crash if that is another version.

/// Keeps to /etc/hosts, DNS and /etc/passwd, which are built in since glibc 2.34. Call it before any thread starts.
#[cfg(all(target_os = "linux", target_env = "gnu", target_feature = "crt-static"))]
#[expect(unsafe_code, reason = "glibc has no other way to pass over /etc/nsswitch.conf")]
pub(super) fn use_no_plugins() {
    use std::ffi::{c_char, c_int};

    unsafe extern "C" {
        fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
    }
    for (database, services) in [(c"hosts", c"files dns"), (c"passwd", c"files")] {
        // SAFETY: the declaration is that of <nss.h>, both strings are static, and no other thread is in a lookup.
        unsafe { __nss_configure_lookup(database.as_ptr(), services.as_ptr()) };
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu", target_feature = "crt-static")))]
pub(super) fn use_no_plugins() {}
