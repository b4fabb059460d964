//! Makes inputs of the size that people have, from the chart and the overlay beside this file.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use crate::Result;
use crate::system::{copy_folder, root};

pub(super) const APPS: usize = 24;

pub(super) fn write(file: &Path, text: &str) -> Result<()> {
    fs::create_dir_all(file.parent().ok_or("a file needs a folder")?)?;
    Ok(fs::write(file, text)?)
}

pub(super) fn copy_own(name: &str, to: &Path) -> Result<()> {
    copy_folder(&root().join("xtask/src/dist/training").join(name), to)
}

/// The chart, with this many parts. One with many has a large CRD too.
pub(super) fn chart(folder: &Path, parts: usize) -> Result<()> {
    copy_own("chart", folder)?;
    let pattern = folder.join("templates/PART.yaml");
    let template = fs::read_to_string(&pattern)?;
    fs::remove_file(pattern)?;
    let mut values = fs::read_to_string(folder.join("values.yaml"))?;
    for number in 0..parts {
        let part = format!("part{number}");
        write(&folder.join(format!("templates/{part}.yaml")), &template.replace("PART", &part))?;
        // Most of a real chart is switched off, and most of its values are comments.
        writeln!(values, "  {part}:\n    enabled: {}\n    port: {}", number % 3 != 2, 8000 + number)?;
        for option in 0..12 {
            writeln!(
                values,
                "    ## @param {part}.option{option} What this option does, and when to set it"
            )?;
            writeln!(values, "    ##\n    option{option}: {}\n", ["{}", "[]", "\"\"", "false"][option % 4])?;
        }
    }
    write(&folder.join("values.yaml"), &values)?;
    if parts > 10 {
        write(&folder.join("crds/monitors.yaml"), &definition()?)?;
    }
    Ok(())
}

/// A CRD of about 200 KB, nearly all of it descriptions.
pub(super) fn definition() -> Result<String> {
    let mut schema = String::new();
    for group in 0..24 {
        writeln!(schema, "group{group}:\n  type: object\n  required:\n  - field1\n  properties:")?;
        for field in 0..24 {
            let text = "This field selects the pods that the monitor watches, by a label that they all have.";
            let description = match field % 3 {
                0 => format!("|-\n        {text}\n\n        {text}\n        It is \"optional\"."),
                1 => format!("{text}\n        {text}"),
                _ => format!("'Note: {text}'"),
            };
            writeln!(schema, "    field{field}:\n      description: {description}\n      type: string")?;
        }
    }
    let mut text = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: monitors.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Monitor, plural: monitors}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
"
    .to_owned();
    for line in schema.lines() {
        writeln!(text, "{}", format!("{:14}{line}", "").trim_end())?;
    }
    Ok(text)
}

/// A Flux repository in which each app has a Kustomization and a release. The first app has the large chart.
pub(super) fn fleet(folder: &Path, registry: &str) -> Result<()> {
    let mut cluster = fs::read_to_string(root().join("examples/clusters/staging/sync.yaml"))?;
    cluster.truncate(cluster.rfind("---").ok_or("the example has one object")?);
    for number in 0..APPS {
        let app = format!("app{number}");
        let chart = if number == 0 { "large" } else { "small" };
        let depends_on = if number == 0 { "[]" } else { "[{name: app0}]" };
        write!(
            cluster,
            "---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {{name: {app}, namespace: flux-system}}
spec:
  interval: 1h
  path: ./apps/{app}
  prune: true
  dependsOn: {depends_on}
  targetNamespace: default
  sourceRef: {{kind: GitRepository, name: flux-system}}
  postBuild: {{substituteFrom: [{{kind: ConfigMap, name: cluster-settings}}]}}
"
        )?;
        let release = format!(
            "---
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata:
  name: {app}
spec:
  interval: 1h
  insecure: true
  url: oci://{registry}/{chart}
  ref:
    tag: 1.0.{}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: {app}
spec:
  interval: 1h
  chartRef: {{kind: OCIRepository, name: {app}}}
  values:
    retired: true
    defaults:
      tag: old
      env:
        host: {app}.${{DOMAIN}}
",
            number % 4
        );
        write(&folder.join(format!("apps/{app}/release.yaml")), &release)?;
        write(&folder.join(format!("apps/{app}/kustomization.yaml")), "resources:\n  - ./release.yaml\n")?;
    }
    write(&folder.join("cluster/sync.yaml"), &cluster)
}
