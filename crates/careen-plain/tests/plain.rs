//! Charts, overlays and folders of manifests, through a plan, a verdict and an explanation.

#![allow(clippy::unwrap_used)]

use std::sync::Arc;

use careen_cluster::{Renderer, Repository, Selection, Settings, State};
use careen_files::Memory;
use careen_plain::{Plain, ValuesLayer};
use careen_review::check::{self, Levels};
use careen_review::diff::{Diff, Noise, Options};
use careen_review::explain::{Target, Tracer};
use careen_values::SetFlag;

type Files<'a> = &'a [(&'a str, &'a str)];

const SETTINGS: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata: {colour: red}\n";
const CLAIM: &str = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: data, annotations: {}}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}\n";
const CHART: (&str, &str) = ("app/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}");

fn repository(files: Files<'_>) -> Repository {
    Repository::new(Arc::new(files.iter().copied().collect::<Memory>()))
}

fn renderer(plain: &Plain) -> Renderer {
    Renderer::new(Arc::new(plain.clone()), Settings::default()).unwrap()
}

/// A line for each hazard, failure and change of the folder `app`.
fn plan(plain: &Plain, before: Files<'_>, after: Files<'_>) -> Vec<String> {
    let (renderer, before, after) = (renderer(plain), repository(before), repository(after));
    let state = |repository| Some(State { repository, entry: "app" });
    let (comparison, sides) = renderer.compare_and_keep(state(&before), state(&after), &Selection::default());
    let noise = Noise { attributes: Vec::new(), fields: Vec::new() };
    let mut diff = Diff::of(
        &comparison,
        Options { noise: &noise, shows_kind: &|_| true, holds_data: &[], secrets: None },
    );
    let [before, after] = sides.unwrap();
    diff.trace(&comparison, &before, &after);
    let mut lines =
        Vec::from_iter(diff.hazards.iter().map(|hazard| format!("hazard {}", hazard.kind.code())));
    lines.extend(diff.failures.iter().map(|failure| format!("failed {}", failure.parent.key)));
    for change in &diff.changes {
        let causes = Vec::from_iter(change.causes.iter().cloned()).join(" ");
        lines.push(format!("{} {} by {causes}", change.effect.name(), change.address));
    }
    lines
}

#[test]
fn a_changed_overlay_has_a_plan() {
    let overlay = ("app/kustomization.yaml", "{namespace: shop, resources: [../base]}");
    let base = ("base/kustomization.yaml", "resources: [settings.yaml]");
    let before = [overlay, base, ("base/settings.yaml", SETTINGS)];
    let after = [overlay, base, ("base/settings.yaml", &SETTINGS.replace("red", "blue"))];
    assert_eq!(
        plan(&Plain::default(), &before, &after),
        ["update ConfigMap shop/settings by base/settings.yaml"]
    );
    assert_eq!(plan(&Plain::default(), &before, &before), [""; 0]);
}

#[test]
fn a_folder_is_pruned_and_refuses_what_the_server_does() {
    let plain = Plain { namespace: "shop".into(), ..Plain::default() };
    let before =
        [("app/settings.yaml", SETTINGS), ("app/more/claim.yml", CLAIM), ("app/.hidden/tool.yaml", "a: b")];
    assert_eq!(
        plan(&plain, &before, &before[..1]),
        ["hazard pruned", "delete PersistentVolumeClaim shop/data by app/more/claim.yml"]
    );
    let shrunk = [before[0], ("app/more/claim.yml", &CLAIM.replace("2Gi", "1Gi"))];
    assert_eq!(plan(&plain, &before, &shrunk)[..2], ["hazard immutable", "failed Folder app"]);
}

#[test]
fn a_chart_is_upgraded_with_its_hooks_and_keeps_what_it_is_told_to() {
    let hook = SETTINGS.replace("name: settings", "name: migrate, annotations: {helm.sh/hook: pre-upgrade}");
    let kept = CLAIM.replace("annotations: {}", "annotations: {helm.sh/resource-policy: keep}");
    let before = [CHART, ("app/templates/hook.yaml", &hook), ("app/templates/claim.yaml", &kept)];
    let effects = plan(&Plain::default(), &before, &before[..2]);
    assert!(effects[0].starts_with("run ConfigMap default/migrate"), "{effects:?}");
    assert!(effects[1].starts_with("none PersistentVolumeClaim default/data"), "{effects:?}");
    assert_eq!(plan(&Plain::default(), &before, &before), [""; 0]);
}

#[test]
fn each_side_reads_its_own_values_and_a_flag_wins() {
    let template = SETTINGS
        .replace("red", "'{{ .Values.colour }}', size: '{{ .Values.size }}', of: '{{ .Release.Name }}'");
    let values =
        vec![ValuesLayer::File("prod.yaml".into()), ValuesLayer::Set(SetFlag::Typed, "size=large".into())];
    let plain = Plain { release_name: Some("shop".into()), values, ..Plain::default() };
    let with = |values| [CHART, ("app/templates/settings.yaml", &*template), ("prod.yaml", values)];
    let after = with("size: small\ncolour: blue");
    assert_eq!(
        plan(&plain, &with("colour: red"), &after),
        ["update ConfigMap default/settings by prod.yaml"]
    );
    assert_eq!(plan(&plain, &with("colour: blue"), &after), [""; 0]);

    let (renderer, repository) = (renderer(&plain), repository(&after));
    let settled = renderer.settle(&repository, "app", &Selection::default()).unwrap();
    assert_eq!(settled.build().objects().next().unwrap().value["data"]["of"], "shop".into());
    let explanation =
        Tracer::new(&settled).explain(&Target::new("cm/settings", Some(".data.colour")).unwrap()).unwrap();
    let places = Vec::from_iter(
        explanation.trails[0].steps.iter().filter_map(|step| Some(step.location.as_ref()?.to_string())),
    );
    assert!(places.contains(&"prod.yaml:2".to_owned()), "{places:?}");
}

#[test]
fn a_test_names_the_line_that_the_server_refuses() {
    let (renderer, repository) =
        (renderer(&Plain::default()), repository(&[("app/a.yaml", &SETTINGS.replace("\ndata:", "\ndate:"))]));
    let options = check::Options {
        renderer: &renderer,
        repository: &repository,
        cluster: None,
        schemas: &Settings::default().schemas(),
        levels: &Levels::default(),
        describe: &ToString::to_string,
    };
    let test = check::test(&renderer.build(&repository, "app", &Selection::default()), options);
    let finding = &test.producers[0].findings[0];
    assert_eq!((test.producers[0].verdict.name(), finding.code.name()), ("failed", "unknown-field"));
    assert_eq!(finding.location.as_ref().unwrap().file, "app/a.yaml");
}
