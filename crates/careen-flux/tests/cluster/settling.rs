use std::num::NonZeroUsize;

use careen_cluster::Selection;
use careen_flux::Kind;

use crate::fleet::{ECHO, Fleet, config_map, objects_of, release, sync};

const FROM_VARS: &str = "postBuild: {substituteStrategy: Always, substituteFrom: [{kind: ConfigMap, name: vars, optional: true}]}";

/// `app` reads an optional ConfigMap that only a chart renders.
fn fed_by_a_chart() -> Fleet {
    Fleet::new(FROM_VARS)
        .file("app/a.yaml", config_map("a", "k: '${V:=unset}'") + &release("vars", ""))
        .chart("vars", &config_map("vars", "V: settled"))
}

#[test]
fn an_input_is_found_whoever_renders_it_and_on_any_number_of_threads() {
    let on = |threads| fed_by_a_chart().with(|settings| settings.concurrency = NonZeroUsize::new(threads));
    assert_eq!(on(1).get("ConfigMap", "a")["data"]["k"], "settled".into());
    assert_eq!(on(1).objects(), on(8).objects());
}

#[test]
fn a_selection_never_changes_an_object() {
    let (fleet, selection) =
        (fed_by_a_chart(), Selection { kind: Some(Kind::Kustomization), ..Selection::default() });
    let selected = objects_of(&fleet.renderer().build(&fleet.repository(), "cluster", &selection));
    assert_eq!(selected, fleet.objects()[..2]);
}

#[test]
fn output_that_nothing_leads_to_any_more_is_dropped() {
    let child = sync("first", "").replace("name: first,", "name: '${V:=early}',");
    let fleet = fed_by_a_chart().file("app/child.yaml", child).file("first/a.yaml", config_map("inner", ""));
    let producers: Vec<_> =
        fleet.build().producers.iter().map(|producer| producer.resource.key.name.clone()).collect();
    assert_eq!(producers, ["app", "settled", "vars"]);
}

#[test]
fn a_state_that_repeats_is_an_error() {
    // Without the ConfigMap it is rendered as `vars`, and with it under another name.
    let fleet = Fleet::new(FROM_VARS).file("app/a.yaml", config_map("'${NAME:=vars}'", "NAME: other"));
    fleet.fails_with("never settles: each render of Kustomization flux-system/app");
}

#[test]
fn a_failure_does_not_stop_independent_producers() {
    let build = Fleet::new("")
        .file("app/all.yaml", sync("absent", "") + &release("web", ""))
        .chart("web", ECHO)
        .build();
    let rendered: Vec<_> = build
        .producers
        .iter()
        .map(|producer| (&*producer.resource.key.name, producer.output.is_some()))
        .collect();
    assert_eq!(rendered, [("absent", false), ("app", true), ("web", true)]);
    assert_eq!(
        build.failures[0].to_string(),
        "Kustomization flux-system/absent (app/all.yaml:2): path ./absent is not in the source"
    );
}

#[test]
fn dependencies_must_exist_and_form_no_cycle() {
    let fleet = |spec| {
        Fleet::new(spec)
            .file("app/b.yaml", sync("b", "dependsOn: [{name: app}]"))
            .file("b/a.yaml", config_map("a", ""))
    };
    assert_eq!(fleet("").names(), ["b", "a"]);
    fleet("dependsOn: [{name: nobody}]").fails_with("depends on Kustomization flux-system/nobody");
    fleet("dependsOn: [{name: b}]")
        .fails_with("flux-system/app -> Kustomization flux-system/b -> Kustomization flux-system/app");
}

#[test]
fn a_ready_expression_must_compile() {
    let waiting = |expression: &str| {
        let child = sync("b", &format!("dependsOn: [{{name: app, readyExpr: \"{expression}\"}}]"));
        Fleet::new("").file("app/b.yaml", child).file("b/a.yaml", config_map("a", ""))
    };
    assert_eq!(
        waiting("dep.?status.conditions.orValue([]).exists(c, c.type == 'Ready')").names(),
        ["b", "a"]
    );
    for broken in ["dep.status ==", &(" ".repeat(70_000) + "a =="), &"a".repeat(100_001)] {
        waiting(broken).fails_with("readyExpr does not compile");
    }
}

#[test]
fn a_later_build_reuses_what_fits_in_the_render_cache() {
    let large = config_map("large", &format!("k: {}", "x".repeat(2 << 20)));
    for (mebibytes, is_kept) in [(None, true), (Some(1), false), (Some(0), false)] {
        let fleet = Fleet::new("")
            .file("app/large.yaml", &*large)
            .with(|settings| settings.render_cache_mib = mebibytes);
        let (renderer, repository) = (fleet.renderer(), fleet.repository());
        let output = || {
            renderer.build(&repository, "cluster", &Default::default()).producers[0].output.clone().unwrap()
        };
        assert_eq!(std::sync::Arc::ptr_eq(&output(), &output()), is_kept, "{mebibytes:?}");
    }
}

#[test]
fn a_panic_fails_only_its_own_object_and_is_called_a_bug() {
    use careen_files::source::{Artifact, Request, ResolveError, Resolver};
    use careen_files::{Contents, Entry, Error, Files, Memory};
    use std::sync::Arc;

    struct Faulty(Memory);
    impl Files for Faulty {
        fn read(&self, path: &str) -> Result<Contents, Error> {
            assert!(!path.starts_with("broken/"), "a fault in a render");
            self.0.read(path)
        }
        fn kind(&self, path: &str) -> Result<Option<careen_files::Kind>, Error> {
            self.0.kind(path)
        }
        fn list(&self, folder: &str) -> Result<Arc<[Entry]>, Error> {
            self.0.list(folder)
        }
    }
    impl Resolver for Faulty {
        fn resolve(&self, _: &Request) -> Result<Artifact, ResolveError> {
            panic!("a fault in a fetch")
        }
    }

    let remote = crate::fleet::source("GitRepository", "other", "url: 'https://example.com/other'")
        + &crate::fleet::sync_from("{kind: GitRepository, name: other}", "fetching", "");
    let fleet = Fleet::new("")
        .file("cluster/more.yaml", sync("broken", "") + &remote)
        .file("app/a.yaml", config_map("whole", ""))
        .file("broken/a.yaml", config_map("lost", ""));
    let faulty = Arc::new(Faulty(fleet.files.clone()));
    let repository = careen_cluster::Repository::new(faulty.clone());
    let build = fleet.renderer().with_resolver(faulty).build(&repository, "cluster", &Selection::default());
    let failures = Vec::from_iter(build.failures.iter().map(ToString::to_string));
    assert_eq!(failures.len(), 2, "{failures:?}");
    for (name, words) in [("broken", "a fault in a render"), ("fetching", "a fault in a fetch")] {
        let is_told = |failure: &String| {
            [name, words, "a bug worth reporting"].iter().all(|part| failure.contains(part))
        };
        assert!(failures.iter().any(is_told), "{failures:?}");
    }
    assert_eq!(build.producers.iter().filter(|producer| producer.output.is_some()).count(), 1);
}

#[test]
fn only_the_latest_renders_of_a_producer_are_kept() {
    let fleet =
        |number: usize| Fleet::new("").file("app/map.yaml", &*config_map("map", &format!("k: v{number}")));
    let renderer = fleet(0).renderer();
    let output = |number| {
        let build = renderer.build(&fleet(number).repository(), "cluster", &Default::default());
        std::sync::Arc::downgrade(build.producers[0].output.as_ref().unwrap())
    };
    let outputs = Vec::from_iter((0..40).map(output));
    assert!(outputs[..20].iter().all(|output| output.upgrade().is_none()));
    assert!(outputs[30..].iter().all(|output| output.upgrade().is_some()));
}
