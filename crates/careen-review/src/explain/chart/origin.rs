//! The steps from a field to a suspect that has been confirmed.

use std::rc::Rc;

use careen_helm::BuiltIn;
use careen_template::Frame;
use careen_values::Path;
use careen_yaml::Value;

use super::experiment::Extent;
use super::{ChartRun, Place, Printed};
use crate::explain::dye::{self, Relay};
use crate::explain::field::Field;
use crate::explain::search::Suspect;
use crate::explain::{Link, Role, Step, layers};
use crate::tree;

impl ChartRun<'_> {
    /// The actions that carried a confirmed suspect to the field, outermost first.
    pub(super) fn actions(
        &self,
        printed: &Printed<'_>,
        suspect: &Suspect<Place>,
        extent: Extent,
    ) -> Vec<Step> {
        let relay = Rc::<Relay>::default();
        let text = self.experiment(printed, std::slice::from_ref(suspect), extent, Some(relay.clone()));
        // A chart that looks something up by printed text does not survive the relay.
        let Some(serial) =
            text.and_then(|text| dye::mark_in(printed.field, &text, dye::displaced(&suspect.text)))
        else {
            return vec![Step::new(Role::Printed, "by actions that could not be followed")];
        };
        let mut actions = relay.actions(serial);
        actions.dedup();
        actions.iter().map(|action| self.action(action)).collect()
    }

    fn action(&self, action: &Frame) -> Step {
        let Some(position) = self.templates.iter().position(|template| action.file == template.name) else {
            // The text is a value's, and may be secret.
            return Step::new(Role::Printed, "by a text that was given to tpl");
        };
        // The frame's own source may hold a dye, which adds no line.
        let line = action.line();
        let text = self.text(position).lines().nth(line - 1).unwrap_or_default().trim();
        Step::new(Role::Printed, text).at(&(self.shown)(&self.templates[position].path), line as u32)
    }

    pub(super) fn origin(&self, suspect: &Suspect<Place>) -> Vec<Link> {
        let value = Some(Value::from(suspect.text.as_str()));
        match &suspect.place {
            Place::Literal(position, stretch) => {
                let (file, line) = (
                    (self.shown)(&self.templates[*position].path),
                    careen_yaml::line_at(self.text(*position), stretch.start),
                );
                vec![Step::new(Role::Written, "in the template").at(&file, line).holding(value).into()]
            }
            Place::File(file, stretch) => {
                let (file, line) =
                    ((self.shown)(&file.path), careen_yaml::line_at(&file.text, stretch.start));
                vec![Step::new(Role::Written, "in a file of the chart").at(&file, line).holding(value).into()]
            }
            Place::Value(field) => {
                let read = Step::new(Role::Read, name_of(field));
                std::iter::once(read.into()).chain(self.layers.follow(field)).collect()
            }
            Place::BuiltIn(built_in) => {
                let read = Step::new(Role::Read, format!(".{}.{}", built_in.object, built_in.field));
                vec![read.into(), self.built_in_origin(built_in, &suspect.text)]
            }
        }
    }

    fn built_in_origin(&self, built_in: &BuiltIn, text: &str) -> Link {
        let given = |by| Step::new(Role::Given, by).holding(Some(text.into())).into();
        let (key, release, paths) = match (built_in.object, built_in.field, &self.release) {
            ("Chart", name, _) => return self.chart_field(built_in.chart, name),
            (_, "Service", _) => return given("by Helm"),
            (_, _, None) => return given("on the command line, or by default"),
            (_, "Name", Some((key, release))) => (key, release, ["spec.releaseName", "metadata.name"]),
            (_, _, Some((key, release))) => (key, release, ["spec.targetNamespace", "metadata.namespace"]),
        };
        let is_set = |path: &Path| {
            tree::at(release, &path.0).filter(|value| value.as_str().is_some_and(|text| !text.is_empty()))
        };
        match paths.map(Path::dotted).into_iter().find_map(|path| Some((is_set(&path)?, path))) {
            Some((value, path)) => Link::Input(key.clone(), Field::value(path, value)),
            None => given("by the namespace that the release lands in"),
        }
    }

    fn chart_field(&self, chart: usize, name: &str) -> Link {
        let (_, chart) = self.resolved.charts().swap_remove(chart);
        let path = Path::dotted(&(name[..1].to_lowercase() + &name[1..]));
        let written = chart
            .file("Chart.yaml")
            .ok()
            .flatten()
            .and_then(|contents| layers::node_at(&contents, &path, false));
        written.map_or_else(
            || Link::lost("Chart.yaml does not have this field"),
            |node| {
                let step =
                    Step::new(Role::Written, "in the chart's metadata").holding(node.text().map(Value::from));
                step.at(&(self.shown)(&chart.shown("Chart.yaml")), node.line).into()
            },
        )
    }
}

/// What a template would call one of the values.
pub(super) fn name_of(value: &Field) -> String {
    format!("{}.Values{}", if value.is_key { "the key " } else { "" }, value.path)
}
