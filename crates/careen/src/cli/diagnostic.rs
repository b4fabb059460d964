//! Errors with their place: the source line, a caret, and the calls that led there.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use careen::helm::Error;
use careen_template::Frame;

/// Lines of the chain of includes. Beyond this its middle is left out.
const MAX_CHAIN: usize = 12;
/// The longest run of calls that is recognised as repeating.
const MAX_PERIOD: usize = 8;
/// The renderer trims a long line, but takes many times its size to do so.
const MAX_EXCERPT_BYTES: usize = 64 << 10;
/// Lines shown above a fault in YAML, whose cause often lies a little earlier.
const YAML_CONTEXT: usize = 3;

/// A failed render, ready for `Failure::formatted`. The first line has helm's words.
pub(crate) fn helm(error: &Error) -> String {
    let headline = error.to_string();
    let mut cause = error;
    while let Error::Subchart { cause: inner, .. } = cause {
        cause = inner;
    }
    match cause {
        Error::Template(error) => match error.frames() {
            [place, callers @ ..] => {
                excerpt(&headline, &place.file.to_string(), &place.source, place.span.clone(), 0)
                    + &chain(callers)
            }
            [] => plain(&headline),
        },
        Error::File { path, problem, contents } => in_file(&headline, path, contents, problem.position()),
        Error::Manifest(error) => {
            let position =
                Some(error.problem.position()).filter(|&(line, _)| line > 0).unwrap_or((error.first_line, 0));
            in_file(
                &headline,
                &format!("{} (as rendered)", error.file.source),
                error.file.text.as_bytes(),
                position,
            )
        }
        Error::MissingDependencies(_) => plain(&headline) + "\nhint: `helm dependency build` puts them there",
        _ => plain(&headline),
    }
}

/// An error at a line and column of a file, both from 1. Either is 0 where it is unknown.
pub(crate) fn in_file(headline: &str, path: &str, contents: &[u8], (line, column): (u32, u32)) -> String {
    let Some(index) = (line as usize).checked_sub(1) else { return plain(headline) };
    // A fault at the very end is shown on the last line that has any text.
    let lines: Vec<_> =
        contents.trim_ascii_end().split_inclusive(|&byte| byte == b'\n').take(index + 1).collect();
    let Some((text, above)) = lines.split_last() else { return plain(headline) };
    let start: usize = above.iter().map(|line| line.len()).sum();
    let text = text.trim_ascii_end();
    let span = match (column as usize)
        .checked_sub(1)
        .filter(|&offset| offset < text.len() && above.len() == index)
    {
        Some(offset) => offset..offset + 1,
        None => text.len() - text.trim_ascii_start().len()..text.len(),
    };
    excerpt(headline, path, contents, start + span.start..start + span.end, YAML_CONTEXT)
}

fn plain(headline: &str) -> String {
    format!("error: {headline}")
}

/// Shows the first line of `span`, after `context` lines above it.
fn excerpt(headline: &str, path: &str, source: &[u8], span: Range<usize>, context: usize) -> String {
    let (before, rest) = source.split_at(span.start.min(source.len()));
    let line_ends = || before.iter().enumerate().filter(|&(_, &byte)| byte == b'\n').map(|(at, _)| at);
    let shown_from = line_ends().nth_back(context).map_or(0, |end| end + 1);
    let line = rest.split(|&byte| byte == b'\n').next().unwrap_or_default().trim_ascii_end();
    if before.len() - shown_from > MAX_EXCERPT_BYTES {
        return format!("{}\n --> {path}:{}", plain(headline), line_ends().count() + 1);
    }
    let line = &line[..line.len().min(MAX_EXCERPT_BYTES)];
    let (marked, after) = line.split_at(span.len().min(line.len()));
    let [before, marked, after] = [&before[shown_from..], marked, after].map(String::from_utf8_lossy);

    let snippet = Snippet::source(format!("{before}{marked}{after}"))
        .path(path)
        .line_start(line_ends().count().saturating_sub(context) + 1)
        .fold(false)
        .annotation(AnnotationKind::Primary.span(before.len()..before.len() + marked.len()));
    // The headline stays out of the renderer, which would rewrite a chart's own message.
    let report = Renderer::styled().render(&[Group::with_level(Level::ERROR).element(snippet)]);
    format!("{}\n{report}", plain(headline))
}

/// One line for each caller, innermost first. A run of calls that repeats is shown once.
fn chain(mut callers: &[Frame]) -> String {
    let mut lines = Vec::new();
    while !callers.is_empty() {
        let repeats = |period: usize| {
            let is_first = |run: &&[Frame]| {
                run.iter().zip(callers).all(|(a, b)| (&a.file, &a.span) == (&b.file, &b.span))
            };
            callers.chunks_exact(period).take_while(is_first).count()
        };
        let period = (1..=MAX_PERIOD).find(|&period| repeats(period) > 1).unwrap_or(1);
        let count = repeats(period);
        lines.extend(callers[..period].iter().map(call));
        match (period, count) {
            (_, 1) => {}
            (1, _) => lines.push(format!("(that call repeats {count} times)")),
            _ => lines.push(format!("(those {period} calls repeat {count} times)")),
        }
        callers = &callers[period * count..];
    }
    if lines.len() > MAX_CHAIN {
        let middle = MAX_CHAIN / 2..lines.len() - MAX_CHAIN / 2;
        lines.splice(middle.clone(), [format!("({} more)", middle.len())]);
    }
    lines.iter().map(|line| format!("\n  {line}")).collect()
}

fn call(frame: &Frame) -> String {
    let text = frame.text().to_string();
    format!(
        "called from {}:{}:{}: {:.80}",
        frame.file,
        frame.line(),
        frame.column(),
        text.lines().next().unwrap_or_default()
    )
}
