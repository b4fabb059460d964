//! The hosts that the user's `~/.ssh/config` has other names for.
//!
//! `ssh -G` would say, but it takes longer than a small run, and runs the commands of `Match exec`.

use std::path::{Path, PathBuf};

use careen_files::Address;
use careen_go::path::Pattern;

/// ssh's own limit.
const MAX_INCLUDE_DEPTH: usize = 16;

/// `url` on the host that ssh would really connect to, if that is another.
pub(crate) fn unaliased(url: &str) -> Option<String> {
    let address = Address::new(url);
    let alias = address.ssh_host()?;
    let folder = std::env::home_dir()?.join(".ssh");
    let host = host_name(alias, &folder.join("config"), &folder, 0)?;
    Some(address.on_ssh_host(&host.replace("%h", alias)))
}

/// The first `HostName` that holds for `alias`.
fn host_name(alias: &str, file: &Path, ssh_folder: &Path, depth: usize) -> Option<String> {
    if depth >= MAX_INCLUDE_DEPTH {
        return None;
    }
    let text = std::fs::read_to_string(file).ok()?;
    let mut applies = true;
    for line in text.lines() {
        let words = line.split([' ', '\t', '=']).map(|word| word.trim_matches('"'));
        let mut words = words.filter(|word| !word.is_empty()).take_while(|word| !word.starts_with('#'));
        match &*words.next().unwrap_or_default().to_ascii_lowercase() {
            "host" => {
                let (refused, named): (Vec<_>, Vec<_>) = words.partition(|word| word.starts_with('!'));
                let is_alias = |word: &&str| matches(&word.trim_start_matches('!').to_lowercase(), alias);
                applies = named.iter().any(is_alias) && !refused.iter().any(is_alias);
            }
            "match" => applies = false,
            "hostname" if applies => return words.next().map(str::to_owned),
            "include" if applies => {
                let mut files = words.flat_map(|pattern| included(pattern, ssh_folder));
                if let Some(host) = files.find_map(|file| host_name(alias, &file, ssh_folder, depth + 1)) {
                    return Some(host);
                }
            }
            _ => {}
        }
    }
    None
}

/// The files that `pattern` names, which may have wildcards in its last step.
fn included(pattern: &str, ssh_folder: &Path) -> Vec<PathBuf> {
    let pattern = match pattern.strip_prefix("~/") {
        Some(in_home) => ssh_folder.join("..").join(in_home),
        None => ssh_folder.join(pattern),
    };
    let name = pattern.file_name().unwrap_or_default().to_string_lossy();
    let Some(Ok(entries)) = pattern.parent().map(Path::read_dir) else { return Vec::new() };
    let mut files = Vec::new();
    for entry in entries.flatten() {
        if matches(&name, &entry.file_name().to_string_lossy()) {
            files.push(entry.path());
        }
    }
    files.sort();
    files
}

fn matches(pattern: &str, text: &str) -> bool {
    Pattern::new(pattern).is_ok_and(|pattern| pattern.matches(text))
}
