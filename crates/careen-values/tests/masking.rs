//! Secret text is found and masked, however it is spelled.

use careen_values::SecretTexts;

#[test]
fn redaction_covers_overlaps_and_encodings() {
    let mut secrets = SecretTexts::default();
    for secret in ["abc", "bcd", "x\"y", ""] {
        secrets.add_spellings(secret);
    }
    assert_eq!(secrets.redact(r#"é abcd YWJj "x\"y" ABC"#), r#"é <secret> <secret> "<secret>" ABC"#);
    assert!(secrets.occur_in("an abc") && !secrets.occur_in("an ab"));
    assert_eq!(format!("{secrets:?}"), "SecretTexts(..)");
}

#[test]
fn texts_that_are_moved_are_found_by_the_rule_of_their_new_set() {
    let mut from = SecretTexts::default();
    from.add("hunter2");
    let mut to = SecretTexts::ignoring_case();
    assert!(to.is_empty() && !from.is_empty());
    to.append(&mut from);
    assert_eq!(to.redact("a HUNTER2"), "a <secret>");
    assert!(from.is_empty() && !from.occur_in("hunter2"));
}

#[test]
fn a_text_is_still_found_after_others_are_added() {
    let mut secrets = SecretTexts::default();
    for word in ["alpha", "beta", "gamma"] {
        secrets.add(word);
        assert!(secrets.occur_in(word));
    }
    assert_eq!(secrets.redact("alpha beta gamma"), "<secret> <secret> <secret>");
}
