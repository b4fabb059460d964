//! Flux's sources as an inventory lists them.

use careen_cluster::{Resource, Resources, SourceSummary};
use careen_files::without_credentials;
use careen_yaml::Value;

use crate::Kind;
use crate::kind::Reference;

/// The fields of `spec.ref`, from the one that wins down.
const REVISIONS: [&str; 6] = ["commit", "digest", "name", "semver", "tag", "branch"];

/// The source that `resource` is, or those that it refers to.
pub(crate) fn summaries(resource: &Resource, resources: &dyn Resources) -> Vec<SourceSummary> {
    let spec = &resource.value["spec"];
    let references = match resource.key.kind {
        Kind::Kustomization => vec![&spec["sourceRef"]],
        Kind::HelmRelease => vec![&spec["chartRef"], &spec["chart"]["spec"]["sourceRef"]],
        Kind::ArtifactGenerator => spec["sources"].as_list().unwrap_or_default().iter().collect(),
        _ => return Vec::from_iter(summary(resource)),
    };
    let follow = |owner: &Resource, reference: &Value| {
        let reference: Reference = careen_yaml::from_value(reference).ok()?;
        resources.get(&reference.seen_from(&owner.key))
    };
    let mut summaries = Vec::new();
    for mut source in references.into_iter().filter_map(|reference| follow(resource, reference)) {
        if source.key.kind == Kind::HelmChart
            && let Some(behind) = follow(&source, &source.value["spec"]["sourceRef"])
        {
            source = behind;
        }
        summaries.extend(summary(&source));
    }
    summaries
}

fn summary(source: &Resource) -> Option<SourceSummary> {
    let spec = &source.value["spec"];
    let text = |field: &str| spec[field].as_str().unwrap_or_default();
    let mut url = text("url").to_owned();
    let protocol = match source.key.kind {
        Kind::GitRepository => "git",
        Kind::OCIRepository => "oci",
        Kind::HelmRepository if text("type") == "oci" => "oci",
        Kind::HelmRepository => "helm",
        Kind::ExternalArtifact => "artifact",
        Kind::Bucket => {
            url = format!("s3://{}/{}", text("endpoint"), text("bucketName"));
            "bucket"
        }
        _ => return None,
    };
    let revision =
        REVISIONS.iter().filter_map(|field| spec["ref"][*field].as_str()).find(|text| !text.is_empty());
    Some(SourceSummary {
        object: Some(source.key.clone()),
        protocol,
        url: without_credentials(&url),
        revision: revision.unwrap_or_default().to_owned(),
    })
}
