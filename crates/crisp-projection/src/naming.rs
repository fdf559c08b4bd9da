//! Reversible names: one valid object name for each key, and the key back from it.
//!
//! This is a stored format. Manifests, owner references and derived uids hold these names, so none
//! may ever change.
//!
//! A key that is a valid name is its own name. Any other is *spelled* as `stem--marks`. The stem is
//! for people: the key's words (runs of ASCII letters and digits) in lower case. The marks are the
//! key again, with one letter for the case of each word and two hex digits for every other byte. No
//! hex digit is such a letter, so they need no separator.
//!
//! Every valid name is some key already, so a few must give way: a key that is the spelling of
//! another is spelled too.

use std::borrow::Cow;
use std::fmt::Write;

use crisp_api::names;

const MARKS_START: &str = "--";
const PART_SEPARATOR: &str = ".";

const LOWER: char = 'l';
const UPPER: char = 'u';
const TITLE: char = 't';
/// Followed by [`LOWER`] or [`UPPER`] for each letter of the word.
const MIXED: char = 'm';
/// The sign of a negative number, which the stem shows as a word.
const NEGATIVE: char = 'n';
const EMPTY: char = 'z';

/// Where a key's name stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Alone,
    /// Among the parts of a composite name, which dots separate.
    Part,
}

/// The name of a key of one column. It is valid unless it is longer than a name may be.
pub fn name_of(key: &[u8]) -> Cow<'_, str> {
    name_at(key, Place::Alone)
}

/// The name of a key of any number of columns.
pub fn name_of_parts(parts: &[impl AsRef<[u8]>]) -> String {
    let place = if parts.len() == 1 { Place::Alone } else { Place::Part };
    parts.iter().map(|part| name_at(part.as_ref(), place)).collect::<Vec<_>>().join(PART_SEPARATOR)
}

/// The key of `count` columns that has this name. For one column, every valid name has a key.
pub fn key_of(name: &str, count: usize) -> Option<Vec<Vec<u8>>> {
    if !names::is_dns_subdomain(name) {
        return None;
    }
    let key = |name: &str, place| spelled_key(name, place).unwrap_or_else(|| name.into());
    if count == 1 {
        return Some(vec![key(name, Place::Alone)]);
    }
    let parts: Vec<_> = name.split(PART_SEPARATOR).map(|part| key(part, Place::Part)).collect();
    (parts.len() == count).then_some(parts)
}

fn name_at(key: &[u8], place: Place) -> Cow<'_, str> {
    as_it_stands(key, place).map_or_else(|| spell(key, place).into(), Cow::Borrowed)
}

fn as_it_stands(key: &[u8], place: Place) -> Option<&str> {
    str::from_utf8(key).ok().filter(|key| {
        names::is_dns_subdomain(key)
            && (place == Place::Alone || !key.contains(PART_SEPARATOR))
            && spelled_key(key, place).is_none()
    })
}

/// The key that is spelled as `name`. It is the shorter of the two, which ends the recursion.
fn spelled_key(name: &str, place: Place) -> Option<Vec<u8>> {
    // Few names have marks, and `contains` tells that far sooner.
    let (stem, marks) = name.contains(MARKS_START).then(|| name.split_once(MARKS_START))??;
    read_marks(stem, marks)
        .filter(|key| spell(key, place) == name && as_it_stands(key, place).is_none())
}

fn spell(key: &[u8], place: Place) -> String {
    let (mut stem, mut marks) = (String::new(), String::new());
    let rest = match key {
        [] => {
            marks.push(EMPTY);
            key
        }
        [b'-', b'0'..=b'9', ..] => {
            stem.push_str("minus");
            marks.push(NEGATIVE);
            &key[1..]
        }
        _ => key,
    };
    let mut joint = '-';
    for run in rest.chunk_by(|a, b| a.is_ascii_alphanumeric() == b.is_ascii_alphanumeric()) {
        if run[0].is_ascii_alphanumeric() {
            stem.extend((!stem.is_empty()).then_some(joint));
            stem.extend(run.iter().map(|byte| char::from(byte.to_ascii_lowercase())));
            mark_case(run, &mut marks);
        } else {
            joint = if run == b"." && place == Place::Alone { '.' } else { '-' };
            run.iter().for_each(|byte| _ = write!(marks, "{byte:02x}"));
        }
    }
    format!("{}{MARKS_START}{marks}", if stem.is_empty() { "x" } else { &stem })
}

fn mark_case(word: &[u8], marks: &mut String) {
    if !word.iter().any(u8::is_ascii_uppercase) {
        marks.push(LOWER);
    } else if !word.iter().any(u8::is_ascii_lowercase) {
        marks.push(UPPER);
    } else if !word[1..].iter().any(u8::is_ascii_uppercase) {
        marks.push(TITLE);
    } else {
        let letters = word.iter().filter(|byte| byte.is_ascii_alphabetic());
        marks.push(MIXED);
        marks.extend(letters.map(|letter| if letter.is_ascii_uppercase() { UPPER } else { LOWER }));
    }
}

/// Reads more than [`spell`] writes, so the caller checks the result.
fn read_marks(stem: &str, marks: &str) -> Option<Vec<u8>> {
    let (mut words, mut marks, mut key) = (stem.split(['-', '.']), marks.chars(), Vec::new());
    while let Some(mark) = marks.next() {
        match mark {
            EMPTY => {}
            NEGATIVE => key.push(words.next().map(|_| b'-')?),
            LOWER | UPPER | TITLE | MIXED => {
                for (index, byte) in words.next()?.bytes().enumerate() {
                    let is_upper = match mark {
                        MIXED => byte.is_ascii_alphabetic() && marks.next()? == UPPER,
                        TITLE => index == 0,
                        _ => mark == UPPER,
                    };
                    key.push(if is_upper { byte.to_ascii_uppercase() } else { byte });
                }
            }
            high => key.push((high.to_digit(16)? * 16 + marks.next()?.to_digit(16)?) as u8),
        }
    }
    Some(key)
}
