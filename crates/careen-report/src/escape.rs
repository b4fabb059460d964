//! Keeps a stranger's text from acting as markup, or as a command to a terminal.

use std::borrow::Cow;

/// One line, with control characters and overrides of the writing direction spelled out.
pub fn line(text: &str) -> Cow<'_, str> {
    // XML has no way to hold the last two.
    let is_active = |c: char| {
        (c.is_control() && c != '\t')
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) || !text.contains(is_active) {
        return text.into();
    }
    text.chars().map(|c| if is_active(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// One line for an HTML or XML element, or for a quoted attribute.
pub fn html(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    push_html(&mut escaped, text);
    escaped
}

/// Adds [`html`] of `text` to `page`.
pub(crate) fn push_html(page: &mut String, text: &str) {
    let text = line(text);
    let mut done = 0;
    for (at, byte) in text.bytes().enumerate() {
        let entity = match byte {
            b'&' => "&amp;",
            b'<' => "&lt;",
            b'>' => "&gt;",
            b'"' => "&quot;",
            b'\'' => "&#39;",
            _ => continue,
        };
        page.extend([&text[done..at], entity]);
        done = at + 1;
    }
    page.push_str(&text[done..]);
}

/// One line as a Markdown code span, in which there are no links, mentions or tags.
pub fn code_span(text: &str) -> String {
    let ticks = backticks_for(text, 1);
    let text = line(text);
    if text.contains('`') || text.is_empty() {
        format!("{ticks} {text} {ticks}")
    } else {
        format!("`{text}`")
    }
}

/// A run of backticks that nothing in `text` can close.
pub(crate) fn backticks_for(text: &str, at_least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).fold(at_least, usize::max))
}

/// Indents a line that would end the code fence into which a workflow pastes the report.
pub(crate) fn inside_fence(line: String) -> String {
    let text = line.trim_start_matches(' ');
    let is_fence = line.len() - text.len() < 4 && (text.starts_with("```") || text.starts_with("~~~"));
    if is_fence { format!("    {text}") } else { line }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_breaks_out() {
        assert_eq!(line("a\u{1b}[31m\n\u{202e}"), r"a\u{1b}[31m\n\u{202e}");
        assert_eq!(html("<a href='x'>&"), "&lt;a href=&#39;x&#39;&gt;&amp;");
        assert_eq!(html("a\u{ffff}"), r"a\u{ffff}");
        assert_eq!(code_span("a `` @b"), "``` a `` @b ```");
        assert_eq!(inside_fence("  ```".into()), "    ```");
    }
}
