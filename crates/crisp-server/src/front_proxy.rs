//! The user that a front proxy, such as the aggregator, names in request headers.

use std::collections::BTreeMap;

use crisp_api::UserInfo;
use http::{HeaderMap, HeaderName, HeaderValue};
use percent_encoding::percent_decode_str;

use crate::tls::TlsError;

/// How to know a front proxy, and where it puts the user.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FrontProxyConfig {
    /// PEM: the authorities that sign the proxy's client certificate.
    pub ca: String,
    /// The common names that the certificate may have; empty allows any.
    pub allowed_names: Vec<String>,
    pub username_headers: Vec<String>,
    pub uid_headers: Vec<String>,
    pub group_headers: Vec<String>,
    pub extra_header_prefixes: Vec<String>,
}

/// A header that names a user is not UTF-8. Repairing it could make two users one.
pub(crate) struct NotText;

/// The headers that carry an identity.
pub(crate) struct IdentityHeaders {
    pub(crate) username: Vec<HeaderName>,
    pub(crate) uid: Vec<HeaderName>,
    pub(crate) group: Vec<HeaderName>,
    pub(crate) extra_prefixes: Vec<HeaderName>,
}

impl IdentityHeaders {
    pub(crate) fn new(config: &FrontProxyConfig) -> Result<Self, TlsError> {
        let names = |names: &[String]| -> Result<Vec<HeaderName>, TlsError> {
            names
                .iter()
                .map(|name| name.trim().parse().map_err(|_| TlsError::HeaderName(name.clone())))
                .collect()
        };
        Ok(Self {
            username: names(&config.username_headers)?,
            uid: names(&config.uid_headers)?,
            group: names(&config.group_headers)?,
            extra_prefixes: names(&config.extra_header_prefixes)?,
        })
    }

    /// The user that `headers` describe. Its name is empty if they name none.
    pub(crate) fn read(&self, headers: &HeaderMap) -> Result<UserInfo, NotText> {
        let first = |names: &[HeaderName]| {
            let value =
                names.iter().filter_map(|name| headers.get(name)).find(|value| !value.is_empty());
            value.map_or(Ok(String::new()), text)
        };
        let groups = self
            .group
            .iter()
            .flat_map(|name| headers.get_all(name))
            .filter(|value| !value.is_empty());
        Ok(UserInfo {
            name: first(&self.username)?,
            uid: first(&self.uid)?,
            groups: groups.map(text).collect::<Result<_, _>>()?,
            extra: self.extra(headers)?,
        })
    }

    fn extra(&self, headers: &HeaderMap) -> Result<BTreeMap<String, Vec<String>>, NotText> {
        let mut extra = BTreeMap::<String, Vec<String>>::new();
        for prefix in &self.extra_prefixes {
            for (name, value) in headers {
                if let Some(key) = name.as_str().strip_prefix(prefix.as_str()) {
                    let key = percent_decode_str(key).decode_utf8().map_err(|_| NotText)?;
                    extra.entry(key.into_owned()).or_default().push(text(value)?);
                }
            }
        }
        Ok(extra)
    }
}

fn text(value: &HeaderValue) -> Result<String, NotText> {
    std::str::from_utf8(value.as_bytes()).map(str::to_owned).map_err(|_| NotText)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_utf8_or_refused() {
        let username_headers = vec!["X-Remote-User".to_owned()];
        let config = FrontProxyConfig { username_headers, ..FrontProxyConfig::default() };
        let name = |bytes: &[u8]| {
            let header =
                (HeaderName::from_static("x-remote-user"), HeaderValue::from_bytes(bytes).unwrap());
            let user = IdentityHeaders::new(&config).unwrap().read(&HeaderMap::from_iter([header]));
            user.ok().map(|user| user.name)
        };
        assert_eq!(name("café".as_bytes()).as_deref(), Some("café"));
        assert_eq!(name(b"caf\xe9"), None);
    }
}
