//! What is asked about, and what to say where it is not there.

use std::collections::BTreeSet;

use careen_cluster::ResourceKind;
use careen_kube::Identity;
use careen_values::{Path, PathError, Step as PathStep};
use careen_yaml::Value;

use super::field::{self, Field};
use super::{Explanation, Mask, Step, Trail, spelled};
use crate::{spelling, tree};

/// The most fields that one question may cover, since each takes renders of its own.
const MAX_FIELDS: usize = 2000;
/// The most names that a message lists.
const MAX_LISTED: usize = 20;

/// The short names that kubectl has for kinds.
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

/// The object and the field to explain.
#[derive(Debug, Clone)]
pub struct Target {
    /// The object's kind, in any case.
    pub kind: String,
    /// The object's name.
    pub name: String,
    /// Its namespace, which is needed only where several have such an object.
    pub namespace: Option<String>,
    /// The field, or the root for the whole object.
    pub path: Path,
    /// The field as it was written, if `path` may not be what that means: a diff names the items of a list, and does
    /// not escape the dots in keys. It counts in place of `path`.
    pub written_path: Option<String>,
}

/// Why there is no explanation.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The object is not written as `KIND/NAME`.
    #[error("`{0}` must have the form KIND/NAME")]
    NotAnObject(String),
    /// The field's path cannot be read.
    #[error(transparent)]
    Path(#[from] PathError),
    /// Nothing renders such an object.
    #[error("there is no {wanted}; {}", listing(known_as, known))]
    NoObject {
        /// The object that was asked for.
        wanted: String,
        /// The words that lead up to `known`.
        known_as: String,
        /// The kinds that there are, or the names of that kind.
        known: BTreeSet<String>,
    },
    /// Several namespaces have such an object.
    #[error("{wanted} could mean any of these; choose a namespace with -n:\n  {}", Vec::from_iter(found.iter().cloned()).join("\n  "))]
    Ambiguous {
        /// The object that was asked for.
        wanted: String,
        /// Each that fits, with its producer.
        found: BTreeSet<String>,
    },
    /// The object has no such field.
    #[error("{object} has no {path}; {}", listing(&format!("`{nearest}` has"), known))]
    NoField {
        /// The object that was found.
        object: String,
        /// The path that was asked for.
        path: String,
        /// As much of that path as the object has.
        nearest: Path,
        /// The keys or indices that it has there.
        known: BTreeSet<String>,
    },
    /// The path covers this many fields, which is too many.
    #[error("that is {0} fields, and the limit is {MAX_FIELDS}: give the path of a part")]
    TooLarge(usize),
    /// The chart does not render.
    #[error(transparent)]
    Chart(#[from] careen_helm::Error),
    /// The overlay does not build.
    #[error(transparent)]
    Overlay(#[from] careen_kustomize::Error),
    /// What was rendered cannot be read as objects.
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

/// An object that a target may mean.
pub(super) struct RenderedObject<'a, H> {
    pub object: &'a Value,
    /// Where it lands if it names no namespace.
    pub namespace: &'a str,
    pub producer: Option<String>,
    /// What the caller needs in order to find it again.
    pub handle: H,
}

impl<H> RenderedObject<'_, H> {
    fn identity(&self) -> Identity<'_> {
        Identity::of(self.object).or_in(self.namespace)
    }
}

impl Target {
    /// A target from its two parts. `object` is `KIND/NAME`, and the kind may be in any case. `path` may lack
    /// its first dot, may have `[name=X]` for an index, and may be as a diff prints it.
    pub fn new(object: &str, path: Option<&str>) -> Result<Self, Error> {
        let (kind, name) = object.split_once('/').ok_or_else(|| Error::NotAnObject(object.to_owned()))?;
        let kind = SHORT_KINDS.iter().find(|(short, _)| *short == kind).map_or(kind, |(_, long)| long);
        let written_path = path.filter(|path| !matches!(*path, "" | ".")).map(str::to_owned);
        Ok(Self {
            kind: kind.to_owned(),
            name: name.to_owned(),
            namespace: None,
            path: written_path.as_deref().and_then(|text| parsed(text).ok()).unwrap_or_default(),
            written_path,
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

    /// Reads a target that is written as `KIND/NAME[:PATH]`. A name may hold colons, but none that a dot
    /// follows.
    pub fn parse(text: &str) -> Result<Self, Error> {
        match text.find(":.") {
            Some(colon) => Self::new(&text[..colon], Some(&text[colon + 1..])),
            None => Self::new(text, None),
        }
    }

    /// The one of `objects` that is meant. Of two renderings of one object, the first counts.
    pub(super) fn choose<'a, H>(
        &self,
        mut objects: Vec<RenderedObject<'a, H>>,
        mask: Mask<'_>,
    ) -> Result<RenderedObject<'a, H>, Error> {
        let place = self.namespace.as_ref().map(|namespace| format!(" in namespace {namespace}"));
        let wanted = format!("{}/{}{}", self.kind, self.name, place.unwrap_or_default());
        let kinds = objects.iter().map(|rendered| mask(rendered.identity().kind)).collect();
        objects.retain(|rendered| rendered.identity().kind.eq_ignore_ascii_case(&self.kind));
        let is_meant = |rendered: &RenderedObject<'_, H>| {
            rendered.identity().name == self.name
                && self.namespace.as_ref().is_none_or(|wanted| wanted == rendered.identity().namespace)
        };
        let Some(first) = objects.iter().position(is_meant) else {
            if objects.is_empty() {
                return Err(Error::NoObject { wanted, known_as: "the kinds are".to_owned(), known: kinds });
            }
            let is_alike = |rendered: &&RenderedObject<'_, H>| {
                let name = rendered.identity().name;
                name.contains(&self.name)
                    || self.name.contains(name)
                    || spelling::nearest(&self.name, [name]).is_some()
            };
            let has_alike = objects.iter().any(|rendered| is_alike(&rendered));
            let known = objects.iter().filter(|rendered| !has_alike || is_alike(rendered));
            let known = known.map(|rendered| mask(&rendered.identity().full_name())).collect();
            return Err(Error::NoObject { wanted, known_as: "of that kind there are".to_owned(), known });
        };
        let meant = || objects.iter().filter(|rendered| is_meant(rendered));
        if meant().any(|other| other.identity().namespace != objects[first].identity().namespace) {
            let line = |rendered: &RenderedObject<'_, H>| match &rendered.producer {
                Some(producer) => mask(&format!("{}, from {producer}", rendered.identity())),
                None => mask(&rendered.identity().to_string()),
            };
            return Err(Error::Ambiguous { wanted, found: meant().map(line).collect() });
        }
        Ok(objects.swap_remove(first))
    }

    /// Has `follow` find the trail of each scalar at or under the path.
    pub(super) fn explain<H>(
        &self,
        chosen: &RenderedObject<'_, H>,
        follow: &dyn Fn(&Field) -> Vec<Step>,
        mask: Mask<'_>,
    ) -> Result<Explanation, Error> {
        let object = mask(&chosen.identity().to_string());
        let path = self.path_in(chosen.object, &object, mask)?;
        let part = tree::at(chosen.object, &path.0).unwrap_or(chosen.object);
        let mut leaves = Vec::new();
        tree::walk(part, &mut path.clone(), &mut |path, value| {
            if tree::is_leaf(value) {
                leaves.push((path.clone(), value.clone()));
            }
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
            path,
            trails: leaves.into_iter().map(trail).collect(),
            producers: Vec::new(),
        })
    }

    /// The field that is meant, which `tree` has. The error lists what it has instead.
    fn path_in(&self, tree: &Value, object: &str, mask: Mask<'_>) -> Result<Path, Error> {
        let text = self.written_path.clone().unwrap_or_else(|| self.path.to_string());
        let exact = parsed(&text);
        if let Ok(path) = &exact
            && tree::at(tree, &path.0).is_some()
        {
            return Ok(path.clone());
        }
        let nearest = match spelled::resolve(tree, &text) {
            Ok(path) => return Ok(path),
            Err(nearest) => nearest,
        };
        let path = match exact {
            Ok(path) => path.to_string(),
            Err(_) if text.contains('=') => text,
            Err(error) => return Err(error.into()),
        };
        let found = tree::at(tree, &nearest.0).unwrap_or(tree);
        let mut known = BTreeSet::new();
        for key in found.as_map().into_iter().flat_map(|map| map.keys()) {
            known.insert(mask(&PathStep::Key(key.clone()).to_string()));
        }
        for (index, item) in found.as_list().unwrap_or_default().iter().enumerate() {
            known.insert(match item["name"].as_str() {
                Some(name) => mask(&format!("[name={name}]")),
                None => PathStep::Index(index).to_string(),
            });
        }
        Err(Error::NoField { object: object.to_owned(), path, nearest, known })
    }
}

/// `text` as a path of keys and indices, with or without its first dot.
fn parsed(text: &str) -> Result<Path, PathError> {
    Path::parse(&format!(".{}", text.strip_prefix('.').unwrap_or(text)))
}
