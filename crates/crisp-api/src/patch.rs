//! JSON Patch and JSON Merge Patch, within limits that a small body cannot get around.

mod merge;
mod operations;

use json_patch::PatchOperation;
use serde_json::Value;

use self::merge::merge;
use self::operations::{apply_operations, read_operation};
use crate::json;

const MAX_OPERATIONS: usize = 10_000;
const MAX_COPIED_BYTES: usize = 3 << 20;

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

    /// Whether the patch tests anything that is not at or under the JSON pointer `within`.
    pub fn tests_outside(&self, within: &str) -> bool {
        let Kind::Json { operations, .. } = &self.0 else { return false };
        let tests = operations.iter().filter(|it| matches!(it, PatchOperation::Test(_)));
        tests
            .map(|test| format!("{}/", test.path()))
            .any(|it| !it.starts_with(&format!("{within}/")))
    }

    pub fn apply(&self, mut object: Value) -> Result<Value, PatchError> {
        match &self.0 {
            Kind::Merge(patch) => merge(&mut object, patch),
            Kind::Json { operations, .. } => apply_operations(&mut object, operations)?,
        }
        Ok(object)
    }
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
    fn only_a_test_of_another_field_is_outside() {
        let cases = [
            ("test", "/a", false),
            ("test", "/a/0", false),
            ("test", "/ab", true),
            ("add", "/b", false),
        ];
        for (op, path, is_outside) in cases {
            let patch = Patch::json(json!([{"op": op, "path": path, "value": 1}])).unwrap();
            assert_eq!(patch.tests_outside("/a"), is_outside, "{op} {path}");
        }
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
