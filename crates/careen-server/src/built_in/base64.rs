//! Base64 as Go has it in JSON.

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, PAD};

const LIKE_GO: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, PAD.with_decode_allow_trailing_bits(true));

/// Go skips line breaks, and does not mind stray bits in the last character.
pub(crate) fn decode(text: &str) -> Option<Vec<u8>> {
    LIKE_GO.decode(text.replace(['\r', '\n'], "")).ok()
}

pub(crate) fn encode(bytes: &[u8]) -> String {
    LIKE_GO.encode(bytes)
}
