//! Other clusters, which `spec.kubeConfig` leads to.

use crate::fleet::{ECHO, Fleet, config_map, release, sync};

fn spoke(name: &str) -> String {
    let spec =
        format!("kubeConfig: {{secretRef: {{name: {name}}}}}, postBuild: {{substitute: {{NAME: {name}}}}}");
    sync(name, &spec).replace(&format!("./{name}"), "./addons")
}

#[test]
fn each_spoke_has_its_own_objects_and_falls_back_on_the_hubs() {
    let values = "valuesFrom: [{kind: ConfigMap, name: own}, {kind: ConfigMap, name: shared}], dependsOn: [{name: db}]";
    let build = Fleet::default()
        .file("cluster/spokes.yaml", spoke("east") + &spoke("west"))
        .file(
            "cluster/values.yaml",
            config_map("own", "values.yaml: 'in: hub'") + &config_map("shared", "values.yaml: 'a: b'"),
        )
        .file(
            "addons/all.yaml",
            release("web", values) + &release("db", "") + &config_map("own", "values.yaml: 'in: ${NAME}'"),
        )
        .chart("web", ECHO)
        .chart("db", "")
        .build();
    assert!(build.failures.is_empty(), "{:?}", build.failures);

    let mut found = Vec::new();
    for producer in build.producers.iter().filter(|producer| producer.resource.key.name == "web") {
        let output = producer.output.as_ref().unwrap();
        assert_eq!(output.cluster, producer.resource.key.cluster);
        let values = output.objects[0].value["data"]["values"].as_str().unwrap();
        found.push(format!("{}: {values}", producer.resource.key));
    }
    let expected = [
        r#"HelmRelease flux-system/web in cluster flux-system/east: {"a":"b","in":"east"}"#,
        r#"HelmRelease flux-system/web in cluster flux-system/west: {"a":"b","in":"west"}"#,
    ];
    assert_eq!(found, expected);
}
