//! `int(x)`, `string(x)` and the other conversions.

use super::{
    Arguments, Library, for_each,
    operators::{signed, unsigned},
};
use crate::{
    Context, EvalError,
    Value::{self, Bool, Bytes, Double, Duration, Int, Timestamp, Uint},
    evaluator::Outcome,
    value::seconds_text,
};

const TWO_TO_63: f64 = 9_223_372_036_854_775_808.0;

pub(super) fn declare(library: &mut Library) {
    library.add("dyn(A) -> dyn", |values, _| values.value(0).cloned());
    library.add("type(A) -> type<A>", |values, _| {
        Ok(Value::Type(values.value(0)?.type_name().into()))
    });
    library.add(&for_each("bool string", "bool($) -> bool"), |values, _| {
        match values.value(0)? {
            Value::String(text) => match &**text {
                "1" | "t" | "T" | "true" | "TRUE" | "True" => Ok(Bool(true)),
                "0" | "f" | "F" | "false" | "FALSE" | "False" => Ok(Bool(false)),
                _ => Err(unreadable("bool")),
            },
            other => Ok(other.clone()),
        }
    });
    library.add(&for_each("bytes string", "bytes($) -> bytes"), |values, context| {
        let Ok(text) = values.text(0) else { return values.value(0).cloned() };
        context.price_scan(text.chars().count())?;
        Ok(Bytes(text.as_bytes().into()))
    });
    library.add(&for_each("int double duration string timestamp uint", "int($) -> int"), to_int);
    library.add(&for_each("uint double int string", "uint($) -> uint"), to_uint);
    library.add(&for_each("double int string uint", "double($) -> double"), |values, context| {
        let value = values.value(0)?;
        context.read(value.byte_size())?;
        let number = value.number().or_else(|| parse_double(value.as_str()?));
        number.map(Double).ok_or_else(|| unreadable("double"))
    });
    let printable = "string bool bytes double duration int timestamp uint";
    library.add(&for_each(printable, "string($) -> string"), to_string);
}

fn unreadable(wanted: &str) -> EvalError {
    EvalError::new(format!("type conversion error from 'string' to '{wanted}'"))
}

fn to_int<'a>(values: &[Value<'a>], context: &mut Context) -> Outcome<'a> {
    context.read(values.value(0)?.byte_size())?;
    match values.value(0)? {
        Uint(number) => signed((*number).try_into().ok()),
        Double(number) => signed((number.abs() < TWO_TO_63).then_some(*number as i64)),
        Value::String(text) => text.parse().map_err(|_| unreadable("int")),
        Timestamp(time) => Ok(time.seconds),
        Duration(nanos) => Ok(*nanos),
        _ => values.int(0),
    }
    .map(Int)
}

fn to_uint<'a>(values: &[Value<'a>], context: &mut Context) -> Outcome<'a> {
    context.read(values.value(0)?.byte_size())?;
    match values.value(0)? {
        Int(number) => unsigned((*number).try_into().ok()),
        Double(number) => {
            unsigned((0.0..2.0 * TWO_TO_63).contains(number).then_some(*number as u64))
        }
        Value::String(text) => {
            text.parse().ok().filter(|_| !text.starts_with('+')).ok_or_else(|| unreadable("uint"))
        }
        other => return Ok(other.clone()),
    }
    .map(Uint)
}

/// As Go reads a float: too large is an error, NaN takes no sign, and `0x1p-2` is a quarter.
fn parse_double(text: &str) -> Option<f64> {
    let between_digits = |(at, _): (usize, &str)| {
        text[..at].ends_with(|c: char| c.is_ascii_digit())
            && text[at + 1..].starts_with(|c: char| c.is_ascii_digit())
    };
    let text = &text.match_indices('_').all(between_digits).then(|| text.replace('_', ""))?;
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let number = match unsigned.strip_prefix("0x").or_else(|| unsigned.strip_prefix("0X")) {
        Some(hex) => parse_hexadecimal(hex)? * if text.starts_with('-') { -1.0 } else { 1.0 },
        None => text.parse().ok()?,
    };
    let in_words = unsigned.starts_with(['i', 'I']) || text.starts_with(['n', 'N']);
    (number.is_finite() || in_words).then_some(number)
}

fn parse_hexadecimal(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut digits = whole.chars().chain(fraction.chars()).peekable();
    digits.peek()?;
    let mantissa = digits.try_fold(0.0, |sum, c| Some(sum * 16.0 + f64::from(c.to_digit(16)?)))?;
    let exponent = f64::from(exponent.parse::<i32>().ok()?) - 4.0 * fraction.len() as f64;
    Some(mantissa * exponent.exp2())
}

fn to_string<'a>(values: &[Value<'a>], context: &mut Context) -> Outcome<'a> {
    Ok(match values.value(0)? {
        text @ Value::String(_) => text.clone(),
        Bytes(bytes) => {
            context.price_scan(bytes.len())?;
            let invalid = |_| EvalError::new("invalid UTF-8 in bytes, cannot convert to string");
            str::from_utf8(bytes).map_err(invalid)?.to_owned().into()
        }
        Timestamp(time) => time.to_string().into(),
        Duration(nanos) => seconds_text(*nanos).into(),
        other => other.to_string().into(),
    })
}
