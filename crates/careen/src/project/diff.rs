//! [`Project::diff`].

use std::collections::{HashMap, HashSet};

use careen_cluster::{Depth, Selection};
use careen_report::diff::{ClusterDiff, Report};
use careen_review::diff::{self, DataKind, Diff, Noise, SharedStorage, Status};

use super::run::{Compared, Rendered, Run, Scope};
use super::{CRD, ClusterFailures, Error, Failures, Project, Refusal, Warning, unreached};
use crate::{Baseline, Config, ConfigError};

/// What a diff covers, and what it hides.
#[derive(Debug, Clone)]
pub struct DiffOptions {
    /// Whose objects are compared.
    pub selection: Selection,
    /// The labels, annotations and fields to hide. By default, those that change with every version of a chart.
    pub noise: Noise,
    /// Which kinds of object are compared.
    pub kinds: KindFilter,
    /// Whether only the images that come and go are wanted, which needs no plan.
    pub only_images: bool,
    /// The kinds whose loss is a hazard, besides those that careen knows. With none, `holds-data` of the
    /// configuration counts.
    pub holds_data: Vec<DataKind>,
    /// Whether to look for edited manifests that reach no cluster even if others do, which takes a walk through
    /// the repository. Where nothing changes they are always looked for.
    pub finds_unreached_edits: bool,
    /// Whether each change names the edited files that led to it, which may take more renders. The default is true.
    pub finds_causes: bool,
}

impl Default for DiffOptions {
    fn default() -> Self {
        let noise =
            Noise { attributes: Noise::DEFAULT_ATTRIBUTES.map(String::from).into(), fields: Vec::new() };
        Self {
            selection: Selection::default(),
            noise,
            kinds: KindFilter::default(),
            only_images: false,
            holds_data: Vec::new(),
            finds_unreached_edits: false,
            finds_causes: true,
        }
    }
}

/// A choice among kinds of object, by their exact names. The default has them all.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct KindFilter {
    /// The kinds to leave out.
    pub skipped: Vec<String>,
    /// If there are any, all other kinds are left out.
    pub only: Vec<String>,
}

impl KindFilter {
    /// Whether objects of `kind` pass.
    pub fn shows(&self, kind: &str) -> bool {
        let is_among = |kinds: &[String]| kinds.iter().any(|named| named == kind);
        !is_among(&self.skipped) && (self.only.is_empty() || is_among(&self.only))
    }
}

/// What a change does.
pub struct Diffed {
    /// The plan for each cluster, which [`report::diff`](crate::report::diff) writes in any format. It holds no
    /// secret text, unless the settings have `shows_secrets`.
    pub report: Report,
    /// The failures in `report` that the change brings about and that nothing excuses, with their causes as data.
    pub failures: Failures,
    /// What else the user should know.
    pub warnings: Vec<Warning>,
}

impl Project {
    /// Plans the change from the baseline, as `careen diff` does.
    pub fn diff(&self, options: &DiffOptions) -> Result<Diffed, Error> {
        let mut settings = self.options.settings.clone();
        settings.charts.skip_crds = options.only_images || !options.kinds.shows(CRD);
        let scope = Scope { settings, selection: &options.selection, uses_baseline: true };
        let (mut diffed, has_excuses) = self.run(scope, |run| Ok((run.diff(options)?, run.has_excuses())))?;
        if has_excuses && !diffed.failures.is_empty() {
            self.excuse_failures(&mut diffed, &options.selection)?;
        }
        Ok(diffed)
    }

    /// What a reader of a diff should know about its baseline.
    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        let Some(checkout) = self.checkout() else { return notes };
        if self.is_config_edited() {
            notes.push("careen.toml was edited; both sides use the base's copy".to_owned());
        }
        for top in checkout.compared_with_head() {
            notes.push(format!(
                "{} has no merge base, so only its uncommitted changes count; fetch its default branch",
                top.display()
            ));
        }
        notes
    }
}

fn kinds_that_hold_data(config: &Config) -> Result<Vec<DataKind>, ConfigError> {
    let lists = config.defaults.iter().filter(|(key, _)| key == "holds-data");
    let texts = lists.flat_map(|(_, values)| values).flat_map(|value| value.split(','));
    texts.map(|text| text.parse().map_err(|error| config.invalid(format!("`holds-data`: {error}")))).collect()
}

/// What is kept of one cluster's part in a diff, once its objects are gone.
struct DiffedShare {
    result: ClusterDiff,
    rendered: Rendered,
    failures: ClusterFailures,
    /// As [`unreached::edits_that_are_read`].
    edits_read: Option<HashSet<String>>,
}

impl Run<'_> {
    fn diff(&self, options: &DiffOptions) -> Result<Diffed, Error> {
        let base = self.base.as_ref().ok_or(Error::NoBaseline)?;
        let depth = if options.only_images { Depth::Renders } else { Depth::Plan };
        let mut storage = SharedStorage::default();
        let clusters = self.report_on_each(
            |share| self.compare(share, base, depth),
            |compared| {
                let mut diffed = self.diff_share(compared, options)?;
                if self.clusters.len() > 1 {
                    storage.add(&mut diffed.result.diff);
                }
                Ok(diffed)
            },
        )?;
        let warnings = self.review(clusters.iter().map(|cluster| &cluster.rendered))?;

        let mut report = Report {
            clusters: Vec::new(),
            notes: self.project.notes(),
            base: self.project.options.baseline.as_ref().map(Baseline::name),
        };
        report.notes.extend(
            self.edited.iter().map(|file| format!("{file} was edited; both sides use the base's copy")),
        );
        let has_failures = clusters.iter().any(|cluster| cluster.rendered.has_failures);
        let mut failures = Vec::new();
        let mut edits_read = Some(HashSet::new());
        for cluster in clusters {
            failures.push(cluster.failures);
            report.clusters.push(cluster.result);
            match (&mut edits_read, cluster.edits_read) {
                (Some(all), Some(own)) => all.extend(own),
                _ => edits_read = None,
            }
        }
        report.notes.extend(unreached::note(self, edits_read, has_failures, &report, options));
        Ok(Diffed { report, failures: self.failures(failures), warnings })
    }

    fn diff_share(&self, compared: &Compared<'_>, options: &DiffOptions) -> Result<DiffedShare, Error> {
        let mut holds_data = options.holds_data.clone();
        for config in &self.clusters[compared.share.position].configs {
            // The options replace what the project's own file says.
            let is_own = self.project.options.config.as_ref().is_some_and(|own| own.file == config.file);
            if !is_own || options.holds_data.is_empty() {
                holds_data.extend(kinds_that_hold_data(config)?);
            }
        }
        let result = self.diff_cluster(compared, &DiffOptions { holds_data, ..options.clone() });
        let may_be_noted = unreached::is_looked_for(self, options, result.diff.is_empty());
        Ok(DiffedShare {
            rendered: compared.rendered(),
            failures: self.new_failures(compared, &result.diff),
            edits_read: if may_be_noted { unreached::edits_that_are_read(compared) } else { None },
            result,
        })
    }

    fn diff_cluster(&self, compared: &Compared<'_>, options: &DiffOptions) -> ClusterDiff {
        let Compared { share, comparison, sides } = compared;
        let secrets =
            if self.renderer.settings().shows_secrets { None } else { Some(self.renderer.secrets()) };
        let shows_kind = |kind: &str| options.kinds.shows(kind);
        let mut diff = Diff::of(
            comparison,
            diff::Options {
                noise: &options.noise,
                shows_kind: &shows_kind,
                secrets,
                holds_data: &options.holds_data,
            },
        );
        if let Some([before, after]) = sides
            && !options.only_images
        {
            if options.finds_causes {
                diff.add_causes(before, after);
            }
            diff.add_hazards_of_charts(comparison, before, after);
        }
        let status = if share.cluster.before.is_none() {
            Status::Added
        } else if share.cluster.after.is_none() {
            Status::Removed
        } else {
            Status::Changed
        };
        let mut diff = diff.in_shard(share.shard);
        diff.versions = comparison.after.versions.clone();
        diff.base_versions = comparison.before.versions.clone();
        let entry = share.cluster.after.clone().or_else(|| share.cluster.before.clone()).unwrap_or_default();
        ClusterDiff { name: share.cluster.name.clone(), entry, status, diff }
    }

    /// What the change breaks. A failure to render is found again among the build's, which have their causes.
    fn new_failures(&self, compared: &Compared<'_>, diff: &Diff) -> ClusterFailures {
        let mut of_build = HashMap::new();
        for failure in &compared.comparison.after.failures {
            of_build.insert((failure.object.as_ref(), self.mask(&failure.cause.to_string())), failure);
        }
        let mut failures = ClusterFailures::of_renders(compared.share.cluster.name.clone(), Vec::new());
        for failure in diff.failures.iter().filter(|failure| failure.counts()) {
            let producer = &failure.parent.key;
            let find = |object| of_build.get(&(object, failure.message.clone()));
            match find(Some(producer)).or_else(|| find(None)) {
                Some(&found) => failures.renders.push(found.clone()),
                None => failures
                    .refusals
                    .push(Refusal { producer: producer.clone(), message: failure.message.clone() }),
            }
        }
        failures
    }
}
