//! What one resource brings to the fold: read, decoded, parsed and nested.

use std::ops::RangeInclusive;

use crisp_api::go;
use serde_json::Number;

use crate::data::Data;
use crate::doubt::{Doubt, Reason};
use crate::error::Fault;
use crate::input::{Format, Merge, Source};
use crate::object::Object;
use crate::parsing;
use crate::tree::{Content, Fields, Node, type_name};

/// The 64-bit integers that a double cannot tell from the next.
const INEXACT: RangeInclusive<f64> = (1_u64 << 53) as f64..=u64::MAX as f64;

pub(crate) struct Contribution<'a> {
    pub(crate) fields: Fields<'a>,
    /// The top-level keys whose format it sets.
    pub(crate) formats: Vec<(String, Format)>,
}

impl<'a> Contribution<'a> {
    /// `None` if the resource has no data.
    pub(crate) fn read(
        resource: Data<'a>,
        (index, source): (usize, &Source),
        input: &Merge,
        doubts: &mut Vec<Doubt>,
    ) -> Result<Option<Self>, Fault> {
        let fault = |field, message: String| Fault::of_source(index, &source.name, field, &message);
        let path = &source.from_field_path;
        let data = match path.take(resource) {
            None => return Ok(None),
            Some(Data::Object(data)) => data,
            Some(other) => {
                let found = type_name(&other.into());
                let message =
                    format!("has {found} at {path}, not an object; name the object around it");
                return Err(fault("fromFieldPath", message));
            }
        };
        let inexact = data.iter().filter(|(_, value)| value.has_number(&is_inexact));
        doubts.extend(inexact.map(|(key, _)| Doubt::new(index, key, Reason::MayBeRounded)));
        let mut fields = if source.reference.is_secret() && path.is_data() {
            decode(data, index).map_err(|key| {
                let remedy = "encode it, or write it as plain text under stringData";
                fault("ref", format!("is a Secret whose key {key:?} is not valid base64; {remedy}"))
            })?
        } else {
            Node::fields_of(data, index)
        };
        let parsed = match input.parse_embedded || source.parse.is_some() {
            true => parsing::parse(&mut fields, (index, source), &input.target, doubts),
            false => Vec::new(),
        };
        for key in source.nesting().rev() {
            fields = Fields::of_one(key, Node::new(Content::Object(fields), index));
        }
        let formats = match source.parse.as_ref().map(|parse| parse.format) {
            Some(Format::Auto) if source.to_field_path.is_empty() => parsed,
            Some(Format::Auto) | None => Vec::new(),
            Some(format) => fields.keys().map(|key| (key.to_owned(), format)).collect(),
        };
        Ok(Some(Self { fields, formats }))
    }
}

pub(crate) fn is_inexact(number: &Number) -> bool {
    number.as_f64().is_some_and(|number| INEXACT.contains(&number.abs()))
}

/// The error is the key that will not decode.
fn decode<'a>(data: Object<'a, Data<'a>>, source: usize) -> Result<Fields<'a>, String> {
    data.try_map(|key, value| {
        // Go writes null for no bytes.
        let text = value.as_str().or((value == Data::Null).then_some(""));
        let bytes = text.and_then(go::decode_base64);
        let content = match bytes.map(String::from_utf8) {
            Some(Ok(text)) => Content::Plain(Data::String(text.into())),
            Some(Err(binary)) => Content::Bytes(binary.into_bytes()),
            None => return Err(key.to_owned()),
        };
        Ok(Node::new(content, source))
    })
}
