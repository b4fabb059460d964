//! Renders Helm charts as `helm template` does: that of Helm 4.2.0, or of the [`HelmVersion`] that a chart is loaded for.
//!
//! A render passes through four modules in turn: `chart` loads, `values` decides which subcharts
//! take part and what each one sees, `engine` runs the templates, and `output` splits, checks and
//! orders what they print. `version` has the rules in which Helm's releases differ.
//!
//! ```
//! use std::sync::Arc;
//! use careen_helm::{Cache, Chart, Options, render};
//!
//! let files: careen_files::Memory = [
//!     ("web/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}"),
//!     ("web/values.yaml", "{port: 80, scheme: http}"),
//!     ("web/templates/url.yaml", "url: {{ .Values.scheme }}://{{ .Release.Name }}:{{ .Values.port }}"),
//! ]
//! .into_iter()
//! .collect();
//! let chart = Chart::load(Arc::new(files), "web")?;
//! let values = careen_values::read_values(b"port: 8080")?;
//! let rendered = render(&chart, &values, &Options::default(), &Cache::default())?;
//! assert_eq!(rendered.manifests[0].text(), "url: http://release-name:8080");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cache;
mod chart;
mod engine;
mod error;
mod fields;
mod helper;
mod libraries;
mod lookup;
mod options;
mod output;
mod probe;
mod render;
mod values;
mod version;

pub use cache::Cache;
pub use careen_template::{Consulted, Environment};
pub use chart::{Chart, Dependency, Maintainer, Metadata};
pub use engine::glob::Glob;
pub use engine::{ApiQuestions, release_name_from_template};
pub use error::{Error, FileProblem, ManifestError, SchemaFailure, SchemaProblem, Warning};
pub use helper::Helper;
pub use libraries::{Library, LibraryFault};
pub use lookup::{Lookup, LookupAnswers, Lookups};
pub use options::{Capabilities, KubeVersion, Options, Release};
pub use output::{Crd, Document, HookEvent, Manifest, Rendered, RenderedFile, Selection};
pub use probe::{BuiltIn, PrintedFiles, Probe, TemplateSource, documents};
pub use render::render;
pub use values::{Mode, Resolved, Stored};
pub use version::{API_VERSIONS, HelmVersion, Rules};
