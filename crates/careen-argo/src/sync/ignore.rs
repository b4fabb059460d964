//! `ignoreDifferences`: fields that the diff does not compare.

use careen_cluster::Resource;
use careen_cluster::apply::{FieldStep, Item};
use careen_yaml::Value;

use crate::application::ApplicationJob;
use crate::patterns;
use crate::spec::{items_of, text_at, texts_of};

/// `wanted`, with the values of `live` in the fields that `application` or argocd-cm ignores.
pub(super) fn keeping_ignored_fields(
    application: &Resource,
    job: &ApplicationJob,
    live: &Item,
    wanted: &Item,
) -> Item {
    let mut kept = wanted.unchecked_copy();
    for rule in rules_for(application, job, wanted) {
        let pointers = texts_of(&rule["jsonPointers"]).map(FieldStep::of_pointer);
        for steps in pointers.chain(texts_of(&rule["jqPathExpressions"]).filter_map(steps_of_expression)) {
            kept.copy_field_from(live, &steps);
        }
    }
    kept
}

/// Whether a rule for `item` has a jq expression that careen cannot follow.
pub(super) fn has_unread_expression(application: &Resource, job: &ApplicationJob, item: &Item) -> bool {
    let rules = rules_for(application, job, item);
    let mut expressions = rules.into_iter().flat_map(|rule| texts_of(&rule["jqPathExpressions"]));
    expressions.any(|expression| steps_of_expression(expression).is_none())
}

fn rules_for<'a>(application: &'a Resource, job: &'a ApplicationJob, item: &Item) -> Vec<&'a Value> {
    let id = &item.address.id;
    let is_for_it = |rule: &&Value| {
        let is_open_or =
            |field: &str, own: &str| text_at(rule, field).is_empty() || text_at(rule, field) == own;
        patterns::matches(text_at(rule, "group"), &id.group)
            && patterns::matches(text_at(rule, "kind"), &id.kind)
            && is_open_or("name", &id.name)
            && is_open_or("namespace", &id.namespace)
    };
    let own_rules = items_of(&application.value["spec"]["ignoreDifferences"]).iter().filter(is_for_it);
    let kind = if id.group.is_empty() { id.kind.to_string() } else { format!("{}_{}", id.group, id.kind) };
    let general_rules =
        [kind.as_str(), "all"].into_iter().filter_map(|name| job.settings.ignored_differences.get(name));
    own_rules.chain(general_rules).collect()
}

/// The steps of a jq path: fields, `[]`, `[0]`, `["a.b"]` and `select(.name == "a")`. `None` for any other
/// expression, whose fields are then taken to be compared.
fn steps_of_expression(expression: &str) -> Option<Vec<FieldStep>> {
    let mut steps = Vec::new();
    let mut rest = expression;
    loop {
        rest = rest.trim_start_matches(['.', '?', '|', ' ', '\n']);
        if rest.is_empty() {
            return if steps.is_empty() { None } else { Some(steps) };
        }
        if let Some(after) = rest.strip_prefix("select(") {
            let (condition, after) = after.split_once(')')?;
            let (field, value) = condition.split_once("==")?;
            let field =
                field.trim().strip_prefix('.').filter(|field| field.chars().all(char::is_alphanumeric))?;
            let value = quoted(value.trim()).filter(|(_, after)| after.is_empty())?.0;
            let FieldStep::EveryItem = steps.pop()? else { return None };
            steps.push(FieldStep::ItemsWith { field: field.to_owned(), value: value.to_owned() });
            rest = after;
        } else if let Some((name, after)) = quoted(rest.trim_start_matches('[')) {
            steps.push(FieldStep::Name(name.to_owned()));
            rest = after.trim_start_matches(']');
        } else if let Some(after) = rest.strip_prefix('[') {
            let (position, after) = after.split_once(']')?;
            steps.push(if position.is_empty() {
                FieldStep::EveryItem
            } else {
                FieldStep::Name(position.parse::<usize>().ok()?.to_string())
            });
            rest = after;
        } else {
            let length = rest
                .find(|character: char| !character.is_alphanumeric() && character != '_')
                .unwrap_or(rest.len());
            if length == 0 {
                return None;
            }
            steps.push(FieldStep::Name(rest[..length].to_owned()));
            rest = &rest[length..];
        }
    }
}

/// The text between the quotes that `text` starts with, and what follows them.
fn quoted(text: &str) -> Option<(&str, &str)> {
    text.strip_prefix('"')?.split_once('"')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_jq_paths_are_read() {
        let name = |name: &str| FieldStep::Name(name.to_owned());
        let named_web = FieldStep::ItemsWith { field: "name".to_owned(), value: "web".to_owned() };
        let cases = [
            (
                ".webhooks[]?.clientConfig",
                Some(vec![name("webhooks"), FieldStep::EveryItem, name("clientConfig")]),
            ),
            (r#".data["tls.crt"]"#, Some(vec![name("data"), name("tls.crt")])),
            (
                r#".containers[] | select(.name == "web") | .image"#,
                Some(vec![name("containers"), named_web, name("image")]),
            ),
            (r#".a[] | select(.b | startswith("c"))"#, None),
            (".a, .b", None),
        ];
        for (expression, expected) in cases {
            assert_eq!(steps_of_expression(expression), expected, "{expression}");
        }
    }
}
