//! Label selectors.

use careen_kube::holds_placeholder;
use careen_yaml::Value;

/// Whether `selector` picks the object whose labels `label` gives, or `None` where a placeholder hides the answer.
/// An absent or empty selector picks everything.
pub fn selects<'l>(selector: &Value, label: impl Fn(&str) -> &'l Value) -> Option<bool> {
    let exact = selector["matchLabels"].as_map().into_iter().flatten();
    let exact = exact.map(|(key, wanted)| meets(label(key), "In", std::slice::from_ref(wanted)));
    let expressions = selector["matchExpressions"].as_list().unwrap_or_default().iter().map(|expression| {
        let [key, operator] = ["key", "operator"].map(|field| expression[field].as_str().unwrap_or_default());
        meets(label(key), operator, expression["values"].as_list().unwrap_or_default())
    });
    all(exact.chain(expressions))
}

fn meets(given: &Value, operator: &str, values: &[Value]) -> Option<bool> {
    if holds_placeholder(given) || values.iter().any(holds_placeholder) {
        return None;
    }
    match operator {
        "In" => Some(values.contains(given)),
        "NotIn" => Some(!values.contains(given)),
        "Exists" => Some(!given.is_null()),
        "DoesNotExist" => Some(given.is_null()),
        _ => None,
    }
}

/// Whether all of `answers` are yes. One no outweighs any that are unknown.
pub(crate) fn all(answers: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let mut so_far = Some(true);
    for answer in answers {
        match answer {
            Some(true) => {}
            Some(false) => return Some(false),
            None => so_far = None,
        }
    }
    so_far
}
