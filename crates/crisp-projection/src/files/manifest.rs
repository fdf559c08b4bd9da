//! From one document of a file to a projection, or to all that is wrong with it.

use crisp_api::{
    document::{DecodeError, FieldPath, Node, Undecodable},
    suggest,
};

use crate::{API_VERSION, Capabilities, KIND, Projection, Refusal, format::GROUP};

/// How many edits make a slip. The group `build.kubecrisp.io` is four away from ours.
const NEAR_MISS: usize = 3;

const METADATA_FIELDS: [&str; 15] = [
    "name",
    "generateName",
    "namespace",
    "selfLink",
    "uid",
    "resourceVersion",
    "generation",
    "creationTimestamp",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
    "labels",
    "annotations",
    "ownerReferences",
    "finalizers",
    "managedFields",
];

/// Other kinds are ignored, so a slip in either type field would drop a projection without a word.
pub(super) fn is_meant_as_projection(node: &Node) -> bool {
    let text = |field: &str| {
        let key = node.keys().find(|key| key.eq_ignore_ascii_case(field))?;
        node.get(key)?.as_str()
    };
    let is_near = |text: &str, target: &str| {
        text.len().abs_diff(target.len()) <= NEAR_MISS
            && strsim::osa_distance(&text.to_lowercase(), &target.to_lowercase()) <= NEAR_MISS
    };
    let group = text("apiVersion").and_then(|version| version.split('/').next());
    text("kind").is_some_and(|kind| is_near(kind, KIND)) || group.is_some_and(|g| is_near(g, GROUP))
}

/// The projection is of use only if there are no refusals.
pub(super) fn read(node: &Node, capabilities: &Capabilities) -> (Option<Projection>, Vec<Refusal>) {
    let (projection, errors) = match node.decode::<Projection>() {
        Ok(projection) => (Some(projection), Vec::new()),
        Err(Undecodable { errors, remainder }) => (remainder, errors),
    };
    // A field that could not be read looks unset to the later checks.
    let is_echo =
        |refusal: &Refusal| errors.iter().any(|error| refusal.field.starts_with(&error.field));
    let later = projection.iter().flat_map(|projection| projection.refusals(capabilities));

    let mut refusals = envelope_refusals(node);
    refusals.extend(
        errors.iter().map(|DecodeError { field, message, .. }| Refusal::new(field, message)),
    );
    refusals.extend(later.filter(|refusal| !is_echo(refusal)));
    (projection, refusals)
}

/// What the API server would have refused before a cluster object ever reached us.
fn envelope_refusals(node: &Node) -> Vec<Refusal> {
    let mut refusals = Vec::new();
    for (field, expected) in [("apiVersion", API_VERSION), ("kind", KIND)] {
        let message = match node.get(field).and_then(Node::as_str) {
            Some(written) if written == expected => continue,
            Some(written) => format!("unsupported value {written:?}; did you mean {expected:?}?"),
            None => format!("must be {expected}"),
        };
        refusals.push(Refusal::new(field, message));
    }
    let metadata_keys = node.get("metadata").into_iter().flat_map(Node::keys);
    for key in metadata_keys.filter(|key| !METADATA_FIELDS.contains(key)) {
        let message = format!("unknown field {key:?}; {}", suggest::remedy(key, &METADATA_FIELDS));
        refusals.push(Refusal::new(FieldPath::from("metadata").key(key), message));
    }
    for (field, _) in node.duplicate_keys() {
        refusals.push(Refusal::new(field, "duplicate field; write it once"));
    }
    refusals
}
