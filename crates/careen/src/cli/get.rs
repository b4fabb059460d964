//! `careen get`: lists of Kustomizations, HelmReleases, Applications and images.

use std::mem::ManuallyDrop;

use careen::flux::{Key, Kind, Producer};
use careen::yaml::json::{self, Format};
use careen::yaml::{self, Map, Value};
use careen::{ClusterBuild, Project, plain};
use clap::{Args, ValueEnum};

use super::cluster::{self, ClusterFlags, Session, Subject};
use super::formats::record;
use super::output::{self, Failure};

#[derive(Args)]
#[command(after_help = "Examples:
  careen get hr
  careen get images -o name")]
pub(super) struct Get {
    /// What to list
    #[arg(default_value = "all", value_parser = Subject::parser(&[Subject::Images]))]
    what: Subject,

    /// Only the Kustomization, HelmRelease or Application of this name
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

/// What one cluster has.
struct Listing<'a> {
    /// `None` if it is the only one.
    cluster: Option<&'a str>,
    rows: Vec<Row>,
}

/// One listed thing, in each form.
struct Row {
    table: Table,
    /// Its cells under the headings of `table`.
    cells: Vec<String>,
    name: String,
    record: Value,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Table {
    Folders,
    Releases,
    Applications,
    Sets,
    Images,
}

impl Table {
    fn headings(self) -> &'static [&'static str] {
        match self {
            Self::Folders => &["NAMESPACE", "NAME", "PATH"],
            Self::Releases => &["NAMESPACE", "NAME", "CHART", "VERSION", "SOURCE"],
            Self::Applications => &["NAMESPACE", "NAME", "PROJECT", "DESTINATION", "SOURCE"],
            Self::Sets => &["NAMESPACE", "NAME", "APPLICATIONS"],
            Self::Images => &["IMAGE"],
        }
    }
}

impl Get {
    pub(super) fn run(self, session: &mut Session) -> Result<(), Failure> {
        let mut options = self.cluster.options(session)?;
        options.settings.shows_secrets = true;
        options.settings.charts.skip_crds = true;
        let project = ManuallyDrop::new(Project::open(&self.cluster.path, options)?);
        let built =
            ManuallyDrop::new(project.build(&self.cluster.selection(self.what, self.name.as_deref()))?);

        for cluster in &built.clusters {
            self.cluster.tell_versions(&cluster.name, "", &cluster.build.versions);
        }
        output::warn_of(&built.warnings);
        if built.failures.is_empty() || self.keep_going {
            let listings = Vec::from_iter(built.clusters.iter().map(|cluster| self.listing(cluster)));
            self.cluster.print(&[match self.output {
                Form::Table => tables(&listings),
                Form::Yaml => yaml::to_yaml(&records(&listings)),
                Form::Json => json::to_string(&records(&listings), Format::INDENTED) + "\n",
                Form::Name => names(&listings),
            }])?;
        }
        cluster::check(&built.failures)
    }

    fn listing<'a>(&self, cluster: &'a ClusterBuild) -> Listing<'a> {
        let mut rows = Vec::new();
        if self.what == Subject::Images {
            for image in careen::review::images(cluster.build.objects().map(|object| &object.value)) {
                let name = image.to_string();
                rows.push(Row {
                    table: Table::Images,
                    cells: vec![name.clone()],
                    name,
                    record: image.into(),
                });
            }
        } else {
            rows.extend(cluster.build.producers.iter().filter_map(|producer| self.row(producer)));
        }
        Listing { cluster: cluster.name.as_deref(), rows }
    }

    /// `None` for a kind that is not listed.
    fn row(&self, producer: &Producer) -> Option<Row> {
        let key = &producer.resource.key;
        let name = if self.what == Subject::All {
            format!("{}/{}", key.kind, key.name)
        } else {
            key.name.to_string()
        };
        let mut cells = vec![key.namespace.to_string(), name.clone()];
        let mut record = identity(key);
        let table = match key.kind {
            Kind::Kustomization => {
                let spec = &producer.resource.value["spec"];
                let path = spec["path"].as_str().unwrap_or("./");
                cells.push(path.to_owned());
                record.extend([("path", path.into()), ("sourceRef", spec["sourceRef"].clone())]);
                Table::Folders
            }
            plain::FOLDER => {
                cells.push(key.name.to_string());
                record.insert("path", key.name.clone());
                Table::Folders
            }
            Kind::HelmRelease | plain::CHART => Table::Releases,
            careen::argo::APPLICATION => {
                describe_application(&producer.resource.value["spec"], &mut cells, &mut record);
                return Some(Row { table: Table::Applications, cells, name, record: record.into() });
            }
            careen::argo::APPLICATION_SET => {
                let made = producer.output.iter().flat_map(|output| &output.objects);
                let names =
                    Vec::from_iter(made.map(|application| application.value["metadata"]["name"].clone()));
                cells.push(names.len().to_string());
                record.insert("applications", names);
                Table::Sets
            }
            _ => return None,
        };
        if let Some(release) = &producer.release {
            let source = format!("{}/{}", release.source.kind, release.source.name);
            cells.extend([release.chart.clone(), release.version.clone(), source]);
            record.extend([
                ("chart", &*release.chart),
                ("version", &release.version),
                ("releaseName", &release.name),
            ]);
            record.insert("sourceRef", identity(&release.source));
        }
        Some(Row { table, cells, name, record: record.into() })
    }
}

/// Adds the project, the destination and the sources of an Application with this `spec`.
fn describe_application(spec: &Value, cells: &mut Vec<String>, record: &mut Map) {
    let first_text = |map: &Value, fields: &[&str]| {
        fields.iter().find_map(|field| map[*field].as_str()).unwrap_or_default().to_owned()
    };
    let lone = spec["sourceHydrator"].get("drySource").unwrap_or(&spec["source"]);
    let mut sources = Vec::new();
    let mut names = Vec::new();
    for source in spec["sources"].as_list().unwrap_or(std::slice::from_ref(lone)) {
        let mut described = Map::new();
        for field in ["repoURL", "path", "chart", "targetRevision", "ref"] {
            if let Some(text) = source[field].as_str() {
                described.insert(
                    field,
                    if field == "repoURL" {
                        careen_files::without_credentials(text)
                    } else {
                        text.to_owned()
                    },
                );
            }
        }
        sources.push(Value::from(described));
        match (source["chart"].as_str(), source["path"].as_str()) {
            (Some(chart), _) => names.push(format!("{chart}@{}", first_text(source, &["targetRevision"]))),
            (None, path) => names.extend(path.map(str::to_owned)),
        }
    }
    let destination = &spec["destination"];
    let cluster =
        first_text(destination, &["name", "server"]).replace("https://kubernetes.default.svc", "in-cluster");
    cells.extend([
        first_text(spec, &["project"]),
        format!("{cluster}/{}", first_text(destination, &["namespace"])),
        names.join(","),
    ]);
    record.extend([
        ("project", spec["project"].clone()),
        ("destination", destination.clone()),
        ("sources", sources.into()),
    ]);
}

fn identity(key: &Key) -> Map {
    Map::from_iter([("kind", key.kind.name()), ("name", &key.name), ("namespace", &key.namespace)])
}

fn names(listings: &[Listing<'_>]) -> String {
    let rows = listings.iter().flat_map(|listing| &listing.rows);
    rows.map(|row| format!("{}\n", row.name.escape_debug())).collect()
}

fn records(listings: &[Listing<'_>]) -> Value {
    let items = |rows: &[Row]| rows.iter().map(|row| row.record.clone()).collect::<Value>();
    if let [Listing { cluster: None, rows }] = listings {
        return items(rows);
    }
    let mut records = Vec::new();
    for Listing { cluster, rows } in listings {
        records.push(record([("cluster", cluster.unwrap_or_default().into()), ("items", items(rows))]));
    }
    records.into()
}

fn tables(listings: &[Listing<'_>]) -> String {
    let mut tables = Vec::new();
    for table in [Table::Folders, Table::Releases, Table::Sets, Table::Applications, Table::Images] {
        let mut headings = Vec::from_iter(table.headings().iter().map(|&heading| heading.to_owned()));
        if listings.len() > 1 {
            headings.insert(0, "CLUSTER".to_owned());
        }
        let mut lines = vec![headings];
        for listing in listings {
            for row in listing.rows.iter().filter(|row| row.table == table) {
                let cells = listing.cluster.into_iter().chain(row.cells.iter().map(String::as_str));
                lines.push(cells.map(|cell| cell.escape_debug().to_string()).collect());
            }
        }
        if lines.len() > 1 {
            tables.push(aligned(&lines));
        }
    }
    tables.join("\n")
}

fn aligned(lines: &[Vec<String>]) -> String {
    let mut widths = vec![0; lines.iter().map(Vec::len).max().unwrap_or_default()];
    for cells in lines {
        for (cell, width) in cells.iter().zip(&mut widths) {
            *width = cell.chars().count().max(*width);
        }
    }
    let mut text = String::new();
    for cells in lines {
        let line: String =
            cells.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}   ")).collect();
        text += line.trim_end();
        text.push('\n');
    }
    text
}
