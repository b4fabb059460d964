//! The flags of flate and flux-local that careen spells differently, or does not need.
//!
//! A workflow written for either runs with only the program's name changed. None of this shows in `--help`.

use std::path::Path;

use self::Meaning::{Becomes, Needless, NeedlessWithValue, Refused, Renamed};
use super::Subject;
use crate::cli::output::Failure;

enum Meaning {
    /// A switch that stands for this argument.
    Becomes(&'static str),
    Renamed(&'static str),
    /// A switch for what careen always does, or for a matter of the other tool's insides.
    Needless,
    NeedlessWithValue,
    Refused(&'static str),
}

const USE_SUPPLY: &str = "give the ConfigMap or Secret that holds the variables with --supply";

const SPELLINGS: &[(&str, Meaning)] = &[
    ("--allow-missing-secrets", Becomes("--allow-missing-kinds=Secret")),
    ("--allow-missing-crds", Becomes("--allow-missing-kinds=CustomResourceDefinition")),
    ("--only-crds", Becomes("--only-kinds=CustomResourceDefinition")),
    ("--no-skip-crds", Becomes("--skip-crds=false")),
    ("--no-skip-secrets", Becomes("--skip-secrets=false")),
    ("--no-skip-tests", Becomes("--skip-tests=false")),
    ("--branch-orig", Renamed("--base")),
    ("--label-selector", Renamed("--selector")),
    ("--strip-attrs", Renamed("--strip-attr")),
    ("-A", Needless),
    ("--all-namespaces", Needless),
    ("--enable-helm", Needless),
    ("--enable-images", Needless),
    ("--force-generic-provider", Needless),
    ("--no-enable-dns", Needless),
    ("--no-is-upgrade", Needless),
    ("--no-skip-invalid-kustomization-paths", Needless),
    ("--only-images", Becomes("--owners=false")),
    ("--stream", Needless),
    ("--git-depth", NeedlessWithValue),
    ("--krmignore", NeedlessWithValue),
    ("--log-level", NeedlessWithValue),
    ("--profile", NeedlessWithValue),
    ("--profile-out", NeedlessWithValue),
    ("--source-retry-*", NeedlessWithValue),
    ("--helm-*-cache-mb", NeedlessWithValue),
    ("--kustomize-build-flags", Refused("careen builds with kustomize-controller's own options")),
    ("--no-enable-helm", Refused("use `ks` in place of `all`")),
    (
        "--skip-invalid-kustomization-paths",
        Refused("Flux fails on such a path; --keep-going prints the rest"),
    ),
    ("--substitute", Refused(USE_SUPPLY)),
    ("--substitute-from", Refused(USE_SUPPLY)),
];

/// Rewrites flags to careen's own spelling.
pub(super) fn translate(arguments: Vec<String>) -> Result<Vec<String>, Failure> {
    let mut own = Vec::new();
    let mut arguments = arguments.into_iter();
    while let Some(argument) = arguments.next() {
        let (flag, value) =
            argument.split_once('=').map_or((&*argument, None), |(flag, value)| (flag, Some(value)));
        let is_it = |known: &str| {
            known
                .split_once('*')
                .map_or(known == flag, |(start, end)| flag.starts_with(start) && flag.ends_with(end))
        };
        match SPELLINGS.iter().find(|(known, _)| is_it(known)).map(|(_, meaning)| meaning) {
            None => own.push(argument),
            Some(Becomes(_) | Refused(_)) if matches!(value, Some("false" | "0" | "")) => {}
            Some(Becomes(other)) => own.push((*other).to_owned()),
            Some(Renamed(name)) => own.push(argument.replacen(flag, name, 1)),
            Some(NeedlessWithValue) if value.is_none() => {
                arguments.next();
            }
            Some(Needless | NeedlessWithValue) => {}
            Some(Refused(reason)) => {
                return Err(Failure::new(format_args!("careen has no `{flag}`: {reason}")));
            }
        }
    }
    Ok(own)
}

/// Rewrites a whole command line. flux-local takes the folder as a word where careen takes a name, and lists images
/// under `get cluster`.
pub(super) fn translate_line(arguments: Vec<String>) -> Result<Vec<String>, Failure> {
    let only_images = arguments.iter().any(|argument| argument == "--only-images");
    let mut arguments = translate(arguments)?;
    let has_path = arguments.iter().any(|argument| argument.starts_with("--path") || argument == "-p");
    // A word that is no subject cannot be anything else than a folder.
    let is_get = arguments.get(1).is_some_and(|verb| verb == "get");
    let is_subject = |word: &str| match Subject::of(word) {
        Some(Subject::Clusters | Subject::Sources | Subject::Tree) => is_get,
        other => other.is_some(),
    };
    let is_folder = |word: &str| !is_subject(word) && !has_path && Path::new(word).is_dir();
    match &mut arguments[..] {
        // Its first word is KIND/NAME.
        [_, verb, ..] if verb == "explain" => {}
        [_, verb, what, ..] if verb == "get" && what == "cluster" => {
            *what = if only_images { "images" } else { "all" }.into();
        }
        [_, _, what, word, ..] if what == "all" && is_spelt_as_path(word) => word.insert_str(0, "--path="),
        [_, _, word, ..] if is_spelt_as_path(word) || is_folder(word) => word.insert_str(0, "--path="),
        _ => {}
    }
    Ok(arguments)
}

/// Whether `word` is a path by its spelling alone, since no object can have such a name.
fn is_spelt_as_path(word: &str) -> bool {
    !word.starts_with('-') && (word.contains('/') || word == "." || word == "..")
}
