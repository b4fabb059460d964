//! A pod as a whole, be it a Pod or a template.

use careen_kube::is_placeholder_in;
use foldhash::HashSet;

use super::{Rules, addresses, containers, metadata, resources, scheduling, security, volumes};
use crate::Code;
use crate::built_in::field::{Field, Unique};
use crate::built_in::syntax::Syntax;

const APP_ARMOR_ANNOTATION: &str = "container.apparmor.security.beta.kubernetes.io/";

pub(super) const RULES: Rules = &[
    ("core.v1.HostAlias", &[host_alias]),
    ("core.v1.Pod", &[annotations, images, update]),
    ("core.v1.PodDNSConfig", &[dns_config]),
    ("core.v1.PodReadinessGate", &[|gate| _ = gate.get("conditionType").must_be(Syntax::QualifiedName)]),
    ("core.v1.PodResourceClaim", &[resource_claim]),
    (
        "core.v1.PodSpec",
        &[
            names,
            unique_names,
            dns,
            host_ports,
            host_namespaces,
            operating_system,
            containers::in_pod,
            containers::resizing_fits_restarts,
            containers::mounts_have_volumes,
            resources::of_pod,
            volumes::in_pod,
            scheduling::unique_spread_constraints,
            security::sysctls_of_shared_namespaces,
        ],
    ),
    ("core.v1.PodTemplateSpec", &[|template| metadata::of_template(template.get("metadata")), annotations]),
];

/// The containers, and then the init containers.
pub(super) fn containers(spec: Field<'_>) -> impl Iterator<Item = Field<'_>> {
    spec.get("containers").items().chain(spec.get("initContainers").items())
}

fn names(spec: Field<'_>) {
    for name in ["serviceAccountName", "nodeName", "priorityClassName", "runtimeClassName"] {
        spec.key(name).must_be(Syntax::DnsSubdomain);
    }
    // A StatefulSet's controller writes over these.
    if !spec.object().get("kind").is("StatefulSet") {
        spec.get("hostname").must_be(Syntax::DnsLabel);
        spec.get("subdomain").must_be(Syntax::DnsLabel);
    }
    let name = spec.get("hostnameOverride").must_be(Syntax::DnsSubdomain);
    for other in ["hostNetwork", "setHostnameAsFQDN"] {
        if spec.raw()[other] == true.into() {
            name.forbid(&format!("may not be specified when {other} is true"));
        }
    }
    metadata::labels(spec.get("nodeSelector"));
    spec.get("activeDeadlineSeconds").between(1..=i32::MAX.into());
    spec.get("ephemeralContainers").forbid("cannot be set here; they are added to a running pod");
    spec.get("schedulingGates").each(|gate| _ = gate.get("name").must_be(Syntax::QualifiedName));
}

fn unique_names(spec: Field<'_>) {
    let mut seen = Unique::default();
    containers(spec).for_each(|container| seen.add(container.get("name")));
    for list in ["volumes", "resourceClaims", "schedulingGates"] {
        let mut seen = Unique::default();
        spec.key(list).each(|item| seen.add(item.get("name")));
    }
}

fn resource_claim(claim: Field<'_>) {
    claim.get("name").must_be(Syntax::DnsLabel);
    claim.exactly_one(&["resourceClaimName", "resourceClaimTemplateName"], "source");
    claim.get("resourceClaimName").must_be(Syntax::DnsSubdomain);
    claim.get("resourceClaimTemplateName").must_be(Syntax::DnsSubdomain);
}

fn dns(spec: Field<'_>) {
    if spec.get("dnsPolicy").is("None") {
        let config =
            spec.get("dnsConfig").require_because("must provide `dnsConfig` when `dnsPolicy` is None");
        if config.is_present() {
            config
                .get("nameservers")
                .require_because("must provide at least one DNS nameserver when `dnsPolicy` is None");
        }
    }
}

fn dns_config(config: Field<'_>) {
    let nameservers = config.get("nameservers");
    nameservers.each(|address| _ = addresses::ip(address));
    config.get("options").each(|option| _ = option.get("name").require());
    config.get("searches").at_most_items(32).each(|search| {
        let domain = search.text().strip_suffix('.').unwrap_or(search.text());
        if search.release() < 33 {
            search.check_text(domain, Syntax::DnsSubdomain);
        } else if search.text() != "." {
            let labels =
                domain.split('.').map(|label| label.strip_prefix('_').unwrap_or(label).replace('_', "-"));
            if !Syntax::DnsSubdomain.allows(&Vec::from_iter(labels).join(".")) {
                search.check_text(domain, Syntax::DnsSubdomain);
            }
        }
    });
    if nameservers.count() > 3 {
        nameservers.invalid("must not have more than 3 nameservers");
    }
}

fn host_alias(alias: Field<'_>) {
    alias.get("hostnames").each(|name| _ = name.must_be(Syntax::DnsSubdomain));
    addresses::ip(alias.get("ip").require());
}

fn host_ports(spec: Field<'_>) {
    let mut taken = Unique::default();
    spec.get("containers").each(|container| {
        container.get("ports").each(|port| {
            let host_port = port.get("hostPort");
            let Some(number) = host_port.number() else { return };
            taken.add_as(
                host_port,
                format_args!("{}/{}/{number}", port.get("protocol").text(), port.get("hostIP").text()),
            );
            if spec.get("hostNetwork").is_true() && host_port.differs_from(port.get("containerPort")) {
                host_port.invalid("must match `containerPort` when `hostNetwork` is true");
            }
        });
    });
}

fn host_namespaces(spec: Field<'_>) {
    if spec.get("shareProcessNamespace").is_true() && spec.get("hostPID").is_true() {
        spec.get("shareProcessNamespace").invalid("ShareProcessNamespace and HostPID cannot both be enabled");
    }

    if spec.get("hostUsers").is_false() {
        for name in ["hostNetwork", "hostPID", "hostIPC"] {
            spec.key(name).forbid("may not be set when `hostUsers` is false");
        }
        for container in containers(spec).filter(|_| spec.release() >= 34) {
            container.get("volumeDevices").forbid("may not be set when `hostUsers` is false");
        }
        return;
    }
    for proc_mount in containers(spec).map(|container| container.get("securityContext.procMount")) {
        if proc_mount.is("Unmasked") {
            proc_mount.invalid("`hostUsers` must be false to use `Unmasked`");
        }
    }
}

fn operating_system(spec: Field<'_>) {
    const ONLY_LINUX: &[&str] = &[
        "allowPrivilegeEscalation",
        "appArmorProfile",
        "capabilities",
        "fsGroup",
        "fsGroupChangePolicy",
        "privileged",
        "procMount",
        "readOnlyRootFilesystem",
        "runAsGroup",
        "runAsUser",
        "seLinuxChangePolicy",
        "seLinuxOptions",
        "seccompProfile",
        "supplementalGroups",
        "supplementalGroupsPolicy",
        "sysctls",
    ];
    let system = spec.get("os.name").one_of(&["linux", "windows"]).text();
    let (of_pod, of_contexts): (&[&str], &[&str]) = match system {
        "linux" => (&[], &["windowsOptions"]),
        "windows" => (&["hostPID", "hostIPC", "hostUsers", "shareProcessNamespace"], ONLY_LINUX),
        _ => return,
    };
    let contexts = containers(spec).chain([spec]).map(|owner| owner.get("securityContext"));
    for field in spec.set_among(of_pod).chain(contexts.flat_map(|context| context.set_among(of_contexts))) {
        field.invalid(format!("cannot be set for a {system} pod"));
    }
}

/// Some annotations mean something to the server.
fn annotations(pod: Field<'_>) {
    let names = || containers(pod.get("spec")).filter_map(|container| container.raw()["name"].as_str());
    let (container_names, are_known) = (HashSet::from_iter(names()), !names().any(is_placeholder_in));
    for (key, value) in pod.get("metadata.annotations").entries() {
        if let Some(container) = key.strip_prefix(APP_ARMOR_ANNOTATION) {
            value.check(|profile| {
                if !matches!(profile.text(), "" | "runtime/default" | "unconfined")
                    && !profile.text().starts_with("localhost/")
                {
                    profile.invalid("is an invalid AppArmor profile name");
                }
                if are_known && !is_placeholder_in(container) && !container_names.contains(container) {
                    profile.invalid(format!("container not found: `{container}`"));
                }
            });
        } else if key == "seccomp.security.alpha.kubernetes.io/pod"
            || key.starts_with("container.seccomp.security.alpha.kubernetes.io/")
        {
            value.check(|profile| match profile.text().strip_prefix("localhost/") {
                Some(path) => profile.check_text(path, Syntax::RelativePath),
                None if matches!(profile.text(), "runtime/default" | "docker/default" | "unconfined") => {}
                None => profile.invalid("must be a valid seccomp profile"),
            });
        } else if key == "controller.kubernetes.io/pod-deletion-cost" {
            value.check(|cost| {
                if cost.text().parse::<i32>().is_err() {
                    cost.invalid("must be a 32bit integer");
                }
            });
        }
    }
}

/// A template may have such an image, and only its pods fail.
fn images(pod: Field<'_>) {
    for image in containers(pod.get("spec")).map(|container| container.get("image")) {
        image.check(|image| {
            if image.text().trim() != image.text() {
                image.invalid("must not have leading or trailing whitespace");
            }
        });
    }
}

fn update(pod: Field<'_>) {
    let message = "pod updates may not change fields other than images, `activeDeadlineSeconds` and additions to `tolerations`";
    let spec = pod.get("spec");
    if !pod.is_update() {
        return;
    }
    let is_gated = spec.get("schedulingGates").before().is_present();
    for (name, field) in spec.changed_entries() {
        let is_allowed = match name {
            "containers" | "initContainers" => {
                field.immutable_but_for("image", message);
                true
            }
            "activeDeadlineSeconds" => {
                field.is_present() && field.before().number().is_none_or(|old| field.number() <= Some(old))
            }
            "tolerations" => {
                let identity = |toleration: Field<'_>| {
                    ["key", "operator", "value", "effect"].map(|name| toleration.key(name).text().to_owned())
                };
                let now = HashSet::from_iter(field.items().map(identity));
                field.before().items().all(|old| now.contains(&identity(old)))
            }
            "schedulingGates" => field.names().is_subset(&field.before().names()),
            "nodeSelector" | "affinity" => is_gated,
            _ => false,
        };
        if !is_allowed {
            field.fault(Code::Immutable, message);
        }
    }
}
