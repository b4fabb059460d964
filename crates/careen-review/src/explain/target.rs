//! What is asked about, and what to say where it is not there.

use std::collections::BTreeSet;

use careen_cluster::ResourceKind;
use careen_kube::Identity;
use careen_values::{Path, PathError, Step as PathStep};
use careen_yaml::Value;

use super::field::{self, Field};
use super::{Explanation, Mask, Step, Trail};
use crate::{spelling, tree};

/// Each field takes renders of its own.
const MAX_FIELDS: usize = 2000;
/// The most names that a message lists.
const MAX_LISTED: usize = 20;

/// As kubectl shortens them.
const SHORT_KINDS: [(&str, &str); 11] = [
    ("cj", "CronJob"),
    ("cm", "ConfigMap"),
    ("crd", "CustomResourceDefinition"),
    ("deploy", "Deployment"),
    ("ds", "DaemonSet"),
    ("ing", "Ingress"),
    ("ns", "Namespace"),
    ("pvc", "PersistentVolumeClaim"),
    ("sa", "ServiceAccount"),
    ("sts", "StatefulSet"),
    ("svc", "Service"),
];

#[derive(Debug, Clone)]
pub struct Target {
    pub kind: String,
    pub name: String,
    pub namespace: Option<String>,
    pub path: Path,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("`{0}` must have the form KIND/NAME")]
    NotAnObject(String),
    #[error(transparent)]
    Path(#[from] PathError),
    #[error("there is no {wanted}; {}", listing(known_as, known))]
    NoObject { wanted: String, known_as: String, known: BTreeSet<String> },
    #[error("{wanted} could mean any of these; choose a namespace with -n:\n  {}", Vec::from_iter(found.iter().cloned()).join("\n  "))]
    Ambiguous { wanted: String, found: BTreeSet<String> },
    #[error("{object} has no {path}; {}", listing(&format!("`{nearest}` has"), known))]
    NoField { object: String, path: Path, nearest: Path, known: BTreeSet<String> },
    #[error("that is {0} fields, and the limit is {MAX_FIELDS}: give the path of a part")]
    TooLarge(usize),
    #[error(transparent)]
    Chart(#[from] careen_helm::Error),
    #[error(transparent)]
    Overlay(#[from] careen_kustomize::Error),
    #[error(transparent)]
    Output(#[from] careen_cluster::Cause),
}

fn listing(heading: &str, names: &BTreeSet<String>) -> String {
    let listed =
        Vec::from_iter(names.iter().take(MAX_LISTED).map(|name| name.escape_debug().to_string())).join(", ");
    match names.len() {
        0 => format!("{heading} nothing in it"),
        1..=MAX_LISTED => format!("{heading} {listed}"),
        count => format!("{heading} {listed} and {} more", count - MAX_LISTED),
    }
}

pub(super) struct Candidate<'a, H> {
    pub object: &'a Value,
    /// Where it lands if it names no namespace.
    pub namespace: &'a str,
    pub producer: Option<String>,
    pub handle: H,
}

impl<H> Candidate<'_, H> {
    fn identity(&self) -> Identity<'_> {
        Identity::of(self.object).or_in(self.namespace)
    }
}

impl Target {
    /// `object` is `KIND/NAME`, and the kind may be in any case. `path` may lack its first dot.
    pub fn new(object: &str, path: Option<&str>) -> Result<Self, Error> {
        let (kind, name) = object.split_once('/').ok_or_else(|| Error::NotAnObject(object.to_owned()))?;
        let kind = SHORT_KINDS.iter().find(|(short, _)| *short == kind).map_or(kind, |(_, long)| long);
        let path = path.unwrap_or(".");
        Ok(Self {
            kind: kind.to_owned(),
            name: name.to_owned(),
            namespace: None,
            path: Path::parse(&format!(".{}", path.strip_prefix('.').unwrap_or(path)))?,
        })
    }

    /// The same target, where its kind may be the short name of one of `kinds`.
    #[must_use]
    pub fn with_short_names(mut self, kinds: &[ResourceKind]) -> Self {
        if let Some(kind) = kinds.iter().find(|kind| !self.kind.is_empty() && kind.short_name() == self.kind)
        {
            self.kind = kind.name().to_owned();
        }
        self
    }

    /// `KIND/NAME[:PATH]`. A name may hold colons, but none that a dot follows.
    pub fn parse(text: &str) -> Result<Self, Error> {
        text.find(":.").map_or_else(
            || Self::new(text, None),
            |colon| Self::new(&text[..colon], Some(&text[colon + 1..])),
        )
    }

    /// Of two renderings of one object, the first counts.
    pub(super) fn choose<'a, H>(
        &self,
        mut candidates: Vec<Candidate<'a, H>>,
        mask: Mask<'_>,
    ) -> Result<Candidate<'a, H>, Error> {
        let place = self.namespace.as_ref().map(|namespace| format!(" in namespace {namespace}"));
        let wanted = format!("{}/{}{}", self.kind, self.name, place.unwrap_or_default());
        let kinds = candidates.iter().map(|candidate| mask(candidate.identity().kind)).collect();
        candidates.retain(|candidate| candidate.identity().kind.eq_ignore_ascii_case(&self.kind));
        let is_meant = |candidate: &Candidate<'_, H>| {
            candidate.identity().name == self.name
                && self.namespace.as_ref().is_none_or(|wanted| wanted == candidate.identity().namespace)
        };
        let Some(first) = candidates.iter().position(is_meant) else {
            if candidates.is_empty() {
                return Err(Error::NoObject { wanted, known_as: "the kinds are".to_owned(), known: kinds });
            }
            let is_alike = |candidate: &&Candidate<'_, H>| {
                let name = candidate.identity().name;
                name.contains(&self.name)
                    || self.name.contains(name)
                    || spelling::nearest(&self.name, [name]).is_some()
            };
            let has_alike = candidates.iter().any(|candidate| is_alike(&candidate));
            let known = candidates.iter().filter(|candidate| !has_alike || is_alike(candidate));
            let known = known.map(|candidate| mask(&candidate.identity().full_name())).collect();
            return Err(Error::NoObject { wanted, known_as: "of that kind there are".to_owned(), known });
        };
        let meant = || candidates.iter().filter(|candidate| is_meant(candidate));
        if meant().any(|other| other.identity().namespace != candidates[first].identity().namespace) {
            let line = |candidate: &Candidate<'_, H>| {
                mask(
                    &(candidate.identity().to_string()
                        + &candidate.producer.as_ref().map(|by| format!(", from {by}")).unwrap_or_default()),
                )
            };
            return Err(Error::Ambiguous { wanted, found: meant().map(line).collect() });
        }
        Ok(candidates.swap_remove(first))
    }

    /// Has `follow` find the trail of each scalar at or under the path.
    pub(super) fn explain<H>(
        &self,
        chosen: &Candidate<'_, H>,
        follow: &dyn Fn(&Field) -> Vec<Step>,
        mask: Mask<'_>,
    ) -> Result<Explanation, Error> {
        let object = mask(&chosen.identity().to_string());
        let Some(part) = tree::at(chosen.object, &self.path.0) else {
            return Err(self.absence(chosen.object, object, mask));
        };
        let mut leaves = Vec::new();
        tree::walk(part, &mut self.path.clone(), &mut |path, value| {
            leaves.extend(tree::is_leaf(value).then(|| (path.clone(), value.clone())));
        });
        if leaves.len() > MAX_FIELDS {
            return Err(Error::TooLarge(leaves.len()));
        }
        let trail = |(path, value): (Path, Value)| {
            let is_secret = field::is_secret_data(chosen.object, &path);
            let mut trail = Trail { steps: follow(&Field::value(path.clone(), &value)), path, value };
            trail.conceal(is_secret, mask);
            trail
        };
        Ok(Explanation {
            object,
            path: self.path.clone(),
            trails: leaves.into_iter().map(trail).collect(),
            producers: Vec::new(),
        })
    }

    fn absence(&self, tree: &Value, object: String, mask: Mask<'_>) -> Error {
        let mut starts = (0..self.path.0.len()).rev().map(|length| &self.path.0[..length]);
        let (nearest, found) =
            starts.find_map(|start| Some((start, tree::at(tree, start)?))).unwrap_or((&[], tree));
        let keys =
            found.as_map().into_iter().flat_map(|map| map.keys()).map(|key| PathStep::Key(key.clone()));
        let steps = keys.chain((0..found.as_list().unwrap_or_default().len()).map(PathStep::Index));
        let known = steps.map(|step| mask(&step.to_string())).collect();
        Error::NoField { object, path: self.path.clone(), nearest: Path(nearest.to_vec()), known }
    }
}
