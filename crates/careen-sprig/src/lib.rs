//! The functions of sprig 3.3.0 as Helm 4.2.0 exposes them, with Helm's YAML, JSON and TOML functions.
//!
//! The authority is what Helm prints, oddities included. As in Helm there is no `env` or `expandenv`.
//! A Go function that panics and its `must` twin both end the render, so most twins are aliases here.
//!
//! ```
//! let functions = careen_template::Functions::new(careen_sprig::FAMILIES.iter().copied());
//! assert!(functions.get(b"toYaml").is_some());
//! ```

mod cast;
mod convert;
mod crypto;
mod decimal;
mod dict;
mod digest;
mod encoding;
mod list;
mod logic;
mod merge;
mod network;
mod number;
mod path;
mod random;
mod reflect;
mod regexp;
mod semver;
mod text;
mod time;

use careen_template::Function;

/// Every function, in one table for each family.
pub static FAMILIES: &[&[Function]] = &[
    cast::FUNCTIONS,
    convert::json::FUNCTIONS,
    convert::toml::FUNCTIONS,
    convert::yaml::FUNCTIONS,
    crypto::aes::FUNCTIONS,
    crypto::certificate::FUNCTIONS,
    crypto::key::FUNCTIONS,
    crypto::password::FUNCTIONS,
    decimal::FUNCTIONS,
    dict::FUNCTIONS,
    digest::FUNCTIONS,
    encoding::FUNCTIONS,
    list::FUNCTIONS,
    logic::FUNCTIONS,
    merge::FUNCTIONS,
    network::FUNCTIONS,
    number::FUNCTIONS,
    path::FUNCTIONS,
    random::FUNCTIONS,
    reflect::FUNCTIONS,
    regexp::FUNCTIONS,
    semver::FUNCTIONS,
    text::build::FUNCTIONS,
    text::case::FUNCTIONS,
    text::cut::FUNCTIONS,
    text::layout::FUNCTIONS,
    time::FUNCTIONS,
];

/// The functions for durations that Helm 4.3 adds to those.
pub static DURATIONS: &[Function] = time::durations::FUNCTIONS;
