//! The security contexts of pods and containers.

use super::Rules;
use crate::built_in::field::{Field, Unique};
use crate::built_in::syntax::Syntax;

pub(super) const RULES: Rules = &[
    ("core.v1.AppArmorProfile", &[|profile| local_profile(profile, "AppArmor")]),
    ("core.v1.PodSecurityContext", &[ids, pod_context]),
    ("core.v1.SeccompProfile", &[seccomp_profile]),
    ("core.v1.SecurityContext", &[ids, escalation]),
    ("core.v1.WindowsSecurityContextOptions", &[windows_options]),
];

fn ids(context: Field<'_>) {
    let id = |id: Field<'_>| _ = id.between(0..=i32::MAX.into());
    for name in ["runAsUser", "runAsGroup", "fsGroup"] {
        id(context.key(name));
    }
    context.get("supplementalGroups").each(id);
}

fn escalation(context: Field<'_>) {
    if !context.get("allowPrivilegeEscalation").is_false() {
        return;
    }
    if context.get("privileged").is_true() {
        context.invalid("cannot set `allowPrivilegeEscalation` to false and `privileged` to true");
    } else if context.get("capabilities.add").has("CAP_SYS_ADMIN") {
        context
            .invalid("cannot set `allowPrivilegeEscalation` to false and `capabilities.Add` CAP_SYS_ADMIN");
    }
}

fn pod_context(context: Field<'_>) {
    context.get("seLinuxChangePolicy").one_of(&["Recursive", "MountOption"]);
    let mut names = Unique::default();
    context.get("sysctls").each(|sysctl| {
        let name = sysctl.get("name").require();
        names.add(name);
        let as_domain = name.text().replace('/', ".").replace('_', "-");
        if !Syntax::DnsSubdomain.allows(&as_domain) {
            name.invalid(format!(
                "`{}` must be the name of a kernel parameter, such as `net.ipv4.ip_forward`",
                name.text()
            ));
        }
    });
}

/// Parameters of the host's own namespaces cannot be set from a pod.
pub(super) fn sysctls_of_shared_namespaces(pod_spec: Field<'_>) {
    pod_spec.get("securityContext.sysctls").each(|sysctl| {
        let name = sysctl.get("name");
        let dotted = name.text().replace('/', ".");
        let is_ipc = ["kernel.shm", "kernel.msg", "kernel.sem", "fs.mqueue."]
            .iter()
            .any(|start| dotted.starts_with(start));
        if dotted.starts_with("net.") && pod_spec.get("hostNetwork").is_true() {
            name.invalid("may not be specified when 'hostNetwork' is true");
        } else if is_ipc && pod_spec.get("hostIPC").is_true() {
            name.invalid("may not be specified when 'hostIPC' is true");
        }
    });
}

fn windows_options(options: Field<'_>) {
    options.get("gmsaCredentialSpecName").must_be(Syntax::DnsSubdomain);
    for text in ["gmsaCredentialSpec", "runAsUserName"].map(|name| options.key(name)) {
        if text.is_present() && !text.is_set() {
            text.invalid("cannot be an empty string");
        }
    }
}

fn seccomp_profile(profile: Field<'_>) {
    profile.get("localhostProfile").must_be(Syntax::RelativePath);
    local_profile(profile, "seccomp");
}

fn local_profile(profile: Field<'_>, what: &str) {
    let path = profile.get("localhostProfile");
    if !profile.get("type").is("Localhost") {
        path.forbid(&format!("can only be set when {what} type is Localhost"));
    } else if !path.is_present() || (what == "AppArmor" && !path.is_set()) {
        path.missing(format!("must be set when {what} type is Localhost"));
    }
}
