//! Custom resources, and the CRDs that define them.
//!
//! The server takes a custom resource through three steps, and so does careen: `decode` drops unknown
//! fields and fills in defaults, `validate` holds the result to the schema, and `rules` runs its CEL.
//! Schemas are read as they stand, since compiling a large CRD would cost more than checking the few
//! objects of its kind.

mod constraints;
mod decode;
pub(crate) mod definition;
mod emptied;
mod folder;
mod kinds;
mod rules;
mod schema;
mod table;
mod trail;
mod validate;

use careen_kube::Identity;
use careen_yaml::Value;

use crate::{Apply, Code, Fault, Request, Schemas};
use decode::Decoding;
pub use folder::SchemaFolderError;
pub(crate) use folder::SchemaFolders;
pub use kinds::Catalog;
pub(crate) use kinds::CustomKinds;
pub use table::{KindTable, MinorRelease};
use validate::Validation;

/// The schema that judges a request, and what goes with it.
struct Served {
    /// Null where there is none.
    schema: Value,
    /// Whether `status` is a subresource, which a create or an update cannot set.
    ignores_status: bool,
    /// Whether the cluster may have fields that the schema lacks.
    is_outdated: bool,
    /// What is to be said of the version, or of the lack of a schema.
    remark: Option<Fault>,
}

impl Schemas {
    /// Judges all of a custom resource but its metadata.
    pub(crate) fn custom_faults(&self, request: Request<'_>) -> Vec<Fault> {
        let served = self.served(request.object);
        let (object, mut faults) = served.decode(request.object, request.apply);
        // What was stored has been through the server's decoder, whichever way it came.
        let old = request.previous.map(|previous| served.decode(previous, Apply::ClientSide).0);
        Validation::new(self, request.apply, served.is_outdated).object(
            &object,
            old.as_ref(),
            &served.schema,
            &mut faults,
        );
        if let Some(previous) = request.previous
            && request.apply.is_server_side()
            && self.release <= emptied::LAST_RELEASE
        {
            let mut trail = trail::Trail::default();
            emptied::check(request.object, previous, &served.schema, &mut trail);
            faults.extend(trail.faults);
        }
        // The rules take a valid object for granted, and the server does not run them on another.
        if !faults.iter().any(|fault| fault.code.refuses()) {
            faults.extend(rules::faults(self, &object, old.as_ref(), &served.schema));
        }
        faults.extend(served.remark);
        faults
    }

    /// What the server keeps of a custom resource, in the version that it stores. Its metadata stays as it is.
    pub(crate) fn stored_custom(&self, request: Request<'_>) -> Value {
        let mut stored = self.served(request.object).decode(request.object, Apply::ClientSide).0;
        let Identity { group, kind, .. } = Identity::of(request.object);
        let versions = self
            .custom
            .definition(group, kind)
            .map_or(&[][..], |found| schema::list(&found.spec["versions"]));
        let storage = versions.iter().find(|version| schema::is_set(version, "storage"));
        if let Some(name) = storage.and_then(|version| version["name"].as_str()) {
            stored.make_map().insert("apiVersion", format!("{group}/{name}"));
        }
        stored
    }

    fn served(&self, object: &Value) -> Served {
        let api_version = object["apiVersion"].as_str().unwrap_or_default();
        let Identity { group, kind, .. } = Identity::of(object);
        let Some(definition) = self.custom.definition(group, kind) else {
            if let Some(message) = self.custom.why_absent(group, kind) {
                return Served::without_schema(Code::UnservedApi, &["kind"], message);
            }
            return match self.folders.schema(api_version, kind) {
                Ok(Some(schema)) => Served { schema, ignores_status: true, is_outdated: false, remark: None },
                Ok(None) => Served::unknown(api_version, kind),
                Err(error) => Served::without_schema(Code::UnreadableSchema, &[], error.to_string()),
            };
        };
        let is_outdated = definition.catalog.is_some_and(|catalog| catalog.is_outdated());
        let versions = schema::list(&definition.spec["versions"]).iter();
        let served = versions.filter(|version| version["served"] != false.into());
        let name = api_version.rsplit('/').next();
        let Some(version) = served.clone().find(|version| version["name"].as_str() == name) else {
            // A later release may have made a beta stable.
            if is_outdated && !api_version.contains("alpha") && !api_version.contains("beta") {
                return Served::unknown(api_version, kind);
            }
            let owner =
                definition.catalog.map_or_else(|| "its CRD".to_owned(), |catalog| catalog.name(group));
            let mut message = format!("{owner} does not serve {api_version}");
            let others = Vec::from_iter(served.filter_map(|version| version["name"].as_str()));
            if !others.is_empty() {
                message += &format!(" for this kind, only {}", others.join(" and "));
            }
            return Served::without_schema(Code::UnservedApi, &["apiVersion"], message);
        };
        let remark = schema::is_set(version, "deprecated").then(|| {
            let message = version["deprecationWarning"].as_str();
            Fault::new(
                Code::DeprecatedApi,
                &["apiVersion"],
                message.unwrap_or("its CRD marks this version as deprecated"),
            )
        });
        Served {
            schema: version["schema"]["openAPIV3Schema"].clone(),
            ignores_status: !version["subresources"]["status"].is_null(),
            is_outdated,
            remark,
        }
    }
}

impl Served {
    fn unknown(api_version: &str, kind: &str) -> Self {
        Self::without_schema(Code::NoSchema, &[], format!("nothing has a schema for {api_version} {kind}"))
    }

    fn without_schema(code: Code, fields: &[&str], message: String) -> Self {
        let remark = Some(Fault::new(code, fields, message));
        Self { schema: Value::Null, ignores_status: true, is_outdated: false, remark }
    }

    fn decode(&self, object: &Value, apply: Apply) -> (Value, Vec<Fault>) {
        let mut decoding = Decoding::new(apply, self.is_outdated);
        let mut decoded = decoding.resource(object, &self.schema);
        let mut faults = decoding.faults();
        if self.ignores_status && decoded.get("status").is_some() {
            decoded.make_map().remove("status");
            // A server-side apply reads the whole object before it leaves `status` aside.
            let is_in_status = |fault: &Fault| fault.path.overlaps(&careen_values::Path::dotted("status"));
            faults.retain(|fault| fault.code.refuses() || !is_in_status(fault));
        }
        (decoded, faults)
    }
}
