//! Who sent a request: a front proxy's user, a certificate's, a token's, or nobody.

use std::sync::Arc;

use async_trait::async_trait;
use crisp_api::UserInfo;
use http::HeaderMap;
use http::header::AUTHORIZATION;
use rustls::pki_types::UnixTime;
use subtle::ConstantTimeEq;

use crate::trust::{PeerCertificate, Trust};

pub(crate) const ANONYMOUS: &str = "system:anonymous";
pub(crate) const AUTHENTICATED: &str = "system:authenticated";
pub(crate) const UNAUTHENTICATED: &str = "system:unauthenticated";
pub(crate) const MASTERS: &str = "system:masters";

/// Says whose a bearer token is.
#[async_trait]
pub trait TokenAuthenticator: Send + Sync {
    /// `None` if the token is nobody's, or if that cannot be found out.
    async fn authenticate(&self, token: &str) -> Option<Arc<UserInfo>>;
}

/// One token, which belongs to an administrator.
pub struct StaticToken {
    token: String,
    user: Arc<UserInfo>,
}

impl StaticToken {
    /// `token` is the user `name`, in the group `system:masters`.
    pub fn new(token: String, name: &str) -> Self {
        let user = UserInfo {
            name: name.to_owned(),
            groups: vec![MASTERS.to_owned()],
            ..UserInfo::default()
        };
        Self { token, user: Arc::new(authenticated(user)) }
    }
}

#[async_trait]
impl TokenAuthenticator for StaticToken {
    async fn authenticate(&self, token: &str) -> Option<Arc<UserInfo>> {
        bool::from(token.as_bytes().ct_eq(self.token.as_bytes())).then(|| Arc::clone(&self.user))
    }
}

/// The ways in which a caller can prove who it is.
pub struct Authentication {
    pub trust: Arc<Trust>,
    pub tokens: Arc<dyn TokenAuthenticator>,
    /// Whether a caller with no credentials goes on to authorization as `system:anonymous`.
    /// Otherwise it gets 401, as one with bad credentials always does.
    pub anonymous: bool,
}

pub(crate) struct Caller {
    pub(crate) user: Arc<UserInfo>,
    pub(crate) through_front_proxy: bool,
}

impl Caller {
    pub(crate) fn direct(user: Arc<UserInfo>) -> Self {
        Self { user, through_front_proxy: false }
    }
}

impl Authentication {
    /// Tries the front proxy, the certificate and the token, in that order.
    pub(crate) async fn identify(
        &self,
        certificate: Option<&PeerCertificate>,
        headers: &HeaderMap,
    ) -> Option<Caller> {
        if let Some(certificate) = certificate {
            let standing = certificate.standing(&self.trust, UnixTime::now());
            if let Some(identity_headers) = standing.front_proxy {
                let user = identity_headers.read(headers).ok()?;
                if !user.name.is_empty() {
                    return Some(Caller {
                        user: Arc::new(authenticated(user)),
                        through_front_proxy: true,
                    });
                }
            }
            if let Some(user) = standing.user {
                return Some(Caller::direct(user));
            }
        }
        if let Some(token) = bearer_token(headers) {
            let user = self.tokens.authenticate(token).await?;
            let complete = !lacks_implicit_group(&user);
            return Some(Caller::direct(if complete {
                user
            } else {
                Arc::new(authenticated(UserInfo::clone(&user)))
            }));
        }
        (self.anonymous && certificate.is_none()).then(|| {
            Caller::direct(Arc::new(authenticated(UserInfo {
                name: ANONYMOUS.to_owned(),
                ..UserInfo::default()
            })))
        })
    }
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.trim().split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim_start())
}

pub(crate) fn in_group(user: &UserInfo, group: &str) -> bool {
    user.groups.iter().any(|own| own == group)
}

fn lacks_implicit_group(user: &UserInfo) -> bool {
    !in_group(user, AUTHENTICATED) && !in_group(user, UNAUTHENTICATED)
}

/// `user` in the group that Kubernetes gives everyone who has passed authentication.
pub(crate) fn authenticated(mut user: UserInfo) -> UserInfo {
    if lacks_implicit_group(&user) {
        user.groups
            .push(if user.name == ANONYMOUS { UNAUTHENTICATED } else { AUTHENTICATED }.to_owned());
    }
    user
}
