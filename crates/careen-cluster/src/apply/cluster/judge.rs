//! What the server says to an apply, with the rest of the cluster as it is now.

use std::sync::Arc;

use careen_kube::{Identity, any_text, is_placeholder_in};
use careen_server::{Account, Apply, Code, Fault, Request, Verb};
use careen_yaml::Text;

use super::checks::Check;
use super::item::Checked;
use super::{Address, Item};
use crate::apply::assumptions::Lack;
use crate::apply::simulation::{Phase, Simulation};
use crate::apply::{ApplyRules, Problem, ProblemKind};
use crate::{Key, Output, Resource};

/// A producer, as the server sees it.
pub struct Sender {
    /// The producer.
    pub key: Key,
    /// The cluster that it applies to.
    pub cluster: Text,
    /// The ServiceAccount of its namespace that it acts as. Without one it may do anything.
    pub account: Option<Text>,
    /// Whether the server checks its objects. Otherwise they are taken as accepted.
    pub is_judged: bool,
    /// Whether variables may be substituted in its objects in a way that the repository does not show.
    pub may_substitute: bool,
}

impl<R: ApplyRules> Simulation<'_, R> {
    /// `producer` as the server sees it.
    pub fn sender(&self, producer: &Resource) -> Sender {
        let key = &producer.key;
        Sender {
            key: key.clone(),
            cluster: producer.target_cluster(),
            account: R::account(self, producer),
            is_judged: self.judges(key),
            may_substitute: self.producers.get(key).is_some_and(|known| known.is_implied),
        }
    }

    fn request<'r>(&'r self, item: &'r Item) -> Request<'r> {
        // A first install settles on each object's last form as if it had had no other.
        let mut previous = None;
        if self.phase == Phase::Merge
            && let Some(live) = self.live.get(&item.address)
            && live.owner.is_some()
            // The server forgives a fault that it has stored, and it never stored these.
            && !live.is_refused
        {
            previous = Some(&live.item.sent);
        }
        Request { object: &item.sent, previous, apply: item.apply }
    }

    /// The server's faults that need no other object of the cluster.
    pub fn faults(&self, item: &Item) -> Vec<Fault> {
        let request = self.request(item);
        let live = request.previous.and(self.live.get(&item.address));
        let object_revision = live.map_or(0, |live| live.revision);
        let definition_revision = self.live.definition_revision(&item.address.id.kind);
        if let Some(checked) = item.checked.get()
            && checked.object_revision == object_revision
            && checked.definition_revision == definition_revision
        {
            return checked.check.faults.clone();
        }
        let server = self.live.server(&item.address.cluster);
        let check = self.side.renderer().checks.check(server, &item.address.id, request);
        let faults = check.faults.clone();
        item.checked.get_or_init(|| Checked { object_revision, definition_revision, check });
        faults
    }

    /// Finds the faults of a release's `items`, and keeps them with the items so that the commit need not wait.
    ///
    /// Built-in objects are not checked if an earlier run has found no fault in those of the same `output`.
    pub(in crate::apply) fn check_ahead(&self, output: &Output, items: Vec<&Arc<Item>>, apply: Apply) {
        if self.phase != Phase::Merge {
            let server = self.live.server(&output.cluster);
            let built_in = Vec::from_iter(items.iter().filter(|item| server.is_built_in(&item.sent)));
            let question = format!("server {} {apply:?}", server.built_in_settings());
            let find_faulty = || built_in.iter().find(|item| !self.faults(item).is_empty());
            if self.side.renderer().unless_known_clean(output, &question, find_faulty).is_none() {
                for item in built_in {
                    let definition_revision = self.live.definition_revision(&item.address.id.kind);
                    item.checked.get_or_init(|| Checked {
                        object_revision: 0,
                        definition_revision,
                        check: Arc::new(Check::passed(self.request(item))),
                    });
                }
            }
        }
        for item in items {
            self.faults(item);
        }
    }

    /// All that speaks against applying `item` now.
    pub fn judge(&self, sender: &Sender, item: &Item) -> Vec<Problem> {
        if !sender.is_judged {
            return Vec::new();
        }
        let mut problems = self.judge_alone(sender, item);
        if item.is_of_unknown_kind() {
            return problems;
        }
        problems.extend(self.judge_kind(item));
        let cluster = &item.address.cluster;
        let namespace = &item.address.id.namespace;
        if !namespace.is_empty() {
            problems.extend(self.judge_namespace(cluster, namespace).map(|problem| problem.about(item)));
        }
        let verb = if self.live.get(&item.address).is_some() { Verb::Patch } else { Verb::Create };
        let mut forbidden = self.judge_rights(sender, verb, item.address.identity(), Some(item));
        if forbidden.is_none() && verb == Verb::Create && item.apply != Apply::ClientSide {
            forbidden = self.judge_rights(sender, Verb::Patch, item.address.identity(), None);
        }
        problems.extend(forbidden.map(|problem| problem.about(item)));

        if !problems.iter().any(|problem| problem.fails) {
            let view = self.live.view(cluster, self.is_complete(cluster));
            for fault in self.live.server(cluster).admit(self.request(item), &view) {
                problems.push(self.problem_of(sender, item, fault));
            }
        }
        problems
    }

    /// What is wrong with `item` whatever else the cluster holds.
    pub fn judge_alone(&self, sender: &Sender, item: &Item) -> Vec<Problem> {
        let mut problems = Vec::new();
        if !sender.is_judged {
            return problems;
        }
        if item.is_of_unknown_kind() {
            let message = "only the cluster knows its `apiVersion` or `kind`, so it is not checked";
            return vec![Problem::warning(ProblemKind::Unconfirmed, message).about(item)];
        }
        for fault in self.faults(item) {
            problems.push(self.problem_of(sender, item, fault));
        }
        let namespace = &item.address.id.namespace;
        let kind = &item.address.id.kind;
        if namespace.is_empty() && self.scopes.is_namespaced(item.api_version(), kind) == Some(true) {
            let problem = Problem::failure(ProblemKind::MissingNamespace, R::MISSING_NAMESPACE);
            problems.push(problem.about(item).at(&["metadata"]));
        }
        problems
    }

    fn problem_of(&self, sender: &Sender, item: &Item, fault: Fault) -> Problem {
        let Fault { code, path, message } = fault;
        // A template can turn a placeholder into a zero, or leave out a field for want of a value.
        let is_doubtful = (item.is_partly_unknown && matches!(code, Code::MissingField | Code::InvalidValue))
            || (sender.may_substitute && code.refuses() && any_text(&item.sent, &|text| text.contains("${")));
        let problem = if is_doubtful {
            Problem::warning(ProblemKind::Unconfirmed, message)
        } else if code == Code::InvalidByDefault && !self.is_complete(&item.address.cluster) {
            Problem::warning(
                ProblemKind::Unconfirmed,
                format!("{message}, unless the server's flags allow it"),
            )
        } else if code == Code::MissingField && self.may_add_to_anothers(item) {
            let message =
                format!("{message}, unless another producer has applied its copy of the object first");
            Problem::warning(ProblemKind::Unconfirmed, message)
        } else if code.refuses() || (code == Code::OptionalApi && self.is_complete(&item.address.cluster)) {
            Problem::failure(ProblemKind::Server(code), message)
        } else {
            Problem::warning(ProblemKind::Server(code), message)
        };
        Problem { path, ..problem.about(item) }
    }

    /// Whether `item` may be a few fields that are applied on top of another controller's object. Two
    /// producers of one controller cannot share one so: they are one field manager, and each removes the other's fields.
    fn may_add_to_anothers(&self, item: &Item) -> bool {
        let cluster = &item.address.cluster;
        let namespace = &item.address.id.namespace;
        if self.is_complete(cluster) {
            return false;
        }
        // A release that was not rendered may be that producer.
        self.want(|wants| {
            wants.namespaces.insert(namespace.clone());
        });
        let provider = self.side.provider(&Lack::Object(item.address.clone()), self.scopes);
        provider.is_some_and(|provider| provider.is_shared_by_controllers)
    }

    /// The problem if nothing defines the kind of `item`.
    pub fn judge_kind(&self, item: &Item) -> Option<Problem> {
        let cluster = &item.address.cluster;
        let group = &item.address.id.group;
        let kind = &item.address.id.kind;
        let api_version = item.api_version();
        let is_vouched_for = |api: &Text| api == api_version || *api == format!("{api_version}/{kind}");
        if self.live.server(cluster).knows(api_version, kind)
            || self.settings().api_versions.iter().any(is_vouched_for)
        {
            return None;
        }
        // An unserved version has been reported as that, and a schema from a file vouches for its kind.
        let codes = Vec::from_iter(self.faults(item).into_iter().map(|fault| fault.code));
        if codes.contains(&Code::UnservedApi)
            || codes.contains(&Code::OptionalApi)
            || !codes.contains(&Code::NoSchema)
        {
            return None;
        }
        if self.phase == Phase::Merge {
            self.want(|wants| wants.definitions.add(group));
        }
        let lack = Lack::Kind { cluster: cluster.clone(), group: group.clone(), kind: kind.clone() };
        let refusal = format!("no matches for kind \"{kind}\" in version \"{api_version}\"");
        Some(self.weigh(lack, refusal)?.about(item).at(&["kind"]))
    }

    /// The problem if the namespace is not there.
    pub fn judge_namespace(&self, cluster: &Text, name: &str) -> Option<Problem> {
        let address = Address::new(cluster, Identity::namespace(name));
        let always_exists =
            name == "default" || name.starts_with("kube-") || name == self.side.tool().namespace();
        if always_exists
            || is_placeholder_in(name)
            || name.contains("${")
            || self.live.get(&address).is_some()
        {
            return None;
        }
        self.weigh(Lack::Object(address), format!("namespaces \"{name}\" not found"))
    }

    /// The problem if the sender's account may not do this. `item` is what it writes, which may grant rights.
    pub fn judge_rights(
        &self,
        sender: &Sender,
        verb: Verb,
        object: Identity<'_>,
        item: Option<&Item>,
    ) -> Option<Problem> {
        if !sender.is_judged {
            return None;
        }
        let name = sender.account.as_ref()?;
        let account = Account { namespace: &sender.key.namespace, name };
        let refusal_in = |simulation: &Self| {
            let server = simulation.live.server(&sender.cluster);
            let view = simulation.live.complete_view(&sender.cluster);
            let refusal = server.authorize(account, verb, object, &view);
            refusal.or_else(|| server.check_escalation(account, self.request(item?), &view))
        };
        let message = refusal_in(self)?.message;
        if self.base.is_some_and(|base| refusal_in(base).is_none()) {
            let message = format!("{message}: this change takes that right away");
            return Some(Problem::failure(ProblemKind::Server(Code::Forbidden), message));
        }
        self.weigh(Lack::Rights(sender.key.clone()), message)
    }
}
