//! The changes whose reports are tested.

use std::collections::BTreeMap;

/// A repository's files, by their paths.
pub(super) type Files = BTreeMap<String, String>;

/// The two sides of a change.
pub(super) struct Change {
    pub before: Files,
    pub after: Files,
}

impl Change {
    fn from(before: Files) -> Self {
        Self { after: before.clone(), before }
    }

    fn with(mut self, path: &str, text: &str) -> Self {
        self.after.insert(path.to_owned(), text.to_owned());
        self
    }

    /// With `old` replaced by `new` in every file whose path starts with `start`.
    fn edited(mut self, start: &str, old: &str, new: &str) -> Self {
        for (_, text) in self.after.iter_mut().filter(|(path, _)| path.starts_with(start)) {
            *text = text.replace(old, new);
        }
        self
    }

    fn without(mut self, start: &str) -> Self {
        self.after.retain(|path, _| !path.starts_with(start));
        self
    }
}

const SOURCE: &str = "sourceRef: {kind: GitRepository, name: flux-system}";
const CLUSTERS: [&str; 3] = ["dev", "prod-eu", "prod-us"];
const TEAMS: usize = 45;

fn sync(name: &str, spec: &str) -> String {
    format!(
        "---\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: {name}, namespace: flux-system}}\n\
         spec: {{interval: 5m, prune: true, path: ./{name}, {SOURCE}, {spec}}}\n"
    )
}

fn config_map(name: &str, data: &str) -> String {
    format!(
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\n  namespace: shop\ndata:\n  {data}\n"
    )
}

const WEB: &str = "apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - {name: server, image: 'example.com/shop/web:1.4.2', args: [--unchanged-flag]}
        - {name: sidecar, image: 'example.com/proxy:3', resources: {limits: {memory: 256Mi}}}
";

const CLAIM: &str = "apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: orders, namespace: shop}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
";

/// Three clusters, each with a shop, a release, and many teams that wait for the shop.
fn fleet() -> Files {
    let mut files = Files::new();
    let mut add = |path: &str, text: &str| files.insert(path.to_owned(), text.to_owned());
    for cluster in CLUSTERS {
        add(
            &format!("clusters/{cluster}/sync.yaml"),
            &(sync("shop", "") + &sync("all", "") + &sync("store", "")),
        );
    }
    let mut teams = String::new();
    for team in (0..TEAMS).map(|number| format!("team-{number:02}")) {
        teams += &sync(&team, "dependsOn: [{name: shop}]");
        add(&format!("{team}/settings.yaml"), &config_map(&team, &format!("owner: {team}-old")));
    }
    add("all/teams.yaml", &teams);
    add("shop/web.yaml", WEB);
    add("shop/claim.yaml", CLAIM);
    let lines = String::from_iter((1..=61).map(|number| format!("    line {number};\n")));
    add("shop/text.yaml", &config_map("nginx", &format!("nginx.conf: |\n{lines}")));
    add("store/kustomization.yaml", "resources: [release.yaml, cache, queue]");
    for part in ["cache", "queue"] {
        add(&format!("store/{part}/kustomization.yaml"), "resources: [settings.yaml]");
        add(&format!("store/{part}/settings.yaml"), &config_map(part, "size: small"));
    }
    add(
        "store/release.yaml",
        &format!(
            "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {{name: store, namespace: flux-system}}\n\
             spec: {{interval: 5m, chart: {{spec: {{chart: chart, {SOURCE}}}}}, values: {{replicas: 1}}}}\n"
        ),
    );
    add("chart/Chart.yaml", "{apiVersion: v2, name: store, version: 1.0.0}");
    add("chart/values.schema.json", r#"{"properties": {"replicas": {"type": "integer"}}}"#);
    add("chart/templates/settings.yaml", &config_map("store", "replicas: '{{ .Values.replicas }}'"));
    files
}

/// A label on everything, an edit for each team, two hazards, and markup in a manifest.
pub(super) fn large() -> Change {
    let markup = "note: '</code><script>window.ran = true</script><img src=x onerror=\"window.ran = true\">'";
    Change::from(fleet())
        .edited("", "\n  namespace: shop\n", "\n  namespace: shop\n  labels: {cost-centre: retail}\n")
        .edited("chart/", "  labels: {cost-centre: retail}\n", "")
        .edited("team-", "-old", "-new")
        .edited("shop/web.yaml", "1.4.2", "2.0.0")
        .edited("shop/web.yaml", "256Mi", "512Mi")
        .edited("shop/text.yaml", "line 30;", "line 30; ")
        .with("shop/note.yaml", &config_map("note", markup))
        .without("shop/claim.yaml")
}

/// The same a push later, with an object that comes before the others.
pub(super) fn large_again() -> Change {
    large().with("shop/early.yaml", &config_map("a-first", "k: v"))
}

/// A resource is missing from what all the teams wait for, and a release breaks its schema.
pub(super) fn broken() -> Change {
    Change::from(fleet()).with("shop/kustomization.yaml", "resources: [web.yaml, absent.yaml]").edited(
        "store/release.yaml",
        "replicas: 1",
        "replicas: two",
    )
}

/// A dependency that is not there, and a new cluster that does not parse.
pub(super) fn dangling() -> Change {
    Change::from(fleet())
        .edited("store/release.yaml", "interval: 5m", "interval: 5m, dependsOn: [{name: nope}]")
        .with("clusters/edge/sync.yaml", &sync("shop", ""))
        .with("clusters/edge/more.yaml", "key: [unclosed")
}

/// Two folders go at once, and with them a cluster. Another cluster comes.
pub(super) fn removal() -> Change {
    Change::from(fleet())
        .with("store/kustomization.yaml", "resources: [release.yaml]")
        .without("store/cache")
        .without("store/queue")
        .without("clusters/dev")
        .with("clusters/edge/sync.yaml", &sync("shop", ""))
}
