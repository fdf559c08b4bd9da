//! `matches`, `find` and `findAll`.

use super::{Arguments, Library, list_of, unsupported};
use crate::{Context, EvalError, Regex, Value, error::fail, evaluator::Outcome};

/// A function that takes a text and a pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RegexCall {
    Matches,
    Find,
    FindAll,
}

pub(super) fn declare(library: &mut Library) {
    library.add_total(
        "matches(string, string) -> bool; string.matches(string) -> bool",
        |values, context| RegexCall::Matches.compile_and_apply(values, context),
    );
    library.add_total("string.find(string) -> string", |values, context| {
        RegexCall::Find.compile_and_apply(values, context)
    });
    library.add_total(
        "string.findAll(string) -> list<string>; string.findAll(string, int) -> list<string>",
        |values, context| RegexCall::FindAll.compile_and_apply(values, context),
    );
}

impl RegexCall {
    pub(crate) fn named(name: &str) -> Option<Self> {
        match name {
            "matches" => Some(Self::Matches),
            "find" => Some(Self::Find),
            "findAll" => Some(Self::FindAll),
            _ => None,
        }
    }

    fn compile_and_apply<'a>(self, values: &[Value<'a>], context: &mut Context) -> Outcome<'a> {
        let limit = values.get(2).unwrap_or(&Value::Int(-1));
        let (Ok(_), Ok(pattern), Value::Int(_)) = (values.text(0), values.text(1), limit) else {
            let name = match self {
                Self::Matches => return Err(unsupported("matches", values.value(0)?)),
                Self::Find => "find",
                Self::FindAll => "findAll",
            };
            return Err(EvalError::no_overload_for(name, values));
        };
        let regex = match context.last_pattern.take().filter(|last| last.as_str() == pattern) {
            Some(regex) => regex,
            None => self.compile(pattern, context)?,
        };
        let outcome = self.apply(&regex, values.value(0)?, limit, context);
        context.last_pattern = Some(regex);
        outcome
    }

    fn compile(self, pattern: &str, context: &mut Context) -> Result<Regex, EvalError> {
        context.step(pattern.len().saturating_mul(16))?;
        let regex = Regex::new(pattern).or_else(|error| {
            context.allocate(error.wasted_bytes())?;
            fail!("{}{error}", if self == Self::Matches { "" } else { "Illegal regex: " })
        })?;
        context.step(regex.weight() / 8)?;
        Ok(regex)
    }

    /// `limit` is the most matches that `findAll` gives; a negative one means all.
    pub(crate) fn apply<'a>(
        self,
        regex: &Regex,
        text: &Value<'a>,
        limit: &Value<'_>,
        context: &mut Context,
    ) -> Outcome<'a> {
        let (Value::String(text), Value::Int(limit)) = (text, limit) else {
            return Err(EvalError::no_overload());
        };
        let pattern_size = regex.as_str().chars().count().div_ceil(4);
        context.price((1 + text.chars().count()).div_ceil(10).saturating_mul(pattern_size))?;
        context.step(text.len().saturating_mul(regex.atoms()) / 32)?;
        match self {
            Self::Matches => Ok(regex.is_match(text).into()),
            Self::Find => text.slice(regex.matches(text).next().unwrap_or_default(), context),
            Self::FindAll => {
                let mut found = Vec::new();
                for range in regex.matches(text).take(usize::try_from(*limit).unwrap_or(usize::MAX))
                {
                    // To settle on one match, the search may read all the rest.
                    context.step(16 + (text.len() - range.end) / 64)?;
                    found.push(text.slice(range, context)?);
                }
                list_of(found)
            }
        }
    }
}
