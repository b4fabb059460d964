//! The steps from a field to a candidate that has been confirmed.

use careen_cluster::front_end::ReleasePart;
use careen_helm::BuiltIn;
use careen_template::Frame;
use careen_values::Path;
use careen_yaml::Value;

use super::experiment::Extent;
use super::{ChartRun, Place, Printed, Release};
use crate::explain::field::Field;
use crate::explain::marker;
use crate::explain::search::Candidate;
use crate::explain::{Link, Role, Step, layers};
use crate::tree;

impl ChartRun<'_> {
    /// The actions that carried a confirmed candidate to the field, outermost first.
    pub(super) fn actions(
        &self,
        printed: &Printed<'_>,
        candidate: &Candidate<Place>,
        extent: Extent,
    ) -> Vec<Step> {
        let marked = std::slice::from_ref(candidate);
        let output = self.output(printed, marked, extent, true);
        let text = output.as_ref().and_then(|output| self.text_in(output, printed, marked));
        // A chart that looks something up by printed text does not survive the renumbering.
        let serial =
            text.and_then(|text| marker::marker_in(printed.field, &text, marker::replaced(&candidate.text)));
        let (Some(output), Some(serial)) = (output, serial) else {
            return vec![Step::new(Role::Printed, "by actions that could not be followed")];
        };
        let mut actions = output.renumbering.actions(serial);
        actions.dedup();
        actions.iter().map(|action| self.action(action)).collect()
    }

    fn action(&self, action: &Frame) -> Step {
        let Some(position) = self.templates.iter().position(|template| action.file == template.name) else {
            // The text is a value's, and may be secret.
            return Step::new(Role::Printed, "by a text that was given to tpl");
        };
        // The frame's own source may hold a marker, which adds no line.
        let line = action.line();
        let text = self.text(position).lines().nth(line - 1).unwrap_or_default().trim();
        Step::new(Role::Printed, text).at(&(self.display_path)(&self.templates[position].path), line as u32)
    }

    /// Where a confirmed candidate's text was written or given.
    pub(super) fn origin(&self, candidate: &Candidate<Place>) -> Vec<Link> {
        let value = Some(Value::from(candidate.text.as_str()));
        match &candidate.place {
            Place::Literal(position, stretch) => {
                let file = (self.display_path)(&self.templates[*position].path);
                let line = careen_yaml::line_at(self.text(*position), stretch.start);
                vec![Step::new(Role::Written, "in the template").at(&file, line).holding(value).into()]
            }
            Place::File(file, stretch) => {
                let line = careen_yaml::line_at(&file.text, stretch.start);
                let file = (self.display_path)(&file.path);
                vec![Step::new(Role::Written, "in a file of the chart").at(&file, line).holding(value).into()]
            }
            Place::Value(field) => {
                let read = Step::new(Role::Read, name_of(field));
                std::iter::once(read.into()).chain(self.layers.follow(field)).collect()
            }
            Place::BuiltIn(built_in) => {
                let read = Step::new(Role::Read, format!(".{}.{}", built_in.object, built_in.field));
                vec![read.into(), self.built_in_origin(built_in, &candidate.text)]
            }
        }
    }

    /// Where a field of `.Release` or `.Chart` got its `text`.
    fn built_in_origin(&self, built_in: &BuiltIn, text: &str) -> Link {
        let given = |by| Step::new(Role::Given, by).holding(Some(text.into())).into();
        let (Release { resource, tracing }, part) = match (built_in.object, built_in.field, &self.release) {
            ("Chart", name, _) => return self.chart_field(built_in.chart, name),
            (_, "Service", _) => return given("by Helm"),
            (_, _, None) => return given("on the command line, or by default"),
            (_, "Name", Some(release)) => (release, ReleasePart::Name),
            (_, _, Some(release)) => (release, ReleasePart::Namespace),
        };
        if let Some(path) = tracing.origin_of_release(&resource.value, part, text)
            && let Some(value) = tree::at(&resource.value, &path.0)
        {
            return Link::Input(resource.key.clone(), Field::value(path, value));
        }
        given("by the namespace that the release lands in")
    }

    /// The line of Chart.yaml that has the field `name`, for the chart at this position.
    fn chart_field(&self, chart: usize, name: &str) -> Link {
        let (_, chart) = self.resolved.charts().swap_remove(chart);
        let path = Path::dotted(&(name[..1].to_lowercase() + &name[1..]));
        let written = chart
            .file("Chart.yaml")
            .ok()
            .flatten()
            .and_then(|contents| layers::node_at(&contents, &path, false));
        let Some(node) = written else { return Link::lost("Chart.yaml does not have this field") };
        let step = Step::new(Role::Written, "in the chart's metadata").holding(node.text().map(Value::from));
        step.at(&(self.display_path)(&chart.shown("Chart.yaml")), node.line).into()
    }
}

/// What a template would call one of the values.
pub(super) fn name_of(value: &Field) -> String {
    format!("{}.Values{}", if value.is_key { "the key " } else { "" }, value.path)
}
