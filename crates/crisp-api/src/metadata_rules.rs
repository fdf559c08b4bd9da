//! What the API server demands of any object's metadata.

use std::collections::BTreeSet;

use crate::quote::is_invisible;
use crate::shown::go_json;
use crate::{
    CauseType, FieldError, ManagedFieldsEntry, ObjectMeta, OwnerReference, Quoted, json, names,
};

/// How often one fault is reported, since each report quotes the whole value.
const MAX_REPEATS: usize = 8;
/// Beyond this, no more items of a list or a map are looked at. An answer repeats each at length.
const MAX_FAULTS: usize = 4096;
const MAX_ANNOTATION_BYTES: usize = 256 * 1024;
const MAX_SUBRESOURCE_BYTES: usize = 256;

impl ObjectMeta {
    /// The faults of a new object's metadata. A generated name has been filled in.
    pub fn validate(&self) -> Vec<FieldError> {
        let mut errors = Vec::new();
        if !self.generate_name.is_empty() {
            let faults = names::dns_subdomain(&names::completed(&self.generate_name));
            errors.extend(invalid("metadata.generateName", &self.generate_name, faults));
        }
        if self.name.is_empty() {
            errors.push(FieldError::required("metadata.name", "name or generateName is required"));
        } else {
            errors.extend(invalid("metadata.name", &self.name, names::dns_subdomain(&self.name)));
        }
        self.validate_namespace(&mut errors);
        self.validate_mutable_fields(&mut errors);
        errors
    }

    /// The faults of an embedded resource's metadata. It needs no name, and any name that fits in a
    /// URL will do.
    pub fn validate_embedded(&self) -> Vec<FieldError> {
        let mut errors = Vec::new();
        let prefix = &self.generate_name;
        errors.extend(invalid("metadata.generateName", prefix, names::path_segment_prefix(prefix)));
        errors.extend(invalid("metadata.name", &self.name, names::path_segment(&self.name)));
        self.validate_namespace(&mut errors);
        if let Some(generation @ ..0) = self.generation {
            let detail = "must be greater than or equal to 0";
            errors.push(FieldError::invalid("metadata.generation", generation, detail));
        }
        self.validate_mutable_fields(&mut errors);
        errors
    }

    /// The faults of metadata that is to replace `old`.
    pub fn validate_update(&self, old: &Self) -> Vec<FieldError> {
        let mut errors = Vec::new();
        let held: BTreeSet<_> = old.finalizers.iter().collect();
        let added: BTreeSet<_> =
            self.finalizers.iter().filter(|name| !held.contains(name)).collect();
        if old.deletion_timestamp.is_some() && !added.is_empty() {
            let added: Vec<_> = added.into_iter().map(|name| Quoted(name).to_string()).collect();
            let rule = "no new finalizers can be added if the object is being deleted";
            let detail = format!("{rule}, found new finalizers []string{{{}}}", added.join(", "));
            errors.push(FieldError::forbidden("metadata.finalizers", detail));
        }
        let immutable = |field, value| FieldError::invalid(field, value, "field is immutable");
        if self.name != old.name {
            errors.push(immutable("metadata.name", json::to_value(&self.name)));
        }
        if self.uid != old.uid {
            errors.push(immutable("metadata.uid", json::to_value(&self.uid)));
        }
        if self.deletion_timestamp != old.deletion_timestamp {
            errors.push(immutable(
                "metadata.deletionTimestamp",
                json::to_value(&self.deletion_timestamp),
            ));
        }
        if self.deletion_grace_period_seconds != old.deletion_grace_period_seconds {
            let seconds = json::to_value(&self.deletion_grace_period_seconds);
            errors.push(immutable("metadata.deletionGracePeriodSeconds", seconds));
        }
        self.validate_mutable_fields(&mut errors);
        errors
    }

    /// Whether the annotations together are small enough.
    pub fn annotations_fit(&self) -> bool {
        let sizes = self.annotations.iter().map(|(key, value)| key.len() + value.len());
        sizes.sum::<usize>() <= MAX_ANNOTATION_BYTES
    }

    fn validate_namespace(&self, errors: &mut Vec<FieldError>) {
        let namespace = &self.namespace;
        if !namespace.is_empty() {
            errors.extend(invalid("metadata.namespace", namespace, names::dns_label(namespace)));
        }
    }

    fn validate_mutable_fields(&self, errors: &mut Vec<FieldError>) {
        check_each(&self.labels, errors, |(key, value), errors| {
            errors.extend(invalid("metadata.labels", key, names::qualified_name(key)));
            errors.extend(invalid("metadata.labels", value, names::label_value(value)));
        });
        check_each(self.annotations.keys(), errors, |key, errors| {
            let faults = names::qualified_name(&key.to_ascii_lowercase());
            errors.extend(invalid("metadata.annotations", key, faults));
        });
        if !self.annotations_fit() {
            errors.push(FieldError::too_long("metadata.annotations", MAX_ANNOTATION_BYTES));
        }
        validate_owners(&self.owner_references, errors);
        check_each(self.managed_fields.iter().enumerate(), errors, |(index, entry), errors| {
            validate_manager(entry, index, errors);
        });
        check_each(&self.finalizers, errors, |name, errors| {
            errors.extend(invalid("metadata.finalizers", name, names::qualified_name(name)));
        });
        if ["orphan", "foregroundDeletion"]
            .iter()
            .all(|name| self.finalizers.iter().any(|held| held == name))
        {
            let detail = "finalizer orphan and foregroundDeletion cannot be both set";
            errors.push(FieldError::invalid(
                "metadata.finalizers",
                self.finalizers.clone(),
                detail,
            ));
        }
    }
}

fn check_each<T>(
    items: impl IntoIterator<Item = T>,
    errors: &mut Vec<FieldError>,
    mut check: impl FnMut(T, &mut Vec<FieldError>),
) {
    for item in items {
        if errors.len() >= MAX_FAULTS {
            return;
        }
        check(item, errors);
    }
}

fn invalid(field: &str, value: &str, faults: Vec<String>) -> impl Iterator<Item = FieldError> {
    faults.into_iter().map(move |fault| FieldError::invalid(field, value, fault))
}

fn validate_manager(entry: &ManagedFieldsEntry, index: usize, errors: &mut Vec<FieldError>) {
    let field = |name| format!("metadata.managedFields[{index}].{name}");
    if !matches!(entry.operation.as_str(), "Apply" | "Update") {
        let detail = "must be `Apply` or `Update`";
        errors.push(FieldError::invalid(field("operation"), &*entry.operation, detail));
    }
    if !matches!(entry.fields_type.as_str(), "" | "FieldsV1") {
        errors.push(FieldError::invalid(
            field("fieldsType"),
            &*entry.fields_type,
            "must be `FieldsV1`",
        ));
    }
    errors.extend(ManagedFieldsEntry::check_manager(&field("manager"), &entry.manager));
    if entry.subresource.len() > MAX_SUBRESOURCE_BYTES {
        errors.push(FieldError::too_long(field("subresource"), MAX_SUBRESOURCE_BYTES));
    }
}

impl ManagedFieldsEntry {
    pub const MAX_MANAGER_BYTES: usize = 128;

    /// The faults of a field manager's name, which stands at `field`.
    pub fn check_manager(field: &str, manager: &str) -> impl Iterator<Item = FieldError> {
        let is_too_long = manager.len() > Self::MAX_MANAGER_BYTES;
        let length = is_too_long.then(|| FieldError::too_long(field, Self::MAX_MANAGER_BYTES));
        let unprintable = manager.char_indices().filter(|(_, c)| is_invisible(*c));
        length.into_iter().chain(unprintable.take(MAX_REPEATS).map(move |(at, character)| {
            let code = u32::from(character);
            let detail = format!("invalid character U+{code:04X} (at position {at})");
            FieldError::invalid(field, manager, detail)
        }))
    }
}

/// The value goes into the detail as text, which keeps its fields in the order of the API's type.
fn invalid_owners(owners: &(impl serde::Serialize + ?Sized), detail: &str) -> FieldError {
    let detail = format!("{}: {detail}", go_json(owners));
    FieldError::new(CauseType::FieldValueInvalid, "metadata.ownerReferences", None, detail)
}

fn validate_owners(owners: &[OwnerReference], errors: &mut Vec<FieldError>) {
    let mut controller: Option<&OwnerReference> = None;
    let mut rivals = 0..MAX_REPEATS;
    check_each(owners, errors, |owner, errors| {
        errors.extend(owner.missing_fields().map(|(field, value, called)| {
            let detail = format!("{called}must not be empty");
            FieldError::invalid(format!("metadata.ownerReferences.{field}"), value, detail)
        }));
        if owner.kind == "Event" && matches!(owner.api_version.as_str(), "v1" | "/v1") {
            errors.push(invalid_owners(owner, "/v1, Kind=Event is disallowed from being an owner"));
        }
        if owner.controller != Some(true) {
            return;
        }
        if let Some(first) = controller.filter(|_| rivals.next().is_some()) {
            let detail = format!(
                "Only one reference can have Controller set to true. Found \"true\" in references \
                 for {}/{} and {}/{}",
                first.kind, first.name, owner.kind, owner.name
            );
            errors.push(invalid_owners(owners, &detail));
        }
        controller.get_or_insert(owner);
    });
}

impl OwnerReference {
    /// Whether the reference says whom it means.
    pub fn is_complete(&self) -> bool {
        self.missing_fields().next().is_none()
    }

    /// Each as its field, its value, and what the message calls it.
    fn missing_fields(&self) -> impl Iterator<Item = (&'static str, &str, &'static str)> {
        let version = self
            .api_version
            .split_once('/')
            .map_or(self.api_version.as_str(), |(_, version)| version);
        let no_version =
            (version.is_empty() || version.contains('/')).then_some(self.api_version.as_str());
        let others = [("kind", &self.kind), ("name", &self.name), ("uid", &self.uid)];
        let empty = others
            .into_iter()
            .filter(|(_, value)| value.is_empty())
            .map(|(field, _)| (field, "", ""));
        no_version.map(|value| ("apiVersion", value, "version ")).into_iter().chain(empty)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Time;

    fn fields(errors: Vec<FieldError>) -> Vec<String> {
        errors.into_iter().map(|error| error.field).collect()
    }

    #[test]
    fn every_fault_is_reported_with_its_field() {
        let metadata = ObjectMeta {
            name: "Bad".into(),
            generate_name: "fine-".into(),
            labels: [("a".into(), "-".into())].into(),
            owner_references: vec![OwnerReference {
                api_version: "v1".into(),
                kind: "K".into(),
                ..Default::default()
            }],
            ..Default::default()
        };
        assert_eq!(
            fields(metadata.validate()),
            [
                "metadata.name",
                "metadata.labels",
                "metadata.ownerReferences.name",
                "metadata.ownerReferences.uid"
            ]
        );
    }

    #[test]
    fn thousands_of_controllers_give_a_few_faults() {
        let text = || "v1".to_owned();
        let owner = OwnerReference {
            api_version: text(),
            kind: text(),
            name: text(),
            uid: text(),
            controller: Some(true),
            ..Default::default()
        };
        let metadata =
            ObjectMeta { name: text(), owner_references: vec![owner; 5000], ..Default::default() };
        assert_eq!(metadata.validate().len(), MAX_REPEATS);
    }

    #[test]
    fn a_terminating_object_may_lose_finalizers_but_not_gain_them() {
        let old = ObjectMeta {
            deletion_timestamp: Some(Time::now()),
            finalizers: vec!["a".into()],
            ..Default::default()
        };
        assert_eq!(ObjectMeta { finalizers: vec![], ..old.clone() }.validate_update(&old), []);
        let gained = ObjectMeta { finalizers: vec!["b".into()], ..old.clone() };
        assert_eq!(fields(gained.validate_update(&old)), ["metadata.finalizers"]);
    }

    #[test]
    fn the_character_before_a_prefixs_final_dash_is_not_judged() {
        let faults = |prefix: &str| {
            let (name, generate_name) = ("a".into(), prefix.into());
            fields(ObjectMeta { name, generate_name, ..Default::default() }.validate())
        };
        assert!(faults("a_-").is_empty());
        assert_eq!(faults("_a-"), ["metadata.generateName"]);
    }
}
