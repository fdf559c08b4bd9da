//! What the API server holds against a CustomResourceDefinition, beyond the shape of its fields.

use std::collections::HashSet;

use crisp_api::document::FieldPath;
use crisp_api::{names, suggest};
use crisp_projection::{Refusal, SelectableField, Subresources, crd_version_refusals};
use serde::Deserialize;
use serde_json::Value;

use super::fault::Fault;
use crate::fields::{entries, items, text};
use crate::finding::Check;

const APPROVAL: &str = "api-approved.kubernetes.io";
const COLUMN_TYPES: [&str; 5] = ["boolean", "date", "integer", "number", "string"];
const COLUMN_FORMATS: [&str; 8] =
    ["byte", "date", "date-time", "double", "float", "int32", "int64", "password"];

pub(super) fn check(crd: &Value) -> Vec<Fault> {
    let (spec, mut found) = (&crd["spec"], Faults(Vec::new()));
    found.group(crd);
    found.names(&spec["names"]);
    found.choice("spec.scope".into(), &spec["scope"], &["Cluster", "Namespaced"]);
    if spec["preserveUnknownFields"] == true {
        let remedy = "set x-kubernetes-preserve-unknown-fields in the schema";
        found.add("spec.preserveUnknownFields", format!("cannot be true; {remedy}"));
    }
    found.versions(spec);
    found.conversion(&spec["conversion"]);
    found.0
}

struct Faults(Vec<Fault>);

impl Faults {
    fn add(&mut self, field: impl Into<FieldPath>, message: impl Into<String>) {
        self.0.push(Fault::new(Check::Definition, field.into(), message.into()));
    }

    fn choice(&mut self, field: FieldPath, value: &Value, choices: &[&str]) {
        let word = text(value);
        if !choices.contains(&word) {
            self.add(
                field,
                format!("unsupported value {word:?}; {}", suggest::remedy(word, choices)),
            );
        }
    }

    /// A DNS-1035 label.
    fn label(&mut self, field: FieldPath, name: &str) {
        if !names::dns_1035_label(name).is_empty() {
            let rule =
                "at most 63 lower-case letters, digits and inner dashes, starting with a letter";
            self.add(field, format!("invalid value {name:?}: must be {rule}"));
        }
    }

    fn group(&mut self, crd: &Value) {
        let (group, plural) = (text(&crd["spec"]["group"]), text(&crd["spec"]["names"]["plural"]));
        if !names::is_dns_subdomain(group) || !group.contains('.') {
            let rule = "must be a lower-case domain with at least one dot";
            self.add("spec.group", format!("invalid value {group:?}: {rule}"));
        }
        let name = format!("{plural}.{group}");
        if !plural.is_empty() && !group.is_empty() && crd["metadata"]["name"] != name {
            let rule = "spec.names.plural+\".\"+spec.group";
            self.add("metadata.name", format!("must be {rule}, which is {name:?}"));
        }
        let is_under = |domain| format!(".{group}").ends_with(domain);
        let approval = text(&crd["metadata"]["annotations"][APPROVAL]);
        let is_stated = approval.starts_with("unapproved") || approval.contains("://");
        if (is_under(".k8s.io") || is_under(".kubernetes.io")) && !is_stated {
            let rule = format!("the annotation {APPROVAL}, with a URL or \"unapproved\"");
            self.add("spec.group", format!("the group {group} is protected, and needs {rule}"));
        }
    }

    fn names(&mut self, names: &Value) {
        let at = FieldPath::from("spec.names");
        for (field, is_required) in [("plural", true), ("singular", false)] {
            if is_required || !text(&names[field]).is_empty() {
                self.label(at.key(field), text(&names[field]));
            }
        }
        for (field, is_required) in [("kind", true), ("listKind", false)] {
            if is_required || !text(&names[field]).is_empty() {
                self.label(at.key(field), &text(&names[field]).to_lowercase());
            }
        }
        if names["listKind"].is_string() && names["listKind"] == names["kind"] {
            self.add(at.key("listKind"), "kind and listKind may not be the same");
        }
        for list in ["shortNames", "categories"] {
            entries(names, &at, list).for_each(|(field, name)| self.label(field, text(name)));
        }
    }

    fn versions(&mut self, spec: &Value) {
        let stored = items(&spec["versions"]).iter().filter(|version| version["storage"] == true);
        match stored.count() {
            0 => self.add("spec.versions", "no storage version; set storage: true on one"),
            1 => {}
            count => self.add("spec.versions", format!("{count} storage versions; keep one")),
        }
        let mut seen = HashSet::new();
        for (at, version) in entries(spec, &"spec".into(), "versions") {
            let name = text(&version["name"]);
            self.label(at.key("name"), name);
            if !seen.insert(name) {
                self.add(at.key("name"), format!("version {name:?} is declared twice"));
            }
            if version["deprecationWarning"].is_string() && version["deprecated"] != true {
                self.add(at.key("deprecationWarning"), "can only be set with deprecated: true");
            }
            self.schema(version, &at);
            for (at, column) in entries(version, &at, "additionalPrinterColumns") {
                self.column(column, &at);
            }
        }
    }

    fn schema(&mut self, version: &Value, at: &FieldPath) {
        let schema = &version["schema"]["openAPIV3Schema"];
        if !schema.is_object() {
            return self.add(at.key("schema").key("openAPIV3Schema"), "a schema is required");
        }
        let subresources = Subresources::deserialize(&version["subresources"]).unwrap_or_default();
        let selectable = Vec::<SelectableField>::deserialize(&version["selectableFields"]);
        for refusal in crd_version_refusals(schema, &subresources, &selectable.unwrap_or_default())
        {
            let Refusal { field, message } = refusal;
            let field: FieldPath = at.segments().iter().chain(field.segments()).cloned().collect();
            self.add(field, message);
        }
    }

    fn column(&mut self, column: &Value, at: &FieldPath) {
        if text(&column["name"]).is_empty() {
            self.add(at.key("name"), "may not be empty");
        }
        self.choice(at.key("type"), &column["type"], &COLUMN_TYPES);
        if !text(&column["format"]).is_empty() {
            self.choice(at.key("format"), &column["format"], &COLUMN_FORMATS);
        }
        if !text(&column["jsonPath"]).starts_with('.') {
            self.add(at.key("jsonPath"), "must be a JSON path that starts with a dot");
        }
    }

    fn conversion(&mut self, conversion: &Value) {
        if conversion.is_null() {
            return;
        }
        let (at, webhook) = (FieldPath::from("spec.conversion"), &conversion["webhook"]);
        self.choice(at.key("strategy"), &conversion["strategy"], &["None", "Webhook"]);
        let (client, versions) =
            (&webhook["clientConfig"], items(&webhook["conversionReviewVersions"]));
        let at = at.key("webhook");
        if conversion["strategy"] != "Webhook" {
            if !client.is_null() || !versions.is_empty() {
                self.add(at, "may be set only with the strategy Webhook");
            }
            return;
        }
        if client["url"].is_null() == client["service"].is_null() {
            self.add(at.key("clientConfig"), "set exactly one of url and service");
        } else if client["url"].as_str().is_some_and(|url| !url.starts_with("https://")) {
            self.add(at.key("clientConfig").key("url"), "must start with https://");
        }
        if !versions.iter().any(|version| version == "v1" || version == "v1beta1") {
            self.add(at.key("conversionReviewVersions"), "must include v1 or v1beta1");
        }
    }
}
