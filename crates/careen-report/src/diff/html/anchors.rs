//! Where links lead. An anchor is made of names, so it holds when the page is made again with other changes.

use std::collections::{BTreeMap, HashMap};

use crate::diff::grouped::{ClusterSet, Clusters, Entry, Grouped};

/// The anchors of a page.
pub(super) struct Anchors {
    /// For each section, that of each entry.
    pub of_entries: Vec<Vec<String>>,
    /// By the name of an object or a producer, the first entry that it has in each cluster.
    of_subjects: HashMap<String, BTreeMap<usize, String>>,
}

impl Anchors {
    pub(super) fn of(grouped: &Grouped<'_>) -> Self {
        let mut anchors = Self { of_entries: Vec::new(), of_subjects: HashMap::new() };
        let mut uses = HashMap::<String, usize>::new();
        for section in &grouped.sections {
            let mut of_section = Vec::new();
            for entry in &section.entries {
                let mut anchor = anchor_of(entry, &grouped.clusters);
                let count = uses.entry(anchor.clone()).or_default();
                *count += 1;
                if *count > 1 {
                    anchor += &format!("~{count}");
                }
                of_section.push(anchor);
            }
            anchors.of_entries.push(of_section);
        }
        // An object's own entry tells more than one that it shares, and either tells more than one of what it renders.
        let entries = grouped.sections.iter().flat_map(|section| &section.entries);
        let mut entries = Vec::from_iter(entries.zip(anchors.of_entries.iter().flatten()));
        entries.sort_by_key(|(entry, _)| entry.objects.len() > 1);
        for is_by_producer in [false, true] {
            for (entry, anchor) in &entries {
                for member in &entry.members {
                    let name = if is_by_producer {
                        member.change.parent.key.in_entry_cluster().to_string()
                    } else {
                        member.change.address.identity().to_string()
                    };
                    anchors
                        .of_subjects
                        .entry(name)
                        .or_default()
                        .entry(member.cluster)
                        .or_insert_with(|| (*anchor).clone());
                }
            }
        }
        anchors
    }

    /// Where the object or producer called `subject` is shown for `clusters`, or else for any.
    pub(super) fn find(&self, subject: &str, clusters: &ClusterSet) -> Vec<&str> {
        let Some(by_cluster) = self.of_subjects.get(subject) else { return Vec::new() };
        let mut found = Vec::new();
        if clusters.len() < by_cluster.len() {
            found.extend(clusters.iter().filter_map(|cluster| by_cluster.get(cluster)));
        } else {
            found.extend(
                by_cluster.iter().filter(|(cluster, _)| clusters.contains(cluster)).map(|(_, anchor)| anchor),
            );
        }
        if found.is_empty() {
            // A producer's own object may be in another cluster than the one that it applies to.
            found.extend(by_cluster.values().next().filter(|_| by_cluster.len() == 1));
        }
        found.into_iter().map(String::as_str).collect()
    }
}

/// `Deployment/shop/web`, or for many objects their first field. In a fleet, the first cluster follows.
fn anchor_of(entry: &Entry<'_>, clusters: &Clusters<'_>) -> String {
    let mut name = match (&entry.objects[..], entry.fields.first()) {
        ([_], _) => entry.subject(),
        (_, Some(field)) => format!("many/{}", field.path),
        (_, None) => format!("many/{}", entry.first().effect.name()),
    };
    if clusters.are_several() {
        name += &format!("@{}", clusters.name(entry.members[0].cluster));
    }
    let in_url = |character: char| match character {
        ' ' => '/',
        '/' | '.' | '-' | '@' | ':' => character,
        _ if character.is_ascii_alphanumeric() => character,
        _ => '_',
    };
    name.chars().map(in_url).collect()
}
