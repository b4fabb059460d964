//! Which producer renders which, and which waits for which.

use std::collections::BTreeMap;

use careen_cluster::{Key, Producer};
use careen_yaml::{Map, Value};

use crate::{counted, escape};

/// The producers of one cluster, each under the one that renders it.
pub struct Tree<'a> {
    /// What to call the cluster.
    name: &'a str,
    /// The producers under each parent. Under `None` are those whose parent is not in the tree.
    children: BTreeMap<Option<&'a Key>, Vec<&'a Producer>>,
}

impl<'a> Tree<'a> {
    /// The tree of `producers`, which are a build's.
    pub fn new(name: &'a str, producers: &'a [Producer]) -> Self {
        let parents =
            BTreeMap::from_iter(producers.iter().map(|own| (&own.resource.key, own.parent.as_ref())));
        let mut children = BTreeMap::<_, Vec<_>>::new();
        for producer in producers {
            // A root may render itself.
            let parent = producer
                .parent
                .as_ref()
                .filter(|parent| parents.contains_key(parent) && **parent != producer.resource.key);
            children.entry(parent).or_default().push(producer);
        }
        Self { name, children }
    }

    fn under(&self, parent: Option<&'a Key>) -> &[&'a Producer] {
        self.children.get(&parent).map_or(&[], Vec::as_slice)
    }

    /// The top producers, each as `{kind, namespace, name, objects, dependsOn, children}`.
    pub fn records(&self) -> Vec<Value> {
        self.records_under(None)
    }

    fn records_under(&self, parent: Option<&'a Key>) -> Vec<Value> {
        let record = |producer: &&'a Producer| {
            let key = &producer.resource.key;
            let mut record = Map::from_iter([
                ("kind", key.kind.name()),
                ("namespace", &key.namespace),
                ("name", &key.name),
            ]);
            if let Some(output) = &producer.output {
                record.insert("objects", output.objects.len() as u64);
            }
            record.insert(
                "dependsOn",
                Value::from_iter(producer.depends_on.iter().map(|key| key.to_string().into())),
            );
            record.insert("children", self.records_under(Some(key)));
            Value::from(record)
        };
        self.under(parent).iter().map(record).collect()
    }

    fn write_under(&self, parent: Option<&'a Key>, indent: &str, text: &mut String) {
        let producers = self.under(parent);
        for (position, producer) in producers.iter().enumerate() {
            let (branch, below) = if position + 1 == producers.len() {
                ("└── ", "    ")
            } else {
                ("├── ", "│   ")
            };
            let mut about = match &producer.output {
                Some(output) => counted(output.objects.len(), "object"),
                None => "not rendered".to_owned(),
            };
            if !producer.depends_on.is_empty() {
                about += &format!(
                    "; after {}",
                    Vec::from_iter(producer.depends_on.iter().map(Key::to_string)).join(", ")
                );
            }
            let key = &producer.resource.key;
            *text += &escape::line(&format!("{indent}{branch}{key} ({about})"));
            text.push('\n');
            self.write_under(Some(key), &format!("{indent}{below}"), text);
        }
    }
}

/// Each tree drawn with lines, under the name of its cluster.
pub fn text(trees: &[Tree<'_>]) -> String {
    let mut drawn = Vec::new();
    for tree in trees {
        let mut text = format!("{}\n", escape::line(tree.name));
        tree.write_under(None, "", &mut text);
        drawn.push(text);
    }
    drawn.join("\n")
}

/// One Mermaid flowchart, with a box for each cluster. A solid arrow leads to what a producer renders, and a dotted
/// one to what it waits for.
pub fn mermaid(trees: &[Tree<'_>]) -> String {
    let mut text = "flowchart LR\n".to_owned();
    for (number, tree) in trees.iter().enumerate() {
        text += &format!("  subgraph c{number}[\"{}\"]\n", label(tree.name));
        let producers = Vec::from_iter(tree.children.values().flatten());
        let mut ids = BTreeMap::new();
        for (position, producer) in producers.iter().enumerate() {
            let key = &producer.resource.key;
            text += &format!("    c{number}p{position}[\"{}\"]\n", label(&key.to_string()));
            ids.insert(key, format!("c{number}p{position}"));
        }
        for producer in producers {
            let own = &ids[&producer.resource.key];
            if let Some(parent) =
                producer.parent.as_ref().and_then(|key| ids.get(key)).filter(|id| *id != own)
            {
                text += &format!("    {parent} --> {own}\n");
            }
            for dependency in producer.depends_on.iter().filter_map(|key| ids.get(key)) {
                text += &format!("    {own} -. after .-> {dependency}\n");
            }
        }
        text += "  end\n";
    }
    text
}

/// `text` between Mermaid's quotes, with all that could be markup as a numbered entity.
fn label(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || " /.-".contains(c);
    text.chars().map(|c| if is_plain(c) { c.to_string() } else { format!("#{};", u32::from(c)) }).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_cannot_end_its_label() {
        assert_eq!(super::label("a/b\"]\n<i>`#"), "a/b#34;#93;#10;#60;i#62;#96;#35;");
    }
}
