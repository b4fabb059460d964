//! Sources, as source-controller makes artifacts of them: from an object's spec to the tree that it describes.

mod chart;
mod own;
mod spec;
mod summary;
mod tags;
mod verify;

pub(crate) use self::chart::ChartSpec;
pub(crate) use self::own::OwnSources;
pub(crate) use self::summary::summaries;
pub(crate) use self::tags::Tag;
