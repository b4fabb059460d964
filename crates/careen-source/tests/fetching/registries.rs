//! The habits of particular registries: their logins, quotas and gateways.

use careen_files::source::{Request, Source, TagFilter};
use loopback::Reply;

use crate::oci::{CHART, chart, push, tagged};
use crate::site::{BASIC, Site, User, assert_refused, logged_in, reply, sha256, text};

const DENIED: &str = r#"{"errors": [{"code": "DENIED"}]}"#;

fn challenge(request: &loopback::Request, scope: &str) -> Reply {
    let host = request.header("host").unwrap();
    Reply::status(401)
        .with("www-authenticate", &format!(r#"Bearer realm="http://{host}/token",scope="{scope}""#))
}

fn with_docker_config(config: &str) -> User {
    let user = User::new();
    std::fs::write(user.home.path().join("config.json"), config).unwrap();
    user
}

fn logged_in_at(registry: &Site) -> User {
    let auths = serde_json::json!({registry.server.address.to_string(): {"auth": &BASIC["Basic ".len()..]}});
    with_docker_config(&serde_json::json!({"auths": auths}).to_string())
}

/// Gives a token for any login, and lets in only those with `accepted`: `login` or `anonymous`.
fn registry_for(accepted: &'static str) -> Site {
    let registry = Site::behind(move |request| match (&*request.path, request.header("authorization")) {
        ("/token", Some(_)) => Some(Reply::ok(r#"{"token": "login"}"#)),
        ("/token", None) => Some(Reply::ok(r#"{"token": "anonymous"}"#)),
        (_, None) => Some(challenge(request, "aws")),
        (_, Some(token)) => (token != format!("Bearer {accepted}")).then(|| reply(403, DENIED)),
    });
    push(&registry, "1.0.0", &[(CHART, "chart")]);
    registry
}

#[test]
fn a_lapsed_login_of_the_users_does_not_shut_out_a_public_chart() {
    let registry = registry_for("anonymous");
    assert_eq!(text(logged_in_at(&registry).fetch(&tagged(&registry, "1.0.0"))), "chart");
    // The cluster would send this one, and fail.
    assert_refused(
        User::new().fetch(&logged_in(tagged(&registry, "1.0.0"))),
        "asked with the source's login",
    );
}

#[test]
fn a_refusal_names_the_logins_that_were_tried() {
    let registry = registry_for("nobody");
    let user = logged_in_at(&registry);
    let file = user.home.path().join("config.json");
    let words = format!("(DENIED); asked with your login from {}, then no login", file.display());
    assert_refused(user.fetch(&tagged(&registry, "1.0.0")), &words);
}

#[test]
fn null_in_dockers_file_is_as_nothing() {
    let registry = registry_for("anonymous");
    let configs = [
        "null",
        r#"{"auths": null, "credHelpers": null, "credsStore": null}"#,
        r#"{"auths": {"a.test": null, "b.test": {"auth": null}}, "credHelpers": {"a.test": null}}"#,
        "\u{feff}{}",
    ];
    for config in configs {
        assert_eq!(text(with_docker_config(config).fetch(&tagged(&registry, "1.0.0"))), "chart", "{config}");
    }
    assert_refused(
        with_docker_config("{\n]").fetch(&tagged(&registry, "1.0.0")),
        "config.json:2: is not a valid",
    );
}

#[test]
fn a_token_is_asked_for_with_the_challenges_scope() {
    let registry = Site::behind(|request| {
        if request.path == "/token" {
            return Some(Reply::ok(serde_json::json!({"token": request.query}).to_string()));
        }
        let needed = if request.path.ends_with("/tags/list") { "metadata_read" } else { "pull" };
        let is_granted = request.header("authorization").is_some_and(|token| token.contains(needed));
        (!is_granted).then(|| challenge(request, &format!("repository:web:{needed}")))
    });
    push(&registry, "1.0.0", &[(CHART, "chart")]);
    registry.put("/v2/web/tags/list", r#"{"tags": ["1.0.0"]}"#);
    assert_eq!(text(User::new().fetch(&chart(&registry, "1.x"))), "chart");
}

#[test]
fn a_registry_may_challenge_only_at_its_root() {
    for status in [401, 403, 404] {
        let registry = Site::behind(move |request| match (&*request.path, request.header("authorization")) {
            (_, Some(BASIC)) => None,
            ("/v2/", _) => Some(Reply::status(401).with("www-authenticate", "Basic")),
            _ => Some(Reply::status(status)),
        });
        push(&registry, "1.0.0", &[(CHART, "chart")]);
        assert_eq!(text(User::new().fetch(&logged_in(tagged(&registry, "1.0.0")))), "chart", "{status}");
    }
}

#[test]
fn a_registry_behind_a_gateway_is_answered_without_a_login() {
    let registry = registry_for("anonymous");
    let behind = registry.server.url();
    let gateway = Site::behind(move |request| match request.header("authorization") {
        Some(BASIC) => Some(Reply::status(307).with("location", &format!("{behind}{}", request.path))),
        _ => Some(Reply::status(401).with("www-authenticate", "Basic")),
    });
    assert_eq!(text(User::new().fetch(&logged_in(tagged(&gateway, "1.0.0")))), "chart");
    assert!(registry.server.take_requests().iter().all(|seen| seen.header("authorization") != Some(BASIC)));
}

#[test]
fn a_private_address_may_speak_plain_http_only_to_an_oci_repository() {
    let registry = Site::start();
    push(&registry, "1.0.0", &[(CHART, "chart")]);
    let secure = |mut request: Request| {
        if let Source::Oci { insecure, .. } | Source::Chart { insecure, .. } = &mut request.source {
            *insecure = false;
        }
        User::new().fetch(&request)
    };
    assert_eq!(text(secure(tagged(&registry, "1.0.0"))), "chart");
    assert_refused(secure(chart(&registry, "1.0.0")), "https://");
}

/// Knows no conditional requests, and names each manifest's digest.
fn counting_registry(manifest: String) -> Site {
    let registry = Site::behind(move |request| {
        let digest = format!("sha256:{}", sha256(&manifest));
        request
            .path
            .contains("/manifests/")
            .then(|| Reply::ok(&*manifest).with("docker-content-digest", &digest))
    });
    registry.put(&format!("/v2/web/blobs/sha256:{}", sha256("chart")), "chart");
    registry.put("/v2/web/tags/list", r#"{"tags": ["a", "b"]}"#);
    registry
}

fn manifest() -> String {
    serde_json::json!({"layers": [{"digest": format!("sha256:{}", sha256("chart"))}]}).to_string()
}

fn methods_for_manifests(registry: &Site) -> Vec<String> {
    let requests = registry.server.take_requests().into_iter();
    requests.filter(|seen| seen.path.contains("/manifests/")).map(|seen| seen.method).collect()
}

fn all_tags(registry: &Site) -> Request {
    let filter = TagFilter { range: None, include: None, exclude: None, limit: 100 };
    Source::Tags { url: format!("oci://{}/web", registry.server.address), insecure: true, filter }.into()
}

#[test]
fn a_tag_that_has_not_moved_costs_no_pull() {
    let (registry, user) = (counting_registry(manifest()), User::new());
    for expected in ["GET", "HEAD"] {
        assert_eq!(text(user.fetch(&tagged(&registry, "a"))), "chart");
        assert_eq!(methods_for_manifests(&registry), [expected]);
    }
}

#[test]
fn the_digests_of_tags_cost_no_pull() {
    let (registry, user) = (counting_registry(manifest()), User::new());
    let expected = format!("b sha256:{0}\na sha256:{0}\n", sha256(&manifest()));
    assert_eq!(text(user.fetch(&all_tags(&registry))), expected);
    assert_eq!(methods_for_manifests(&registry), ["HEAD", "HEAD"]);
    assert_eq!(text(user.fetch_offline(&all_tags(&registry))), expected);
}

#[test]
fn offline_the_digests_of_tags_also_come_from_their_manifests() {
    let (registry, user) = (counting_registry(manifest()), User::new());
    // This leaves what version 0.1.0 kept for a provider: the list, and each tag's manifest.
    assert!(user.fetch(&chart(&registry, "1.x")).is_err());
    for tag in ["a", "b"] {
        text(user.fetch(&tagged(&registry, tag)));
    }
    assert_eq!(text(user.fetch_offline(&all_tags(&registry))).matches(&sha256(&manifest())).count(), 2);
}

#[test]
fn a_registry_need_not_know_head() {
    let registry = Site::behind(|request| (request.method == "HEAD").then(|| Reply::status(405)));
    let user = User::new();
    for contents in ["first", "second"] {
        push(&registry, "1.0.0", &[(CHART, contents)]);
        assert_eq!(text(user.fetch(&tagged(&registry, "1.0.0"))), contents);
    }
}
