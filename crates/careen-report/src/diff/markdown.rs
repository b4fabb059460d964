//! A pull request comment: a summary, a table of clusters, hazards and failures, then a folded section for each
//! producer.

use std::collections::BTreeSet;

use super::fit::{Block, Notice, fitted};
use super::grouped::{Alarm, AlarmKind, ClusterSet, Clusters, Grouped, Section, names};
use super::structural::{self, COMMENT};
use super::{Report, Style, lines};
use crate::{counted, escape};

/// The most that a comment on GitHub may hold.
const COMMENT_BYTES: usize = 65_536;

/// The most producers that a section's title names. More are named inside it.
const MAX_IN_TITLE: usize = 3;

/// How many objects a section names where it has no room for them all.
const FIRST_FEW_ENTRIES: usize = 30;

/// An entry's fields are the first to go if they take more bytes than this.
const LONG_ENTRY_BYTES: usize = 1000;

/// The report as a pull request comment, cut to fit.
pub fn markdown(report: &Report, style: Style) -> String {
    let notes = report.all_notes();
    if report.is_empty() && notes.is_empty() {
        return String::new();
    }
    let grouped = Grouped::of(report);
    let mut blocks = vec![Block::whole(format!("**{}**\n\n", report.summary()))];
    if !report.is_empty() {
        blocks.extend(table(&grouped.clusters));
    }
    blocks.extend(grouped.alarms.iter().map(|alarm| alarm_block(alarm, &grouped.clusters)));
    for note in notes {
        let forms = vec![String::new(), format!("ℹ️ {}\n\n", escape::code_span(&note))];
        blocks.push(Block { forms, is_urgent: true });
    }
    let first_section = blocks.len();
    for section in &grouped.sections {
        blocks.push(section_block(section, &grouped.clusters, style.context));
    }
    let naming = |left_out: &[usize]| {
        let sections =
            left_out.iter().filter_map(|block| grouped.sections.get(block.checked_sub(first_section)?));
        let producers = BTreeSet::from_iter(sections.flat_map(|section| &section.producers));
        if producers.is_empty() {
            return "Cut to fit the limit.\n".to_owned();
        }
        format!("Left out to fit the limit: {}.\n", escape::code_span(&names::listed(producers)))
    };
    let last_resort = "Cut to fit the limit, which has no room to name all that changes.\n";
    fitted(&blocks, style.limit_bytes.unwrap_or(COMMENT_BYTES), &Notice { naming: &naming, last_resort })
}

fn table(clusters: &Clusters<'_>) -> Option<Block> {
    let rows = clusters.rows();
    if rows.is_empty() {
        return None;
    }
    let mut table = "| Clusters | Effects in each |\n|---|---|\n".to_owned();
    for row in &rows {
        // A bar would end the cell, even in a code span.
        let names = Vec::from_iter(row.names.iter().map(|name| escape::code_span(name).replace('|', "\\|")));
        table += &format!("| {} | {} |\n", names.join(", "), row.effects);
    }
    table.push('\n');
    let names = Vec::from_iter(rows.iter().flat_map(|row| &row.names).copied()).join(", ");
    Some(Block {
        forms: vec![format!("Clusters: {}\n\n", escape::code_span(&names)), table],
        is_urgent: true,
    })
}

/// A headline and its clusters, with the whole message if there is room.
fn alarm_block(alarm: &Alarm, clusters: &Clusters<'_>) -> Block {
    let place = clusters.describe(&alarm.clusters, &escape::code_span);
    let place = place.map(|names| format!(" in {names}")).unwrap_or_default();
    let headline = alarm.headline();
    let line = |icon: &str, text: &str| format!("{icon} {}{place}\n\n", escape::code_span(text));
    let forms = if let AlarmKind::Hazard(_) = alarm.kind {
        vec![line("⚠️", &headline), line("⚠️", &format!("{headline}: {}", alarm.message))]
    } else {
        let body = Vec::from_iter(alarm.message.lines().map(escape::line)).join("\n");
        vec![line("❌", &headline), line("❌", &headline) + &fenced("text", &body)]
    };
    Block { forms, is_urgent: true }
}

fn fenced(language: &str, body: &str) -> String {
    if body.is_empty() {
        return String::new();
    }
    let fence = escape::backticks_for(body, 3);
    format!("{fence}{language}\n{}\n{fence}\n\n", body.trim_end())
}

/// A folded section, in each form from nothing at all to every field.
fn section_block(section: &Section<'_>, clusters: &Clusters<'_>, context: usize) -> Block {
    let code = |text: &str| format!("<code>{}</code>", escape::html(text));
    let producers = names::listed(&section.producers);
    let mut preface = String::new();
    let mut title = if section.producers.len() <= MAX_IN_TITLE {
        code(&producers)
    } else {
        preface = format!("From {}\n\n", escape::code_span(&producers));
        counted(section.producers.len(), "producer")
    };
    if let Some(names) = clusters.describe(&section.clusters, &escape::html) {
        title += &format!(" in <code>{names}</code>");
    }
    title += &format!(": {}", counted(section.count(), "object"));
    let charts = section.chart_changes();
    if !charts.is_empty() {
        title += &format!(", {}", code(&names::first_few(charts.iter(), MAX_IN_TITLE)));
    }
    if !section.has_effect {
        title += ", with no effect";
    }

    let place = |set: &ClusterSet| {
        if *set == section.clusters { None } else { clusters.describe(set, &str::to_owned) }
    };
    let mut effects = Vec::new();
    let mut short_fields = String::new();
    let mut whole = String::new();
    for entry in &section.entries {
        let heading = structural::heading(entry, place(&entry.clusters), COMMENT);
        effects.push(lines::write(&heading[..1], false));
        let heading = lines::write(&heading, false);
        let body = lines::write(&structural::body(entry, COMMENT, context), false);
        whole += &format!("{heading}{body}");
        short_fields += &heading;
        short_fields += if body.len() > LONG_ENTRY_BYTES {
            "#   Its fields are left out to fit the limit.\n\n"
        } else {
            &body
        };
    }
    let folded = |body: &str| {
        format!("<details><summary>{title}</summary>\n\n{preface}{}</details>\n\n", fenced("diff", body))
    };
    let mut forms = vec![String::new()];
    if let Some(others @ 1..) = effects.len().checked_sub(FIRST_FEW_ENTRIES) {
        let first = effects[..FIRST_FEW_ENTRIES].concat();
        forms.push(folded(&format!(
            "{first}# The fields and {others} more changes are left out to fit the limit."
        )));
    }
    forms.push(folded(&format!("{}# The fields are left out to fit the limit.", effects.concat())));
    forms.extend([folded(&short_fields), folded(&whole)]);
    Block { forms, is_urgent: false }
}
