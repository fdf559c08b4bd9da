//! Metadata as the server would judge a new object's, and the names that each built-in kind takes.

use crisp_api::{FieldError, Object, ObjectMeta, names};
use serde_json::{Map, Value};

use crate::identity::{ObjectId, RBAC_GROUP};

const NAME: &str = "metadata.name";
/// What the server adds to a `generateName`, after cutting that to `MAX_PREFIX_LENGTH`.
const SUFFIX: &str = "xxxxx";
const MAX_PREFIX_LENGTH: usize = 58;
/// The controller adds eleven characters to name a Job.
const MAX_CRON_JOB_NAME: usize = 52;

/// The metadata without what the server sets itself, and whether it had unknown fields.
/// `None` if a type is wrong.
pub(super) fn decode(metadata: Value, id: &ObjectId) -> Option<(ObjectMeta, bool)> {
    let decoded =
        Object::decode(Map::from_iter([("metadata".to_owned(), metadata)]).into()).ok()?;
    let ObjectMeta { annotations, finalizers, generate_name, labels, mut name, .. } =
        decoded.object.metadata;
    let mut owner_references = decoded.object.metadata.owner_references;
    // The server drops an owner that is listed twice, so the two are not rivals for control.
    let mut controller = None;
    owner_references.retain(|owner| {
        owner.controller != Some(true) || controller.replace(owner.clone()).as_ref() != Some(owner)
    });
    if name.is_empty() && !generate_name.is_empty() {
        name = generate_name.chars().take(MAX_PREFIX_LENGTH).chain(SUFFIX.chars()).collect();
    }
    let metadata = ObjectMeta {
        annotations,
        finalizers,
        generate_name,
        labels,
        name,
        namespace: id.namespace.clone(),
        owner_references,
        ..ObjectMeta::default()
    };
    Some((metadata, !decoded.unknown_fields.is_empty()))
}

/// What a kind that is not built in takes as a name.
#[derive(Clone, Copy)]
pub(super) enum Names {
    Subdomain,
    PathSegment,
}

pub(super) fn validate(metadata: &ObjectMeta, names: Names) -> Vec<FieldError> {
    let (errors, name) = (metadata.validate(), &metadata.name);
    match names {
        Names::PathSegment if !name.is_empty() => {
            with_name_faults(errors, name, names::path_segment(name))
        }
        _ => errors,
    }
}

/// The faults of a built-in object's own metadata.
pub(super) fn validate_built_in(metadata: &ObjectMeta, id: &ObjectId) -> Vec<FieldError> {
    let errors = metadata.validate();
    let (name, kind) = (metadata.name.as_str(), &id.group_kind);
    let faults = match (kind.group.as_str(), kind.kind.as_str()) {
        ("authentication.k8s.io" | "authorization.k8s.io", _) => Vec::new(),
        _ if name.is_empty() => return errors,
        ("", "Namespace") | ("apps", "StatefulSet") => names::dns_label(name),
        ("", "Service") => names::dns_1035_label(name),
        ("batch", "CronJob") if name.len() > MAX_CRON_JOB_NAME => {
            vec![format!("must be no more than {MAX_CRON_JOB_NAME} characters")]
        }
        (RBAC_GROUP | "certificates.k8s.io" | "apiregistration.k8s.io" | "policy", _)
        | ("", "Event")
        | ("networking.k8s.io", "IPAddress")
        | ("coordination.k8s.io", "LeaseCandidate")
        | ("storage.k8s.io", "CSIDriver") => names::path_segment(name),
        _ => return errors,
    };
    with_name_faults(errors, name, faults)
}

/// Puts `faults` in the place of what the usual rule says of the name.
fn with_name_faults(
    mut errors: Vec<FieldError>,
    name: &str,
    faults: Vec<String>,
) -> Vec<FieldError> {
    errors.retain(|error| error.field != NAME && error.field != "metadata.generateName");
    errors.extend(faults.into_iter().map(|fault| FieldError::invalid(NAME, name, fault)));
    errors
}
