//! Flags whose order among each other matters, which clap's derive does not keep.

use std::collections::BTreeMap;

use clap::{Arg, ArgAction, ArgMatches, Command};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum OrderedFlag {
    Values,
    TemplatedValues,
    Map,
    Mappings,
}

/// How a flag is spelt and described.
struct Declaration {
    flag: OrderedFlag,
    name: &'static str,
    short: Option<char>,
    value_name: &'static str,
    help: &'static str,
}

const FLAGS: [Declaration; 4] = [
    Declaration {
        flag: OrderedFlag::Values,
        name: "values",
        short: Some('f'),
        value_name: "FILE",
        help: "Read values from a file, a URL, or standard input for `-`",
    },
    Declaration {
        flag: OrderedFlag::TemplatedValues,
        name: "templated-values",
        short: Some('t'),
        value_name: "FILE",
        help: "Like -f, but run the templates in its keys and strings",
    },
    Declaration {
        flag: OrderedFlag::Map,
        name: "map",
        short: None,
        value_name: "SOURCE=TARGET",
        help: "Copy the value at one path to another, if it is there",
    },
    Declaration {
        flag: OrderedFlag::Mappings,
        name: "mappings",
        short: None,
        value_name: "FILE",
        help: "Read mappings from a list of {sourcePath, targetPath}",
    },
];

/// The flags that were given, each with its value, in the order of the command line.
pub(super) struct OrderedFlags(Vec<(OrderedFlag, String)>);

impl OrderedFlags {
    pub(super) fn iter(&self) -> impl Iterator<Item = (OrderedFlag, &String)> {
        self.0.iter().map(|(flag, text)| (*flag, text))
    }
}

impl clap::Args for OrderedFlags {
    fn augment_args(command: Command) -> Command {
        command.args(FLAGS.map(|Declaration { flag, name, short, value_name, help }| {
            // Helm splits -f at commas.
            let delimiter = (flag == OrderedFlag::Values).then_some(',');
            Arg::new(name)
                .long(name)
                .short(short)
                .value_name(value_name)
                .help(help)
                .action(ArgAction::Append)
                .value_delimiter(delimiter)
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for OrderedFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut by_position = BTreeMap::new();
        for Declaration { flag, name, .. } in FLAGS {
            let positions = matches.indices_of(name).into_iter().flatten();
            let texts = matches.get_many::<String>(name).into_iter().flatten();
            for (position, text) in positions.zip(texts) {
                by_position.insert(position, (flag, text.clone()));
            }
        }
        Ok(Self(by_position.into_values().collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
