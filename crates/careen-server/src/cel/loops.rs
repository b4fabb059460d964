//! The macros that run a body for each item: `all`, `map`, `filter` and their like.

use super::Evaluator;
use super::evaluator::Variable;
use super::tree::{Loop, LoopKind, Node};
use super::value::{Outcome, Val, error, no_overload};

/// The values of a loop's variables in one round.
struct Round {
    first: Val,
    second: Option<Val>,
}

impl Evaluator<'_> {
    pub(super) fn run_loop(
        &mut self,
        head: &Loop,
        range: &Node,
        filter: Option<&Node>,
        body: &Node,
    ) -> Outcome {
        let range = self.evaluate(range)?;
        let rounds = self.rounds(head, &range)?;
        if let LoopKind::All | LoopKind::Exists = head.kind {
            let is_exists = head.kind == LoopKind::Exists;
            return self
                .decide(is_exists, rounds.iter(), |evaluator, round| evaluator.within(head, round, body));
        }
        // Each round's first variable, with what the body gave for it.
        let mut results = Vec::new();
        for round in rounds {
            if let Some(filter) = filter
                && !self.within(head, &round, filter)?.as_bool()?
            {
                continue;
            }
            let result = self.within(head, &round, body)?;
            results.push((round.first, result));
        }
        self.gather(head.kind, results)
    }

    fn rounds(&mut self, head: &Loop, range: &Val) -> Outcome<Vec<Round>> {
        let single = |first| Round { first, second: None };
        let pair = |(first, second)| Round { first, second: Some(second) };
        let is_over_optional = matches!(head.kind, LoopKind::OptMap | LoopKind::OptFlatMap);
        self.spend(range.weight() / 4)?;
        Ok(match (range, head.second.is_some()) {
            (Val::Optional(value), _) if is_over_optional => {
                Vec::from_iter(value.as_deref().cloned().map(single))
            }
            _ if is_over_optional => return Err(no_overload()),
            (Val::List(list), false) => list.items.iter().cloned().map(single).collect(),
            (Val::List(list), true) => {
                (0..).map(Val::Int).zip(list.items.iter().cloned()).map(pair).collect()
            }
            (_, false) => self.keys(range)?.into_iter().map(single).collect(),
            (_, true) => self.entries(range)?.into_iter().map(pair).collect(),
        })
    }

    fn within(&mut self, head: &Loop, round: &Round, body: &Node) -> Outcome {
        let outer = self.variables.len();
        let second = head.second.as_ref().zip(round.second.as_ref());
        for (name, value) in [(&head.first, &round.first)].into_iter().chain(second) {
            self.variables.push(Variable {
                name: name.clone(),
                value: Ok(value.clone()),
                holds_placeholder: false,
            });
        }
        let outcome = self.evaluate(body);
        self.variables.truncate(outer);
        outcome
    }

    fn gather(&mut self, kind: LoopKind, mut results: Vec<(Val, Val)>) -> Outcome {
        match kind {
            LoopKind::Map => Ok(Val::list(results.into_iter().map(|(_, result)| result).collect())),
            LoopKind::TransformMap => Ok(Val::map(results)),
            LoopKind::TransformMapEntry => {
                let mut pairs: Vec<(Val, Val)> = Vec::new();
                for (_, result) in &results {
                    for (key, value) in self.entries(result)? {
                        for (earlier, _) in &pairs {
                            if self.equal(earlier, &key)? {
                                return Err(error("insert failed: a key already exists"));
                            }
                        }
                        pairs.push((key, value));
                    }
                }
                Ok(Val::map(pairs))
            }
            LoopKind::SortBy => self.sorted(results),
            LoopKind::OptMap => Ok(Val::optional(results.pop().map(|(_, result)| result))),
            LoopKind::OptFlatMap => Ok(results.pop().map_or(Val::Optional(None), |(_, result)| result)),
            LoopKind::Filter | LoopKind::ExistsOne | LoopKind::All | LoopKind::Exists => {
                let mut kept = Vec::new();
                for (item, result) in results {
                    if result.as_bool()? {
                        kept.push(item);
                    }
                }
                Ok(if kind == LoopKind::Filter { Val::list(kept) } else { Val::Bool(kept.len() == 1) })
            }
        }
    }
}
