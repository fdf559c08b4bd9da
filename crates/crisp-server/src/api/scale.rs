//! `/scale`: an `autoscaling/v1` Scale, made of three fields of the object.

use crisp_api::document::Parsed;
use crisp_api::{Object, ObjectMeta, Status};
use crisp_projection::ScaleSubresource;
use serde_json::{Value, json};

use super::call::Call;
use super::decode::{DecodeFailure, field_complaints};
use super::save_options::FieldValidation;

const API_VERSION: &str = "autoscaling/v1";
const KIND: &str = "Scale";

/// What a write to `/scale` asks for.
pub(super) struct Rescale {
    pub replicas: i32,
    pub metadata: ObjectMeta,
}

pub(super) fn segments(path: &str) -> Vec<&str> {
    path.trim_start_matches('.').split('.').collect()
}

fn at<'a>(object: &'a Object, path: &str) -> Option<&'a Value> {
    object.get(&segments(path)).filter(|value| !value.is_null())
}

impl Call {
    pub(super) fn scale_paths(&self) -> Result<&ScaleSubresource, Status> {
        self.resource.scale_paths().ok_or_else(Status::no_such_path)
    }

    /// A count that is absent is 0.
    pub(super) fn scale_of(&self, object: &Object) -> Result<Object, Status> {
        let paths = self.scale_paths()?;
        let count =
            |path: &str| match at(object, path).map(|value| value.as_i64().map(i32::try_from)) {
                None => Ok(0),
                Some(Some(Ok(count))) => Ok(count),
                Some(_) => {
                    Err(Status::internal(format!("the object's {path} is not a 32-bit integer")))
                }
            };
        let ObjectMeta { name, namespace, uid, resource_version, creation_timestamp, .. } =
            object.metadata.clone();
        let metadata = ObjectMeta {
            name,
            namespace,
            uid,
            resource_version,
            creation_timestamp,
            ..ObjectMeta::default()
        };
        let mut scale = Object {
            api_version: API_VERSION.to_owned(),
            kind: KIND.to_owned(),
            metadata,
            ..Object::default()
        };
        let wanted = count(&paths.spec_replicas_path)?;
        scale.set(&["spec"], if wanted == 0 { json!({}) } else { json!({"replicas": wanted}) });
        scale.set(&["status", "replicas"], count(&paths.status_replicas_path)?.into());
        let selector =
            paths.label_selector_path.as_deref().and_then(|path| at(object, path)?.as_str());
        if let Some(selector) = selector.filter(|selector| !selector.is_empty()) {
            scale.set(&["status", "selector"], selector.into());
        }
        Ok(scale)
    }

    pub(super) fn decode_scale(
        &mut self,
        document: &Parsed,
        complaints: &[String],
        validation: FieldValidation,
    ) -> Result<Rescale, DecodeFailure> {
        let decoded = Object::decode(document.value.clone())
            .map_err(|cause| DecodeFailure::Malformed(cause.to_string()))?;
        let mut scale = decoded.object;
        if !matches!(scale.kind.as_str(), "" | KIND) {
            return Err(DecodeFailure::Malformed(format!("the kind must be {KIND}")));
        }
        let replicas = match scale.content.get("spec").filter(|spec| !spec.is_null()) {
            Some(spec) if !spec.is_object() => None,
            _ => at(&scale, ".spec.replicas")
                .map_or(Some(0), |replicas| replicas.as_i64()?.try_into().ok()),
        };
        let replicas = replicas.ok_or_else(|| {
            DecodeFailure::Malformed("spec.replicas must be a 32-bit integer".to_owned())
        })?;
        let unknown = [decoded.unknown_fields, unknown_fields(&scale)].concat();
        self.report(
            [complaints, &field_complaints(&document.duplicate_fields, &unknown)].concat(),
            validation,
        )?;
        if !scale.api_version.is_empty() {
            self.check_api_version(&scale, API_VERSION).map_err(DecodeFailure::Refused)?;
        }
        self.place_in_namespace(&mut scale).map_err(DecodeFailure::Refused)?;
        Ok(Rescale { replicas, metadata: scale.metadata })
    }

    pub(super) fn decode_scale_body(
        &mut self,
        document: &Parsed,
        validation: FieldValidation,
    ) -> Result<Rescale, Status> {
        self.decode_scale(document, &[], validation).map_err(|failure| failure.of_body(KIND, "v1"))
    }

    /// The object with the count that `rescale` asks for, under the version and uid that it names.
    pub(super) fn rescaled(&self, old: &Object, rescale: Rescale) -> Result<Object, Status> {
        let mut object = old.clone();
        object.set(&segments(&self.scale_paths()?.spec_replicas_path), rescale.replicas.into());
        let ObjectMeta { name, uid, resource_version, .. } = rescale.metadata;
        object.metadata = ObjectMeta { name, uid, resource_version, ..object.metadata };
        Ok(object)
    }
}

fn unknown_fields(scale: &Object) -> Vec<String> {
    let mut unknown = Vec::new();
    for (part, value) in &scale.content {
        let known: &[&str] = match part.as_str() {
            "spec" => &["replicas"],
            "status" => &["replicas", "selector"],
            _ => {
                unknown.push(part.clone());
                continue;
            }
        };
        let fields = value.as_object().into_iter().flat_map(|fields| fields.keys());
        unknown.extend(
            fields
                .filter(|field| !known.contains(&field.as_str()))
                .map(|field| format!("{part}.{field}")),
        );
    }
    unknown
}
