//! Findings about rendered Kubernetes objects.
//!
//! | Module | Question |
//! |---|---|
//! | [`check`] | Will the controllers and the API server accept this? |
//! | [`diff`] | What does a change do to the cluster? |
//! | [`explain`] | Where did this field come from? |
//! | [`unused`] | Which values do nothing? |
//!
//! Findings are data. `careen-report` puts them into words.

#![warn(missing_docs, clippy::needless_for_each, clippy::match_bool)]

pub mod check;
pub mod diff;
pub mod explain;
mod images;
mod tree;
pub mod unused;

pub use careen_kube::spelling;
pub use images::{ImageOwner, image_owners, images};
