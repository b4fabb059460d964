//! The CEL expressions of Kustomizations and HelmReleases: `healthCheckExprs` and `readyExpr`.
#![allow(dead_code)]

use careen_yaml::Value;

/// What a `readyExpr` says of a dependency.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Readiness {
    Ready,
    /// The expression is false or ends in an error, as the text says.
    NotReady(String),
    /// The answer depends on what only the cluster knows.
    Unknown,
}

/// Why the controller cannot compile `spec.healthCheckExprs`, which fails the producer even if none is used.
pub(crate) fn check_health_exprs(spec: &Value) -> Result<(), String> {
    for (position, check) in spec["healthCheckExprs"].as_list().unwrap_or_default().iter().enumerate() {
        for field in ["current", "inProgress", "failed"] {
            if let Some(expression) = check[field].as_str().filter(|text| !text.is_empty()) {
                parse(expression).map_err(|reason| {
                    format!("healthCheckExprs[{position}].{field} does not compile: {reason:.200}")
                })?;
            }
        }
    }
    Ok(())
}

/// Why the controller cannot compile a `readyExpr`, which fails the producer.
pub(crate) fn check_ready_expr(expression: &str) -> Result<(), String> {
    parse(expression).map_err(|reason| format!("readyExpr does not compile: {reason:.200}"))
}

/// Runs a `readyExpr` of the producer `own`.
pub(crate) fn ready_expr(_expression: &str, _own: &Value, _dependency: &Value) -> Readiness {
    Readiness::Unknown
}

#[cfg(feature = "cel")]
fn parse(expression: &str) -> Result<(), String> {
    // cel-go's own limit.
    const MAX_CHARS: usize = 100_000;
    if expression.chars().count() > MAX_CHARS {
        return Err("expression code point size exceeds limit".into());
    }
    let parsed = cel::parser::Parser::new().enable_optional_syntax(true).parse(expression);
    // The crate's own way to print an error panics on a long line.
    parsed.map(drop).map_err(|faults| faults.errors.first().map_or("", |fault| &fault.msg).to_owned())
}

#[cfg(not(feature = "cel"))]
fn parse(_: &str) -> Result<(), String> {
    Ok(())
}
