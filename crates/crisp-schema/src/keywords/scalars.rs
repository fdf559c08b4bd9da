//! `type`, `enum`, and the keywords for strings and numbers.

use std::cmp::Ordering;

use crisp_api::json;
use serde_json::{Number, Value};

use super::{Checker, Fault, Score, Subject};
use crate::formats::Format;
use crate::place::Place;
use crate::structural::{Structural, Type, ValueValidations};

/// The largest float below which every integer is exact.
const MAX_EXACT: f64 = ((1_u64 << 53) - 1) as f64;

/// A number as the API server holds it. Only numbers of one kind are compared.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Numeric {
    Integer(i64),
    Float(f64),
}

impl Numeric {
    fn new(number: &Number) -> Self {
        number
            .as_i64()
            .map_or_else(|| Self::Float(number.as_f64().unwrap_or_default()), Self::Integer)
    }

    /// `other` as this kind of number: beside an integer, a limit loses its fraction.
    fn alike(self, other: f64) -> Self {
        match self {
            // Go's conversion of a float that does not fit, on amd64.
            Self::Integer(_) => Self::Integer(json::whole(other.trunc()).unwrap_or(i64::MIN)),
            Self::Float(_) => Self::Float(other),
        }
    }

    fn is_multiple_of(self, factor: Self) -> bool {
        match (self, factor) {
            (Self::Integer(value), Self::Integer(factor)) => value.checked_rem(factor) == Some(0),
            (Self::Float(value), Self::Float(factor)) if factor < 1.0 => {
                is_whole(1.0 / factor * value)
            }
            (Self::Float(value), Self::Float(factor)) => is_whole(value / factor),
            _ => false,
        }
    }
}

impl From<Numeric> for Value {
    fn from(number: Numeric) -> Self {
        match number {
            Numeric::Integer(integer) => integer.into(),
            Numeric::Float(float) => float.into(),
        }
    }
}

/// Whether a float passes for an integer. A positive one may be a rounding error above it.
fn is_whole(float: f64) -> bool {
    let below = float.trunc();
    float.abs() <= MAX_EXACT
        && (float == below || (below > 0.0 && (float - below) / (float + below) < 1e-9))
}

fn type_of(value: &Value) -> Option<Type> {
    Some(match value {
        Value::Null => return None,
        Value::Bool(_) => Type::Boolean,
        Value::Number(number) if number.is_i64() => Type::Integer,
        Value::Number(_) => Type::Number,
        Value::String(_) => Type::String,
        Value::Array(_) => Type::Array,
        Value::Object(_) => Type::Object,
    })
}

/// The name that stands for a value's type in a message about a format.
fn go_format(found: Type) -> &'static str {
    match found {
        Type::Integer => "int64",
        Type::Number => "float64",
        _ => "",
    }
}

impl Checker {
    fn format<'a>(&self, keywords: &'a ValueValidations) -> Option<&'a Format> {
        (keywords.format.as_ref())
            .filter(|format| format.applies_to_objects || self.subject == Subject::Default)
    }

    pub(super) fn value_type(&mut self, node: &Structural, value: &Value, at: &Place) -> Score {
        let format = self.format(&node.validations);
        let int_or_string = node.int_or_string && self.subject != Subject::Default;
        let expected = if int_or_string { "integer,string" } else { node.type_name() };
        let takes = |found| match int_or_string {
            true => matches!(found, Type::Integer | Type::String),
            false => node.value_type == Some(found),
        };
        let Some(found) = type_of(value) else {
            if expected.is_empty() || node.nullable {
                return 1;
            }
            self.report(at, Fault::Type { expected, found: "null" });
            return 0;
        };
        if expected.is_empty() && format.is_none() {
            return 0;
        }
        let fits = takes(found)
            || (found == Type::Integer && takes(Type::Number))
            || (takes(Type::Integer) && value.as_f64().is_some_and(is_whole));
        let is_text_or_list = matches!(found, Type::String | Type::Array);
        let fault = match format {
            _ if fits => return 2,
            Some(format) if !is_text_or_list && format.name() != go_format(found) => {
                Fault::Type { expected: format.name(), found: go_format(found) }
            }
            // A format stands in for the type, which lets a list through too.
            Some(_) if is_text_or_list && !takes(Type::Integer) && !takes(Type::Number) => {
                return 2;
            }
            _ => Fault::Type { expected, found: found.name() },
        };
        self.report(at, fault);
        1
    }

    pub(super) fn string(&mut self, keywords: &ValueValidations, text: &str, at: &Place) -> Score {
        let has_limits = keywords.length.min.is_some() || keywords.length.max.is_some();
        let length = if has_limits { text.chars().count() } else { 0 };
        if let Some(max) = keywords.length.exceeded(length) {
            self.report(at, Fault::TooLong { max });
        } else if let Some(min) = keywords.length.missed(length) {
            self.report(at, Fault::TooShort { text, min });
        } else if let Some(pattern) = &keywords.pattern
            && !pattern.is_match(text)
        {
            self.report(at, Fault::Pattern { text, pattern: pattern.as_str() });
        }
        let Some(format) = self.format(keywords) else { return 1 };
        if !format.accepts(text) {
            self.report(at, Fault::Type { expected: format.name(), found: text });
        }
        2
    }

    pub(super) fn number(
        &mut self,
        keywords: &ValueValidations,
        number: &Number,
        at: &Place,
    ) -> Score {
        let value = Numeric::new(number);
        if let Some(factor) = keywords.multiple_of.map(|factor| value.alike(factor)) {
            if factor <= value.alike(0.0) {
                self.report(at, Fault::FactorNotPositive(factor));
            } else if !value.is_multiple_of(factor) {
                self.report(at, Fault::Number { value, relation: "a multiple of", limit: factor });
            }
        }
        let lower = ["greater than or equal to", "greater than"];
        let upper = ["less than or equal to", "less than"];
        for (limit, is_exclusive, beyond, relations) in [
            (keywords.minimum, keywords.exclusive_minimum, Ordering::Less, lower),
            (keywords.maximum, keywords.exclusive_maximum, Ordering::Greater, upper),
        ] {
            let Some(limit) = limit.map(|limit| value.alike(limit)) else { continue };
            if value.partial_cmp(&limit) == Some(beyond) || (is_exclusive && value == limit) {
                let relation = relations[usize::from(is_exclusive)];
                self.report(at, Fault::Number { value, relation, limit });
            }
        }
        2
    }

    pub(super) fn enumeration(&mut self, allowed: &[Value], value: &Value, at: &Place) {
        if !allowed.is_empty() && !allowed.iter().any(|choice| passes_for(value, choice)) {
            self.report(at, Fault::NotAllowed { value, allowed });
        }
    }
}

/// The API server converts a value to the type of each choice, as Go does, and then compares.
fn passes_for(value: &Value, choice: &Value) -> bool {
    match (value, choice) {
        (Value::Null, _) => false,
        (Value::Number(value), Value::Number(choice)) if value.is_i64() != choice.is_i64() => {
            let choice = Numeric::new(choice);
            value.as_f64().is_some_and(|value| choice.alike(value) == choice)
        }
        (Value::Number(code), Value::String(choice)) => code.as_i64().is_some_and(|code| {
            let character = u32::try_from(code).ok().and_then(char::from_u32);
            choice.chars().eq([character.unwrap_or(char::REPLACEMENT_CHARACTER)])
        }),
        _ => value == choice,
    }
}
