//! `--help`: a command's everyday flags in groups, on a screen or two.
//!
//! `careen help COMMAND`, the man pages and the completions come straight from clap, and have every flag.

mod groups;

use clap::builder::StyledStr;
use clap::{Arg, ArgAction, Command};

use self::groups::Group;

/// The widest line.
const COLUMNS: usize = 100;

/// The room for what a flag does. The rest of a line is for its name.
const TEXT_COLUMNS: usize = COLUMNS - 38;

/// The short help that these arguments ask for, or `None` if clap's own is the answer.
pub(super) fn summary(mut program: Command, arguments: &[String]) -> Option<StyledStr> {
    if !arguments.iter().any(|word| word == "--help" || word == "-h") {
        return None;
    }
    program.build();
    let mut command = &program;
    let mut names = Vec::new();
    for word in arguments {
        if let Some(inner) = command.find_subcommand(word) {
            command = inner;
            names.push(inner.get_name());
        }
    }
    if command.has_subcommands() {
        return None;
    }
    let groups = groups::of(names.first()?)?;
    Some(shortened(command, &names.join(" "), groups).render_help())
}

/// A copy of `command` that is only for printing, with the flags of `groups` and no others.
fn shortened(command: &Command, name: &str, groups: &[Group]) -> Command {
    let usage = command.clone().render_usage().to_string();
    let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let mut short = Command::new("careen")
        .about(command.get_about().cloned().unwrap_or_default())
        .override_usage(usage.trim_start_matches("Usage: ").to_owned())
        .disable_help_flag(true)
        // With no width, clap keeps a flag and its text on one line.
        .term_width(0)
        .after_help(format!(
            "{examples}\n\nThese are the everyday flags. `careen help {name}` has them all."
        ));
    for operand in command.get_positionals() {
        short = short.arg(described(operand).index(operand.get_index().unwrap_or(1)));
    }
    for group in groups {
        for long in group.flags {
            // The commands of `values` share their groups, and each has only some of the flags.
            if let Some(flag) = command.get_arguments().find(|flag| flag.get_long() == Some(long)) {
                short = short.arg(described(flag).long(long).help_heading(group.heading));
            }
        }
    }
    short
}

/// A copy of `original` whose text is wrapped and ends with its choices and its default.
fn described(original: &Arg) -> Arg {
    let mut text = original.get_help().map(ToString::to_string).unwrap_or_default();
    let copy = Arg::new(original.get_id().clone()).short(original.get_short());
    let is_switch = !original.get_action().takes_values() || original.is_require_equals_set();
    if is_switch {
        return copy.action(ArgAction::SetTrue).help(wrapped(&text));
    }
    let mut choices = original.get_possible_values();
    choices.retain(|choice| !choice.is_hide_set());
    if !choices.is_empty() && !original.is_hide_possible_values_set() {
        let names = Vec::from_iter(choices.iter().map(|choice| choice.get_name()));
        text += &format!(" [{}]", names.join(", "));
    }
    if let [default] = original.get_default_values() {
        text += &format!(" [default: {}]", default.to_string_lossy());
    }
    copy.value_names(original.get_value_names().unwrap_or_default().to_vec())
        .required(original.is_required_set())
        .help(wrapped(&text))
}

/// `text` in lines of at most [`TEXT_COLUMNS`].
fn wrapped(text: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + 1 + word.len() <= TEXT_COLUMNS => {
                line.push(' ');
                line.push_str(word);
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines.join("\n")
}
