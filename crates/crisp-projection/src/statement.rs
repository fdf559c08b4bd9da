//! One SQL statement, with its `:name` parameters turned into the driver's placeholders.
//!
//! SQL is only lexed, never parsed: whatever the database accepts must pass through unchanged.

mod lexer;
mod tables;

use crate::{Dialect, Placeholder};
use lexer::{Token, TokenKind};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    text: String,
    parameters: Vec<String>,
    has_returning: bool,
    tables: Vec<String>,
}

impl Statement {
    pub fn parse(sql: &str, dialect: &Dialect) -> Self {
        let tokens = lexer::tokens(sql, &dialect.lexer);
        let mut text = String::with_capacity(sql.len());
        let mut parameters = Vec::new();
        for token in &tokens {
            match token.kind {
                TokenKind::Parameter => {
                    push_placeholder(&mut text, &mut parameters, &token.text[1..], dialect);
                }
                _ => text.push_str(token.text),
            }
        }
        let code: Vec<Token> = tokens.into_iter().filter(|t| t.kind != TokenKind::Blank).collect();
        let has_returning = code.iter().any(|token| token.is_word("returning"));
        Self { text, parameters, has_returning, tables: tables::named_in(&code) }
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

    /// The names after FROM, JOIN, INTO and UPDATE: lower-cased, sorted and distinct.
    pub fn tables(&self) -> &[String] {
        &self.tables
    }
}

fn push_placeholder(text: &mut String, slots: &mut Vec<String>, name: &str, dialect: &Dialect) {
    match dialect.placeholder {
        Placeholder::Positional => {
            slots.push(name.to_owned());
            text.push('?');
        }
        Placeholder::Numbered => {
            let slot = slots.iter().position(|slot| slot == name).unwrap_or_else(|| {
                slots.push(name.to_owned());
                slots.len() - 1
            });
            // `limit$1` would be one identifier.
            if text.bytes().next_back().is_some_and(lexer::is_word_byte) {
                text.push(' ');
            }
            text.push('$');
            text.push_str(&(slot + 1).to_string());
        }
    }
}
