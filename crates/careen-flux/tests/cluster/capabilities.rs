use careen_cluster::{Capabilities, Selection};
use careen_helm::KubeVersion;

use crate::fleet::{Fleet, object, objects_of, release};

const CRD: &str = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com}, \
    spec: {group: example.com, names: {kind: Widget}, versions: [{name: v1, served: true}, {name: v0, served: false}]}}";

fn asking(api: &str) -> Fleet {
    let template = format!(
        "{{apiVersion: v1, kind: Answer, metadata: {{name: a}}, has: {{{{ .Capabilities.APIVersions.Has \"{api}\" }}}} }}"
    );
    Fleet::new("").file("app/web.yaml", release("web", "")).chart("web", &template)
}

fn answer(fleet: &Fleet) -> bool {
    fleet.get("Answer", "a")["has"].as_bool().unwrap()
}

#[test]
fn built_in_apis_follow_the_kubernetes_version() {
    assert!(answer(&asking("apps/v1/Deployment")) && !answer(&asking("policy/v1beta1")));
    assert!(answer(
        &asking("policy/v1beta1")
            .with(|settings| settings.kube_version = KubeVersion::parse("1.24").unwrap())
    ));
    assert!(!answer(
        &asking("apps/v1/Deployment").with(|settings| settings.capabilities = Capabilities::Helm)
    ));
    assert!(answer(
        &asking("example.com/v1").with(|settings| settings.api_versions = vec!["example.com/v1".into()])
    ));
}

#[test]
fn what_the_repository_defines_or_applies_is_served() {
    assert!(!answer(&asking("example.com/v1/Widget")));
    assert!(answer(&asking("example.com/v1/Widget").file("app/crd.yaml", CRD)));
    assert!(!answer(&asking("example.com/v0").file("app/crd.yaml", CRD)));
    assert!(answer(
        &asking("example.com/v1").file("app/widget.yaml", object("example.com/v1", "Widget", "w", ""))
    ));
    assert!(answer(&asking("example.com/v1").file("charts/web/crds/crd.yaml", CRD)));
}

#[test]
fn another_releases_crd_counts_even_when_it_is_not_selected() {
    let fleet =
        asking("example.com/v1").file("app/operator.yaml", release("operator", "")).chart("operator", CRD);
    let only_web = Selection { name: Some("web".into()), ..Selection::default() };
    assert_eq!(
        objects_of(&fleet.renderer().build(&fleet.repository(), "cluster", &only_web))[0]["has"],
        true.into()
    );
}

#[test]
fn a_release_never_sees_its_own_templated_crd() {
    let if_missing =
        format!("{{{{ if not (.Capabilities.APIVersions.Has \"example.com/v1\") }}}}{CRD}{{{{ end }}}}");
    let fleet = asking("example.com/v1").file("charts/web/templates/crd.yaml", if_missing);
    assert!(!answer(&fleet) && fleet.names().contains(&"widgets.example.com".to_owned()));
}
