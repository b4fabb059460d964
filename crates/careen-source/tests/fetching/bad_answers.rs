//! Answers with a 200 that are not what was asked for.

use std::sync::{Arc, Mutex};

use careen_files::source::Request;
use loopback::Reply;

use crate::site::{Site, User, assert_refused, gzip, text};
use crate::{helm, oci};

const PORTAL: &str = "<!DOCTYPE html>\n<html><body>Please log in</body></html>";

/// A site that can be made to give another answer for one path.
struct Unreliable {
    site: Site,
    wrong: Arc<Mutex<Option<(String, Reply)>>>,
}

impl Unreliable {
    fn start() -> Self {
        let wrong = Arc::<Mutex<Option<(String, Reply)>>>::default();
        let given = Arc::clone(&wrong);
        let site = Site::behind(move |request| {
            given.lock().unwrap().clone().filter(|(path, _)| *path == request.path).map(|(_, reply)| reply)
        });
        Self { site, wrong }
    }

    fn answer(&self, path: &str, reply: Reply) {
        *self.wrong.lock().unwrap() = Some((path.to_owned(), reply));
    }

    fn recover(&self) {
        *self.wrong.lock().unwrap() = None;
    }

    #[track_caller]
    fn assert_cache_survives(&self, request: &Request, path: &str, reply: Reply, words: &str) {
        let user = User::new();
        self.recover();
        let good = text(user.fetch(request));
        self.answer(path, reply);
        assert_refused(user.fetch(request), words);
        assert_eq!(text(user.fetch_offline(request)), good);
        self.recover();
        assert_eq!(text(user.fetch(request)), good);
    }
}

fn whole_index() -> String {
    helm::index("web.tgz", "") + "generated: '2025-01-01T00:00:00Z'\n"
}

#[test]
fn an_index_and_a_chart_outlive_a_bad_answer() {
    let server = Unreliable::start();
    server.site.put("/index.yaml", &whole_index());
    server.site.put("/web.tgz", "archive");
    let newer = whole_index().replace("1.2.0", "1.3.0").replace("web:", "web: # newer");
    let cases = [
        ("/index.yaml", Reply::ok(PORTAL), "web page"),
        ("/index.yaml", Reply::ok(""), "has no `entries`"),
        ("/index.yaml", Reply::ok(r#"{"error": "busy"}"#), "has no `entries`"),
        ("/index.yaml", Reply::ok(whole_index()).without_length().cut(), "cut short"),
        ("/index.yaml", Reply::ok(newer).without_length().cut(), "cut short"),
        ("/web.tgz", Reply::ok(PORTAL), "web page"),
    ];
    for (path, reply, words) in cases {
        server.assert_cache_survives(&helm::chart(&server.site.server.url(), "*", false), path, reply, words);
    }
}

#[test]
fn a_manifest_and_a_list_of_tags_outlive_a_bad_answer() {
    let server = Unreliable::start();
    oci::push(&server.site, "1.0.0", &[(oci::CHART, "chart")]);
    server.site.put("/v2/web/tags/list", r#"{"tags": ["1.0.0"]}"#);
    for (path, words) in [("/v2/web/manifests/1.0.0", "manifest"), ("/v2/web/tags/list", "list of tags")] {
        for body in [PORTAL, "", r#"{"error": "busy"}"#] {
            server.assert_cache_survives(&oci::chart(&server.site, "1.x"), path, Reply::ok(body), words);
        }
    }
}

#[test]
fn a_file_outlives_a_bad_answer() {
    let (server, contents) = (Unreliable::start(), "a: 1\nb: 2\n");
    server.site.put("/a.yaml", contents);
    let cases = [
        (Reply::ok(PORTAL), "web page"),
        (Reply::ok("Back in a minute"), "not a map or a list"),
        (Reply::ok(contents).without_length().cut(), "cut short"),
    ];
    for (reply, words) in cases {
        server.assert_cache_survives(&server.site.file("/a.yaml"), "/a.yaml", reply, words);
    }
}

#[test]
fn an_archive_outlives_half_of_itself() {
    let (server, user, archive) = (Unreliable::start(), User::new(), gzip(b"some files"));
    let request = server.site.file("/web.tgz");
    server.answer("/web.tgz", Reply::ok(archive.clone()));
    user.fetch(&request).unwrap();
    server.answer("/web.tgz", Reply::ok(&archive[..archive.len() / 2]));
    assert_refused(user.fetch(&request), "not a whole archive");
    assert_eq!(*user.fetch_offline(&request).unwrap().content.into_file("").unwrap(), archive);
}

#[test]
fn a_file_may_shrink_and_may_be_a_web_page() {
    let (site, user) = (Site::start(), User::new());
    let cases =
        [("/a.yaml", ["a: 1\nb: 2\n", "a: 1\n", "# nothing\n"]), ("/a.html", [PORTAL, "<html>", "text"])];
    for (path, versions) in cases {
        for contents in versions {
            site.put(path, contents);
            assert_eq!(text(user.fetch(&site.file(path))), contents);
        }
    }
}

#[test]
fn a_304_does_not_confirm_an_answer_that_may_have_been_cut() {
    let is_first = Mutex::new(true);
    let site = Site::behind(move |request| {
        let is_first = std::mem::take(&mut *is_first.lock().unwrap());
        is_first.then(|| Reply::file(request, whole_index()).without_length().cut())
    });
    site.put("/index.yaml", &whole_index());
    site.put("/web.tgz", "archive");
    let (user, request) = (User::new(), helm::chart(&site.server.url(), "*", false));
    assert!(user.fetch(&request).is_err());
    assert_eq!(text(user.fetch(&request)), "archive");
}
