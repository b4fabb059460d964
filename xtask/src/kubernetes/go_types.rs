//! What Kubernetes' Go types say and its published OpenAPI documents do not.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::Result;

/// The structs and enumerations of Go packages, by names such as `apps.v1.Deployment`.
#[derive(Default)]
pub(super) struct GoTypes {
    structs: BTreeMap<String, Struct>,
    enumerations: BTreeSet<String>,
    constants: BTreeMap<String, BTreeSet<String>>,
}

#[derive(Default)]
struct Struct {
    /// By their names in JSON.
    fields: BTreeMap<String, GoField>,
    embedded: Vec<String>,
}

pub(super) struct GoField {
    /// A pointer tells a zero from an absent value.
    pub is_pointer: bool,
    pub omits_empty: bool,
    type_name: String,
}

impl GoTypes {
    /// Reads each `GROUP/VERSION` folder under `folder`.
    pub(super) fn read_groups(&mut self, folder: &Path) -> Result<()> {
        for group in folders(folder)? {
            for version in folders(&folder.join(&group))? {
                for file in std::fs::read_dir(folder.join(&group).join(&version))? {
                    let file = file?;
                    let name = file.file_name().to_string_lossy().into_owned();
                    if name.ends_with(".go") && !name.ends_with("_test.go") && !name.contains("generated") {
                        self.read_file(&format!("{group}.{version}"), &std::fs::read_to_string(file.path())?);
                    }
                }
            }
        }
        Ok(())
    }

    /// The files are formatted by gofmt, so each declaration has its own line.
    fn read_file(&mut self, package: &str, text: &str) {
        let (mut open_struct, mut is_marked_enum) = (None, false);
        for line in text.lines() {
            match Vec::from_iter(line.split_whitespace())[..] {
                ["//", "+enum" | "+k8s:enum"] => is_marked_enum = true,
                [first, ..] if first.starts_with("//") => {}
                ["type", name, shape, ..] => {
                    let name = format!("{package}.{name}");
                    if std::mem::take(&mut is_marked_enum) {
                        self.enumerations.insert(name.clone());
                    }
                    open_struct = (shape == "struct").then_some(name);
                }
                ["}"] => open_struct = None,
                [_, type_name, "=", literal, ..] | ["const", _, type_name, "=", literal, ..] => {
                    let known = self.constants.entry(format!("{package}.{type_name}")).or_default();
                    known.insert(literal.to_owned());
                }
                ref words => {
                    if let Some(name) = &open_struct {
                        self.structs.entry(name.clone()).or_default().add(package, words);
                    }
                }
            }
        }
    }

    pub(super) fn field(&self, type_name: &str, field: &str) -> Option<&GoField> {
        let found = self.structs.get(type_name)?;
        found.fields.get(field).or_else(|| found.embedded.iter().find_map(|inner| self.field(inner, field)))
    }

    /// The values that `field` may have, if it is an enumeration whose constants are all plain text.
    pub(super) fn choices(&self, field: &GoField) -> Option<Vec<&str>> {
        let constants = self.constants.get(self.enumerations.get(&field.type_name)?)?;
        constants.iter().map(|literal| literal.strip_prefix('"')?.strip_suffix('"')).collect()
    }
}

impl Struct {
    fn add(&mut self, package: &str, words: &[&str]) -> Option<()> {
        let tag_position = words.iter().position(|word| word.starts_with('`'))?;
        let tag = words.iter().find_map(|word| word.trim_start_matches('`').strip_prefix("json:\""))?;
        let tag = tag.split('"').next()?;
        let written = words[tag_position.checked_sub(1)?];
        let type_name = match written.trim_start_matches(['*', '[', ']']) {
            local if !local.contains('.') => format!("{package}.{local}"),
            imported => imported.replace("corev1.", "v1.").replace("v1.", "core.v1."),
        };
        match tag.split(',').next()? {
            "" => self.embedded.push(type_name),
            name => {
                let (is_pointer, omits_empty) = (written.starts_with('*'), tag.contains(",omit"));
                self.fields.insert(name.to_owned(), GoField { is_pointer, omits_empty, type_name });
            }
        }
        Some(())
    }
}

fn folders(parent: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in std::fs::read_dir(parent)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            names.push(entry.file_name().to_string_lossy().into_owned());
        }
    }
    Ok(names)
}
