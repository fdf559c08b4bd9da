//! What the server does to a custom resource between decoding it and storing it.

use crisp_api::{FieldError, Object, Status, Time};
use crisp_schema::{Part, Prior, Subresource, Writer};

use super::call::Call;
use super::options::SaveOptions;
use super::scale;

const STATUS: &str = "status";

impl Call {
    pub(super) fn writer<'a>(&self, options: &'a SaveOptions) -> Writer<'a> {
        Writer { manager: &options.field_manager, subresource: self.subresource, now: Time::now() }
    }

    /// Notes who set which fields, in a write that is no apply.
    pub(super) fn track_ownership(
        &self,
        old: Option<&Object>,
        object: &mut Object,
        options: &SaveOptions,
    ) {
        let (manager, writer) = (self.resource.field_manager(), self.writer(options));
        match (old, self.scale_paths()) {
            _ if !self.resource.stores_managed_fields() => {}
            (Some(old), Ok(paths)) if self.subresource == Subresource::Scale => {
                manager.update_scale(
                    old,
                    object,
                    &scale::segments(&paths.spec_replicas_path),
                    &writer,
                );
            }
            _ => manager.update(old, object, &writer),
        }
    }

    /// Resets what a client may not set in a new object.
    pub(super) fn prepare_create(&self, object: &mut Object) {
        if self.has_status_subresource() {
            object.content.remove(STATUS);
        }
        let metadata = &mut object.metadata;
        metadata.uid = uuid::Uuid::new_v4().to_string();
        metadata.creation_timestamp = Some(Time::now());
        metadata.generation = Some(1);
        (metadata.deletion_timestamp, metadata.deletion_grace_period_seconds) = (None, None);
    }

    /// Gives a new object the status that a CRD's would show by default.
    pub(super) fn default_status(&self, object: &mut Object) {
        if self.has_status_subresource() {
            let mut defaulted = serde_json::json!({});
            self.resource.compiled_schema().apply_defaults(&mut defaulted);
            object
                .content
                .extend(defaulted.as_object_mut().and_then(|fields| fields.remove_entry(STATUS)));
        }
    }

    /// Takes from `old` whatever this request may not change.
    pub(super) fn prepare_update(&self, mut object: Object, old: &Object) -> Object {
        if self.subresource == Subresource::Status {
            let (status, managed_fields) =
                (object.content.remove_entry(STATUS), object.metadata.managed_fields);
            object = old.clone();
            object.content.remove(STATUS);
            object.content.extend(status);
            object.metadata.managed_fields = managed_fields;
            return object;
        }
        if self.has_status_subresource() {
            object.content.remove(STATUS);
            object
                .content
                .extend(old.content.get(STATUS).map(|status| (STATUS.to_owned(), status.clone())));
        }
        let has_new_content = object.content != old.content;
        let (new, old) = (&mut object.metadata, &old.metadata);
        new.resource_version.clone_from(&old.resource_version);
        // Only a dry run shows it. The database keeps the real one.
        new.generation =
            old.generation.map(|generation| generation.saturating_add(has_new_content.into()));
        new.creation_timestamp = old.creation_timestamp;
        new.deletion_timestamp = old.deletion_timestamp.or(new.deletion_timestamp);
        new.deletion_grace_period_seconds =
            new.deletion_grace_period_seconds.or(old.deletion_grace_period_seconds);
        if new.uid.is_empty() {
            new.uid.clone_from(&old.uid);
        }
        object
    }

    /// Refuses an object that breaks the rules for metadata, the schema or its CEL rules.
    pub(super) fn validate(&mut self, object: &Object, old: Option<&Object>) -> Result<(), Status> {
        let (schema, definition) = (self.resource.compiled_schema(), self.resource.definition());
        let name = &object.metadata.name;
        if object.kind != definition.kind {
            return self.check(
                name,
                &[FieldError::invalid(
                    "kind",
                    object.kind.as_str(),
                    format!("must be {}", definition.kind),
                )],
            );
        }
        // Rules count on defaults, which a row may lack.
        let as_rules_see = |object: &Object| {
            let mut value = object.to_value();
            if old.is_some() {
                schema.apply_defaults(&mut value);
            }
            value
        };
        let part = if self.subresource == Subresource::Status { Part::Status } else { Part::Whole };
        let prior = Prior {
            metadata: old.map_or_else(
                || object.metadata.validate(),
                |old| object.metadata.validate_update(&old.metadata),
            ),
            scale: definition
                .subresources
                .scale
                .as_ref()
                .map(|paths| scale::faults(paths, object, part))
                .unwrap_or_default(),
        };
        let validation =
            schema.validate(&as_rules_see(object), old.map(as_rules_see).as_ref(), part, prior);
        self.check(name, &validation.errors)?;
        self.warnings.extend(validation.warnings);
        Ok(())
    }

    fn has_status_subresource(&self) -> bool {
        self.resource.definition().subresources.status.is_some()
    }
}
