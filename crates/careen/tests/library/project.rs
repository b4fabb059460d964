//! Each call of a project, and the example of a server.

use careen::review::explain::Target;
use careen::{DiffOptions, Error, Options, Project, Selection, Suggestion, TestOptions};

use crate::{CHART, RELEASE, TEMPLATE, built, commit, repository, server, write};

#[test]
fn the_example_plans_two_commits_with_one_set_of_caches_and_cancels_a_run() {
    let folder = repository(&[]);
    write(folder.path(), "apps/release.yaml", &RELEASE.replace("red", "blue"));
    commit(folder.path());
    write(folder.path(), "chart/templates/more.yaml", &TEMPLATE.replace("name: web", "name: more"));
    write(folder.path(), "chart/Chart.yaml", &CHART.replace("1.0.0", "1.1.0"));
    commit(folder.path());
    // Only commits count.
    write(folder.path(), "apps/release.yaml", "{");

    let mut log = Vec::new();
    server::serve(folder.path(), &mut log).unwrap();
    let log = String::from_utf8(log).unwrap();
    let (first, second) = log.split_once("HEAD~1..HEAD, ").unwrap();
    assert!(first.contains("with 0 renders reused") && first.contains("2 to update"), "{log}");
    assert!(!second.starts_with("with 0") && second.contains("1 to create"), "{log}");
    assert!(second.ends_with("the run was cancelled\n"), "{log}");
}

#[test]
fn results_outlive_their_project() {
    let folder = repository(&[("chart/templates/map.yaml", &TEMPLATE.replace("\ndata:", "\ndate:"))]);
    let project = Project::open(folder.path(), Options::default()).unwrap();
    let tested = project.test(&TestOptions::default()).unwrap();
    let target = Target::new("cm/web", Some(".date.colour")).unwrap();
    let explanation = project.explain(&target, &Selection::default()).unwrap();
    drop(project);

    let in_thread = std::thread::spawn(move || (tested.report.has_failed(), explanation));
    let (has_failed, explanation) = in_thread.join().unwrap();
    assert!(has_failed);
    assert!(careen::report::explain::text(&explanation).contains("apps/release.yaml:8"));
}

#[test]
fn errors_are_data_and_name_no_flag() {
    let folder = repository(&[]);
    let project = Project::open(folder.path(), Options::default()).unwrap();
    assert!(matches!(project.diff(&DiffOptions::default()), Err(Error::NoBaseline)));

    let typo = Selection { name: Some("wbe".into()), ..Selection::default() };
    let Err(Error::NoSuchProducer { unmatched, .. }) = project.build(&typo) else { panic!("it is found") };
    assert_eq!(unmatched.suggestion, Some(Suggestion::Producer("HelmRelease flux-system/web".to_owned())));

    let empty = tempfile::tempdir().unwrap();
    let no_cluster = Project::open(empty.path(), Options::default()).unwrap().build(&typo).unwrap_err();
    let no_base = careen::Baseline::of_merge_base(empty.path()).err().unwrap();
    write(folder.path(), "careen.toml", "decrypt = true");
    let untrusted = Project::open(folder.path(), Options::default()).err().unwrap();
    for message in [no_cluster.to_string(), no_base.to_string(), untrusted.to_string()] {
        assert!(!message.contains(" --") && !message.contains("hint"), "{message}");
    }
}

#[test]
fn the_configuration_describes_the_cluster_as_it_does_for_the_program() {
    let template = TEMPLATE.replace(".Values.colour", ".Capabilities.KubeVersion.Version");
    let folder =
        repository(&[("careen.toml", "kube-version = '1.31.2'"), ("chart/templates/map.yaml", &template)]);
    assert!(built(folder.path(), &Options::default()).contains("colour: v1.31.2"));
}
