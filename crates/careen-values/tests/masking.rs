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
