//! Finds the tables that a statement names, for `status.requiredSchema`.

use std::collections::BTreeSet;

use crate::lexer::{Token, TokenKind};

/// Functions whose arguments are separated by the word FROM.
const FROM_FUNCTIONS: &[&str] = &["extract", "overlay", "substr", "substring", "trim"];
/// Words before an UPDATE that names no table, as in `FOR UPDATE` or `DO UPDATE SET`.
const BEFORE_UPDATE_CLAUSE: &[&str] = &["do", "for", "key", "on", "then"];
/// Words that may stand between the keyword and the table.
const MODIFIERS: &[&str] = &["ignore", "lateral", "low_priority", "only"];

/// `code` holds no blank tokens.
pub(super) fn named_in(code: &[Token]) -> Vec<String> {
    let mut tables = BTreeSet::new();
    // For each open parenthesis, whether it holds the arguments of one of `FROM_FUNCTIONS`.
    let mut parentheses = Vec::new();
    for (at, token) in code.iter().enumerate() {
        let follows = |words| code[..at].last().is_some_and(|last| last.is_any_word(words));
        let rest = &code[at + 1..];
        if token.text == "(" {
            parentheses.push(follows(FROM_FUNCTIONS));
        } else if token.text == ")" {
            parentheses.pop();
        } else if token.is_word("into") || token.is_word("update") && !follows(BEFORE_UPDATE_CLAUSE)
        {
            tables.extend(name(rest).map(|(name, _)| name));
        } else if token.is_word("join")
            || token.is_word("from") && !follows(&["distinct"]) && parentheses.last() != Some(&true)
        {
            let is_call = |after: &[Token]| after.first().is_some_and(|next| next.text == "(");
            tables.extend(name(rest).filter(|(_, after)| !is_call(after)).map(|(name, _)| name));
        }
    }
    tables.into_iter().collect()
}

/// The dotted name at the start of `code`, and what follows it.
fn name<'a>(mut code: &'a [Token<'a>]) -> Option<(String, &'a [Token<'a>])> {
    loop {
        code = match code {
            [first, rest @ ..] if first.is_any_word(MODIFIERS) => rest,
            // SQLite's `UPDATE OR REPLACE`.
            [first, _, rest @ ..] if first.is_word("or") => rest,
            _ => break,
        };
    }
    let mut parts = Vec::new();
    loop {
        let (part, rest) = code.split_first()?;
        parts.push(match part.kind {
            TokenKind::Word => part.text,
            TokenKind::QuotedIdentifier => part.text.get(1..part.text.len() - 1)?,
            _ => return None,
        });
        match rest {
            [dot, after @ ..] if dot.text == "." => code = after,
            _ => return Some((parts.join(".").to_lowercase(), rest)),
        }
    }
}
