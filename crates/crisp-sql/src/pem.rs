//! Certificates and keys: from the system, from files, or from the DSN's Secret.

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio::sync::OnceCell;

use crate::{Dsn, DsnError};

#[allow(deprecated, reason = "aws-lc, which adds post-quantum key exchange, is slow to build")]
pub(crate) fn crypto_provider() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// The certificate authorities that the operating system trusts, read once.
pub(crate) async fn system_roots() -> &'static [CertificateDer<'static>] {
    static ROOTS: OnceCell<Vec<CertificateDer<'static>>> = OnceCell::const_new();
    let load = || {
        let mut roots = rustls_native_certs::load_native_certs().certs;
        roots.retain(|root| rustls::RootCertStore::empty().add(root.clone()).is_ok());
        roots
    };
    ROOTS
        .get_or_init(|| async { tokio::task::spawn_blocking(load).await.unwrap_or_default() })
        .await
}

/// At least one certificate.
pub(crate) fn certificates(pem: &[u8]) -> Option<Vec<CertificateDer<'static>>> {
    let certificates: Vec<_> =
        CertificateDer::pem_slice_iter(pem).collect::<Result<_, _>>().ok()?;
    (!certificates.is_empty()).then_some(certificates)
}

pub(crate) fn private_key(pem: &[u8]) -> Option<PrivateKeyDer<'static>> {
    PrivateKeyDer::from_pem_slice(pem).ok()
}

/// Refuses a Secret's TLS material now, rather than at each connection.
pub(crate) fn check_material(dsn: &Dsn) -> Result<(), DsnError> {
    if dsn.ca().is_some_and(|pem| certificates(pem).is_none()) {
        return Err(DsnError::invalid("ca.crt", "give one or more certificates as PEM"));
    }
    match (dsn.client_certificate().map(certificates), dsn.client_key().map(private_key)) {
        (None, None) | (Some(Some(_)), Some(Some(_))) => Ok(()),
        (None | Some(None), _) => {
            Err(DsnError::invalid("tls.crt", "give the certificate of tls.key as PEM"))
        }
        _ => Err(DsnError::invalid("tls.key", "give the key of tls.crt as unencrypted PEM")),
    }
}
