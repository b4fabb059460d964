//! Checks the signatures of sources. A signature never changes content, so no render waits for one.

use std::sync::Arc;

use careen_files::source::{Request, Signature};

use crate::Renderer;

/// An artifact with the public keys of which one must have signed it, or why it cannot be checked.
#[derive(Debug, Clone)]
pub struct Verification(pub Result<(Arc<Request>, Vec<String>), String>);

impl Renderer {
    pub fn verify(&self, verification: &Verification) -> Signature {
        match &verification.0 {
            Ok((request, keys)) => self.fetches.verify(request, keys),
            Err(reason) => Signature::Unchecked(reason.clone()),
        }
    }
}
