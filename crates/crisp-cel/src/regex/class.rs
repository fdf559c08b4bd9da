//! Escapes and character classes. Each function takes what it reads off the front of `rest`.

use super::RegexError;

const BAD_RANGE: &str = "invalid character class range";
const NOTHING: &str = r"[^\x00-\x{10FFFF}]";
const POSIX: [&str; 14] = [
    "alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph", "lower", "print", "punct",
    "space", "upper", "word", "xdigit",
];
const MAX_MEMBERS: usize = 4096;

/// The part of `start` that has been read when `rest` is left.
pub(super) fn read_so_far<'p>(start: &'p str, rest: &str) -> &'p str {
    &start[..start.len() - rest.len()]
}

pub(super) fn take_char(rest: &mut &str) -> Option<char> {
    let first = rest.chars().next()?;
    *rest = &rest[first.len_utf8()..];
    Some(first)
}

/// One code point. A surrogate is allowed, and matches nothing.
pub(super) fn literal(code: u32) -> String {
    if char::from_u32(code).is_some() { format!(r"\x{{{code:X}}}") } else { NOTHING.into() }
}

/// The code point of the escape that `rest` starts with.
pub(super) fn escape(rest: &mut &str) -> Result<u32, RegexError> {
    let start = *rest;
    *rest = &rest[1..];
    let first = take_char(rest)
        .ok_or_else(|| RegexError::new("trailing backslash at end of expression", ""))?;
    let octal = rest.bytes().take(2).take_while(|byte| matches!(byte, b'0'..=b'7')).count();
    let code = match first {
        // One digit other than 0 would be a back-reference.
        '0'..='7' if first == '0' || octal > 0 => {
            *rest = &rest[octal..];
            u32::from_str_radix(&start[1..2 + octal], 8).ok()
        }
        'x' => hexadecimal(rest),
        _ if first.is_ascii() && !first.is_ascii_alphanumeric() => Some(first.into()),
        _ => "a_tnvfr".chars().zip(7..).find(|(name, _)| *name == first).map(|(_, code)| code),
    };
    code.ok_or_else(|| RegexError::new("invalid escape sequence", read_so_far(start, rest)))
}

fn hexadecimal(rest: &mut &str) -> Option<u32> {
    let first = take_char(rest)?;
    if first != '{' {
        let second = take_char(rest)?;
        return Some(first.to_digit(16)? * 16 + second.to_digit(16)?);
    }
    let mut code = None;
    loop {
        let digit = match take_char(rest)? {
            '}' => return code,
            digit => digit.to_digit(16)?,
        };
        code = Some(Some(code.unwrap_or(0) * 16 + digit).filter(|code| *code <= 0x10_FFFF)?);
    }
}

/// `\d`, `\pL` and their like, if `rest` starts with one.
pub(super) fn named(rest: &mut &str) -> Result<Option<String>, RegexError> {
    let [b'\\', letter, ..] = *rest.as_bytes() else { return Ok(None) };
    let members = match letter.to_ascii_lowercase() {
        b'd' => "0-9",
        b'w' => "0-9A-Za-z_",
        b's' => r"\t\n\f\r\x20",
        b'p' => return unicode(rest, letter == b'P').map(Some),
        _ => return Ok(None),
    };
    *rest = &rest[2..];
    Ok(Some(bracketed(members, letter.is_ascii_uppercase())))
}

fn bracketed(members: &str, negated: bool) -> String {
    format!("[{}{members}]", if negated { "^" } else { "" })
}

/// A class's name without what does not tell names apart.
fn loosely(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().filter(|byte| !b" _-".contains(byte)).map(|byte| byte.to_ascii_lowercase())
}

fn unicode(rest: &mut &str, negated: bool) -> Result<String, RegexError> {
    let start = *rest;
    *rest = &rest[2..];
    let name = if take_char(rest) == Some('{') {
        let name;
        (name, *rest) = rest.split_once('}').ok_or_else(|| RegexError::new(BAD_RANGE, start))?;
        name
    } else {
        &read_so_far(start, rest)[2..]
    };
    let (name, negated) = name.strip_prefix('^').map_or((name, negated), |name| (name, !negated));
    let wanted: Vec<u8> = loosely(name).collect();
    let find = |names: &'static str| {
        names.split_whitespace().find(|known| loosely(known).eq(wanted.iter().copied()))
    };
    let members = match (find(include_str!("categories.txt")), find(include_str!("scripts.txt"))) {
        (Some(category), _) => format!(r"\p{{gc={category}}}"),
        (_, Some(script)) => format!(r"\p{{sc={script}}}"),
        _ if find("Cs Surrogate").is_some() => NOTHING.into(),
        _ => return Err(RegexError::new(BAD_RANGE, read_so_far(start, rest))),
    };
    Ok(bracketed(&members, negated))
}

fn posix(rest: &mut &str) -> Result<Option<String>, RegexError> {
    let Some((name, after)) = rest.strip_prefix("[:").and_then(|it| it.split_once(":]")) else {
        return Ok(None);
    };
    let whole = read_so_far(rest, after);
    if !POSIX.contains(&name.strip_prefix('^').unwrap_or(name)) {
        return Err(RegexError::new(BAD_RANGE, whole));
    }
    *rest = after;
    Ok(Some(whole.into()))
}

/// The class in brackets that `rest` starts with.
pub(super) fn class(rest: &mut &str) -> Result<String, RegexError> {
    let whole = *rest;
    let negated = whole.starts_with("[^");
    *rest = &rest[1 + usize::from(negated)..];
    let mut members = String::new();
    for _ in 0..MAX_MEMBERS {
        members += &match posix(rest)? {
            Some(class) => class,
            None => named(rest)?.map_or_else(|| range(rest, whole), Ok)?,
        };
        // A bracket that comes first is a member.
        if let Some(after) = rest.strip_prefix(']') {
            *rest = after;
            return Ok(bracketed(&members, negated));
        }
    }
    Err(RegexError::new(super::TOO_LARGE, whole))
}

fn range(rest: &mut &str, class: &str) -> Result<String, RegexError> {
    let member = |rest: &mut &str| {
        if rest.starts_with('\\') {
            return escape(rest);
        }
        take_char(rest).map(u32::from).ok_or_else(|| RegexError::new("missing closing ]", class))
    };
    let start = *rest;
    let low = member(rest)?;
    if !matches!(rest.as_bytes(), [b'-', next, ..] if *next != b']') {
        return Ok(literal(low));
    }
    *rest = &rest[1..];
    let high = member(rest)?;
    if high < low {
        return Err(RegexError::new(BAD_RANGE, read_so_far(start, rest)));
    }
    let or = |code, instead| if char::from_u32(code).is_some() { code } else { instead };
    let (low, high) = (or(low, 0xE000), or(high, 0xD7FF));
    Ok(if low <= high { format!("{}-{}", literal(low), literal(high)) } else { NOTHING.into() })
}
