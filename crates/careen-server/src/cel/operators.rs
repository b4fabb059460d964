//! Arithmetic, comparison and `in`.

use std::cmp::Ordering;

use careen_go::time::Timestamp;

use super::value::{List, Outcome, Val, error, no_overload};
use super::{Evaluator, with_stack};

pub(super) fn unary(symbol: &str, operand: &Val) -> Outcome {
    match (symbol, operand) {
        ("!", Val::Bool(flag)) => Ok(Val::Bool(!flag)),
        ("-", Val::Int(number)) => {
            number.checked_neg().map(Val::Int).ok_or_else(|| error("integer overflow"))
        }
        ("-", Val::Double(number)) => Ok(Val::Double(-number)),
        _ => Err(no_overload()),
    }
}

impl Evaluator<'_> {
    pub(super) fn binary(&mut self, symbol: &str, left: &Val, right: &Val) -> Outcome {
        let holds = match (symbol, left, right) {
            ("==", ..) => self.equal(left, right)?,
            ("!=", ..) => !self.equal(left, right)?,
            ("in", _, Val::List(list)) => self.contains(&list.items, left)?,
            ("in", Val::String(key), Val::Fields { .. }) => self.has(right, key)?,
            ("in", _, Val::Map(_) | Val::Fields { .. }) => self.look_up(right, left)?.is_some(),
            ("<", ..) => self.order(left, right)?.is_lt(),
            ("<=", ..) => self.order(left, right)?.is_le(),
            (">", ..) => self.order(left, right)?.is_gt(),
            (">=", ..) => self.order(left, right)?.is_ge(),
            _ => {
                self.spend(left.weight() + right.weight())?;
                return match (symbol, left, right) {
                    ("+", Val::List(left), Val::List(right)) => self.joined(left, right),
                    _ => arithmetic(symbol, left, right),
                };
            }
        };
        Ok(Val::Bool(holds))
    }

    /// Adding to a set leaves out what it has already.
    fn joined(&mut self, left: &List, right: &List) -> Outcome {
        let mut items = left.items.clone();
        for item in &right.items {
            if !left.is_unordered || !self.contains(&items, item)? {
                items.push(item.clone());
            }
        }
        Ok(Val::list_that(items, left.is_unordered))
    }

    pub(super) fn order(&mut self, left: &Val, right: &Val) -> Outcome<Ordering> {
        self.spend(1 + left.weight().min(right.weight()))?;
        order(left, right).ok_or_else(no_overload)
    }

    pub(super) fn contains(&mut self, items: &[Val], wanted: &Val) -> Outcome<bool> {
        for item in items {
            if self.equal(item, wanted)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn contains_all(&mut self, items: &[Val], wanted: &[Val]) -> Outcome<bool> {
        for item in wanted {
            if !self.contains(items, item)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Numbers are equal across their types. Other values of different types are merely unequal.
    pub(super) fn equal(&mut self, left: &Val, right: &Val) -> Outcome<bool> {
        self.spend(1 + left.weight().min(right.weight()))?;
        Ok(match (left, right) {
            (Val::List(left), Val::List(right)) => return with_stack(|| self.equal_lists(left, right)),
            (Val::Map(_) | Val::Fields { .. }, Val::Map(_) | Val::Fields { .. }) => {
                return with_stack(|| self.equal_maps(left, right));
            }
            (Val::Optional(Some(left)), Val::Optional(Some(right))) => return self.equal(left, right),
            (Val::Null, Val::Null) | (Val::Optional(None), Val::Optional(None)) => true,
            (Val::Type(left), Val::Type(right)) => left == right,
            (Val::Quantity(left), Val::Quantity(right)) => left == right,
            (Val::Semver(left), Val::Semver(right)) => left == right,
            (Val::Url(left), Val::Url(right)) => left == right,
            (Val::Ip(left), Val::Ip(right)) => left == right,
            (Val::Cidr(left), Val::Cidr(right)) => left == right,
            (Val::Format(left), Val::Format(right)) => left == right,
            _ => order(left, right) == Some(Ordering::Equal),
        })
    }

    fn equal_lists(&mut self, left: &List, right: &List) -> Outcome<bool> {
        if left.items.len() != right.items.len() {
            return Ok(false);
        }
        for (one, other) in left.items.iter().zip(&right.items) {
            if !self.equal(one, other)? {
                return Ok(left.is_unordered && self.contains_all(&left.items, &right.items)?);
            }
        }
        Ok(true)
    }

    fn equal_maps(&mut self, left: &Val, right: &Val) -> Outcome<bool> {
        let entries = self.entries(left)?;
        if entries.len() != self.entries(right)?.len() {
            return Ok(false);
        }
        for (key, value) in &entries {
            match self.look_up(right, key)? {
                Some(other) if self.equal(value, &other)? => {}
                _ => return Ok(false),
            }
        }
        Ok(true)
    }
}

/// `None` for values that have no order between them.
pub(super) fn order(left: &Val, right: &Val) -> Option<Ordering> {
    let whole = |value: &Val| match value {
        Val::Int(number) => Some(i128::from(*number)),
        Val::Uint(number) => Some(i128::from(*number)),
        _ => None,
    };
    match (left, right) {
        (Val::String(left), Val::String(right)) => Some(left.cmp(right)),
        (Val::Bytes(left), Val::Bytes(right)) => Some(left.cmp(right)),
        (Val::Bool(left), Val::Bool(right)) => Some(left.cmp(right)),
        (Val::Duration(left), Val::Duration(right)) => Some(left.cmp(right)),
        (Val::Timestamp(left), Val::Timestamp(right)) => Some(left.cmp(right)),
        (Val::Double(left), Val::Double(right)) => left.partial_cmp(right),
        (Val::Double(left), _) => left.partial_cmp(&(whole(right)? as f64)),
        (_, Val::Double(right)) => (whole(left)? as f64).partial_cmp(right),
        _ => Some(whole(left)?.cmp(&whole(right)?)),
    }
}

pub(super) fn arithmetic(symbol: &str, left: &Val, right: &Val) -> Outcome {
    let nanoseconds = |time: &Timestamp| time.as_nanosecond();
    let moved = |time: &Timestamp, by: i64| {
        let total = exact(symbol, nanoseconds(time), by.into())?;
        Timestamp::from_nanosecond(total).map(Val::Timestamp).map_err(|_| error("timestamp overflow"))
    };
    match (symbol, left, right) {
        (_, Val::Int(a), Val::Int(b)) => narrowed(exact(symbol, (*a).into(), (*b).into())?).map(Val::Int),
        (_, Val::Uint(a), Val::Uint(b)) => narrowed(exact(symbol, (*a).into(), (*b).into())?).map(Val::Uint),
        ("+", Val::Double(a), Val::Double(b)) => Ok(Val::Double(a + b)),
        ("-", Val::Double(a), Val::Double(b)) => Ok(Val::Double(a - b)),
        ("*", Val::Double(a), Val::Double(b)) => Ok(Val::Double(a * b)),
        ("/", Val::Double(a), Val::Double(b)) => Ok(Val::Double(a / b)),
        ("+", Val::String(a), Val::String(b)) => Ok(Val::text([a.as_str(), b].concat())),
        ("+", Val::Bytes(a), Val::Bytes(b)) => Ok(Val::Bytes([&**a, b].concat().into())),
        ("+" | "-", Val::Duration(a), Val::Duration(b)) => {
            narrowed(exact(symbol, (*a).into(), (*b).into())?).map(Val::Duration)
        }
        ("+" | "-", Val::Timestamp(time), Val::Duration(by))
        | ("+", Val::Duration(by), Val::Timestamp(time)) => moved(time, *by),
        ("-", Val::Timestamp(a), Val::Timestamp(b)) => {
            narrowed(nanoseconds(a) - nanoseconds(b)).map(Val::Duration)
        }
        _ => Err(no_overload()),
    }
}

fn exact(symbol: &str, left: i128, right: i128) -> Outcome<i128> {
    match symbol {
        "+" => Ok(left + right),
        "-" => Ok(left - right),
        "*" => left.checked_mul(right).ok_or_else(|| error("integer overflow")),
        "/" => left.checked_div(right).ok_or_else(|| error("division by zero")),
        "%" => left.checked_rem(right).ok_or_else(|| error("modulus by zero")),
        _ => Err(no_overload()),
    }
}

fn narrowed<T: TryFrom<i128>>(number: i128) -> Outcome<T> {
    T::try_from(number).map_err(|_| error("integer overflow"))
}
