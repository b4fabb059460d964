//! Templates, with every function: any text ends within its limits, and gives the same twice.

use std::sync::LazyLock;
use std::time::UNIX_EPOCH;

use careen_template::{Context, Environment, Functions, Limits, Options, Str, TemplateSet, Value, functions};
use careen_yaml::Dialect;

/// What the engine's tests and sprig's read.
const DATA: &str = "{text: hello, count: 3, three: 3, nothing: null, none: [], items: [1, a, null], \
                    map: {b: 2, a: {c: 1}}, nested: [{k: v}]}";

/// These are slow by design, and would take all the time.
const SLOW: [&str; 6] = ["gen", "bcrypt", "htpasswd", "derivePassword", "buildCustomCert", "getHostByName"];

pub static FUNCTIONS: LazyLock<Functions> = LazyLock::new(|| {
    static HELM: &[careen_template::Function] = functions![
        "include"(name: &Str, dot: &Value) in context => context.include(name, dot)?,
        "tpl"(text: &Str, dot: &Value) in context => context.evaluate(text, dot)?,
    ];
    let all = careen_sprig::FAMILIES.iter().copied().flatten();
    let quick = all.filter(|function| !SLOW.iter().any(|slow| function.name.starts_with(slow)));
    Functions::new(quick.map(std::slice::from_ref).chain([HELM]))
});

pub fn template(input: &[u8]) {
    assert_eq!(render(input), render(input));
}

fn render(text: &[u8]) -> Result<Vec<u8>, String> {
    let options = Options {
        limits: Limits {
            steps: 20_000,
            call_depth: 50,
            string_bytes: 1 << 16,
            list_items: 1 << 12,
            ..Limits::default()
        },
        environment: Environment { seed: Some([0; 32]), now: Some(UNIX_EPOCH), dns: false },
        missing_key: careen_template::MissingKey::Zero,
    };
    let dot = Value::thaw(&careen_yaml::read(DATA, Dialect::Helm).expect("the data is YAML"));
    let set = TemplateSet::new();
    let output = Context::new(&set, &FUNCTIONS, options).evaluate(&text.into(), &dot);
    output.map(|output| output.to_vec()).map_err(|error| error.to_string())
}
