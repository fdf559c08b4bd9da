//! TLS as libpq's `sslmode` means it.

use std::path::PathBuf;
use std::sync::Arc;

use ring::digest;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{Resumption, verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;
use x509_parser::certificate::X509Certificate;

use crate::{Error, pem};

/// A file is read for each connection, so a rotated one needs no restart.
pub(super) enum Pem {
    File(PathBuf),
    Text(Vec<u8>),
}

impl Pem {
    async fn read<T>(&self, key: &str, parse: fn(&[u8]) -> Option<T>) -> Result<T, Error> {
        let parsed = match self {
            Self::Text(text) => parse(text),
            Self::File(path) => parse(&tokio::fs::read(path).await.map_err(|error| {
                Error::unavailable(format!("cannot read the file that {key} names: {error}"))
            })?),
        };
        parsed.ok_or_else(|| Error::unavailable(format!("{key} must be unencrypted PEM")))
    }
}

pub(super) enum Roots {
    System,
    Given(Pem),
}

pub(super) enum Verify {
    Nothing,
    Chain(Roots),
    ChainAndName(Roots),
}

pub(super) struct TlsOptions {
    pub(super) verify: Verify,
    /// A certificate chain and its key.
    pub(super) identity: Option<(Pem, Pem)>,
    pub(super) sni: bool,
    pub(super) only_tls13: bool,
}

impl TlsOptions {
    pub(super) async fn client_config(&self) -> Result<Arc<ClientConfig>, Error> {
        let failed = |error| Error::unavailable(format!("cannot set up TLS: {error}"));
        let provider = Arc::new(pem::crypto_provider());
        let verifier = Verifier {
            trust: self.trust().await?,
            algorithms: provider.signature_verification_algorithms,
        };
        let versions =
            if self.only_tls13 { &[&rustls::version::TLS13][..] } else { rustls::ALL_VERSIONS };
        let builder = ClientConfig::builder_with_provider(Arc::clone(&provider))
            .with_protocol_versions(versions)
            .map_err(failed)?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier));
        let mut config = match &self.identity {
            None => builder.with_no_client_auth(),
            // rustls's shorter way refuses the X.509 version 1 that `openssl x509 -req` has made.
            Some((chain, key)) => {
                let chain = chain.read("sslcert", pem::certificates).await?;
                let key = key.read("sslkey", pem::private_key).await?;
                let key = provider.key_provider.load_private_key(key).map_err(failed)?;
                let identity = SingleCertAndKey::from(CertifiedKey::new(chain, key));
                builder.with_client_cert_resolver(Arc::new(identity))
            }
        };
        config.enable_sni = self.sni;
        config.resumption = Resumption::disabled();
        Ok(Arc::new(config))
    }

    async fn trust(&self) -> Result<Option<Trust>, Error> {
        let (roots, check_name) = match &self.verify {
            Verify::Nothing => return Ok(None),
            Verify::Chain(roots) => (roots, false),
            Verify::ChainAndName(roots) => (roots, true),
        };
        let (mut store, mut given) = (RootCertStore::empty(), Vec::new());
        let certificates = match roots {
            Roots::System => pem::system_roots().await,
            Roots::Given(pem) => {
                given = pem.read("sslrootcert", pem::certificates).await?;
                &given
            }
        };
        store.add_parsable_certificates(certificates.iter().cloned());
        Ok(Some(Trust { store, given, check_name }))
    }
}

pub(super) async fn handshake(
    config: Arc<ClientConfig>,
    host: &str,
    stream: TcpStream,
) -> std::io::Result<TlsStream<TcpStream>> {
    let name = match ServerName::try_from(host.to_owned()) {
        Ok(name) => name,
        Err(_) => stream.peer_addr()?.ip().into(),
    };
    TlsConnector::from(config).connect(name, stream).await
}

/// The `tls-server-end-point` of RFC 5929: the certificate, under the hash that signed it.
pub(super) fn server_end_point(stream: &TlsStream<TcpStream>) -> Option<Vec<u8>> {
    let der = stream.get_ref().1.peer_certificates()?.first()?;
    let signature = parse(der).ok()?.signature_algorithm.algorithm.to_id_string();
    let rsa = signature.strip_prefix("1.2.840.113549.1.1.");
    let ecdsa = signature.strip_prefix("1.2.840.10045.4.");
    let hash = match (rsa, ecdsa) {
        // MD5 and SHA-1 give way to SHA-256.
        (Some("4" | "5" | "11"), _) | (_, Some("1" | "3.2")) => &digest::SHA256,
        (Some("12"), _) | (_, Some("3.3")) => &digest::SHA384,
        (Some("13"), _) | (_, Some("3.4")) => &digest::SHA512,
        _ => return None,
    };
    Some(digest::digest(hash, der).as_ref().to_vec())
}

fn parse<'a>(der: &'a CertificateDer<'_>) -> Result<X509Certificate<'a>, CertificateError> {
    let parsed = x509_parser::parse_x509_certificate(der);
    parsed.map(|(_, certificate)| certificate).map_err(|_| CertificateError::BadEncoding)
}

#[derive(Debug)]
struct Trust {
    store: RootCertStore,
    /// The certificates of `sslrootcert`.
    given: Vec<CertificateDer<'static>>,
    check_name: bool,
}

#[derive(Debug)]
struct Verifier {
    trust: Option<Trust>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        end_entity: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let Some(trust) = &self.trust else { return Ok(ServerCertVerified::assertion()) };
        let certificate = ParsedCertificate::try_from(end_entity)?;
        // A self-signed certificate is often marked as an authority, which no chain may end in.
        if trust.given.iter().any(|given| given == end_entity) {
            if !parse(end_entity)?.validity().is_valid() {
                return Err(CertificateError::Expired.into());
            }
        } else {
            let (roots, algorithms) = (&trust.store, self.algorithms.all);
            verify_server_cert_signed_by_trust_anchor(
                &certificate,
                roots,
                intermediates,
                now,
                algorithms,
            )?;
        }
        if trust.check_name {
            // The longer error would quote the DSN's host.
            verify_server_name(&certificate, name)
                .map_err(|_| CertificateError::NotValidForName)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    /// By the bare key, so that `require` works with a certificate of X.509 version 1.
    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        let key = parse(certificate)?.tbs_certificate.subject_pki.raw.into();
        crypto::verify_tls13_signature_with_raw_key(message, &key, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<rustls::SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

#[cfg(test)]
mod tests {
    use crisp_testbed::pki::Authority;

    use super::*;

    #[tokio::test]
    async fn a_self_signed_certificate_is_trusted_only_if_it_is_the_given_one() {
        let (given, other) = (Authority::new("given"), Authority::new("other"));
        let verify = Verify::Chain(Roots::Given(Pem::Text(given.pem().into())));
        let options = TlsOptions { verify, identity: None, sni: true, only_tls13: false };
        let algorithms = pem::crypto_provider().signature_verification_algorithms;
        let verifier = Verifier { trust: options.trust().await.unwrap(), algorithms };
        for (server, trusted) in [(given, true), (other, false)] {
            let chain = pem::certificates(server.pem().as_bytes()).unwrap();
            let name = "localhost".try_into().unwrap();
            let verdict = verifier.verify_server_cert(&chain[0], &[], &name, &[], UnixTime::now());
            assert_eq!(verdict.is_ok(), trusted);
        }
    }
}
