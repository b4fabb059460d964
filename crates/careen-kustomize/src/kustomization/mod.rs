//! Finds, reads and checks a folder's kustomization file.

pub(crate) mod fields;

use std::sync::Arc;

use careen_files::{Files, Kind};
use careen_go::path;
use careen_yaml::{Text, Value};

use self::fields::Fields;
use crate::decode::{self, Strictness};
use crate::error::{Error, Problem, Result, invalid};
use crate::folder::{File, Folder};
use crate::site::{Site, Source, Step};

const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// A kustomization file as it was written, with nothing checked.
#[derive(Debug, Clone, PartialEq)]
pub struct KustomizationFile {
    pub path: String,
    /// Null if the file is empty.
    pub value: Value,
}

/// Whether kustomize takes a file called `name` for its folder's kustomization.
pub fn is_kustomization_file(name: &str) -> bool {
    FILE_NAMES.contains(&name)
}

/// The path of the kustomization file in `folder`. More than one is an error.
pub fn find_kustomization(files: &dyn Files, folder: &str) -> Result<Option<String>> {
    Ok(file_name(files, folder, folder)?.map(|name| path::join(folder, name)))
}

pub fn read_kustomization(files: &dyn Files, folder: &str) -> Result<Option<KustomizationFile>> {
    let Some(path) = find_kustomization(files, folder)? else { return Ok(None) };
    let value = File { contents: files.read(&path)?, path: path.as_str().into() }.value()?;
    Ok(Some(KustomizationFile { path, value }))
}

fn file_name(files: &dyn Files, folder: &str, shown: &str) -> Result<Option<&'static str>> {
    let mut found = None;
    for name in FILE_NAMES {
        if files.kind(&path::join(folder, name))? == Some(Kind::File) && found.replace(name).is_some() {
            return Err(Problem::SeveralKustomizations(shown.to_owned()).into());
        }
    }
    Ok(found)
}

pub(crate) struct Kustomization {
    pub(crate) fields: Fields,
    pub(crate) file_name: &'static str,
    source: Arc<Source>,
}

impl Kustomization {
    /// Reads the kustomization of `folder`, which the entry `named_by` led to.
    pub(crate) fn load(folder: &Folder, named_by: Option<&Site>) -> Result<Self> {
        let shown = folder.shown(".");
        let name = file_name(folder.files, &folder.locate("."), &shown)?;
        let name = name.ok_or(Problem::NoKustomization(shown))?;
        let file = folder.read(name)?;
        let value = file.value()?;
        let kustomization = Self::new(
            &value,
            name,
            Source::new(file.path, Some(file.contents), named_by),
            Strictness::Strict,
        )?;
        if sets_nothing(&value) {
            return Err(invalid("the kustomization is empty").within(&kustomization.site("")));
        }
        Ok(kustomization)
    }

    /// Takes `value` in place of the folder's own file. As in Flux, which reads that file and writes it
    /// again, unknown fields are left out, and a number passes for text.
    pub(crate) fn supplied(folder: &Folder, value: &Value) -> Result<Self> {
        let name = file_name(folder.files, &folder.locate("."), &folder.shown("."))?;
        // A caller adds to the file's lists, so the file still has the lines of their first entries.
        let contents = name.map(|name| folder.read(name)).transpose()?.map(|file| file.contents);
        let name = name.unwrap_or(FILE_NAMES[0]);
        Self::new(value, name, Source::new(folder.shown(name).into(), contents, None), Strictness::Lenient)
    }

    fn new(
        value: &Value,
        file_name: &'static str,
        source: Arc<Source>,
        strictness: Strictness,
    ) -> Result<Self> {
        let fields = decode::decode(value, strictness).map_err(|error| {
            let site = Site::new(&source, error.path.iter().rev().cloned().collect());
            Error::from(error).within(&site)
        })?;
        let kustomization = Self { fields, file_name, source };
        kustomization.check_type()?;
        Ok(kustomization)
    }

    fn check_type(&self) -> Result<()> {
        let Fields { kind, api_version, .. } = &self.fields;
        let wanted = match kind.as_str() {
            "" | "Kustomization" => "kustomize.config.k8s.io/v1beta1",
            "Component" => "kustomize.config.k8s.io/v1alpha1",
            _ => {
                return Err(invalid("`kind` should be Kustomization or Component").within(&self.site("kind")));
            }
        };
        if !api_version.is_empty() && api_version != wanted {
            return Err(invalid(format!("`apiVersion` should be {wanted}")).within(&self.site("apiVersion")));
        }
        Ok(())
    }

    pub(crate) fn is_component(&self) -> bool {
        self.fields.kind == "Component"
    }

    pub(crate) fn site(&self, field: &'static str) -> Site {
        Site::new(&self.source, [Step::Key(Text::new_static(field))].into())
    }

    /// The entries of the list `field`, each with the place where it is written.
    pub(crate) fn entries<'a, T>(
        &'a self,
        field: &'static str,
        list: &'a [T],
    ) -> impl Iterator<Item = (Site, &'a T)> {
        list.iter().enumerate().map(move |(index, entry)| {
            (Site::new(&self.source, [Step::Key(Text::new_static(field)), Step::Index(index)].into()), entry)
        })
    }
}

/// An empty list counts as a setting, except under the old names that kustomize folds into others.
fn sets_nothing(value: &Value) -> bool {
    let among = |key: &str, names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(key));
    value.as_map().into_iter().flatten().all(|(key, value)| match value {
        Value::Null => true,
        Value::String(text) => text.is_empty() || among(key, &["apiVersion", "kind"]),
        Value::List(items) => {
            items.is_empty() && among(key, &["bases", "imageTags", "helmChartInflationGenerator"])
        }
        _ => false,
    })
}
