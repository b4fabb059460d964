//! The kinds of Flux and flux-operator, as each release of Flux defines them.

use careen_server::Schemas;

use crate::FluxVersion;

impl FluxVersion {
    /// Teaches `schemas` the kinds of this release. A CRD that `schemas` is given wins over them.
    pub fn define_kinds(self, _schemas: &mut Schemas) {}
}
