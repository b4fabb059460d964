//! Programs give what go-jsonnet gives, read only their tree, and fail with their file and line.

use std::sync::Arc;

use careen_files::{Files, Memory};
use careen_jsonnet::{Error, Options, Variable, evaluate};
use careen_yaml::{Dialect, Value, json};

/// Evaluates the first file.
fn run(files: &[(&str, &str)], options: &Options) -> Result<Value, Error> {
    let mut tree = Memory::default();
    for (path, text) in files {
        tree.insert(path, *text);
    }
    let tree: Arc<dyn Files> = Arc::new(tree);
    evaluate(&tree, files[0].0, options)
}

fn compact(result: Result<Value, Error>) -> String {
    result.map_or_else(|error| error.to_string(), |value| json::to_string(&value, json::Format::COMPACT))
}

fn alone(code: &str) -> Result<Value, Error> {
    run(&[("main.jsonnet", code)], &Options::default())
}

fn variable(name: &str, value: &str, is_code: bool) -> Variable {
    Variable { name: name.into(), value: value.into(), is_code }
}

#[test]
fn programs_give_what_go_jsonnet_gives() {
    let mut differences = Vec::new();
    for case in include_str!("go_jsonnet.txt").split("\n\n").skip(1) {
        let (code, recorded) = case.trim_end().split_once('\n').unwrap();
        let expected = json::read(recorded.as_bytes(), Dialect::Helm).ok();
        let result = alone(code);
        // Every number as a float, since the JSON reader has a type for large ones that Kubernetes lacks.
        let found = json::read(compact(result.clone()).as_bytes(), Dialect::Helm).ok();
        if found != expected {
            differences.push(format!("{code}\n{recorded}\n{}\n", compact(result)));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn whole_numbers_that_fit_are_integers() {
    let expected = [Value::Int(2), Value::Float(2.5), Value::Int(1 << 62), Value::Float(1e19)];
    assert_eq!(alone("[4 / 2, 2.5, std.pow(2, 62), 1e19]").unwrap().as_list().unwrap(), expected);
}

#[test]
fn imports_are_found_beside_the_file_and_then_in_each_folder() {
    let main = "[import 'a.libsonnet', import 'b.libsonnet', import 'k/c.libsonnet', importstr '../t', importbin '../t']";
    let files = [
        ("app/main.jsonnet", main),
        ("app/a.libsonnet", "'beside'"),
        ("first/a.libsonnet", "'hidden'"),
        ("first/b.libsonnet", "std.thisFile"),
        ("second/b.libsonnet", "'hidden'"),
        ("second/k/c.libsonnet", "import 'a.libsonnet'"),
        ("second/k/a.libsonnet", "'beside the library'"),
        ("t", "é"),
    ];
    let options = Options { search_folders: vec!["first".into(), "second".into()], ..Options::default() };
    assert_eq!(
        compact(run(&files, &options)),
        r#"["beside","first/b.libsonnet","beside the library","é",[195,169]]"#
    );
}

#[test]
fn nothing_outside_the_tree_is_imported() {
    for keyword in ["import", "importstr", "importbin"] {
        for path in ["/main.jsonnet", "../main.jsonnet", "a/../../main.jsonnet"] {
            let message = compact(alone(&format!("{keyword} '{path}'")));
            assert_eq!(message, format!("main.jsonnet:1: {path}: is outside the source root"));
        }
    }
}

#[test]
fn variables_are_strings_or_code_and_the_last_wins() {
    let variables = vec![
        variable("text", "old", false),
        variable("text", "1 + '\u{2028}\\\n\"", false),
        variable("code", "{ n: 1 + (import 'one') }", true),
    ];
    let mut options = Options { search_folders: vec![".".into()], ..Options::default() };
    let expected = alone(r#"["1 + '\u2028\\\n\"", { n: 2 }]"#).unwrap();
    let with = |code, options: &Options| run(&[("main.jsonnet", code), ("one", "1")], options);

    options.top_level_arguments = variables.clone();
    assert_eq!(with("function(code, text, unset=0) [text, code]", &options).unwrap(), expected);
    assert_eq!(compact(with("function(code) 1", &options)), "main.jsonnet: no parameter `text`");

    options.external_variables = variables;
    options.external_variables.push(variable("broken", "1 +", true));
    options.top_level_arguments.push(variable("not a name", "", false));
    assert_eq!(with("[std.extVar('text'), std.extVar('code')]", &options).unwrap(), expected);
    let message = compact(with("std.extVar('broken')", &options));
    assert_eq!(message, "<external variable broken>:1: syntax error: unexpected end of the file");
}

#[test]
fn an_error_names_the_innermost_line_that_the_user_wrote() {
    let cases = [
        ("{\n  a: 1 +\n    2,\n  b: error 'no ' + 1,\n}", "lib.libsonnet:4: no 1"),
        ("{ a: [1] } + {\n  ['a' +\n '']+: [],\n  b: self.c,\n}", "lib.libsonnet:4: no field `c`"),
        (
            "// one\r\n// two\r\n[] + 1",
            "lib.libsonnet:3: the operator Add does not take an array and a number",
        ),
        (
            "\nstd.join(1, [])",
            "lib.libsonnet:2: expected a string or an array as argument 1 of std.join, found a number",
        ),
        ("\n\n{ a: b }", "lib.libsonnet:3: unknown variable `b`"),
        ("{\n  a: 1\n  b: 2 }", "lib.libsonnet:3: syntax error: unexpected `b`"),
        ("\nimport 'gone'", "lib.libsonnet:2: cannot find gone to import; looked in ."),
        ("\u{feff}{}", "lib.libsonnet:1: Jsonnet does not allow a byte order mark"),
    ];
    for (library, expected) in cases {
        let files = [("main.jsonnet", "import 'lib.libsonnet'"), ("lib.libsonnet", library)];
        let error = run(&files, &Options::default()).unwrap_err();
        assert_eq!(error.to_string(), expected);
        let (file, line) = error.location().unwrap();
        assert!(expected.starts_with(&format!("{file}:{line}: ")) && !error.is_limit());
    }
}

#[test]
fn a_text_block_keeps_its_line_endings() {
    assert_eq!(compact(alone("|||\n  a\n   b\n||| + |||\n  %d\n||| % 1")), r#""a\n b\n1\n""#);
}

#[test]
fn long_files_are_not_mistaken_for_deep_ones() {
    let fields = String::from_iter((0..6000).map(|n| format!("f{n}: local a = -1, b = {n}; a + b,")));
    assert_eq!(alone(&format!("{{ {fields} }}.f5999")).unwrap(), Value::Int(5998));
    assert_eq!(alone(&format!("0{}", " + 1".repeat(2000))).unwrap(), Value::Int(2000));
    assert_eq!(alone(&format!("{}a", "local a = 1 + 1;".repeat(2000))).unwrap(), Value::Int(2));
}
