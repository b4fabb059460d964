//! A request and its answer, as data.

use std::time::Duration;

use careen_files::Contents;
use careen_limits::Limit;
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use ureq::http::{HeaderMap, StatusCode};

use super::{Route, Url};
use crate::cache::Validators;
use crate::credentials::Login;
use crate::fault::{Fault, Result};

#[derive(Clone)]
pub(crate) struct Call {
    pub url: Url,
    pub route: Route,
    pub headers: Vec<(&'static str, String)>,
    /// Headers that follow a redirect only to where `url` shares its logins.
    pub credentials: Vec<(&'static str, String)>,
    /// Makes the call a POST. It counts as credentials.
    pub form: Option<String>,
    /// Asks for the headers alone.
    pub is_head: bool,
    /// On the bytes in the answer's body.
    pub limit: Limit,
}

impl Call {
    pub(crate) fn get(url: Url, route: Route) -> Self {
        Self {
            url,
            route,
            headers: Vec::new(),
            credentials: Vec::new(),
            form: None,
            is_head: false,
            limit: Limit::SourceBytes,
        }
    }

    pub(crate) fn with_header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.to_owned()));
        self
    }

    /// The answer is then inflated, also if the server would have compressed it unasked.
    pub(crate) fn accepting_gzip(self) -> Self {
        self.with_header("accept-encoding", "gzip")
    }

    pub(crate) fn with_authorization(mut self, value: Option<String>) -> Self {
        self.credentials.extend(value.map(|value| ("authorization", value)));
        self
    }

    pub(crate) fn with_login(self, login: Option<&Login>) -> Self {
        self.with_authorization(login.map(Login::basic))
    }

    pub(crate) fn with_limit(self, limit: Limit) -> Self {
        Self { limit, ..self }
    }

    pub(crate) fn unless_unchanged(self, validators: &Validators) -> Self {
        match validators {
            Validators { etag: Some(etag), .. } => self.with_header("if-none-match", etag),
            Validators { last_modified: Some(date), .. } => self.with_header("if-modified-since", date),
            _ => self,
        }
    }
}

pub(crate) struct Response {
    /// Where it came from, after any redirects.
    pub url: Url,
    pub status: StatusCode,
    pub(super) headers: HeaderMap,
    pub body: Contents,
}

impl Response {
    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The values of a header that may be repeated.
    pub(crate) fn headers(&self, name: &str) -> impl Iterator<Item = &str> {
        self.headers.get_all(name).into_iter().filter_map(|value| value.to_str().ok())
    }

    /// Whether a connection that was cut would have been noticed.
    pub(crate) fn states_its_length(&self) -> bool {
        self.header("content-length").is_some() || self.header("transfer-encoding").is_some()
    }

    /// Where a Link header says that a listing goes on.
    pub(crate) fn next_page(&self) -> Result<Option<Url>> {
        let mut links =
            self.headers("link").flat_map(|links| links.split('<')).filter_map(|link| link.split_once('>'));
        links
            .find(|(_, parameters)| parameters.contains("next"))
            .map(|(target, _)| self.url.join(target))
            .transpose()
    }

    pub(crate) fn success(self) -> Result<Self> {
        if self.status.is_success() { Ok(self) } else { Err(self.fault()) }
    }

    pub(crate) fn fault(&self) -> Fault {
        let code = self.error_code().map(|code| format!(" ({code})")).unwrap_or_default();
        let reason = format!("{} answered {}{code}", self.url, self.status);
        match self.status.as_u16() {
            401 | 403 | 407 => Fault::Unauthorized(reason),
            429 => Fault::Throttled { reason, wait: self.retry_after() },
            408 | 500 | 502..=504 | 520..=524 => Fault::Passing { reason, wait: self.retry_after() },
            404 | 410 => Fault::Broken(reason),
            _ => Fault::Lasting(reason),
        }
    }

    /// The one word for the error in an answer of S3 or of a registry. The rest could repeat a credential.
    pub(crate) fn error_code(&self) -> Option<&str> {
        let body = self.body.get(..1024).unwrap_or(&self.body).utf8_chunks().next()?.valid();
        let in_json = || body.split_once("\"code\":")?.1.trim_start().strip_prefix('"')?.split('"').next();
        let code = body.split_once("<Code>").and_then(|(_, rest)| rest.split('<').next()).or_else(in_json)?;
        let is_word = code.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
        (is_word && (1..40).contains(&code.len()) && !self.status.is_success()).then_some(code)
    }

    fn retry_after(&self) -> Option<Duration> {
        let until_date = || Timestamp::now().duration_until(self.date("retry-after")?).try_into().ok();
        self.header("retry-after")?.parse().ok().map(Duration::from_secs).or_else(until_date)
    }

    fn date(&self, name: &str) -> Option<Timestamp> {
        DateTimeParser::new().parse_timestamp(self.header(name)?).ok()
    }

    pub(crate) fn validators(&self) -> Validators {
        // A date has whole seconds, so it says nothing of a file that may change again within this one.
        let is_settled =
            self.date("last-modified").zip(self.date("date")).is_some_and(|(then, now)| then < now);
        Validators {
            etag: self.header("etag").map(str::to_owned),
            last_modified: self.header("last-modified").filter(|_| is_settled).map(str::to_owned),
        }
    }
}
