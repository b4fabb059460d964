//! The answer: each field's steps, from the object back to what a person wrote.

use careen_cluster::Location;
use careen_values::Path;
use careen_yaml::Value;

use super::{Field, Mask};
use crate::tree;

const MASKED: &str = careen_values::Mask::WholeField.as_str();

/// Where the fields at one path of an object come from.
#[derive(Debug)]
pub struct Explanation {
    /// The object, such as `Deployment shop/web`.
    pub object: String,
    /// What was asked about.
    pub path: Path,
    /// A trail for each scalar at or under `path`, in the order that they print.
    pub trails: Vec<Trail>,
    /// The producer that rendered the object, then each one above it.
    pub producers: Vec<Step>,
}

/// The way from one field back to its origin.
#[derive(Debug)]
pub struct Trail {
    /// The field's path in the object.
    pub path: Path,
    /// The field's value, masked if it is secret.
    pub value: Value,
    /// The steps from the field back to what a person wrote. A field that is made of parts has a run for
    /// each.
    pub steps: Vec<Step>,
}

/// One thing that had a part in a field's value.
#[derive(Debug, Clone)]
pub struct Step {
    /// What part it had.
    pub role: Role,
    /// The thing in words, such as `by namePrefix`.
    pub what: String,
    /// Where it is written. The line is 0 where only the file is known.
    pub location: Option<Location>,
    /// What the step replaced.
    pub before: Option<Value>,
    /// The value that the step gave or holds.
    pub value: Option<Value>,
    /// Whether the step's value is the data of a Secret.
    pub(super) is_secret: bool,
}

/// The part that a step has in a trail.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A producer.
    Rendered,
    /// An entry of `resources` or `components`.
    Included,
    /// A patch, a transformer or substitution.
    Changed,
    /// An action in a template.
    Printed,
    /// A value that a template read, or a field of another object.
    Read,
    /// The line that holds the value.
    Written,
    /// A layer of values that lost.
    Overridden,
    /// An origin that no file holds: a flag, a generator, or Helm itself.
    Given,
    /// The place at which the trail could not be followed further.
    Lost,
}

impl Role {
    /// The word that reports use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rendered => "rendered",
            Self::Included => "included",
            Self::Changed => "changed",
            Self::Printed => "printed",
            Self::Read => "read",
            Self::Written => "written",
            Self::Overridden => "overrides",
            Self::Given => "given",
            Self::Lost => "lost",
        }
    }
}

impl Step {
    pub(super) fn new(role: Role, what: impl Into<String>) -> Self {
        Self { role, what: what.into(), location: None, before: None, value: None, is_secret: false }
    }

    pub(super) fn at(self, file: &str, line: u32) -> Self {
        Self { location: Some(Location { file: file.into(), line }), ..self }
    }

    pub(super) fn holding(self, value: Option<Value>) -> Self {
        Self { value, ..self }
    }

    fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.before.iter_mut().chain(&mut self.value)
    }

    fn mask(&mut self, mask: Mask<'_>) {
        self.what = mask(&self.what);
        for value in self.values_mut() {
            mask_value(value, mask);
        }
    }
}

impl Trail {
    /// Where the value, or its largest part, was written. Failing that, why there is no such line.
    pub fn origin(&self) -> Option<&Step> {
        origin_of(&self.steps)
    }

    /// Masks all that is secret in the trail. Once a trail touches a Secret, any value along it may be that
    /// Secret's.
    pub(super) fn conceal(&mut self, is_secret: bool, mask: Mask<'_>) {
        if is_secret || self.steps.iter().any(|step| step.is_secret) {
            self.value = MASKED.into();
            for step in &mut self.steps {
                for value in step.values_mut() {
                    *value = MASKED.into();
                }
                // A template may spell the secret on the line that prints it.
                if step.role == Role::Printed {
                    step.what.clear();
                }
            }
        }
        mask_value(&mut self.value, mask);
        for step in &mut self.steps {
            step.mask(mask);
        }
        tree::mask_keys(&mut self.path, mask);
    }
}

/// The first line among `steps` that holds the value.
pub(crate) fn written_at(steps: &[Step]) -> Option<Location> {
    steps.iter().find(|step| step.role == Role::Written)?.location.clone()
}

pub(super) fn origin_of(steps: &[Step]) -> Option<&Step> {
    let first = |role| steps.iter().find(|step| step.role == role);
    first(Role::Written).or(first(Role::Given)).or(first(Role::Lost))
}

fn mask_value(value: &mut Value, mask: Mask<'_>) {
    let text = tree::text_of(value);
    let masked = mask(&text);
    if masked != text {
        *value = masked.into();
    }
}

/// What one render can say of a trail.
pub(crate) enum Link {
    Step(Step),
    /// The trail goes on in an object that the render read.
    Input(careen_cluster::Key, Field),
    /// A layer that lost lies in such an object.
    Overridden(careen_cluster::Key, Field),
}

impl Link {
    pub(super) fn lost(why: impl Into<String>) -> Self {
        Self::Step(Step::new(Role::Lost, why))
    }
}

impl From<Step> for Link {
    fn from(step: Step) -> Self {
        Self::Step(step)
    }
}
