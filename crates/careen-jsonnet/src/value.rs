//! Between the evaluator's values and careen's.

use careen_limits::Limit;
use careen_yaml::{List, Map, Value as Data};
use rsjsonnet_lang::program::{Program, Value, ValueKind};

use crate::error::Problem;

/// A program's output, as Kubernetes reads it from go-jsonnet's JSON.
pub(crate) fn to_data(value: &Value) -> Result<Data, Problem> {
    convert(value, 0, &mut 0)
}

fn convert(value: &Value, depth: usize, bytes: &mut usize) -> Result<Data, Problem> {
    const WHOLE_NUMBERS: std::ops::Range<f64> = i64::MIN as f64..i64::MAX as f64;
    Limit::Nesting.admit(depth)?;
    Limit::OutputBytes.admit(*bytes)?;
    *bytes += size_of::<Data>();
    Ok(match value.kind() {
        ValueKind::Null => Data::Null,
        ValueKind::Bool(flag) => Data::Bool(flag),
        ValueKind::Number(number) if number.fract() == 0.0 && WHOLE_NUMBERS.contains(&number) => {
            Data::Int(number as i64)
        }
        ValueKind::Number(number) => Data::Float(number),
        ValueKind::String(text) => {
            *bytes += text.len();
            Data::String(text.into())
        }
        ValueKind::Array(items) => {
            let mut list = List::with_capacity(items.len());
            for item in &items {
                list.push(with_stack(|| convert(item, depth + 1, bytes))?);
            }
            Data::List(list)
        }
        ValueKind::Object(fields) => {
            let mut entries = List::with_capacity(fields.len());
            for (name, field) in &fields {
                *bytes += name.value().len();
                entries.push((name.value().into(), with_stack(|| convert(field, depth + 1, bytes))?));
            }
            Data::Map(Map::from_entries(entries))
        }
        ValueKind::Function => return Err("a function cannot be output".into()),
    })
}

pub(crate) fn from_data<'p>(program: &mut Program<'p>, data: &Data) -> Value<'p> {
    with_stack(|| match data {
        Data::Bool(flag) => Value::bool(*flag),
        Data::String(text) => Value::string(text),
        Data::List(items) => {
            let items = Vec::from_iter(items.iter().map(|item| from_data(program, item)));
            program.make_array(&items)
        }
        Data::Map(map) => {
            let fields =
                map.iter().map(|(name, field)| (program.intern_str(name), from_data(program, field)));
            let fields = Vec::from_iter(fields);
            program.make_object(&fields)
        }
        _ => data.as_f64().map_or(Value::null(), Value::number),
    })
}

/// Runs one level of a recursive walk, on a new piece of stack if this one is nearly used up.
pub(crate) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 2 << 20, work)
}
