//! A kube-apiserver and its etcd on loopback, for as long as the value lives.

use std::fs::File;
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use careen_yaml::{Dialect, Value, json};
use tempfile::TempDir;
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};

use super::faults::text_of;
use crate::Result;

/// These refuse or change an object for what else the cluster holds, or would call a webhook.
const STATEFUL_ADMISSION: &str = "DefaultIngressClass,DefaultStorageClass,DefaultTolerationSeconds,LimitRanger,\
    MutatingAdmissionWebhook,NamespaceLifecycle,PersistentVolumeClaimResize,PodSecurity,Priority,ResourceQuota,\
    RuntimeClass,ServiceAccount,StorageObjectInUseProtection,ValidatingAdmissionPolicy,ValidatingAdmissionWebhook";
const PATIENCE: Duration = Duration::from_secs(300);

#[derive(clap::Args)]
pub(super) struct Programs {
    /// The folder with kube-apiserver and etcd [default: look on PATH]
    #[arg(long, value_name = "DIR")]
    servers: Option<PathBuf>,
}

pub(super) struct Server {
    address: String,
    token: String,
    agent: ureq::Agent,
    _processes: [Running; 2],
    _folder: TempDir,
}

/// The object as it is stored, or the reason to refuse it.
pub(super) type Answer = std::result::Result<Value, String>;

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

impl Programs {
    pub(super) fn start(&self) -> Result<Server> {
        let (folder, token) = (tempfile::tempdir()?, format!("{:032x}", fastrand::u128(..)));
        let listeners = [(); 3].map(|()| TcpListener::bind("127.0.0.1:0"));
        let [client, peer, secure] = listeners.map(|listener| listener?.local_addr());
        let (client, peer, secure) = (client?, peer?, secure?);
        std::fs::write(folder.path().join("tokens"), format!("{token},admin,admin,system:masters\n"))?;
        let key = Command::new("openssl").args(["genrsa", "2048"]).stderr(Stdio::null()).output()?;
        std::fs::write(folder.path().join("key"), key.stdout)?;

        let spawn = |name: &str, arguments: String| -> Result<Running> {
            let program = self.servers.as_ref().map_or(Ok(name.into()), |at| at.join(name).canonicalize())?;
            let mut command = Command::new(program);
            command.args(arguments.split_whitespace()).current_dir(&folder).stdout(Stdio::null());
            let child = command.stderr(File::create(folder.path().join(format!("{name}.log")))?).spawn();
            Ok(Running(child.map_err(|error| format!("cannot start {name}: {error}"))?))
        };
        let etcd = format!(
            "--unsafe-no-fsync --listen-client-urls=http://{client} --advertise-client-urls=http://{client}
             --listen-peer-urls=http://{peer} --initial-advertise-peer-urls=http://{peer}
             --initial-cluster=default=http://{peer}"
        );
        let api = format!(
            "--etcd-servers=http://{client} --bind-address=127.0.0.1 --advertise-address=127.0.0.1
             --secure-port={} --cert-dir=. --token-auth-file=tokens --endpoint-reconciler-type=none
             --service-account-issuer=local --service-account-key-file=key --service-account-signing-key-file=key
             --service-cluster-ip-range=10.96.0.0/12 --allow-privileged --watch-cache=false
             --enable-priority-and-fairness=false --disable-admission-plugins={STATEFUL_ADMISSION}",
            secure.port()
        );
        let mut processes = [spawn("kube-apiserver", api)?, spawn("etcd", etcd)?];

        let (address, started) = (format!("https://{secure}"), Instant::now());
        while started.elapsed() < PATIENCE && processes[0].0.try_wait()?.is_none() {
            std::thread::sleep(Duration::from_millis(500));
            let Ok(certificates) = std::fs::read(folder.path().join("apiserver.crt")) else { continue };
            let agent = agent_trusting(&certificates);
            let ready = agent.get(format!("{address}/readyz")).header("authorization", bearer(&token)).call();
            if ready.is_ok_and(|answer| answer.status().is_success()) {
                return Ok(Server { address, token, agent, _processes: processes, _folder: folder });
            }
        }
        let log = std::fs::read_to_string(folder.path().join("kube-apiserver.log"))?;
        Err(format!("kube-apiserver did not get ready: {}", log.lines().last().unwrap_or_default()).into())
    }
}

fn bearer(token: &str) -> String {
    format!("Bearer {token}")
}

fn agent_trusting(pem: &[u8]) -> ureq::Agent {
    let roots = parse_pem(pem).filter_map(|item| match item {
        Ok(PemItem::Certificate(certificate)) => Some(certificate),
        _ => None,
    });
    let tls = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::aws_lc_rs::default_provider()))
        .root_certs(RootCerts::new_with_certs(&roots.collect::<Vec<_>>()));
    ureq::Agent::config_builder()
        .proxy(None)
        .http_status_as_error(false)
        .tls_config(tls.build())
        .build()
        .into()
}

impl Server {
    /// `None` where the server has no such path.
    pub(super) fn get(&self, path: &str) -> Result<Option<Value>> {
        let request = self.agent.get(format!("{}{path}", self.address));
        let mut answer = request.header("authorization", bearer(&self.token)).call()?;
        let body = answer.body_mut().read_to_vec()?;
        Ok(answer.status().is_success().then(|| json::read(&body, Dialect::Kubernetes)).transpose()?)
    }

    /// The minor release.
    pub(super) fn release(&self) -> Result<u64> {
        let version = self.get("/version")?.unwrap_or_default();
        Ok(version["minor"].as_str().unwrap_or_default().trim_end_matches('+').parse()?)
    }

    /// The plural name of a kind that is served, and whether it lives in a namespace.
    pub(super) fn resource(&self, api_version: &str, kind: &str) -> Result<Option<(String, bool)>> {
        let list = self.get(&api_path(api_version))?.unwrap_or_default();
        let resources = list["resources"].as_list().unwrap_or_default().iter();
        let mut named = resources.filter_map(|resource| Some((resource["name"].as_str()?, resource)));
        let found = named.find(|(name, resource)| resource["kind"] == kind.into() && !name.contains('/'));
        Ok(found.map(|(name, resource)| (name.to_owned(), resource["namespaced"] == true.into())))
    }

    /// Applies `object` server-side, as Flux does.
    pub(super) fn apply(&self, path: &str, object: &Value, dry_run: bool) -> Result<Answer> {
        let (query, started) = (if dry_run { "&dryRun=All" } else { "" }, Instant::now());
        loop {
            let request =
                self.agent.patch(format!("{}{path}?fieldManager=xtask&force=true{query}", self.address));
            let request = request.header("authorization", bearer(&self.token));
            let mut answer = match request.content_type("application/apply-patch+yaml").send(text_of(object))
            {
                Ok(answer) => answer,
                // The server hangs up on a request that makes it panic.
                Err(error) if self.get("/version")?.is_some() => return Ok(Err(error.to_string())),
                Err(error) => return Err(error.into()),
            };
            let body = answer.body_mut().read_to_vec()?;
            return match answer.status().as_u16() {
                200..300 => Ok(Ok(json::read(&body, Dialect::Kubernetes)?)),
                429 | 503 | 504 if started.elapsed() < PATIENCE => continue,
                status @ (429 | 503 | 504) => {
                    Err(format!("the server is too busy to answer: {status}").into())
                }
                _ => {
                    let status = json::read(&body, Dialect::Kubernetes).unwrap_or_default();
                    Ok(Err(status["message"].as_str().unwrap_or("refused").to_owned()))
                }
            };
        }
    }

    pub(super) fn patch(&self, path: &str, merge_patch: &Value) -> Result<()> {
        let request =
            self.agent.patch(format!("{}{path}", self.address)).header("authorization", bearer(&self.token));
        succeeded(request.content_type("application/merge-patch+json").send(text_of(merge_patch))?)
    }

    /// At once, with nothing left to wait for.
    pub(super) fn delete(&self, path: &str) -> Result<()> {
        let request = self
            .agent
            .delete(format!("{}{path}?gracePeriodSeconds=0&propagationPolicy=Background", self.address));
        succeeded(request.header("authorization", bearer(&self.token)).call()?)
    }
}

fn succeeded(mut answer: ureq::http::Response<ureq::Body>) -> Result<()> {
    let body = answer.body_mut().read_to_string()?;
    if answer.status().is_success() { Ok(()) } else { Err(body.into()) }
}

pub(super) fn api_path(api_version: &str) -> String {
    format!("/{}/{api_version}", if api_version.contains('/') { "apis" } else { "api" })
}
