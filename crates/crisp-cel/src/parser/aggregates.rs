//! Lists, maps and messages.

use super::{
    Parsed, Parser,
    cursor::Stop,
    lexer::{Class, Token},
};
use crate::syntax::{Element, Kind};

impl Parser<'_> {
    pub(super) fn list(&mut self) -> Parsed {
        let at = self.cursor.next().at;
        let mut items = Vec::new();
        while self.has_element(items.is_empty(), "]")? {
            let optional = self.cursor.eat("?");
            items.push(Element { optional, value: *self.expression(&["]", ","])? });
        }
        self.node(at, Kind::List(items))
    }

    pub(super) fn map(&mut self) -> Parsed {
        let at = self.cursor.next().at;
        let mut entries = Vec::new();
        while self.has_element(entries.is_empty(), "}")? {
            let optional = self.cursor.eat("?");
            let key = self.expression(&[":"])?;
            entries.push((*key, self.entry_value(optional)?));
        }
        self.node(at, Kind::Map(entries))
    }

    pub(super) fn message(&mut self, name: String) -> Parsed {
        let at = self.cursor.next().at;
        let mut fields = Vec::new();
        while self.has_element(fields.is_empty(), "}")? {
            let optional = self.cursor.eat("?");
            self.cursor.align(
                |token| matches!(token.class, Class::Word | Class::QuotedWord),
                || "{'}', ',', '?', IDENTIFIER, ESC_IDENTIFIER}".into(),
            )?;
            let word = self.cursor.next();
            let field = self.field_name(word);
            fields.push((self.cursor.peek(0).at, field, self.entry_value(optional)?));
        }
        self.node(at, Kind::Message(name, fields))
    }

    fn entry_value(&mut self, optional: bool) -> Result<Element, Stop> {
        self.cursor.expect(":", |token| token.starts_operand())?;
        Ok(Element { optional, value: *self.expression(&["}", ","])? })
    }

    /// Moves to the next element of an aggregate, or past its `closer`.
    fn has_element(&mut self, first: bool, closer: &str) -> Result<bool, Stop> {
        let starts = |token: Token<'_>| token.starts_operand() || token.is("?");
        if first {
            self.cursor.align_operand(&[closer, ",", "?"])?;
            if starts(self.cursor.peek(0)) {
                return Ok(true);
            }
        } else if self.cursor.peek(0).is(",") && starts(self.cursor.peek(1)) {
            self.cursor.skip(1);
            return Ok(true);
        }
        self.cursor
            .align(|token| token.is(closer) || token.is(","), || format!("{{'{closer}', ','}}"))?;
        self.cursor.eat(",");
        self.close(closer).map(|()| false)
    }
}
