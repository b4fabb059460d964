//! Shows what a GitOps repository will do to a cluster, before the merge and without a cluster.
//!
//! A [`Project`] does what the commands do. This renders and tests every cluster of a Flux repository:
//!
//! ```
//! use careen::{Options, Project, Selection, TestOptions};
//!
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))?;
//! let project = Project::open("examples", Options::default())?;
//! let built = project.build(&Selection::default())?;
//! assert!(built.failures.is_empty());
//! assert_eq!((built.clusters.len(), built.objects().count()), (2, 12));
//! assert!(!project.test(&TestOptions::default())?.report.has_failed());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Where to start
//!
//! | To | Use |
//! |---|---|
//! | Render a Flux repository, a chart or an overlay | [`Project::build`] |
//! | Plan a change | [`Project::diff`] with a [`Baseline`], then [`report::diff`] |
//! | Learn which producers will fail | [`Project::test`], then [`report::test`] |
//! | Trace a field | [`Project::explain`], then [`report::explain`] |
//! | Share work between runs, or end one | [`Caches`], [`Cancel`] |
//! | Render one HelmRelease or Kustomization that you hold | [`flux::Renderer::prepare`] |
//! | Render a chart | [`helm::Chart::load`], [`helm::render`] |
//! | Build a Kustomize tree | [`kustomize::build`] |
//! | Check one object as the API server would | [`review::check::Schemas::validate`] |
//! | Merge or edit values | [`values::Layers`], [`values::Path`] |
//! | Raise a limit on input | [`limits::install`] |
//! | Give files from memory or an archive | [`files::Files`] |
//!
//! Every object is a [`yaml::Value`]. Errors are data, and nothing here prints or exits. No connection is opened
//! without a resolver: see [`Options::resolver`].
//!
//! # Below a project
//!
//! A [`Checkout`] finds the clusters, and a [`flux::Renderer`] renders one:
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

#![warn(missing_docs)]

mod baseline;
mod checkout;
mod clusters;
mod config;
mod history;
mod modules;
mod project;
mod ssh_aliases;

pub use baseline::{Baseline, BaselineError};
pub use careen_cluster::{Caches, Cancel, Reused, Selection, Settings};
pub use checkout::{Checkout, CheckoutError};
pub use clusters::{Cluster, ClusterPair};
pub use config::{ClusterTable, Config, ConfigError, SourceTarget};
#[cfg(feature = "network")]
pub use modules::source;
pub use modules::{argo, files, flux, helm, kustomize, limits, plain, report, review, values, yaml};
pub use project::{
    Built, ClusterBuild, ClusterFailures, ClusterSummary, DiffOptions, Diffed, Error, Failures, KindFilter,
    NamedSource, Namespaces, ObjectFile, Options, PlainOptions, Project, Reduced, Refusal, Suggestion,
    TestOptions, Tested, Unmatched, Values, Warning, read_supplied,
};

/// Compiles and runs the examples of that page.
#[cfg(all(doctest, feature = "network"))]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;
