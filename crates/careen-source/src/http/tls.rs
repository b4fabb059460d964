//! TLS on a connection that ureq has opened. ureq's own layer cannot be given the rules of `trust`.

use std::fmt;
use std::io::{Read, Write};
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use rustls::{ClientConfig, ClientConnection, StreamOwned};
use ureq::unversioned::transport::{
    Buffers, ConnectionDetails, Connector, Either, LazyBuffers, NextTimeout, Transport, TransportAdapter,
};

use super::Route;
use super::trust::{CRYPTO, Roots, Trust};
use crate::fault::{Fault, Result};

#[derive(Debug)]
pub(super) struct Tls(Arc<ClientConfig>);

impl Tls {
    pub(super) fn new(route: &Route, skip_verification: bool) -> Result<Self> {
        let authorities = route.authorities.as_deref().map(certificates).transpose()?;
        let trust = if skip_verification || route.skip_verification {
            Trust::Anyone
        } else {
            Trust::Authorities(Roots::new(authorities.unwrap_or_default()))
        };
        let builder = ClientConfig::builder_with_provider(Arc::clone(&CRYPTO))
            .with_safe_default_protocol_versions()
            .map_err(Fault::lasting)?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(trust));
        let Some((chain, key)) = &route.identity else {
            return Ok(Self(Arc::new(builder.with_no_client_auth())));
        };
        let unusable = || Fault::lasting("its client key is not valid PEM, or is not its certificate's");
        let key = PrivateKeyDer::from_pem_slice(key.as_bytes()).map_err(|_| unusable())?;
        let mut config = builder.with_client_auth_cert(certificates(chain)?, key).map_err(|_| unusable())?;
        // Flux never resumes a session, and some OpenSSL servers refuse to once they have checked a client.
        config.resumption = rustls::client::Resumption::disabled();
        Ok(Self(Arc::new(config)))
    }
}

fn certificates(pem: &str) -> Result<Vec<CertificateDer<'static>>> {
    let all: Option<Vec<_>> = CertificateDer::pem_slice_iter(pem.as_bytes()).map(|item| item.ok()).collect();
    all.filter(|all| !all.is_empty()).ok_or_else(|| Fault::lasting("its certificate is not valid PEM"))
}

impl<Plain: Transport> Connector<Plain> for Tls {
    type Out = Either<Plain, Encrypted>;

    fn connect(
        &self,
        details: &ConnectionDetails,
        opened: Option<Plain>,
    ) -> std::result::Result<Option<Self::Out>, ureq::Error> {
        let plain = match opened {
            Some(plain) if details.needs_tls() && !plain.is_tls() => plain,
            other => return Ok(other.map(Either::A)),
        };
        let host = details.uri.host().unwrap_or_default().trim_matches(['[', ']']).to_owned();
        let name =
            ServerName::try_from(host).map_err(|_| ureq::Error::Tls("the host's name is not valid"))?;
        let mut socket = TransportAdapter::new(plain.boxed(), Arc::clone(&details.current_time));
        socket.set_timeout(details.timeout);
        let mut connection = ClientConnection::new(Arc::clone(&self.0), name)?;
        connection.complete_io(&mut socket)?;
        Ok(Some(Either::B(Encrypted {
            stream: StreamOwned::new(connection, socket),
            buffers: LazyBuffers::new(
                details.config.input_buffer_size(),
                details.config.output_buffer_size(),
            ),
        })))
    }
}

pub(super) struct Encrypted {
    stream: StreamOwned<ClientConnection, TransportAdapter>,
    buffers: LazyBuffers,
}

impl Transport for Encrypted {
    fn buffers(&mut self) -> &mut dyn Buffers {
        &mut self.buffers
    }

    fn transmit_output(
        &mut self,
        length: usize,
        timeout: NextTimeout,
    ) -> std::result::Result<(), ureq::Error> {
        self.stream.sock.set_timeout(timeout);
        self.stream.write_all(&self.buffers.output()[..length])?;
        Ok(self.stream.flush()?)
    }

    fn await_input(&mut self, timeout: NextTimeout) -> std::result::Result<bool, ureq::Error> {
        self.stream.sock.set_timeout(timeout);
        let length = self.stream.read(self.buffers.input_append_buf())?;
        self.buffers.input_appended(length);
        Ok(length > 0)
    }

    fn is_open(&mut self) -> bool {
        self.stream.sock.get_mut().is_open()
    }

    fn is_tls(&self) -> bool {
        true
    }
}

impl fmt::Debug for Encrypted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Encrypted")
    }
}
