//! Labels and annotations that tell a controller how to treat an object.

use careen_yaml::Value;

/// The text of one of the object's own labels.
pub fn label<'a>(object: &'a Value, name: &str) -> Option<&'a str> {
    object["metadata"]["labels"][name].as_str()
}

/// The text of one of the object's own annotations.
pub fn annotation<'a>(object: &'a Value, name: &str) -> Option<&'a str> {
    object["metadata"]["annotations"][name].as_str()
}

/// Whether a label or an annotation called `name` has this value, in any case.
pub fn has_marker(object: &Value, name: &str, value: &str) -> bool {
    let matches = |set: &str| set.eq_ignore_ascii_case(value);
    label(object, name).is_some_and(matches) || annotation(object, name).is_some_and(matches)
}

#[cfg(test)]
mod tests {
    use careen_yaml::{Dialect, read};

    #[test]
    fn a_marker_is_a_label_or_an_annotation_in_any_case() {
        let object = "metadata: {labels: {a: Disabled}, annotations: {b: disabled, c: 'false'}}";
        let object = read(object, Dialect::Kubernetes).unwrap();
        let marked = ["a", "b", "c", "d"].map(|name| super::has_marker(&object, name, "disabled"));
        assert_eq!(marked, [true, true, false, false]);
    }
}
