//! Runs the CEL rules of a schema, its `x-kubernetes-validations`.

use careen_kube::is_placeholder_in;
use careen_values::Step;
use careen_yaml::Value;

use super::schema::{self, OldItems, RULES, is_set};
use super::trail::{Trail, Walker};
use super::validate::ratchets;
use crate::cel::{Evaluator, Expression, Verdict};
use crate::{Code, Fault, Schemas};

pub(super) fn faults(schemas: &Schemas, object: &Value, old: Option<&Value>, schema: &Value) -> Vec<Fault> {
    let mut run = Run { schemas, evaluator: Evaluator::new(&schemas.patterns), trail: Trail::default() };
    run.value(Place { value: object, old, schema, is_unchanged: false });
    run.trail.faults
}

struct Run<'s> {
    schemas: &'s Schemas,
    evaluator: Evaluator<'s>,
    trail: Trail,
}

/// A value, with what it was before the update where the server can tell.
#[derive(Clone, Copy)]
struct Place<'v> {
    value: &'v Value,
    old: Option<&'v Value>,
    schema: &'v Value,
    /// Whether the update leaves this value, or one around it, as it was.
    is_unchanged: bool,
}

impl Walker for Run<'_> {
    fn trail(&mut self) -> &mut Trail {
        &mut self.trail
    }
}

impl Run<'_> {
    fn value(&mut self, mut place: Place<'_>) {
        let Place { value, old, schema, .. } = place;
        if value.is_null() || schema.is_null() {
            return;
        }
        place.is_unchanged = place.is_unchanged || old == Some(value);
        for rule in schema::list(&schema[RULES]) {
            self.rule(rule, place);
        }
        for (name, value) in schema::entries(value) {
            if let Some(schema) = schema::of_field(schema, name) {
                let old = old.and_then(|old| old.get(name)).filter(|old| !old.is_null());
                self.below(Step::Key(name.clone()), |this| this.value(Place { value, old, schema, ..place }));
            }
        }
        let Some(items) = value.as_list() else { return };
        let old_items = OldItems::new(old, schema);
        for (index, value) in items.iter().enumerate() {
            let item = Place { value, old: old_items.matching(value), schema: &schema["items"], ..place };
            self.below(Step::Index(index), |this| this.value(item));
        }
    }

    fn rule(&mut self, rule: &Value, place: Place<'_>) {
        let source = rule["rule"].as_str().unwrap_or_default().trim();
        let verdict = match self.schemas.expressions.get(source) {
            Ok(_) | Err(_) if is_placeholder_in(source) => Verdict::Unknown("it holds a placeholder".into()),
            Ok(expression) if !self.bind(&expression, rule, place) => return,
            Ok(expression) => self.evaluator.test(&expression),
            Err(error) => Verdict::Unknown(error.to_string()),
        };
        let stated = rule["message"].as_str().map(str::trim).filter(|message| !message.is_empty());
        match verdict {
            Verdict::True | Verdict::PresumablyTrue => {}
            Verdict::False => {
                let message = self.computed_message(rule).or(stated.map(str::to_owned));
                let fields = field_path(rule["fieldPath"].as_str().unwrap_or_default()).unwrap_or_default();
                let is_immutable = source.contains("oldSelf") && place.old.is_some();
                let code = if is_immutable { Code::Immutable } else { Code::InvalidValue };
                self.trail.fault(
                    code,
                    &fields,
                    message.unwrap_or_else(|| format!("failed rule: {}", one_line(source))),
                );
            }
            Verdict::Error(error) => {
                self.trail
                    .invalid(&[], format!("{error} evaluating rule: {}", one_line(stated.unwrap_or(source))));
            }
            Verdict::Unknown(reason) => {
                let message = format!("the rule `{}` is unchecked: {reason}", one_line(source));
                self.trail.fault(Code::UncheckedRule, &[], message);
            }
        }
    }

    /// Sets `self` and `oldSelf`, and says whether the rule has a say in this request.
    fn bind(&mut self, expression: &Expression, rule: &Value, place: Place<'_>) -> bool {
        self.evaluator.clear();
        match place.old {
            _ if !expression.mentions("oldSelf") => {
                if place.is_unchanged && ratchets(self.schemas) {
                    return false;
                }
            }
            old if is_set(rule, "optionalOldSelf") => {
                self.evaluator.bind_optional("oldSelf", old, place.schema)
            }
            Some(old) => self.evaluator.bind("oldSelf", old, place.schema),
            None => return false,
        }
        self.evaluator.bind("self", place.value, place.schema);
        true
    }

    fn computed_message(&mut self, rule: &Value) -> Option<String> {
        let expression = self.schemas.expressions.get(rule["messageExpression"].as_str()?).ok()?;
        self.evaluator.message(&expression)
    }
}

fn one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// The fields of a `fieldPath` such as `.labels['a.b']`.
pub(super) fn field_path(mut text: &str) -> Option<Vec<&str>> {
    let mut fields = Vec::new();
    while !text.is_empty() {
        let (field, rest) = match text.strip_prefix("['") {
            Some(quoted) => quoted.split_once("']")?,
            None => {
                let bare = text.strip_prefix('.')?;
                bare.split_at(bare.find(['.', '[']).unwrap_or(bare.len()))
            }
        };
        fields.push(field);
        text = rest;
    }
    Some(fields)
}
