//! When an earlier answer may stand.
//!
//! What is pinned is never fetched again. What can move is asked about in every run, and if the
//! server cannot be reached the fetch fails: only `offline` accepts an answer that may be stale.

use std::hash::Hash;

use careen_files::{Contents, Memo};

use crate::Fetcher;
use crate::cache::{Entry, Validators};
use crate::document::{Document, is_web_page};
use crate::fault::{Fault, Result};
use crate::http::{Call, Response};

impl Fetcher {
    /// Content that `key` fixes for all time.
    pub(crate) fn pinned(&self, key: &[&str], fetch: impl FnOnce() -> Result<Vec<u8>>) -> Result<Contents> {
        match self.cache.recall(key) {
            Some(entry) => Ok(entry.contents),
            None if self.settings.offline => Err(Fault::NotCached),
            None => Ok(self.cache.remember(key, fetch()?.into(), Validators::default()).contents),
        }
    }

    /// A listing that can change, and for which the protocol has no conditional request.
    pub(crate) fn current(&self, key: &[&str], fetch: impl FnOnce() -> Result<Vec<u8>>) -> Result<Contents> {
        if self.settings.offline {
            return self.cache.recall(key).map(|entry| entry.contents).ok_or(Fault::NotCached);
        }
        Ok(self.cache.remember(key, fetch()?.into(), Validators::default()).contents)
    }

    /// A document that can change. `send` makes its request on the conditions that it is given.
    pub(crate) fn revalidated<D: Document>(
        &self,
        key: &[&str],
        send: impl Fn(&Validators) -> Result<Response>,
    ) -> Result<(Entry, D)> {
        let mut earlier = self.cache.recall(key);
        if self.settings.offline {
            let entry = earlier.ok_or(Fault::NotCached)?;
            return D::read(&entry.contents).map(|document| (entry, document));
        }
        let mut response = send(&earlier.as_ref().map(|entry| entry.validators.clone()).unwrap_or_default())?;
        if let Some(entry) = earlier.take_if(|_| response.status == 304) {
            match D::read(&entry.contents) {
                Ok(document) => return Ok((entry, document)),
                // The server vouches for what it sent, and that is not what arrived.
                Err(_) => response = send(&Validators::default())?,
            }
        }
        let response = response.success()?;
        let document = D::read(&response.body)?;
        if let Some(earlier) = earlier.filter(|earlier| earlier.contents != response.body) {
            D::check_after(&response, &earlier.contents)?;
        }
        // What may be cut short, or a portal's, must not be confirmed by the next 304.
        let is_sure = response.states_its_length() && !is_web_page(&response.body);
        let validators = if is_sure { response.validators() } else { Validators::default() };
        Ok((self.cache.remember(key, response.body, validators), document))
    }

    pub(crate) fn download<D: Document>(&self, call: Call) -> Result<(Entry, D)> {
        let key = ["file", &call.route.cache_name(call.url.with_query())];
        self.revalidated(&key, |validators| self.http.send(&call.clone().unless_unchanged(validators)))
    }
}

/// Results that stand for the rest of the run, refusals too. A passing fault is shared only by
/// those who were already waiting.
pub(crate) struct OncePerRun<K, V>(Memo<K, Result<V>>);

impl<K, V> Default for OncePerRun<K, V> {
    fn default() -> Self {
        Self(Memo::default())
    }
}

impl<K: Hash + Eq + Clone, V: Clone> OncePerRun<K, V> {
    pub(crate) fn has(&self, key: &K) -> bool {
        self.0.get(key).is_some()
    }

    pub(crate) fn get(&self, key: &K, fetch: impl FnOnce() -> Result<V>) -> Result<V> {
        let is_passing = |result: &Result<V>| result.as_ref().is_err_and(Fault::is_passing);
        let result = self.0.get_or_make(key, fetch);
        if is_passing(&result) {
            self.0.forget(is_passing);
        }
        result
    }
}
