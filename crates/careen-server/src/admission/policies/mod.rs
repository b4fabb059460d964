//! ValidatingAdmissionPolicies. A policy has a say only through a binding.

mod compile;
mod matching;
mod variables;

use std::cell::OnceCell;

use careen_kube::{Identity, is_placeholder_in};
use careen_yaml::Value;

use self::variables::Variables;
use super::list;
use crate::cel::{Evaluator, Verdict};
use crate::selector::{all, selects};
use crate::{Cluster, Code, Fault, Request, Schemas};
pub(crate) use compile::compile_faults;

const GROUP: &str = "admissionregistration.k8s.io";

pub(super) fn faults(schemas: &Schemas, request: Request<'_>, cluster: &dyn Cluster) -> Vec<Fault> {
    let bindings = cluster.list(GROUP, "ValidatingAdmissionPolicyBinding", "");
    if bindings.is_empty() {
        return Vec::new();
    }
    let identity = Identity::of(request.object);
    // No policy can lock the policies themselves.
    if identity.group == GROUP && identity.kind.contains("AdmissionPolicy") {
        return Vec::new();
    }
    let resource = schemas.resource_of(identity);
    let review = Review { schemas, request, cluster, identity, resource, variables: OnceCell::new() };
    bindings.into_iter().filter_map(|binding| review.fault_under(binding)).collect()
}

/// One request, as policies see it.
struct Review<'a> {
    schemas: &'a Schemas,
    request: Request<'a>,
    cluster: &'a dyn Cluster,
    identity: Identity<'a>,
    /// The kind's plural.
    resource: String,
    /// Made when a policy first matches.
    variables: OnceCell<Variables>,
}

/// What a policy has against a request.
enum Objection {
    Denied {
        message: String,
        is_invalid: bool,
    },
    /// The policy cannot be run, and its `failurePolicy` decides.
    Broken(String),
    Unchecked(String),
}

impl Review<'_> {
    fn fault_under(&self, binding: &Value) -> Option<Fault> {
        let name = binding["spec"]["policyName"].as_str()?;
        let kind = "ValidatingAdmissionPolicy";
        let policy = &self.cluster.get(Identity { group: GROUP, kind, namespace: "", name })?["spec"];
        let matches = all([
            self.matches(&policy["matchConstraints"]),
            self.matches(&binding["spec"]["matchResources"]),
        ]);
        if matches == Some(false) {
            return None;
        }
        let objection = self.objection(policy, &binding["spec"])?;
        let by = format!("{kind} '{name}' with binding '{}'", Identity::of(binding).name);
        let (code, message) = match objection {
            Objection::Unchecked(reason) => (Code::UncheckedRule, format!("{by} is unchecked: {reason}")),
            _ if matches.is_none() => {
                (Code::UncheckedRule, format!("{by} is unchecked: only the cluster knows whether it applies"))
            }
            Objection::Denied { message, is_invalid: false } => {
                (Code::Forbidden, format!("{by} denied request: {message}"))
            }
            Objection::Denied { message, .. } | Objection::Broken(message) => {
                (Code::PolicyDenied, format!("{by} denied request: {message}"))
            }
        };
        Some(Fault::new(code, &[], message))
    }

    /// The first refusal, or else the first doubt.
    fn objection(&self, policy: &Value, binding: &Value) -> Option<Objection> {
        let denies = list(&binding["validationActions"]).contains(&"Deny".into());
        let mut objections = match self.parameters(&policy["paramKind"], &binding["paramRef"]) {
            Ok(parameters) if denies => {
                parameters.iter().flat_map(|params| self.run(policy, params)).collect()
            }
            Ok(_) => Vec::new(),
            Err(Objection::Unchecked(_)) if !denies => Vec::new(),
            // A binding that is broken refuses even if it would only warn.
            Err(objection) => vec![objection],
        };
        if policy["failurePolicy"].as_str() == Some("Ignore") {
            objections.retain(|objection| !matches!(objection, Objection::Broken(_)));
        }
        objections.into_iter().min_by_key(|objection| matches!(objection, Objection::Unchecked(_)))
    }

    /// The values of `params`. The policy runs once for each.
    fn parameters(&self, kind: &Value, reference: &Value) -> Result<Vec<Value>, Objection> {
        let (Some(api_version), Some(kind), false) =
            (kind["apiVersion"].as_str(), kind["kind"].as_str(), reference.is_null())
        else {
            return Ok(vec![Value::Null]);
        };
        let broken = |problem: &str| Objection::Broken(format!("failed to configure binding: {problem}"));
        let stated = reference["namespace"].as_str().filter(|namespace| !namespace.is_empty());
        let namespace = match (self.schemas.is_namespaced(api_version, kind), stated) {
            (Some(false), Some(_)) => {
                return Err(broken(
                    "paramRef.namespace must not be provided for a cluster-scoped `paramKind`",
                ));
            }
            (Some(false), None) => "",
            (Some(true), None) if self.identity.namespace.is_empty() => {
                return Err(broken(
                    "cannot use namespaced paramRef in policy binding that matches cluster-scoped resources",
                ));
            }
            _ => stated.unwrap_or(self.identity.namespace),
        };
        let group = api_version.split_once('/').map_or("", |(group, _)| group);
        let found = match reference["name"].as_str().filter(|name| !name.is_empty()) {
            Some(name) => Vec::from_iter(self.cluster.get(Identity { group, kind, namespace, name })),
            None => {
                let is_selected = |params: &&Value| {
                    selects(&reference["selector"], |key| &params["metadata"]["labels"][key]) == Some(true)
                };
                self.cluster.list(group, kind, namespace).into_iter().filter(is_selected).collect()
            }
        };
        if found.is_empty() && (!self.cluster.is_complete() || careen_kube::holds_placeholder(reference)) {
            return Err(Objection::Unchecked(format!(
                "its parameters are in a {kind} that careen has not seen"
            )));
        }
        if found.is_empty() && reference["parameterNotFoundAction"].as_str() != Some("Allow") {
            return Err(broken("no params found for policy binding with `Deny` parameterNotFoundAction"));
        }
        Ok(found.into_iter().map(|params| self.as_stored(params)).collect())
    }

    fn run(&self, policy: &Value, params: &Value) -> Vec<Objection> {
        let mut evaluator = Evaluator::new(&self.schemas.patterns);
        self.variables.get_or_init(|| Variables::of(self)).bind(&mut evaluator);
        evaluator.bind("params", params, &Value::Null);
        if self.identity.is("", "Secret") || Identity::of(params).is("", "Secret") {
            evaluator.keep_secrets();
        }
        let (mut failure, mut doubt) = (None, None);
        for condition in list(&policy["matchConditions"]) {
            match self.test(condition, &mut evaluator) {
                Verdict::False => return Vec::new(),
                Verdict::True => {}
                Verdict::Error(error) => failure = failure.or(Some(resulted_in(condition, &error))),
                Verdict::PresumablyTrue => {
                    doubt = Some("a match condition reads a value that only the cluster knows".to_owned())
                }
                Verdict::Unknown(reason) => doubt = Some(reason),
            }
        }
        let objections =
            failure.map_or_else(|| self.validate(policy, &mut evaluator), |failure| vec![failure]);
        match doubt {
            Some(reason) if !objections.is_empty() => vec![Objection::Unchecked(reason)],
            _ => objections,
        }
    }

    fn validate(&self, policy: &Value, evaluator: &mut Evaluator<'_>) -> Vec<Objection> {
        for variable in list(&policy["variables"]) {
            if let (Some(name), Ok(expression)) =
                (variable["name"].as_str(), self.schemas.expressions.get(source_of(variable)))
            {
                evaluator.bind_result(&format!("variables.{name}"), &expression);
            }
        }
        let objection = |validation: &Value| match self.test(validation, evaluator) {
            Verdict::True | Verdict::PresumablyTrue => None,
            Verdict::Unknown(reason) => Some(Objection::Unchecked(reason)),
            Verdict::Error(error) => Some(resulted_in(validation, &error)),
            Verdict::False => Some(Objection::Denied {
                message: self.message(validation, evaluator),
                is_invalid: matches!(validation["reason"].as_str(), None | Some("Invalid")),
            }),
        };
        list(&policy["validations"]).iter().filter_map(objection).collect()
    }

    fn test(&self, holder: &Value, evaluator: &mut Evaluator<'_>) -> Verdict {
        let source = source_of(holder);
        if is_placeholder_in(source) {
            return Verdict::Unknown("an expression holds a placeholder".into());
        }
        match self.schemas.expressions.get(source) {
            Ok(expression) => evaluator.test(&expression),
            Err(error) => Verdict::Unknown(error.to_string()),
        }
    }

    fn message(&self, validation: &Value, evaluator: &mut Evaluator<'_>) -> String {
        let source = validation["messageExpression"].as_str();
        let computed =
            source.and_then(|source| evaluator.message(&*self.schemas.expressions.get(source.trim()).ok()?));
        let stated = || {
            validation["message"].as_str().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned)
        };
        computed.or_else(stated).unwrap_or_else(|| format!("failed expression: {}", source_of(validation)))
    }
}

fn source_of(holder: &Value) -> &str {
    holder["expression"].as_str().unwrap_or_default().trim()
}

fn resulted_in(holder: &Value, error: &str) -> Objection {
    Objection::Broken(format!("expression '{}' resulted in error: {error}", source_of(holder)))
}
