//! The server takes a policy only if its expressions compile.

use careen_values::{Path, Step};
use careen_yaml::Value;

use crate::admission::list;
use crate::cel::Type;
use crate::{Code, Fault, Schemas};

pub(crate) fn compile_faults(schemas: &Schemas, policy: &Value) -> Vec<Fault> {
    let spec = &policy["spec"];
    let mut variables = vec![("object", Type::Dyn), ("oldObject", Type::Dyn)];
    variables
        .extend(["authorizer", "namespaceObject", "request", "variables"].map(|name| (name, Type::Unsure)));
    if !spec["paramKind"].is_null() {
        variables.push(("params", Type::Dyn));
    }
    let places = [
        ("matchConditions", "expression", Type::Bool),
        ("variables", "expression", Type::Unsure),
        ("validations", "expression", Type::Bool),
        ("validations", "messageExpression", Type::String),
        ("auditAnnotations", "valueExpression", Type::Unsure),
    ];
    let mut faults = Vec::new();
    for (section, field, result) in places {
        for (index, holder) in list(&spec[section]).iter().enumerate() {
            if let Some(message) = schemas.compile_complaint(&holder[field], &variables, &result) {
                let path = Path::dotted("spec").child(section).join(&[Step::Index(index)]).child(field);
                faults.push(Fault { code: Code::InvalidValue, path, message });
            }
        }
    }
    faults
}
