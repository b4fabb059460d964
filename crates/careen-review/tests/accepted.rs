//! The warnings about what Flux applies and what then does not work, and the cases in which there are none.

#![allow(clippy::unwrap_used)]

use std::sync::Arc;

use careen_cluster::{Repository, Selection, Settings};
use careen_files::Memory;
use careen_flux::{Flux, Kind, Renderer};
use careen_review::check::{self, Code, Level, Levels, Test, Verdict};
use careen_yaml::Dialect;

const OWN: &str = "interval: 1m, sourceRef: {kind: GitRepository, name: flux-system}";

/// A repository whose Kustomization `app` applies the folder `app/` to the namespace `shop`.
struct Shop {
    files: Memory,
    settings: Settings,
    flux: Flux,
}

impl Shop {
    fn new(objects: &[String]) -> Self {
        let shop = Self { files: Memory::default(), settings: Settings::default(), flux: Flux::default() };
        let namespaces =
            ["shop", "other"].map(|name| object_in("v1 Namespace", &format!("name: {name}"), ""));
        shop.file("cluster/namespaces.yaml", &namespaces.concat())
            .file("cluster/app.yaml", &sync("app", ""))
            .file("app/objects.yaml", &objects.concat())
    }

    fn file(mut self, path: &str, text: &str) -> Self {
        self.files.insert(path, text);
        self
    }

    fn with(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(&mut self.settings);
        self
    }

    fn with_flux_version(mut self, version: &str) -> Self {
        self.flux.version = Some(version.parse().unwrap());
        self
    }

    fn test(self) -> Test {
        let (schemas, repository) = (self.settings.schemas(), Repository::new(Arc::new(self.files)));
        let renderer = Renderer::for_flux(self.flux, self.settings).unwrap();
        let build = renderer.build(&repository, "cluster", &Selection::default());
        let options = check::Options {
            renderer: &renderer,
            repository: &repository,
            cluster: None,
            schemas: &schemas,
            levels: &Levels::default(),
            describe: &ToString::to_string,
        };
        check::test(&build, options)
    }

    /// The findings with this code, all of which must be warnings.
    fn warnings(self, code: Code) -> Vec<String> {
        let test = self.test();
        let app = test.producers.iter().find(|tested| tested.key.name == "app").unwrap();
        assert_eq!(app.verdict, Verdict::Passed, "{:?}", app.findings);
        let findings = test.producers.iter().flat_map(|tested| &tested.findings);
        let found = Vec::from_iter(findings.filter(|finding| finding.code == code));
        assert!(found.iter().all(|finding| finding.level == Level::Warn));
        found.iter().map(ToString::to_string).collect()
    }

    fn missing(self) -> Vec<String> {
        self.warnings(Code::MissingReference)
    }
}

/// `of` is the `apiVersion` and the kind.
fn object_in(of: &str, metadata: &str, rest: &str) -> String {
    let (api_version, kind) = of.split_once(' ').unwrap();
    format!("---\n{{apiVersion: {api_version}, kind: {kind}, metadata: {{{metadata}}}, {rest}}}\n")
}

fn object(of: &str, name: &str, rest: &str) -> String {
    object_in(of, &format!("name: {name}, namespace: shop"), rest)
}

fn sync(name: &str, more: &str) -> String {
    let spec = format!("spec: {{path: {name}, prune: true, {OWN}, {more}}}");
    object_in(
        "kustomize.toolkit.fluxcd.io/v1 Kustomization",
        &format!("name: {name}, namespace: flux-system"),
        &spec,
    )
}

fn template(container: &str, pod: &str) -> String {
    format!(
        "template: {{metadata: {{labels: {{app: web, tier: front}}}}, spec: {{containers: [{{name: c, image: i, {container}}}], {pod}}}}}"
    )
}

fn web(container: &str, pod: &str) -> String {
    let spec = format!("spec: {{selector: {{matchLabels: {{app: web}}}}, {}}}", template(container, pod));
    object("apps/v1 Deployment", "web", &spec)
}

fn needing_secret(name: &str) -> String {
    web(&format!("env: [{{name: A, valueFrom: {{secretKeyRef: {{name: {name}, key: password}}}}}}]"), "")
}

fn service(selector: &str) -> String {
    object(
        "v1 Service",
        "web",
        &format!("spec: {{selector: {{{selector}}}, ports: [{{name: http, port: 80, targetPort: 8080}}]}}"),
    )
}

fn ingress(class: &str, backend: &str) -> String {
    let spec = format!("spec: {{ingressClassName: {class}, defaultBackend: {{service: {{{backend}}}}}}}");
    object("networking.k8s.io/v1 Ingress", "web", &spec)
}

fn route(backend: &str) -> String {
    object(
        "gateway.networking.k8s.io/v1 HTTPRoute",
        "web",
        &format!("spec: {{rules: [{{backendRefs: [{{{backend}}}]}}]}}"),
    )
}

fn may(verb: &str, resource: &str) -> String {
    let rules = format!("rules: [{{apiGroups: [''], resources: [{resource}], verbs: [{verb}]}}]");
    let binding = "roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: r}, subjects: [{kind: ServiceAccount, name: default}]";
    object("rbac.authorization.k8s.io/v1 Role", "r", &rules)
        + &object("rbac.authorization.k8s.io/v1 RoleBinding", "r", binding)
}

#[test]
fn each_thing_that_a_pod_needs_is_looked_for() {
    let mounted = "volumeMounts: [{name: v, mountPath: /v}]";
    let volume = |source: &str| format!("volumes: [{{name: v, {source}}}]");
    let cases = [
        ("envFrom: [{configMapRef: {name: x}}]", String::new(), "nothing renders ConfigMap shop/x"),
        ("envFrom: [{secretRef: {name: settings}}]", String::new(), "nothing renders Secret shop/settings"),
        (
            "env: [{name: A, valueFrom: {configMapKeyRef: {name: settings, key: b}}}]",
            String::new(),
            "ConfigMap shop/settings has no key `b`",
        ),
        ("", "serviceAccountName: x".into(), "nothing renders ServiceAccount shop/x"),
        (
            "",
            "initContainers: [{name: i, image: i, envFrom: [{secretRef: {name: x}}]}]".into(),
            "nothing renders Secret shop/x",
        ),
        ("", volume("persistentVolumeClaim: {claimName: x}"), "nothing renders PersistentVolumeClaim shop/x"),
        (
            mounted,
            volume("secret: {secretName: x, items: [{key: a, path: a}]}"),
            "nothing renders Secret shop/x",
        ),
        (
            mounted,
            volume("configMap: {name: settings, items: [{key: b, path: a}]}"),
            "ConfigMap shop/settings has no key `b`",
        ),
        (
            mounted,
            volume("projected: {sources: [{configMap: {name: x}}]}"),
            "nothing renders ConfigMap shop/x",
        ),
    ];
    for (container, pod, expected) in cases {
        let found =
            Shop::new(&[web(container, &pod), object("v1 ConfigMap", "settings", "data: {a: b}")]).missing();
        assert!(matches!(&found[..], [one] if one.ends_with(expected)), "{expected}: {found:?}");
    }
}

#[test]
fn pods_and_cron_jobs_are_read_too_and_a_self_contained_cluster_only_warns() {
    let pod = "serviceAccountName: x, restartPolicy: Never";
    let cron_job = format!("spec: {{schedule: '@daily', jobTemplate: {{spec: {{{}}}}}}}", template("", pod));
    let lone = "spec: {containers: [{name: c, image: i, envFrom: [{secretRef: {name: x}}]}]}";
    let shop = Shop::new(&[object("batch/v1 CronJob", "a", &cron_job), object("v1 Pod", "b", lone)]);
    assert_eq!(
        shop.with(|settings| settings.self_contained = true).missing(),
        [
            "CronJob shop/a: .spec.jobTemplate.spec.template.spec.serviceAccountName: nothing renders ServiceAccount shop/x",
            "Pod shop/b: .spec.containers[0].envFrom[0].secretRef.name: nothing renders Secret shop/x",
        ]
    );
}

#[test]
fn what_a_pod_can_start_without_is_not_missed() {
    let own_claim = format!(
        "spec: {{serviceName: db, selector: {{matchLabels: {{app: web}}}}, {}, volumeClaimTemplates: [{{metadata: {{name: data}}, spec: {{accessModes: [ReadWriteOnce], resources: {{requests: {{storage: 1Gi}}}}}}}}]}}",
        template("", "volumes: [{name: data, persistentVolumeClaim: {claimName: replaced}}]")
    );
    let cases = [
        web("envFrom: [{secretRef: {name: x, optional: true}}]", ""),
        web("", "volumes: [{name: unmounted, secret: {secretName: x}}]"),
        web(
            "envFrom: [{configMapRef: {name: kube-root-ca.crt}}]",
            "serviceAccountName: default, imagePullSecrets: [{name: x}]",
        ),
        web("", "volumes: [{name: v, persistentVolumeClaim: {claimName: data-db-0}}]")
            + &object("apps/v1 StatefulSet", "db", &own_claim),
    ];
    for case in cases {
        assert_eq!(Shop::new(std::slice::from_ref(&case)).missing(), [""; 0], "{case}");
    }
}

#[test]
fn a_secret_that_something_makes_is_not_missed() {
    let external = |name| {
        object("external-secrets.io/v1 ExternalSecret", "db", &format!("spec: {{target: {{name: {name}}}}}"))
    };
    let elsewhere =
        |more: &str| object_in("v1 Secret", &format!("name: db-app, namespace: other, {more}"), "");
    let job = template("command: [sh, -c, 'kubectl create secret generic db-app']", "restartPolicy: Never");
    let shim = object_in(
        "networking.k8s.io/v1 Ingress",
        "name: web, namespace: shop, annotations: {cert-manager.io/cluster-issuer: a}",
        "spec: {tls: [{secretName: db-app}], rules: [{host: example.com}]}",
    );
    let token = "name: db-app, namespace: shop, annotations: {kubernetes.io/service-account.name: default}";
    let cases = [
        (external("db-app"), true),
        (external("db-typo"), false),
        (object("bitnami.com/v1alpha1 SealedSecret", "db-app", "spec: {}"), true),
        (object("example.com/v1 Database", "db", "spec: {}"), true),
        (object("example.com/v1 Database", "d", "spec: {}"), false),
        (object_in("example.com/v1 Database", "name: db, namespace: other", "spec: {}"), false),
        (object("example.com/v1 User", "u", "spec: {writeTo: {name: db-app}}"), true),
        (object("monitoring.coreos.com/v1 PodMonitor", "db", "spec: {}"), false),
        (elsewhere("annotations: {replicator.v1.mittwald.de/replicate-to: shop}"), true),
        (elsewhere(""), false),
        (object("batch/v1 Job", "init", &format!("spec: {{{job}}}")), true),
        (may("create", "secrets"), true),
        (may("get", "secrets"), false),
        (shim, true),
        (object_in("v1 Secret", token, "type: kubernetes.io/service-account-token"), true),
    ];
    for (maker, is_explained) in cases {
        let found = Shop::new(&[needing_secret("db-app"), maker.clone()]).missing();
        assert_eq!(found.is_empty(), is_explained, "{maker}");
    }
}

#[test]
fn a_missing_key_is_named_and_no_value_is() {
    let secret = object("v1 Secret", "db", "stringData: {passwd: hunter2-hunter2}");
    assert_eq!(
        Shop::new(&[needing_secret("db"), secret]).missing(),
        [
            "Deployment shop/web: .spec.template.spec.containers[0].env[0].valueFrom.secretKeyRef.key: Secret shop/db has no key `password`"
        ]
    );
}

#[test]
fn what_is_supplied_allowed_or_unknown_is_not_missed() {
    let shop = || Shop::new(&[needing_secret("db")]);
    let secret =
        careen_yaml::read(&object("v1 Secret", "db", "stringData: {password: a}"), Dialect::Kubernetes)
            .unwrap();
    assert_eq!(shop().missing().len(), 1);
    assert_eq!(shop().with(|settings| settings.supplied = vec![secret]).missing(), [""; 0]);
    assert_eq!(shop().with(|settings| settings.allow_missing = vec![Kind::Secret]).missing(), [""; 0]);

    let unknown_variables = sync("app", "postBuild: {substituteFrom: [{kind: Secret, name: vars}]}");
    let promise =
        object_in("bitnami.com/v1alpha1 SealedSecret", "name: vars, namespace: flux-system", "spec: {}");
    let shop =
        Shop::new(&[needing_secret("'${NAME}'")]).file("cluster/app.yaml", &(unknown_variables + &promise));
    assert_eq!(shop.missing(), [""; 0]);
}

#[test]
fn a_failed_release_hides_its_namespace_and_a_failed_kustomization_all() {
    let beside = |producer: &str| {
        Shop::new(&[needing_secret("db")]).file("cluster/more.yaml", producer).missing().len()
    };
    let release = |namespace: &str| {
        let spec = format!(
            "spec: {{interval: 1m, targetNamespace: {namespace}, chart: {{spec: {{chart: absent, {OWN}}}}}}}"
        );
        object_in("helm.toolkit.fluxcd.io/v2 HelmRelease", "name: r, namespace: flux-system", &spec)
    };
    assert_eq!([beside(&release("shop")), beside(&release("other")), beside(&sync("absent", ""))], [0, 1, 0]);
}

#[test]
fn an_object_of_another_cluster_answers_nothing_here() {
    let spoke = sync("spoke", "kubeConfig: {secretRef: {name: spoke}}")
        + &object_in("v1 Secret", "name: spoke, namespace: flux-system", "stringData: {value: a}");
    let there = object_in("v1 Namespace", "name: shop", "")
        + &needing_secret("db")
        + &object("v1 Secret", "db", "stringData: {password: a}");
    let shop =
        Shop::new(&[needing_secret("db")]).file("cluster/spoke.yaml", &spoke).file("spoke/all.yaml", &there);
    assert_eq!(shop.missing().len(), 1);
}

#[test]
fn a_backend_needs_its_service_and_port() {
    let cases = [
        (ingress("a", "name: web, port: {number: 80}"), None),
        (ingress("a", "name: web, port: {name: http}"), None),
        (ingress("a", "name: web, port: {number: 8080}"), Some("Service shop/web has no port `8080`")),
        (ingress("nginx", "name: web, port: {number: 8080}"), None),
        (ingress("a", "name: web, port: {name: https}"), Some("Service shop/web has no port `https`")),
        (ingress("a", "name: wbe, port: {number: 80}"), Some("nothing renders Service shop/wbe")),
        (ingress("alb", "name: redirect, port: {name: use-annotation}"), None),
        (route("name: web, port: 80"), None),
        (route("name: web, port: 81"), Some("Service shop/web has no port `81`")),
        (route("name: web, namespace: other, port: 80"), Some("nothing renders Service other/web")),
        (route("name: x, group: example.com, kind: Bucket"), None),
        (
            route("name: prometheus-operated, port: 9090")
                + &object("monitoring.coreos.com/v1 Prometheus", "main", ""),
            None,
        ),
    ];
    for (backend, expected) in cases {
        let found = Shop::new(&[web("", ""), service("app: web"), backend.clone()]).missing();
        let messages = Vec::from_iter(found.iter().map(|found| found.rsplit(": ").next().unwrap()));
        assert_eq!(messages, Vec::from_iter(expected), "{backend}");
    }
}

#[test]
fn a_selector_needs_one_pod_with_all_its_labels() {
    let budget = |selector: &str| {
        object(
            "policy/v1 PodDisruptionBudget",
            "web",
            &format!("spec: {{maxUnavailable: 1, selector: {{{selector}}}}}"),
        )
    };
    let cases = [
        (service("app: web, tier: front"), true),
        (service("app: web, tier: back"), false),
        (service(""), true),
        (service("app: web, statefulset.kubernetes.io/pod-name: web-0"), true),
        (service("app: web, role: leader") + &may("patch", "pods"), true),
        (service("example.com/cluster: db") + &object("example.com/v1 Database", "db", ""), true),
        (
            service("app: api")
                + &object(
                    "argoproj.io/v1alpha1 Rollout",
                    "r",
                    "spec: {template: {metadata: {labels: {app: api}}}}",
                ),
            true,
        ),
        (budget("matchLabels: {app: wbe}"), false),
        (budget("matchExpressions: [{key: app, operator: In, values: [api, web]}]"), true),
        (budget("matchExpressions: [{key: tier, operator: DoesNotExist}]"), false),
    ];
    for (selecting, selects) in cases {
        let found = Shop::new(&[web("", ""), selecting.clone()]).warnings(Code::SelectsNothing);
        assert_eq!(found.len(), usize::from(!selects), "{selecting}");
    }
}

#[test]
fn a_patch_that_matches_nothing_is_reported() {
    let patched = |name: &str| {
        let patch = format!(
            "patches: [{{target: {{name: {name}}}, patch: '- {{op: add, path: /spec/replicas, value: 2}}'}}]"
        );
        Shop::new(&[web("", "")])
            .file("cluster/app.yaml", &sync("app", &patch))
            .warnings(Code::UnmatchedPatch)
            .len()
    };
    assert_eq!([patched("web"), patched("wbe")], [0, 1]);
}

#[test]
fn an_unset_variable_warns_before_flux_2_9_and_fails_from_then_on() {
    let shop = |version: &str| {
        Shop::new(&[object("v1 ConfigMap", "a", "data: {a: 'x${SET}${UNSET}${OTHER:=b}'}")])
            .file("cluster/app.yaml", &sync("app", "postBuild: {substitute: {SET: a}}"))
            .with_flux_version(version)
    };
    assert_eq!(
        shop("2.8").warnings(Code::EmptyVariable),
        ["ConfigMap shop/a: the variable \"UNSET\" has no value and no default, so it becomes empty"]
    );
    assert!(shop("2.9").test().has_failed());
}

#[test]
fn ciphertext_that_is_applied_as_it_is_is_reported() {
    let sealed = "data: {a: 'ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]'}, sops: {mac: 'ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]', version: 3.9.0}";
    let count = |spec: &str| {
        let shop =
            Shop::new(&[object("v1 ConfigMap", "a", sealed)]).file("cluster/app.yaml", &sync("app", spec));
        shop.warnings(Code::Undecrypted).len()
    };
    assert_eq!([count(""), count("decryption: {provider: sops}")], [1, 0]);
}

#[test]
fn a_workload_whose_pods_will_be_refused_is_reported() {
    let count = |level: &str| {
        let namespace = format!("name: shop, labels: {{pod-security.kubernetes.io/enforce: {level}}}");
        let shop = Shop::new(&[web("", "hostNetwork: true")]);
        shop.file("cluster/namespaces.yaml", &object_in("v1 Namespace", &namespace, ""))
            .warnings(Code::NoPods)
            .len()
    };
    assert_eq!([count("baseline"), count("privileged")], [1, 0]);

    let spec =
        format!("spec: {{serviceName: a, selector: {{matchLabels: {{app: web}}}}, {}}}", template("", ""));
    let count = |length| {
        Shop::new(&[object("apps/v1 StatefulSet", &"a".repeat(length), &spec)]).warnings(Code::NoPods).len()
    };
    assert_eq!([count(52), count(53)], [0, 1]);
}

#[test]
fn an_unknown_namespace_or_kind_is_reported_once_for_each_producer() {
    let widgets = ["a", "b"].map(|name| object("example.com/v1 Widget", name, ""));
    assert_eq!(Shop::new(&widgets).warnings(Code::UnknownKind).len(), 1);

    let places = ["name: a, namespace: x", "name: b, namespace: x", "name: c, namespace: y2"];
    let found = Shop::new(&places.map(|metadata| object_in("v1 ConfigMap", metadata, "")))
        .warnings(Code::UnknownNamespace);
    assert_eq!(found.len(), 2, "{found:?}");
}

const CIPHERTEXT: &str = "'ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]'";

#[test]
fn an_object_whose_kind_is_encrypted_is_not_judged_and_may_be_anything() {
    let whole =
        object(&format!("{CIPHERTEXT} {CIPHERTEXT}"), CIPHERTEXT, &format!("sops: {{mac: {CIPHERTEXT}}}"));
    let shop = || {
        Shop::new(&[whole.clone(), needing_secret("db")])
            .file("cluster/app.yaml", &sync("app", "decryption: {provider: sops}"))
    };
    assert_eq!([shop().warnings(Code::Unconfirmed).len(), shop().missing().len()], [1, 0]);
}

#[test]
fn a_sops_secret_is_for_its_operator_to_decrypt() {
    let spec = format!(
        "spec: {{secretTemplates: [{{name: vars, stringData: {{A: {CIPHERTEXT}}}}}]}}, sops: {{mac: {CIPHERTEXT}}}"
    );
    let secret =
        object_in("isindir.github.com/v1alpha3 SopsSecret", "name: s, namespace: flux-system", &spec);
    let syncs =
        sync("secrets", "") + &sync("app", "postBuild: {substituteFrom: [{kind: Secret, name: vars}]}");
    let shop = Shop::new(&[needing_secret("'${A}'")])
        .file("cluster/app.yaml", &syncs)
        .file("secrets/s.yaml", &secret);
    assert_eq!(shop.warnings(Code::Undecrypted), [""; 0]);
}

#[test]
fn a_few_fields_on_top_of_a_charts_object_need_not_be_whole() {
    let part = object_in("v1 Service", "name: web, namespace: shop, annotations: {a: b}", "");
    let beside = |other: &str| Shop::new(std::slice::from_ref(&part)).file("cluster/whole.yaml", other);
    let spec = format!("spec: {{interval: 1m, chart: {{spec: {{chart: chart, {OWN}}}}}}}");
    let release =
        beside(&object_in("helm.toolkit.fluxcd.io/v2 HelmRelease", "name: r, namespace: flux-system", &spec))
            .file("chart/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}")
            .file("chart/templates/service.yaml", &service(""));
    assert_eq!(release.warnings(Code::Unconfirmed).len(), 1);
    assert!(beside(&service("")).test().has_failed(), "one Kustomization removes another's fields");
}

#[test]
fn the_flux_version_is_the_bootstrapped_one_even_if_nothing_lists_its_manifests() {
    let controller = object_in(
        "apps/v1 Deployment",
        "name: kustomize-controller, namespace: flux-system, labels: {app.kubernetes.io/version: v2.3.0}",
        "",
    );
    let old =
        object("source.toolkit.fluxcd.io/v1beta2 HelmRepository", "a", "spec: {url: 'https://example.com'}");
    let shop = || {
        Shop::new(std::slice::from_ref(&old))
            .file("cluster/kustomization.yaml", "resources: [app.yaml, namespaces.yaml]")
    };
    assert!(shop().test().has_failed());
    assert!(!shop().file("cluster/flux-system/gotk-components.yaml", &controller).test().has_failed());
}

#[test]
fn a_secret_that_may_be_out_of_sight_fails_neither_its_reader_nor_what_waits_for_that() {
    let whole =
        object(&format!("{CIPHERTEXT} {CIPHERTEXT}"), CIPHERTEXT, &format!("sops: {{mac: {CIPHERTEXT}}}"));
    let reader = sync("reader", "postBuild: {substituteFrom: [{kind: Secret, name: vars}]}");
    let test = Shop::new(&[whole, reader])
        .file("cluster/app.yaml", &sync("app", "wait: true, decryption: {provider: sops}"))
        .file("reader/web.yaml", &web("", ""))
        .test();
    let verdict = |name: &str| &test.producers.iter().find(|tested| tested.key.name == name).unwrap().verdict;
    assert_eq!([verdict("app"), verdict("reader")], [&Verdict::Passed, &Verdict::Unknown]);
}

#[test]
fn what_the_servers_flags_may_allow_fails_only_in_a_self_contained_cluster() {
    let node_port = |number: u32| {
        object(
            "v1 Service",
            "a",
            &format!("spec: {{type: NodePort, ports: [{{port: 80, nodePort: {number}}}]}}"),
        )
    };
    let scaler = object(
        "autoscaling/v2 HorizontalPodAutoscaler",
        "a",
        "spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, minReplicas: 0, maxReplicas: 1}",
    );
    for doubtful in [node_port(25565), scaler] {
        let shop = || Shop::new(std::slice::from_ref(&doubtful));
        assert_eq!(shop().warnings(Code::Unconfirmed).len(), 1);
        assert!(shop().with(|settings| settings.self_contained = true).test().has_failed());
    }
    assert!(Shop::new(&[node_port(70000)]).test().has_failed());
}
