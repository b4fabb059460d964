//! Finds the type of an expression, or why it has none.
//!
//! It refuses nothing that cel-go takes. Where it cannot follow cel-go, it gives [`Type::Unsure`].

use super::signatures::{self, Libraries};
use super::tree::{Loop, LoopKind, Node, Operation};
use super::value::TYPE_NAMES;
use super::{CompileError, Type, schema, with_stack};

/// Deeper types are not followed, as an expression can double the size of one at each step.
const MAX_DEPTH: usize = 8;

type Checked<T = Type> = Result<T, CompileError>;

pub(super) fn type_of(root: &Node, variables: &[(&str, Type)], libraries: Libraries) -> Checked {
    Checker { variables: variables.to_vec(), libraries }.type_of(root)
}

struct Checker<'e> {
    /// The innermost come last.
    variables: Vec<(&'e str, Type)>,
    libraries: Libraries,
}

impl<'e> Checker<'e> {
    fn type_of(&mut self, node: &'e Node) -> Checked {
        let found = with_stack(|| self.type_of_operation(node))?;
        Ok(if found.is_deeper_than(MAX_DEPTH) { Type::Unsure } else { found })
    }

    fn type_of_operation(&mut self, node: &'e Node) -> Checked {
        if let Operation::Loop(head) = &node.operation {
            return self.type_of_loop(head, &node.operands);
        }
        let operands: Vec<Type> =
            node.operands.iter().map(|operand| self.type_of(operand)).collect::<Checked<_>>()?;
        match (&node.operation, &operands[..]) {
            (Operation::Literal(value), _) => Ok(match value.type_name() {
                "null_type" => Type::Null,
                "bool" => Type::Bool,
                "string" => Type::String,
                name => Type::Named(name),
            }),
            (Operation::Name(name), _) => self.variable(name),
            (Operation::Select(name), [target]) => field(target, name),
            (Operation::OptionalSelect(name), [target]) => field(target, name).map(optional),
            (Operation::Has(name), [target]) => field(target, name).map(|_| Type::Bool),
            (Operation::Index, [target, key]) => element(target, key),
            (Operation::OptionalIndex, [target, key]) => element(target, key).map(optional),
            (Operation::List, items) => Ok(Type::List(common(items.iter()).into())),
            (Operation::Map, entries) => {
                let (keys, values) = (entries.iter().step_by(2), entries.iter().skip(1).step_by(2));
                Ok(Type::Map(common(keys).into(), common(values).into()))
            }
            (Operation::And | Operation::Or, conditions) => {
                conditions.iter().try_for_each(expect_condition).map(|()| Type::Bool)
            }
            (Operation::Conditional, [condition, then, otherwise]) => {
                expect_condition(condition)?;
                then.shared_with(otherwise).ok_or_else(|| no_overload("?:", &operands))
            }
            (Operation::Operator(symbol), _) => self.call(symbol, false, &operands),
            (Operation::Call { name, is_method }, _) => self.call(name, *is_method, &operands),
            _ => Ok(Type::Unsure),
        }
    }

    fn variable(&self, name: &str) -> Checked {
        match self.variables.iter().rfind(|(declared, _)| *declared == name) {
            Some((_, found)) => Ok(found.clone()),
            None if TYPE_NAMES.contains(&name) => Ok(Type::Named("type")),
            // The starts of qualified type names, such as `google.protobuf.Duration`.
            None if matches!(name, "google" | "kubernetes" | "net") => Ok(Type::Unsure),
            None => Err(CompileError::Invalid(format!("undeclared reference to '{name}'"))),
        }
    }

    fn call(&self, name: &str, is_method: bool, arguments: &[Type]) -> Checked {
        let overloads = || signatures::of(name).iter().filter(|overload| overload.is_in(self.libraries));
        if overloads().next().is_none() {
            return Err(if self.libraries.is_past_table() {
                CompileError::Unsupported(format!("careen does not know the function `{name}`"))
            } else {
                CompileError::Invalid(format!("undeclared reference to '{name}'"))
            });
        }
        let callable = overloads().filter(|overload| overload.is_method == is_method);
        let results = Vec::from_iter(callable.filter_map(|overload| overload.result_for(arguments)));
        if results.is_empty() { Err(no_overload(name, arguments)) } else { Ok(common(results.iter())) }
    }

    fn type_of_loop(&mut self, head: &'e Loop, operands: &'e [Node]) -> Checked {
        let [range, filters @ .., body] = operands else { return Ok(Type::Unsure) };
        let range = self.type_of(range)?;
        let is_over_optional = matches!(head.kind, LoopKind::OptMap | LoopKind::OptFlatMap);
        let (first, second) = match (&range, &head.second) {
            (Type::Dyn | Type::Unsure, _) => (Type::Unsure, Type::Unsure),
            (Type::Optional(inner), _) if is_over_optional => (Type::clone(inner), Type::Unsure),
            (Type::List(item), None) => (Type::clone(item), Type::Unsure),
            (Type::List(item), Some(_)) => (Type::INT, Type::clone(item)),
            (Type::Map(key, value), _) => (Type::clone(key), Type::clone(value)),
            _ => {
                return Err(CompileError::Invalid(format!(
                    "a {range} cannot be the range of a comprehension"
                )));
            }
        };
        let outer = self.variables.len();
        self.variables.push((&head.first, first.clone()));
        self.variables.extend(head.second.as_deref().map(|name| (name, second)));
        for filter in filters {
            expect_condition(&self.type_of(filter)?)?;
        }
        let body = self.type_of(body)?;
        self.variables.truncate(outer);
        match head.kind {
            LoopKind::All | LoopKind::Exists | LoopKind::ExistsOne => {
                expect_condition(&body).map(|()| Type::Bool)
            }
            LoopKind::Filter => expect_condition(&body).map(|()| Type::List(first.into())),
            LoopKind::Map => Ok(Type::List(body.into())),
            LoopKind::TransformMap => Ok(Type::Map(first.into(), body.into())),
            LoopKind::SortBy => Ok(range),
            LoopKind::OptMap => Ok(Type::Optional(body.into())),
            LoopKind::TransformMapEntry | LoopKind::OptFlatMap => Ok(body),
        }
    }
}

fn field(target: &Type, name: &str) -> Checked {
    match target {
        Type::Dyn | Type::Unsure => Ok(target.clone()),
        Type::Optional(inner) => field(inner, name).map(optional),
        Type::Map(_, value) => Ok(Type::clone(value)),
        Type::Object { is_resource: true, .. } if matches!(name, "apiVersion" | "kind") => Ok(Type::String),
        Type::Object { is_resource: true, .. } if name == "metadata" => {
            let object = |fields: careen_yaml::Map| careen_yaml::Value::Map(fields);
            let text = object([("type", "string")].into_iter().collect());
            let names = object([("name", text.clone()), ("generateName", text)].into_iter().collect());
            Ok(Type::Object {
                schema: object([("properties", names)].into_iter().collect()),
                is_resource: false,
            })
        }
        Type::Object { schema, .. } => match schema["properties"].get(&schema::unescape(name)) {
            Some(declared) => Ok(Type::of_schema(declared, false)),
            None => Err(CompileError::Invalid(format!("undefined field '{name}'"))),
        },
        _ => Err(CompileError::Invalid(format!("type '{target}' does not support field selection"))),
    }
}

fn element(target: &Type, key: &Type) -> Checked {
    match target {
        Type::Dyn | Type::Unsure => Ok(Type::Unsure),
        Type::Optional(inner) => element(inner, key).map(optional),
        Type::List(item) if key.shared_with(&Type::INT).is_some() => Ok(Type::clone(item)),
        Type::Map(wanted, value) if key.shared_with(wanted).is_some() => Ok(Type::clone(value)),
        _ => Err(no_overload("[]", &[target.clone(), key.clone()])),
    }
}

fn optional(inner: Type) -> Type {
    if matches!(inner, Type::Optional(_)) { inner } else { Type::Optional(inner.into()) }
}

/// The type that all of `types` have, where they agree.
fn common<'t>(mut types: impl Iterator<Item = &'t Type>) -> Type {
    let first = types.next().cloned();
    first
        .and_then(|first| types.try_fold(first, |so_far, next| so_far.shared_with(next)))
        .unwrap_or(Type::Unsure)
}

fn expect_condition(found: &Type) -> Checked<()> {
    let shared = found.shared_with(&Type::Bool);
    shared.map(drop).ok_or_else(|| CompileError::Invalid(format!("expected type 'bool' but found '{found}'")))
}

fn no_overload(name: &str, arguments: &[Type]) -> CompileError {
    let arguments = Vec::from_iter(arguments.iter().map(Type::to_string)).join(", ");
    CompileError::Invalid(format!("found no matching overload for '{name}' applied to '({arguments})'"))
}
