//! `merge`, `show` and `get`: the values as they are, or where they came from.

use careen::helm::Stored;
use careen::values::Path;
use careen::yaml::Map;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::common::{Common, Subject};
use crate::cli::output::Failure;

#[derive(clap::Args)]
pub(crate) struct Merge {
    /// Values files, read before any -f
    #[arg(value_name = "FILE")]
    files: Vec<String>,
    /// Print the layer, file and line of each leaf instead
    #[arg(long)]
    origins: bool,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
pub(crate) struct Show {
    /// The chart's folder or archive
    chart: String,
    #[command(flatten)]
    view: View,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
pub(crate) struct Get {
    /// Such as .image.tag or .pools[0].size
    path: String,
    /// Print whether the path is present instead
    #[arg(long, conflicts_with = "origins")]
    exists: bool,
    /// Read the values of this chart, defaults included
    #[arg(long)]
    chart: Option<String>,
    #[command(flatten)]
    view: View,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
struct View {
    /// Print the layer, file and line of each leaf instead
    #[arg(long)]
    origins: bool,
    /// Use what a deploy tool would store in the release
    #[arg(long, requires = "chart", value_parser = PossibleValuesParser::new(["config", "chart"]).map(stored))]
    stored: Option<Stored>,
}

fn stored(name: String) -> Stored {
    if name == "config" { Stored::Config } else { Stored::Chart }
}

impl View {
    fn subject<'a>(&self, chart: Option<&'a str>) -> Subject<'a> {
        Subject { chart, stored: self.stored, with_origins: self.origins, files: &[] }
    }
}

impl Merge {
    pub(super) fn run(self) -> Result<(), Failure> {
        print(
            &self.common,
            &Subject { files: &self.files, with_origins: self.origins, ..Subject::default() },
            &Path::default(),
        )
    }
}

impl Show {
    pub(super) fn run(self) -> Result<(), Failure> {
        print(&self.common, &self.view.subject(Some(&self.chart)), &Path::default())
    }
}

impl Get {
    pub(super) fn run(self) -> Result<(), Failure> {
        let path = Path::parse(&self.path)?;
        let subject = self.view.subject(self.chart.as_deref());
        if self.exists {
            return self.common.print(path.get(&self.common.tree(&subject)?.values).is_some());
        }
        print(&self.common, &subject, &path)
    }
}

fn print(common: &Common, subject: &Subject, path: &Path) -> Result<(), Failure> {
    let tree = common.tree(subject)?;
    let value = path.get(&tree.values);
    if !subject.with_origins {
        return common.print(value.unwrap_or_default());
    }
    // A path into a list has the origin of the list.
    let origins = tree.origins.iter().filter(|(leaf, _)| value.is_some() && leaf.overlaps(path));
    common.print(origins.map(|(leaf, origin)| (leaf.to_string(), origin.to_value())).collect::<Map>())
}
