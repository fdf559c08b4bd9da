//! The seam for passwords that are obtained for each new connection.
//!
//! The driver asks, and not the pool: only the driver knows which of a DSN's hosts it is about to
//! log in to, and it may open connections of its own, to listen or to cancel.

mod token_file;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;
use crisp_api::suggest;
use crisp_projection::Auth;

pub use self::token_file::TokenFile;
use crate::{Error, OpenError};

/// A way to obtain passwords, which projections name in `dataSource.auth.provider`.
pub trait CredentialProvider: Send + Sync + 'static {
    fn name(&self) -> &str;

    /// The keys that `auth.options` may have. Any other is refused before `source` is called.
    fn option_names(&self) -> &[&str];

    /// Checks the options, without contacting anything. It is called once for each pool.
    fn source(
        &self,
        options: &BTreeMap<String, String>,
    ) -> Result<Box<dyn PasswordSource>, OptionError>;
}

/// The passwords of one pool.
#[async_trait]
pub trait PasswordSource: Send + Sync + 'static {
    /// Called for each new connection, and dropped at that connection's deadline.
    async fn password(&self, login: &Login) -> Result<Password, CredentialError>;
}

/// Where a driver is about to log in, and as whom.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Login {
    /// A name or an IP address, without brackets.
    pub host: String,
    pub port: u16,
    pub user: String,
}

impl Login {
    pub fn new(host: impl Into<String>, port: u16, user: impl Into<String>) -> Self {
        Self { host: host.into(), port, user: user.into() }
    }
}

/// A password or a token. `Debug` shows no content.
#[derive(Clone)]
pub struct Password(Arc<str>);

impl Password {
    pub fn new(text: impl AsRef<str>) -> Self {
        Self(text.as_ref().into())
    }

    /// The secret text, for a driver to send.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Password {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Password(..)")
    }
}

/// An option that is missing or wrong. It refuses the projection.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct OptionError {
    option: String,
    message: String,
}

impl OptionError {
    pub fn new(option: impl Into<String>, message: impl Into<String>) -> Self {
        Self { option: option.into(), message: message.into() }
    }

    /// The key in `auth.options`.
    pub fn option(&self) -> &str {
        &self.option
    }
}

/// Why there is no password for now. It reaches the log and the status, so it must hold no secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct CredentialError(String);

impl CredentialError {
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

/// A driver's handle on the [`PasswordSource`] of its pool.
#[derive(Clone)]
pub struct Passwords {
    provider: Arc<str>,
    source: Arc<dyn PasswordSource>,
}

impl Passwords {
    /// The password for one new connection. Never keep it for the next.
    pub async fn fetch(&self, login: &Login) -> Result<Password, Error> {
        self.source.password(login).await.map_err(|cause| {
            Error::unavailable(format!("{} has no password: {cause}", self.provider))
        })
    }
}

/// The credential providers that projections can name.
#[derive(Clone, Default)]
pub struct CredentialProviders(BTreeMap<String, Arc<dyn CredentialProvider>>);

impl CredentialProviders {
    /// Adds a provider, in place of any with the same name.
    pub fn register(&mut self, provider: Arc<dyn CredentialProvider>) {
        self.0.insert(provider.name().to_owned(), provider);
    }

    /// In lexical order.
    pub fn names(&self) -> Vec<String> {
        self.0.keys().cloned().collect()
    }

    pub(crate) fn passwords(&self, auth: &Auth) -> Result<Passwords, OpenError> {
        let name = &auth.provider;
        let provider = self.0.get(name).ok_or_else(|| OpenError::UnknownProvider {
            name: name.clone(),
            remedy: suggest::remedy(name, &self.names()),
        })?;
        let known = provider.option_names();
        if let Some(unknown) = auth.options.keys().find(|key| !known.contains(&key.as_str())) {
            let remedy = match known {
                [] => "remove it".to_owned(),
                _ => suggest::remedy(unknown, known),
            };
            let message = format!("{name} has no such option; {remedy}");
            return Err(OptionError::new(unknown, message).into());
        }
        Ok(Passwords {
            provider: name.as_str().into(),
            source: provider.source(&auth.options)?.into(),
        })
    }
}
