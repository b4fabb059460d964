//! `libraries`: a chart's libraries prepared, merged, or as a table of their rules.

use careen::helm::{Library, Options};
use careen::values::merge;
use careen::yaml::{Map, Text, Value};
use careen_report::escape;

use super::common::{Common, Format, Subject};
use crate::cli::chart_flags::chart_failure;
use crate::cli::formats::record;
use crate::cli::output::{self, Failure};

#[derive(clap::Args)]
pub(crate) struct Libraries {
    /// The chart's folder or archive
    chart: String,
    /// A file, a folder ending in `/`, or subchart:NAME [default: those in libraries/_order.yaml]
    #[arg(long, value_name = "ENTRY")]
    library: Vec<String>,
    /// Merge the libraries, first to last
    #[arg(long, conflicts_with = "table")]
    merged: bool,
    /// List each entry's rules instead, enabled or not
    #[arg(long)]
    table: bool,
    #[command(flatten)]
    common: Common,
}

impl Libraries {
    pub(super) fn run(self) -> Result<(), Failure> {
        let common = &self.common;
        let resolved = common.resolve(&self.chart, &common.read_layers(&Subject::default(), &[])?.layers)?;
        let options = Options {
            release: common.release(),
            capabilities: common.cluster.capabilities()?,
            ..Options::default()
        };
        let entries = Some(&self.library[..]).filter(|entries| !entries.is_empty());
        let libraries = resolved.libraries(entries, &options, &common.layers.cache());
        let libraries = libraries.map_err(|error| chart_failure(&error, &resolved.secrets))?;
        let enabled = libraries.iter().filter_map(|library| Some((&library.name, library.config.as_ref()?)));

        if self.table && common.output == Format::Markdown {
            output::print(markdown(&libraries).as_bytes())
        } else if self.table {
            common.print(libraries.iter().map(row).collect::<Value>())
        } else if self.merged {
            let mut merged = Map::new();
            for (_, config) in enabled {
                merge(&mut merged, config);
            }
            common.print(merged)
        } else {
            let separate = enabled.map(|(name, config)| {
                record([("name", name.clone().into()), ("config", config.clone().into())])
            });
            common.print(separate.collect::<Value>())
        }
    }
}

fn row(library: &Library) -> Value {
    let list = |texts: &[Text]| texts.iter().cloned().map(Value::String).collect();
    record([
        ("name", library.name.clone().into()),
        ("entry", library.entry.as_str().into()),
        ("enable", library.enable.clone().into()),
        ("enabled", library.config.is_some().into()),
        ("inject", list(&library.inject)),
        ("unset", list(&library.unset)),
        ("skippable", list(&library.skippable)),
    ])
}

fn markdown(libraries: &[Library]) -> String {
    let list = |texts: &[Text]| texts.iter().map(|text| code(text)).collect::<Vec<_>>().join(", ");
    let mut table =
        "| Name | Entry | Enable | Enabled | Inject | Unset | Skippable |\n|---|---|---|---|---|---|---|\n"
            .to_owned();
    for Library { name, entry, config, enable, inject, unset, skippable } in libraries {
        let cells = [
            code(name),
            code(entry),
            code(enable),
            config.is_some().to_string(),
            list(inject),
            list(unset),
            list(skippable),
        ];
        table += &format!("| {} |\n", cells.join(" | "));
    }
    table
}

/// A code span that stays inside its cell, whatever `text` holds.
fn code(text: &str) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ").replace('|', "\\|");
    if text.is_empty() { text } else { escape::code_span(&text) }
}
