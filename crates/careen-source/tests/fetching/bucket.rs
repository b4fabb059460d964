use careen_files::source::{Artifact, Content, Request, ResolveError, Source};
use loopback::Reply;

use crate::site::{Site, User, assert_refused, sha256};

fn bucket(site: &Site, prefix: &str) -> Request {
    Request::from(Source::Bucket {
        provider: "generic".into(),
        endpoint: site.server.address.to_string(),
        name: "b".into(),
        prefix: prefix.into(),
        region: String::new(),
        insecure: true,
    })
}

fn list(site: &Site, objects: &[(&str, &str)]) {
    let contents = objects
        .iter()
        .map(|(key, etag)| format!("<Contents><Key>{key}</Key><ETag>{etag}</ETag><Size>3</Size></Contents>"));
    site.put("/b/", &format!("<ListBucketResult>{}</ListBucketResult>", Vec::from_iter(contents).concat()));
}

fn error(status: u16, elements: &str) -> Reply {
    let mut reply = Reply::ok(format!("<Error>{elements}</Error>"));
    reply.status = status;
    reply
}

/// Each file, as `path=contents`.
#[track_caller]
fn files(fetched: Result<Artifact, ResolveError>) -> Vec<String> {
    let Content::Tree(files) = fetched.unwrap().content else { panic!("not a tree") };
    let shown = |path: String| format!("{path}={}", String::from_utf8_lossy(&files.read(&path).unwrap()));
    files.files_under(".").unwrap().into_iter().map(shown).collect()
}

#[test]
fn an_object_without_its_listed_etag_is_fetched_in_every_run() {
    for etag in ["", "earlier"] {
        let (site, user) = (Site::start(), User::new());
        list(&site, &[("a", etag)]);
        for text in ["old", "new"] {
            site.put("/b/a", text);
            assert_eq!(files(user.fetch(&bucket(&site, ""))), [format!("a={text}")]);
            assert_eq!(files(user.fetch_offline(&bucket(&site, ""))), [format!("a={text}")]);
        }
    }
}

#[test]
fn an_object_that_was_deleted_after_the_listing_is_left_out() {
    let site =
        Site::behind(|request| (request.path == "/b/gone").then(|| error(404, "<Code>NoSuchKey</Code>")));
    site.put("/b/a", "kept");
    list(&site, &[("a", ""), ("gone", "")]);
    assert_eq!(files(User::new().fetch(&bucket(&site, ""))), ["a=kept"]);
    list(&site, &[("unexplained", "")]);
    assert_refused(User::new().fetch(&bucket(&site, "")), "404 Not Found");
}

#[test]
fn the_ignore_file_at_the_root_comes_with_any_prefix() {
    let (site, user) = (Site::start(), User::new());
    list(&site, &[("app/a", "e1")]);
    site.put("/b/app/a", "one");
    site.put("/b/.sourceignore", "*.md");
    let fetched = user.fetch(&bucket(&site, "app/"));
    assert_eq!(fetched.as_ref().unwrap().revision.digest, Some(sha256("app/a e1\n")));
    for fetched in [fetched, user.fetch_offline(&bucket(&site, "app/"))] {
        assert_eq!(files(fetched), [".sourceignore=*.md", "app/a=one"]);
    }
}

#[test]
fn a_refusal_may_name_the_region_in_its_body() {
    let site = Site::behind(|request| {
        let is_there = request.header("authorization")?.contains("/north/s3/aws4_request");
        (!is_there).then(|| error(400, "<Code>AuthorizationHeaderMalformed</Code><Region>north</Region>"))
    });
    list(&site, &[("a", "")]);
    site.put("/b/a", "one");
    let mut request = bucket(&site, "");
    request.access.credentials = [("accesskey", "me"), ("secretkey", "secret")].into_iter().collect();
    assert_eq!(files(User::new().fetch(&request)), ["a=one"]);
}

#[test]
fn a_store_that_refuses_path_style_is_asked_by_the_buckets_own_host() {
    let site = Site::behind(|request| {
        let is_own_host = request.header("host")?.starts_with("b.localhost:");
        (!is_own_host).then(|| error(403, "<Code>SecondLevelDomainForbidden</Code>"))
    });
    site.put("/", "<ListBucketResult><Contents><Key>a</Key><Size>3</Size></Contents></ListBucketResult>");
    site.put("/a", "one");
    let (mut request, user) = (bucket(&site, ""), User::new());
    if let Source::Bucket { endpoint, .. } = &mut request.source {
        *endpoint = format!("localhost:{}", site.server.address.port());
    }
    assert_eq!(files(user.fetch(&request)), ["a=one"]);
    assert_eq!(files(user.fetch_offline(&request)), ["a=one"]);
}

#[test]
fn a_page_in_place_of_an_object_is_not_kept_under_its_etag() {
    let site = Site::behind(|request| (request.path == "/b/a").then(|| Reply::ok("<html>Log in</html>")));
    let user = User::new();
    list(&site, &[("a", "e1")]);
    assert_refused(user.fetch(&bucket(&site, "")), "not of the listed size");
    assert_refused(user.fetch_offline(&bucket(&site, "")), "not in the cache");
}
