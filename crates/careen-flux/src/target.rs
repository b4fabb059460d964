//! Whether a patch's kind of `target` selects an object.

use careen_kustomize::{Error, Manifests};
use careen_yaml::{Map, Value};

/// Lets kustomize try `target` on the identity, labels and annotations of `object`.
pub(crate) fn selects(target: &Value, object: &Value) -> Result<bool, Error> {
    let outline =
        Map::from_iter(["apiVersion", "kind", "metadata"].map(|field| (field, object[field].clone())));
    let mark = Value::from("- {op: add, path: /selected, value: true}");
    let patch = Value::from(Map::from_iter([("target", target.clone()), ("patch", mark)]));

    let mut manifests = Manifests::new();
    manifests.add("target", &careen_yaml::to_yaml(&outline.into()))?;
    manifests.transform(&Map::from_iter([("patches", vec![patch])]).into())?;
    Ok(manifests.finish()?.objects.iter().any(|object| !object.value["selected"].is_null()))
}
