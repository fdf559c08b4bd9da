//! Moving through tokens, and the words for a token that does not belong.
//!
//! As on the API server, one token too many or too few is reported and passed over. Any other
//! syntax error ends the parse.

use super::lexer::{Class, Token};
use crate::error::Fault;

/// The parse has ended, and the reason is among the faults.
pub(super) struct Stop;

/// Every symbol that a message can list, in the order in which it lists them.
const LISTED: [&str; 15] =
    ["[", "]", "{", "}", "(", ")", ".", ",", "-", "!", "?", ":", "true", "false", "null"];
const OPERAND_SYMBOLS: [&str; 9] = ["[", "{", "(", ".", "-", "!", "true", "false", "null"];

pub(super) struct Cursor<'s> {
    tokens: Vec<Token<'s>>,
    position: usize,
    end: Token<'s>,
    pub(super) faults: Vec<Fault>,
}

impl Token<'_> {
    pub(super) fn is(&self, symbol: &str) -> bool {
        self.text == symbol
    }

    pub(super) fn starts_operand(&self) -> bool {
        match self.class {
            Class::Symbol => OPERAND_SYMBOLS.contains(&self.text),
            Class::QuotedWord | Class::End => false,
            _ => true,
        }
    }

    fn shown(&self) -> String {
        shown(self.text)
    }
}

fn shown(text: &str) -> String {
    format!("'{}'", text.replace('\n', "\\n").replace('\r', "\\r").replace('\t', "\\t"))
}

/// What can start an operand, and `others`, as a message lists them.
fn operands_or(others: &[&str]) -> String {
    let symbols =
        LISTED.into_iter().filter(|it| OPERAND_SYMBOLS.contains(it) || others.contains(it));
    let symbols = symbols.map(shown).collect::<Vec<_>>().join(", ");
    format!("{{{symbols}, NUM_FLOAT, NUM_INT, NUM_UINT, STRING, BYTES, IDENTIFIER}}")
}

impl<'s> Cursor<'s> {
    pub(super) fn new(source: &'s str) -> Self {
        let mut faults = Vec::new();
        let tokens = super::lexer::tokens(source, &mut faults);
        let end = Token { class: Class::End, text: "<EOF>", at: source.len() };
        Self { tokens, position: 0, end, faults }
    }

    pub(super) fn peek(&self, ahead: usize) -> Token<'s> {
        self.tokens.get(self.position + ahead).copied().unwrap_or(self.end)
    }

    pub(super) fn next(&mut self) -> Token<'s> {
        let token = self.peek(0);
        self.position += 1;
        token
    }

    pub(super) fn skip(&mut self, count: usize) {
        self.position += count;
    }

    pub(super) fn eat(&mut self, symbol: &str) -> bool {
        let found = self.peek(0).is(symbol);
        self.position += usize::from(found);
        found
    }

    fn report(&mut self, at: usize, message: &str) {
        self.faults.push(Fault::new(at, format!("Syntax error: {message}")));
    }

    /// Takes `symbol`. If it is only missing, the next token `follows` it.
    pub(super) fn expect(
        &mut self,
        symbol: &str,
        follows: impl Fn(Token<'_>) -> bool,
    ) -> Result<(), Stop> {
        let token = self.peek(0);
        let name = if symbol == self.end.text { symbol.to_owned() } else { shown(symbol) };
        if !token.is(symbol) && !self.peek(1).is(symbol) && follows(token) {
            self.report(token.at, &format!("missing {name} at {}", token.shown()));
            return Ok(());
        }
        self.align(|token| token.is(symbol), || name)?;
        self.position += 1;
        Ok(())
    }

    /// Makes sure that an operand or one of `others` is next.
    pub(super) fn align_operand(&mut self, others: &[&str]) -> Result<(), Stop> {
        self.align(
            |token| token.starts_operand() || others.contains(&token.text),
            || operands_or(others),
        )
    }

    /// Reports the next token as one too many after `!` or `-`, and moves to an operand.
    pub(super) fn skip_to_operand(&mut self) -> Result<(), Stop> {
        let token = self.next();
        self.report(
            token.at,
            &format!("extraneous input {} expecting {}", token.shown(), operands_or(&[])),
        );
        if self.peek(0).starts_operand() { Ok(()) } else { Err(Stop) }
    }

    /// Makes sure that the next token `fits`.
    pub(super) fn align(
        &mut self,
        fits: impl Fn(Token<'_>) -> bool,
        expected: impl FnOnce() -> String,
    ) -> Result<(), Stop> {
        let token = self.peek(0);
        if fits(token) {
            return Ok(());
        }
        let extraneous = fits(self.peek(1));
        let problem = if extraneous { "extraneous" } else { "mismatched" };
        self.report(
            token.at,
            &format!("{problem} input {} expecting {}", token.shown(), expected()),
        );
        self.position += 1;
        if extraneous { Ok(()) } else { Err(Stop) }
    }

    /// Reports that nothing begins with the next `length` tokens.
    pub(super) fn dead_end(&mut self, length: usize) -> Stop {
        let tokens = (0..length).map(|ahead| self.peek(ahead));
        let text: String =
            tokens.filter(|token| token.class != Class::End).map(|token| token.text).collect();
        let at = self.peek(length - 1).at;
        self.report(at, &format!("no viable alternative at input {}", shown(&text)));
        Stop
    }
}
