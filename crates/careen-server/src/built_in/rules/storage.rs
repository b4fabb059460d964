//! Claims, PersistentVolumes, their classes and their drivers. A claim that is updated is taken to be bound.

use careen_yaml::json;

use super::{Rules, volumes};
use crate::built_in::field::{Field, Unique};
use crate::built_in::syntax::Syntax;
use crate::{Apply, Code, Quantity};

const CLASS_ANNOTATION: &str = "volume.beta.kubernetes.io/storage-class";
/// The fields of a PersistentVolume that are not its source.
const NOT_SOURCES: &[&str] = &[
    "accessModes",
    "capacity",
    "claimRef",
    "mountOptions",
    "nodeAffinity",
    "persistentVolumeReclaimPolicy",
    "storageClassName",
    "volumeAttributesClassName",
    "volumeMode",
];

pub(super) const RULES: Rules = &[
    ("core.v1.PersistentVolumeClaim", &[claim]),
    ("core.v1.PersistentVolumeSpec", &[volume, volume_source, volume_update]),
    ("core.v1.TopologySelectorTerm", &[topology]),
    ("storage.v1.CSIDriver", &[csi_driver]),
    ("storage.v1.StorageClass", &[storage_class]),
    ("storage.v1.VolumeAttachment", &[|attachment| attachment.get("spec").immutable()]),
    ("storage.v1.VolumeAttributesClass", &[attributes_class]),
];

fn claim(claim: Field<'_>) {
    // A StatefulSet has its own rule for its templates.
    if claim.object().get("kind").is("PersistentVolumeClaim") {
        claim_spec(claim.get("spec"));
        if claim.is_update() {
            claim_update(claim);
        }
    }
}

pub(super) fn claim_spec(spec: Field<'_>) {
    spec.get("accessModes").check(access_modes);
    spec.get("resources.requests.storage").check(size);
    spec.check(class_names);
    for name in ["dataSource", "dataSourceRef"] {
        spec.key(name).check(|source| {
            let group = source.get("apiGroup");
            if group.is_set() {
                group.must_be(Syntax::DnsSubdomain);
            } else if source.is_present() && !source.get("kind").is("PersistentVolumeClaim") {
                source
                    .get("kind")
                    .invalid("must be 'PersistentVolumeClaim' when referencing the default apiGroup");
            }
        });
    }
    spec.check(|spec| {
        let (source, reference) = (spec.get("dataSource"), spec.get("dataSourceRef"));
        if source.is_present() && reference.is_present() && source.differs_from(reference) {
            source.invalid("must match dataSourceRef");
        }
    });
}

fn access_modes(modes: Field<'_>) {
    modes.require_because("at least 1 access mode is required");
    if modes.has("ReadWriteOncePod") && modes.items().any(|mode| !mode.is("ReadWriteOncePod")) {
        modes.invalid("may not use ReadWriteOncePod with other access modes");
    }
}

fn size(size: Field<'_>) {
    if size.require().quantity().is_some_and(|amount| amount <= Quantity::default()) {
        size.invalid("must be greater than zero");
    }
}

fn class_names(spec: Field<'_>) {
    for name in spec.set_among(&["storageClassName", "volumeAttributesClassName"]) {
        name.must_be(Syntax::DnsSubdomain);
    }
}

fn claim_update(claim: Field<'_>) {
    let message = "spec is immutable after creation except resources.requests and volumeAttributesClassName for bound claims";
    let spec = claim.get("spec");
    claim.get("metadata.annotations").key(CLASS_ANNOTATION).check(|class| {
        if class.is_present() || class.before().differs_from(spec.get("storageClassName")) {
            class.immutable();
        }
    });
    if claim.apply() == Apply::Replace && !spec.get("volumeName").is_present() {
        let message = format!("{message}, and replacing the claim would unbind it from its volume");
        spec.get("volumeName").fault(Code::Immutable, message);
    }
    for (name, field) in spec.changed_entries() {
        field.check(|field| match name {
            // The cluster fills these in, perhaps with just this.
            "volumeName" | "storageClassName" if !field.before().is_present() => {}
            "volumeAttributesClassName" => {}
            "resources" => {
                field.get("limits").immutable_because(message);
                for (name, request) in field.get("requests").changed_entries() {
                    if name != "storage" {
                        request.immutable_because(message);
                    } else if request.quantity() < request.before().quantity() {
                        let bound = if claim.release() >= 32 { "status.capacity" } else { "previous value" };
                        request.fault(
                            Code::Immutable,
                            format!("field can not be less than {bound} ({})", request.before().text()),
                        );
                    }
                }
            }
            _ => field.immutable_because(message),
        });
    }
}

fn volume(spec: Field<'_>) {
    spec.get("accessModes").check(access_modes);
    spec.get("capacity.storage").check(size);
    spec.check(class_names);
    for (_, other) in spec.get("capacity").entries().filter(|(name, _)| *name != "storage") {
        other.invalid("is an unsupported value: the only capacity is `storage`");
    }
    if spec.get("nodeAffinity").is_present() {
        spec.get("nodeAffinity.required").require_because("must specify required node constraints");
    } else if spec.get("local").is_present() {
        spec.get("nodeAffinity").missing("Local volume requires node affinity");
    }
    if spec.get("persistentVolumeReclaimPolicy").is("Recycle") && spec.get("hostPath.path").is("/") {
        spec.get("persistentVolumeReclaimPolicy").invalid("may not be 'recycle' for a hostPath mount of '/'");
    }
}

fn volume_source(spec: Field<'_>) {
    let mut sources = spec.entries().filter(|(name, _)| !NOT_SOURCES.contains(name));
    if sources.next().is_none() {
        spec.missing("must specify a volume type");
    }
    for (_, source) in sources {
        source.invalid("may not specify more than 1 volume type");
    }
}

fn volume_update(spec: Field<'_>) {
    let message = "spec.persistentvolumesource is immutable after creation";
    for (name, field) in spec.changed_entries() {
        let is_kept = field.before().is_present() && field.is_present();
        match name {
            "volumeMode" => field.immutable(),
            "nodeAffinity" if field.before().is_present() => field.immutable(),
            _ if NOT_SOURCES.contains(&name) => {}
            "csi" if is_kept => {
                for (name, field) in field.changed_entries() {
                    if name != "controllerExpandSecretRef" || field.before().is_present() {
                        field.immutable_because(message);
                    }
                }
            }
            _ => field.immutable_because(message),
        }
    }
}

fn storage_class(class: Field<'_>) {
    for name in ["parameters", "provisioner", "reclaimPolicy"] {
        class.key(name).immutable_because(&format!("updates to {name} are forbidden"));
    }
    class.get("volumeBindingMode").immutable();
    let mut terms = Unique::default();
    class
        .get("allowedTopologies")
        .each(|term| terms.add_as(term, json::to_string(term.raw(), json::Format::COMPACT)));
    class.get("reclaimPolicy").one_of(&["Delete", "Retain"]);
    let provisioner = class.get("provisioner").require();
    provisioner.check_text(&provisioner.text().to_lowercase(), Syntax::QualifiedName);
}

fn topology(term: Field<'_>) {
    let mut keys = Unique::default();
    term.get("matchLabelExpressions").require().each(|expression| {
        keys.add(expression.get("key").must_be(Syntax::LabelKey));
        let mut values = Unique::default();
        expression.get("values").each(|value| values.add(value));
    });
}

fn attributes_class(class: Field<'_>) {
    class.get("parameters").require().immutable_because("updates to parameters are forbidden");
    class.get("driverName").immutable_because("updates to driverName are forbidden");
    volumes::csi_driver_name(class.get("driverName"));
}

fn csi_driver(driver: Field<'_>) {
    driver.get("metadata.name").check(volumes::csi_driver_name);
    let spec = driver.get("spec");
    spec.get("attachRequired").immutable();
    spec.get("volumeLifecycleModes").immutable();
    spec.get("volumeLifecycleModes").each(|mode| _ = mode.one_of(&["Persistent", "Ephemeral"]));
    spec.get("fsGroupPolicy").one_of(&["ReadWriteOnceWithFSType", "File", "None"]);
    let mut audiences = Unique::default();
    spec.get("tokenRequests").each(|request| {
        request.get("expirationSeconds").between(10 * 60..=1 << 32);
        audiences.add_as(request.get("audience"), request.get("audience").text());
    });
}
