//! Shows what a GitOps repository will do to a cluster, before the merge and without a cluster.
//!
//! This renders every cluster of a Flux repository:
//!
//! ```
//! use careen::Checkout;
//! use careen::flux::{Renderer, Selection, Settings};
//!
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))?;
//! let config = careen::Config::find("examples".as_ref(), None)?;
//! let checkout = Checkout::open("examples".as_ref(), config.as_ref())?;
//! let (repository, renderer) = (checkout.working_tree(), Renderer::new(Settings::default())?);
//! for cluster in checkout.clusters(&repository)? {
//!     let build = renderer.build(&repository, &cluster.entry, &Selection::default());
//!     assert!(build.failures.is_empty());
//!     assert_eq!(build.objects().count(), 6);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Where to start
//!
//! | To | Use |
//! |---|---|
//! | Open a repository on this machine | [`Checkout`], with its [`Config`] |
//! | Render a cluster, or some of its releases | [`flux::Renderer::build`] |
//! | Render one HelmRelease or Kustomization that you hold | [`flux::Renderer::prepare`] |
//! | Render a chart | [`helm::Chart::load`], [`helm::render`] |
//! | Build a Kustomize tree | [`kustomize::build`] |
//! | Plan a change | [`Baseline`], [`flux::Renderer::compare`], [`review::diff::Diff::of`], [`report::diff`] |
//! | Check one object as the API server would | [`review::check::Schemas::validate`] |
//! | Learn which producers will fail | [`review::check::test`] |
//! | Trace a field | [`flux::Renderer::settle`], [`review::explain::Tracer`] |
//! | Merge or edit values | [`values::Layers`], [`values::Path`] |
//! | Raise a limit on input | [`limits::Limit::set`] |
//! | Give files from memory or an archive | [`files::Files`] |
//!
//! Every object is a [`yaml::Value`]. Errors are data, and nothing here prints or exits. A renderer
//! opens no connection until it is given a resolver: see [`flux::Renderer::with_resolver`].
//!
//! # Features
//!
//! All are on by default, and the library needs none.
//!
//! | Feature | Adds |
//! |---|---|
//! | `network` | The `source` module, which fetches from git, OCI, Helm repositories and buckets |
//! | `sops` | Decryption with age keys |
//! | `cel` | Nothing: CEL is always evaluated |
//! | `cli` | The program |

mod baseline;
mod checkout;
mod clusters;
mod config;
pub mod flux;
mod history;
mod project;
mod ssh_aliases;

pub use baseline::{Baseline, BaselineError};
pub use careen_cluster::{Caches, Cancel, Reused, Selection, Settings};
pub use careen_files as files;
pub use careen_helm as helm;
pub use careen_kustomize as kustomize;
pub use careen_limits as limits;
pub use careen_report as report;
pub use careen_review as review;
#[cfg(feature = "network")]
pub use careen_source as source;
pub use careen_values as values;
pub use careen_yaml as yaml;
pub use checkout::{Checkout, CheckoutError};
pub use clusters::{Cluster, ClusterPair};
pub use config::{Config, ConfigError, SourceTarget};
pub use project::{
    Built, ClusterBuild, ClusterFailures, DiffOptions, Diffed, Error, Failures, KindFilter, NamedSource,
    Options, PlainOptions, Project, Refusal, Suggestion, TestOptions, Tested, Unmatched, Values, Warning,
};

/// The kinds that reports give to a chart, an overlay or a folder of manifests that no GitOps tool applies.
pub mod plain {
    pub use careen_plain::{CHART, FOLDER};
}

/// Compiles and runs the examples of that page.
#[cfg(all(doctest, feature = "network"))]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;
