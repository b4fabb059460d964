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

/// A sample compresses worse than the whole, and all the more at the quickest level. This leaves room for bad luck too.
const SURELY_FITS: usize = MAX_COMPRESSED / 10 * 9;

/// A sample has the first `SAMPLE_BYTES` of every `SAMPLE_STRIDE`.
const SAMPLE_BYTES: usize = 6 << 10;
const SAMPLE_STRIDE: usize = 48 << 10;

impl<R: ApplyRules> Simulation<'_, R> {
    /// The problem, if the release is too large for its Secret or comes near to that.
    pub fn check_size(&self, job: &HelmJob, files: &Repository, output: &Output) -> Option<Problem> {
        self.side.renderer().unless_known_clean(output, "size", || self.measure(job, files, output))
    }

    fn measure(&self, job: &HelmJob, files: &Repository, output: &Output) -> Option<Problem> {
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
        let mut sample = Sample::default();
        for file in &contents {
            sample.add_as_base64(file);
        }
        for value in objects().chain(&values) {
            sample.add_value(value);
        }
        if sample.whole_bytes < MAX_COMPRESSED - MARGIN || sample.compressed_whole()? < SURELY_FITS {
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
            bytes = compressed_bytes(record.as_bytes(), level)?;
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

fn compressed_bytes(text: &[u8], level: Compression) -> Option<usize> {
    let mut gzip = GzEncoder::new(Vec::new(), level);
    gzip.write_all(text).ok()?;
    Some(gzip.finish().ok()?.len())
}

/// Evenly spaced stretches of a release's text, without the indentation, which compresses to nothing.
#[derive(Default)]
struct Sample {
    text: Vec<u8>,
    whole_bytes: usize,
}

impl Sample {
    fn add(&mut self, mut text: &[u8]) {
        while !text.is_empty() {
            let offset = self.whole_bytes % SAMPLE_STRIDE;
            let end = if offset < SAMPLE_BYTES { SAMPLE_BYTES } else { SAMPLE_STRIDE };
            let (stretch, rest) = text.split_at(text.len().min(end - offset));
            if offset < SAMPLE_BYTES {
                self.text.extend_from_slice(stretch);
            }
            self.whole_bytes += stretch.len();
            text = rest;
        }
    }

    fn add_as_base64(&mut self, file: &[u8]) {
        self.add(base64::engine::general_purpose::STANDARD.encode(file).as_bytes());
    }

    fn add_value(&mut self, value: &Value) {
        match value {
            Value::String(text) => self.add(text.as_bytes()),
            Value::List(items) => {
                for item in items.iter() {
                    self.add_value(item);
                }
            }
            Value::Map(map) => {
                for (key, value) in map {
                    self.add(key.as_bytes());
                    self.add(b": ");
                    self.add_value(value);
                }
            }
            scalar => self.add(json::to_string(scalar, json::Format::COMPACT).as_bytes()),
        }
        self.add(b"\n");
    }

    /// What the whole would compress to, if it were all like the sample.
    fn compressed_whole(&self) -> Option<usize> {
        let compressed = compressed_bytes(&self.text, Compression::fast())?;
        Some(compressed * self.whole_bytes.div_ceil(self.text.len().max(1)))
    }
}
