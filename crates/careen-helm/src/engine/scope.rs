//! The `.` that a chart's files start from.
//!
//! Templates change these maps, and later files see it. So what is one map in helm is one map here:
//! the root of a chart, `.Release`, a subchart's `.Values` and the parent's table for it.

use std::rc::Rc;

use careen_template::{Map, Type, Value};
use careen_yaml::Text;

use super::Notes;
use super::capabilities::capabilities;
use super::chart::{chart_fields, chart_struct};
use super::files::chart_files;
use super::functions::values_type;
use crate::values::Instance;
use crate::{BuiltIn, Options, Resolved, Rules};

pub(super) struct Scope {
    root: Map,
    /// The fields of `.Chart`, whether that is a map or a struct.
    chart: Map,
    values_type: &'static Type,
    base_path: Text,
}

impl Scope {
    /// One for each chart, parents before their children.
    pub(super) fn all(resolved: &Resolved, options: &Options, notes: &Rc<Notes>) -> Vec<Self> {
        let release = &options.release;
        let release = Map::from_iter([
            ("IsInstall", Value::from(!release.is_upgrade)),
            ("IsUpgrade", release.is_upgrade.into()),
            ("Name", release.name.as_str().into()),
            ("Namespace", release.namespace.as_str().into()),
            ("Revision", Value::Int(i64::from(options.earlier_revisions) + 1)),
            ("Service", "Helm".into()),
        ]);
        let mut builder = Builder {
            scopes: Vec::new(),
            release,
            capabilities: capabilities(&options.capabilities, &resolved.root.chart, notes),
            rules: resolved.rules(),
            notes,
        };
        builder.add(&resolved.root, &resolved.root.name, Map::thaw(&resolved.values));
        builder.scopes
    }

    pub(super) fn alter(&self, built_in: &BuiltIn) {
        if built_in.object == "Chart" {
            self.chart.insert(built_in.field, built_in.text.clone());
        } else if let Some(Value::Map(object)) = self.root.get(built_in.object) {
            object.insert(built_in.field, built_in.text.clone());
        }
    }

    /// The `.` for the file called `name`.
    pub(super) fn enter(&self, name: &Text) -> Value {
        let template = Map::from_iter([("BasePath", self.base_path.clone()), ("Name", name.clone())]);
        self.root.insert("Template", template.with_type(self.values_type));
        self.root.with_type(self.values_type).into()
    }
}

struct Builder<'a> {
    scopes: Vec<Scope>,
    release: Map,
    capabilities: Value,
    rules: &'a Rules,
    notes: &'a Rc<Notes>,
}

impl Builder<'_> {
    fn add(&mut self, instance: &Instance, path: &str, values: Map) -> Map {
        let (subcharts, values_type) = (Map::new(), values_type(self.rules));
        let chart = chart_fields(instance, self.scopes.is_empty());
        let root = Map::from_iter([
            ("Capabilities", self.capabilities.clone()),
            ("Chart", if self.rules.has_helm_3_types { chart_struct(&chart) } else { chart.clone().into() }),
            ("Files", chart_files(&instance.chart.parts, self.notes)),
            ("Release", self.release.clone().into()),
            ("Subcharts", subcharts.clone().into()),
            ("Values", values.with_type(values_type).into()),
        ]);
        self.scopes.push(Scope {
            root: root.clone(),
            chart,
            values_type,
            base_path: format!("{path}/templates").into(),
        });
        for child in &instance.children {
            // Helm looks the name up as a path, so a chart with a dot in its name gets no values.
            let own = child
                .name
                .split('.')
                .try_fold(values.clone(), |table, key| table.get(key)?.as_map().cloned());
            let own = own.unwrap_or_else(Map::new);
            if let (Some(Value::Map(inherited)), Some(Value::Map(globals))) =
                (values.get("global"), own.get("global"))
            {
                share_below(&inherited, &globals, 1);
            }
            subcharts
                .insert(child.name.clone(), self.add(child, &format!("{path}/charts/{}", child.name), own));
        }
        root
    }
}

/// Makes the collections in `copy` aliases of those in `original`, from `levels` maps down.
fn share_below(original: &Map, copy: &Map, levels: usize) {
    for (key, value) in original.entries() {
        match (&value, copy.get(&key)) {
            (Value::Map(original), Some(Value::Map(copy))) if levels > 0 => {
                share_below(original, &copy, levels - 1)
            }
            (Value::Map(_), Some(Value::Map(_))) | (Value::List(_), Some(Value::List(_))) => {
                copy.insert(key, value)
            }
            _ => {}
        }
    }
}
