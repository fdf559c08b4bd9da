//! Finds a check in the statement that created its table, since no pragma lists them.

use crisp_projection::Dialect;

use crate::tokens;
use crate::tokens::Token::{self, Quoted, Symbol};

/// The words in those checks of `definition` that an error would call `check`, less functions' names.
///
/// A check without a name goes by its expression, or by the quoted name that this starts with.
pub(super) fn names_in<'a>(definition: &'a str, check: &str) -> Vec<&'a str> {
    let tokens = tokens::of(definition, &Dialect::SQLITE);
    let spelled = tokens::of(check, &Dialect::SQLITE);
    let mut names = Vec::new();
    for at in (0..tokens.len()).filter(|at| tokens[*at].is(&["check"])) {
        let expression = parenthesised(&tokens[at + 1..]);
        let is_meant = match &tokens[..at] {
            [.., keyword, name] if keyword.is(&["constraint"]) => name.name() == Some(check),
            _ => expression == spelled || expression.first() == Some(&Quoted(check)),
        };
        if is_meant {
            let is_operand = |at: &usize| expression.get(at + 1) != Some(&Symbol('('));
            let operands = (0..expression.len()).filter(is_operand);
            names.extend(operands.filter_map(|at| expression[at].name()));
        }
    }
    names
}

/// What stands in the parentheses that `tokens` starts with.
fn parenthesised<'a, 'b>(tokens: &'b [Token<'a>]) -> &'b [Token<'a>] {
    let mut depth = 0;
    let end = tokens.iter().position(|token| {
        depth += i32::from(*token == Symbol('(')) - i32::from(*token == Symbol(')'));
        depth <= 0
    });
    end.and_then(|end| tokens.get(1..end)).unwrap_or_default()
}
