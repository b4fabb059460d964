//! The steps of a render, in helm's order.
//!
//! A chart's templates share their values, so they run in turn on one thread. What comes before
//! and after can be shared with a second: reading and compiling, schemas, and checking the output.

use std::sync::{Mutex, PoisonError, mpsc};

use careen_yaml::{Map, Text};
use rayon::ThreadPool;

use crate::engine::{Plan, Usage};
use crate::output::Documents;
use crate::{Cache, Chart, Error, Options, Rendered, Resolved};

/// Output is handed over in batches of this many bytes, since each one may have to wake the thread.
const BATCH_BYTES: usize = 8 << 10;

/// Renders `chart` with the user's `values`.
pub fn render(chart: &Chart, values: &Map, options: &Options, cache: &Cache) -> Result<Rendered, Error> {
    Resolved::new(chart, values)?.render(options, cache)
}

impl Resolved {
    pub fn render(&self, options: &Options, cache: &Cache) -> Result<Rendered, Error> {
        options.release.check_name()?;
        let job = Job { resolved: self, plan: Plan::new(self)?, options, cache };
        let ran = match options.helper.as_ref().and_then(|helper| helper.thread_for(job.plan.len())) {
            Some(helper) => job.with_helper(helper),
            None => job.alone(),
        };
        ran.and_then(|(printed, usage)| Rendered::assemble(self, printed, usage))
            .map_err(|error| job.plan.with_root_cause(error))
    }
}

struct Job<'a> {
    resolved: &'a Resolved,
    plan: Plan<'a>,
    options: &'a Options,
    cache: &'a Cache,
}

impl Job<'_> {
    /// What must hold before any template's error counts.
    fn check(&self) -> Result<(), Error> {
        if !self.options.skip_schema {
            self.resolved.validate(self.cache)?;
        }
        let (metadata, kube_version) =
            (self.resolved.root.chart.metadata(), &self.options.capabilities.kube_version);
        if !metadata.runs_on(&kube_version.printed(self.resolved.rules())) {
            return Err(Error::KubeVersion {
                wanted: metadata.kube_version.clone(),
                given: kube_version.full.clone(),
            });
        }
        Ok(())
    }

    fn documents_of(&self, source: Text, printed: Vec<u8>) -> Documents {
        Documents::of(source, printed, self.resolved.rules(), self.options.keeps_objects)
    }

    fn alone(&self) -> Result<(Vec<Documents>, Usage), Error> {
        self.check()?;
        let mut printed = Vec::new();
        let usage = self
            .plan
            .run(self.options, self.cache, |source, text| printed.push(self.documents_of(source, text)))?;
        Ok((printed, usage))
    }

    fn with_helper(&self, helper: &ThreadPool) -> Result<(Vec<Documents>, Usage), Error> {
        let (sender, batches) = mpsc::channel::<Vec<(Text, Vec<u8>)>>();
        let batches = Mutex::new(batches);
        let next_batch = || batches.lock().unwrap_or_else(PoisonError::into_inner).recv().ok();
        let check_output = || -> Vec<_> {
            std::iter::from_fn(next_batch)
                .flatten()
                .map(|(source, text)| self.documents_of(source, text))
                .collect()
        };
        let mut helped = Ok(Vec::new());
        let (usage, mut printed) = helper.in_place_scope(|scope| {
            scope.spawn(|_| {
                self.plan.compile_from_the_end(self.cache);
                helped = self.check().map(|()| check_output());
            });
            (self.run_in_batches(sender), check_output())
        });
        printed.extend(helped?);
        Ok((printed, usage?))
    }

    fn run_in_batches(&self, sender: mpsc::Sender<Vec<(Text, Vec<u8>)>>) -> Result<Usage, Error> {
        // Sending cannot fail: the receiver outlives both threads.
        let (mut batch, mut bytes) = (Vec::new(), 0);
        let usage = self.plan.run(self.options, self.cache, |source, text| {
            bytes += text.len();
            batch.push((source, text));
            if bytes >= BATCH_BYTES {
                let _ = sender.send(std::mem::take(&mut batch));
                bytes = 0;
            }
        });
        let _ = sender.send(batch);
        usage
    }
}
