//! A ResourceSet's templates: Go's, between `<<` and `>>`, with no clock and no randomness.

use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use careen_cluster::Cause;
use careen_template::{
    Context, Delimiters, Function, Functions, Options, Str, Template, TemplateSet, Value, functions,
};
use careen_yaml::Map;

const NAME: &str = "resources";

static OWN: &[Function] = functions![
    "inputs"() in context => context.host::<Value>().map_or(Value::Nil, |inputs| Value::clone(&inputs)),
    // Unlike Helm's, these keep the final newline.
    "toYaml" | "mustToYaml"(value: &Value) => {
        // Indented JSON is about as long, and stops at the limit on a string.
        value.to_json(careen_yaml::json::Format::INDENTED)?;
        careen_yaml::to_yaml(&value.freeze()?)
    },
    "slugify"(text: &Str) => slug(&text.to_text()),
];

static FUNCTIONS: LazyLock<Functions> =
    LazyLock::new(|| Functions::new(careen_sprig::FAMILIES.iter().copied().chain([OWN])));

/// One parsed template of a ResourceSet.
pub(super) struct Templates(TemplateSet);

impl Templates {
    pub(super) fn parse(field: &str, text: String) -> Result<Self, Cause> {
        let template = Template::parse_between(
            field,
            Arc::new(text.into()),
            &FUNCTIONS,
            Delimiters { open: b'<', close: b'>' },
        );
        let mut set = TemplateSet::new();
        set.add(NAME, Arc::new(template.map_err(refusal)?));
        Ok(Self(set))
    }

    pub(super) fn render(&self, inputs: &Map) -> Result<Vec<u8>, Cause> {
        let mut context = Context::new(
            &self.0,
            &FUNCTIONS,
            Options { missing_key: careen_template::MissingKey::Error, ..Options::default() },
        );
        context.set_host(Rc::new(Value::thaw(&inputs.clone().into())));
        let text = context.render(NAME.as_bytes(), &Value::Nil).map_err(refusal)?;
        if context.consulted().any() {
            return Err(Cause::Refused(
                "a ResourceSet's templates have no clock, randomness or DNS".to_owned(),
            ));
        }
        Ok(text)
    }
}

fn refusal(error: careen_template::Error) -> Cause {
    Cause::Refused(error.to_string())
}

/// Lower-case words joined by dashes, cut at a word to fit a label.
fn slug(text: &str) -> String {
    const MAX_BYTES: usize = 63;
    let lowered = text.to_ascii_lowercase();
    let words: Vec<_> = lowered
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
        .collect();
    let mut slug = words.join("-");
    if slug.len() > MAX_BYTES {
        slug.truncate(slug[..=MAX_BYTES].rfind('-').unwrap_or(MAX_BYTES));
    }
    slug
}
