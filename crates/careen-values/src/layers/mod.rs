//! The user's layers, filled from files and flags: `values` < `secret-values` < `set` < `service`.

mod mapping;
mod stack;
mod transfer;

use careen_yaml::{Map, Text};
use foldhash::HashMap;

pub use self::mapping::Mapping;
pub use self::stack::{Exported, Stack};
pub use self::transfer::{Export, Report, Transfer, Transfers};
use crate::origin::Lines;
use crate::{
    Assignments, Evaluator, Layer, Marks, Origins, Path, PathError, Place, ReadError, SecretError, SecretKey,
    SecretTexts, SetError, TreeError, ValuesFormat, merge, read_values,
};

/// A file that could not be added.
#[derive(Debug, Clone, thiserror::Error)]
#[error("failed to parse {name}: {fault}")]
pub struct FileError {
    pub name: String,
    pub fault: Box<FileFault>,
}

#[derive(Debug, Clone, thiserror::Error)]
pub enum FileFault {
    #[error(transparent)]
    Unreadable(#[from] careen_files::Error),
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("line {line}: {error}")]
    Template { line: u32, error: TreeError },
    #[error(transparent)]
    Secret(#[from] SecretError),
    #[error(transparent)]
    Path(#[from] PathError),
    #[error("mapping {position} needs `{field}`, a path")]
    Mapping { position: usize, field: &'static str },
    #[error("it must be a list of `{{sourcePath, targetPath}}`")]
    NotMappings,
}

impl FileError {
    pub fn new(name: &str, fault: impl Into<FileFault>) -> Self {
        Self { name: name.to_owned(), fault: Box::new(fault.into()) }
    }
}

/// Each `add_` method fills its own layer, so only the order of calls within a layer matters.
/// Inputs must come before the templated files and mappings that read them.
///
/// ```
/// # use careen_values::*;
/// let mut layers = Layers::with_origins();
/// layers.add_service_values("ci.yaml", b"image: {tag: b7}")?;
/// layers.add_values("site.yaml", b"image:\n  name: web\n  tag: old")?;
/// assert_eq!(layers.merged()?, read_values(b"image: {name: web, tag: b7}")?);
/// let origin = &layers.origins()?[&Path::parse(".image.name")?];
/// assert_eq!(origin.place, Place::File { name: "site.yaml".into(), line: 2 });
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
pub struct Layers {
    trees: Trees,
    secrets: SecretTexts,
    /// Present if origins are wanted.
    twins: Option<(Trees, Marks)>,
    files: Vec<ValuesFile>,
    format: ValuesFormat,
}

/// A file that went into the layers.
#[derive(Clone)]
pub struct ValuesFile {
    pub name: String,
    pub contents: Vec<u8>,
}

#[derive(Clone, Default)]
struct Trees {
    stack: Stack,
    inputs: Option<Map>,
}

impl Trees {
    /// What templated files and mappings read.
    fn source(&self) -> &Map {
        self.inputs.as_ref().unwrap_or(&self.stack.values)
    }
}

impl Layers {
    /// Layers that remember where each leaf was written. The default ones spend nothing on that.
    pub fn with_origins() -> Self {
        Self { twins: Some(Default::default()), ..Self::default() }
    }

    /// These layers, with [`Self::add_values`] reading its files in `format`.
    pub fn in_format(self, format: ValuesFormat) -> Self {
        Self { format, ..self }
    }

    /// Inputs feed templated files and mappings. The chart never sees them.
    pub fn add_inputs(&mut self, name: &str, file: &[u8]) -> Result<(), FileError> {
        self.add(read(name, file)?, Layer::Values, name, file, |trees| trees.inputs.get_or_insert_default());
        Ok(())
    }

    pub fn add_values(&mut self, name: &str, file: &[u8]) -> Result<(), FileError> {
        let values = self.format.read(file).map_err(|error| FileError::new(name, error))?;
        self.add(values, Layer::Values, name, file, |trees| &mut trees.stack.values);
        Ok(())
    }

    pub fn add_templated_values(
        &mut self,
        name: &str,
        file: &[u8],
        evaluator: &Evaluator,
    ) -> Result<(), FileError> {
        let mut written_at = HashMap::default();
        let mut note = |rendered: &Path, written: &Path| {
            written_at.extend((rendered != written).then(|| (rendered.clone(), written.clone())))
        };
        let values = evaluator
            .evaluate_noting_keys(&read(name, file)?, self.trees.source(), &mut note)
            .map_err(|error| {
                FileError::new(name, FileFault::Template { line: Lines::of(file).find(&error.path.0), error })
            })?;
        if let Some((twins, marks)) = &mut self.twins {
            let (lines, name) = (Lines::of(file), Text::from(name));
            let place = |path: &Path| Place::File {
                name: name.clone(),
                line: lines.find(&written_at.get(path).unwrap_or(path).0),
            };
            merge(
                &mut twins.stack.values,
                &marks.of_map(&values, Layer::Values, &mut Path::default(), &place),
            );
        }
        merge(&mut self.trees.stack.values, &values);
        Ok(())
    }

    /// Applies mappings to the `values` layer, and says of each whether its source was present.
    /// All of them read the source tree as it is now.
    pub fn apply_mappings(&mut self, mappings: &[Mapping]) -> Result<Vec<bool>, PathError> {
        let source = self.trees.source().clone();
        let applied = mappings
            .iter()
            .map(|mapping| mapping.apply(&source, &mut self.trees.stack.values))
            .collect::<Result<_, _>>()?;
        if let Some((twins, marks)) = &mut self.twins {
            let source_twin = twins.source().clone();
            mappings.iter().try_for_each(|mapping| {
                mapping.apply_to_twin(&source, &source_twin, &mut twins.stack.values, marks)
            })?;
        }
        Ok(applied)
    }

    pub fn add_secret_values(&mut self, name: &str, file: &[u8], key: &SecretKey) -> Result<(), FileError> {
        let values = key.decrypt(file, &mut self.secrets).map_err(|error| FileError::new(name, error))?;
        self.add(values, Layer::SecretValues, name, file, |trees| &mut trees.stack.secret_values);
        Ok(())
    }

    /// Flags of one kind keep their order, and the kinds are put in helm's.
    pub fn add_set(&mut self, assignments: Assignments) {
        let flag = assignments.flag();
        let position = self.trees.stack.set.partition_point(|earlier| earlier.flag() <= flag);
        if let Some((twins, marks)) = &mut self.twins {
            let twin = assignments.with_values(|path, value| {
                marks.of_value(value, Layer::Set, &mut path.clone(), &|_| Place::Flag(flag))
            });
            twins.stack.set.insert(position, twin);
        }
        self.trees.stack.set.insert(position, assignments);
    }

    pub fn add_service_values(&mut self, name: &str, file: &[u8]) -> Result<(), FileError> {
        self.add(read(name, file)?, Layer::Service, name, file, |trees| &mut trees.stack.service);
        Ok(())
    }

    fn add(&mut self, values: Map, layer: Layer, name: &str, file: &[u8], tree: fn(&mut Trees) -> &mut Map) {
        if let Some((twins, marks)) = &mut self.twins {
            merge(tree(twins), &marks.of_file(&values, layer, name, file, &Path::default()));
            self.files.push(ValuesFile { name: name.to_owned(), contents: file.to_vec() });
        }
        merge(tree(&mut self.trees), &values);
    }

    /// In the order that they were added. There are none unless these layers remember origins.
    pub fn files(&self) -> &[ValuesFile] {
        &self.files
    }

    pub fn stack(&self) -> &Stack {
        &self.trees.stack
    }

    /// The stack with marks for leaves, if these layers remember origins.
    pub fn twin(&self) -> Option<(&Stack, &Marks)> {
        self.twins.as_ref().map(|(twins, marks)| (&twins.stack, marks))
    }

    pub fn secrets(&self) -> &SecretTexts {
        &self.secrets
    }

    /// `None` if the `service` layer is empty as it is.
    pub fn without_service(&self) -> Option<Self> {
        let mut rest = (!self.trees.stack.service.is_empty()).then(|| self.clone())?;
        rest.trees.stack.service = Map::new();
        rest.twins.iter_mut().for_each(|(twins, _)| twins.stack.service = Map::new());
        Some(rest)
    }

    /// All layers as one tree, with nulls kept.
    pub fn merged(&self) -> Result<Map, SetError> {
        self.stack().merged()
    }

    /// The origins of [`Self::merged`]. There are none unless these layers remember them.
    pub fn origins(&self) -> Result<Origins, SetError> {
        self.twin().map_or(Ok(Origins::new()), |(twin, marks)| Ok(marks.read(&twin.merged()?)))
    }
}

fn read(name: &str, file: &[u8]) -> Result<Map, FileError> {
    read_values(file).map_err(|error| FileError::new(name, error))
}
