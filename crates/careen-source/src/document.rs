//! Tells a document from what may come in its place with a 200: a captive portal's page, a gateway's
//! apology, or the first half of it. Such an answer is an error, and the cache keeps what it had.

use careen_files::Contents;

use crate::fault::{Fault, Result};
use crate::http::Response;

const GZIP_MAGIC: &[u8] = b"\x1f\x8b";

/// A kind of document that is cached under an address whose content can change.
pub(crate) trait Document: Sized {
    /// Fails for what cannot be such a document.
    fn read(contents: &Contents) -> Result<Self>;

    /// Fails for an answer that can be read, but is not to be believed after `earlier`.
    fn check_after(answer: &Response, earlier: &[u8]) -> Result<()>;
}

/// A file that may hold anything, so that it is judged only by what its address gave before.
pub(crate) struct AnyFile;

impl Document for AnyFile {
    fn read(_: &Contents) -> Result<Self> {
        Ok(Self)
    }

    fn check_after(answer: &Response, earlier: &[u8]) -> Result<()> {
        let body = &answer.body;
        let is_yaml = [".yaml", ".yml", ".json"].iter().any(|ending| answer.url.path.ends_with(ending));
        if is_web_page(body) && !is_web_page(earlier) {
            Err(doubted(answer, "is a web page, such as a network's login page"))
        } else if earlier.starts_with(GZIP_MAGIC) && !is_whole_gzip(body) {
            Err(doubted(answer, "is not a whole archive"))
        } else if is_yaml && !is_structured(body) && is_structured(earlier) {
            Err(doubted(answer, "is not a map or a list in YAML or JSON"))
        } else {
            check_not_cut(answer, earlier.starts_with(body))
        }
    }
}

/// An answer that states no length ends when its connection does, for whatever reason.
pub(crate) fn check_not_cut(answer: &Response, lacks_its_end: bool) -> Result<()> {
    if lacks_its_end && !answer.states_its_length() {
        return Err(doubted(answer, "states no length, and seems to be cut short"));
    }
    Ok(())
}

fn doubted(answer: &Response, why: &str) -> Fault {
    Fault::lasting(format_args!(
        "{}: the answer {why}, unlike the one in the cache; if it is right, run `careen cache clean`",
        answer.url
    ))
}

pub(crate) fn is_web_page(body: &[u8]) -> bool {
    let start = String::from_utf8_lossy(&body[..body.len().min(1024)]).to_lowercase();
    let tags = ["<!doctype html", "<html", "<head", "<body", "<meta", "<script"];
    start.trim_start_matches('\u{feff}').trim_start().starts_with('<')
        && tags.iter().any(|tag| start.contains(tag))
}

fn is_whole_gzip(body: &[u8]) -> bool {
    // No archive that is within its limits is larger, and the rest of one that is not is never read.
    let most = careen_limits::Limit::SourceBytes.get() as u64;
    let mut inflated = std::io::Read::take(flate2::bufread::GzDecoder::new(body), most);
    std::io::copy(&mut inflated, &mut std::io::sink()).is_ok()
}

/// A file with no document in it counts too.
fn is_structured(body: &[u8]) -> bool {
    let first = careen_yaml::parse_first(&String::from_utf8_lossy(body));
    first.is_ok_and(|document| document.is_none_or(|node| node.is_null() || node.text().is_none()))
}
