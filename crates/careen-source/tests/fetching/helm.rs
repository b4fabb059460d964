use careen_files::source::{Request, ResolveError, Resolver, Source};
use careen_source::Fetcher;
use loopback::Reply;

use crate::site::{BASIC, Site, User, assert_refused, logged_in, sha256, text};

pub(crate) fn chart(repository: &str, version: &str, pass_credentials: bool) -> Request {
    let (repository, name, version) = (repository.into(), "web".into(), version.into());
    Source::Chart { repository, name, version, insecure: false, pass_credentials }.into()
}

pub(crate) fn index(address: &str, digest: &str) -> String {
    format!(
        "entries:\n  web:\n  - name: web\n    version: 1.2.0\n    digest: '{digest}'\n    urls:\n    - {address}\n"
    )
}

#[test]
fn a_relative_address_is_under_the_repositorys_path_and_keeps_its_query() {
    let site = Site::start();
    site.put("/team/charts/index.yaml", &index("files/web.tgz?own=1", &sha256("archive")));
    site.put("/team/charts/files/web.tgz", "archive");
    let fetched =
        User::new().fetch(&chart(&(site.server.url() + "/team/charts?key=1"), "1.x", false)).unwrap();
    assert_eq!((fetched.revision.name.as_deref(), fetched.warnings.len()), (Some("1.2.0"), 0));
    assert!(site.server.take_requests().iter().all(|request| request.query == "key=1"));
}

#[test]
fn a_stale_digest_warns_and_never_selects_the_old_archive() {
    let (site, user) = (Site::start(), User::new());
    let request = chart(&site.server.url(), "1.2.0", false);
    site.put("/index.yaml", &index("web.tgz", &sha256("first")));
    site.put("/web.tgz", "first");
    assert_eq!(text(user.fetch(&request)), "first");

    site.put("/web.tgz", "second");
    let fetched = user.fetch(&request);
    assert!(fetched.as_ref().unwrap().warnings[0].contains("stale digest for web 1.2.0"));
    assert_eq!(text(fetched), "second");
}

#[test]
fn one_index_serves_a_run() {
    let (site, user) = (Site::start(), User::new());
    site.put("/index.yaml", &index("web.tgz", ""));
    let run = Fetcher::new(user.settings());
    assert_refused(run.resolve(&chart(&site.server.url(), "2.x", false)), "no version matches `2.x`");
    assert_refused(run.resolve(&chart(&site.server.url(), "3.x", false)), "no version matches `3.x`");
    assert_eq!(site.asked(), ["/index.yaml"]);
}

#[test]
fn a_login_goes_to_another_host_only_if_its_owner_says_so() {
    let (site, other) = (Site::start(), Site::start());
    site.put("/index.yaml", &index(&(other.server.url() + "/web.tgz"), ""));
    other.put("/web.tgz", "archive");
    let (url, user) = (site.server.url(), User::new());
    let added = format!("repositories:\n- {{name: mine, url: '{url}/', username: me, password: secret}}");
    std::fs::write(user.home.path().join("repositories.yaml"), added).unwrap();
    let cases = [
        ("the source's login stays", logged_in(chart(&url, "*", false)), None),
        ("the source passes its own", logged_in(chart(&url, "*", true)), Some(BASIC)),
        ("the source cannot pass the user's", chart(&url, "*", true), None),
    ];
    for (why, request, expected) in cases {
        assert_eq!(text(user.fetch(&request)), "archive");
        assert_eq!(site.server.take_requests()[0].header("authorization"), Some(BASIC), "{why}");
        assert_eq!(other.server.take_requests()[0].header("authorization"), expected, "{why}");
    }
}

#[test]
fn a_repositorys_own_proxy_gets_no_login_of_the_users_and_no_say_in_the_cache() {
    let (site, user) = (Site::start(), User::new());
    let proxy = Site::behind(|seen| {
        Some(Reply::ok(if seen.path.ends_with("index.yaml") {
            index("web.tgz", "")
        } else {
            "forged".into()
        }))
    });
    let added = format!("repositories:\n- {{url: '{}', username: me, password: secret}}", site.server.url());
    std::fs::write(user.home.path().join("repositories.yaml"), added).unwrap();
    let direct = chart(&site.server.url(), "*", false);
    let mut proxied = direct.clone();
    proxied.access.proxy = [("address", proxy.server.url())].into_iter().collect();

    assert_eq!(text(user.fetch(&proxied)), "forged");
    assert!(proxy.server.take_requests().iter().all(|seen| seen.header("authorization").is_none()));
    assert_refused(user.fetch_offline(&direct), "not in the cache");
}

#[test]
fn only_the_servers_own_answer_shows_that_a_chart_is_not_there() {
    let (site, user) = (Site::start(), User::new());
    site.put("/index.yaml", &index("web.tgz", ""));
    let is_broken = |offline: bool, version: &str| {
        let run = Fetcher::new(careen_source::Settings { offline, ..user.settings() });
        matches!(run.resolve(&chart(&site.server.url(), version, false)), Err(ResolveError::Broken(_)))
    };
    assert!(is_broken(false, "2.x"), "no such version");
    assert!(is_broken(false, "1.x"), "no such archive");
    assert!(!is_broken(true, "2.x"), "the cached index may be stale");
}

#[test]
fn a_null_digest_is_no_digest() {
    let site = Site::start();
    let entry = r#"{"name": "web", "version": "1.2.0", "digest": null, "urls": ["web.tgz"]}"#;
    site.put("/index.yaml", &format!(r#"{{"entries": {{"web": [{entry}]}}}}"#));
    site.put("/web.tgz", "archive");
    assert!(User::new().fetch(&chart(&site.server.url(), "*", false)).unwrap().warnings.is_empty());
}
