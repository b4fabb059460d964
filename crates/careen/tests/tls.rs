//! `careen template` on a chart from a Helm repository on loopback that speaks TLS.

#![cfg(unix)]
#![allow(clippy::unwrap_used)]

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Output};
use std::sync::Arc;
use std::{fs, thread};

use careen::yaml::{self, Dialect};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig, ServerConnection, StreamOwned};
use tempfile::TempDir;

/// An authority, and certificates that all have one key.
const CERTIFICATES: &str = r#"
{{- $key := genPrivateKey "ecdsa" }}
{{- $authority := genCAWithKey "authority" 1 (genPrivateKey "ecdsa") }}
{{- $here := list "127.0.0.1" }}
{{- toJson (dict
  "key" $key
  "authority" $authority.Cert
  "signed" (genSignedCertWithKey "signed" $here list 1 $authority $key).Cert
  "elsewhere" (genSignedCertWithKey "elsewhere" list (list "charts.invalid") 1 $authority $key).Cert
  "lone" (genSelfSignedCertWithKey "lone" $here list 1 $key).Cert
  "expired" (genSelfSignedCertWithKey "expired" $here list -1 $key).Cert
) }}"#;

const INDEX: &str = "apiVersion: v1
entries:
  ferry:
  - {apiVersion: v2, name: ferry, version: 1.0.0, urls: [ferry-1.0.0.tgz]}
";

/// A home folder that has a file for each of [`CERTIFICATES`].
struct Home(TempDir);

impl Home {
    fn new() -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        let made = home.careen(&["values", "eval", CERTIFICATES]);
        assert!(made.status.success(), "{made:?}");
        let files = yaml::read(str::from_utf8(&made.stdout).unwrap(), Dialect::Kubernetes).unwrap();
        for (name, text) in files.as_map().unwrap() {
            fs::write(home.0.path().join(name.as_str()), text.as_str().unwrap()).unwrap();
        }
        home
    }

    /// Each run has an empty cache.
    fn careen(&self, arguments: &[&str]) -> Output {
        let cache = tempfile::tempdir().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_careen"));
        command.current_dir(&self.0).env_clear().env("HOME", self.0.path());
        command.env("CAREEN_CACHE_DIR", cache.path()).args(arguments).output().unwrap()
    }

    fn certificate(&self, name: &str) -> CertificateDer<'static> {
        CertificateDer::from_pem_file(self.0.path().join(name)).unwrap()
    }

    /// Starts a repository that shows this certificate, and gives its URL.
    fn serve(&self, certificate: &str, clients_authority: Option<&str>) -> String {
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let mut clients = WebPkiClientVerifier::no_client_auth();
        if let Some(authority) = clients_authority {
            let mut roots = RootCertStore::empty();
            roots.add(self.certificate(authority)).unwrap();
            clients =
                WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone()).build().unwrap();
        }
        let key = PrivateKeyDer::from_pem_file(self.0.path().join("key")).unwrap();
        let builder =
            ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
        let config = builder
            .with_client_cert_verifier(clients)
            .with_single_cert(vec![self.certificate(certificate)], key);
        let config = Arc::new(config.unwrap());
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("https://{}", listener.local_addr().unwrap());
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                // A client that refuses the certificate hangs up.
                let _ = answer(socket, config.clone());
            }
        });
        url
    }

    /// The error, if the chart is not rendered.
    fn render(&self, url: &str, flags: &[&str]) -> Result<(), String> {
        let output = self.careen(&[&["template", "ferry", "--repo", url, "--retries", "0"], flags].concat());
        if !output.status.success() {
            return Err(String::from_utf8(output.stderr).unwrap());
        }
        assert!(output.stdout.ends_with(b"kind: Ferry\n"), "{output:?}");
        Ok(())
    }
}

fn answer(socket: TcpStream, config: Arc<ServerConfig>) -> io::Result<()> {
    let mut stream = StreamOwned::new(ServerConnection::new(config).unwrap(), socket);
    let mut request = String::new();
    let mut reader = BufReader::new(&mut stream);
    while reader.read_line(&mut request)? > "\r\n".len() {}
    let body = if request.starts_with("GET /index.yaml ") { INDEX.into() } else { chart()? };
    write!(stream, "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}\r\n\r\n", body.len())?;
    stream.write_all(&body)?;
    stream.flush()
}

fn chart() -> io::Result<Vec<u8>> {
    let mut archive =
        tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    for (path, text) in [
        ("ferry/Chart.yaml", "{apiVersion: v2, name: ferry, version: 1.0.0}"),
        ("ferry/templates/ferry.yaml", "kind: Ferry"),
    ] {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        archive.append_data(&mut header, path, text.as_bytes())?;
    }
    archive.into_inner()?.finish()
}

#[track_caller]
fn assert_refused(outcome: Result<(), String>, phrase: &str) {
    let error = outcome.unwrap_err();
    assert!(error.to_lowercase().contains(phrase), "{error}");
}

#[test]
fn a_server_needs_an_authority_that_is_trusted() {
    let home = Home::new();
    let url = home.serve("signed", None);
    assert_refused(home.render(&url, &[]), "certificate");
    assert_refused(home.render(&url, &["--ca-file", "lone"]), "certificate");
    assert_refused(home.render(&url, &["--ca-file", "key"]), "not valid pem");
    assert_eq!(home.render(&url, &["--ca-file", "authority"]), Ok(()));
    assert_eq!(home.render(&url, &["--insecure-skip-tls-verify"]), Ok(()));
}

#[test]
fn a_trusted_certificate_must_still_have_the_name_and_be_in_date() {
    let home = Home::new();
    assert_eq!(home.render(&home.serve("lone", None), &["--ca-file", "lone"]), Ok(()));
    assert_refused(home.render(&home.serve("expired", None), &["--ca-file", "expired"]), "expired");
    assert_refused(
        home.render(&home.serve("elsewhere", None), &["--ca-file", "authority"]),
        "charts.invalid",
    );
}

#[test]
fn a_client_certificate_is_shown_to_a_server_that_asks() {
    let home = Home::new();
    let url = home.serve("signed", Some("authority"));
    assert_refused(home.render(&url, &["--ca-file", "authority"]), &url);
    let flags = ["--ca-file", "authority", "--cert-file", "signed", "--key-file", "key"];
    assert_eq!(home.render(&url, &flags), Ok(()));
}
