//! Built-in kinds, against what kube-apiserver 1.34 answered. Each file in `objects/` is a case file, as `xtask/cases`
//! describes, and `cargo xtask record` fills in the answers. A refusal's words are there for the reader.

#![cfg(test)]

use std::path::Path;

use careen_server::{Apply, Request, Schemas};
use cases::{REFUSED, Step, Tree};

/// careen's answer, in the form of a recording.
fn answer(schemas: &Schemas, request: &cases::Request) -> String {
    let apply = Apply::ServerSide;
    let sent = Request { object: &request.object, previous: request.previous.as_ref(), apply };
    if let Some(fault) = schemas.check(sent).faults.iter().find(|fault| fault.code.refuses()) {
        return format!("{REFUSED}{}: {}\n", fault.path, fault.message);
    }
    let Some(previous) = &request.previous else { return "accepted\n".to_owned() };
    let before = schemas.stored(Request { object: previous, previous: None, apply });
    if schemas.stored(sent) == before { "unchanged\n" } else { "changed\n" }.to_owned()
}

#[test]
fn requests_are_answered_as_recorded() -> std::io::Result<()> {
    let schemas = Schemas::new(34);
    let mut count = 0;
    let mut faults = Vec::new();
    for file in cases::files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/objects"))? {
        for case in cases::parse(&std::fs::read_to_string(&file)?)? {
            let mut tree = Tree::default();
            for step in &case.steps {
                match step {
                    Step::Change(change) => tree.apply(change)?,
                    Step::Commit { .. } => panic!("an object has no history"),
                    Step::Check(check) => {
                        let answer = answer(&schemas, &cases::Request::of(check, &tree)?.expect("a request"));
                        if answer.lines().next() != check.expected.lines().next() {
                            let place = format!("{}:{}", file.display(), check.line);
                            faults.push(format!("{place}\ncareen: {answer}server: {}", check.expected));
                        }
                        count += 1;
                    }
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(count > 200, "found only {count} requests");
    Ok(())
}
