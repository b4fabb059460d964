//! Runs a chart's hooks. Every hook of an event runs, whether or not it has changed.

use std::sync::Arc;

use careen_server::Apply;

use super::markers;
use crate::apply::cluster::{Item, Sender};
use crate::apply::simulation::Simulation;
use crate::apply::{ApplyRules, Loss, Problem, ProblemKind, Reason, has_failure};

impl<R: ApplyRules> Simulation<'_, R> {
    /// Runs those of `hooks` that are for `event`, up to the first that is refused.
    pub fn run_hooks(&mut self, sender: &Sender, hooks: &[Arc<Item>], event: &str) -> Vec<Problem> {
        let mut problems = Vec::new();
        for hook in hooks.iter().filter(|hook| markers::runs_at(&hook.sent, event)) {
            problems.extend(self.run_hook(sender, hook));
            if has_failure(&problems) {
                break;
            }
        }
        problems
    }

    fn run_hook(&mut self, sender: &Sender, hook: &Arc<Item>) -> Vec<Problem> {
        let address = &hook.address;
        // Helm never deletes a CRD for a hook's policy.
        let deletes_at = |moment| markers::is_deleted_at(&hook.sent, moment) && !address.is_crd();
        if deletes_at("before-hook-creation") {
            self.delete(address, Loss::Hook { release: sender.key.clone() });
        }
        let is_left_from_base = self.base.is_some_and(|base| base.live.get(address).is_some());
        if hook.apply != Apply::ServerSide
            && sender.is_judged
            && is_left_from_base
            && self.live.get(address).is_some()
        {
            let message = "already exists, as its hook-delete-policy has left it from an earlier run";
            return vec![Problem::failure(ProblemKind::RefusedByController, message).about(hook)];
        }
        let problems = self.judge(sender, hook);
        if has_failure(&problems) {
            return problems;
        }
        self.write(&sender.key, hook);
        self.note_hook_run(address);
        if deletes_at("hook-succeeded") {
            self.delete(address, Loss::Hook { release: sender.key.clone() });
        }
        problems
    }

    /// Notes that the object which has just been written at `address` is a hook that runs.
    pub fn note_hook_run(&mut self, address: &crate::Address) {
        if let Some(ran) = self.live.get(address) {
            self.journal.hooks.insert(address.clone(), ran.clone());
        }
    }

    /// Notes why the objects of `hooks` stay as they are, unless they run after all.
    pub fn spare_hooks(&mut self, hooks: &[Arc<Item>], reason: &Reason) {
        for hook in hooks {
            self.journal.spared.insert(hook.address.clone(), reason.clone());
        }
    }
}
