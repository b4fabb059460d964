//! Runs a chart's templates again with some of their inputs altered, to see what those lead to.

use std::rc::Rc;
use std::sync::Arc;

use careen_files::Contents;
use careen_template::{Observer, Template};
use careen_values::Path;
use careen_yaml::Text;

use crate::engine::Plan;
use crate::output::split;
use crate::values::Instance;
use crate::{Cache, Chart, Error, HelmVersion, Options, Resolved};

/// The default alters nothing. To alter values, change [`Resolved::values`].
#[derive(Default)]
pub struct Probe {
    /// Other text for template files, by their names.
    pub sources: Vec<(Text, Vec<u8>)>,
    /// Other contents for what `.Files` holds, by the paths that [`Resolved::loose_files`] gives.
    pub files: Vec<(String, Contents)>,
    pub built_ins: Vec<BuiltIn>,
    pub observer: Option<Rc<dyn Observer>>,
    /// The one template file to run. It does not see what others would have `set`.
    pub only: Option<Text>,
}

/// A field such as `.Release.Name` or `.Chart.Version`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BuiltIn {
    /// The position in [`Resolved::charts`] of the chart that sees it.
    pub chart: usize,
    pub object: &'static str,
    pub field: &'static str,
    pub text: Text,
}

/// The name and the output of each template file.
pub type PrintedFiles = Vec<(Text, Vec<u8>)>;

pub struct TemplateSource {
    /// What manifests and frames call it, such as `web/templates/service.yaml`.
    pub name: Text,
    /// Where it lies.
    pub path: String,
    pub template: Arc<Template>,
}

impl Resolved {
    /// Neither the values nor the output are checked, and
    /// no host name is looked up, since it may be one that the probe made.
    pub fn probe(&self, probe: &Probe, options: &Options, cache: &Cache) -> Result<PrintedFiles, Error> {
        let (mut printed, mut options) = (Vec::new(), options.clone());
        options.environment.dns = false;
        Plan::new(self)?.run_probe(probe, &options, cache, |name, text| printed.push((name, text)))?;
        Ok(printed)
    }

    /// The release of Helm that the chart was loaded for.
    pub fn helm_version(&self) -> &HelmVersion {
        self.root.chart.helm_version()
    }

    pub fn templates(&self, cache: &Cache) -> Result<Vec<TemplateSource>, Error> {
        Plan::new(self)?.sources(cache)
    }

    /// What templates can read through `.Files`, with where each file lies. `wanted` is asked about each
    /// path within its chart.
    pub fn loose_files(&self, wanted: impl Fn(&str) -> bool) -> Vec<(String, Contents)> {
        let mut files = Vec::new();
        for (_, chart) in self.charts() {
            let paths = chart.parts.loose_paths().unwrap_or_default().iter().filter(|path| wanted(path));
            files.extend(paths.filter_map(|path| Some((chart.shown(path), chart.file(path).ok()??))));
        }
        files
    }

    /// Each chart that takes part, with the place of its values. Parents come before their children.
    pub fn charts(&self) -> Vec<(Path, &Chart)> {
        fn add<'a>(instance: &'a Instance, place: Path, charts: &mut Vec<(Path, &'a Chart)>) {
            charts.push((place.clone(), &instance.chart));
            instance.children.iter().for_each(|child| add(child, place.child(child.name.clone()), charts));
        }
        let mut charts = Vec::new();
        add(&self.root, Path::default(), &mut charts);
        charts
    }
}

/// The documents in a template's output, as that release of Helm hands them to a post-renderer.
pub fn documents(printed: &[u8], helm: &HelmVersion) -> Vec<Vec<u8>> {
    let rules = helm.rules();
    let mut documents = Vec::new();
    for range in split(printed, rules.splitting) {
        let mut document = printed[range.clone()].to_vec();
        if rules.last_newline.is_restored(&printed[range.end..]) {
            document.push(b'\n');
        }
        documents.push(document);
    }
    documents
}
