//! Splits SQL into tokens that, joined, are the SQL again.

use crate::{BackslashEscapes, LexerRules};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TokenKind {
    /// White space or a comment.
    Blank,
    /// A keyword, a bare identifier or digits.
    Word,
    QuotedIdentifier,
    String,
    /// `:name`, colon included.
    Parameter,
    Symbol,
}

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
}

impl Token<'_> {
    pub(crate) fn is_word(&self, word: &str) -> bool {
        self.kind == TokenKind::Word && self.text.eq_ignore_ascii_case(word)
    }

    pub(crate) fn is_any_word(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.is_word(word))
    }
}

pub fn tokens<'a>(mut sql: &'a str, rules: &LexerRules) -> Vec<Token<'a>> {
    let mut tokens = Vec::new();
    while !sql.is_empty() {
        let (kind, length) = first_token(sql, rules);
        let (text, rest) = sql.split_at(length);
        tokens.push(Token { kind, text });
        sql = rest;
    }
    tokens
}

/// Every byte of a non-ASCII character is a word byte, so no token ends inside a character.
pub(crate) fn is_word_byte(byte: u8) -> bool {
    is_name_byte(byte) || !byte.is_ascii()
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn first_token(sql: &str, rules: &LexerRules) -> (TokenKind, usize) {
    let bytes = sql.as_bytes();
    let always_escapes = rules.backslash_escapes == BackslashEscapes::Always;
    let line = || sql.find('\n').unwrap_or(sql.len());
    match bytes {
        [b'\'', ..] => (TokenKind::String, quoted(bytes, always_escapes)),
        [b'E' | b'e', b'\'', ..] if rules.backslash_escapes == BackslashEscapes::AfterE => {
            (TokenKind::String, 1 + quoted(&bytes[1..], true))
        }
        [b'"', ..] => (TokenKind::QuotedIdentifier, quoted(bytes, always_escapes)),
        [b'`', ..] => (TokenKind::QuotedIdentifier, quoted(bytes, false)),
        [b'[', ..] if rules.bracket_identifiers => {
            (TokenKind::QuotedIdentifier, sql.find(']').map_or(sql.len(), |end| end + 1))
        }
        [b'$', ..] if rules.dollar_quotes => {
            dollar_quoted(sql).map_or((TokenKind::Symbol, 1), |length| (TokenKind::String, length))
        }
        [b'-', b'-', rest @ ..]
            if !rules.dash_comment_needs_space || rest.first().is_none_or(|next| *next <= b' ') =>
        {
            (TokenKind::Blank, line())
        }
        [b'#', ..] if rules.hash_comments => (TokenKind::Blank, line()),
        [b'/', b'*', ..] => (TokenKind::Blank, block_comment(bytes, rules.nested_comments)),
        [b':', b':', ..] => (TokenKind::Symbol, 2),
        [b':', b'A'..=b'Z' | b'a'..=b'z' | b'_', ..] => {
            (TokenKind::Parameter, 1 + run(&bytes[1..], is_name_byte))
        }
        [first, ..] if first.is_ascii_whitespace() => {
            (TokenKind::Blank, run(bytes, |byte| byte.is_ascii_whitespace()))
        }
        [first, ..] if is_word_byte(*first) => {
            (TokenKind::Word, run(bytes, |byte| is_word_byte(byte) || byte == b'$'))
        }
        _ => (TokenKind::Symbol, 1),
    }
}

fn run(bytes: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    bytes.iter().take_while(|byte| belongs(**byte)).count()
}

/// The length of a region that its first byte opens and closes, and in which that byte is doubled.
fn quoted(bytes: &[u8], backslash_escapes: bool) -> usize {
    let quote = bytes[0];
    let mut at = 1;
    while let Some(&byte) = bytes.get(at) {
        if byte == quote && bytes.get(at + 1) != Some(&quote) {
            return at + 1;
        }
        at += if byte == quote || (backslash_escapes && byte == b'\\') { 2 } else { 1 };
    }
    bytes.len()
}

fn dollar_quoted(sql: &str) -> Option<usize> {
    let tag = &sql[1..=run(&sql.as_bytes()[1..], is_word_byte)];
    if tag.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let delimiter = format!("${tag}$");
    Some(sql.strip_prefix(&delimiter)?.find(&delimiter)? + 2 * delimiter.len())
}

fn block_comment(bytes: &[u8], nests: bool) -> usize {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 && at < bytes.len() {
        match bytes[at..] {
            [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
            [b'/', b'*', ..] if nests => (at, depth) = (at + 2, depth + 1),
            _ => at += 1,
        }
    }
    at
}
