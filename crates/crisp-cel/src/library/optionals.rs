//! Optional values.

use super::{Arguments, Library, list_of};
use crate::{Context, EvalError, List, Value, error::fail, evaluator::Outcome};

pub(super) fn declare(library: &mut Library) {
    library.add_special(
        "optional<A>.or(optional<A>) -> optional<A>; optional<A>.orValue(A) -> A;
        _[?_](list<A>, int) -> optional<A>; _[?_](optional<list<A>>, int) -> optional<A>;
        _[?_](map<A,B>, A) -> optional<B>; _[?_](optional<map<A,B>>, A) -> optional<B>;
        _[_](optional<list<A>>, int) -> optional<A>; _[_](optional<map<A,B>>, A) -> optional<B>",
    );
    library.add("optional.none() -> optional<A>", |_, _| Ok(Value::Optional(None)));
    library
        .add("optional.of(A) -> optional<A>", |values, _| values.value(0)?.clone().into_optional());
    library.add("optional.ofNonZeroValue(A) -> optional<A>", |values, _| {
        match values.value(0)? {
            value if is_zero(value) => Ok(Value::Optional(None)),
            value => value.clone().into_optional(),
        }
    });
    library.add("optional<A>.hasValue() -> bool", |values, _| {
        Ok(matches!(values, [Value::Optional(Some(_))]).into())
    });
    library.add("optional<A>.value() -> A", |values, _| match values {
        [Value::Optional(Some(value))] => Ok((**value).clone()),
        _ => Err(EvalError::new("optional.none() dereference")),
    });
    library
        .add("list<A>.first() -> optional<A>", |values, context| item(values.list(0)?, 0, context));
    library.add("list<A>.last() -> optional<A>", |values, context| {
        item(values.list(0)?, values.list(0)?.len().saturating_sub(1), context)
    });
    library.add(
        "optional.unwrap(list<optional<A>>) -> list<A>; list<optional<A>>.unwrapOpt() -> list<A>",
        |values, context| {
            let mut present = Vec::new();
            for item in values.list(0)?.to_vec(context)? {
                let Value::Optional(item) = item else { fail!("value {item} is not optional") };
                present.extend(item.as_deref().cloned());
            }
            list_of(present)
        },
    );
}

fn item<'a>(list: &List<'a>, index: usize, context: &mut Context) -> Outcome<'a> {
    if list.is_empty() {
        Ok(Value::Optional(None))
    } else {
        list.read(index, context)?.into_optional()
    }
}

fn is_zero(value: &Value<'_>) -> bool {
    match value {
        Value::Null | Value::Bool(false) | Value::Duration(0) => true,
        Value::String(_) | Value::Bytes(_) => value.byte_size() == 0,
        // What comes from a schema is never zero, even when it is empty.
        Value::List(list) => list.is_empty() && list.schema().is_none(),
        Value::Map(map) => map.is_empty() && !map.has_schema(),
        Value::Timestamp(time) => time.unix_nanos() == -62_135_596_800_000_000_000,
        _ => value.number() == Some(0.0),
    }
}
