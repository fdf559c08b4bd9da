//! MySQL's or SQLite's SQL as tokens, without comments, for finding the columns that it names.

use crisp_projection::lexer::{self, TokenKind};
use crisp_projection::{BackslashEscapes, Dialect};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Token<'a> {
    Word(&'a str),
    /// What stands between an identifier's quotes.
    Quoted(&'a str),
    /// Any run of `<`, `=`, `>` and `!`, so an assignment too.
    Comparison,
    Symbol(char),
    Text,
}

impl<'a> Token<'a> {
    pub(crate) fn is(self, keywords: &[&str]) -> bool {
        matches!(self, Self::Word(word) if keywords.iter().any(|it| it.eq_ignore_ascii_case(word)))
    }

    pub(crate) fn name(self) -> Option<&'a str> {
        match self {
            Self::Word(name) | Self::Quoted(name) => Some(name),
            _ => None,
        }
    }
}

pub(crate) fn of<'a>(sql: &'a str, dialect: &Dialect) -> Vec<Token<'a>> {
    // MySQL takes double quotes for a text's.
    let has_double_quoted_text = dialect.lexer.backslash_escapes == BackslashEscapes::Always;
    let read = |lexer::Token { kind, text, .. }| {
        Some(match (kind, text.chars().next()?) {
            (TokenKind::Blank, _) => return None,
            (TokenKind::Word, _) => Token::Word(text),
            (TokenKind::String, _) => Token::Text,
            (TokenKind::QuotedIdentifier, '"') if has_double_quoted_text => Token::Text,
            (TokenKind::QuotedIdentifier, _) => Token::Quoted(text.get(1..text.len() - 1)?),
            (_, '<' | '=' | '>' | '!') => Token::Comparison,
            (_, symbol) => Token::Symbol(symbol),
        })
    };
    let mut tokens =
        Vec::from_iter(lexer::tokens(sql, &dialect.lexer).into_iter().filter_map(read));
    tokens.dedup_by(|next, token| [*next, *token] == [Token::Comparison; 2]);
    tokens
}
