//! careen and a real server, with the same CRDs, to whom the same requests are put.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use careen_server::{Apply, Request, Schemas};
use careen_yaml::{Map, Value};

use super::faults::text_of;
use super::server::{Answer, Server, api_path};
use crate::Result;

pub(super) struct Judges {
    pub server: Server,
    schemas: Schemas,
    installed: BTreeSet<String>,
    /// The object that updates are being tried on.
    held: Option<Value>,
    resources: HashMap<String, Option<(String, bool)>>,
}

impl Judges {
    /// Gives both judges the same CRDs: for each kind in use, the first that the server takes.
    pub(super) fn new(server: Server, objects: &[&Value]) -> Result<Self> {
        let (mut schemas, mut installed) = (Schemas::new(server.release()?), BTreeSet::new());
        let in_use = BTreeSet::from_iter(objects.iter().map(|object| object["kind"].as_str()));
        let is_needed = |object: &&&Value| {
            careen_kube::is_crd(object) && in_use.contains(&object["spec"]["names"]["kind"].as_str())
        };
        for crd in objects.iter().filter(is_needed) {
            let name = crd["metadata"]["name"].as_str().unwrap_or_default();
            let path = format!("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/{name}");
            // A conversion webhook would be called, and none runs here.
            let mut crd = Value::clone(crd);
            crd.make_map().slot("spec").make_map().remove("conversion");
            if !installed.contains(name) && server.apply(&path, &crd, false)?.is_ok() {
                installed.insert(name.to_owned());
                schemas.define(&crd);
            }
        }
        // The server takes a moment to serve what a CRD defines.
        std::thread::sleep(Duration::from_secs(5));
        println!("Kubernetes 1.{} with {} CRDs", server.release()?, installed.len());
        Ok(Self { server, schemas, installed, held: None, resources: HashMap::new() })
    }

    /// Whether `object` is one of the CRDs that the server has, so that applying it would be an update.
    pub(super) fn is_installed(&self, object: &Value) -> bool {
        careen_kube::is_crd(object)
            && object["metadata"]["name"].as_str().is_some_and(|name| self.installed.contains(name))
    }

    /// careen's answer.
    pub(super) fn predict(&self, object: &Value, previous: Option<&Value>) -> Answer {
        let request = Request { object, previous, apply: Apply::ServerSide };
        match self.schemas.check(request).faults.iter().find(|fault| fault.code.refuses()) {
            Some(fault) => Err(format!("{}: {}", fault.path, fault.message)),
            None => Ok(self.schemas.stored(request)),
        }
    }

    /// The server's answer. What it holds stays as it is.
    pub(super) fn ask(&mut self, object: &Value) -> Result<Answer> {
        let path = self.path_of(object)?.ok_or("its kind is not served")?;
        let answer = self.server.apply(&path, object, true)?;
        // Only a real request allocates node ports, and may find that they cannot be had.
        if answer.is_err() || object["kind"] != "Service".into() || !text_of(object).contains("odePort\":") {
            return Ok(answer);
        }
        let answer = self.server.apply(&path, object, false)?;
        if answer.is_ok() {
            self.server.delete(&path)?;
            if let Some(held) = &self.held {
                self.server.apply(&path, held, false)??;
            }
        }
        Ok(answer)
    }

    /// Runs `work` while the server really holds `object`.
    pub(super) fn holding(
        &mut self,
        object: &Value,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let path = self.path_of(object)?.ok_or("its kind is not served")?;
        if self.server.get(&path)?.is_some() {
            return Ok(());
        }
        let Ok(stored) = self.server.apply(&path, object, false)? else { return Ok(()) };
        if object["kind"] == "PersistentVolumeClaim".into() {
            // careen takes claims to be bound, and no controller runs here to bind them.
            let size = stored["spec"]["resources"]["requests"].clone();
            let status = Map::from_iter([("phase", "Bound".into()), ("capacity", size)]);
            self.server.patch(&format!("{path}/status"), &Map::from_iter([("status", status)]).into())?;
        }
        self.held = Some(object.clone());
        work(self)?;
        self.held = None;
        self.server.delete(&path)
    }

    /// `None` if the server does not serve the object's kind.
    pub(super) fn path_of(&mut self, object: &Value) -> Result<Option<String>> {
        let [version, kind] = ["apiVersion", "kind"].map(|field| object[field].as_str().unwrap_or_default());
        let key = format!("{version} {kind}");
        if !self.resources.contains_key(&key) {
            self.resources.insert(key.clone(), self.server.resource(version, kind)?);
        }
        let Some((plural, is_namespaced)) = &self.resources[&key] else { return Ok(None) };
        let segment = |field: &str, absent: &str| -> String {
            let text = object["metadata"][field].as_str().filter(|text| !text.is_empty()).unwrap_or(absent);
            text.bytes().map(|byte| format!("%{byte:02X}")).collect()
        };
        let scope = is_namespaced.then(|| format!("/namespaces/{}", segment("namespace", "default")));
        let (api, name) = (api_path(version), segment("name", "unnamed"));
        Ok(Some(format!("{api}{}/{plural}/{name}", scope.unwrap_or_default())))
    }
}
