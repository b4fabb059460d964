//! Why a field has its value.
//!
//! An origin is found by experiment. Text that looks like the field only makes a *candidate*
//! (`candidate`). The render is run again with a marker in that text (`marker`), and the candidate is an origin
//! if the marker comes out in the field and nothing else about the field changes (`search`). So no
//! function of any engine needs rules of its own, and a line that merely looks right is never named.
//!
//! `build` does this for a Kustomize build or a producer, with `own_lines` for many fields at once, and `chart` for templates, whose values
//! `layers` places. Where a trail ends in another object, `cluster` takes it up there.

mod build;
mod candidate;
mod chart;
mod cluster;
mod field;
mod history;
mod holes;
pub(crate) mod layers;
mod lone;
mod marker;
mod own_lines;
mod recent;
mod search;
mod spelled;
mod target;
mod trail;
mod values_line;

pub use self::cluster::Tracer;
pub(crate) use self::field::Field;
pub(crate) use self::lone::steps;
pub use self::lone::{of_chart, of_overlay};
pub(crate) use self::marker::marked_under;
pub use self::target::{Error, Target};
use self::trail::origin_of;
pub use self::trail::{Explanation, Role, Step, Trail};
pub(crate) use self::trail::{Link, written_at};
pub(crate) use self::values_line::Part;

/// Hides the secret parts of a text.
pub type Mask<'a> = &'a dyn Fn(&str) -> String;
