//! `import-values`: tables of a subchart's defaults become defaults of its parent.

use careen_template::{Depth, Map as Table, Value as Shared};
use careen_values::{Path, is_null};
use careen_yaml::{Map, Text, Value};

use super::{Instance, Nulls, coalesce};
use crate::version::NestedNull;
use crate::{Error, Warning};

/// One entry of `import-values`: a place in each chart, as dotted keys.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Link {
    pub(crate) child: Text,
    pub(crate) parent: Text,
}

impl Link {
    /// A bare name stands for the child's `exports.NAME` and the parent's root.
    pub(crate) fn import(entry: &Value) -> Option<Self> {
        // Helm prints whatever it finds, and an absent side is `<nil>`.
        let side = |name| Shared::thaw(&entry[name]).to_text().ok().map(|text| text.to_text());
        match entry {
            Value::String(name) => Some(Self { child: format!("exports.{name}").into(), parent: ".".into() }),
            Value::Map(_) => Some(Self { child: side("child")?, parent: side("parent")? }),
            _ => None,
        }
    }
}

/// Works from the deepest charts up, so that a table can be imported twice over.
pub(super) fn into_defaults(instance: &mut Instance, warnings: &mut Vec<Warning>) -> Result<(), Error> {
    instance.children.iter_mut().try_for_each(|child| into_defaults(child, warnings))?;
    if instance.dependencies.is_none() {
        return Ok(());
    }
    instance.defaults = coalesce(instance, &Map::new(), Nulls::Keep, &mut Vec::new())?;
    if instance.dependencies().iter().any(|dependency| !dependency.import_values.is_empty()) {
        let circular = |cause| Error::Import { chart: instance.name.clone(), cause };
        instance.defaults = with_imports(instance, warnings).map_err(circular)?;
    }
    Ok(())
}

/// Helm imports a table without copying it, so a later import into it changes its source, and every other
/// import of that source. A template's maps are shared in the same way.
fn with_imports(instance: &Instance, warnings: &mut Vec<Warning>) -> careen_template::Result<Map> {
    let (defaults, imported, depth) = (Table::thaw(&instance.defaults), Table::new(), Depth::default());
    // The release that made a null delete more also made it spread.
    let spreads_nulls = instance.chart.rules().nested_null != NestedNull::DeletesAnyDefault;
    for dependency in instance.dependencies() {
        for link in dependency.import_values.iter().filter_map(Link::import) {
            let source = format!("{}.{}", dependency.name, link.child);
            let Some(table) =
                source.split('.').try_fold(defaults.clone(), |above, key| table_in(&above, key))
            else {
                warnings.push(Warning::MissingImport(Path::dotted(&source)));
                continue;
            };
            // An empty table is the one that helm does copy.
            let table = if table.is_empty() { Table::new() } else { table };
            let target = link.parent.rsplit('.').filter(|_| link.parent != ".");
            add(
                &imported,
                &target.fold(table, |below, key| Table::from_iter([(key, below)])),
                spreads_nulls,
                &depth,
            )?;
        }
    }
    // The sources are copied now, but two imports of one table still share the parent's nulls.
    let defaults = Table::thaw(&frozen(&defaults, &depth)?);
    add(&defaults, &imported, spreads_nulls, &depth)?;
    frozen(&defaults, &depth)
}

fn frozen(table: &Table, depth: &Depth) -> careen_template::Result<Map> {
    let entry = |(key, value): (careen_template::Str, Shared)| {
        let value = match value {
            Shared::Map(inner) => Value::Map(frozen(&inner, depth)?),
            // It may be the mark of an origin, which `freeze` would make a plain number.
            Shared::Uint64(mark) => Value::UInt(mark),
            other => other.freeze()?,
        };
        Ok((key.to_text(), value))
    };
    depth.descend(table.len(), || table.entries().into_iter().map(entry).collect())
}

fn is_null_or_its_mark(value: &Shared) -> bool {
    matches!(value, Shared::Nil) || matches!(value, Shared::Uint64(mark) if is_null(&Value::UInt(*mark)))
}

fn table_in(table: &Table, key: impl AsRef<[u8]>) -> Option<Table> {
    if let Some(Shared::Map(inner)) = table.get(key) { Some(inner) } else { None }
}

/// What came `earlier` wins. With `spreads_nulls`, its nulls are written into the `later` table too.
fn add(earlier: &Table, later: &Table, spreads_nulls: bool, depth: &Depth) -> careen_template::Result<()> {
    depth.descend(earlier.len() + later.len(), || {
        for (key, value) in earlier.entries() {
            if spreads_nulls && is_null_or_its_mark(&value) {
                later.insert(key, value);
            }
        }
        later.entries().into_iter().try_for_each(|(key, value)| {
            match (earlier.get(&key), value) {
                (Some(Shared::Map(earlier)), Shared::Map(later)) => {
                    add(&earlier, &later, spreads_nulls, depth)?
                }
                (Some(_), _) => {}
                (None, value) => earlier.insert(key, value),
            }
            Ok(())
        })
    })
}
