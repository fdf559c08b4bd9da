//! An object that is not stored yet, at another version of its projection.

use crisp_projection::ScaleSubresource;
use serde_json::{Map, Value};

use crate::Resource;
use crate::mapper::Field;

impl Resource {
    /// This resource at each served version, in the projection's order.
    pub fn versions(&self) -> impl Iterator<Item = Self> {
        (0..self.plan.versions.len()).map(|index| Self { plan: self.plan.clone(), index })
    }

    /// Where this version has the parts of a Scale.
    pub fn scale_paths(&self) -> Option<&ScaleSubresource> {
        self.version_plan().scale.as_ref()
    }

    /// `object` as the version `target` shows it: each column's value moves to its path there.
    ///
    /// A column that this version does not map is taken from `earlier`, which is at `target` or null.
    pub fn convert(&self, mut object: Value, target: &Self, earlier: &Value) -> Value {
        let (from, to) = (self.mapper().fields(), target.mapper().fields());
        let is_among = |field: &Field, others: &[Field]| {
            others.iter().any(|other| other.column == field.column && other.path == field.path)
        };
        let value_of = |field: &Field| match from.iter().find(|own| own.column == field.column) {
            Some(own) => get(&object, &own.path).cloned(),
            None => get(earlier, &field.path).cloned(),
        };
        let arriving = to.iter().filter(|field| !is_among(field, from));
        let arriving: Vec<_> = arriving.map(|field| (field, value_of(field))).collect();
        for leaving in from.iter().filter(|field| !is_among(field, to)) {
            remove(&mut object, &leaving.path);
        }
        for (field, value) in arriving {
            match value {
                Some(value) => set(&mut object, &field.path, value),
                None => drop(remove(&mut object, &field.path)),
            }
        }
        set(&mut object, &["apiVersion".to_owned()], target.api_version().into());
        object
    }
}

fn get<'a>(object: &'a Value, path: &[String]) -> Option<&'a Value> {
    path.iter().try_fold(object, |place, name| place.get(name))
}

fn set(place: &mut Value, path: &[String], value: Value) {
    let Some((name, rest)) = path.split_first() else { return *place = value };
    if !place.is_object() {
        *place = Map::new().into();
    }
    set(&mut place[name], rest, value);
}

/// Also removes the parents that held nothing else. Says whether that leaves `place` empty.
fn remove(place: &mut Value, path: &[String]) -> bool {
    let (Some((name, rest)), Value::Object(fields)) = (path.split_first(), place) else {
        return false;
    };
    let goes = fields.get_mut(name).is_some_and(|field| rest.is_empty() || remove(field, rest));
    goes && fields.remove(name).is_some() && fields.is_empty()
}
