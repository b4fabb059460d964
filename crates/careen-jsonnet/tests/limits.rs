//! Runaway programs are refused. The limits and the size of the process are shared, so this is one test.

use std::sync::Arc;

use careen_files::{Files, Memory};

/// `wide()` is a small value that stands for 2^80 numbers, and `doubled` applies a function 80 times.
const HELPERS: &str = "
    local doubled(f, start) = std.foldl(function(value, _) f(value), std.range(1, 80), start);
    local wide() = doubled(function(a) [a, a], 1), wideObject() = doubled(function(a) { x: a, y: a }, 1);
    local long = std.repeat('x', 1e6), many = std.range(1, 50000);";

const RUNAWAYS: &[(&str, &str)] = &[
    ("jsonnet-nesting", "local f(n) = 1 + f(n + 1); f(0)"),
    ("jsonnet-nesting", "local o = { a: o }; o"),
    ("jsonnet-nesting", "local o = { x: (o {}).x }; o.x"),
    ("jsonnet-steps", "local f() = f() tailstrict; f()"),
    ("jsonnet-steps", "local f(n) = f(n + 1) tailstrict; f(0)"),
    ("jsonnet-steps", "local f(n) = if n == 0 then 1 else f(n - 1) * f(n - 1); f(80)"),
    ("jsonnet-steps", "[0 for a in many for b in many for c in many]"),
    ("jsonnet-steps", "std.length({ [a + '-' + b]: 0 for a in many for b in many })"),
    ("jsonnet-steps", "std.map(std.length, std.repeat([many], 1e6)) == std.repeat([50000], 1e6)"),
    ("items", "std.range(0, 1e9)"),
    ("items", "std.makeArray(1e9, function(i) i)"),
    ("items", "std.repeat([1], 1e9)"),
    ("items", "std.join(many, std.repeat([[]], 1000))"),
    ("items", "std.stringChars(std.repeat(long, 6))"),
    ("items", "std.split(std.repeat(long, 6), 'x')"),
    ("items", "doubled(function(a) a + a, [1])"),
    ("items", "doubled(function(o) o { a+: super.a }, { a: [1] })"),
    ("string-bytes", "std.repeat('x', 1e12)"),
    ("string-bytes", "local f(s, n) = if n == 0 then s else f(s + s, n - 1); f('x', 80)"),
    ("string-bytes", "doubled(function(o) o { ['s']+: super.s }, { s: 'x' })"),
    ("jsonnet-steps", "doubled(function(s) '%s%s' % [s, s], 'x')"),
    ("string-bytes", "std.strReplace(long, 'x', long)"),
    ("string-bytes", "std.join(long, std.repeat([''], 1e5))"),
    ("string-bytes", "'%4000000000d' % 1"),
    ("jsonnet-steps", "'%*d' % [4e9, 1]"),
    ("jsonnet-steps", "std.repeat('%(a)s', 1e4) % { a: long }"),
    ("jsonnet-steps", "std.join('', std.repeat([long], 1e5))"),
    ("jsonnet-steps", "std.flattenArrays(std.repeat([many], 1e5))"),
    ("jsonnet-steps", "std.repeat([long], 1e5)"),
    ("jsonnet-steps", "std.findSubstr(long[:5e5], long)"),
    ("jsonnet-steps", "wide()"),
    ("jsonnet-steps", "wide() == wide()"),
    ("jsonnet-steps", "wide() < wide()"),
    ("jsonnet-steps", "'' + wide()"),
    ("jsonnet-steps", "error wide()"),
    ("jsonnet-steps", "{ a: '' } { a+: wide() }"),
    ("jsonnet-steps", "{ a: wide() } { [k]+: '' for k in ['a'] }"),
    ("jsonnet-steps", "std.manifestYamlDoc(wideObject())"),
    ("jsonnet-steps", "std.sort([wide(), wide()])[0][0] == 1"),
    ("jsonnet-steps", "std.member([wide()], wide())"),
    ("jsonnet-steps", "std.length(std.flattenDeepArray(wide()))"),
    ("jsonnet-steps", "std.length(std.prune(wide()))"),
    ("jsonnet-bytes", "std.length(doubled(function(o) o + o, { a: 1 }))"),
    (
        "jsonnet-bytes",
        "local kept = [long + i for i in std.range(1, 2000)]; std.sum(std.map(std.length, kept))",
    ),
];

fn refusal(code: &str) -> String {
    let mut tree = Memory::default();
    tree.insert("main.jsonnet", code);
    let tree: Arc<dyn Files> = Arc::new(tree);
    match careen_jsonnet::evaluate(&tree, "main.jsonnet", &Default::default()) {
        Err(error) if error.is_limit() => error.to_string(),
        Err(error) => format!("not a limit: {error}"),
        Ok(_) => "no refusal".to_owned(),
    }
}

#[test]
fn every_runaway_program_is_refused_by_name() {
    let limits = ["jsonnet-steps=200k", "jsonnet-bytes=200MiB", "string-bytes=8MiB", "items=1M"];
    careen_limits::install(limits.map(|setting| setting.parse().unwrap())).unwrap();

    let mut cases =
        Vec::from_iter(RUNAWAYS.iter().map(|(limit, code)| (*limit, format!("{HELPERS} {code}"))));
    // A test's thread has a small stack. Within the limit on nesting, these get as far as their last word.
    for (opening, closing) in
        [("[", "]"), ("{a:", "}"), ("-", ""), ("f(", ")"), ("", ".a"), ("", "+1"), ("", "{}")]
    {
        let nested = |depth| format!("local f = 0; {}f{}", opening.repeat(depth), closing.repeat(depth));
        cases.push(("nesting", nested(100_000)));
        cases.push(("items", format!("local unused = {}; std.range(0, 1e9)", nested(4900))));
    }
    let mut wrong = Vec::new();
    for (limit, code) in cases {
        let message = refusal(&code);
        if !message.contains(&format!("`--limit {limit}=N`")) {
            wrong.push(format!("{:.100}: {message}", code.trim_start_matches(HELPERS)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
