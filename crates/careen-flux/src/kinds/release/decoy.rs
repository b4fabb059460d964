//! Runs a chart again with decoys for the secrets in its values, to learn what it made of them.

use std::cell::LazyCell;
use std::sync::Arc;

use careen_helm::{Chart, Error, Lookups, Options, Resolved};
use careen_kube::is_crd;
use careen_yaml::{Map, Value};

use super::{Job, Made, ValuesSource};
use crate::kinds::Render;
use crate::object::read_objects;
use crate::secrets::Public;
use crate::{Cause, Renderer, Secrets};

impl Job {
    /// Whether a Secret's value has reached this release, by its own references or by substitution.
    pub(super) fn carries_secret(&self, secrets: &Secrets) -> bool {
        secrets.is_carrier(&self.key) || self.values.reads_secret(secrets)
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
        let has_given = secrets.decoys().map(&values) != values;

        // A word that the chart itself knows, such as `postgres`, chooses a branch. Its decoy would only break the chart.
        let chart_texts = LazyCell::new(|| texts_of(chart, &values, renderer));
        let is_setting = |word: &str| chart_texts.mentions(word);
        let decoys = if is_carrier { secrets.decoys().with_plain(&is_setting) } else { secrets.decoys() };
        let decoy_values = decoys.map(&values);
        if decoy_values == values {
            return made;
        }
        // A schema may well refuse a decoy.
        let skip_schema = !matches!(made, Err(Cause::Helm(Error::Schema(_))));
        let mut options = Options { skip_schema, ..self.options(render) };
        options.environment.dns = false;
        options.lookups = Some(Arc::new(Lookups::new(self.answers.clone())));
        let of_decoys = careen_helm::render(chart, &decoy_values, &options, &renderer.helm)
            .map_err(Cause::from)
            .and_then(|rendered| self.post_rendered(rendered, render));
        match made {
            Ok(made) => {
                let mut public = self.ingredients(chart, &decoy_values, renderer);
                of_decoys.iter().flat_map(|made| self.printed(made)).for_each(|object| public.add(&object));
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
        let manifests = rendered.manifests.iter().chain(&rendered.hooks);
        let earlier = manifests.filter(|_| !self.post_render.steps.is_empty()).flat_map(|manifest| {
            read_objects(&manifest.source, manifest.text().as_bytes()).unwrap_or_default()
        });
        let templated = output
            .objects
            .iter()
            .filter(|object| !is_crd(&object.value) || object.source.file.contains("/templates/"));
        templated.map(|object| object.value.clone()).chain(earlier.map(|object| object.value)).collect()
    }

    /// What the chart could print without a secret.
    fn ingredients(&self, chart: &Chart, decoys: &Map, renderer: &Renderer) -> Public {
        let mut public = texts_of(chart, decoys, renderer);
        let mut labelled = Value::from(Map::new());
        self.post_render.origin.apply(&mut labelled);
        public.add(&labelled);
        [&self.name, &self.namespace].into_iter().for_each(|name| public.add_text(name));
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
