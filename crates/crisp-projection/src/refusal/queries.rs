//! Refusals of a query's shape. Those of its SQL are in `binds`.

use crisp_api::document::{FieldPath, read_json};

use super::{Refusals, field_paths::shape_fault, is_identifier};
use crate::{Parameter, ParameterSource, ProjectionSpec, ValueType};

pub(super) fn check(spec: &ProjectionSpec, found: &mut Refusals) {
    for (kind, query) in spec.all_queries() {
        let at = FieldPath::from(kind.field());
        let has_statements = !query.statements.is_empty();
        found.require_one(&at, ("sql", query.sql.is_some()), ("statements", has_statements));
        if has_statements && !kind.is_write() {
            found.add(at.key("statements"), "only a write may have statements; a read takes sql");
        }
        for (index, sql) in query.statements().iter().enumerate() {
            found.require(query.statement_field(kind, index), sql);
        }
        for (index, parameter) in query.parameters.iter().enumerate() {
            check_parameter(parameter, &at.key("parameters").index(index), found);
        }
    }
}

fn check_parameter(parameter: &Parameter, at: &FieldPath, found: &mut Refusals) {
    let Parameter { name, from, value, path, r#type } = parameter;
    if !is_identifier(name) {
        let rule = "must be letters, digits and underscores, with no colon and no leading digit";
        found.add(at.key("name"), format!("invalid value {name:?}: {rule}"));
    }
    if *from == ParameterSource::Field
        && let Some(fault) = shape_fault(path)
    {
        found.add(at.key("path"), fault);
    }
    if *from == ParameterSource::Value && !may_be(value.trim(), *r#type) {
        let remedy = "change the value or the parameter's type";
        found.add(at.key("value"), format!("{value:?} is not of type {type}; {remedy}"));
    }
}

fn may_be(value: &str, value_type: ValueType) -> bool {
    const BOOLEANS: [&str; 12] =
        ["1", "t", "T", "true", "True", "TRUE", "0", "f", "F", "false", "False", "FALSE"];
    match value_type {
        ValueType::String => true,
        ValueType::Bytes => {
            let is_digit = |c: char| c.is_ascii_alphanumeric() || matches!(c, '+' | '/');
            value.len().is_multiple_of(4) && value.trim_end_matches('=').chars().all(is_digit)
        }
        ValueType::Timestamp | ValueType::Date => crisp_api::Time::parse(value).is_some(),
        ValueType::Integer => {
            let (whole, fraction) = value.split_once('.').unwrap_or((value, ""));
            whole.parse::<i64>().is_ok() && fraction.bytes().all(|digit| digit == b'0')
        }
        ValueType::Number => value.parse().is_ok_and(f64::is_finite),
        ValueType::Boolean => BOOLEANS.contains(&value),
        ValueType::Json => read_json(value.as_bytes()).is_ok(),
    }
}
