//! `CRD`: a CustomResourceDefinition from a short form, a full one, or one over the other.

use crisp_api::document::FieldPath;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Expansion, Files, Meaning, Scope, annotate};
use crate::fields::{items, keys, text};
use crate::input::{Input, RawFile};
use crate::kinds::{CRD_GROUP, CRD_KIND};
use crate::manifest::Manifest;
use crate::traits::{CededPath, Network, Readiness, TraitFields, Traits};
use crate::written::Faults;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Spec {
    group: Option<String>,
    kind: Option<String>,
    plural: Option<String>,
    version: Option<String>,
    scope: Option<Scope>,
    schema: Option<Map<String, Value>>,
    short_names: Option<Vec<String>>,
    categories: Option<Vec<String>>,
    #[serde(default)]
    printer_columns: Vec<Map<String, Value>>,
    definition: Option<Map<String, Value>>,
    file: Option<String>,
    #[serde(default)]
    cede: Vec<CededPath>,
    readiness: Option<Readiness>,
    holds_data: Option<bool>,
    uses_at_least: Option<String>,
    network: Option<Network>,
    #[serde(default)]
    requires: Vec<String>,
}

/// A full CRD spec, and where it is written.
struct Full {
    spec: Value,
    holder: Manifest,
    field: FieldPath,
    metadata: Value,
}

/// A field of the output, and the field of the short form that it comes from.
type Redirects = Vec<(FieldPath, FieldPath)>;

pub(super) fn expand(author: &Manifest, files: &Files, faults: &mut Faults) -> Option<Expansion> {
    let spec: Spec = super::spec(author, faults)?;
    let full = spec.full(author, files).map_err(|cause| faults.add("spec.file", cause)).ok()?;
    let mut redirects = Redirects::new();
    let definition = spec.merged(full.as_ref(), &mut redirects, faults)?;

    let name = format!("{}.{}", text(&definition["names"]["plural"]), text(&definition["group"]));
    let mut value =
        json!({"metadata": full.as_ref().map(|full| &full.metadata), "spec": definition});
    merge(&mut value, &super::output(author, &format!("{CRD_GROUP}/v1"), CRD_KIND, &name));
    let Spec { readiness, holds_data, uses_at_least, network, cede, requires, .. } = spec;
    let traits =
        Traits::from_spec(TraitFields { readiness, holds_data, uses_at_least, network }, faults);
    for (name, text) in (Traits { cede, ..traits }).annotations() {
        annotate(&mut value, name, text);
    }

    let mut crd = super::derive(author, &value);
    if crd.to_value().is_null() {
        faults.add("spec", "the CRD would be nested too deeply; flatten its schema");
        return None;
    }
    for (field, written) in redirects {
        crd.redirect(field, author, written);
    }
    if let Some(Full { spec, holder, field, .. }) = &full {
        for key in keys(spec) {
            crd.redirect(FieldPath::from("spec").key(key), holder, field.key(key));
        }
    }
    Some(Expansion { meaning: Meaning::Objects(vec![crd]), requires })
}

impl Spec {
    fn full(&self, author: &Manifest, files: &Files) -> Result<Option<Full>, String> {
        match (&self.definition, &self.file) {
            (None, None) => Ok(None),
            (Some(_), Some(_)) => Err("give definition or file, not both".to_owned()),
            (Some(spec), None) => {
                let (spec, field) = (spec.clone().into(), "spec.definition".into());
                Ok(Some(Full { spec, holder: author.clone(), field, metadata: json!({}) }))
            }
            (None, Some(file)) => read_file(author, file, files).map(Some),
        }
    }

    /// The `spec` of the CustomResourceDefinition.
    fn merged(
        &self,
        full: Option<&Full>,
        redirects: &mut Redirects,
        faults: &mut Faults,
    ) -> Option<Value> {
        let mut spec = json!({"names": {}});
        let given = json!({
            "group": self.group,
            "scope": self.scope,
            "names": {
                "kind": self.kind,
                "plural": self.plural,
                "shortNames": self.short_names,
                "categories": self.categories,
            },
        });
        merge(&mut spec, &given);
        full.into_iter().for_each(|full| merge(&mut spec, &full.spec));
        for field in ["kind", "plural", "shortNames", "categories"] {
            if full.is_none_or(|full| full.spec["names"][field].is_null()) {
                redirects
                    .push((format!("spec.names.{field}").into(), format!("spec.{field}").into()));
            }
        }
        let is_short = self.group.is_some() || self.kind.is_some() || full.is_none();
        let mut required =
            vec![("spec.group", &spec["group"]), ("spec.kind", &spec["names"]["kind"])];
        if !is_short {
            required.push(("spec.plural", &spec["names"]["plural"]));
        }
        required.retain(|(_, value)| text(value).is_empty());
        for (field, _) in &required {
            faults.add(*field, "Required value; give it here, or in definition or file");
        }
        if !required.is_empty() {
            return None;
        }
        if is_short {
            spec = self.with_defaults(&spec, redirects);
        }
        self.complete_versions(&mut spec, redirects, faults);
        Some(spec)
    }

    fn with_defaults(&self, given: &Value, redirects: &mut Redirects) -> Value {
        let kind = text(&given["names"]["kind"]);
        let singular = kind.to_lowercase();
        let mut spec = json!({
            "scope": Scope::Namespaced,
            "names": {
                "singular": singular,
                "plural": format!("{singular}s"),
                "listKind": format!("{kind}List"),
            },
            "versions": [{
                "name": self.version.as_deref().unwrap_or("v1"),
                "served": true,
                "storage": true,
                "subresources": {"status": {}},
            }],
        });
        if given["versions"].is_null() {
            redirects.push(("spec.versions[0].name".into(), "spec.version".into()));
        }
        merge(&mut spec, given);
        spec
    }

    /// Gives each version the printer columns, and the schema unless it has its own.
    fn complete_versions(&self, spec: &mut Value, redirects: &mut Redirects, faults: &mut Faults) {
        let open = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
        let of_spec = self.schema.clone().map_or_else(|| open.clone(), Value::Object);
        let schema = json!({"type": "object", "properties": {"spec": of_spec, "status": open}});
        let versions = spec.get_mut("versions").and_then(Value::as_array_mut).into_iter().flatten();
        for (index, version) in versions.enumerate().filter(|(_, version)| version.is_object()) {
            let field = FieldPath::from("spec.versions").index(index);
            if version["schema"].is_null() {
                version["schema"] = json!({"openAPIV3Schema": schema});
                let field = format!("{field}.schema.openAPIV3Schema.properties.spec");
                redirects.push((field.into(), "spec.schema".into()));
            }
            let mut columns = items(&version["additionalPrinterColumns"]).to_vec();
            let own = columns.len();
            for (index, column) in self.printer_columns.iter().enumerate() {
                if columns[..own].iter().all(|own| own.get("name") != column.get("name")) {
                    let written = FieldPath::from("spec.printerColumns").index(index);
                    redirects.push((
                        field.key("additionalPrinterColumns").index(columns.len()),
                        written,
                    ));
                    columns.push(column.clone().into());
                }
            }
            if columns.len() > own {
                version["additionalPrinterColumns"] = columns.into();
            }
        }
        if !items(&spec["versions"]).iter().any(|it| it["served"] == true && it["storage"] == true)
        {
            let field = if self.file.is_some() { "spec.file" } else { "spec.definition.versions" };
            faults.add(field, "no storage version is served; give one version served and storage");
        }
    }
}

fn read_file(author: &Manifest, written: &str, files: &Files) -> Result<Full, String> {
    let named = files.read(author, written)?;
    let name = named.name;
    let (path, bytes) = (Some(named.path), named.bytes.to_vec());
    let input =
        Input::parse(vec![RawFile { name: name.clone(), path, bytes, was_found: false }], "");
    if let Some(finding) = input.findings.first() {
        return Err(format!("{}: {}", finding.place, finding.message));
    }
    let holder = match <[Manifest; 1]>::try_from(input.objects) {
        Ok([crd]) if crd.is(CRD_GROUP, CRD_KIND) && crd.version() == "v1" => crd,
        _ => {
            return Err(format!(
                "{name} must hold one {CRD_KIND} of {CRD_GROUP}/v1, and nothing else"
            ));
        }
    };
    let value = holder.to_value();
    let mut metadata = json!({});
    for field in ["labels", "annotations"] {
        merge(&mut metadata, &json!({field: value["metadata"][field]}));
    }
    let spec = value["spec"].as_object().cloned().unwrap_or_default().into();
    Ok(Full { spec, holder, field: "spec".into(), metadata })
}

/// Objects merge, anything else replaces, and a null says nothing.
fn merge(base: &mut Value, over: &Value) {
    match (base, over) {
        (Value::Object(base), Value::Object(over)) => {
            for (key, value) in over.iter().filter(|(_, value)| !value.is_null()) {
                merge(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (base, over) => base.clone_from(over),
    }
}
