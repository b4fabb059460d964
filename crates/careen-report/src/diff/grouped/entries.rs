//! Changes that are the same in several clusters, or in many objects.
//!
//! A change is cut into *parts*: one for each field, or one for a whole object. Equal parts of one object are
//! joined across clusters, and across objects too if many have them. Parts that then have the same members make
//! one entry. So a label on everything is one entry, and an object with an edit of its own has another for that.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};

use careen_cluster::{Effect, Key};
use careen_review::diff::{Change, Difference, FieldChange, Status};
use careen_yaml::json::{self, Format};
use careen_yaml::{Map, Value};
use indexmap::{IndexMap, IndexSet};

use super::{ClusterSet, Clusters, names, without_cluster};
use crate::diff::Report;
use crate::diff::summary::{qualifiers, remarks};

/// A part that this many objects have is shown once for them all. Fewer may share it by chance.
const MANY: usize = 5;

/// The most objects or files that an entry names, where it may count the others.
const MAX_NAMED: usize = 5;

/// What stands in a shared entry for the names that differ with each member.
const ITS_PRODUCER: &str = "its producer";
const PRODUCERS_NAME: &str = "(producer)";
const PRODUCERS_NAMESPACE: &str = "(producer's namespace)";

/// One object's change in one cluster.
#[derive(Clone, Copy)]
pub(in crate::diff) struct Member<'r> {
    pub change: &'r Change,
    /// Its position among the [`Clusters`].
    pub cluster: usize,
}

/// What all its members have in common.
pub(in crate::diff) struct Entry<'r> {
    /// Never empty. They have the same effect and the same status.
    pub members: Vec<Member<'r>>,
    /// The changed fields. A member's other fields are in other entries.
    pub fields: Vec<Cow<'r, FieldChange>>,
    pub clusters: ClusterSet,
    /// A member for each object, whatever its cluster.
    pub objects: Vec<&'r Change>,
}

/// What is compared to tell whether two parts are the same.
#[derive(PartialEq, Eq, Hash)]
struct Likeness {
    /// The position of the member's [`Fate`] among those that have been seen.
    fate: usize,
    path: String,
    content: String,
}

/// All that is said of a change, but for its object, its fields and whether it restarts.
#[derive(PartialEq, Eq, Hash)]
struct Fate {
    effect: Effect,
    status: Status,
    is_race: bool,
    remarks: Vec<String>,
    moved: Option<String>,
}

/// A piece of one member's change.
struct Part<'r> {
    /// Its position among the members.
    member: usize,
    /// The position of the field that it is of. `None` for a change with no fields.
    field: Option<usize>,
    /// What it is of that field.
    piece: Option<Cow<'r, FieldChange>>,
}

/// The entries of `report`, by their first members' objects.
pub(super) fn entries<'r>(report: &'r Report, clusters: &Clusters<'r>) -> Vec<Entry<'r>> {
    let mut members = Vec::new();
    for (folder, cluster) in report.clusters.iter().enumerate() {
        for change in &cluster.diff.changes {
            members.push(Member { change, cluster: clusters.position(folder, &change.address.cluster) });
        }
    }
    // Each set of members, with the parts of its first one that they all have.
    let mut shared = IndexMap::<Vec<usize>, Vec<Part<'r>>>::new();
    for alike in alike_parts(&members, clusters.are_several()) {
        for parts in by_object_unless_many(alike, &members) {
            let mut set = Vec::from_iter(parts.iter().map(|part| part.member));
            set.dedup();
            // A list can gain the same item in two places.
            let first = set[0];
            shared.entry(set).or_default().extend(parts.into_iter().take_while(|part| part.member == first));
        }
    }
    let mut entries = Vec::new();
    for (set, parts) in shared {
        entries.push(Entry::new(set.into_iter().map(|position| members[position]).collect(), parts));
    }
    entries.sort_by_key(|entry| {
        let id = &entry.first().address.id;
        (entry.objects.len() == 1, &id.kind, &id.namespace, &id.name, std::cmp::Reverse(entry.members.len()))
    });
    entries
}

/// Every part, with those that are the same together.
fn alike_parts<'r>(
    members: &[Member<'r>],
    has_several_clusters: bool,
) -> impl Iterator<Item = Vec<Part<'r>>> {
    let mut fates = IndexSet::new();
    let mut alike = IndexMap::<Likeness, Vec<Part<'r>>>::new();
    for (member, Member { change, .. }) in members.iter().enumerate() {
        let (fate, _) = fates.insert_full(Fate::of(change));
        for (position, field) in change.fields.iter().enumerate() {
            for piece in pieces(field) {
                let likeness =
                    Likeness { fate, path: piece.path.clone(), content: content_of(&piece.difference) };
                alike.entry(likeness).or_default().push(Part {
                    member,
                    field: Some(position),
                    piece: Some(piece),
                });
            }
        }
        if change.fields.is_empty() {
            let content = match only_side(change) {
                Some(object) if has_several_clusters => json::to_string(
                    &without_producer(object, &change.parent.key, &|_, _| false),
                    Format::COMPACT,
                ),
                Some(_) => member.to_string(),
                None => String::new(),
            };
            let part = Part { member, field: None, piece: None };
            alike.entry(Likeness { fate, path: String::new(), content }).or_default().push(part);
        }
    }
    alike.into_values()
}

/// Parts that are the same, apart by their objects unless many objects have them.
fn by_object_unless_many<'r>(alike: Vec<Part<'r>>, members: &[Member<'r>]) -> Vec<Vec<Part<'r>>> {
    let object = |part: &Part<'r>| &members[part.member].change.address.id;
    if alike.len() == 1 || HashSet::<_>::from_iter(alike.iter().map(object)).len() >= MANY {
        return vec![alike];
    }
    let mut by_object = IndexMap::<_, Vec<Part<'r>>>::new();
    for part in alike {
        by_object.entry(object(&part)).or_default().push(part);
    }
    by_object.into_values().collect()
}

/// A field, cut so that each entry that a map gains or loses is a piece. A label is then the same piece whether or
/// not it is an object's first.
fn pieces(field: &FieldChange) -> Vec<Cow<'_, FieldChange>> {
    let (entries, difference): (_, fn(Value) -> Difference) = match &field.difference {
        Difference::Added(Value::Map(entries)) => (entries, Difference::Added),
        Difference::Removed(Value::Map(entries)) => (entries, Difference::Removed),
        _ => return vec![Cow::Borrowed(field)],
    };
    let piece = |path: String, entry: &(careen_yaml::Text, Value)| {
        Cow::Owned(FieldChange { path, difference: difference(Map::from_iter([entry.clone()]).into()) })
    };
    let mut pieces = Vec::new();
    for entry in entries {
        match entry {
            (key, Value::Map(marks))
                if field.path.ends_with("metadata")
                    && matches!(key.as_str(), "labels" | "annotations")
                    && !marks.is_empty() =>
            {
                pieces.extend(marks.iter().map(|mark| piece(format!("{}.{key}", field.path), mark)));
            }
            _ => pieces.push(piece(field.path.clone(), entry)),
        }
    }
    pieces
}

/// A text that is the same for equal differences, and for no others.
fn content_of(difference: &Difference) -> String {
    let text = |value: &Value| json::to_string(value, Format::COMPACT);
    match difference {
        Difference::Added(members) => format!("+{}", text(members)),
        Difference::Removed(members) => format!("-{}", text(members)),
        Difference::Changed { old, new } => format!("={} {}", text(old), text(new)),
        Difference::Reordered { old, new } => format!("{old:?}{new:?}"),
    }
}

/// The object of a change that adds or removes it.
fn only_side(change: &Change) -> Option<&Value> {
    change.old.as_ref().xor(change.new.as_ref())
}

/// `object` without the name of its producer in its labels and annotations. That is how controllers mark what is
/// theirs: by the name, the namespace, or `[NAMESPACE_]NAME:` and the object's own identity. A mark stays if it
/// `is_kept`, which is asked with `labels` or `annotations`, and its key.
fn without_producer(object: &Value, producer: &Key, is_kept: &dyn Fn(&str, &str) -> bool) -> Value {
    let qualified = format!("{}_{}", producer.namespace, producer.name);
    let mut object = object.clone();
    let Some(Value::Map(metadata)) = object.make_map().get_mut("metadata") else { return object };
    for field in ["labels", "annotations"] {
        let Some(Value::Map(marks)) = metadata.get_mut(field) else { continue };
        for (_, mark) in marks.iter_mut().filter(|(key, _)| !is_kept(field, key)) {
            let Some(text) = mark.as_str() else { continue };
            let (owner, rest) = text.split_at(text.find(':').unwrap_or(text.len()));
            if owner == producer.name.as_str() || owner == qualified {
                *mark = format!("{PRODUCERS_NAME}{rest}").into();
            } else if text == producer.namespace.as_str() {
                *mark = PRODUCERS_NAMESPACE.into();
            }
        }
    }
    object
}

impl Fate {
    fn of(change: &Change) -> Self {
        let producer = change.parent.key.in_entry_cluster().to_string();
        let general = |text: String| {
            let text = text.replace(&format!("{producer} "), &format!("{ITS_PRODUCER} "));
            text.strip_suffix(&producer).map_or(text.clone(), |start| format!("{start}{ITS_PRODUCER}"))
        };
        Self {
            effect: change.effect,
            status: change.status(),
            is_race: change.is_race,
            remarks: local_remarks(change).into_iter().map(general).collect(),
            moved: moved(change),
        }
    }
}

fn local_remarks(change: &Change) -> Vec<String> {
    remarks(change).iter().map(|remark| without_cluster(remark, &change.address.cluster)).collect()
}

fn moved(change: &Change) -> Option<String> {
    let from = change.moved_from.as_ref()?;
    Some(without_cluster(
        &format!("moved from {} to {}", from.key, change.parent.key),
        &change.address.cluster,
    ))
}

impl<'r> Entry<'r> {
    /// `parts` are those of the first member.
    fn new(members: Vec<Member<'r>>, mut parts: Vec<Part<'r>>) -> Self {
        let first = members[0].change;
        let mut seen = HashSet::new();
        let changes = members.iter().map(|member| member.change);
        let objects = Vec::from_iter(changes.filter(|change| seen.insert(&change.address.id)));
        parts.sort_by_key(|part| part.field);
        let mut fields = Vec::new();
        for of_one_field in parts.chunk_by(|one, other| one.field == other.field) {
            let Some(position) = of_one_field[0].field else { continue };
            let field = &first.fields[position];
            if objects.len() == 1 && of_one_field.len() == pieces(field).len() {
                fields.push(Cow::Borrowed(field));
            } else {
                fields.extend(of_one_field.iter().filter_map(|part| part.piece.clone()));
            }
        }
        Self { clusters: members.iter().map(|member| member.cluster).collect(), members, fields, objects }
    }

    /// The change that stands for all the members.
    pub(in crate::diff) fn first(&self) -> &'r Change {
        self.members[0].change
    }

    /// The object, or the number of objects.
    pub(in crate::diff) fn subject(&self) -> String {
        match &self.objects[..] {
            [only] => only.address.identity().to_string(),
            many => format!("{} objects", many.len()),
        }
    }

    /// What follows the subject to qualify its effect.
    pub(in crate::diff) fn qualifiers(&self) -> String {
        // An object with several entries restarts in the one that changes its pods.
        let is_of_pods = |field: &FieldChange| field.path.starts_with("spec.template");
        let changes_pods = self.fields.iter().any(|field| is_of_pods(field));
        let restarting = self.members.iter().filter(|Member { change, .. }| {
            change.restarts && (changes_pods || !change.fields.iter().any(is_of_pods))
        });
        let restarts = HashSet::<_>::from_iter(restarting.map(|member| &member.change.address.id)).len();
        if self.objects.len() == 1 || restarts == 0 {
            return qualifiers(restarts > 0, self.first().is_race);
        }
        format!(", restarts the pods of {restarts}{}", qualifiers(false, self.first().is_race))
    }

    /// For many objects, which they are. Those that are lost are all named.
    pub(in crate::diff) fn object_names(&self) -> Option<String> {
        let identities = self.objects.iter().map(|change| change.address.identity());
        match self.objects.len() {
            1 => None,
            _ if self.first().effect.loses() => Some(names::listed(identities)),
            _ => Some(names::first_few(identities, MAX_NAMED)),
        }
    }

    /// What else there is to say of the effect.
    pub(in crate::diff) fn remarks(&self) -> Vec<String> {
        let own = local_remarks(self.first());
        let is_shared = self.members[1..].iter().all(|member| local_remarks(member.change) == own);
        if is_shared { own } else { Fate::of(self.first()).remarks }
    }

    /// `moved from A to B`, if the members change their producer.
    pub(in crate::diff) fn moved(&self) -> Option<String> {
        moved(self.first())
    }

    /// The object that is added or removed, if one is.
    pub(in crate::diff) fn whole_object(&self) -> Option<Value> {
        let object = only_side(self.first())?;
        let is_shared = |field: &str, key: &str| {
            let mut others = self.members[1..].iter().filter_map(|member| only_side(member.change));
            others.all(|other| other["metadata"][field][key] == object["metadata"][field][key])
        };
        Some(without_producer(object, &self.first().parent.key, &is_shared))
    }

    /// `caused by a.yaml, b.yaml`, if the edited files are known. Files that every member has are the likely causes
    /// of what they share.
    pub(in crate::diff) fn causes(&self) -> Option<String> {
        let first = &self.first().causes;
        let mut files = BTreeSet::from_iter(first);
        for member in &self.members[1..] {
            files.retain(|file| member.change.causes.contains(*file));
        }
        let mut most = usize::MAX;
        if files.is_empty() {
            files = self.members.iter().flat_map(|member| &member.change.causes).collect();
            most = MAX_NAMED;
        }
        if files.is_empty() {
            None
        } else {
            Some(format!("caused by {}", names::first_few(files.into_iter(), most)))
        }
    }
}
