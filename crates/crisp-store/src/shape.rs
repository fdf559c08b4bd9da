//! The forms in which a client can ask for an object: whole, its metadata, or a row of a table.

use crisp_api::jsonpath::JsonPathError;
use crisp_api::{Time, json};
use crisp_projection::PrinterColumn;
use serde_json::Value;

use crate::mapper::{Mapper, Spans};
use crate::probe::{Probe, Subject};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Object,
    /// A `PartialObjectMetadata`.
    Metadata(MetaVersion),
    /// A row of a `Table`, with ages as of `now`.
    TableRow {
        version: MetaVersion,
        include: IncludeObject,
        now: Time,
    },
}

/// A version of the group `meta.k8s.io`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MetaVersion {
    V1,
    V1Beta1,
}

impl MetaVersion {
    pub fn api_version(self) -> &'static str {
        match self {
            Self::V1 => "meta.k8s.io/v1",
            Self::V1Beta1 => "meta.k8s.io/v1beta1",
        }
    }
}

/// What a table's row carries beside its cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IncludeObject {
    None,
    Metadata,
    Object,
}

/// Writes one version's objects in any shape.
#[derive(Debug)]
pub(crate) struct Printer {
    /// The columns after Name.
    pub columns: Vec<PrinterColumn>,
    name: Probe,
    cells: Vec<Probe>,
}

impl Printer {
    pub(crate) fn compile(
        columns: &[PrinterColumn],
        mapper: &Mapper,
    ) -> Result<Self, JsonPathError> {
        let columns = if columns.is_empty() { vec![age_column()] } else { columns.to_vec() };
        let cells = columns
            .iter()
            .map(|column| Probe::compile(&column.json_path, mapper))
            .collect::<Result<_, _>>()?;
        Ok(Self { columns, name: Probe::compile(".metadata.name", mapper)?, cells })
    }

    pub(crate) fn write(
        &self,
        subject: &Subject<'_>,
        spans: &Spans,
        shape: Shape,
        out: &mut Vec<u8>,
    ) {
        match shape {
            Shape::Object => out.extend_from_slice(subject.json),
            Shape::Metadata(version) => {
                out.extend_from_slice(b"{\"kind\":\"PartialObjectMetadata\",\"apiVersion\":");
                json::write_string(out, version.api_version());
                out.extend_from_slice(b",\"metadata\":");
                out.extend_from_slice(&subject.json[spans.metadata.clone()]);
                out.push(b'}');
            }
            Shape::TableRow { version, include, now } => {
                out.extend_from_slice(b"{\"cells\":[");
                json::write(out, &self.name.value(subject));
                for (probe, column) in self.cells.iter().zip(&self.columns) {
                    out.push(b',');
                    json::write(out, &cell(probe.value(subject), &column.r#type, now));
                }
                out.extend_from_slice(b"],\"object\":");
                match include {
                    IncludeObject::None => out.extend_from_slice(b"null"),
                    IncludeObject::Metadata => {
                        self.write(subject, spans, Shape::Metadata(version), out)
                    }
                    IncludeObject::Object => self.write(subject, spans, Shape::Object, out),
                }
                out.push(b'}');
            }
        }
    }
}

/// What a CRD without printer columns shows.
fn age_column() -> PrinterColumn {
    PrinterColumn {
        name: "Age".to_owned(),
        r#type: "date".to_owned(),
        json_path: ".metadata.creationTimestamp".to_owned(),
        format: String::new(),
        description: "When the object was created, in RFC 3339 form and UTC.".to_owned(),
        priority: 0,
    }
}

/// A value of another type than the column's leaves the cell empty.
fn cell(value: Value, column_type: &str, now: Time) -> Value {
    match (column_type, value) {
        (_, Value::Null) => Value::Null,
        ("string", value @ Value::String(_)) | ("number", value @ Value::Number(_)) => value,
        ("boolean", value @ Value::Bool(_)) => value,
        ("string", value) => value.to_string().into(),
        ("integer", Value::Number(number)) => {
            number.as_i64().or(number.as_f64().map(|float| float as i64)).into()
        }
        ("date", Value::String(text)) if text.is_empty() => "<unknown>".into(),
        ("date", Value::String(text)) => {
            Time::parse(&text).map_or("<invalid>".into(), |time| time.age(now).into())
        }
        _ => Value::Null,
    }
}
