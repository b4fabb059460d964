//! A Flux Kustomization, as kustomize-controller builds it.

mod file;
mod post_build;

use careen_cluster::front_end::{self, Render};
use careen_cluster::objects::{describe, has_broken_namespace, push_flattened, text_of};
use careen_cluster::sources::{Tree, absence};
use careen_cluster::steps::kustomize::{self, Built, Kustomize};
use careen_cluster::{Cause, Key, Metadata, Object, Output, PlanError, Resource, ResourceKind, sops};
use careen_files::{Files, Kind as FileKind, inside};
use careen_go::path;
use careen_kube::group_of;
use careen_kustomize::{LoadRestriction, find_kustomization};
use careen_yaml::{Map, Text, Value};
use serde::Deserialize;

use self::file::Edits;
use self::post_build::Substitution;
use crate::apply::markers::{self, Markers};
use crate::kind::Reference;
use crate::planner::Planner;
use crate::{FluxVersion, Kind, SubstitutionError, Variables, decrypt, origin_labels};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    source_ref: Reference,
    #[serde(default)]
    path: String,
    #[serde(default)]
    post_build: PostBuild,
    #[serde(default)]
    common_metadata: Metadata,
    decryption: Option<serde::de::IgnoredAny>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct PostBuild {
    substitute: Map,
    substitute_from: Vec<SubstituteFrom>,
    substitute_strategy: Text,
}

#[derive(Deserialize)]
struct SubstituteFrom {
    #[serde(deserialize_with = "Kind::deserialize")]
    kind: ResourceKind,
    name: Text,
    #[serde(default)]
    optional: bool,
}

/// The job of a Kustomization, with its source and its variables resolved.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Job {
    key: Key,
    /// The cluster that it applies to.
    cluster: Text,
    pub tree: Tree,
    path: String,
    edits: Edits,
    decrypts: bool,
    remote_bases: bool,
    /// `None` where nothing is substituted, not even defaults.
    variables: Option<Variables>,
    /// Applied in order, so `commonMetadata` wins over the origin labels.
    metadata: Vec<Metadata>,
}

/// The Kustomization that bootstrapping makes for the entry folder.
pub(crate) fn entry_key() -> Key {
    Key::new(Kind::Kustomization, "flux-system", "flux-system")
}

impl Job {
    /// The job of the entry folder at `path`, as `flux bootstrap` would sync it.
    pub(crate) fn for_entry(path: &str) -> Self {
        Self {
            key: entry_key(),
            cluster: Text::default(),
            tree: Tree::working_tree(),
            path: path.to_owned(),
            edits: Edits::default(),
            decrypts: true,
            remote_bases: true,
            variables: None,
            metadata: Vec::new(),
        }
    }

    pub(crate) fn plan(resource: &Resource, planner: &mut Planner<'_>) -> Result<Self, PlanError> {
        let key = &resource.key;
        let spec = resource.spec::<Spec>()?;
        let is_2_9 = planner.controllers.version >= FluxVersion::V2_9;
        let tree = planner.tree(&spec.source_ref.seen_from(key))?;

        let invalid = |error: SubstitutionError| PlanError::Invalid(error.to_string());
        let mut variables = Variables::default();
        for from in spec.post_build.substitute_from {
            if let Some(found) = planner.input(key.sibling(from.kind, from.name), from.optional)? {
                variables.add_object(&found).map_err(invalid)?;
            }
        }
        let inline = spec.post_build.substitute.into_iter().map(|(name, value)| (name, text_of(&value)));
        variables.add_sealed(inline.collect(), resource.seals.clone()).map_err(invalid)?;
        let always = is_2_9 && spec.post_build.substitute_strategy == "Always";

        let mut edits: Edits = resource.spec()?;
        edits.replaces_whole_images = planner.controllers.version < FluxVersion::V2_9_3 && edits.has_images();
        Ok(Self {
            key: key.clone(),
            cluster: resource.target_cluster(),
            tree,
            path: spec.path,
            edits,
            decrypts: spec.decryption.is_some(),
            remote_bases: planner.controllers.remote_bases,
            variables: if always || !variables.is_empty() { Some(variables) } else { None },
            metadata: vec![origin_labels(key), spec.common_metadata],
        })
    }

    /// Leaves out the origin labels and `commonMetadata`.
    pub(crate) fn unlabelled(&mut self) {
        self.metadata.clear();
    }

    /// Adds the origin labels and `commonMetadata` to each object.
    fn add_metadata(&self, objects: &mut [Object], warnings: &mut Vec<String>) -> Result<(), Cause> {
        for object in objects {
            check_identity(object)?;
            object.note_step("commonMetadata");
            warnings.extend(self.drop_unreadable_metadata(object));
            for metadata in &self.metadata {
                metadata.apply(&mut object.value);
            }
        }
        Ok(())
    }

    /// The folder of `files` that `spec.path` names. It is an error if git would have no such folder.
    fn folder_in(&self, files: &dyn Files) -> Result<String, Cause> {
        let folder = inside(&self.path);
        if files.kind(&folder)? != Some(FileKind::Folder) || (folder != "." && !has_any_file(files, &folder)?)
        {
            return Err(absence(files, "path", &self.path));
        }
        Ok(folder)
    }

    /// Runs kustomize on `folder`, with the spec written into its kustomization.
    fn build(&self, files: &dyn Files, folder: &str, render: &mut Render<'_>) -> Result<Built, Cause> {
        let kustomization = self.edits.applied_in(files, folder)?;
        let kustomize = Kustomize {
            tree: &self.tree,
            files,
            folder,
            kustomization: Some(&kustomization),
            load_restriction: LoadRestriction::None,
            allows_remote_bases: self.remote_bases,
            helm: None,
        };
        kustomize.build(render)
    }

    /// Drops the labels or annotations that the controller loses, and gives a warning for each set.
    ///
    /// It reads them before it adds to them, and finds none where one is not text.
    fn drop_unreadable_metadata(&self, object: &mut Object) -> Vec<String> {
        let adds_labels = self.metadata.iter().any(|added| !added.labels.is_empty());
        let adds_annotations = self.metadata.iter().any(|added| !added.annotations.is_empty());
        let mut warnings = Vec::new();
        for (field, is_added_to) in [("labels", adds_labels), ("annotations", adds_annotations)] {
            if !is_added_to {
                continue;
            }
            let mut entries = object.value["metadata"][field].as_map().into_iter().flatten();
            let unreadable = entries.find(|(_, value)| !matches!(value, Value::String(_) | Value::Null));
            if let Some((name, value)) = unreadable {
                let what = describe(&object.value);
                let kind = value.kind_name();
                warnings.push(format!(
                    "{what} loses all its own {field}, since `{name}` is a {kind} and not text"
                ));
                object.value.make_map().slot("metadata").make_map().remove(field);
            }
        }
        warnings
    }
}

impl front_end::Job for Job {
    fn render(&self, render: &mut Render<'_>) -> Result<Output, Cause> {
        let files = kustomize::open(&self.tree, render)?;
        let folder = self.folder_in(&*files)?;
        #[cfg(feature = "sops")]
        let decrypting =
            if self.decrypts { decrypt::Decrypting::over(&files, render.sources.renderer) } else { None };
        #[cfg(feature = "sops")]
        let files = match &decrypting {
            Some(decrypting) => decrypting.clone(),
            None => files,
        };
        let Built { objects: built, mut remarks, bytes, .. } = self.build(&*files, &folder, render)?;

        let secrets = render.sources.renderer.secrets();
        let mut substitution = Substitution::new(&*files, secrets, bytes);
        let mut objects = Vec::with_capacity(built.len());
        let mut undecryptable = None;
        for mut object in built {
            #[cfg(feature = "sops")]
            if let Some(decrypting) = &decrypting {
                decrypting.open(&mut object)?;
            }
            if self.decrypts && undecryptable.is_none() {
                undecryptable = decrypt::undecryptable(&object, &*files);
            }
            object.sealed = sops::put_placeholders(&mut object.value);
            if let Some(variables) = &self.variables
                && let Err(cause) = substitution.apply(variables, &mut object)
            {
                render.if_strict = substitution.strict_failure();
                return Err(cause);
            }
            push_flattened(&mut objects, object);
        }

        render.if_strict = substitution.strict_failure();
        let refusal = undecryptable.or_else(|| substitution.name_clash(&objects));
        if let Some(why) = &refusal {
            render.sources.warnings.push(format!("Flux will apply none of this: {why}"));
        }
        if secrets.is_carrier(&self.key) {
            secrets.add_carriers(objects.iter().map(|object| &object.value));
        }
        objects.retain(|object| group_of(&object.value) != "kustomize.config.k8s.io");
        self.add_metadata(&mut objects, &mut render.sources.warnings)?;
        let left_alone = take_left_alone(&mut objects, &mut render.sources.warnings);
        remarks.extend(substitution.remarks(&objects));

        let namespace = self.edits.target_namespace().unwrap_or(&self.key.namespace);
        let output = Output::new(objects, namespace, render.sources.renderer.front_end());
        Ok(Output {
            bytes: substitution.bytes,
            is_partly_unknown: substitution.is_partly_unknown,
            remarks,
            refusal,
            left_alone,
            requires_namespaces: true,
            ..output.in_cluster(&self.cluster)
        })
    }

    fn manifests(&self) -> Option<&Tree> {
        Some(&self.tree)
    }

    fn yields_to_others(&self, object: &Object) -> bool {
        Markers::KUSTOMIZATION.only_creates(&object.value)
    }

    fn substitutes_in(&self, object: &Object) -> bool {
        self.variables.is_some() && !markers::forbids_substitution(&object.value)
    }
}

/// Takes out the objects that are marked so that Flux does not apply them, with a warning for each.
fn take_left_alone(objects: &mut Vec<Object>, warnings: &mut Vec<String>) -> Vec<Object> {
    let mut left_alone = Vec::new();
    for object in objects.extract_if(.., |object| Markers::KUSTOMIZATION.leaves_alone(&object.value)) {
        warnings.push(format!("{} is marked so that Flux does not apply it", describe(&object.value)));
        left_alone.push(object);
    }
    left_alone
}

/// Whether git would keep `folder`. It keeps none that has no file in it, other than a submodule's.
fn has_any_file(files: &dyn Files, folder: &str) -> Result<bool, Cause> {
    if find_kustomization(files, folder)?.is_some() || files.submodule(folder).is_some() {
        return Ok(true);
    }
    for entry in files.list(folder)?.iter() {
        if entry.kind == FileKind::File || has_any_file(files, &path::join(folder, &entry.name))? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Refuses an object with no identity. kustomize-controller skips one, and prunes what it had been.
fn check_identity(object: &Object) -> Result<(), Cause> {
    let value = &object.value;
    let fields = [
        ("apiVersion", &value["apiVersion"]),
        ("kind", &value["kind"]),
        ("metadata.name", &value["metadata"]["name"]),
    ];
    let refusal = |name: &str| {
        let Object { source, .. } = object;
        let what = describe(value);
        Cause::Refused(format!("{source}: {what} has no text in {name}, so it would never reach the cluster"))
    };
    for (name, field) in fields {
        if field.as_str().is_none_or(str::is_empty) {
            return Err(refusal(name));
        }
    }
    // All that such a producer renders would be left out.
    if has_broken_namespace(value) && Kind::of(value).is_some_and(ResourceKind::is_producer) {
        return Err(refusal("metadata.namespace"));
    }
    Ok(())
}
