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

/// A use of a variable that is not set.
struct UnsetUse {
    variable: UnsetVariable,
    /// The object that has it, as that is called after substitution.
    object: ObjectId,
}

/// The substitution of one render.
pub(super) struct Substitution<'a> {
    files: &'a dyn Files,
    secrets: &'a Secrets,
    /// The size of the output so far.
    pub bytes: usize,
    pub is_partly_unknown: bool,
    unset: Vec<UnsetUse>,
    has_renamed: bool,
}

impl<'a> Substitution<'a> {
    pub(super) fn new(files: &'a dyn Files, secrets: &'a Secrets, bytes: usize) -> Self {
        Self { files, secrets, bytes, is_partly_unknown: false, unset: Vec::new(), has_renamed: false }
    }

    /// Substitutes in `object`. A variable that is not set counts as empty: whether it may is only known later.
    pub(super) fn apply(&mut self, variables: &Variables, object: &mut Object) -> Result<(), Cause> {
        object.note_step("postBuild");
        let substituted = variables.substitute_leniently(&object.value, self.secrets);
        self.bytes += substituted.bytes;
        Limit::OutputBytes.admit(self.bytes)?;

        for name in substituted.unset {
            let location = self.locate(object, &SubstitutionError::Unset(name.clone()));
            let id = Identity::of(substituted.object.as_ref().unwrap_or(&object.value)).to_id();
            let variable = UnsetVariable { name, object: describe(&object.value), location };
            self.unset.push(UnsetUse { variable, object: id });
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
        object.value = value;
        object.sealed_variables = substituted.seal;
        Ok(())
    }

    /// What strict mode makes of the variables that were not set. It names each once, where it is first used.
    pub(super) fn strict_failure(&self) -> Option<Cause> {
        let mut names = HashSet::default();
        let mut first_uses = Vec::new();
        for UnsetUse { variable, .. } in &self.unset {
            if names.insert(&variable.name) {
                first_uses.push(variable.clone());
            }
        }
        if first_uses.is_empty() {
            return None;
        }
        let UnsetVariable { name, object, location } = first_uses.remove(0);
        let failure = SubstitutionFailure {
            object,
            location,
            error: SubstitutionError::Unset(name),
            others: first_uses,
        };
        Some(failure.into())
    }

    /// A remark for each variable that became empty in each of `objects`.
    pub(super) fn remarks(&self, objects: &[Object]) -> Vec<Remark> {
        if self.unset.is_empty() {
            return Vec::new();
        }
        let mut positions = HashMap::default();
        for (position, object) in objects.iter().enumerate() {
            positions.insert(Identity::of(&object.value), position);
        }
        let mut remarks = Vec::new();
        for UnsetUse { variable, object } in &self.unset {
            let Some(&position) = positions.get(&object.identity()) else { continue };
            let name = &variable.name;
            remarks.push(Remark {
                kind: RemarkKind::EmptyVariable,
                message: format!("the variable \"{name}\" has no value and no default, so it becomes empty"),
                object: Some(position),
                location: Some(variable.location.clone()),
            });
        }
        remarks
    }

    /// The refusal, if substitution has given two objects one name. Kustomize has refused any earlier pair.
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
        let line = self.line_of(&object.source, error).unwrap_or(object.source.line);
        Location { line, ..object.source.clone() }
    }

    /// The first line at or after `start` that has the text of the faulty reference.
    fn line_of(&self, start: &Location, error: &SubstitutionError) -> Option<u32> {
        if self.unset.len() >= MAX_LOCATED {
            return None;
        }
        let written = error.written_text()?;
        let contents = self.files.read(&start.file).ok()?;
        let text = careen_yaml::to_text(&contents).ok()?;
        for (number, line) in (1..).zip(text.lines()) {
            if number >= start.line && line.contains(&written) {
                return Some(number);
            }
        }
        None
    }
}
