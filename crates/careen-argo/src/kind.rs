//! Argo CD's kinds.

use careen_cluster::ResourceKind;
use careen_cluster::objects::KindDescription;

const GROUP: &str = "argoproj.io";

/// The kind that syncs some sources to one destination.
pub const APPLICATION: ResourceKind = ResourceKind::new(&KindDescription {
    order: 21,
    group: GROUP,
    name: "Application",
    short_name: "app",
    is_producer: true,
});

/// The kind that makes Applications from a template.
pub const APPLICATION_SET: ResourceKind = ResourceKind::new(&KindDescription {
    order: 22,
    group: GROUP,
    name: "ApplicationSet",
    short_name: "appset",
    is_producer: true,
});

/// The kind that says what its Applications may do.
pub const APP_PROJECT: ResourceKind = ResourceKind::new(&KindDescription {
    order: 23,
    group: GROUP,
    name: "AppProject",
    short_name: "appproj",
    is_producer: false,
});

/// The kind from which Argo CD's operator makes an installation, with its settings.
pub(crate) const OPERATOR_INSTANCE: ResourceKind = ResourceKind::new(&KindDescription {
    order: 24,
    group: GROUP,
    name: "ArgoCD",
    short_name: "",
    is_producer: false,
});

/// What reports call the files that a person applies to start an installation.
pub const ROOT: ResourceKind = ResourceKind::new(&KindDescription {
    order: 20,
    group: "",
    name: "Root",
    short_name: "",
    is_producer: true,
});

/// Every kind that takes part in a build.
pub(crate) const ALL: &[ResourceKind] = &[
    APPLICATION,
    APPLICATION_SET,
    APP_PROJECT,
    OPERATOR_INSTANCE,
    ResourceKind::CONFIG_MAP,
    ResourceKind::SECRET,
];

/// What reports call the repository of a chart, whose URL is its name.
pub(crate) const REPOSITORY: ResourceKind = ResourceKind::new(&KindDescription {
    order: 25,
    group: "",
    name: "Repository",
    short_name: "",
    is_producer: false,
});
