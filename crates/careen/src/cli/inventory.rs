//! The rows of `careen get` for clusters, sources and images.

use careen::flux::Key;
use careen::review::ImageOwner;
use careen::yaml::{Map, Value};
use careen::{ClusterBuild, ClusterSummary};

use super::formats::record;
use super::get::{Row, Table, identity};

/// The most producers that a cell of the plain table names. Any others are counted.
const MAX_NAMED: usize = 2;

pub(super) fn cluster(summary: &ClusterSummary) -> Row {
    let ClusterSummary { name, entry, versions, destinations } = summary;
    let versions_cell =
        Vec::from_iter(versions.iter().map(|used| format!("{} {}", used.program, used.version)));
    Row {
        table: Table::Clusters,
        cells: vec![name.clone(), entry.clone(), versions_cell.join(", "), destinations.join(", ")],
        name: name.clone(),
        record: record([
            ("name", name.as_str().into()),
            ("path", entry.as_str().into()),
            ("versions", careen_report::versions::to_value(versions)),
            ("destinations", destinations.iter().map(|name| Value::from(name.as_str())).collect()),
        ]),
    }
}

/// A row for each source. One that no selected producer reads is left out, unless all are selected.
pub(super) fn sources(cluster: &ClusterBuild, is_everything: bool, is_wide: bool) -> Vec<Row> {
    let mut rows = Vec::new();
    for (source, readers) in
        cluster.build.sources.iter().filter(|(_, readers)| is_everything || !readers.is_empty())
    {
        let mut record = source.object.as_ref().map(identity).unwrap_or_default();
        record.extend([("type", source.protocol), ("url", &source.url), ("revision", &source.revision)]);
        record.insert("usedBy", Value::from_iter(readers.iter().map(|key| Value::from(identity(key)))));
        let named = if is_wide { readers.len() } else { readers.len().min(MAX_NAMED) };
        let mut used_by = Vec::from_iter(readers[..named].iter().map(Key::to_string)).join(", ");
        if named < readers.len() {
            used_by += &format!(" and {} more", readers.len() - named);
        }
        let object = source.object.as_ref().map(Key::to_string);
        let shown_object = object.clone().unwrap_or_default();
        rows.push(Row {
            table: Table::Sources,
            cells: vec![
                source.protocol.to_owned(),
                source.url.clone(),
                source.revision.clone(),
                shown_object,
                used_by,
            ],
            name: if source.url.is_empty() { object.unwrap_or_default() } else { source.url.clone() },
            record: record.into(),
        });
    }
    rows
}

/// A row for each image, or if `is_wide` for each of its owners.
pub(super) fn images(cluster: &ClusterBuild, has_owners: bool, is_wide: bool) -> Vec<Row> {
    let mut rows = Vec::new();
    for (image, owners) in careen::review::image_owners(&cluster.build) {
        let name = image.to_string();
        if is_wide {
            for ImageOwner { producer, object } in owners {
                let cells = vec![name.clone(), object.identity().to_string(), producer.to_string()];
                rows.push(Row { table: Table::ImageOwners, cells, name: name.clone(), record: Value::Null });
            }
            continue;
        }
        let record = if has_owners {
            record([("image", image.into()), ("owners", owners.iter().map(owner).collect())])
        } else {
            image.into()
        };
        rows.push(Row { table: Table::Images, cells: vec![name.clone()], name, record });
    }
    rows
}

fn owner(ImageOwner { producer, object }: &ImageOwner) -> Value {
    let object = object.identity();
    let mut record =
        Map::from_iter([("kind", object.kind), ("namespace", object.namespace), ("name", object.name)]);
    record.insert("producer", identity(producer));
    record.into()
}
