//! What a controller does to a chart's output.
//!
//! Where it passes through kustomize's reader, as it does before any post-renderer, a repeated key or object
//! fails here although `helm template` prints it.

use std::sync::Arc;

use careen_go::path::Pattern;
use careen_helm::{Manifest, Rendered};
use careen_kube::is_crd;
use careen_kustomize::Manifests;
use careen_yaml::Value;
use serde::Deserialize;

use super::tally::Tally;
use crate::front_end::Render;
use crate::objects::{push_flattened, read_documents};
use crate::{Capabilities, Cause, ChartSettings, Metadata, Object, Output, read_objects};

/// How hooks pass through the post-renderers.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum HookStrategy {
    /// Hooks are post-rendered in one stream with the rest.
    Combined,
    /// Hooks are post-rendered in a stream of their own.
    Separate,
    /// Hooks are not post-rendered.
    NoHooks,
}

/// Which of a chart's hooks are in its output.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Hooks {
    /// No hook.
    None,
    /// Tests too, if the settings ask for them.
    Usual,
    /// Every hook, tests included.
    WithTests,
}

/// What reads a chart's output.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reader {
    /// Kustomize, which refuses what is repeated. Only CRDs are taken from `crds/`.
    Kustomize,
    /// The Kubernetes libraries, which take all that `helm template` prints as it is.
    Kubernetes,
}

/// What a controller does to a chart's output.
#[derive(Debug, Clone, PartialEq)]
pub struct PostRender {
    /// What reads it. Post-renderers and labels need kustomize.
    pub reader: Reader,
    /// Whether Helm is given a post-renderer at all, even one with no steps.
    pub has_post_renderer: bool,
    /// One kustomization for each post-renderer.
    pub steps: Vec<Value>,
    /// How hooks pass through those.
    pub hook_strategy: HookStrategy,
    /// Which hooks are in the output.
    pub hooks: Hooks,
    /// Whether the chart's `crds/` are installed.
    pub crds: bool,
    /// The labels and annotations that the spec adds to every object.
    pub common: Metadata,
    /// The labels that say which producer an object came from.
    pub origin: Metadata,
}

/// What Helm itself does: no post-renderer and no labels.
impl Default for PostRender {
    fn default() -> Self {
        Self {
            reader: Reader::Kustomize,
            has_post_renderer: false,
            steps: Vec::new(),
            hook_strategy: HookStrategy::NoHooks,
            hooks: Hooks::Usual,
            crds: true,
            common: Metadata::default(),
            origin: Metadata::default(),
        }
    }
}

impl PostRender {
    pub(super) fn output(
        &self,
        rendered: &Rendered,
        namespace: &str,
        render: &Render<'_>,
    ) -> Result<Output, Cause> {
        let (settings, observed) = (&render.sources.renderer.settings, render.observed);
        let charts = &settings.charts;
        let manifests = rendered.manifests.iter().filter(|manifest| is_shown(&manifest.source, charts));
        let with_tests = charts.tests || self.hooks == Hooks::WithTests;
        let wanted = |hook: &&Manifest| {
            !charts.no_hooks && (with_tests || !hook.is_test()) && is_shown(&hook.source, charts)
        };
        let hooks = rendered.hooks.iter().filter(wanted);
        let mut tally = Tally::default();
        let templated = match self.hook_strategy {
            _ if self.reader == Reader::Kubernetes => as_printed(manifests.chain(hooks), &mut tally)?,
            _ if self.hooks == Hooks::None => self.transformed(manifests, observed, &mut tally)?,
            HookStrategy::Combined => self.transformed(manifests.chain(hooks), observed, &mut tally)?,
            HookStrategy::Separate => [
                self.transformed(manifests, observed, &mut tally)?,
                self.transformed(hooks, observed, &mut tally)?,
            ]
            .concat(),
            HookStrategy::NoHooks => {
                let mut objects = self.transformed(manifests, observed, &mut tally)?;
                for hook in hooks {
                    tally.bytes += hook.text().len();
                    objects.extend(read_objects(
                        &hook.source,
                        hook.installed_text(self.has_post_renderer).as_bytes(),
                    )?);
                }
                objects
            }
        };

        let (mut objects, mut unread_crds) = (Vec::new(), 0);
        let files = if self.crds { rendered.crds()? } else { Vec::new() };
        for file in files.iter().filter(|file| is_shown(&file.source, charts)) {
            // Such a controller has to know which kinds have no namespace.
            let is_needed =
                self.reader == Reader::Kubernetes && may_hold_more_than_namespaced_crds(&file.contents);
            if charts.skip_crds && settings.capabilities == Capabilities::Helm && !is_needed {
                unread_crds +=
                    memchr::memmem::find_iter(&file.contents, "\nkind: CustomResourceDefinition").count();
                continue;
            }
            tally.bytes += file.contents.len();
            // They are large, and the same for every release of the chart.
            let name = (file.source.clone(), Arc::clone(&file.contents));
            let crd_files = &render.sources.renderer.crd_files;
            let documents = crd_files.get_or_make(&name, || read_documents(&file.source, &file.contents))?;
            if self.reader == Reader::Kubernetes {
                objects.extend(documents);
            } else {
                for document in documents {
                    push_flattened(&mut objects, document);
                }
                objects.retain(|crd| is_crd(&crd.value));
            }
        }
        for crd in &mut objects {
            self.origin.apply(&mut crd.value);
        }
        let installed_first =
            objects.iter().flat_map(|crd| crate::schedule::defined_by(&crd.value)).collect();
        let from_crds_folder = objects.len();
        objects.extend(templated);
        Ok(Output {
            from_crds_folder,
            unread_crds,
            installed_first,
            bytes: tally.bytes,
            remarks: tally.remarks(render),
            ..Output::new(objects, namespace, render.sources.renderer.front_end())
        })
    }

    fn transformed<'m>(
        &self,
        manifests: impl Iterator<Item = &'m Manifest>,
        observed: bool,
        tally: &mut Tally,
    ) -> Result<Vec<Object>, Cause> {
        let mut manifests = manifests.peekable();
        let steps = if manifests.peek().is_some() { &self.steps[..] } else { &[] };
        let mut stream = if observed { Manifests::observed() } else { Manifests::new() };
        for manifest in manifests {
            stream.add(&manifest.source, &manifest.installed_text(self.has_post_renderer))?;
        }
        for step in steps {
            stream.transform(step)?;
        }
        let built = stream.finish()?;
        tally.add(&built, !steps.is_empty());
        let mut objects = Vec::from_iter(built.objects.into_iter().map(Object::from));
        for object in &mut objects {
            object.note_step("commonMetadata");
            self.common.apply(&mut object.value);
            self.origin.apply(&mut object.value);
        }
        Ok(objects)
    }
}

fn as_printed<'m>(
    manifests: impl Iterator<Item = &'m Manifest>,
    tally: &mut Tally,
) -> Result<Vec<Object>, Cause> {
    let mut objects = Vec::new();
    for manifest in manifests {
        tally.bytes += manifest.text().len();
        match manifest.object() {
            Some(Value::Null) => {}
            Some(object) => {
                let source = crate::Location { file: manifest.source.clone(), line: 1 };
                objects.push(Object::new(object.clone(), source));
            }
            None => {
                objects.extend(read_documents(&manifest.source, manifest.installed_text(false).as_bytes())?)
            }
        }
    }
    Ok(objects)
}

/// Whether a file of `crds/` may have anything but CRDs of namespaced kinds, judging by its text.
fn may_hold_more_than_namespaced_crds(contents: &[u8]) -> bool {
    let count = |text: &str| memchr::memmem::find_iter(contents, text).count();
    let objects = count("\nkind:") + usize::from(contents.starts_with(b"kind:"));
    objects == 0 || count("\n  scope: Namespaced") != objects
}

/// `source` starts with the chart's name, which the globs leave out.
fn is_shown(source: &str, settings: &ChartSettings) -> bool {
    let path = source.split_once('/').map_or(source, |(_, path)| path);
    let matches = |glob: &String| Pattern::new(glob).is_ok_and(|pattern| pattern.matches(path));
    settings.show_only.is_empty() || settings.show_only.iter().any(matches)
}
