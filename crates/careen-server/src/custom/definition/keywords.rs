//! The keywords that must agree with the schema that they stand in: a default, and CEL rules.

use careen_kube::is_placeholder_in;
use careen_values::Step;
use careen_yaml::Value;

use crate::cel::{CompileError, Libraries, Type};
use crate::custom::decode::Decoding;
use crate::custom::schema::{self, RULES, is_set};
use crate::custom::trail::{Trail, Walker, key};
use crate::custom::{rules, validate};
use crate::{Code, Schemas};

/// The server's budget for one rule.
const MAX_COST: u64 = 10_000_000;

/// Where a schema stands in its CRD.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub is_root: bool,
    /// Whether an update can be matched with the value before it, which it cannot within a list without keys.
    pub has_old_value: bool,
    /// How often it can occur in one object, if the lists and maps around it are bounded.
    pub occurrences: Option<u64>,
}

pub(super) fn check_default(schemas: &Schemas, schema: &Value, trail: &mut Trail) {
    let Some(default) = schema.get("default").filter(|default| !default.is_null()) else { return };

    // The server does not give a default the defaults of its own fields before it judges it.
    let mut faults = Decoding::unknown_fields(default, schema);
    validate::Validation::of_default(schemas).object(default, None, schema, &mut faults);
    if faults.is_empty() {
        faults = rules::faults(schemas, default, Some(default), schema);
        faults.extend(rules::faults(schemas, default, None, schema));
    }
    if let Some(fault) = faults.into_iter().find(|fault| fault.code != Code::UncheckedRule) {
        let place = if fault.path.is_root() { String::new() } else { format!("{} ", fault.path) };
        trail.invalid(&["default"], format!("does not fit its schema: {place}{}", fault.message));
    }
}

pub(super) fn check_rules(schemas: &Schemas, schema: &Value, position: Position, trail: &mut Trail) {
    for (index, rule) in schema::list(&schema[RULES]).iter().enumerate() {
        trail.below(key(RULES), |trail| {
            trail.below(Step::Index(index), |trail| check_rule(schemas, rule, schema, position, trail));
        });
    }
}

fn check_rule(schemas: &Schemas, rule: &Value, schema: &Value, position: Position, trail: &mut Trail) {
    super::require(rule, &["rule"], trail);
    let own = Type::of_schema(schema, position.is_root);
    let old = if is_set(rule, "optionalOldSelf") { Type::Optional(own.clone().into()) } else { own.clone() };
    let variables = [("self", own), ("oldSelf", old)];
    for (field, result) in [("rule", Type::Bool), ("messageExpression", Type::String)] {
        if let Some(complaint) = schemas.compile_complaint(&rule[field], &variables, &result) {
            trail.invalid(&[field], complaint);
        }
    }
    if let Some(Ok(expression)) = rule["rule"].as_str().map(|source| schemas.expressions.get(source.trim())) {
        if expression.estimated_cost(schema, position.occurrences) > MAX_COST {
            let advice = "add maxItems, maxProperties and maxLength to what it reads";
            trail.invalid(&["rule"], format!("estimated rule cost exceeds budget; {advice}"));
        }
        let is_transition = expression.mentions("oldSelf");
        if is_transition && !position.has_old_value {
            trail.invalid(&["rule"], "oldSelf cannot be used on the uncorrelatable portion of the schema");
        } else if !is_transition && !rule["optionalOldSelf"].is_null() {
            trail.invalid(&["optionalOldSelf"], "may not be set if oldSelf is not used in rule");
        }
    }
    if rule["message"].as_str().is_some_and(|message| message.trim().contains(['\n', '\r'])) {
        trail.invalid(&["message"], "must not contain line breaks");
    }
    let reasons = ["FieldValueDuplicate", "FieldValueForbidden", "FieldValueInvalid", "FieldValueRequired"];
    super::check_choice(rule, "reason", &reasons, trail);
    if let Some(path) = rule["fieldPath"].as_str().filter(|path| !path.contains('\\')) {
        let target =
            rules::field_path(path).and_then(|fields| fields.into_iter().try_fold(schema, schema::of_field));
        if target.is_none() {
            trail.invalid(&["fieldPath"], "must be a valid path");
        }
    }
}

impl Schemas {
    /// Why the server cannot compile the expression in `source`, if it is certain that it cannot.
    pub(crate) fn compile_complaint(
        &self,
        source: &Value,
        variables: &[(&str, Type)],
        result: &Type,
    ) -> Option<String> {
        let source =
            source.as_str().map(str::trim).filter(|text| !text.is_empty() && !is_placeholder_in(text))?;
        let libraries = Libraries::Kubernetes(self.release);
        match self.expressions.get(source).and_then(|parsed| parsed.check(variables, result, libraries)) {
            Err(CompileError::Invalid(reason)) => Some(format!("compilation failed: {reason}")),
            Ok(()) | Err(CompileError::Unsupported(_)) => None,
        }
    }
}
