//! The macros that loop or bind.
//!
//! The API server expands them to calls and charges for those; the prices here are what that adds.

use std::sync::Arc;

use super::{Evaluator, Outcome, Verdict, set};
use crate::{
    Context, EvalError, List, Value, error::fail, library::sort_by_keys, plan::Macro,
    syntax::MacroKind, value::Entries,
};

/// What a loop has gathered so far.
struct Gathered<'a> {
    kind: MacroKind,
    verdict: Verdict,
    decided: bool,
    matches: usize,
    items: Vec<Value<'a>>,
    entries: Entries<'a>,
}

impl<'a> Evaluator<'_, 'a> {
    pub(super) fn comprehension(&mut self, call: &'a Macro) -> Outcome<'a> {
        let range = self.eval(&call.range)?;
        let outer = self.locals.len();
        let result = match call.kind {
            MacroKind::OptMap | MacroKind::OptFlatMap => self.map_optional(call, range),
            _ => self.iterate(call, &range),
        };
        self.locals.truncate(outer);
        result
    }

    fn map_optional(&mut self, call: &'a Macro, range: Value<'a>) -> Outcome<'a> {
        self.context.charge(2)?;
        let Value::Optional(Some(value)) = range else { return empty_optional(&range) };
        self.context.charge(2 + u64::from(call.kind == MacroKind::OptMap))?;
        self.locals.push(Arc::unwrap_or_clone(value));
        let mapped = self.eval(&call.body);
        if call.kind == MacroKind::OptMap { mapped.and_then(Value::into_optional) } else { mapped }
    }

    fn iterate(&mut self, call: &'a Macro, range: &Value<'a>) -> Outcome<'a> {
        let mut keys = if let Value::Map(map) = range { Some(map.keys()) } else { None };
        let mut gathered = Gathered::new(call.kind);
        let outer = self.locals.len();
        let mut position = 0;
        while !gathered.decided && self.bind(call, range, position, &mut keys)? {
            position += 1;
            match call.filter.as_ref().map_or(Ok(true), |filter| self.test(filter)) {
                Ok(true) => {
                    let body = self.eval(&call.body);
                    gathered.take(body, self.locals.get(outer), &mut self.context)?;
                }
                Ok(false) => {}
                Err(error) => gathered.verdict.fail(error, true, &mut self.context)?,
            }
            self.locals.truncate(outer);
        }
        if gathered.decided && position < range.priced_size() {
            self.context.charge(2 + u64::from(call.kind == MacroKind::Exists))?;
        }
        gathered.finish(range, &mut self.context)
    }

    /// Gives the macro's variables their next values, if there are any.
    fn bind(
        &mut self,
        call: &Macro,
        range: &Value<'a>,
        position: usize,
        keys: &mut Option<Box<dyn Iterator<Item = Value<'a>> + '_>>,
    ) -> Result<bool, EvalError> {
        self.context.step(1)?;
        match (range, keys) {
            (Value::List(list), _) if position < list.len() => {
                self.locals.extend(call.two_variables.then_some(Value::Int(position as i64)));
                self.locals.push(list.read(position, &mut self.context)?);
            }
            (Value::List(_), _) => return Ok(false),
            (Value::Map(map), Some(keys)) => {
                let Some(key) = keys.next() else { return Ok(false) };
                let value = call.two_variables.then(|| map.find(&key, &mut self.context));
                self.locals.push(key);
                self.locals.extend(value.transpose()?.map(|value| value.unwrap_or(Value::Null)));
            }
            _ if call.two_variables => {
                fail!("unsupported comprehension range type: {}", range.go_type())
            }
            _ => fail!("got '{}', expected iterable type", range.go_type()),
        }
        Ok(true)
    }
}

fn empty_optional<'a>(value: &Value<'a>) -> Outcome<'a> {
    match value {
        Value::Optional(_) => Ok(Value::Optional(None)),
        _ => fail!("no such overload: hasValue({})", value.type_name()),
    }
}

impl<'a> Gathered<'a> {
    fn new(kind: MacroKind) -> Self {
        let verdict = Verdict { decisive: kind == MacroKind::Exists, failure: None };
        let (items, entries) = Default::default();
        Self { kind, verdict, decided: false, matches: 0, items, entries }
    }

    /// Takes the result of the body, for the value `first` of the first variable.
    ///
    /// A failure does not end the loop: the API server reports the last one of a condition.
    fn take(
        &mut self,
        body: Outcome<'a>,
        first: Option<&Value<'a>>,
        context: &mut Context,
    ) -> Result<(), EvalError> {
        let is_condition = matches!(self.kind, MacroKind::Filter | MacroKind::ExistsOne);
        self.gather(body, first, context)
            .or_else(|error| self.verdict.fail(error, is_condition, context))
    }

    fn gather(
        &mut self,
        body: Outcome<'a>,
        first: Option<&Value<'a>>,
        context: &mut Context,
    ) -> Result<(), EvalError> {
        let first = || first.cloned().unwrap_or(Value::Null);
        let holds = |body: Outcome<'a>| body?.as_bool().ok_or_else(EvalError::no_overload);
        let cost = match self.kind {
            MacroKind::All | MacroKind::Exists => {
                self.decided = self.verdict.take(body, context)?;
                3 + u64::from(self.kind == MacroKind::Exists)
            }
            MacroKind::ExistsOne => {
                let matched = holds(body)?;
                self.matches += usize::from(matched);
                2 * u64::from(matched)
            }
            MacroKind::Filter => {
                let kept = holds(body)?;
                self.items.extend(kept.then(first));
                13 * u64::from(kept)
            }
            MacroKind::TransformMap => self.insert(first(), body?, context).map(|()| 3)?,
            MacroKind::TransformMapEntry => self.merge(&body?, context).map(|()| 2)?,
            _ => {
                self.items.push(body?);
                12
            }
        };
        context.charge(cost)
    }

    fn insert(
        &mut self,
        key: Value<'a>,
        value: Value<'a>,
        context: &mut Context,
    ) -> Result<(), EvalError> {
        if !set(&mut self.entries, key.clone(), Some(value), context)? {
            fail!("insert failed: key {key} already exists");
        }
        Ok(())
    }

    fn merge(&mut self, entries: &Value<'a>, context: &mut Context) -> Result<(), EvalError> {
        let Value::Map(map) = entries else {
            fail!("no such overload: cel.@mapInsert(map, {})", entries.type_name());
        };
        for key in map.keys() {
            let value = map.find(&key, context)?.unwrap_or(Value::Null);
            self.insert(key, value, context)?;
        }
        Ok(())
    }

    fn finish(self, range: &Value<'a>, context: &mut Context) -> Outcome<'a> {
        context.charge(1 + u64::from(self.kind == MacroKind::ExistsOne))?;
        match self.kind {
            _ if self.decided => Ok(self.verdict.decisive.into()),
            _ if self.verdict.failure.is_some() => self.verdict.undecided(),
            MacroKind::All | MacroKind::Exists => self.verdict.undecided(),
            MacroKind::ExistsOne => Ok((self.matches == 1).into()),
            MacroKind::TransformMap | MacroKind::TransformMapEntry => Ok(self.entries.finish()),
            MacroKind::SortBy => sort_by_keys(range, &self.items, context),
            _ => List::new(self.items).map(Value::List),
        }
    }
}
