//! Pod Security admission: the `baseline` and `restricted` standards that a namespace's labels enforce.

use careen_kube::{Identity, holds_placeholder, is_placeholder_in, label};
use careen_yaml::Value;

use super::{containers, list};
use crate::{Cluster, Code, Fault};

const BASELINE_CAPABILITIES: [&str; 13] = [
    "AUDIT_WRITE",
    "CHOWN",
    "DAC_OVERRIDE",
    "FOWNER",
    "FSETID",
    "KILL",
    "MKNOD",
    "NET_BIND_SERVICE",
    "SETFCAP",
    "SETGID",
    "SETPCAP",
    "SETUID",
    "SYS_CHROOT",
];

/// Each with the first minor release whose standard allows it.
const SAFE_SYSCTLS: [(&str, u64); 12] = [
    ("kernel.shm_rmid_forced", 0),
    ("net.ipv4.ip_local_port_range", 0),
    ("net.ipv4.ip_unprivileged_port_start", 0),
    ("net.ipv4.ping_group_range", 0),
    ("net.ipv4.tcp_syncookies", 0),
    ("net.ipv4.ip_local_reserved_ports", 27),
    ("net.ipv4.tcp_fin_timeout", 29),
    ("net.ipv4.tcp_keepalive_intvl", 29),
    ("net.ipv4.tcp_keepalive_probes", 29),
    ("net.ipv4.tcp_keepalive_time", 29),
    ("net.ipv4.tcp_rmem", 32),
    ("net.ipv4.tcp_wmem", 32),
];

/// A volume's name, and the sources that a restricted pod may have.
const RESTRICTED_VOLUME_FIELDS: [&str; 10] = [
    "name",
    "configMap",
    "csi",
    "downwardAPI",
    "emptyDir",
    "ephemeral",
    "image",
    "persistentVolumeClaim",
    "projected",
    "secret",
];

/// The server refuses a Namespace whose labels name no level or version.
pub(super) fn label_faults(namespace: &Value) -> Vec<Fault> {
    let mut faults = Vec::new();
    for (key, value) in namespace["metadata"]["labels"].as_map().into_iter().flatten() {
        let complaint = match (key.strip_prefix("pod-security.kubernetes.io/"), value.as_str()) {
            (_, Some(value)) if is_placeholder_in(value) => continue,
            (Some("enforce" | "audit" | "warn"), Some(level))
                if !matches!(level, "privileged" | "baseline" | "restricted") =>
            {
                "must be one of privileged, baseline, restricted"
            }
            (Some("enforce-version" | "audit-version" | "warn-version"), Some(version))
                if minor_of(version).is_none() =>
            {
                "must be \"latest\" or \"v1.x\""
            }
            _ => continue,
        };
        faults.push(Fault::new(Code::InvalidValue, &["metadata", "labels", key], complaint));
    }
    faults
}

fn minor_of(version: &str) -> Option<u64> {
    if version == "latest" {
        return Some(u64::MAX);
    }
    let digits = version.strip_prefix("v1.")?;
    digits.parse().ok().filter(|minor: &u64| minor.to_string() == digits)
}

/// How a Pod or a pod template breaks the standard of `namespace`, if it does.
pub(super) fn fault(pod: &Value, namespace: &str, release: u64, cluster: &dyn Cluster) -> Option<Fault> {
    let namespace = cluster.get(Identity::namespace(namespace))?;
    let level = label(namespace, "pod-security.kubernetes.io/enforce")
        .filter(|level| matches!(*level, "baseline" | "restricted"))?;
    let version = label(namespace, "pod-security.kubernetes.io/enforce-version").unwrap_or("latest");
    let mut review = Review {
        pod,
        spec: &pod["spec"],
        minor: minor_of(version)?.min(release),
        release,
        broken: Vec::new(),
    };
    review.baseline_of_pod();
    review.baseline_of_containers();
    if level == "restricted" {
        review.restricted();
    }
    let message = || format!("violates PodSecurity \"{level}:{version}\": {}", review.broken.join(", "));
    (!review.broken.is_empty()).then(|| Fault::new(Code::Forbidden, &["spec"], message()))
}

struct Review<'v> {
    pod: &'v Value,
    spec: &'v Value,
    /// The release whose standard counts.
    minor: u64,
    release: u64,
    broken: Vec<String>,
}

/// Whether `value` is text, and certainly none of `allowed`.
fn is_other_than(value: &Value, allowed: &[&str]) -> bool {
    value
        .as_str()
        .is_some_and(|text| !text.is_empty() && !allowed.contains(&text) && !is_placeholder_in(text))
}

fn is_true(value: &Value) -> bool {
    value.as_bool() == Some(true)
}

impl<'v> Review<'v> {
    /// Notes that `control` is broken by those of `items` that `breaks` picks.
    fn each(
        &mut self,
        control: &str,
        sort: &str,
        items: impl Iterator<Item = &'v Value>,
        breaks: impl Fn(&Value) -> bool,
    ) {
        let name = |item: &Value| format!("\"{}\"", item["name"].as_str().unwrap_or_default());
        let names = Vec::from_iter(items.filter(|item| breaks(item)).map(name));
        if !names.is_empty() {
            self.broken.push(format!("{control} ({sort} {})", names.join(", ")));
        }
    }

    /// The same, for the `securityContext` of each container.
    fn each_context(&mut self, control: &str, breaks: impl Fn(&Value) -> bool) {
        let is_unknown = |context: &Value| context.as_str().is_some();
        self.each(control, "container", containers(self.spec), |container| {
            !is_unknown(&container["securityContext"]) && breaks(&container["securityContext"])
        });
    }

    /// The same, for a setting that the pod's own `securityContext` has too.
    fn any_context(&mut self, control: &str, breaks: impl Fn(&Value) -> bool) {
        if breaks(&self.spec["securityContext"]) {
            self.broken.push(format!("{control} (pod)"));
        }
        self.each_context(control, breaks);
    }

    /// Since 1.35, root in a pod with a user namespace of its own does not count as root.
    fn has_own_users(&self) -> bool {
        self.release >= 35 && self.spec["hostUsers"].as_bool() == Some(false)
    }

    fn baseline_of_pod(&mut self) {
        let (spec, minor) = (self.spec, self.minor);
        for field in ["hostNetwork", "hostPID", "hostIPC"].into_iter().filter(|field| is_true(&spec[field])) {
            self.broken.push(format!("host namespaces ({field}=true)"));
        }
        self.each("hostPath volumes", "volume", list(&spec["volumes"]).iter(), |volume| {
            !volume["hostPath"].is_null()
        });
        let safe =
            Vec::from_iter(SAFE_SYSCTLS.iter().filter(|(_, since)| *since <= minor).map(|(name, _)| *name));
        let sysctls = list(&spec["securityContext"]["sysctls"]).iter();
        self.each("forbidden sysctls", "sysctl", sysctls, |sysctl| is_other_than(&sysctl["name"], &safe));
        for (key, profile) in self.pod["metadata"]["annotations"].as_map().into_iter().flatten() {
            let is_local = profile.as_str().is_some_and(|profile| profile.starts_with("localhost/"));
            if key.starts_with("container.apparmor.security.beta.kubernetes.io/")
                && !is_local
                && is_other_than(profile, &["runtime/default"])
            {
                self.broken.push(format!("forbidden AppArmor profile (annotation \"{key}\")"));
            }
        }
    }

    fn baseline_of_containers(&mut self) {
        let (spec, minor) = (self.spec, self.minor);
        self.each_context("privileged", |context| is_true(&context["privileged"]));
        self.each_context("non-default capabilities", |context| {
            list(&context["capabilities"]["add"])
                .iter()
                .any(|added| is_other_than(added, &BASELINE_CAPABILITIES))
        });
        if !self.has_own_users() {
            self.each_context("procMount", |context| is_other_than(&context["procMount"], &["Default"]));
        }
        self.each("hostPort", "container", containers(spec), |container| {
            list(&container["ports"])
                .iter()
                .any(|port| port["hostPort"].as_i64().is_some_and(|port| port != 0))
        });
        self.each("probe or lifecycle host", "container", containers(spec), |container| {
            let probes = ["livenessProbe", "readinessProbe", "startupProbe"].map(|probe| &container[probe]);
            let mut handlers =
                probes.into_iter().chain(["postStart", "preStop"].map(|hook| &container["lifecycle"][hook]));
            minor >= 34
                && handlers.any(|handler| {
                    ["httpGet", "tcpSocket"].iter().any(|way| is_other_than(&handler[way]["host"], &[]))
                })
        });
        self.any_context("hostProcess", |context| is_true(&context["windowsOptions"]["hostProcess"]));
        let confined = ["RuntimeDefault", "Localhost"];
        self.any_context("forbidden AppArmor profile", |context| {
            is_other_than(&context["appArmorProfile"]["type"], &confined)
        });
        self.any_context("seccompProfile", |context| {
            minor >= 19 && is_other_than(&context["seccompProfile"]["type"], &confined)
        });
        let types = ["container_t", "container_init_t", "container_kvm_t", "container_engine_t"];
        self.any_context("seLinuxOptions", |context| {
            let options = &context["seLinuxOptions"];
            is_other_than(&options["type"], &types[..if minor >= 31 { 4 } else { 3 }])
                || is_other_than(&options["user"], &[])
                || is_other_than(&options["role"], &[])
        });
    }

    fn restricted(&mut self) {
        let (spec, minor) = (self.spec, self.minor);
        let of_pod = &spec["securityContext"];
        self.each("restricted volume types", "volume", list(&spec["volumes"]).iter(), |volume| {
            let mut fields = volume.as_map().into_iter().flatten();
            fields.any(|(field, source)| {
                !source.is_null()
                    && field != "hostPath"
                    && !RESTRICTED_VOLUME_FIELDS.contains(&field.as_str())
            })
        });
        // A container inherits these from the pod.
        let is_unset = |context: &Value, field| {
            context[field].is_null() && of_pod[field].is_null() && of_pod.as_str().is_none()
        };
        if self.has_own_users() {
            self.each_context("procMount", |context| is_other_than(&context["procMount"], &["Default"]));
        } else {
            self.any_context("runAsNonRoot=false", |context| {
                context["runAsNonRoot"].as_bool() == Some(false)
            });
            self.each_context("runAsNonRoot != true", |context| is_unset(context, "runAsNonRoot"));
            self.any_context("runAsUser=0", |context| {
                minor >= 23 && context["runAsUser"].as_i64() == Some(0)
            });
        }
        if minor >= 25 && spec["os"]["name"].as_str() == Some("windows") {
            return;
        }
        self.each_context("allowPrivilegeEscalation != false", |context| {
            minor >= 8 && matches!(context["allowPrivilegeEscalation"], Value::Null | Value::Bool(true))
        });
        self.each_context("seccompProfile must be RuntimeDefault or Localhost", |context| {
            minor >= 19 && is_unset(context, "seccompProfile")
        });
        self.each_context(
            "unrestricted capabilities: must drop ALL, and add only NET_BIND_SERVICE",
            |context| {
                let capabilities = &context["capabilities"];
                let is_restricted = list(&capabilities["drop"]).contains(&"ALL".into())
                    && !list(&capabilities["add"])
                        .iter()
                        .any(|added| is_other_than(added, &["NET_BIND_SERVICE"]));
                minor >= 22 && !is_restricted && !holds_placeholder(capabilities)
            },
        );
    }
}
