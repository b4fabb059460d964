//! Explains a sample of fields, edits each line that is named in a copy of the corpus, and builds again.

use std::fs;
use std::path::Path as FilePath;
use std::sync::Arc;

use careen::Checkout;
use careen::files::Edited;
use careen::flux::{Cancel, Key, Kind, Object, Resource, Resources, Selection, Settled};
use careen::review::explain::{Role, Step, Target, Tracer, Trail};
use careen::values::{Path, Step as PathStep};
use careen::yaml::{Value, json};

use super::{REPOSITORIES, checkout, renderer};
use crate::Result;
use crate::system::copy_folder;

struct Field {
    producer: Key,
    /// The object's position in the producer's output.
    index: usize,
    name: String,
    target: Target,
}

#[derive(Debug, Default)]
struct Tally {
    fields: usize,
    /// Set by a value, a patch or substitution.
    indirect: usize,
    confirmed: usize,
    /// Such as `.Release.Service`, which no line holds.
    given: usize,
    lost: usize,
    wrong: usize,
}

pub(super) fn check(corpus: &FilePath, cases: usize, random: &mut fastrand::Rng) -> Result<()> {
    let tallies = std::thread::scope(|scope| {
        let threads = REPOSITORIES.map(|repository| {
            let random = random.fork();
            scope.spawn(move || sample(corpus, repository, cases / REPOSITORIES.len(), random))
        });
        threads
            .into_iter()
            .map(|thread| thread.join().map_err(|_| "a sample panicked")?)
            .collect::<Result<Vec<_>>>()
    })?;
    let total = |count: fn(&Tally) -> usize| tallies.iter().map(count).sum::<usize>();
    let holds = total(|tally| tally.wrong) == 0
        && total(|tally| tally.confirmed) * 100 >= total(|tally| tally.fields) * 95;
    if holds { Ok(()) } else { Err("a wrong line was named, or under 95% were confirmed".into()) }
}

fn sample(
    corpus: &FilePath,
    (name, entry): (&str, &str),
    wanted: usize,
    mut random: fastrand::Rng,
) -> Result<Tally> {
    let (copy, mut tally) = (tempfile::tempdir()?, Tally::default());
    copy_inputs(&corpus.join("flux-real"), name, copy.path())?;
    let (checkout, renderer) = (checkout(&copy.path().join(name), entry)?, renderer()?);
    let repository = checkout.working_tree();
    let cluster = renderer.settle(&repository, entry, &Selection::default())?;
    let (tracer, mut fields) = (Tracer::new(&cluster), fields(&cluster)?);
    random.shuffle(&mut fields);

    // Three in five must be indirect. The others are taken as they come.
    let (mut taken, mut direct) = (0, 0);
    for field in &fields {
        let Ok(explanation) = tracer.explain(&field.target) else { continue };
        let trail = &explanation.trails[0];
        let is_indirect = trail.steps.iter().any(is_indirect);
        let is_lost = trail.origin().is_none_or(|origin| origin.role == Role::Lost);
        // A lost trail may be of either sort, so it is never passed over.
        if !is_indirect && !is_lost && direct >= wanted * 2 / 5 {
            continue;
        }
        (taken, direct) = (taken + 1, direct + usize::from(!is_indirect));
        tally.fields += 1;
        tally.indirect += usize::from(is_indirect);
        let (count, verdict) = match trail.origin() {
            Some(origin) if origin.role == Role::Given => (&mut tally.given, "given"),
            _ if is_lost => (&mut tally.lost, "lost"),
            Some(origin)
                if editing_changes(
                    &Baseline { checkout: &checkout, entry, cluster: &cluster },
                    origin,
                    field,
                    trail,
                )? =>
            {
                (&mut tally.confirmed, "")
            }
            _ => (&mut tally.wrong, "WRONG"),
        };
        *count += 1;
        if !verdict.is_empty() {
            println!(
                "{verdict}: {name} {} {} = {:?}: {:?}",
                explanation.object,
                trail.path,
                trail.value,
                trail.origin()
            );
        }
        if taken % 25 == 0 {
            eprintln!("{name}, so far: {tally:?}");
        }
        if taken >= wanted && taken - direct >= wanted * 3 / 5 {
            break;
        }
    }
    println!("{name}: {tally:?}");
    Ok(tally)
}

fn is_indirect(step: &Step) -> bool {
    let is_any = |words: &[&str]| words.iter().any(|word| step.what.contains(word));
    (step.role == Role::Read && is_any(&[".Values"]))
        || (step.role == Role::Changed && is_any(&["patches", "postBuild", "postRenderers"]))
}

fn copy_inputs(from: &FilePath, repository: &str, to: &FilePath) -> Result<()> {
    [repository, "charts"].iter().try_for_each(|folder| copy_folder(&from.join(folder), &to.join(folder)))
}

/// Every scalar of what `build` prints, which leaves out Secrets and CRDs.
fn fields(cluster: &Settled<'_>) -> Result<Vec<Field>> {
    let mut fields = Vec::new();
    for (producer, output) in cluster.outputs().filter_map(|(producer, output)| Some((producer?, output))) {
        for (index, object) in output.objects.iter().map(|object| &object.value).enumerate() {
            let [kind, name] =
                [&object["kind"], &object["metadata"]["name"]].map(|text| text.as_str().unwrap_or_default());
            let mut target = Target::new(&format!("{kind}/{name}"), None)?;
            target.namespace =
                Some(object["metadata"]["namespace"].as_str().unwrap_or(&output.namespace).to_owned());
            let paths = scalars(object, &Path::default())
                .into_iter()
                .filter(|_| !["Secret", "CustomResourceDefinition"].contains(&kind));
            fields.extend(paths.map(|path| {
                target.path = path;
                Field { producer: producer.clone(), index, name: name.to_owned(), target: target.clone() }
            }));
        }
    }
    Ok(fields)
}

fn scalars(value: &Value, path: &Path) -> Vec<Path> {
    match value {
        Value::Map(map) => {
            map.iter().flat_map(|(key, inner)| scalars(inner, &path.child(key.clone()))).collect()
        }
        Value::List(items) => items
            .iter()
            .enumerate()
            .flat_map(|(index, item)| scalars(item, &path.join(&[PathStep::Index(index)])))
            .collect(),
        _ => vec![path.clone()],
    }
}

/// Whether the line holds what `origin` says, and an edit of that text changes the field.
fn editing_changes(baseline: &Baseline<'_>, origin: &Step, field: &Field, trail: &Trail) -> Result<bool> {
    let (Some(location), Some(value)) = (&origin.location, &origin.value) else { return Ok(false) };
    let text = value.as_str().map_or_else(|| json::to_string(value, json::Format::GO), str::to_owned);
    let old = text.trim().lines().next().unwrap_or("\"\"").trim();
    let new = match (old, old.parse::<i64>()) {
        (_, Ok(number)) => (number + 1).to_string(),
        ("true", _) => "false".to_owned(),
        ("false", _) => "true".to_owned(),
        ("\"\"" | "null", _) => "\"x\"".to_owned(),
        _ => format!("{old}x"),
    };
    let original = fs::read_to_string(baseline.checkout.root.join(&*location.file))?;
    let start: usize = original.split_inclusive('\n').take(location.line as usize - 1).map(str::len).sum();
    let line = original[start..].lines().next().unwrap_or_default();
    // The key may be spelled as its value is, so each place on the line gets a try.
    // A longer name may be cut to another's, which fails the render, so a shorter one is tried too.
    let shorter = &old[..old.floor_char_boundary(old.len().saturating_sub(1))];
    for (at, new) in line.rmatch_indices(old).flat_map(|(at, _)| [(start + at, &*new), (start + at, shorter)])
    {
        let edited = [&original[..at], new, &original[at + old.len()..]].concat();
        let objects = baseline.with_edit(&field.producer, &location.file, edited)?.unwrap_or_default();
        // Helm orders objects by kind, so one whose kind was edited is found by its name.
        let is_renamed = |object: &&Object| {
            object.value["kind"].as_str() == Some(new)
                && object.value["metadata"]["name"].as_str() == Some(&field.name)
        };
        let object = objects
            .iter()
            .find(is_renamed)
            .or(objects.get(field.index))
            .and_then(|object| object.value.as_map());
        if object.is_some_and(|object| field.target.path.get(object) != Some(trail.value.clone())) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The cluster before any edit.
struct Baseline<'a> {
    checkout: &'a Checkout,
    entry: &'a str,
    cluster: &'a Settled<'a>,
}

impl Resources for Baseline<'_> {
    fn get(&self, key: &Key) -> Option<Arc<Resource>> {
        Resource::new(&self.cluster.resource(key)?.value, &key.namespace).map(Arc::new)
    }
}

impl Baseline<'_> {
    /// What `producer` renders once `file` holds `text`. Of the releases, no other is rendered.
    fn with_edit(&self, producer: &Key, file: &str, text: String) -> Result<Option<Vec<Object>>> {
        let repository = self.checkout.working_tree();
        if FilePath::new(file).is_absolute() {
            // A chart outside the repository, which a renderer reads only once.
            let (original, renderer) = (fs::read(file)?, renderer()?);
            let release = self.get(producer).ok_or("the release is gone")?;
            let mut value = release.value.clone();
            value.make_map().slot("metadata").make_map().insert("namespace", producer.namespace.clone());
            fs::write(file, text)?;
            let objects = renderer
                .prepare(&value, self, &repository, &Cancel::default())
                .and_then(|release| release.objects());
            fs::write(file, original)?;
            return Ok(objects.ok());
        }
        let edited = Edited {
            original: Arc::clone(repository.files()),
            edits: vec![(file.to_owned(), Arc::new(text.into()))],
        };
        let repository = self.checkout.with_files(Arc::new(edited));
        let selection = Selection { kind: Some(Kind::Kustomization), ..Selection::default() };
        let Ok(cluster) = self.cluster.renderer().settle(&repository, self.entry, &selection) else {
            return Ok(None);
        };
        // The edit may have been to the producer's own name or namespace.
        let Key { kind, namespace, name, .. } = producer;
        let keys = [("", ""), ("", "x"), ("x", "")]
            .map(|(a, b)| Key::new(*kind, format!("{namespace}{a}"), format!("{name}{b}")));
        Ok(keys
            .iter()
            .find_map(|key| cluster.replay(Some(key), &Default::default()).ok())
            .map(|replay| replay.objects))
    }
}
