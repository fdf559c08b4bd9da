//! How to tell, with no key, what SOPS wrote.

use crisp_api::document::Node;
use serde_json::Value;

use super::METADATA_KEY;
use super::cipher::{Ciphertext, PREFIX};
use crate::fields::text;

/// Other tools start their values so too, as in `ENC[PKCS7,…]`.
const MASK: &str = "ENC[";
/// Any of them tells SOPS's own section from a field that is only called `sops`.
const METADATA_FIELDS: [&str; 3] = ["mac", "version", "lastmodified"];

/// Whether SOPS encrypted the value, wherever it stands.
pub(crate) fn is_ciphertext(text: &str) -> bool {
    text.starts_with(PREFIX)
}

/// For a value of an object that is known to be encrypted, where every `ENC[…]` goes unchecked.
pub(crate) fn is_masked(value: &Value) -> bool {
    text(value).starts_with(MASK)
}

/// Whether `test` holds for the value, or for any inside it.
pub(crate) fn any_value(value: &Value, test: &impl Fn(&Value) -> bool) -> bool {
    match value {
        Value::Object(fields) => fields.values().any(|it| any_value(it, test)),
        Value::Array(items) => items.iter().any(|it| any_value(it, test)),
        _ => test(value),
    }
}

pub(crate) fn quotes_ciphertext(message: &str) -> bool {
    message.contains(PREFIX)
}

/// Whether an item of a list is only a comment, which SOPS encrypts as an item.
pub(crate) fn is_comment(item: &str) -> bool {
    Ciphertext::parse(item).is_some_and(|item| item.value_type == "comment")
}

/// Whether the document has SOPS's own section.
pub(crate) fn has_metadata(document: &Node) -> bool {
    let section = document.get(METADATA_KEY);
    section.is_some_and(|it| METADATA_FIELDS.iter().any(|field| it.get(field).is_some()))
}

/// Removes SOPS's own section, which is no part of the object, and says whether there was one.
pub(crate) fn remove_metadata(object: &mut Value) -> bool {
    METADATA_FIELDS.iter().any(|field| object[METADATA_KEY].get(field).is_some())
        && object.as_object_mut().and_then(|fields| fields.remove(METADATA_KEY)).is_some()
}

/// Whether an object has encrypted values. The item of a list has them with no section of its own.
pub(crate) fn is_encrypted(json: &[u8]) -> bool {
    // The search spares most objects a tree.
    if !str::from_utf8(json).is_ok_and(|json| json.contains(MASK)) {
        return false;
    }
    let mut object = crisp_api::document::read_json(json).map(|it| it.value).unwrap_or_default();
    remove_metadata(&mut object) || any_value(&object, &|it| is_ciphertext(text(it)))
}
