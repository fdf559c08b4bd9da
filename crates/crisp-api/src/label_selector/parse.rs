//! Reads the text of a label selector. Errors are in the API server's words.

use std::collections::BTreeSet;
use std::iter::Peekable;

use super::{LabelTest, Requirement};
use crate::{FieldError, names};

pub(super) fn requirements(selector: &str) -> Result<Vec<Requirement>, String> {
    Parser { tokens: Tokens(selector).peekable() }.selector()
}

/// Splits a selector into symbols and words.
struct Tokens<'a>(&'a str);

const SYMBOLS: [&str; 9] = ["!=", "==", "=", "!", "(", ")", ",", ">", "<"];
const SPACE: [char; 4] = [' ', '\t', '\r', '\n'];

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let text = self.0.trim_start_matches(SPACE);
        let length = match SYMBOLS.iter().find(|symbol| text.starts_with(**symbol)) {
            Some(symbol) => symbol.len(),
            None => {
                text.find(|c| SPACE.contains(&c) || "=!(),><".contains(c)).unwrap_or(text.len())
            }
        };
        let (token, rest) = text.split_at(length);
        self.0 = rest;
        (!token.is_empty()).then_some(token)
    }
}

fn is_word(token: &str) -> bool {
    !token.is_empty() && !SYMBOLS.contains(&token)
}

struct Parser<'a> {
    tokens: Peekable<Tokens<'a>>,
}

impl<'a> Parser<'a> {
    /// The end of the text is the empty token.
    fn peek(&mut self) -> &'a str {
        self.tokens.peek().copied().unwrap_or_default()
    }

    fn take(&mut self) -> &'a str {
        self.tokens.next().unwrap_or_default()
    }

    fn selector(&mut self) -> Result<Vec<Requirement>, String> {
        let mut requirements = Vec::new();
        match self.peek() {
            "" => return Ok(requirements),
            token if token == "!" || is_word(token) => {}
            token => {
                return Err(format!(
                    "found '{token}', expected: !, identifier, or 'end of string'"
                ));
            }
        }
        loop {
            requirements.push(
                self.requirement()
                    .map_err(|cause| format!("unable to parse requirement: {cause}"))?,
            );
            match (self.take(), self.peek()) {
                ("", _) => return Ok(requirements),
                (",", next) if next == "!" || is_word(next) => {}
                (",", next) => {
                    return Err(format!("found '{next}', expected: identifier after ','"));
                }
                (token, _) => {
                    return Err(format!("found '{token}', expected: ',' or 'end of string'"));
                }
            }
        }
    }

    fn requirement(&mut self) -> Result<Requirement, String> {
        let negated = self.tokens.next_if_eq(&"!").is_some();
        let key = self.take();
        if !is_word(key) {
            return Err(format!("found '{key}', expected: identifier"));
        }
        if !names::is_qualified_name(key) {
            return Err(FieldError::invalid(
                FieldError::NO_FIELD,
                key,
                names::qualified_name(key).join("; "),
            )
            .to_string());
        }
        let test = match self.peek() {
            _ if negated => LabelTest::DoesNotExist,
            "" | "," => LabelTest::Exists,
            _ => self.comparison(key)?,
        };
        Ok(Requirement { key: key.to_owned(), test })
    }

    fn comparison(&mut self, key: &str) -> Result<LabelTest, String> {
        let bound = |value: String| {
            let rule = "for 'Gt', 'Lt' operators, the value must be an integer";
            value.parse().map_err(|_| FieldError::invalid("values[0]", value, rule).to_string())
        };
        Ok(match self.take() {
            "=" | "==" => LabelTest::Equals(self.value(key)?),
            "!=" => LabelTest::NotEquals(self.value(key)?),
            ">" => LabelTest::GreaterThan(bound(self.value(key)?)?),
            "<" => LabelTest::LessThan(bound(self.value(key)?)?),
            "in" => LabelTest::In(self.values(key)?),
            "notin" => LabelTest::NotIn(self.values(key)?),
            token => {
                return Err(format!("found '{token}', expected: in, notin, =, ==, !=, gt, lt"));
            }
        })
    }

    fn value(&mut self, key: &str) -> Result<String, String> {
        let value = match self.peek() {
            "" | "," => "",
            token if is_word(token) => self.take(),
            token => return Err(format!("found '{token}', expected: identifier")),
        };
        check_values(key, [value])?;
        Ok(value.to_owned())
    }

    /// A value left out, as in `()` or `(a,)`, is the empty string.
    fn values(&mut self, key: &str) -> Result<BTreeSet<String>, String> {
        match (self.take(), self.peek()) {
            ("(", next) if is_word(next) || matches!(next, "," | ")") => {}
            ("(", next) => return Err(format!("found '{next}', expected: ',', ')' or identifier")),
            (token, _) => return Err(format!("found '{token}' expected: '('")),
        }
        let mut values = BTreeSet::new();
        loop {
            let value = self.tokens.next_if(|token| is_word(token));
            values.insert(value.unwrap_or_default().to_owned());
            match self.take() {
                "," => {}
                ")" => break,
                token if value.is_some() => {
                    return Err(format!("found '{token}', expected: ',' or ')'"));
                }
                token => return Err(format!("found '{token}', expected: ',', or identifier")),
            }
        }
        check_values(key, values.iter().map(String::as_str))?;
        Ok(values)
    }
}

fn check_values<'a>(key: &str, values: impl IntoIterator<Item = &'a str>) -> Result<(), String> {
    let errors: Vec<_> = (values.into_iter().enumerate())
        .filter(|(_, value)| !names::is_label_value(value))
        .map(|(index, value)| {
            FieldError::invalid(
                format!("values[{index}][{key}]"),
                value,
                names::label_value(value).join("; "),
            )
        })
        .collect();
    if errors.is_empty() { Ok(()) } else { Err(FieldError::join(&errors)) }
}
