//! What a chart may print, judging by the text of its files. This costs far less than a render.

use careen_helm::Chart;
use careen_yaml::Value;

use super::{ChartPlan, Groups, Opener};
use crate::Cause;
use crate::front_end::FrontEnd;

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
    fn add(&mut self, text: &[u8], front_end: &dyn FrontEnd) {
        let has = |word: &str| memchr::memmem::find(text, word.as_bytes()).is_some();
        self.producers = self.producers || front_end.telling_words().iter().any(|word| has(word));
        self.definitions.add_defined_in(text);
        self.policies = self.policies || has("ValidatingAdmissionPolicy");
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
        own.add(&lines, front_end);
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
                self.add(&contents, front_end);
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

/// Whether the templates or the defaults of `chart` have any of `words`, or the files that a template may read.
fn has_any_word(chart: &Chart, words: &[&str]) -> Result<bool, Cause> {
    let has = |text: &[u8], word: &str| memchr::memmem::find(text, word.as_bytes()).is_some();
    let paths = chart.own_files()?;
    let (printed, others): (Vec<&String>, Vec<&String>) =
        paths.iter().partition(|path| path.starts_with("templates/") || *path == "values.yaml");
    let mut reads_files = false;
    for path in printed {
        let contents = chart.file(path)?.unwrap_or_default();
        if words.iter().any(|word| has(&contents, word)) {
            return Ok(true);
        }
        reads_files |= has(&contents, ".Files");
    }
    for path in
        others.into_iter().filter(|path| reads_files && !path.starts_with("crds/") && !path.ends_with(".md"))
    {
        let contents = chart.file(path)?.unwrap_or_default();
        if words.iter().any(|word| has(&contents, word)) {
            return Ok(true);
        }
    }
    for subchart in chart.subcharts() {
        if has_any_word(subchart, words)? {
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
        let words = self.renderer.front_end().telling_words();
        let chart = self.chart(plan)?;
        self.kept_for(plan.tree())
            .has_words
            .get_or_make(&(plan.package.clone(), words), || has_any_word(&chart, words))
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
