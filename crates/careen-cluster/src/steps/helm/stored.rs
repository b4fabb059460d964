//! Releases' output, kept between runs.
//!
//! Reading a release's objects back costs about a tenth of rendering them. A kustomization is not
//! kept, because checking its record would read every file that building it reads. For the same reason
//! a release is kept only if its chart is an archive that a digest names.

use std::collections::BTreeMap;

use careen_files::Store;
use careen_helm::{ApiQuestions, Chart, Lookup};
use careen_kustomize::Location;
use careen_yaml::json::{self, Format};
use careen_yaml::{Dialect, Map, Text, Value};
use serde::Deserialize;
use sha2::{Digest, Sha256};

use crate::front_end::Render;
use crate::steps::helm::HelmJob;
use crate::{ChartVersion, Object, Output, Renderer, Settings};

/// Where one job's output, or an answer about it, is or would be.
pub(super) struct Slot<'a> {
    store: &'a dyn Store,
    key: String,
}

/// The output's other parts, and the record of what the render asked about the cluster.
#[derive(Deserialize)]
struct Particulars {
    /// The chart's name and version.
    chart: [Text; 2],
    places: Vec<(Text, u32)>,
    from_crds_folder: usize,
    unread_crds: usize,
    installed_first: Vec<Text>,
    warnings: Vec<String>,
    asked: BTreeMap<Text, bool>,
    /// The arguments of each `lookup`, none of which found anything.
    lookups: Vec<[Text; 4]>,
    /// The served APIs, if the chart read the whole list.
    listed: Option<Vec<Text>>,
}

impl<'a> Slot<'a> {
    pub(super) fn of(job: &HelmJob, render: &mut Render<'a>) -> Option<Self> {
        let renderer = render.sources.renderer;
        let store = renderer.store.as_deref().filter(|_| !renderer.settings.may_know_secrets())?;
        // What was looked up or preserved may be secret.
        if !job.answers.is_empty() || job.preserved.is_some() || job.carries_secret(&renderer.secrets) {
            return None;
        }
        render.sources.package_digest(&job.chart)?;
        let revision = render.sources.revision(job.chart.tree()).ok()?;
        // An entry does not record that placeholders stood for values.
        job.values.merged(renderer).ok().filter(|merged| !merged.is_partly_unknown)?;
        // The store serves only this build of careen, in which `Debug` always writes the same text.
        let Settings { charts, capabilities, .. } = &renderer.settings;
        let description = format!("{:?}", (job, revision, charts, capabilities));
        Some(Self { store, key: hex::encode(Sha256::digest(description)) })
    }

    /// An earlier output, if the cluster still gives the answers that it was rendered with.
    pub(super) fn recall(&self, namespace: &str, render: &mut Render<'_>) -> Option<Output> {
        let entry = json::read(&self.store.get(&self.key)?, Dialect::Kubernetes).ok()?;
        let Particulars {
            chart: [name, version],
            places,
            from_crds_folder,
            unread_crds,
            installed_first,
            warnings,
            asked,
            lookups,
            listed,
        } = careen_yaml::from_value(&entry["particulars"]).ok()?;
        let is_valid = asked.iter().all(|(api, answer)| render.served.contains(api) == *answer)
            && listed.as_ref().is_none_or(|listed| listed[..] == render.served[..]);
        if !is_valid {
            return None;
        }
        let values = entry["objects"].as_list()?;
        let located =
            |(value, (file, line)): (&Value, _)| Object::new(value.clone(), Location { file, line });
        render.api_questions = ApiQuestions { asked, listed: listed.is_some() };
        for [api_version, kind, namespace, name] in lookups {
            render.lookups.insert(Lookup { api_version, kind, namespace, name });
        }
        render.sources.warnings.extend(warnings);
        let objects = values.iter().zip(places).map(located).collect();
        Some(Output {
            chart: Some(ChartVersion { name, version }),
            stored_as: Some(self.name_of_output(render)),
            from_crds_folder,
            unread_crds,
            installed_first,
            ..Output::new(objects, namespace, render.sources.renderer.front_end())
        })
    }

    /// The key, with the answers that the render got.
    fn name_of_output(&self, render: &Render<'_>) -> Text {
        let ApiQuestions { asked, listed } = &render.api_questions;
        let served = if *listed { &render.served[..] } else { &[] };
        hex::encode(
            Sha256::new_with_prefix(&self.key).chain_update(format!("{asked:?}{served:?}")).finalize(),
        )
        .into()
    }

    /// Stores `output` if it can be read back as it is, and then gives its [`Output::stored_as`].
    pub(super) fn keep(
        &self,
        chart: &Chart,
        output: &Output,
        warnings: &[String],
        render: &Render<'_>,
    ) -> Option<Text> {
        // An entry has no place for remarks.
        if may_fetch_a_schema(chart) || !output.remarks.is_empty() {
            return None;
        }
        let texts = |texts: &[Text]| texts.iter().cloned().map(Value::from).collect::<Value>();
        let place = |Object { source, .. }: &Object| {
            Value::from_iter([Value::from(source.file.clone()), Value::Int(source.line.into())])
        };
        let arguments = |lookup: &Lookup| {
            let Lookup { api_version, kind, namespace, name } = lookup.clone();
            texts(&[api_version, kind, namespace, name])
        };
        let ApiQuestions { asked, listed } = &render.api_questions;
        let particulars = Map::from_iter([
            ("chart", texts(&[chart.metadata().name.clone(), chart.metadata().version.clone()])),
            ("places", output.objects.iter().map(place).collect()),
            ("from_crds_folder", Value::Int(output.from_crds_folder as i64)),
            ("lookups", render.lookups.iter().map(arguments).collect()),
            ("unread_crds", Value::Int(output.unread_crds as i64)),
            ("installed_first", texts(&output.installed_first)),
            ("warnings", warnings.iter().cloned().map(Value::from).collect()),
            (
                "asked",
                Map::from_iter(asked.iter().map(|(api, answer)| (api.clone(), Value::Bool(*answer)))).into(),
            ),
            ("listed", if *listed { texts(&render.served) } else { Value::Null }),
        ]);
        let objects: Value = output.objects.iter().map(|object| object.value.clone()).collect();
        let entry = Value::from(Map::from_iter([("objects", objects), ("particulars", particulars.into())]));
        let text = json::to_string(&entry, Format::COMPACT);
        // JSON cannot tell every number's type.
        json::read(text.as_bytes(), Dialect::Kubernetes).ok().filter(|read| *read == entry)?;
        self.store.put(&self.key, text.into());
        Some(self.name_of_output(render))
    }
}

impl Renderer {
    /// What `check` finds wrong with a release's `output`, unless an earlier run has found nothing.
    ///
    /// `question` names the check. It may depend on nothing but the release's job, its chart and that output.
    pub fn unless_known_clean<T>(
        &self,
        output: &Output,
        question: &str,
        check: impl FnOnce() -> Option<T>,
    ) -> Option<T> {
        let Some(slot) = self.slot_of_answer(output, question) else { return check() };
        if slot.store.get(&slot.key).is_some() {
            return None;
        }
        let found = check();
        if found.is_none() && !self.is_cancelled() {
            slot.store.put(&slot.key, Vec::new());
        }
        found
    }

    /// The answer to a `question` about a release's `output`, which `find` gives unless another cluster or an
    /// earlier run has asked it already. `None` is no answer, and is not kept.
    ///
    /// It may depend on nothing but the release's job, its chart and that output. JSON must be able to hold it.
    pub fn remembered(
        &self,
        output: &Output,
        question: &str,
        find: impl FnOnce() -> Option<Value>,
    ) -> Option<Value> {
        if let Some(known) = output.answers.lock().get(question) {
            return Some(known.clone());
        }
        let slot = self.slot_of_answer(output, question);
        let stored = slot.as_ref().and_then(|slot| slot.store.get(&slot.key));
        let answer = match stored.and_then(|text| json::read(&text, Dialect::Kubernetes).ok()) {
            Some(answer) => answer,
            None => {
                let answer = find().filter(|_| !self.is_cancelled())?;
                if let Some(slot) = slot {
                    slot.store.put(&slot.key, json::to_string(&answer, Format::COMPACT).into());
                }
                answer
            }
        };
        output.answers.lock().insert(question.to_owned(), answer.clone());
        Some(answer)
    }

    /// Where the answer to `question` is kept, if `output` itself is.
    fn slot_of_answer(&self, output: &Output, question: &str) -> Option<Slot<'_>> {
        Some(Slot {
            store: self.store.as_deref()?,
            key: format!("{question} {}", output.stored_as.as_ref()?),
        })
    }
}

/// A schema on the web can change its verdict while the chart stays the same.
pub(super) fn may_fetch_a_schema(chart: &Chart) -> bool {
    let schema = chart.file("values.schema.json").ok().flatten().unwrap_or_default();
    let is_outside = |at: usize| {
        let mut target =
            schema[at..].iter().skip("\"$ref\"".len()).filter(|byte| !b": \t\r\n\"".contains(byte));
        target.next() != Some(&b'#')
    };
    memchr::memmem::find_iter(&schema, "\"$ref\"").any(is_outside)
        || chart.subcharts().iter().any(may_fetch_a_schema)
}
