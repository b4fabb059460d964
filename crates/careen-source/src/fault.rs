//! Why a fetch failed, sorted by what can be done about it. No reason holds credentials.

use std::fmt::Display;
use std::time::Duration;

use careen_files::source::{ResolveError, Source};

pub(crate) type Result<T> = std::result::Result<T, Fault>;

#[derive(Debug, Clone)]
pub(crate) enum Fault {
    /// Another try may succeed, perhaps after the wait that the server asked for.
    Passing {
        reason: String,
        wait: Option<Duration>,
    },
    /// As passing, because the server has had too many requests.
    Throttled {
        reason: String,
        wait: Option<Duration>,
    },
    Unauthorized(String),
    /// As lasting, because the server's certificate was refused.
    Untrusted(String),
    Lasting(String),
    /// As lasting, and it is the source's own fault, which any client would meet.
    Broken(String),
    /// As lasting, and no other way of asking is worth a try.
    Limit(String),
    /// The run is offline.
    NotCached,
}

impl Fault {
    pub(crate) fn passing(reason: impl Display) -> Self {
        Self::Passing { reason: reason.to_string(), wait: None }
    }

    pub(crate) fn lasting(reason: impl Display) -> Self {
        Self::Lasting(reason.to_string())
    }

    pub(crate) fn broken(reason: impl Display) -> Self {
        Self::Broken(reason.to_string())
    }

    /// The same fault from a copy of the source, which may lack what the source has.
    pub(crate) fn in_a_copy(self) -> Self {
        match self {
            Self::Broken(reason) => Self::Lasting(reason),
            other => other,
        }
    }

    pub(crate) fn is_passing(&self) -> bool {
        matches!(self, Self::Passing { .. } | Self::Throttled { .. })
    }

    /// Says which part of a source the fault is in.
    pub(crate) fn within(self, part: impl Display) -> Self {
        self.reworded(|reason| format!("{part}: {reason}"))
    }

    pub(crate) fn and(self, circumstance: impl Display) -> Self {
        self.reworded(|reason| format!("{reason}; {circumstance}"))
    }

    fn reworded(mut self, reword: impl FnOnce(&str) -> String) -> Self {
        if let Some(reason) = self.words() {
            *reason = reword(reason);
        }
        self
    }

    fn words(&mut self) -> Option<&mut String> {
        match self {
            Self::Passing { reason, .. }
            | Self::Throttled { reason, .. }
            | Self::Unauthorized(reason)
            | Self::Untrusted(reason)
            | Self::Lasting(reason)
            | Self::Broken(reason)
            | Self::Limit(reason) => Some(reason),
            Self::NotCached => None,
        }
    }

    pub(crate) fn reason(&self) -> String {
        match self.clone().words() {
            // Part of it may be a server's words, which must not steer a terminal.
            Some(reason) => reason.replace(char::is_control, " "),
            None => "is not in the cache; `careen fetch`, or one run without `--offline`, puts it there"
                .to_owned(),
        }
    }

    pub(crate) fn of(&self, source: &Source) -> ResolveError {
        let (source, reason) = (source.to_string(), self.reason());
        let message = if reason.starts_with(&source) { reason } else { format!("{source}: {reason}") };
        match self {
            Self::Unauthorized(_) => ResolveError::Unauthorized(message),
            Self::Broken(_) => ResolveError::Broken(message),
            _ => ResolveError::Failed(message),
        }
    }
}

impl From<careen_files::Error> for Fault {
    fn from(error: careen_files::Error) -> Self {
        Self::lasting(error)
    }
}

impl From<careen_limits::Exceeded> for Fault {
    fn from(why: careen_limits::Exceeded) -> Self {
        Self::Limit(why.to_string())
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        Self::lasting(error)
    }
}
