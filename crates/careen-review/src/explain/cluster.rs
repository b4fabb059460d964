//! Follows a field through a cluster, from each render to the one that made its inputs.

use std::cell::RefCell;
use std::rc::Rc;

use careen_cluster::front_end::Tracing;
use careen_cluster::{Alteration, Cause, Key, Location, Object, Replay, ResourceKind, Settled};
use careen_helm::Resolved;
use careen_kustomize::Instruction;
use careen_values::Path;
use foldhash::HashMap;

use super::build::Build;
use super::chart::{ChartRun, Printed, Release};
use super::field::{self, Field};
use super::holes::{self, Hole};
use super::layers::Layers;
use super::own_lines::OwnLines;
use super::recent::Recent;
use super::target::RenderedObject;
use super::{Error, Explanation, Link, Role, Step, Target, history, origin_of};
use crate::tree;

/// The most objects that one trail passes through. A producer may render itself.
const MAX_HOPS: usize = 12;

/// Explains the fields of a cluster's objects. It keeps each producer's observed render, for the fields that
/// follow.
pub struct Tracer<'a> {
    pub(super) cluster: &'a Settled<'a>,
    replays: RefCell<HashMap<Option<Key>, Rc<Replay>>>,
    experiments: Experiments,
    own_lines: RefCell<HashMap<Option<Key>, Rc<OwnLines>>>,
    charts: RefCell<HashMap<(Key, usize), Rc<ChartRun<'a>>>>,
}

/// What producers have lately rendered under an alteration. `None` if one failed.
type Experiments = Recent<(Option<Key>, Alteration), Option<Rc<[Object]>>>;

impl<'a> Tracer<'a> {
    /// A tracer for `cluster`, which renders nothing until it is asked.
    pub fn new(cluster: &'a Settled<'a>) -> Self {
        Self {
            cluster,
            replays: RefCell::default(),
            experiments: Recent::default(),
            own_lines: RefCell::default(),
            charts: RefCell::default(),
        }
    }

    /// The trail of each field that `target` names.
    pub fn explain(&self, target: &Target) -> Result<Explanation, Error> {
        let target = &target.clone().with_short_names(self.cluster.renderer().front_end().kinds());
        let mut objects = Vec::new();
        for (producer, output) in self.cluster.outputs() {
            objects.extend(output.objects.iter().enumerate().map(|(index, object)| RenderedObject {
                object: &object.value,
                namespace: &output.namespace,
                producer: producer.map(Key::to_string),
                handle: (producer, index),
            }));
        }
        let mask = |text: &str| self.cluster.renderer().secrets().mask(text);
        let chosen = target.choose(objects, &mask)?;
        let (producer, index) = chosen.handle;
        let mut explanation =
            target.explain(&chosen, &|field| self.follow(producer, index, field, 0), &mask)?;
        let above = std::iter::successors(producer, |key| self.cluster.parent_of(key)).take(MAX_HOPS);
        let step = |key| Step {
            location: self.location_of(key),
            ..Step::new(Role::Rendered, mask(&format!("by {key}")))
        };
        explanation.producers = above.map(step).collect();
        Ok(explanation)
    }

    /// The line that a link leads to, if its trail is not lost.
    pub(crate) fn written_at(&self, link: Link) -> Option<Location> {
        super::written_at(&self.resolve(link, 0))
    }

    /// Where a producer or source starts. One that a chart printed has no such line.
    pub(crate) fn location_of(&self, key: &Key) -> Option<Location> {
        let (owner, index) = self.cluster.owner_of(key)?;
        let is_printed = self.cluster.output(owner)?.objects.get(index)?.chart.is_some();
        let location = self.cluster.resource(key)?.location.clone()?;
        if is_printed || !self.cluster.has_manifests(owner) {
            return None;
        }
        Some(Location { file: self.cluster.display_path(owner, &location.file).into(), ..location })
    }

    /// The trail of a field of the object at `index` of a producer's output, after `hops` other objects.
    fn follow(&self, producer: Option<&Key>, index: usize, field: &Field, hops: usize) -> Vec<Step> {
        let links = self.links(producer, index, field);
        let links = links.unwrap_or_else(|cause| {
            vec![Link::lost(format!("the render fails when it is run again: {cause}"))]
        });
        links.into_iter().flat_map(|link| self.resolve(link, hops + 1)).collect()
    }

    /// The steps that `link` stands for, followed into other objects.
    fn resolve(&self, link: Link, hops: usize) -> Vec<Step> {
        let (key, field, is_overridden) = match link {
            Link::Step(step) => return vec![step],
            Link::Input(key, field) => (key, field, false),
            Link::Overridden(key, field) => (key, field, true),
        };
        let read = Step {
            is_secret: key.kind == ResourceKind::SECRET,
            ..Step::new(Role::Read, format!("{key} {}", field.path))
        };
        let object = self.cluster.resource(&key).map(|resource| resource.value.clone()).unwrap_or_default();
        let rest = match self.cluster.owner_of(&key) {
            None => vec![Step::new(Role::Lost, "no file of the repository holds this object")],
            Some(_) if hops > MAX_HOPS => vec![Step::new(Role::Lost, "the trail goes in a cycle")],
            Some(_) if field.read(&object).as_ref() != Some(&field.text) => {
                vec![Step::new(Role::Lost, "the object holds it encoded, or it was supplied")]
            }
            Some((owner, index)) => self.follow(owner, index, &field, hops),
        };
        if !is_overridden {
            return std::iter::once(read).chain(rest).collect();
        }
        let written = origin_of(&rest).filter(|step| step.role == Role::Written);
        vec![Step {
            role: Role::Overridden,
            location: written.and_then(|step| step.location.clone()),
            value: written.and_then(|step| step.value.clone()),
            is_secret: read.is_secret || rest.iter().any(|step| step.is_secret),
            ..read
        }]
    }

    /// What one producer's render can say of a field's trail.
    fn links(&self, producer: Option<&Key>, index: usize, field: &Field) -> Result<Vec<Link>, Cause> {
        let replay = self.replay(producer)?;
        let Some(object) = replay.objects.get(index) else {
            return Ok(vec![Link::lost("the render is not repeatable")]);
        };
        if let Some(link) = producer.and_then(|key| origin_label(self.tracing(), key, field)) {
            return Ok(vec![
                Step::new(
                    Role::Changed,
                    format!("{} labels all that it applies", self.tracing().tool_name()),
                )
                .into(),
                link,
            ]);
        }
        let describe = |role, instruction: &Instruction| self.describe(producer, role, instruction);
        let history = history::of(object, field, &describe);
        if history.is_tracking_mark
            && let Some(key) = producer
        {
            let step =
                Step::new(Role::Changed, format!("{} marks all that it applies", self.tracing().tool_name()));
            let name = Field::value(Path::dotted("metadata.name"), &key.name.clone().into());
            return Ok(vec![step.into(), Link::Input(key.clone(), name)]);
        }
        let run = |alteration: &Alteration| {
            self.experiments.get_or_run(
                (producer.cloned(), alteration.clone()),
                || self.cluster.replay(producer, alteration).ok().map(|replay| replay.objects.into()),
                |objects| objects.as_ref().map_or(0, |objects| objects.len()),
            )
        };
        let own_lines = Rc::clone(self.own_lines.borrow_mut().entry(producer.cloned()).or_default());
        let build = Build {
            replay: &replay,
            run: &run,
            describe: &describe,
            own_lines: &own_lines,
            tracing: Some(self.tracing()),
        };
        let Some((release, position)) =
            producer.and_then(|key| Some((key, self.cluster.chart_of(key, object)?)))
        else {
            let filled = producer.and_then(|key| self.through_template(key, &build, index, field));
            return Ok(filled.unwrap_or_else(|| build.follow(index, field)));
        };

        // A post-renderer may set a field to what it was, so it is asked even if nothing changed.
        let is_after_helm =
            |input: &Field| self.tracing().acts_after_helm(&input.path, history.untouched.is_none());
        let mut origins = build.whole(index, field, &is_after_helm);
        if origins.is_empty() {
            origins = match &history.untouched {
                Some((printed, field)) => self.chart(release, position)?.follow(&Printed {
                    source: &object.source.file,
                    object: printed,
                    field,
                }),
                None => vec![Link::lost("a post-renderer made it from several parts, or moved it")],
            };
        }
        Ok(history.changes.into_iter().map(Link::Step).chain(origins).collect())
    }

    /// The trail of a field that a template in the spec of `producer` has printed: that template, and then where
    /// each of its parameters is written. `None` if the field is not the template's text with values put in.
    fn through_template(
        &self,
        producer: &Key,
        build: &Build<'_>,
        index: usize,
        field: &Field,
    ) -> Option<Vec<Link>> {
        let path = self.tracing().template_field(producer, &field.path).filter(|_| !field.is_key)?;
        let resource = self.cluster.resource(producer)?;
        let template = tree::at(&resource.value, &path.0)?;
        let mut links = Vec::new();
        for Hole { action, filled } in holes::of(template.as_str()?, &field.text)? {
            if filled.start >= field.focus.end || filled.end <= field.focus.start {
                continue;
            }
            let written = Field { focus: action, ..Field::value(path.clone(), template) };
            let step = Step::new(Role::Printed, written.focused());
            links.push(
                Step { location: self.written_at(Link::Input(producer.clone(), written)), ..step }.into(),
            );
            let origins = build.whole(index, &Field { focus: filled, ..field.clone() }, &|_| true);
            if origins.is_empty() {
                links.push(Link::lost("a generator or a function computes it, as from the name of a folder"));
            }
            links.extend(origins);
        }
        (!links.is_empty()).then_some(links)
    }

    /// Puts one of kustomize's instructions into words. A tool writes the producer's spec into the top
    /// kustomization, whose file has no lines for that.
    fn describe(&self, producer: Option<&Key>, role: Role, instruction: &Instruction) -> Step {
        let Instruction { field, location, is_top } = instruction;
        let in_spec = producer.map_or(field.as_str(), |key| self.tracing().spec_field(key, field));
        let is_list = matches!(in_spec, "patches" | "components");
        let is_from_spec = |key: &&Key| {
            let is_set =
                self.cluster.resource(key).is_some_and(|found| !found.value["spec"][in_spec].is_null());
            *is_top && is_set && (location.line == 0 || !is_list)
        };
        match producer.filter(is_from_spec) {
            Some(key) => Step {
                location: self.location_of(key),
                ..Step::new(role, format!("by spec.{in_spec} of {key}"))
            },
            None if location.line == 0 => Step::new(role, format!("by {field}")),
            None => Step::new(role, format!("by {field}"))
                .at(&self.cluster.display_path(producer, &location.file), location.line),
        }
    }

    fn tracing(&self) -> &'a dyn Tracing {
        self.cluster.renderer().front_end().tracing()
    }

    pub(super) fn replay(&self, producer: Option<&Key>) -> Result<Rc<Replay>, Cause> {
        if let Some(replay) = self.replays.borrow().get(&producer.cloned()) {
            return Ok(Rc::clone(replay));
        }
        let replay =
            Rc::new(self.cluster.replay(producer, &Alteration { observed: true, ..Alteration::default() })?);
        self.replays.borrow_mut().insert(producer.cloned(), Rc::clone(&replay));
        Ok(replay)
    }

    /// Where the winning layer has `value`, which is one of a chart's final values. No template is compiled.
    pub(super) fn layer_behind(&self, release: &Key, position: usize, value: &Field) -> Option<Link> {
        let inputs = self.cluster.chart(release, position).ok()?;
        let resolved = Resolved::new(&inputs.chart, &inputs.values).ok()?;
        let layers = Layers::of_charts(&resolved, &|file| inputs.display_path(file));
        layers.with_release(release, &inputs).follow(value).into_iter().next()
    }

    pub(super) fn chart(&self, release: &Key, position: usize) -> Result<Rc<ChartRun<'a>>, Cause> {
        if let Some(chart) = self.charts.borrow().get(&(release.clone(), position)) {
            return Ok(Rc::clone(chart));
        }
        let inputs = self.cluster.chart(release, position)?;
        let cache = self.cluster.renderer().helm_cache();
        let resolved = Resolved::new(&inputs.chart, &inputs.values)?;
        let chart = Rc::new(ChartRun {
            templates: resolved.templates(cache)?,
            layers: Layers::of_charts(&resolved, &|file| inputs.display_path(file))
                .with_release(release, &inputs),
            release: self
                .cluster
                .resource(release)
                .map(|resource| Release { resource, tracing: self.tracing() }),
            options: inputs.options.clone(),
            display_path: Box::new(move |file| inputs.display_path(file)),
            resolved,
            cache,
            kept: Default::default(),
        });
        self.charts.borrow_mut().insert((release.clone(), position), Rc::clone(&chart));
        Ok(chart)
    }
}

/// Where `field` comes from, if it is a label that names the producer. Such labels are made from its own name
/// and namespace.
fn origin_label(tracing: &dyn Tracing, producer: &Key, field: &Field) -> Option<Link> {
    let label = field::last_key(&field.path)?;
    if field.path != Path::dotted("metadata.labels").child(label) {
        return None;
    }
    let labels = tracing.origin_labels(producer);
    let value = labels.get(label)?;
    if value.as_str() != Some(&field.text) {
        return None;
    }
    let path = Path::dotted("metadata").child(label.rsplit('/').next()?);
    Some(Link::Input(producer.clone(), Field::value(path, value)))
}
