//! Where a walk is in an object, and what it has found.

use careen_values::{Path, Step};

use crate::{Code, Fault};

#[derive(Default)]
pub(super) struct Trail {
    pub steps: Vec<Step>,
    pub faults: Vec<Fault>,
}

impl Trail {
    /// Notes a fault at `fields` below the current place.
    pub(super) fn fault(&mut self, code: Code, fields: &[&str], message: impl Into<String>) {
        let steps = self.steps.iter().cloned().chain(fields.iter().map(|field| key(field)));
        self.faults.push(Fault { code, path: Path(steps.collect()), message: message.into() });
    }

    pub(super) fn invalid(&mut self, fields: &[&str], message: impl Into<String>) {
        self.fault(Code::InvalidValue, fields, message);
    }

    pub(super) fn missing(&mut self, fields: &[&str], message: impl Into<String>) {
        self.fault(Code::MissingField, fields, message);
    }
}

pub(super) fn key(name: &str) -> Step {
    Step::Key(name.into())
}

/// Something that goes through an object and keeps a [`Trail`].
pub(super) trait Walker: Sized {
    fn trail(&mut self) -> &mut Trail;

    /// Does `work` one step further down.
    fn below<T>(&mut self, step: Step, work: impl FnOnce(&mut Self) -> T) -> T {
        self.trail().steps.push(step);
        let result = work(self);
        self.trail().steps.pop();
        result
    }
}

impl Walker for Trail {
    fn trail(&mut self) -> &mut Trail {
        self
    }
}
