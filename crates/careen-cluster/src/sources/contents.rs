//! What a chart may print, judging by the text of its files. This costs far less than a render.

use careen_helm::Chart;
use careen_yaml::Value;
use memchr::memmem;

use super::{ChartPlan, Groups, Opener};
use crate::Cause;
use crate::front_end::FrontEnd;

const TEMPLATES_FOLDER: &str = "templates/";
const VALUES_FILE: &str = "values.yaml";

/// What a chart's text, or a release's values, have the words for.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Mentions {
    /// Producers and their sources, which could read files that a change edits.
    pub producers: bool,
    /// The groups of CRDs and APIServices.
    pub definitions: Groups,
    /// Admission policies, which could refuse any object.
    pub policies: bool,
}

impl Mentions {
    /// Adds what `text` mentions, which is the chart's file at `path`.
    fn add(&mut self, path: &str, text: &[u8], front_end: &dyn FrontEnd) {
        self.producers = self.producers || tells_of_producers(path, text, front_end);
        self.definitions.add_defined_in(text);
        self.policies = self.policies || memmem::find(text, b"ValidatingAdmissionPolicy").is_some();
    }

    /// Adds what the values of `release` mention.
    pub(crate) fn add_values_of(
        &mut self,
        release: &crate::steps::helm::HelmJob,
        renderer: &crate::Renderer,
    ) {
        let merged = || release.merged_values(renderer).ok().map(|merged| vec![merged.values.into()]);
        for value in release.values.texts().or_else(merged).unwrap_or_default() {
            self.add_value(&value, renderer.front_end());
        }
    }

    /// Adds what `other` mentions.
    pub(crate) fn join(&mut self, other: Self) {
        self.producers |= other.producers;
        self.definitions.join(&other.definitions);
        self.policies |= other.policies;
    }

    /// Adds what any key or text of `value` mentions.
    pub(crate) fn add_value(&mut self, value: &Value, front_end: &dyn FrontEnd) {
        // One search through all of it costs far less than one for each text.
        let mut lines = Vec::new();
        write_texts(value, &mut lines);
        let mut own = Self::default();
        own.add(VALUES_FILE, &lines, front_end);
        // A template may put any of these texts together.
        if !own.definitions.is_empty() {
            own.definitions.add_all();
        }
        self.join(own);
    }

    fn add_chart(&mut self, chart: &Chart, front_end: &dyn FrontEnd) -> Result<(), Cause> {
        for path in chart.own_files()? {
            let contents = chart.file(&path)?.unwrap_or_default();
            // A README is read all the same, so that the record covers all that a template could read.
            if !path.ends_with(".md") && path != "values.schema.json" {
                self.add(&path, &contents, front_end);
            }
        }
        for subchart in chart.subcharts() {
            self.add_chart(subchart, front_end)?;
        }
        Ok(())
    }
}

/// Writes each key and text of `value` on a line of its own.
fn write_texts(value: &Value, lines: &mut Vec<u8>) {
    match value {
        Value::String(text) => {
            lines.extend_from_slice(text.as_bytes());
            lines.push(b'\n');
        }
        Value::List(items) => {
            for item in items.iter() {
                write_texts(item, lines);
            }
        }
        Value::Map(map) => {
            for (key, value) in map {
                lines.extend_from_slice(key.as_bytes());
                lines.push(b'\n');
                write_texts(value, lines);
            }
        }
        _ => {}
    }
}

/// Whether `text`, which is the chart's file at `path`, has a [telling word](FrontEnd::telling_words) that counts.
///
/// A tool may share its API group with others, as Argo CD does with Rollouts and Workflows. So a word does not count
/// where a template spells out a kind that takes no part in a build. In values, that kind could still be replaced.
fn tells_of_producers(path: &str, text: &[u8], front_end: &dyn FrontEnd) -> bool {
    let words = front_end.telling_words();
    if !words.iter().any(|word| memmem::find(text, word.as_bytes()).is_some()) {
        return false;
    }
    if !path.starts_with(TEMPLATES_FOLDER) {
        return true;
    }
    let text = String::from_utf8_lossy(text);
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        if !words.iter().any(|word| line.contains(word)) {
            continue;
        }
        let next_line = lines.peek().copied().unwrap_or_default();
        let Some(name) = kind_spelt_out(line, next_line) else { return true };
        if front_end.kinds().iter().any(|kind| kind.name() == name) {
            return true;
        }
    }
    false
}

/// The kind in `next_line`, if the two lines are one object's `apiVersion` and `kind` in plain text.
fn kind_spelt_out<'t>(line: &str, next_line: &'t str) -> Option<&'t str> {
    let (indent, api_version) = line.split_once("apiVersion: ")?;
    let kind = next_line.strip_prefix(indent)?.strip_prefix("kind: ")?.trim();
    let is_plain = indent.trim().is_empty()
        && !api_version.contains("{{")
        && !kind.is_empty()
        && kind.bytes().all(|byte| byte.is_ascii_alphanumeric());
    if is_plain { Some(kind) } else { None }
}

/// Whether the templates or the defaults of `chart` tell of producers, or the files that a template may read.
fn chart_tells_of_producers(chart: &Chart, front_end: &dyn FrontEnd) -> Result<bool, Cause> {
    let paths = chart.own_files()?;
    let (printed, others): (Vec<&String>, Vec<&String>) =
        paths.iter().partition(|path| path.starts_with(TEMPLATES_FOLDER) || *path == VALUES_FILE);
    let mut reads_files = false;
    for path in printed {
        let contents = chart.file(path)?.unwrap_or_default();
        if tells_of_producers(path, &contents, front_end) {
            return Ok(true);
        }
        reads_files |= memmem::find(&contents, b".Files").is_some();
    }
    for path in
        others.into_iter().filter(|path| reads_files && !path.starts_with("crds/") && !path.ends_with(".md"))
    {
        let contents = chart.file(path)?.unwrap_or_default();
        if tells_of_producers(path, &contents, front_end) {
            return Ok(true);
        }
    }
    for subchart in chart.subcharts() {
        if chart_tells_of_producers(subchart, front_end)? {
            return Ok(true);
        }
    }
    Ok(false)
}

impl Opener<'_> {
    /// Whether the chart has the words for a producer. It reads little that its render would not.
    pub(crate) fn may_print_producers(&mut self, plan: &ChartPlan) -> Result<bool, Cause> {
        if self.package_digest(plan).is_some() && self.renderer.store.is_some() {
            return Ok(self.mentions(plan)?.producers);
        }
        let front_end = self.renderer.front_end();
        let chart = self.chart(plan)?;
        let key = (plan.package.clone(), front_end.telling_words());
        self.kept_for(plan.tree()).has_words.get_or_make(&key, || chart_tells_of_producers(&chart, front_end))
    }

    /// What the chart has the words for. This reads every file, unless an earlier run has for the same archive.
    pub(crate) fn mentions(&mut self, plan: &ChartPlan) -> Result<Mentions, Cause> {
        let front_end = self.renderer.front_end();
        let store = self.renderer.store.as_deref();
        let slot = store
            .zip(self.package_digest(plan))
            .map(|(store, digest)| (store, format!("mentions {digest} {:?}", front_end.telling_words())));
        if let Some(kept) = slot.as_ref().and_then(|(store, key)| store.get(key))
            && let [producers, policies, groups @ ..] = &kept[..]
        {
            let mut definitions = Groups::default();
            for group in String::from_utf8_lossy(groups).split_whitespace() {
                definitions.add(group);
            }
            return Ok(Mentions { producers: *producers != 0, definitions, policies: *policies != 0 });
        }
        let chart = self.chart(plan)?;
        // A loaded chart has one record for all its releases, so one look through its files serves them all.
        let mentions = self.kept_for(plan.tree()).mentions.get_or_make(
            &(plan.package.clone(), front_end.telling_words()),
            || {
                let mut mentions = Mentions::default();
                if mentions.add_chart(&chart, front_end).is_err() {
                    mentions = Mentions { producers: true, policies: true, ..mentions };
                    mentions.definitions.add_all();
                }
                mentions
            },
        );
        if let Some((store, key)) = slot {
            let mut entry = vec![u8::from(mentions.producers), u8::from(mentions.policies)];
            entry.extend(Vec::from_iter(mentions.definitions.names()).join(" ").into_bytes());
            store.put(&key, entry);
        }
        Ok(mentions)
    }
}
