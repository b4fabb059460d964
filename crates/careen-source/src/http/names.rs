//! Turns a host's name into the addresses that may be connected to.

use ureq::config::Config;
use ureq::http::Uri;
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::NextTimeout;

use super::EgressGuard;

#[derive(Debug)]
pub(super) struct Names(pub Option<EgressGuard>);

impl Resolver for Names {
    fn resolve(
        &self,
        uri: &Uri,
        config: &Config,
        timeout: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, ureq::Error> {
        let host = uri.host().unwrap_or_default();
        let look_up = |uri: &Uri| DefaultResolver::default().resolve(uri, config, timeout);
        let addresses = match look_up(uri) {
            // By RFC 6761 these are this machine, which git knows and some C libraries do not.
            Err(error) if host.ends_with(".localhost") => {
                look_up(&uri.to_string().replacen(host, "localhost", 1).parse().map_err(|_| error)?)?
            }
            found => found?,
        };
        if let Some(guard) = &self.0 {
            guard.check(host, &addresses).map_err(|refusal| ureq::Error::Other(refusal.into()))?;
        }
        Ok(addresses)
    }
}
