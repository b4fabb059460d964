//! The versions that a cluster was rendered with, as every JSON report has them.

use careen_cluster::UsedVersion;
use careen_yaml::{Map, Value};

/// `{version, from}` under the name of each program, in lower case.
pub fn to_value(versions: &[UsedVersion]) -> Value {
    let mut programs = Map::new();
    for used in versions {
        let record = Map::from_iter([("version", used.version.as_str()), ("from", used.origin.name())]);
        programs.insert(used.program.to_lowercase(), record);
    }
    programs.into()
}
