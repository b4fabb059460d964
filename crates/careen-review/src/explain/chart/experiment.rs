//! Runs a chart with some suspects dyed, and finds the field in what it prints.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use careen_cluster::read_objects;
use careen_helm::{PrintedFiles, Probe};
use careen_template::Observer;
use careen_values::{Path, Step};
use careen_yaml::Value;

use super::{ChartRun, Place, Printed};
use crate::explain::dye;
use crate::explain::field::Field;
use crate::explain::search::Suspect;
use crate::tree;

/// With fewer template files than this, running one of them saves too little.
const FILES_FOR_A_SHORT_CUT: usize = 8;

/// How much of the chart an experiment runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extent {
    WholeChart,
    /// The template that printed the field.
    OneFile,
}

impl ChartRun<'_> {
    /// One file will do if the chart has many, and that one prints the same field without the others.
    pub(super) fn least_extent(&self, printed: &Printed<'_>) -> Extent {
        let is_run = |name: &str| !careen_go::path::base(name).starts_with('_');
        let files = self.templates.iter().filter(|template| is_run(&template.name)).count();
        let alone = || self.experiment(printed, &[], Extent::OneFile, None);
        if files >= FILES_FOR_A_SHORT_CUT && alone().is_some_and(|text| text == printed.field.text) {
            Extent::OneFile
        } else {
            Extent::WholeChart
        }
    }

    /// One file may clear suspects, but only the whole chart confirms one. If they disagree, `extent` grows.
    pub(super) fn trial(
        &self,
        printed: &Printed<'_>,
        dyed: &[Suspect<Place>],
        extent: &Cell<Extent>,
    ) -> Option<String> {
        let text = self.experiment(printed, dyed, extent.get(), None)?;
        let would_confirm = matches!(dyed, [suspect] if dye::reaches(printed.field, &text, &suspect.text));
        if !would_confirm || extent.get() == Extent::WholeChart {
            return Some(text);
        }
        let whole = self.experiment(printed, dyed, Extent::WholeChart, None);
        if whole.as_ref() != Some(&text) {
            extent.set(Extent::WholeChart);
        }
        whole
    }

    pub(super) fn experiment(
        &self,
        printed: &Printed<'_>,
        dyed: &[Suspect<Place>],
        extent: Extent,
        observer: Option<Rc<dyn Observer>>,
    ) -> Option<String> {
        let only = (extent == Extent::OneFile).then(|| printed.source.into());
        let objects = objects(&self.run(dyed, Probe { observer, only, ..Probe::default() })?, printed.source);
        let displaced = dye::displaced(dyed.first().map_or("", |suspect| &suspect.text));
        let wanted = identity(printed.object, displaced);
        let is_wanted = |object: &Value| identity(object, displaced) == wanted;
        // A dye can rename the object in ways that do not wash out. It is then known by its position.
        let by_position = || {
            let undyed = self::objects(
                self.kept.undyed.get_or_init(|| self.run(&[], Probe::default()).unwrap_or_default()),
                printed.source,
            );
            undyed.iter().position(is_wanted).filter(|_| undyed.len() == objects.len())
        };
        let object = &objects[objects.iter().position(is_wanted).or_else(by_position)?];
        let path = after_reordering(&printed.field.path, printed.object, object, displaced);
        Field { path, ..printed.field.clone() }.read(object)
    }

    fn run(&self, dyed: &[Suspect<Place>], mut probe: Probe) -> Option<PrintedFiles> {
        let mut resolved = self.resolved.clone();
        let (mut values, mut literals, mut files) =
            (Vec::new(), BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
        for suspect in dyed {
            match &suspect.place {
                Place::Value(field) => values.push(field),
                Place::BuiltIn(built_in) => probe.built_ins.push(built_in.clone()),
                Place::Literal(template, stretch) => {
                    literals.entry(*template).or_default().push(stretch.clone())
                }
                Place::File(file, stretch) => {
                    files.entry(&file.path).or_insert((&file.text, Vec::new())).1.push(stretch.clone())
                }
            }
        }
        dye::dye_fields(&mut resolved.values, values.into_iter());
        for (template, stretches) in literals {
            probe.sources.push((
                self.templates[template].name.clone(),
                dye::dyed(self.text(template), stretches).into(),
            ));
        }
        for (path, (text, stretches)) in files {
            probe.files.push((path.clone(), Arc::new(dye::dyed(text, stretches).into())));
        }
        resolved.probe(&probe, &self.options, self.cache).ok()
    }
}

/// What the template `source` printed, less any document that a dye has broken.
fn objects(files: &PrintedFiles, source: &str) -> Vec<Value> {
    let texts =
        files.iter().filter(|(name, _)| name == source).flat_map(|(_, text)| careen_helm::documents(text));
    texts.flat_map(|text| read_objects(source, text).unwrap_or_default()).map(|object| object.value).collect()
}

/// A list that is made from a map is in the order of its keys, which a dye in one of them can change.
fn after_reordering(path: &Path, real: &Value, dyed: &Value, displaced: &str) -> Path {
    let (mut moved, washed) = (path.clone(), |item: &Value| dye::washed(&tree::text_of(item), displaced));
    for (depth, step) in path.0.iter().enumerate() {
        let Step::Index(index) = *step else { continue };
        let wanted = tree::at(real, &path.0[..=depth]).map(washed);
        let items = tree::at(dyed, &moved.0[..depth]).and_then(Value::as_list).unwrap_or_default();
        let mut places = std::iter::once(index).chain(0..items.len());
        moved.0[depth] =
            Step::Index(places.find(|place| items.get(*place).map(washed) == wanted).unwrap_or(index));
    }
    moved
}

fn identity(object: &Value, displaced: &str) -> [String; 3] {
    let parts = [&object["kind"], &object["metadata"]["name"], &object["metadata"]["namespace"]];
    parts.map(|part| dye::washed(&tree::text_of(part), displaced))
}
