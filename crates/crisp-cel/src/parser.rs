//! Source text to a syntax tree of bounded height.
//!
//! The recursive functions are small and pass boxes, so that the deepest expression fits a 2 MiB
//! stack even without optimisation.

mod aggregates;
mod cursor;
mod lexer;
mod literal;
mod macros;

use cursor::{Cursor, Stop};
use lexer::{Class, Token};

use crate::{
    Value,
    error::Fault,
    shape::RESERVED,
    syntax::{Access, Call, Expr, Kind},
};

const MAX_CHARACTERS: usize = 100_000;
/// The API server's limit, on brackets within brackets and on the links of a chain.
const MAX_NESTING: usize = 250;
/// Our own limit, which also counts `!`, `&&`, `||` and aggregates.
const MAX_HEIGHT: usize = 300;

type Parsed = Result<Box<Expr>, Stop>;

/// `sort_by` says whether that macro exists.
pub(crate) fn parse(source: &str, sort_by: bool) -> Result<Box<Expr>, Vec<Fault>> {
    let size = source.chars().count();
    if size > MAX_CHARACTERS {
        let message = format!(
            "expression code point size exceeds limit: size: {size}, limit {MAX_CHARACTERS}"
        );
        return Err(vec![Fault { at: None, message }]);
    }
    let mut parser = Parser {
        cursor: Cursor::new(source),
        enders: Vec::new(),
        refusals: Vec::new(),
        open_operators: 0,
        sort_by,
    };
    let tree = parser.expression(&["<EOF>"]).and_then(|tree| {
        parser.cursor.expect("<EOF>", |_| false)?;
        Ok(tree)
    });
    let mut faults = parser.cursor.faults;
    faults.append(&mut parser.refusals);
    match tree {
        Ok(tree) if faults.is_empty() => Ok(tree),
        _ => Err(faults),
    }
}

struct Parser<'s> {
    cursor: Cursor<'s>,
    /// For each open expression, the tokens that may end it.
    enders: Vec<&'static [&'static str]>,
    /// Faults in what is grammatical.
    refusals: Vec<Fault>,
    open_operators: usize,
    sort_by: bool,
}

/// How tightly a binary operator binds.
fn precedence(token: Token<'_>) -> Option<u8> {
    Some(match token.text {
        "||" => 1,
        "&&" => 2,
        "<" | "<=" | ">" | ">=" | "==" | "!=" | "in" => 3,
        "+" | "-" => 4,
        "*" | "/" | "%" => 5,
        _ => return None,
    })
}

impl<'s> Parser<'s> {
    fn expression(&mut self, enders: &'static [&'static str]) -> Parsed {
        if self.enders.len() >= MAX_NESTING {
            return Err(self.too_deep("expression recursion limit exceeded: 250"));
        }
        self.enders.push(enders);
        let mut tree = self.binary(1)?;
        if self.cursor.peek(0).is("?") {
            tree = self.conditional(tree, enders)?;
        }
        self.enders.pop();
        Ok(tree)
    }

    fn conditional(&mut self, condition: Box<Expr>, enders: &'static [&'static str]) -> Parsed {
        let at = self.cursor.next().at;
        let then = self.binary(1)?;
        self.cursor.expect(":", |token| token.starts_operand())?;
        let otherwise = self.expression(enders)?;
        self.operator(at, "_?_:_", [condition, then, otherwise])
    }

    fn binary(&mut self, weakest: u8) -> Parsed {
        let mut left = self.unary()?;
        while let Some(level) = precedence(self.cursor.peek(0)).filter(|level| *level >= weakest) {
            left = if level <= 2 { self.logic(left, level) } else { self.infix(left, level) }?;
        }
        Ok(left)
    }

    fn infix(&mut self, left: Box<Expr>, level: u8) -> Parsed {
        let token = self.cursor.next();
        let right = self.operand(level + 1)?;
        let name = if token.is("in") { "@in".into() } else { format!("_{}_", token.text) };
        self.operator(token.at, &name, [left, right])
    }

    fn logic(&mut self, first: Box<Expr>, level: u8) -> Parsed {
        let mut terms = Vec::from_iter([first].map(|first| *first));
        let mut places = Vec::new();
        while precedence(self.cursor.peek(0)) == Some(level) {
            places.push(self.cursor.next().at);
            terms.push(*self.operand(level + 1)?);
        }
        self.node(places[places.len() / 2], Kind::Logic { decisive: level == 1, terms })
    }

    /// The right side of an operator, which recurses as a bracket does.
    fn operand(&mut self, weakest: u8) -> Parsed {
        self.open_operators += 1;
        if self.open_operators > MAX_HEIGHT {
            return Err(self.too_deep("max recursion depth exceeded"));
        }
        let operand = self.binary(weakest);
        self.open_operators -= 1;
        operand
    }

    fn unary(&mut self) -> Parsed {
        let negation = self.prefix()?;
        let mut operand = self.primary()?;
        loop {
            operand = match self.cursor.peek(0).text {
                "." => self.member(operand),
                "[" => self.index(operand),
                _ => break,
            }?;
        }
        match negation {
            Some((at, name)) => self.operator(at, name, [operand]),
            None => Ok(operand),
        }
    }

    /// Takes a run of `!` or of `-`, and gives the operator unless they cancel out.
    fn prefix(&mut self) -> Result<Option<(usize, &'static str)>, Stop> {
        self.cursor.align_operand(&[])?;
        let first = self.cursor.peek(0);
        let name = match first.text {
            "!" => "!_",
            "-" if !self.at_negative_number(0) => "-_",
            _ => return Ok(None),
        };
        let count = (0..).take_while(|ahead| self.cursor.peek(*ahead).is(first.text)).count();
        let next = self.cursor.peek(count);
        if first.is("-") && count == 1 && (!next.starts_operand() || next.is("!")) {
            return Err(self.cursor.dead_end(2));
        }
        self.cursor.skip(count);
        if !next.starts_operand() {
            self.cursor.skip_to_operand()?;
        }
        Ok((count % 2 == 1).then_some((first.at, name)))
    }

    fn at_negative_number(&self, ahead: usize) -> bool {
        self.cursor.peek(ahead).is("-")
            && matches!(self.cursor.peek(ahead + 1).class, Class::Int | Class::Double)
    }

    fn primary(&mut self) -> Parsed {
        let token = self.cursor.peek(0);
        match token.text {
            "(" => {
                self.cursor.skip(1);
                let inner = self.expression(&[")"])?;
                self.close(")")?;
                Ok(inner)
            }
            "[" => self.list(),
            "{" => self.map(),
            _ if token.is(".") || token.class == Class::Word => self.named(),
            _ => self.literal(),
        }
    }

    fn literal(&mut self) -> Parsed {
        let at = self.cursor.peek(0).at;
        let negative = self.at_negative_number(0);
        self.cursor.skip(usize::from(negative));
        match self.cursor.peek(0).text {
            "-" => return Err(self.cursor.dead_end(2)),
            "!" => return Err(self.cursor.dead_end(1)),
            _ => {}
        }
        let value = literal::value(self.cursor.next(), negative).unwrap_or_else(|message| {
            self.refusals.push(Fault::new(at, message));
            Value::Null
        });
        self.node(at, Kind::Literal(value))
    }

    /// A variable, a global call or a message.
    fn named(&mut self) -> Parsed {
        if let Some(name) = self.message_name() {
            return self.message(name);
        }
        let (at, name) = self.name()?;
        if self.cursor.peek(0).is("(") {
            return self.call(name, None);
        }
        self.node(at, Kind::Name(name))
    }

    fn name(&mut self) -> Result<(usize, String), Stop> {
        let first = self.cursor.peek(0);
        let dots = usize::from(first.is("."));
        let word = self.cursor.peek(dots);
        if word.class != Class::Word {
            return Err(self.cursor.dead_end(2));
        }
        self.cursor.skip(dots + 1);
        if RESERVED.contains(&word.text) {
            self.refusals.push(Fault::new(first.at, format!("reserved identifier: {}", word.text)));
        }
        Ok((word.at, format!("{}{}", ".".repeat(dots), word.text)))
    }

    /// Takes `a.b.C` if `{` follows it.
    fn message_name(&mut self) -> Option<String> {
        let first = usize::from(self.cursor.peek(0).is("."));
        let mut last = first;
        while self.cursor.peek(last).class == Class::Word && self.cursor.peek(last + 1).is(".") {
            last += 2;
        }
        (self.cursor.peek(last).class == Class::Word && self.cursor.peek(last + 1).is("{"))
            .then(|| (0..=last).map(|_| self.cursor.next().text).collect())
    }

    fn member(&mut self, operand: Box<Expr>) -> Parsed {
        let at = self.cursor.peek(0).at;
        let optional = self.cursor.peek(1).is("?");
        let word = self.word_after_dot(optional)?;
        let name = self.field_name(word);
        if !optional && self.cursor.peek(0).is("(") {
            return self.call(name, Some(operand));
        }
        let access = if optional { Access::Optional } else { Access::Plain };
        self.node(at, Kind::Select(operand, name, access))
    }

    fn word_after_dot(&mut self, optional: bool) -> Result<Token<'s>, Stop> {
        let is_word = |token: Token<'_>| matches!(token.class, Class::Word | Class::QuotedWord);
        let next = self.cursor.peek(1);
        if !optional && !is_word(next) && !matches!(next.text, "true" | "false" | "null") {
            return Err(self.cursor.dead_end(2));
        }
        self.cursor.skip(1 + usize::from(optional));
        let at = self.cursor.peek(0).at;
        let expected = if optional { "{IDENTIFIER, ESC_IDENTIFIER}" } else { "IDENTIFIER" };
        let aligned = self.cursor.align(is_word, || expected.into());
        if aligned.is_err() && optional {
            self.refusals.push(Fault::new(at, "unsupported ident kind"));
        }
        aligned.map(|()| self.cursor.next())
    }

    fn field_name(&mut self, word: Token<'_>) -> String {
        if word.class == Class::QuotedWord {
            self.refusals.push(Fault::new(word.at, "unsupported syntax: '`'"));
        }
        word.text.to_owned()
    }

    fn index(&mut self, operand: Box<Expr>) -> Parsed {
        let at = self.cursor.next().at;
        self.cursor.align_operand(&["?"])?;
        let name = if self.cursor.eat("?") { "_[?_]" } else { "_[_]" };
        let key = self.expression(&["]"])?;
        self.close("]")?;
        self.operator(at, name, [operand, key])
    }

    fn call(&mut self, name: String, target: Option<Box<Expr>>) -> Parsed {
        let at = self.cursor.next().at;
        let mut arguments = Vec::new();
        self.cursor.align_operand(&[")"])?;
        let mut more = !self.cursor.peek(0).is(")");
        while more {
            arguments.push(*self.expression(&[")", ","])?);
            more = self.cursor.eat(",");
        }
        self.close(")")?;
        self.expand(at, name, target, arguments)
    }

    fn expand(
        &mut self,
        at: usize,
        name: String,
        target: Option<Box<Expr>>,
        arguments: Vec<Expr>,
    ) -> Parsed {
        let call = Call { name, target: target.map(|target| *target), arguments };
        let kind = macros::expand(call, self.sort_by).unwrap_or_else(|fault| {
            self.refusals.push(fault);
            Kind::Literal(Value::Null)
        });
        self.node(at, kind)
    }

    fn close(&mut self, bracket: &str) -> Result<(), Stop> {
        let enders = self.enders.last().copied().unwrap_or_default();
        self.cursor.expect(bracket, |token| {
            precedence(token).is_some()
                || matches!(token.text, "." | "[" | "?")
                || enders.contains(&token.text)
        })
    }

    fn operator<const N: usize>(&mut self, at: usize, name: &str, of: [Box<Expr>; N]) -> Parsed {
        let arguments = of.into_iter().map(|operand| *operand).collect();
        self.node(at, Kind::Call(Box::new(Call { name: name.into(), target: None, arguments })))
    }

    fn node(&mut self, at: usize, kind: Kind) -> Parsed {
        let children = kind.children();
        let is_link = match &kind {
            Kind::Select(..) | Kind::Macro(_) => true,
            Kind::Call(call) => call.target.is_some() || call.name.starts_with(['_', '@']),
            _ => false,
        };
        let height = 1 + children.iter().map(|child| child.height).max().unwrap_or(0);
        let links = children.iter().map(|child| child.links).max().unwrap_or(0);
        let links = links + usize::from(is_link);
        if height > MAX_HEIGHT || links > MAX_NESTING {
            return Err(self.too_deep("max recursion depth exceeded"));
        }
        Ok(Box::new(Expr { at, height, links, kind }))
    }

    fn too_deep(&mut self, message: &str) -> Stop {
        self.refusals.push(Fault { at: None, message: message.into() });
        Stop
    }
}
