//! The two sides of a change.

/// Something that the base has one of, and the change another.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Sides<T> {
    /// In the base.
    pub before: T,
    /// With the change.
    pub after: T,
}

impl<T> Sides<T> {
    /// What `convert` makes of each side, the base first.
    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Sides<U> {
        Sides { before: convert(self.before), after: convert(self.after) }
    }
}
