//! A document that is encoded once, and that clients revalidate by its hash.

use bytes::Bytes;
use crisp_api::json;
use http::header::{CONTENT_TYPE, ETAG, IF_NONE_MATCH, VARY};
use http::{HeaderMap, HeaderValue, Response, StatusCode};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_128;

use crate::Body;

pub(super) struct Rendered {
    bytes: Bytes,
    /// Of the bytes alone, so that replicas agree on it.
    hash: String,
}

impl Rendered {
    pub(super) fn new(bytes: Vec<u8>) -> Self {
        Self { hash: format!("{:032X}", xxh3_128(&bytes)), bytes: bytes.into() }
    }

    pub(super) fn json(document: &impl Serialize) -> Self {
        Self::new(json::to_vec(document))
    }

    pub(super) fn hash(&self) -> &str {
        &self.hash
    }

    /// The document, or 304 if the request shows that the client has it.
    pub(super) fn answer(&self, media_type: &'static str, request: &HeaderMap) -> Response<Body> {
        let mut response = Response::new(Body::empty());
        if self.is_known_to(request) {
            *response.status_mut() = StatusCode::NOT_MODIFIED;
        } else {
            *response.body_mut() = self.bytes.clone().into();
            response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
        }
        let tag = HeaderValue::try_from(format!("\"{}\"", self.hash));
        response.headers_mut().extend(tag.map(|tag| (ETAG, tag)));
        response.headers_mut().insert(VARY, HeaderValue::from_static("Accept"));
        response
    }

    fn is_known_to(&self, request: &HeaderMap) -> bool {
        let lists = request.get_all(IF_NONE_MATCH).iter().filter_map(|value| value.to_str().ok());
        let mut tags = lists.flat_map(|list| list.split(',')).map(str::trim);
        tags.any(|tag| tag == "*" || tag.trim_start_matches("W/").trim_matches('"') == self.hash)
    }
}
