//! Pins what the crate exports: each name, and the signatures of those that it defines itself.
//!
//! After a change that is meant, run this test with `UPDATE_SURFACE=1`. A line that goes needs an upgrade step in
//! CHANGELOG.md.

use std::collections::BTreeSet;
use std::path::Path;

use quote::ToTokens;
use syn::{Fields, ImplItem, Item, UseTree, Visibility};

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

#[derive(Default)]
struct Surface {
    lines: BTreeSet<String>,
}

impl Surface {
    /// Reads each file of the library. `unreachable_pub` holds that whatever is `pub` in them is exported.
    fn add_folder(&mut self, folder: &Path) {
        for entry in folder.read_dir().unwrap() {
            let path = entry.unwrap().path();
            if path.ends_with("cli") || path.ends_with("main.rs") {
                continue;
            }
            if path.is_dir() {
                self.add_folder(&path);
                continue;
            }
            let file = syn::parse_file(&std::fs::read_to_string(&path).unwrap()).unwrap();
            for item in &file.items {
                match item {
                    Item::Use(item) if path.ends_with("lib.rs") && is_public(&item.vis) => {
                        self.add_names("careen", &item.tree);
                    }
                    other => self.add_item("careen", other),
                }
            }
        }
    }

    fn add_item(&mut self, module: &str, item: &Item) {
        match item {
            Item::Mod(item) if is_public(&item.vis) => {
                let module = format!("{module}::{}", item.ident);
                for inner in &item.content.as_ref().unwrap().1 {
                    match inner {
                        Item::Use(inner) if is_public(&inner.vis) => self.add_names(&module, &inner.tree),
                        other => self.add_item(&module, other),
                    }
                }
            }
            Item::Struct(item) if is_public(&item.vis) => {
                for field in item.fields.iter().filter(|field| is_public(&field.vis)) {
                    let line =
                        format!("{module}::{}.{}: {}", item.ident, text(&field.ident), text(&field.ty));
                    self.lines.insert(line);
                }
            }
            Item::Enum(item) if is_public(&item.vis) => {
                for variant in &item.variants {
                    let fields = variant_fields(&variant.fields);
                    self.lines.insert(format!("{module}::{}::{}{fields}", item.ident, variant.ident));
                }
            }
            Item::Impl(block) => {
                for member in &block.items {
                    let member = match member {
                        ImplItem::Fn(method) if is_public(&method.vis) => {
                            text(&method.sig).replacen("fn ", "", 1)
                        }
                        ImplItem::Const(constant) if is_public(&constant.vis) => text(&constant.ident),
                        _ => continue,
                    };
                    self.lines.insert(format!("{module}::{}::{member}", text(&block.self_ty)));
                }
            }
            _ => {}
        }
    }

    fn add_names(&mut self, module: &str, tree: &UseTree) {
        let name = match tree {
            UseTree::Path(path) => return self.add_names(module, &path.tree),
            UseTree::Group(group) => {
                for tree in &group.items {
                    self.add_names(module, tree);
                }
                return;
            }
            UseTree::Name(name) => &name.ident,
            UseTree::Rename(rename) => &rename.rename,
            UseTree::Glob(_) => panic!("{module} exports names that it does not list"),
        };
        self.lines.insert(format!("{module}::{name}"));
    }
}

fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

fn variant_fields(fields: &Fields) -> String {
    let mut each = Vec::new();
    for field in fields {
        match &field.ident {
            Some(name) => each.push(format!("{name}: {}", text(&field.ty))),
            None => each.push(text(&field.ty)),
        }
    }
    if each.is_empty() { String::new() } else { format!("({})", each.join(", ")) }
}

/// The code, spaced nearly as it is written.
fn text(code: &impl ToTokens) -> String {
    let mut text = code.to_token_stream().to_string();
    let spacings = [
        (" :: ", "::"),
        (" < ", "<"),
        (" >", ">"),
        (" ,", ","),
        (",)", ")"),
        (" :", ":"),
        ("& ", "&"),
        (" (", "("),
    ];
    for (loose, tight) in spacings {
        text = text.replace(loose, tight);
    }
    text
}

#[test]
fn the_crate_exports_what_the_snapshot_lists() {
    let mut surface = Surface::default();
    surface.add_folder(&Path::new(CRATE).join("src"));
    let snapshot = Path::new(CRATE).join("tests/library/surface.txt");
    if std::env::var_os("UPDATE_SURFACE").is_some() {
        std::fs::write(&snapshot, String::from_iter(surface.lines.iter().map(|line| format!("{line}\n"))))
            .unwrap();
    }
    let listed = BTreeSet::from_iter(std::fs::read_to_string(snapshot).unwrap().lines().map(str::to_owned));
    let added = Vec::from_iter(surface.lines.difference(&listed));
    let removed = Vec::from_iter(listed.difference(&surface.lines));
    assert!(added.is_empty() && removed.is_empty(), "added: {added:#?}\nremoved: {removed:#?}");
}
