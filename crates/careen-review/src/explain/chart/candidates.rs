//! The places in a chart and its values that look like a field.

use std::ops::Range;
use std::rc::Rc;

use careen_helm::BuiltIn;
use careen_values::Path;

use super::{ChartRun, LooseFile, Place, Printed};
use crate::explain::candidate::{self, Rank, Spelling};
use crate::explain::field::Field;
use crate::explain::marker;
use crate::explain::search::Candidate;
use crate::tree;

/// The values among `candidates`, ranked as origins of `field`.
pub(super) fn values(candidates: &[Field], field: &Field) -> impl Iterator<Item = Candidate<Place>> {
    candidates.iter().map(|value| Candidate {
        rank: candidate::rank(value, field),
        text: value.focused().to_owned(),
        place: Place::Value(value.clone()),
    })
}

/// Each place where one of `files` has `needle`.
pub(super) fn in_files(files: &[Rc<LooseFile>], field: &Field, needle: &str) -> Vec<Candidate<Place>> {
    let mut candidates = Vec::new();
    for file in files {
        candidates.extend(candidate::occurrences(&file.text, needle).into_iter().map(|stretch| Candidate {
            rank: candidate::rank_in_text(&file.text, stretch.start, false, field),
            text: needle.to_owned(),
            place: Place::File(Rc::clone(file), stretch),
        }));
    }
    candidates
}

impl ChartRun<'_> {
    /// The fields of `.Release` and of each `.Chart` that hold any text.
    pub(super) fn built_ins(&self) -> impl Iterator<Item = Candidate<Place>> {
        let mut all = Vec::new();
        let mut add = |chart: usize, object: &'static str, field: &'static str, text: &str| {
            if !text.is_empty() {
                let marked = marker::marked(text, std::iter::once(0..text.len()));
                let place = Place::BuiltIn(BuiltIn { chart, object, field, text: marked.into() });
                all.push(Candidate { text: text.to_owned(), rank: Rank::FromOutside, place });
            }
        };
        let release = &self.options.release;
        add(0, "Release", "Name", &release.name);
        add(0, "Release", "Namespace", &release.namespace);
        add(0, "Release", "Service", "Helm");
        for (position, (_, chart)) in self.resolved.charts().into_iter().enumerate() {
            let metadata = chart.metadata();
            add(position, "Chart", "Name", &metadata.name);
            add(position, "Chart", "Version", &metadata.version);
            add(position, "Chart", "AppVersion", &metadata.app_version);
        }
        all.into_iter()
    }

    /// The files that templates can read, but for CRDs.
    pub(super) fn loose_files(&self) -> &[Rc<LooseFile>] {
        self.kept.loose_files.get_or_init(|| self.read_files(|path| !is_crd(path)))
    }

    /// The files under `crds/`. They are kept apart because they are large, and few templates read them.
    pub(super) fn crds(&self) -> &[Rc<LooseFile>] {
        self.kept.crds.get_or_init(|| self.read_files(is_crd))
    }

    fn read_files(&self, wanted: fn(&str) -> bool) -> Vec<Rc<LooseFile>> {
        let files = self.resolved.loose_files(wanted).into_iter().filter_map(|(path, contents)| {
            Some(LooseFile { path, text: str::from_utf8(&contents).ok()?.to_owned() })
        });
        files.map(Rc::new).collect()
    }

    /// Each place where a template's own text has `needle`: in the one that printed the field, and with
    /// `in_helpers` in those that it may call.
    pub(super) fn literals(
        &self,
        printed: &Printed<'_>,
        needle: &str,
        in_helpers: bool,
    ) -> Vec<Candidate<Place>> {
        let mut candidates = Vec::new();
        for template in self.printers(printed, in_helpers) {
            let is_printable = |stretch: &Range<usize>| {
                self.printable(template)
                    .any(|literal| literal.start <= stretch.start && stretch.end <= literal.end)
            };
            let found = candidate::occurrences(self.text(template), needle).into_iter().filter(is_printable);
            candidates.extend(found.map(|stretch| self.literal(printed, template, stretch)));
        }
        candidates
    }

    /// What the field holds in another case or with other punctuation, and the pieces of template text
    /// that it holds anywhere.
    pub(super) fn respelled(&self, printed: &Printed<'_>) -> Vec<Candidate<Place>> {
        let field = printed.field;
        let spelling = Spelling::of(field);
        let mut alike = Vec::new();
        // What is spelled the same has been tried.
        let is_new =
            |text: &str| spelling.may_hold(text) && candidate::occurrences(field.focused(), text).is_empty();
        tree::walk(&self.resolved.values.clone().into(), &mut Path::default(), &mut |path, value| {
            alike.extend(candidate::fields_at(path, value).filter(|candidate| is_new(&candidate.text)));
        });
        let built_ins = self.built_ins().filter(|built_in| is_new(&built_in.text));
        let mut candidates = Vec::from_iter(values(&alike, field).chain(built_ins));
        for template in self.printers(printed, true) {
            let text = self.text(template);
            let pieces = self.printable(template).flat_map(|literal| candidate::pieces(text, literal));
            let pieces = pieces.filter(|piece| spelling.may_hold(&text[piece.clone()]));
            candidates.extend(pieces.map(|piece| self.literal(printed, template, piece)));
        }
        candidates
    }

    /// The positions of the templates whose text may be in the field. Another file's text can only get into
    /// the output through a `define`.
    fn printers(&self, printed: &Printed<'_>, with_helpers: bool) -> impl Iterator<Item = usize> {
        (0..self.templates.len()).filter(move |template| {
            self.templates[*template].name == printed.source
                || with_helpers && self.text(*template).contains("define")
        })
    }

    /// The stretches of a template that it may print as they are. The names that `include` and `template`
    /// call are left out. They repeat the chart's name on line after line, and each costs a render, which
    /// fails.
    fn printable(&self, template: usize) -> impl Iterator<Item = Range<usize>> {
        let text = self.text(template);
        self.templates[template].template.literals().filter(move |literal| {
            let is_called = |call| text[..literal.start].trim_end().ends_with(call);
            text.get(literal.clone()).is_some() && !["include", "template"].into_iter().any(is_called)
        })
    }

    fn literal(&self, printed: &Printed<'_>, template: usize, stretch: Range<usize>) -> Candidate<Place> {
        let text = self.text(template);
        let is_own = self.templates[template].name == printed.source;
        Candidate {
            rank: candidate::rank_in_text(text, stretch.start, is_own, printed.field),
            text: text[stretch.clone()].to_owned(),
            place: Place::Literal(template, stretch),
        }
    }
}

fn is_crd(path: &str) -> bool {
    path.starts_with("crds/")
}
