//! The functions of a set's Go templates: Sprig's, and five of Argo CD's own.

use std::sync::LazyLock;

use careen_template::{Error, Function, Functions, Rest, Result, Str, Value, functions};
use careen_yaml::Dialect;

/// What Helm adds to Sprig, and what would reach outside the repository.
const ABSENT: [&str; 7] =
    ["getHostByName", "toToml", "mustToToml", "fromToml", "mustToYaml", "toYamlPretty", "fromJsonArray"];

const MAX_NAME_BYTES: usize = 253;
const DEFAULT_SLUG_BYTES: usize = 50;

static OWN: &[Function] = functions![
    "normalize"(text: &Str) => normalized(&text.to_text()),
    "slugify"(arguments: Rest<&Value>) => slugify(&Vec::from_iter(arguments))?,
    "fromYaml"(text: &Str) => parsed(text, careen_yaml::Map::new().into())?,
    "fromYamlArray"(text: &Str) => parsed(text, Vec::<careen_yaml::Value>::new().into())?,
];

pub(super) static FUNCTIONS: LazyLock<Functions> = LazyLock::new(|| {
    let mut functions = Functions::new(careen_sprig::FAMILIES.iter().copied().chain([OWN]));
    for name in ABSENT {
        functions.remove(name.as_bytes());
    }
    functions
});

/// `text` as a name that Kubernetes takes: lower case, with a dash for each other character.
pub(super) fn normalized(text: &str) -> String {
    let mut name = String::new();
    for character in text.to_lowercase().chars().take(MAX_NAME_BYTES) {
        name.push(if character.is_ascii_alphanumeric() || character == '.' { character } else { '-' });
    }
    name.trim_matches(['-', '.']).to_owned()
}

/// The arguments are the most bytes, whether to cut at a word, and the text. The first two may be left out.
fn slugify(arguments: &[&Value]) -> Result<String> {
    let wrong = || Error::new("slugify takes a length, true or false, and a text");
    let (text, options) = arguments.split_last().ok_or_else(wrong)?;
    let most = match options.first() {
        Some(most) => usize::try_from(most.as_integer().ok_or_else(wrong)?).unwrap_or(0),
        None => DEFAULT_SLUG_BYTES,
    };
    let cuts_at_word = options.get(1).is_none_or(|option| option.is_true());

    let name = normalized(&text.as_str().ok_or_else(wrong)?.to_text());
    let mut slug = Vec::from_iter(name.split(['-', '.']).filter(|word| !word.is_empty())).join("-");
    if most > 0 && slug.len() > most {
        let word_end = if cuts_at_word { slug[..=most].rfind('-') } else { None };
        slug.truncate(word_end.unwrap_or(most));
    }
    Ok(slug)
}

/// The YAML in `text`, which must be of the same kind as `empty`. Unlike Helm's, these fail on bad input.
fn parsed(text: &Str, empty: careen_yaml::Value) -> Result<Value> {
    let document =
        careen_yaml::read(&text.to_text(), Dialect::Helm).map_err(|error| Error::new(error.to_string()))?;
    if document.is_null() {
        Ok(Value::thaw(&empty))
    } else if document.kind_name() == empty.kind_name() {
        Ok(Value::thaw(&document))
    } else {
        Err(Error::new(format!("expected a {}, not a {}", empty.kind_name(), document.kind_name())))
    }
}
