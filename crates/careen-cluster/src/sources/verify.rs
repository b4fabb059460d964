//! Checks the signatures of sources. A signature never changes content, so no render waits for one.

use std::sync::Arc;

use careen_files::source::{Request, Signature};

use crate::Renderer;

/// The signature that a source asks for.
#[derive(Debug, Clone)]
pub enum Verification {
    /// One that careen can check.
    Signed {
        /// The artifact.
        request: Arc<Request>,
        /// The public keys, of which one must have signed it.
        keys: Vec<String>,
    },
    /// One that careen cannot check, for this reason.
    Unchecked(String),
}

impl Renderer {
    /// Checks a signature, which may ask the artifact's registry.
    pub fn verify(&self, verification: &Verification) -> Signature {
        match verification {
            Verification::Signed { request, keys } => self.fetches.verify(request, keys),
            Verification::Unchecked(reason) => Signature::Unchecked(reason.clone()),
        }
    }
}
