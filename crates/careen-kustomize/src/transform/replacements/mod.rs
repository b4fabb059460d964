//! `replacements`: copies a field of one resource to fields of others.

mod embedded;
mod target;

use careen_yaml::{Content, Node, Value};

use self::target::Writer;
use crate::Concern;
use crate::context::Context;
use crate::decode::{Strictness, decode};
use crate::error::{Error, Problem, Result, invalid};
use crate::folder::Folder;
use crate::kustomization::fields::{Replacement, ReplacementSource, ReplacementTarget};
use crate::location::Location;
use crate::resource::{Facet, Id, Resources, Slot, at_most_one};
use crate::select::Selector;
use crate::tree::field_path::{self, Step};
use crate::tree::{self, Mismatch};

const DEFAULT_PATH: &str = "metadata.name";

struct Source {
    value: Node,
    /// Where a whole field is copied, a target that changes it changes what later targets get.
    field: Option<(Slot, Vec<Step>)>,
}

/// An entry of `replacements`: one replacement, or the path of a file of them.
pub(crate) fn apply(
    entry: &Replacement,
    folder: &Folder,
    resources: &mut Resources,
    context: &mut Context,
) -> Result<()> {
    if entry.path.is_empty() {
        return replace(entry, resources, context);
    }
    if entry.source.is_some() || entry.targets.as_ref().is_some_and(|targets| !targets.is_empty()) {
        return Err(invalid("a replacement takes a `path`, or a source and targets, not both"));
    }
    let file = folder.read(&entry.path)?;
    let in_file = |error: Error| error.at(Location::new(&file.path, 0));
    let list = match file.value()? {
        list @ Value::List(_) => list,
        one => vec![one].into(),
    };
    let replacements: Vec<Replacement> =
        decode(&list, Strictness::Lenient).map_err(|error| in_file(error.into()))?;
    replacements.iter().try_for_each(|replacement| replace(replacement, resources, context).map_err(in_file))
}

fn replace(replacement: &Replacement, resources: &mut Resources, context: &mut Context) -> Result<()> {
    let (mut source, targets) = match (&replacement.source, &replacement.source_value, &replacement.targets) {
        (Some(source), None, Some(targets)) => (read_source(source, resources)?, targets),
        (None, Some(text), Some(targets)) => {
            (Source { value: Node::plain(text.clone()), field: None }, targets)
        }
        (Some(_), Some(_), _) => {
            return Err(invalid("a replacement takes `source` or `sourceValue`, not both"));
        }
        _ => return Err(invalid("a replacement needs a source and at least one target")),
    };
    let mut matched = false;
    for target in targets {
        matched |= write_target(&mut source, target, resources, context)?;
    }
    if !matched {
        context.warn(Concern::ReplacementMatchesNothing);
    }
    Ok(())
}

fn read_source(source: &ReplacementSource, resources: &Resources) -> Result<Source> {
    let wanted = Id {
        gvk: source.gvk(),
        name: source.name.clone(),
        namespace: source.namespace.clone(),
        cluster_scoped: false,
    };
    let fits = |id: &Id| {
        (wanted.name.is_empty() || wanted.name == id.name)
            && (wanted.namespace.is_empty() || wanted.namespace == id.namespace_or_default())
            && wanted.gvk.selects(&id.gvk)
    };
    let facets =
        [(&wanted.name, Facet::Name(&wanted.name)), (&wanted.gvk.kind, Facet::Kind(&wanted.gvk.kind))];
    let facets = facets.into_iter().filter(|(text, _)| !text.is_empty()).map(|(_, facet)| facet);
    let found = resources.candidates(facets).filter(|(_, resource)| resource.ids().any(fits));
    let describe = || format!("the replacement's source {wanted}");
    let (slot, resource) = at_most_one(found, describe)?.ok_or_else(|| Problem::NoMatch(describe()))?;
    let path = if source.field_path.is_empty() { DEFAULT_PATH } else { &source.field_path };
    let read =
        field_path::parse(path).and_then(|steps| Ok((read_field(&resource.node, &steps, source)?, steps)));
    let (value, steps) = read.map_err(|mismatch| resource.mismatch(path, mismatch))?;
    Ok(Source { value, field: source.options.delimiter.is_empty().then_some((slot, steps)) })
}

fn read_field(resource: &Node, path: &[Step], source: &ReplacementSource) -> Result<Node, Mismatch> {
    let field = field_path::lookup(resource, path)?.filter(|field| !tree::is_empty(field));
    let field = field.ok_or(Mismatch::Other("the replacement's source is missing or empty"))?;
    if source.options.delimiter.is_empty() {
        return Ok(field.clone());
    }
    let text = field.text().ok_or_else(|| Mismatch::expected("a scalar to cut at the delimiter", field))?;
    let index = usize::try_from(source.options.index).ok();
    let part = index.and_then(|index| text.split(source.options.delimiter.as_str()).nth(index));
    let part = part.ok_or(Mismatch::Other("`options.index` is out of bounds"))?;
    Ok(Node { content: Content::Scalar(part.into()), ..field.clone() })
}

/// Whether any resource was selected.
fn write_target(
    source: &mut Source,
    target: &ReplacementTarget,
    resources: &mut Resources,
    context: &mut Context,
) -> Result<bool> {
    let select = target.select.as_ref().ok_or_else(|| invalid("a replacement's target needs `select`"))?;
    let rejects: Vec<Selector> = target.reject.iter().map(Selector::new).collect::<Result<_>>()?;
    let slots = Selector::new(select)?.replacement_targets(&rejects, resources)?;
    let default = target.field_paths.is_empty().then_some(DEFAULT_PATH);
    let mut writer = Writer::new(&target.options);
    for &slot in &slots {
        for path in target.field_paths.iter().map(|path| path.as_str()).chain(default) {
            let own_field = source
                .field
                .as_ref()
                .filter(|(holder, _)| *holder == slot)
                .map(|(_, steps)| steps.as_slice());
            resources.update(slot, context, |resource, context| {
                let written =
                    writer.write(&source.value, own_field, &mut resource.node, path, &mut context.budget);
                written.map_err(|mismatch| resource.mismatch(path, mismatch))
            })?;
            if let (Some(steps), Some(holder)) = (own_field, resources.get(slot))
                && let Ok(Some(value)) = field_path::lookup(&holder.node, steps)
            {
                source.value = value.clone();
            }
        }
    }
    Ok(!slots.is_empty())
}
