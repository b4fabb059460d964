//! Runs expressions, within a budget of steps.

use careen_yaml::{Text, Value};

use super::tree::{Node, Operation};
use super::value::{Outcome, Stop, TYPE_NAMES, Val, error, no_overload};
use super::{Expression, Verdict, with_stack};
use crate::patterns::Patterns;

/// A step is about one unit of the server's cost, of which it allows a million to an expression and
/// ten million to an object. careen counts differently, so running out proves nothing.
const STEPS_FOR_EXPRESSION: usize = 2_000_000;
const STEPS_FOR_OBJECT: usize = 10_000_000;

/// The most lists and maps within each other that an expression may build.
const MAX_DEPTH: usize = 100;

/// Runs the expressions that judge one object.
pub(crate) struct Evaluator<'p> {
    pub(super) patterns: &'p Patterns,
    /// The innermost come last.
    pub(super) variables: Vec<Variable>,
    steps_left: usize,
    steps_for_object: usize,
    /// Whether the running expression has read something that stands for an unknown value.
    pub(super) read_placeholder: bool,
    /// Whether the variables hold what no message may show.
    keeps_secrets: bool,
}

pub(super) struct Variable {
    pub name: Text,
    /// A variable without a value stops only the expressions that read it.
    pub value: Outcome,
    pub holds_placeholder: bool,
}

impl<'p> Evaluator<'p> {
    pub(crate) fn new(patterns: &'p Patterns) -> Self {
        let variables = Vec::new();
        Self {
            patterns,
            variables,
            steps_left: 0,
            steps_for_object: STEPS_FOR_OBJECT,
            read_placeholder: false,
            keeps_secrets: false,
        }
    }

    /// From now on, gives no text that an expression has computed.
    pub(crate) fn keep_secrets(&mut self) {
        self.keeps_secrets = true;
    }

    /// Forgets all variables.
    pub(crate) fn clear(&mut self) {
        self.variables.clear();
    }

    /// Gives a variable a part of a document, whose schema may be null.
    pub(crate) fn bind(&mut self, name: &str, value: &Value, schema: &Value) {
        self.bind_with(name, |evaluator| evaluator.convert(value, schema));
    }

    /// The same, as an optional.
    pub(crate) fn bind_optional(&mut self, name: &str, value: Option<&Value>, schema: &Value) {
        self.bind_with(name, |evaluator| {
            value.map(|value| evaluator.convert(value, schema)).transpose().map(Val::optional)
        });
    }

    /// Gives a variable the result of an expression. Its name may have one dot.
    pub(crate) fn bind_result(&mut self, name: &str, expression: &Expression) {
        self.bind_with(name, |evaluator| evaluator.evaluate(&expression.0));
    }

    pub(crate) fn test(&mut self, expression: &Expression) -> Verdict {
        let outcome = self.run(|evaluator| evaluator.evaluate(&expression.0)?.as_bool());
        match (outcome, self.read_placeholder) {
            (Err(Stop::Unknown(reason)), _) => Verdict::Unknown(reason),
            (Ok(true), true) => Verdict::PresumablyTrue,
            (_, true) => Verdict::Unknown("it reads a value that only the cluster knows".into()),
            (Ok(true), false) => Verdict::True,
            (Ok(false), false) => Verdict::False,
            (Err(Stop::Error(_)), false) if self.keeps_secrets => Verdict::Error("(hidden)".into()),
            (Err(Stop::Error(message)), false) => Verdict::Error(message),
        }
    }

    /// The result of a `messageExpression`, if the server would use it.
    pub(crate) fn message(&mut self, expression: &Expression) -> Option<String> {
        const MAX_BYTES: usize = 5 << 10;
        if self.keeps_secrets {
            return None;
        }
        let Ok(Val::String(text)) = self.run(|evaluator| evaluator.evaluate(&expression.0)) else {
            return None;
        };
        let text = text.trim();
        ((1..=MAX_BYTES).contains(&text.len()) && !text.contains('\n')).then(|| text.to_owned())
    }

    fn bind_with(&mut self, name: &str, make: impl FnOnce(&mut Self) -> Outcome) {
        let value = self.run(make);
        self.variables.push(Variable { name: name.into(), value, holds_placeholder: self.read_placeholder });
    }

    fn run<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let allowed = self.steps_for_object.min(STEPS_FOR_EXPRESSION);
        (self.steps_left, self.read_placeholder) = (allowed, false);
        let result = work(self);
        self.steps_for_object -= allowed - self.steps_left;
        result
    }

    pub(super) fn spend(&mut self, steps: usize) -> Outcome<()> {
        self.steps_left = self.steps_left.saturating_sub(steps);
        if self.steps_left == 0 { Err(Stop::Unknown("it takes too many steps".into())) } else { Ok(()) }
    }

    pub(super) fn evaluate(&mut self, node: &Node) -> Outcome {
        self.spend(1)?;
        let value = with_stack(|| self.evaluate_operation(node))?;
        if value.depth() > MAX_DEPTH {
            Err(Stop::Unknown("it nests values too deeply".into()))
        } else {
            Ok(value)
        }
    }

    fn evaluate_operation(&mut self, node: &Node) -> Outcome {
        match (&node.operation, &node.operands[..]) {
            (Operation::Literal(value), _) => Ok(value.clone()),
            (Operation::Name(name), _) => self.variable(name),
            // A policy's variables are bound one by one, as each may have no value.
            (
                Operation::Select(field) | Operation::OptionalSelect(field) | Operation::Has(field),
                [target],
            ) if target.name().is_some_and(|name| name == "variables" && !self.is_bound(name)) => {
                let value = self.variable(&format!("variables.{field}"))?;
                Ok(match node.operation {
                    Operation::Select(_) => value,
                    Operation::Has(_) => Val::Bool(true),
                    _ => Val::optional(Some(value)),
                })
            }
            (Operation::Select(field), [target]) => self.select(target, &Val::String(field.clone()), false),
            (Operation::OptionalSelect(field), [target]) => {
                self.select(target, &Val::String(field.clone()), true)
            }
            (Operation::Has(field), [target]) => {
                let target = self.evaluate(target)?;
                self.has(&target, field).map(Val::Bool)
            }
            (Operation::Index | Operation::OptionalIndex, [target, key]) => {
                let key = self.evaluate(key)?;
                self.select(target, &key, matches!(node.operation, Operation::OptionalIndex))
            }
            (Operation::List, items) => {
                let items = items.iter().filter_map(|item| self.item(item).transpose());
                items.collect::<Outcome<_>>().map(Val::list)
            }
            (Operation::Map, entries) => self.map_literal(entries),
            (Operation::And, operands) => self.decide(false, operands.iter(), Self::evaluate),
            (Operation::Or, operands) => self.decide(true, operands.iter(), Self::evaluate),
            (Operation::Conditional, [condition, then, otherwise]) => {
                let chosen = if self.evaluate(condition)?.as_bool()? { then } else { otherwise };
                self.evaluate(chosen)
            }
            (Operation::Operator(symbol), [operand]) => {
                super::operators::unary(symbol, &self.evaluate(operand)?)
            }
            (Operation::Operator(symbol), [left, right]) => {
                let (left, right) = (self.evaluate(left)?, self.evaluate(right)?);
                self.binary(symbol, &left, &right)
            }
            (Operation::Call { name, .. }, [first, fallback]) if name == "or" || name == "orValue" => {
                match self.evaluate(first)? {
                    Val::Optional(None) => self.evaluate(fallback),
                    Val::Optional(Some(value)) if name == "orValue" => Ok(Val::clone(&value)),
                    present @ Val::Optional(_) => Ok(present),
                    _ => Err(no_overload()),
                }
            }
            (Operation::Call { name, .. }, operands) => {
                let arguments: Vec<Val> =
                    operands.iter().map(|node| self.evaluate(node)).collect::<Outcome<_>>()?;
                let is_constant =
                    operands.get(1).is_some_and(|node| matches!(node.operation, Operation::Literal(_)));
                self.call(name, &arguments, is_constant)
            }
            (Operation::Loop(head), [range, filters @ .., body]) => {
                self.run_loop(head, range, filters.first(), body)
            }
            _ => Err(no_overload()),
        }
    }

    fn is_bound(&self, name: &str) -> bool {
        self.variables.iter().any(|variable| variable.name == name)
    }

    fn variable(&mut self, name: &str) -> Outcome {
        self.spend(self.variables.len() / 16)?;
        if let Some(variable) = self.variables.iter().rfind(|variable| variable.name == name) {
            self.read_placeholder |= variable.holds_placeholder;
            return variable.value.clone();
        }
        let named_type = TYPE_NAMES.into_iter().find(|known| *known == name);
        named_type.map(Val::Type).ok_or_else(|| Stop::Unknown(format!("careen has no value for `{name}`")))
    }

    /// A field or element. Once a chain of them has an optional, the rest of it is optional too.
    fn select(&mut self, target: &Node, key: &Val, is_optional: bool) -> Outcome {
        match self.evaluate(target)? {
            Val::Optional(None) => Ok(Val::Optional(None)),
            Val::Optional(Some(inner)) => self.look_up_leniently(&inner, key).map(Val::optional),
            target if is_optional => self.look_up_leniently(&target, key).map(Val::optional),
            target => self.look_up(&target, key)?.ok_or_else(|| match (&target, key) {
                (Val::List(_), _) => error("index out of bounds"),
                (_, Val::String(name)) => Stop::Error(format!("no such key: {name:.100}")),
                _ => error("no such key"),
            }),
        }
    }

    /// An item of a list or map literal, unless it is to be left out.
    fn item(&mut self, node: &Node) -> Outcome<Option<Val>> {
        let (Operation::IfPresent, [inner]) = (&node.operation, &node.operands[..]) else {
            return self.evaluate(node).map(Some);
        };
        match self.evaluate(inner)? {
            Val::Optional(value) => Ok(value.as_deref().cloned()),
            _ => Err(no_overload()),
        }
    }

    fn map_literal(&mut self, operands: &[Node]) -> Outcome {
        let mut pairs = Vec::new();
        for [key, value] in operands.as_chunks().0 {
            let key = self.evaluate(key)?;
            pairs.extend(self.item(value)?.map(|value| (key, value)));
        }
        Ok(Val::map(pairs))
    }

    /// Whether any condition is `decisive`, which is true for `||` and false for `&&`. One that is
    /// outweighs the errors of the others, wherever it stands.
    pub(super) fn decide<T>(
        &mut self,
        decisive: bool,
        conditions: impl Iterator<Item = T>,
        mut evaluate: impl FnMut(&mut Self, T) -> Outcome,
    ) -> Outcome {
        let mut stop = None;
        let mut read_placeholder = self.read_placeholder;
        let read_before = read_placeholder;
        for condition in conditions {
            self.spend(1)?;
            self.read_placeholder = read_before;
            let outcome = evaluate(self, condition).and_then(|value| value.as_bool());
            read_placeholder |= self.read_placeholder;
            match outcome {
                // What the other conditions read makes no difference then.
                Ok(found) if found == decisive => return Ok(Val::Bool(decisive)),
                Ok(_) => {}
                Err(unknown @ Stop::Unknown(_)) => stop = Some(unknown),
                Err(error) => stop = stop.or(Some(error)),
            }
        }
        self.read_placeholder = read_placeholder;
        stop.map_or(Ok(Val::Bool(!decisive)), Err)
    }
}
