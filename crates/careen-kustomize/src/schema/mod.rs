//! What a build knows of types: which lists merge by key, and which kinds have no namespace.

mod kubernetes;
mod openapi;
mod shape;

use careen_yaml::Value;

use self::kubernetes::is_cluster_scoped;
use self::openapi::OpenApi;
pub use self::shape::Shape;
use crate::error::{Result, invalid};
use crate::folder::Folder;
use crate::kustomization::fields::Pairs;

/// The first `openapi` field that a build meets holds for the rest of it.
#[derive(Debug, Default)]
pub(crate) struct Schema {
    chosen: bool,
    custom: Option<OpenApi>,
}

impl Schema {
    /// Applies a kustomization's `openapi`. A file that comes `late`, after resources were read, adds
    /// to the built-in types; an early one replaces them.
    pub(crate) fn choose(&mut self, openapi: &Pairs, folder: &Folder, late: bool) -> Result<()> {
        let file = openapi.get("path").map(|path| folder.read(path)).transpose()?;
        match (file, openapi.get("version").map(|version| version.as_str())) {
            _ if self.chosen => {}
            (None, None | Some("")) => {}
            (None, Some("v1.21.2")) => self.chosen = true,
            (None, Some(other)) => return Err(invalid(format!("OpenAPI version {other} is not built in"))),
            (Some(_), Some(_)) => return Err(invalid("`openapi` takes a `path` or a `version`, not both")),
            (Some(file), None) => {
                let custom = Some(OpenApi::new(file.value()?, late));
                *self = Self { chosen: true, custom };
            }
        }
        Ok(())
    }

    pub(crate) fn is_chosen(&self) -> bool {
        self.chosen
    }

    pub(crate) fn is_custom(&self) -> bool {
        self.custom.is_some()
    }

    pub(crate) fn is_cluster_scoped(&self, api_version: &str, kind: &str) -> bool {
        is_cluster_scoped(api_version, kind)
            || self.custom.as_ref().is_some_and(|custom| custom.is_cluster_scoped(api_version, kind))
    }

    pub(crate) fn guide(&self, api_version: &str, kind: &str) -> Option<Guide<'_>> {
        let built_in = Shape::of(api_version, kind).map(Guide::BuiltIn);
        let Some(custom) = &self.custom else { return built_in };
        built_in
            .filter(|_| custom.beside_built_in)
            .or_else(|| Some(Guide::Custom(custom, custom.definition(api_version, kind)?)))
    }
}

/// A position in a type, which follows a merge down a resource.
#[derive(Clone, Copy)]
pub(crate) enum Guide<'a> {
    BuiltIn(Shape),
    Custom(&'a OpenApi, &'a Value),
}

impl<'a> Guide<'a> {
    pub(crate) fn field(self, name: &str) -> Option<Self> {
        match self {
            Self::BuiltIn(shape) => shape.field(name).map(Self::BuiltIn),
            Self::Custom(document, schema) => document.field(schema, name),
        }
    }

    pub(crate) fn items(self) -> Option<Self> {
        match self {
            Self::BuiltIn(shape) => shape.items().map(Self::BuiltIn),
            Self::Custom(document, schema) => document.items(schema),
        }
    }

    /// As [`Shape::merge_keys`].
    pub(crate) fn merge_keys(self) -> Option<Vec<&'a str>> {
        match self {
            Self::BuiltIn(shape) => shape.merge_keys().map(<[_]>::to_vec),
            Self::Custom(_, schema) => openapi::merge_keys(schema),
        }
    }
}
