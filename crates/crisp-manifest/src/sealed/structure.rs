//! The fields that say what an object is and what it needs.
//! SOPS encrypts them too unless it is told otherwise, and nothing can be ordered without them.

use crisp_api::document::FieldPath;
use serde_json::Value;

use crate::fields::keys;
use crate::kinds::{CRD_GROUP, CRD_KIND};
use crate::manifest::Manifest;
use crate::references::{self, PROJECTION_GROUP};
use crate::secret_sources::SECTIONS;
use crate::written::annotation_field;
use crate::{annotation, authoring, sops};

const IDENTITY: [&str; 4] = ["apiVersion", "kind", "metadata.name", "metadata.namespace"];
/// Beside the name in a reference, these say where the target is, and whether it must exist.
const QUALIFIERS: [&str; 3] = ["kind", "namespace", "optional"];

/// Whether more is encrypted than the data of a Secret or a ConfigMap.
pub(super) fn may_be_hidden(object: &Manifest) -> bool {
    let mut value = object.to_value();
    sops::remove_metadata(&mut value);
    let holder = if authoring::is_authored(object) { "/spec" } else { "" };
    if let Some(fields) = value.pointer_mut(holder).and_then(Value::as_object_mut) {
        fields.retain(|name, _| !SECTIONS.contains(&name.as_str()));
    }
    sops::any_value(&value, &sops::is_masked)
}

/// `clear` is the object decrypted.
pub(super) fn fields(clear: &Manifest) -> Vec<FieldPath> {
    let value = clear.value();
    let mut fields = Vec::from(IDENTITY.map(FieldPath::from));
    fields.extend(annotation::of(value).map(|(name, _)| annotation_field(&name)));
    if authoring::is_authored(clear) {
        let settings = keys(&value["spec"]).filter(|name| !SECTIONS.contains(name));
        fields.extend(settings.map(|name| FieldPath::from("spec").key(name)));
        fields.push("metadata".into());
    } else if clear.is(CRD_GROUP, CRD_KIND) {
        fields.push("spec".into());
    } else if clear.is(PROJECTION_GROUP, crisp_projection::KIND) {
        fields.push("spec.resource".into());
    } else if clear.is("", "Secret") {
        fields.extend(["type".into(), annotation_field("kubernetes.io/service-account.name")]);
    }
    for reference in references::of(clear) {
        let around = reference.path.segments().split_last().map_or(&[][..], |(_, rest)| rest);
        let around: FieldPath = around.iter().cloned().collect();
        fields.extend(QUALIFIERS.map(|name| around.key(name)));
        fields.extend(reference.keys.into_iter().map(|(_, field)| field));
        fields.push(reference.path);
    }
    fields
}
