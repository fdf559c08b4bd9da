//! The tokens of one pool: whom they are for, and when they are signed again.

use std::collections::{BTreeMap, HashMap};
use std::time::SystemTime;

use async_trait::async_trait;
use crisp_sql::{CredentialError, Login, OptionError, Password, PasswordSource};
use tokio::sync::Mutex;

use crate::identity;
use crate::token::Token;

/// What `auth.options` overrides. An empty value is as good as none.
pub(crate) struct Options {
    region: Option<String>,
    user: Option<String>,
    host: Option<String>,
    port: Option<u16>,
}

impl Options {
    pub(crate) fn parse(options: &BTreeMap<String, String>) -> Result<Self, OptionError> {
        let given = |name: &str| options.get(name).filter(|value| !value.is_empty()).cloned();
        let region = given("region");
        if region.as_deref().is_some_and(|region| !is_region(region)) {
            return Err(OptionError::new("region", "give a region's code, such as eu-west-1"));
        }
        let (host, port) = match given("endpoint") {
            None => (None, None),
            Some(text) => {
                endpoint(&text).map(|(host, port)| (Some(host), port)).ok_or_else(|| {
                    OptionError::new("endpoint", "give the RDS endpoint as host or host:port")
                })?
            }
        };
        Ok(Self { region, user: given("user"), host, port })
    }

    fn applied_to(&self, login: &Login) -> Login {
        Login::new(
            self.host.as_ref().unwrap_or(&login.host),
            self.port.unwrap_or(login.port),
            self.user.as_ref().unwrap_or(&login.user),
        )
    }
}

fn endpoint(text: &str) -> Option<(String, Option<u16>)> {
    let (host, port) = match text.split_once(':') {
        Some((host, port)) => (host, Some(port.parse().ok().filter(|port| *port > 0)?)),
        None => (text, None),
    };
    let is_legal = |byte: u8| byte.is_ascii_alphanumeric() || b"-.".contains(&byte);
    (!host.is_empty() && host.bytes().all(is_legal)).then(|| (host.to_owned(), port))
}

fn is_region(text: &str) -> bool {
    text.contains('-')
        && text.ends_with(|last: char| last.is_ascii_digit())
        && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

/// The region stands before `rds`, but in China after it.
fn region_of(host: &str) -> Option<String> {
    let host = host.trim_end_matches('.').to_ascii_lowercase();
    let name = host.strip_suffix(".amazonaws.com").or(host.strip_suffix(".amazonaws.com.cn"))?;
    let mut labels = name.rsplit('.');
    match (labels.next()?, labels.next()?) {
        ("rds", region) | (region, "rds") if is_region(region) => Some(region.to_owned()),
        _ => None,
    }
}

pub(crate) struct Source {
    options: Options,
    /// One for each of the DSN's hosts. Held while signing, so that a burst asks AWS once.
    tokens: Mutex<HashMap<Login, Token>>,
}

impl Source {
    pub(crate) fn new(options: Options) -> Self {
        Self { options, tokens: Mutex::default() }
    }

    async fn sign(&self, login: &Login) -> Result<Token, CredentialError> {
        let region = match self.options.region.clone().or_else(|| region_of(&login.host)) {
            Some(region) => region,
            None => identity::region().await?,
        };
        let keys = identity::keys(&region).await?;
        Token::sign(login, &region, keys, SystemTime::now())
    }
}

#[async_trait]
impl PasswordSource for Source {
    async fn password(&self, login: &Login) -> Result<Password, CredentialError> {
        let login = self.options.applied_to(login);
        if login.user.is_empty() {
            return Err(CredentialError::new("the DSN names no user; add one"));
        }
        let mut tokens = self.tokens.lock().await;
        if let Some(token) = tokens.get(&login).filter(|token| token.is_fresh(SystemTime::now())) {
            return Ok(token.password.clone());
        }
        match self.sign(&login).await {
            Ok(token) => Ok(tokens.entry(login).insert_entry(token).get().password.clone()),
            Err(cause) => {
                let last = tokens.get(&login).filter(|token| token.is_valid(SystemTime::now()));
                let last = last.ok_or_else(|| cause.clone())?;
                tracing::warn!(%cause, "cannot sign a new RDS token; using the last while it lasts");
                Ok(last.password.clone())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_region_is_read_from_each_kind_of_rds_name() {
        for (host, region) in [
            ("shop.c1x2.eu-west-1.rds.amazonaws.com", Some("eu-west-1")),
            ("Shop.cluster-ro-c1x2.US-GOV-WEST-1.rds.amazonaws.com.", Some("us-gov-west-1")),
            ("ro.endpoint.proxy-c1x2.ap-south-2.rds.amazonaws.com", Some("ap-south-2")),
            ("shop.c1x2.rds.cn-north-1.amazonaws.com.cn", Some("cn-north-1")),
            ("shop.c1x2.cn-north-1.rds.amazonaws.com.cn", Some("cn-north-1")),
            ("shop.eu-west-1.elb.amazonaws.com", None),
            ("eu-west-1.rds.example.com", None),
            ("rds.amazonaws.com", None),
        ] {
            assert_eq!(region_of(host).as_deref(), region, "{host}");
        }
    }

    #[test]
    fn a_malformed_option_is_refused_by_name() {
        for (option, value) in [
            ("region", "Ireland"),
            ("region", "eu-west-1a"),
            ("endpoint", "https://db.example.com"),
            ("endpoint", "db.example.com:0"),
            ("endpoint", "db.example.com/x"),
            ("endpoint", ":5432"),
        ] {
            let refused = Options::parse(&[(option.to_owned(), value.to_owned())].into()).err();
            assert_eq!(refused.as_ref().map(OptionError::option), Some(option), "{value}");
        }
    }
}
