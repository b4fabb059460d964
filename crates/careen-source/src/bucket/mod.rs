//! Buckets that speak S3. They are listed in every run, and an object is fetched once for each ETag.

mod listing;
mod signature;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use careen_files::source::{Access, Artifact, Content, Revision};
use careen_files::{Contents, Memory};
use careen_limits::Limit;

use self::listing::{Object, Page};
use crate::Fetcher;
use crate::cache::Validators;
use crate::credentials::AwsKeys;
use crate::digest::Digest;
use crate::fault::{Fault, Result};
use crate::http::{Call, Response, Route, Url, escape, query_of};

const DOWNLOADS_AT_ONCE: usize = 16;
/// Flux reads it at the bucket's root, whatever the prefix, and leaves it out of the revision.
const IGNORE_FILE: &str = ".sourceignore";
/// How the stores of Alibaba, Tencent, Huawei and Volcengine ask for the bucket's name in the host's.
const PATH_STYLE_REFUSALS: [&str; 4] = [
    "SecondLevelDomainForbidden",
    "PathStyleDomainForbidden",
    "VirtualHostDomainRequired",
    "InvalidPathAccess",
];

pub(crate) struct Bucket<'a> {
    fetcher: &'a Fetcher,
    name: String,
    /// In path style, unless the server has refused that.
    url: Url,
    route: Route,
    region: String,
    keys: Option<AwsKeys>,
}

impl<'a> Bucket<'a> {
    pub(crate) fn new(
        fetcher: &'a Fetcher,
        endpoint: &str,
        name: &str,
        region: &str,
        insecure: bool,
        access: &Access,
    ) -> Result<Self> {
        let scheme = if insecure { "http" } else { "https" };
        let url = Url::parse(&format!("{scheme}://{}/{}/", endpoint.trim_end_matches('/'), escape(name)))?;
        let route = Route::of(access)?;
        let users = || AwsKeys::of_user(&url).filter(|_| route.is_users_own());
        let keys = AwsKeys::in_secret(&access.credentials).or_else(users);
        let region = if region.is_empty() { "us-east-1" } else { region }.to_owned();
        Ok(Self { fetcher, name: name.to_owned(), url, route, region, keys })
    }

    pub(crate) fn artifact(mut self, prefix: &str) -> Result<Artifact> {
        let (fetcher, name) = (self.fetcher, self.route.cache_name(&self.url));
        let listing = fetcher.current(&["bucket", &name, prefix], || {
            let mut objects = self.list(prefix)?;
            if !IGNORE_FILE.starts_with(prefix) {
                objects.extend(self.unlisted(IGNORE_FILE)?);
            }
            serde_json::to_vec(&objects).map_err(Fault::lasting)
        })?;
        let objects: Vec<Object> = serde_json::from_slice(&listing).map_err(Fault::lasting)?;
        Limit::SourceBytes.admit(objects.iter().map(|object| object.size).fold(0, usize::saturating_add))?;

        let received = AtomicUsize::new(0);
        let contents = |object: &Object| {
            let contents = self.contents(&name, object)?;
            // The listing's sizes are only the server's word.
            let size = contents.as_ref().map_or(0, |contents| contents.len());
            Limit::SourceBytes.admit(received.fetch_add(size, Ordering::Relaxed) + size)?;
            Ok(contents)
        };
        let (mut files, mut lines) = (Memory::default(), String::new());
        for (object, contents) in objects.iter().zip(side_by_side(&objects, contents)?) {
            let Some(contents) = contents else { continue };
            files.insert(&object.key, Arc::unwrap_or_clone(contents));
            files.admit()?;
            if object.key != IGNORE_FILE {
                lines.extend([&object.key, " ", &object.etag, "\n"]);
            }
        }
        let revision = Revision { name: None, digest: Some(Digest::of(lines.as_bytes()).hex().to_owned()) };
        Ok(Artifact::new(Content::Tree(Arc::new(files)), revision))
    }

    fn list(&mut self, prefix: &str) -> Result<Vec<Object>> {
        let (mut objects, mut token) = (Vec::new(), String::new());
        for _ in 0..Limit::Pages.get() {
            // In the order that the signature needs.
            let query = query_of(&[("continuation-token", &token), ("list-type", "2"), ("prefix", prefix)]);
            let mut response = self.get(&format!("?{query}"))?;
            if response.error_code().is_some_and(|code| PATH_STYLE_REFUSALS.contains(&code))
                && self.url.path != "/"
            {
                self.url = self.url.join(&format!("//{}.{}/", escape(&self.name), self.url.authority()))?;
                response = self.get(&format!("?{query}"))?;
            }
            if let Some(region) = region_in_refusal(&response) {
                self.move_to(&region)?;
                response = self.get(&format!("?{query}"))?;
            }
            let page = Page::read(&String::from_utf8_lossy(&response.success()?.body))?;
            objects.extend(page.objects.into_iter().filter(|object| !object.key.ends_with('/')));
            Limit::Files.admit(objects.len())?;
            let Some(next) = page.next else { return Ok(objects) };
            token = next;
        }
        Err(Limit::Pages.exceeded().into())
    }

    /// A Bucket need not state its region: the server names it when it refuses another.
    fn move_to(&mut self, region: &str) -> Result<()> {
        self.region = escape(region);
        if self.url.host.starts_with("s3.") && self.url.host.ends_with(".amazonaws.com") {
            self.url = self.url.join(&format!("//s3.{}.amazonaws.com{}", self.region, self.url.path))?;
        }
        Ok(())
    }

    /// As in Flux, an object that changed after it was listed is taken as it is now, or left out if it is gone.
    fn contents(&self, bucket: &str, object: &Object) -> Result<Option<Contents>> {
        let (cache, key) = (&self.fetcher.cache, |etag| ["object", bucket, &object.key, etag]);
        if !object.etag.is_empty()
            && let Some(entry) = cache.recall(&key(&object.etag))
        {
            return Ok(Some(entry.contents));
        }
        if self.fetcher.settings.offline {
            return cache.recall(&key("")).map(|entry| Some(entry.contents)).ok_or(Fault::NotCached);
        }
        let Some(response) = self.download(&object.key)? else { return Ok(None) };
        let etag = etag_of(&response);
        let is_vouched_for = etag.is_some() && response.states_its_length();
        if !is_vouched_for && response.body.len() != object.size {
            return Err(Fault::lasting(format_args!(
                "{}: the answer is not of the listed size",
                response.url
            )));
        }
        // New content must not be cached under the old ETag.
        let etag = if etag.is_none_or(|etag| etag == object.etag) { &object.etag } else { "" };
        Ok(Some(cache.remember(&key(etag), response.body, Validators::default()).contents))
    }

    /// A login may be allowed to list nothing but the prefix.
    fn unlisted(&self, key: &str) -> Result<Option<Object>> {
        Ok(self.download(key)?.map(|response| Object {
            key: key.to_owned(),
            etag: etag_of(&response).unwrap_or_default().to_owned(),
            size: response.body.len(),
        }))
    }

    fn download(&self, key: &str) -> Result<Option<Response>> {
        let response = self.get(&key.split('/').map(escape).collect::<Vec<_>>().join("/"))?;
        // Any other 404 could be the bucket's or a proxy's, and would pass for a deletion.
        let is_gone = response.status == 404 && response.error_code() == Some("NoSuchKey");
        (!is_gone).then(|| response.success()).transpose()
    }

    fn get(&self, suffix: &str) -> Result<Response> {
        let mut call = Call::get(Url::parse(&format!("{}{suffix}", self.url))?, self.route.clone())
            .with_limit(Limit::FileBytes);
        if let Some(keys) = &self.keys {
            call.credentials = signature::headers(keys, &self.region, &call.url, jiff::Timestamp::now());
        }
        self.fetcher.http.send(&call)
    }
}

fn etag_of(response: &Response) -> Option<&str> {
    Some(response.header("etag")?.trim_start_matches("W/").trim_matches('"'))
}

fn region_in_refusal(response: &Response) -> Option<String> {
    if response.status.is_success() {
        return None;
    }
    let in_header = response.header("x-amz-bucket-region").map(str::to_owned);
    in_header
        .or_else(|| listing::text(&String::from_utf8_lossy(&response.body), "Region"))
        .filter(|region| !region.is_empty())
}

/// `fetch` for each of `objects`, in their order.
fn side_by_side<T: Send>(objects: &[Object], fetch: impl Fn(&Object) -> Result<T> + Sync) -> Result<Vec<T>> {
    std::thread::scope(|scope| {
        let shares = objects.chunks(objects.len().div_ceil(DOWNLOADS_AT_ONCE).max(1));
        let threads = shares.map(|share| {
            std::thread::Builder::new()
                .spawn_scoped(scope, || share.iter().map(&fetch).collect::<Result<Vec<_>>>())
        });
        let mut fetched = Vec::new();
        for thread in threads.collect::<Vec<_>>() {
            fetched.extend(thread?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        }
        Ok(fetched)
    })
}
