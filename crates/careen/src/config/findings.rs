//! `[[allow]]` and `[levels]`: which findings of a test count.

use careen_cluster::Location;
use careen_review::check::{Code, Excuse, Level, Levels, Pattern};
use careen_review::spelling::nearest;

use super::{Config, ConfigError};

const EXCUSE_KEYS: [&str; 7] = ["code", "cluster", "producer", "object", "field", "file", "reason"];

/// The lists of `[levels]`. Each wins over the one before, as the flags of these names do.
const LEVELS: [(&str, Level); 3] = [("deny", Level::Deny), ("warn", Level::Warn), ("allow", Level::Allow)];

/// Whether `value` is a table, or a list with one in it.
pub(super) fn has_tables(value: &toml::Value) -> bool {
    value.is_table() || value.as_array().is_some_and(|items| items.iter().any(toml::Value::is_table))
}

impl Config {
    pub(super) fn levels_in(&self, value: &toml::Value) -> Result<Levels, ConfigError> {
        levels(value).map_err(|problem| self.invalid(format!("[levels]: {problem}")))
    }

    /// The excuses in the value of `allow`. `text` is the whole file.
    pub(super) fn excuses_in(&self, value: &toml::Value, text: &str) -> Result<Vec<Excuse>, ConfigError> {
        let Some(tables) = value.as_array() else {
            return Err(self.invalid("write `[[allow]]`, with two brackets, above each finding to excuse"));
        };
        let file = self.name_in_repository();
        let mut lines = lines_of_excuses(text).into_iter();
        let mut excuses = Vec::new();
        for table in tables {
            let line = lines.next().unwrap_or_default();
            let excuse = excuse(table, Location { file: file.as_str().into(), line });
            excuses.push(
                excuse.map_err(|problem| self.invalid(format!("[[allow]] on line {line}: {problem}")))?,
            );
        }
        Ok(excuses)
    }

    /// The file's path from the top of its git repository, or else its name.
    fn name_in_repository(&self) -> String {
        let top = careen_files::git::top_of(self.folder()).unwrap_or(self.folder());
        crate::checkout::relative(&self.file, top).unwrap_or_default()
    }
}

/// The line on which each table under `allow` starts.
fn lines_of_excuses(text: &str) -> Vec<u32> {
    let mut lines = Vec::new();
    let Ok(document) = toml::de::DeTable::parse(text) else { return lines };
    let tables = document.get_ref().get("allow").and_then(|allow| allow.get_ref().as_array());
    let (mut line, mut counted) = (1, 0);
    for start in tables.into_iter().flat_map(|tables| tables.iter()).map(|table| table.span().start) {
        line += text.get(counted..start).unwrap_or_default().matches('\n').count() as u32;
        counted = start;
        lines.push(line);
    }
    lines
}

fn levels(value: &toml::Value) -> Result<Levels, String> {
    let table = value.as_table().ok_or("it must be a table")?;
    check_keys(table, &LEVELS.map(|(key, _)| key))?;
    let mut changes = Vec::new();
    for (key, level) in LEVELS {
        let Some(words) = table.get(key) else { continue };
        for word in words.as_array().map_or(std::slice::from_ref(words), Vec::as_slice) {
            let word = word.as_str().ok_or_else(|| format!("`{key}` must be a list of codes"))?;
            let codes = Code::meant_by(word);
            if word == Code::Render.name() {
                return Err("`render` is always an error; excuse one producer with [[allow]]".to_owned());
            } else if codes.is_empty() {
                return Err(unknown_code(word));
            }
            changes.extend(codes.into_iter().map(|code| (code, level)));
        }
    }
    Ok(Levels::from_iter(changes))
}

fn excuse(value: &toml::Value, location: Location) -> Result<Excuse, String> {
    let table = value.as_table().ok_or("it must be a table")?;
    check_keys(table, &EXCUSE_KEYS)?;
    let text = |key: &str| match table.get(key) {
        Some(value) => value.as_str().map(Some).ok_or_else(|| format!("`{key}` must be one text in quotes")),
        None => Ok(None),
    };
    let pattern = |key: &str| text(key)?.map(str::parse::<Pattern>).transpose();
    let code = text("code")?.ok_or("it needs a `code`")?;
    let reason = text("reason")?.filter(|reason| !reason.trim().is_empty());
    if code == Code::UnusedAllow.name() {
        return Err("`unused-allow` cannot be excused; change its level under [levels]".to_owned());
    }
    Ok(Excuse {
        code: Code::named(code).ok_or_else(|| unknown_code(code))?,
        cluster: pattern("cluster")?,
        producer: pattern("producer")?,
        object: pattern("object")?,
        field: text("field")?.map(str::to_owned),
        file: pattern("file")?,
        reason: reason.ok_or("it needs a `reason`")?.to_owned(),
        location,
    })
}

pub(super) fn check_keys(table: &toml::Table, known: &[&str]) -> Result<(), String> {
    let Some(key) = table.keys().find(|key| !known.contains(&key.as_str())) else { return Ok(()) };
    Err(match nearest(key, known.iter().copied()) {
        Some(meant) => format!("unknown key `{key}`; did you mean `{meant}`?"),
        None => format!("unknown key `{key}`; it takes {}", known.join(", ")),
    })
}

fn unknown_code(word: &str) -> String {
    match nearest(word, Code::ALL.iter().map(|code| code.name())) {
        Some(meant) => format!("unknown code `{word}`; did you mean `{meant}`?"),
        None => format!("unknown code `{word}`"),
    }
}
