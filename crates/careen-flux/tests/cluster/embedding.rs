//! One producer on its own, with the caller's resolver and objects.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};

use careen_cluster::{Cancel, Cause, Key, Metadata, Settings};
use careen_files::source::{Artifact, Request, ResolveError, Resolver};
use careen_flux::embed::{Resource, Resources};
use careen_flux::{Renderer, Variables};

use crate::fleet::{ECHO, Fleet, Server, config_map, release, source, yaml};

struct Objects(Vec<String>);

impl Resources for Objects {
    fn get(&self, key: &Key) -> Option<Arc<Resource>> {
        self.0
            .iter()
            .filter_map(|text| Resource::new(&yaml(text), ""))
            .find(|found| found.key == *key)
            .map(Arc::new)
    }
}

fn upstream(template: &str) -> (Fleet, Objects) {
    let chart =
        [("charts/web/Chart.yaml", "name: web\nversion: 1.0.0"), ("charts/web/templates/a.yaml", template)];
    let objects = vec![
        source("GitRepository", "flux-system", "url: 'https://example.com/up'"),
        config_map("v", "values.yaml: 'a: 1'"),
    ];
    (Fleet::default().serving("https://example.com/up", &chart), Objects(objects))
}

#[test]
fn a_release_renders_alone_at_each_stage() {
    let web = yaml(&release("web", "valuesFrom: [{kind: ConfigMap, name: v}]"));
    let fingerprint = |template: &str| {
        let (fleet, objects) = upstream(template);
        let (renderer, repository) = (fleet.renderer(), fleet.repository());
        let prepared = renderer.prepare(&web, &objects, &repository, &Cancel::default()).unwrap();
        assert!(prepared.helm_output().unwrap().manifests[0].text().contains(r#"values: "{\"a\":1}""#));
        assert_eq!(
            prepared.objects().unwrap()[0].value["metadata"]["labels"]["helm.toolkit.fluxcd.io/name"],
            "web".into()
        );
        let located = prepared.chart().unwrap();
        assert!(prepared.unlabelled().objects().unwrap()[0].value["metadata"]["labels"].is_null());
        assert_eq!(located.path, "charts/web");
        located.fingerprint
    };
    assert_eq!(fingerprint(ECHO), fingerprint(ECHO));
    assert_ne!(fingerprint(ECHO), fingerprint(&format!("{ECHO}# edited\n")));
}

/// Says when a fetch has begun, and holds it until told to go on.
struct Held(Arc<Server>, Sender<()>, Mutex<Receiver<()>>);

impl Resolver for Held {
    fn resolve(&self, request: &Request) -> Result<Artifact, ResolveError> {
        self.1.send(()).unwrap();
        self.2.lock().unwrap().recv().unwrap();
        self.0.resolve(request)
    }
}

#[test]
fn cancelling_a_call_leaves_its_fetch_to_others() {
    let ((fleet, objects), (begun, has_begun), (go_on, may_go_on)) = (upstream(ECHO), channel(), channel());
    let resolver = Arc::new(Held(fleet.server.clone(), begun, may_go_on.into()));
    let (renderer, repository) =
        (Renderer::new(Settings::default()).unwrap().with_resolver(resolver), fleet.repository());
    let (web, cancel) = (yaml(&release("web", "")), Cancel::default());
    std::thread::scope(|threads| {
        let waiting = threads.spawn(|| renderer.prepare(&web, &objects, &repository, &cancel).map(drop));
        has_begun.recv().unwrap();
        cancel.cancel();
        assert!(matches!(waiting.join().unwrap(), Err(Cause::Cancelled)));
    });
    go_on.send(()).unwrap();
    assert_eq!(
        renderer.prepare(&web, &objects, &repository, &Cancel::default()).unwrap().objects().unwrap().len(),
        1
    );
    assert_eq!(fleet.server.asked.lock().unwrap().len(), 1);
}

#[test]
fn substitution_and_metadata_work_alone() {
    let mut variables = Variables::default();
    variables.add([("A".into(), "1".into())]).unwrap();
    assert!(variables.substitute_strictly(&yaml("k: ${B}")).is_err());
    let mut object = variables.substitute(&yaml("k: ${A}${B}")).unwrap();
    Metadata { labels: [("team", "a")].into_iter().collect(), ..Metadata::default() }.apply(&mut object);
    assert_eq!(object, yaml("{k: 1, metadata: {labels: {team: a}}}"));
}
