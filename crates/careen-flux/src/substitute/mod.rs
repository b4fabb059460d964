//! A Kustomization's `postBuild` substitution: an object is printed, expanded as text, and read again.

mod expand;

use std::borrow::Cow;

use careen_kube::{any_text, has_marker};
use careen_yaml::{Dialect, Map, Text, Value};

use crate::resource::Data;
use crate::{Secrets, sops};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum SubstitutionError {
    #[error("variable not set (strict mode): \"{0}\" has no value and no default")]
    Unset(Text),
    #[error("'{0}' var name is invalid, must match '^[_[:alpha:]][_[:alpha:][:digit:]]*$'")]
    InvalidName(Text),
    #[error("variable substitution failed at `${near}`: {problem}")]
    Syntax { problem: &'static str, near: String },
    #[error("the object is not YAML once its variables are substituted: {0}")]
    BrokenYaml(careen_yaml::Problem),
    #[error(
        "the secret variable \"{0}\" is cut to a piece too short to be kept out of reports and addresses"
    )]
    CutsSecret(Text),
    #[error("substitution {0}")]
    Limit(#[from] careen_limits::Exceeded),
}

impl SubstitutionError {
    fn near(self, text: &str) -> Self {
        let Self::Syntax { problem, .. } = self else { return self };
        let reference = text.split_inclusive(['}', '\n']).next().unwrap_or_default().trim_end();
        Self::Syntax { problem, near: reference.chars().take(60).collect() }
    }

    /// Text that the file must hold at the fault, if any is known.
    pub(crate) fn landmark(&self) -> Option<String> {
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
    layers: Vec<Data>,
}

/// An object after substitution, in which a variable that is not set counts as empty.
pub(crate) struct Lenient {
    pub object: Result<Value, SubstitutionError>,
    /// The first such variable, which strict mode refuses.
    pub unset: Option<Text>,
    /// The size of the text that was made, or of the values that were gone through if that is more.
    pub bytes: usize,
}

impl Variables {
    /// Adds variables over those so far.
    pub fn add(
        &mut self,
        variables: impl IntoIterator<Item = (Text, Text)>,
    ) -> Result<(), SubstitutionError> {
        self.add_layer(Data::Known(Map::from_iter(variables)))
    }

    pub(crate) fn add_layer(&mut self, layer: Data) -> Result<(), SubstitutionError> {
        if let Data::Known(variables) = &layer {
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

    pub fn is_empty(&self) -> bool {
        self.layers.is_empty()
    }

    /// Substitutes in one object, unless it opts out. `strict` refuses a variable that is not set.
    pub fn substitute(&self, object: &Value, strict: bool) -> Result<Value, SubstitutionError> {
        let Lenient { object, unset, .. } = self.substitute_leniently(object, &Secrets::default());
        unset.filter(|_| strict).map_or(object, |name| Err(SubstitutionError::Unset(name)))
    }

    pub(crate) fn substitute_leniently(&self, object: &Value, secrets: &Secrets) -> Lenient {
        let has_reference = |text: &str| text.contains('$') && (text.contains("${") || text.contains("$$"));
        if !any_text(object, &has_reference)
            || has_marker(object, "kustomize.toolkit.fluxcd.io/substitute", "disabled")
        {
            return Lenient { object: Ok(object.clone()), unset: None, bytes: 0 };
        }
        let (mut unset, mut bytes) = (None, 0);
        let text =
            expand::expand(&careen_yaml::to_yaml(object), secrets, &mut bytes, &mut |name, has_default| {
                match self.get(name) {
                    Some(value) if value.contains('\n') => value.replace('\n', "").into(),
                    Some(value) => value.into(),
                    None if has_default => Cow::default(),
                    None if self.has_unknowns() => sops::placeholder(name).to_string().into(),
                    None => {
                        unset.get_or_insert_with(|| Text::new(name));
                        Cow::default()
                    }
                }
            });
        bytes = bytes.max(text.as_ref().map_or(0, String::len));
        let read = |text: String| careen_yaml::read(&text, Dialect::Kubernetes);
        let object =
            text.and_then(|text| read(text).map_err(|error| SubstitutionError::BrokenYaml(error.problem)));
        Lenient { object, unset, bytes }
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.layers.iter().rev().find_map(|layer| match layer {
            Data::Known(variables) => variables.get(name).map(Value::as_str),
            Data::Unknown(keys) => keys.iter().any(|key| key == name).then_some(None),
        })?
    }

    fn has_unknowns(&self) -> bool {
        self.layers.iter().any(|layer| matches!(layer, Data::Unknown(_)))
    }
}
