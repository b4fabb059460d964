//! The server takes a webhook only if its `matchConditions` compile.

use careen_values::{Path, Step};
use careen_yaml::Value;

use crate::cel::Type;
use crate::{Code, Fault, Schemas};

/// Those of a webhook configuration.
pub(crate) fn condition_faults(schemas: &Schemas, configuration: &Value) -> Vec<Fault> {
    let variables = [
        ("object", Type::Dyn),
        ("oldObject", Type::Dyn),
        ("request", Type::Unsure),
        ("authorizer", Type::Unsure),
        ("namespaceObject", Type::Unsure),
    ];
    let mut faults = Vec::new();
    for (webhook_position, webhook) in
        configuration["webhooks"].as_list().unwrap_or_default().iter().enumerate()
    {
        for (position, condition) in
            webhook["matchConditions"].as_list().unwrap_or_default().iter().enumerate()
        {
            if let Some(message) =
                schemas.compile_complaint(&condition["expression"], &variables, &Type::Bool)
            {
                let webhook_path = Path::dotted("webhooks").join(&[Step::Index(webhook_position)]);
                let path =
                    webhook_path.child("matchConditions").join(&[Step::Index(position)]).child("expression");
                faults.push(Fault { code: Code::InvalidValue, path, message });
            }
        }
    }
    faults
}
