//! What a PUT or a PATCH wants an object to become.

use crisp_api::document::Parsed;
use crisp_api::{FieldError, Object, Patch, PatchError, Reason, Status};
use crisp_schema::Subresource;

use super::apply::Apply;
use super::call::Call;
use super::negotiation::Format;
use super::options::SaveOptions;
use super::request_body::{self, RequestBody};

const JSON_PATCH: &str = "application/json-patch+json";
const MERGE_PATCH: &str = "application/merge-patch+json";
const APPLY_YAML: &str = "application/apply-patch+yaml";
const APPLY_CBOR: &str = "application/apply-patch+cbor";

/// Strategic merge needs Go types, so a custom resource has none.
pub(super) const PATCH_TYPES: [&str; 4] = [JSON_PATCH, MERGE_PATCH, APPLY_YAML, APPLY_CBOR];

const VERSION_FIELD: [&str; 2] = ["metadata", "resourceVersion"];

pub(super) enum Edit {
    Replace(Parsed),
    Patch { patch: Patch, duplicate_fields: Vec<String> },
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
        Ok((Self::Patch { patch, duplicate_fields: document.duplicate_fields }, options))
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

    /// The object that `old` becomes, with its managed fields.
    pub(super) fn to(
        &self,
        call: &mut Call,
        old: &Object,
        options: &SaveOptions,
    ) -> Result<Object, Status> {
        let (validation, is_scale) =
            (options.field_validation, call.subresource == Subresource::Scale);
        let patched = |value, patch: &Patch, duplicate_fields: &Vec<String>| {
            Ok::<_, Status>(Parsed {
                value: patch.apply(value).map_err(patch_failure)?,
                duplicate_fields: duplicate_fields.clone(),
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
            Self::Patch { patch, duplicate_fields } if is_scale => {
                let document = patched(call.scale_of(old)?.to_value(), patch, duplicate_fields)?;
                let rescale = call
                    .decode_scale(&document, validation)
                    .map_err(|failure| failure.of_patch(&document.value))?;
                call.rescaled(old, rescale)?
            }
            Self::Patch { patch, duplicate_fields } => {
                let stored = old.to_value();
                let document = patched(stored.clone(), patch, duplicate_fields)?;
                call.decode(&document, Some(&stored), validation)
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
        PatchError::Failed { .. } => Status::failure(Reason::Invalid, error.to_string()),
    }
}
