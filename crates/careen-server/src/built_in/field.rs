//! How a rule looks at an object: one field at a time, each knowing its path and its earlier value.
//!
//! A placeholder may stand for anything. So once a rule has read one, what else it finds is not
//! reported. The checks that concern one field alone, such as [`Field::must_be`], pass over a
//! placeholder without that effect.

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::ops::RangeInclusive;

use careen_kube::is_placeholder_in;
use careen_values::{Path, Step};
use careen_yaml::{Map, Value};
use foldhash::HashSet;

use super::Target;
use super::syntax::Syntax;
use crate::{Apply, Code, Fault, Quantity};

/// One step of a path.
#[derive(Clone, Copy)]
pub(super) enum At<'a> {
    Key(&'a str),
    Item(usize),
}

pub(super) fn path_of<'a>(steps: impl Iterator<Item = At<'a>>) -> Path {
    let step = |step| match step {
        At::Key(name) => Step::Key(name.into()),
        At::Item(position) => Step::Index(position),
    };
    Path(steps.map(step).collect())
}

/// Collects the faults of one object.
pub(super) struct Judge<'a> {
    object: &'a Value,
    live: &'a Value,
    target: Target,
    /// The fields that are being looked at, so that a path is only put together for a fault.
    places: RefCell<Vec<Place<'a>>>,
    has_read_unknown: Cell<bool>,
    faults: RefCell<Vec<Fault>>,
}

struct Place<'a> {
    parent: Option<usize>,
    step: At<'a>,
}

/// A place in a decoded object. It need not be set.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    value: &'a Value,
    /// The same place in the live object. Items of lists have none.
    live: &'a Value,
    place: Option<usize>,
    judge: &'a Judge<'a>,
}

impl<'a> Judge<'a> {
    /// `live` is null for a create.
    pub(super) fn new(object: &'a Value, live: &'a Value, target: Target) -> Self {
        let (places, has_read_unknown, faults) = Default::default();
        Self { object, live, target, places, has_read_unknown, faults }
    }

    pub(super) fn root(&'a self) -> Field<'a> {
        Field { value: self.object, live: self.live, place: None, judge: self }
    }

    /// The first fault of each field.
    pub(super) fn take_faults(&self) -> Vec<Fault> {
        let (mut faults, mut seen) = (self.faults.take(), HashSet::default());
        faults.retain(|fault| seen.insert((fault.path.to_string(), fault.code.refuses())));
        faults
    }
}

/// Finding fields.
impl<'a> Field<'a> {
    /// The field below this one at a path with dots.
    pub(super) fn get(self, path: &'a str) -> Self {
        let (mut field, mut rest) = (self, path);
        // Paths are too short for a search by `split` to pay.
        while let Some(dot) = rest.bytes().position(|byte| byte == b'.') {
            field = field.key(&rest[..dot]);
            rest = &rest[dot + 1..];
        }
        field.key(rest)
    }

    /// The entry of a map. All that lies below a placeholder is one too.
    pub(super) fn key(self, key: &'a str) -> Self {
        let below = |value: &'a Value| if is_unknown(value) { value } else { &value[key] };
        self.below(At::Key(key), below(self.value), below(self.live))
    }

    pub(super) fn items(self) -> impl Iterator<Item = Self> {
        let items = self.read().as_list().unwrap_or_default().iter().enumerate();
        items.map(move |(position, item)| self.below(At::Item(position), item, &Value::Null))
    }

    pub(super) fn entries(self) -> impl Iterator<Item = (&'a str, Self)> {
        let entries = self.read().as_map().into_iter().flat_map(Map::iter);
        entries.map(move |(key, value)| {
            (key.as_str(), self.below(At::Key(key), value, &self.live[key.as_str()]))
        })
    }

    /// The whole object.
    pub(super) fn object(self) -> Self {
        self.judge.root()
    }

    /// This field as it was before the update.
    pub(super) fn before(self) -> Self {
        Self { value: self.live, ..self }
    }

    fn below(self, step: At<'a>, value: &'a Value, live: &'a Value) -> Self {
        let mut places = self.judge.places.borrow_mut();
        places.push(Place { parent: self.place, step });
        Self { value, live, place: Some(places.len() - 1), judge: self.judge }
    }

    /// Runs `rule` on this field. A placeholder that it reads silences nothing outside it.
    pub(super) fn check(self, rule: impl FnOnce(Self)) {
        let (had_read_unknown, place_count) =
            (self.judge.has_read_unknown.get(), self.judge.places.borrow().len());
        rule(self);
        self.judge.has_read_unknown.set(had_read_unknown);
        self.judge.places.borrow_mut().truncate(place_count);
    }

    /// Runs `rule` on each item of this list, as [`Self::check`] does.
    pub(super) fn each(self, mut rule: impl FnMut(Self)) {
        self.check(|list| list.items().for_each(|item| item.check(&mut rule)));
    }
}

/// Reading them.
impl<'a> Field<'a> {
    pub(super) fn release(self) -> u64 {
        self.judge.target.release
    }

    pub(super) fn apply(self) -> Apply {
        self.judge.target.apply
    }

    pub(super) fn is_update(self) -> bool {
        !self.judge.live.is_null()
    }

    /// The value, for a caller that minds placeholders itself.
    pub(super) fn raw(self) -> &'a Value {
        self.value
    }

    fn read(self) -> &'a Value {
        if is_unknown(self.value) {
            self.judge.has_read_unknown.set(true);
        }
        self.value
    }

    /// Whether it has a value, be that an empty one.
    pub(super) fn is_present(self) -> bool {
        !self.read().is_null()
    }

    pub(super) fn is_set(self) -> bool {
        self.is_present() && self.value.as_str() != Some("")
    }

    /// Empty where it is not set.
    pub(super) fn text(self) -> &'a str {
        self.read().as_str().unwrap_or_default()
    }

    pub(super) fn is(self, text: &str) -> bool {
        self.text() == text
    }

    pub(super) fn is_true(self) -> bool {
        self.read().as_bool() == Some(true)
    }

    pub(super) fn is_false(self) -> bool {
        self.read().as_bool() == Some(false)
    }

    pub(super) fn number(self) -> Option<i64> {
        self.read().as_i64()
    }

    pub(super) fn quantity(self) -> Option<Quantity> {
        Quantity::of(self.read())
    }

    /// The number of its items or entries.
    pub(super) fn count(self) -> usize {
        self.read().as_list().map_or(0, <[Value]>::len) + self.value.as_map().map_or(0, Map::len)
    }

    /// Whether this list has the item `text`.
    pub(super) fn has(self, text: &str) -> bool {
        self.items().any(|item| item.is(text))
    }

    /// The `name` of each item of this list.
    pub(super) fn names(self) -> HashSet<&'a str> {
        self.items().map(|item| item.key("name").text()).collect()
    }

    /// Those of the fields `names` that are set.
    pub(super) fn set_among(self, names: &'a [&'a str]) -> impl Iterator<Item = Self> {
        names.iter().map(move |name| self.key(name)).filter(|field| field.is_set())
    }

    /// Whether the update is known to change it.
    pub(super) fn is_changed(self) -> bool {
        self.is_update() && differ(self.value, self.live, false)
    }

    /// Whether it is known to differ from `other`.
    pub(super) fn differs_from(self, other: Field<'_>) -> bool {
        differ(self.value, other.value, false)
    }

    /// The entries of this struct that the update changes, those that it removes included.
    pub(super) fn changed_entries(self) -> Vec<(&'a str, Self)> {
        let keys = |value: &'a Value| value.as_map().into_iter().flat_map(Map::keys);
        let names = keys(self.value).chain(keys(self.live).filter(|name| self.value.get(name).is_none()));
        let is_changed = |name: &str, field: Self| differ(field.value, field.live, holds_amounts(name));
        names
            .map(|name| (name.as_str(), self.key(name)))
            .filter(|(name, field)| is_changed(name, *field))
            .collect()
    }
}

/// Faulting them.
impl<'a> Field<'a> {
    pub(super) fn fault(self, code: Code, message: impl Into<String>) {
        if self.judge.has_read_unknown.get() {
            return;
        }
        let places = self.judge.places.borrow();
        let upwards = std::iter::successors(self.place, |place| places[*place].parent);
        let steps = Vec::from_iter(upwards.map(|place| places[place].step));
        let fault = Fault { code, path: path_of(steps.into_iter().rev()), message: message.into() };
        self.judge.faults.borrow_mut().push(fault);
    }

    pub(super) fn invalid(self, message: impl Into<String>) {
        self.fault(Code::InvalidValue, message);
    }

    pub(super) fn missing(self, message: impl Into<String>) {
        self.fault(Code::MissingField, message);
    }

    pub(super) fn require(self) -> Self {
        self.require_because("is required")
    }

    pub(super) fn require_because(self, message: &str) -> Self {
        if self.value.is_null() || self.value.as_str() == Some("") {
            self.missing(message);
        }
        self
    }

    /// It must be absent.
    pub(super) fn forbid(self, message: &str) {
        if !self.value.is_null() && !is_unknown(self.value) {
            self.invalid(message);
        }
    }

    /// If it is present and text, it must have this form.
    pub(super) fn must_be(self, syntax: Syntax) -> Self {
        if let Some(text) = self.value.as_str() {
            self.check_text(text, syntax);
        }
        self
    }

    /// The same for text that belongs to this field, such as its key.
    pub(super) fn check_text(self, text: &str, syntax: Syntax) {
        if let Some(complaint) = syntax.complaint(text) {
            self.fault(syntax.code(), complaint);
        }
    }

    /// If it is present, it must be one of `choices`.
    pub(super) fn one_of(self, choices: &[&str]) -> Self {
        if let Some(text) =
            self.value.as_str().filter(|text| !choices.contains(text) && !is_placeholder_in(text))
        {
            let listed = Vec::from_iter(choices.iter().map(|choice| format!("\"{choice}\""))).join(", ");
            self.invalid(format!("`{text}` is an unsupported value; supported values: {listed}"));
        }
        self
    }

    /// If it is a number, it must be in `range`.
    pub(super) fn between(self, range: RangeInclusive<i64>) -> Self {
        if self.value.as_i64().is_some_and(|number| !range.contains(&number)) {
            self.invalid(format!("must be between {} and {}, inclusive", range.start(), range.end()));
        }
        self
    }

    /// If it is a number, it must be no less than `least`.
    pub(super) fn at_least(self, least: i64) -> Self {
        if self.value.as_i64().is_some_and(|number| number < least) {
            self.invalid(format!("must be greater than or equal to {least}"));
        }
        self
    }

    /// If it is a number, it must be no more than `most`.
    pub(super) fn at_most(self, most: i64) -> Self {
        if self.value.as_i64().is_some_and(|number| number > most) {
            self.invalid(format!("must be less than or equal to {most}"));
        }
        self
    }

    pub(super) fn at_most_items(self, most: usize) -> Self {
        if self.value.as_list().is_some_and(|items| items.len() > most) {
            self.invalid(format!("must have at most {most} items"));
        }
        self
    }

    /// A port's number, or the name of a container's port.
    pub(super) fn port(self) -> Self {
        self.between(1..=65535).must_be(Syntax::PortName)
    }

    /// Exactly one of the fields `names` must be set. `what` is what they choose between.
    pub(super) fn exactly_one(self, names: &'a [&'a str], what: &str) {
        self.check(|field| {
            let listed = || names.join("`, `");
            match field.set_among(names).count() {
                0 => field.missing(format!("must specify a {what}: one of `{}`", listed())),
                1 => {}
                _ => field.invalid(format!("may not specify more than 1 {what}: only one of `{}`", listed())),
            }
        });
    }

    /// The field `tag` chooses one of `members`, each a value and a field. That field must be set, and no other.
    pub(super) fn tagged_union(self, tag: &'a str, members: &[(&str, &'a str)]) {
        self.check(|union| {
            let chosen =
                union.key(tag).require().one_of(&Vec::from_iter(members.iter().map(|(value, _)| *value)));
            for (value, name) in members {
                if chosen.is(value) {
                    union.key(name).require_because(&format!("must be populated when `{tag}` is '{value}'"));
                } else {
                    union.key(name).forbid(&format!("may only be populated when `{tag}` is '{value}'"));
                }
            }
        });
    }

    /// An update may not change it.
    pub(super) fn immutable(self) {
        self.immutable_because("field is immutable");
    }

    /// An update may change only the field `name` in the items of this list.
    pub(super) fn immutable_but_for(self, name: &str, message: &str) {
        let without = |list: &Value| -> Value {
            let mut items = list.as_list().unwrap_or_default().to_vec();
            for item in items.iter_mut().filter_map(Value::as_map_mut) {
                item.remove(name);
            }
            items.into()
        };
        if self.is_changed() && differ(&without(self.value), &without(self.live), false) {
            self.fault(Code::Immutable, message);
        }
    }

    pub(super) fn immutable_because(self, message: &str) {
        if self.is_changed() {
            self.fault(Code::Immutable, message);
        }
    }
}

/// Finds values that are repeated.
#[derive(Default)]
pub(super) struct Unique(HashSet<String>);

impl Unique {
    /// Faults `field` if its text came before. One that is not set repeats nothing.
    pub(super) fn add(&mut self, field: Field<'_>) {
        if let Some(text) = field.value.as_str().filter(|text| !text.is_empty()) {
            self.add_as(field, text);
        }
    }

    /// Faults `field` if `key` came before.
    pub(super) fn add_as(&mut self, field: Field<'_>, key: impl Display) {
        let key = key.to_string();
        if !is_placeholder_in(&key)
            && let Some(repeated) = self.0.replace(key)
        {
            field.invalid(format!("`{repeated}` is a duplicate value"));
        }
    }
}

fn is_unknown(value: &Value) -> bool {
    value.as_str().is_some_and(is_placeholder_in)
}

/// Whether the field `name` is a quantity, or a map of them.
fn holds_amounts(name: &str) -> bool {
    matches!(name, "requests" | "limits" | "capacity" | "overhead" | "sizeLimit" | "divisor")
}

/// Quantities compare by amount, and a placeholder may equal anything.
fn differ(left: &Value, right: &Value, are_amounts: bool) -> bool {
    match (left, right) {
        _ if left == right || is_unknown(left) || is_unknown(right) => false,
        (Value::List(left), Value::List(right)) => {
            left.len() != right.len()
                || left.iter().zip(right).any(|(left, right)| differ(left, right, false))
        }
        (Value::Map(left_entries), Value::Map(right_entries)) => {
            let keys =
                || left_entries.keys().chain(right_entries.keys().filter(|key| left.get(key).is_none()));
            !keys().any(|key| is_placeholder_in(key))
                && keys().any(|key| {
                    differ(&left[key.as_str()], &right[key.as_str()], are_amounts || holds_amounts(key))
                })
        }
        _ if are_amounts => Quantity::of(left).is_none() || Quantity::of(left) != Quantity::of(right),
        _ => true,
    }
}
