//! One module for each kind that renders objects.
//!
//! Each has two steps. *Planning* follows references and gives a [`Job`]: plain data that holds
//! every object the render depends on. *Rendering* reads nothing else but the files that it records
//! and the served APIs that it asks about. So equal jobs with equal answers give equal output.

pub(crate) mod artifact_generator;
pub(crate) mod instance;
pub(crate) mod kustomization;
pub(crate) mod release;
pub(crate) mod resource_set;

use std::collections::BTreeSet;
use std::sync::Arc;

use careen_files::Contents;
use careen_files::source::Request;
use careen_helm::{ApiQuestions, Lookup};
use careen_yaml::Text;

use crate::error::contained;
use crate::plan::Planner;
use crate::source::Opener;
use crate::{Cause, Kind, Output, Resource, Unmet};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Job {
    Kustomization(Box<kustomization::Job>),
    Release(Box<release::Job>),
    Instance(Box<instance::Job>),
    ResourceSet(Box<resource_set::Job>),
    ArtifactGenerator(Box<artifact_generator::Job>),
}

/// One render's way to the outside, and its notes on what it used.
pub(crate) struct Render<'a> {
    pub sources: Opener<'a>,
    pub served: Arc<[Text]>,
    pub api_questions: ApiQuestions,
    /// What a chart looked up.
    pub lookups: BTreeSet<Lookup>,
    /// The failure that this render is, if substitution is strict.
    pub if_strict: Option<Cause>,
    pub lacked_values: bool,
    /// These three are for a replay: see [`Alteration`](crate::Alteration).
    pub observed: bool,
    pub is_altered: bool,
    pub edits: Vec<(String, Contents)>,
}

impl<'a> Render<'a> {
    pub(crate) fn new(sources: Opener<'a>, served: Arc<[Text]>) -> Self {
        Self {
            sources,
            served,
            api_questions: ApiQuestions::default(),
            lookups: BTreeSet::new(),
            if_strict: None,
            lacked_values: false,
            observed: false,
            is_altered: false,
            edits: Vec::new(),
        }
    }
}

impl Job {
    pub(crate) fn plan(producer: &Resource, planner: &mut Planner<'_>) -> Result<Self, Unmet> {
        contained(|| Self::plan_by_kind(producer, planner), |bug| Unmet::Unknowable(bug.to_string()))
    }

    fn plan_by_kind(producer: &Resource, planner: &mut Planner<'_>) -> Result<Self, Unmet> {
        Ok(match producer.key.kind {
            Kind::Kustomization => Self::Kustomization(kustomization::Job::plan(producer, planner)?.into()),
            Kind::HelmRelease => Self::Release(release::Job::plan(producer, planner)?.into()),
            Kind::FluxInstance => Self::Instance(instance::Job::plan(producer)?.into()),
            Kind::ResourceSet => Self::ResourceSet(resource_set::Job::plan(producer, planner)?.into()),
            Kind::ArtifactGenerator => {
                Self::ArtifactGenerator(artifact_generator::Job::plan(producer, planner)?.into())
            }
            _ => return Err(Unmet::Invalid(format!("{} renders no objects", producer.key))),
        })
    }

    /// What must be fetched before the render can start.
    pub(crate) fn requests(&self) -> Vec<&Arc<Request>> {
        match self {
            Self::Kustomization(job) => job.tree.requests(),
            Self::Release(job) => job.chart.tree().requests(),
            Self::ArtifactGenerator(job) => job.requests(),
            Self::Instance(_) | Self::ResourceSet(_) => Vec::new(),
        }
    }

    pub(crate) fn render(&self, render: &mut Render<'_>) -> Result<Output, Cause> {
        match self {
            Self::Kustomization(job) => job.render(render),
            Self::Release(job) => job.render(render),
            Self::Instance(job) => job.render(),
            Self::ResourceSet(job) => Ok(job.render(&mut render.sources.warnings)),
            Self::ArtifactGenerator(job) => job.render(render),
        }
    }
}
