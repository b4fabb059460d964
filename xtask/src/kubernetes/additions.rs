//! Fields to add to an object: the server's own schemas say which there are, and other objects what they hold.

use std::collections::BTreeMap;

use careen_yaml::{List, Map, Text, Value};
use fastrand::Rng;

use super::places::Place;
use super::server::Server;
use crate::Result;

/// Deeper than this, an invented value has only its required fields.
const FULL_DEPTH: usize = 3;
const VALUES_PER_KEY: usize = 200;

#[derive(Default)]
pub(super) struct Additions {
    /// The server's OpenAPI schemas, by name.
    schemas: BTreeMap<Text, Value>,
    /// The name of the schema of each `API_VERSION KIND`.
    kinds: BTreeMap<String, Text>,
    /// What real objects hold under each key.
    seen: BTreeMap<Text, Vec<Value>>,
}

impl Additions {
    pub(super) fn new(server: &Server, objects: &[&Value]) -> Result<Self> {
        let mut additions = Self::default();
        for (path, _) in entries(&server.get("/openapi/v3")?.unwrap_or_default()["paths"]) {
            let document = server.get(&format!("/openapi/v3/{path}"))?.unwrap_or_default();
            for (name, schema) in entries(&document["components"]["schemas"]) {
                if let Some([identity]) = schema["x-kubernetes-group-version-kind"].as_list() {
                    additions.kinds.insert(super::table::kind_name(identity), name.clone());
                }
                additions.schemas.insert(name.clone(), schema.clone());
            }
        }
        for object in objects.iter().filter(|object| !careen_kube::is_crd(object)) {
            for (place, value) in Place::all(object) {
                let values = additions.seen.entry(place.key().into()).or_default();
                if values.len() < VALUES_PER_KEY {
                    values.push(value.clone());
                }
            }
        }
        Ok(additions)
    }

    /// What some object has under `key`, if it is of the same JSON type as `like`.
    pub(super) fn seen_under(&self, key: &str, like: &Value, rng: &mut Rng) -> Option<Value> {
        rng.choice(self.seen.get(key)?).filter(|value| value.kind_name() == like.kind_name()).cloned()
    }

    /// `value`, which is at `place` in `object`, with one more field or item.
    pub(super) fn extended(
        &self,
        object: &Value,
        place: &Place,
        value: &Value,
        rng: &mut Rng,
    ) -> Option<Value> {
        if let Some(items) = value.as_list() {
            return Some(List::from_iter(items.iter().chain([rng.choice(items)?]).cloned()).into());
        }
        let kind = format!("{} {}", object["apiVersion"].as_str()?, object["kind"].as_str()?);
        let mut schema = self.schemas.get(self.kinds.get(&kind)?)?;
        for step in &place.0 {
            let inner =
                schema["properties"].get(step).or(schema.get("items")).or(schema.get("additionalProperties"));
            schema = self.resolved(inner?);
        }
        let absent = entries(&schema["properties"]).filter(|(name, _)| value.get(name).is_none());
        let (name, of_field) = rng.choice(Vec::from_iter(absent))?;
        let mut extended = value.clone();
        extended.make_map().insert(name.clone(), self.invented(name, of_field, 0, rng));
        Some(extended)
    }

    fn resolved<'s>(&'s self, schema: &'s Value) -> &'s Value {
        let wrapped = schema["allOf"].as_list().and_then(<[Value]>::first).unwrap_or(schema);
        let name = wrapped["$ref"].as_str().and_then(|reference| reference.rsplit('/').next());
        name.and_then(|name| self.schemas.get(name)).unwrap_or(schema)
    }

    /// A value of the right type for the field `key`.
    fn invented(&self, key: &str, schema: &Value, depth: usize, rng: &mut Rng) -> Value {
        let schema = self.resolved(schema);
        if let Some(choice) = schema["enum"].as_list().and_then(|choices| rng.choice(choices)) {
            return choice.clone();
        }
        let plain: Value = match schema["type"].as_str().unwrap_or_default() {
            "boolean" => rng.bool().into(),
            "string" => rng
                .choice(["web", "web", "/data", "example.com/web", "192.0.2.7", ""])
                .unwrap_or_default()
                .into(),
            "array" => {
                return (0..rng.u8(1..3)).map(|_| self.invented(key, &schema["items"], depth, rng)).collect();
            }
            "object" if schema.get("properties").is_some() => {
                let required = schema["required"].as_list().unwrap_or_default();
                let optional_count = entries(&schema["properties"]).count();
                let mut fields = Map::new();
                for (name, of_field) in entries(&schema["properties"]) {
                    let is_wanted = depth < FULL_DEPTH && rng.usize(..=optional_count) < 2;
                    if is_wanted || required.contains(&name.clone().into()) {
                        fields.insert(name.clone(), self.invented(name, of_field, depth + 1, rng));
                    }
                }
                return fields.into();
            }
            "object" => Map::new().into(),
            _ => rng.choice([0_i64, 1, 2, 80, 600, 30080]).unwrap_or_default().into(),
        };
        if rng.bool() { self.seen_under(key, &plain, rng).unwrap_or(plain) } else { plain }
    }
}

fn entries(map: &Value) -> impl Iterator<Item = &(Text, Value)> {
    map.as_map().into_iter().flat_map(Map::iter)
}
