//! Hides what two servers cannot agree on, and keeps whether it stayed or changed.

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use crate::answer::Answer;

const TIME_LENGTH: usize = "2006-01-02T15:04:05Z".len();
const GENERATED_SUFFIX: usize = 5;
const MAX_GENERATED_PREFIX: usize = 58;

/// What one side has shown within one case, in order.
#[derive(Default)]
pub(crate) struct Mask {
    uids: Vec<String>,
    versions: Vec<String>,
    names: Vec<String>,
    prefixes: Vec<String>,
}

impl Mask {
    pub(crate) fn note_request(&mut self, document: &Value) {
        if let Some(prefix) = document["metadata"]["generateName"].as_str() {
            self.prefixes.push(prefix.chars().take(MAX_GENERATED_PREFIX).collect());
        }
    }

    pub(crate) fn apply(&mut self, answer: &Answer) -> Answer {
        let mut answer = answer.clone();
        self.object(&mut answer.body);
        self.strings(&mut answer.body);
        unorder_causes(&mut answer.body);
        answer
    }

    fn object(&mut self, value: &mut Value) {
        if let Value::Array(events) = value {
            return events.iter_mut().for_each(|event| self.object(event));
        }
        if value["kind"] == "Status" {
            self.identity(&value["details"]);
        }
        let is_bookmark = value["type"] == "BOOKMARK";
        let is_list = value.get("items").or(value.get("rows")).is_some();
        if let Some(metadata) =
            value.pointer_mut(if is_bookmark { "/object/metadata" } else { "/metadata" })
        {
            if is_bookmark || is_list { mask_position(metadata) } else { self.metadata(metadata) }
        }
        for cell in value.get_mut("cells").and_then(Value::as_array_mut).into_iter().flatten() {
            let seconds = cell.as_str().and_then(|age| age.strip_suffix('s')?.parse::<u8>().ok());
            if seconds.is_some() {
                *cell = "<age>".into();
            }
        }
        for key in ["items", "rows", "object"] {
            if let Some(inner) = value.get_mut(key).filter(|_| !is_bookmark) {
                self.object(inner);
            }
        }
    }

    fn metadata(&mut self, metadata: &mut Value) {
        self.identity(metadata);
        if let Some(Value::String(version)) = metadata.get_mut("resourceVersion")
            && !version.is_empty()
        {
            *version = format!("<version {}>", number(&mut self.versions, version));
        }
        // They are in order of time, to the second.
        if let Some(Value::Array(entries)) = metadata.get_mut("managedFields") {
            let keys = ["operation", "manager", "apiVersion", "subresource"];
            entries.sort_by_cached_key(|entry| keys.map(|key| entry[key].to_string()));
        }
    }

    fn identity(&mut self, holder: &Value) {
        if let Some(uid) = holder["uid"].as_str().filter(|uid| is_uuid(uid)) {
            number(&mut self.uids, uid);
        }
        let name = holder["name"].as_str().unwrap_or_default();
        let suffix = |prefix: &String| name.strip_prefix(prefix.as_str()).map(str::len);
        if self.prefixes.iter().any(|prefix| suffix(prefix) == Some(GENERATED_SUFFIX)) {
            number(&mut self.names, name);
        }
    }

    /// A message may quote the whole object.
    fn text(&self, original: &str) -> String {
        let mut text = original.to_owned();
        let ends = original.match_indices('Z').map(|(at, _)| at + 1);
        for time in ends.filter_map(|end| original.get(end.checked_sub(TIME_LENGTH)?..end)) {
            if is_recent_time(time) {
                text = text.replace(time, "<time>");
            }
        }
        for (noun, seen) in [("uid", &self.uids), ("name", &self.names)] {
            for (index, shown) in seen.iter().enumerate() {
                text = text.replace(shown, &format!("<{noun} {}>", index + 1));
            }
        }
        if !text.contains("esourceVersion") {
            return text;
        }
        let words = text.split_inclusive(|letter: char| !letter.is_ascii_alphanumeric());
        words.map(|word| self.version_in(word)).collect()
    }

    fn version_in(&self, word: &str) -> String {
        let bare = word.trim_end_matches(|letter: char| !letter.is_ascii_alphanumeric());
        match self.versions.iter().position(|version| version == bare) {
            Some(index) => word.replace(bare, &format!("<version {}>", index + 1)),
            None => word.to_owned(),
        }
    }

    fn strings(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.strings(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.strings(field)),
            _ => {}
        }
    }
}

/// The reference finds causes in random order, and some of them twice. Its message lists them too.
fn unorder_causes(status: &mut Value) {
    let Some(Value::Array(causes)) = status.pointer_mut("/details/causes") else { return };
    let text = |holder: &Value, key| holder[key].as_str().unwrap_or_default().to_owned();
    let spell = |cause: &Value| format!("{}: {}", text(cause, "field"), text(cause, "message"));
    causes.sort_by_cached_key(|cause| (spell(cause), text(cause, "reason")));
    causes.dedup();
    let mut spelled: Vec<String> = causes.iter().map(spell).collect();
    spelled.sort_by_key(|cause| std::cmp::Reverse(cause.len()));
    let hide = |message: String, cause: &String| message.replacen(cause, "<cause>", 1);
    status["message"] = spelled.iter().fold(text(status, "message"), hide).into();
}

fn mask_position(metadata: &mut Value) {
    for key in ["resourceVersion", "continue"] {
        if let Some(value) = metadata.get_mut(key).filter(|value| *value != "") {
            *value = format!("<{key}>").into();
        }
    }
}

fn number(seen: &mut Vec<String>, value: &str) -> usize {
    let known = seen.iter().position(|other| other == value);
    1 + known.unwrap_or_else(|| {
        seen.push(value.to_owned());
        seen.len() - 1
    })
}

fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
}

/// In the one form that Kubernetes writes. A time that a case wrote is not recent.
fn is_recent_time(text: &str) -> bool {
    let is_recent = |time: Timestamp| {
        Timestamp::now().duration_since(time).abs() < SignedDuration::from_hours(1)
    };
    text.parse().is_ok_and(is_recent)
}

#[test]
fn masks_keep_whether_a_version_changed() {
    let masked = |versions: [&str; 2]| {
        let mut mask = Mask::default();
        versions.map(|version| {
            let body = serde_json::json!({"metadata": {"resourceVersion": version}});
            mask.apply(&Answer { body, ..Answer::default() }).body
        })
    };
    assert_eq!(masked(["1", "2"]), masked(["70", "90"]));
    assert_ne!(masked(["1", "2"]), masked(["70", "70"]));
}
