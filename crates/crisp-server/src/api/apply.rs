//! Server-side apply.

use crisp_api::document::Parsed;
use crisp_api::{Object, Status};
use crisp_schema::Subresource;
use serde_json::Value;

use super::call::Call;
use super::options::SaveOptions;
use super::scale;

/// The fields that one manager has an opinion on.
pub(super) struct Apply {
    pub configuration: Value,
    force: bool,
}

impl Apply {
    pub(super) fn new(
        call: &mut Call,
        document: Parsed,
        force: bool,
        options: &SaveOptions,
    ) -> Result<Self, Status> {
        if !document.value.is_object() {
            return Err(Status::bad_request("an apply patch must be an object"));
        }
        let reported =
            call.report_fields(&document.duplicate_fields, &[], options.field_validation);
        reported.map_err(|failure| {
            failure.of_body(&call.resource.definition().kind, call.resource.version())
        })?;
        // With nowhere to record owners, every field would seem to be someone else's.
        Ok(Self {
            configuration: document.value,
            force: force || !call.resource.stores_managed_fields(),
        })
    }

    /// The object that `old` becomes, or the one to create.
    pub(super) fn to(
        &self,
        call: &mut Call,
        old: Option<&Object>,
        options: &SaveOptions,
    ) -> Result<Object, Status> {
        if let Some(old) = old.filter(|_| call.subresource == Subresource::Scale) {
            return self.to_scale(call, old, options);
        }
        let manager = call.resource.field_manager();
        let merged =
            manager.apply(old, self.configuration.clone(), &call.writer(options), self.force)?;
        let document = Parsed { value: merged.to_value(), duplicate_fields: Vec::new() };
        let object = call.decode_body(
            &document,
            old.map(Object::to_value).as_ref(),
            options.field_validation,
        )?;
        if old.is_none() {
            check_new(call, &object)?;
        }
        Ok(object)
    }

    fn to_scale(
        &self,
        call: &mut Call,
        old: &Object,
        options: &SaveOptions,
    ) -> Result<Object, Status> {
        let (path, writer) =
            (scale::segments(&call.scale_paths()?.spec_replicas_path), call.writer(options));
        let (manager, configuration) = (call.resource.field_manager(), self.configuration.clone());
        let applied = manager.apply_scale(
            old,
            call.scale_of(old)?,
            configuration,
            &path,
            &writer,
            self.force,
        )?;
        let document = Parsed { value: applied.scale.to_value(), duplicate_fields: Vec::new() };
        let rescale = call.decode_scale_body(&document, options.field_validation)?;
        let mut object = call.rescaled(old, rescale)?;
        object.metadata.managed_fields = applied.managed_fields;
        Ok(object)
    }
}

fn check_new(call: &Call, object: &Object) -> Result<(), Status> {
    call.check_name(&object.metadata.name)?;
    match object.metadata.uid.as_str() {
        "" => Ok(()),
        uid => {
            let cause = format!(
                "uid mismatch: the provided object specified UID {uid}, and no existing object was found"
            );
            Err(call.conflict(call.name(), cause))
        }
    }
}
