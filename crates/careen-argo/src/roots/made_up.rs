//! The roots that no file holds as an object, since Terraform, Helm or `argocd app create` makes them.

use careen_cluster::sources::read_map;
use careen_cluster::{Cause, Location, Object, Resource};
use careen_files::Files;
use careen_go::path;
use careen_yaml::{Map, Text, Value};

use super::USUAL_HOME;
use crate::installation::OwnRepository;
use crate::spec::text_at;

/// The lists of the argocd-apps chart's values, each with the kind of its entries.
const LISTS_IN_VALUES: [[&str; 2]; 3] =
    [["applications", "Application"], ["applicationsets", "ApplicationSet"], ["projects", "AppProject"]];

/// The fields of such an entry that go into its metadata, each with its name there.
const METADATA_IN_VALUES: [[&str; 2]; 5] = [
    ["name", "name"],
    ["namespace", "namespace"],
    ["finalizers", "finalizers"],
    ["additionalLabels", "labels"],
    ["additionalAnnotations", "annotations"],
];

/// Whether `producer` is an Application that [`application_for_chart`] has made.
pub(crate) fn is_made_up(producer: &Resource) -> bool {
    text_at(&producer.value["spec"]["source"], "repoURL") == OwnRepository::URL
}

/// An Application that syncs the chart in `folder` to Argo CD's own namespace. It is known by the path `place`.
pub(super) fn application_for_chart(
    place: &str,
    folder: &str,
    values_files: &[String],
    values: &Map,
) -> Object {
    let value_files: Value = values_files.iter().map(|file| Value::from(format!("/{file}"))).collect();
    let helm = map([("valueFiles", value_files), ("valuesObject", values.clone().into())]);
    let spec = map([
        ("project", "default".into()),
        ("destination", map([("name", "in-cluster".into()), ("namespace", USUAL_HOME.into())])),
        ("source", map([("repoURL", OwnRepository::URL.into()), ("path", folder.into()), ("helm", helm)])),
        ("syncPolicy", map([("automated", map([("prune", true.into())]))])),
    ]);
    let metadata = map([("name", name_for_chart(folder, values_files).into())]);
    Object::new(object("Application", metadata, spec), Location::new(place, 0))
}

/// The chart's folder and its environment, such as `apps-production`, as a name that a release may have.
fn name_for_chart(folder: &str, values_files: &[String]) -> String {
    let mut words = if folder == "." { "root" } else { path::base(folder) }.to_lowercase();
    if let Some(file) = values_files.last().map(|file| path::base(file)) {
        let stem = &file[..file.len() - path::ext(file).len()];
        words = format!("{words}-{}", stem.trim_start_matches("values").to_lowercase());
    }
    let words =
        words.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut name = Vec::from_iter(words).join("-");
    name.truncate(53);
    name.trim_end_matches('-').to_owned()
}

/// What the argocd-apps chart makes of a file of values. Each entry is its spec, beside a few fields of metadata.
pub(super) fn objects_in_values(file: &str, files: &dyn Files) -> Result<Vec<Object>, Cause> {
    let mut values = Map::default();
    // Beside a chart, the file has only what differs from that chart's own values.
    let [chart, defaults] = ["Chart.yaml", "values.yaml"].map(|name| path::join(&path::dir(file), name));
    if files.kind(&chart)?.is_some() && files.kind(&defaults)?.is_some() {
        values = read_map(&defaults, &files.read(&defaults)?)?;
    }
    careen_values::merge(&mut values, &read_map(file, &files.read(file)?)?);
    let values = Value::from(values);
    let values = values_of_apps_chart(&values);
    let mut objects = Vec::new();
    for [list, kind] in LISTS_IN_VALUES {
        for (name, entry) in entries_of(&values[list]) {
            let mut spec = careen_values::integers(entry);
            let mut metadata = Map::from_iter([("name", name)]);
            for [written, field] in METADATA_IN_VALUES {
                if let Some(value) = spec.make_map().remove(written) {
                    metadata.insert(field, value);
                }
            }
            objects.push(Object::new(object(kind, metadata.into(), spec), Location::new(file, 0)));
        }
    }
    Ok(objects)
}

/// The part of `values` that is for the argocd-apps chart, which may be a dependency.
pub(super) fn values_of_apps_chart(values: &Value) -> &Value {
    values.get("argocd-apps").unwrap_or(values)
}

/// The entries of one of those lists, by name. Before its version 2 the chart had them as a list.
pub(super) fn entries_of(list: &Value) -> Vec<(Text, &Value)> {
    match list {
        Value::Map(entries) => entries.iter().map(|(name, entry)| (name.clone(), entry)).collect(),
        Value::List(entries) => entries.iter().map(|entry| (text_at(entry, "name").into(), entry)).collect(),
        _ => Vec::new(),
    }
}

fn object(kind: &str, metadata: Value, spec: Value) -> Value {
    map([
        ("apiVersion", "argoproj.io/v1alpha1".into()),
        ("kind", kind.into()),
        ("metadata", metadata),
        ("spec", spec),
    ])
}

fn map<const N: usize>(entries: [(&str, Value); N]) -> Value {
    Map::from_iter(entries).into()
}

#[cfg(test)]
mod tests {
    use careen_files::Memory;

    use super::*;

    #[test]
    fn values_beside_a_chart_lie_over_its_own() {
        let defaults = "argocd-apps: {applications: {web: {project: shop, source: {path: usual}}}}";
        let seed = "argocd-apps: {applications: {web: {source: {path: seed}}}}";
        let spec_with = |third: &str| {
            let files = Memory::from_iter([("a/values.yaml", defaults), ("a/seed.yaml", seed), (third, "")]);
            objects_in_values("a/seed.yaml", &files).unwrap()[0].value["spec"].clone()
        };
        let spec = spec_with("a/Chart.yaml");
        assert_eq!([text_at(&spec, "project"), text_at(&spec["source"], "path")], ["shop", "seed"]);
        assert!(spec_with("a/README.md")["project"].is_null());
    }
}
