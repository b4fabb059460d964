//! Tests the HTML report in headless Chromium, and takes pictures of it.

mod changes;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Args;

use self::changes::Change;
use crate::Result;
use crate::system::{copy_folder, output, root};

/// For the small report: the file under `examples/`, the text to replace in it, and what to put there.
const EDITS: [(&str, &str, &str); 3] = [
    ("apps/production/values.yaml", "tag: 1.4.2", "tag: 2.0.0"),
    ("apps/production/values.yaml", "256Mi", "512Mi"),
    ("apps/web/release.yaml", "host: shop.", "host: store."),
];

#[derive(Args)]
pub(crate) struct Page {
    #[arg(long, default_value = "target/release/careen")]
    careen: PathBuf,

    #[arg(long, default_value = "chromium")]
    chromium: PathBuf,

    /// Also save a picture of the page, as for docs/diff.png
    #[arg(long, value_name = "FILE")]
    picture: Option<PathBuf>,

    /// Keep the reports in this folder, to look at them
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
}

impl Page {
    pub(crate) fn run(self) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        let pages = std::path::absolute(self.keep.as_deref().unwrap_or(scratch.path()))?;
        fs::create_dir_all(&pages)?;
        self.report_on_examples(&scratch.path().join("examples"), &pages.join("small.html"))?;
        for (name, change) in [
            ("large", changes::large()),
            ("large-again", changes::large_again()),
            ("broken", changes::broken()),
            ("dangling", changes::dangling()),
            ("removal", changes::removal()),
        ] {
            self.report_on(&change, &scratch.path().join(name), &pages.join(format!("{name}.html")))?;
        }

        let checks = pages.join("checks.html");
        fs::write(&checks, format!("<!DOCTYPE html><body><script>{}</script>", include_str!("checks.js")))?;
        let dom = self.browse(scratch.path(), &checks, "--dump-dom")?;
        let verdict = dom.split_once("data-verdict=\"").and_then(|(_, rest)| rest.split('"').next());
        if verdict != Some("passed") {
            return Err(format!("the page fails:\n{}", verdict.unwrap_or("its checks did not run")).into());
        }
        if let Some(picture) = &self.picture {
            let action = format!("--screenshot={}", std::path::absolute(picture)?.display());
            self.browse(scratch.path(), &pages.join("small.html"), &action)?;
        }
        Ok(())
    }

    /// The report on an edited copy of the example repository.
    fn report_on_examples(&self, copy: &Path, page: &Path) -> Result<()> {
        let examples = copy.with_file_name("main");
        copy_folder(&root().join("examples"), &examples)?;
        copy_folder(&examples, copy)?;
        for (file, old, new) in EDITS {
            fs::write(copy.join(file), fs::read_to_string(copy.join(file))?.replace(old, new))?;
        }
        let [path, original] = [copy, &examples].map(|root| root.join("clusters/production"));
        self.report(&path, &original, page)
    }

    fn report_on(&self, change: &Change, folder: &Path, page: &Path) -> Result<()> {
        for (side, files) in [("before", &change.before), ("after", &change.after)] {
            for (path, text) in files {
                let file = folder.join(side).join(path);
                fs::create_dir_all(file.parent().unwrap_or(folder))?;
                fs::write(file, text)?;
            }
        }
        self.report(&folder.join("after"), &folder.join("before"), page)
    }

    fn report(&self, path: &Path, original: &Path, page: &Path) -> Result<()> {
        let mut diff = Command::new(&self.careen);
        diff.args(["diff", "--offline", "-o", "html", "--path"]).arg(path).arg("--path-orig").arg(original);
        // A change that fails has a report too.
        let ran = diff.output()?;
        if ran.stdout.is_empty() {
            return Err(String::from_utf8_lossy(&ran.stderr).into());
        }
        Ok(fs::write(page, ran.stdout)?)
    }

    fn browse(&self, scratch: &Path, file: &Path, action: &str) -> Result<String> {
        // Chromium refuses to run as root with its sandbox on.
        let is_root = output(Command::new("id").arg("-u"))?.trim() == "0";
        let quiet = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --hide-scrollbars --window-size=1200,860";
        // The checks open each report in a frame, which can be narrower than a window.
        let for_frames = ["--allow-file-access-from-files", "--virtual-time-budget=60000"];
        let mut chromium = Command::new(&self.chromium);
        chromium.args(quiet.split(' ')).args(for_frames).args(is_root.then_some("--no-sandbox"));
        output(
            chromium
                .arg(format!("--user-data-dir={}", scratch.join("profile").display()))
                .arg(action)
                .arg(file),
        )
    }
}
