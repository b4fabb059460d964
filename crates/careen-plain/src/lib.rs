//! The front end for a Helm chart, an overlay or a folder of manifests that no GitOps tool applies.
//!
//! The entry folder is the one producer. A chart is installed and upgraded as `helm` does it. Any other
//! folder is applied as `kubectl apply --prune` does it.

mod apply;
mod chart;
mod folder;

use std::collections::BTreeSet;
use std::sync::Arc;

use careen_cluster::apply::{Root, Side, Wants};
use careen_cluster::front_end::{
    AnyJob, Entry, FrontEnd, Job, MissingInputs, PlanContext, Planned, Render, Tool,
};
use careen_cluster::objects::KindDescription;
use careen_cluster::sources::Tree;
use careen_cluster::{Cause, Installation, Key, Output, Plan, Resource, ResourceKind};
use careen_go::path;
use careen_server::Schemas;
use careen_yaml::{Text, Value};

use self::apply::PlainRules;
pub use self::chart::ValuesLayer;

/// The kind of a folder that has a Chart.yaml.
pub const CHART: ResourceKind = ResourceKind::new(&KindDescription {
    order: 1,
    group: "",
    name: "Chart",
    short_name: "",
    is_producer: true,
});
/// The kind of any other folder.
pub const FOLDER: ResourceKind = ResourceKind::new(&KindDescription {
    order: 2,
    group: "",
    name: "Folder",
    short_name: "",
    is_producer: true,
});

/// The plain front end, with what `helm` or `kubectl` would be told.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Plain {
    /// The namespace of a release, and of objects that name none. Empty is `default`.
    pub namespace: Text,
    /// A chart's release name. `None` is the name in its Chart.yaml.
    pub release_name: Option<String>,
    /// A chart's values, from the lowest to the highest.
    pub values: Vec<ValuesLayer>,
}

impl Plain {
    fn namespace(&self) -> &str {
        if self.namespace.is_empty() { "default" } else { &self.namespace }
    }
}

/// Finds out what the entry folder is, and yields that as a producer.
#[derive(Debug, PartialEq)]
struct EntryJob {
    key: Key,
}

impl Job for EntryJob {
    fn render(&self, render: &mut Render<'_>) -> Result<Output, Cause> {
        let files = render.sources.open(&Tree::repository())?;
        let folder = &self.key.name;
        let is_chart = files.kind(&path::join(folder, "Chart.yaml"))?.is_some();
        let key = Key { kind: if is_chart { CHART } else { FOLDER }, ..self.key.clone() };
        let mut producer = Resource::made(Value::Null, key);
        producer.info.path = folder.clone();
        Ok(Output { resources: vec![Arc::new(producer)], ..Output::default() })
    }
}

impl FrontEnd for Plain {
    fn entry_key(&self, folder: &str) -> Key {
        Key::new(FOLDER, self.namespace.clone(), folder)
    }

    fn entry_job(&self, folder: &str) -> AnyJob {
        AnyJob::new(EntryJob { key: self.entry_key(folder) })
    }

    fn tool(&self, _entry: &Entry<'_>) -> Box<dyn Tool> {
        Box::new(self.clone())
    }

    fn predict(
        &self,
        before: Option<&Side<'_>>,
        after: Option<&Side<'_>>,
        touched: &BTreeSet<Key>,
    ) -> Result<(Plan, Wants), Cause> {
        careen_cluster::apply::predict::<PlainRules>(before, after, touched)
    }

    fn install(&self, side: &Side<'_>, schemas: &Schemas) -> Result<Installation, Cause> {
        careen_cluster::apply::install::<PlainRules>(side, schemas)
    }
}

impl Tool for Plain {
    fn plan(&self, producer: &Resource, context: PlanContext<'_>) -> Planned {
        let job = match producer.key.kind {
            CHART => chart::plan(self, producer, context).map(AnyJob::new),
            _ => Ok(AnyJob::new(folder::FolderJob::new(&producer.info.path, self.namespace()))),
        };
        Planned { job, missing: MissingInputs::default() }
    }

    fn root(&self, side: &Side<'_>) -> Root {
        let unrendered = || Arc::new(Resource::made(Value::Null, self.entry_key(side.entry_folder())));
        Root { resource: side.producers().next().cloned().unwrap_or_else(unrendered), is_implied: false }
    }

    fn namespace(&self) -> &str {
        Plain::namespace(self)
    }
}
