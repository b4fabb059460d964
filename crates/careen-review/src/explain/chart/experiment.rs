//! Runs a chart with some candidates marked, and finds the field in what it prints.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use careen_cluster::read_objects;
use careen_helm::{HelmVersion, PrintedFiles, Probe};
use careen_values::{Path, Step};
use careen_yaml::Value;

use super::{ChartRun, Place, Printed};
use crate::explain::field::Field;
use crate::explain::marker::{self, Renumbering};
use crate::explain::search::Candidate;
use crate::tree;

/// The number of template files from which it pays to run only one of them.
const FILES_FOR_A_SHORT_CUT: usize = 8;

/// How much of the chart an experiment runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extent {
    WholeChart,
    /// The template that printed the field.
    OneFile,
}

/// All that an experiment depends on.
#[derive(PartialEq)]
pub(super) struct Marking {
    /// The template whose output is read.
    source: String,
    places: Vec<Place>,
    extent: Extent,
    is_renumbered: bool,
}

/// What one template printed in an experiment.
pub(super) struct Output {
    objects: Vec<Value>,
    /// The actions that printed markers, if they were renumbered.
    pub renumbering: Rc<Renumbering>,
}

impl ChartRun<'_> {
    /// How little of the chart an experiment may run. One file will do if the chart has many, and that one
    /// prints the same field without the others.
    pub(super) fn least_extent(&self, printed: &Printed<'_>) -> Extent {
        let is_run = |name: &str| !careen_go::path::base(name).starts_with('_');
        let files = self.templates.iter().filter(|template| is_run(&template.name)).count();
        let alone = || self.experiment(printed, &[], Extent::OneFile);
        if files >= FILES_FOR_A_SHORT_CUT && alone().is_some_and(|text| text == printed.field.text) {
            Extent::OneFile
        } else {
            Extent::WholeChart
        }
    }

    /// An experiment that runs as little as it can. One file may clear candidates, but only the whole chart
    /// confirms one. If they disagree, `extent` grows.
    pub(super) fn trial(
        &self,
        printed: &Printed<'_>,
        marked: &[Candidate<Place>],
        extent: &Cell<Extent>,
    ) -> Option<String> {
        let text = self.experiment(printed, marked, extent.get())?;
        let would_confirm =
            matches!(marked, [candidate] if marker::reaches(printed.field, &text, &candidate.text));
        if !would_confirm || extent.get() == Extent::WholeChart {
            return Some(text);
        }
        let whole = self.experiment(printed, marked, Extent::WholeChart);
        if whole.as_ref() != Some(&text) {
            extent.set(Extent::WholeChart);
        }
        whole
    }

    /// The field's text when the chart runs with a marker in each of `marked`.
    pub(super) fn experiment(
        &self,
        printed: &Printed<'_>,
        marked: &[Candidate<Place>],
        extent: Extent,
    ) -> Option<String> {
        let output = self.output(printed, marked, extent, false)?;
        self.text_in(&output, printed, marked)
    }

    /// What the field's template prints with a marker in each of `marked`.
    pub(super) fn output(
        &self,
        printed: &Printed<'_>,
        marked: &[Candidate<Place>],
        extent: Extent,
        is_renumbered: bool,
    ) -> Option<Rc<Output>> {
        let run = || {
            let renumbering = Rc::<Renumbering>::default();
            let mut probe = Probe::default();
            if is_renumbered {
                probe.observer = Some(renumbering.clone());
            }
            if extent == Extent::OneFile {
                probe.only = Some(printed.source.into());
            }
            let objects = objects(&self.run(marked, probe)?, printed.source, self.resolved.helm_version());
            Some(Rc::new(Output { objects, renumbering }))
        };
        let places = marked.iter().map(|candidate| candidate.place.clone()).collect();
        let marking = Marking { source: printed.source.to_owned(), places, extent, is_renumbered };
        self.kept
            .experiments
            .get_or_run(marking, run, |output| output.as_ref().map_or(0, |it| it.objects.len()))
    }

    /// The field's text in `output`, for which `marked` were marked.
    pub(super) fn text_in(
        &self,
        output: &Output,
        printed: &Printed<'_>,
        marked: &[Candidate<Place>],
    ) -> Option<String> {
        let objects = &output.objects;
        let replaced = marker::replaced(marked.first().map_or("", |candidate| &candidate.text));
        let is_wanted = |object: &Value| is_same_object(object, printed.object, replaced);
        // A marker can rename the object in ways that cannot be undone. It is then known by its position.
        let by_position = || {
            let unmarked = &self.output(printed, &[], Extent::WholeChart, false)?.objects;
            if unmarked.len() == objects.len() { unmarked.iter().position(is_wanted) } else { None }
        };
        let object = &objects[objects.iter().position(is_wanted).or_else(by_position)?];
        let path = after_reordering(&printed.field.path, printed.object, object, replaced);
        Field { path, ..printed.field.clone() }.read(object)
    }

    fn run(&self, marked: &[Candidate<Place>], mut probe: Probe) -> Option<PrintedFiles> {
        let mut resolved = self.resolved.clone();
        let mut values = Vec::new();
        let mut literals = BTreeMap::<_, Vec<_>>::new();
        let mut files = BTreeMap::new();
        for candidate in marked {
            match &candidate.place {
                Place::Value(field) => values.push(field),
                Place::BuiltIn(built_in) => probe.built_ins.push(built_in.clone()),
                Place::Literal(template, stretch) => {
                    literals.entry(*template).or_default().push(stretch.clone())
                }
                Place::File(file, stretch) => {
                    let (_, stretches) = files.entry(&file.path).or_insert((&file.text, Vec::new()));
                    stretches.push(stretch.clone());
                }
            }
        }
        marker::mark_fields(&mut resolved.values, values.into_iter());
        for (template, stretches) in literals {
            probe.sources.push((
                self.templates[template].name.clone(),
                marker::marked(self.text(template), stretches).into(),
            ));
        }
        for (path, (text, stretches)) in files {
            probe.files.push((path.clone(), Arc::new(marker::marked(text, stretches).into())));
        }
        resolved.probe(&probe, &self.options, self.cache).ok()
    }
}

/// What the template `source` printed, less any document that a marker has broken.
fn objects(files: &PrintedFiles, source: &str, helm: &HelmVersion) -> Vec<Value> {
    let mut objects = Vec::new();
    for (_, printed) in files.iter().filter(|(name, _)| name == source) {
        for document in careen_helm::documents(printed, helm) {
            objects.extend(
                read_objects(source, &document).unwrap_or_default().into_iter().map(|object| object.value),
            );
        }
    }
    objects
}

/// Where `marked` has what `real` has at `path`. A list that is made from a map is in the order of its keys,
/// which a marker in one of them can change.
fn after_reordering(path: &Path, real: &Value, marked: &Value, replaced: &str) -> Path {
    let mut moved = path.clone();
    let unmarked = |item: &Value| marker::unmarked(&tree::text_of(item), replaced);
    for (depth, step) in path.0.iter().enumerate() {
        let Step::Index(index) = *step else { continue };
        let wanted = tree::at(real, &path.0[..=depth]).map(unmarked);
        let items = tree::at(marked, &moved.0[..depth]).and_then(Value::as_list).unwrap_or_default();
        let mut places = std::iter::once(index).chain(0..items.len());
        moved.0[depth] =
            Step::Index(places.find(|place| items.get(*place).map(unmarked) == wanted).unwrap_or(index));
    }
    moved
}

/// Whether both are one object, once the markers are taken out of their names. `one` is as a template printed
/// it, and a tool may have given it a namespace since.
fn is_same_object(one: &Value, other: &Value, replaced: &str) -> bool {
    let unmarked = |part: &Value| marker::unmarked(&tree::text_of(part), replaced);
    let is_alike = |one: &Value, other: &Value| unmarked(one) == unmarked(other);
    is_alike(&one["kind"], &other["kind"])
        && is_alike(&one["metadata"]["name"], &other["metadata"]["name"])
        && (one["metadata"]["namespace"].is_null()
            || is_alike(&one["metadata"]["namespace"], &other["metadata"]["namespace"]))
}
