//! What to make of something that a producer needs and the simulated cluster lacks.
//!
//! A real cluster has a past, and things that were made by hand. So a lack fails a producer only where
//! it is certain: the cluster is self-contained, or the change itself removes the thing, or adds both
//! halves of an order that cannot work. Any other lack is assumed away, with a warning.

use std::sync::Arc;

use careen_kube::Identity;
use careen_server::Code;
use careen_yaml::Text;
use foldhash::HashSet;

use super::simulation::{Phase, Simulation};
use super::{Address, Problem, ProblemKind, Status};
use crate::apply::{ApplyRules, Stop};
use crate::{Cause, Key};

/// Something that a producer needs, and the cluster does not have.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Lack {
    /// A namespace, or the target of a health check.
    Object(Address),
    /// A kind that no CRD defines.
    Kind {
        /// As in [`Key::cluster`].
        cluster: Text,
        /// Its API group.
        group: Text,
        /// Its name.
        kind: Text,
    },
    /// A source, ConfigMap or Secret without which the producer cannot be rendered.
    Input(Key),
    /// Roles for the account of this producer.
    Rights(Key),
    /// What the chart of this release looks up.
    Lookup(Key),
}

/// Why a lack is taken not to be one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Assumption {
    /// Nothing renders it, so it may have been made by hand.
    MadeByHand,
    /// This producer renders it, but only after the one that needs it.
    WrongOrder(Key),
    /// The producer that renders it has a failure of its own, which is the thing to report.
    Hidden,
}

impl Lack {
    fn cluster(&self) -> &Text {
        match self {
            Self::Object(Address { cluster, .. }) | Self::Kind { cluster, .. } => cluster,
            Self::Input(key) | Self::Rights(key) | Self::Lookup(key) => &key.cluster,
        }
    }

    /// The kind of problem that it is, where it fails its producer.
    fn failure_kind(&self) -> ProblemKind {
        match self {
            Self::Rights(_) => ProblemKind::Server(Code::Forbidden),
            _ => self.warning_kind(),
        }
    }

    /// The kind of problem that it is, where it is assumed away.
    fn warning_kind(&self) -> ProblemKind {
        match self {
            Self::Object(address) if address.is_namespace() => ProblemKind::UnknownNamespace,
            Self::Kind { .. } => ProblemKind::UnknownKind,
            Self::Object(_) | Self::Input(_) | Self::Rights(_) => ProblemKind::MissingReference,
            Self::Lookup(_) => ProblemKind::Unconfirmed,
        }
    }
}

impl<R: ApplyRules> Simulation<'_, R> {
    /// The problem that `lack` is, if it is one. `refusal` is what the cluster would say.
    pub fn weigh(&self, lack: Lack, refusal: String) -> Option<Problem> {
        let failure = |why: &str| {
            let problem = Problem::failure(lack.failure_kind(), format!("{refusal}{why}"));
            Some(Problem { lack: Some(lack.clone()), ..problem })
        };
        let provider = self.side.provider(&lack, self.scopes);
        if self.base.is_some_and(|base| base.has(&lack)) {
            return failure(": this change removes it");
        }
        let too_late = provider.map(|provider| format!(": {} makes it, but not in time", provider.producer));
        if self.is_complete(lack.cluster()) {
            return failure(&too_late.unwrap_or_default());
        }
        if self.base.is_some_and(|base| base.relies_on(&lack)) {
            return None;
        }
        let may_yet_come = self.phase != Phase::Merge && matches!(lack, Lack::Rights(_) | Lack::Lookup(_));
        match (self.assumed.get(&lack), too_late) {
            (Some(Assumption::Hidden), _) => None,
            (Some(Assumption::WrongOrder(provider)), _) => Some(wrong_order(&refusal, provider)),
            (None, Some(too_late)) => failure(&too_late),
            (None, None) if may_yet_come => failure(""),
            _ => {
                if self.side.has_hidden_output() && !matches!(lack, Lack::Lookup(_)) {
                    return None;
                }
                let message =
                    format!("nothing renders what this needs, so unless it was made by hand: {refusal}");
                Some(Problem::warning(lack.warning_kind(), message))
            }
        }
    }

    /// Whether a producer of this simulation has applied what another one lacks.
    fn has(&self, lack: &Lack) -> bool {
        match lack {
            Lack::Object(address) => self.live.get(address).is_some(),
            Lack::Kind { .. } => {
                let Some(provider) = self.side.provider(lack, self.scopes) else { return false };
                let definition = Identity { namespace: "", ..Identity::of(&provider.object) };
                self.live.get(&Address::new(lack.cluster(), definition)).is_some()
            }
            Lack::Input(key) => self.store.rendered(key).is_some(),
            Lack::Rights(_) | Lack::Lookup(_) => false,
        }
    }

    /// Whether this cluster has objects that could not be there without it.
    fn relies_on(&self, lack: &Lack) -> bool {
        match lack {
            Lack::Object(address) if address.is_namespace() => {
                self.live.in_namespace(&address.cluster, &address.id.name).next().is_some()
            }
            Lack::Kind { cluster, group, kind } => self.live.has_had_kind(cluster, group, kind),
            _ => false,
        }
    }

    /// The status of a producer that does not render.
    pub fn stop_for(&self, key: &Key, cause: Cause) -> Stop {
        let mut lack = None;
        // With nothing beside the repository, the controller has no better way to a source than careen had.
        let fails_in_cluster_too = matches!(cause, Cause::Source(_)) && self.is_complete(&key.cluster);
        let mut is_unknown =
            (cause.is_unknowable() && !fails_in_cluster_too) || self.settings().excuses(&cause);
        if let Some(missing) = cause.missing() {
            lack = Some(Lack::Input(missing.clone()));
            let may_be_out_of_sight = self.phase == Phase::FirstInstall
                && !self.is_complete(&missing.cluster)
                && self.side.resource(missing).is_none()
                && self.side.has_objects_out_of_sight();
            is_unknown = may_be_out_of_sight || self.is_probably_there(key, missing);
        }
        let problem = Problem { lack, ..Problem::failure(ProblemKind::Render(cause), String::new()) };
        Stop { status: if is_unknown { Status::Unknown } else { Status::Failed }, problems: vec![problem] }
    }

    /// Whether the running cluster probably has `missing`, which `needer` names and nothing renders.
    pub fn is_probably_there(&self, needer: &Key, missing: &Key) -> bool {
        if self.is_complete(&missing.cluster) || self.side.resource(missing).is_some() {
            return false;
        }
        if let Some(base) = self.base {
            // The reference is not new, and the change takes nothing from it.
            return base.has_guessed(needer, missing);
        }
        // A change that adds it shows that it was not there.
        let is_added = self.head.is_some_and(|head| head.resource(missing).is_some());
        if self.phase == Phase::FirstInstall || is_added {
            return false;
        }
        missing.kind.holds_data() || self.hides_a_producer().is_some()
    }

    /// A producer of other producers that careen could not render, if there is one.
    fn hides_a_producer(&self) -> Option<&Key> {
        let hides = |key: &&Key| {
            let cause = self.side.settled(key).and_then(Result::err);
            !self.side.is_late(key) && cause.is_some_and(|cause| cause.is_unknowable() || lacks_data(cause))
        };
        self.side.producers().map(|producer| &producer.key).find(hides)
    }

    /// Once nothing more can happen, assumes what failed producers still lack. Says whether it assumed anything.
    pub(super) fn assume_what_cannot_come(&mut self) -> bool {
        if self.phase == Phase::Merge || self.settings().self_contained {
            return false;
        }
        let mut in_cycles = Vec::new();
        let mut by_hand = Vec::new();
        let mut hidden = Vec::new();
        for (key, producer) in &self.producers {
            let lacks = producer.problems.iter().filter_map(|problem| problem.lack.as_ref());
            for lack in lacks.filter(|lack| !self.assumed.contains_key(lack)) {
                match (self.side.provider(lack, self.scopes), lack) {
                    (Some(provider), _) if self.waits_for(&provider.producer, key) => {
                        in_cycles.push((lack.clone(), Assumption::WrongOrder(provider.producer.clone())));
                    }
                    (None, Lack::Input(_)) => {}
                    // A test reports the producer as blocked, by the one that fails.
                    (Some(_), Lack::Input(_)) if self.phase == Phase::FirstInstall => {}
                    (Some(_), _) => hidden.push((lack.clone(), Assumption::Hidden)),
                    (None, _) => by_hand.push((lack.clone(), Assumption::MadeByHand)),
                }
            }
        }
        // Each sort may free producers that then make what the next sort lacks.
        let Some(chosen) = [in_cycles, by_hand, hidden].into_iter().find(|sort| !sort.is_empty()) else {
            return false;
        };
        for (lack, assumption) in chosen {
            self.assume(lack, assumption);
        }
        true
    }

    fn assume(&mut self, lack: Lack, assumption: Assumption) {
        match (&lack, self.side.provider(&lack, self.scopes)) {
            (Lack::Kind { cluster, .. }, Some(provider)) => self.live.define(cluster, &provider.object),
            (Lack::Input(key), _) => {
                if let Some(resource) = self.side.resource(key) {
                    self.store.insert(Arc::clone(resource));
                }
            }
            _ => {}
        }
        self.assumed.insert(lack, assumption);
    }

    /// The warning for a producer that read `input` before anything could have made it.
    pub fn order_warning(&self, input: &Key) -> Option<Problem> {
        match self.assumed.get(&Lack::Input(input.clone()))? {
            Assumption::WrongOrder(provider) => Some(wrong_order(&format!("{input} not found"), provider)),
            _ => None,
        }
    }

    /// Whether `producer` cannot go on before `other` does.
    fn waits_for(&self, producer: &Key, other: &Key) -> bool {
        let mut seen = HashSet::default();
        let mut next = Some(producer);
        while let Some(key) = next
            && seen.insert(key)
        {
            if key == other {
                return true;
            }
            next = self.holds_up(key);
        }
        false
    }

    /// The producer that `key` is waiting for, if it is waiting.
    pub(super) fn holds_up(&self, key: &Key) -> Option<&Key> {
        let Some(producer) = self.producers.get(key) else {
            return self.side.parent_of(key).or(self.root.as_ref());
        };
        if let Some(Status::Blocked(dependency)) = &producer.status {
            return Some(dependency);
        }
        producer.problems.iter().find_map(|problem| match (&problem.kind, &problem.lack) {
            (ProblemKind::Unhealthy(awaited), _) => Some(awaited),
            (_, Some(lack)) => Some(&self.side.provider(lack, self.scopes)?.producer),
            _ => None,
        })
    }
}

/// Whether `cause` is a ConfigMap or Secret that nothing renders.
pub(super) fn lacks_data(cause: &Cause) -> bool {
    cause.missing().is_some_and(|missing| missing.kind.holds_data())
}

fn wrong_order(refusal: &str, provider: &Key) -> Problem {
    let message =
        format!("on an empty cluster: {refusal}, since {provider} makes it only after this is applied");
    Problem::warning(ProblemKind::BootstrapOrder, message)
}
