//! Substitution over all the objects of one Kustomization, and what it finds on the way.

use careen_cluster::objects::describe;
use careen_cluster::{Cause, Object, Remark, RemarkKind, Secrets};
use careen_files::Files;
use careen_kube::{Identity, ObjectId, is_placeholder_in};
use careen_kustomize::Location;
use careen_limits::Limit;
use foldhash::{HashMap, HashSet};

use crate::{SubstitutionError, SubstitutionFailure, UnsetVariable, Variables};

/// Finding a reference's line reads its file. Past this many, the line of its object has to do.
const MAX_LOCATED: usize = 200;

pub(super) struct Substitution<'a> {
    files: &'a dyn Files,
    secrets: &'a Secrets,
    /// The size of the output so far.
    pub bytes: usize,
    pub is_partly_unknown: bool,
    /// Each with the object that has it, as that is called after substitution.
    unset: Vec<(UnsetVariable, ObjectId)>,
    has_renamed: bool,
}

impl<'a> Substitution<'a> {
    pub(super) fn new(files: &'a dyn Files, secrets: &'a Secrets, bytes: usize) -> Self {
        Self { files, secrets, bytes, is_partly_unknown: false, unset: Vec::new(), has_renamed: false }
    }

    /// A variable that is not set counts as empty. Whether it may is only known later.
    pub(super) fn apply(&mut self, variables: &Variables, object: &mut Object) -> Result<(), Cause> {
        object.note_step("postBuild");
        let substituted = variables.substitute_leniently(&object.value, self.secrets);
        self.bytes += substituted.bytes;
        Limit::OutputBytes.admit(self.bytes)?;

        for name in substituted.unset {
            let location = self.locate(object, &SubstitutionError::Unset(name.clone()));
            let id = Identity::of(substituted.object.as_ref().unwrap_or(&object.value)).to_id();
            self.unset.push((UnsetVariable { name, object: describe(&object.value), location }, id));
        }
        let value = substituted.object.map_err(|error| SubstitutionFailure {
            object: describe(&object.value),
            location: self.locate(object, &error),
            error,
            others: Vec::new(),
        })?;
        if substituted.carries_secret {
            self.secrets.add_carriers([&value]);
        }
        self.is_partly_unknown |= substituted.is_partly_unknown;
        self.has_renamed |= Identity::of(&value) != Identity::of(&object.value);
        (object.value, object.sealed_variables) = (value, substituted.seal);
        Ok(())
    }

    /// What strict mode makes of the variables that were not set. It names each once, where it is first used.
    pub(super) fn strict_failure(&self) -> Option<Cause> {
        let mut names = HashSet::default();
        let mut unset =
            self.unset.iter().map(|(unset, _)| unset).filter(|unset| names.insert(&unset.name)).cloned();
        let UnsetVariable { name, object, location } = unset.next()?;
        Some(
            SubstitutionFailure {
                object,
                location,
                error: SubstitutionError::Unset(name),
                others: unset.collect(),
            }
            .into(),
        )
    }

    /// One for each variable that became empty in each of `objects`.
    pub(super) fn remarks(&self, objects: &[Object]) -> Vec<Remark> {
        if self.unset.is_empty() {
            return Vec::new();
        }
        let positions: HashMap<_, _> = objects
            .iter()
            .enumerate()
            .map(|(position, object)| (Identity::of(&object.value), position))
            .collect();
        let remark = |(unset, id): &(UnsetVariable, ObjectId)| {
            Some(Remark {
                kind: RemarkKind::EmptyVariable,
                message: format!(
                    "the variable \"{}\" has no value and no default, so it becomes empty",
                    unset.name
                ),
                object: Some(*positions.get(&id.identity())?),
                location: Some(unset.location.clone()),
            })
        };
        self.unset.iter().filter_map(remark).collect()
    }

    /// Kustomize has refused two objects of one name, but substitution can make them afterwards.
    pub(super) fn name_clash(&self, objects: &[Object]) -> Option<String> {
        if !self.has_renamed {
            return None;
        }
        let mut seen = HashMap::default();
        for object in objects {
            let id = Identity::of(&object.value);
            let is_known = !is_placeholder_in(id.name) && !is_placeholder_in(id.namespace);
            if let Some(first) = seen.insert((id, object.value["apiVersion"].as_str()), &object.source)
                && is_known
            {
                return Some(format!(
                    "{}: id matched 2 resources: after substitution, {id} is also at {first}",
                    object.source
                ));
            }
        }
        None
    }

    /// The line with the faulty reference, if the object's own file has it.
    fn locate(&self, object: &Object, error: &SubstitutionError) -> Location {
        let line = || {
            let landmark = error.landmark().filter(|_| self.unset.len() < MAX_LOCATED)?;
            let contents = self.files.read(&object.source.file).ok()?;
            let text = careen_yaml::to_text(&contents).ok()?;
            let mut lines = (1..).zip(text.lines()).skip_while(|(number, _)| *number < object.source.line);
            lines.find(|(_, line)| line.contains(&landmark)).map(|(number, _)| number)
        };
        Location { line: line().unwrap_or(object.source.line), ..object.source.clone() }
    }
}
