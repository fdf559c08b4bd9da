//! The seam between the front of the server and the API behind it.

use std::sync::Arc;

use async_trait::async_trait;
use crisp_api::UserInfo;
use http::{Request, Response};
use hyper::body::Incoming;

use crate::{Body, RequestInfo};

/// Answers requests that have been authenticated and authorized.
#[async_trait]
pub trait Handler: Send + Sync {
    /// `info` is what `user` was allowed to do, so route by it and never by the URI.
    ///
    /// The future is dropped when the request times out or the client leaves.
    async fn handle(
        &self,
        request: Request<Incoming>,
        info: RequestInfo,
        user: Arc<UserInfo>,
    ) -> Response<Body>;
}
