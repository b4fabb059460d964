//! A source that `kustomize build` renders, after `kustomize edit` has written the spec into the folder's own file.

use std::collections::BTreeMap;

use careen_cluster::front_end::Render;
use careen_cluster::steps::kustomize::{Built, HelmCharts, Kustomize};
use careen_cluster::{Cause, Output};
use careen_go::path;
use careen_kustomize::{LoadRestriction, read_kustomization};
use careen_yaml::{Map, Text, Value};

use super::helm::kube_version_of;
use super::source::OpenedSource;
use crate::spec::{KustomizeSpec, items_of, text_at};

pub(super) fn render(
    source: &OpenedSource<'_>,
    spec: &KustomizeSpec,
    render: &mut Render<'_>,
) -> Result<Output, Cause> {
    let settings = &source.job.settings;
    if !spec.version.is_empty() && !settings.kustomize_versions.contains(&spec.version) {
        render.if_strict = Some(
            source.refusal(format_args!(".kustomize.version: argocd-cm does not list {}", spec.version)),
        );
    }
    let edited = edited_kustomization(source, spec)?;
    let charts = HelmCharts {
        producer: &source.job.key,
        files: &source.files,
        helm_version: &source.job.helm_version,
        kube_version: kube_version_of(source, &spec.kube_version)?,
        api_versions: &spec.api_versions,
        draws_anew: source.job.draws_anew,
    };
    let with_every_option = Kustomize {
        tree: source.planned.place.tree(),
        files: &*source.files,
        folder: &source.folder,
        kustomization: edited.as_ref(),
        load_restriction: LoadRestriction::None,
        allows_remote_bases: true,
        helm: Some(&charts),
    };
    if source.is_plugin {
        return with_every_option.build(render).map(output_of);
    }
    let as_configured = Kustomize {
        load_restriction: settings.load_restriction,
        helm: if settings.enables_helm_in_kustomize { Some(&charts) } else { None },
        ..with_every_option
    };
    let refusal = match as_configured.build(render) {
        Ok(built) => return Ok(output_of(built)),
        Err(refusal) => refusal,
    };
    // This may be the Application that renders the settings which it needs.
    let has_every_option =
        settings.enables_helm_in_kustomize && settings.load_restriction == LoadRestriction::None;
    if has_every_option {
        return Err(refusal);
    }
    let built = with_every_option.build(render);
    render.if_strict = Some(refusal);
    built.map(output_of)
}

fn output_of(built: Built) -> Output {
    let Built { objects, remarks, bytes, is_unrepeatable } = built;
    Output { objects, remarks, bytes, is_unrepeatable, ..Output::default() }
}

/// The folder's kustomization with the edits of `spec`, or `None` if there are none.
fn edited_kustomization(source: &OpenedSource<'_>, spec: &KustomizeSpec) -> Result<Option<Value>, Cause> {
    if *spec == KustomizeSpec::default() {
        return Ok(None);
    }
    // Without a file the build says what is missing.
    let Some(file) = read_kustomization(&*source.files, &source.folder)? else { return Ok(None) };
    let mut kustomization = file.value;
    let fields = kustomization.make_map();
    for (field, text) in
        [("namePrefix", &spec.name_prefix), ("nameSuffix", &spec.name_suffix), ("namespace", &spec.namespace)]
    {
        if !text.is_empty() {
            fields.insert(field, text.clone());
        }
    }
    set_images(source, spec, fields)?;
    set_replicas(source, spec, fields)?;
    add_labels(source, spec, fields)?;
    if !spec.common_annotations.is_empty() {
        let mut annotations = spec.common_annotations.clone();
        if spec.common_annotations_envsubst {
            annotations = substituted(source, &annotations);
        }
        let added = add_pairs(fields.slot("commonAnnotations"), &annotations, spec.force_common_annotations);
        added.map_err(|key| {
            source
                .refusal(format_args!(".kustomize.commonAnnotations: {key} is already in the kustomization"))
        })?;
    }
    append(fields, "patches", spec.patches.iter().cloned());
    for component in &spec.components {
        let is_listed = fields
            .get("components")
            .is_some_and(|listed| items_of(listed).contains(&component.clone().into()));
        let is_ignored = spec.ignore_missing_components
            && !matches!(source.files.kind(&path::join(&source.folder, component)), Ok(Some(_)));
        if !is_listed && !is_ignored {
            append(fields, "components", [component.clone().into()]);
        }
    }
    Ok(Some(kustomization))
}

fn append(fields: &mut Map, field: &str, added: impl IntoIterator<Item = Value>) {
    let mut items = fields.get(field).map(|list| items_of(list).to_vec()).unwrap_or_default();
    items.extend(added);
    if !items.is_empty() {
        fields.insert(field, items);
    }
}

/// The entries of the list `field`, by their names.
fn by_name(fields: &Map, field: &str) -> BTreeMap<Text, Value> {
    let entries = fields.get(field).map_or(&[][..], items_of);
    entries.iter().map(|entry| (Text::new(text_at(entry, "name")), entry.clone())).collect()
}

fn set_images(source: &OpenedSource<'_>, spec: &KustomizeSpec, fields: &mut Map) -> Result<(), Cause> {
    if spec.images.is_empty() {
        return Ok(());
    }
    let mut images = by_name(fields, "images");
    for written in &spec.images {
        let written = source.substituted(written);
        let invalid = || {
            source.refusal(format_args!(
                ".kustomize.images: `{written}` is not NAME:TAG, NAME@DIGEST or NAME=IMAGE"
            ))
        };
        let mut entry = image_entry(&written).ok_or_else(invalid)?;
        let name = Text::new(entry.get("name").and_then(Value::as_str).unwrap_or_default());
        let earlier = images.remove(&name).unwrap_or_default();
        // A star keeps that part of the earlier entry.
        entry.retain(|field, value| {
            if value.as_str() == Some("*") {
                *value = earlier[field].clone();
            }
            !value.is_null()
        });
        images.insert(name, entry.into());
    }
    fields.insert("images", Value::from_iter(images.into_values()));
    Ok(())
}

/// The entry of `images` that an argument of `kustomize edit set image` stands for.
fn image_entry(written: &str) -> Option<Map> {
    let (old_name, image) =
        written.split_once('=').map_or((None, written), |(name, image)| (Some(name), image));
    let (image, digest) = image.split_once('@').unwrap_or((image, ""));
    let (name, tag) = match image.rsplit_once(':') {
        Some((name, tag)) if !tag.contains('/') => (name, tag),
        _ => (image, ""),
    };
    if old_name.is_none() && tag.is_empty() && digest.is_empty() {
        return None;
    }
    let new_name = if old_name.is_some() { name } else { "" };
    let parts =
        [("name", old_name.unwrap_or(name)), ("newName", new_name), ("newTag", tag), ("digest", digest)];
    Some(parts.into_iter().filter(|(_, text)| !text.is_empty()).collect())
}

fn set_replicas(source: &OpenedSource<'_>, spec: &KustomizeSpec, fields: &mut Map) -> Result<(), Cause> {
    if spec.replicas.is_empty() {
        return Ok(());
    }
    let mut replicas = by_name(fields, "replicas");
    for replica in &spec.replicas {
        let count = replica.count.as_i64().or_else(|| replica.count.as_str()?.parse().ok());
        let count = count.ok_or_else(|| {
            source.refusal(format_args!(".kustomize.replicas: the count of {} is no number", replica.name))
        })?;
        let entry =
            Map::from_iter([("name", Value::from(replica.name.clone())), ("count", Value::Int(count))]);
        replicas.insert(replica.name.clone(), entry.into());
    }
    fields.insert("replicas", Value::from_iter(replicas.into_values()));
    Ok(())
}

fn add_labels(source: &OpenedSource<'_>, spec: &KustomizeSpec, fields: &mut Map) -> Result<(), Cause> {
    if spec.common_labels.is_empty() {
        return Ok(());
    }
    let labels = substituted(source, &spec.common_labels);
    let repeated = |key: Text| {
        source.refusal(format_args!(".kustomize.commonLabels: {key} is already in the kustomization"))
    };
    if !spec.label_without_selector {
        if spec.label_include_templates {
            return Err(source.refusal(".kustomize.labelIncludeTemplates needs `labelWithoutSelector`"));
        }
        return add_pairs(fields.slot("commonLabels"), &labels, spec.force_common_labels).map_err(repeated);
    }
    let mut entries = fields.get("labels").map(|list| items_of(list).to_vec()).unwrap_or_default();
    let is_alike = |entry: &Value| {
        entry["includeSelectors"].as_bool() != Some(true)
            && (entry["includeTemplates"].as_bool() == Some(true)) == spec.label_include_templates
    };
    let position = entries.iter().position(is_alike).unwrap_or(entries.len());
    if position == entries.len() {
        entries.push(Map::from_iter([("includeTemplates", spec.label_include_templates)]).into());
    }
    add_pairs(entries[position].make_map().slot("pairs"), &labels, spec.force_common_labels)
        .map_err(repeated)?;
    fields.insert("labels", entries);
    Ok(())
}

fn substituted(source: &OpenedSource<'_>, pairs: &BTreeMap<Text, String>) -> BTreeMap<Text, String> {
    pairs.iter().map(|(key, value)| (key.clone(), source.substituted(value))).collect()
}

/// Adds `pairs` to `map`. The error is a key that it has already, unless that `may_replace`.
fn add_pairs(map: &mut Value, pairs: &BTreeMap<Text, String>, may_replace: bool) -> Result<(), Text> {
    let map = map.make_map();
    for (key, value) in pairs {
        if map.contains_key(key) && !may_replace {
            return Err(key.clone());
        }
        map.insert(key.clone(), value.as_str());
    }
    Ok(())
}
