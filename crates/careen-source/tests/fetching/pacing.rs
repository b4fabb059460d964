//! Hosts that answer 429.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use careen_files::source::{Artifact, ResolveError, Resolver};
use careen_source::{Fetcher, Retries, Settings};
use loopback::Reply;

use crate::site::{Site, User, assert_refused, text};

const FILES: usize = 30;
const RETRIES: Retries = Retries { count: 3, first_wait: Duration::from_millis(10) };

fn fetch_all_at_once(site: &Site, files: usize) -> Vec<Result<Artifact, ResolveError>> {
    let user = User::new();
    let run = &Fetcher::new(Settings { retries: RETRIES, ..user.settings() });
    std::thread::scope(|scope| {
        let threads = Vec::from_iter(
            (0..files).map(|n| scope.spawn(move || run.resolve(&site.file(&format!("/{n}"))))),
        );
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

#[test]
fn a_host_that_serves_one_at_a_time_serves_all_in_the_end() {
    let next_turn = Mutex::new(Instant::now());
    let site = Site::behind(move |_| {
        let mut next_turn = next_turn.lock().unwrap();
        if Instant::now() < *next_turn {
            return Some(Reply::status(429));
        }
        *next_turn = Instant::now() + Duration::from_millis(40);
        Some(Reply::ok("served"))
    });
    for fetched in fetch_all_at_once(&site, FILES) {
        assert_eq!(text(fetched), "served");
    }
}

#[test]
fn a_host_that_serves_nobody_is_given_up_on_once_for_all() {
    for files in [1, FILES] {
        let site = Site::behind(|_| Some(Reply::status(429)));
        for fetched in fetch_all_at_once(&site, files) {
            assert_refused(fetched, "429 Too Many Requests");
        }
        // Each is asked for twice, and one of them gets the rest of the retries.
        assert_eq!(site.asked().len(), 2 * files + RETRIES.count as usize - 1);
    }
}
