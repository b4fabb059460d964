//! The typos of a person who edits a file: lines cut, repeated, swapped, or given another type.

use fastrand::Rng;

use crate::differential::case::Draw;

const VALUES: [&str; 18] = [
    "",
    "null",
    "~",
    "\"\"",
    "0",
    "-7",
    "1.5",
    "0777",
    "1e3",
    "true",
    "no",
    "text",
    "'1'",
    "2024-01-02",
    "[]",
    "[a, 1]",
    "{}",
    "{a: b}",
];

pub(super) fn damaged(text: &str, random: &mut Rng) -> String {
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    for _ in 0..random.pick(&[1, 1, 1, 2, 3]) {
        // Much of a values file is comments, to which nothing happens.
        let counts = |line: &str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
        let places = Vec::from_iter((0..lines.len()).filter(|&index| counts(&lines[index])));
        let Some(&at) = random.choice(&places) else { break };
        let run = at..lines.len().min(at + random.pick(&[1, 1, 2, 5]));
        match random.u8(..10) {
            0 | 1 => _ = lines.drain(run),
            2 => {
                let kept = lines[at].floor_char_boundary(random.usize(..lines[at].len()));
                lines[at].truncate(kept);
            }
            3 | 4 => _ = lines.splice(at..at, lines[run].to_vec()),
            5 => lines.swap(at, run.end - 1 + usize::from(run.end < places[places.len() - 1])),
            6 => lines.swap(at, random.pick(&places)),
            _ => lines[at] = retyped(&lines[at], random.pick(&VALUES)),
        }
    }
    lines.join("\n") + "\n"
}

fn retyped(line: &str, value: &str) -> String {
    let after = |mark: &str| line.find(mark).map(|at| at + mark.len());
    let indent = line.len() - line.trim_start().len();
    match after(": ").or(line.ends_with(':').then_some(line.len())).or_else(|| after("- ")) {
        Some(start) => format!("{} {value}", line[..start].trim_end()),
        None => format!("{}{value}", &line[..after("=").unwrap_or(indent)]),
    }
}
