//! Tells git how to reach one address: with a source's Secrets, or else as the user has set it up.

use std::ffi::OsStr;
use std::io::Write;
use std::net::{IpAddr, SocketAddr};
use std::path::{Path, PathBuf};
use std::process::Command;

use careen_files::git;
use careen_files::source::{Access, SecretData};

use super::temporary::Temporary;
use crate::credentials::{Login, variable};
use crate::fault::Result;
use crate::http::{Client, EgressGuard, Route, Url};

pub(super) struct Transport {
    command: Command,
    /// How many settings the environment holds, the user's own included.
    settings: usize,
    /// git and ssh take keys only as files. These are private, and go when the fetch ends.
    files: Vec<Temporary>,
}

/// The Authorization header for `url`, unless that is left to the user's credential helpers.
pub(super) fn authorization(url: &Url, access: &Access) -> Option<String> {
    let written = url.login.clone().filter(|login| !login.password.is_empty());
    let bearer = access.credentials.get("bearerToken").map(|token| format!("Bearer {}", token.trim()));
    bearer.or(Login::in_secret(&access.credentials).or(written).as_ref().map(Login::basic))
}

impl Transport {
    pub(super) fn new(folder: &Path, url: &Url, access: &Access, http: &Client) -> Result<Self> {
        let settings =
            std::env::var("GIT_CONFIG_COUNT").ok().and_then(|count| count.parse().ok()).unwrap_or(0);
        let mut transport = Self { command: git::command(folder), settings, files: Vec::new() };
        if url.scheme != "ssh" && !Route::of(access)?.is_users_own() {
            transport.leave_out_users_settings(folder);
        }
        transport.configure("maintenance.auto", "false");
        // Faults are told apart by their words.
        transport.set_variable("LC_ALL", "C");
        transport.set_variable("GIT_ALLOW_PROTOCOL", "http:https:ssh");
        match &*url.scheme {
            "ssh" => transport.over_ssh(folder, url, &access.credentials, http.guard.as_ref())?,
            _ => transport.over_http(url, access, http)?,
        }
        Ok(transport)
    }

    pub(super) fn run(mut self, arguments: &[&str]) -> std::result::Result<Vec<u8>, git::Error> {
        git::run(self.command.args(arguments))
    }

    fn set_variable(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.command.env(name, value);
    }

    /// Not with `-c`: a setting can hold credentials, and any user of the machine can read a command line.
    fn configure(&mut self, key: &str, value: impl AsRef<OsStr>) {
        self.set_variable(&format!("GIT_CONFIG_KEY_{}", self.settings), key);
        self.set_variable(&format!("GIT_CONFIG_VALUE_{}", self.settings), value);
        self.settings += 1;
        self.set_variable("GIT_CONFIG_COUNT", self.settings.to_string());
    }

    /// Logins can be in any configuration file, in the environment, or in .netrc.
    fn leave_out_users_settings(&mut self, folder: &Path) {
        let kept =
            ["PATH", "SYSTEMROOT"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        self.command.env_clear().envs(kept).env("HOME", folder);
        self.command.env("GIT_CONFIG_NOSYSTEM", "1").envs(git::NO_PROMPTS);
        self.settings = 0;
    }

    fn over_http(&mut self, url: &Url, access: &Access, http: &Client) -> Result<()> {
        let guard = http.guard.as_ref();
        let (route, authorization) = (Route::of(access)?, authorization(url, access));
        self.configure("http.lowSpeedLimit", "1");
        self.configure("http.lowSpeedTime", "60");
        // git would carry the header to any host, and would not check that host's address.
        if authorization.is_some() || guard.is_some() {
            self.configure("http.followRedirects", "false");
        }
        if let Some(value) = authorization {
            self.configure("http.extraHeader", format!("Authorization: {}", value.replace(['\r', '\n'], "")));
        }
        let proxy = route.proxy.as_deref().map(Url::parse).transpose()?;
        for server in [url].into_iter().chain(&proxy) {
            let Some(guard) = guard else { break };
            let addresses: Vec<String> = guard.addresses_of(server)?.iter().map(bracketed).collect();
            let pin = format!("{}:{}:{}", server.host, server.port(), addresses.join(","));
            self.configure("http.curloptResolve", pin);
        }
        // git reads NO_PROXY by curl's rules, which exempt less.
        if route.proxy.is_none() && http.proxies.exempts(url) {
            let others = variable("no_proxy").or_else(|| variable("NO_PROXY")).unwrap_or_default();
            if others != "*" {
                self.set_variable("no_proxy", format!("{},{others}", url.host.trim_matches(['[', ']'])));
            }
        }
        route.proxy.into_iter().for_each(|proxy| self.configure("http.proxy", proxy));
        let (certificate, key) = route.identity.unzip();
        for (variable, pem) in
            [("GIT_SSL_CAINFO", route.authorities), ("GIT_SSL_CERT", certificate), ("GIT_SSL_KEY", key)]
        {
            pem.map_or(Ok(()), |pem| self.put_in_file(variable, &pem, 0o600))?;
        }
        Ok(())
    }

    fn over_ssh(
        &mut self,
        folder: &Path,
        url: &Url,
        secret: &SecretData,
        guard: Option<&EgressGuard>,
    ) -> Result<()> {
        // git runs the command in a shell, so paths come in through variables.
        let mut options = Vec::new();
        if let Some(identity) = secret.get("identity") {
            self.put_in_file("CAREEN_SSH_KEY", identity, 0o600)?;
            options.push(r#"-o IdentitiesOnly=yes -i "$CAREEN_SSH_KEY""#.to_owned());
        }
        if let Some(hosts) = secret.get("known_hosts") {
            self.put_in_file("CAREEN_SSH_HOSTS", hosts, 0o600)?;
            options.push(r#"-o UserKnownHostsFile="$CAREEN_SSH_HOSTS""#.to_owned());
        }
        if let Some(passphrase) = secret.get("password") {
            self.put_in_file("SSH_ASKPASS", "#!/bin/sh\nprintf '%s\\n' \"$CAREEN_SSH_PASSPHRASE\"", 0o700)?;
            self.set_variable("CAREEN_SSH_PASSPHRASE", passphrase);
            options.push("-o PreferredAuthentications=publickey".to_owned());
        }
        if !options.is_empty() {
            // The Secret's passphrase must not answer whether to trust a host, nor its host get the agent.
            options.push("-o StrictHostKeyChecking=yes -o ForwardAgent=no".to_owned());
        }
        if let Some(address) = guard.map(|guard| guard.addresses_of(url)).transpose()?.iter().flatten().next()
        {
            let alias =
                if url.port() == 22 { url.host.clone() } else { format!("[{}]:{}", url.host, url.port()) };
            options.push(format!("-o HostName={} -o 'HostKeyAlias={alias}'", address.ip()));
        }
        if !options.is_empty() {
            // A key in the user's command would be offered first, and a server takes the first that it knows.
            let users = secret.get("identity").is_none().then(|| users_ssh_command(folder)).flatten();
            let ssh = users.as_deref().unwrap_or("ssh");
            self.set_variable("GIT_SSH_COMMAND", format!("{ssh} -o ConnectTimeout=20 {}", options.join(" ")));
        }
        Ok(())
    }

    #[cfg_attr(not(unix), expect(unused_variables, reason = "only Unix has modes"))]
    fn put_in_file(&mut self, variable: &str, text: &str, mode: u32) -> Result<()> {
        // The runtime folder is in memory.
        let runtime = std::env::var_os("XDG_RUNTIME_DIR").map(PathBuf::from).filter(|folder| folder.is_dir());
        let folder = Temporary::under(&runtime.unwrap_or_else(std::env::temp_dir))?;
        let (path, mut options) = (folder.path().join(variable), std::fs::OpenOptions::new());
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
        writeln!(options.write(true).create_new(true).open(&path)?, "{}", text.trim_end())?;
        self.set_variable(variable, path);
        self.files.push(folder);
        Ok(())
    }
}

/// The shell command that git would run for ssh, from the places where it looks, in their order.
fn users_ssh_command(folder: &Path) -> Option<String> {
    let configured = || {
        let said = git::run(git::command(folder).args(["config", "--get", "core.sshCommand"])).ok()?;
        Some(String::from_utf8_lossy(&said).trim().to_owned()).filter(|command| !command.is_empty())
    };
    let program = || variable("GIT_SSH").map(|path| format!("'{}'", path.replace('\'', r"'\''")));
    variable("GIT_SSH_COMMAND").or_else(configured).or_else(program)
}

fn bracketed(address: &SocketAddr) -> String {
    match address.ip() {
        IpAddr::V4(address) => address.to_string(),
        IpAddr::V6(address) => format!("[{address}]"),
    }
}
