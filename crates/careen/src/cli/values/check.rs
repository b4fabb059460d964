//! `check`: every way in which the values fail their schemas, with the line to fix.

use careen::files::Host;
use careen::helm::{Cache, Resolved, SchemaProblem};
use careen::values::schema::{Schema, Violation};
use careen::values::{Origins, Path, Place, SecretTexts};
use careen::yaml::Map;

use super::common::{Common, Subject, Tree};
use crate::cli::formats::record;
use crate::cli::output::Failure;

#[derive(clap::Args)]
pub(crate) struct Check {
    /// A JSON Schema that refers to no other file
    #[arg(long, value_name = "FILE")]
    schema: Option<String>,
    /// Check the values of this chart, against its own schemas too
    #[arg(long)]
    chart: Option<String>,
    #[command(flatten)]
    common: Common,
}

impl Check {
    pub(super) fn run(self) -> Result<(), Failure> {
        let schema = self.schema.as_ref().map(|path| Schema::load(&Host, path)).transpose()?;
        let subject = Subject { with_origins: true, ..Subject::default() };
        let layers = self.common.read_layers(&subject, &[])?.layers;
        match &self.chart {
            Some(chart) => {
                let cache = self.common.layers.cache();
                self.common
                    .resolve(chart, &layers)?
                    .forgiving_service(|resolved| check_chart(resolved, schema.as_ref(), &cache))?;
            }
            None => {
                let check = |tree: Tree| {
                    verdict(problems(schema.as_ref(), &tree.values, &tree.secrets), &tree.origins)
                };
                check(Tree::merged(&layers)?)
                    .or_else(|failure| check(Tree::merged(&layers.without_service().ok_or(failure)?)?))?;
            }
        }
        self.common.print(record([("valid", true.into())]))
    }
}

/// One way in which the values fail a schema.
struct Problem {
    /// The place of the values that the violation's path starts from.
    place: Path,
    violation: Violation,
}

fn problems(schema: Option<&Schema>, values: &Map, secrets: &SecretTexts) -> Vec<Problem> {
    let Some(Err(mut violations)) = schema.map(|schema| schema.validate(values)) else { return Vec::new() };
    violations.mask(secrets);
    violations.0.into_iter().map(|violation| Problem { place: Path::default(), violation }).collect()
}

fn check_chart(resolved: &Resolved, schema: Option<&Schema>, cache: &Cache) -> Result<(), Failure> {
    let mut problems = problems(schema, &resolved.values, &resolved.secrets);
    for failure in resolved.schema_failures(cache) {
        match failure.problem {
            SchemaProblem::Values(found) => {
                for violation in found.0 {
                    problems.push(Problem { place: failure.path.clone(), violation });
                }
            }
            SchemaProblem::Schema(error) => {
                return Err(Failure::new(format_args!("{}: {error}", failure.chart)));
            }
        }
    }
    verdict(problems, &resolved.origins)
}

fn verdict(problems: Vec<Problem>, origins: &Origins) -> Result<(), Failure> {
    if problems.is_empty() {
        return Ok(());
    }
    let line = |Problem { place, violation }: &Problem| {
        let path = place.join(&violation.path.0);
        let written = match origins.get(&path.before_index()).map(|origin| &origin.place) {
            Some(Place::File { name, line }) => format!(" ({name}:{line})"),
            Some(Place::Flag(flag)) => format!(" ({})", flag.name()),
            None => String::new(),
        };
        let text = format!("\n  {path}: {}{written}", reason(violation, place));
        (path, text)
    };
    let mut lines: Vec<_> = problems.iter().map(line).collect();
    lines.sort();
    lines.dedup();
    let lines: String = lines.into_iter().map(|(_, text)| text).collect();
    Err(Failure::new(format_args!("the values do not meet the schema:{lines}")))
}

/// What is wrong, on one line, with why each alternative failed.
fn reason(violation: &Violation, place: &Path) -> String {
    let mut causes = Vec::new();
    for cause in &violation.causes {
        if cause.path == violation.path {
            causes.push(reason(cause, place));
        } else {
            causes.push(format!("{}: {}", place.join(&cause.path.0), reason(cause, place)));
        }
    }
    if causes.is_empty() {
        violation.reason().to_string()
    } else {
        format!("{} [{}]", violation.reason(), causes.join("; "))
    }
}
