//! The `.` that a chart's files start from.
//!
//! Templates change these maps, and later files see it. So what is one map in helm is one map here:
//! the root of a chart, `.Release`, a subchart's `.Values` and the parent's table for it.

use std::rc::Rc;

use careen_template::{List, Map, Value, types};
use careen_yaml::Text;

use super::Notes;
use super::capabilities::capabilities;
use super::files::chart_files;
use super::functions::VALUES;
use crate::values::{Instance, Link};
use crate::{BuiltIn, Dependency, Maintainer, Options, Resolved};

pub(super) struct Scope {
    root: Map,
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
            capabilities: capabilities(&options.capabilities, notes),
            notes,
        };
        builder.add(&resolved.root, &resolved.root.name, Map::thaw(&resolved.values));
        builder.scopes
    }

    pub(super) fn alter(&self, built_in: &BuiltIn) {
        if let Some(Value::Map(object)) = self.root.get(built_in.object) {
            object.insert(built_in.field, built_in.text.clone());
        }
    }

    /// The `.` for the file called `name`.
    pub(super) fn enter(&self, name: &Text) -> Value {
        let template = Map::from_iter([("BasePath", self.base_path.clone()), ("Name", name.clone())]);
        self.root.insert("Template", template.with_type(&VALUES));
        self.root.with_type(&VALUES).into()
    }
}

struct Builder<'a> {
    scopes: Vec<Scope>,
    release: Map,
    capabilities: Value,
    notes: &'a Rc<Notes>,
}

impl Builder<'_> {
    fn add(&mut self, instance: &Instance, path: &str, values: Map) -> Map {
        let subcharts = Map::new();
        let root = Map::from_iter([
            ("Capabilities", self.capabilities.clone()),
            ("Chart", chart(instance, self.scopes.is_empty()).into()),
            ("Files", chart_files(&instance.chart.parts, self.notes)),
            ("Release", self.release.clone().into()),
            ("Subcharts", subcharts.clone().into()),
            ("Values", values.with_type(&VALUES).into()),
        ]);
        self.scopes.push(Scope { root: root.clone(), base_path: format!("{path}/templates").into() });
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

/// `.Chart`, whose keys are the names of Go's fields.
fn chart(instance: &Instance, is_root: bool) -> Map {
    let metadata = instance.chart.metadata();
    let annotations = match &metadata.annotations {
        Some(annotations) => Map::thaw(annotations).with_type(&types::STRING_MAP),
        None => Map::nil().with_type(&types::STRING_MAP),
    };
    Map::from_iter([
        ("APIVersion", text(&metadata.api_version)),
        ("Annotations", annotations.into()),
        ("AppVersion", text(&metadata.app_version)),
        ("Condition", text(&metadata.condition)),
        ("Dependencies", list(instance.dependencies(), dependency)),
        ("Deprecated", metadata.deprecated.into()),
        ("Description", text(&metadata.description)),
        ("Home", text(&metadata.home)),
        ("Icon", text(&metadata.icon)),
        ("IsRoot", is_root.into()),
        ("Keywords", list(&metadata.keywords, text)),
        ("KubeVersion", text(&metadata.kube_version)),
        ("Maintainers", list(&metadata.maintainers, maintainer)),
        ("Name", text(&instance.name)),
        ("Sources", list(&metadata.sources, text)),
        ("Tags", text(&metadata.tags)),
        ("Type", text(&metadata.kind)),
        ("Version", text(&metadata.version)),
    ])
}

fn maintainer(maintainer: &Maintainer) -> Value {
    Map::from_iter([
        ("Email", text(&maintainer.email)),
        ("Name", text(&maintainer.name)),
        ("URL", text(&maintainer.url)),
    ])
    .into()
}

fn dependency(dependency: &Dependency) -> Value {
    let import = |Link { child, parent }| {
        Map::from_iter([("child", child), ("parent", parent)]).with_type(&types::STRING_MAP).into()
    };
    let imports: List = dependency.import_values.iter().filter_map(Link::import).map(import).collect();
    let fields = [
        ("Alias", text(&dependency.alias)),
        ("Condition", text(&dependency.condition)),
        ("Enabled", dependency.enabled.into()),
        ("ImportValues", imports.into()),
        ("Name", text(&dependency.name)),
        ("Repository", text(&dependency.repository)),
        ("Tags", list(&dependency.tags, text)),
        ("Version", text(&dependency.version)),
    ];
    Map::from_iter(fields).into()
}

fn text(text: &Text) -> Value {
    text.clone().into()
}

fn list<T>(items: &[T], convert: fn(&T) -> Value) -> Value {
    items.iter().map(convert).collect::<List>().into()
}
