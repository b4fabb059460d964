//! Follows a field of a chart's output to a value, a built-in object or the text of a template.

mod candidates;
mod experiment;
mod origin;

use std::cell::{Cell, OnceCell};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use careen_cluster::Resource;
use careen_cluster::front_end::Tracing;
use careen_helm::{BuiltIn, Cache, Options, Resolved, TemplateSource};
use careen_yaml::Value;

use self::experiment::{Extent, Marking, Output};
use super::candidate::{self, Lookalikes};
use super::field::Field;
use super::layers::Layers;
use super::recent::Recent;
use super::search::{self, Candidate};
use super::{Link, Role, Step};

/// One chart with its values, ready to be run again with markers.
pub(crate) struct ChartRun<'a> {
    pub resolved: Resolved,
    pub options: Options,
    pub cache: &'a Cache,
    pub templates: Vec<TemplateSource>,
    pub layers: Layers,
    /// The object that the release's name and namespace come from, if there is one.
    pub release: Option<Release<'a>>,
    /// What to call a file of the chart.
    pub display_path: Box<dyn Fn(&str) -> String + 'a>,
    pub kept: Kept,
}

/// The producer of a chart.
pub(crate) struct Release<'a> {
    pub resource: Arc<Resource>,
    pub tracing: &'a dyn Tracing,
}

/// What few fields need, and is made on first use.
#[derive(Default)]
pub(crate) struct Kept {
    experiments: Recent<Marking, Option<Rc<Output>>>,
    loose_files: OnceCell<Vec<Rc<LooseFile>>>,
    crds: OnceCell<Vec<Rc<LooseFile>>>,
}

/// A field of one document, which the template `source` printed.
pub(super) struct Printed<'a> {
    pub source: &'a str,
    pub object: &'a Value,
    pub field: &'a Field,
}

/// Where a candidate's text is.
#[derive(Clone, PartialEq)]
enum Place {
    Value(Field),
    BuiltIn(BuiltIn),
    /// A position in the templates, and a stretch of that one.
    Literal(usize, Range<usize>),
    File(Rc<LooseFile>, Range<usize>),
}

/// A file that templates can read through `.Files`.
#[derive(PartialEq, Eq)]
struct LooseFile {
    path: String,
    text: String,
}

impl ChartRun<'_> {
    /// The trail of a field that a template printed.
    pub(super) fn follow(&self, printed: &Printed<'_>) -> Vec<Link> {
        let Some(template) = self.templates.iter().find(|template| template.name == printed.source) else {
            return vec![Link::lost(format!("{} is no template, and is not followed", printed.source))];
        };
        let field = printed.field;
        let least = self.least_extent(printed);
        let extent = Cell::new(least);
        let run = |marked: &[Candidate<Place>]| self.trial(printed, marked, &extent);
        let values = Lookalikes::in_tree(&self.resolved.values.clone().into(), field);
        let needle = candidate::needle(field);
        let whole = |candidates| search::whole(field, candidates, &run);
        let parts = |candidates| search::parts(field, candidates, &run);
        let built_ins = |is_whole| {
            let fits = move |text: &str| field.focused().contains(text) && (text == field.text) == is_whole;
            self.built_ins().filter(move |built_in| fits(&built_in.text))
        };

        // From the likeliest and cheapest down. A search is made only if all before it found nothing.
        let searches: [&dyn Fn() -> Vec<Candidate<Place>>; 6] = [
            &|| {
                let wholes = candidates::values(&values.wholes, field).chain(built_ins(true));
                whole(wholes.chain(self.literals(printed, needle, true)).collect())
            },
            &|| whole(candidates::in_files(self.loose_files(), field, needle)),
            &|| {
                let ends = candidate::ends(field).flat_map(|end| self.literals(printed, end, false));
                parts(candidates::values(&values.parts, field).chain(built_ins(false)).chain(ends).collect())
            },
            &|| {
                let in_files = |end| candidates::in_files(self.loose_files(), field, end);
                let ends = candidate::ends(field)
                    .flat_map(|end| self.literals(printed, end, true).into_iter().chain(in_files(end)));
                parts(ends.collect())
            },
            &|| parts(self.respelled(printed)),
            &|| whole(candidates::in_files(self.crds(), field, needle)),
        ];
        let find = || searches.iter().map(|search| search()).find(|found| !found.is_empty());
        let mut found = find();
        if found.is_none() && extent.get() != least {
            // One file has misled, and so may have cleared the origin.
            found = find();
        }
        let Some(found) = found else {
            let why =
                why_lost(field, &values, &|marked| self.experiment(printed, marked, Extent::WholeChart));
            return vec![Step::new(Role::Lost, why).at(&(self.display_path)(&template.path), 0).into()];
        };
        let trail = |candidate| {
            self.actions(printed, candidate, extent.get())
                .into_iter()
                .map(Link::Step)
                .chain(self.origin(candidate))
        };
        found.iter().flat_map(trail).collect()
    }

    /// The final value that a template printed as a field, or as its largest part. The chart's text is not searched.
    pub(super) fn value_behind(&self, printed: &Printed<'_>) -> Option<Field> {
        let field = printed.field;
        let values = Lookalikes::in_tree(&self.resolved.values.clone().into(), field);
        if values.wholes.is_empty() && values.parts.is_empty() {
            return None;
        }
        let extent = Cell::new(self.least_extent(printed));
        let run = |marked: &[Candidate<Place>]| self.trial(printed, marked, &extent);
        let mut found = search::whole(field, candidates::values(&values.wholes, field).collect(), &run);
        if found.is_empty() {
            found = search::parts(field, candidates::values(&values.parts, field).collect(), &run);
        }
        let Place::Value(value) = &found.first()?.place else { return None };
        Some(value.clone())
    }

    fn text(&self, template: usize) -> &str {
        str::from_utf8(self.templates[template].template.source()).unwrap_or_default()
    }
}

/// Why no origin was found. A chart may refuse a name unless all that refers to it changes too. No one line
/// is then its origin.
fn why_lost(field: &Field, values: &Lookalikes, run: search::Experiment<'_, Place>) -> String {
    let equals = candidates::values(&values.wholes, field).filter(|value| value.text == field.text);
    let group = search::together(field, equals.collect(), run);
    let names = Vec::from_iter(group.iter().filter_map(|candidate| match &candidate.place {
        Place::Value(value) => Some(origin::name_of(value)),
        _ => None,
    }));
    if names.len() > 1 {
        format!("it is a name that changes only with all of these at once: {}", names.join(", "))
    } else {
        "the templates compute it: no value or text of the chart comes out here as it was written".to_owned()
    }
}
