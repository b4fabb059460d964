//! The build environment: the `ARGOCD_APP_` variables that some fields of a source may use.

use careen_cluster::Cause;
use careen_cluster::sources::{Opener, Origin};
use careen_yaml::{Value, json};

use super::source::{OpenedSource, Place, PlannedSource};

/// The commit, chart version or digest of a source with this `spec`, or nothing if it has no use for that.
///
/// Finding the working tree's revision is slow, and a render that has used it differs with every commit.
pub(super) fn revision_for(
    spec: &Value,
    source: &PlannedSource,
    sources: &mut Opener<'_>,
) -> Result<String, Cause> {
    let helm = &spec["helm"];
    let fields = [
        &helm["valueFiles"],
        &helm["parameters"],
        &helm["fileParameters"],
        &spec["kustomize"],
        &spec["directory"],
    ];
    let uses_it = |field: &&Value| {
        !field.is_null() && json::to_string(field, json::Format::COMPACT).contains("ARGOCD_APP_REVISION")
    };
    if !fields.iter().any(uses_it) {
        return Ok(String::new());
    }
    let asked_for = source.written.text("targetRevision").to_owned();
    Ok(match &source.place {
        Place::Chart(tree) | Place::Artifact(tree) if matches!(tree.origin, Origin::Local(_)) => asked_for,
        Place::Chart(tree) => sources.revision(tree)?.name.unwrap_or(asked_for),
        Place::Artifact(tree) => format!("sha256:{}", sources.revision(tree)?.digest.unwrap_or_default()),
        Place::Git(tree) => sources.revision(tree)?.digest.unwrap_or_default(),
    })
}

impl OpenedSource<'_> {
    /// `text` with `$NAME` and `${NAME}` replaced. An unknown name is empty, and `$$` is `$`.
    pub(super) fn substituted(&self, text: &str) -> String {
        let mut result = String::with_capacity(text.len());
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('$') {
            result.push_str(before);
            let (name, length) = name_at(after);
            if length == 0 {
                result.push('$');
            } else {
                result.push_str(self.variable(name));
            }
            rest = &after[length..];
        }
        result + rest
    }

    fn variable(&self, name: &str) -> &str {
        let written = &self.planned.written;
        let short = |length: usize| self.revision.get(..length).unwrap_or(&self.revision);
        match name {
            "$" => "$",
            "ARGOCD_APP_NAME" => &self.job.instance,
            "ARGOCD_APP_NAMESPACE" => &self.job.namespace,
            "ARGOCD_APP_PROJECT_NAME" if self.job.version.is_at_least(3, 0) => &self.job.project.name,
            "ARGOCD_APP_REVISION" => &self.revision,
            "ARGOCD_APP_REVISION_SHORT" => short(7),
            "ARGOCD_APP_REVISION_SHORT_8" => short(8),
            "ARGOCD_APP_SOURCE_REPO_URL" => written.text("repoURL"),
            "ARGOCD_APP_SOURCE_PATH" => written.text("path"),
            "ARGOCD_APP_SOURCE_TARGET_REVISION" => written.text("targetRevision"),
            _ => "",
        }
    }
}

/// The name of the variable that `text` starts with, and how many bytes it takes. A dollar sign before none stays.
fn name_at(text: &str) -> (&str, usize) {
    if let Some(inside) = text.strip_prefix('{') {
        // A brace that is never closed is dropped with its dollar sign.
        return inside.find('}').map_or(("", 1), |end| (&inside[..end], end + 2));
    }
    if text.starts_with(|first: char| first.is_ascii_digit() || "*#$@!?-".contains(first)) {
        return (&text[..1], 1);
    }
    let length = text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    (&text[..length], length)
}
