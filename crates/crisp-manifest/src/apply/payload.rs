//! An object as it is sent, and the values of it that nobody may see.

use std::cmp::Reverse;

use base64::prelude::{BASE64_STANDARD, Engine};
use crisp_api::go;
use serde_json::Value;

use super::vigil::Verdict;
use crate::fields::as_text;
use crate::manifest::Manifest;
use crate::sealed::Decrypted;
use crate::sops;

/// A shorter value is no secret to hide, and would blank out parts of words.
const MIN_SECRET_BYTES: usize = 3;

/// It has no `Debug`, so that no value can reach a log.
pub(super) struct Payload {
    pub(super) object: Value,
    pub(super) secrets: Secrets,
}

/// Longest first.
#[derive(Default)]
pub(super) struct Secrets(Vec<String>);

impl Payload {
    /// `rendered` is the manifest as the plan gives it.
    pub(super) fn new(manifest: &Manifest, rendered: Value, decrypted: &Decrypted) -> Self {
        let mut object = rendered.clone();
        decrypted.fill(manifest, &mut object);
        let mut texts = Vec::new();
        if sops::is_encrypted(manifest.json()) {
            revealed(&object, &rendered, &mut texts);
        }
        if manifest.is("", "Secret") {
            encode_string_data(&mut object);
            let mut values = Vec::new();
            for section in ["data", "stringData"] {
                revealed(&object[section], &Value::Null, &mut values);
            }
            for text in values {
                texts.extend(go::decode_base64(&text).and_then(|it| String::from_utf8(it).ok()));
                texts.push(text);
            }
        }
        // The output names the object anyway.
        let id = manifest.id();
        texts.retain(|text| ![&id.group_kind.kind, &id.name, &id.namespace].contains(&text));
        Self { object, secrets: Secrets::new(&texts) }
    }
}

impl Secrets {
    fn new(texts: &[String]) -> Self {
        let whole_and_lines =
            texts.iter().flat_map(|text| [text.as_str()].into_iter().chain(text.lines()));
        let spellings = whole_and_lines.map(str::trim).flat_map(|text| {
            let quoted = Value::from(text).to_string();
            [text.to_owned(), quoted[1..quoted.len() - 1].to_owned()]
        });
        let mut all: Vec<String> =
            spellings.filter(|text| text.len() >= MIN_SECRET_BYTES).collect();
        all.sort_by_key(|text| Reverse(text.len()));
        Self(all)
    }

    /// A server's refusal, a webhook's warning or a controller's status may quote what it was
    /// given.
    pub(super) fn redact(&self, text: &str) -> String {
        // A placeholder that is no word cannot be mistaken for a secret in its turn.
        let marked = self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "\0"));
        marked.replace('\0', "<redacted>")
    }

    /// Blanks only what the verdict quotes from the object's status: a blank in our own words would
    /// tell what it stands for.
    pub(super) fn redact_status(&self, verdict: Verdict, object: &Value) -> Verdict {
        if self.0.is_empty() {
            return verdict;
        }
        let mut quotes = Vec::new();
        revealed(&object["status"], &Value::Null, &mut quotes);
        quotes.sort_by_key(|quote| Reverse(quote.len()));
        verdict.map_text(|text| {
            let redact = |text: String, quote: &String| text.replace(quote, &self.redact(quote));
            quotes.iter().fold(text.to_owned(), redact)
        })
    }
}

/// The server does not track who owns a key of `stringData`, so one that left the input would stay.
fn encode_string_data(secret: &mut Value) {
    let is_map = |section: &str| secret[section].is_null() || secret[section].is_object();
    let Some(texts) = secret["stringData"].as_object().filter(|_| is_map("data")) else { return };
    let encode = |(key, text): (&String, &Value)| {
        let text = if text.is_null() { "" } else { text.as_str()? };
        Some((key.clone(), BASE64_STANDARD.encode(text)))
    };
    // What is no string is left for the server to refuse.
    let Some(encoded) = texts.iter().map(encode).collect::<Option<Vec<_>>>() else { return };
    encoded.into_iter().for_each(|(key, value)| secret["data"][key] = value.into());
    secret.as_object_mut().map(|fields| fields.remove("stringData"));
}

/// The values of `clear` that `encrypted` does not show.
fn revealed(clear: &Value, encrypted: &Value, texts: &mut Vec<String>) {
    match clear {
        _ if clear == encrypted || clear.is_boolean() => {}
        Value::Object(fields) => {
            fields.iter().for_each(|(key, it)| revealed(it, &encrypted[key], texts))
        }
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(at, it)| revealed(it, &encrypted[at], texts))
        }
        _ => {
            texts.push(as_text(clear));
            // As the server would print it.
            texts.extend(clear.as_f64().filter(|_| clear.is_f64()).map(go::float));
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_a_status_quotes_is_redacted() {
        let secrets = Secrets::new(&["failed".to_owned(), "hunter2".to_owned()]);
        let object = json!({"status": {"conditions": [{"message": "hunter2 is weak"}]}});
        assert_eq!(
            secrets.redact_status(Verdict::Failed("failed (hunter2 is weak)".into()), &object),
            Verdict::Failed("failed (<redacted> is weak)".into())
        );
    }
}
