//! What the server says about its resources: discovery, OpenAPI and the version.

use std::sync::Arc;

use crisp_api::{Status, UserInfo};
use crisp_store::Catalogue;
use http::Response;
use http::request::Parts;

use crate::{Body, RequestInfo};

pub(super) struct Documents {}

impl Documents {
    pub(super) fn new(_catalogue: Arc<Catalogue>, _standalone: bool) -> Self {
        Self {}
    }

    /// Answers any path that is not a resource's, and those of the core group.
    pub(super) async fn answer(&self, _head: &Parts, _info: &RequestInfo, _user: &Arc<UserInfo>) -> Result<Response<Body>, Status> {
        Err(Status::no_such_path())
    }
}
