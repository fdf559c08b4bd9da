//! The journalled table that stands for a kind: a column for each field of `spec`, and none for metadata.

use crisp_testbed::{Client, Database, wait_until};
use serde_json::{Map, Value, json};

use crate::definition::Definition;
use crate::plan::{Kind, Plan};
use crate::projection::Projection;

/// The field that shows the key.
const KEY: &str = "key";
/// The fields that get a column where a schema keeps anything.
const FREE_FIELDS: [&str; 8] = ["a", "b", "c", "v", "size", "name", "items", "ready"];

/// The kinds that a table can be, with the differences that their cases accept on one.
pub(crate) fn kinds(plan: Plan) -> Vec<Kind> {
    let mut kinds = plan.kinds;
    // A row has no field beside `spec` and `status`.
    kinds.retain(|kind| kind.definition.schema.is_none());
    for kind in &mut kinds {
        kind.is_table = true;
        kind.cases.retain(|case| case.steps.iter().all(|step| step.not_on_table.is_none()));
        for step in kind.cases.iter_mut().flat_map(|case| &mut case.steps) {
            step.differs = step.on_table.take().unwrap_or_else(|| step.differs.clone());
        }
    }
    kinds
}

pub(crate) struct Table<'a> {
    kind: &'a Kind,
    database: &'a Database,
    columns: Vec<Column>,
}

struct Column {
    name: String,
    field: String,
    schema: Value,
    is_required: bool,
    is_status: bool,
}

impl<'a> Table<'a> {
    /// Where the kind has a schema of its own, the status is left to the journal.
    pub(crate) fn new(kind: &'a Kind, database: &'a Database) -> Self {
        let root = kind.definition.root_schema();
        let mut columns = columns_of("spec", &root);
        if is_derived(&kind.definition) {
            columns.extend(columns_of("status", &root));
        }
        Self { kind, database, columns }
    }

    fn name(&self) -> String {
        self.kind.group.replace('.', "_")
    }

    pub(crate) fn create_table(&self) -> String {
        let (bytewise, text, json) = match self.database.driver() {
            "postgres" => ("collate \"C\"", "text", "jsonb"),
            "mysql" => ("collate utf8mb4_bin", "longtext", "json"),
            _ => ("", "text", "json"),
        };
        let declare = |Column { name, schema, is_required, .. }: &Column| {
            let column_type = match (schema["type"].as_str(), &schema["maxLength"]) {
                (Some("string"), Value::Number(length)) => format!("varchar({length})"),
                (Some("string"), _) => text.to_owned(),
                (Some("integer"), _) => "bigint".to_owned(),
                (Some("number"), _) => "double precision".to_owned(),
                (Some("boolean"), _) => "boolean".to_owned(),
                _ => json.to_owned(),
            };
            format!("{name} {column_type}{}, ", if *is_required { " not null" } else { "" })
        };
        let (name, columns) = (self.name(), self.columns.iter().map(declare).collect::<String>());
        let (team, key) = match self.kind.definition.is_namespaced() {
            true => (format!("team varchar(63) {bytewise} not null,"), "team, id"),
            false => (String::new(), "id"),
        };
        format!(
            "create table {name} ({team} id varchar(253) {bytewise} not null, {columns} primary key ({key}));"
        )
    }

    pub(crate) fn manifest(&self) -> Value {
        let Kind { definition, group, .. } = self.kind;
        let mut resource = Projection::new(definition, group).resource();
        if is_derived(definition) {
            resource.as_object_mut().unwrap().remove("schema");
        }
        let exposed = self.columns.iter().map(|it| json!({"column": it.name, "field": it.field}));
        let status = self.columns.iter().filter(|it| it.is_status).map(|it| &it.name);
        let table = json!({
            "name": self.name(),
            "namespaceColumn": definition.is_namespaced().then_some("team"),
            "columns": exposed.chain([json!({"column": "id", "field": KEY})]).collect::<Vec<_>>(),
            "statusColumns": status.collect::<Vec<_>>(),
            "writable": true,
            "journal": true,
        });
        let secret = json!({"name": "parity", "namespace": "kube-crisp"});
        let source = json!({"driver": self.database.driver(), "secretRef": secret});
        json!({
            "apiVersion": "crisp.kubecrisp.io/v1alpha1",
            "kind": "CustomResourceProjection",
            "metadata": {"name": group},
            "spec": {"dataSource": source, "resource": resource, "table": table},
        })
    }
}

fn columns_of(section: &str, root: &Value) -> Vec<Column> {
    let schema = &root["properties"][section];
    let mut fields = Map::new();
    if schema["x-kubernetes-preserve-unknown-fields"] == true {
        fields.extend(FREE_FIELDS.map(|field| (field.to_owned(), Value::Null)));
    }
    fields.extend(schema["properties"].as_object().cloned().unwrap_or_default());
    let required = schema["required"].as_array().cloned().unwrap_or_default();
    let column = |(field, schema): (String, Value)| Column {
        name: format!("{section}_{field}"),
        is_required: required.contains(&json!(field)),
        is_status: section == "status",
        field,
        schema,
    };
    fields.into_iter().map(column).collect()
}

/// Whether columns can say all that the kind's schema does. Otherwise that is given as `resource.schema`.
fn is_derived(definition: &Definition) -> bool {
    let is_plain = |column: &Column| {
        let mut keywords = column.schema.as_object().into_iter().flatten();
        keywords.all(|(keyword, _)| keyword == "type" || keyword == "maxLength")
    };
    let root = definition.root_schema();
    let (spec, status) = (columns_of("spec", &root), columns_of("status", &root));
    definition.versions.is_empty()
        && (status.is_empty() || definition.has_status_subresource())
        && spec.iter().chain(&status).all(is_plain)
}

/// Gives the kind the schema that crisp has derived and published for it, if it has.
pub(crate) fn adopt_derived_schema(kind: &mut Kind, crisp: &Client) {
    // A server with many tables is ready before it has read them all.
    wait_until("the table to be read", || {
        (crisp.get(&format!("/apis/{}/v1/widgets", kind.group)).status != 503).then_some(())
    });
    if !is_derived(&kind.definition) {
        return;
    }
    let document = crisp.get(&format!("/openapi/v3/apis/{}/v1", kind.group)).json();
    let schemas = document["components"]["schemas"].as_object().unwrap();
    let mut root = schemas.iter().find(|(name, _)| name.ends_with(".Widget")).unwrap().1.clone();
    root.as_object_mut().unwrap().remove("x-kubernetes-group-version-kind");
    root["properties"].as_object_mut().unwrap().remove("metadata");
    assert_eq!(root["properties"]["spec"]["properties"][KEY]["maxLength"], 253, "{root}");
    kind.definition.schema = Some(root);
}

/// Hides that a row always has a `spec`, which shows its key.
pub(crate) fn hide_key(answer: &mut Value) {
    match answer {
        Value::Array(items) => items.iter_mut().for_each(hide_key),
        Value::Object(fields) if fields.get("kind").is_some_and(|kind| kind == "Widget") => {
            let name = fields.get("metadata").map(|metadata| metadata["name"].clone());
            if let Some(Value::Object(spec)) = fields.get_mut("spec") {
                spec.retain(|field, value| field != KEY || name.as_ref() != Some(value));
            }
            fields.retain(|field, value| field != "spec" || *value != json!({}));
        }
        Value::Object(fields) => fields.values_mut().for_each(hide_key),
        _ => {}
    }
}
