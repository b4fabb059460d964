//! `.Chart`, which is a map in Helm 4 and a struct in Helm 3.
//!
//! Templates can tell: a struct refuses a name that it lacks, and `toYaml` gives it the keys of Chart.yaml.

use careen_template::{Element, List, Map, Object, Type, Value, types};
use careen_yaml::Text;

use crate::values::{Instance, Link};
use crate::{Dependency, Maintainer};

/// Helm 4's `.Chart`, whose keys are the names of Go's fields.
pub(super) fn chart_fields(instance: &Instance, is_root: bool) -> Map {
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

/// Helm 3's `.Chart`, as a view of what [`chart_fields`] made.
pub(super) fn chart_struct(fields: &Map) -> Value {
    Value::object(ChartStruct(Struct { shape: &METADATA, values: fields.clone() }))
}

/// A Go struct type.
#[derive(Debug)]
struct Shape {
    name: &'static str,
    /// Each field's name in Go and in JSON, in Go's order.
    fields: &'static [(&'static str, &'static str)],
    /// The fields that JSON has even where they are empty.
    always_written: &'static [&'static str],
}

static METADATA: Shape = Shape {
    name: "chart.Metadata",
    fields: &[
        ("Name", "name"),
        ("Home", "home"),
        ("Sources", "sources"),
        ("Version", "version"),
        ("Description", "description"),
        ("Keywords", "keywords"),
        ("Maintainers", "maintainers"),
        ("Icon", "icon"),
        ("APIVersion", "apiVersion"),
        ("Condition", "condition"),
        ("Tags", "tags"),
        ("AppVersion", "appVersion"),
        ("Deprecated", "deprecated"),
        ("Annotations", "annotations"),
        ("KubeVersion", "kubeVersion"),
        ("Dependencies", "dependencies"),
        ("Type", "type"),
    ],
    always_written: &[],
};

static MAINTAINER: Shape = Shape {
    name: "*chart.Maintainer",
    fields: &[("Name", "name"), ("Email", "email"), ("URL", "url")],
    always_written: &[],
};

static DEPENDENCY: Shape = Shape {
    name: "*chart.Dependency",
    fields: &[
        ("Name", "name"),
        ("Version", "version"),
        ("Repository", "repository"),
        ("Condition", "condition"),
        ("Tags", "tags"),
        ("Enabled", "enabled"),
        ("ImportValues", "import-values"),
        ("Alias", "alias"),
    ],
    always_written: &["Name", "Repository"],
};

static MAINTAINERS: Type = Type::plain("[]*chart.Maintainer", Element::Other);
static DEPENDENCIES: Type = Type::plain("[]*chart.Dependency", Element::Other);

/// A struct whose fields lie in a map.
#[derive(Debug, Clone)]
struct Struct {
    shape: &'static Shape,
    values: Map,
}

impl Object for Struct {
    fn type_name(&self) -> &'static str {
        self.shape.name
    }

    fn field(&self, name: &str) -> Option<Value> {
        let value = self.values.get(name)?;
        let Value::List(list) = &value else { return Some(value) };
        let (list_type, shape) = match name {
            "Maintainers" => (&MAINTAINERS, Some(&MAINTAINER)),
            "Dependencies" => (&DEPENDENCIES, Some(&DEPENDENCY)),
            "ImportValues" => (&types::LIST, None),
            _ => (&types::STRING_LIST, None),
        };
        let mut items = Vec::new();
        for item in list.items().iter() {
            items.push(match (shape, item) {
                (Some(shape), Value::Map(values)) => Value::object(Self { shape, values: values.clone() }),
                _ => item.clone(),
            });
        }
        Some(if items.is_empty() { List::nil(list_type) } else { List::new(list_type, items) }.into())
    }

    fn fields(&self) -> Vec<(&'static str, Value)> {
        self.shape.fields.iter().map(|&(name, _)| (name, self.field(name).unwrap_or_default())).collect()
    }

    fn json_fields(&self) -> Vec<(&'static str, Value)> {
        let mut written = Vec::new();
        for &(name, json_name) in self.shape.fields {
            let value = self.field(name).unwrap_or_default();
            if value.is_true() || self.shape.always_written.contains(&name) {
                written.push((json_name, value));
            }
        }
        written
    }
}

/// The struct that embeds a chart's metadata, and adds `IsRoot`.
#[derive(Debug)]
struct ChartStruct(Struct);

impl ChartStruct {
    fn is_root(&self) -> (&'static str, Value) {
        ("IsRoot", self.0.values.get("IsRoot").unwrap_or_default())
    }
}

impl Object for ChartStruct {
    fn type_name(&self) -> &'static str {
        "struct { chart.Metadata; IsRoot bool }"
    }

    fn field(&self, name: &str) -> Option<Value> {
        if name == "Metadata" { Some(Value::object(self.0.clone())) } else { self.0.field(name) }
    }

    fn fields(&self) -> Vec<(&'static str, Value)> {
        vec![("Metadata", Value::object(self.0.clone())), self.is_root()]
    }

    fn json_fields(&self) -> Vec<(&'static str, Value)> {
        let mut written = self.0.json_fields();
        written.push(self.is_root());
        written
    }
}
