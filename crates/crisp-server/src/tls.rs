//! The server's side of TLS.
//!
//! The handshake asks for a client certificate and checks only that the client holds its key.
//! Whether the certificate is trusted is decided per request (`trust`), so that a change of CAs
//! also reaches connections that are already open.

use std::sync::Arc;

use arc_swap::ArcSwap;
use rustls::client::danger::HandshakeSignatureValid;
use rustls::crypto::{self, CryptoProvider, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, UnixTime};
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use rustls::{DigitallySignedStruct, DistinguishedName, SignatureScheme, version};
use tokio_rustls::TlsAcceptor;

/// The cryptography that the server uses, for a process to install as its default.
#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds far faster")]
pub fn crypto_provider() -> CryptoProvider {
    crypto::ring::default_provider()
}

/// Why certificates, keys or TLS settings cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TlsError {
    #[error("it holds no PEM certificate")]
    NoCertificate,
    #[error("a PEM certificate in it is damaged")]
    DamagedCertificate,
    #[error("the key is not an unencrypted PEM private key")]
    NoKey,
    #[error("the key is not the certificate's")]
    KeyMismatch,
    #[error("{0:?} is not an HTTP header name")]
    HeaderName(String),
    #[error(transparent)]
    Rustls(#[from] rustls::Error),
}

/// A version of TLS. Older ones are never spoken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TlsVersion {
    #[default]
    V1_2,
    V1_3,
}

/// What a handshake may agree on.
#[derive(Clone, Debug, Default)]
pub struct TlsOptions {
    pub min_version: TlsVersion,
    /// IANA names of the TLS 1.2 suites to allow; empty allows all. TLS 1.3 is not restricted.
    pub cipher_suites: Vec<String>,
}

/// The certificate that the server presents. It can be replaced while serving.
#[derive(Debug)]
pub struct ServingCertificate(ArcSwap<CertifiedKey>);

impl ServingCertificate {
    /// `chain` starts with the server's own certificate.
    pub fn from_pem(chain: &[u8], key: &[u8]) -> Result<Self, TlsError> {
        Ok(Self(ArcSwap::from_pointee(certified_key(chain, key)?)))
    }

    /// Presents this pair to new connections. On an error the old pair stays.
    pub fn replace(&self, chain: &[u8], key: &[u8]) -> Result<(), TlsError> {
        self.0.store(Arc::new(certified_key(chain, key)?));
        Ok(())
    }
}

impl ResolvesServerCert for ServingCertificate {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        Some(self.0.load_full())
    }
}

fn certified_key(chain: &[u8], key: &[u8]) -> Result<CertifiedKey, TlsError> {
    let chain = certificates(chain)?;
    let key = PrivateKeyDer::from_pem_slice(key).map_err(|_| TlsError::NoKey)?;
    CertifiedKey::from_der(chain, key, &crypto_provider()).map_err(|error| match error {
        rustls::Error::InconsistentKeys(_) => TlsError::KeyMismatch,
        other => other.into(),
    })
}

/// The certificates in `pem`: at least one.
pub(crate) fn certificates(pem: &[u8]) -> Result<Vec<CertificateDer<'static>>, TlsError> {
    let found: Vec<_> = CertificateDer::pem_slice_iter(pem)
        .collect::<Result<_, _>>()
        .map_err(|_| TlsError::DamagedCertificate)?;
    if found.is_empty() { Err(TlsError::NoCertificate) } else { Ok(found) }
}

pub(crate) fn acceptor(
    certificate: Arc<ServingCertificate>,
    options: &TlsOptions,
) -> Result<TlsAcceptor, TlsError> {
    let provider = provider(&options.cipher_suites);
    let versions: &[_] = match options.min_version {
        TlsVersion::V1_2 => &[&version::TLS13, &version::TLS12],
        TlsVersion::V1_3 => &[&version::TLS13],
    };
    let verifier = KeyHolder(provider.signature_verification_algorithms);
    let mut config = rustls::ServerConfig::builder_with_provider(Arc::new(provider))
        .with_protocol_versions(versions)?
        .with_client_cert_verifier(Arc::new(verifier))
        .with_cert_resolver(certificate);
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    Ok(TlsAcceptor::from(Arc::new(config)))
}

fn provider(allowed_suites: &[String]) -> CryptoProvider {
    let mut provider = crypto_provider();
    // Go also spells the ChaCha20 suites without their hash.
    let names = |allowed: &String, suite: &rustls::SupportedCipherSuite| {
        let name = suite.suite().as_str().unwrap_or_default().replace("TLS13_", "TLS_");
        *allowed == name || name.strip_suffix("_SHA256") == Some(allowed)
    };
    let suites = &mut provider.cipher_suites;
    // A list that is right for Go may hold CBC suites, so this is no error.
    for name in allowed_suites.iter().filter(|it| !suites.iter().any(|suite| names(it, suite))) {
        tracing::warn!("--tls-cipher-suites: {name} is not supported, and is passed over");
    }
    if !allowed_suites.is_empty() {
        suites
            .retain(|it| it.tls13().is_some() || allowed_suites.iter().any(|name| names(name, it)));
    }
    provider
}

/// Accepts any certificate, or none, from a client that proves it holds the key.
#[derive(Debug)]
struct KeyHolder(WebPkiSupportedAlgorithms);

impl ClientCertVerifier for KeyHolder {
    fn client_auth_mandatory(&self) -> bool {
        false
    }

    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &[]
    }

    fn verify_client_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: UnixTime,
    ) -> Result<ClientCertVerified, rustls::Error> {
        Ok(ClientCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.0)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.0)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_schemes()
    }
}
