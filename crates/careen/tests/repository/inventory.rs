//! `careen get` for clusters, sources, the tree and images, and `build` for other tools.

use std::path::Path;

use careen::yaml::{Dialect, Value, json};
use tempfile::TempDir;

use crate::test::{assert_has, config_map, release, with_chart};
use crate::{EXAMPLES, careen, data, refusal, repository, sync, write};

const POD: &str =
    "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: a, image: 'web:1'}]}}\n";

fn json_of(folder: &Path, line: &str) -> Value {
    json::read(data(folder, &format!("{line} -o json")).as_bytes(), Dialect::Kubernetes).unwrap()
}

fn first(list: &Value) -> &Value {
    &list.as_list().unwrap()[0]
}

#[test]
fn clusters_are_listed_with_their_folders_and_versions() {
    let examples = Path::new(EXAMPLES);
    assert_eq!(data(examples, "get clusters -p . -o name"), "production\nstaging\n");
    let clusters = json_of(examples, "get clusters -p clusters/staging --kube-version 1.31");
    assert_eq!(first(&clusters)["path"], "clusters/staging".into());
    assert_has(first(&clusters)["versions"]["kubernetes"]["version"].as_str().unwrap(), "1.31");
    assert_has(&data(examples, "get clusters -p charts/web"), "web    charts/web");
    let hub = repository(&[("cluster/sync.yaml", &sync("app", "kubeConfig: {secretRef: {name: edge}}"))]);
    assert_has(&data(hub.path(), "get clusters"), "flux-system/edge");
}

#[test]
fn sources_are_listed_with_their_readers_though_none_can_be_fetched() {
    let objects = "{apiVersion: source.toolkit.fluxcd.io/v1, kind: OCIRepository, metadata: {name: web, namespace: default},
          spec: {interval: 5m, url: 'oci://me:sesame@example.invalid/web', ref: {tag: '1.2'}}}\n---\n\
        {apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: idle, namespace: default},
          spec: {interval: 5m, url: 'https://example.invalid/charts'}}\n---\n\
        {apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: web, namespace: default},
          spec: {interval: 5m, chartRef: {kind: OCIRepository, name: web}}}";
    let folder = repository(&[("app/all.yaml", objects)]);
    let ran = careen(folder.path(), "get sources", &[]);
    assert_eq!(ran.status, 0, "{}", ran.errors);
    assert_has(&ran.errors, "1 producer could not be rendered");
    assert_has(&ran.data, "HelmRepository default/idle");
    assert!(!ran.data.contains("sesame"), "{}", ran.data);
    let of_web = json_of(folder.path(), "get sources web");
    assert_eq!(of_web.as_list().unwrap().len(), 1);
    assert_eq!(first(&of_web)["revision"], "1.2".into());
    assert_eq!(first(&first(&of_web)["usedBy"])["kind"], "HelmRelease".into());
    assert_eq!(data(EXAMPLES.as_ref(), "get sources -p charts/web -o name"), "charts/web\n");
}

#[test]
fn the_tree_shows_who_renders_and_who_waits() {
    let folder = with_chart(&(release("db", "") + &release("web", "dependsOn: [{name: db}]")), POD);
    let expected = "\
cluster
└── Kustomization flux-system/app (2 objects)
    ├── HelmRelease flux-system/db (1 object)
    └── HelmRelease flux-system/web (1 object; after HelmRelease flux-system/db)
";
    assert_eq!(data(folder.path(), "get tree"), expected);
    let chart = data(folder.path(), "get tree -o mermaid");
    assert_has(&chart, "c0p2[\"HelmRelease flux-system/web\"]");
    assert_has(&chart, "c0p0 --> c0p2\n    c0p2 -. after .-> c0p1\n");
    assert_eq!(first(&first(&json_of(folder.path(), "get tree"))["children"])["name"], "db".into());
    assert_has(&refusal(folder.path(), "get hr -o mermaid"), "only for `get tree`");
}

#[test]
fn an_image_names_its_owners() {
    let folder = with_chart(&release("web", "targetNamespace: shop"), POD);
    assert_has(
        &data(folder.path(), "get images -o wide"),
        "web:1   Pod shop/web   HelmRelease flux-system/web",
    );
    let images = json_of(folder.path(), "get images");
    assert_eq!(first(&first(&images)["owners"])["producer"]["name"], "web".into());
    for bare in ["get images --owners=false", "get cluster --only-images"] {
        assert_eq!(first(&json_of(folder.path(), bare)), &"web:1".into());
    }
}

#[test]
fn each_object_is_put_where_it_lands() {
    let crd = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things.example.com},
                spec: {group: example.com, scope: Cluster, names: {kind: Thing, plural: things}}}";
    let template = format!(
        "{POD}---\n{{apiVersion: example.com/v1, kind: Thing, metadata: {{name: it}}}}\n---\n\
         {{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {{name: 'a:b', namespace: lost}}}}"
    );
    let folder = with_chart(&release("web", "targetNamespace: shop"), &template);
    write(folder.path(), "chart/crds/thing.yaml", crd);
    let mut places = Vec::new();
    for object in json_of(folder.path(), "build hr --with-namespaces").as_list().unwrap() {
        let namespace = object["metadata"]["namespace"].as_str().unwrap_or("-");
        places.push(format!("{} {namespace}", object["kind"].as_str().unwrap()));
    }
    assert_eq!(places, ["ClusterRole -", "Pod shop", "Thing -"]);
    data(folder.path(), "build hr --output-dir out");
    let expected = [
        "cluster/_cluster/ClusterRole-a%3Ab.yaml",
        "cluster/_cluster/Thing-it.yaml",
        "cluster/shop/Pod-web.yaml",
    ];
    assert_eq!(written(&folder), expected);
}

/// The YAML files under `out`.
fn written(folder: &TempDir) -> Vec<String> {
    let out = folder.path().join("out");
    let (mut pending, mut files) = (vec![out.clone()], Vec::new());
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "yaml") {
            files.push(path.strip_prefix(&out).unwrap().to_str().unwrap().replace('\\', "/"));
        }
    }
    files.sort();
    files
}

#[test]
fn the_folder_loses_only_what_careen_wrote_there() {
    let folder = repository(&[("app/all.yaml", &(config_map("kept") + &config_map("gone")))]);
    let root = folder.path();
    write(root, "out/cluster/default/mine.yaml", "mine");
    data(root, "build --output-dir out");

    write(root, "app/all.yaml", "a: [");
    careen(root, "build --output-dir out --keep-going", &[]);
    assert_eq!(written(&folder).len(), 3);

    write(root, "app/all.yaml", &config_map("kept"));
    let record = std::fs::read_to_string(root.join("out/.careen-files")).unwrap();
    write(root, "out/.careen-files", &format!("{record}../app/all.yaml\n"));
    data(root, "build --output-dir out");
    assert_eq!(written(&folder), ["cluster/default/ConfigMap-kept.yaml", "cluster/default/mine.yaml"]);
    assert!(root.join("app/all.yaml").exists());

    write(root, "out/cluster/default/ConfigMap-new.yaml", "mine");
    write(root, "app/all.yaml", &config_map("new"));
    assert_has(&refusal(root, "build --output-dir out"), "careen did not write it");
    assert_eq!(written(&folder).len(), 3);
}

#[test]
fn no_name_leaves_the_folder_and_none_is_lost() {
    let object = |namespace: &str, name: &str| {
        format!(
            "---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: '{name}', namespace: '{namespace}'}}}}\n"
        )
    };
    let long = "n".repeat(252);
    let names = [
        ("..", "../../x"),
        ("a", "Same"),
        ("a", "same"),
        ("a", &format!("{long}1")),
        ("a", &format!("{long}2")),
    ];
    let folder =
        with_chart(&release("web", ""), &names.map(|(namespace, name)| object(namespace, name)).concat());
    data(folder.path(), "build hr --output-dir out");
    let files = written(&folder);
    assert_eq!((files.len(), &*files[0]), (4, "cluster/%2E./ConfigMap-..%2F..%2Fx.yaml"), "{files:?}");
    let both = std::fs::read_to_string(folder.path().join("out").join(&files[1])).unwrap();
    assert_eq!(both.matches("kind: ConfigMap").count(), 2);
}

#[cfg(unix)]
#[test]
fn no_link_in_the_folder_is_followed() {
    let folder = repository(&[("app/all.yaml", &config_map("web")), ("other/default/old.yaml", "theirs")]);
    write(folder.path(), "out/.careen-files", "linked/default/old.yaml\n");
    std::os::unix::fs::symlink("../other", folder.path().join("out/linked")).unwrap();
    data(folder.path(), "build --output-dir out");
    assert!(folder.path().join("other/default/old.yaml").exists());
    std::fs::remove_dir_all(folder.path().join("out/cluster")).unwrap();
    std::os::unix::fs::symlink("../other", folder.path().join("out/cluster")).unwrap();
    assert_has(&refusal(folder.path(), "build --output-dir out"), "has a link");
}

#[test]
fn the_files_repeat_unless_secrets_are_among_them() {
    let template = "{apiVersion: v1, kind: ConfigMap, metadata: {name: it}, data: {a: '{{ randAlpha 20 }}{{ now.UnixNano }}'}}";
    let folder = with_chart(&release("web", ""), template);
    let built = |flags: &str| {
        data(folder.path(), &format!("build hr --output-dir out{flags}"));
        std::fs::read_to_string(folder.path().join("out/cluster/flux-system/ConfigMap-it.yaml")).unwrap()
    };
    assert_eq!(built(""), built(""));
    assert_ne!(built(" --skip-secrets=false"), built(" --skip-secrets=false"));
    assert_eq!(built(" --skip-secrets=false --seed 1"), built(" --skip-secrets=false --seed 1"));
}

#[test]
fn argo_cd_has_the_same_inventory() {
    let application = |name: &str, source: &str| {
        format!(
            "---\n{{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {{name: {name}, namespace: argocd}},
              spec: {{project: default, destination: {{name: in-cluster, namespace: shop}}, source: {{{source}}}}}}}\n"
        )
    };
    let own =
        |path: &str| format!("repoURL: 'https://example.com/fleet', targetRevision: HEAD, path: {path}");
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    write(root, "careen.toml", "[sources]\n'https://example.com/fleet' = '.'");
    write(root, "bootstrap/root.yaml", &application("root", &own("apps")));
    write(root, "apps/all.yaml", &application("web", &own("web")));
    write(root, "web/pod.yaml", POD);
    assert_has(&data(root, "get clusters"), "Argo CD");
    assert_has(&data(root, "get tree"), "\n    └── Application argocd/web (1 object)");
    assert_has(&data(root, "get images -o wide"), "web:1   Pod shop/web   Application argocd/web");
    data(root, "build --output-dir out");
    assert!(written(&folder).iter().any(|file| file.ends_with("/shop/Pod-web.yaml")));

    let chart = "repoURL: 'https://example.invalid/charts', chart: db, targetRevision: 1.2.3";
    write(root, "apps/db.yaml", &application("db", chart));
    let sources = data(root, "get sources");
    assert_has(&sources, "helm   https://example.invalid/charts/db   1.2.3");
    assert_has(&sources, "Application argocd/root, Application argocd/web");
}
