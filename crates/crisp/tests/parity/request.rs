//! Turns a step into the HTTP request that it stands for.

use crisp_api::document::to_yaml;
use crisp_testbed::{Client, Request};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Value, json};

use crate::format::{Encoding, Step};
use crate::plan::Kind;
use crate::template::{Variables, overlay, to_json, without_absent};

/// What a URL cannot hold. `%`, `&` and `+` keep their meaning.
const ESCAPED: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'#')
    .add(b'<')
    .add(b'>')
    .add(b'`')
    .add(b'{')
    .add(b'}')
    .add(b'\\')
    .add(b'^')
    .add(b'|');

/// Ends a watch whose events never come.
const WATCH_SECONDS: u32 = 10;
const SELF_DESCRIBED_CBOR: [u8; 3] = [0xd9, 0xd9, 0xf7];

pub(crate) struct Draft<'a> {
    pub client: &'a Client,
    pub kind: &'a Kind,
    pub step: &'a Step,
    pub variables: &'a Variables,
}

impl Draft<'_> {
    /// The JSON that is sent, before it is encoded.
    pub(crate) fn document(&self) -> Option<Value> {
        let step = self.step;
        let options = step.delete.as_ref().or(step.delete_collection.as_ref());
        let whole = (step.body.as_ref().or(step.merge.as_ref()).or(step.json_patch.as_ref()))
            .or(options.filter(|options| !options.is_null()));
        let document = whole.map(|whole| self.variables.value(whole)).or_else(|| self.object());
        document.map(without_absent)
    }

    pub(crate) fn request(&self, document: Option<&Value>) -> Request {
        let step = self.step;
        let target = format!("{}{}", self.path(), self.query());
        let target = utf8_percent_encode(&target, ESCAPED).to_string();
        let mut request = self.client.request(self.method(), &target);
        let body = (step.text.as_ref().map(|text| self.variables.text(text).into_bytes()))
            .or_else(|| step.hex.as_deref().map(from_hex))
            .or_else(|| document.map(|document| encode(document, step.encoding)));
        let content_type =
            step.content_type.as_deref().or(body.as_ref().map(|_| self.media_type()));
        let usual = [("Content-Type", content_type), ("Accept", step.accept.as_deref())];
        let usual = usual
            .into_iter()
            .filter_map(|(name, value)| Some((name, value.filter(|value| !value.is_empty())?)));
        for (name, value) in
            usual.chain(step.headers.iter().map(|(name, value)| (name.as_str(), value.as_str())))
        {
            request = request.header(name, &self.variables.text(value));
        }
        match body {
            Some(body) => request.body(body),
            None => request,
        }
    }

    fn object(&self) -> Option<Value> {
        let step = self.step;
        let spec = step.create.as_ref().or(step.update.as_ref()).or(step.apply.as_ref())?;
        let current = step.update.as_ref().map(|_| self.client.get(&self.object_path()));
        let mut object = match current.filter(|current| current.status == 200) {
            Some(current) => current.json(),
            None => json!({
                "apiVersion": self.api_version(),
                "kind": "Widget",
                "metadata": {"name": self.name()},
            }),
        };
        if spec != "$(same)" {
            object["spec"] = self.variables.value(spec);
        }
        for (key, part) in [("metadata", &step.metadata), ("status", &step.status)] {
            if let Some(part) = part {
                overlay(&mut object[key], self.variables.value(part));
            }
        }
        if let Some(root) = &step.with {
            overlay(&mut object, self.variables.value(root));
        }
        Some(object)
    }

    fn method(&self) -> &str {
        let step = self.step;
        let patch = step.apply.as_ref().or(step.merge.as_ref()).or(step.json_patch.as_ref());
        let methods = [
            ("POST", step.create.is_some()),
            ("PUT", step.update.is_some()),
            ("PATCH", patch.is_some()),
            ("DELETE", step.delete.is_some() || step.delete_collection.is_some()),
        ];
        let of_action = methods.into_iter().find(|(_, is_it)| *is_it).map(|(method, _)| method);
        step.method.as_deref().or(of_action).unwrap_or("GET")
    }

    fn media_type(&self) -> &'static str {
        match (self.step, self.step.encoding) {
            (Step { apply: Some(_), .. }, Encoding::Cbor) => "application/apply-patch+cbor",
            (Step { apply: Some(_), .. }, _) => "application/apply-patch+yaml",
            (Step { merge: Some(_), .. }, _) => "application/merge-patch+json",
            (Step { json_patch: Some(_), .. }, _) => "application/json-patch+json",
            (_, Encoding::Json) => "application/json",
            (_, Encoding::Yaml) => "application/yaml",
            (_, Encoding::Cbor) => "application/cbor",
        }
    }

    fn api_version(&self) -> String {
        format!("{}/{}", self.kind.group, self.step.version.as_deref().unwrap_or("v1"))
    }

    fn name(&self) -> String {
        self.variables.text(self.step.object.as_deref().unwrap_or("$(name)"))
    }

    pub(crate) fn collection_path(&self) -> String {
        let usual = if self.kind.definition.is_namespaced() { "$(namespace)" } else { "" };
        match self.variables.text(self.step.namespace.as_deref().unwrap_or(usual)).as_str() {
            "" => format!("/apis/{}/widgets", self.api_version()),
            namespace => format!("/apis/{}/namespaces/{namespace}/widgets", self.api_version()),
        }
    }

    pub(crate) fn object_path(&self) -> String {
        format!("{}/{}", self.collection_path(), self.name())
    }

    fn path(&self) -> String {
        let step = self.step;
        let is_collection = step.create.is_some()
            || step.delete_collection.is_some()
            || step.list.is_some()
            || step.watch.is_some();
        let path = match &step.path {
            Some(path) => self.variables.text(path),
            None if is_collection => self.collection_path(),
            None => self.object_path(),
        };
        step.sub.iter().fold(path, |path, sub| format!("{path}/{sub}"))
    }

    fn query(&self) -> String {
        let step = self.step;
        let manager = step.manager.as_deref().or(step.apply.as_ref().map(|_| "parity"));
        let parts = [
            step.get.clone().or_else(|| step.list.clone()).or_else(|| step.watch.clone()),
            step.query.clone(),
            step.watch.as_ref().map(|_| format!("watch=true&timeoutSeconds={WATCH_SECONDS}")),
            manager.map(|manager| format!("fieldManager={manager}")),
            step.force.map(|force| format!("force={force}")),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().filter(|part| !part.is_empty()).collect();
        if parts.is_empty() {
            String::new()
        } else {
            self.variables.text(&format!("?{}", parts.join("&")))
        }
    }
}

fn encode(document: &Value, encoding: Encoding) -> Vec<u8> {
    match encoding {
        Encoding::Json => to_json(document).into_bytes(),
        Encoding::Yaml => to_yaml(document).into_bytes(),
        Encoding::Cbor => {
            let mut bytes = SELF_DESCRIBED_CBOR.to_vec();
            let literal: Value = serde_json::from_str(&to_json(document)).unwrap();
            ciborium::into_writer(&literal, &mut bytes).unwrap();
            bytes
        }
    }
}

fn from_hex(text: &str) -> Vec<u8> {
    let digits: Vec<u32> = text.chars().filter_map(|digit| digit.to_digit(16)).collect();
    digits.chunks(2).map(|pair| u8::try_from(pair[0] * 16 + pair[1]).unwrap()).collect()
}
