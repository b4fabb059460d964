//! Runs a chart again with decoys for the secrets in its values and lookups, to learn what it made of them.

use std::cell::LazyCell;
use std::sync::Arc;

use careen_helm::{Chart, Error, LookupAnswers, Lookups, Options, Resolved};
use careen_kube::is_crd;
use careen_yaml::{Map, Value};

use super::{HelmJob, Made, RELEASE_NAME, ValuesSource};
use crate::front_end::Render;
use crate::objects::Data;
use crate::secrets::{Decoys, Public};
use crate::{Cause, Renderer, Resource, ResourceKind, Secrets, read_objects};

impl HelmJob {
    /// Whether a Secret's value has reached this release: by its own references, by substitution, by a
    /// `lookup`, or with the values that it keeps from its last revision.
    pub fn carries_secret(&self, secrets: &Secrets) -> bool {
        secrets.is_carrier(&self.key)
            || self.values.reads_secret(secrets)
            || self.preserved.as_ref().is_some_and(|preserved| preserved.carries_secret)
            || self
                .looked_up()
                .any(|found| found.key.kind == ResourceKind::SECRET || secrets.is_carrier(&found.key))
    }

    /// What `lookup` finds of other producers. The release's own objects hold nothing that it was not given.
    fn looked_up(&self) -> impl Iterator<Item = Resource> {
        let answers = self.answers.values().flatten();
        answers
            .flat_map(|answer| answer["items"].as_list().unwrap_or(std::slice::from_ref(answer)))
            .filter(|object| object["metadata"]["annotations"][RELEASE_NAME].as_str() != Some(&self.name))
            .filter_map(Resource::holding_data)
    }

    fn note_looked_up_secrets(&self, secrets: &Secrets) {
        for found in self.looked_up() {
            if let (ResourceKind::SECRET, Data::Known(data)) = (found.key.kind, &found.data) {
                secrets.add_plain_scalars(&data.clone().into());
            }
        }
    }

    fn decoy_answers(&self, decoys: &Decoys<'_>) -> LookupAnswers {
        let mut answers = self.answers.clone();
        for answer in answers.values_mut().flatten() {
            *answer = decoys.value(answer);
        }
        answers
    }

    /// Gives back what was `made`, or a failure that is fit to show.
    pub(super) fn follow_secrets(
        &self,
        made: Result<Made, Cause>,
        chart: &Chart,
        render: &Render<'_>,
    ) -> Result<Made, Cause> {
        let renderer = render.sources.renderer;
        let secrets = renderer.secrets();
        self.note_looked_up_secrets(secrets);
        let is_carrier = self.carries_secret(secrets);
        if is_carrier && let Ok((_, output)) = &made {
            secrets.add_carriers(output.objects.iter().map(|object| &object.value));
        }
        let is_replay = render.observed || render.is_altered;
        if secrets.is_empty() || (made.is_ok() && (is_replay || renderer.settings.shows_secrets)) {
            return made;
        }
        self.note_assigned_secrets(renderer);
        let values = self.merged_values(renderer)?.values;
        let has_given =
            secrets.decoys().map(&values) != values || self.decoy_answers(&secrets.decoys()) != self.answers;

        // A word that the chart itself knows, such as `postgres`, chooses a branch. Its decoy would only break the chart.
        let chart_texts = LazyCell::new(|| texts_of(chart, &values, renderer));
        let is_setting = |word: &str| chart_texts.mentions(word);
        let decoys = if is_carrier { secrets.decoys().with_plain(&is_setting) } else { secrets.decoys() };
        let decoy_values = decoys.map(&values);
        let decoy_answers = self.decoy_answers(&decoys);
        if decoy_values == values && decoy_answers == self.answers {
            return made;
        }
        // A schema may well refuse a decoy.
        let skip_schema = !matches!(made, Err(Cause::Helm(Error::Schema(_))));
        let mut options = Options { skip_schema, ..self.options(render) };
        options.environment.dns = false;
        options.lookups = Some(Arc::new(Lookups::new(decoy_answers)));
        let of_decoys = careen_helm::render(chart, &decoy_values, &options, &renderer.helm)
            .map_err(Cause::from)
            .and_then(|rendered| self.post_rendered(rendered, render));
        match made {
            Ok(made) => {
                let mut public = self.ingredients(chart, &decoy_values, renderer);
                if let Ok(of_decoys) = &of_decoys {
                    for object in self.printed(of_decoys) {
                        public.add(&object);
                    }
                }
                decoys.learn(&self.printed(&made), &public, has_given);
                Ok(made)
            }
            Err(cause) if decoys.fails_alike(&cause, of_decoys.err()) => Err(without_excerpt(cause)),
            Err(cause) => Err(Cause::Withheld(place_of(&cause))),
        }
    }

    /// `targetPath` reads escapes and lists, so a value need not look like the secret that it was.
    fn note_assigned_secrets(&self, renderer: &Renderer) {
        for (source, values) in self.values.layers(renderer).unwrap_or_default() {
            if matches!(source, ValuesSource::Scalar { text, .. } if renderer.secrets.is_in(&text)) {
                renderer.secrets.add_scalars(&values.into());
            }
        }
    }

    /// The objects that templates printed. `explain` also shows them as they were before a post-renderer.
    fn printed(&self, (rendered, output): &Made) -> Vec<Value> {
        let mut printed = Vec::new();
        for object in &output.objects {
            if !is_crd(&object.value) || object.source.file.contains("/templates/") {
                printed.push(object.value.clone());
            }
        }
        if !self.post_render.steps.is_empty() {
            for manifest in rendered.manifests.iter().chain(&rendered.hooks) {
                for object in read_objects(&manifest.source, manifest.text().as_bytes()).unwrap_or_default() {
                    printed.push(object.value);
                }
            }
        }
        printed
    }

    /// What the chart could print without a secret.
    fn ingredients(&self, chart: &Chart, decoys: &Map, renderer: &Renderer) -> Public {
        let mut public = texts_of(chart, decoys, renderer);
        let mut labelled = Value::from(Map::new());
        self.post_render.origin.apply(&mut labelled);
        public.add(&labelled);
        public.add_text(&self.name);
        public.add_text(&self.namespace);
        if let Ok(resolved) = Resolved::new(chart, decoys) {
            public.add(&resolved.values.clone().into());
        }
        public
    }
}

/// The chart's own defaults, and the templates that run with `values`.
fn texts_of(chart: &Chart, values: &Map, renderer: &Renderer) -> Public {
    let mut public = Public::default();
    public.add(&chart.defaults().clone().into());
    if let Ok(resolved) = Resolved::new(chart, values) {
        for source in resolved.templates(&renderer.helm).unwrap_or_default() {
            public.add_text(&String::from_utf8_lossy(source.template.source()));
        }
    }
    public
}

/// These errors carry rendered text or a value, which would be shown around the fault.
fn without_excerpt(cause: Cause) -> Cause {
    let has_excerpt = match &cause {
        Cause::Helm(Error::Template(error)) => error.frames().iter().any(|frame| &*frame.file == b"tpl"),
        other => matches!(other, Cause::Helm(Error::Manifest(_))),
    };
    if has_excerpt { Cause::Refused(cause.to_string()) } else { cause }
}

fn place_of(cause: &Cause) -> String {
    let place = match cause {
        Cause::Helm(Error::Template(error)) => {
            let in_file = error.frames().iter().find(|frame| &*frame.file != b"tpl");
            in_file.map(|frame| format!("the template at {}:{}", frame.file, frame.line()))
        }
        Cause::Helm(Error::Manifest(error)) => Some(format!("reading the output of {}", error.file.source)),
        Cause::Helm(Error::Schema(_)) => Some("the check against the chart's schema".to_owned()),
        _ => None,
    };
    place.unwrap_or("the render".to_owned())
}
