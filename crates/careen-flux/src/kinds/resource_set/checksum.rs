//! `checksumFrom`: an annotation that changes with the data of some ConfigMaps and Secrets, and so restarts pods.

use careen_cluster::objects::Data;
use careen_cluster::{Key, PlanError, sops};
use careen_yaml::Value;

use crate::Kind;
use crate::planner::Planner;

const CHECKSUM_FROM: &str = "fluxcd.controlplane.io/checksumFrom";
const CHECKSUM: &str = "fluxcd.controlplane.io/checksum";

/// Writes a checksum beside each `checksumFrom` in `value`, at any depth, as in a pod template.
pub(super) fn add_all(value: &mut Value, set: &Key, planner: &mut Planner<'_>) -> Result<(), PlanError> {
    if let Some(references) = value["metadata"]["annotations"][CHECKSUM_FROM].as_str() {
        let checksum = checksum_of(references, set, planner)?;
        let annotations = value.make_map().slot("metadata").make_map().slot("annotations");
        annotations.make_map().insert(CHECKSUM, checksum);
    }
    match value {
        Value::Map(fields) => fields.iter_mut().try_for_each(|(_, field)| add_all(field, set, planner)),
        Value::List(items) => items.make_mut().iter_mut().try_for_each(|item| add_all(item, set, planner)),
        _ => Ok(()),
    }
}

/// A digest that changes when the data does. Its digits are not the operator's, which has the real values.
fn checksum_of(references: &str, set: &Key, planner: &mut Planner<'_>) -> Result<String, PlanError> {
    let mut parts = Vec::new();
    for reference in references.split(',').map(str::trim).filter(|reference| !reference.is_empty()) {
        let key = match Vec::from_iter(reference.split('/'))[..] {
            ["ConfigMap", namespace, name] => Key::new(Kind::ConfigMap, namespace, name),
            ["Secret", namespace, name] => Key::new(Kind::Secret, namespace, name),
            _ => {
                let forms = "ConfigMap/namespace/name or Secret/namespace/name";
                return Err(PlanError::Invalid(format!("{CHECKSUM_FROM}: `{reference}` must be {forms}")));
            }
        };
        parts.push(reference.to_owned());
        // No change to the repository can alter the data of one that only the cluster has.
        let Ok(found) = planner.require(&key.in_cluster(&set.cluster)) else { continue };
        if let Data::Known(data) = &found.data {
            for (name, value) in data {
                let text = found.seals.get(name).or(value.as_str()).unwrap_or_default();
                parts.extend([name.to_string(), text.to_owned()]);
            }
        }
    }
    Ok(format!("sha256:{}", sops::seal_of(parts.iter().map(String::as_str)).unwrap_or_default()))
}
