//! A release's values: each `valuesFrom` in order, then `spec.values`.

use careen_cluster::objects::Data;
use careen_cluster::sources::read_map;
use careen_cluster::steps::helm::{Merged, ValuesPlan};
use careen_cluster::{Cause, Key, PlanError, Renderer, Resource, ResourceKind, Secrets, ValuesSource, sops};
use careen_kube::is_placeholder_in;
use careen_values::{SetFlag, apply_set, floats, merge};
use careen_yaml::{Map, Text, Value};
use serde::Deserialize;

use crate::Kind;
use crate::planner::Planner;

/// One entry of `valuesFrom`, as it is written.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ValuesFrom {
    #[serde(deserialize_with = "Kind::deserialize")]
    kind: ResourceKind,
    name: Text,
    #[serde(default)]
    values_key: Text,
    #[serde(default)]
    target_path: Text,
    #[serde(default)]
    optional: bool,
    #[serde(default)]
    literal: bool,
}

/// All that a release's values are made of.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Values {
    referenced: Vec<Referenced>,
    inline: Map,
    inline_seal: Option<Text>,
}

/// One entry of `valuesFrom`, with the text that it leads to.
#[derive(Debug, Clone, PartialEq)]
struct Referenced {
    object: Key,
    key: Text,
    text: Text,
    /// A digest of the ciphertext that a placeholder in `text` stands for.
    seal: Option<Text>,
    target_path: Text,
    literal: bool,
}

impl Values {
    pub(super) fn plan(
        release: &Resource,
        from: Vec<ValuesFrom>,
        planner: &mut Planner<'_>,
    ) -> Result<Self, PlanError> {
        let mut referenced = Vec::new();
        for ValuesFrom { kind, name, values_key, target_path, optional, literal } in from {
            let object = release.key.sibling(kind, name);
            let Some(found) = planner.input(object.clone(), optional)? else { continue };
            let key = if values_key.is_empty() { "values.yaml".into() } else { values_key };
            let text = match &found.data {
                Data::Unknown(_) => sops::placeholder(&key),
                Data::Known(data) => match data.get(&key) {
                    Some(Value::String(text)) => text.clone(),
                    _ if optional => continue,
                    _ => return Err(PlanError::MissingKey { object, key }),
                },
            };
            let seal = if is_placeholder_in(&text) { found.seals.get(&key).map(Text::new) } else { None };
            let reference = Referenced { object, key, text, seal, target_path, literal };
            if reference.may_mislead() {
                planner.missing.unknown.push(reference.object.clone());
            }
            reference.note_secret(planner.context.secrets);
            referenced.push(reference);
        }
        if release.seals.hides_a_type {
            planner.missing.unknown.push(release.key.clone());
        }
        let inline = match &release.value["spec"]["values"] {
            Value::Map(inline) => inline.clone(),
            Value::Null => Map::new(),
            other => {
                return Err(PlanError::Invalid(format!(
                    "spec.values must be a map, not a {}",
                    other.kind_name()
                )));
            }
        };
        Ok(Self { referenced, inline, inline_seal: release.seals.of_values.clone() })
    }
}

impl ValuesPlan for Values {
    fn sealed_digest(&self) -> Option<Text> {
        let mut seals = Vec::new();
        for reference in &self.referenced {
            seals.extend(sops::ciphertexts_in(&reference.text));
            seals.extend(reference.seal.as_deref());
        }
        seals.extend(self.inline_seal.as_deref());
        sops::seal_of(seals)
    }

    fn may_mislead(&self) -> bool {
        self.referenced.iter().any(Referenced::may_mislead)
    }

    fn reads_secret(&self, secrets: &Secrets) -> bool {
        self.referenced.iter().any(|Referenced { object, key, text, .. }| {
            (object.kind == Kind::Secret && *text != sops::placeholder(key)) || secrets.is_carrier(object)
        })
    }

    fn layers(&self, renderer: &Renderer) -> Result<Vec<(ValuesSource, Map)>, Cause> {
        let mut layers = Vec::new();
        for reference in &self.referenced {
            let Referenced { object, key, text, target_path, .. } = reference.clone();
            if !target_path.is_empty() {
                let mut values = Map::new();
                reference.assign(&mut values, &mut Map::new())?;
                layers.push((ValuesSource::Scalar { object, key, text }, values));
            } else if text != sops::placeholder(&key) {
                layers.push((ValuesSource::Document { object, key, text }, reference.document(renderer)?));
            }
        }
        layers.push((ValuesSource::Inline(".spec.values".into()), floats(&self.inline)));
        Ok(layers)
    }

    fn merged(&self, renderer: &Renderer) -> Result<Merged, Cause> {
        let mut values = Map::new();
        let mut inline = floats(&self.inline);
        let mut lacks_a_file = false;
        for reference in &self.referenced {
            if !reference.target_path.is_empty() {
                reference.assign(&mut values, &mut inline)?;
            } else if reference.text == sops::placeholder(&reference.key) {
                lacks_a_file = true;
            } else {
                merge(&mut values, &reference.document(renderer)?);
            }
        }
        merge(&mut values, &inline);
        let is_partly_unknown = lacks_a_file || sops::holds_placeholder(&values.clone().into());
        Ok(Merged { values, is_partly_unknown })
    }
}

impl Referenced {
    /// Whether a chart could take another branch for the real values, with no placeholder to show for it.
    fn may_mislead(&self) -> bool {
        let is_whole_file = self.target_path.is_empty() && self.text == sops::placeholder(&self.key);
        is_whole_file || sops::hides_a_type(&self.text)
    }

    fn note_secret(&self, secrets: &Secrets) {
        if self.object.kind != Kind::Secret {
            return;
        }
        if self.target_path.is_empty() {
            return secrets.add_plain_file(&self.text);
        }
        // Quotes, escapes and lists make a value look unlike the text that it was.
        let mut values = Map::new();
        secrets.add_plain(&self.text);
        if self.assign(&mut values, &mut Map::new()).is_ok() {
            secrets.add_plain_scalars(&values.into());
        }
    }

    fn document(&self, renderer: &Renderer) -> Result<Map, Cause> {
        let place = (self.object.clone(), self.key.clone(), self.text.clone());
        renderer.values_documents.get_or_make(&place, || {
            let mut document =
                read_map(&format!("{}, key {}", self.object, self.key), self.text.as_bytes())?.into();
            sops::put_placeholders(&mut document);
            Ok(std::mem::take(document.make_map()))
        })
    }

    /// Sets `targetPath` as `helm --set` would, over the values so far and the inline ones.
    fn assign(&self, values: &mut Map, inline: &mut Map) -> Result<(), Cause> {
        let is_quoted = |quote: char| self.text.starts_with(quote) && self.text.ends_with(quote);
        let (flag, text) = if self.literal {
            (SetFlag::String, self.text.replace('\\', "\\\\").replace(',', "\\,").replace('{', "\\{"))
        } else if is_quoted('"') || is_quoted('\'') {
            (SetFlag::String, self.text.trim_matches(['"', '\'']).to_owned())
        } else {
            (SetFlag::Typed, self.text.to_string())
        };
        // The parser's own message could quote the value, which may be secret.
        let refusal = |_| {
            let Self { object, key, target_path, .. } = self;
            Cause::Refused(format!(
                "{object}, key {key}: cannot be set at targetPath {target_path}: the path must fit the values, \
                 and a comma in the value needs `literal: true`"
            ))
        };
        let before = values.clone();
        let mut path = Map::new();
        merge(values, inline);
        apply_set(values, flag, &format!("{}={text}", self.target_path)).map_err(refusal)?;
        apply_set(&mut path, SetFlag::String, &format!("{}=end", self.target_path)).map_err(refusal)?;
        write_through(inline, &before, values, &path);
        Ok(())
    }
}

/// Copies an assignment at `targetPath` into the inline values, where Flux's merge would share it.
///
/// Flux merges the inline values again at the end, so they should win. But its merge shares the
/// maps and lists that only the inline values have, and an assignment inside one changes both.
/// `path` is a tree with the assignment's one branch.
fn write_through(inline: &mut Map, before: &Map, after: &Map, path: &Map) {
    for (key, step) in path {
        let (Some(own), Some(assigned)) = (inline.get_mut(key), after.get(key)) else { continue };
        match (&mut *own, before.get(key), assigned, step) {
            (Value::Map(own), Some(Value::Map(before)), Value::Map(after), Value::Map(path)) => {
                write_through(own, before, after, path);
            }
            (Value::Map(_), _, _, Value::Map(_)) | (Value::List(_), _, _, Value::List(_)) => {
                *own = assigned.clone()
            }
            _ => {}
        }
    }
}
