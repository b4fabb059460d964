//! What one rule of a role allows.

use std::fmt;

use careen_kube::is_placeholder_in;
use careen_yaml::Value;

/// The most pairs of an action and a rule that one role is checked with. The largest real roles need far fewer.
const MAX_COMPARISONS: usize = 20_000_000;

#[derive(Clone, Copy)]
pub(super) enum Action<'a> {
    /// `name` is empty where all objects of the resource are meant.
    OnResource {
        verb: &'a str,
        group: &'a str,
        resource: &'a str,
        name: &'a str,
    },
    OnUrl {
        verb: &'a str,
        url: &'a str,
    },
}

impl fmt::Display for Action<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OnResource { verb, group, resource, .. } => {
                write!(f, "{verb} \"{resource}\" in API group \"{group}\"")
            }
            Self::OnUrl { verb, url } => write!(f, "{verb} \"{url}\""),
        }
    }
}

fn words<'r>(rule: &'r Value, field: &str) -> impl Iterator<Item = &'r str> + Clone + use<'r> {
    rule[field].as_list().unwrap_or_default().iter().filter_map(Value::as_str)
}

/// A placeholder may stand for the very word that is wanted.
pub(super) fn may_be(word: &str, wanted: &str) -> bool {
    word == wanted || is_placeholder_in(word) || is_placeholder_in(wanted)
}

pub(super) fn allows(rule: &Value, action: Action<'_>) -> bool {
    let has = |field, wanted| words(rule, field).any(|word| word == "*" || may_be(word, wanted));
    match action {
        Action::OnUrl { verb, url } => {
            let covers = |word: &str| {
                word == url || word.strip_suffix('*').is_some_and(|start| url.starts_with(start))
            };
            has("verbs", verb) && words(rule, "nonResourceURLs").any(covers)
        }
        Action::OnResource { verb, group, resource, name } => {
            // `*/scale` is that subresource of everything.
            let has_subresource = || {
                let subresource = resource.split_once('/').map(|(_, subresource)| subresource);
                subresource.is_some()
                    && words(rule, "resources").any(|word| word.strip_prefix("*/") == subresource)
            };
            let mut names = words(rule, "resourceNames").peekable();
            has("apiGroups", group)
                && has("verbs", verb)
                && (has("resources", resource) || has_subresource())
                && (names.peek().is_none() || names.any(|word| !name.is_empty() && may_be(word, name)))
        }
    }
}

/// An action that `granted` allows and `held` does not.
pub(super) fn first_not_held<'r>(granted: &[&'r Value], held: &[&Value]) -> Option<Action<'r>> {
    let actions = granted.iter().flat_map(|rule| actions_of(rule));
    let mut affordable = actions.take(MAX_COMPARISONS / held.len().max(1));
    affordable.find(|action| !held.iter().any(|rule| allows(rule, *action)))
}

/// Each combination of a rule's words.
fn actions_of(rule: &Value) -> impl Iterator<Item = Action<'_>> {
    let names = words(rule, "resourceNames");
    let names = names.clone().chain(names.count().eq(&0).then_some(""));
    words(rule, "verbs").flat_map(move |verb| {
        let names = names.clone();
        let resources = words(rule, "apiGroups")
            .flat_map(move |group| words(rule, "resources").map(move |resource| (group, resource)));
        let on_resources = resources.flat_map(move |(group, resource)| {
            names.clone().map(move |name| Action::OnResource { verb, group, resource, name })
        });
        on_resources.chain(words(rule, "nonResourceURLs").map(move |url| Action::OnUrl { verb, url }))
    })
}
