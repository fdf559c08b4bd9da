//! One SQL statement, with its `:name` parameters turned into the driver's placeholders.
//!
//! SQL is only lexed, never parsed: whatever the database accepts must pass through unchanged.

mod tables;

use std::collections::HashMap;

use crate::lexer::{self, Token, TokenKind};
use crate::{Dialect, Placeholder};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    text: String,
    parameters: Vec<String>,
    has_returning: bool,
    has_order_by: bool,
    has_limit: bool,
    has_native_placeholder: bool,
    tables: Vec<String>,
}

impl Statement {
    pub fn parse(sql: &str, dialect: &Dialect) -> Self {
        let tokens = lexer::tokens(sql, &dialect.lexer);
        let mut text = String::with_capacity(sql.len());
        let (mut parameters, mut numbers) = (Vec::new(), HashMap::new());
        for token in &tokens {
            match token.kind {
                TokenKind::Parameter => {
                    push_placeholder(
                        &mut text,
                        &mut parameters,
                        &mut numbers,
                        &token.text[1..],
                        dialect,
                    );
                }
                _ => text.push_str(token.text),
            }
        }
        let code: Vec<Token> = tokens.into_iter().filter(|t| t.kind != TokenKind::Blank).collect();
        let has_word = |words: &[&str]| code.iter().any(|token| token.is_any_word(words));
        let has_native_placeholder = match dialect.placeholder {
            Placeholder::Positional => code.iter().any(|token| token.text == "?"),
            Placeholder::Numbered => code.windows(2).any(|pair| {
                pair[0].text == "$" && pair[1].text.starts_with(|c: char| c.is_ascii_digit())
            }),
        };
        Self {
            text,
            parameters,
            has_returning: has_word(&["returning"]),
            has_order_by: has_word(&["order"]),
            has_limit: has_word(&["limit", "fetch"]),
            has_native_placeholder,
            tables: tables::named_in(&code),
        }
    }

    /// The SQL to send to the database.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The name behind each placeholder, in the order in which the driver takes values.
    pub fn parameters(&self) -> &[String] {
        &self.parameters
    }

    /// Whether the statement uses `:name`.
    pub fn binds(&self, name: &str) -> bool {
        self.parameters.iter().any(|parameter| parameter == name)
    }

    /// Whether the word RETURNING is anywhere in the code, a CTE included.
    pub fn has_returning(&self) -> bool {
        self.has_returning
    }

    /// Whether ORDER is anywhere in the code.
    pub fn has_order_by(&self) -> bool {
        self.has_order_by
    }

    /// Whether LIMIT or FETCH is anywhere in the code.
    pub fn has_limit(&self) -> bool {
        self.has_limit
    }

    /// Whether it was written with the driver's own `$1` or `?`, which nothing would bind.
    pub(crate) fn has_native_placeholder(&self) -> bool {
        self.has_native_placeholder
    }

    /// The names after FROM, JOIN, INTO and UPDATE: lower-cased, sorted and distinct.
    pub fn tables(&self) -> &[String] {
        &self.tables
    }
}

fn push_placeholder<'a>(
    text: &mut String,
    slots: &mut Vec<String>,
    numbers: &mut HashMap<&'a str, usize>,
    name: &'a str,
    dialect: &Dialect,
) {
    match dialect.placeholder {
        Placeholder::Positional => {
            slots.push(name.to_owned());
            text.push('?');
        }
        Placeholder::Numbered => {
            let slot = *numbers.entry(name).or_insert_with(|| {
                slots.push(name.to_owned());
                slots.len() - 1
            });
            // `limit$1` would be one identifier, and `$$1` would start a string.
            if text.bytes().next_back().is_some_and(lexer::is_word_byte) || text.ends_with('$') {
                text.push(' ');
            }
            text.push('$');
            text.push_str(&(slot + 1).to_string());
        }
    }
}
