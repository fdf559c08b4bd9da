//! JSON Patch and JSON Merge Patch, within limits that a small body cannot get around.

use json_patch::jsonptr::{Pointer, PointerBuf};
use json_patch::{AddOperation, PatchOperation};
use serde::Deserialize;
use serde_json::Value;

use crate::json;

const MAX_OPERATIONS: usize = 10_000;
const MAX_COPIED_BYTES: usize = 3 << 20;
const OPERATION_TEXTS: [&str; 3] = ["op", "path", "from"];

/// A patch that has been read, and can be applied again if its object changes meanwhile.
#[derive(Clone, Debug)]
pub struct Patch(Kind);

#[derive(Clone, Debug)]
enum Kind {
    Json { operations: Vec<PatchOperation>, unknown_fields: Vec<String> },
    Merge(Value),
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum PatchError {
    #[error("{0}")]
    Malformed(String),
    #[error("The allowed maximum operations in a JSON patch is {MAX_OPERATIONS}, got {0}")]
    TooManyOperations(usize),
    #[error("the copies of a JSON patch may add {MAX_COPIED_BYTES} bytes at most")]
    CopiesTooMuch,
    #[error("the patched object would have more than {} levels of nesting", json::MAX_DEPTH)]
    TooDeep,
    /// The patch is well formed, but does not fit this object.
    #[error("operation {index} of the JSON patch failed: {cause}")]
    Failed { index: usize, cause: String },
}

impl Patch {
    /// An RFC 6902 patch.
    pub fn json(document: Value) -> Result<Self, PatchError> {
        let operations = match document {
            Value::Array(operations) if operations.iter().all(Value::is_object) => operations,
            Value::Null => Vec::new(),
            _ => {
                return Err(PatchError::Malformed(
                    "a JSON patch must be an array of operations".to_owned(),
                ));
            }
        };
        if operations.len() > MAX_OPERATIONS {
            return Err(PatchError::TooManyOperations(operations.len()));
        }
        let mut unknown_fields = Vec::new();
        let operations = (operations.into_iter().enumerate())
            .map(|(index, operation)| read_operation(index, operation, &mut unknown_fields))
            .collect::<Result<_, _>>()?;
        Ok(Self(Kind::Json { operations, unknown_fields }))
    }

    /// What the operations of a JSON patch have beyond the RFC's fields, as `[0].note`.
    pub fn unknown_fields(&self) -> &[String] {
        match &self.0 {
            Kind::Json { unknown_fields, .. } => unknown_fields,
            Kind::Merge(_) => &[],
        }
    }

    /// An RFC 7386 patch.
    pub fn merge(mut document: Value) -> Result<Self, PatchError> {
        if !document.is_object() {
            return Err(PatchError::Malformed("a merge patch must be an object".to_owned()));
        }
        json::normalize_numbers(&mut document);
        Ok(Self(Kind::Merge(document)))
    }

    /// Whether the patch sets or tests the field at `path`, whose names hold no `/` or `~`.
    pub fn mentions(&self, path: &[&str]) -> bool {
        let pointer = format!("/{}", path.join("/"));
        match &self.0 {
            Kind::Merge(patch) => patch.pointer(&pointer).is_some_and(|value| !value.is_null()),
            Kind::Json { operations, .. } => {
                operations.iter().any(|operation| operation.path().as_str() == pointer)
            }
        }
    }

    pub fn apply(&self, mut object: Value) -> Result<Value, PatchError> {
        match &self.0 {
            Kind::Merge(patch) => merge(&mut object, patch),
            Kind::Json { operations, .. } => {
                let mut copied = 0;
                for (index, operation) in operations.iter().enumerate() {
                    let operation = with_plain_indices(&object, operation);
                    check_growth(&object, &operation, &mut copied)?;
                    apply_operation(&mut object, &operation)
                        .map_err(|cause| PatchError::Failed { index, cause })?;
                }
            }
        }
        Ok(object)
    }
}

fn read_operation(
    index: usize,
    mut operation: Value,
    unknown_fields: &mut Vec<String>,
) -> Result<PatchOperation, PatchError> {
    let is_mistyped = |name: &&str| !matches!(operation[name], Value::String(_) | Value::Null);
    if let Some(name) = OPERATION_TEXTS.into_iter().find(is_mistyped) {
        return Err(PatchError::Malformed(format!(
            "in operation {index} of the JSON patch, {name} must be a string"
        )));
    }
    json::normalize_numbers(&mut operation);
    if let Value::Object(fields) = &mut operation {
        let unknown =
            fields.keys().filter(|key| *key != "value" && !OPERATION_TEXTS.contains(&key.as_str()));
        unknown_fields.extend(unknown.map(|key| format!("[{index}].{key}")));
        fields.entry("value").or_insert(Value::Null);
    }
    PatchOperation::deserialize(operation)
        .map_err(|cause| PatchError::Failed { index, cause: cause.to_string() })
}

/// Unlike the RFC, the API server drops the null fields in a list's items too, unless the list replaces an object.
fn merge(target: &mut Value, patch: &Value) {
    match (target, patch) {
        (Value::Object(target), Value::Object(patch)) => {
            for (key, value) in patch {
                if value.is_null() {
                    target.remove(key);
                } else {
                    merge(target.entry(key).or_insert(Value::Null), value);
                }
            }
        }
        (target @ Value::Object(_), _) => target.clone_from(patch),
        (target, _) => *target = without_null_fields(patch),
    }
}

fn without_null_fields(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(without_null_fields).collect(),
        Value::Object(fields) => {
            let set = fields.iter().filter(|(_, field)| !field.is_null());
            set.map(|(key, field)| (key.clone(), without_null_fields(field))).collect()
        }
        other => other.clone(),
    }
}

/// Unlike the RFC, the API server reads `01` as an index, and counts `-1` from the end.
fn with_plain_indices(object: &Value, operation: &PatchOperation) -> PatchOperation {
    let mut operation = operation.clone();
    let (from, path, inserts) = match &mut operation {
        PatchOperation::Add(add) => (None, &mut add.path, true),
        PatchOperation::Copy(copy) => (Some(&mut copy.from), &mut copy.path, true),
        PatchOperation::Move(moved) => (Some(&mut moved.from), &mut moved.path, true),
        PatchOperation::Remove(remove) => (None, &mut remove.path, false),
        PatchOperation::Replace(replace) => (None, &mut replace.path, false),
        PatchOperation::Test(test) => (None, &mut test.path, false),
    };
    *path = plain_pointer(object, path, inserts);
    if let Some(from) = from {
        *from = plain_pointer(object, from, false);
    }
    operation
}

fn plain_pointer(object: &Value, pointer: &Pointer, inserts: bool) -> PointerBuf {
    let (mut plain, mut place, count) = (PointerBuf::new(), object, pointer.count());
    for (depth, token) in pointer.tokens().enumerate() {
        let name = token.decoded().into_owned();
        let inserts = inserts && depth + 1 == count;
        let index = place.as_array().zip(name.parse::<isize>().ok()).and_then(|(items, index)| {
            usize::try_from(index)
                .ok()
                .or_else(|| items.len().checked_add_signed(index + isize::from(inserts)))
        });
        match index {
            Some(index) => {
                // The end of a list may have moved by the time a moved item is put there.
                plain.push_back(if inserts && name == "-1" {
                    "-".to_owned()
                } else {
                    index.to_string()
                });
                place = &place[index];
            }
            None => {
                place = &place[&name];
                plain.push_back(token);
            }
        }
    }
    plain
}

fn check_growth(
    object: &Value,
    operation: &PatchOperation,
    copied: &mut usize,
) -> Result<(), PatchError> {
    let mut copy_of = |source: &PointerBuf| {
        let value = object.pointer(source.as_str())?;
        *copied += json::to_vec(value).len();
        Some(value)
    };
    let placed = match operation {
        PatchOperation::Add(add) => Some(&add.value),
        PatchOperation::Replace(replace) => Some(&replace.value),
        PatchOperation::Copy(copy) => copy_of(&copy.from),
        // Measuring the depth costs as much as a copy, so it is charged as one.
        PatchOperation::Move(moved) if moved.path.count() > moved.from.count() => {
            copy_of(&moved.from)
        }
        PatchOperation::Move(_) | PatchOperation::Remove(_) | PatchOperation::Test(_) => None,
    };
    if *copied > MAX_COPIED_BYTES {
        return Err(PatchError::CopiesTooMuch);
    }
    match placed {
        Some(value) if operation.path().count() + json::depth(value) > json::MAX_DEPTH => {
            Err(PatchError::TooDeep)
        }
        _ => Ok(()),
    }
}

/// Unlike the RFC, the API server takes a field that its object lacks for `null`.
fn apply_operation(object: &mut Value, operation: &PatchOperation) -> Result<(), String> {
    let is_absent_field = |path: &Pointer| {
        let parent = path.parent().and_then(|parent| object.pointer(parent.as_str()));
        parent.is_some_and(Value::is_object) && object.pointer(path.as_str()).is_none()
    };
    let operation = match operation {
        PatchOperation::Test(test) if test.value.is_null() && is_absent_field(&test.path) => {
            return Ok(());
        }
        PatchOperation::Replace(replace) if is_absent_field(&replace.path) => {
            &PatchOperation::Add(AddOperation {
                path: replace.path.clone(),
                value: replace.value.clone(),
            })
        }
        PatchOperation::Copy(copy) if is_absent_field(&copy.from) => {
            &PatchOperation::Add(AddOperation { path: copy.path.clone(), value: Value::Null })
        }
        _ => operation,
    };
    // The caller drops the object on failure, so nothing needs undoing.
    json_patch::patch_unsafe(object, std::slice::from_ref(operation))
        .map_err(|error| format!("{}: {}", crate::Quoted(error.path.as_str()), error.kind))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn patched(
        object: Value,
        operations: impl IntoIterator<Item = Value>,
    ) -> Result<Value, PatchError> {
        Patch::json(operations.into_iter().collect())?.apply(object)
    }

    #[test]
    fn a_test_takes_one_and_one_point_zero_as_equal() {
        let test =
            |value| patched(json!({"a": 1}), [json!({"op": "test", "path": "/a", "value": value})]);
        assert!(test(1.0).is_ok());
        assert!(matches!(test(1.5), Err(PatchError::Failed { index: 0, .. })));
    }

    #[test]
    fn an_absent_field_can_be_replaced_but_not_removed() {
        assert_eq!(
            patched(json!({}), [json!({"op": "replace", "path": "/a", "value": 1})]),
            Ok(json!({"a": 1}))
        );
        assert!(patched(json!({}), [json!({"op": "remove", "path": "/a"})]).is_err());
    }

    #[test]
    fn doubling_by_copies_is_stopped() {
        let copies =
            (0..64).map(|index| json!({"op": "copy", "from": "/a", "path": format!("/a/{index}")}));
        assert_eq!(
            patched(json!({"a": {"text": "0123456789"}}), copies),
            Err(PatchError::CopiesTooMuch)
        );
    }

    #[test]
    fn deepening_by_moves_is_stopped() {
        let wrap = [
            json!({"op": "add", "path": "/b", "value": {}}),
            json!({"op": "move", "from": "/a", "path": "/b/a"}),
            json!({"op": "move", "from": "/b", "path": "/a"}),
        ];
        assert_eq!(
            patched(json!({"a": 1}), wrap.into_iter().cycle().take(900)),
            Err(PatchError::TooDeep)
        );
    }

    #[test]
    fn too_many_operations_are_refused_unread() {
        assert_eq!(
            patched(json!({}), vec![json!({}); 10_001]),
            Err(PatchError::TooManyOperations(10_001))
        );
    }
}
