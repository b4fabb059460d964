//! The functions that helm adds to sprig's, and the methods of `.Values`.

use std::sync::{Arc, OnceLock};

use careen_template::{
    Context, Element, Error, Function, Functions, Map, Result, Str, Type, Value, functions, types,
};
use memchr::memmem;

use crate::version::FunctionSet;
use crate::{Lookup, Lookups, Rules};

/// What Helm's functions and methods know of the render that calls them.
pub(super) struct Host {
    pub(super) rules: Rules,
    pub(super) lookups: Option<Arc<Lookups>>,
}

/// The functions of careen-sprig's families that came after Helm 3.14, each with the first set that has it.
const NEWCOMERS: [(&str, FunctionSet); 5] = [
    ("sha512sum", FunctionSet::V3_16),
    ("fromToml", FunctionSet::V3_17),
    ("toYamlPretty", FunctionSet::V3_17),
    ("mustToYaml", FunctionSet::V4_0),
    ("mustToToml", FunctionSet::V4_2),
];

impl FunctionSet {
    /// The set's functions. Each table is made when it is first needed.
    pub(crate) fn table(self) -> &'static Functions {
        const SETS: usize = FunctionSet::V4_3 as usize + 1;
        static TABLES: [OnceLock<Functions>; SETS] = [const { OnceLock::new() }; SETS];
        TABLES[self as usize].get_or_init(|| {
            let mut families = [careen_sprig::FAMILIES, &[careen_values::REQUIRED, HELM]].concat();
            if self >= Self::V4_3 {
                families.push(careen_sprig::DURATIONS);
            }
            let mut functions = Functions::new(families);
            for (name, first) in NEWCOMERS {
                if self < first {
                    functions.remove(name.as_bytes());
                }
            }
            functions
        })
    }
}

static HELM: &[Function] = functions![
    "include"(name: &Str, data: &Value) in context => context.include(name, data)?,
    "tpl"(text: &Str, data: &Value) in context => tpl(context, text, data)?,
    "lookup"(api_version: &Str, kind: &Str, namespace: &Str, name: &Str) in context => lookup(context, Lookup {
        api_version: api_version.to_text(),
        kind: kind.to_text(),
        namespace: namespace.to_text(),
        name: name.to_text(),
    })?,
];

fn lookup(context: &Context, question: Lookup) -> Result<Value> {
    let host = context.host::<Host>();
    match host.as_ref().and_then(|host| host.lookups.as_ref()?.ask(question)) {
        Some(Ok(found)) => Ok(Value::thaw(found)),
        Some(Err(message)) => Err(Error::new(message)),
        None => Ok(Map::new().into()),
    }
}

pub(super) fn tpl(context: &mut Context, text: &Str, data: &Value) -> Result<Str> {
    let printed = context.evaluate(text, data)?;
    Ok(without_placeholders(&printed).map_or(printed, Str::from))
}

/// `text` less what Go prints for a missing value, or `None` if it holds none of that.
pub(super) fn without_placeholders(text: &[u8]) -> Option<Vec<u8>> {
    const PLACEHOLDER: &[u8] = b"<no value>";
    let first = memmem::find(text, PLACEHOLDER)?;
    let (mut kept, mut copied) = (Vec::with_capacity(text.len()), 0);
    for start in memmem::find_iter(&text[first..], PLACEHOLDER).map(|at| first + at) {
        kept.extend_from_slice(&text[copied..start]);
        copied = start + PLACEHOLDER.len();
    }
    kept.extend_from_slice(&text[copied..]);
    Some(kept)
}

/// The type of `.`, `.Values` and `.Template`.
pub(super) fn values_type(rules: &Rules) -> &'static Type {
    static IN_HELM_3: Type =
        Type { name: "chartutil.Values", element: Element::Any, methods: VALUES_METHODS };
    static IN_HELM_4: Type = Type { name: "common.Values", element: Element::Any, methods: VALUES_METHODS };
    if rules.has_helm_3_types { &IN_HELM_3 } else { &IN_HELM_4 }
}

static VALUES_METHODS: &[Function] = functions![
    "AsMap"(values: &Map) => if values.is_empty() { Map::new() } else { values.with_type(&types::MAP) },
    "Table"(values: &Map, path: &Str) => {
        table(values, path.split(|&byte| byte == b'.'))?.with_type(values.go_type())
    },
    "PathValue"(values: &Map, path: &Str) => path_value(values, path)?,
    "YAML"(values: &Map) => careen_yaml::to_yaml(&Value::from(values.clone()).freeze()?),
];

fn table<'a>(values: &Map, mut keys: impl Iterator<Item = &'a [u8]>) -> Result<Map> {
    keys.try_fold(values.clone(), |table, key| match table.get(key) {
        Some(Value::Map(inner)) => Ok(inner),
        _ => Err(Error::new(format_args!("{} is not a table", careen_go::quote::quote(key)))),
    })
}

fn path_value(values: &Map, path: &[u8]) -> Result<Value> {
    let mut keys = path.split(|&byte| byte == b'.');
    let last = keys.next_back().unwrap_or_default();
    let value =
        table(values, keys).ok().and_then(|table| table.get(last)).filter(|value| value.as_map().is_none());
    value.ok_or_else(|| Error::new(format_args!("{} is not a value", careen_go::quote::quote(last))))
}
