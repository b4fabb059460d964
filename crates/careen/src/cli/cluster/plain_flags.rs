//! The flags of a plain chart, which are helm's.

use std::path::PathBuf;

use careen::values::SetFlag;
use careen::{PlainOptions, Values};
use clap::Args;

use super::Session;

#[derive(Args)]
pub(super) struct PlainFlags {
    /// Read the chart's values from this file, or `-` for stdin
    #[arg(short = 'f', long, value_delimiter = ',', value_name = "FILE")]
    values: Vec<PathBuf>,

    /// Set values: a.b=1,c[0]=x
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,

    /// Set values as strings
    #[arg(long, value_name = "KEY=VALUE")]
    set_string: Vec<String>,

    /// Set values from JSON, or merge a JSON object
    #[arg(long, value_name = "KEY=JSON")]
    set_json: Vec<String>,

    /// Set one value to exactly this text
    #[arg(long, value_name = "KEY=TEXT")]
    set_literal: Vec<String>,

    /// The name of the chart's release [default: the chart's name]
    #[arg(long, value_name = "NAME")]
    release_name: Option<String>,
}

impl PlainFlags {
    pub(super) fn options(
        &self,
        namespace: Option<&str>,
        session: &mut Session,
    ) -> std::io::Result<PlainOptions> {
        let mut values = Vec::new();
        for file in &self.values {
            if file == "-" {
                values.push(Values::Text {
                    name: "standard input".to_owned(),
                    contents: session.standard_input()?,
                });
            } else {
                values.push(Values::File(file.clone()));
            }
        }
        // helm applies them in this order, whatever their order on the line.
        let in_order = [
            (SetFlag::Json, &self.set_json),
            (SetFlag::Typed, &self.set),
            (SetFlag::String, &self.set_string),
            (SetFlag::Literal, &self.set_literal),
        ];
        for (syntax, texts) in in_order {
            for text in texts {
                values.push(Values::Set { syntax, text: text.clone() });
            }
        }
        Ok(PlainOptions {
            namespace: namespace.map(str::to_owned),
            release_name: self.release_name.clone(),
            values,
        })
    }
}
