//! Every limit. docs/limits.md lists the same rows, and a test holds the two together.

use crate::Row;
use crate::Unit::{Bytes, Count};

const MIB: usize = 1 << 20;

macro_rules! table {
    ($($limit:ident $name:literal $unit:ident $default:expr, $what:literal;)*) => {
        /// Something that input could otherwise make careen do without end.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum Limit {
            $(#[doc = concat!("`", $name, "`: ", stringify!($unit), " ", $what)] $limit),*
        }

        pub(crate) const ROWS: &[Row] =
            &[$(Row { limit: Limit::$limit, name: $name, unit: $unit, default: $default, what: $what }),*];
    };
}

table! {
    FileBytes "file-bytes" Bytes 256 * MIB, "in one file";
    SourceBytes "source-bytes" Bytes 1024 * MIB, "in one source";
    Files "files" Count 1_000_000, "files in one source or chart";
    IncludedSources "included-sources" Count 200, "submodules or included sources";
    Pages "pages" Count 1000, "pages in a server's listing";
    FetchSeconds "fetch-seconds" Count 600, "seconds for one download or run of git";

    Nesting "nesting" Count 10_000, "levels of nesting";
    AliasBytes "alias-bytes" Bytes 32 * MIB, "that aliases stand for";
    PathSteps "path-steps" Count 512, "steps in a path";
    PatternNesting "pattern-nesting" Count 100, "levels in a substitution or a glob";
    OutputBytes "output-bytes" Bytes 256 * MIB, "of output from one render";

    ChartFileBytes "chart-file-bytes" Bytes 5 * MIB, "in one file of a chart";
    ChartBytes "chart-bytes" Bytes 100 * MIB, "in one chart's archive";
    Subcharts "subcharts" Count 100_000, "subcharts, aliases included";
    SubchartNesting "subchart-nesting" Count 32, "levels of subcharts";
    TemplateSteps "template-steps" Count 20_000_000, "template steps";
    TemplateCalls "template-calls" Count 100_000, "nested template calls";
    Includes "includes" Count 1001, "nested includes of one name";
    StringBytes "string-bytes" Bytes 128 * MIB, "in one string";
    Items "items" Count 5_000_000, "items in one list or value";
    SchemaSteps "schema-steps" Count 20_000_000, "steps in one validation";
    SchemaNesting "schema-nesting" Count 400, "schemas within one another";
    SchemaDocuments "schema-documents" Count 256, "documents in one schema";

    Kustomizations "kustomizations" Count 25_000, "kustomizations in one build";
    KustomizeNesting "kustomize-nesting" Count 200, "levels of bases, or of what a patch writes";
    KustomizeReadBytes "kustomize-read-bytes" Bytes 256 * MIB, "read in one build";
    KustomizeCopiedBytes "kustomize-copied-bytes" Bytes 256 * MIB, "copied into resources in one build";

    JsonnetSteps "jsonnet-steps" Count 10_000_000, "steps in one Jsonnet program";
    JsonnetNesting "jsonnet-nesting" Count 20_000, "Jsonnet calls and values within one another";
    JsonnetBytes "jsonnet-bytes" Bytes 1024 * MIB, "of memory taken during one Jsonnet program";
    JsonnetSeconds "jsonnet-seconds" Count 60, "seconds for one Jsonnet program";

    Producers "producers" Count 50_000, "Kustomizations and releases in one cluster";
    Rounds "rounds" Count 500, "rounds before a cluster settles";
    Objects "objects" Count 1_000_000, "objects rendered for one cluster";
    ClusterBytes "cluster-bytes" Bytes 2048 * MIB, "rendered for one cluster";
}
