//! `careen explain CODE`: what the code of a finding or a hazard means.

use careen::review::check::{Code, Level};
use careen::review::diff::HazardKind;
use careen::yaml::Value;
use careen::yaml::json::{self, Format};
use careen_review::spelling::nearest;

use super::formats::record;
use super::output::Failure;

/// The word that lists every code.
const ALL: &str = "codes";

fn meaning_of(hazard: HazardKind) -> &'static str {
    match hazard {
        HazardKind::Pruned => {
            "The change deletes an object that holds data, whether or not it is made again."
        }
        HazardKind::Reinstall => "The change has a release uninstalled and installed again.",
        HazardKind::Immutable => "The change edits a field that the API server does not let change.",
        HazardKind::MajorVersion => "A chart or an image moves to another major version.",
        HazardKind::UnusedValue => {
            "A release sets a value that its old chart read, and its new one does not."
        }
    }
}

/// What one command means by a code.
struct Entry {
    code: &'static str,
    command: &'static str,
    /// `error`, `warning`, `allowed` or `hazard`.
    level: &'static str,
    meaning: &'static str,
    advice: Option<&'static str>,
}

fn entries() -> Vec<Entry> {
    let mut entries = Vec::new();
    for &code in Code::ALL {
        let level = match code.default_level() {
            Level::Deny => "error",
            Level::Warn => "warning",
            Level::Allow => "allowed",
        };
        entries.push(Entry {
            code: code.name(),
            command: "test",
            level,
            meaning: code.meaning(),
            advice: code.advice(),
        });
    }
    for hazard in HazardKind::ALL {
        let (code, meaning) = (hazard.code(), meaning_of(hazard));
        entries.push(Entry { code, command: "diff", level: "hazard", meaning, advice: None });
    }
    entries
}

pub(super) fn explain(word: &str, is_json: bool) -> Result<String, Failure> {
    let all = entries();
    let chosen = Vec::from_iter(all.iter().filter(|entry| word == ALL || entry.code == word));
    if chosen.is_empty() {
        let failure = Failure::new(format_args!("`{}` is neither KIND/NAME nor a code", word.escape_debug()));
        return Err(match nearest(word, all.iter().map(|entry| entry.code)) {
            Some(meant) => failure.with_hint(&format!("did you mean `{meant}`?")),
            None => failure
                .with_hint("name an object as in Deployment/web; `careen explain codes` lists the codes"),
        });
    }
    Ok(if is_json {
        json::to_string(&chosen.into_iter().map(Entry::record).collect(), Format::INDENTED) + "\n"
    } else if word == ALL {
        chosen.into_iter().map(Entry::line).collect()
    } else {
        Vec::from_iter(chosen.into_iter().map(Entry::paragraphs)).join("\n")
    })
}

impl Entry {
    fn line(&self) -> String {
        format!("{:<22}{:<9}{}\n", self.code, self.level, self.meaning)
    }

    fn paragraphs(&self) -> String {
        let Self { code, command, level, meaning, advice } = self;
        let mut text = format!("{code} ({level}, in `careen {command}`)\n\n{meaning}\n");
        if let Some(advice) = advice {
            text += &format!("\n{advice}\n");
        }
        if *command == "diff" {
            text += &format!("\n`careen diff --deny {code}` fails on it.\n");
        } else if *code != Code::UnusedAllow.name() {
            text += &format!(
                "\nTo excuse it, add this to careen.toml, with any of `cluster`, `producer`, `object` and `file`:\n\n  \
                 [[allow]]\n  code = \"{code}\"\n  producer = \"* NAMESPACE/NAME\"\n  reason = \"...\"\n"
            );
        }
        text
    }

    fn record(&self) -> Value {
        let mut fields = record([
            ("code", self.code.into()),
            ("command", self.command.into()),
            ("level", self.level.into()),
            ("meaning", self.meaning.into()),
        ]);
        if let Some(advice) = self.advice {
            fields.make_map().insert("advice", advice);
        }
        fields
    }
}
