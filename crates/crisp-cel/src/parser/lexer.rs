//! Source text to tokens.

use crate::error::Fault;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    /// Punctuation, `in`, `true`, `false` or `null`.
    Symbol,
    Word,
    /// A word in backticks, which the grammar knows and Kubernetes refuses.
    QuotedWord,
    Int,
    Uint,
    Double,
    String,
    Bytes,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'s> {
    pub(super) class: Class,
    pub(super) text: &'s str,
    pub(super) at: usize,
}

/// A token's class and length, or the offset of the byte at which no token can go on.
type Scan = Result<(Class, usize), usize>;

/// The tokens of `source`. Text that is no token is reported and skipped.
pub(super) fn tokens<'s>(source: &'s str, faults: &mut Vec<Fault>) -> Vec<Token<'s>> {
    let mut tokens = Vec::new();
    let mut rest = source;
    loop {
        rest = rest.trim_start_matches([' ', '\t', '\r', '\n', '\u{c}']);
        let at = source.len() - rest.len();
        if rest.is_empty() {
            return tokens;
        }
        if rest.starts_with("//") {
            rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
            continue;
        }
        let scanned = scan(rest.as_bytes());
        let length = match scanned {
            Ok((_, length)) => length,
            Err(stuck) => rest.ceil_char_boundary(stuck + 1),
        };
        let (text, after) = rest.split_at(length);
        match scanned {
            Ok((class, _)) => tokens.push(Token { class, text, at }),
            Err(_) => faults.push(Fault::new(
                at,
                format!("Syntax error: token recognition error at: '{text}'"),
            )),
        }
        rest = after;
    }
}

fn scan(text: &[u8]) -> Scan {
    match text {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => Ok(number(text)),
        [b'"' | b'\'', ..] => Ok((Class::String, string(text, false)?)),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => Ok(word(text)),
        [b'=' | b'!' | b'<' | b'>', b'=', ..] | [b'&', b'&', ..] | [b'|', b'|', ..] => {
            Ok((Class::Symbol, 2))
        }
        [b'=' | b'&' | b'|', ..] => Err(1),
        [b'`', rest @ ..] => {
            let end = 1 + run(rest, |byte| byte.is_ascii_alphanumeric() || b"_.-/ ".contains(byte));
            let closed = end > 1 && text.get(end) == Some(&b'`');
            if closed { Ok((Class::QuotedWord, end + 1)) } else { Err(end) }
        }
        [first, ..] if b"<>[]{}().,-!?:+*/%".contains(first) => Ok((Class::Symbol, 1)),
        _ => Err(0),
    }
}

fn run(text: &[u8], accept: impl Fn(&u8) -> bool) -> usize {
    text.iter().take_while(|byte| accept(byte)).count()
}

fn word(text: &[u8]) -> (Class, usize) {
    let length = run(text, |byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    let (word, rest) = text.split_at(length);
    let (class, raw) = match word {
        b"in" | b"true" | b"false" | b"null" => return (Class::Symbol, length),
        [b'r' | b'R'] => (Class::String, true),
        [b'b' | b'B'] => (Class::Bytes, false),
        [b'b' | b'B', b'r' | b'R'] => (Class::Bytes, true),
        _ => return (Class::Word, length),
    };
    string(rest, raw).map_or((Class::Word, length), |quoted| (class, length + quoted))
}

fn number(text: &[u8]) -> (Class, usize) {
    let digits = |from: usize| from + run(&text[from..], u8::is_ascii_digit);
    let integer = |end: usize| match text.get(end) {
        Some(b'u' | b'U') => (Class::Uint, end + 1),
        _ => (Class::Int, end),
    };
    if let [b'0', b'x', hex @ ..] = text
        && hex.first().is_some_and(u8::is_ascii_hexdigit)
    {
        return integer(2 + run(hex, u8::is_ascii_hexdigit));
    }
    let whole = digits(0);
    let fraction =
        if let [b'.', b'0'..=b'9', ..] = text[whole..] { digits(whole + 1) } else { whole };
    let end = match text[fraction..] {
        [b'e' | b'E', b'0'..=b'9', ..] => digits(fraction + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits(fraction + 2),
        _ => fraction,
    };
    if end == whole { integer(end) } else { (Class::Double, end) }
}

fn string(text: &[u8], raw: bool) -> Result<usize, usize> {
    match text {
        // Three quotes that are never closed begin with an empty string.
        [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] => quoted(text, 3, raw).or(Ok(2)),
        [b'"' | b'\'', ..] => quoted(text, 1, raw),
        _ => Err(0),
    }
}

fn quoted(text: &[u8], quotes: usize, raw: bool) -> Result<usize, usize> {
    let mut at = quotes;
    while !text[at..].starts_with(&text[..quotes]) {
        at += match text.get(at) {
            None => return Err(at),
            Some(b'\n' | b'\r') if quotes == 1 => return Err(at),
            Some(b'\\') if !raw => escape(&text[at..]).map_err(|stuck| at + stuck)?,
            Some(_) => 1,
        };
    }
    Ok(at + quotes)
}

fn escape(text: &[u8]) -> Result<usize, usize> {
    let (radix, count) = match text.get(1) {
        Some(simple) if b"abfnrtv\"'\\?`".contains(simple) => return Ok(2),
        Some(b'0'..=b'3') => (8, 2),
        Some(b'x' | b'X') => (16, 2),
        Some(b'u') => (16, 4),
        Some(b'U') => (16, 8),
        _ => return Err(1),
    };
    let found =
        text[2..].iter().take(count).take_while(|b| char::from(**b).is_digit(radix)).count();
    if found == count { Ok(2 + count) } else { Err(2 + found) }
}
