//! What the environment and the user's own settings mean for a fetch, which only a whole process can show.
#![cfg(unix)]
#![allow(clippy::unwrap_used)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use loopback::{Reply, Server};
use tempfile::TempDir;

const CONFIG_MAP: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: fetched}}";

/// A home folder, whose `bin/` comes first on the PATH.
struct Home(TempDir);

impl Home {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    /// A program that fails, and leaves its arguments in `log`.
    fn write_recorder(&self, name: &str) {
        self.write(
            name,
            "#!/bin/sh\necho \"$*\" >>\"$HOME/log\"\necho 'Permission denied (publickey).' >&2\nexit 255",
        );
        fs::set_permissions(self.path(name), PermissionsExt::from_mode(0o700)).unwrap();
    }

    /// A cluster whose one Kustomization reads the source `app`, which has this kind and these fields.
    fn write_fleet(&self, kind: &str, fields: &str, more: &str) {
        self.run("git init -q fleet");
        let objects = format!(
            "{{apiVersion: source.toolkit.fluxcd.io/v1, kind: {kind}, metadata: {{name: app, namespace: ns}}, spec: {{interval: 1m, {fields}}}}}
---
{{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {{name: app, namespace: ns}},
  spec: {{interval: 1m, prune: true, sourceRef: {{kind: {kind}, name: app}}}}}}
---
{more}"
        );
        self.write("fleet/cluster/all.yaml", &objects);
    }

    /// Gives all that the shell's line prints.
    fn run(&self, line: &str) -> String {
        let programs = PathBuf::from(env!("CARGO_BIN_EXE_careen")).with_file_name("");
        let search_path = format!(
            "{}:{}:{}",
            self.path("bin").display(),
            programs.display(),
            std::env::var("PATH").unwrap()
        );
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("exec 2>&1\n{line}")]).current_dir(self.0.path()).env_clear();
        shell.env("PATH", search_path).env("HOME", self.0.path()).env("CAREEN_RETRIES", "0");
        String::from_utf8(shell.output().unwrap().stdout).unwrap()
    }
}

const BUILD: &str = "careen build --path fleet/cluster";

#[test]
fn the_proxy_variables_are_read_as_go_reads_them() {
    let (home, site) = (Home::new(), Server::start(|_| Reply::ok(CONFIG_MAP)));
    let (proxy, port) = (Server::start(|_| Reply::ok(CONFIG_MAP)), site.address.port());
    let name = "files.corp.localhost";
    let cases = [
        (name, "HTTP_PROXY=$P".to_owned(), true),
        (name, "http_proxy=${P#http://} no_proxy=other.localhost".to_owned(), true),
        (name, "HTTP_PROXY=$P NO_PROXY=corp.localhost:1".to_owned(), true),
        (name, "HTTP_PROXY=$P NO_PROXY=corp.localhost".to_owned(), false),
        (name, format!("HTTP_PROXY=$P NO_PROXY={name}:{port}"), false),
        (name, "HTTPS_PROXY=$P ALL_PROXY=$P".to_owned(), false),
        ("127.0.0.1", "HTTP_PROXY=$P".to_owned(), false),
    ];
    for (host, variables, is_proxied) in cases {
        home.write("kustomization.yaml", &format!("resources: ['http://{host}:{port}/a.yaml']"));
        let said = home.run(&format!("P={}; {variables} careen kustomize .", proxy.url()));
        assert!(said.contains("name: fetched"), "{variables}: {said}");
        assert_eq!(proxy.take_requests().is_empty(), !is_proxied, "{variables}");
        assert_eq!(site.take_requests().is_empty(), is_proxied, "{variables}");
    }
}

#[test]
fn what_is_exempt_from_the_proxy_is_so_for_git_too() {
    let (home, site, proxy) =
        (Home::new(), Server::start(|_| Reply::status(404)), Server::start(|_| Reply::status(404)));
    home.write_fleet("GitRepository", &format!("url: '{}/app'", site.url()), "");
    home.run(&format!("http_proxy={} {BUILD}", proxy.url()));
    assert_eq!((site.take_requests().len(), proxy.take_requests().len()), (1, 0));
}

#[test]
fn git_never_prompts() {
    let (home, server) =
        (Home::new(), Server::start(|_| Reply::status(401).with("www-authenticate", "Basic")));
    home.write_recorder("bin/ask");
    home.write_fleet("GitRepository", &format!("url: '{}/app'", server.url()), "");
    home.run(&format!(
        "git config --global core.askPass ask; git -C fleet remote add origin {}/fleet",
        server.url()
    ));
    for command in [BUILD, "careen diff --path fleet/cluster --base main"] {
        let said = home.run(&format!("GIT_ASKPASS=ask SSH_ASKPASS=ask {command}"));
        assert!(
            said.contains("could not read Username")
                && !said.contains("askpass")
                && !said.contains("spelling"),
            "{said}"
        );
        assert!(!home.path("log").exists());
    }
}

#[test]
fn the_users_ssh_command_is_kept_when_egress_is_restricted() {
    let settings = [
        "export GIT_SSH_COMMAND='own-ssh -i deploy-key'",
        "git config --global core.sshCommand 'own-ssh -i deploy-key'",
        "export GIT_SSH=own-ssh",
    ];
    for setting in settings {
        let home = Home::new();
        home.write_recorder("bin/own-ssh");
        home.write_fleet("GitRepository", "url: 'ssh://git@git.invalid/app'", "");
        home.write("mirror.toml", "[sources]\n'ssh://git@git.invalid' = 'ssh://git@127.0.0.1'");
        let said = home.run(&format!("{setting}; {BUILD} --restrict-egress --config mirror.toml; cat log"));
        assert!(said.contains("-o HostName=127.0.0.1"), "{setting}: {said}");
        assert_eq!(said.contains("-i deploy-key"), setting.contains("deploy-key"), "{said}");
    }
}

#[test]
fn gits_remedy_is_in_the_message() {
    let home = Home::new();
    home.write_fleet("GitRepository", "url: 'ssh://git@127.0.0.1/app'", "");
    for base in ["", "--base main"] {
        let said = home.run(&format!(
            "GIT_TEST_ASSUME_DIFFERENT_OWNER=1 careen diff --offline --path fleet/cluster {base}"
        ));
        assert!(
            said.contains("git config --global --add safe.directory") && !said.contains("spelling"),
            "{said}"
        );
    }
    home.write_recorder("bin/ssh");
    let said = home.run(BUILD);
    assert!(said.contains("Please make sure you have the correct access rights"), "{said}");
}

#[test]
fn half_a_login_is_not_sent_and_each_of_the_users_is_tried() {
    let (home, registry) =
        (Home::new(), Server::start(|_| Reply::status(401).with("www-authenticate", "Basic")));
    for (file, login) in [(".config/helm/registry/config.json", "aDpo"), (".docker/config.json", "ZDpk")] {
        home.write(file, &format!(r#"{{"auths": {{"{}": {{"auth": "{login}"}}}}}}"#, registry.address));
    }
    let encrypted = "'ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]'";
    let fields = format!("url: 'oci://{}/app', insecure: true, secretRef: {{name: login}}", registry.address);
    let cases = [
        ("f", "f", vec!["Basic Zjpm"]),
        ("f", encrypted, vec!["Basic aDpo", "Basic ZDpk"]),
        (encrypted, "f", vec!["Basic aDpo", "Basic ZDpk"]),
    ];
    for (name, password, expected) in cases {
        let sops = if name == password {
            String::new()
        } else {
            format!("sops: {{mac: {encrypted}, version: 3.9.0}}")
        };
        let secret = format!(
            "apiVersion: v1\nkind: Secret\nmetadata: {{name: login, namespace: ns}}\nstringData: {{username: {name}, password: {password}}}\n{sops}"
        );
        home.write_fleet("OCIRepository", &fields, &secret);
        let (said, requests) = (home.run(BUILD), registry.take_requests());
        let sent = Vec::from_iter(requests.iter().filter_map(|request| request.header("authorization")));
        assert_eq!(sent, expected, "{said}");
    }
}

#[test]
fn the_argo_cd_plugin_gives_charts_what_argo_cd_would() {
    let page = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/ci.md")).unwrap();
    let script = page.split_once("      - |\n").unwrap().1.split_once("```").unwrap().0;
    let home = Home::new();
    home.write("plugin", &script.replace("/tmp/careen", "$HOME/cache"));
    home.write("app/kustomization.yaml", "helmCharts: [{name: web, releaseName: web}]");
    home.write("app/charts/web/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}");
    home.write("app/charts/web/values.yaml", "{}");
    home.write(
        "app/charts/web/templates/monitor.yaml",
        "{{ if .Capabilities.APIVersions.Has \"example.com/v1\" }}\napiVersion: example.com/v1\nkind: Monitor\nmetadata:\n  name: {{ .Release.Name }}\n{{ end }}",
    );
    let variables = "ARGOCD_APP_NAME=team_web ARGOCD_APP_NAMESPACE=shop KUBE_VERSION=1.34.1 KUBE_API_VERSIONS=v1,example.com/v1";
    for folder in ["app", "app/charts/web"] {
        let said = home.run(&format!("cd {folder} && {variables} sh -e \"$HOME/plugin\""));
        assert!(said.contains("kind: Monitor\nmetadata:\n  name: web"), "{folder}: {said}");
    }
}
