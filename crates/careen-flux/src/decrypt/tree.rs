//! Decrypts what Flux does, when Flux does: the files of Secret generators and of patches before the build,
//! and objects after it. So a patch meets the ciphertext of the object that it changes.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use base64::Engine;
use careen_cluster::objects::describe;
use careen_cluster::{AgeKeys, Cause, Object, Renderer, Secrets, sops};
use careen_files::{Contents, Entry, Error, Files, Kind};
use careen_go::path;
use careen_kustomize::is_kustomization_file;
use careen_yaml::{Dialect, Value};

use super::{is_sealed, opts_out};

/// A tree in which the files that Flux decrypts before the build read as their plain text.
pub(crate) struct Decrypting {
    inner: Arc<dyn Files>,
    keys: AgeKeys,
    secrets: Arc<Secrets>,
    /// Those files. A kustomization is read before the files that it names.
    named: Mutex<BTreeSet<String>>,
}

impl Decrypting {
    /// `files`, decrypted with the run's keys. `None` if it has none.
    pub(crate) fn over(files: &Arc<dyn Files>, renderer: &Renderer) -> Option<Arc<Self>> {
        let keys = renderer.settings.age_keys.clone()?;
        let secrets = Arc::clone(&renderer.secrets);
        Some(Arc::new(Self { inner: Arc::clone(files), keys, secrets, named: Mutex::default() }))
    }

    /// Decrypts an object that has been built, or else the values of a Secret's `data` that are whole SOPS files.
    pub(crate) fn open(&self, object: &mut Object) -> Result<(), Cause> {
        let is_secret = object.value["kind"].as_str() == Some("Secret");
        if !(is_secret || is_sealed(&object.value)) || opts_out(&object.value) {
            return Ok(());
        }
        let name = format!("{}: {}", object.source, describe(&object.value));
        if is_sealed(&object.value) {
            let plain = sops::decrypt_object(&object.value, &self.keys, &self.secrets);
            object.value = plain.map_err(|reason| Cause::Undecryptable { what: name, reason })?;
            return Ok(());
        }
        let base64 = base64::engine::general_purpose::STANDARD;
        let Some(data) = object.value.make_map().get_mut("data").and_then(Value::as_map_mut) else {
            return Ok(());
        };
        for (key, value) in data.iter_mut() {
            let stored =
                base64.decode(value.as_str().unwrap_or_default().replace('\n', "")).unwrap_or_default();
            let refusal = |reason| Cause::Undecryptable { what: format!("{name}, key {key}"), reason };
            if let Some(plain) = sops::decrypt(key, &stored, &self.keys, &self.secrets).map_err(refusal)? {
                *value = base64.encode(plain).into();
            }
        }
        Ok(())
    }

    fn note_files_of(&self, kustomization_file: &str, contents: &[u8]) {
        let kustomization = careen_yaml::to_text(contents)
            .and_then(|text| careen_yaml::read(&text, Dialect::Kubernetes))
            .unwrap_or_default();
        let mut names = Vec::new();
        for generator in kustomization["secretGenerator"].as_list().unwrap_or_default() {
            let texts =
                |field: &str| generator[field].as_list().unwrap_or_default().iter().filter_map(Value::as_str);
            for source in texts("files") {
                // An entry may be `key=file`.
                names.push(source.split_once('=').map_or(source, |(_, file)| file));
            }
            names.extend(texts("envs"));
        }
        let patches = kustomization["patches"].as_list().unwrap_or_default();
        names.extend(patches.iter().filter_map(|patch| patch["path"].as_str()));
        let folder = path::dir(kustomization_file);
        self.named().extend(names.into_iter().map(|name| path::join(&folder, name)));
    }

    fn named(&self) -> MutexGuard<'_, BTreeSet<String>> {
        self.named.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Files for Decrypting {
    fn read(&self, path: &str) -> Result<Contents, Error> {
        let contents = self.inner.read(path)?;
        if is_kustomization_file(path::base(path)) {
            self.note_files_of(path, &contents);
        }
        if !self.named().contains(&*path::clean(path)) {
            return Ok(contents);
        }
        match sops::decrypt(path, &contents, &self.keys, &self.secrets) {
            Ok(plain) => Ok(plain.map_or(contents, Arc::new)),
            Err(fault) => {
                Err(Error::Unreadable { path: path.to_owned(), reason: format!("cannot decrypt: {fault}") })
            }
        }
    }

    fn kind(&self, path: &str) -> Result<Option<Kind>, Error> {
        self.inner.kind(path)
    }

    fn list(&self, folder: &str) -> Result<Arc<[Entry]>, Error> {
        self.inner.list(folder)
    }
}
