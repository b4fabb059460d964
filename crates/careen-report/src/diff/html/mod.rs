//! One page that needs nothing else: the clusters, the alarms, a tree, a filter, and a card for each change.

mod anchors;
mod tables;

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use careen_review::diff::{Effect, HazardKind, Sides, Status};

use self::anchors::Anchors;
use super::grouped::{Alarm, AlarmKind, ClusterSet, Clusters, Entry, Grouped, Section, names};
use super::{Report, Style};
use crate::{counted, escape};

/// A page with more cards than this starts with them folded, except those with a hazard.
const MAX_OPEN: usize = 40;

/// Roughly what a changed field adds to the page, in its own table and in that of its object.
const BYTES_OF_A_FIELD: usize = 640;

/// More names than this are counted, and listed under a fold.
const MAX_NAMED: usize = 3;

/// The report as one HTML page, which loads nothing else.
pub fn html(report: &Report, style: Style) -> String {
    let grouped = Grouped::of(report);
    let anchors = Anchors::of(&grouped);
    let fields: usize =
        grouped.sections.iter().flat_map(|section| &section.entries).map(|entry| entry.fields.len()).sum();
    let mut page = Page {
        clusters: &grouped.clusters,
        anchors: &anchors,
        context: style.context,
        starts_open: anchors.of_entries.iter().map(Vec::len).sum::<usize>() <= MAX_OPEN,
        hazards: HashMap::new(),
        alarms: String::new(),
        tree: String::new(),
        cards: String::with_capacity(fields * BYTES_OF_A_FIELD),
    };
    for alarm in &grouped.alarms {
        page.add_alarm(alarm);
    }
    for note in report.all_notes() {
        let _ = write!(page.alarms, "<li class=\"note\">{}</li>", escape::html(&note));
    }
    for (section, anchors) in grouped.sections.iter().zip(&anchors.of_entries) {
        page.add_section(section, anchors);
    }
    let start = format!(
        include_str!("page.html"),
        style = include_str!("page.css"),
        base = aside(report.base.as_ref().map(|base| format!("against {base}"))),
        summary = escape::html(&report.summary()),
        clusters = table(&grouped.clusters),
        alarms = page.alarms,
        tree = page.tree,
    );
    // The cards are nearly all of a large page, so the rest is put around them.
    let mut html = page.cards;
    html.insert_str(0, &start);
    let _ = write!(html, include_str!("page_end.html"), script = include_str!("page.js"));
    html
}

fn table(clusters: &Clusters<'_>) -> String {
    let mut rows = String::new();
    for row in clusters.rows() {
        let names =
            String::from_iter(row.names.iter().map(|name| format!("<span>{}</span> ", escape::html(name))));
        let _ = write!(rows, "<tr><td>{names}</td><td>{}</td></tr>", row.effects);
    }
    if rows.is_empty() {
        return rows;
    }
    format!("<table id=\"clusters\"><tr><th>Clusters</th><th>Effects in each</th></tr>{rows}</table>")
}

/// The parts of the page that a diff fills.
struct Page<'a> {
    clusters: &'a Clusters<'a>,
    anchors: &'a Anchors,
    context: usize,
    starts_open: bool,
    /// The hazards that lead to each anchor.
    hazards: HashMap<&'a str, BTreeSet<HazardKind>>,
    alarms: String,
    /// A link to each card, under its producer.
    tree: String,
    cards: String,
}

impl Page<'_> {
    fn add_alarm(&mut self, alarm: &Alarm) {
        let class = match alarm.kind {
            AlarmKind::Hazard(kind) => class_of(kind),
            AlarmKind::Failure { counts: true, .. } => "failure",
            AlarmKind::Failure { .. } | AlarmKind::NotCompared(_) => "consequence",
        };
        let mut links = Vec::new();
        for subject in &alarm.subjects {
            let found = self.anchors.find(subject, &alarm.clusters);
            let name = escape::html(subject);
            links.push(match found.first() {
                Some(anchor) => format!("<a href=\"#{anchor}\">{name}</a>"),
                None => name,
            });
            if let AlarmKind::Hazard(kind) = alarm.kind {
                for anchor in found {
                    self.hazards.entry(anchor).or_default().insert(kind);
                }
            }
        }
        let subjects = names::first_few(links.iter(), MAX_NAMED);
        let mut all = String::new();
        if links.len() > MAX_NAMED {
            all = format!("<details><summary>All {}</summary>{}</details>", links.len(), links.join(", "));
        }
        let _ = write!(
            self.alarms,
            "<li class=\"{class}\">{}<b>{}</b>{}<p>{}</p>{all}</li>",
            if class == "loss" { "<mark class=\"loss\">data loss</mark> " } else { "" },
            alarm.headline_with(&subjects),
            self.place(&alarm.clusters),
            Vec::from_iter(alarm.message.lines().map(escape::html)).join("\n"),
        );
    }

    /// The names of some clusters, after a heading.
    fn place(&self, set: &ClusterSet) -> String {
        let names = self.clusters.describe(set, &escape::html);
        names.map(|names| format!(" <small class=\"where\">in {names}</small>")).unwrap_or_default()
    }

    fn add_section(&mut self, section: &Section<'_>, anchors: &[String]) {
        let title = if section.producers.len() <= MAX_NAMED {
            escape::html(&names::listed(&section.producers))
        } else {
            counted(section.producers.len(), "producer")
        };
        let charts = section.chart_changes();
        let charts = if charts.is_empty() { None } else { Some(names::first_few(charts.iter(), MAX_NAMED)) };
        let _ = write!(self.tree, "<li><span>{title}</span><ul>");
        let _ = write!(self.cards, "<section><h2>{title}{}</h2>", aside(charts));
        for (entry, anchor) in section.entries.iter().zip(anchors) {
            self.add_card(entry, anchor);
        }
        self.tree += "</ul></li>";
        self.cards += "</section>";
    }

    fn add_card(&mut self, entry: &Entry<'_>, anchor: &str) {
        let effect = entry.first().effect;
        let class = effect.name();
        let name = escape::html(&entry.subject());
        let hazards = self.hazards.remove(anchor).unwrap_or_default();
        let mark = |kind: &HazardKind| format!(" <mark class=\"{}\">{}</mark>", class_of(*kind), kind.code());
        let marks = String::from_iter(hazards.iter().map(mark));
        let place = self.place(&entry.clusters);
        // Many objects are known by what they share.
        let shared =
            if entry.objects.len() > 1 { entry.fields.first().map(|it| it.path.clone()) } else { None };
        let shared = aside(shared);
        let _ = write!(
            self.tree,
            "<li><a href=\"#{anchor}\" class=\"{class}\">{name}{marks}{shared}{place}</a></li>"
        );

        // The filter finds a card by any of its clusters and producers, though it may not show them all.
        let producers = BTreeSet::from_iter(entry.members.iter().map(|member| &member.change.parent.key));
        let clusters = entry.clusters.iter().filter(|_| self.clusters.are_several());
        let clusters = Vec::from_iter(clusters.map(|position| self.clusters.name(*position))).join(" ");
        let _ = write!(
            self.cards,
            "<details class=\"card\" id=\"{anchor}\" data-also=\"{}\"{}><summary>\
             <b class=\"{class}\">{}</b> {name}{}{marks}{shared}{place}</summary>",
            escape::html(&format!("{clusters} {}", names::listed(producers))),
            if self.starts_open || !hazards.is_empty() { " open" } else { "" },
            if effect == Effect::None { "no effect" } else { class },
            entry.qualifiers(),
        );
        for remark in entry.remarks().into_iter().chain(entry.moved()) {
            let _ = write!(self.cards, "<p>{}</p>", escape::html(&remark));
        }
        self.add_fields(entry);
        if let Some(causes) = entry.causes() {
            let _ = write!(self.cards, "<p class=\"causes\">{}</p>", escape::html(&causes));
        }
        self.cards += "</details>";
    }

    /// Each field under its path. Below them are the objects that share them, or the one that they are in.
    fn add_fields(&mut self, entry: &Entry<'_>) {
        let first = entry.first();
        if let Some(object) = entry.whole_object() {
            let side = |status| if first.status() == status { Some(&object) } else { None };
            let values = Sides { before: side(Status::Removed), after: side(Status::Added) };
            tables::add_values(&mut self.cards, values, self.context);
        }
        for field in &entry.fields {
            let path = if field.path.is_empty() { "(root level)" } else { &field.path };
            // A long path breaks at its dots.
            for (position, step) in path.split('.').enumerate() {
                self.cards += if position == 0 { "<h3>" } else { ".<wbr>" };
                escape::push_html(&mut self.cards, step);
            }
            self.cards += "</h3>";
            tables::add_field(&mut self.cards, &field.difference, self.context);
        }
        if entry.objects.len() > 1 {
            let _ = write!(
                self.cards,
                "<details class=\"more\"><summary>The {} objects</summary><ul>",
                entry.objects.len()
            );
            for change in &entry.objects {
                let line = format!(
                    "{}{}",
                    change.address.identity(),
                    if change.restarts { ", restarts its pods" } else { "" }
                );
                let producer = aside(Some(change.parent.key.in_entry_cluster().to_string()));
                let _ = write!(self.cards, "<li>{}{producer}</li>", escape::html(&line));
            }
            self.cards += "</ul></details>";
        } else if first.status() == Status::Changed {
            let mut title = "The whole object".to_owned();
            if entry.clusters.len() > 1 {
                title += &format!(", as in {}", escape::html(self.clusters.name(entry.members[0].cluster)));
            }
            let _ = write!(self.cards, "<details class=\"more whole\"><summary>{title}</summary>");
            let values = Sides { before: first.old.as_ref(), after: first.new.as_ref() };
            tables::add_values(&mut self.cards, values, usize::MAX);
            self.cards += "</details>";
        }
    }
}

/// Losing data must not look like any other hazard.
fn class_of(kind: HazardKind) -> &'static str {
    if kind == HazardKind::Pruned { "loss" } else { "hazard" }
}

/// `text` in small type after a heading, if there is any.
fn aside(text: Option<String>) -> String {
    text.map(|text| format!(" <small>{}</small>", escape::html(&text))).unwrap_or_default()
}
