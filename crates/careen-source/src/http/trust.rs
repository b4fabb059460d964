//! Which servers' certificates are accepted.
//!
//! The rules are Go's. A source's own authorities are trusted as well as the system's,
//! `SSL_CERT_FILE` stands in for the system's bundle but not for its folder, and a certificate that
//! is itself among the roots needs no issuer.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{CryptoProvider, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use rustls_native_certs::load_certs_from_paths;
use x509_cert::der::Decode;

use crate::credentials::variable;

/// macOS and Windows keep their roots in a store that only they can judge by.
const HAS_OWN_VERIFIER: bool = cfg!(any(target_os = "macos", windows));

pub(super) static CRYPTO: LazyLock<Arc<CryptoProvider>> =
    LazyLock::new(|| Arc::new(rustls::crypto::aws_lc_rs::default_provider()));

/// The machine's bundle, and then its folders. Each is read when the first certificate needs it, and the folders
/// seldom are: they usually hold the bundle again, as hundreds of files.
static MACHINES_ROOTS: [LazyLock<Roots>; 2] = [
    LazyLock::new(|| {
        Roots::new(load_certs_from_paths(openssl_probe::probe().cert_file.as_deref(), None).certs)
    }),
    LazyLock::new(|| Roots::new(certificates_in_folders())),
];

#[derive(Debug)]
pub(super) enum Trust {
    Anyone,
    /// These, and the machine's.
    Authorities(Roots),
}

#[derive(Debug)]
pub(super) struct Roots {
    certificates: Vec<CertificateDer<'static>>,
    store: RootCertStore,
}

impl Roots {
    pub(super) fn new(certificates: Vec<CertificateDer<'static>>) -> Self {
        let mut store = RootCertStore::empty();
        store.add_parsable_certificates(certificates.iter().cloned());
        Self { certificates, store }
    }

    fn verify(&self, leaf: &CertificateDer, chain: &[CertificateDer], now: UnixTime) -> Result<(), Error> {
        if self.certificates.iter().any(|root| root == leaf) {
            return verify_dates(leaf, now);
        }
        let algorithms = CRYPTO.signature_verification_algorithms.all;
        verify_server_cert_signed_by_trust_anchor(&leaf.try_into()?, &self.store, chain, now, algorithms)
    }
}

fn verify_dates(leaf: &CertificateDer, now: UnixTime) -> Result<(), Error> {
    let certificate = x509_cert::Certificate::from_der(leaf).map_err(|_| CertificateError::BadEncoding)?;
    let validity = certificate.tbs_certificate().validity();
    if now.as_secs() < validity.not_before.to_unix_duration().as_secs() {
        Err(CertificateError::NotValidYet.into())
    } else if now.as_secs() > validity.not_after.to_unix_duration().as_secs() {
        Err(CertificateError::Expired.into())
    } else {
        Ok(())
    }
}

fn certificates_in_folders() -> Vec<CertificateDer<'static>> {
    let folders: Vec<PathBuf> = match variable("SSL_CERT_DIR") {
        Some(named) => std::env::split_paths(&named).collect(),
        None => openssl_probe::candidate_cert_dirs().map(PathBuf::from).collect(),
    };
    folders.iter().flat_map(|folder| load_certs_from_paths(None, Some(folder)).certs).collect()
}

/// What the user can do about a certificate that was refused for want of a trusted issuer.
pub(super) fn remedy(error: &CertificateError) -> &'static str {
    match error {
        CertificateError::UnknownIssuer
            if !HAS_OWN_VERIFIER && MACHINES_ROOTS.iter().all(|roots| roots.store.is_empty()) =>
        {
            "; this machine has no root certificates, so install its package ca-certificates or set SSL_CERT_FILE"
        }
        CertificateError::UnknownIssuer | CertificateError::Other(_) => {
            "; to trust its authority, name that in SSL_CERT_FILE, `certSecretRef` or `--ca-file`"
        }
        _ => "",
    }
}

impl ServerCertVerifier for Trust {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Self::Authorities(own) = self else { return Ok(ServerCertVerified::assertion()) };
        let mut verdict = own.verify(leaf, chain, now);
        for roots in &MACHINES_ROOTS {
            if let Err(Error::InvalidCertificate(
                CertificateError::UnknownIssuer | CertificateError::BadSignature | CertificateError::Other(_),
            )) = verdict
            {
                verdict = roots.verify(leaf, chain, now);
            }
        }
        if verdict.is_err() && HAS_OWN_VERIFIER {
            let system = rustls_platform_verifier::Verifier::new(Arc::clone(&CRYPTO))?;
            return system.verify_server_cert(leaf, chain, name, ocsp, now);
        }
        verdict?;
        verify_server_name(&ParsedCertificate::try_from(leaf)?, name)?;
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        match self {
            Self::Anyone => Ok(HandshakeSignatureValid::assertion()),
            _ => verify_tls12_signature(message, leaf, signed, &CRYPTO.signature_verification_algorithms),
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        match self {
            Self::Anyone => Ok(HandshakeSignatureValid::assertion()),
            _ => verify_tls13_signature(message, leaf, signed, &CRYPTO.signature_verification_algorithms),
        }
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        CRYPTO.signature_verification_algorithms.supported_schemes()
    }
}
