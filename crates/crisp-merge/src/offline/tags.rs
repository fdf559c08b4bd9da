//! Finds unquoted values that start with `!`. YAML takes their first word for a tag, and kubectl
//! drops it.

use crisp_api::document::decode_text;
use granit_parser::{Event, Parser};

use crate::embedded::is_standard;

#[derive(Debug)]
pub(super) struct Tagged {
    pub(super) line: usize,
    /// Nothing is left of the value.
    pub(super) is_empty: bool,
}

pub(super) fn find(bytes: &[u8]) -> Vec<Tagged> {
    let Some(text) = decode_text(bytes).ok().filter(|text| text.contains('!')) else {
        return Vec::new();
    };
    let (mut found, mut last_line) = (Vec::new(), 1);
    for (event, span) in Parser::new_from_str(&text).map_while(Result::ok) {
        match event {
            Event::Scalar(value, _, _, Some(tag)) if !is_standard(&tag) => {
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
