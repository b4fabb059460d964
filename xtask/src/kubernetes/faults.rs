//! Mistakes that people make in manifests. They are placed by chance, with no knowledge of careen's rules.

use careen_yaml::{Value, json};
use fastrand::Rng;

use super::additions::Additions;
use super::places::Place;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Fault {
    MisspeltField,
    WrongType,
    BadNameOrLabel,
    RemovedField,
    /// Text in another form.
    BadFormat,
    /// A number or an amount that is far off.
    OutOfBounds,
    /// A field that the schema allows, or a copy of an item, beside those that it may exclude.
    AddedField,
    /// Any edit that would be fine in a new object, made to one that exists.
    Update,
}

/// An object with one thing changed.
pub(super) struct Edit {
    pub object: Value,
    /// Where and what, for the report.
    pub description: String,
}

impl Fault {
    /// `None` if the attempt finds no place for it.
    pub(super) fn seeded_in(self, object: &Value, additions: &Additions, rng: &mut Rng) -> Option<Edit> {
        if self == Self::Update {
            let edits = [Self::RemovedField, Self::BadFormat, Self::OutOfBounds, Self::AddedField];
            return rng.choice(edits)?.seeded_in(object, additions, rng);
        }
        let mut places = Place::all(object);
        places.retain(|(place, value)| self.fits(place, value));
        let (place, value) = rng.choice(places)?;
        let (mut key, mut replacement) = (place.key().to_owned(), Some(value.clone()));
        match self {
            Self::MisspeltField => key = misspelt(&key, rng)?,
            Self::WrongType => {
                let others = ["text".into(), 7_i64.into(), true.into(), vec![value.clone()].into()];
                let differs = |other: &Value| other.kind_name() != value.kind_name();
                replacement = rng.choice(Vec::from_iter(others.into_iter().filter(differs)));
            }
            Self::BadNameOrLabel if is_label(&place) && rng.bool() => key = bad_name(&key, rng),
            Self::BadNameOrLabel => replacement = Some(bad_name(value.as_str()?, rng).into()),
            Self::RemovedField if place.is_item() || rng.u8(..4) == 0 => replacement = Some(Value::Null),
            Self::RemovedField => replacement = None,
            Self::BadFormat if rng.u8(..4) == 0 => replacement = additions.seen_under(&key, value, rng),
            Self::BadFormat => replacement = Some(in_another_form(value.as_str()?, rng).into()),
            Self::OutOfBounds => replacement = Some(far_off(value, rng)?),
            Self::AddedField | Self::Update => {
                replacement = Some(additions.extended(object, &place, value, rng)?)
            }
        }

        let shown = match (&replacement, self) {
            (Some(Value::Map(fields)), Self::AddedField) => {
                let added = fields.iter().filter(|(key, _)| value.get(key).is_none());
                format!("gains {}", text_of(&Value::Map(added.cloned().collect())))
            }
            (Some(replacement), _) => format!("as {key}: {}", text_of(replacement)),
            (None, _) => "removed".to_owned(),
        };
        let mut edited = object.clone();
        match place.parent().value_in(&mut edited)? {
            Value::Map(fields) => {
                fields.remove(place.key());
                fields.extend(replacement.map(|value| (key, value)));
            }
            _ => *place.value_in(&mut edited)? = replacement?,
        }
        let description = format!("{} {place} {shown:.200}", object["kind"].as_str()?);
        (edited != *object).then_some(Edit { object: edited, description })
    }

    fn fits(self, place: &Place, value: &Value) -> bool {
        // Labels and annotations would crowd out all else, and they have a sort of their own.
        let is_metadata = place.0.iter().any(|step| step == "metadata");
        match self {
            Self::MisspeltField => !place.is_item(),
            Self::WrongType | Self::RemovedField => true,
            Self::BadNameOrLabel => value.as_str().is_some() && (place.key() == "name" || is_label(place)),
            Self::BadFormat => value.as_str().is_some() && !is_metadata,
            Self::OutOfBounds => {
                let is_amount = value.as_str().and_then(split_amount).is_some();
                !is_metadata && (is_amount || matches!(value, Value::Int(_) | Value::Bool(_)))
            }
            Self::AddedField | Self::Update => {
                !is_metadata && matches!(value, Value::Map(_) | Value::List(_))
            }
        }
    }
}

pub(super) fn text_of(value: &Value) -> String {
    json::to_string(value, json::Format::GO)
}

fn is_label(place: &Place) -> bool {
    matches!(place.parent().key(), "labels" | "matchLabels" | "nodeSelector" | "selector")
}

fn misspelt(word: &str, rng: &mut Rng) -> Option<String> {
    let mut letters: Vec<char> = word.chars().collect();
    let at = rng.choice(1..letters.len())?;
    match rng.u8(..4) {
        0 => _ = letters.remove(at),
        1 => letters.insert(at, letters[at]),
        2 => letters.swap(at - 1, at),
        _ => letters[0] = letters[0].to_ascii_uppercase(),
    }
    Some(String::from_iter(letters))
}

fn bad_name(name: &str, rng: &mut Rng) -> String {
    match rng.u8(..6) {
        0 => format!("{name}-"),
        1 => format!("My_{name}"),
        2 => format!("{name} copy"),
        3 => format!("{name}+1"),
        4 => format!("{name}-{}", "x".repeat(63)),
        _ => format!("{name}-{}", "x".repeat(253)),
    }
}

fn in_another_form(text: &str, rng: &mut Rng) -> String {
    match rng.u8(..16) {
        0 => String::new(),
        1 => text.to_uppercase(),
        2 => text.to_lowercase(),
        3 => format!("https://{text}"),
        4 => format!("{text}:8080"),
        5 => format!("/{text}"),
        6 => format!("../{text}"),
        7 => format!("{text}/24"),
        8 => format!("{text} "),
        9 => format!("{text}.2"),
        10 => format!("{text}2"),
        11 => format!("*.{text}"),
        12 => text.chars().skip(1).collect(),
        13 => "192.0.2.7".to_owned(),
        14 => "8080".to_owned(),
        _ => "${VARIABLE}".to_owned(),
    }
}

/// The number and the unit of text such as `64Mi` or `25%`.
fn split_amount(text: &str) -> Option<(i64, &str)> {
    let unit = text.trim_start_matches(|c: char| c.is_ascii_digit());
    Some((text[..text.len() - unit.len()].parse().ok()?, unit)).filter(|_| unit.len() <= 2)
}

fn far_off(value: &Value, rng: &mut Rng) -> Option<Value> {
    let mut other_than = |number: i64| {
        rng.choice([
            -1,
            0,
            number.saturating_add(1),
            number / 2,
            number.saturating_mul(1000),
            101,
            65536,
            1 << 31,
        ])
    };
    Some(match value {
        Value::Bool(switch) => (!switch).into(),
        Value::Int(number) => other_than(*number)?.into(),
        _ => {
            let (number, unit) = split_amount(value.as_str()?)?;
            format!("{}{unit}", other_than(number)?).into()
        }
    })
}
