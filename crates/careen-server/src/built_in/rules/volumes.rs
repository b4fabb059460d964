//! The volumes of a pod, and the sources that they share with PersistentVolumes.

use foldhash::HashSet;

use super::{Rules, containers, metadata, storage};
use crate::built_in::field::{Field, Unique};
use crate::built_in::syntax::Syntax;

pub(super) const RULES: Rules = &[
    ("core.v1.CSIPersistentVolumeSource", &[csi_volume]),
    ("core.v1.CSIVolumeSource", &[|csi| csi_driver_name(csi.get("driver"))]),
    ("core.v1.ConfigMapProjection", &[|source| _ = source.get("name").require()]),
    ("core.v1.ConfigMapVolumeSource", &[default_mode, |source| _ = source.get("name").require()]),
    ("core.v1.DownwardAPIVolumeFile", &[file, downward_file]),
    ("core.v1.DownwardAPIVolumeSource", &[default_mode]),
    ("core.v1.EmptyDirVolumeSource", &[empty_dir]),
    ("core.v1.EphemeralVolumeSource", &[ephemeral]),
    ("core.v1.FCVolumeSource", &[|disk| disk.exactly_one(&["targetWWNs", "wwids"], "disk")]),
    ("core.v1.HostPathVolumeSource", &[host_path]),
    ("core.v1.ISCSIPersistentVolumeSource", &[iscsi]),
    ("core.v1.ISCSIVolumeSource", &[iscsi]),
    ("core.v1.KeyToPath", &[file]),
    ("core.v1.LocalVolumeSource", &[host_path]),
    ("core.v1.NFSVolumeSource", &[nfs]),
    ("core.v1.ProjectedVolumeSource", &[default_mode, projected]),
    ("core.v1.SecretProjection", &[|source| _ = source.get("name").require()]),
    ("core.v1.SecretVolumeSource", &[default_mode, |source| _ = source.get("secretName").require()]),
    ("core.v1.ServiceAccountTokenProjection", &[token]),
    ("core.v1.Volume", &[volume]),
];

fn volume(volume: Field<'_>) {
    volume.get("name").require().must_be(Syntax::DnsLabel);
    let sources = volume.entries().filter(|(name, _)| *name != "name");
    for (_, source) in sources.skip(1) {
        source.invalid("may not specify more than 1 volume type");
    }
}

/// A device must be a claim.
pub(super) fn in_pod(spec: Field<'_>) {
    let is_claim = |volume: &Field<'_>| volume.set_among(&["persistentVolumeClaim", "ephemeral"]).count() > 0;
    let others = spec.get("volumes").items().filter(|volume| !is_claim(volume));
    let other_names: HashSet<&str> = others.map(|volume| volume.get("name").text()).collect();
    for container in super::pods::containers(spec) {
        container.get("volumeDevices").each(|device| {
            let name = device.get("name");
            if other_names.contains(name.text()) {
                name.invalid(
                    "can only use volume source type of PersistentVolumeClaim or Ephemeral for block mode",
                );
            }
        });
    }
}

fn mode(mode: Field<'_>) {
    if mode.raw().as_i64().is_some_and(|bits| !(0..=0o777).contains(&bits)) {
        mode.invalid("must be a number between 0 and 0777 (octal), both inclusive");
    }
}

fn default_mode(source: Field<'_>) {
    mode(source.get("defaultMode"));
}

fn file(file: Field<'_>) {
    mode(file.get("mode"));
    let path = file.get("path").must_be(Syntax::RelativePath);
    if path.text().starts_with("..") {
        path.invalid("must not start with '..'");
    }
}

fn downward_file(file: Field<'_>) {
    file.exactly_one(&["fieldRef", "resourceFieldRef"], "source");
    let allowed =
        ["metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels", "metadata.annotations"];
    containers::field_selector(file.get("fieldRef"), &allowed);
    if file.get("resourceFieldRef").is_present() {
        file.get("resourceFieldRef.containerName").require();
    }
}

fn projected(projected: Field<'_>) {
    let mut paths = Unique::default();
    projected.get("sources").each(|source| {
        let types = source.entries().filter(|(_, projection)| projection.is_present());
        if types.count() > 1 && source.release() >= 31 {
            source.invalid("may not specify more than 1 volume type per source");
        }
        for (_, projection) in source.entries() {
            projection.get("items").each(|item| paths.add(item.get("path")));
        }
    });
}

fn token(token: Field<'_>) {
    file(token);
    let expiration = token.get("expirationSeconds").at_most(1 << 32);
    if expiration.number() < Some(10 * 60) {
        expiration.invalid("may not specify a duration less than 10 minutes");
    }
}

fn empty_dir(source: Field<'_>) {
    if source.get("sizeLimit").quantity().is_some_and(|size| size.is_negative()) {
        source.get("sizeLimit").invalid("must be a valid resource quantity, and not negative");
    }
}

fn ephemeral(source: Field<'_>) {
    let template = source.get("volumeClaimTemplate").require();
    if template.is_present() {
        metadata::of_bare_template(template.get("metadata"));
        storage::claim_spec(template.get("spec"));
    }
}

fn host_path(source: Field<'_>) {
    source.get("path").must_be(Syntax::PathWithoutBacksteps);
}

fn nfs(source: Field<'_>) {
    let path = source.get("path").require();
    if !path.text().starts_with('/') {
        path.invalid("must be an absolute path");
    }
}

fn iscsi(source: Field<'_>) {
    source.get("lun").between(0..=255);
    for name in source.set_among(&["iqn", "initiatorName"]) {
        if !["iqn", "eui", "naa"].iter().any(|start| name.text().starts_with(start)) {
            name.invalid("must be valid format starting with iqn, eui, or naa");
        }
    }
    if source.set_among(&["chapAuthDiscovery", "chapAuthSession"]).count() > 0 {
        source.get("secretRef").require();
    }
}

pub(super) fn csi_driver_name(name: Field<'_>) {
    name.require().check_text(&name.text().to_lowercase(), Syntax::DnsSubdomain);
    if name.text().len() > 63 {
        name.invalid("may not be more than 63 bytes");
    }
}

fn csi_volume(csi: Field<'_>) {
    csi.get("driver").check(csi_driver_name);
    let references = &[
        "controllerPublishSecretRef",
        "controllerExpandSecretRef",
        "nodePublishSecretRef",
        "nodeExpandSecretRef",
    ];
    for reference in csi.set_among(references) {
        reference.get("name").require().must_be(Syntax::DnsSubdomain);
        reference.get("namespace").require().must_be(Syntax::DnsLabel);
    }
}
