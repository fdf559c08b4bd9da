//! Masks what a database's message repeats: a row's value, or a piece of a DSN.

use crate::Error;

const MASK: &str = "***";
/// A match of this many bytes is no accident, even if it ends within a word.
const LONG_MATCH: usize = 16;
const COLONS: [char; 2] = [':', '：'];
/// Those of the languages in which the databases write.
const QUOTES: [char; 12] = ['"', '\'', '«', '»', '„', '“', '”', '‘', '’', '「', '」', '`'];

/// `message`, which quotes values, without them. A value may itself hold quotes, so all goes from
/// the first quote to the last, and all that follows a colon.
pub(crate) fn without_values(message: &str) -> String {
    let Some((before, rest)) = message.split_once(QUOTES) else { return up_to_colon(message) };
    if before.contains(COLONS) {
        return up_to_colon(before);
    }
    let after = rest.rsplit_once(QUOTES).map_or("", |(_, after)| after);
    format!("{before}{MASK}{}", up_to_colon(after))
}

fn up_to_colon(text: &str) -> String {
    text.split_once(COLONS).map_or_else(|| text.to_owned(), |(lead, _)| format!("{lead}: {MASK}"))
}

/// The answer to a login, with what it quotes of `parts` masked.
///
/// A mistyped DSN moves a password into the user, the database's name or a setting, and the server
/// then quotes it: whole, in part, or cut short.
pub(crate) fn masked<'a>(error: &Error, parts: impl IntoIterator<Item = &'a str>) -> Error {
    let parts: Vec<&str> = parts.into_iter().collect();
    let (mut shown, mut rest) = (String::new(), error.verbatim());
    while let Some(next) = rest.chars().next() {
        // A quotation follows a quote of some language, or a colon.
        let may_quote = shown.trim_end_matches(' ').ends_with(|c| !is_word(c));
        let lengths = parts.iter().filter(|_| may_quote).filter_map(|part| quoted(rest, part));
        let length = lengths.max();
        shown.push_str(if length.is_some() { MASK } else { &rest[..next.len_utf8()] });
        rest = &rest[length.unwrap_or(next.len_utf8())..];
    }
    Error::new(error.kind(), shown)
}

/// As [`masked`], and says where to find what is masked.
pub(crate) fn login_refusal<'a>(error: &Error, parts: impl IntoIterator<Item = &'a str>) -> Error {
    let error = masked(error, parts);
    if !error.to_string().contains(MASK) {
        return error;
    }
    let hint =
        "is the DSN's own text, hidden in case it holds a password: check its spelling there";
    Error::new(error.kind(), format!("{error}; {MASK} {hint}"))
}

pub(crate) fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The length of the longest start of `text` that is whole words of `part`.
fn quoted(text: &str, part: &str) -> Option<usize> {
    let starts = (0..part.len()).filter(|&at| part.is_char_boundary(at) && is_edge(part, at));
    let length_from = |at: usize| {
        let pairs = text.chars().zip(part[at..].chars());
        let same = pairs.take_while(|(a, b)| a.eq_ignore_ascii_case(b));
        let length: usize = same.map(|(c, _)| c.len_utf8()).sum();
        let is_whole = is_edge(text, length) && is_edge(part, at + length);
        (text[..length].contains(is_word) && (is_whole || length >= LONG_MATCH)).then_some(length)
    };
    starts.filter_map(length_from).max()
}

fn is_edge(text: &str, at: usize) -> bool {
    !(text[..at].ends_with(is_word) && text[at..].starts_with(is_word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_part_of_a_value_stays() {
        for (message, expected) in [
            (
                r#"invalid input syntax for type integer: "a" b""#,
                "invalid input syntax for type integer: ***",
            ),
            (
                r#"value "7" b: "c" is out of range for type smallint"#,
                "value *** is out of range for type smallint",
            ),
            ("date field value out of range: 2024-13-01", "date field value out of range: ***"),
            (
                r#"invalid byte sequence for encoding "UTF8": 0xc3"#,
                "invalid byte sequence for encoding ***: ***",
            ),
            ("Wert »7« ist außerhalb", "Wert *** ist außerhalb"),
            ("Duplicate entry 'cut sho", "Duplicate entry ***"),
            ("numeric field overflow", "numeric field overflow"),
        ] {
            assert_eq!(without_values(message), expected);
        }
    }

    #[test]
    fn quotations_are_masked_and_the_servers_own_words_stay() {
        for (part, message, expected) in [
            ("shop&password=a\"b", "database \"shop&password=a\"b\" is", "database \"***\" is"),
            (
                "shop&password=Sekr3t",
                "no such database: shop&password=Sekr3t",
                "no such database: ***",
            ),
            ("shop&password=Sekr3tKEY", "database 'shop&password=sekr3t'", "database '***'"),
            ("-c a=1&password=æ", "Wert « 1&password=æ »", "Wert « *** »"),
            ("user", "password failed for user \"user\"", "password failed for user \"***\""),
            ("", "refused: 'x'", "refused: 'x'"),
        ] {
            assert_eq!(masked(&Error::other(message), [part]).to_string(), expected);
        }
    }
}
