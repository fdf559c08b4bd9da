//! The certificate of a server that was given none.

use std::net::IpAddr;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DistinguishedName, DnType,
    ExtendedKeyUsagePurpose, IsCa, KeyPair, KeyUsagePurpose, date_time_ymd,
};
use x509_parser::prelude::{GeneralName, X509Certificate, parse_x509_pem};

use super::certificate::PemPair;

const AUTHORITY_NAME: &str = "crisp self-signed CA";
/// Nothing renews the certificate of a running server.
const VALID_YEARS: i16 = 10;
const RENEW_WITHIN_DAYS: i64 = 365;

/// A certificate for `names`, followed by the CA that signed it, whose key is then forgotten.
/// Some clients accept no certificate that is its own CA.
pub(super) fn generate(names: &[String]) -> Result<PemPair, rcgen::Error> {
    let mut authority = parameters(AUTHORITY_NAME, &[])?;
    authority.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    authority.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::DigitalSignature];
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate()?)?;

    let mut server = parameters("crisp", names)?;
    server.key_usages = vec![KeyUsagePurpose::DigitalSignature];
    server.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
    server.use_authority_key_identifier_extension = true;
    let key = KeyPair::generate()?;
    let chain = server.signed_by(&key, &authority)?.pem() + &authority.pem();
    Ok(PemPair { chain, key: key.serialize_pem() })
}

fn parameters(common_name: &str, names: &[String]) -> Result<CertificateParams, rcgen::Error> {
    let day = |date: Date| {
        date_time_ymd(date.year().into(), date.month().unsigned_abs(), date.day().unsigned_abs())
    };
    let today = Timestamp::now().to_zoned(TimeZone::UTC).date();
    let mut parameters = CertificateParams::new(names)?;
    parameters.distinguished_name = DistinguishedName::new();
    parameters.distinguished_name.push(DnType::CommonName, common_name);
    parameters.not_before = day(today.saturating_sub(1.day()));
    parameters.not_after = day(today.saturating_add(VALID_YEARS.years()));
    Ok(parameters)
}

/// What the first certificate of a chain says.
pub(super) struct Leaf {
    /// DNS names and IP addresses.
    pub(super) names: Vec<String>,
    /// Whether [`generate`] made it.
    pub(super) is_ours: bool,
    pub(super) expires_soon: bool,
}

impl Leaf {
    pub(super) fn of(chain: &str) -> Option<Self> {
        let start = chain.find("-----BEGIN CERTIFICATE-----")?;
        let (_, pem) = parse_x509_pem(&chain.as_bytes()[start..]).ok()?;
        let certificate = pem.parse_x509().ok()?;
        let remaining = certificate.validity().time_to_expiration();
        Some(Self {
            names: names(&certificate),
            is_ours: certificate
                .issuer()
                .iter_common_name()
                .any(|name| name.as_str() == Ok(AUTHORITY_NAME)),
            expires_soon: remaining
                .is_none_or(|remaining| remaining.whole_days() < RENEW_WITHIN_DAYS),
        })
    }
}

fn names(certificate: &X509Certificate<'_>) -> Vec<String> {
    let Ok(Some(extension)) = certificate.subject_alternative_name() else { return Vec::new() };
    let text = |name: &GeneralName<'_>| match *name {
        GeneralName::DNSName(name) => Some(name.to_owned()),
        GeneralName::IPAddress(bytes) => {
            let v4 = <[u8; 4]>::try_from(bytes).map(IpAddr::from);
            Some(v4.or_else(|_| <[u8; 16]>::try_from(bytes).map(IpAddr::from)).ok()?.to_string())
        }
        _ => None,
    };
    extension.value.general_names.iter().filter_map(text).collect()
}
