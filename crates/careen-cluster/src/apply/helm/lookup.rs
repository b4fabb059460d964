//! Answers a chart's `lookup` from the simulated cluster.

use std::collections::BTreeSet;
use std::sync::Arc;

use careen_helm::{Lookup, LookupAnswers};
use careen_kube::Identity;
use careen_server::Request;
use careen_yaml::{Map, Text, Value};

use crate::apply::assumptions::Lack;
use crate::apply::cluster::LiveObject;
use crate::apply::simulation::{Phase, Simulation};
use crate::apply::{Address, ApplyRules, Problem, Status, Stop};
use crate::front_end::{AnyJob, Outcome};
use crate::steps::helm::HelmJob;
use crate::{Cause, Output, Repository, Resource};

/// An answer can lead a chart to another question. Real charts stop after two or three.
const MAX_RENDERS: usize = 16;

/// A render whose every `lookup` got the cluster's answer.
pub struct Answered {
    /// The job, with the answers.
    pub(crate) job: HelmJob,
    /// The record of its render.
    pub outcome: Arc<Outcome>,
    /// What it printed.
    pub output: Arc<Output>,
}

impl<R: ApplyRules> Simulation<'_, R> {
    /// Renders `job` until each `lookup` has its answer. `earlier` is the render of its last revision.
    pub fn render_with_lookups(
        &self,
        release: &Resource,
        job: HelmJob,
        files: &Repository,
        earlier: Option<&Outcome>,
    ) -> Result<Answered, Stop> {
        let key = &release.key;
        let cluster = release.target_cluster();
        let mut asked = earlier.map(|earlier| earlier.lookups.clone()).unwrap_or_default();
        let mut answers = self.answers(release, &cluster, &asked);
        for _ in 0..MAX_RENDERS {
            let job = job.clone().with_answers(answers.clone());
            let outcome = self.side.render(key, AnyJob::new(job.clone()), files);
            asked.extend(outcome.lookups.iter().cloned());
            let known = std::mem::replace(&mut answers, self.answers(release, &cluster, &asked));
            if known != answers {
                continue;
            }
            let unanswered = Vec::from_iter(
                outcome.lookups.iter().filter(|question| !finds_something(&answers, question)),
            );
            let output = self.side.output_of(&outcome);
            if self.phase == Phase::Merge {
                self.want_what_may_answer(&outcome, &unanswered, output.as_deref().ok());
            }
            return match output {
                Ok(output) => Ok(Answered { job, outcome, output }),
                Err(cause) => Err(self.stop_after_lookups(release, cause, &unanswered)),
            };
        }
        let cause = crate::PlanError::Unknowable(
            "each answer to the chart's `lookup` leads to another question".into(),
        );
        Err(self.stop_for(key, cause.into()))
    }

    /// A release that has not been rendered may print what was not found, or define a kind that was asked for.
    fn want_what_may_answer(&self, outcome: &Outcome, unanswered: &[&Lookup], output: Option<&Output>) {
        let is_own = |question: &Lookup| {
            let mut objects =
                output.iter().flat_map(|output| &output.objects).map(|object| Identity::of(&object.value));
            objects.any(|object| object.kind == question.kind && object.name == question.name)
        };
        self.want(|wants| {
            wants.definitions.join(&self.side.groups_in_doubt(outcome));
            wants.all_releases |= unanswered.iter().any(|question| !is_own(question));
        });
    }

    /// How a release stops whose chart fails, perhaps for want of something that it looked up.
    ///
    /// Such a chart may well render in a cluster that has more than the repository.
    fn stop_after_lookups(&self, release: &Resource, cause: Cause, unanswered: &[&Lookup]) -> Stop {
        let key = &release.key;
        let cluster = release.target_cluster();
        let is_in_template =
            matches!(cause, Cause::Helm(careen_helm::Error::Template(_)) | Cause::Withheld(_));
        let was_found = |question: &&Lookup| {
            self.base.is_some_and(|base| {
                finds_something(&base.answers(release, &cluster, &[(*question).clone()].into()), question)
            })
        };
        let mut stop = self.stop_for(key, cause.clone());
        if !is_in_template || unanswered.iter().any(was_found) {
            return stop;
        }
        let Some(question) = unanswered.last() else { return stop };
        let message = format!("the chart looks up {question}, and without it fails: {cause}");
        match self.weigh(Lack::Lookup(key.clone()), message) {
            Some(Problem { fails: true, lack, .. }) => {
                for problem in &mut stop.problems {
                    problem.lack = lack.clone();
                }
            }
            warning => stop = Stop { status: Status::Unknown, problems: warning.into_iter().collect() },
        }
        stop
    }

    fn answers(&self, release: &Resource, cluster: &Text, asked: &BTreeSet<Lookup>) -> LookupAnswers {
        let answer = |question: &Lookup| Some((question.clone(), self.answer(release, cluster, question)?));
        asked.iter().filter_map(answer).collect()
    }

    /// The cluster's answer to one `lookup`. `None` where nothing is found.
    fn answer(&self, release: &Resource, cluster: &Text, question: &Lookup) -> Option<Result<Value, String>> {
        let Lookup { api_version, kind, namespace, name } = question;
        let server = self.live.server(cluster);
        if !server.knows(api_version, kind) {
            let refusal = format!(
                "unable to get apiresource: the server could not find the requested resource {api_version}"
            );
            return if self.is_complete(cluster) { Some(Err(refusal)) } else { None };
        }
        let group = api_version.split_once('/').map_or("", |(group, _)| group);
        let is_namespaced = self.scopes.is_namespaced(api_version, kind) != Some(false);
        let identity = Identity { group, kind, namespace: if is_namespaced { namespace } else { "" }, name };
        let address = Address::new(cluster, identity);
        // A first install that is tried again here stands for one that succeeds at once.
        let is_there =
            |live: &&LiveObject| self.phase == Phase::Merge || live.owner.as_ref() != Some(&release.key);
        let stored = |live: &LiveObject| {
            server.stored(Request { object: &live.item.sent, previous: None, apply: live.item.apply })
        };
        if !name.is_empty() {
            return self.live.get(&address).filter(is_there).map(stored).map(Ok);
        }
        let items: Value = if is_namespaced && namespace.is_empty() {
            self.live.of_kind(cluster, group, kind).filter(is_there).map(stored).collect()
        } else {
            self.live.beside(address).filter(is_there).map(stored).collect()
        };
        let list = [
            ("apiVersion", api_version.clone().into()),
            ("kind", format!("{kind}List").into()),
            ("items", items),
        ];
        Some(Ok(Map::from_iter(list).into()))
    }
}

fn finds_something(answers: &LookupAnswers, question: &Lookup) -> bool {
    match answers.get(question) {
        Some(Ok(found)) => found["items"].as_list().is_none_or(|items| !items.is_empty()),
        Some(Err(_)) | None => false,
    }
}
