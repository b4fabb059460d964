//! Deletes the values that are reported as unused, and misspells keys that are not.

use std::fs;
use std::path::Path as FilePath;
use std::sync::Arc;
use std::time::SystemTime;

use careen::files::Host;
use careen::flux::{Kind, Selection};
use careen::helm::{self, Cache, Chart, Environment, Options, Resolved};
use careen::review::unused::{self, Unused};
use careen::values::{self, Layers, Path, Step};
use careen::yaml::{self, Dialect, Map, Value, json};

use super::{checkout, renderer};
use crate::Result;

struct Release {
    name: String,
    chart: Chart,
    values: Map,
    options: Options,
}

impl Release {
    fn render(&self, values: &Map, cache: &Cache) -> Option<String> {
        let everything = helm::Selection { crds: false, hooks: true, tests: true };
        String::from_utf8(
            helm::render(&self.chart, values, &self.options, cache).ok()?.to_stream(&everything).ok()?,
        )
        .ok()
    }

    fn unused(&self, values: &Map, cache: &Cache) -> Result<Vec<Unused>> {
        let mut layers = Layers::with_origins();
        layers.add_values("values.yaml", yaml::to_yaml(&values.clone().into()).as_bytes())?;
        Ok(unused::of_chart(&self.chart, &layers, &self.options, cache))
    }
}

pub(super) fn check_deletions(corpus: &FilePath) -> Result<()> {
    let (releases, cache, mut reported, mut changed) = (releases(corpus)?, Cache::default(), 0, 0);
    for release in &releases {
        let (found, mut rest) = (release.unused(&release.values, &cache)?, release.values.clone());
        for unused in &found {
            println!("{}: {unused}", release.name);
            unused.path.remove(&mut rest);
        }
        reported += found.len();
        if !found.is_empty() && release.render(&rest, &cache) != release.render(&release.values, &cache) {
            println!("CHANGED: {}", release.name);
            changed += 1;
        }
    }
    println!("{} releases, {reported} unused values; deleting them changes {changed}", releases.len());
    if changed == 0 && reported > 0 {
        Ok(())
    } else {
        Err("an output changed, or nothing was checked".into())
    }
}

pub(super) fn check_misspellings(corpus: &FilePath, cases: usize, random: &mut fastrand::Rng) -> Result<()> {
    let (releases, cache) = (releases(corpus)?, Cache::default());
    let mut keys = Vec::from_iter(releases.iter().flat_map(|release| {
        key_paths(&release.values, &Path::default()).into_iter().map(move |path| (release, path))
    }));
    random.shuffle(&mut keys);
    let (mut changing, mut free_form, mut reported) = (0, 0, 0);
    for (release, path) in keys {
        let Some((Step::Key(key), parent)) = path.0.split_last() else { continue };
        let (parent, mut letters) = (Path(parent.to_vec()), Vec::from_iter(key.chars()));
        if letters.len() < 4 {
            continue;
        }
        letters.remove(random.usize(1..letters.len()));
        let (typo, mut values) = (String::from_iter(letters), release.values.clone());
        path.remove(&mut values);
        parent.child(&*typo).set(&mut values, path.get(&release.values).unwrap_or_default())?;
        let output = release.render(&values, &cache);
        let Some(output) = output
            .filter(|output| release.render(&release.values, &cache).is_some_and(|real| real != *output))
        else {
            continue;
        };

        // A free-form map is one for which the defaults list no keys, or whose keys are printed as they come.
        let defaults =
            Resolved::new(&release.chart, &Map::new()).map(|resolved| resolved.values).unwrap_or_default();
        let has_keys =
            parent.get(&defaults).is_some_and(|known| known.as_map().is_some_and(|known| !known.is_empty()));
        let is_printed =
            output.split(|c: char| c.is_whitespace() || "\"':=".contains(c)).any(|word| word == typo);
        if !has_keys || is_printed {
            free_form += 1;
        } else if release.unused(&values, &cache)?.iter().any(|unused| unused.path == parent.child(&*typo)) {
            reported += 1;
        } else {
            println!("missed: {} {path} as {typo}", release.name);
        }
        changing += 1;
        if changing == cases {
            break;
        }
    }
    println!(
        "{changing} misspellings change the output, {free_form} in free-form maps; {reported} of the other {} are reported",
        changing - free_form
    );
    if reported > 0 && reported * 10 >= (changing - free_form) * 9 {
        Ok(())
    } else {
        Err("under 90% are reported".into())
    }
}

fn key_paths(values: &Map, place: &Path) -> Vec<Path> {
    let below = |(key, value): &(yaml::Text, Value)| {
        let path = place.child(key.clone());
        value.as_map().map(|inner| key_paths(inner, &path)).unwrap_or_default().into_iter().chain([path])
    };
    values.iter().flat_map(below).collect()
}

/// The words of each case in a suite, and the folder that it runs in.
fn cases(suite: &FilePath) -> Result<Vec<(String, Vec<String>)>> {
    let case = |line: &str| {
        let case = json::read(line.as_bytes(), Dialect::Kubernetes)?;
        let words =
            case["args"].as_list().unwrap_or_default().iter().filter_map(Value::as_str).map(str::to_owned);
        Ok((case["cwd"].as_str().unwrap_or_default().to_owned(), words.collect()))
    };
    fs::read_to_string(suite.join("cases.jsonl"))?.lines().map(case).collect()
}

/// Each release of flux-real, and each chart of helm-charts with each of its values files.
fn releases(corpus: &FilePath) -> Result<Vec<Release>> {
    let (mut releases, flux, charts) = (Vec::new(), corpus.join("flux-real"), corpus.join("helm-charts"));
    let entry = |(folder, words): (String, Vec<String>)| {
        Some((
            folder,
            words.iter().skip_while(|word| *word != "--path").nth(1)?.strip_prefix("repo/")?.to_owned(),
        ))
    };
    for (folder, entry) in std::collections::BTreeSet::from_iter(cases(&flux)?.into_iter().filter_map(entry))
    {
        let (checkout, renderer) = (checkout(&flux.join(&folder), &entry)?, renderer()?);
        let repository = checkout.working_tree();
        let selection = Selection { kind: Some(Kind::Kustomization), ..Selection::default() };
        let cluster = renderer.settle(&repository, &checkout.clusters(&repository)?[0].entry, &selection)?;
        for key in cluster.producers().filter(|key| key.kind == Kind::HelmRelease) {
            let Ok(inputs) = cluster.release(key) else { continue };
            releases.push(Release {
                name: format!("{folder} {key}"),
                chart: inputs.chart,
                values: inputs.values,
                options: inputs.options,
            });
        }
    }
    let environment = Environment { seed: Some([1; 32]), now: Some(SystemTime::now()), dns: false };
    for (_, words) in cases(&charts)? {
        let [_, _, chart, flag, file] = &words[..] else { continue };
        if flag == "-f" {
            releases.push(Release {
                name: file.clone(),
                chart: Chart::load(Arc::new(Host), &charts.join(chart).to_string_lossy())?,
                values: values::read_values(&fs::read(charts.join(file))?)?,
                options: Options { environment, skip_schema: true, ..Options::default() },
            });
        }
    }
    Ok(releases)
}
