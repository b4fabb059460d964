//! Tells a chart that is broken from one that only cannot work with a placeholder.

use std::sync::Arc;

use careen_helm::{Chart, Error, Lookups, Options};
use careen_kube::is_placeholder_in;
use careen_template::ErrorKind;
use careen_yaml::Value;

use crate::Cause;
use crate::front_end::Render;
use crate::steps::helm::HelmJob;

/// It passes for a name, a number, a version and JSON.
const HARMLESS: &str = "1";

impl HelmJob {
    /// Marks `cause` if the chart may well render with the real values: a whole file of them is unknown,
    /// or the failure changes when other text stands for the unknown ones.
    pub(super) fn blame_placeholders(&self, cause: Cause, chart: &Chart, render: &Render<'_>) -> Cause {
        let depends_on_values = match &cause {
            Cause::Helm(Error::Template(error)) => error.kind() != ErrorKind::Parse,
            other => matches!(other, Cause::Helm(Error::Manifest(_))),
        };
        let is_in_doubt = render.lacked_values
            && depends_on_values
            && (self.values.may_mislead() || !self.fails_with_other_text(&cause, chart, render));
        if is_in_doubt { Cause::OnPlaceholders(Box::new(cause)) } else { cause }
    }

    fn fails_with_other_text(&self, cause: &Cause, chart: &Chart, render: &Render<'_>) -> bool {
        let renderer = render.sources.renderer;
        let Ok(merged) = self.merged_values(renderer) else { return true };
        let mut values = Value::from(merged.values);
        replace_placeholders(&mut values);
        let lookups = Some(Arc::new(Lookups::new(self.answers.clone())));
        let mut options = Options { skip_schema: true, lookups, ..self.options(render) };
        options.environment.dns = false;
        let again = careen_helm::render(chart, values.make_map(), &options, &renderer.helm);
        again.is_err_and(|error| error.to_string() == cause.to_string())
    }
}

fn replace_placeholders(value: &mut Value) {
    match value {
        Value::String(text) if is_placeholder_in(text) => *text = HARMLESS.into(),
        Value::List(items) => {
            for item in items.make_mut() {
                replace_placeholders(item);
            }
        }
        Value::Map(map) => {
            for (_, value) in map.iter_mut() {
                replace_placeholders(value);
            }
        }
        _ => {}
    }
}
