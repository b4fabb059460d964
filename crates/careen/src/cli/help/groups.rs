//! Which flags each command's `--help` lists, and under which headings.

/// Flags that belong together, by their long names.
pub(super) struct Group {
    pub heading: &'static str,
    pub flags: &'static [&'static str],
}

/// The groups of a command, or `None` if its whole help is short already.
pub(super) fn of(command: &str) -> Option<&'static [Group]> {
    match command {
        "build" => Some(BUILD),
        "diff" => Some(DIFF),
        "test" => Some(TEST),
        "get" => Some(GET),
        "explain" => Some(EXPLAIN),
        "fetch" => Some(FETCH),
        "template" => Some(TEMPLATE),
        "kustomize" => Some(KUSTOMIZE),
        "values" => Some(VALUES),
        _ => None,
    }
}

const CLUSTER: Group = Group {
    heading: "The cluster",
    flags: &["kube-version", "flux-version", "argo-version", "supply", "allow-missing-kinds", "config"],
};

const PLAIN_CHART: Group = Group { heading: "A chart without Flux or Argo CD", flags: &["values", "set"] };

const FETCHING: Group = Group { heading: "Fetching", flags: &["offline", "restrict-egress"] };

const BUILD: &[Group] = &[
    Group { heading: "What to render", flags: &["path", "namespace", "selector", "base"] },
    Group {
        heading: "Output",
        flags: &["output", "output-file", "output-dir", "with-namespaces", "skip-kinds", "keep-going"],
    },
    CLUSTER,
    PLAIN_CHART,
    FETCHING,
];

const DIFF: &[Group] = &[
    Group { heading: "What to compare", flags: &["path", "base", "path-orig", "namespace", "watch"] },
    Group { heading: "Output", flags: &["output", "output-file", "strip-field", "show-secrets"] },
    Group { heading: "Exit status", flags: &["deny", "exit-code"] },
    CLUSTER,
    PLAIN_CHART,
    FETCHING,
];

const TEST: &[Group] = &[
    Group { heading: "What to test", flags: &["path", "base", "namespace", "shard"] },
    Group { heading: "Findings", flags: &["deny", "warn", "allow", "self-contained"] },
    Group { heading: "Output", flags: &["output", "output-file", "verbose"] },
    CLUSTER,
    PLAIN_CHART,
    FETCHING,
];

const GET: &[Group] = &[
    Group { heading: "What to list", flags: &["path", "namespace", "selector", "base"] },
    Group { heading: "Output", flags: &["output", "output-file", "keep-going"] },
    CLUSTER,
    FETCHING,
];

const EXPLAIN: &[Group] = &[
    Group { heading: "Where the object is", flags: &["path", "namespace"] },
    Group { heading: "Output", flags: &["output", "output-file"] },
    CLUSTER,
    PLAIN_CHART,
    FETCHING,
];

const FETCH: &[Group] = &[
    Group { heading: "What to fetch", flags: &["path", "namespace", "selector"] },
    CLUSTER,
    Group { heading: "Fetching", flags: &["cache-dir", "registry-config", "restrict-egress", "retries"] },
];

const TEMPLATE: &[Group] = &[
    Group { heading: "Values", flags: &["values", "set", "set-string", "set-file", "set-json"] },
    Group {
        heading: "The cluster",
        flags: &["namespace", "kube-version", "api-versions", "helm-version", "is-upgrade"],
    },
    Group {
        heading: "Output",
        flags: &["show-only", "include-crds", "no-hooks", "skip-tests", "output-dir"],
    },
    Group { heading: "Finding mistakes", flags: &["explain", "warn-unused", "debug"] },
    Group { heading: "Remote charts", flags: &["repo", "version", "dependency-update", "offline"] },
];

const KUSTOMIZE: &[Group] = &[
    Group { heading: "Building", flags: &["load-restrictor", "enable-managedby-label"] },
    Group { heading: "Output", flags: &["output", "reorder", "explain"] },
    Group { heading: "Charts", flags: &["enable-helm", "helm-kube-version", "helm-api-versions"] },
    FETCHING,
];

const VALUES: &[Group] = &[
    Group {
        heading: "Options",
        flags: &[
            "chart",
            "schema",
            "exists",
            "string",
            "json",
            "report",
            "raw",
            "file-functions",
            "library",
            "merged",
            "table",
            "origins",
            "output",
        ],
    },
    Group { heading: "Values", flags: &["values", "set", "set-string", "set-file", "set-json"] },
    Group {
        heading: "Computed values",
        flags: &["templated-values", "map", "inputs", "release", "namespace"],
    },
    Group { heading: "Layers and secret files", flags: &["layered", "secret-values", "secret-key"] },
];
