//! OpenAPI: v3 with a document for each group version, and v2 with one for all.

mod definitions;
mod document;
mod operations;
mod paths;
mod protobuf;
mod schema;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use crisp_api::{Status, UserInfo};
use crisp_store::{Resource, Served};
use http::header::{CACHE_CONTROL, LOCATION};
use http::request::Parts;
use http::{HeaderMap, HeaderValue, Response, StatusCode};
use serde_json::{Map, Value, json};

use self::document::MetaTypes;
use super::rendered::Rendered;
use super::{Answer, negotiated};
use crate::Body;
use crate::api::negotiation::{Format, MediaRange, not_acceptable};
use crate::request_info::query_parameter;

const JSON: &str = "application/json";
const PROTOBUF: &str = "application/com.github.proto-openapi.spec.v2.v1.0+protobuf";
/// What client-go asks for. It is no valid media type, so the answer never bears it.
const PROTOBUF_AS_ASKED: &str = "application/com.github.proto-openapi.spec.v2@v1.0+protobuf";

/// The user as whom a cluster fetches the document that it merges into its own.
const AGGREGATOR: &str = "system:aggregator";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Dialect {
    V2,
    V3,
}

impl Dialect {
    fn reference(self, definition: &str) -> Value {
        let section = match self {
            Self::V2 => "definitions",
            Self::V3 => "components/schemas",
        };
        json!({"$ref": format!("#/{section}/{definition}")})
    }
}

/// The documents about one [`Served`], each rendered when it is first asked for.
#[derive(Default)]
pub(super) struct OpenApi {
    /// By `apis/<group>/<version>`.
    v3: OnceLock<BTreeMap<String, Rendered>>,
    v2: OnceLock<Rendered>,
    v2_protobuf: OnceLock<Rendered>,
    v2_to_merge: OnceLock<Rendered>,
}

impl OpenApi {
    /// `/openapi/v3`.
    pub(super) fn v3_index(&self, served: &Served) -> Answer {
        let entry = |(path, document): (&String, _)| {
            (path.clone(), json!({"serverRelativeURL": url(path, document)}))
        };
        let paths: Map<_, _> = self.v3_documents(served).iter().map(entry).collect();
        negotiated(&json!({"paths": paths}), &HeaderMap::new())
    }

    /// `/openapi/v3/<path>`. An address that holds the document's hash may be cached for good.
    pub(super) fn v3(&self, served: &Served, path: &str, head: &Parts) -> Answer {
        let document = self.v3_documents(served).get(path).ok_or_else(Status::no_such_path)?;
        if !MediaRange::accepted(&head.headers).iter().any(is_json) {
            return Err(not_acceptable(JSON));
        }
        let mut response = document.answer(JSON, &head.headers);
        match query_parameter(head.uri.query(), "hash").filter(|hash| !hash.is_empty()) {
            None => {}
            Some(hash) if hash == document.hash() => {
                let for_good = HeaderValue::from_static("public, immutable, max-age=31536000");
                response.headers_mut().insert(CACHE_CONTROL, for_good);
            }
            // The aggregator's index lags by up to a minute, and it turns a redirect into 502.
            Some(_) if head.headers.contains_key("x-forwarded-uri") => {}
            Some(_) => response = redirect(&url(path, document)),
        }
        Ok(response)
    }

    /// `/openapi/v2`.
    ///
    /// The aggregator gets no definition of Kubernetes' own types, so that the references to them
    /// lead to the cluster's. It would keep one that differs by a word as `ObjectMeta_v2`, and a
    /// second definition of the kinds Status or Scale stops clients that index the merged document
    /// by kind.
    pub(super) fn v2(&self, served: &Served, headers: &HeaderMap, user: &UserInfo) -> Answer {
        let is_protobuf =
            |range: &MediaRange<'_>| [PROTOBUF, PROTOBUF_AS_ASKED].contains(&range.media_type);
        let choice = MediaRange::accepted(headers)
            .into_iter()
            .find(|range| is_json(range) || is_protobuf(range));
        let choice = choice.ok_or_else(|| not_acceptable(&format!("{JSON}, {PROTOBUF}")))?;
        let whole = || document::v2(served.resources(), MetaTypes::Defined);
        let (document, media_type) = if is_protobuf(&choice) {
            (
                self.v2_protobuf.get_or_init(|| Rendered::new(&protobuf::encode(&json!(whole())))),
                PROTOBUF,
            )
        } else if user.name == AGGREGATOR {
            (
                self.v2_to_merge.get_or_init(|| {
                    Rendered::json(&document::v2(served.resources(), MetaTypes::Referenced))
                }),
                JSON,
            )
        } else {
            (self.v2.get_or_init(|| Rendered::json(&whole())), JSON)
        };
        Ok(document.answer(media_type, headers))
    }

    fn v3_documents(&self, served: &Served) -> &BTreeMap<String, Rendered> {
        self.v3.get_or_init(|| {
            let versions = served.resources().chunk_by(|a, b| a.api_version() == b.api_version());
            let render = |resources: &[Resource]| {
                (
                    format!("apis/{}", resources[0].api_version()),
                    Rendered::json(&document::v3(resources)),
                )
            };
            versions.map(render).collect()
        })
    }
}

fn is_json(range: &MediaRange<'_>) -> bool {
    range.format() == Some(Format::Json)
}

fn url(path: &str, document: &Rendered) -> String {
    format!("/openapi/v3/{path}?hash={}", document.hash())
}

fn redirect(url: &str) -> Response<Body> {
    let mut response = Response::new(Body::empty());
    *response.status_mut() = StatusCode::MOVED_PERMANENTLY;
    response.headers_mut().extend(HeaderValue::try_from(url).map(|url| (LOCATION, url)));
    // The old hash is the right one again if the change is undone.
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-cache, private"));
    response
}
