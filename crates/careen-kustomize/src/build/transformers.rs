//! A kustomization's transformers, in kustomize's order.

use super::layer::{Frame, Layer};
use crate::context::Context;
use crate::error::{Result, invalid};
use crate::patch::{self, PatchText};
use crate::resource::Resources;
use crate::site::Site;
use crate::transform::affix::{self, Affix};
use crate::transform::namespace::Namespace;
use crate::transform::{images, pairs, replacements, replicas};

/// Runs transformers, and notes each on the resources where `buildMetadata` asks for that.
struct Pipeline<'a> {
    frame: &'a Frame<'a>,
    resources: &'a mut Resources,
    context: &'a mut Context,
}

impl Pipeline<'_> {
    fn run(
        &mut self,
        kind: &str,
        site: &Site,
        step: impl FnOnce(&mut Resources, &mut Context) -> Result<()>,
    ) -> Result<()> {
        self.run_part(site, step)?;
        self.note(kind)
    }

    /// Runs one of several entries that kustomize counts as a single transformer.
    fn run_part(
        &mut self,
        site: &Site,
        step: impl FnOnce(&mut Resources, &mut Context) -> Result<()>,
    ) -> Result<()> {
        self.context.at(site, |context| step(self.resources, context))
    }

    fn note(&mut self, kind: &str) -> Result<()> {
        self.frame.provenance.note_transformer(
            self.frame.built_in_origin(kind).as_ref(),
            self.resources,
            self.context,
        )
    }
}

impl Frame<'_> {
    pub(super) fn run_transformers(&self, layer: &mut Layer, context: &mut Context) -> Result<()> {
        let Layer { resources, specs, .. } = layer;
        let (kustomization, fields, folder) = (self.kustomization, &self.kustomization.fields, self.folder);
        let mut pipeline = Pipeline { frame: self, resources, context };

        self.run_merge_patches(&mut pipeline)?;
        for (site, entry) in kustomization.entries("patches", &fields.patches) {
            pipeline.run("PatchTransformer", &site, |resources, context| {
                patch::apply(entry, folder, resources, context)
            })?;
        }
        if !fields.namespace.is_empty() {
            pipeline.run(
                "NamespaceTransformer",
                &kustomization.site("namespace"),
                |resources, context| {
                    Namespace::new(&fields.namespace, &specs.namespace).apply(resources, context)
                },
            )?;
        }
        for (kind, field, affix, text, specs) in [
            ("PrefixTransformer", "namePrefix", Affix::Prefix, &fields.name_prefix, &specs.name_prefix),
            ("SuffixTransformer", "nameSuffix", Affix::Suffix, &fields.name_suffix, &specs.name_suffix),
        ] {
            if !text.is_empty() {
                pipeline.run(kind, &kustomization.site(field), |resources, context| {
                    affix::apply(affix, text, specs, resources, context)
                })?;
            }
        }
        for (site, entry) in kustomization.entries("labels", &fields.labels) {
            pipeline.run("LabelTransformer", &site, |resources, context| {
                pairs::apply(&entry.pairs, &pairs::label_specs(entry, specs)?, resources, context)
            })?;
        }
        // kustomize runs this one after any `labels`, even with nothing to add.
        if !fields.common_labels.is_empty() || !fields.labels.is_empty() {
            pipeline.run("LabelTransformer", &kustomization.site("commonLabels"), |resources, context| {
                pairs::apply(&fields.common_labels, &specs.common_labels, resources, context)
            })?;
        }
        if !fields.common_annotations.is_empty() {
            pipeline.run(
                "AnnotationsTransformer",
                &kustomization.site("commonAnnotations"),
                |resources, context| {
                    pairs::apply(&fields.common_annotations, &specs.common_annotations, resources, context)
                },
            )?;
        }
        for (site, entry) in kustomization.entries("patchesJson6902", &fields.patches_json6902) {
            pipeline.run("PatchJson6902Transformer", &site, |resources, context| {
                let text = PatchText::of(&entry.patch, &entry.path, folder, context)?;
                patch::apply_json6902(&text, entry.target.as_ref(), resources, context)
            })?;
        }
        for (site, entry) in kustomization.entries("replicas", &fields.replicas) {
            pipeline.run("ReplicaCountTransformer", &site, |resources, context| {
                replicas::apply(entry, &specs.replicas, resources, context)
            })?;
        }
        let images: Vec<_> = fields.images.iter().chain(&fields.image_tags).collect();
        if !images.is_empty() {
            pipeline.run_part(&kustomization.site("images"), |resources, context| {
                images::apply(&images, &specs.images, resources, context)
            })?;
            images.iter().try_for_each(|_| pipeline.note("ImageTagTransformer"))?;
        }
        for (site, entry) in kustomization.entries("replacements", &fields.replacements) {
            pipeline.run_part(&site, |resources, context| {
                replacements::apply(entry, folder, resources, context)
            })?;
        }
        if !fields.replacements.is_empty() {
            pipeline.note("ReplacementTransformer")?;
        }
        self.run_transformer_plugins(resources, context)
    }

    fn run_merge_patches(&self, pipeline: &mut Pipeline) -> Result<()> {
        const FIELD: &str = "patchesStrategicMerge";
        let entries = &self.kustomization.fields.patches_strategic_merge;
        let mut documents = 0;
        for (site, entry) in self.kustomization.entries(FIELD, entries) {
            pipeline.run_part(&site, |resources, context| {
                let patches = patch::read_merge_patches(entry, self.folder, context)?;
                documents += patches.len();
                patch::merge_by_id(patches, resources, context)
            })?;
        }
        match (entries.as_slice(), documents) {
            ([], _) => Ok(()),
            (_, 0) => Err(invalid(format!("the patch is empty: {}", entries.join(", ")))
                .within(&self.kustomization.site(FIELD))),
            _ => pipeline.note("PatchStrategicMergeTransformer"),
        }
    }
}
