//! Parses a source's top-level strings, and notes where that may not do what was meant.

use std::collections::HashSet;

use crisp_api::suggest;
use serde::de::IgnoredAny;

use crate::contribution::is_inexact;
use crate::data::Data;
use crate::doubt::{Doubt, Reason};
use crate::embedded::{self, Unparsed};
use crate::input::{Format, Source, Target};
use crate::tree::{Content, Fields, Node, Reading};

/// An abbreviated commit hash is at least this long.
const SHORT_HASH: usize = 7;
/// A double keeps no more digits.
const DOUBLE_DIGITS: usize = 17;

/// Returns the keys that it parsed, each with the format that it was in.
pub(crate) fn parse(
    fields: &mut Fields,
    (index, source): (usize, &Source),
    target: &Target,
    doubts: &mut Vec<Doubt>,
) -> Vec<(String, Format)> {
    let named = source.parse.as_ref().map_or(&[][..], |parse| &parse.keys);
    let mut doubt = |key: &str, reason| doubts.push(Doubt::new(index, key, reason));
    let is_named = |key: &str| named.iter().any(|it| it == key);
    for key in named.iter().filter(|key| fields.get(key).is_none()) {
        let nearest = suggest::nearest(key, fields.keys().filter(|it| !is_named(it)));
        doubt(key, Reason::Absent { nearest: nearest.map(str::to_owned) });
    }
    let length = fields.values().filter_map(Node::text).map(str::len).sum();
    let (mut reader, mut formats) = (embedded::Reader::for_text_of(length), Vec::new());
    for (key, node) in fields.iter_mut().filter(|(key, _)| named.is_empty() || is_named(key)) {
        let Some(text) = node.text() else { continue };
        let mapping = match reader.mapping(text) {
            Ok(mapping) => Data::from(mapping),
            // Most strings are not meant to parse, so these matter only if they meet a mapping.
            Err(cause @ (Unparsed::Blank | Unparsed::NoMapping | Unparsed::Malformed))
                if named.is_empty() =>
            {
                node.reading = Reading::Unparsed(cause);
                continue;
            }
            Err(cause) => {
                doubt(key, Reason::LeftAsText(cause));
                continue;
            }
        };
        let format = if embedded::looks_like_json(text) { Format::Json } else { Format::Yaml };
        formats.push((key.to_owned(), format));
        if has_changed_number(text, &mapping) {
            doubt(key, Reason::ChangedNumber);
        } else if (!target.holds_strings() || target.context.is_some())
            && mapping.has_number(&is_inexact)
        {
            doubt(key, Reason::MayBeRounded);
        }
        let mut parsed = Node { reading: Reading::Parsed, ..Node::of(mapping, index) };
        // Much parses as YAML by accident, and nothing as JSON.
        if source.reference.is_secret() && serde_json::from_str::<IgnoredAny>(text).is_err() {
            hide_odd_keys(&mut parsed);
            if named.is_empty() && !text.trim().contains('\n') {
                if parsed.has_secret_keys || !text.ends_with('\n') {
                    doubt(key, Reason::MayBePassword);
                }
                parsed.has_secret_keys = true;
            }
        }
        *node = parsed;
    }
    formats
}

/// `DB_PASS=s3: cret` and `password: {s3cret}` put a password where a key goes.
fn hide_odd_keys(node: &mut Node) {
    let Content::Object(fields) = &mut node.content else { return };
    let is_name = |key: &str| key.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    node.has_secret_keys = !fields.keys().all(is_name) || fields.values().all(Node::is_null);
    fields.values_mut().for_each(hide_odd_keys);
}

/// Whether a word of `text` became a number of `mapping`, and lost its meaning by that.
fn has_changed_number(text: &str, mapping: &Data) -> bool {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '.' | '+' | '-'));
    let fragile = words.filter(|word| is_fragile(word)).filter_map(|word| word.parse().ok());
    let fragile: HashSet<u64> = fragile.map(f64::to_bits).collect();
    !fragile.is_empty()
        && mapping.has_number(&|it| it.as_f64().is_some_and(|it| fragile.contains(&it.to_bits())))
}

/// A hash such as `1234e56`, or more digits than a number keeps.
fn is_fragile(word: &str) -> bool {
    let is_digits = |text: &str| text.bytes().all(|it| it.is_ascii_digit());
    let (mantissa, exponent) = word.split_once(['e', 'E']).unwrap_or((word, ""));
    if !exponent.is_empty() && is_digits(mantissa) && is_digits(exponent) {
        return word.len() >= SHORT_HASH;
    }
    let digits = mantissa.trim_matches(['0', '.', '+', '-']).bytes().filter(u8::is_ascii_digit);
    digits.count() > DOUBLE_DIGITS && word.parse::<i64>().is_err() && word.parse::<u64>().is_err()
}
