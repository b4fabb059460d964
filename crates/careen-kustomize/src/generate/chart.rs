//! `helmCharts`: what `helm template` would print, rendered here and read as resources.

use std::sync::Arc;

use careen_files::{Files, Kind};
use careen_go::path;
use careen_helm::{Chart, KubeVersion, Selection, release_name_from_template};
use careen_yaml::{Dialect, Map, Text, Value};

use crate::HelmOptions;
use crate::context::{Context, Work};
use crate::error::{Error, Problem, Result, invalid};
use crate::folder::{File, Folder};
use crate::kustomization::fields::HelmChart;
use crate::location::Location;
use crate::patch::Merger;
use crate::resource::{Maker, Resource, read_resources};
use crate::tree;

pub(crate) fn inflate(
    entry: &HelmChart,
    home: &str,
    helm: Option<&HelmOptions>,
    folder: &Folder,
    context: &mut Context,
) -> Result<Vec<Resource>> {
    let helm = helm.ok_or_else(|| invalid("`helmCharts` needs `--enable-helm`"))?;
    if !entry.release_name.is_empty() && !entry.name_template.is_empty() {
        return Err(invalid("a chart takes `releaseName` or `nameTemplate`, not both"));
    }
    let chart = Found::of(entry, home, helm, folder)?;
    let values = values(entry, &chart, folder, context)?;
    let stream = render(entry, &chart, &values, helm, &context.charts)
        .map_err(|error| Problem::Chart { chart: entry.name.to_string(), error: Box::new(error) })?;
    context.budget.spend(Work::BytesRead, stream.len())?;
    let output = File {
        path: format!("the output of {}", folder.shown(&chart.entry)).into(),
        contents: Arc::new(stream),
    };
    let mut resources = read_resources(&output.text()?, &output.path, &context.schema)?;
    for resource in &mut resources {
        resource.history.maker = Maker::Chart;
        resource.leave_trace()?;
    }
    Ok(resources)
}

/// A chart's folder.
struct Found {
    files: Arc<dyn Files>,
    /// The path in `files`.
    path: String,
    /// The path from the kustomization, which for a remote chart is where kustomize would unpack it.
    entry: String,
    is_fetched: bool,
}

impl Found {
    fn of(entry: &HelmChart, home: &str, helm: &HelmOptions, folder: &Folder) -> Result<Self> {
        let HelmChart { name, version, repo, .. } = entry;
        if name.is_empty() {
            return Err(invalid("a chart needs a `name`"));
        }
        let mut home = if home.is_empty() { "charts" } else { home }.to_owned();
        if !version.is_empty() && !repo.is_empty() {
            home = path::join(&home, &format!("{name}-{version}"));
        }
        let chart_path = path::join(&home, name);
        let path = folder.locate(&chart_path);
        if folder.files.kind(&path)? == Some(Kind::Folder) {
            let files = Arc::clone(folder.cloned.map_or(&helm.files, |cloned| &cloned.files));
            return Ok(Self { files, path, entry: chart_path, is_fetched: false });
        }
        if repo.is_empty() {
            return Err(invalid(format!("no chart at {}, and no `repo`", folder.shown(&chart_path))));
        }
        let version = match entry.version.as_str() {
            "" if entry.devel => ">0.0.0-0",
            "" => "*",
            stated => stated,
        };
        let files = folder.remote.chart(&entry.repo, &entry.name, version)?;
        let path = files.list(".")?.first().map(|only| only.name.clone()).unwrap_or_default();
        Ok(Self { files, path, entry: chart_path, is_fetched: true })
    }

    /// A file of values, which may be one of the fetched chart's own.
    fn read(&self, file: &str, folder: &Folder) -> Result<File> {
        match path::clean(file).strip_prefix(&format!("{}/", self.entry)).filter(|_| self.is_fetched) {
            Some(own) => Ok(File {
                path: folder.shown(file).into(),
                contents: self.files.read(&path::join(&self.path, own))?,
            }),
            None => folder.read(file),
        }
    }
}

fn values(entry: &HelmChart, chart: &Found, folder: &Folder, context: &Context) -> Result<Map> {
    if !matches!(entry.values_merge.as_str(), "" | "override" | "merge" | "replace") {
        return Err(invalid("`valuesMerge` must be override, merge or replace"));
    }
    let as_helm_reads = |file: File| {
        let values = careen_values::read_values(&file.contents);
        values.map_err(|error| invalid(error.to_string()).at(Location::new(&file.path, 0)))
    };
    let main_file = || match entry.values_file.as_str() {
        "" => chart.read(&path::join(&chart.entry, "values.yaml"), folder),
        given => chart.read(given, folder),
    };
    let mut values = match entry.values_merge.as_str() {
        _ if entry.values_inline.is_empty() => as_helm_reads(main_file()?)?,
        "replace" => careen_values::floats(&entry.values_inline),
        _ => careen_values::floats(&merge_inline(entry, &main_file()?, context)?),
    };
    for path in &entry.additional_values_files {
        careen_values::merge(&mut values, &as_helm_reads(chart.read(path, folder)?)?);
    }
    Ok(values)
}

/// Inline values meet the file's in a strategic merge, where a null removes a key and so restores its default.
fn merge_inline(entry: &HelmChart, file: &File, context: &Context) -> Result<Map> {
    let yaml_error = |error| Error::yaml(error, &file.path);
    let refuse = |reason: String| invalid(reason).at(Location::new(&file.path, 0));
    let written = careen_yaml::parse_first(&file.text()?).map_err(yaml_error)?;
    let written =
        written.ok_or_else(|| refuse("`valuesInline` cannot be merged with an empty file".into()))?;
    let inline = tree::from_json(&entry.values_inline.clone().into(), 1);
    let (mut base, patch) = if entry.values_merge == "merge" { (inline, written) } else { (written, inline) };
    let merged = Merger::new(&context.schema, &entry.name).merge_document(&mut base, &patch);
    merged
        .map_err(|conflict| refuse(format!("`valuesInline.{}`: {}", conflict.path(), conflict.mismatch)))?;
    Ok(if let Value::Map(values) = base.decode(Dialect::Kustomize).map_err(yaml_error)? {
        values
    } else {
        Map::new()
    })
}

fn render(
    entry: &HelmChart,
    chart: &Found,
    values: &Map,
    helm: &HelmOptions,
    context: &crate::ChartContext,
) -> Result<Vec<u8>, careen_helm::Error> {
    let capabilities = careen_helm::Capabilities::of(&context.helm_version);
    let mut options =
        careen_helm::Options { capabilities, environment: context.environment, ..Default::default() };
    if !entry.name_template.is_empty() {
        options.release.name = release_name_from_template(&entry.name_template, &options.environment)?;
    }
    for (setting, given) in
        [(&mut options.release.name, &entry.release_name), (&mut options.release.namespace, &entry.namespace)]
    {
        if !given.is_empty() {
            *setting = given.to_string();
        }
    }
    let own_version = Some(entry.kube_version.as_str()).filter(|version| !version.is_empty());
    if let Some(version) = own_version.or(helm.kube_version.as_deref()) {
        options.capabilities.kube_version = KubeVersion::parse(version)?;
    }
    let more: Vec<Text> = match entry.api_versions.as_slice() {
        [] => helm.api_versions.iter().map(Text::new).collect(),
        own => own.to_vec(),
    };
    let more = more.iter().flat_map(|versions| versions.split(',')).map(Text::new);
    options.capabilities.api_versions =
        options.capabilities.api_versions.iter().cloned().chain(more).collect();

    let chart = Chart::load_for(Arc::clone(&chart.files), &chart.path, &context.helm_version)?;
    let selection =
        Selection { crds: entry.include_crds, hooks: !entry.skip_hooks, tests: !entry.skip_tests };
    let rendered = careen_helm::render(&chart, values, &options, &context.cache);
    let mut usage = context.usage.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    // A failed render tells nothing of what it asked, so it counts as having read the whole list.
    usage.api_questions.listed |= rendered.is_err();
    let rendered = rendered?;
    usage.is_unrepeatable |= rendered.consulted.any();
    if entry.api_versions.is_empty() {
        usage.api_questions.asked.extend(rendered.api_questions.asked.clone());
        usage.api_questions.listed |= rendered.api_questions.listed;
    }
    drop(usage);
    rendered.to_stream(&selection)
}
