//! Finds the resource that a request is for.

use crisp_api::{Quoted, Status, names};
use crisp_schema::Subresource;
use crisp_store::Resource;

use super::Api;
use crate::{ResourceRequest, Verb};

impl Api {
    /// The garbage collector takes a 404 for the end of an owner, and deletes what that owns. So a
    /// replica that could not load a projection must not deny objects that the others serve.
    fn unserved(&self, request: &ResourceRequest) -> Status {
        let ResourceRequest { group, version, name, .. } = request;
        if self.options.standalone
            || name.is_none()
            || !self.catalogue.is_incomplete(group, version)
        {
            return Status::no_such_path();
        }
        Status::service_unavailable(format!(
            "a projection of {group}/{version} is not loaded; \
             `kubectl crisp status` or the server's log says why"
        ))
    }

    /// Finds the resource, if it serves this verb at this path.
    pub(super) fn route(
        &self,
        request: &ResourceRequest,
    ) -> Result<(Resource, Subresource), Status> {
        let served = self.catalogue.served();
        let resource = served.find(&request.group, &request.version, &request.resource);
        let resource = resource
            .filter(|_| !request.has_extra_segments)
            .ok_or_else(|| self.unserved(request))?;
        let spans_namespaces =
            request.name.is_none() && matches!(request.verb, Verb::List | Verb::Watch);
        match (resource.definition().is_namespaced(), &request.namespace) {
            (false, Some(_)) => return Err(Status::no_such_path()),
            (true, None) if !spans_namespaces => return Err(Status::no_such_path()),
            _ => {}
        }
        let verbs = resource.verbs();
        let (subresource, verbs) = match request.subresource.as_deref() {
            None => (Subresource::None, &verbs.resource),
            Some("status") if !verbs.status.is_empty() => (Subresource::Status, &verbs.status),
            Some("scale") if !verbs.scale.is_empty() => (Subresource::Scale, &verbs.scale),
            Some(_) => {
                let name = request.name.as_deref().unwrap_or_default();
                return Err(Status::not_found(&request.group, &request.resource, name));
            }
        };
        let verb = request.verb.as_str();
        if !verbs.iter().any(|served| served.as_str() == verb) {
            return Err(Status::verb_not_supported(&request.group, &request.resource, verb));
        }
        match (request.verb, &request.name) {
            (Verb::Create, Some(_)) => {
                Err(Status::verb_not_supported(&request.group, &request.resource, verb))
            }
            (Verb::Update | Verb::Patch, None) => Err(Status::bad_request("name must be provided")),
            (_, Some(name)) if let Some(fault) = names::path_segment(name).first() => Err(
                Status::bad_request(format!("Name parameter invalid: {}: {fault}", Quoted(name))),
            ),
            _ => Ok((resource.clone(), subresource)),
        }
    }
}
