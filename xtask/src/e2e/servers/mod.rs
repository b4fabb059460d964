//! The servers, each as a function that starts one in the lab. All that have a login take this one.

pub mod proxy;
pub mod registry;
pub mod s3;
pub mod ssh;
pub mod tls;
pub mod web;

pub const USER: &str = "reader";
pub const PASSWORD: &str = "open-sesame";

/// `USER:PASSWORD`, as a header and Docker's config.json hold it.
pub fn encoded_login() -> String {
    use base64::Engine;
    base64::prelude::BASE64_STANDARD.encode(format!("{USER}:{PASSWORD}"))
}

fn is_logged_in(request: &loopback::Request) -> bool {
    request.header("authorization") == Some(&format!("Basic {}", encoded_login()))
}
