//! String functions. Their indexes count characters.

use super::{Arguments, Library, list_of};
use crate::{Context, EvalError, Text, Value, error::fail, evaluator::Outcome};

pub(super) fn declare(library: &mut Library) {
    library.add_total("string.contains(string) -> bool", |values, context| {
        let (text, part) = pair(values)?;
        let tenths = |text: &str| text.chars().count().div_ceil(10);
        context.price(tenths(text).saturating_mul(tenths(part)))?;
        Ok(text.contains(part).into())
    });
    library.add_total("string.startsWith(string) -> bool", |values, context| {
        let (text, part) = pair(values)?;
        context.price_scan(text.chars().count())?;
        Ok(text.starts_with(part).into())
    });
    library.add_total("string.endsWith(string) -> bool", |values, context| {
        let (text, part) = pair(values)?;
        context.price_scan(text.chars().count())?;
        Ok(text.ends_with(part).into())
    });
    library.add("string.lowerAscii() -> string", |values, context| {
        Ok(scanned(values, 1, context)?.to_ascii_lowercase().into())
    });
    library.add("string.upperAscii() -> string", |values, context| {
        Ok(scanned(values, 1, context)?.to_ascii_uppercase().into())
    });
    library.add("string.trim() -> string", |values, context| {
        let text = scanned(values, 1, context)?;
        let start = text.len() - text.trim_start().len();
        text.slice(start..start + text.trim().len(), context)
    });
    library.add("string.charAt(int) -> string", |values, context| {
        let text = values.text(0)?;
        context.read(text.len())?;
        Ok(text[offset(text, values.int(1)?)?..].chars().take(1).collect::<String>().into())
    });
    library.add("string.indexOf(string) -> int; string.indexOf(string, int) -> int", index_of);
    library.add(
        "string.lastIndexOf(string) -> int; string.lastIndexOf(string, int) -> int",
        last_index_of,
    );
    library.add("string.substring(int) -> string; string.substring(int, int) -> string", substring);
    library.add(
        "string.replace(string, string) -> string; string.replace(string, string, int) -> string",
        replace,
    );
    library.add(
        "string.split(string) -> list<string>; string.split(string, int) -> list<string>",
        split,
    );
    library.add("list<string>.join() -> string; list<string>.join(string) -> string", join);
    library.add("strings.quote(string) -> string", quote);
}

fn pair<'v>(values: &'v [Value<'_>]) -> Result<(&'v str, &'v str), EvalError> {
    match values {
        [Value::String(text), Value::String(part)] => Ok((text, part)),
        _ => Err(EvalError::no_overload()),
    }
}

/// The first argument, priced as `passes` over it.
pub(super) fn scanned<'v, 'a>(
    values: &'v [Value<'a>],
    passes: usize,
    context: &mut Context,
) -> Result<&'v Text<'a>, EvalError> {
    let Value::String(text) = values.value(0)? else { return Err(EvalError::no_overload()) };
    context.price_scan(passes * text.chars().count())?;
    Ok(text)
}

/// The byte offset of the character at `index`, which may be the end.
fn offset(text: &str, index: i64) -> Result<usize, EvalError> {
    let mut offsets = text.char_indices().map(|(at, _)| at).chain([text.len()]);
    let found = usize::try_from(index).ok().and_then(|index| offsets.nth(index));
    found.ok_or_else(|| EvalError::new(format!("index out of range: {index}")))
}

fn character_index<'a>(text: &str, offset: Option<usize>) -> Outcome<'a> {
    Ok(Value::Int(offset.map_or(-1, |offset| text[..offset].chars().count() as i64)))
}

fn index_of<'a>(values: &[Value<'a>], context: &mut Context) -> Outcome<'a> {
    let (text, part, from) = (values.text(0)?, values.text(1)?, values.int(2).unwrap_or(0));
    context.price(text.len() / 10)?;
    match offset(text, from) {
        _ if part.is_empty() => Ok(Value::Int(from)),
        Ok(from) => character_index(text, text[from..].find(part).map(|at| from + at)),
        Err(error) if from < 0 => Err(error),
        Err(_) => Ok(Value::Int(-1)),
    }
}

fn last_index_of<'a>(values: &[Value<'a>], context: &mut Context) -> Outcome<'a> {
    let (text, part) = (values.text(0)?, values.text(1)?);
    context.price(text.len() / 10)?;
    let Ok(from) = values.int(2) else { return character_index(text, text.rfind(part)) };
    match offset(text, from) {
        _ if part.is_empty() => Ok(Value::Int(from)),
        Ok(from) if from < text.len() => {
            character_index(text, text[..text.floor_char_boundary(from + part.len())].rfind(part))
        }
        Err(error) if from < 0 => Err(error),
        _ => Ok(Value::Int(-1)),
    }
}

fn substring<'a>(values: &[Value<'a>], context: &mut Context) -> Outcome<'a> {
    let (text, start, end) = (scanned(values, 1, context)?, values.int(1)?, values.int(2).ok());
    if let Some(end) = end.filter(|end| start > *end) {
        fail!("invalid substring range. start: {start}, end: {end}");
    }
    text.slice(offset(text, start)?..end.map_or(Ok(text.len()), |end| offset(text, end))?, context)
}

/// The limit at `index`, where a negative one or none means no limit.
fn limit(values: &[Value<'_>], index: usize) -> usize {
    values.int(index).ok().and_then(|limit| limit.try_into().ok()).unwrap_or(usize::MAX)
}

fn replace<'a>(values: &[Value<'a>], context: &mut Context) -> Outcome<'a> {
    let (text, old, new) = (scanned(values, 2, context)?, values.text(1)?, values.text(2)?);
    let count = text.matches(old).take(limit(values, 3)).count();
    context.allocate(count.saturating_mul(new.len()).saturating_add(text.len()))?;
    Ok(text.replacen(old, new, count).into())
}

fn split<'a>(values: &[Value<'a>], context: &mut Context) -> Outcome<'a> {
    let (text, separator, limit) =
        (scanned(values, 2, context)?, values.text(1)?, limit(values, 2));
    if limit == 0 || (text.is_empty() && separator.is_empty()) {
        return list_of(Vec::new());
    }
    // An empty separator stands between characters, and not at the ends.
    let cuts = text.match_indices(separator).map(|(at, _)| at);
    let cuts = cuts.filter(|at| !separator.is_empty() || (1..text.len()).contains(at));
    let (mut parts, mut start) = (Vec::new(), 0);
    for end in cuts.take(limit - 1).chain([text.len()]) {
        context.allocate_values(1)?;
        parts.push(text.slice(start..end, context)?);
        start = end + separator.len();
    }
    list_of(parts)
}

fn join<'a>(values: &[Value<'a>], context: &mut Context) -> Outcome<'a> {
    let (list, separator) = (values.list(0)?, values.text(1).unwrap_or_default());
    let mut out = String::new();
    for index in 0..list.len() {
        let item = list.read(index, context)?;
        let Some(text) = item.as_str() else { fail!("join: invalid input: {item}") };
        context.allocate(separator.len() + text.len())?;
        out.extend([if index == 0 { "" } else { separator }, text]);
    }
    context.price_scan(2 * out.chars().count())?;
    Ok(out.into())
}

fn quote<'a>(values: &[Value<'a>], context: &mut Context) -> Outcome<'a> {
    let mut out = String::from('"');
    for character in scanned(values, 1, context)?.chars() {
        match character {
            '"' | '\\' => out.extend(['\\', character]),
            '\u{7}'..='\r' => out.extend(['\\', b"abtnvfr"[character as usize - 7].into()]),
            _ => out.push(character),
        }
    }
    Ok((out + "\"").into())
}
