//! Changes that are the same in several clusters, or in many objects.
//!
//! A change is cut into *parts*: one for each field, or one for a whole object. Equal parts of one object are
//! joined across clusters, and across objects too if many have them. Parts that then have the same members make
//! one entry. So a label on everything is one entry, and an object with an edit of its own has another for that.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};

use careen_cluster::Effect;
use careen_review::diff::{Change, Difference, FieldChange, Status};
use careen_yaml::json::{self, Format};
use careen_yaml::{Map, Value};
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

use super::{ClusterSet, Clusters, names, own_names, without_cluster};
use crate::diff::Report;
use crate::diff::summary::{qualifiers, remarks};

/// A part that this many objects have is shown once for them all. Fewer may share it by chance.
const MANY: usize = 5;

/// The most objects or files that an entry names, where it may count the others.
const MAX_NAMED: usize = 5;

/// What stands in a shared remark for the producer, which differs with each member.
const ITS_PRODUCER: &str = "its producer";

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
    /// Whether the members are alike only without the names of their producers.
    is_general: bool,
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
    /// Whether it has equals only without the name of its producer, which `piece` then lacks.
    is_general: bool,
}

/// Parts by what they are like, in the order in which they were seen.
type Alike<'r> = IndexMap<Likeness, Vec<Part<'r>>, RandomState>;

/// The entries of `report`, by their first members' objects.
pub(super) fn entries<'r>(report: &'r Report, clusters: &Clusters<'r>) -> Vec<Entry<'r>> {
    let mut members = Vec::new();
    for (folder, cluster) in report.clusters.iter().enumerate() {
        for change in &cluster.diff.changes {
            members.push(Member { change, cluster: clusters.position(folder, &change.address.cluster) });
        }
    }
    // Each set of members, with the parts of its first one that they all have.
    let mut shared = IndexMap::<Vec<usize>, Vec<Part<'r>>, RandomState>::default();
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
    let mut alike = Alike::default();
    for (member, Member { change, .. }) in members.iter().enumerate() {
        let (fate, _) = fates.insert_full(Fate::of(change));
        for (position, field) in change.fields.iter().enumerate() {
            for piece in pieces(field) {
                let likeness =
                    Likeness { fate, path: piece.path.clone(), content: content_of(&piece.difference) };
                alike.entry(likeness).or_insert_with(|| Vec::with_capacity(1)).push(Part {
                    member,
                    field: Some(position),
                    piece: Some(piece),
                    is_general: false,
                });
            }
        }
        if change.fields.is_empty() {
            let content = match only_side(change) {
                Some(object) if has_several_clusters => json::to_string(
                    &own_names::without_marks(object, &change.parent.key, &|_, _| false),
                    Format::COMPACT,
                ),
                Some(_) => member.to_string(),
                None => String::new(),
            };
            let part = Part { member, field: None, piece: None, is_general: false };
            alike.entry(Likeness { fate, path: String::new(), content }).or_default().push(part);
        }
    }
    join_lone_parts(alike, members).into_iter()
}

/// Joins the parts that have no equal, where they differ only in the names of their producers. Those of
/// destinations often do, as each destination has a producer of its own.
fn join_lone_parts<'r>(alike: Alike<'r>, members: &[Member<'r>]) -> Vec<Vec<Part<'r>>> {
    let mut groups = Vec::new();
    let mut lone = Alike::default();
    for (likeness, parts) in alike {
        let change = members[parts[0].member].change;
        if parts.len() > 1 || change.address.cluster.is_empty() {
            groups.push(parts);
            continue;
        }
        let general = match (&parts[0].piece, only_side(change)) {
            (Some(piece), _) => {
                let piece = own_names::out_of_field(piece, &change.parent.key);
                Likeness { content: content_of(&piece.difference), path: piece.path, ..likeness }
            }
            (None, Some(object)) => {
                let object = own_names::without_marks(object, &change.parent.key, &|_, _| false);
                let object = own_names::out_of_value(&object, &change.parent.key);
                Likeness { content: json::to_string(&object, Format::COMPACT), ..likeness }
            }
            (None, None) => likeness,
        };
        lone.entry(general).or_default().extend(parts);
    }
    for mut parts in lone.into_values() {
        if parts.len() > 1 {
            for Part { member, piece, is_general, .. } in &mut parts {
                *is_general = true;
                let producer = &members[*member].change.parent.key;
                *piece = piece.as_ref().map(|piece| Cow::Owned(own_names::out_of_field(piece, producer)));
            }
        }
        groups.push(parts);
    }
    groups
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
    // An object that is named for its producer is the same one in each destination.
    let mut groups = IndexMap::<_, Vec<Part<'r>>>::new();
    for (id, parts) in by_object {
        let change = members[parts[0].member].change;
        let mut id = id.clone();
        if parts.len() == 1 && !change.address.cluster.is_empty() {
            id.name = own_names::out_of_text(&id.name, &change.parent.key).into();
        }
        groups.entry(id).or_default().extend(parts);
    }
    groups.into_values().collect()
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
        Difference::Changed { old, new } => ["=", &text(old), " ", &text(new)].concat(),
        Difference::Reordered { old, new } => format!("{old:?}{new:?}"),
    }
}

/// The object of a change that adds or removes it.
fn only_side(change: &Change) -> Option<&Value> {
    change.old.as_ref().xor(change.new.as_ref())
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
            let own = Vec::from_iter(of_one_field.iter().filter_map(|part| part.piece.clone()));
            if objects.len() == 1
                && own.len() == pieces(field).len()
                && !of_one_field.iter().any(|part| part.is_general)
            {
                fields.push(Cow::Borrowed(field));
            } else {
                fields.extend(own);
            }
        }
        Self {
            clusters: members.iter().map(|member| member.cluster).collect(),
            members,
            fields,
            objects,
            is_general: parts.iter().any(|part| part.is_general),
        }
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
        let producer = &self.first().parent.key;
        let object = own_names::without_marks(object, producer, &is_shared);
        Some(if self.is_general { own_names::out_of_value(&object, producer) } else { object })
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
