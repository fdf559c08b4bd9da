//! Certificate authorities and the certificates they sign. All keys are P-256, in PKCS #8.

use std::path::{Path, PathBuf};

use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DistinguishedName, DnType,
    ExtendedKeyUsagePurpose, IsCa, KeyPair, KeyUsagePurpose,
};

use crate::janitor;

/// A self-signed certificate authority.
#[derive(Debug)]
pub struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
    pem: String,
    file: PathBuf,
}

/// A certificate and its key, as PEM text and as files that last until the test process ends.
#[derive(Debug, Clone)]
pub struct Identity {
    pub certificate_pem: String,
    pub key_pem: String,
    pub certificate_file: PathBuf,
    pub key_file: PathBuf,
}

impl Authority {
    pub fn new(common_name: &str) -> Self {
        let mut params = params(common_name, &[]);
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::DigitalSignature];
        let issuer = CertifiedIssuer::self_signed(params, new_key()).expect("sign a CA");
        let pem = issuer.pem();
        let file = janitor::write(&janitor::folder("ca"), "ca.crt", &pem);
        Self { issuer, pem, file }
    }

    /// The authority's certificate.
    pub fn pem(&self) -> &str {
        &self.pem
    }

    /// A file that holds [`Authority::pem`].
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// A server's certificate for these DNS names and IP addresses.
    pub fn serving_certificate(&self, names: &[&str]) -> Identity {
        let common_name = names.first().expect("a serving certificate needs a name");
        self.sign(params(common_name, names), ExtendedKeyUsagePurpose::ServerAuth)
    }

    /// A client's certificate. Kubernetes reads the organization as the user's group.
    pub fn client_certificate(&self, common_name: &str, organization: Option<&str>) -> Identity {
        let mut params = params(common_name, &[]);
        if let Some(organization) = organization {
            params.distinguished_name.push(DnType::OrganizationName, organization);
        }
        self.sign(params, ExtendedKeyUsagePurpose::ClientAuth)
    }

    fn sign(&self, mut params: CertificateParams, usage: ExtendedKeyUsagePurpose) -> Identity {
        params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        params.extended_key_usages = vec![usage];
        params.use_authority_key_identifier_extension = true;
        let key = new_key();
        let certificate_pem = params.signed_by(&key, &self.issuer).expect("sign").pem();
        let key_pem = key.serialize_pem();
        let folder = janitor::folder("identity");
        Identity {
            certificate_file: janitor::write(&folder, "tls.crt", &certificate_pem),
            key_file: janitor::write(&folder, "tls.key", &key_pem),
            certificate_pem,
            key_pem,
        }
    }
}

pub(crate) fn new_key() -> KeyPair {
    KeyPair::generate().expect("generate a key")
}

fn params(common_name: &str, names: &[&str]) -> CertificateParams {
    let names: Vec<String> = names.iter().map(|&name| name.to_owned()).collect();
    let mut params = CertificateParams::new(names).expect("DNS names or IP addresses");
    params.distinguished_name = DistinguishedName::new();
    params.distinguished_name.push(DnType::CommonName, common_name);
    params
}
