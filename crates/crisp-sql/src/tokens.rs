//! MySQL's or SQLite's SQL as tokens, without comments, for finding the columns that it names.

use crisp_projection::{BackslashEscapes, Dialect, LexerRules};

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
    let (mut tokens, mut rest) = (Vec::new(), sql.trim_start());
    while let Some(first) = rest.chars().next() {
        let (token, after) = next(first, rest, &dialect.lexer);
        tokens.extend(token);
        rest = after.trim_start();
    }
    tokens
}

fn next<'a>(first: char, text: &'a str, rules: &LexerRules) -> (Option<Token<'a>>, &'a str) {
    let in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let compares = |c: char| "<=>!".contains(c);
    let tail = text.strip_prefix(first).unwrap_or_default();
    let past = |end: &str| tail.split_once(end).unwrap_or((tail, ""));
    let quoted = |end| (Some(Token::Quoted(past(end).0)), past(end).1);
    let is_comment =
        |after: &str| !rules.dash_comment_needs_space || after.starts_with(|c| c <= ' ');
    let dashes = text.strip_prefix("--").is_some_and(is_comment);
    let escapes = rules.backslash_escapes == BackslashEscapes::Always;
    match first {
        _ if dashes || first == '#' && rules.hash_comments => (None, past("\n").1),
        '/' if tail.starts_with('*') => (None, tail[1..].split_once("*/").unwrap_or_default().1),
        '`' => quoted("`"),
        '[' if rules.bracket_identifiers => quoted("]"),
        '"' if !escapes => quoted("\""),
        '\'' | '"' => (Some(Token::Text), past_text(first, tail, escapes)),
        _ if compares(first) => (Some(Token::Comparison), text.trim_start_matches(compares)),
        _ if in_word(first) => {
            let (word, rest) = text.split_at(text.find(|c| !in_word(c)).unwrap_or(text.len()));
            (Some(Token::Word(word)), rest)
        }
        _ => (Some(Token::Symbol(first)), tail),
    }
}

fn past_text(quote: char, text: &str, escapes: bool) -> &str {
    let mut chars = text.chars();
    while let Some(c) = chars.next().filter(|c| *c != quote) {
        if escapes && c == '\\' {
            chars.next();
        }
    }
    chars.as_str()
}
