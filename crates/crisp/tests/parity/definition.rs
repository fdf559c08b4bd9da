//! A kind as a document declares it, and the CRD that serves it.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::format::Texts;

/// The version through which `stored` objects get past the schema.
pub(crate) const UNCHECKED_VERSION: &str = "v1alpha9";

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub(crate) struct Definition {
    pub spec: Option<Value>,
    pub status: Option<Value>,
    pub schema: Option<Value>,
    pub undeclared: Vec<String>,
    pub scope: Option<String>,
    pub subresources: Option<Value>,
    pub additional_printer_columns: Option<Value>,
    pub selectable_fields: Option<Value>,
    pub versions: Vec<Version>,
    pub differs: Texts,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub(crate) struct Version {
    pub name: String,
    pub served: Option<bool>,
    pub schema: Option<Value>,
    pub additional_printer_columns: Option<Value>,
}

impl Definition {
    pub(crate) fn scope(&self) -> &str {
        self.scope.as_deref().unwrap_or("Namespaced")
    }

    pub(crate) fn is_namespaced(&self) -> bool {
        self.scope() == "Namespaced"
    }

    pub(crate) fn has_status_subresource(&self) -> bool {
        self.subresources.as_ref().is_some_and(|subresources| subresources["status"].is_object())
    }

    pub(crate) fn root_schema(&self) -> Value {
        self.schema.clone().unwrap_or_else(|| {
            let spec = self.spec.clone().unwrap_or_else(keeps_anything);
            let mut root = json!({"type": "object", "properties": {"spec": spec}});
            if self.status.is_some() || self.subresources.is_some() {
                root["properties"]["status"] = self.status.clone().unwrap_or_else(keeps_anything);
            }
            root
        })
    }

    pub(crate) fn add_unchecked_version(&mut self) {
        let (name, schema) = (UNCHECKED_VERSION.to_owned(), Some(keeps_anything()));
        self.versions.push(Version { name, schema, ..Version::default() });
    }

    /// `v1` and the others, with everything that they inherit filled in.
    pub(crate) fn all_versions(&self) -> Vec<Version> {
        let main = Version { name: "v1".to_owned(), ..Version::default() };
        let complete = |version: &Version| Version {
            name: version.name.clone(),
            served: version.served.or(Some(true)),
            schema: version.schema.clone().or_else(|| Some(self.root_schema())),
            additional_printer_columns: (version.additional_printer_columns.clone())
                .or_else(|| self.additional_printer_columns.clone()),
        };
        [&main].into_iter().chain(&self.versions).map(complete).collect()
    }

    pub(crate) fn crd(&self, group: &str) -> Value {
        let version = |version: Version| {
            let is_checked = version.name != UNCHECKED_VERSION;
            json!({
                "name": version.name,
                "served": version.served,
                "storage": version.name == "v1",
                "schema": {"openAPIV3Schema": version.schema},
                "subresources": self.subresources,
                "additionalPrinterColumns": version.additional_printer_columns,
                "selectableFields": self.selectable_fields.as_ref().filter(|_| is_checked),
            })
        };
        json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": format!("widgets.{group}")},
            "spec": {
                "group": group,
                "scope": self.scope(),
                "names": {"kind": "Widget", "plural": "widgets"},
                "versions": self.all_versions().into_iter().map(version).collect::<Vec<_>>(),
            },
        })
    }
}

fn keeps_anything() -> Value {
    json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true})
}
