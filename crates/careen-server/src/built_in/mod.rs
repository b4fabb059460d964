//! The kinds that Kubernetes itself defines.
//!
//! A request goes the way that it goes in the server: it is merged with the live object, decoded with
//! its defaults, prepared for storing, and then held to the rules of each type in it.

pub(crate) mod base64;
mod conditions;
mod decode;
mod defaults;
mod field;
mod gates;
mod merge;
mod names;
mod prepare;
mod rules;
pub(crate) mod syntax;
mod table;

use careen_yaml::Value;

pub(crate) use self::conditions::condition_faults;
use self::decode::Decoder;
use self::merge::Versions;
use self::table::{Kind, Table, Type};
use crate::{Apply, Code, Fault, Request, Update};

/// The newest minor release of Kubernetes whose built-in kinds are known.
pub fn newest_release() -> u64 {
    *Table::get().releases.end()
}

/// Where a request goes, and how.
#[derive(Clone, Copy)]
struct Target {
    /// The cluster's minor release.
    release: u64,
    /// The nearest release that has a table.
    table: u64,
    apply: Apply,
    /// Whether fields that a feature gate may turn off are taken as unknown.
    hides_gated: bool,
}

impl Target {
    fn new(release: u64, apply: Apply) -> Self {
        let known = &Table::get().releases;
        Self { release, table: release.clamp(*known.start(), *known.end()), apply, hides_gated: false }
    }

    fn is_server_side(self) -> bool {
        matches!(self.apply, Apply::ServerSide | Apply::ThroughGoTypes)
    }
}

/// A built-in kind in one release.
#[derive(Clone, Copy)]
pub(crate) struct BuiltIn {
    kind: &'static Kind,
    root: &'static Type,
    release: u64,
}

/// What a request comes to.
struct Outcome {
    stored: Value,
    /// Null for a create.
    live: Value,
    /// Those of decoding alone.
    faults: Vec<Fault>,
    /// Whether a placeholder stands for a gated field in either object.
    has_hidden: bool,
}

impl BuiltIn {
    /// `None` where the table lacks the kind of `object`.
    pub(crate) fn of(object: &Value, release: u64) -> Option<Self> {
        let kind = Table::get().kind(object["apiVersion"].as_str()?, object["kind"].as_str()?)?;
        Some(Self { kind, root: kind.root()?, release })
    }

    /// Adds the faults of `request` to `faults`. For an update it also gives what [`Self::stored`] would, if the
    /// same work has found that.
    pub(crate) fn check(self, request: Request<'_>, faults: &mut Vec<Fault>) -> Option<Update> {
        let target = Target { hides_gated: true, ..self.target(request.apply) };
        let Outcome { stored, live, faults: of_decoding, has_hidden } =
            self.outcome(request.object, request.previous, target);
        faults.extend(of_decoding);
        faults.extend(rules::faults(&stored, &live, self.root, target));
        faults.extend(rules::of_request(request));
        faults.extend(names::faults(request.object, Some(self.kind.is_namespaced), self.release));
        let is_in_own_version =
            prepare::in_newest_version(request.object)["apiVersion"] == request.object["apiVersion"];
        let keeps_version = request.previous?["apiVersion"] == request.object["apiVersion"];
        (is_in_own_version && keeps_version && !has_hidden).then_some(Update { before: live, after: stored })
    }

    pub(crate) fn stored(self, request: Request<'_>) -> Value {
        let object = prepare::in_newest_version(request.object);
        let previous = request.previous.map(prepare::in_newest_version);
        let newest = Self::of(&object, self.release).unwrap_or(self);
        newest.outcome(&object, previous.as_ref(), self.target(request.apply)).stored
    }

    /// The same, in the version of the request.
    pub(crate) fn as_requested(self, request: Request<'_>) -> Value {
        self.outcome(request.object, request.previous, self.target(request.apply)).stored
    }

    fn target(self, apply: Apply) -> Target {
        // A kind that the release lacks is refused for that, and judged as where it first appears.
        let target = Target::new(self.release, apply);
        Target { table: target.table.max(self.kind.first_release), ..target }
    }

    fn outcome(self, object: &Value, previous: Option<&Value>, target: Target) -> Outcome {
        let mut decoder = Decoder::server(target);
        let mut stored = decoder.object(object, self.root);
        let mut live = Value::Null;
        let mut lenient = Decoder::lenient(target);
        let mut has_hidden = false;
        if let Some(previous) = previous {
            live = lenient.object(previous, self.root);
            prepare::prepare(live.make_map(), &Value::Null, self.root.name, self.kind.is_namespaced);
            if target.apply != Apply::Replace {
                let (before, now) = (self.as_sent(previous, target), self.as_sent(object, target));
                let versions = Versions { live: &live, applied_before: &before, applied: &now };
                let merged = versions.merged(self.root, target);
                let mut again = Decoder::lenient(target);
                stored = again.object(&merged, self.root);
                has_hidden = again.has_hidden;
            }
        }
        prepare::prepare(stored.make_map(), &live, self.root.name, self.kind.is_namespaced);
        has_hidden |= decoder.has_hidden || lenient.has_hidden;
        Outcome { stored, live, faults: decoder.faults, has_hidden }
    }

    /// `object` as it leaves the client.
    fn as_sent(self, object: &Value, target: Target) -> Value {
        if target.apply != Apply::ThroughGoTypes {
            return object.clone();
        }
        let mut sent = Decoder::client(target).object(object, self.root);
        defaults::fold_string_data(sent.make_map());
        sent
    }
}

/// What is wrong with the `metadata` of an object of any other kind.
pub(crate) fn metadata_faults(request: Request<'_>, is_namespaced: Option<bool>, release: u64) -> Vec<Fault> {
    let target = Target::new(release, request.apply);
    let mut decoder = Decoder::server(target);
    let metadata = decoder.metadata(&request.object["metadata"]);
    let mut faults = decoder.faults;
    for fault in &mut faults {
        // No Go type stands between the client and a custom resource.
        if request.apply == Apply::ThroughGoTypes
            && fault.code == Code::DroppedField
            && fault.path.0.len() == 2
        {
            fault.code = Code::UnknownField;
            fault.message = fault.message.replace(", and will be dropped", "");
        }
    }
    faults.extend(rules::of_custom_metadata(metadata, target));
    faults.extend(rules::of_request(request));
    faults.extend(names::faults(request.object, is_namespaced, release));
    faults
}

/// An object of any other kind, with its `metadata` as the server keeps it.
pub(crate) fn with_stored_metadata(
    mut object: Value,
    is_namespaced: bool,
    apply: Apply,
    release: u64,
) -> Value {
    let mut metadata = Decoder::server(Target::new(release, apply)).metadata(&object["metadata"]);
    prepare::metadata(metadata.make_map(), is_namespaced);
    object.make_map().insert("metadata", metadata);
    object
}
