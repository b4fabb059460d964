//! A Kustomization's `postBuild` substitution: an object is printed, expanded as text, and read again.

mod expand;
mod failure;

pub use self::failure::{SubstitutionFailure, UnsetVariable};

use std::borrow::Cow;

use careen_cluster::objects::Data;
use careen_cluster::sops::{self, Seals};
use careen_cluster::{Key, Resource, Secrets};
use careen_kube::{any_text, is_placeholder_in};
use careen_yaml::{Dialect, Map, Text, Value};
use foldhash::HashSet;

use self::expand::Tally;
use crate::Kind;
use crate::apply::markers;

/// Why variables cannot be substituted in an object.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum SubstitutionError {
    /// This variable has no value and no default, which strict mode refuses.
    #[error("variable not set (strict mode): \"{0}\" has no value and no default")]
    Unset(Text),
    /// A variable is defined under this name, which is no identifier.
    #[error("'{0}' var name is invalid, must match '^[_[:alpha:]][_[:alpha:][:digit:]]*$'")]
    InvalidName(Text),
    /// A reference is malformed.
    #[error("variable substitution failed at `${near}`: {problem}")]
    Syntax {
        /// What is wrong with it.
        problem: &'static str,
        /// Its text, from after the `$`.
        near: String,
    },
    /// A value breaks the YAML around it.
    #[error("the object is not YAML once its variables are substituted: {0}")]
    BrokenYaml(careen_yaml::Problem),
    /// An operator leaves too little of this secret variable to be masked.
    #[error(
        "the secret variable \"{0}\" is cut to a piece too short to be kept out of reports and addresses"
    )]
    CutsSecret(Text),
    /// The result, or the work for it, is past a limit.
    #[error("substitution {0}")]
    Limit(#[from] careen_limits::Exceeded),
}

impl SubstitutionError {
    fn near(self, text: &str) -> Self {
        let Self::Syntax { problem, .. } = self else { return self };
        let reference = text.split_inclusive(['}', '\n']).next().unwrap_or_default().trim_end();
        Self::Syntax { problem, near: reference.chars().take(60).collect() }
    }

    /// The text that the file must hold at the fault, if any is known.
    pub(crate) fn written_text(&self) -> Option<String> {
        match self {
            Self::Unset(name) => Some(format!("${{{name}")),
            Self::Syntax { near, .. } => Some(format!("${near}")),
            _ => None,
        }
    }
}

/// The values for `${NAME}`, in layers of which the last wins.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Variables {
    layers: Vec<Layer>,
}

#[derive(Debug, Clone, PartialEq)]
struct Layer {
    data: Data,
    /// The ConfigMap or Secret that it is.
    from: Option<Key>,
    seals: Seals,
}

/// An object after substitution, in which a variable that is not set counts as empty.
pub(crate) struct Lenient {
    pub object: Result<Value, SubstitutionError>,
    /// Each such variable, once. Strict mode refuses them.
    pub unset: Vec<Text>,
    /// Whether a Secret's value went into it.
    pub carries_secret: bool,
    /// A digest of the encrypted variables that went into it.
    pub seal: Option<Text>,
    /// Whether it has something made of an unknown value, with no placeholder to show for it.
    pub is_partly_unknown: bool,
    /// The size of the text that was made, or of the values that were gone through if that is more.
    pub bytes: usize,
}

impl Variables {
    /// Adds variables over those so far.
    pub fn add(
        &mut self,
        variables: impl IntoIterator<Item = (Text, Text)>,
    ) -> Result<(), SubstitutionError> {
        self.add_sealed(Map::from_iter(variables), Seals::default())
    }

    pub(crate) fn add_sealed(&mut self, variables: Map, seals: Seals) -> Result<(), SubstitutionError> {
        self.add_layer(Layer { data: Data::Known(variables), from: None, seals })
    }

    /// Adds the data of a ConfigMap or Secret.
    pub(crate) fn add_object(&mut self, object: &Resource) -> Result<(), SubstitutionError> {
        self.add_layer(Layer {
            data: object.data.clone(),
            from: Some(object.key.clone()),
            seals: object.seals.clone(),
        })
    }

    fn add_layer(&mut self, layer: Layer) -> Result<(), SubstitutionError> {
        if let Data::Known(variables) = &layer.data {
            let is_valid = |name: &str| {
                name.starts_with(|first: char| !first.is_ascii_digit())
                    && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            };
            if let Some(name) = variables.keys().find(|name| !is_valid(name)) {
                return Err(SubstitutionError::InvalidName(name.clone()));
            }
            if variables.is_empty() {
                return Ok(());
            }
        }
        self.layers.push(layer);
        Ok(())
    }

    /// Whether no variable has been added.
    pub fn is_empty(&self) -> bool {
        self.layers.is_empty()
    }

    /// Substitutes in one object, unless it opts out. A variable that is not set counts as empty.
    pub fn substitute(&self, object: &Value) -> Result<Value, SubstitutionError> {
        self.substitute_leniently(object, &Secrets::default()).object
    }

    /// As [`Self::substitute`], but a variable that is not set and has no default is an error.
    pub fn substitute_strictly(&self, object: &Value) -> Result<Value, SubstitutionError> {
        let Lenient { object, unset, .. } = self.substitute_leniently(object, &Secrets::default());
        match unset.into_iter().next() {
            Some(name) => Err(SubstitutionError::Unset(name)),
            None => object,
        }
    }

    /// Substitutes in one object, and says what it met on the way.
    pub(crate) fn substitute_leniently(&self, object: &Value, secrets: &Secrets) -> Lenient {
        let has_reference = |text: &str| text.contains('$') && (text.contains("${") || text.contains("$$"));
        let mut result = Lenient {
            object: Ok(object.clone()),
            unset: Vec::new(),
            carries_secret: false,
            seal: None,
            is_partly_unknown: false,
            bytes: 0,
        };
        if !any_text(object, &has_reference) || markers::forbids_substitution(object) {
            return result;
        }

        let mut tally = Tally::default();
        let mut seals = Vec::new();
        let mut unset = HashSet::default();
        let mut value_of = |name: &str, has_default: bool| match self.get(name) {
            Some((layer, value)) => {
                if is_placeholder_in(value) {
                    seals.extend(layer.seals.get(name));
                }
                result.carries_secret |= layer.note_secret(value, secrets);
                if value.contains('\n') { value.replace('\n', "").into() } else { value.into() }
            }
            None if has_default => Cow::default(),
            None if self.has_unknowns() => sops::placeholder(name).to_string().into(),
            None => {
                if unset.insert(Text::new(name)) {
                    result.unset.push(Text::new(name));
                }
                Cow::default()
            }
        };
        let text = expand::expand(&careen_yaml::to_yaml(object), secrets, &mut tally, &mut value_of);

        result.seal = sops::seal_of(seals);
        result.is_partly_unknown = tally.measured_unknown;
        result.bytes = tally.bytes.max(text.as_ref().map_or(0, String::len));
        let read = |text: String| careen_yaml::read(&text, Dialect::Kubernetes);
        result.object =
            text.and_then(|text| read(text).map_err(|error| SubstitutionError::BrokenYaml(error.problem)));
        result
    }

    /// A variable's value, with the layer that has it. `None` if it is not set, or unknown.
    fn get(&self, name: &str) -> Option<(&Layer, &str)> {
        for layer in self.layers.iter().rev() {
            match &layer.data {
                Data::Known(variables) if let Some(value) = variables.get(name) => {
                    return Some((layer, value.as_str()?));
                }
                Data::Unknown(keys) if keys.iter().any(|key| key == name) => return None,
                _ => {}
            }
        }
        None
    }

    fn has_unknowns(&self) -> bool {
        self.layers.iter().any(|layer| matches!(layer.data, Data::Unknown(_)))
    }
}

impl Layer {
    /// Notes `value`, which is about to be used, if it is a Secret's. Says whether it may hold one's.
    fn note_secret(&self, value: &str, secrets: &Secrets) -> bool {
        match &self.from {
            Some(object) if object.kind == Kind::Secret && !is_placeholder_in(value) => {
                secrets.add_plain(value);
                true
            }
            Some(object) => secrets.is_carrier(object),
            None => false,
        }
    }
}
