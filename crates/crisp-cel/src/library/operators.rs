//! Operators, and `size`.

use std::cmp::Ordering;

use super::{Arguments, Body, Library, for_each, unsupported};
use crate::{
    Context, EvalError,
    Value::{self, Bool, Bytes, Double, Duration, Int, Timestamp, Uint},
    evaluator::Outcome,
};

pub(super) fn declare(library: &mut Library) {
    library.add_special(
        "_?_:_(bool, A, A) -> A; _[_](list<A>, int) -> A; _[_](map<A,B>, A) -> B;
        cel.@mapInsert(map<A,B>, map<A,B>) -> map<A,B>",
    );
    library.add_total("!_(bool) -> bool", |values, _| {
        values.value(0)?.as_bool().map(|value| Bool(!value)).ok_or_else(EvalError::no_overload)
    });
    library.add_total("-_(int) -> int; -_(double) -> double", negate);
    library.add_total("_==_(A, A) -> bool", |values, context| equals(values, context).map(Bool));
    library.add_total("_!=_(A, A) -> bool", |values, context| match equals(values, context) {
        Err(EvalError::Failed(_)) => Ok(Bool(true)),
        result => result.map(|equal| Bool(!equal)),
    });
    let comparisons: [(&str, Body); 4] = [
        ("_<_", |values, context| Ok(Bool(order("_<_", values, context)?.is_lt()))),
        ("_<=_", |values, context| Ok(Bool(order("_<=_", values, context)?.is_le()))),
        ("_>_", |values, context| Ok(Bool(order("_>_", values, context)?.is_gt()))),
        ("_>=_", |values, context| Ok(Bool(order("_>=_", values, context)?.is_ge()))),
    ];
    for (name, body) in comparisons {
        let alike = "bool string bytes timestamp duration";
        library.add_total(&for_each(alike, &format!("{name}($, $) -> bool")), body);
        let numbers =
            format!("{name}($, int) -> bool; {name}($, uint) -> bool; {name}($, double) -> bool");
        library.add_total(&for_each("int uint double", &numbers), body);
    }
    library.add_total(
        &for_each("bytes double duration int list<A> string uint", "_+_($, $) -> $"),
        add,
    );
    library.add_total(
        "_+_(duration, timestamp) -> timestamp; _+_(timestamp, duration) -> timestamp",
        add,
    );
    library.add_total(&for_each("double duration int uint", "_-_($, $) -> $"), subtract);
    library.add_total(
        "_-_(timestamp, duration) -> timestamp; _-_(timestamp, timestamp) -> duration",
        subtract,
    );
    library.add_total(&for_each("double int uint", "_*_($, $) -> $"), multiply);
    library.add_total(&for_each("double int uint", "_/_($, $) -> $"), divide);
    library.add_total(&for_each("int uint", "_%_($, $) -> $"), remainder);
    library.add_total("@in(A, list<A>) -> bool; @in(A, map<A,B>) -> bool", contains);
    library.add_total(
        &for_each("bytes list<A> map<A,B> string", "size($) -> int; $.size() -> int"),
        size,
    );
}

pub(super) fn signed(number: Option<i64>) -> Result<i64, EvalError> {
    number.ok_or_else(|| EvalError::new("integer overflow"))
}

pub(super) fn unsigned(number: Option<u64>) -> Result<u64, EvalError> {
    number.ok_or_else(|| EvalError::new("unsigned integer overflow"))
}

/// The refusal of an operator: plain if its left side `has` it, and naming it otherwise.
fn refuse<T>(
    name: &str,
    values: &[Value<'_>],
    has: fn(&Value<'_>) -> bool,
) -> Result<T, EvalError> {
    let left = values.value(0)?;
    Err(if has(left) { EvalError::no_overload() } else { unsupported(name, left) })
}

fn is_number(value: &Value<'_>) -> bool {
    value.number().is_some()
}

fn negate<'a>(values: &[Value<'a>], _: &mut Context) -> Outcome<'a> {
    match values {
        [Int(number)] => signed(number.checked_neg()).map(Int),
        [Double(number)] => Ok(Double(-number)),
        [Duration(nanos)] => signed(nanos.checked_neg()).map(Duration),
        _ => refuse("-_", values, |value| matches!(value, Bool(_))),
    }
}

/// Comparing costs a pass over the shorter side.
#[inline]
fn price_comparison(
    left: &Value<'_>,
    right: &Value<'_>,
    context: &mut Context,
) -> Result<(), EvalError> {
    match (left, right) {
        (Int(_), Int(_)) => Ok(()),
        (Value::String(_), Value::String(_)) if left.byte_size() > right.byte_size() => {
            context.price_scan(right.priced_size())
        }
        (Value::String(_), Value::String(_)) => context.price_scan(left.priced_size()),
        _ => context.price_scan(left.priced_size().min(right.priced_size())),
    }
}

fn equals(values: &[Value<'_>], context: &mut Context) -> Result<bool, EvalError> {
    let [left, right] = values else { return Err(EvalError::no_overload()) };
    price_comparison(left, right, context)?;
    left.equals(right, context)
}

fn order(name: &str, values: &[Value<'_>], context: &mut Context) -> Result<Ordering, EvalError> {
    let [left, right] = values else { return Err(EvalError::no_overload()) };
    price_comparison(left, right, context)?;
    compare(left, right)
        .map_err(|error| if is_ordered(left) { error } else { unsupported(name, left) })
}

pub(super) fn is_ordered(value: &Value<'_>) -> bool {
    is_number(value)
        || matches!(value, Bool(_) | Bytes(_) | Value::String(_) | Timestamp(_) | Duration(_))
}

#[inline]
fn compare(left: &Value<'_>, right: &Value<'_>) -> Result<Ordering, EvalError> {
    let is_nan = |value: &Value<'_>| value.number().is_some_and(f64::is_nan);
    left.order(right).ok_or_else(|| {
        if is_nan(left) || (is_number(left) && is_nan(right)) {
            return EvalError::new("NaN values cannot be ordered");
        }
        EvalError::no_overload()
    })
}

pub(super) fn add<'a>(values: &[Value<'a>], context: &mut Context) -> Outcome<'a> {
    match values {
        [Int(left), Int(right)] => signed(left.checked_add(*right)).map(Int),
        [Uint(left), Uint(right)] => unsigned(left.checked_add(*right)).map(Uint),
        [Double(left), Double(right)] => Ok(Double(left + right)),
        [Duration(left), Duration(right)] => signed(left.checked_add(*right)).map(Duration),
        [Timestamp(time), Duration(nanos)] | [Duration(nanos), Timestamp(time)] => {
            time.plus((*nanos).into()).map(Timestamp)
        }
        [Value::String(left), Value::String(right)] => {
            context.price_scan(left.chars().count() + right.chars().count())?;
            context.allocate(left.len() + right.len())?;
            Ok([&**left, &**right].concat().into())
        }
        [Bytes(left), Bytes(right)] => {
            context.price_scan(left.len() + right.len())?;
            Ok(Bytes([&**left, &**right].concat().into()))
        }
        [Value::List(left), Value::List(right)] => left.concat(right, context).map(Value::List),
        _ => refuse("_+_", values, |it| is_number(it) || matches!(it, Bytes(_) | Value::List(_))),
    }
}

fn subtract<'a>(values: &[Value<'a>], _: &mut Context) -> Outcome<'a> {
    match values {
        [Int(left), Int(right)] => signed(left.checked_sub(*right)).map(Int),
        [Uint(left), Uint(right)] => unsigned(left.checked_sub(*right)).map(Uint),
        [Double(left), Double(right)] => Ok(Double(left - right)),
        [Duration(left), Duration(right)] => signed(left.checked_sub(*right)).map(Duration),
        [Timestamp(time), Duration(nanos)] => time.plus(-i128::from(*nanos)).map(Timestamp),
        [Timestamp(left), Timestamp(right)] => {
            signed((left.unix_nanos() - right.unix_nanos()).try_into().ok()).map(Duration)
        }
        _ => refuse("_-_", values, is_number),
    }
}

fn multiply<'a>(values: &[Value<'a>], _: &mut Context) -> Outcome<'a> {
    match values {
        [Int(left), Int(right)] => signed(left.checked_mul(*right)).map(Int),
        [Uint(left), Uint(right)] => unsigned(left.checked_mul(*right)).map(Uint),
        [Double(left), Double(right)] => Ok(Double(left * right)),
        _ => refuse("_*_", values, is_number),
    }
}

fn divide<'a>(values: &[Value<'a>], _: &mut Context) -> Outcome<'a> {
    match values {
        [Int(_), Int(0)] | [Uint(_), Uint(0)] => Err(EvalError::new("division by zero")),
        [Int(left), Int(right)] => signed(left.checked_div(*right)).map(Int),
        [Uint(left), Uint(right)] => Ok(Uint(left / right)),
        [Double(left), Double(right)] => Ok(Double(left / right)),
        _ => refuse("_/_", values, is_number),
    }
}

fn remainder<'a>(values: &[Value<'a>], _: &mut Context) -> Outcome<'a> {
    match values {
        [Int(_), Int(0)] | [Uint(_), Uint(0)] => Err(EvalError::new("modulus by zero")),
        [Int(left), Int(right)] => signed(left.checked_rem(*right)).map(Int),
        [Uint(left), Uint(right)] => Ok(Uint(left % right)),
        _ => refuse("_%_", values, |value| matches!(value, Int(_) | Uint(_))),
    }
}

fn contains<'a>(values: &[Value<'a>], context: &mut Context) -> Outcome<'a> {
    match values {
        [item, Value::List(list)] => {
            context.price(list.len())?;
            list.contains(item, context).map(Bool)
        }
        [key, Value::Map(map)] => Ok(Bool(map.find(key, context)?.is_some())),
        _ => Err(EvalError::no_overload()),
    }
}

fn size<'a>(values: &[Value<'a>], _: &mut Context) -> Outcome<'a> {
    match values.value(0)? {
        sized @ (Value::String(_) | Bytes(_) | Value::List(_) | Value::Map(_)) => {
            Ok(Int(sized.priced_size() as i64))
        }
        other => Err(unsupported("size", other)),
    }
}
