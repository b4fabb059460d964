//! Each way in which Helm's releases render differently, and the release that changed it.
//!
//! The tests hold each rule against recordings of the real releases on both sides of it.

use careen_values::ValuesFormat;
use careen_values::schema::SchemaRules;

use super::Numbers;

/// How one release of Helm behaves, where releases differ.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rules {
    /// How a values file is read.
    pub values_format: ValuesFormat,
    /// Whether `--set-json` takes a whole object, as well as `KEY=JSON`.
    pub set_json_takes_objects: bool,
    /// Whether there is a `--skip-schema-validation`.
    pub can_skip_schemas: bool,
    /// Whether a chart is refused unless its `apiVersion` is v1 or v2.
    pub(crate) checks_chart_api_version: bool,

    /// Whether the nulls in a chart's defaults are left out of its values.
    pub(crate) drops_null_defaults: bool,
    pub(crate) nested_null: NestedNull,
    /// Whether a null for a subchart passes the parent's defaults, to delete the subchart's own too.
    pub(crate) nulls_reach_subcharts: bool,
    pub(crate) schemas: SchemaRules,

    pub(crate) functions: FunctionSet,
    /// Whether `.Chart` is a struct, and Go's types are in the package `chartutil`. Helm 4 has a map, and `common`.
    pub(crate) has_helm_3_types: bool,
    /// Whether `.Files.Lines` of an empty file is an empty list, and not an error.
    pub(crate) empty_file_has_no_lines: bool,
    /// The minor version of the Kubernetes client in Helm, which has the built-in API versions.
    pub(crate) client_minor: u64,
    /// The minor version of Kubernetes that is assumed where none is given.
    pub(crate) default_kube_minor: u64,
    pub(crate) kube_version_flag: KubeVersionFlag,

    pub(crate) splitting: Splitting,
    pub(crate) last_newline: LastNewline,
    /// Whether the two kinds of webhook configuration have a place in the order of kinds.
    pub(crate) orders_webhooks: bool,
}

/// What becomes of a given null in a table that the chart's defaults have too.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum NestedNull {
    /// It goes if the defaults have its key.
    DeletesAnyDefault,
    /// It goes whatever the defaults have.
    AlwaysGoes,
    /// It goes if the defaults have its key, with a value that is not null.
    DeletesSetDefault,
}

/// The functions that templates have. Each set is named for its first release, and holds the earlier ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum FunctionSet {
    V3_14,
    V3_16,
    V3_17,
    V4_0,
    V4_2,
    V4_3,
}

/// How `--kube-version` is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum KubeVersionFlag {
    /// As a semantic version: `1.30-gke.1` is `v1.30.0-gke.1`.
    Semantic,
    /// Only its numbers are kept: `1.30-gke.1` is `v1.30`.
    Numbers,
    /// Charts see it whole. Its numbers alone are printed, and held against a chart's `kubeVersion`.
    Whole,
}

/// Which documents keep the white space at their end, when a template's output is cut at `---`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Splitting {
    TrimsAll,
    KeepsLast,
    KeepsAll,
}

/// Whether a post-renderer gets a document with the newline that splitting cut. A block scalar may end in it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum LastNewline {
    /// It gets the joined stream, which has a newline after each document.
    Always,
    /// It gets each file whole, so a document ends in a newline if the template printed one.
    AsPrinted,
    /// It gets the documents as they were split.
    AsSplit,
}

impl LastNewline {
    /// Whether a document gets a newline, where `rest` is what follows it in its file.
    pub(crate) fn is_restored(self, rest: &[u8]) -> bool {
        match self {
            Self::Always => true,
            Self::AsPrinted => rest.contains(&b'\n'),
            Self::AsSplit => false,
        }
    }
}

impl Rules {
    pub(super) fn of(release: Numbers) -> Self {
        let is_helm_3 = release.0 == 3;
        // The two lines were kept up side by side, so a fix has a first release in each.
        let since = |in_3: Numbers, in_4: Numbers| release >= if is_helm_3 { in_3 } else { in_4 };
        let client_minor = client_minor(release);
        Self {
            values_format: if is_helm_3 {
                ValuesFormat::FirstDocument
            } else {
                ValuesFormat::MergedDocuments
            },
            set_json_takes_objects: !is_helm_3,
            can_skip_schemas: release >= (3, 16, 0),
            checks_chart_api_version: !is_helm_3,

            drops_null_defaults: release >= (4, 2, 0),
            nested_null: if since((3, 20, 1), (4, 1, 3)) {
                NestedNull::DeletesSetDefault
            } else if release >= (3, 19, 5) {
                NestedNull::AlwaysGoes
            } else {
                NestedNull::DeletesAnyDefault
            },
            nulls_reach_subcharts: release >= (3, 17, 1),
            schemas: SchemaRules {
                knows_drafts_after_7: release >= (3, 18, 5),
                accepts_urns: since((3, 19, 1), (4, 0, 2)),
                follows_web_references: release != (3, 18, 5) && !since((3, 22, 2), (4, 3, 3)),
            },

            functions: match release {
                (3, ..=15, _) => FunctionSet::V3_14,
                (3, 16, _) => FunctionSet::V3_16,
                (3, _, _) => FunctionSet::V3_17,
                (4, 0 | 1, _) => FunctionSet::V4_0,
                (4, 2, _) => FunctionSet::V4_2,
                _ => FunctionSet::V4_3,
            },
            has_helm_3_types: is_helm_3,
            empty_file_has_no_lines: since((3, 21, 4), (4, 3, 0)),
            client_minor,
            // The build of 4.0.0 failed to set it.
            default_kube_minor: if release == (4, 0, 0) { 20 } else { client_minor },
            kube_version_flag: if release >= (4, 1, 0) {
                KubeVersionFlag::Whole
            } else if release >= (3, 19, 0) {
                KubeVersionFlag::Numbers
            } else {
                KubeVersionFlag::Semantic
            },

            splitting: if release >= (4, 2, 4) {
                Splitting::KeepsAll
            } else if release >= (4, 2, 0) {
                Splitting::KeepsLast
            } else {
                Splitting::TrimsAll
            },
            last_newline: match release {
                (3, _, _) => LastNewline::Always,
                (4, 0 | 1, _) => LastNewline::AsPrinted,
                _ => LastNewline::AsSplit,
            },
            orders_webhooks: !is_helm_3,
        }
    }
}

/// A minor release of Helm follows each one of Kubernetes: 3.14 has the client of 1.29, and 4.0 that of 1.34.
fn client_minor(release: Numbers) -> u64 {
    match release {
        (3, 21, 0 | 1) => 35,
        (3, minor, _) => minor + 15,
        (_, minor, _) => minor + 34,
    }
}
