//! An RDS token: a presigned `connect` request, without its scheme.

use std::time::{Duration, SystemTime};

use aws_credential_types::Credentials;
use aws_sigv4::http_request::{
    SignableBody, SignableRequest, SignatureLocation, SigningSettings, sign,
};
use aws_sigv4::sign::v4::SigningParams;
use crisp_sql::{CredentialError, Login, Password};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const LIFETIME: Duration = Duration::from_mins(15);
const REUSE: Duration = Duration::from_mins(10);
/// The pause after a renewal that failed.
const RETRY: Duration = Duration::from_secs(30);
/// Room for a login to finish, and for clocks that differ.
const MARGIN: Duration = Duration::from_mins(1);
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub(crate) struct Token {
    pub(crate) password: Password,
    signed: SystemTime,
    renewal: SystemTime,
    /// A token dies with the keys that signed it, if they go first.
    expires: SystemTime,
}

impl Token {
    pub(crate) fn sign(
        login: &Login,
        region: &str,
        keys: Credentials,
        now: SystemTime,
    ) -> Result<Self, CredentialError> {
        let expires = keys.expiry().map_or(now + LIFETIME, |expiry| expiry.min(now + LIFETIME));
        let Login { host, port, user, .. } = login;
        let host = if host.contains(':') { format!("[{host}]") } else { host.to_lowercase() };
        let user = utf8_percent_encode(user, RESERVED);
        let request = format!("{host}:{port}/?Action=connect&DBUser={user}");
        // The signer's errors would quote the DSN's host.
        let signature = signature(&request, region, keys, now).ok_or_else(|| {
            CredentialError::new("cannot sign for the DSN's host; set the option endpoint")
        })?;
        let renewal = now + REUSE;
        Ok(Self { password: Password::new(request + &signature), signed: now, renewal, expires })
    }

    /// Whether it is too young to replace.
    pub(crate) fn is_fresh(&self, now: SystemTime) -> bool {
        (self.signed..self.renewal).contains(&now) && self.is_valid(now)
    }

    pub(crate) fn postpone_renewal(&mut self, now: SystemTime) {
        self.renewal = now + RETRY;
    }

    pub(crate) fn is_valid(&self, now: SystemTime) -> bool {
        now + MARGIN < self.expires
    }
}

/// The query parameters that sign `request`, each with its `&`.
fn signature(request: &str, region: &str, keys: Credentials, now: SystemTime) -> Option<String> {
    let mut settings = SigningSettings::default();
    settings.signature_location = SignatureLocation::QueryParams;
    settings.expires_in = Some(LIFETIME);
    let identity = keys.into();
    let parameters = SigningParams::builder().identity(&identity).region(region).name("rds-db");
    let parameters = parameters.time(now).settings(settings).build().ok()?.into();
    let url = format!("https://{request}");
    let request = SignableRequest::new("GET", url, std::iter::empty(), SignableBody::empty());
    // The signer traces the request, with the session token in it.
    let unlogged = tracing::subscriber::NoSubscriber::default();
    let signed =
        tracing::subscriber::with_default(unlogged, || sign(request?, &parameters)).ok()?;
    let pairs = signed.output().params().iter();
    Some(
        pairs
            .map(|(key, value)| format!("&{key}={}", utf8_percent_encode(value, RESERVED)))
            .collect(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn minute(count: u64) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_mins(30_000_000 + count)
    }

    fn signed_at_100(keys_expire: Option<u64>) -> Token {
        let keys = Credentials::new("id", "secret", None, keys_expire.map(minute), "test");
        Token::sign(&Login::new("db", 5432, "app"), "eu-west-1", keys, minute(100)).unwrap()
    }

    #[test]
    fn a_token_is_reused_for_ten_minutes_and_outlives_that() {
        let token = signed_at_100(None);
        let fresh = [99, 100, 109, 110].map(|time| token.is_fresh(minute(time)));
        assert_eq!(fresh, [false, true, true, false]);
        assert_eq!([113, 114].map(|time| token.is_valid(minute(time))), [true, false]);
    }

    #[test]
    fn a_token_is_not_used_beyond_its_keys() {
        let token = signed_at_100(Some(104));
        assert!(token.is_fresh(minute(102)));
        assert!(!token.is_fresh(minute(103)) && !token.is_valid(minute(103)));
    }
}
