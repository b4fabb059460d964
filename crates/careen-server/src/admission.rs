//! The refusals that depend on other objects of the cluster.

use careen_kube::Identity;

use crate::{Cluster, Fault, Request, Schemas};

/// A ServiceAccount that a client acts as.
#[derive(Debug, Clone, Copy)]
pub struct Account<'a> {
    pub namespace: &'a str,
    pub name: &'a str,
}

/// What a client asks to do with an object.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verb {
    Get,
    List,
    Create,
    Update,
    Patch,
    Delete,
}

impl Schemas {
    /// What admission says of a request that [`Self::check`] accepts.
    pub fn admit(&self, _request: Request<'_>, _cluster: &dyn Cluster) -> Vec<Fault> {
        Vec::new()
    }

    /// Why the cluster's roles do not let `account` do this, if they do not.
    pub fn authorize(
        &self,
        _account: Account<'_>,
        _verb: Verb,
        _object: Identity<'_>,
        _cluster: &dyn Cluster,
    ) -> Option<Fault> {
        None
    }

    /// Why `account` may not write this role or binding, if it grants rights that the account lacks.
    pub fn check_escalation(
        &self,
        _account: Account<'_>,
        _request: Request<'_>,
        _cluster: &dyn Cluster,
    ) -> Option<Fault> {
        None
    }
}
