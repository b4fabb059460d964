//! Runs a chart again with decoys for the secrets in its values, to learn what it made of them.

use careen_helm::{Chart, Error, Options, Resolved};
use careen_kube::is_crd;
use careen_yaml::{Map, Value};

use super::{Job, Made, ValuesSource};
use crate::kinds::Render;
use crate::object::read_objects;
use crate::secrets::Public;
use crate::{Cause, Renderer};

impl Job {
    /// Gives back what was `made`, or a failure that is fit to show.
    pub(super) fn follow_secrets(
        &self,
        made: Result<Made, Cause>,
        chart: &Chart,
        render: &Render<'_>,
    ) -> Result<Made, Cause> {
        let renderer = render.sources.renderer;
        let secrets = renderer.secrets();
        let is_replay = render.observed || render.is_altered;
        if secrets.is_empty() || (made.is_ok() && (is_replay || renderer.settings.shows_secrets)) {
            return made;
        }
        self.note_assigned_secrets(renderer);
        let values = self.values.merged(renderer)?.values;
        let decoys = secrets.decoy_map(&values);
        if decoys == values {
            return made;
        }
        // A schema may well refuse a decoy.
        let skip_schema = !matches!(made, Err(Cause::Helm(Error::Schema(_))));
        let mut options = Options { skip_schema, ..self.options(render) };
        options.environment.dns = false;
        let of_decoys = careen_helm::render(chart, &decoys, &options, &renderer.helm)
            .map_err(Cause::from)
            .and_then(|rendered| self.post_rendered(rendered, render));
        match made {
            Ok(made) => {
                let mut public = self.ingredients(chart, &decoys, renderer);
                of_decoys.iter().flat_map(|made| self.printed(made)).for_each(|object| public.add(&object));
                secrets.learn(&self.printed(&made), &public);
                Ok(made)
            }
            Err(cause) if secrets.fails_alike(&cause, of_decoys.err()) => Err(without_excerpt(cause)),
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
        let mut public = Public::default();
        let mut labelled = Value::from(Map::new());
        self.post_render.origin.apply(&mut labelled);
        public.add(&labelled);
        [&self.name, &self.namespace].into_iter().for_each(|name| public.add_text(name));
        if let Ok(resolved) = Resolved::new(chart, decoys) {
            public.add(&resolved.values.clone().into());
            for source in resolved.templates(&renderer.helm).unwrap_or_default() {
                public.add_text(&String::from_utf8_lossy(source.template.source()));
            }
        }
        public
    }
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
