//! What the library exports of the crates below it. A test pins the list, and a name in it is a promise.

/// Argo CD repositories: what a caller may say of an installation, and its kinds.
pub mod argo {
    pub use careen_argo::kind::{APP_PROJECT, APPLICATION, APPLICATION_SET, ROOT};
    pub use careen_argo::{Argo, ArgoVersion, Plugin, Root, SourceType};
}

/// Read-only trees of files: on disk, in memory or in an archive.
pub mod files {
    pub use careen_files::git::Error as GitError;
    pub use careen_files::{
        ArchiveLimits, Contents, Disk, Edited, Entry, Error, Files, Host, Kind, Memory, Overlay, Store,
        Submodule, source, unpack,
    };
}

/// Flux repositories, below [`Project`](crate::Project): one cluster, two states of it, or one object on its own.
pub mod flux {
    #[cfg(feature = "sops")]
    pub use careen_cluster::AgeKeys;
    pub use careen_cluster::{
        Address, BaseVersions, Build, Cancel, Capabilities, Cause, ChartSettings, Comparison, Depth, Effect,
        Failure, Fate, History, Installation, Key, Location, Loss, Metadata, Object, Output, Plan, PlanError,
        Problem, ProblemKind, Producer, Reason, Reinstall, ReleaseInputs, ReleaseSummary, Remark, RemarkKind,
        Repository, ResourceKind, Scopes, Secrets, Selection, Settings, Settled, Shard, SourceSummary,
        StandIn, State, Status, ToolError, Unready, UsedVersion, ValuesSource, Verdict, Verification,
        Version, VersionOrigin, Warning, read_objects,
    };
    pub use careen_flux::embed::{LocatedChart, Prepared, Renderer, Resource, Resources};
    pub use careen_flux::{
        Ambiguous, Flux, FluxVersion, Kind, SubstitutionError, SubstitutionFailure, Survey, UnsetVariable,
        Variables,
    };
}

/// Helm charts: loading one, and rendering it as `helm template` does.
pub mod helm {
    pub use careen_helm::{
        API_VERSIONS, ApiQuestions, Cache, Capabilities, Chart, Consulted, Crd, Dependency, Document,
        Environment, Error, FileProblem, HelmVersion, Helper, HookEvent, KubeVersion, Library, LibraryFault,
        Lookup, LookupAnswers, Lookups, Maintainer, Manifest, ManifestError, Metadata, Mode, Options,
        Release, Rendered, RenderedFile, Resolved, Rules, SchemaFailure, SchemaProblem, Selection, Stored,
        Warning, release_name_from_template, render,
    };
    pub use careen_template::{Error as TemplateError, Frame as TemplateFrame};
}

/// Kustomize trees, built as `kustomize build` does.
pub mod kustomize {
    pub use careen_kustomize::{
        Build, Concern, Error, HelmOptions, LoadRestriction, Location, Manifests, Object, Options, Order,
        Problem, Warning, build, build_with, find_kustomization,
    };
}

/// The limits on input, which hold for the whole process.
pub mod limits {
    pub use careen_limits::{AlreadyInstalled, BadSetting, Exceeded, Limit, Setting, install};
}

/// The kinds that reports give to a chart, an overlay or a folder of manifests that no GitOps tool applies.
pub mod plain {
    pub use careen_plain::{CHART, FOLDER};
}

/// The results of a diff, a test or an explanation, in each format.
pub mod report {
    pub use careen_report::{Format, diff, explain, test, tree};
}

/// Findings about rendered objects, as data.
pub mod review {
    pub use careen_review::{ImageOwner, check, diff, explain, image_owners, images, unused};
}

/// Fetching from git, OCI registries, Helm repositories and buckets.
#[cfg(feature = "network")]
pub mod source {
    pub use careen_source::{
        Cache, Fetcher, Mirrors, RenderStore, Retries, Settings, Usage, abandon_fetches,
    };
}

/// Helm values: reading, merging, setting, mapping and checking them.
pub mod values {
    pub use careen_values::{
        Assignments, EvaluationError, Evaluator, Export, Exported, FileError, FileFault, FileFunctions,
        Layer, Layers, Mapping, Origin, Origins, Path, PathError, Place, ReadError, ReadFile, Report,
        SecretError, SecretKey, SecretTexts, SetError, SetFlag, SetProblem, Sources, Step, Transfer,
        Transfers, TreeError, ValuesFile, ValuesFormat, apply_set, fill, floats, integers, merge,
        read_values, schema, to_yaml, typed,
    };
}

/// The value that every object is, and YAML and JSON as Helm and Kubernetes read and write them.
pub mod yaml {
    pub use careen_yaml::{
        Dialect, Error, FieldError, List, Map, Problem, Text, Value, from_value, json, read, to_text,
        to_yaml, to_yaml_pretty, write_yaml,
    };
}
