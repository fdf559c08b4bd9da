//! Fields, keys and indexes.

use std::sync::Arc;

use super::{Evaluator, Outcome};
use crate::{
    Context, EvalError, List, Value,
    error::fail,
    plan::{Select, Selector},
    syntax::Access,
    value::go_float,
};

impl<'a> Evaluator<'_, 'a> {
    pub(super) fn select(&mut self, select: &'a Select) -> Outcome<'a> {
        let operand = self.eval(&select.operand)?;
        if matches!(operand, Value::Optional(None)) {
            return Ok(if select.access == Access::Test { false.into() } else { operand });
        }
        let key = match &select.selector {
            Selector::Field(_, field) => field.name.as_deref().unwrap_or_default().into(),
            Selector::Key(key) => self.eval_within_path(key)?,
        };
        apply(select, operand, &key, &mut self.context)
    }
}

/// Once a path meets an optional, the rest of it is optional too.
#[inline]
fn apply<'a>(
    select: &'a Select,
    operand: Value<'a>,
    key: &Value<'a>,
    context: &mut Context,
) -> Outcome<'a> {
    let (operand, access) = match (operand, select.access) {
        (Value::Optional(Some(inner)), Access::Test) => (Arc::unwrap_or_clone(inner), Access::Test),
        (Value::Optional(Some(inner)), _) => (Arc::unwrap_or_clone(inner), Access::Optional),
        other => other,
    };
    context.step(1)?;

    let found = match (&operand, &select.selector) {
        (Value::Map(map), Selector::Field(of, field)) => map.field(of, field, context)?,
        (Value::Map(map), _) => map.find(check_key(key)?, context)?,
        (Value::List(list), _) => item(list, check_key(key)?, context)?,
        _ => check_key(key).map(|_| None)?,
    };
    let selected = access == Access::Plain || (access == Access::Optional && found.is_some());
    context.charge(u64::from(!select.operand.is_path()) + u64::from(selected))?;
    match (access, found) {
        (Access::Plain, Some(value)) => Ok(value),
        (Access::Plain, None) => Err(missing(&operand, key)),
        (Access::Optional, found) => found.map_or(Ok(Value::Optional(None)), Value::into_optional),
        (Access::Test, found) => Ok(found.is_some().into()),
    }
}

/// Only a number, a string or a boolean can stand in brackets.
pub(crate) fn check_key<'k, 'a>(key: &'k Value<'a>) -> Result<&'k Value<'a>, EvalError> {
    if key.number().is_none() && !matches!(key, Value::String(_) | Value::Bool(_)) {
        fail!("invalid qualifier type: {}", key.go_type());
    }
    Ok(key)
}

fn item<'a>(
    list: &List<'a>,
    key: &Value<'a>,
    context: &mut Context,
) -> Result<Option<Value<'a>>, EvalError> {
    let index = match *key {
        Value::Int(index) => index,
        Value::Uint(index) => match i64::try_from(index) {
            Ok(index) => index,
            Err(_) => fail!("unsupported index value {index} in list"),
        },
        Value::Double(index) => match crisp_api::json::whole(index) {
            Some(index) => index,
            None => fail!("unsupported index value {} in list", go_float(index)),
        },
        _ => fail!("unsupported index type '{}' in list", key.type_name()),
    };
    let index = usize::try_from(index).ok().filter(|index| *index < list.len());
    if index.is_some() && key.as_int().is_none() && list.schema().is_some() {
        fail!("unsupported index: {key}");
    }
    index.map(|index| list.read(index, context)).transpose()
}

#[cold]
fn missing(operand: &Value<'_>, key: &Value<'_>) -> EvalError {
    EvalError::new(match operand {
        Value::List(_) => format!("index out of bounds: {key}"),
        _ => format!("no such key: {key}"),
    })
}
