//! What a PUT or a PATCH wants an object to become.

use crisp_api::document::Parsed;
use crisp_api::{FieldError, Object, Patch, PatchError, Status};
use crisp_schema::Subresource;

use super::apply::Apply;
use super::call::Call;
use super::decode::field_complaints;
use super::negotiation::Format;
use super::request_body::{self, RequestBody};
use super::save_options::SaveOptions;

const JSON_PATCH: &str = "application/json-patch+json";
const MERGE_PATCH: &str = "application/merge-patch+json";
const APPLY_YAML: &str = "application/apply-patch+yaml";
const APPLY_CBOR: &str = "application/apply-patch+cbor";

/// Strategic merge needs Go types, so a custom resource has none.
pub(super) const PATCH_TYPES: [&str; 4] = [JSON_PATCH, MERGE_PATCH, APPLY_YAML, APPLY_CBOR];

const VERSION_FIELD: [&str; 2] = ["metadata", "resourceVersion"];

pub(super) enum Edit {
    Replace(Parsed),
    /// With what is wrong with the fields of the patch itself.
    Patch {
        patch: Patch,
        complaints: Vec<String>,
    },
    Apply(Apply),
}

impl Edit {
    pub(super) async fn read_patch(
        call: &mut Call,
        body: RequestBody<'_>,
    ) -> Result<(Self, SaveOptions), Status> {
        let media_type = body.media_type();
        let format = match media_type {
            JSON_PATCH | MERGE_PATCH => Format::Json,
            APPLY_YAML => Format::Yaml,
            APPLY_CBOR => Format::Cbor,
            _ => return Err(request_body::unsupported_media_type(&PATCH_TYPES.join(", "))),
        };
        let (bytes, is_apply, force) =
            (body.bytes().await?, format != Format::Json, call.parameters.flag("force"));
        let fault = match (is_apply, call.parameters.text("fieldManager"), force) {
            (true, None, _) => {
                Some(FieldError::required("fieldManager", "is required for apply patch"))
            }
            (false, _, Some(_)) => {
                Some(FieldError::forbidden("force", "may not be specified for non-apply patch"))
            }
            _ => None,
        };
        let options = SaveOptions::parse(call, "PatchOptions", fault.into_iter().collect())?;
        let document = request_body::parse(&bytes, format)?;
        if is_apply {
            return Ok((
                Self::Apply(Apply::new(call, document, force == Some(true), &options)?),
                options,
            ));
        }
        let read = if media_type == JSON_PATCH { Patch::json } else { Patch::merge };
        let patch = read(document.value).map_err(patch_failure)?;
        let mut complaints = field_complaints(&document.duplicate_fields, patch.unknown_fields());
        if media_type == JSON_PATCH {
            complaints.iter_mut().for_each(|complaint| complaint.insert_str(0, "json patch "));
        }
        Ok((Self::Patch { patch, complaints }, options))
    }

    /// Whether the client said which version it means to change.
    pub(super) fn names_version(&self) -> bool {
        let document = match self {
            Self::Patch { patch, .. } => return patch.mentions(&VERSION_FIELD),
            Self::Replace(document) => &document.value,
            Self::Apply(apply) => &apply.configuration,
        };
        document[VERSION_FIELD[0]][VERSION_FIELD[1]]
            .as_str()
            .is_some_and(|version| !version.is_empty())
    }

    /// Whether it holds only while the row has some content.
    pub(super) fn tests_content(&self) -> bool {
        matches!(self, Self::Patch { patch, .. } if patch.tests_outside("/metadata/finalizers"))
    }

    /// The uid in a PUT, which must be the stored one.
    pub(super) fn uid_precondition(&self) -> Option<&str> {
        let Self::Replace(document) = self else { return None };
        document.value["metadata"]["uid"].as_str().filter(|uid| !uid.is_empty())
    }

    /// The object that `old` becomes, with its managed fields.
    pub(super) fn to(
        &self,
        call: &mut Call,
        old: &Object,
        options: &SaveOptions,
    ) -> Result<Object, Status> {
        let (validation, is_scale) =
            (options.field_validation, call.subresource == Subresource::Scale);
        let patched = |value, patch: &Patch| {
            Ok::<_, Status>(Parsed {
                value: patch.apply(value).map_err(patch_failure)?,
                duplicate_fields: Vec::new(),
            })
        };
        let mut object = match self {
            Self::Apply(apply) => return apply.to(call, Some(old), options),
            Self::Replace(document) if is_scale => {
                let rescale = call.decode_scale_body(document, validation)?;
                call.rescaled(old, rescale)?
            }
            Self::Replace(document) => {
                call.decode_body(document, Some(&old.to_value()), validation)?
            }
            Self::Patch { patch, complaints } if is_scale => {
                let document = patched(call.scale_of(old)?.to_value(), patch)?;
                let rescale = call
                    .decode_scale(&document, complaints, validation)
                    .map_err(|failure| failure.of_patch(&document.value))?;
                call.rescaled(old, rescale)?
            }
            Self::Patch { patch, complaints } => {
                let stored = old.to_value();
                let document = patched(stored.clone(), patch)?;
                call.decode(&document, complaints, Some(&stored), validation)
                    .map_err(|failure| failure.of_patch(&document.value))?
            }
        };
        call.track_ownership(Some(old), &mut object, options);
        Ok(object)
    }
}

fn patch_failure(error: PatchError) -> Status {
    match error {
        PatchError::Malformed(_) | PatchError::TooDeep => Status::bad_request(error.to_string()),
        PatchError::TooManyOperations(_) | PatchError::CopiesTooMuch => Status::too_large(error),
        PatchError::Failed { .. } => Status::patch_rejected(error),
    }
}
