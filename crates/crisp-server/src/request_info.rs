//! What a request asks for, read from its method, path and query as Kubernetes reads them.
//!
//! Authorization and routing share this one reading, so they cannot disagree.

use std::borrow::Cow;

use crisp_api::{FieldSelector, names};
use http::{Method, Uri};
use percent_encoding::percent_decode_str;

/// What a request asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RequestInfo {
    /// A path at or under `/api/<version>/<resource>` or `/apis/<group>/<version>/<resource>`.
    Resource(ResourceRequest),
    /// Any other path: discovery, OpenAPI, `/version`.
    NonResource(NonResourceRequest),
}

/// A request for objects.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResourceRequest {
    pub verb: Verb,
    /// Empty for the core group.
    pub group: String,
    pub version: String,
    /// For `/api/v1/namespaces/<name>` this is the name too, as in Kubernetes.
    pub namespace: Option<String>,
    pub resource: String,
    /// The name in the path. A watch has one only under the legacy `/watch/` prefix.
    pub name: Option<String>,
    pub subresource: Option<String>,
    /// The path goes on after the subresource or has an empty segment, so nothing is served at it.
    pub has_extra_segments: bool,
    /// The first `fieldSelector` of a request to a collection. A list or watch may have been
    /// allowed only for the name that it selects, so this is the selector to apply.
    pub field_selector: Option<String>,
    /// Likewise its first `labelSelector`.
    pub label_selector: Option<String>,
}

/// A request for anything but objects.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NonResourceRequest {
    pub method: Method,
    /// Percent-decoded.
    pub path: String,
}

/// What is to be done to a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verb {
    Get,
    List,
    Watch,
    Create,
    Update,
    Patch,
    Delete,
    DeleteCollection,
    /// The legacy `/proxy/` prefix.
    Proxy,
    /// An HTTP method that means nothing to Kubernetes.
    Unknown,
}

impl Verb {
    /// The verb as RBAC rules spell it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Get => "get",
            Self::List => "list",
            Self::Watch => "watch",
            Self::Create => "create",
            Self::Update => "update",
            Self::Patch => "patch",
            Self::Delete => "delete",
            Self::DeleteCollection => "deletecollection",
            Self::Proxy => "proxy",
            Self::Unknown => "",
        }
    }

    fn of(method: &Method, named: bool, query: Option<&str>) -> Self {
        match *method {
            Method::GET | Method::HEAD if named => Self::Get,
            Method::GET | Method::HEAD if asks_to_watch(query) => Self::Watch,
            Method::GET | Method::HEAD => Self::List,
            Method::POST => Self::Create,
            Method::PUT => Self::Update,
            Method::PATCH => Self::Patch,
            Method::DELETE if named => Self::Delete,
            Method::DELETE => Self::DeleteCollection,
            _ => Self::Unknown,
        }
    }
}

impl RequestInfo {
    /// Reads a request. The path is decoded before it is split, as the aggregator does when it
    /// authorizes the request, so `%2F` separates segments and no name holds a slash.
    pub fn parse(method: &Method, uri: &Uri) -> Self {
        let path = percent_decode_str(uri.path()).decode_utf8_lossy();
        match ResourceRequest::parse(method, &path, uri.query()) {
            Some(request) => Self::Resource(request),
            None => Self::NonResource(NonResourceRequest {
                method: method.clone(),
                path: path.into_owned(),
            }),
        }
    }

    /// Whether the answer is meant to stay open.
    pub fn is_watch(&self) -> bool {
        matches!(self, Self::Resource(ResourceRequest { verb: Verb::Watch, .. }))
    }
}

impl ResourceRequest {
    fn parse(method: &Method, path: &str, query: Option<&str>) -> Option<Self> {
        let segments: Vec<&str> = path.trim_matches('/').split('/').collect();
        let (group, version, rest) = match segments.as_slice() {
            ["api", version, rest @ ..] => ("", *version, rest),
            ["apis", group, version, rest @ ..] => (*group, *version, rest),
            _ => return None,
        };
        let (legacy_verb, rest) = match rest {
            ["watch", rest @ ..] => (Some(Verb::Watch), rest),
            ["proxy", rest @ ..] => (Some(Verb::Proxy), rest),
            _ => (None, rest),
        };
        let (namespace, rest) = match rest {
            ["namespaces", namespace] | ["namespaces", namespace, "status" | "finalize", ..] => {
                (Some(*namespace), rest)
            }
            ["namespaces", namespace, rest @ ..] => (Some(*namespace), rest),
            _ => (None, rest),
        };
        let owned =
            |segment: Option<&str>| segment.filter(|text| !text.is_empty()).map(str::to_owned);
        let resource = (*rest.first()?).to_owned();
        let name = owned(rest.get(1).copied());
        let selector = |parameter| {
            query_parameter(query.filter(|_| name.is_none()), parameter).map(Cow::into_owned)
        };
        let (field_selector, label_selector) =
            (selector("fieldSelector"), selector("labelSelector"));
        Some(Self {
            verb: legacy_verb.unwrap_or_else(|| Verb::of(method, name.is_some(), query)),
            group: group.to_owned(),
            version: version.to_owned(),
            namespace: owned(namespace),
            resource,
            name,
            subresource: owned(rest.get(2).copied()),
            has_extra_segments: rest.len() > 3 || segments.contains(&""),
            field_selector,
            label_selector,
        })
    }

    /// The name that authorization judges: the path's, or the one that a list or watch selects.
    pub fn authorized_name(&self) -> Option<Cow<'_, str>> {
        if let Some(name) = &self.name {
            return Some(Cow::Borrowed(name));
        }
        if !matches!(self.verb, Verb::List | Verb::Watch) {
            return None;
        }
        let selector = FieldSelector::parse(self.field_selector.as_deref()?).ok()?;
        let name = selector.exact_value("metadata.name")?;
        names::is_path_segment(name).then(|| Cow::Owned(name.to_owned()))
    }
}

/// The first value of `name` in `query`.
pub(crate) fn query_parameter<'a>(query: Option<&'a str>, name: &str) -> Option<Cow<'a, str>> {
    form_urlencoded::parse(query?.as_bytes()).find(|(key, _)| key == name).map(|(_, value)| value)
}

fn asks_to_watch(query: Option<&str>) -> bool {
    query_parameter(query, "watch").is_some_and(|value| is_true(&value))
}

/// Kubernetes takes every value of a parameter but these two for true, the empty one included.
pub(crate) fn is_true(value: &str) -> bool {
    value != "0" && !value.eq_ignore_ascii_case("false")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> RequestInfo {
        let (method, uri) = line.split_once(' ').unwrap();
        RequestInfo::parse(&method.parse().unwrap(), &uri.parse().unwrap())
    }

    fn resource(line: &str) -> ResourceRequest {
        match parse(line) {
            RequestInfo::Resource(request) => request,
            other => panic!("{line} gave {other:?}"),
        }
    }

    #[test]
    fn paths_are_read_as_kubernetes_reads_them() {
        for (line, expected) in [
            ("GET /apis/g/v1/orders", "list g - orders - -"),
            ("GET /apis/g/v1/orders/", "list g - orders - -"),
            ("HEAD /apis/g/v1/orders/a", "get g - orders a -"),
            ("GET /apis/g/v1/orders/a?watch=true", "get g - orders a -"),
            ("GET /apis/g/v1/orders?watch", "watch g - orders - -"),
            ("GET /apis/g/v1/orders?watch=FALSE&watch=1", "list g - orders - -"),
            ("GET /apis/g/v1/orders?watch=0", "list g - orders - -"),
            ("GET /apis/g/v1/watch/namespaces/n/orders/a", "watch g n orders a -"),
            ("POST /apis/g/v1/namespaces/n/orders", "create g n orders - -"),
            ("PUT /apis/g/v1/namespaces/n/orders/a/status", "update g n orders a status"),
            ("PATCH /apis/g/v1/orders/a%2Fscale", "patch g - orders a scale"),
            ("DELETE /apis/g/v1/orders/%27);%20drop", "delete g - orders '); drop -"),
            ("DELETE /apis/g/v1/namespaces/n/orders", "deletecollection g n orders - -"),
            ("GET /api/v1/namespaces", "list  - namespaces - -"),
            ("GET /api/v1/namespaces/n", "get  n namespaces n -"),
            ("PUT /api/v1/namespaces/n/finalize", "update  n namespaces n finalize"),
            ("OPTIONS /apis/g/v1/orders", " g - orders - -"),
        ] {
            let request = resource(line);
            let [namespace, name, subresource] =
                [&request.namespace, &request.name, &request.subresource]
                    .map(|part| part.as_deref().unwrap_or("-"));
            let found = [
                request.verb.as_str(),
                &request.group,
                namespace,
                &request.resource,
                name,
                subresource,
            ];
            assert_eq!(found.join(" "), expected, "{line}");
            assert!(!request.has_extra_segments, "{line}");
        }
    }

    #[test]
    fn discovery_paths_are_not_resources() {
        for path in [
            "/",
            "/api",
            "/api/v1",
            "/apis/g",
            "/apis/g/v1/",
            "/apis/g/v1/watch",
            "/openapi/v3/apis/g/v1",
        ] {
            let expected = NonResourceRequest { method: Method::GET, path: path.to_owned() };
            assert_eq!(parse(&format!("GET {path}")), RequestInfo::NonResource(expected));
        }
    }

    #[test]
    fn empty_and_surplus_segments_are_flagged() {
        for path in ["orders/a/status/more", "namespaces//orders", "orders//status"] {
            assert!(resource(&format!("DELETE /apis/g/v1/{path}")).has_extra_segments, "{path}");
        }
    }

    #[test]
    fn only_a_read_of_exactly_one_name_is_authorized_by_that_name() {
        for (method, query, expected) in [
            ("GET", "fieldSelector=metadata.name%3Da", Some("a")),
            ("GET", "watch=1&fieldSelector=spec.x=1,metadata.name==a", Some("a")),
            ("GET", "fieldSelector=&fieldSelector=metadata.name=a", None),
            ("GET", "fieldSelector=metadata.name!=a", None),
            ("GET", "fieldSelector=metadata.name=a/b", None),
            ("DELETE", "fieldSelector=metadata.name=a", None),
        ] {
            let request = resource(&format!("{method} /apis/g/v1/orders?{query}"));
            assert_eq!(request.authorized_name().as_deref(), expected, "{method} {query}");
        }
    }
}
