//! Small repositories, each showing one rule, rendered from memory.

#![allow(clippy::unwrap_used, clippy::panic)]

mod capabilities;
mod charts;
mod embedding;
mod entries;
mod fleet;
mod inputs;
mod kustomizations;
mod operator;
mod reading;
mod releases;
#[cfg(feature = "sops")]
mod sealed;
mod settling;
mod sources;
mod spokes;
mod stored;
mod unknowns;
