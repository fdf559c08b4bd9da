//! Reads the text of a JSONPath.

use serde_json::Value;

use super::{Comparison, JsonPath, Operand, Step};

/// Bounds the recursion of both parsing and matching.
const MAX_STEPS: usize = 128;

const COMPARISONS: [(&str, Comparison); 6] = [
    ("==", Comparison::Equal),
    ("!=", Comparison::NotEqual),
    ("<=", Comparison::LessOrEqual),
    (">=", Comparison::GreaterOrEqual),
    ("<", Comparison::Less),
    (">", Comparison::Greater),
];

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected {expected} at character {position}")]
pub struct JsonPathError {
    expected: &'static str,
    position: usize,
}

pub(super) fn path(text: &str) -> Result<JsonPath, JsonPathError> {
    let mut parser = Parser { rest: text, steps: 0 };
    let parsed = parser.path().and_then(|path| match parser.rest.trim() {
        "" => Ok(path),
        _ => Err("'.' or '['"),
    });
    let position = text.chars().count() - parser.rest.chars().count() + 1;
    parsed.map_err(|expected| JsonPathError { expected, position })
}

/// The error is what should have come next.
type Parsed<T> = Result<T, &'static str>;

struct Parser<'a> {
    rest: &'a str,
    steps: usize,
}

impl Parser<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).inspect(|rest| self.rest = rest).is_some()
    }

    fn path(&mut self) -> Parsed<JsonPath> {
        let mut steps = Vec::new();
        loop {
            self.steps += 1;
            if self.steps > MAX_STEPS {
                return Err("a shorter path");
            }
            if self.eat("..") {
                steps.push(Step::Descend);
                steps.extend(self.field());
            } else if self.eat(".") {
                steps.extend(self.field());
            } else if self.eat("[") {
                steps.push(self.subscript()?);
            } else {
                return Ok(JsonPath { steps });
            }
        }
    }

    fn field(&mut self) -> Option<Step> {
        if self.eat("*") {
            return Some(Step::Wildcard);
        }
        let name = self.text_until(|c| c.is_whitespace() || ".,[]$@{}()=!<>".contains(c));
        (!name.is_empty()).then_some(Step::Field(name))
    }

    /// A backslash makes the next character plain.
    fn text_until(&mut self, ends: impl Fn(char) -> bool) -> String {
        let mut text = String::new();
        let mut characters = self.rest.chars();
        while let Some(character) = characters.next().filter(|character| !ends(*character)) {
            text.extend(if character == '\\' { characters.next() } else { Some(character) });
            self.rest = characters.as_str();
        }
        text
    }

    fn quoted(&mut self) -> Parsed<Option<String>> {
        let Some(quote) = ["'", "\""].into_iter().find(|quote| self.eat(quote)) else {
            return Ok(None);
        };
        let text = self.text_until(|character| quote.starts_with(character));
        self.eat(quote).then_some(Some(text)).ok_or("a closing quote")
    }

    fn subscript(&mut self) -> Parsed<Step> {
        let step = if self.eat("?(") {
            self.filter()?
        } else {
            let mut members = vec![self.member()?];
            while self.eat(",") {
                members.push(self.member()?);
            }
            if members.len() == 1 { members.swap_remove(0) } else { Step::Union(members) }
        };
        self.eat("]").then_some(step).ok_or("']'")
    }

    fn member(&mut self) -> Parsed<Step> {
        if self.eat("*") {
            return Ok(Step::Slice { start: None, end: None, step: 1 });
        }
        if let Some(name) = self.quoted()? {
            return Ok(Step::Field(name));
        }
        let start = self.integer();
        if !self.eat(":") {
            return start.map(Step::Index).ok_or("an index, '*', a quoted name or a filter");
        }
        let end = self.integer();
        let step = if self.eat(":") { self.integer().unwrap_or(1) } else { 1 };
        let step = usize::try_from(step).ok().filter(|step| *step > 0).ok_or("a positive step")?;
        Ok(Step::Slice { start, end, step })
    }

    fn integer(&mut self) -> Option<i64> {
        let text = self.rest.trim_start();
        let (digits, rest) = text
            .split_at(text.find(|c: char| c != '-' && !c.is_ascii_digit()).unwrap_or(text.len()));
        digits.parse().ok().inspect(|_| self.rest = rest)
    }

    fn filter(&mut self) -> Parsed<Step> {
        let left = self.operand()?;
        let test = match COMPARISONS.into_iter().find(|(token, _)| self.eat(token)) {
            Some((_, comparison)) => Some((comparison, self.operand()?)),
            None => None,
        };
        self.eat(")").then_some(Step::Filter { left, test }).ok_or("a comparison or ')'")
    }

    fn operand(&mut self) -> Parsed<Operand> {
        if self.eat("@") {
            return self.path().map(Operand::Path);
        }
        if let Some(text) = self.quoted()? {
            return Ok(Operand::Literal(text.into()));
        }
        match self.text_until(|character| ")=!<>".contains(character)).parse() {
            Ok(literal @ (Value::Number(_) | Value::Bool(_))) => Ok(Operand::Literal(literal)),
            _ => Err("'@', a quoted string, a number or a boolean"),
        }
    }
}
