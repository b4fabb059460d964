//! The ways in which values can fail a schema, in the words of helm's validator.

use std::fmt;

use careen_yaml::{List, Text, Value, json};

use crate::{Mask, Path, SecretTexts};

/// Every problem with one set of values. It prints as helm prints it, one problem a line.
#[derive(Debug, Clone)]
pub struct Violations(pub Vec<Violation>);

#[derive(Debug, Clone)]
pub struct Violation {
    pub path: Path,
    pub(super) fault: Fault,
    /// Why each alternative of an `anyOf` or `oneOf` failed.
    pub causes: Vec<Violation>,
}

#[derive(Debug, Clone)]
pub(super) enum Fault {
    FalseSchema,
    Type { got: &'static str, want: Value },
    Const(Value),
    Enum(List<Value>),
    Format { got: Text, format: Text },
    Pattern { got: Text, pattern: Text },
    Limit { keyword: Text, got: Value, want: Value },
    Required(Vec<Text>),
    Dependent(Vec<Text>, Text),
    Additional(Vec<Text>),
    PropertyName(Text),
    Repeat(usize, usize),
    Contains(usize),
    Not,
    AnyOf,
    OneOf,
    SeveralMatched(usize, usize),
    GaveUp(careen_limits::Exceeded),
}

impl Violations {
    /// Takes out each quoted value that holds a secret.
    pub fn mask(&mut self, secrets: &SecretTexts) {
        self.0.iter_mut().for_each(|violation| violation.mask(secrets));
    }
}

impl Violation {
    pub fn reason(&self) -> impl fmt::Display {
        &self.fault
    }

    fn mask(&mut self, secrets: &SecretTexts) {
        if let Fault::Format { got, .. } | Fault::Pattern { got, .. } = &mut self.fault
            && secrets.occur_in(got)
        {
            *got = Mask::InValues.as_str().into();
        }
        self.causes.iter_mut().for_each(|cause| cause.mask(secrets));
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, indent: usize) -> fmt::Result {
        write!(f, "{:indent$}- at {}: {}", "", quoted(&self.path.to_pointer()), self.fault)?;
        self.causes.iter().try_for_each(|cause| writeln!(f).and_then(|()| cause.write(f, indent + 2)))
    }
}

impl fmt::Display for Violations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, violation) in self.0.iter().enumerate() {
            f.write_str(if position > 0 { "\n" } else { "" })?;
            violation.write(f, 0)?;
        }
        Ok(())
    }
}

impl std::error::Error for Violations {}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = |names: &[Text]| names.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(", ");
        match self {
            Self::FalseSchema => write!(f, "false schema"),
            Self::Type { got, want } => {
                let want = want.as_list().unwrap_or(std::slice::from_ref(want));
                write!(
                    f,
                    "got {got}, want {}",
                    want.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" or ")
                )
            }
            Self::Const(only) => write!(f, "value must be {}", shown(only)),
            Self::Enum(choices) if choices.len() == 1 => write!(f, "value must be {}", shown(&choices[0])),
            Self::Enum(choices) => {
                write!(f, "value must be one of {}", choices.iter().map(shown).collect::<Vec<_>>().join(", "))
            }
            Self::Format { got, format } => write!(f, "{} is not valid {format}", quoted(got)),
            Self::Pattern { got, pattern } => {
                write!(f, "{} does not match pattern {}", quoted(got), quoted(pattern))
            }
            Self::Limit { keyword, got, want } => {
                write!(f, "{keyword}: got {}, want {}", shown(got), shown(want))
            }
            Self::Required(missing) if missing.len() == 1 => write!(f, "missing property {}", names(missing)),
            Self::Required(missing) => write!(f, "missing properties {}", names(missing)),
            Self::Dependent(missing, key) => {
                write!(f, "properties {} required, if {} exists", names(missing), quoted(key))
            }
            Self::Additional(keys) => write!(f, "additional properties {} not allowed", names(keys)),
            Self::PropertyName(key) => write!(f, "invalid propertyName {}", quoted(key)),
            Self::Repeat(first, second) => write!(f, "items at {first} and {second} are equal"),
            Self::Contains(0) => write!(f, "no items match contains schema"),
            Self::Contains(count) => {
                write!(f, "{count} items match contains schema, which is too few or too many")
            }
            Self::Not => write!(f, "'not' failed"),
            Self::AnyOf => write!(f, "'anyOf' failed"),
            Self::OneOf => write!(f, "'oneOf' failed, none matched"),
            Self::SeveralMatched(first, second) => {
                write!(f, "'oneOf' failed, subschemas {first}, {second} matched")
            }
            Self::GaveUp(why) => write!(f, "the schema may have a reference cycle: {why}"),
        }
    }
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.escape_debug().to_string().replace("\\\"", "\""))
}

fn shown(value: &Value) -> String {
    value.as_str().map_or_else(|| json::to_string(value, json::Format::COMPACT), quoted)
}
