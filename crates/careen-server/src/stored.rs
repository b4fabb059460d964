//! What the server keeps of an object that it accepts.

use careen_yaml::Value;

use crate::built_in::{self, BuiltIn};
use crate::{Request, Schemas};

impl Schemas {
    /// The object after the request: with defaults and canonical quantities, and without unknown fields
    /// or `status`. Two requests change nothing between them exactly if this gives equal values.
    pub fn stored(&self, request: Request<'_>) -> Value {
        let mut stored = match BuiltIn::of(request.object, self.release) {
            Some(built_in) => built_in.stored(request),
            None => {
                let [version, kind] =
                    ["apiVersion", "kind"].map(|field| request.object[field].as_str().unwrap_or_default());
                let is_namespaced = self.is_namespaced(version, kind) != Some(false);
                built_in::with_stored_metadata(
                    self.stored_custom(request),
                    is_namespaced,
                    request.apply,
                    self.release,
                )
            }
        };
        if careen_kube::is_crd(&stored) {
            crate::custom::definition::fill_in(&mut stored);
        }
        stored
    }
}
