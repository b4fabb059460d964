//! One module for each kind that renders objects. Each follows a producer's references to make its job, and
//! renders that job.

pub(crate) mod artifact_generator;
pub(crate) mod instance;
pub(crate) mod kustomization;
pub(crate) mod release;
pub(crate) mod resource_set;

use careen_cluster::front_end::AnyJob;
use careen_cluster::{PlanError, Resource};

use crate::Kind;
use crate::planner::Planner;

/// The job of `producer`.
pub(crate) fn plan(producer: &Resource, planner: &mut Planner<'_>) -> Result<AnyJob, PlanError> {
    Ok(match producer.key.kind {
        Kind::Kustomization => AnyJob::new(kustomization::Job::plan(producer, planner)?),
        Kind::HelmRelease => AnyJob::new(release::plan(producer, planner)?),
        Kind::FluxInstance => AnyJob::new(instance::Job::plan(producer)?),
        Kind::ResourceSet => AnyJob::new(resource_set::Job::plan(producer, planner)?),
        Kind::ArtifactGenerator => AnyJob::new(artifact_generator::Job::plan(producer, planner)?),
        _ => return Err(PlanError::NotAProducer(producer.key.clone())),
    })
}
