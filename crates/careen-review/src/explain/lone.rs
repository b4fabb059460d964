//! Explains a chart or an overlay that is rendered on its own.

use std::sync::Arc;

use careen_cluster::{Alteration, Object, ReadFile, Replay, read_objects};
use careen_files::source::{Artifact, Request, ResolveError, Resolver};
use careen_files::{Edited, Files, Memo, Question, Recorded};
use careen_helm::{Cache, Resolved};
use careen_kustomize::{HelmOptions, Instruction, Order};

use super::build::Build;
use super::chart::{ChartRun, Printed};
use super::layers::Layers;
use super::target::RenderedObject;
use super::{Error, Explanation, Link, Mask, Step, Target};

/// Explains `target` among the objects that a chart prints. `given` must remember origins, and `options` must
/// fix the seed and the clock.
pub fn of_chart(
    target: &Target,
    resolved: &Resolved,
    given: &careen_values::Layers,
    options: &careen_helm::Options,
    cache: &Cache,
    mask: Mask<'_>,
) -> Result<Explanation, Error> {
    let rendered = resolved.render(options, cache)?;
    let mut objects = Vec::new();
    for manifest in rendered.manifests.iter().chain(&rendered.hooks) {
        objects.extend(read_objects(&manifest.source, manifest.installed_text(false).as_bytes())?);
    }
    let chart = ChartRun {
        resolved: resolved.clone(),
        options: options.clone(),
        cache,
        templates: resolved.templates(cache)?,
        layers: Layers::of_charts(resolved, &str::to_owned).with_given(given).with_moved(resolved),
        release: None,
        kept: Default::default(),
        display_path: Box::new(str::to_owned),
    };
    let chosen = target.choose(choices(&objects), mask)?;
    let source = &objects[chosen.handle].source.file;
    target.explain(
        &chosen,
        &|field| steps(chart.follow(&Printed { source, object: chosen.object, field })),
        mask,
    )
}

/// Explains `target` among the objects that the kustomization in `folder` builds. `display_path` says what to call a
/// file that was read.
pub fn of_overlay(
    target: &Target,
    files: &Arc<dyn Files>,
    folder: &str,
    options: &careen_kustomize::Options,
    display_path: &dyn Fn(&str) -> String,
) -> Result<Explanation, Error> {
    let results = Arc::default();
    let build = |files: Arc<dyn Files>, observed| {
        let real = if observed { options.resolver.clone() } else { None };
        let fetched = Fetched { real, results: Arc::clone(&results) };
        let helm = options.helm.clone().map(|helm| HelmOptions { files: Arc::clone(&files), ..helm });
        // In any other order, a marker in a name would move its object.
        let options = careen_kustomize::Options {
            observed,
            helm,
            resolver: Some(Arc::new(fetched)),
            order: Some(Order::Fifo),
            ..options.clone()
        };
        careen_kustomize::build(&*files, folder, &options)
            .map(|built| Vec::from_iter(built.objects.into_iter().map(Object::from)))
    };
    let record = Arc::new(Recorded::new(Arc::clone(files)));
    let objects = build(record.clone(), true)?;
    let read = record.questions().into_iter().filter_map(|question| match question {
        Question::Contents(path) => {
            Some(ReadFile { contents: files.read(&path).ok()?, display_path: display_path(&path), path })
        }
        _ => None,
    });
    let replay = Replay { objects, inputs: Vec::new(), files: read.collect() };
    let overlay = Build {
        replay: &replay,
        tracing: None,
        own_lines: &Default::default(),
        run: &|altered: &Alteration| {
            build(Arc::new(Edited { original: Arc::clone(files), edits: altered.files.clone() }), false)
                .ok()
                .map(Into::into)
        },
        describe: &|role, Instruction { field, location, .. }| {
            Step::new(role, format!("by {field}")).at(&location.file, location.line)
        },
    };
    let chosen = target.choose(choices(&replay.objects), &str::to_owned)?;
    target.explain(&chosen, &|field| steps(overlay.follow(chosen.handle, field)), &str::to_owned)
}

/// A resolver that remembers what was fetched. A marker may fall in the address of a remote base, so only the
/// first build fetches.
struct Fetched {
    real: Option<Arc<dyn Resolver>>,
    results: Arc<Memo<Request, Result<Artifact, ResolveError>>>,
}

impl Resolver for Fetched {
    fn resolve(&self, request: &Request) -> Result<Artifact, ResolveError> {
        match &self.real {
            Some(real) => self.results.get_or_make(request, || real.resolve(request)),
            None => self
                .results
                .get(request)
                .unwrap_or_else(|| Err(ResolveError::Failed(format!("{} is not fetched", request.source)))),
        }
    }
}

fn choices(objects: &[Object]) -> Vec<RenderedObject<'_, usize>> {
    let candidate = |(handle, object)| RenderedObject { object, namespace: "", producer: None, handle };
    objects.iter().map(|object| &object.value).enumerate().map(candidate).collect()
}

/// The steps among `links`. With no cluster, no link leads to another object.
pub(crate) fn steps(links: Vec<Link>) -> Vec<Step> {
    links.into_iter().filter_map(|link| if let Link::Step(step) = link { Some(step) } else { None }).collect()
}
