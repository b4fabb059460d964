//! Which requests a policy or a binding is about.

use careen_kube::{Identity, placeholder};
use careen_yaml::Value;

use super::Review;
use crate::admission::list;
use crate::selector::{all, selects};

impl Review<'_> {
    /// Whether the request meets `matchConstraints` or `matchResources`, if careen can tell.
    pub(super) fn matches(&self, constraints: &Value) -> Option<bool> {
        let is_exact = constraints["matchPolicy"].as_str() == Some("Exact");
        let any_covers = |rules: &[Value]| rules.iter().any(|rule| self.is_covered_by(rule, is_exact));
        let included = list(&constraints["resourceRules"]);
        if !(included.is_empty() || any_covers(included))
            || any_covers(list(&constraints["excludeResourceRules"]))
        {
            return Some(false);
        }
        all([
            self.is_in_namespaces(&constraints["namespaceSelector"]),
            self.is_selected(&constraints["objectSelector"]),
        ])
    }

    pub(super) fn operation(&self) -> &'static str {
        if self.request.previous.is_some() { "UPDATE" } else { "CREATE" }
    }

    pub(super) fn version(&self) -> &str {
        self.request.object["apiVersion"]
            .as_str()
            .and_then(|text| text.rsplit('/').next())
            .unwrap_or_default()
    }

    fn is_covered_by(&self, rule: &Value, is_exact: bool) -> bool {
        let Identity { group, kind, namespace, name } = self.identity;
        let words = |field| list(&rule[field]).iter().filter_map(Value::as_str);
        let has = |field, wanted| words(field).any(|word| word == "*" || word == wanted);
        // Unless a policy asks for exact versions, any other that the kind has will do.
        let has_other_version = || {
            let versions = self
                .schemas
                .custom
                .definition(group, kind)
                .map_or(&[][..], |found| list(&found.spec["versions"]));
            versions.iter().any(|version| {
                version["served"] == true.into()
                    && has("apiVersions", version["name"].as_str().unwrap_or_default())
            })
        };
        let is_in_scope = match rule["scope"].as_str() {
            Some("Cluster") => namespace.is_empty(),
            Some("Namespaced") => !namespace.is_empty(),
            _ => true,
        };
        has("operations", self.operation())
            && has("apiGroups", group)
            && words("resources")
                .map(|word| word.trim_end_matches("/*"))
                .any(|word| word == "*" || word == self.resource)
            && (has("apiVersions", self.version()) || (!is_exact && has_other_version()))
            && (words("resourceNames").next().is_none() || words("resourceNames").any(|word| word == name))
            && is_in_scope
    }

    fn is_in_namespaces(&self, selector: &Value) -> Option<bool> {
        let (name, namespace) = match self.identity.namespace {
            _ if self.identity.is("", "Namespace") => (self.identity.name, Some(self.request.object)),
            "" => return Some(true),
            name => (name, self.cluster.get(Identity::namespace(name))),
        };
        let name = Value::from(name);
        // A namespace that was made by hand may have any labels.
        let absent = if self.cluster.is_complete() { Value::Null } else { placeholder("LABEL").into() };
        selects(selector, |key| match namespace {
            _ if key == "kubernetes.io/metadata.name" => &name,
            Some(namespace) => &namespace["metadata"]["labels"][key],
            None => &absent,
        })
    }

    /// An update counts if the object is selected before it or after it.
    fn is_selected(&self, selector: &Value) -> Option<bool> {
        let versions = [Some(self.request.object), self.request.previous].into_iter().flatten();
        let misses = versions.map(|object| {
            selects(selector, |key| &object["metadata"]["labels"][key]).map(|is_picked| !is_picked)
        });
        all(misses).map(|all_miss| !all_miss)
    }
}
