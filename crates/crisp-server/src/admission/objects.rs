//! The objects under review, as each version of the resource shows them.

use std::sync::Arc;

use crisp_api::Object;
use crisp_schema::FieldManager;
use crisp_store::Resource;
use serde_json::Value;

use crate::api::untouched;

/// The new object and the old one, or their Scales.
pub struct ReviewedObjects {
    resource: Resource,
    is_scale: bool,
    own: Versioned,
    is_changed: bool,
}

/// The objects at one version of the resource.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Versioned {
    /// Of the resource. A Scale's own is always `autoscaling/v1`.
    pub version: String,
    /// Null in a delete.
    pub object: Arc<Value>,
    /// Null in a create.
    pub old_object: Arc<Value>,
}

impl ReviewedObjects {
    pub(crate) fn new(
        resource: Resource,
        is_scale: bool,
        object: Option<&Object>,
        old_object: Option<&Object>,
    ) -> Self {
        let tree =
            |object: Option<&Object>| Arc::new(object.map(Object::to_value).unwrap_or_default());
        let version = resource.version().to_owned();
        let own = Versioned { version, object: tree(object), old_object: tree(old_object) };
        Self { resource, is_scale, own, is_changed: false }
    }

    /// At the version that the client used.
    pub fn own(&self) -> &Versioned {
        &self.own
    }

    /// Every served version, in the projection's order.
    pub fn versions(&self) -> Vec<String> {
        self.resource.versions().map(|resource| resource.version().to_owned()).collect()
    }

    /// The group, version and kind of the objects at `version`.
    pub fn kind_at<'a>(&'a self, version: &'a str) -> [&'a str; 3] {
        let definition = self.resource.definition();
        if self.is_scale {
            ["autoscaling", "v1", "Scale"]
        } else {
            [&definition.group, version, &definition.kind]
        }
    }

    /// `version` is one of [`ReviewedObjects::versions`].
    pub fn at(&self, version: &str) -> Versioned {
        let convert = |object: &Arc<Value>| match self.other(version) {
            Some(other) if !object.is_null() => {
                Arc::new(self.resource.convert(Value::clone(object), &other, &Value::Null))
            }
            _ => Arc::clone(object),
        };
        Versioned {
            version: version.to_owned(),
            object: convert(&self.own.object),
            old_object: convert(&self.own.old_object),
        }
    }

    /// Takes what a mutation made of `seen`, and defaults it. Unknown fields stay until the write.
    ///
    /// Returns whether it differs from `seen`, or why it is no object.
    pub fn replace(&mut self, seen: &Versioned, mutated: Value) -> Result<bool, String> {
        if mutated == *seen.object {
            return Ok(false);
        }
        let decoded = Object::decode(mutated.clone()).map_err(|cause| cause.to_string())?;
        if decoded.object.kind.is_empty() {
            return Err("Object 'Kind' is missing".to_owned());
        }
        let (other, mut object) = (self.other(&seen.version), mutated.clone());
        if !self.is_scale {
            other.as_ref().unwrap_or(&self.resource).compiled_schema().apply_defaults(&mut object);
            untouched::restore(&mut object, &mutated, &seen.old_object);
        }
        if let Some(other) = other {
            object = other.convert(object, &self.resource, &self.own.object);
        }
        (self.own.object, self.is_changed) = (Arc::new(object), true);
        Ok(true)
    }

    /// The object of `seen` with an apply configuration laid over it, or why that cannot be.
    pub fn merged(&self, seen: &Versioned, configuration: Value) -> Result<Value, String> {
        let (object, other) = (Value::clone(&seen.object), self.other(&seen.version));
        if self.is_scale {
            return FieldManager::overlay_scale(object, configuration);
        }
        other.as_ref().unwrap_or(&self.resource).field_manager().overlay(object, configuration)
    }

    pub(crate) fn into_changed(self) -> Option<Value> {
        self.is_changed.then(|| Arc::unwrap_or_clone(self.own.object))
    }

    /// The resource at `version`, if the objects look different there.
    fn other(&self, version: &str) -> Option<Resource> {
        let differs = !self.is_scale && version != self.own.version;
        differs.then(|| self.resource.versions().find(|other| other.version() == version))?
    }
}
