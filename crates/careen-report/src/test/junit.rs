//! JUnit XML: a suite for each cluster, and a case for each producer.

use careen_review::check::{Finding, Level, Verdict};

use super::{ClusterTest, Report, text};
use crate::escape::html;

/// The report as JUnit XML, in which a producer with an error is a failed case.
pub fn junit(report: &Report) -> String {
    let mut suites: String = report.clusters.iter().map(cluster).collect();
    if !report.findings.is_empty() {
        let name = "allow".to_owned();
        let case =
            Case { class: "Configuration", name, file: None, findings: &report.findings, skipped: None };
        suites += &suite("careen.toml", &[case]);
    }
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"careen\">\n{suites}</testsuites>\n"
    )
}

/// One `<testcase>`: a producer, or the findings that belong to none.
struct Case<'a> {
    class: &'a str,
    name: String,
    file: Option<&'a str>,
    findings: &'a [Finding],
    skipped: Option<String>,
}

fn cluster(ClusterTest { name, test }: &ClusterTest) -> String {
    let of_producers = test.producers.iter().map(|tested| Case {
        class: tested.key.kind.name(),
        name: format!("{}/{}", tested.key.namespace, tested.key.name),
        file: tested.location.as_ref().map(|location| location.file.as_str()),
        findings: &tested.findings,
        skipped: match &tested.verdict {
            Verdict::Blocked(root) => Some(format!("blocked by {root}")),
            Verdict::Skipped => Some("no credentials".to_owned()),
            Verdict::Suspended => Some("suspended".to_owned()),
            Verdict::Unknown if !tested.has_error => Some("not rendered".to_owned()),
            Verdict::Passed | Verdict::Flagged | Verdict::Failed | Verdict::Unknown => None,
        },
    });
    let mut cases: Vec<Case> = of_producers.collect();
    if !test.findings.is_empty() {
        cases.push(Case {
            class: "Cluster",
            name: "files".to_owned(),
            file: None,
            findings: &test.findings,
            skipped: None,
        });
    }
    suite(name.as_deref().unwrap_or("cluster"), &cases)
}

fn suite(name: &str, cases: &[Case<'_>]) -> String {
    format!(
        "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"0\" skipped=\"{}\">\n{}  </testsuite>\n",
        html(name),
        cases.len(),
        cases.iter().filter(|case| case.at(Level::Deny).next().is_some()).count(),
        cases.iter().filter(|case| case.skipped.is_some()).count(),
        cases.iter().map(Case::xml).collect::<String>(),
    )
}

impl Case<'_> {
    fn at(&self, level: Level) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(move |finding| finding.level == level)
    }

    fn xml(&self) -> String {
        let details =
            |level| Vec::from_iter(self.at(level).flat_map(text::details).map(|line| html(&line))).join("\n");
        let file = self.file.map(|file| format!(" file=\"{}\"", html(file))).unwrap_or_default();
        let mut xml =
            format!("    <testcase classname=\"{}\" name=\"{}\"{file}>", self.class, html(&self.name));
        if let Some(first) = self.at(Level::Deny).next() {
            let message = html(first.to_string().lines().next().unwrap_or_default());
            xml += &format!(
                "<failure type=\"{}\" message=\"{message}\">{}</failure>",
                first.code.name(),
                details(Level::Deny)
            );
        }
        if let Some(reason) = &self.skipped {
            xml += &format!("<skipped message=\"{}\"/>", html(reason));
        }
        if self.at(Level::Warn).next().is_some() {
            xml += &format!("<system-out>{}</system-out>", details(Level::Warn));
        }
        xml + "</testcase>\n"
    }
}
