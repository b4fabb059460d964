use std::sync::Mutex;

use careen_files::source::{Access, Request, Resolver, Source};
use careen_source::{Fetcher, Mirrors, Settings};
use loopback::Reply;

use crate::site::{BASIC, Site, User, assert_refused, gzip, logged_in, text};

/// Gives `faults` in turn, and then serves `/a`.
fn faulty(faults: Vec<Reply>) -> Site {
    let faults = Mutex::new(faults.into_iter());
    let site = Site::behind(move |_| faults.lock().unwrap().next());
    site.put("/a", "whole");
    site
}

#[test]
fn a_passing_fault_is_tried_again() {
    let cases = [
        ("500 then 200", Reply::status(500)),
        ("a short wait", Reply::status(429).with("retry-after", "0")),
        ("a cut connection", Reply::ok("some other text").cut()),
    ];
    for (why, fault) in cases {
        let site = faulty(vec![fault]);
        assert_eq!(text(User::new().fetch(&site.file("/a"))), "whole", "{why}");
        assert_eq!(site.asked().len(), 2, "{why}");
    }
}

#[test]
fn a_long_retry_after_is_not_waited_for_or_ignored() {
    for wait in ["3600", "Fri, 31 Dec 2100 23:59:59 GMT"] {
        let site = faulty(vec![Reply::status(429).with("retry-after", wait)]);
        assert_refused(User::new().fetch(&site.file("/a")), "429 Too Many Requests");
    }
}

#[test]
fn a_run_remembers_a_refusal_but_no_passing_fault() {
    let (site, user) = (faulty(vec![Reply::status(503); 3]), User::new());
    let run = Fetcher::new(user.settings());
    assert_refused(run.resolve(&site.file("/a")), "503");
    assert_eq!(text(run.resolve(&site.file("/a"))), "whole");

    assert_refused(run.resolve(&site.file("/b")), "404");
    site.put("/b", "late");
    assert_refused(run.resolve(&site.file("/b")), "404");
    assert_eq!(text(user.fetch(&site.file("/b"))), "late");
}

#[test]
fn many_who_ask_at_once_share_one_request() {
    let (site, user) = (faulty(Vec::new()), User::new());
    let run = Fetcher::new(user.settings());
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| assert_eq!(text(run.resolve(&site.file("/a"))), "whole"));
        }
    });
    assert_eq!(site.asked(), ["/a"]);
}

#[test]
fn credentials_follow_a_redirect_only_on_their_own_host() {
    let other = faulty(Vec::new());
    let hops = ["/moved".to_owned(), other.server.url() + "/a"];
    let own = faulty(hops.iter().map(|to| Reply::status(302).with("location", to)).collect());
    assert_eq!(text(User::new().fetch(&logged_in(own.file("/start")))), "whole");

    let logins = |site: &Site| {
        Vec::from_iter(
            site.server.take_requests().iter().map(|seen| seen.header("authorization") == Some(BASIC)),
        )
    };
    assert_eq!((logins(&own), logins(&other)), (vec![true, true], vec![false]));
}

#[test]
fn a_message_shows_no_password_and_no_query() {
    let url = format!("http://me:secret@{}/gone?token=secret", Site::start().server.address);
    assert_refused(User::new().fetch(&Source::File { url }.into()), "/gone answered 404");
}

#[test]
fn a_mirror_gets_the_request_without_the_sources_secret() {
    let (mirror, user) = (faulty(Vec::new()), User::new());
    let mirrors = Mirrors::from_iter([("https://files.invalid/x", mirror.server.url())]);
    let request = logged_in(Source::File { url: "https://files.invalid/x/a".into() }.into());
    assert_eq!(text(Fetcher::new(Settings { mirrors, ..user.settings() }).resolve(&request)), "whole");
    assert_eq!(mirror.server.take_requests()[0].header("authorization"), None);
}

#[test]
fn restricted_egress_refuses_loopback_by_address_by_name_and_by_redirect() {
    let (inside, user) = (faulty(Vec::new()), User::new());
    let mirror = faulty(vec![Reply::status(307).with("location", &(inside.server.url() + "/a"))]);
    let mirrors = Mirrors::from_iter([("https://files.invalid", mirror.server.url())]);
    let run = Fetcher::new(Settings { restrict_egress: true, mirrors, ..user.settings() });
    let by_name = format!("http://localhost:{}/a", inside.server.address.port());
    for url in [inside.server.url() + "/a", by_name, "https://files.invalid/a".to_owned()] {
        assert_refused(run.resolve(&Source::File { url }.into()), "--restrict-egress");
    }
    assert_eq!((mirror.asked().len(), inside.asked().len()), (1, 0));
}

#[test]
fn a_proxy_secret_routes_the_request() {
    let (site, proxy) = (faulty(Vec::new()), Site::behind(|_| Some(Reply::status(407))));
    let secret =
        [("address", &*proxy.server.url()), ("username", "me"), ("password", "secret")].into_iter().collect();
    let request = Request { access: Access { proxy: secret, ..Access::default() }, ..site.file("/a") };
    assert_refused(User::new().fetch(&request), "407");
    assert_eq!(proxy.server.take_requests()[0].header("proxy-authorization"), Some(BASIC));
    assert!(site.asked().is_empty());
}

#[test]
fn a_file_that_is_stored_gzipped_is_inflated_and_an_archive_is_not() {
    let mut archive = tar::Builder::new(Vec::new());
    archive.append_data(&mut tar::Header::new_gnu(), "web/Chart.yaml", std::io::empty()).unwrap();
    let archive = gzip(&archive.into_inner().unwrap());
    for (sent, expected) in [(gzip(b"a: b"), b"a: b".to_vec()), (archive.clone(), archive)] {
        let site = faulty(vec![Reply::ok(sent).with("content-encoding", "gzip")]);
        assert_eq!(*User::new().fetch(&site.file("/a")).unwrap().content.into_file("").unwrap(), expected);
    }
}
