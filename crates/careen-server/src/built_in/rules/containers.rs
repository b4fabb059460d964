//! Containers: their ports, variables, probes, hooks and mounts.

use careen_kube::is_placeholder_in;
use foldhash::HashSet;

use super::Rules;
use crate::built_in::field::{Field, Unique};
use crate::built_in::syntax::Syntax;

const PROBES: &[&str] = &["livenessProbe", "readinessProbe", "startupProbe"];

pub(super) const RULES: Rules = &[
    ("core.v1.ConfigMapEnvSource", &[whole_source]),
    ("core.v1.ConfigMapKeySelector", &[key_selector]),
    ("core.v1.Container", &[container, probes, mount_paths]),
    ("core.v1.ContainerPort", &[port]),
    ("core.v1.ContainerResizePolicy", &[resize_policy]),
    ("core.v1.ContainerRestartRule", &[restart_rule]),
    ("core.v1.EnvFromSource", &[variables_from]),
    ("core.v1.EnvVar", &[variable]),
    ("core.v1.EnvVarSource", &[variable_source]),
    ("core.v1.ExecAction", &[|action| _ = action.get("command").require()]),
    ("core.v1.GRPCAction", &[|action| _ = action.get("port").port()]),
    ("core.v1.HTTPGetAction", &[|action| _ = action.get("port").port()]),
    ("core.v1.HTTPHeader", &[|header| _ = header.get("name").must_be(Syntax::HeaderName)]),
    (
        "core.v1.LifecycleHandler",
        &[|hook| hook.exactly_one(&["exec", "httpGet", "tcpSocket", "sleep"], "handler type")],
    ),
    ("core.v1.Probe", &[probe]),
    ("core.v1.ResourceFieldSelector", &[resource_selector]),
    ("core.v1.SecretEnvSource", &[whole_source]),
    ("core.v1.SecretKeySelector", &[key_selector]),
    ("core.v1.TCPSocketAction", &[|action| _ = action.get("port").port()]),
    ("core.v1.VolumeMount", &[mount]),
];

/// The rules for containers that need the pod around them.
pub(super) fn in_pod(spec: Field<'_>) {
    spec.get("containers").each(|container| {
        if container.release() < 34 {
            container.get("restartPolicy").forbid("may not be set for non-init containers");
        }
        sleeps(container, spec);
    });
    spec.get("initContainers").each(|container| {
        let policy = container.get("restartPolicy");
        if container.release() < 34 {
            policy.one_of(&["Always"]);
        }
        if !policy.is("Always") {
            for field in container.set_among(PROBES).chain(container.set_among(&["lifecycle"])) {
                field.invalid("may not be set for init containers without restartPolicy=Always");
            }
        }
        sleeps(container, spec);
    });
}

pub(super) fn resizing_fits_restarts(spec: Field<'_>) {
    if !spec.get("restartPolicy").is("Never") {
        return;
    }
    for container in super::pods::containers(spec) {
        container.get("resizePolicy").each(|policy| _ = policy.get("restartPolicy").one_of(&["NotRequired"]));
    }
}

pub(super) fn mounts_have_volumes(spec: Field<'_>) {
    let volumes = spec.get("volumes").items().map(|volume| volume.get("name"));
    let claims =
        spec.object().get("spec.volumeClaimTemplates").items().map(|claim| claim.get("metadata.name"));
    let names: HashSet<&str> = volumes.chain(claims).map(Field::text).collect();
    for container in super::pods::containers(spec) {
        for list in ["volumeMounts", "volumeDevices"] {
            container.key(list).each(|mount| {
                let name = mount.get("name");
                if name.is_set() && !names.contains(name.text()) {
                    name.invalid(format!("not found: the pod has no volume `{}`", name.text()));
                }
            });
        }
    }
}

fn container(container: Field<'_>) {
    container.get("name").require().must_be(Syntax::DnsLabel);
    container.get("image").require();
    if container.release() >= 35 {
        let policy = container.get("restartPolicy").one_of(&["Always", "OnFailure", "Never"]);
        container
            .get("restartPolicyRules")
            .each(|_| _ = policy.require_because("must specify restartPolicy when restart rules are used"));
    }
    let mut resources = Unique::default();
    container.get("resizePolicy").each(|policy| resources.add(policy.get("resourceName")));
    let mut port_names = Unique::default();
    container.get("ports").each(|port| port_names.add(port.get("name")));
}

fn port(port: Field<'_>) {
    port.get("name").must_be(Syntax::PortName);
    port.get("hostPort").port();
    let number = port.get("containerPort");
    if number.number() == Some(0) {
        number.missing("is required");
    }
    number.port();
}

fn resize_policy(policy: Field<'_>) {
    policy.get("resourceName").one_of(&["cpu", "memory"]);
    policy.get("restartPolicy").one_of(&["NotRequired", "RestartContainer"]);
}

fn restart_rule(rule: Field<'_>) {
    let actions: &[&str] =
        if rule.release() >= 36 { &["Restart", "RestartAllContainers"] } else { &["Restart"] };
    rule.get("action").one_of(actions);
    rule.get("exitCodes").require().get("operator").one_of(&["In", "NotIn"]);
}

fn variable_name(name: Field<'_>) {
    name.must_be(if name.release() >= 32 { Syntax::VariableName } else { Syntax::PlainVariableName });
}

fn variable(variable: Field<'_>) {
    variable_name(variable.get("name").require());
    if variable.get("valueFrom").is_present() && variable.get("value").is_set() {
        variable.get("valueFrom").invalid("may not be specified when `value` is not empty");
    }
}

fn variable_source(source: Field<'_>) {
    source.exactly_one(
        &["fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef", "fileKeyRef"],
        "source",
    );
    let allowed = [
        "metadata.name",
        "metadata.namespace",
        "metadata.uid",
        "spec.nodeName",
        "spec.serviceAccountName",
        "status.hostIP",
        "status.hostIPs",
        "status.podIP",
        "status.podIPs",
    ];
    // The server reads this old name as `spec.nodeName`.
    if !source.get("fieldRef.fieldPath").is("spec.host") {
        field_selector(source.get("fieldRef"), &allowed);
    }
}

/// It may name one of the `allowed` fields of its pod, or one label or annotation.
pub(super) fn field_selector(selector: Field<'_>, allowed: &[&str]) {
    selector.get("apiVersion").one_of(&["v1"]);
    let path = selector.get("fieldPath");
    match path.text().strip_suffix("']").and_then(|start| start.split_once("['")) {
        Some(("metadata.labels", key)) => path.check_text(key, Syntax::QualifiedName),
        Some(("metadata.annotations", key)) => path.check_text(&key.to_lowercase(), Syntax::QualifiedName),
        _ if path.is_set() => _ = path.one_of(allowed),
        _ => {}
    }
}

fn resource_selector(selector: Field<'_>) {
    let (resource, divisor) = (selector.get("resource"), selector.get("divisor"));
    let name = resource.text().strip_prefix("limits.").or(resource.text().strip_prefix("requests."));
    let divisors: &[&str] =
        match name.unwrap_or_default() {
            "cpu" => &["1m", "1"],
            name if matches!(name, "memory" | "ephemeral-storage") || name.starts_with("hugepages-") => {
                &["1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"]
            }
            _ => return resource.invalid(
                "must be `limits.` or `requests.`, and then cpu, memory, ephemeral-storage or hugepages-SIZE",
            ),
        };
    if !divisor.is("0") {
        divisor.one_of(divisors);
    }
}

fn key_selector(selector: Field<'_>) {
    selector.get("name").require().must_be(Syntax::DnsSubdomain);
    selector.get("key").require().must_be(Syntax::DataKey);
}

fn variables_from(source: Field<'_>) {
    variable_name(source.get("prefix"));
    source.exactly_one(&["configMapRef", "secretRef"], "source");
}

fn whole_source(source: Field<'_>) {
    source.get("name").require().must_be(Syntax::NamePrefix);
}

fn probe(probe: Field<'_>) {
    probe.exactly_one(&["exec", "httpGet", "tcpSocket", "grpc"], "handler type");
    for name in
        ["initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold"]
    {
        probe.key(name).at_least(0);
    }
    probe.get("terminationGracePeriodSeconds").at_least(1);
}

fn probes(container: Field<'_>) {
    container
        .get("readinessProbe.terminationGracePeriodSeconds")
        .forbid("must not be set for readinessProbes");
    for name in ["livenessProbe", "startupProbe"] {
        container.key(name).get("successThreshold").check(|threshold| {
            if threshold.number().is_some_and(|number| number != 1) {
                threshold.invalid("must be 1");
            }
        });
    }
}

fn sleeps(container: Field<'_>, spec: Field<'_>) {
    for (_, hook) in container.get("lifecycle").entries() {
        let seconds = hook.get("sleep.seconds");
        let Some(number) = seconds.number() else { continue };
        let grace = spec.get("terminationGracePeriodSeconds").number().unwrap_or(0);
        let (least, word) = if spec.release() >= 33 { (0, "non-negative") } else { (1, "greater than 0") };
        if !(least..=grace).contains(&number) {
            seconds.invalid(format!("must be {word} and less than terminationGracePeriodSeconds ({grace})"));
        }
    }
}

fn mount(mount: Field<'_>) {
    let path = mount.get("subPath").must_be(Syntax::RelativePath);
    let expression = mount.get("subPathExpr").must_be(Syntax::RelativePath);
    if expression.is_set() && path.is_set() {
        expression.invalid("subPathExpr and subPath are mutually exclusive");
    }
    let recursive = mount.get("recursiveReadOnly");
    if recursive.one_of(&["Disabled", "IfPossible", "Enabled"]).is_set() && !recursive.is("Disabled") {
        if !mount.get("readOnly").is_true() {
            recursive.invalid("may only be specified when readOnly is true");
        } else if !matches!(mount.get("mountPropagation").text(), "" | "None") {
            recursive.invalid("may only be specified when mountPropagation is None or not specified");
        }
    }
}

fn mount_paths(container: Field<'_>) {
    let (mut paths, mut names) = (HashSet::default(), HashSet::default());
    container.get("volumeMounts").each(|mount| {
        let propagation = mount.get("mountPropagation");
        propagation.check(|propagation| {
            if propagation.is("Bidirectional") && !container.get("securityContext.privileged").is_true() {
                propagation
                    .invalid("Bidirectional mount propagation is available only to privileged containers");
            }
        });
        names.extend(mount.raw()["name"].as_str().filter(|name| !is_placeholder_in(name)));
        if !paths.insert(mount.get("mountPath").text()) {
            mount.get("mountPath").invalid("must be unique");
        }
    });
    container.get("volumeDevices").each(|device| {
        if !paths.insert(device.get("devicePath").must_be(Syntax::PathWithoutBacksteps).text()) {
            device.get("devicePath").invalid("must be unique among mounts and devices");
        }
        if !names.insert(device.get("name").text()) {
            device.get("name").invalid("must be unique among mounts and devices");
        }
    });
}
