//! The methods of lists, and the functions of `sets`.

use std::cmp::Ordering;

use crate::cel::value::{Outcome, Val, error, no_overload};
use crate::cel::{Evaluator, operators};

impl Evaluator<'_> {
    pub(super) fn list_method(&mut self, name: &str, items: &[Val], rest: &[Val]) -> Outcome {
        Ok(match (name, rest) {
            ("first", []) => Val::optional(items.first().cloned()),
            ("last", []) => Val::optional(items.last().cloned()),
            ("reverse", []) => Val::list(items.iter().rev().cloned().collect()),
            ("sort", []) => self.sorted(items.iter().map(|item| (item.clone(), item.clone())).collect())?,
            ("isSorted", []) => {
                let mut is_sorted = true;
                for pair in items.windows(2) {
                    is_sorted &= self.order(&pair[0], &pair[1])?.is_le();
                }
                Val::Bool(is_sorted)
            }
            ("min", []) => self.extreme(items, Ordering::Less)?,
            ("max", []) => self.extreme(items, Ordering::Greater)?,
            ("sum", []) => match items {
                [] => Val::Int(0),
                [first @ (Val::Int(_) | Val::Uint(_) | Val::Double(_) | Val::Duration(_)), others @ ..] => {
                    others
                        .iter()
                        .try_fold(first.clone(), |sum, item| operators::arithmetic("+", &sum, item))?
                }
                _ => return Err(no_overload()),
            },
            ("indexOf", [wanted]) => self.index_of(items.iter().enumerate(), wanted)?,
            ("lastIndexOf", [wanted]) => self.index_of(items.iter().enumerate().rev(), wanted)?,
            ("join", []) => self.join(items, "")?,
            ("join", [Val::String(separator)]) => self.join(items, separator)?,
            ("slice", [Val::Int(start @ 0..), Val::Int(end @ 0..)]) => {
                let part = items.get(*start as usize..*end as usize);
                Val::list(part.ok_or_else(|| error("cannot slice outside the list"))?.to_vec())
            }
            ("flatten", []) => Val::list(self.flattened(items, 1)?),
            ("flatten", [Val::Int(levels @ 0..)]) => Val::list(self.flattened(items, *levels)?),
            ("distinct", []) => {
                let mut kept = Vec::new();
                for item in items {
                    if !self.contains(&kept, item)? {
                        kept.push(item.clone());
                    }
                }
                Val::list(kept)
            }
            ("optional.unwrap" | "unwrapOpt", []) => {
                let present = items.iter().filter_map(|item| match item {
                    Val::Optional(value) => value.as_deref().cloned().map(Ok),
                    _ => Some(Err(no_overload())),
                });
                Val::list(present.collect::<Outcome<_>>()?)
            }
            ("sets.contains", [Val::List(other)]) => Val::Bool(self.contains_all(items, &other.items)?),
            ("sets.equivalent", [Val::List(other)]) => {
                Val::Bool(self.contains_all(items, &other.items)? && self.contains_all(&other.items, items)?)
            }
            ("sets.intersects", [Val::List(other)]) => {
                let mut is_shared = false;
                for item in items {
                    is_shared = is_shared || self.contains(&other.items, item)?;
                }
                Val::Bool(is_shared)
            }
            _ => return Err(no_overload()),
        })
    }

    /// A list of the first value of each pair, in the order of the second.
    pub(in crate::cel) fn sorted(&mut self, mut pairs: Vec<(Val, Val)>) -> Outcome {
        // Only keys of one type have the total order that sorting needs.
        for (_, key) in &pairs {
            self.order(key, key)?;
            if key.type_name() != pairs[0].1.type_name() {
                return Err(error("list elements must have the same type"));
            }
        }
        pairs.sort_by(|(_, left), (_, right)| operators::order(left, right).unwrap_or(Ordering::Equal));
        Ok(Val::list(pairs.into_iter().map(|(item, _)| item).collect()))
    }

    fn extreme(&mut self, items: &[Val], wanted: Ordering) -> Outcome {
        let mut best = items.first().ok_or_else(|| error("min or max called on empty list"))?;
        for item in items {
            if self.order(item, best)? == wanted {
                best = item;
            }
        }
        Ok(best.clone())
    }

    fn index_of<'v>(&mut self, items: impl Iterator<Item = (usize, &'v Val)>, wanted: &Val) -> Outcome {
        for (index, item) in items {
            if self.equal(item, wanted)? {
                return Ok(Val::count(index));
            }
        }
        Ok(Val::Int(-1))
    }

    fn join(&mut self, items: &[Val], separator: &str) -> Outcome {
        let mut parts = Vec::new();
        for item in items {
            let Val::String(text) = item else { return Err(no_overload()) };
            self.spend((text.len() + separator.len()) / 10)?;
            parts.push(text.as_str());
        }
        Ok(Val::text(parts.join(separator)))
    }

    fn flattened(&mut self, items: &[Val], levels: i64) -> Outcome<Vec<Val>> {
        self.spend(items.len())?;
        let mut flat = Vec::new();
        for item in items {
            match item {
                Val::List(inner) if levels > 0 => flat.extend(self.flattened(&inner.items, levels - 1)?),
                _ => flat.push(item.clone()),
            }
        }
        Ok(flat)
    }
}
