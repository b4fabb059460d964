//! `careen get`: lists of Kustomizations, HelmReleases and images.

use careen::flux::{Kind, Producer, ResourceKind};
use careen::yaml::json::{self, Format};
use careen::yaml::{self, Map, Value};
use clap::{Args, ValueEnum};

use super::cluster::{Built, ClusterFlags, Run, Subject};
use super::output::Failure;

#[derive(Args)]
#[command(after_help = "Examples:
  careen get hr
  careen get images -o name")]
pub(super) struct Get {
    /// What to list
    #[arg(default_value = "all", value_parser = Subject::parser(true))]
    what: Subject,

    /// Only the Kustomization or HelmRelease of this name
    name: Option<String>,

    /// The format to print in
    #[arg(short, long, value_enum, default_value_t = Form::Table, value_name = "FORMAT")]
    output: Form,

    /// List what did render even if something failed. The exit status is still 1
    #[arg(long)]
    keep_going: bool,

    #[command(flatten)]
    cluster: ClusterFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Form {
    #[value(alias = "wide")]
    Table,
    Yaml,
    Json,
    /// One name a line
    Name,
}

/// One listed thing, in each form.
struct Row {
    /// Its cells under [`headings`], the namespace first.
    cells: Vec<String>,
    kind: Option<ResourceKind>,
    name: String,
    record: Value,
}

fn headings(kind: Option<ResourceKind>) -> &'static [&'static str] {
    match kind {
        Some(Kind::HelmRelease) => &["NAMESPACE", "NAME", "CHART", "VERSION", "SOURCE"],
        Some(_) => &["NAMESPACE", "NAME", "PATH"],
        None => &["IMAGE"],
    }
}

impl Get {
    pub(super) fn run(self) -> Result<(), Failure> {
        let mut settings = self.cluster.settings()?;
        settings.shows_secrets = true;
        settings.charts.skip_crds = true;
        let run = Run::new(&self.cluster, settings)?;
        let clusters = run.build(&self.cluster.selection(self.what, self.name.as_deref()))?;
        let listed: Vec<_> =
            clusters.iter().map(|built| (built.cluster.as_deref(), self.rows(built))).collect();
        run.finish(&clusters, self.keep_going, || {
            Ok(vec![match self.output {
                Form::Table => tables(&listed),
                Form::Yaml => yaml::to_yaml(&records(&listed)),
                Form::Json => json::to_string(&records(&listed), Format::INDENTED) + "\n",
                Form::Name => listed
                    .iter()
                    .flat_map(|(_, rows)| rows)
                    .map(|row| format!("{}\n", row.name.escape_debug()))
                    .collect(),
            }])
        })
    }

    fn rows(&self, built: &Built) -> Vec<Row> {
        let producers = built.build.producers.iter();
        if self.what != Subject::Images {
            return producers
                .filter_map(|producer| producer_row(producer, self.what == Subject::All))
                .collect();
        }
        let images = careen::review::images(built.build.objects().map(|object| &object.value)).into_iter();
        images
            .map(|image| Row {
                cells: vec![image.to_string()],
                kind: None,
                name: image.to_string(),
                record: image.into(),
            })
            .collect()
    }
}

fn producer_row(producer: &Producer, with_kind: bool) -> Option<Row> {
    let (key, spec) = (&producer.resource.key, &producer.resource.value["spec"]);
    let name = if with_kind { format!("{}/{}", key.kind, key.name) } else { key.name.to_string() };
    let identity = |key: &careen::flux::Key| {
        Map::from_iter([("kind", key.kind.name()), ("name", &key.name), ("namespace", &key.namespace)])
    };
    let (mut cells, mut record) = (vec![key.namespace.to_string(), name.clone()], identity(key));
    match (key.kind, &producer.release) {
        (Kind::Kustomization, _) => {
            let path = spec["path"].as_str().unwrap_or("./");
            cells.push(path.to_owned());
            record.extend([("path", path.into()), ("sourceRef", spec["sourceRef"].clone())]);
        }
        (Kind::HelmRelease, Some(release)) => {
            cells.extend([
                release.chart.clone(),
                release.version.clone(),
                format!("{}/{}", release.source.kind, release.source.name),
            ]);
            record.extend([
                ("chart", &*release.chart),
                ("version", &release.version),
                ("releaseName", &release.name),
            ]);
            record.insert("sourceRef", identity(&release.source));
        }
        (Kind::HelmRelease, None) => {}
        _ => return None,
    }
    Some(Row { cells, kind: Some(key.kind), name, record: record.into() })
}

type Listed<'a> = [(Option<&'a str>, Vec<Row>)];

fn records(listed: &Listed<'_>) -> Value {
    let items = |rows: &[Row]| rows.iter().map(|row| row.record.clone()).collect::<Value>();
    match listed {
        [(None, rows)] => items(rows),
        several => several
            .iter()
            .map(|(cluster, rows)| {
                Map::from_iter([("cluster", cluster.unwrap_or_default().into()), ("items", items(rows))])
                    .into()
            })
            .collect(),
    }
}

fn tables(listed: &Listed<'_>) -> String {
    let table_of = |kind: Option<ResourceKind>| {
        let mut lines = Vec::new();
        for (cluster, rows) in listed {
            let cells =
                rows.iter().filter(|row| row.kind == kind).map(|row| row.cells.iter().map(String::as_str));
            lines.extend(cells.map(|cells| {
                cluster.iter().copied().chain(cells).map(|cell| cell.escape_debug().to_string()).collect()
            }));
        }
        let heading = (listed.len() > 1)
            .then_some(&"CLUSTER")
            .into_iter()
            .chain(headings(kind))
            .map(|&text| text.to_owned());
        (!lines.is_empty()).then(|| aligned(&[vec![heading.collect()], lines].concat()))
    };
    [Some(Kind::Kustomization), Some(Kind::HelmRelease), None]
        .into_iter()
        .filter_map(table_of)
        .collect::<Vec<_>>()
        .join("\n")
}

fn aligned(lines: &[Vec<String>]) -> String {
    let width = |column: usize| {
        lines.iter().filter_map(|cells| cells.get(column)).map(|cell| cell.chars().count()).max()
    };
    let widths: Vec<usize> = (0..).map_while(width).collect();
    let line = |cells: &Vec<String>| {
        cells.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}   ")).collect::<String>()
    };
    lines.iter().map(|cells| line(cells).trim_end().to_owned() + "\n").collect()
}
