//! What objects say about the controllers: their Deployments, a FluxInstance, or the values of its chart.

use std::collections::BTreeMap;

use careen_cluster::Resource;
use careen_yaml::{Dialect, Text, Value};

use super::{ControllerFlags, FluxVersion, installs_flux_instance, is_controller};
use crate::Kind;

const KUSTOMIZE: &str = "kustomize-controller";
const HELM: &str = "helm-controller";

#[derive(Default)]
pub(super) struct Stated {
    pub version: Option<FluxVersion>,
    pub namespace: Option<Text>,
    pub kustomize: Arguments,
    pub helm: Arguments,
}

/// One controller's command line.
#[derive(Default)]
pub(super) struct Arguments {
    /// Whether any object describes this controller.
    is_known: bool,
    gates: BTreeMap<String, bool>,
    pub no_remote_bases: bool,
    no_cross_namespace_refs: bool,
    default_service_account: Option<Text>,
}

impl Stated {
    pub(super) fn read(&mut self, resource: &Resource) {
        let key = &resource.key;
        let spec = &resource.value["spec"];
        if !key.cluster.is_empty() {
            return;
        }
        if key.kind == Kind::FluxInstance {
            self.read_instance(spec);
        } else if key.kind == Kind::Deployment && is_controller(&key.name) {
            self.read_deployment(&key.name, &resource.value);
        } else if installs_flux_instance(resource) {
            // Its values count even where its chart cannot be had.
            self.read_instance(&spec["values"]["instance"]);
        } else {
            return;
        }
        let namespace = spec["targetNamespace"].as_str().unwrap_or(&key.namespace);
        if !namespace.is_empty() {
            self.namespace = Some(namespace.into());
        }
    }

    /// This, with what it leaves open taken from `other`.
    pub(super) fn or(self, other: Self) -> Self {
        Self {
            version: self.version.or(other.version),
            namespace: self.namespace.or(other.namespace),
            kustomize: if self.kustomize.is_known { self.kustomize } else { other.kustomize },
            helm: if self.helm.is_known { self.helm } else { other.helm },
        }
    }

    fn controller(&mut self, name: &str) -> &mut Arguments {
        let arguments = if name == KUSTOMIZE { &mut self.kustomize } else { &mut self.helm };
        arguments.is_known = true;
        arguments
    }

    fn read_instance(&mut self, spec: &Value) {
        if spec.is_null() {
            return;
        }
        if let Some(range) = spec["distribution"]["version"].as_str() {
            self.version = range.parse().ok().or_else(|| FluxVersion::newest_in(range));
        }
        let cluster = &spec["cluster"];
        let components = spec["components"].as_list().unwrap_or_default();
        for name in [KUSTOMIZE, HELM] {
            let arguments = self.controller(name);
            if cluster["multitenant"].as_bool() == Some(true) {
                let account = cluster["tenantDefaultServiceAccount"].as_str().filter(|name| !name.is_empty());
                arguments.no_remote_bases = true;
                arguments.no_cross_namespace_refs = true;
                arguments.default_service_account = Some(account.unwrap_or("default").into());
            }
            if cluster["objectLevelWorkloadIdentity"].as_bool() == Some(true) {
                arguments.gates.insert("ObjectLevelWorkloadIdentity".to_owned(), true);
            }
            // The operator opens this gate for the component whose artifacts need it.
            if components.iter().any(|component| component.as_str() == Some("source-watcher")) {
                arguments.gates.insert("ExternalArtifact".to_owned(), true);
            }
        }
        for patch in spec["kustomize"]["patches"].as_list().unwrap_or_default() {
            let text = patch["patch"].as_str().unwrap_or_default();
            if text.contains("--") {
                for name in patched_controllers(&patch["target"], text) {
                    self.controller(name).read(text);
                }
            }
        }
    }

    fn read_deployment(&mut self, name: &str, deployment: &Value) {
        let labelled = deployment["metadata"]["labels"]["app.kubernetes.io/version"].as_str();
        // Flux was numbered 0.N until it became 2.0.
        let is_early = labelled.is_some_and(|version| version.starts_with("v0."));
        self.version =
            self.version.or_else(|| labelled?.parse().ok()).or(is_early.then_some(FluxVersion::newest_of(0)));
        for container in deployment["spec"]["template"]["spec"]["containers"].as_list().unwrap_or_default() {
            // kustomize-controller 1.N came with Flux 2.N.
            let tag =
                container["image"].as_str().and_then(|image| image.split_once("kustomize-controller:v1."));
            let minor = tag.filter(|_| name == KUSTOMIZE).and_then(|(_, tag)| tag.split('.').next());
            self.version = self.version.or_else(|| minor?.parse().ok().map(FluxVersion::newest_of));
            let arguments = container["args"].as_list().unwrap_or_default().iter().filter_map(Value::as_str);
            self.controller(name).read(&Vec::from_iter(arguments).join(" "));
        }
    }
}

impl Arguments {
    /// Reads the flags in `text`, which is a command line or a patch that adds to one.
    fn read(&mut self, text: &str) {
        let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
        let mut words = lines
            .flat_map(|line| line.split(|c: char| c.is_whitespace() || "\"'[]{}".contains(c)))
            .map(|word| word.trim_end_matches(','))
            .filter(|word| !word.is_empty() && *word != "-");
        while let Some(word) = words.next() {
            let (flag, value) =
                word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
            match flag {
                "--no-remote-bases" => self.no_remote_bases = value.is_none_or(is_true),
                "--no-cross-namespace-refs" => self.no_cross_namespace_refs = value.is_none_or(is_true),
                "--default-service-account" => {
                    let account = value.or_else(|| words.next()).filter(|name| !name.is_empty());
                    self.default_service_account = account.map(Text::new);
                }
                "--feature-gates" => {
                    let list = value.or_else(|| words.next()).unwrap_or_default();
                    let gates = list.split(',').filter_map(|gate| gate.split_once('='));
                    self.gates.extend(gates.map(|(name, value)| (name.to_owned(), is_true(value))));
                }
                _ => {}
            }
        }
    }

    /// `None` if the gate is left at its default.
    pub(super) fn gate(&self, name: &str) -> Option<bool> {
        self.gates.get(name).copied()
    }

    pub(super) fn flags(&self) -> ControllerFlags {
        let opt_in = |name| self.is_known.then(|| self.gate(name) == Some(true));
        ControllerFlags {
            no_cross_namespace_refs: self.no_cross_namespace_refs,
            default_service_account: self.default_service_account.clone(),
            external_artifact: opt_in("ExternalArtifact"),
            object_level_workload_identity: opt_in("ObjectLevelWorkloadIdentity"),
        }
    }
}

/// As Go's `strconv.ParseBool`.
fn is_true(value: &str) -> bool {
    matches!(value, "1" | "t" | "T" | "true" | "TRUE" | "True")
}

/// The controllers that a FluxInstance's patch is for.
fn patched_controllers(target: &Value, patch: &str) -> Vec<&'static str> {
    let mut names = vec![KUSTOMIZE, HELM];
    if target.is_null() {
        let body = careen_yaml::read(patch, Dialect::Kubernetes).unwrap_or_default();
        names.retain(|name| body["metadata"]["name"].as_str().is_none_or(|own| own == *name));
    } else {
        names.retain(|name| selects(target, name).unwrap_or(false));
    }
    names
}

/// Lets kustomize try `target` on a Deployment that has the controller's name and usual labels.
fn selects(target: &Value, controller: &str) -> Result<bool, careen_kustomize::Error> {
    let deployment = format!(
        "{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: {controller}, labels: {{control-plane: controller, \
         app.kubernetes.io/component: {controller}, app.kubernetes.io/instance: flux-system, \
         app.kubernetes.io/part-of: flux}}}}}}"
    );
    let mut target = target.clone();
    target.make_map().remove("namespace");
    crate::target::selects(
        &target,
        &careen_yaml::read(&deployment, careen_yaml::Dialect::Kubernetes).unwrap_or_default(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stated(object: &str) -> Stated {
        let mut stated = Stated::default();
        stated.read(
            &crate::resource::resource_of(&careen_yaml::read(object, Dialect::Kubernetes).unwrap(), "")
                .unwrap(),
        );
        stated
    }

    #[test]
    fn a_deployment_speaks_for_its_own_controller_only() {
        let stated = stated(
            "{apiVersion: apps/v1, kind: Deployment, metadata: {name: helm-controller, namespace: gitops}, spec: {template: \
             {spec: {containers: [{args: [--no-cross-namespace-refs, --default-service-account, deployer]}]}}}}",
        );
        let helm = ControllerFlags {
            no_cross_namespace_refs: true,
            default_service_account: Some("deployer".into()),
            external_artifact: Some(false),
            object_level_workload_identity: Some(false),
        };
        assert_eq!((stated.helm.flags(), stated.kustomize.flags()), (helm, ControllerFlags::default()));
        assert_eq!(stated.namespace.as_deref(), Some("gitops"));
    }

    #[test]
    fn a_flux_from_before_2_0_is_taken_for_that() {
        let stated = stated(
            "{apiVersion: apps/v1, kind: Deployment, metadata: {name: helm-controller, labels: {app.kubernetes.io/version: v0.41.2}}}",
        );
        assert_eq!(stated.version, Some(FluxVersion::newest_of(0)));
    }

    #[test]
    fn the_patches_of_an_instance_reach_their_targets() {
        let stated = stated(
            r#"
apiVersion: fluxcd.controlplane.io/v1
kind: FluxInstance
metadata: {name: flux, namespace: flux-system}
spec:
  cluster: {multitenant: true, tenantDefaultServiceAccount: tenant}
  kustomize:
    patches:
      - target: {kind: Deployment, name: (source|helm)-controller}
        patch: '[{op: add, path: /spec/template/spec/containers/0/args/-, value: "--no-cross-namespace-refs=false"}]'
      - target: {labelSelector: app.kubernetes.io/component=kustomize-controller}
        patch: '[{op: add, path: /spec/template/spec/containers/0/args/-, value: "--feature-gates=A=false,ExternalArtifact=true"}]'
"#,
        );
        let (kustomize, helm) = (stated.kustomize.flags(), stated.helm.flags());
        assert_eq!((kustomize.no_cross_namespace_refs, helm.no_cross_namespace_refs), (true, false));
        assert_eq!((kustomize.external_artifact, helm.external_artifact), (Some(true), Some(false)));
        assert_eq!(helm.default_service_account.as_deref(), Some("tenant"));
    }
}
