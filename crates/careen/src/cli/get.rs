//! `careen get`: lists of clusters, producers, sources and images, and the tree of producers.

use std::mem::ManuallyDrop;

use careen::flux::{Key, Kind, Producer};
use careen::report::tree::{self, Tree};
use careen::yaml::json::{self, Format};
use careen::yaml::{self, Map, Value};
use careen::{Built, ClusterBuild, Namespaces, Project, plain};
use careen_report::counted;
use clap::{Args, ValueEnum};

use super::cluster::{self, ClusterFlags, Session, Subject};
use super::formats::record;
use super::inventory;
use super::output::{self, Failure};

#[derive(Args)]
#[command(after_help = "Examples:
  careen get hr
  careen get clusters
  careen get tree -o mermaid
  careen get images -o wide")]
pub(super) struct Get {
    /// What to list
    #[arg(default_value = "all", value_parser = Subject::parser(&[Subject::Images, Subject::Clusters, Subject::Sources, Subject::Tree]))]
    what: Subject,

    /// Only the Kustomization, HelmRelease or Application so named
    name: Option<String>,

    /// The format to print in
    #[arg(short, long, value_enum, default_value_t = Form::Table, value_name = "FORMAT")]
    output: Form,

    /// Give each image with its owners in JSON and YAML, and not as a bare name
    #[arg(long, default_value = "true")]
    owners: bool,

    /// List what did render even if something failed. The exit status is still 1
    #[arg(long)]
    keep_going: bool,

    #[command(flatten)]
    cluster: ClusterFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Form {
    Table,
    /// A table with each owner of an image, and each reader of a source
    Wide,
    Yaml,
    Json,
    /// One name a line
    Name,
    /// The tree as a Mermaid flowchart
    Mermaid,
}

/// What one cluster has.
struct Listing {
    /// `None` if it is the only one.
    cluster: Option<String>,
    rows: Vec<Row>,
}

/// One listed thing, in each form.
pub(super) struct Row {
    pub table: Table,
    /// Its cells under the headings of `table`.
    pub cells: Vec<String>,
    pub name: String,
    pub record: Value,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Table {
    Folders,
    Releases,
    Applications,
    Sets,
    Images,
    ImageOwners,
    Clusters,
    Sources,
}

impl Table {
    const ALL: [Self; 8] = [
        Self::Folders,
        Self::Releases,
        Self::Sets,
        Self::Applications,
        Self::Images,
        Self::ImageOwners,
        Self::Clusters,
        Self::Sources,
    ];

    fn headings(self) -> &'static [&'static str] {
        match self {
            Self::Folders => &["NAMESPACE", "NAME", "PATH"],
            Self::Releases => &["NAMESPACE", "NAME", "CHART", "VERSION", "SOURCE"],
            Self::Applications => &["NAMESPACE", "NAME", "PROJECT", "DESTINATION", "SOURCE"],
            Self::Sets => &["NAMESPACE", "NAME", "APPLICATIONS"],
            Self::Images => &["IMAGE"],
            Self::ImageOwners => &["IMAGE", "OBJECT", "PRODUCER"],
            Self::Clusters => &["NAME", "PATH", "VERSIONS", "DESTINATIONS"],
            Self::Sources => &["TYPE", "URL", "REVISION", "OBJECT", "USED BY"],
        }
    }
}

impl Get {
    pub(super) fn run(self, session: &mut Session) -> Result<(), Failure> {
        if self.output == Form::Mermaid && self.what != Subject::Tree {
            return Err(Failure::new("`-o mermaid` is only for `get tree`"));
        }
        let mut options = self.cluster.options(session)?;
        options.settings.shows_secrets = true;
        options.settings.charts.skip_crds = true;
        let project = ManuallyDrop::new(Project::open(&self.cluster.path, options)?);
        if self.what == Subject::Clusters {
            return self.list_clusters(&project);
        }
        let selection = self.cluster.selection(self.what, self.name.as_deref());
        let mut listings = Vec::new();
        let built = ManuallyDrop::new(if self.what == Subject::Tree {
            project.build(&selection)?
        } else {
            let list = |cluster: &ClusterBuild| self.listing(cluster, selection.is_everything());
            let reduced = project.build_each(&selection, Namespaces::AsWritten, list)?;
            listings = reduced.clusters;
            reduced.built
        });

        for cluster in &built.clusters {
            self.cluster.tell_versions(&cluster.name, "", &cluster.build.versions);
        }
        output::warn_of(&built.warnings);
        let can_list = built.failures.is_empty() || self.passes_over_failures(&built);
        if can_list || self.keep_going {
            self.cluster.print(&[if self.what == Subject::Tree {
                self.draw(&built.clusters)
            } else {
                self.write(&listings)
            }])?;
        }
        if can_list { Ok(()) } else { cluster::check(&built.failures) }
    }

    fn list_clusters(&self, project: &Project) -> Result<(), Failure> {
        let mut clusters = project.clusters()?;
        if let Some(name) = &self.name {
            clusters.retain(|cluster| cluster.name == *name);
            if clusters.is_empty() {
                return Err(Failure::new(format_args!("no cluster is named {}", name.escape_debug())));
            }
        }
        let rows = clusters.iter().map(inventory::cluster).collect();
        self.cluster.print(&[self.write(&[Listing { cluster: None, rows }])])
    }

    /// Whether the failures only get a warning. A list of sources is most needed while some are out of reach.
    fn passes_over_failures(&self, built: &Built) -> bool {
        let failures = Vec::from_iter(built.failures.clusters.iter().flat_map(|cluster| &cluster.renders));
        let passes = matches!(self.what, Subject::Sources | Subject::Tree)
            && failures.iter().all(|failure| failure.object.is_some() && failure.cause.is_unknowable());
        if passes {
            output::warn(format_args!(
                "{} could not be rendered here, and may lead to more; `careen build` says why",
                counted(failures.len(), "producer")
            ));
        }
        passes
    }

    fn write(&self, listings: &[Listing]) -> String {
        match self.output {
            Form::Table | Form::Wide | Form::Mermaid => tables(listings),
            Form::Yaml => yaml::to_yaml(&records(listings)),
            Form::Json => json::to_string(&records(listings), Format::INDENTED) + "\n",
            Form::Name => names(listings),
        }
    }

    fn draw(&self, clusters: &[ClusterBuild]) -> String {
        let trees = Vec::from_iter(clusters.iter().map(|own| Tree::new(own.title(), &own.build.producers)));
        match self.output {
            Form::Table | Form::Wide | Form::Name => tree::text(&trees),
            Form::Mermaid => tree::mermaid(&trees),
            Form::Yaml | Form::Json => {
                let mut listings = Vec::new();
                for (cluster, tree) in clusters.iter().zip(&trees) {
                    let row = |record| Row {
                        table: Table::Folders,
                        cells: Vec::new(),
                        name: String::new(),
                        record,
                    };
                    let rows = tree.records().into_iter().map(row).collect();
                    listings.push(Listing { cluster: cluster.name.clone(), rows });
                }
                self.write(&listings)
            }
        }
    }

    fn listing(&self, cluster: &ClusterBuild, is_everything: bool) -> Listing {
        let is_wide = self.output == Form::Wide;
        let rows = match self.what {
            Subject::Images => inventory::images(cluster, self.owners, is_wide),
            Subject::Sources => inventory::sources(cluster, is_everything, is_wide),
            _ => cluster.build.producers.iter().filter_map(|producer| self.row(producer)).collect(),
        };
        Listing { cluster: cluster.name.clone(), rows }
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
            // Only the chart itself has its version, if it lies in git.
            let version = match producer.output.as_ref().and_then(|output| output.chart.as_ref()) {
                Some(chart) if release.version.is_empty() => chart.version.to_string(),
                _ => release.version.clone(),
            };
            cells.extend([release.chart.clone(), version.clone(), source]);
            record.extend([
                ("chart", &*release.chart),
                ("version", &version),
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

pub(super) fn identity(key: &Key) -> Map {
    Map::from_iter([("kind", key.kind.name()), ("name", &key.name), ("namespace", &key.namespace)])
}

fn names(listings: &[Listing]) -> String {
    let rows = listings.iter().flat_map(|listing| &listing.rows);
    rows.map(|row| format!("{}\n", row.name.escape_debug())).collect()
}

fn records(listings: &[Listing]) -> Value {
    let items = |rows: &[Row]| rows.iter().map(|row| row.record.clone()).collect::<Value>();
    if let [Listing { cluster: None, rows }] = listings {
        return items(rows);
    }
    let mut records = Vec::new();
    for Listing { cluster, rows } in listings {
        records
            .push(record([("cluster", cluster.clone().unwrap_or_default().into()), ("items", items(rows))]));
    }
    records.into()
}

fn tables(listings: &[Listing]) -> String {
    let mut tables = Vec::new();
    for table in Table::ALL {
        let mut headings = Vec::from_iter(table.headings().iter().map(|&heading| heading.to_owned()));
        if listings.len() > 1 {
            headings.insert(0, "CLUSTER".to_owned());
        }
        let mut lines = vec![headings];
        for listing in listings {
            for row in listing.rows.iter().filter(|row| row.table == table) {
                let cells = listing.cluster.iter().chain(&row.cells);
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
