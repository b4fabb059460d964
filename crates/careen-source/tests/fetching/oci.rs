use std::sync::atomic::{AtomicUsize, Ordering};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use careen_files::source::{OciReference, Request, ResolveError, Resolver, Signature, Source, TagFilter};
use careen_source::{Fetcher, Settings};
use loopback::Reply;
use p256::ecdsa::signature::Signer;
use p256::ecdsa::{DerSignature, SigningKey};
use p256::pkcs8::EncodePublicKey;

use crate::site::{BASIC, Site, User, assert_refused, logged_in, sha256, text};

pub(crate) const CHART: &str = "application/vnd.cncf.helm.chart.content.v1.tar+gzip";
const PROVENANCE: &str = "application/vnd.cncf.helm.chart.provenance.v1.prov";

/// Gives the manifest's digest.
pub(crate) fn push(registry: &Site, tag: &str, layers: &[(&str, &str)]) -> String {
    let descriptors = layers.iter().map(|(media_type, contents)| {
        registry.put(&format!("/v2/web/blobs/sha256:{}", sha256(contents)), contents);
        serde_json::json!({"mediaType": media_type, "digest": format!("sha256:{}", sha256(contents))})
    });
    let manifest = serde_json::json!({"layers": descriptors.collect::<Vec<_>>()}).to_string();
    let digest = format!("sha256:{}", sha256(&manifest));
    for reference in [tag, &digest] {
        registry.put(&format!("/v2/web/manifests/{reference}"), &manifest);
    }
    digest
}

fn artifact(registry: &Site, reference: OciReference, media_type: Option<&str>) -> Request {
    let url = format!("oci://{}/web", registry.server.address);
    Source::Oci { url, reference, media_type: media_type.map(Into::into), insecure: true }.into()
}

pub(crate) fn tagged(registry: &Site, tag: &str) -> Request {
    artifact(registry, OciReference::Tag(tag.into()), None)
}

pub(crate) fn chart(registry: &Site, version: &str) -> Request {
    let (repository, name) = (format!("oci://{}", registry.server.address), "web".into());
    Source::Chart { repository, name, version: version.into(), insecure: true, pass_credentials: false }
        .into()
}

#[test]
fn a_tag_that_is_pushed_again_is_seen_and_a_digest_is_never_asked_for_again() {
    let (registry, user) = (Site::start(), User::new());
    let first = push(&registry, "stable", &[(CHART, "first")]);
    assert_eq!(text(user.fetch(&tagged(&registry, "stable"))), "first");
    push(&registry, "stable", &[(CHART, "second")]);
    assert_eq!(text(user.fetch(&tagged(&registry, "stable"))), "second");

    registry.asked();
    assert_eq!(text(user.fetch(&artifact(&registry, OciReference::Digest(first), None))), "first");
    assert_eq!(text(user.fetch(&tagged(&registry, "stable"))), "second");
    assert_eq!(registry.asked(), ["/v2/web/manifests/stable"]);
}

#[test]
fn in_a_tag_with_a_digest_the_digest_decides() {
    let registry = Site::start();
    let pinned = push(&registry, "1.0.0", &[(CHART, "pinned")]);
    push(&registry, "1.0.0", &[(CHART, "later")]);
    for request in
        [tagged(&registry, &format!("1.0.0@{pinned}")), chart(&registry, &format!("1.0.0@{pinned}"))]
    {
        let fetched = User::new().fetch(&request);
        assert_eq!(fetched.as_ref().unwrap().revision.digest.as_deref(), pinned.strip_prefix("sha256:"));
        assert_eq!(text(fetched), "pinned");
    }
}

#[test]
fn a_blob_with_the_wrong_digest_is_refused() {
    let registry = Site::start();
    push(&registry, "1.0.0", &[(CHART, "honest")]);
    registry.put(&format!("/v2/web/blobs/sha256:{}", sha256("honest")), "altered");
    assert_refused(User::new().fetch(&tagged(&registry, "1.0.0")), "has another digest");
}

#[test]
fn a_provenance_layer_ahead_of_the_chart_is_passed_over() {
    let (registry, user) = (Site::start(), User::new());
    push(&registry, "1.0.0_build", &[(PROVENANCE, "signature"), (CHART, "chart")]);
    let selecting =
        |media_type| artifact(&registry, OciReference::Tag("1.0.0_build".into()), Some(media_type));
    assert_eq!(text(user.fetch(&chart(&registry, "1.0.0+build"))), "chart");
    assert_eq!(text(user.fetch(&selecting(CHART))), "chart");
    assert_refused(user.fetch(&selecting("text/plain")), "no layer of the media type text/plain");
}

#[test]
fn a_range_reads_every_page_of_tags() {
    let registry = Site::behind(|request| match (&*request.path, &*request.query) {
        ("/v2/web/tags/list", "last=1.1.0") => {
            Some(Reply::ok(r#"{"tags": ["1.10.0", "1.11.0-rc.1", "2.0.0"]}"#))
        }
        ("/v2/web/tags/list", _) => Some(
            Reply::ok(r#"{"tags": ["1.1.0"]}"#).with("link", r#"</v2/web/tags/list?last=1.1.0>; rel="next""#),
        ),
        _ => None,
    });
    for tag in ["1.10.0", "1.11.0-rc.1"] {
        push(&registry, tag, &[(CHART, tag)]);
    }
    let user = User::new();
    assert_eq!(text(user.fetch(&chart(&registry, "1.x"))), "1.10.0");
    assert_eq!(text(user.fetch_offline(&chart(&registry, "1.x"))), "1.10.0");
    let candidates = OciReference::Semver { range: ">=0.0.0-0".into(), filter: Some("-rc".into()) };
    assert_eq!(text(user.fetch(&artifact(&registry, candidates, None))), "1.11.0-rc.1");
}

#[test]
fn a_token_that_expires_is_renewed() {
    let uses = AtomicUsize::new(0);
    let registry = Site::behind(move |request| {
        let valid = format!("token{}", uses.load(Ordering::SeqCst));
        let authorization = request.header("authorization");
        if request.path == "/token" {
            assert_eq!(request.query, "service=test&scope=repository%3Aweb%3Apull");
            let token = Reply::ok(format!(r#"{{"access_token": "{valid}"}}"#));
            return Some(if authorization == Some(BASIC) { token } else { Reply::status(401) });
        }
        if authorization == Some(&format!("Bearer {valid}")) {
            uses.fetch_add(1, Ordering::SeqCst);
            return None;
        }
        let challenge = format!(r#"Bearer realm="http://{}/token",service="test""#, request.header("host")?);
        Some(Reply::status(401).with("www-authenticate", &challenge))
    });
    push(&registry, "1.0.0", &[(CHART, "chart")]);
    let request = tagged(&registry, "1.0.0");
    assert!(matches!(User::new().fetch(&request), Err(ResolveError::Unauthorized(_))));
    assert_eq!(text(User::new().fetch(&logged_in(request))), "chart");
}

#[test]
fn tags_come_filtered_and_highest_first_with_their_digests() {
    let registry = Site::start();
    registry.put("/v2/web/tags/list", r#"{"tags": ["1.10.0", "1.2.0", "1.9.0", "latest"]}"#);
    let [ten, two, nine] =
        ["1.10.0", "1.2.0", "1.9.0"].map(|tag| format!("{tag} {}\n", push(&registry, tag, &[(CHART, tag)])));
    let list = |range: Option<&str>| {
        let filter =
            TagFilter { range: range.map(Into::into), include: None, exclude: Some("^l".into()), limit: 2 };
        let url = format!("oci://{}/web", registry.server.address);
        text(User::new().fetch(&Source::Tags { url, insecure: true, filter }.into()))
    };
    assert_eq!(list(Some("1.x")), ten + &nine);
    assert_eq!(list(None), nine + &two);
}

#[test]
fn a_full_page_of_tags_may_have_no_link() {
    for knows_paging in [true, false] {
        let registry = Site::behind(move |request| {
            let is_next = knows_paging && request.query.ends_with("&last=1.0.999");
            let tags =
                Vec::from_iter((if is_next { 1000..1001 } else { 0..1000 }).map(|n| format!("1.0.{n}")));
            (request.path == "/v2/web/tags/list")
                .then(|| Reply::ok(serde_json::json!({"tags": tags}).to_string()))
        });
        let highest = if knows_paging { "1.0.1000" } else { "1.0.999" };
        push(&registry, highest, &[(CHART, highest)]);
        assert_eq!(text(User::new().fetch(&chart(&registry, "1.x"))), highest);
    }
}

#[test]
fn an_index_may_list_an_index() {
    let registry = Site::start();
    let mut member = push(&registry, "inner", &[(CHART, "deep")]);
    for tag in ["middle", "outer"] {
        let index = serde_json::json!({"manifests": [{"digest": member}]}).to_string();
        member = format!("sha256:{}", sha256(&index));
        [tag, &member].iter().for_each(|name| registry.put(&format!("/v2/web/manifests/{name}"), &index));
    }
    assert_eq!(text(User::new().fetch(&tagged(&registry, "outer"))), "deep");
    registry.put("/v2/web/manifests/empty", r#"{"manifests": []}"#);
    assert_refused(User::new().fetch(&tagged(&registry, "empty")), "no member for linux/amd64");
}

#[test]
fn a_refusal_gives_the_registrys_code_and_none_of_its_prose() {
    let body = r#"{"errors": [{"code": "MANIFEST_UNKNOWN", "message": "you sent secret"}]}"#;
    let registry = Site::behind(move |_| {
        let mut reply = Reply::ok(body);
        reply.status = 404;
        Some(reply)
    });
    assert_refused(User::new().fetch(&tagged(&registry, "x")), "404 Not Found (MANIFEST_UNKNOWN)");
}

#[test]
fn an_endless_list_of_tags_meets_a_limit() {
    let registry = Site::behind(|_| Some(Reply::ok(r#"{"tags": []}"#).with("link", r#"<?n=1>; rel="next""#)));
    assert_refused(User::new().fetch(&chart(&registry, "1.x")), "--limit pages=N");
}

#[test]
fn a_range_of_charts_sees_only_strict_versions_and_a_range_of_artifacts_sees_more() {
    let (registry, user) = (Site::start(), User::new());
    let tags = ["1.0.0", "v1.1.0", "1.02.0", "latest"];
    registry.put("/v2/web/tags/list", &serde_json::json!({"tags": tags}).to_string());
    for tag in tags {
        push(&registry, tag, &[(CHART, tag)]);
    }
    assert_eq!(text(user.fetch(&chart(&registry, "1.x"))), "1.0.0");
    assert_eq!(text(user.fetch(&chart(&registry, "v1.1.0"))), "v1.1.0");
    assert_refused(user.fetch(&chart(&registry, "latest")), "`latest` is no version or range");
    let range = OciReference::Semver { range: "1.x".into(), filter: None };
    assert_eq!(text(user.fetch(&artifact(&registry, range, None))), "1.02.0");
}

#[test]
fn a_token_service_without_oauth_is_asked_with_a_get() {
    let registry = Site::behind(|request| match (&*request.path, &*request.method) {
        ("/token", "POST") => Some(Reply::status(404)),
        ("/token", _) => Some(Reply::ok(r#"{"token": "t"}"#)),
        _ if request.header("authorization") == Some("Bearer t") => None,
        _ => {
            let challenge = format!(r#"Bearer realm="http://{}/token""#, request.header("host")?);
            Some(Reply::status(401).with("www-authenticate", &challenge))
        }
    });
    push(&registry, "1.0.0", &[(CHART, "chart")]);
    let config = serde_json::json!({"auths": {registry.server.address.to_string(): {"identitytoken": "r"}}});
    let mut request = tagged(&registry, "1.0.0");
    request.access.credentials = [(".dockerconfigjson", config.to_string())].into_iter().collect();
    assert_eq!(text(User::new().fetch(&request)), "chart");
    assert!(registry.server.take_requests().iter().any(|seen| seen.method == "POST"));
}

#[test]
fn a_signature_may_be_on_a_later_page_of_referrers() {
    let registry = Site::behind(|request| {
        let first = Reply::ok(r#"{"manifests": []}"#).with("link", r#"</v2/web/more>; rel="next""#);
        request.path.contains("/referrers/").then_some(first)
    });
    let digest = push(&registry, "1.0.0", &[(CHART, "chart")]);
    let statement =
        serde_json::json!({"subject": [{"digest": {"sha256": digest.strip_prefix("sha256:")}}]}).to_string();
    let key = SigningKey::from_slice(&[7; 32]).unwrap();
    let signature: DerSignature = key.sign(format!("DSSEv1 1 t {} {statement}", statement.len()).as_bytes());
    let bundle = serde_json::json!({"dsseEnvelope": {
        "payloadType": "t",
        "payload": BASE64_STANDARD.encode(statement),
        "signatures": [{"sig": BASE64_STANDARD.encode(signature)}],
    }});
    let referrer =
        push(&registry, "bundle", &[("application/vnd.dev.sigstore.bundle.v0.3+json", &bundle.to_string())]);
    registry.put("/v2/web/more", &serde_json::json!({"manifests": [{"digest": referrer}]}).to_string());

    let public = key.verifying_key().to_public_key_der().unwrap();
    let (keys, user) = ([pem::Pem::new("PUBLIC KEY", public.as_bytes()).to_string()], User::new());
    for offline in [false, true] {
        let verdict =
            Fetcher::new(Settings { offline, ..user.settings() }).verify(&tagged(&registry, "1.0.0"), &keys);
        assert_eq!(verdict, Signature::Verified);
    }
}

#[test]
fn an_index_leads_to_a_registry_only_as_helm_reads_it() {
    let (site, registry) = (Site::start(), Site::start());
    let digest = push(&registry, "1.2.0", &[(CHART, "pushed")]);
    for reference in [":1.2.0", "", &format!("@{digest}")] {
        let address = format!("oci://{}/web{reference}", registry.server.address);
        site.put(
            "/index.yaml",
            &format!("entries:\n  web:\n  - {{name: web, version: 1.2.0, urls: ['{address}']}}\n"),
        );
        let (repository, name, version) = (site.server.url(), "web".into(), "1.x".into());
        let request = logged_in(
            Source::Chart { repository, name, version, insecure: true, pass_credentials: true }.into(),
        );
        let fetch = |follow_oci_in_index| {
            Fetcher::new(Settings { follow_oci_in_index, ..User::new().settings() }).resolve(&request)
        };
        assert_eq!(text(fetch(true)), "pushed");
        assert!(fetch(false).is_err());
    }
    assert!(registry.server.take_requests().iter().all(|request| request.header("authorization").is_none()));
}
