//! Finds unquoted values that start with `!`. YAML takes their first word for a tag, and kubectl
//! drops it.

use granit_parser::{Event, Parser};

use super::decode_text;

const STANDARD: [&str; 8] = ["str", "int", "float", "bool", "null", "binary", "merge", "timestamp"];

#[derive(Debug)]
#[non_exhaustive]
pub struct Tagged {
    pub line: usize,
    /// Nothing is left of the value.
    pub is_empty: bool,
}

/// The values that have a tag which is not one of YAML's own, such as `!!str`.
pub fn dropped_tags(bytes: &[u8]) -> Vec<Tagged> {
    let Some(text) = decode_text(bytes).ok().filter(|text| text.contains('!')) else {
        return Vec::new();
    };
    let (mut found, mut last_line) = (Vec::new(), 1);
    for (event, span) in Parser::new_from_str(&text).map_while(Result::ok) {
        match event {
            Event::Scalar(value, _, _, Some(tag))
                if tag
                    .suffix_in_namespace("tag:yaml.org,2002:")
                    .is_none_or(|name| !STANDARD.contains(&&*name)) =>
            {
                // An empty value has no place of its own, so its key's stands for it.
                let is_empty = value.is_empty();
                found.push(Tagged {
                    line: if is_empty { last_line } else { span.start.line() },
                    is_empty,
                });
            }
            _ => last_line = span.start.line(),
        }
    }
    found
}
