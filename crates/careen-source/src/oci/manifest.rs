//! The document that lists an artifact's layers, or an index of such documents.

use careen_files::Contents;
use careen_limits::Limit;
use serde::Deserialize;

use crate::document::Document;
use crate::fault::{Fault, Result};
use crate::http::{Call, Response};
use crate::json;

const MEDIA_TYPES: &str = "application/vnd.oci.image.manifest.v1+json, \
    application/vnd.oci.image.index.v1+json, \
    application/vnd.docker.distribution.manifest.v2+json, \
    application/vnd.docker.distribution.manifest.list.v2+json";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Manifest {
    schema_version: Option<u32>,
    layers: Option<Vec<Descriptor>>,
    manifests: Option<Vec<Descriptor>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Descriptor {
    pub digest: String,
    #[serde(default)]
    media_type: String,
    platform: Option<Platform>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Platform {
    os: String,
    architecture: String,
}

pub(super) fn accepting(call: Call) -> Call {
    call.with_header("accept", MEDIA_TYPES).with_limit(Limit::FileBytes)
}

impl Document for Manifest {
    fn read(contents: &Contents) -> Result<Self> {
        match json::read(contents) {
            Ok(Self { schema_version: None, layers: None, manifests: None }) => {
                Err(Fault::lasting("the registry's answer is not a manifest"))
            }
            read => read.map_err(|error| Fault::lasting(error).within("the manifest")),
        }
    }

    /// JSON that can be read is whole.
    fn check_after(_: &Response, _: &[u8]) -> Result<()> {
        Ok(())
    }
}

impl Manifest {
    /// Of an index, Flux takes the member for linux/amd64 on every machine.
    pub(super) fn default_member(&self) -> Option<&Descriptor> {
        let is_default = |platform: &Platform| platform.os == "linux" && platform.architecture == "amd64";
        self.manifests.iter().flatten().find(|member| member.platform.as_ref().is_none_or(is_default))
    }

    /// The first layer with one of `media_types`, or the first of all if none is given.
    pub(super) fn layer(&self, media_types: &[&str]) -> Result<&Descriptor> {
        let is_wanted =
            |layer: &&Descriptor| media_types.is_empty() || media_types.contains(&&*layer.media_type);
        self.layers.iter().flatten().find(is_wanted).ok_or_else(|| match media_types.first() {
            _ if self.manifests.is_some() => Fault::broken("is an index with no member for linux/amd64"),
            Some(wanted) => Fault::broken(format_args!("has no layer of the media type {wanted}")),
            None => Fault::broken("has no layers"),
        })
    }
}
