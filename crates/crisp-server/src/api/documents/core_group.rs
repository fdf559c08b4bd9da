//! What clients expect of the core group when there is no cluster:
//! namespaces, and events, of which there are none.

mod view;

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use crisp_api::{Status, UserInfo, json, names};
use crisp_store::{Catalogue, Selection, WatchStart};
use futures_util::{StreamExt, stream};
use http::request::Parts;
use http::{Response, StatusCode};
use serde_json::json;

use self::view::View;
use super::Answer;
use super::discovery::{Discovery, GroupVersionKind, ResourceEntry};
use super::namespaces::Namespaces;
use crate::api::list_options::ListOptions;
use crate::api::negotiation::{Format, Output, not_acceptable};
use crate::api::options::Parameters;
use crate::api::response;
use crate::{Body, ResourceRequest, Verb};

const NAME_LABEL: &str = "kubernetes.io/metadata.name";
const WATCH_TIMEOUT: Duration = Duration::from_secs(30 * 60);

struct Kind {
    name: &'static str,
    plural: &'static str,
    short_name: &'static str,
    scope: &'static str,
}

const NAMESPACE: Kind =
    Kind { name: "Namespace", plural: "namespaces", short_name: "ns", scope: "Cluster" };
const EVENT: Kind = Kind { name: "Event", plural: "events", short_name: "ev", scope: "Namespaced" };

pub(super) struct CoreGroup {
    discovery: Discovery,
    namespaces: Namespaces,
    catalogue: Arc<Catalogue>,
}

impl CoreGroup {
    pub(super) fn new(catalogue: Arc<Catalogue>) -> Self {
        let discovery = Discovery::of_core([EVENT, NAMESPACE].iter().map(Kind::entry).collect());
        Self { discovery, namespaces: Namespaces::new(Arc::clone(&catalogue)), catalogue }
    }

    pub(super) fn discovery(&self) -> &Discovery {
        &self.discovery
    }

    pub(super) async fn answer(
        &self,
        head: &Parts,
        request: &ResourceRequest,
        user: &Arc<UserInfo>,
    ) -> Answer {
        let kind = route(request)?;
        let output = Output::negotiate(&head.headers, request.verb == Verb::List)?;
        let parameters = Parameters::parse(head.uri.query());
        let view = View { kind, form: output.form, include: parameters.include_object()? };
        let answer =
            |document| Ok(response::answer(StatusCode::OK, json::to_vec(&document), output.format));
        let has_objects = kind.plural == NAMESPACE.plural;
        if request.verb == Verb::Get {
            let name = request.name.as_deref().unwrap_or_default();
            let exists = has_objects && names::is_dns_label(name);
            return if exists {
                answer(view.one(name))
            } else {
                Err(Status::not_found("", kind.plural, name))
            };
        }
        let options = ListOptions::parse(&parameters, request)?;
        let shows_objects = request.verb == Verb::List
            || matches!(options.watch_start(), WatchStart::Initial { .. });
        let names = if has_objects && shows_objects {
            self.select(&options.selection, user).await?
        } else {
            Vec::new()
        };
        match (request.verb, output.format) {
            (Verb::List, _) => answer(view.list(&names)),
            (_, Format::Json) => Ok(watch(&view, &names, &options, &self.catalogue)),
            _ => Err(not_acceptable(Format::Json.media_type())),
        }
    }

    async fn select(
        &self,
        Selection { labels, fields, .. }: &Selection,
        user: &Arc<UserInfo>,
    ) -> Result<Vec<String>, Status> {
        if let Some(term) = fields.terms().iter().find(|term| field("", &term.field).is_none()) {
            return Err(Status::bad_request(format!("field label not supported: {}", term.field)));
        }
        let mut names: Vec<_> = match fields.exact_value("metadata.name") {
            Some(name) => vec![name.to_owned()],
            None => self.namespaces.list(user).await.into_iter().collect(),
        };
        names.retain(|name| {
            names::is_dns_label(name)
                && labels.matches(|key| (key == NAME_LABEL).then_some(name.as_str()))
                && fields
                    .terms()
                    .iter()
                    .all(|term| field(name, &term.field).is_some_and(|value| term.matches(value)))
        });
        Ok(names)
    }
}

fn route(request: &ResourceRequest) -> Result<&'static Kind, Status> {
    let is_plain =
        request.version == "v1" && request.subresource.is_none() && !request.has_extra_segments;
    let kind = match request.resource.as_str() {
        "namespaces" if is_plain && request.namespace == request.name => &NAMESPACE,
        "events" if is_plain => &EVENT,
        _ => return Err(Status::no_such_path()),
    };
    match request.verb {
        Verb::Get | Verb::List | Verb::Watch => Ok(kind),
        verb => Err(Status::verb_not_supported("", kind.plural, verb.as_str())),
    }
}

/// The value of a field by which namespaces can be selected.
fn field<'a>(namespace: &'a str, field: &str) -> Option<&'a str> {
    match field {
        "metadata.name" => Some(namespace),
        "status.phase" => Some("Active"),
        _ => None,
    }
}

/// Sends the initial events, and then nothing until the timeout or a shutdown.
fn watch(
    view: &View,
    names: &[String],
    options: &ListOptions,
    catalogue: &Catalogue,
) -> Response<Body> {
    let added = names.iter().map(|name| ("ADDED", view.one(name)));
    let ends_with_bookmark =
        matches!(options.watch_start(), WatchStart::Initial { end_with_bookmark: true, .. });
    let mut lines = Vec::new();
    for (r#type, object) in
        added.chain(ends_with_bookmark.then(|| ("BOOKMARK", view.end_of_initial_events())))
    {
        json::write(&mut lines, &json!({"type": r#type, "object": object}));
        lines.push(b'\n');
    }
    let timeout = options.timeout.unwrap_or(WATCH_TIMEOUT);
    let end = tokio::time::timeout(timeout, catalogue.watches_closed());
    let chunks = stream::iter([Ok(Bytes::from(lines))]).chain(stream::pending().take_until(end));
    Body::stream(chunks).into_response(Format::Json.media_type())
}

impl Kind {
    fn entry(&self) -> ResourceEntry {
        ResourceEntry {
            resource: self.plural.to_owned(),
            response_kind: GroupVersionKind::new("", "v1", self.name),
            scope: self.scope,
            singular_resource: self.name.to_lowercase(),
            verbs: vec!["get", "list", "watch"],
            short_names: vec![self.short_name.to_owned()],
            categories: Vec::new(),
            subresources: Vec::new(),
        }
    }
}
