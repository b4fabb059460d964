//! Lines up a template with the text that it gave, to tell which action printed which part.

use std::ops::Range;

/// One action of a template, and what it printed.
#[derive(Debug, PartialEq)]
pub(super) struct Hole {
    /// Where the template has the action, with its braces.
    pub action: Range<usize>,
    /// Where the result has its output.
    pub filled: Range<usize>,
}

/// Each action of `template`. `None` unless `result` is the template's own text with something in the place of each.
pub(super) fn of(template: &str, result: &str) -> Option<Vec<Hole>> {
    let mut holes = Vec::new();
    let mut start = template.find("{{")?;
    let mut done = result.starts_with(&template[..start]).then_some(start)?;
    loop {
        let end = start + template[start..].find("}}")? + "}}".len();
        let next = template[end..].find("{{").map(|offset| end + offset);
        let literal = &template[end..next.unwrap_or(template.len())];
        let length = match next {
            // Nothing tells where one of two actions side by side ends.
            Some(_) if literal.is_empty() => return None,
            Some(_) => result[done..].find(literal)?,
            None => result[done..].strip_suffix(literal)?.len(),
        };
        holes.push(Hole { action: start..end, filled: done..done + length });
        done += length + literal.len();
        match next {
            Some(next) => start = next,
            None => return Some(holes),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_action_is_paired_with_its_output() {
        let holes = of("{{a}}-x-{{ b }}!", "web-x-eu-1!").unwrap();
        assert_eq!(holes, [Hole { action: 0..5, filled: 0..3 }, Hole { action: 8..15, filled: 6..10 }]);
    }

    #[test]
    fn a_result_that_lacks_the_text_of_the_template_has_no_holes() {
        assert_eq!(of("{{ if .a }}x{{ end }}", ""), None);
        assert_eq!(of("web-{{a}}", "api-1"), None);
        assert_eq!(of("web", "web"), None);
    }
}
