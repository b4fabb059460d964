//! The renders that front ends share: one through Helm, and one through Kustomize.

pub mod helm;
pub mod kustomize;
