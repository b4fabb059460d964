//! The CEL expressions of Kustomizations and HelmReleases: `healthCheckExprs` and `readyExpr`.

use careen_kube::{is_placeholder_in, placeholder};
use careen_server::cel::{CompileError, Expression, Verdict};
use careen_server::{Apply, Request, Schemas};
use careen_yaml::Value;

use crate::FluxVersion;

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
/// It only parses them, as their variables are the fields of whatever they are run on.
pub(crate) fn check_health_exprs(spec: &Value) -> Result<(), String> {
    for (position, check) in spec["healthCheckExprs"].as_list().unwrap_or_default().iter().enumerate() {
        for field in ["current", "inProgress", "failed"] {
            let source = check[field].as_str().unwrap_or_default();
            compile(source, |_| Ok(())).map_err(|reason| {
                format!("healthCheckExprs[{position}].{field} does not compile: {reason:.200}")
            })?;
        }
    }
    Ok(())
}

/// Why the controller cannot compile a `readyExpr`, which fails the producer.
pub(crate) fn check_ready_expr(source: &str) -> Result<(), String> {
    compile(source, |expression| expression.check_condition(&["self", "dep"]))
        .map_err(|reason| format!("readyExpr does not compile: {reason:.200}"))
}

/// Parses and checks an expression. It fails only where it is certain that the controller does.
fn compile(source: &str, check: impl Fn(&Expression) -> Result<(), CompileError>) -> Result<(), String> {
    if source.is_empty() || is_placeholder_in(source) {
        return Ok(());
    }
    match Expression::parse(source).and_then(|expression| check(&expression)) {
        Err(CompileError::Invalid(reason)) => Err(reason),
        Ok(()) | Err(CompileError::Unsupported(_)) => Ok(()),
    }
}

/// Runs a `readyExpr` of the producer `own`. The dependency's `status` holds what is known of it, and may
/// have any other field in the cluster.
pub(crate) fn ready_expr(source: &str, own: &Value, dependency: &Value) -> Readiness {
    if is_placeholder_in(source) {
        return Readiness::Unknown;
    }
    let Ok(expression) = Expression::parse(source) else { return Readiness::Unknown };
    let reason = match expression.test(&[("self", &as_in_cluster(own)), ("dep", &as_in_cluster(dependency))])
    {
        Verdict::True => return Readiness::Ready,
        Verdict::PresumablyTrue | Verdict::Unknown(_) => return Readiness::Unknown,
        Verdict::False => format!("readyExpr `{source}` is false"),
        Verdict::Error(error) => format!("readyExpr `{source}` ends in an error: {error}"),
    };
    // A dependency that is ready has more conditions than that one, and the expression may wait for any.
    let conditions = dependency["status"]["conditions"].as_list().unwrap_or_default();
    if source.contains("conditions")
        && conditions.iter().all(|known| known["status"].as_str() == Some("True"))
    {
        return Readiness::Unknown;
    }
    Readiness::NotReady(reason)
}

/// `object` with its defaults, and with placeholders for what else the server and the controller add to it.
fn as_in_cluster(object: &Value) -> Value {
    let unknown = || Value::from(placeholder("LIVE"));
    let generation = object["status"].get("observedGeneration").cloned().unwrap_or_else(unknown);
    let mut status = object["status"].clone();
    status.make_map().insert(placeholder("LIVE"), Value::Null);
    let mut schemas = Schemas::new(careen_server::newest_release());
    FluxVersion::NEWEST.define_kinds(&mut schemas);
    let mut object = schemas.stored(Request { object, previous: None, apply: Apply::ServerSide });
    let metadata = object.make_map().slot("metadata").make_map();
    for field in ["creationTimestamp", "finalizers", "resourceVersion", "uid"] {
        metadata.insert(field, unknown());
    }
    metadata.insert("generation", generation);
    object.make_map().insert("status", status);
    object
}

#[cfg(test)]
mod tests {
    use careen_yaml::{Dialect, read};

    use super::*;

    #[test]
    fn a_ready_expression_must_be_a_condition_on_its_two_variables() {
        for good in
            ["dep.spec.prune == true", "has(dep.status)", "dep.status.conditions.all(c, c.status == 'True')"]
        {
            assert_eq!(check_ready_expr(good), Ok(()));
        }
        for bad in ["dep.spec.prune", "status.ready == true", "dep.a and true", "isURL(dep.spec.path)"] {
            assert!(check_ready_expr(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn health_expressions_need_only_parse() {
        let check = |source: &str| {
            check_health_exprs(
                &read(&format!("healthCheckExprs: [{{failed: '{source}'}}]"), Dialect::Kubernetes).unwrap(),
            )
        };
        assert_eq!(check("status.absent"), Ok(()));
        assert!(check("has(status.error").unwrap_err().starts_with("healthCheckExprs[0].failed"));
    }

    #[test]
    fn only_what_is_known_decides_readiness() {
        let own = read(
            "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, spec: {path: a}}",
            Dialect::Kubernetes,
        )
        .unwrap();
        let status = "{observedGeneration: 1, conditions: [{type: Ready, status: 'True'}]}";
        let dependency =
            read(&format!("{{spec: {{path: b}}, status: {status}}}"), Dialect::Kubernetes).unwrap();
        let cases = [
            ("dep.spec.path != self.spec.path", Some(true)),
            ("dep.metadata.generation == dep.status.observedGeneration", Some(true)),
            ("dep.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')", Some(true)),
            ("self.spec.force == false", Some(true)),
            ("dep.spec.path == self.spec.path", Some(false)),
            ("dep.metadata.labels.version == '2'", Some(false)),
            ("dep.status.lastAppliedRevision != '' && false", Some(false)),
            ("dep.status.lastAppliedRevision != ''", None),
            ("!has(dep.status.history)", None),
            ("dep.status.conditions.exists(c, c.type == 'Healthy')", None),
        ];
        for (source, expected) in cases {
            let found = match ready_expr(source, &own, &dependency) {
                Readiness::Ready => Some(true),
                Readiness::NotReady(_) => Some(false),
                Readiness::Unknown => None,
            };
            assert_eq!(found, expected, "{source}");
        }
    }
}
