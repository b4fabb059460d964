//! Debian's docker-registry. All of a lab's registries serve one store, each behind its own door.

use std::time::SystemTime;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use loopback::{Reply, Server};

use super::{PASSWORD, USER};
use crate::Result;
use crate::e2e::lab::{Daemon, Lab};

fn start(lab: &Lab, tls: &str, auth: &str) -> Result<Daemon> {
    let store = lab.path("registry").display().to_string();
    lab.start(|port| {
        let settings = format!(
            "version: 0.1\nlog: {{level: error, accesslog: {{disabled: true}}}}\n\
             storage: {{filesystem: {{rootdirectory: {store}}}}}\nhttp: {{addr: '127.0.0.1:{port}', {tls}}}\n{auth}"
        );
        lab.write(&format!("{port}.yaml"), settings)?;
        Ok(lab.command(&format!("docker-registry serve {port}.yaml")))
    })
}

const TLS: &str = "tls: {certificate: tls.crt, key: tls.key}";

/// Plain HTTP, and no login.
pub fn open(lab: &Lab) -> Result<Daemon> {
    start(lab, "", "")
}

/// TLS, and no login.
pub fn encrypted(lab: &Lab) -> Result<Daemon> {
    start(lab, TLS, "")
}

pub fn with_password(lab: &Lab) -> Result<Daemon> {
    let hash = bcrypt::hash_with_salt(PASSWORD, 4, [0; 16]).map_err(|error| error.to_string())?;
    lab.write("htpasswd", format!("{USER}:{}", hash))?;
    start(lab, TLS, "auth: {htpasswd: {realm: lab, path: htpasswd}}")
}

/// `service` has TLS, and a [`token_service`] behind it.
pub fn with_tokens(lab: &Lab, service: &Daemon) -> Result<Daemon> {
    let realm = format!("https://{}/token", service.address());
    start(
        lab,
        TLS,
        &format!("auth: {{token: {{realm: '{realm}', service: lab, issuer: lab, rootcertbundle: ca.crt}}}}"),
    )
}

/// Lets anyone pull `public`, and whoever logs in pull `private` too.
pub fn token_service(lab: &Lab, public: &[&str], private: &[&str]) -> Result<Server> {
    let (anonymous, full) = (token(lab, public)?, token(lab, &[public, private].concat())?);
    Ok(Server::start(move |request| {
        Reply::ok(format!(
            r#"{{"token": "{}"}}"#,
            if super::is_logged_in(request) { &full } else { &anonymous }
        ))
    }))
}

fn token(lab: &Lab, repositories: &[&str]) -> Result<String> {
    let certificate: String = lab.read("tls.crt")?.lines().filter(|line| !line.starts_with('-')).collect();
    let grant = |name| format!(r#"{{"type": "repository", "name": "{name}", "actions": ["pull"]}}"#);
    let access = repositories.iter().map(grant).collect::<Vec<_>>().join(",");
    let expiry = SystemTime::UNIX_EPOCH.elapsed()?.as_secs() + 3600;
    let header = format!(r#"{{"typ": "JWT", "alg": "RS256", "x5c": ["{certificate}"]}}"#);
    let claims = format!(r#"{{"iss": "lab", "aud": "lab", "exp": {expiry}, "access": [{access}]}}"#);
    let signed = format!("{}.{}", BASE64.encode(header), BASE64.encode(claims));
    lab.write("claims", &signed)?;
    lab.run("openssl dgst -sha256 -sign tls.key -out signature claims")?;
    Ok(format!("{signed}.{}", BASE64.encode(std::fs::read(lab.path("signature"))?)))
}
