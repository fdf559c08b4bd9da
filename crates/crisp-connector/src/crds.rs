//! The `crds` command.
//!
//! A schema gives types and nothing else. It prunes, defaults and requires nothing, so that an
//! object reaches the manager as it was written, and the manager can name what is wrong with it.

use std::process::ExitCode;

use crisp_api::document::to_yaml;
use serde_json::{Map, Value, json};

use crate::cli::{self, Outcome, UNUSABLE};
use crate::core_kinds::{self, CORE_KINDS, CoreKind};
use crate::kinds::KINDS;
use crate::model::field::{PASSWORD, REFERENCE, Unset, list, text};
use crate::model::{Field, Kind, Names, Shape, VERSION};
use crate::status;

const CONDITION: &[Field] =
    &[text("type"), text("status"), text("reason"), text("message"), text("lastTransitionTime")];

pub(crate) fn run() -> Outcome {
    let all =
        CORE_KINDS.iter().copied().map(of_core_kind).chain(KINDS.iter().copied().map(of_kind));
    let yaml: String = all.map(|crd| format!("---\n{}", to_yaml(&crd))).collect();
    Ok(if cli::print(&yaml) { ExitCode::SUCCESS } else { ExitCode::from(UNUSABLE) })
}

fn of_kind(kind: &Kind) -> Value {
    let status = [status::COMMON, &[list("conditions", CONDITION)], kind.status].concat();
    let ready = |field| format!(".status.conditions[?(@.type=='Ready')].{field}");
    let mut message = column("Message", "string", &ready("message"));
    message["priority"] = json!(1);
    let columns = vec![
        column("Ready", "string", &ready("status")),
        column("Status", "string", &ready("reason")),
        message,
    ];
    let mut crd = crd(kind.names, kind.spec, &status, columns);
    crd["spec"]["names"]["shortNames"] = json!(kind.short_names);
    crd["spec"]["names"]["categories"] = json!(["gcp"]);
    crd["metadata"]["annotations"] =
        json!({"build.kubecrisp.io/readiness": readiness().to_string()});
    crd
}

/// Makes `crisp apply` wait for a new object. No state counts as failed: an annotation may mend any of them, and
/// raises no generation that would show the old status to be stale.
fn readiness() -> Value {
    json!({"condition": {"type": "Ready", "status": "True"}})
}

fn of_core_kind(kind: &CoreKind) -> Value {
    let columns = vec![column("Healthy", "boolean", ".status.healthy")];
    let mut crd = crd(kind.names, kind.spec, core_kinds::STATUS, columns);
    if !kind.is_namespaced {
        crd["spec"]["scope"] = json!("Cluster");
    }
    crd
}

fn crd(names: &Names, spec: &[Field], status: &[Field], mut columns: Vec<Value>) -> Value {
    let Names { group, kind, plural } = names;
    columns.insert(0, column("Age", "date", ".metadata.creationTimestamp"));
    let properties = json!({"spec": object(spec), "status": object(status)});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{group}")},
        "spec": {
            "group": group,
            "names": {"kind": kind, "plural": plural, "singular": kind.to_lowercase()},
            "scope": "Namespaced",
            "versions": [{
                "name": VERSION,
                "served": true,
                "storage": true,
                "subresources": {"status": {}},
                "additionalPrinterColumns": columns,
                "schema": {"openAPIV3Schema": {"type": "object", "properties": properties}},
            }],
        },
    })
}

fn column(name: &str, r#type: &str, path: &str) -> Value {
    json!({"name": name, "type": r#type, "jsonPath": path})
}

fn object(fields: &[Field]) -> Value {
    let properties: Map<_, _> =
        fields.iter().map(|field| (field.name.to_owned(), schema(field))).collect();
    json!({"type": "object", "properties": properties, "x-kubernetes-preserve-unknown-fields": true})
}

fn schema(field: &Field) -> Value {
    let string = json!({"type": "string"});
    let mut schema = match field.shape {
        Shape::Text | Shape::Choice(_) => string,
        Shape::Boolean => json!({"type": "boolean"}),
        Shape::Integer => json!({"type": "integer"}),
        Shape::TextList => json!({"type": "array", "items": string}),
        Shape::TextMap => json!({"type": "object", "additionalProperties": string}),
        Shape::Object(fields) => object(fields),
        Shape::List(fields) => json!({"type": "array", "items": object(fields)}),
        Shape::Reference(_) => object(REFERENCE),
        Shape::Password => object(PASSWORD),
    };
    if let Some(description) = description(field) {
        schema["description"] = json!(description);
    }
    schema
}

/// For `kubectl explain`.
fn description(field: &Field) -> Option<String> {
    let values = match field.shape {
        Shape::Choice(values) => Some(format!("One of {}.", values.join(", "))),
        Shape::Reference(target) => {
            Some(format!("The name of a {}, or external: {}.", target.names.kind, target.form))
        }
        _ => None,
    };
    let default = match field.unset {
        Unset::Text(text) => Some(text.to_owned()),
        Unset::Integer(number) => Some(number.to_string()),
        Unset::True => Some("true".to_owned()),
        _ => None,
    };
    let sentences = [
        field.is_required.then(|| "Required.".to_owned()),
        field.is_immutable.then(|| "Immutable.".to_owned()),
        values,
        default.map(|value| format!("Defaults to {value}.")),
    ];
    sentences.into_iter().flatten().reduce(|text, next| format!("{text} {next}"))
}
