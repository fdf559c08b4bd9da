//! The API behind the front: routes an allowed request to a resource's verb, or to a document about the resources.

mod call;
mod create;
mod delete;
mod documents;
mod envelope;
mod failure;
mod negotiation;
mod options;
mod read;
mod request_body;
mod response;
mod update;
mod watch;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use crisp_api::{Reason, Status, UserInfo};
use crisp_store::{Catalogue, Resource};
use http::request::Parts;
use http::{Request, Response};
use hyper::body::Incoming;

use self::call::Call;
use self::documents::Documents;
use self::negotiation::Output;
use self::options::Parameters;
use self::request_body::RequestBody;
use crate::body::status_response;
use crate::{Body, Handler, RequestInfo, ResourceRequest, Verb};

#[derive(Clone, Debug)]
pub struct ApiOptions {
    /// Also serve what clients expect of a whole cluster: `/api`, and read-only namespaces.
    pub standalone: bool,
    /// A watch that names no timeout ends after one to two times this.
    pub min_request_timeout: Duration,
}

/// Serves the resources of a [`Catalogue`] as the API server serves custom resources.
pub struct Api {
    catalogue: Arc<Catalogue>,
    documents: Documents,
    options: ApiOptions,
}

impl Api {
    pub fn new(catalogue: Arc<Catalogue>, options: ApiOptions) -> Self {
        Self {
            documents: Documents::new(catalogue.clone(), options.standalone),
            catalogue,
            options,
        }
    }

    async fn serve(
        &self,
        head: &Parts,
        body: Incoming,
        request: ResourceRequest,
        user: Arc<UserInfo>,
    ) -> Result<Response<Body>, Status> {
        let resource = self.route(&request)?;
        let (verb, is_collection) =
            (request.verb, matches!(request.verb, Verb::List | Verb::DeleteCollection));
        let output = Output::negotiate(&head.headers, is_collection)?;
        let parameters = Parameters::parse(head.uri.query());
        let mut call = Call { resource, request, parameters, user, output, warnings: Vec::new() };
        let body = RequestBody::new(&head.headers, body);
        let answer = match verb {
            Verb::Get => read::get(&mut call).await,
            Verb::List => read::list(&mut call).await,
            Verb::Watch => watch::watch(&call, self.options.min_request_timeout).await,
            Verb::Create => create::create(&mut call, body).await,
            Verb::Update => update::replace(&mut call, body).await,
            Verb::Patch => update::patch(&mut call, body).await,
            Verb::Delete => delete::delete(&mut call, body).await,
            Verb::DeleteCollection => delete::delete_collection(&mut call, body).await,
            Verb::Proxy | Verb::Unknown => Err(method_not_allowed()),
        };
        let mut response =
            answer.unwrap_or_else(|status| response::failure(&status, call.output.format));
        response::add_warnings(&mut response, &call.warnings);
        Ok(response)
    }

    /// Finds the resource, if it serves this verb at this path.
    fn route(&self, request: &ResourceRequest) -> Result<Resource, Status> {
        let served = self.catalogue.served();
        let resource = served.find(&request.group, &request.version, &request.resource);
        let resource =
            resource.filter(|_| !request.has_extra_segments).ok_or_else(Status::no_such_path)?;
        let spans_namespaces =
            request.name.is_none() && matches!(request.verb, Verb::List | Verb::Watch);
        match (resource.definition().is_namespaced(), &request.namespace) {
            (false, Some(_)) => return Err(Status::no_such_path()),
            (true, None) if !spans_namespaces => return Err(Status::no_such_path()),
            _ => {}
        }
        if request.subresource.is_some() {
            let name = request.name.as_deref().unwrap_or_default();
            return Err(Status::not_found(&request.group, &request.resource, name));
        }
        let verb = request.verb.as_str();
        if !resource.verbs().resource.iter().any(|served| served.as_str() == verb) {
            return Err(match request.verb {
                Verb::Unknown => method_not_allowed(),
                _ => Status::verb_not_supported(&request.group, &request.resource, verb),
            });
        }
        match (request.verb, &request.name) {
            (Verb::Create, Some(_)) => {
                Err(Status::verb_not_supported(&request.group, &request.resource, verb))
            }
            (Verb::Update | Verb::Patch, None) => Err(Status::bad_request("name must be provided")),
            _ => Ok(resource.clone()),
        }
    }
}

fn method_not_allowed() -> Status {
    Status::failure(
        Reason::MethodNotAllowed,
        "the server does not allow this method on the requested resource",
    )
}

#[async_trait]
impl Handler for Api {
    async fn handle(
        &self,
        request: Request<Incoming>,
        info: RequestInfo,
        user: Arc<UserInfo>,
    ) -> Response<Body> {
        let (head, body) = request.into_parts();
        let answer = match info {
            RequestInfo::Resource(request) if !request.group.is_empty() => {
                self.serve(&head, body, request, user).await
            }
            info => self.documents.answer(&head, &info, &user).await,
        };
        response::compress(answer.unwrap_or_else(|status| status_response(&status)), &head.headers)
            .await
    }
}
