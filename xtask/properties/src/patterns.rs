//! Small languages that are applied to a second text: the first line is in the language.

use careen_flux::Variables;
use careen_go::semver::{Constraints, Version};
use careen_yaml::{Map, Value};

use crate::parts;

/// The second line is the value of `V`.
pub fn envsubst(input: &[u8]) {
    let Some([text, value]) = parts(input) else { return };
    let mut variables = Variables::default();
    variables.add([("V".into(), value.into()), ("E".into(), "".into())]).expect("the names are valid");
    let object = |text: &str| Value::Map(Map::from_iter([("field", text)]));
    let (strict, lenient) =
        (variables.substitute_strictly(&object(text)), variables.substitute(&object(text)));
    assert!(strict.is_err() || strict == lenient);
    let escaped = variables.substitute_strictly(&object(&format!("x{}", text.replace('$', "$$"))));
    assert_eq!(escaped, Ok(object(&format!("x{text}"))));
}

pub fn semver(input: &[u8]) {
    let Some([constraints, text]) = parts(input) else { return };
    let constraints = Constraints::parse(constraints);
    let strict = Version::parse_strict(text);
    let Ok(version) = Version::parse(text) else { return };
    assert!(strict.is_err() || strict.as_ref() == Ok(&version));
    assert_eq!(Version::parse(&version.to_string()).as_ref(), Ok(&version));
    if let Ok(constraints) = constraints {
        // Metadata takes no part in a comparison.
        let tagged = Version { metadata: "build".to_owned(), ..version.clone() };
        assert_eq!(constraints.allows(&version), constraints.allows(&tagged));
    }
    if let Ok(itself) = Constraints::parse(&format!("={version}")) {
        assert!(itself.allows(&version));
    }
}

/// The second line is the subject, and the rest a replacement.
pub fn regexp(input: &[u8]) {
    use careen_go::regexp::{check, compile, quote_meta};
    let Some([pattern, subject, replacement]) = parts(input) else { return };
    let quoted = String::from_utf8(quote_meta(subject.as_bytes())).expect("quoting adds only ASCII");
    let subject = subject.as_bytes();
    assert_eq!(compile(&quoted).map(|literal| literal.find(subject)), Ok(Some(0..subject.len())));

    match compile(pattern) {
        // Whatever the translation accepts, the engine must accept too.
        Err(error) => assert!(check(pattern).is_err() || error.problem == "expression too large", "{error}"),
        Ok(regexp) => {
            assert_eq!(regexp.is_match(subject), regexp.find(subject).is_some());
            assert_eq!(regexp.replace_all(subject, b"$0"), subject);
            let replaced = |template: &str| regexp.replace_all(subject, template.as_bytes());
            let at_first = [replacement, "<$1|$2>"].map(replaced);
            // Without its first byte, the subject may be broken UTF-8.
            let broken = subject.get(1..).unwrap_or_default();
            assert!(regexp.split(broken, None).into_iter().all(|piece| broken.get(piece).is_some()));
            // So much text moves the pattern from the light engine to the full one.
            regexp.is_match([b' '; 8 << 10]);
            assert_eq!([replacement, "<$1|$2>"].map(replaced), at_first);
        }
    }
}
