//! [`Project::test`].

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use careen_cluster::{Build, Cause, Depth, Key, Selection, Settings, Settled};
use careen_files::Host;
use careen_report::test::{ClusterTest, Report};
use careen_review::check::{self, Base, Code, Context, Excuse, Levels, Schemas, Test};
use careen_yaml::Text;

use super::clusters::RunCluster;
use super::configured::Configurer;
use super::run::{Rendered, Run, Scope, Share};
use super::unused_excuses::Tally;
use super::{ClusterBuild, Error, Project, Warning};
use crate::Config;

/// What a test covers, and what it fails on.
#[derive(Debug, Clone)]
pub struct TestOptions {
    /// Whose verdicts are given. No verdict depends on it.
    pub selection: Selection,
    /// Folders of JSON schemas in kubeconform's layout, for kinds whose CRDs the repository lacks.
    pub schema_folders: Vec<PathBuf>,
    /// The codes that are denied, warned of or allowed otherwise than by default. They win over `[levels]`.
    pub levels: Levels,
    /// Puts a failure to render into words. The default is its message.
    pub describe: fn(&Cause) -> String,
}

impl Default for TestOptions {
    fn default() -> Self {
        Self {
            selection: Selection::default(),
            schema_folders: Vec::new(),
            levels: Levels::default(),
            describe: Cause::to_string,
        }
    }
}

/// What the cluster will say of a project.
#[derive(Debug)]
pub struct Tested {
    /// The verdict on each producer, which [`report::test`](crate::report::test) writes in any format. It holds no
    /// secret text.
    pub report: Report,
    /// What else the user should know.
    pub warnings: Vec<Warning>,
}

impl Project {
    /// Says which producers will fail or be blocked, as `careen test` does. With a baseline, it gives only those that
    /// the change touches, stops or brings a finding to, and sets aside each finding that the baseline has too.
    pub fn test(&self, options: &TestOptions) -> Result<Tested, Error> {
        let mut settings = self.options.settings.clone();
        settings.charts.skip_crds = false;
        settings.shows_secrets = false;
        let scope = Scope { settings, selection: &options.selection, uses_baseline: true };
        self.run(scope, |run| run.test(options))
    }
}

/// What the servers of a run's clusters know before any CRD, by their version of Kubernetes and their other APIs.
type Servers = BTreeMap<(u64, Vec<Text>), Schemas>;

fn server_of(settings: &Settings) -> (u64, Vec<Text>) {
    (settings.kube_version.minor(), settings.api_versions.clone())
}

/// What is kept of one cluster's part in a test, once its objects are gone.
struct TestedShare<'r> {
    rendered: Rendered,
    /// `None` if the change removes the cluster.
    cluster: Option<TestedCluster<'r>>,
}

/// One cluster's result, with what went into it.
struct TestedCluster<'r> {
    result: ClusterTest,
    /// Whether it has nothing to test.
    is_empty: bool,
    warning: Option<Warning>,
    configs: &'r [Arc<Config>],
    levels: Levels,
    excuses_in_use: Vec<&'r Excuse>,
}

impl Run<'_> {
    fn servers(&self, options: &TestOptions) -> Result<Servers, Error> {
        let folders = options.schema_folders.iter().map(|folder| folder.to_string_lossy().into_owned());
        let mut servers = Servers::new();
        for settings in self.clusters.iter().map(|cluster| cluster.renderer.settings()) {
            if let Entry::Vacant(place) = servers.entry(server_of(settings)) {
                place.insert(settings.schemas().with_folders(Arc::new(Host), folders.clone().collect())?);
            }
        }
        Ok(servers)
    }

    fn test(&self, options: &TestOptions) -> Result<Tested, Error> {
        let servers = self.servers(options)?;
        if !self.warnings_of_edits().is_empty() {
            Configurer::check_head(self.project, &self.clusters)?;
        }
        let shares = self.report_on_each(
            |share| self.build_share(share, Depth::Plan),
            |built| {
                let tested =
                    built.cluster.as_ref().map(|own| self.test_share(built.share, own, &servers, options));
                Ok(TestedShare { rendered: built.rendered.clone(), cluster: tested.transpose()? })
            },
        )?;
        let rendered = shares.iter().map(|share| &share.rendered);
        let mut warnings = [self.review(rendered)?, self.warnings_of_edits()].concat();
        let clusters = Vec::from_iter(shares.into_iter().filter_map(|share| share.cluster));
        if !clusters.is_empty() && clusters.iter().all(|cluster| cluster.is_empty) {
            return Err(Error::NothingToTest { warnings });
        }
        let mut report = Report::default();
        let mut tally = Tally::default();
        for cluster in clusters {
            for config in cluster.configs {
                tally.add(config, &cluster.excuses_in_use, &cluster.levels);
            }
            warnings.extend(cluster.warning);
            report.clusters.push(cluster.result);
        }
        report.findings = tally.findings(self);
        self.project.dispose(servers);
        Ok(Tested { report, warnings })
    }

    fn test_share(
        &self,
        share: Share<'_>,
        cluster: &ClusterBuild,
        servers: &Servers,
        options: &TestOptions,
    ) -> Result<TestedCluster<'_>, Error> {
        let RunCluster { renderer, configs, .. } = &self.clusters[cluster.position];
        let mut levels = Levels::default();
        for own in configs.iter().map(|config| &config.levels).chain([&options.levels]) {
            levels = levels.overridden_by(own);
        }
        let mut excuses = Vec::from_iter(configs.iter().flat_map(|config| &config.excuses));
        excuses.retain(|excuse| excuse.is_for_cluster(&cluster.entry));
        let check_options = check::Options {
            renderer,
            repository: &self.head,
            cluster: None,
            schemas: &servers[&server_of(renderer.settings())],
            levels: &levels,
            describe: &options.describe,
        };
        let test = self.test_cluster(share, cluster, &excuses, check_options)?;
        Ok(TestedCluster {
            is_empty: self.is_empty(cluster),
            warning: self.unchecked_change(cluster, &test),
            excuses_in_use: test.excuses_in_use.iter().map(|&position| excuses[position]).collect(),
            result: ClusterTest { name: cluster.name.clone(), test },
            configs,
            levels,
        })
    }

    fn is_empty(&self, ClusterBuild { build, is_whole, .. }: &ClusterBuild) -> bool {
        if !build.failures.is_empty() {
            false
        } else if self.is_plain && !build.producers.is_empty() {
            self.base.is_none() && build.objects().next().is_none()
        } else {
            *is_whole && build.producers.is_empty()
        }
    }

    /// Tests the whole cluster and keeps what was selected, so that no verdict depends on the selection.
    fn test_cluster(
        &self,
        share: Share<'_>,
        cluster: &ClusterBuild,
        excuses: &[&Excuse],
        options: check::Options<'_>,
    ) -> Result<Test, Error> {
        let renderer = options.renderer;
        // What has been rendered is reused, so for a whole build this only follows references again.
        let settled = renderer.settle(&self.head, &cluster.entry, &Selection::default());
        let whole = (!cluster.is_whole)
            .then(|| settled.as_ref().map_or_else(|cause| Build::failed(cause.clone()), Settled::build));
        let settled = settled.ok();
        let options = check::Options { cluster: settled.as_ref(), ..options };
        let build = whole.as_ref().unwrap_or(&cluster.build);
        let pool = self.renderer.pool().map_err(Error::system)?;
        let context = Context {
            base: self.base_of(cluster),
            plan: cluster.plan.as_ref(),
            excuses,
            shown: Some(&self.selection),
        };
        let mut test = pool.install(|| check::test_in(context, build, options));

        let listed = self.listed(cluster, settled.as_ref(), &test);
        test.producers.retain(|tested| listed.contains(&tested.key));
        test.findings.retain(|finding| cluster.shard.is_first() || finding.code == Code::Render);
        test.set_aside.retain(|set_aside| match &set_aside.producer {
            Some(key) => listed.contains(key) || self.is_untouched_part(cluster, settled.as_ref(), key),
            None => cluster.shard.is_first(),
        });
        self.free(share, settled);
        self.free(share, whole);
        Ok(test)
    }

    /// A warning if the change touches producers that do not render. Where that failure is old or excused, the run
    /// passes although nothing has looked at the change.
    fn unchecked_change(&self, cluster: &ClusterBuild, test: &Test) -> Option<Warning> {
        self.base.as_ref()?;
        let set_aside = BTreeSet::from_iter(test.set_aside.iter().filter_map(|own| own.producer.as_ref()));
        let unrendered = cluster.build.producers.iter().filter(|producer| producer.output.is_none());
        let keys = unrendered.map(|producer| &producer.resource.key).filter(|key| set_aside.contains(key));
        let names = Vec::from_iter(keys.map(Key::to_string));
        let more = if names.len() > 1 { format!(" and {} more", names.len() - 1) } else { String::new() };
        let message = format!(
            "the change to {}{more} is not checked, for a failure to render that is old or allowed",
            names.first()?
        );
        Some(Warning::Render { cluster: cluster.name.clone(), message: self.mask(&message) })
    }

    /// `cluster` in the baseline, if there is one and it has that cluster.
    fn base_of(&self, cluster: &ClusterBuild) -> Option<Base<'_>> {
        let pair = &self.clusters[cluster.position].pair;
        Some(Base { repository: self.base.as_ref()?, entry: pair.before.as_deref()? })
    }

    /// Whether the producer is selected in a run with a baseline, where the build has only those that differ.
    fn is_untouched_part(&self, cluster: &ClusterBuild, settled: Option<&Settled<'_>>, key: &Key) -> bool {
        let is_selected = || match settled.and_then(|settled| settled.resource(key)) {
            Some(producer) => self.selection.includes(&producer),
            None => self.selection.is_everything(),
        };
        self.base.is_some() && cluster.shard.holds(key) && is_selected()
    }

    /// The producers whose verdicts are this run's to give.
    fn listed(&self, cluster: &ClusterBuild, settled: Option<&Settled<'_>>, test: &Test) -> BTreeSet<Key> {
        let mut listed = BTreeSet::new();
        // A failed Kustomization counts although it is not selected, as it could hide one that is.
        listed.extend(cluster.build.failures.iter().filter_map(|failure| failure.object.clone()));
        if self.base.is_some() {
            // One that only fails as it did is no part of the change.
            for tested in test.producers.iter().filter(|tested| tested.findings.is_empty()) {
                listed.remove(&tested.key);
            }
        }
        // With a baseline, so does one that the change stops without touching it.
        for unready in cluster.plan.iter().flat_map(|plan| &plan.unready) {
            if unready.is_new {
                listed.insert(unready.producer.key.clone());
            }
        }
        // So does one that it brings a finding to, as by deleting a Secret that its pods need.
        for tested in test.producers.iter().filter(|tested| !tested.findings.is_empty()) {
            if self.is_untouched_part(cluster, settled, &tested.key) {
                listed.insert(tested.key.clone());
            }
        }
        // The implied root is in no file, so it is listed only where there is something to say.
        if let Some(root) = settled.and_then(Settled::implied_root)
            && self.selection.includes(&root.resource)
            && test
                .producers
                .iter()
                .any(|tested| tested.key == root.resource.key && !tested.findings.is_empty())
        {
            listed.insert(root.resource.key.clone());
        }
        listed.retain(|key| cluster.shard.holds(key));
        listed.extend(cluster.build.producers.iter().map(|producer| producer.resource.key.clone()));
        listed
    }
}
