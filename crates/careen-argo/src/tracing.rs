//! What `explain` must know to follow a field through an Application or a set.

use careen_cluster::Key;
use careen_cluster::front_end::{ReleasePart, Tracing};
use careen_values::{Path, Step};
use careen_yaml::Value;

use crate::spec::items_of;
use crate::{Argo, kind};

/// The fields of an Application that say where to fetch from or to sync to.
const ADDRESSES: [&str; 6] = ["repoURL", "targetRevision", "chart", "server", "valueFiles", "components"];

impl Tracing for Argo {
    fn may_reach_output(&self, input: &Key, path: &Path) -> bool {
        let text = path.to_string();
        if input.kind == kind::APPLICATION_SET {
            // A set's own render fetches nothing new when it is run again.
            return text.starts_with(".spec");
        }
        let is_address =
            path.0.iter().any(|step| matches!(step, Step::Key(key) if ADDRESSES.contains(&key.as_str())));
        input.kind == kind::APPLICATION
            && (text.starts_with(".spec") || text == ".metadata.name")
            && !is_address
    }

    /// The chart sees the namespace too, and is followed where it has printed that itself.
    fn acts_after_helm(&self, path: &Path, is_changed: bool) -> bool {
        is_changed && *path == Path::dotted("spec.destination.namespace")
    }

    fn origin_of_release(&self, release: &Value, part: ReleasePart, text: &str) -> Option<Path> {
        let (in_source, default) = match part {
            ReleasePart::Name => ("releaseName", "metadata.name"),
            ReleasePart::Namespace => ("namespace", "spec.destination.namespace"),
        };
        let mut fields = Vec::new();
        for position in 0..items_of(&release["spec"]["sources"]).len() {
            fields.push(
                Path::dotted("spec.sources").join(&[Step::Index(position)]).child("helm").child(in_source),
            );
        }
        fields.push(Path::dotted("spec.source.helm").child(in_source));
        fields.push(Path::dotted(default));
        let release = release.as_map()?;
        fields.into_iter().find(|field| field.get(release).is_some_and(|value| value.as_str() == Some(text)))
    }

    fn template_field(&self, producer: &Key, path: &Path) -> Option<Path> {
        (producer.kind == kind::APPLICATION_SET).then(|| Path::dotted("spec.template").join(&path.0))
    }

    fn tool_name(&self) -> &'static str {
        "Argo CD"
    }
}
