//! `'%s'.format([x])`, and the check of a literal template against its literal arguments.

mod clauses;
mod numbers;

use clauses::{Part, Verb, parts};

use super::{Arguments, Library};
use crate::{
    Context, EvalError, Map, Type, Value,
    error::{Fault, fail},
    evaluator::Outcome,
    value::{go_float, seconds_text},
};

/// A call of `format` whose template and list are literals.
pub(crate) struct FormatCheck {
    pub(crate) at: usize,
    pub(crate) template: String,
    /// The list.
    pub(crate) arguments: FormatArgument,
}

pub(crate) struct FormatArgument {
    pub(crate) at: usize,
    pub(crate) of: Type,
    /// The items, keys and values, if it is a literal.
    pub(crate) inner: Vec<FormatArgument>,
}

impl FormatCheck {
    pub(crate) fn run(&self, settle: &dyn Fn(&Type) -> Type) -> Result<(), Fault> {
        let arguments = &self.arguments.inner;
        let mut used = 0;
        for part in parts(&self.template, arguments.len()) {
            let Part::Clause(index, verb) = part.map_err(|it| Fault::new(self.at, it))? else {
                continue;
            };
            used += 1;
            arguments[index].check(verb, settle)?;
        }
        if used < arguments.len() {
            let counts = format!("(expected {used}, got {})", arguments.len());
            return Err(Fault::new(
                self.at,
                format!("too many arguments supplied to string.format {counts}"),
            ));
        }
        Ok(())
    }
}

impl FormatArgument {
    fn check(&self, verb: Verb, settle: &dyn Fn(&Type) -> Type) -> Result<(), Fault> {
        let of = settle(&self.of);
        if of != Type::Dyn && !verb.takes(of.runtime_name()) {
            return Err(Fault::new(self.at, verb.refusal(of.runtime_name())));
        }
        self.inner.iter().try_for_each(|inner| inner.check(verb, settle))
    }
}

pub(super) fn declare(library: &mut Library) {
    library.add("string.format(list<dyn>) -> string", format);
}

fn format<'a>(values: &[Value<'a>], context: &mut Context) -> Outcome<'a> {
    let (template, arguments) = (values.text(0)?, values.list(1)?);
    context.price_scan(template.chars().count())?;
    let mut out = Output { text: String::new(), context };
    for part in parts(template, arguments.len()) {
        match part.map_err(EvalError::new)? {
            Part::Text(text) => out.push(text)?,
            Part::Clause(index, verb) => {
                let value = arguments.read(index, out.context)?;
                out.clause(verb, &value)?;
            }
        }
    }
    Ok(out.text.into())
}

struct Output<'c, 'h> {
    text: String,
    context: &'c mut Context<'h>,
}

impl Output<'_, '_> {
    fn push(&mut self, text: &str) -> Result<(), EvalError> {
        self.context.allocate(8 + text.len())?;
        self.text.push_str(text);
        Ok(())
    }

    fn clause(&mut self, verb: Verb, value: &Value<'_>) -> Result<(), EvalError> {
        let text = match (verb, value) {
            _ if !verb.takes(value.type_name()) => None,
            (Verb::String, _) => return self.plain(value),
            _ => numbers::write(verb, value),
        };
        self.push(&text.ok_or_else(|| EvalError::new(verb.refusal(value.type_name())))?)
    }

    /// A value by itself, under `%s`.
    fn plain(&mut self, value: &Value<'_>) -> Result<(), EvalError> {
        match value {
            Value::String(text) => self.push(text),
            Value::Bytes(bytes) => self.push(utf8(bytes)?),
            Value::Double(number) => self.push(&go_float(*number)),
            Value::Timestamp(time) => self.push(&time.to_string()),
            Value::Duration(nanos) => self.push(&seconds_text(*nanos)),
            _ => self.nested(value),
        }
    }

    /// A value within a list or map, where it looks like a literal.
    fn nested(&mut self, value: &Value<'_>) -> Result<(), EvalError> {
        match value {
            Value::List(list) => {
                self.push("[")?;
                for index in 0..list.len() {
                    self.push(if index == 0 { "" } else { ", " })?;
                    let item = list.read(index, self.context)?;
                    self.nested(&item)?;
                }
                self.push("]")
            }
            Value::Map(map) => self.map(map),
            _ => self.push(&literal(value)?),
        }
    }

    fn map(&mut self, map: &Map<'_>) -> Result<(), EvalError> {
        let mut keys = Vec::new();
        for key in map.keys() {
            if !matches!(key, Value::String(_) | Value::Int(_) | Value::Uint(_) | Value::Bool(_)) {
                fail!(
                    "error during formatting: no formatting function for map key of type {}",
                    key.type_name()
                );
            }
            self.context.allocate(32 + key.byte_size())?;
            keys.push((literal(&key)?, key));
        }
        keys.sort_by(|left, right| left.0.cmp(&right.0));
        self.push("{")?;
        for (index, (text, key)) in keys.iter().enumerate() {
            self.push(&format!("{}{text}:", if index == 0 { "" } else { ", " }))?;
            match map.find(key, self.context)? {
                Some(value) => self.nested(&value)?,
                None => fail!("error during formatting: could not find key: {text}"),
            }
        }
        self.push("}")
    }
}

fn utf8(bytes: &[u8]) -> Result<&str, EvalError> {
    const CAUSE: &str = "invalid UTF-8 in bytes, cannot convert to string";
    str::from_utf8(bytes).or_else(|_| {
        fail!("error during formatting: could not convert argument \"{CAUSE}\" to string")
    })
}

fn literal(value: &Value<'_>) -> Result<String, EvalError> {
    Ok(match value {
        Value::Null => "null".into(),
        Value::Double(number) if number.is_finite() => format!("{number:.6}"),
        Value::Double(number) => format!("\"{}\"", go_float(*number)),
        Value::String(text) => crisp_api::Quoted(text).to_string(),
        Value::Bytes(bytes) => format!("b{}", crisp_api::Quoted(utf8(bytes)?)),
        Value::Timestamp(time) => format!("timestamp(\"{time}\")"),
        Value::Duration(nanos) => format!("duration(\"{}\")", seconds_text(*nanos)),
        Value::Optional(_) | Value::Opaque(_) => {
            fail!("error during formatting: no formatting function for {}", value.type_name())
        }
        _ => value.to_string(),
    })
}
