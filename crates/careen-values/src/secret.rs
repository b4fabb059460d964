//! werf's secret files: YAML with plain keys, in which each scalar is AES-CBC ciphertext in hex.

use std::fmt;

use aes::{Aes128, Aes192, Aes256};
use careen_yaml::{Content, Dialect, Map, Node, Text};
use cbc::Decryptor;
use cbc::cipher::block_padding::Pkcs7;
use cbc::cipher::{BlockCipherDecrypt, BlockModeDecrypt, KeyInit, KeyIvInit};
use data_encoding::HEXLOWER_PERMISSIVE;

use crate::read::merge_documents;
use crate::{Path, ReadError, SecretTexts, Step};

/// A key of 16, 24 or 32 bytes. It cannot be printed.
#[derive(Clone)]
pub struct SecretKey(Vec<u8>);

/// None of these holds a scalar's text, or the key.
#[derive(Debug, Clone, thiserror::Error)]
pub enum SecretError {
    #[error("invalid secret key: it must be 32, 48 or 64 hex digits")]
    InvalidKey,
    #[error(
        "no secret key: give --secret-key, set WERF_SECRET_KEY, or put it in .werf_secret_key or in \
         ~/.werf/global_secret_key"
    )]
    NoKey,
    #[error("cannot read the secret key: {0}")]
    UnreadableKey(careen_files::Error),
    #[error("line {line}: cannot decrypt `{path}`: {reason}")]
    Scalar { path: Path, line: u32, reason: &'static str },
    #[error(transparent)]
    Read(#[from] ReadError),
}

impl SecretKey {
    pub fn parse(hex: &str) -> Result<Self, SecretError> {
        let bytes = HEXLOWER_PERMISSIVE.decode(hex.as_bytes()).ok();
        bytes.filter(|bytes| matches!(bytes.len(), 16 | 24 | 32)).map(Self).ok_or(SecretError::InvalidKey)
    }

    /// The values in a secret file. Each decrypted scalar is a string, and is added to `secrets`.
    ///
    /// ```
    /// # use careen_values::{SecretKey, SecretTexts, read_values};
    /// let key = SecretKey::parse("000102030405060708090a0b0c0d0e0f")?;
    /// let file = b"port: 1000101112131415161718191a1b1c1d1e1fdc32535b47431de8de531f5fd96de4c9";
    /// assert_eq!(key.decrypt(file, &mut SecretTexts::default())?, read_values(b"port: '5432'")?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn decrypt(&self, file: &[u8], secrets: &mut SecretTexts) -> Result<Map, SecretError> {
        let mut failure = None;
        let values = merge_documents(file, |text, first_line| {
            let Some(mut root) = careen_yaml::parse_first(text)? else { return Ok(Default::default()) };
            if let Err(error) = self.decrypt_node(&mut root, &Path::default(), first_line - 1, secrets) {
                failure.get_or_insert(error);
                return Ok(Default::default());
            }
            root.decode(Dialect::Helm)
        });
        failure.map_or(Ok(values?), Err)
    }

    fn decrypt_node(
        &self,
        node: &mut Node,
        path: &Path,
        lines_above: u32,
        secrets: &mut SecretTexts,
    ) -> Result<(), SecretError> {
        let (line, is_null) = (node.line + lines_above, node.is_null());
        let mut below = |step: Step, inner: &mut Node| {
            self.decrypt_node(inner, &path.join(&[step]), lines_above, secrets)
        };
        match &mut node.content {
            Content::List(items) => items
                .make_mut()
                .iter_mut()
                .enumerate()
                .try_for_each(|(at, item)| below(Step::Index(at), item)),
            Content::Map(entries) => entries
                .make_mut()
                .iter_mut()
                .try_for_each(|(key, value)| below(Step::Key(key.text().unwrap_or_default().into()), value)),
            Content::Scalar(_) if is_null => {
                *node = Node::plain("null");
                Ok(())
            }
            Content::Scalar(hex) if hex.is_empty() => Ok(()),
            Content::Scalar(hex) => {
                let text = self.decrypt_scalar(hex).map_err(|reason| SecretError::Scalar {
                    path: path.clone(),
                    line,
                    reason,
                })?;
                secrets.add_spellings(&text);
                *node = Node::string(text);
                Ok(())
            }
        }
    }

    /// Two bytes that are ignored, the IV, and whole blocks. There is no MAC, only the padding.
    fn decrypt_scalar(&self, hex: &str) -> Result<Text, &'static str> {
        let bytes = HEXLOWER_PERMISSIVE.decode(hex.as_bytes()).map_err(|_| "it is not hex")?;
        if bytes.len() < 34 || bytes.len() % 16 != 2 {
            return Err("it is too short, or ends in part of a block");
        }
        let (vector, blocks) = bytes[2..].split_at(16);
        let plain = match self.0.len() {
            16 => decrypt_blocks::<Aes128>(&self.0, vector, blocks),
            24 => decrypt_blocks::<Aes192>(&self.0, vector, blocks),
            _ => decrypt_blocks::<Aes256>(&self.0, vector, blocks),
        };
        plain
            .and_then(|plain| String::from_utf8(plain).ok())
            .map(Text::from)
            .ok_or("the key is wrong, or the value is damaged")
    }
}

fn decrypt_blocks<C: BlockCipherDecrypt + KeyInit>(
    key: &[u8],
    vector: &[u8],
    blocks: &[u8],
) -> Option<Vec<u8>> {
    Decryptor::<C>::new_from_slices(key, vector).ok()?.decrypt_padded_vec::<Pkcs7>(blocks).ok()
}

impl fmt::Debug for SecretKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SecretKey(..)")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::map;

    const KEY: &str = "000102030405060708090a0b0c0d0e0f";
    /// `5432`, encrypted with `openssl enc -aes-128-cbc`.
    const PORT: &str = "1000101112131415161718191a1b1c1d1e1fdc32535b47431de8de531f5fd96de4c9";

    fn decrypt(key: &str, file: &str) -> Result<Map, SecretError> {
        SecretKey::parse(key)?.decrypt(file.as_bytes(), &mut SecretTexts::default())
    }

    #[test]
    fn scalars_become_strings_and_empty_things_stay() {
        let file = format!("a: &p {PORT}\nb: [*p, null, '', {{}}]");
        assert_eq!(decrypt(KEY, &file).unwrap(), map("{a: '5432', b: ['5432', null, '', {}]}"));
    }

    #[test]
    fn a_refusal_names_the_path_and_never_the_text() {
        let error = decrypt(KEY, "a: null\n---\nb:\n- in-the-clear").unwrap_err();
        assert_eq!(error.to_string(), "line 4: cannot decrypt `.b[0]`: it is not hex");
        assert!(decrypt(&KEY.replace('0', "f"), &format!("a: {PORT}")).is_err());
        assert!(decrypt(KEY, &format!("a: {PORT}00")).is_err());
        assert!(matches!(decrypt("abc123", ""), Err(SecretError::InvalidKey)));
    }
}
