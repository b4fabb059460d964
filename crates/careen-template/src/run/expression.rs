//! Expressions, which give values.

use super::call::Call;
use super::{Activation, Context, Operand};
use crate::syntax::tree::{Defect, Expression, ExpressionId, Form, Number, Receiver, Span};
use crate::{Error, Result, Str, Value};

impl Context<'_> {
    #[inline]
    pub(super) fn evaluate_pipeline(
        &mut self,
        at: &Activation<'_>,
        pipeline: ExpressionId,
        dot: &Operand,
    ) -> Result<Operand> {
        self.evaluate_operand(at, &at.tree[pipeline], dot).map(without_nil)
    }

    /// An expression that nothing is piped to. The commonest forms are decided in the caller's own frame.
    #[inline(always)]
    pub(super) fn evaluate_operand(
        &mut self,
        at: &Activation<'_>,
        expression: &Expression,
        dot: &Operand,
    ) -> Result<Operand> {
        match &expression.form {
            Form::Variable(slot) => Ok(self.variable(at, *slot).clone()),
            Form::Fields { receiver, names, arguments } if arguments.is_empty() => {
                match self.follow_plain_keys(at, *receiver, &at.tree[*names], dot) {
                    None => self.evaluate_command(at, expression, dot, &mut None),
                    found => Ok(found),
                }
            }
            Form::Call { function, arguments } => {
                let call = Call { span: expression.span, arguments: &at.tree[*arguments], piped: &mut None };
                self.evaluate_call(at, function, None, call, dot)
            }
            _ => self.evaluate_command(at, expression, dot, &mut None),
        }
    }

    /// `.a.b.c`, if each step looks a key up in a map. Anything else is left to `evaluate_fields`.
    #[inline(never)]
    fn follow_plain_keys(
        &mut self,
        at: &Activation<'_>,
        receiver: Receiver,
        names: &[Span],
        dot: &Operand,
    ) -> Operand {
        let tolerates_missing = self.missing_key == super::MissingKey::Zero;
        let step = |value: &Value, name: &Span| {
            let (map, name) = (value.as_map()?, &at.source[name.range()]);
            let is_method = map.go_type().methods.iter().any(|method| method.name.as_bytes() == name);
            if is_method {
                None
            } else {
                map.get(name).or_else(|| tolerates_missing.then(|| map.go_type().element.zero()))
            }
        };
        let start = match receiver {
            Receiver::Dot => dot,
            Receiver::Variable(slot) => self.variable(at, slot),
            Receiver::Expression(_) => return None,
        };
        let (first, rest) = names.split_first()?;
        rest.iter().try_fold(step(start.as_ref()?, first)?, |value, name| step(&value, name))
    }

    /// `piped` holds the result of the command before this one, if there is one.
    #[inline(never)]
    fn evaluate_command(
        &mut self,
        at: &Activation<'_>,
        expression: &Expression,
        dot: &Operand,
        piped: &mut Option<Operand>,
    ) -> Result<Operand> {
        let span = expression.span;
        Ok(match &expression.form {
            Form::Nil => None,
            Form::Bool(flag) => Some(Value::Bool(*flag)),
            Form::String(text) => Some(Value::Str(text.clone())),
            Form::Number(Number::Int(number)) => Some(Value::Int(*number)),
            Form::Number(Number::Float(number)) => Some(Value::Float(*number)),
            Form::Number(Number::Complex(real, imaginary)) => Some(Value::Complex(*real, *imaginary)),
            Form::Number(Number::AboveInt(_)) => {
                return Err(at.error(span, format_args!("{} overflows int", at.spelling(span))));
            }
            Form::Dot => dot.clone(),
            Form::Variable(slot) => self.variable(at, *slot).clone(),
            Form::Fields { receiver, names, arguments } => {
                let call = Call { span, arguments: &at.tree[*arguments], piped };
                return self.evaluate_fields(at, *receiver, &at.tree[*names], call, dot);
            }
            Form::Call { function, arguments } => {
                let call = Call { span, arguments: &at.tree[*arguments], piped };
                return self.evaluate_call(at, function, None, call, dot);
            }
            Form::Logic { stops_at, arguments } => {
                let call = Call { span, arguments: &at.tree[*arguments], piped };
                return self.evaluate_logic(at, *stops_at, call, dot);
            }
            Form::Pipeline(commands) => {
                let Some((first, rest)) = at.tree[*commands].split_first() else { return Ok(None) };
                let mut value = without_nil(self.evaluate_operand(at, first, dot)?);
                for command in rest {
                    value = without_nil(self.evaluate_command(at, command, dot, &mut Some(value))?);
                }
                value
            }
            Form::Bind { slot, value } => {
                let value = self.evaluate_pipeline(at, *value, dot)?;
                self.variable(at, *slot).clone_from(&value);
                value
            }
            Form::Defect(defect) => return Err(at.error(span, describe(*defect, &at.spelling(span)))),
        })
    }

    #[inline(never)]
    fn evaluate_logic(
        &mut self,
        at: &Activation<'_>,
        stops_at: bool,
        call: Call<'_>,
        dot: &Operand,
    ) -> Result<Operand> {
        if call.is_empty() {
            let name = if stops_at { "or" } else { "and" };
            return Err(
                at.error(call.span, format_args!("wrong number of args for {name}: want at least 1 got 0"))
            );
        }
        let mut last = None;
        for argument in call.arguments {
            last = without_nil(self.evaluate_operand(at, argument, dot)?);
            if last.as_ref().is_some_and(Value::is_true) == stops_at {
                return Ok(last);
            }
        }
        Ok(call.piped.take().unwrap_or(last))
    }

    #[inline(never)]
    fn evaluate_fields(
        &mut self,
        at: &Activation<'_>,
        receiver: Receiver,
        names: &[Span],
        call: Call<'_>,
        dot: &Operand,
    ) -> Result<Operand> {
        let mut value = match receiver {
            Receiver::Dot => dot.clone(),
            Receiver::Variable(slot) => self.variable(at, slot).clone(),
            Receiver::Expression(inner) => self.evaluate_pipeline(at, inner, dot)?,
        };
        for (index, name) in names.iter().enumerate() {
            let Some(receiver) = value else { return Ok(None) };
            let (name, is_last) = (&at.source[name.range()], index + 1 == names.len());
            value = match receiver.methods().iter().find(|method| method.name.as_bytes() == name) {
                Some(method) if is_last => return self.evaluate_call(at, method, Some(receiver), call, dot),
                Some(method) => {
                    let bare = Call { span: call.span, arguments: &[], piped: &mut None };
                    Some(self.evaluate_call(at, method, Some(receiver), bare, dot)?.unwrap_or_default())
                }
                None if self.missing_key != super::MissingKey::Zero
                    && receiver.as_map().is_some_and(|map| map.get(name).is_none()) =>
                {
                    if self.missing_key == super::MissingKey::NoValue {
                        return Ok(None);
                    }
                    let message = format!("map has no entry for key \"{}\"", Str::from(name));
                    return Err(at.blame(call.span, Error::new(message)));
                }
                None => {
                    let has_arguments = is_last && !call.is_empty();
                    Some(field(&receiver, name, has_arguments).map_err(|error| at.blame(call.span, error))?)
                }
            };
        }
        Ok(value)
    }
}

#[inline]
fn without_nil(operand: Operand) -> Operand {
    if matches!(operand, Some(Value::Nil)) { None } else { operand }
}

#[inline]
fn field(receiver: &Value, name: &[u8], has_arguments: bool) -> Result<Value> {
    match receiver {
        Value::Map(map) if !has_arguments => Ok(map.get_or_zero(name)),
        _ => unusual_field(receiver, &name.into(), has_arguments),
    }
}

fn unusual_field(receiver: &Value, name: &Str, has_arguments: bool) -> Result<Value> {
    let type_name = receiver.type_name();
    let refuse = |message| Err(Error::new(message));
    match receiver {
        Value::Nil => refuse(format!("nil pointer evaluating interface {{}}.{name}")),
        Value::Map(_) => refuse(format!("{name} is not a method but has arguments")),
        Value::Object(object) if let Some(value) = object.field(&name.to_text()) => {
            if !name.to_text().starts_with(char::is_uppercase) {
                refuse(format!("{name} is an unexported field of struct type {type_name}"))
            } else if has_arguments {
                refuse(format!("{name} has arguments but cannot be invoked as function"))
            } else {
                Ok(value)
            }
        }
        Value::Object(object) if let Some(map @ Value::Map(_)) = object.underlying() => {
            field(&map, name, has_arguments)
        }
        _ => refuse(format!("can't evaluate field {name} in type {type_name}")),
    }
}

fn describe(defect: Defect, spelling: &Str) -> String {
    match defect {
        Defect::UndefinedVariable => format!("undefined variable: {spelling}"),
        Defect::NotAFunction => format!("can't give argument to non-function {spelling}"),
        Defect::NilCommand => "nil is not a command".to_owned(),
    }
}
