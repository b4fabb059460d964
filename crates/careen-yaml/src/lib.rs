//! YAML and JSON documents, read and written as Kubernetes' Go libraries do.
//!
//! There are two trees. A [`Node`] is a document as it was written, and a [`Value`] is the data
//! that it means in some [`Dialect`]. The authority for both is go-yaml, not the YAML specification.
//!
//! ```
//! use careen_yaml::{Dialect, read, to_yaml};
//!
//! let value = read("{b: yes, a: 0x10}", Dialect::Kubernetes)?;
//! assert_eq!(to_yaml(&value), "a: 16\nb: true\n");
//! # Ok::<(), careen_yaml::Error>(())
//! ```

mod decode;
mod error;
pub mod json;
mod map;
mod node;
mod read;
mod typed;
mod value;
mod write;

pub use decode::{Dialect, read, read_fields};
pub use error::{Error, Problem};
pub use map::Map;
pub use node::{Content, Node, Style, Tag};
pub use read::{is_utf16, line_at, parse_all, parse_first, parse_first_at, to_text};
pub use typed::{FieldError, from_value};
pub use value::Value;
pub use write::{binary_stand_in, to_yaml, to_yaml_pretty, write_yaml};

/// An immutable string. Up to 23 bytes are held inline; longer ones are shared between clones.
pub type Text = smol_str::SmolStr;

/// A vector in one allocation, shared between clones until `make_mut` or a change copies it.
pub type List<T> = ecow::EcoVec<T>;
