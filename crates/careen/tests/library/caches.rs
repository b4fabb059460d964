//! A run with caches gives what one without does.

use std::sync::Arc;

use careen::files::Memory;
use careen::files::source::{Artifact, Content, Request, ResolveError, Resolver, Revision};
use careen::{Caches, Options};

use crate::{CHART, RELEASE, SYNC, TEMPLATE, built, commit, planned, remote_release, repository, write};

fn with(caches: &Caches) -> Options {
    Options { caches: Some(caches.clone()), ..Options::default() }
}

/// A git server whose branch has a chart with this template.
struct Branch {
    commit: &'static str,
    template: String,
}

impl Resolver for Branch {
    fn resolve(&self, _: &Request) -> Result<Artifact, ResolveError> {
        let files =
            Memory::from_iter([("chart/Chart.yaml", CHART), ("chart/templates/map.yaml", &self.template)]);
        let revision = Revision { name: Some("main".to_owned()), digest: Some(self.commit.repeat(40)) };
        Ok(Artifact::new(Content::Tree(Arc::new(files)), revision))
    }
}

#[test]
fn only_what_has_changed_is_rendered_again() {
    // A file of this size is read from disk each time that it is asked for.
    let large = |text: &str| format!("{text}\n#{}", " ".repeat(100_000));
    let folder = repository(&[("chart/templates/map.yaml", &large(TEMPLATE))]);
    let caches = Caches::default();
    let first = built(folder.path(), &with(&caches));
    assert_eq!((built(folder.path(), &with(&caches)), caches.reused().renders), (first, 2));

    write(folder.path(), "chart/templates/map.yaml", &large(&TEMPLATE.replace("{colour:", "{shade:")));
    assert!(built(folder.path(), &with(&caches)).contains("shade: red"));
    assert_eq!(caches.reused().renders, 3);
}

#[test]
fn a_branch_is_seen_to_move_and_its_chart_is_kept_until_it_does() {
    let folder = repository(&[("apps/release.yaml", &remote_release())]);
    let caches = Caches::default();
    let at = |commit, key: &str| {
        let branch = Branch { commit, template: TEMPLATE.replace("{colour", key) };
        built(folder.path(), &Options { resolver: Some(Arc::new(branch)), ..with(&caches) })
    };
    assert!(at("a", "{colour").contains("data:\n  colour: red"));
    at("a", "{colour");
    assert_eq!((caches.reused().renders, caches.reused().charts), (2, 0));

    write(folder.path(), "apps/release.yaml", &remote_release().replace("red", "blue"));
    assert!(at("a", "{colour").contains("data:\n  colour: blue"));
    assert_eq!(caches.reused().charts, 1);

    assert!(at("b", "{shade").contains("data:\n  shade: blue"));
    assert_eq!(caches.reused().charts, 1);
}

#[test]
fn other_settings_get_other_renders() {
    let template = TEMPLATE.replace(".Values.colour", ".Release.IsUpgrade");
    let folder = repository(&[("chart/templates/map.yaml", &template)]);
    let mut options = with(&Caches::default());
    assert!(built(folder.path(), &options).contains("colour: \"false\""));
    options.settings.charts.is_upgrade = true;
    assert!(built(folder.path(), &options).contains("colour: \"true\""));
}

#[test]
fn each_run_has_its_own_randomness_and_both_its_sides_share_it() {
    let template = TEMPLATE.replace("{colour: ", "{token: '{{ randAlphaNum 20 }}', colour: ");
    let folder = repository(&[("chart/templates/map.yaml", &template)]);
    let options = with(&Caches::default());
    assert_ne!(built(folder.path(), &options), built(folder.path(), &options));
    let fixed = with(&Caches::with_fixed_seed_and_clock(1 << 20));
    assert_eq!(built(folder.path(), &fixed), built(folder.path(), &fixed));

    for colour in ["blue", "green"] {
        write(folder.path(), "apps/release.yaml", &RELEASE.replace("red", colour));
        let plan =
            careen::yaml::read(&planned(folder.path(), &options), careen::yaml::Dialect::Helm).unwrap();
        let text = careen::yaml::to_yaml(&plan);
        let tokens = Vec::from_iter(text.lines().filter(|line| line.contains("token: ")));
        assert!(matches!(tokens[..], [old, new] if old == new), "{text}");
    }
}

#[test]
fn a_secret_stays_masked_in_every_run() {
    let secret = |name: &str, data: &str| {
        format!(
            "{{apiVersion: v1, kind: Secret, metadata: {{name: {name}, namespace: flux-system}}, \
             stringData: {{{data}}}}}\n"
        )
    };
    let release = format!("{RELEASE}  valuesFrom: [{{kind: Secret, name: values}}]\n");
    let sync = SYNC.replace(
        "prune: true",
        "prune: true, postBuild: {substituteFrom: [{kind: Secret, name: variables}]}",
    );
    let template =
        TEMPLATE.replace("{colour: ", "{login: '{{ .Values.password | upper | b32enc }}', colour: ");
    let map = "{apiVersion: v1, kind: ConfigMap, metadata: {name: own, namespace: flux-system}, data: {a: '${PASSWORD}', b: red}}";
    let folder = repository(&[
        ("cluster/sync.yaml", &sync),
        ("cluster/variables.yaml", &secret("variables", "PASSWORD: marlinspike")),
        ("apps/values.yaml", &secret("values", "values.yaml: 'password: swordfish'")),
        ("apps/map.yaml", map),
        ("apps/release.yaml", &release),
        ("chart/templates/map.yaml", &template),
    ]);
    write(folder.path(), "apps/release.yaml", &release.replace("red", "blue"));
    write(folder.path(), "apps/map.yaml", &map.replace("red", "blue"));

    let expected = planned(folder.path(), &Options::default());
    assert!(expected.contains("(secret)"), "{expected}");
    assert!(!expected.contains("marlinspike") && !expected.contains("KNLU6USE"), "{expected}");
    let options = with(&Caches::default());
    built(folder.path(), &options);
    for _ in 0..2 {
        assert_eq!(planned(folder.path(), &options), expected);
    }
}

#[test]
fn what_is_kept_is_bounded_and_does_not_grow_with_each_commit() {
    let folder = repository(&[]);
    let (roomy, tight) = (Caches::default(), Caches::new(1000));
    let mut sizes = Vec::new();
    for colour in ["pink", "blue", "grey", "gold"] {
        write(folder.path(), "apps/release.yaml", &RELEASE.replace("red", colour));
        assert_eq!(planned(folder.path(), &with(&roomy)), planned(folder.path(), &with(&tight)));
        commit(folder.path());
        sizes.push(roomy.bytes());
        assert!(tight.bytes() <= 1000);
    }
    assert!(sizes[1] > 1000 && sizes[3] == sizes[1], "{sizes:?}");
}
