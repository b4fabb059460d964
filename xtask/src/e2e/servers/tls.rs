//! Certificates for loopback, and TLS in front of a server that has none.

use loopback::Server;

use crate::Result;
use crate::e2e::lab::{Daemon, Lab};

/// Writes `ca.crt`, and `tls.crt` with `tls.key`, which serve a server and a client alike.
pub fn issue_certificates(lab: &Lab) -> Result<()> {
    let new = "openssl req -x509 -newkey rsa:2048 -nodes -days 1";
    lab.run(&format!("{new} -subj /CN=authority -keyout ca.key -out ca.crt"))?;
    lab.run(&format!(
        "{new} -subj /CN=127.0.0.1 -keyout tls.key -out tls.crt -CA ca.crt -CAkey ca.key
         -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1"
    ))?;
    Ok(())
}

pub fn in_front_of(lab: &Lab, server: &Server, wants_client_certificate: bool) -> Result<Daemon> {
    start(
        lab,
        server,
        &format!("cert=tls.crt,key=tls.key,cafile=ca.crt,verify={}", u8::from(wants_client_certificate)),
    )
}

/// With `NAME.crt` and `NAME.key` in place of the lab's own certificate.
pub fn presenting(lab: &Lab, server: &Server, name: &str) -> Result<Daemon> {
    start(lab, server, &format!("cert={name}.crt,key={name}.key,verify=0"))
}

fn start(lab: &Lab, server: &Server, options: &str) -> Result<Daemon> {
    let (listening, address) = ("bind=127.0.0.1,fork,reuseaddr,backlog=128", server.address);
    lab.start(|port| {
        Ok(lab.command(&format!("socat OPENSSL-LISTEN:{port},{listening},{options} TCP:{address}")))
    })
}
