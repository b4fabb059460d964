//! Fetches from servers on loopback. `cargo xtask e2e` does so from a real registry, sshd and S3.

#![allow(clippy::unwrap_used, clippy::panic)]

mod bad_answers;
mod bucket;
mod cache;
mod git;
mod helm;
mod http;
mod oci;
mod pacing;
mod registries;
mod site;
