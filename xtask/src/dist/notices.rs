//! The licences of the crates that are linked into the program, from their own packages.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use careen_yaml::{Dialect, json};

use crate::Result;
use crate::system::{output, root};

const NAMES: [&str; 6] = ["COPYING", "COPYRIGHT", "LICENCE", "LICENSE", "NOTICE", "UNLICENSE"];

pub(super) fn of_dependencies(platform: &str) -> Result<String> {
    let cargo = |arguments: String| {
        output(Command::new(env!("CARGO")).args(arguments.split(' ')).arg("--locked").current_dir(root()))
    };
    let tree =
        cargo(format!("tree -p careen --edges normal,no-proc-macro --prefix none --target {platform}"))?;
    let linked = BTreeSet::from_iter(tree.lines().map(|line| line.split(" (").next().unwrap_or(line)));
    let metadata = cargo(format!("metadata --format-version 1 --filter-platform {platform}"))?;
    let metadata = json::read(metadata.as_bytes(), Dialect::Kubernetes)?;

    let mut notices =
        "careen holds Rust's standard library (MIT OR Apache-2.0) and these crates.\n\n".to_owned();
    let mut holders_by_text = BTreeMap::<String, BTreeSet<String>>::new();
    for package in metadata["packages"].as_list().unwrap_or_default() {
        let text = |field: &str| package[field].as_str().unwrap_or_default();
        let name = format!("{} v{}", text("name"), text("version"));
        if !linked.contains(&*name) || package["source"].is_null() {
            continue;
        }
        let authors =
            package["authors"].as_list().unwrap_or_default().iter().filter_map(|author| author.as_str());
        let facts =
            [text("license"), text("repository")].into_iter().chain(authors).filter(|fact| !fact.is_empty());
        writeln!(notices, "{name}: {}", Vec::from_iter(facts).join(", "))?;
        for licence in licences_in(&Path::new(text("manifest_path")).with_file_name(""))? {
            holders_by_text.entry(licence).or_default().insert(name.clone());
        }
    }
    for (licence, holders) in holders_by_text {
        write!(notices, "\n{:=<80}\n{}\n\n{licence}\n", "", Vec::from_iter(holders).join(", "))?;
    }
    Ok(notices)
}

/// The notice for a program with this machine's glibc inside it. Debian and Ubuntu have the licence's text.
pub(super) fn of_glibc() -> Result<String> {
    let version = output(Command::new("getconf").arg("GNU_LIBC_VERSION"))?;
    let licence = fs::read_to_string("/usr/share/common-licenses/LGPL-2.1").unwrap_or_else(|_| {
        "The licence is at https://www.gnu.org/licenses/old-licenses/lgpl-2.1.html\n".to_owned()
    });
    Ok(format!(
        "\n{:=<80}\n{}, copyright Free Software Foundation, Inc. and others: LGPL-2.1-or-later\n\n\
         The GNU C Library is linked into this program. A release has its source as glibc-source_*.deb.\n\
         To link careen with another version, run `cargo xtask dist` in careen's source on a machine that has it.\n\n\
         {licence}",
        "",
        version.trim()
    ))
}

/// At any depth, since a crate may carry a C library under its own licence.
fn licences_in(folder: &Path) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_uppercase();
        if entry.file_type()?.is_dir() {
            texts.extend(licences_in(&entry.path())?);
        } else if NAMES.iter().any(|start| name.starts_with(start)) && !name.ends_with(".RS") {
            texts.push(String::from_utf8_lossy(&fs::read(entry.path())?).trim_end().to_owned());
        }
    }
    Ok(texts)
}
