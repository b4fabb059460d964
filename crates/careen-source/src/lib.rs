//! Fetches what the engines ask for. This is the only crate that opens a connection.
//!
//! A [`Fetcher`] hands each request to the module for its kind: `git`, `oci`, `helm` or `bucket`.
//! Those reach their servers through `http` or the git program, log in with the source's Secrets or
//! the user's `credentials`, and keep what they get in the [`Cache`] under the rules of `freshness`.
//!
//! ```
//! use careen_files::source::{Request, Resolver, Source};
//! use careen_source::{Fetcher, Settings};
//!
//! let fetcher = Fetcher::new(Settings { offline: true, ..Settings::default() });
//! let request = Request::from(Source::File { url: "https://example.org/crds.yaml".to_owned() });
//! assert!(fetcher.resolve(&request).is_err_and(|miss| miss.to_string().contains("not in the cache")));
//! ```

mod bucket;
mod cache;
mod credentials;
mod digest;
mod document;
mod fault;
mod fetcher;
mod freshness;
mod git;
mod helm;
mod http;
mod json;
mod mirrors;
mod oci;
mod pacing;
mod retry;
mod settings;
mod versions;

pub use cache::{Cache, RenderStore, Usage};
pub use fetcher::{Fetcher, Uncached};
pub use git::abandon_fetches;
pub use mirrors::Mirrors;
pub use retry::Retries;
pub use settings::Settings;
