//! A check that is a request to an API server.

use std::io;

use careen_values::Path;
use careen_yaml::{Dialect, Value};

use crate::{Check, Tree};

/// A server-side apply of the case's `object.yaml`, after some assignments such as `.spec.ports=[{port: 80}]`.
///
/// | Check | Request | Its recording, unless it is refused |
/// |---|---|---|
/// | `recorded apply PATH=YAML...` | Creates the object | `accepted` |
/// | `recorded update PATH=YAML...` | Updates the object as the file has it | `changed` or `unchanged` |
pub struct Request {
    pub object: Value,
    pub previous: Option<Value>,
}

impl Request {
    /// `None` for a check of another sort.
    pub fn of(check: &Check, tree: &Tree) -> io::Result<Option<Self>> {
        let Some((verb, assignments)) = check.words.split_first() else { return Ok(None) };
        if check.kind != "recorded" || !matches!(verb.as_str(), "apply" | "update") {
            return Ok(None);
        }
        let read = |text: &str| careen_yaml::read(text, Dialect::Kubernetes).map_err(io::Error::other);
        let written = read(tree.files.get("object.yaml").ok_or(io::ErrorKind::NotFound)?)?;
        let mut object = written.clone();
        for assignment in assignments {
            let (path, value) = Path::parse_before_equals(assignment).map_err(io::Error::other)?;
            path.set(object.make_map(), read(value)?).map_err(io::Error::other)?;
        }
        Ok(Some(Self { object, previous: Some(written).filter(|_| verb == "update") }))
    }
}
