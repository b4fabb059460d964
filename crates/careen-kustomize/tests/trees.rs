//! Whole builds. Each file in `trees/` is a case file, as `xtask/cases` describes, and a new case needs no code.
//!
//! After `<<< output` comes what kustomize 5.8.1 prints, which `cargo xtask record` fills in. After `<<< error` comes
//! careen's message, for a tree that kustomize refuses too. `<<< warnings` lists careen's warnings, where it has any.

#![cfg(test)]

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use careen_files::Memory;
use careen_kustomize::{HelmOptions, Options, build};
use cases::{Step, Tree};

fn outcome(files: Memory) -> BTreeMap<&'static str, String> {
    let files = Arc::new(files);
    let helm = HelmOptions { files: files.clone(), kube_version: None, api_versions: Vec::new() };
    let parts = match build(&*files, ".", &Options { helm: Some(helm), ..Options::default() }) {
        Ok(built) => {
            let warnings = built.warnings.iter().map(|warning| format!("{warning}\n")).collect();
            vec![("output", built.to_yaml()), ("warnings", warnings)]
        }
        Err(error) => vec![("error", format!("{error}\n"))],
    };
    parts.into_iter().filter(|(name, text)| *name == "output" || !text.is_empty()).collect()
}

#[test]
fn trees_build_as_recorded() -> std::io::Result<()> {
    let mut count = 0;
    for file in cases::files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/trees"))? {
        for case in cases::parse(&std::fs::read_to_string(file)?)? {
            let mut tree = Tree::default();
            let mut expected = BTreeMap::new();
            for step in &case.steps {
                match step {
                    Step::Change(change) => tree.apply(change)?,
                    Step::Check(check) => _ = expected.insert(check.kind.as_str(), check.expected.clone()),
                    Step::Commit { .. } => panic!("a build has no history"),
                }
            }
            let files = tree.files.iter().map(|(path, text)| (path, text.as_str())).collect();
            assert_eq!(outcome(files), expected, "{}", case.title);
            count += 1;
        }
    }
    assert!(count > 50, "found only {count} cases");
    Ok(())
}
