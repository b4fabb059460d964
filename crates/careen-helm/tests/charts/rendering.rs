use std::sync::Arc;

use careen_helm::{Cache, Error, Helper, Options, Selection};
use careen_yaml::Map;

use crate::{load, map, render, texts, tree};

#[test]
fn files_run_deepest_first_and_share_their_values() {
    let files = [
        ("charts/sub/Chart.yaml", "{name: sub, version: 1.0.0}"),
        (
            "charts/sub/templates/a.yaml",
            r#"{{ define "who" }}sub{{ end }}{{ $_ := set .Values "by" (include "who" .) }}"#,
        ),
        ("templates/_helpers.tpl", r#"{{ define "who" }}top{{ end }}never printed"#),
        ("templates/b.yaml", r#"{{ $_ := set .Values "seen" .Values.sub.by }}"#),
        ("templates/a.yaml", "seen: {{ .Values.seen }}{{ .Values.absent }}"),
        ("templates/NOTES.txt", "not: [YAML"),
    ];
    assert_eq!(texts(&render(&files).unwrap()), ["seen: top"]);
}

#[test]
fn the_stream_is_ordered_by_kind_with_hooks_last() {
    let hook =
        |kind, event| format!("{{kind: {kind}, metadata: {{annotations: {{helm.sh/hook: {event}}}}}}}");
    let all = [
        "kind: Widget",
        &hook("Pod", "test"),
        "kind: Service",
        &hook("Job", "crd-install"),
        "kind: Secret\n\n",
    ]
    .join("\n---\n");
    let rendered = render(&[("templates/a.yaml", &all), ("crds/c.yaml", "kind: {{ raw }}")]).unwrap();
    let selection = Selection { crds: true, ..Selection::default() };
    let stream = rendered.to_stream(&selection).unwrap();
    let expected = format!(
        "---\n# Source: top/crds/c.yaml\nkind: {{{{ raw }}}}\n{0}kind: Secret\n\n\n{0}kind: Service\n{0}kind: Widget\n{0}{1}\n",
        "---\n# Source: top/templates/a.yaml\n",
        hook("Pod", "test"),
    );
    assert_eq!(String::from_utf8_lossy(&stream), expected);
    assert_eq!(rendered.warnings.len(), 1);
    assert_eq!(
        rendered.show_only(&selection, &["crds/*".into()]).unwrap(),
        b"---\n# Source: top/crds/c.yaml\nkind: {{ raw }}\n"
    );
    assert!(matches!(rendered.show_only(&selection, &["crds".into()]), Err(Error::NoTemplate(_))));
}

#[test]
fn a_fault_in_a_later_document_has_the_line_of_the_rendered_file() {
    let error = render(&[("templates/a.yaml", "a: 1\n---\nb: 2\nc: d: e")]).unwrap_err();
    assert!(
        matches!(error, Error::Manifest(error) if error.first_line == 3 && error.problem.position().0 == 4)
    );
}

#[test]
fn a_render_tells_what_it_consulted() {
    let rendered =
        render(&[("templates/a.yaml", r#"a: {{ .Capabilities.APIVersions.Has "x/v1" }} {{ randAlpha 2 }}"#)])
            .unwrap();
    assert_eq!(rendered.api_questions.asked, [("x/v1".into(), false)].into());
    assert!(rendered.consulted.randomness && !rendered.api_questions.listed);
    assert!(
        render(&[("templates/a.yaml", r#"a: {{ has "v1" .Capabilities.APIVersions }}"#)])
            .unwrap()
            .api_questions
            .listed
    );
}

#[test]
fn a_second_thread_changes_neither_the_output_nor_which_error_wins() {
    let paths: Vec<_> = (0..40).map(|index| format!("templates/{index}.yaml")).collect();
    let mut files: Vec<_> = paths
        .iter()
        .map(|path| {
            (
                path.as_str(),
                r#"a: {{ .Template.Name }}{{ repeat 900 "x" }}{{ required "no port" .Values.port }}"#,
            )
        })
        .collect();
    files.push(("values.schema.json", r#"{"properties": {"size": {"type": "string"}}}"#));
    let outcome = |values: &Map, is_helped: bool| {
        let (helper, cache) = (is_helped.then(Arc::<Helper>::default), Arc::new(Cache::default()));
        let chart = match &helper {
            Some(helper) => helper.load(tree(&files), ".", &cache),
            None => load(&files),
        };
        let options = Options { helper, ..Options::default() };
        let rendered = careen_helm::render(&chart.unwrap(), values, &options, &cache);
        rendered.map_or_else(|error| error.to_string(), |rendered| format!("{rendered:?}"))
    };
    for (values, expected) in [("port: 80", "x80"), ("{}", "no port"), ("size: 1", "got number, want string")]
    {
        assert_eq!(outcome(&map(values), true), outcome(&map(values), false));
        assert!(outcome(&map(values), true).contains(expected), "{values}");
    }
}

#[test]
fn a_template_that_was_compiled_ahead_fails_under_its_own_name() {
    let paths: Vec<_> = (0..40).map(|index| format!("templates/{index}.yaml")).collect();
    let mut files: Vec<_> = paths.iter().map(|path| (path.as_str(), "a: b")).collect();
    files[0].1 = "{{ if }}";
    let (helper, cache) = (Arc::new(Helper::default()), Arc::new(Cache::default()));
    let chart = helper.load(tree(&files), ".", &cache).unwrap();
    let options = Options { helper: Some(helper), ..Options::default() };
    let error = careen_helm::render(&chart, &Map::new(), &options, &cache).unwrap_err();
    assert!(error.to_string().contains("top/templates/0.yaml"), "{error}");
}

#[test]
fn lookup_gives_the_callers_answers_and_notes_each_question() {
    use careen_helm::{Cache, Lookup, LookupAnswers, Lookups, Options};

    let template = r#"{{ range list "known" "other" }}{{ . }}: {{ lookup "v1" "Secret" "shop" . | toJson }}
{{ end }}"#;
    let question = |name: &str| Lookup {
        api_version: "v1".into(),
        kind: "Secret".into(),
        namespace: "shop".into(),
        name: name.into(),
    };
    let answers = LookupAnswers::from([(question("known"), Ok(crate::map("kind: Secret").into()))]);
    let lookups = std::sync::Arc::new(Lookups::new(answers));
    let options = Options { lookups: Some(lookups.clone()), ..Options::default() };
    let chart = crate::load(&[("templates/a.yaml", template)]).unwrap();
    let rendered = careen_helm::render(&chart, &crate::map("{}"), &options, &Cache::default()).unwrap();
    assert_eq!(texts(&rendered)[0].trim(), "known: {\"kind\":\"Secret\"}\nother: {}");
    assert_eq!(lookups.asked(), [question("known"), question("other")].into());
}
