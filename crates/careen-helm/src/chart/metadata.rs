//! Chart.yaml.

use careen_go::semver::{Constraints, Version};
use careen_yaml::{Dialect, Map, Text, Value};
use foldhash::HashSet;

use crate::FileProblem;
use crate::fields::Fields;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Metadata {
    pub api_version: Text,
    pub name: Text,
    pub version: Text,
    pub app_version: Text,
    pub kube_version: Text,
    /// `type`: empty, `application` or `library`.
    pub kind: Text,
    pub description: Text,
    pub home: Text,
    pub icon: Text,
    pub sources: Vec<Text>,
    pub keywords: Vec<Text>,
    pub maintainers: Vec<Maintainer>,
    pub condition: Text,
    pub tags: Text,
    pub deprecated: bool,
    /// Its values are strings.
    pub annotations: Option<Map>,
    /// Helm treats an absent list and an empty one differently.
    pub dependencies: Option<Vec<Dependency>>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Maintainer {
    pub name: Text,
    pub email: Text,
    pub url: Text,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Dependency {
    pub name: Text,
    pub version: Text,
    pub repository: Text,
    pub alias: Text,
    pub condition: Text,
    pub tags: Vec<Text>,
    pub enabled: bool,
    /// As written: each should be a name, or a map with `child` and `parent`.
    pub import_values: Vec<Value>,
    /// Likewise. Helm ignores these.
    pub export_values: Vec<Value>,
}

impl Metadata {
    /// Helm 4 picks its loader by the top chart's `apiVersion`, and never looks at a subchart's.
    pub(super) fn read(file: &[u8], checks_api_version: bool) -> Result<Self, FileProblem> {
        let document = read_document(file)?;
        let fields = Fields::of(&document, "the document")?;
        let text = |name| fields.text(name).map(sanitized);
        let texts = |name| fields.texts(name).map(|texts| texts.into_iter().map(sanitized).collect());
        let metadata = Self {
            api_version: Some(fields.text("apiVersion")?)
                .filter(|given| !given.is_empty())
                .unwrap_or("v1".into()),
            name: text("name")?,
            version: fields.text("version")?,
            app_version: text("appVersion")?,
            kube_version: text("kubeVersion")?,
            kind: fields.text("type")?,
            description: text("description")?,
            home: text("home")?,
            icon: text("icon")?,
            sources: texts("sources")?,
            keywords: texts("keywords")?,
            maintainers: fields.list("maintainers", Maintainer::read)?.unwrap_or_default(),
            condition: text("condition")?,
            tags: text("tags")?,
            deprecated: fields.flag("deprecated")?,
            annotations: fields.text_map("annotations")?,
            dependencies: dependencies(fields)?,
        };
        metadata.fault(checks_api_version).map_or(Ok(metadata), |fault| Err(FileProblem::Invalid(fault)))
    }

    fn fault(&self, checks_api_version: bool) -> Option<String> {
        let Self { api_version, name, version, kind, .. } = self;
        Some(if checks_api_version && api_version != "v1" && api_version != "v2" {
            format!("unsupported chart version: apiVersion is {api_version:?}, and must be v1 or v2")
        } else if name.is_empty() {
            "chart.metadata.name is required".to_owned()
        } else if name == "." || name == ".." || name.contains('/') {
            format!("chart.metadata.name {name:?} is invalid")
        } else if version.is_empty() {
            "chart.metadata.version is required".to_owned()
        } else if Version::parse(version).is_err() {
            format!("chart.metadata.version {version:?} is invalid")
        } else if !matches!(kind.as_str(), "" | "application" | "library") {
            "chart.metadata.type must be application or library".to_owned()
        } else {
            return None;
        })
    }

    pub(crate) fn is_library(&self) -> bool {
        self.kind == "library"
    }

    /// Whether the chart may be installed on this version of Kubernetes.
    pub(crate) fn runs_on(&self, kube_version: &str) -> bool {
        self.kube_version.is_empty() || is_in_range(kube_version, &self.kube_version)
    }
}

impl Maintainer {
    fn read(entry: &Value) -> Result<Self, FileProblem> {
        let fields = entry_fields(entry, "maintainers")?;
        let text = |name| fields.text(name).map(sanitized);
        Ok(Self { name: text("name")?, email: text("email")?, url: text("url")? })
    }
}

impl Dependency {
    fn read(entry: &Value) -> Result<Self, FileProblem> {
        let fields = entry_fields(entry, "dependencies")?;
        let text = |name| fields.text(name).map(sanitized);
        let (name, alias) = (text("name")?, fields.text("alias")?);
        if !alias.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-') {
            return Err(FileProblem::Invalid(format!(
                "dependency {name:?} has disallowed characters in the alias"
            )));
        }
        Ok(Self {
            name,
            alias,
            version: text("version")?,
            repository: text("repository")?,
            condition: text("condition")?,
            tags: fields.texts("tags")?.into_iter().map(sanitized).collect(),
            enabled: fields.flag("enabled")?,
            import_values: fields.list("import-values", |entry| Ok(entry.clone()))?.unwrap_or_default(),
            export_values: match fields.get("export-values") {
                Value::Null => Vec::new(),
                given => given.as_list().unwrap_or(std::slice::from_ref(given)).to_vec(),
            },
        })
    }

    /// The name that the subchart goes by: its alias, if it has one.
    pub fn local_name(&self) -> &Text {
        if self.alias.is_empty() { &self.name } else { &self.alias }
    }

    /// Whether `chart` has this name, and a version in this range.
    pub(crate) fn is_met_by(&self, chart: &Metadata) -> bool {
        chart.name == self.name && is_in_range(&chart.version, &self.version)
    }
}

fn is_in_range(version: &str, range: &str) -> bool {
    matches!((Version::parse(version), Constraints::parse(range)), (Ok(version), Ok(range)) if range.allows(&version))
}

/// The list in requirements.yaml or a lock file.
pub(super) fn read_dependencies(file: &[u8]) -> Result<Option<Vec<Dependency>>, FileProblem> {
    let document = read_document(file)?;
    let fields = Fields::of(&document, "the document")?;
    // A lock lists a chart once for each alias, without the aliases.
    if fields.get("digest").is_null() {
        dependencies(fields)
    } else {
        fields.list("dependencies", Dependency::read)
    }
}

fn dependencies(fields: Fields) -> Result<Option<Vec<Dependency>>, FileProblem> {
    let declared = fields.list("dependencies", Dependency::read)?;
    let mut names = HashSet::default();
    match declared.iter().flatten().map(Dependency::local_name).find(|&name| !names.insert(name)) {
        Some(name) => {
            Err(FileProblem::Invalid(format!("more than one dependency with name or alias {name:?}")))
        }
        None => Ok(declared),
    }
}

fn read_document(file: &[u8]) -> Result<Value, careen_yaml::Error> {
    careen_yaml::read(&careen_yaml::to_text(file)?, Dialect::Kubernetes)
}

fn entry_fields<'a>(entry: &'a Value, list: &str) -> Result<Fields<'a>, FileProblem> {
    if entry.is_null() {
        return Err(FileProblem::Invalid(format!("{list} must not contain empty or null nodes")));
    }
    Fields::of(entry, list)
}

/// White space becomes spaces, and other characters that do not print are dropped.
fn sanitized(text: Text) -> Text {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text;
    }
    text.chars()
        .map(|c| if c.is_whitespace() { ' ' } else { c })
        .filter(|&c| careen_go::rune::is_printable(c))
        .collect()
}
