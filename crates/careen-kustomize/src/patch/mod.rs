//! The three fields that patch: `patches`, `patchesStrategicMerge` and `patchesJson6902`.
//!
//! They share two algorithms, `merge` and `json`, and differ in how they find their targets.

mod json;
mod keyed_list;
mod merge;

use careen_yaml::{Node, Text};

use self::json::JsonPatch;
pub(crate) use self::merge::Merger;
use crate::Concern;
use crate::context::{Context, Work, written_bytes};
use crate::error::{Error, Problem, Result, invalid};
use crate::folder::Folder;
use crate::kustomization::fields::{Patch, PatchOptions, Target};
use crate::resource::metadata::{self, ANNOTATIONS, LABELS};
use crate::resource::{Resource, Resources, Slot, at_most_one, read_resources};
use crate::select::Selector;
use crate::tree::{self, Trip};

/// The text of a patch.
pub(crate) struct PatchText {
    text: String,
    file: Text,
}

impl PatchText {
    pub(crate) fn inline(text: &str) -> Self {
        Self { text: text.to_owned(), file: Text::new_static("inline patch") }
    }

    fn read(path: &str, folder: &Folder, context: &mut Context) -> Result<Self> {
        let file = folder.read(path)?;
        context.budget.spend(Work::BytesRead, file.contents.len())?;
        file.concern().into_iter().for_each(|concern| context.warn(concern));
        Ok(Self { text: file.documents()?.into_owned(), file: file.path })
    }

    pub(crate) fn of(inline: &str, path: &str, folder: &Folder, context: &mut Context) -> Result<Self> {
        match (inline, path) {
            ("", "") => Err(invalid("a patch needs its text or a `path`")),
            (_, "") => Ok(Self::inline(inline)),
            ("", _) => Self::read(path, folder, context),
            _ => Err(invalid("a patch takes its text or a `path`, not both")),
        }
    }

    pub(crate) fn documents(&self, context: &Context) -> Result<Vec<Resource>> {
        read_resources(&self.text, &self.file, &context.schema)
    }

    fn operations(&self) -> Result<JsonPatch> {
        JsonPatch::parse(&self.text, &self.file)
    }

    fn looks_like_a_list(&self) -> bool {
        let mut lines = self.text.lines().map(str::trim_start);
        lines
            .find(|line| !line.is_empty() && !line.starts_with('#') && !line.starts_with("---"))
            .is_some_and(|line| line.starts_with(['-', '[']))
    }
}

/// An entry of `patches`, which may be of either kind.
pub(crate) fn apply(
    entry: &Patch,
    folder: &Folder,
    resources: &mut Resources,
    context: &mut Context,
) -> Result<()> {
    let text = PatchText::of(entry.patch.trim(), &entry.path, folder, context)?;
    if text.looks_like_a_list() {
        return match (text.operations(), &entry.target) {
            (Ok(operations), _) if operations.is_empty() => Ok(()),
            (Ok(operations), Some(target)) => {
                select(target, resources, context)?.into_iter().try_for_each(|slot| {
                    resources.update(slot, context, |resource, context| {
                        resource.remember_id()?;
                        apply_operations(&operations, resource, context)
                    })
                })
            }
            (Ok(_), None) => Err(invalid(format!("{}: a JSON patch needs a `target`", text.file))),
            (Err(error), _) => Err(error),
        };
    }
    let mut patches = text.documents(context)?;
    match (&entry.target, patches.as_mut_slice()) {
        (_, []) => Ok(()),
        (Some(target), [patch]) => {
            let slots = select(target, resources, context)?;
            merge_into_all(patch, &slots, &entry.options, resources, context)
        }
        (Some(_), _) => {
            Err(invalid(format!("{}: a patch with a `target` must be a single document", text.file)))
        }
        (None, patches) => patches.iter_mut().try_for_each(|patch| {
            if entry.options.allow_name_change || entry.options.allow_kind_change {
                // kustomize notes these in the patch's annotations.
                metadata::stringify(&mut patch.node, ANNOTATIONS);
            }
            let slot = find_by_id(patch, resources)?;
            resources.update(slot, context, |resource, context| {
                merge(&patch.node, &entry.options, resource, context)
            })
        }),
    }
}

/// The documents of an entry of `patchesStrategicMerge`, which is a patch or else the path of one.
pub(crate) fn read_merge_patches(
    entry: &str,
    folder: &Folder,
    context: &mut Context,
) -> Result<Vec<Resource>> {
    match PatchText::inline(entry).documents(context) {
        Err(_) if !entry.contains('\n') => PatchText::read(entry, folder, context)?.documents(context),
        inline => inline,
    }
}

pub(crate) fn merge_by_id(
    patches: Vec<Resource>,
    resources: &mut Resources,
    context: &mut Context,
) -> Result<()> {
    patches.into_iter().try_for_each(|mut patch| {
        let slot = find_by_id(&patch, resources)?;
        merge_into_all(&mut patch, &[slot], &PatchOptions::default(), resources, context)
    })
}

/// An entry of `patchesJson6902`. References do not follow what it renames.
pub(crate) fn apply_json6902(
    text: &PatchText,
    target: Option<&Target>,
    resources: &mut Resources,
    context: &mut Context,
) -> Result<()> {
    let target = target
        .filter(|target| !target.name.is_empty())
        .ok_or_else(|| invalid("the patch needs a `target` with a `name`"))?;
    let operations = text.operations()?;
    if operations.is_empty() {
        return Err(invalid(format!("{}: the patch is empty", text.file)));
    }
    select(target, resources, context)?.into_iter().try_for_each(|slot| {
        resources.update(slot, context, |resource, context| apply_operations(&operations, resource, context))
    })
}

fn select(target: &Target, resources: &Resources, context: &mut Context) -> Result<Vec<Slot>> {
    let slots = Selector::new(target)?.patch_targets(resources)?;
    if slots.is_empty() {
        context.warn(unmatched(target));
    }
    Ok(slots)
}

fn unmatched(target: &Target) -> Concern {
    let fields = [
        ("group", &target.group),
        ("version", &target.version),
        ("kind", &target.kind),
        ("name", &target.name),
        ("namespace", &target.namespace),
        ("labelSelector", &target.label_selector),
        ("annotationSelector", &target.annotation_selector),
    ];
    let given = fields.iter().filter(|(_, value)| !value.is_empty());
    // A selector that only excludes lets resources opt out of a patch for all of them.
    let asks =
        |selector: &str| !selector.is_empty() && !selector.contains('!') && !selector.contains("notin");
    Concern::PatchMatchesNothing {
        target: Vec::from_iter(given.map(|(field, value)| format!("{field}: {value}"))).join(", "),
        has_name: !target.name.is_empty() && target.name != ".*",
        has_selector: asks(&target.label_selector) || asks(&target.annotation_selector),
    }
}

fn find_by_id(patch: &Resource, resources: &Resources) -> Result<Slot> {
    let wanted = || format!("the patch for {}", patch.id);
    let found = at_most_one(resources.with_id(&patch.id), wanted)?;
    found.map(|(slot, _)| slot).ok_or_else(|| Error::from(Problem::NoMatch(wanted())))
}

/// Merges a patch whose own id need not be its targets'.
fn merge_into_all(
    patch: &mut Resource,
    slots: &[Slot],
    options: &PatchOptions,
    resources: &mut Resources,
    context: &mut Context,
) -> Result<()> {
    [LABELS, ANNOTATIONS].into_iter().for_each(|field| metadata::stringify(&mut patch.node, field));
    // A tree takes several times the room of its text.
    let copies = 4 * slots.len().saturating_sub(1);
    if copies > 0 {
        context
            .budget
            .spend(Work::BytesCopied, written_bytes(&patch.node, 0, usize::MAX).saturating_mul(copies))?;
    }
    for &slot in slots {
        resources.update(slot, context, |resource, context| {
            if resource.node.get("apiVersion").is_some_and(|given| given.text().is_none()) {
                return Err(invalid(format!("{}: `apiVersion` is not text", resource.id)));
            }
            let api_version = Node::plain(tree::text_of(&resource.node, "apiVersion"));
            tree::set(&mut patch.node, "apiVersion", api_version)
                .map_err(|mismatch| patch.mismatch("", mismatch))?;
            merge(&patch.node, options, resource, context)
        })?;
    }
    slots.iter().try_for_each(|&slot| resources.check_unique(slot))
}

fn merge(patch: &Node, options: &PatchOptions, resource: &mut Resource, context: &mut Context) -> Result<()> {
    if options.allow_name_change || options.allow_kind_change {
        resource.remember_id()?;
    }
    resource.ties.iter_mut().for_each(|tie| tie.protect(&mut resource.node));
    let mut merger = Merger::new(&context.schema, &resource.id);
    let merged = merger.merge_document(&mut resource.node, patch);
    merger.concerns.into_iter().for_each(|concern| context.warn(concern));
    merged.map_err(|conflict| resource.mismatch(&conflict.path(), conflict.mismatch))?;
    if resource.node.is_null() {
        return Ok(());
    }
    if resource.node.get("metadata").and_then(|metadata| metadata.get(ANNOTATIONS)).is_none() {
        // kustomize's memory of the resource went with them.
        resource.history = Default::default();
    }
    restore_identity(resource, options).map_err(|mismatch| resource.mismatch("metadata", mismatch))
}

fn restore_identity(
    Resource { node, id, .. }: &mut Resource,
    options: &PatchOptions,
) -> Result<(), tree::Mismatch> {
    if !options.allow_kind_change {
        tree::set(node, "kind", Node::plain(id.gvk.kind.clone()))?;
    }
    if !options.allow_name_change {
        metadata::set(node, "name", Node::plain(id.name.clone()))?;
    }
    if id.namespace.is_empty() {
        metadata::remove(node, "namespace");
        return Ok(());
    }
    metadata::set(node, "namespace", Node::plain(id.namespace.clone()))
}

fn apply_operations(operations: &JsonPatch, resource: &mut Resource, context: &mut Context) -> Result<()> {
    let mut document = resource.to_value(Trip::ToJson)?;
    operations.apply(&mut document, &resource.id, &mut context.budget)?;
    resource.node = tree::from_json(&document, resource.source.line);
    resource.ties.clear();
    resource.rewrite_annotations()
}
