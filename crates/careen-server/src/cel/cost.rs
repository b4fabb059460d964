//! The server's estimate of what a CRD's rule costs on the largest object that its schema allows.
//!
//! This is a lower bound on that estimate: what careen does not follow counts as nothing. So it finds
//! the usual mistake, a loop or a search over something without `maxItems` or `maxLength`, and refuses
//! no rule that the server takes.

use careen_yaml::Value;

use super::tree::{Loop, LoopKind, Node, Operation};
use super::value::Val;
use super::{schema, with_stack};

/// The bytes of the largest request, which bound whatever the schema does not.
const MAX_REQUEST: u64 = 3 << 20;

/// `occurrences` is how often `schema` can occur in one object, where the schemas around it limit that.
pub(super) fn of_rule(rule: &Node, schema: &Value, occurrences: Option<u64>) -> u64 {
    let mut estimator = Estimator { variables: vec![("self", schema), ("oldSelf", schema)] };
    let occurrences = occurrences.unwrap_or_else(|| MAX_REQUEST / (least_bytes(schema) + 1));
    estimator.estimate(rule).cost.saturating_mul(occurrences)
}

struct Estimator<'a> {
    /// Each with the schema of its values. The innermost come last.
    variables: Vec<(&'a str, &'a Value)>,
}

struct Estimate<'a> {
    cost: u64,
    /// That of the result, or null if it is no part of the object.
    schema: &'a Value,
    /// The most bytes, items or entries of the result.
    size: u64,
}

impl<'a> Estimate<'a> {
    fn of_part(cost: u64, schema: &'a Value) -> Self {
        Self { cost, schema, size: most_elements(schema) }
    }

    fn of_cost(cost: u64) -> Self {
        static NULL: Value = Value::Null;
        Self::of_part(cost, &NULL)
    }
}

impl<'a> Estimator<'a> {
    fn estimate(&mut self, node: &'a Node) -> Estimate<'a> {
        if let (Operation::Loop(head), [range, steps @ ..]) = (&node.operation, &node.operands[..]) {
            return with_stack(|| self.estimate_loop(head, range, steps));
        }
        let operands =
            Vec::from_iter(node.operands.iter().map(|operand| with_stack(|| self.estimate(operand))));
        let spent = operands.iter().fold(0, |sum: u64, operand| sum.saturating_add(operand.cost));
        match (&node.operation, &operands[..]) {
            (Operation::Literal(Val::String(text)), _) => {
                Estimate { size: text.chars().count() as u64, ..Estimate::of_cost(0) }
            }
            (Operation::Name(name), _) => match self.variables.iter().rfind(|(declared, _)| declared == name)
            {
                Some((_, schema)) => Estimate::of_part(1, schema),
                None => Estimate::of_cost(0),
            },
            // The server knows more about the size of `metadata` than its schema says.
            (Operation::Select(field), [target])
                if field != "metadata" && target.schema["type"].as_str() == Some("object") =>
            {
                Estimate::of_part(
                    spent.saturating_add(1),
                    &target.schema["properties"][&schema::unescape(field)],
                )
            }
            (Operation::Conditional, [condition, then, otherwise]) => {
                Estimate::of_cost(condition.cost.saturating_add(then.cost.max(otherwise.cost)))
            }
            (Operation::Operator(symbol), _) => {
                Estimate::of_cost(spent.saturating_add(of_call(symbol, &operands)))
            }
            (Operation::Call { name, is_method: true }, _) => {
                Estimate::of_cost(spent.saturating_add(of_call(name, &operands)))
            }
            _ => Estimate::of_cost(spent),
        }
    }

    fn estimate_loop(&mut self, head: &'a Loop, range: &'a Node, steps: &'a [Node]) -> Estimate<'a> {
        let range = self.estimate(range);
        let outer = self.variables.len();
        // Only the items of a list are followed, under one variable.
        let unknown = Estimate::of_cost(0).schema;
        self.variables
            .push((&head.first, if head.second.is_none() { &range.schema["items"] } else { unknown }));
        self.variables.extend(head.second.as_deref().map(|name| (name, unknown)));
        // What the macro itself does in each round, such as appending to a list.
        let upkeep: u64 = match head.kind {
            LoopKind::All => 3,
            LoopKind::Exists => 4,
            LoopKind::ExistsOne => 2,
            LoopKind::Filter | LoopKind::Map => 12,
            _ => 0,
        };
        let round = steps.iter().fold(upkeep, |sum, step| sum.saturating_add(self.estimate(step).cost));
        self.variables.truncate(outer);
        Estimate::of_cost(range.cost.saturating_add(range.size.saturating_mul(round)))
    }
}

/// The cost of an operator or method, without that of its operands.
fn of_call(name: &str, operands: &[Estimate<'_>]) -> u64 {
    let scan = |size: u64| size.div_ceil(10);
    match (name, operands) {
        ("matches", [text, pattern]) => scan(text.size).saturating_mul(pattern.size.div_ceil(4)),
        ("contains", [text, part]) => scan(text.size).saturating_mul(scan(part.size)),
        ("startsWith" | "endsWith", [_, part]) => scan(part.size),
        ("lowerAscii" | "upperAscii" | "trim" | "substring" | "split" | "replace", [text, ..]) => {
            scan(text.size)
        }
        ("==" | "!=" | "<" | "<=" | ">" | ">=", [left, right]) => scan(left.size.min(right.size)),
        ("in", [_, list]) if list.schema["type"].as_str() == Some("array") => list.size,
        ("size" | "!", _) => 1,
        _ => 0,
    }
}

fn most_elements(schema: &Value) -> u64 {
    let limit = |keyword| schema[keyword].as_i64().map(|limit| limit.max(0).unsigned_abs());
    let fitting = |each: u64| (MAX_REQUEST - 2) / each;
    match schema["type"].as_str().unwrap_or_default() {
        "array" => limit("maxItems").unwrap_or_else(|| fitting(least_bytes(&schema["items"]) + 1)),
        "object" if !schema::is_object(schema) => limit("maxProperties")
            .unwrap_or_else(|| fitting(least_bytes(&schema["additionalProperties"]) + 6)),
        "string" if !schema["enum"].is_null() || !schema["format"].is_null() => 1,
        // A character may have four bytes.
        "string" => limit("maxLength").map_or(fitting(1), |length| length.saturating_mul(4)),
        "boolean" | "integer" | "number" => 1,
        _ => 0,
    }
}

/// The length of the shortest JSON that fits `schema`.
fn least_bytes(schema: &Value) -> u64 {
    match (schema["type"].as_str().unwrap_or_default(), schema["format"].as_str().unwrap_or_default()) {
        ("object", _) => {
            let required = schema["required"].as_list().unwrap_or_default();
            let fields = schema["properties"].as_map().into_iter().flatten();
            let given = fields.filter(|(name, field)| {
                field["default"].is_null() && required.iter().any(|it| it.as_str() == Some(name))
            });
            2 + given.map(|(name, field)| name.len() as u64 + 4 + least_bytes(field)).sum::<u64>()
        }
        ("string", "date-time") => 21,
        ("string", "date") => 12,
        ("string", "duration") => 3,
        ("string" | "array", _) => 2,
        ("boolean", _) => 4,
        _ => 1,
    }
}
