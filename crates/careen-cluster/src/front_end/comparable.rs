//! Comparing values whose types only their front end knows.

use std::any::Any;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

/// Equality for a trait object. Any type with `PartialEq` has it.
pub trait SameAs: Any {
    /// The value, for a downcast.
    fn as_any(&self) -> &dyn Any;

    /// Whether `other` has the same type, and is equal.
    fn same_as(&self, other: &dyn Any) -> bool;
}

impl<T: Any + PartialEq> SameAs for T {
    fn as_any(&self) -> &dyn Any {
        self
    }

    fn same_as(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

/// A shared trait object that can be cloned and compared, as plain data can.
pub struct Comparable<T: ?Sized>(pub Arc<T>);

impl<T: ?Sized + SameAs> Comparable<T> {
    /// The value, if it is a `U`.
    pub fn downcast<U: Any>(&self) -> Option<&U> {
        T::as_any(&self.0).downcast_ref()
    }
}

impl<T: ?Sized + SameAs> PartialEq for Comparable<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || T::same_as(&self.0, T::as_any(&other.0))
    }
}

impl<T: ?Sized> Clone for Comparable<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T: ?Sized> Deref for Comparable<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: ?Sized + fmt::Debug> fmt::Debug for Comparable<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
