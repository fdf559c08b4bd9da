//! Numbers under `format`. The API server writes doubles for an American reader: `1,234.50`.

use super::clauses::Verb;
use crate::Value;

/// No double has more digits after the point.
const MAX_PRECISION: usize = 1100;

/// `value` under any verb but `%s`, unless the verb refuses it.
pub(super) fn write(verb: Verb, value: &Value<'_>) -> Option<String> {
    let integer = match *value {
        Value::Int(number) => Some((if number < 0 { "-" } else { "" }, number.unsigned_abs())),
        Value::Uint(number) => Some(("", number)),
        Value::Bool(value) => Some(("", value.into())),
        _ => None,
    };
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    Some(match (verb, integer, value) {
        (Verb::Hex { upper: true }, ..) => write(Verb::Hex { upper: false }, value)?.to_uppercase(),
        (Verb::Hex { .. }, _, Value::String(text)) => hex(text.as_bytes()),
        (Verb::Hex { .. }, _, Value::Bytes(bytes)) => hex(bytes),
        (Verb::Hex { .. }, Some((sign, number)), _) => format!("{sign}{number:x}"),
        (Verb::Binary, Some((sign, number)), _) => format!("{sign}{number:b}"),
        (Verb::Octal, Some((sign, number)), _) => format!("{sign}{number:o}"),
        (Verb::Decimal, Some((sign, number)), _) => format!("{sign}{number}"),
        (Verb::Fixed(precision), ..) => double(value, |it| fixed(it, precision))?,
        // The API server takes this precision as a width.
        (Verb::Scientific(width), ..) => {
            format!("{:>width$}", double(value, scientific)?, width = width % (1 << 16))
        }
        _ => return None,
    })
}

fn double(value: &Value<'_>, magnitude: impl Fn(f64) -> String) -> Option<String> {
    let number = match (value, value.as_str()) {
        (Value::Double(number), _) => *number,
        (_, Some(word @ ("NaN" | "Infinity" | "-Infinity"))) => word.parse().ok()?,
        _ => return None,
    };
    let sign = if number < 0.0 { "-" } else { "" };
    Some(match number {
        _ if number.is_nan() => "NaN".into(),
        _ if number.is_infinite() => format!("{sign}\u{221e}"),
        _ => format!("{sign}{}", magnitude(number.abs())),
    })
}

fn fixed(number: f64, precision: usize) -> String {
    let mut text = format!("{number:.*}", precision.min(MAX_PRECISION));
    let whole = text.find('.').unwrap_or(text.len());
    if precision > 255 {
        // The API server keeps the number of padding zeros in one byte.
        text.truncate(text.trim_end_matches('0').len().max(whole + 1 + precision % 256));
        text.truncate(text.trim_end_matches('.').len());
    }
    for at in (1..whole).rev().filter(|at| (whole - at).is_multiple_of(3)) {
        text.insert(at, ',');
    }
    text
}

/// `1.234500×10⁰³`
fn scientific(number: f64) -> String {
    const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    let text = format!("{number:.6e}");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let (sign, exponent) = exponent.strip_prefix('-').map_or(("", exponent), |it| ("⁻", it));
    let padded = format!("{exponent:0>2}");
    let raised: String = padded.bytes().map(|digit| RAISED[usize::from(digit - b'0')]).collect();
    format!("{digits}×10{sign}{raised}")
}
