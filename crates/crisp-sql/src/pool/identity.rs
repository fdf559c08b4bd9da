//! What makes two pools the same one, and why one cannot be opened.

use crisp_projection::Auth;
use ring::digest::{Context, SHA256};

use crate::{Dsn, DsnError, OptionError};

/// A password that `auth` obtains is no part of it, so a rotation closes nothing.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Identity {
    pub(super) driver: String,
    pub(super) dsn: Dsn,
    pub(super) auth: Option<Auth>,
}

impl Identity {
    pub(super) fn label(&self) -> String {
        let mut digest = Context::new(&SHA256);
        digest.update(self.dsn.expose().as_bytes());
        if let Some(Auth { provider, options }) = &self.auth {
            let options = options.iter().flat_map(|(key, value)| [key, value]);
            for part in std::iter::once(provider).chain(options) {
                digest.update(b"\0");
                digest.update(part.as_bytes());
            }
        }
        let prefix = digest.finish().as_ref().first_chunk().copied().unwrap_or_default();
        format!("{}#{:08x}", self.driver, u32::from_be_bytes(prefix))
    }
}

/// Why a pool cannot be opened.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OpenError {
    #[error("no driver is called {name:?}; use one of {known}")]
    UnknownDriver { name: String, known: String },
    #[error(transparent)]
    Dsn(#[from] DsnError),
    #[error(
        "auth needs a DSN that verifies the server, which is sent the token; \
         use sslmode=verify-full for PostgreSQL, or tls=true over TCP for MySQL"
    )]
    Unverified,
    #[error("unknown credential provider {name:?}; {remedy}")]
    UnknownProvider { name: String, remedy: String },
    #[error(transparent)]
    Option(#[from] OptionError),
}
