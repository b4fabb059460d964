//! Which certificates are trusted, what `insecure` allows, the step from HTTP to HTTPS, and tunnels.

use loopback::{Reply, Server};

use super::artifacts;
use super::ensure;
use crate::Result;
use crate::e2e::lab::{Daemon, Lab};
use crate::e2e::servers::{PASSWORD, USER, proxy, registry, tls, web};

const RENDERED: &str = "says: chart 1.1.0";

pub fn check(lab: &Lab) -> Result<()> {
    tls::issue_certificates(lab)?;
    let (site, plain_registry) = (web::start(lab), registry::open(lab)?);
    artifacts::publish_charts(lab, &plain_registry)?;
    artifacts::publish_repository(lab, "")?;
    let secure = tls::in_front_of(lab, &site, false)?;
    self_signed(lab, &site)?;
    system_roots(lab, &secure)?;
    upgrade_to_https(lab, &secure)?;
    through_a_proxy(lab, &site)?;
    insecure(lab, &plain_registry)
}

/// `script` is a line of the shell, in which `$careen` is the program.
fn expect(lab: &Lab, what: &str, script: &str, words: &str) -> Result<()> {
    let mut shell = lab.command("sh -c");
    shell.arg(format!("exec 2>&1; {script}")).env("careen", lab.command("careen").get_program());
    let said = String::from_utf8(shell.output()?.stdout)?;
    ensure(said.contains(words), || format!("{what}: no `{words}` in:\n{said}"))?;
    println!("  {what}");
    Ok(())
}

fn template(server: &Daemon) -> String {
    format!("$careen template app web --repo https://{}/charts", server.address())
}

fn self_signed(lab: &Lab, site: &Server) -> Result<()> {
    for (name, address) in
        [("own", "127.0.0.1"), ("twin", "127.0.0.1"), ("misnamed", "127.0.0.2"), ("old", "127.0.0.1")]
    {
        lab.run(&format!(
            "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=self -keyout {name}.key -out {name}.crt
             -addext subjectAltName=IP:{address}"
        ))?;
    }
    lab.run("openssl x509 -in old.crt -key old.key -days -1 -out old.crt")?;
    let cases = [
        ("a self-signed certificate is its own authority", "own", "own", RENDERED),
        ("but no other's", "own", "twin", "invalid peer certificate"),
        ("and only for its names", "misnamed", "misnamed", "not valid for name"),
        ("and only in its time", "old", "old", "invalid peer certificate"),
        ("an issued certificate may be trusted by itself", "tls", "tls", RENDERED),
    ];
    for (what, presented, trusted, words) in cases {
        let server = tls::presenting(lab, site, presented)?;
        expect(lab, what, &format!("{} --ca-file {trusted}.crt", template(&server)), words)?;
    }
    Ok(())
}

fn system_roots(lab: &Lab, server: &Daemon) -> Result<()> {
    lab.write("roots/ca-certificates.crt", lab.read("ca.crt")?)?;
    lab.write("no-roots/empty", "")?;
    let cases = [
        ("SSL_CERT_FILE is trusted", "no-roots", "SSL_CERT_FILE=ca.crt", RENDERED),
        ("the system's roots stay beside it", "roots", "SSL_CERT_FILE=own.crt", RENDERED),
        ("and beside SSL_CERT_DIR", "roots", "SSL_CERT_DIR=no-roots", RENDERED),
        ("a machine with no roots is told so", "no-roots", "", "has no root certificates"),
    ];
    for (what, folder, variable, words) in cases {
        let inside = format!("mount --bind {folder} /etc/ssl/certs && {variable} {}", template(server));
        expect(lab, what, &format!("unshare -rm sh -c '{inside}'"), words)?;
    }
    Ok(())
}

fn upgrade_to_https(lab: &Lab, server: &Daemon) -> Result<()> {
    let target = server.address();
    let front = Server::start(move |request| {
        Reply::status(308).with("location", &format!("https://{target}{}?{}", request.path, request.query))
    });
    let login = format!("--username {USER} --password {PASSWORD}");
    let script =
        format!("$careen template app web --repo {}/private/charts {login} --ca-file ca.crt", front.url());
    expect(lab, "a login follows its host from HTTP to HTTPS", &script, RENDERED)?;
    let base = format!("http://{USER}:{PASSWORD}@{}/private/git/app//deploy", front.address);
    let script = format!("SSL_CERT_FILE=ca.crt GIT_SSL_CAINFO=$PWD/ca.crt $careen kustomize {base}");
    expect(lab, "for git too", &script, artifacts::PLAIN)
}

/// Only the proxy knows where the host is.
fn through_a_proxy(lab: &Lab, site: &Server) -> Result<()> {
    lab.run(
        "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=far -keyout far.key -out far.crt
         -addext subjectAltName=DNS:charts.invalid",
    )?;
    let server = tls::presenting(lab, site, "far")?;
    let proxy = proxy::start(server.address().parse()?)?;
    let script = format!("HTTPS_PROXY={proxy} $careen template app web --repo https://charts.invalid/charts");
    expect(lab, "HTTPS goes through a proxy", &format!("{script} --ca-file far.crt"), RENDERED)?;
    expect(lab, "and is verified there too", &script, "invalid peer certificate")
}

fn insecure(lab: &Lab, plain: &Daemon) -> Result<()> {
    let encrypted = registry::encrypted(lab)?;
    let secret = format!(
        "metadata: {{name: other, namespace: lab}}, stringData: {{ca.crt: {:?}}}",
        lab.read("own.crt")?
    );
    lab.run("git init --quiet fleet")?;
    let cases = [
        ("`insecure` accepts an unknown authority", &encrypted, "insecure: true", RENDERED),
        (
            "unless the source names its own",
            &encrypted,
            "insecure: true, certSecretRef: {name: other}",
            "UnknownIssuer",
        ),
        ("without it, the message gives the cause", &encrypted, "insecure: false", "UnknownIssuer; to trust"),
        ("a private address may speak plain HTTP", plain, "insecure: false", RENDERED),
    ];
    for (what, registry, fields, words) in cases {
        let url = format!("oci://{}/public/web", registry.address());
        let objects = format!(
            "{{apiVersion: v1, kind: Secret, {secret}}}\n---\n\
             {{apiVersion: source.toolkit.fluxcd.io/v1, kind: OCIRepository, metadata: {{name: web, namespace: lab}},
               spec: {{interval: 1m, url: '{url}', ref: {{tag: 1.1.0}}, {fields}}}}}\n---\n\
             {{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {{name: web, namespace: lab}},
               spec: {{interval: 1m, chartRef: {{kind: OCIRepository, name: web}}}}}}"
        );
        lab.write("fleet/cluster/all.yaml", objects)?;
        expect(lab, what, "$careen build --path fleet/cluster", words)?;
    }
    Ok(())
}
