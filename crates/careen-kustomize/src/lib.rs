//! Builds Kustomize trees to the same objects as kustomize 5.8.1, in linear time.
//!
//! ```
//! use careen_files::Memory;
//! use careen_kustomize::{Options, build};
//!
//! let files = Memory::from_iter([
//!     ("app/kustomization.yaml", "resources: [map.yaml]\nnamePrefix: prod-"),
//!     ("app/map.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}"),
//! ]);
//! let built = build(&files, "app", &Options::default())?;
//! assert_eq!(built.objects[0].value["metadata"]["name"].as_str(), Some("prod-settings"));
//! # Ok::<(), careen_kustomize::Error>(())
//! ```
//!
//! `build` walks the folders and fixes the order of work. It reads each `kustomization`, gathers
//! `resource`s, and hands them to `generate`, `patch` and `transform`. Those find resources through
//! `select`, fields through `specs` and `tree`, and merge keys through `schema`.

mod build;
mod context;
mod decode;
mod error;
mod folder;
mod generate;
mod kustomization;
mod location;
mod observe;
mod options;
mod output;
mod patch;
mod remote;
mod resource;
mod schema;
mod select;
mod site;
mod specs;
mod transform;
mod tree;
mod warning;

pub use build::{Manifests, build, build_with};
pub use error::{Error, Problem};
pub use kustomization::{KustomizationFile, find_kustomization, is_kustomization_file, read_kustomization};
pub use location::Location;
pub use observe::{Instruction, Revision, Trace};
pub use options::{ChartContext, ChartUsage, HelmOptions, LoadRestriction, Options, Order};
pub use output::{Build, Object};
pub use schema::Shape;
pub use warning::{Concern, Warning};
