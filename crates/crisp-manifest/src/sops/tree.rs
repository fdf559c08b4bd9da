//! Decrypts documents value by value, and digests the values in their written order for the MAC.

use crisp_api::document::{FieldPath, MERGE_KEY, Node};
use ring::digest::{self, SHA256, SHA512};
use serde_json::{Map, Value};

use super::cipher::{Ciphertext, DataKey};
use super::metadata::Metadata;
use super::{AgeKeys, METADATA_KEY, SopsError, hex, is_comment};

pub(super) fn decrypt(
    documents: &[Node],
    metadata: &Metadata,
    keys: &AgeKeys,
) -> Result<Vec<Value>, SopsError> {
    let key = metadata.data_key(keys)?;
    let mut walk = Walk { metadata, key, digest: digest::Context::new(&SHA512), keys: Vec::new() };
    if metadata.mac_only_encrypted {
        walk.digest.update(digest::digest(&SHA256, b"sops").as_ref());
    }
    let root = FieldPath::default();
    let plain = documents.iter().map(|document| walk.object(document, &root));
    let plain = plain.collect::<Result<_, _>>()?;
    let recorded = Ciphertext::parse(&metadata.mac)
        .and_then(|mac| walk.key.open(&mac, &metadata.last_modified));
    let computed = hex(walk.digest.finish().as_ref()).to_uppercase();
    if recorded.as_deref() == Some(computed.as_bytes()) { Ok(plain) } else { Err(SopsError::Mac) }
}

struct Walk<'a> {
    metadata: &'a Metadata,
    key: DataKey,
    digest: digest::Context,
    /// The way to the current value. SOPS leaves the indexes of lists out.
    keys: Vec<&'a str>,
}

impl<'a> Walk<'a> {
    fn value(&mut self, node: &'a Node, at: &FieldPath) -> Result<Value, SopsError> {
        if let Some(items) = node.as_list() {
            let values =
                items.iter().enumerate().filter(|(_, item)| !item.as_str().is_some_and(is_comment));
            return values.map(|(index, item)| self.value(item, &at.index(index))).collect();
        }
        match node.keys().next() {
            Some(_) => self.object(node, at),
            None => self.leaf(node.to_value(), at),
        }
    }

    fn object(&mut self, node: &'a Node, at: &FieldPath) -> Result<Value, SopsError> {
        let mut fields = Map::new();
        let is_root = self.keys.is_empty();
        for key in node.keys().filter(|key| !is_root || *key != METADATA_KEY) {
            let Some(child) = node.get(key) else { continue };
            let written = if key == MERGE_KEY { "<<" } else { key };
            self.keys.push(written);
            let value = self.value(child, &at.key(written))?;
            self.keys.pop();
            if key == MERGE_KEY {
                merge(value, &mut fields);
            } else {
                fields.insert(key.to_owned(), value);
            }
        }
        Ok(Value::Object(fields))
    }

    fn leaf(&mut self, value: Value, at: &FieldPath) -> Result<Value, SopsError> {
        // Nothing stands for an empty value, encrypted or digested.
        if value.is_null() || value.is_object() || value == "" {
            return Ok(value);
        }
        let ciphertext = value.as_str().and_then(Ciphertext::parse);
        if !self.metadata.selection.encrypts(&self.keys).unwrap_or(ciphertext.is_some()) {
            if !self.metadata.mac_only_encrypted {
                self.digest.update(digested(&value).as_bytes());
            }
            return Ok(value);
        }
        let tampered = || SopsError::Tampered(at.clone());
        let ciphertext = ciphertext.ok_or_else(tampered)?;
        let bytes =
            self.key.open(&ciphertext, &(self.keys.join(":") + ":")).ok_or_else(tampered)?;
        let text = String::from_utf8(bytes).map_err(|_| SopsError::NotText(at.clone()))?;
        let plain = typed(&text, ciphertext.value_type).ok_or_else(tampered)?;
        self.digest.update(if plain.is_boolean() { digested(&plain) } else { text }.as_bytes());
        Ok(plain)
    }
}

/// As the reader does: over the keys above it, and the first of a list wins.
fn merge(source: Value, fields: &mut Map<String, Value>) {
    match source {
        Value::Object(source) => fields.extend(source),
        Value::Array(sources) => sources.into_iter().rev().for_each(|it| merge(it, fields)),
        _ => {}
    }
}

fn typed(text: &str, value_type: &str) -> Option<Value> {
    match value_type {
        "str" | "bytes" | "time" => Some(text.into()),
        "int" => text.parse::<i64>().ok().map(Value::from),
        "float" => crisp_api::json::number(text.parse().ok()?).map(Value::Number),
        "bool" => text.to_lowercase().parse().ok().map(Value::Bool),
        _ => None,
    }
}

fn digested(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Bool(true) => "True".to_owned(),
        Value::Bool(false) => "False".to_owned(),
        // With no exponent.
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        other => other.to_string(),
    }
}
