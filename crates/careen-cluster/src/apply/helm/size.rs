//! Whether a release fits the Secret that Helm stores it in.
//!
//! Helm writes the chart's own files, the values and the manifest as JSON, compresses that, and encodes
//! it in base64. The server takes 1 MiB.

use std::io::Write;

use base64::Engine;
use careen_yaml::{Value, json};
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::apply::simulation::Simulation;
use crate::apply::{ApplyRules, Problem, ProblemKind};
use crate::steps::helm::HelmJob;
use crate::{Output, Repository};

const MAX_BYTES: usize = 1 << 20;

/// The most that may be left after compression, since base64 makes four bytes of three.
const MAX_COMPRESSED: usize = MAX_BYTES / 4 * 3;

/// careen writes neither Helm's exact JSON nor Go's gzip, so a size this near the limit is only a warning.
const MARGIN: usize = MAX_COMPRESSED / 20;

impl<R: ApplyRules> Simulation<'_, R> {
    /// The problem, if the release is too large for its Secret or comes near to that.
    pub fn check_size(&self, job: &HelmJob, files: &Repository, output: &Output) -> Option<Problem> {
        let chart = self.side.opener_in(files).chart(&job.chart).ok()?;
        let mut contents = Vec::new();
        for path in chart.own_files().ok()? {
            // These two are stored as parsed values, without their comments.
            if path != "values.yaml" && path != "Chart.yaml" {
                contents.extend(chart.file(&path).ok()?);
            }
        }
        let values =
            [chart.defaults().clone(), job.merged_values(self.side.renderer()).ok()?.values].map(Value::from);
        let objects = || output.objects[output.from_crds_folder..].iter().map(|object| &object.value);
        let at_most = contents.iter().map(|file| file.len() / 3 * 4).sum::<usize>()
            + objects().chain(&values).map(text_bytes).sum::<usize>();
        if at_most < MAX_COMPRESSED - MARGIN {
            return None;
        }

        let mut record = String::new();
        for file in &contents {
            base64::engine::general_purpose::STANDARD.encode_string(&**file, &mut record);
        }
        record.extend(values.iter().map(|values| json::to_string(values, json::Format::COMPACT)));
        record.extend(objects().map(careen_yaml::to_yaml));
        // Helm compresses as well as it can. A quick pass settles nearly every case.
        let mut bytes = 0;
        for level in [Compression::fast(), Compression::best()] {
            let mut gzip = GzEncoder::new(Vec::new(), level);
            gzip.write_all(record.as_bytes()).ok()?;
            bytes = gzip.finish().ok()?.len();
            if bytes < MAX_COMPRESSED - MARGIN {
                return None;
            }
        }
        let message = format!(
            "the Secret that stores the release is too long: it may not be more than {MAX_BYTES} bytes, and needs about {}; \
             leave large files out with .helmignore, or move them to another release",
            bytes / 3 * 4
        );
        Some(if bytes > MAX_COMPRESSED + MARGIN {
            Problem::failure(ProblemKind::RefusedByController, message)
        } else {
            Problem::warning(ProblemKind::Unconfirmed, message)
        })
    }
}

/// The size of `value` as text, without the indentation, which compresses to nothing.
fn text_bytes(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len() + 2,
        Value::List(items) => items.iter().map(text_bytes).sum(),
        Value::Map(map) => map.iter().map(|(key, value)| key.len() + 2 + text_bytes(value)).sum(),
        _ => 8,
    }
}
