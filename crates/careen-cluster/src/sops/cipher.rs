//! The cryptography of a SOPS file: an age-wrapped data key, and AES-GCM values.
//!
//! Like the controllers, this does not check the MAC over them all, which is no longer valid once kustomize has
//! changed an object.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::Arc;

use aes_gcm::AesGcm;
use aes_gcm::aead::consts::U32;
use aes_gcm::aead::{Aead, KeyInit, Payload};
use aes_gcm::aes::Aes256;
use base64::Engine;

use super::coverage::{Coverage, PLAIN_VALUE};
use super::shares;
use crate::{Cause, Secrets};

/// Why a file does not decrypt. It never holds any of the file's text.
pub(super) type Fault = &'static str;

/// Private age keys. Printing them shows only how many there are.
#[derive(Clone, Default)]
pub struct AgeKeys(Vec<Arc<dyn age::Identity + Send + Sync>>);

impl AgeKeys {
    /// Adds the keys of a file in age-keygen's format, but for those that need a plugin. `name` is for messages.
    pub fn add(&mut self, name: &str, contents: &[u8]) -> Result<(), Cause> {
        let text =
            careen_yaml::to_text(contents).map_err(|error| Cause::Yaml { what: name.to_owned(), error })?;
        for (number, line) in (1..).zip(text.lines()) {
            if line.trim_start().starts_with('#') {
                continue;
            }
            for word in line.split_whitespace().filter(|word| !word.starts_with("AGE-PLUGIN-")) {
                if let Ok(key) = word.parse::<age::x25519::Identity>() {
                    self.0.push(Arc::new(key));
                } else if let Ok(post_quantum_key) = word.parse::<age::pq::Identity>() {
                    self.0.push(Arc::new(post_quantum_key));
                } else {
                    return Err(Cause::InvalidAgeKey { file: name.to_owned(), line: number });
                }
            }
        }
        Ok(())
    }

    /// Whether there is no key.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn unwrap_data_key(&self, armored: &str) -> Option<Vec<u8>> {
        let decryptor = age::Decryptor::new(age::armor::ArmoredReader::new(armored.as_bytes())).ok()?;
        let mut key = Vec::new();
        decryptor.decrypt(self.0.iter().map(|identity| &**identity as _)).ok()?.read_to_end(&mut key).ok()?;
        Some(key)
    }
}

impl std::fmt::Debug for AgeKeys {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "AgeKeys({})", self.0.len())
    }
}

/// What a file's `sops` block says.
#[derive(Default)]
pub(super) struct Seal {
    /// Each group's share of the data key, once for each of its age recipients. A lone group has the key itself.
    pub key_groups: Vec<Vec<String>>,
    /// How many shares make the key. Zero is all of them.
    pub threshold: usize,
    pub coverage: Option<Coverage>,
}

impl Seal {
    /// From a format without nesting, where each key spells out its path in the block.
    pub(super) fn from_flat<'t>(block: impl IntoIterator<Item = (&'t str, &'t str)>) -> Self {
        let mut seal = Self::default();
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        let block = Vec::from_iter(block);
        seal.coverage =
            Coverage::stated(|name| block.iter().find(|(key, _)| *key == name).map(|(_, value)| *value));
        for (key, value) in block {
            if key == "shamir_threshold" {
                seal.threshold = value.parse().unwrap_or(0);
            } else if key.ends_with("__map_enc") {
                let group = key.strip_prefix("key_groups__list_").and_then(|rest| rest.split('_').next());
                // What another kind of key has wrapped is no age file, and stays shut.
                groups.entry(group).or_default().push(value.replace("\\n", "\n"));
            }
        }
        Self { key_groups: groups.into_values().collect(), ..seal }
    }
}

/// One decrypted value.
pub(super) struct Plain {
    pub text: Vec<u8>,
    /// `str`, `int`, `float`, `bool`, `time` or `bytes`.
    pub kind: String,
}

/// Opens one file's values.
pub(super) struct Unsealer<'a> {
    cipher: AesGcm<Aes256, U32>,
    coverage: Option<Coverage>,
    secrets: &'a Secrets,
}

impl<'a> Unsealer<'a> {
    pub(super) fn new(seal: Seal, keys: &AgeKeys, secrets: &'a Secrets) -> Result<Self, Fault> {
        let open = |group: &Vec<String>| group.iter().find_map(|armored| keys.unwrap_data_key(armored));
        let mut opened = Vec::from_iter(seal.key_groups.iter().filter_map(open));
        let needed = if seal.threshold == 0 { seal.key_groups.len() } else { seal.threshold };
        if opened.is_empty() {
            return Err("none of your age keys is among its recipients");
        }
        let key = if seal.key_groups.len() == 1 {
            opened.swap_remove(0)
        } else if opened.len() < needed {
            return Err("your age keys open too few of its key groups");
        } else {
            shares::combine(&opened)
        };
        let cipher = AesGcm::new_from_slice(&key).map_err(|_| "its data key has the wrong size")?;
        Ok(Self { cipher, coverage: seal.coverage, secrets })
    }

    /// Decrypts one value, or gives `None` if it is not encrypted. `path` is each key above it, with a colon after each.
    pub(super) fn value(&self, text: &str, path: &str) -> Result<Option<Plain>, Fault> {
        let is_covered = self.coverage.as_ref().map(|coverage| coverage.covers(path.split_terminator(':')));
        if !text.starts_with("ENC[AES256_GCM,") {
            return if is_covered == Some(true) && !text.is_empty() { Err(PLAIN_VALUE) } else { Ok(None) };
        }
        if is_covered == Some(false) {
            return Ok(None);
        }
        let plain = self.decrypt(text, path).ok_or("a value is damaged, or was moved to another key")?;
        self.secrets.add(&String::from_utf8_lossy(&plain.text));
        Ok(Some(plain))
    }

    /// A comment with its `mark`. One that does not decrypt stays as it is.
    pub(super) fn comment(&self, mark: &str, text: &str, path: &str) -> String {
        let Some(plain) = self.decrypt(text, path) else { return [mark, text].concat() };
        let comment = [mark, &String::from_utf8_lossy(&plain.text)].concat();
        // Without its mark, `# grafana` would make a secret of every address with that word.
        self.secrets.add(&comment);
        comment
    }

    fn decrypt(&self, text: &str, bound_to: &str) -> Option<Plain> {
        let fields = text.strip_prefix("ENC[AES256_GCM,")?.strip_suffix(']')?;
        let field = |name: &str| fields.split(',').find_map(|field| field.strip_prefix(name));
        let bytes = |name: &str| base64::engine::general_purpose::STANDARD.decode(field(name)?).ok();
        let sealed = [bytes("data:")?, bytes("tag:")?].concat();
        let nonce = bytes("iv:")?;
        let payload = Payload { msg: &sealed, aad: bound_to.as_bytes() };
        let text = self.cipher.decrypt(nonce.as_slice().try_into().ok()?, payload).ok()?;
        Some(Plain { text, kind: field("type:")?.to_owned() })
    }
}
