//! The JSON Schema of careen.toml, whose keys are the flags of the commands on a repository.

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet};

use careen::Config;
use careen::review::check::Code;
use careen::yaml::{Map, Value};
use clap::{Arg, ArgAction, Command};

use crate::cli::cluster::VERBS;
use crate::cli::formats::record;

pub(super) fn of(program: &Command) -> Value {
    let mut by_name = BTreeMap::<&str, Vec<&Arg>>::new();
    for flag in VERBS.iter().filter_map(|verb| program.find_subcommand(verb)).flat_map(Command::get_arguments)
    {
        if let Some(name) = flag.get_long().filter(|name| *name != "config") {
            by_name.entry(name).or_default().push(flag);
        }
    }
    let mut properties = Map::from_iter(by_name.iter().map(|(name, flags)| (*name, property(name, flags))));
    let mut of_cluster = Map::new();
    for key in Config::CLUSTER_KEYS {
        of_cluster.insert(key, property(key, &by_name[key]));
    }
    let clusters = record([
        ("description", "What describes some clusters, by a glob over their entry folders".into()),
        ("type", "object".into()),
        ("additionalProperties", table(of_cluster)),
    ]);
    properties.insert("clusters", clusters);
    properties.insert("levels", levels(&by_name["warn"]));
    record([
        ("$schema", "http://json-schema.org/draft-07/schema#".into()),
        ("title", "careen.toml".into()),
        ("type", "object".into()),
        ("additionalProperties", false.into()),
        ("properties", properties.into()),
    ])
}

/// The schema of one key. `flags` are those of its name, one for each command that has it.
fn property(name: &str, flags: &[&Arg]) -> Value {
    let one = one_value(flags);
    let help = flags[0].get_help().map(ToString::to_string).unwrap_or_default();
    let list = record([("type", "array".into()), ("items", one.clone())]);
    let any_of = |forms: Vec<Value>| record([("anyOf", forms.into())]);
    let mut schema = match flags[0].get_action() {
        // The name is both a table's and a flag's.
        _ if name == "sources" => {
            let table = record([("type", "object".into()), ("additionalProperties", one.clone())]);
            any_of(vec![table, one, list])
        }
        _ if name == "allow" => any_of(vec![excuses(), one, list]),
        ArgAction::Append => any_of(vec![one, list]),
        _ => one,
    };
    let description = match name {
        "sources" => "The folder, archive or mirror that stands for each source, by its URL".to_owned(),
        "allow" => "Tables that each excuse some findings. In a file that is named with --config, codes too"
            .to_owned(),
        _ if Config::REVIEWED_KEYS.contains(&name) => help,
        _ => format!("{help}. Only in a file that is named with --config"),
    };
    schema.make_map().insert("description", description);
    schema
}

/// A table that takes no other keys than `properties`.
fn table(properties: Map) -> Value {
    record([
        ("type", "object".into()),
        ("additionalProperties", false.into()),
        ("properties", properties.into()),
    ])
}

/// The schema of `[levels]`, whose lists take what these flags do.
fn levels(flags: &[&Arg]) -> Value {
    let codes = record([("type", "array".into()), ("items", one_value(flags))]);
    let mut schema = table(Map::from_iter(["deny", "warn", "allow"].map(|level| (level, codes.clone()))));
    schema
        .make_map()
        .insert("description", "The codes that fail `careen test`, that warn, and that are not reported");
    schema
}

/// The schema of the `[[allow]]` tables.
fn excuses() -> Value {
    let text = |description: &str| record([("type", "string".into()), ("description", description.into())]);
    let mut one = table(Map::from_iter([
        ("code", record([("enum", Code::ALL.iter().map(|code| Value::from(code.name())).collect())])),
        ("cluster", text("A glob over the cluster's name or entry folder")),
        ("producer", text("A glob over `Kind namespace/name` of what renders the object")),
        ("object", text("A glob over `Kind namespace/name` of the object")),
        ("field", text("The field of that object, exactly as the report prints it")),
        ("file", text("A glob over the file that the finding points at")),
        ("reason", text("Why the finding is accepted")),
    ]));
    one.make_map().insert("required", Value::from_iter(["code", "reason"].map(Value::from)));
    record([("type", "array".into()), ("items", one)])
}

fn one_value(flags: &[&Arg]) -> Value {
    let offered =
        flags.iter().flat_map(|flag| flag.get_possible_values()).filter(|value| !value.is_hide_set());
    let choices = BTreeSet::from_iter(offered.map(|value| value.get_name().to_owned()));
    let parsed = flags[0].get_value_parser().type_id();
    if parsed == TypeId::of::<bool>() {
        record([("type", "boolean".into())])
    } else if [TypeId::of::<usize>(), TypeId::of::<u64>(), TypeId::of::<u32>()]
        .iter()
        .any(|integer| parsed == *integer)
    {
        record([("type", "integer".into()), ("minimum", Value::Int(0))])
    } else if choices.is_empty() {
        record([("type", "string".into())])
    } else {
        record([("enum", choices.into_iter().map(Value::from).collect())])
    }
}
