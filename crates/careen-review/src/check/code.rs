//! The stable name of each sort of finding, and how much it counts.

use std::collections::BTreeMap;

/// How much a finding counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    /// Not reported.
    Allow,
    /// It is reported, and the run still passes.
    Warn,
    /// It fails the run.
    Deny,
}

macro_rules! codes {
    ($($(#[doc = $meaning:literal])+ $code:ident => $name:literal, $level:ident;)+) => {
        /// A sort of finding.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Code {
            $($(#[doc = $meaning])+ $code,)+
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Self] = &[$(Self::$code),+];

            /// The stable name that reports print, and that flags take.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$code => $name,)+
                }
            }

            /// What a finding of this sort says, in a sentence or two.
            pub fn meaning(self) -> &'static str {
                match self {
                    $(Self::$code => concat!($($meaning),+).trim_ascii_start(),)+
                }
            }

            /// Its level unless the user changes that.
            pub fn default_level(self) -> Level {
                match self {
                    $(Self::$code => Level::$level,)+
                }
            }
        }
    };
}

codes! {
    /// A producer does not render. Its level cannot be changed.
    Render => "render", Deny;
    /// A name that Kubernetes does not take for that purpose.
    InvalidName => "invalid-name", Deny;
    /// A label, selector or annotation of the wrong syntax or size.
    InvalidLabel => "invalid-label", Deny;
    /// A producer gives no namespace to an object that needs one.
    MissingNamespace => "missing-namespace", Deny;
    /// The cluster does not serve this version of the kind.
    UnservedApi => "unserved-api", Deny;
    /// A value is not of its field's type.
    WrongType => "wrong-type", Deny;
    /// A required field is absent.
    MissingField => "missing-field", Deny;
    /// A field that the kind does not have, in an object that is applied server-side.
    UnknownField => "unknown-field", Deny;
    /// A value of the right type that the field does not take.
    InvalidValue => "invalid-value", Deny;
    /// An update changes what cannot be changed.
    Immutable => "immutable", Deny;
    /// A ValidatingAdmissionPolicy refuses the object.
    PolicyDenied => "policy-denied", Deny;
    /// Admission or authorization forbids the request.
    Forbidden => "forbidden", Deny;
    /// A controller refuses by a rule of its own: a lockdown flag, a gate, ownership or the size of a release.
    RefusedByController => "refused-by-controller", Deny;
    /// It waits for a producer, by `wait` or a health check, that does not become ready.
    Unhealthy => "unhealthy", Deny;
    /// A dependency is suspended, or never meets its `readyExpr`.
    NeverReady => "never-ready", Deny;
    /// No key of `spec.verify` has signed the artifact.
    BadSignature => "bad-signature", Deny;
    /// A field that the kind does not have, which the cluster silently leaves out.
    DroppedField => "dropped-field", Deny;
    /// An object's namespace is one that nothing renders.
    UnknownNamespace => "unknown-namespace", Warn;
    /// An object is of a kind that nothing defines.
    UnknownKind => "unknown-kind", Warn;
    /// Something names an object that nothing renders.
    MissingReference => "missing-reference", Warn;
    /// A producer needs what comes only after it, which fails on an empty cluster.
    BootstrapOrder => "bootstrap-order", Warn;
    /// A Service or a disruption budget selects no pod.
    SelectsNothing => "selects-nothing", Warn;
    /// A patch's target selects no object.
    UnmatchedPatch => "unmatched-patch", Warn;
    /// A variable that is not set becomes empty, as it does before Flux 2.9.
    EmptyVariable => "empty-variable", Warn;
    /// SOPS ciphertext is applied as it is.
    Undecrypted => "undecrypted", Warn;
    /// A field or value that careen does not know, for a Kubernetes newer than its table.
    UnrecognisedField => "unrecognised-field", Warn;
    /// What would be a failure, in an object of which only the cluster has some part.
    Unconfirmed => "unconfirmed", Warn;
    /// An alpha or beta API, which is off unless the cluster switches it on.
    OptionalApi => "optional-api", Warn;
    /// An API that is served, and will not be.
    DeprecatedApi => "deprecated-api", Warn;
    /// Two producers apply one object, and undo each other's work.
    DuplicateObject => "duplicate-object", Warn;
    /// A producer or a source in a file that nothing includes.
    OrphanFile => "orphan-file", Warn;
    /// `${VAR}` in a Secret's base64 data, where substitution does not look.
    UnsubstitutedSecret => "unsubstituted-secret", Warn;
    /// A value that a release sets and its chart never reads.
    UnusedValue => "unused-value", Warn;
    /// A rule of a CRD or a policy that careen cannot evaluate.
    UncheckedRule => "unchecked-rule", Warn;
    /// A workload that is accepted, and whose pods will not be.
    NoPods => "no-pods", Warn;
    /// An object with random or timed text, which each sync replaces since `lookup` finds nothing.
    Regenerated => "regenerated", Warn;
    /// A generator that asks a service, or for clusters, and that the repository cannot answer.
    UnansweredGenerator => "unanswered-generator", Warn;
    /// A producer in a namespace where its controller does not look.
    NotFollowed => "not-followed", Warn;
    /// A `spec.verify` that careen cannot check.
    UncheckedSignature => "unchecked-signature", Warn;
    /// An `allow` table of careen.toml matches no finding.
    UnusedAllow => "unused-allow", Warn;
    /// An object whose kind has no schema, so that only its metadata was checked.
    NoSchema => "no-schema", Allow;
}

impl Code {
    /// The code that reports print as `name`.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.name() == name)
    }

    /// The codes whose level `word` changes: the one of that name, or for `warnings` all that warn by default.
    pub fn meant_by(word: &str) -> Vec<Self> {
        let is_meant =
            |code: &Self| word == code.name() || (word == "warnings" && code.default_level() == Level::Warn);
        Self::ALL.iter().copied().filter(|code| *code != Self::Render).filter(is_meant).collect()
    }
}

impl From<careen_server::Code> for Code {
    fn from(code: careen_server::Code) -> Self {
        Self::named(code.name()).unwrap_or(Self::Render)
    }
}

/// The levels that the user has changed.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Levels(BTreeMap<Code, Level>);

impl Levels {
    /// The level of a problem that the cluster has. One that `fails` its producer is denied unless the user says otherwise.
    pub(super) fn of_problem(&self, code: Code, fails: bool) -> Level {
        if fails && !self.0.contains_key(&code) { Level::Deny } else { self.of(code) }
    }

    /// These levels, but for those that `higher` has changed.
    #[must_use]
    pub fn overridden_by(mut self, higher: &Self) -> Self {
        self.0.extend(&higher.0);
        self
    }

    /// The level that holds for `code`.
    pub fn of(&self, code: Code) -> Level {
        match self.0.get(&code) {
            Some(&changed) if code != Code::Render => changed,
            _ => code.default_level(),
        }
    }
}

/// The last level given for a code counts.
impl FromIterator<(Code, Level)> for Levels {
    fn from_iter<I: IntoIterator<Item = (Code, Level)>>(changes: I) -> Self {
        Self(changes.into_iter().collect())
    }
}
