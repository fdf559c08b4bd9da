//! APIServices of crisp's that lead nowhere. One of them keeps every namespace from being deleted.

use std::collections::HashSet;

use super::{Leftover, Object};
use crate::api_service::{API_SERVICES, ApiService};
use crate::projections::Stored;

pub(super) fn leftovers(services: Vec<ApiService>, projections: &[Stored]) -> Vec<Leftover> {
    let declared: HashSet<String> = (projections.iter().filter_map(|p| p.declared.as_ref()))
        .flat_map(|declared| declared.served_versions().map(|v| declared.api_service_name(v)))
        .collect();
    let is_dead = |service: &ApiService| {
        service.is_managed()
            && service.is_available() == Some(false)
            && !declared.contains(service.name())
    };
    let leftover = |service: ApiService| Leftover {
        why: format!("undeclared and unavailable: {}", service.reason()),
        object: Object {
            kind: "apiservice",
            collection: API_SERVICES.to_owned(),
            metadata: service.0.metadata,
        },
        bindings: Vec::new(),
    };
    services.into_iter().filter(is_dead).map(leftover).collect()
}
