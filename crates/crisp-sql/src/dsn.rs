//! A connection string as a secret, and what the drivers' parsers share.

use std::fmt;
use std::sync::Arc;

use percent_encoding::percent_decode_str;

/// A connection string, with the TLS material that came with it. `Debug` shows no content.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Dsn {
    text: Arc<str>,
    ca: Option<Arc<[u8]>>,
    certificate: Option<Arc<[u8]>>,
    key: Option<Arc<[u8]>>,
}

impl Dsn {
    /// Drops the line ending that editors and `echo` leave behind, and a byte order mark.
    pub fn new(text: impl AsRef<str>) -> Self {
        let text = text.as_ref().trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']);
        Self { text: text.into(), ca: None, certificate: None, key: None }
    }

    /// Adds a Secret's `ca.crt` (PEM), for a DSN that asks for TLS and names no CA file.
    #[must_use]
    pub fn with_ca(self, pem: impl AsRef<[u8]>) -> Self {
        Self { ca: material(pem.as_ref()), ..self }
    }

    /// Adds a Secret's `tls.crt` and `tls.key` (PEM), for a DSN that names no certificate file.
    #[must_use]
    pub fn with_client_certificate(self, chain: impl AsRef<[u8]>, key: impl AsRef<[u8]>) -> Self {
        Self { certificate: material(chain.as_ref()), key: material(key.as_ref()), ..self }
    }

    /// The secret text, for a driver to parse.
    pub fn expose(&self) -> &str {
        &self.text
    }

    pub fn ca(&self) -> Option<&[u8]> {
        self.ca.as_deref()
    }

    pub fn client_certificate(&self) -> Option<&[u8]> {
        self.certificate.as_deref()
    }

    pub fn client_key(&self) -> Option<&[u8]> {
        self.key.as_deref()
    }
}

fn material(pem: &[u8]) -> Option<Arc<[u8]>> {
    (!pem.trim_ascii().is_empty()).then(|| pem.into())
}

impl fmt::Debug for Dsn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Dsn(..)")
    }
}

/// Why a DSN cannot be used. It quotes nothing from the DSN, since any part of one that does not
/// parse may be a piece of the password.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the DSN's {part} is not valid: {remedy}")]
pub struct DsnError {
    pub(crate) part: &'static str,
    remedy: &'static str,
}

impl DsnError {
    /// Takes only constants, so that no secret can get in.
    pub const fn invalid(part: &'static str, remedy: &'static str) -> Self {
        Self { part, remedy }
    }
}

/// Decodes the `%XX` escapes in one part of a URL.
pub(crate) fn unescape(text: &str, part: &'static str) -> Result<String, DsnError> {
    let is_escape = |after: &str| after.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    if !text.split('%').skip(1).all(is_escape) {
        return Err(DsnError::invalid(part, "write a literal % as %25"));
    }
    match percent_decode_str(text).decode_utf8() {
        Ok(text) if !text.contains('\0') => Ok(text.into_owned()),
        _ => Err(DsnError::invalid(part, "its % escapes must spell UTF-8 text without NUL")),
    }
}

/// The decoded pairs of a query string, in order. As in Go's drivers, `+` is a space.
pub(crate) fn query_pairs(query: &str) -> Result<Vec<(String, String)>, DsnError> {
    const PART: &str = "query string";
    let decode = |text: &str| unescape(&text.replace('+', " "), PART);
    let pairs = query.split('&').filter(|pair| !pair.is_empty()).map(|pair| {
        let (key, value) = pair
            .split_once('=')
            .ok_or(DsnError::invalid(PART, "write each option as key=value, joined by &"))?;
        Ok((decode(key)?, decode(value)?))
    });
    pairs.collect()
}

/// The scheme and the rest, if `text` starts as a URL does.
pub(crate) fn split_scheme(text: &str) -> Option<(String, &str)> {
    let (scheme, rest) = text.split_once("://")?;
    let valid = |b: u8| b.is_ascii_alphanumeric() || b"+-.".contains(&b);
    (!scheme.is_empty() && scheme.bytes().all(valid)).then(|| (scheme.to_ascii_lowercase(), rest))
}
