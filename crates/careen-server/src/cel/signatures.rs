//! The types that each operator and function takes and gives.
//!
//! A line of `signatures.txt` has names, and then overloads of the form `ARGUMENT.. -> RESULT`. A name that
//! starts with a dot is a method of its first argument. `map:string:list:T` is a map of lists of any type.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::Type;

/// The functions that an expression may call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Libraries {
    /// cel-go with its extensions for strings, sets and encoders.
    CelGo,
    /// Those of the API server of this minor release.
    Kubernetes(u64),
}

impl Libraries {
    /// Whether there may be functions that the table lacks.
    pub(super) fn is_past_table(self) -> bool {
        matches!(self, Self::Kubernetes(35..))
    }
}

pub(super) struct Signature {
    /// The heading that it stands under.
    section: &'static str,
    pub is_method: bool,
    arguments: Vec<Type>,
    result: Type,
}

/// All overloads of the function or method `name`.
pub(super) fn of(name: &str) -> &'static [Signature] {
    static TABLE: LazyLock<HashMap<&str, Vec<Signature>>> = LazyLock::new(read_table);
    TABLE.get(name).map_or(&[], Vec::as_slice)
}

fn read_table() -> HashMap<&'static str, Vec<Signature>> {
    let mut table = HashMap::<_, Vec<_>>::default();
    let mut section = "";
    for line in include_str!("signatures.txt").lines() {
        let Some((names, overloads)) = line.split_once(' ') else {
            section = line;
            continue;
        };
        for name in names.split(',') {
            for (arguments, result) in overloads.split('|').filter_map(|overload| overload.split_once("->")) {
                table.entry(name.trim_start_matches('.')).or_default().push(Signature {
                    section,
                    is_method: name.starts_with('.'),
                    arguments: arguments
                        .split_whitespace()
                        .map(|text| read_type(&mut text.split(':')))
                        .collect(),
                    result: read_type(&mut result.trim().split(':')),
                });
            }
        }
    }
    table
}

fn read_type(words: &mut std::str::Split<'static, char>) -> Type {
    match words.next().unwrap_or_default() {
        "T" => Type::Parameter(0),
        "U" => Type::Parameter(1),
        "dyn" => Type::Dyn,
        "bool" => Type::Bool,
        "string" => Type::String,
        "list" => Type::List(read_type(words).into()),
        "optional" => Type::Optional(read_type(words).into()),
        "map" => Type::Map(read_type(words).into(), read_type(words).into()),
        name => Type::Named(name),
    }
}

/// What `T` and `U` have been found to be.
type Parameters = [Option<Type>; 2];

impl Signature {
    pub(super) fn is_in(&self, libraries: Libraries) -> bool {
        match libraries {
            Libraries::CelGo => self.section != "[kubernetes]",
            Libraries::Kubernetes(_) => self.section != "[cel-go]",
        }
    }

    /// The type of a call with these arguments, if this overload takes them.
    pub(super) fn result_for(&self, arguments: &[Type]) -> Option<Type> {
        let mut parameters = Parameters::default();
        let fits = self.arguments.len() == arguments.len()
            && self
                .arguments
                .iter()
                .zip(arguments)
                .all(|(wanted, given)| accepts(wanted, given, &mut parameters));
        fits.then(|| filled_in(&self.result, &parameters))
    }
}

fn accepts(wanted: &Type, given: &Type, parameters: &mut Parameters) -> bool {
    match (wanted, given) {
        (Type::Parameter(index), _) => {
            let parameter = &mut parameters[*index];
            *parameter =
                parameter.as_ref().map_or_else(|| Some(given.clone()), |known| known.shared_with(given));
            parameter.is_some()
        }
        (Type::List(wanted), Type::List(given)) | (Type::Optional(wanted), Type::Optional(given)) => {
            accepts(wanted, given, parameters)
        }
        (Type::Map(key, value), Type::Map(given_key, given_value)) => {
            accepts(key, given_key, parameters) && accepts(value, given_value, parameters)
        }
        (Type::List(inner) | Type::Optional(inner), _) if given.is_open() => {
            accepts(inner, &Type::Unsure, parameters)
        }
        _ => wanted.shared_with(given).is_some(),
    }
}

fn filled_in(result: &Type, parameters: &Parameters) -> Type {
    match result {
        Type::Parameter(index) => parameters[*index].clone().unwrap_or(Type::Unsure),
        Type::List(item) => Type::List(filled_in(item, parameters).into()),
        Type::Optional(inner) => Type::Optional(filled_in(inner, parameters).into()),
        _ => result.clone(),
    }
}
