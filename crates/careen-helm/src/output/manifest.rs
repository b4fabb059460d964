//! Checks each rendered document, and reads its kind and its hooks. The text is never reformatted.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use careen_yaml::{Dialect, Problem, Text, Value};

use super::split::split;
use crate::fields::Fields;
use crate::version::LastNewline;
use crate::{FileProblem, Rules, Warning};

/// All that one template printed.
#[derive(Debug, Clone)]
pub struct RenderedFile {
    pub source: Text,
    pub text: Arc<String>,
}

#[derive(Clone)]
pub struct Manifest {
    /// The template's path, such as `web/templates/service.yaml`.
    pub source: Text,
    pub kind: Text,
    /// Empty unless this is a hook.
    pub events: Vec<HookEvent>,
    file: Arc<String>,
    range: Range<usize>,
    last_newline: LastNewline,
    object: Option<Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HookEvent {
    PreInstall,
    PostInstall,
    PreDelete,
    PostDelete,
    PreUpgrade,
    PostUpgrade,
    PreRollback,
    PostRollback,
    Test,
}

impl Manifest {
    pub fn text(&self) -> &str {
        &self.file[self.range.clone()]
    }

    /// The text that Helm reads an object from. Its last newline counts where a block scalar ends it, and
    /// Helm 4 may lose that on the way to a post-renderer.
    pub fn installed_text(&self, has_post_renderer: bool) -> Cow<'_, str> {
        let rest = &self.file.as_bytes()[self.range.end..];
        if !has_post_renderer || self.last_newline.is_restored(rest) {
            [self.text(), "\n"].concat().into()
        } else {
            self.text().into()
        }
    }

    /// Its object as the Kubernetes libraries read it, under [`Options::keeps_objects`](crate::Options::keeps_objects).
    /// There is none if its text may hold several documents.
    pub fn object(&self) -> Option<&Value> {
        self.object.as_ref()
    }

    pub fn is_test(&self) -> bool {
        self.events.contains(&HookEvent::Test)
    }
}

impl std::fmt::Debug for Manifest {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {:?}", self.source, self.text())
    }
}

impl HookEvent {
    fn parse(name: &str) -> Option<Self> {
        Some(match name.trim().to_lowercase().as_str() {
            "pre-install" => Self::PreInstall,
            "post-install" => Self::PostInstall,
            "pre-delete" => Self::PreDelete,
            "post-delete" => Self::PostDelete,
            "pre-upgrade" => Self::PreUpgrade,
            "post-upgrade" => Self::PostUpgrade,
            "pre-rollback" => Self::PreRollback,
            "post-rollback" => Self::PostRollback,
            "test" | "test-success" => Self::Test,
            _ => return None,
        })
    }
}

/// The documents of one rendered file, up to the first that is at fault.
pub(crate) struct Documents {
    pub(super) file: RenderedFile,
    pub(super) manifests: Vec<Manifest>,
    pub(super) warnings: Vec<Warning>,
    /// With the line at which that document starts.
    pub(super) fault: Option<(u32, FileProblem)>,
}

impl Documents {
    pub(crate) fn of(source: Text, printed: Vec<u8>, rules: &Rules, keeps_objects: bool) -> Self {
        let (text, fault) = match String::from_utf8(printed) {
            Ok(text) => (text, None),
            Err(error) => {
                let line = careen_yaml::line_at(error.as_bytes(), error.utf8_error().valid_up_to());
                let fault = careen_yaml::Error::new(line, Problem::Encoding("invalid UTF-8 octet sequence"));
                (String::from_utf8_lossy(error.as_bytes()).into_owned(), Some((line, fault.into())))
            }
        };
        let file = RenderedFile { source, text: Arc::new(text) };
        let mut documents = Self { file, manifests: Vec::new(), warnings: Vec::new(), fault };
        for range in split(documents.file.text.as_bytes(), rules.splitting) {
            if let Err(mut problem) = documents.add(range.clone(), rules, keeps_objects) {
                let first_line = careen_yaml::line_at(documents.file.text.as_bytes(), range.start);
                if let FileProblem::Yaml(careen_yaml::Error { line: line @ 1.., .. }) = &mut problem {
                    *line += first_line - 1;
                }
                documents.fault = Some((first_line, problem));
                break;
            }
        }
        documents
    }

    fn add(&mut self, range: Range<usize>, rules: &Rules, keeps_object: bool) -> Result<(), FileProblem> {
        let RenderedFile { source, text } = &self.file;
        let document = &text[range.clone()];
        let object = if keeps_object { lone_object(document) } else { None };
        let document = document.strip_prefix('\u{feff}').unwrap_or(document);
        let head = match &object {
            Some(object) => object.clone(),
            None => {
                careen_yaml::read_fields(document, Dialect::Kubernetes, &["apiVersion", "kind", "metadata"])?
            }
        };
        let head = Fields::of(&head, "the document")?;
        let metadata = head.inner("metadata")?;
        head.text("apiVersion").and(metadata.text("name"))?;
        let (kind, annotations) = (head.text("kind")?, metadata.text_map("annotations")?);

        let names = annotations.as_ref().and_then(|annotations| annotations.get("helm.sh/hook")?.as_str());
        match names.into_iter().flat_map(|names| names.split(',')).map(HookEvent::parse).collect() {
            Some(events) => self.manifests.push(Manifest {
                source: source.clone(),
                kind,
                events,
                file: Arc::clone(text),
                range,
                last_newline: rules.last_newline,
                object,
            }),
            None => self
                .warnings
                .push(Warning::UnknownHook { file: source.clone(), names: names.unwrap_or_default().into() }),
        }
        Ok(())
    }
}

/// The object that `text` is installed as, if it is one document and has no fault.
fn lone_object(text: &str) -> Option<Value> {
    if text.contains("\n---") || text.contains("\n...") || text.starts_with("---") {
        return None;
    }
    careen_yaml::read(&[text, "\n"].concat(), Dialect::Kubernetes).ok()
}
