//! Makes the fields that name a resource follow it to its final name.

use careen_yaml::{Content, Node, Text};
use foldhash::{HashMap, HashSet};

use crate::context::Context;
use crate::error::Result;
use crate::resource::{History, Id, NO_NAMESPACE, Resource, Resources};
use crate::specs::{Gvk, Leaf, References};
use crate::tree::{self, Mismatch, spelling, text_of};

pub(crate) fn apply(rows: &[References], resources: &mut Resources, context: &mut Context) -> Result<()> {
    let directory = Directory::new(resources);
    resources.update_all(context, |resource, _| {
        check_subjects(resource)?;
        let original = resource.original_id().gvk.clone();
        let mut namespaces = None;
        for row in rows {
            for spec in row.fields.iter().filter(|spec| spec.gvk.selects(&original)) {
                let role = resource
                    .node
                    .get("roleRef")
                    .filter(|_| spec.path.ends_with("roleRef/name"))
                    .and_then(role_type);
                let namespaces = namespaces.get_or_insert_with(|| visible_namespaces(resource));
                let Resource { node, id, history, .. } = resource;
                let referrer =
                    Referrer { directory: &directory, id, history, namespaces, target: &row.target, role };
                let visited = spec.visit(node, Leaf::Existing, &mut |field| referrer.update(field));
                visited.map_err(|mismatch| resource.traced(resource.mismatch(&spec.path, mismatch)))?;
            }
        }
        Ok(())
    })
}

/// A RoleBinding can refer into the namespace of each ServiceAccount that it names, so that must be a text.
fn check_subjects(resource: &Resource) -> Result<()> {
    if resource.id.gvk.kind != "RoleBinding" || resource.id.cluster_scoped {
        return Ok(());
    }
    for subject in resource.node.get("subjects").and_then(Node::items).unwrap_or_default() {
        if text_of(subject, "kind") == "ServiceAccount"
            && subject
                .get("namespace")
                .is_some_and(|namespace| namespace.is_null() || !tree::is_string(namespace))
        {
            let mismatch = Mismatch::Other("namespace is blank, or is not a string");
            return Err(resource.traced(resource.mismatch("subjects/namespace", mismatch)));
        }
    }
    Ok(())
}

/// A resource with previous ids. No other is ever the target of a reference.
struct Renamed {
    id: Id,
    history: History,
}

#[derive(Default)]
struct Directory {
    renamed: Vec<Renamed>,
    /// By a previous name, then by the namespace as it is now written. `None` holds all namespaces.
    by_name: HashMap<Text, HashMap<Option<Text>, Vec<usize>>>,
    /// Each original namespace, with those that its resources are now in.
    moves: HashMap<Text, HashSet<Text>>,
}

fn written_namespace(id: &Id) -> Text {
    if id.cluster_scoped { Text::new_static(NO_NAMESPACE) } else { id.namespace.clone() }
}

impl Directory {
    fn new(resources: &Resources) -> Self {
        let mut directory = Self::default();
        for (_, resource) in resources.iter() {
            let namespace = written_namespace(&resource.id);
            let original = resource.original_id().effective_namespace().into();
            directory.moves.entry(original).or_default().insert(namespace.clone());
            let index = directory.renamed.len();
            for previous in &resource.history.ids {
                let by_namespace = directory.by_name.entry(previous.name.clone()).or_default();
                for key in [None, Some(namespace.clone())] {
                    let indexes = by_namespace.entry(key).or_default();
                    indexes.extend((indexes.last() != Some(&index)).then_some(index));
                }
            }
            if !resource.history.ids.is_empty() {
                directory
                    .renamed
                    .push(Renamed { id: resource.id.clone(), history: resource.history.clone() });
            }
        }
        directory
    }
}

/// The namespaces, as written, that a resource can refer into. `None` stands for all of them.
fn visible_namespaces(resource: &Resource) -> Vec<Option<Text>> {
    if resource.id.cluster_scoped {
        return vec![None];
    }
    let own = resource.id.namespace_or_default();
    let mut namespaces = vec![NO_NAMESPACE, own];
    namespaces.extend((own == "default").then_some(""));
    let subjects = resource.node.get("subjects").filter(|_| resource.id.gvk.kind == "RoleBinding");
    for subject in subjects.and_then(Node::items).unwrap_or_default() {
        if text_of(subject, "kind") == "ServiceAccount" {
            namespaces.extend(subject.get("namespace").and_then(Node::text));
        }
    }
    namespaces.sort_unstable();
    namespaces.dedup();
    namespaces.into_iter().map(|namespace| Some(namespace.into())).collect()
}

fn role_type(role_ref: &Node) -> Option<Gvk> {
    let part = |key| role_ref.get(key).map(|node| spelling(node).clone());
    Some(Gvk { group: part("apiGroup")?, version: Text::default(), kind: part("kind")? })
}

/// One resource, looking for targets of one type.
struct Referrer<'a> {
    directory: &'a Directory,
    id: &'a Id,
    history: &'a History,
    namespaces: &'a [Option<Text>],
    target: &'a Gvk,
    /// What a `roleRef` says of its own target.
    role: Option<Gvk>,
}

impl Referrer<'_> {
    fn update(&self, field: &mut Node) -> Result<(), Mismatch> {
        match field.items_mut() {
            Some(items) => items.make_mut().iter_mut().try_for_each(|item| self.update_one(item)),
            None => self.update_one(field),
        }
    }

    fn update_one(&self, field: &mut Node) -> Result<(), Mismatch> {
        match &field.content {
            Content::List(_) => Err(Mismatch::expected("a name or a map", field)),
            Content::Scalar(_) if field.is_null() => Ok(()),
            Content::Scalar(name) => {
                let found = self.choose(name, self.candidates(name), |a, b| a.name == b.name)?;
                if let Some(target) = found.filter(|target| target.name != *name) {
                    tree::overwrite(field, Node::plain(target.name.clone()));
                }
                Ok(())
            }
            Content::Map(_) => {
                let name = spelling(field.get("name").ok_or(Mismatch::Other("the reference has no `name`"))?);
                let mut candidates = self.candidates(name);
                if let Some(namespace) = field.get("namespace") {
                    self.keep_in_namespace(&mut candidates, spelling(namespace));
                }
                let found =
                    self.choose(name, candidates, |a, b| a.name == b.name && a.namespace == b.namespace)?;
                let Some(target) =
                    found.filter(|target| target.name != *name || !target.namespace.is_empty())
                else {
                    return Ok(());
                };
                let parts = [("name", &target.name), ("namespace", &target.namespace)];
                let mut given = parts.into_iter().filter(|(_, text)| !text.is_empty());
                given.try_for_each(|(key, text)| tree::set(field, key, tree::name(text)))
            }
        }
    }

    /// The resources in sight that once had this name and the target's type.
    fn candidates(&self, name: &str) -> Vec<&Renamed> {
        let Some(by_namespace) = self.directory.by_name.get(name) else { return Vec::new() };
        let indexes = self.namespaces.iter().filter_map(|namespace| by_namespace.get(namespace)).flatten();
        let had_type =
            |found: &Renamed, wanted: &Gvk| found.history.ids.iter().any(|id| wanted.selects(&id.gvk));
        let is_reachable = |found: &Id| {
            self.id.cluster_scoped
                || found.cluster_scoped
                || found.gvk.kind == "ServiceAccount"
                || found.effective_namespace() == self.id.effective_namespace()
        };
        indexes
            .map(|&index| &self.directory.renamed[index])
            .filter(|found| {
                had_type(found, self.target) && self.role.iter().all(|role| had_type(found, role))
            })
            .filter(|found| is_reachable(&found.id))
            .collect()
    }

    /// A namespace means those resources that started in it, or if there are none, those now in it.
    fn keep_in_namespace(&self, candidates: &mut Vec<&Renamed>, namespace: &str) {
        let is_original = self.directory.moves.get(namespace).is_some_and(|now| {
            self.namespaces.iter().any(|visible| visible.as_ref().is_none_or(|visible| now.contains(visible)))
        });
        candidates.retain(|found| {
            let id = found.history.ids.first().filter(|_| is_original).unwrap_or(&found.id);
            id.effective_namespace() == namespace
        });
    }

    /// Of several, prefers those that were given the same prefixes and suffixes as the referrer.
    fn choose<'r>(
        &self,
        name: &str,
        mut candidates: Vec<&'r Renamed>,
        agree: fn(&Id, &Id) -> bool,
    ) -> Result<Option<&'r Id>, Mismatch> {
        for empty_matches in [true, false] {
            if candidates.len() > 1 {
                candidates.retain(|found| {
                    end_alike(&found.history.prefixes, &self.history.prefixes, empty_matches)
                        && end_alike(&found.history.suffixes, &self.history.suffixes, empty_matches)
                });
            }
        }
        let Some(first) = candidates.first() else { return Ok(None) };
        match candidates.iter().find(|other| !agree(&first.id, &other.id)) {
            None => Ok(Some(&first.id)),
            Some(other) => Err(Mismatch::Explained(format!(
                "found multiple possible referrals: `{name}` could mean {} or {}",
                first.id, other.id
            ))),
        }
    }
}

fn end_alike(a: &[Text], b: &[Text], empty_matches: bool) -> bool {
    if a.is_empty() || b.is_empty() {
        empty_matches || a.len() == b.len()
    } else {
        a.ends_with(b) || b.ends_with(a)
    }
}
