//! Equality and order.

use std::cmp::Ordering;

use serde_json::Value as Json;

use super::{list::Index, map::Source};
use crate::{Context, EvalError, List, ListKind, Map, Shape, Value};

impl<'a> Value<'a> {
    /// `self == other`. A list or map from a schema fails against another kind of value.
    pub(crate) fn equals(&self, other: &Self, context: &mut Context) -> Result<bool, EvalError> {
        context.step(1 + self.byte_size().min(other.byte_size()) / 8)?;
        match (self, other) {
            (Self::String(left), Self::String(right)) | (Self::Type(left), Self::Type(right)) => {
                Ok(**left == **right)
            }
            (Self::Null, _) | (_, Self::Null) => {
                Ok(matches!((self, other), (Self::Null, Self::Null)))
            }
            (Self::List(left), Self::List(right)) => lists_equal(left, right, context),
            (Self::Map(left), Self::Map(right)) => maps_equal(left, right, context),
            (Self::List(list), _) if list.schema().is_some() => Err(EvalError::no_overload()),
            (Self::Map(map), _) if map.has_schema() => Err(EvalError::no_overload()),
            (Self::Optional(Some(left)), Self::Optional(Some(right))) => {
                left.equals(right, context)
            }
            (Self::Optional(None), Self::Optional(None)) => Ok(true),
            (Self::Opaque(left), _) => left.equals(other),
            _ => Ok(self.order(other) == Some(Ordering::Equal)),
        }
    }

    /// Like [`Value::equals`], where values that cannot be compared are different.
    pub(crate) fn same(&self, other: &Self, context: &mut Context) -> Result<bool, EvalError> {
        match self.equals(other, context) {
            Err(EvalError::Failed(_)) => Ok(false),
            result => result,
        }
    }

    /// The order that `<` sees, in which an integer beside a double is rounded to one.
    #[inline]
    pub(crate) fn order(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Int(left), Self::Int(right)) | (Self::Duration(left), Self::Duration(right)) => {
                Some(left.cmp(right))
            }
            (Self::String(left), Self::String(right)) => Some((**left).cmp(right)),
            (Self::Bool(left), Self::Bool(right)) => Some(left.cmp(right)),
            (Self::Bytes(left), Self::Bytes(right)) => Some(left.cmp(right)),
            (Self::Timestamp(left), Self::Timestamp(right)) => {
                Some(left.unix_nanos().cmp(&right.unix_nanos()))
            }
            _ => match (self.integer(), other.integer()) {
                (Some(left), Some(right)) => Some(left.cmp(&right)),
                _ => self.number()?.partial_cmp(&other.number()?),
            },
        }
    }

    /// The order without rounding, which is transitive.
    pub(crate) fn exact_order(&self, other: &Self) -> Option<Ordering> {
        let whole = |value: &Self| value.integer().or(value.number().map(|number| number as i128));
        Some(self.order(other)?.then_with(|| whole(self).cmp(&whole(other))))
    }

    fn integer(&self) -> Option<i128> {
        match *self {
            Self::Int(number) => Some(number.into()),
            Self::Uint(number) => Some(number.into()),
            _ => None,
        }
    }

    pub(crate) fn number(&self) -> Option<f64> {
        match *self {
            Self::Int(number) => Some(number as f64),
            Self::Uint(number) => Some(number as f64),
            Self::Double(number) => Some(number),
            _ => None,
        }
    }
}

fn lists_equal<'a>(
    left: &List<'a>,
    right: &List<'a>,
    context: &mut Context,
) -> Result<bool, EvalError> {
    if left.len() != right.len() {
        return Ok(false);
    }
    if *left.kind() != ListKind::Atomic {
        return unordered_equal(left, right, context);
    }
    for index in 0..left.len() {
        match left.read(index, context)?.equals(&right.read(index, context)?, context) {
            Ok(true) => {}
            // The API server passes over such items of a literal.
            Err(EvalError::Failed(_)) if left.schema().is_none() => {}
            other => return other,
        }
    }
    Ok(true)
}

/// Whether each item of `right` is in `left`, which is a set or a map list.
fn unordered_equal<'a>(
    left: &List<'a>,
    right: &List<'a>,
    context: &mut Context,
) -> Result<bool, EvalError> {
    let items = left.to_vec(context)?;
    let index = Index::new(left.kind(), &items, context)?;
    for position in 0..right.len() {
        let item = right.read(position, context)?;
        let Some(found) = index.find(&item, &items, context)? else { return Ok(false) };
        if *left.kind() != ListKind::Set && !items[found].equals(&item, context)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn maps_equal<'a>(
    left: &Map<'a>,
    right: &Map<'a>,
    context: &mut Context,
) -> Result<bool, EvalError> {
    if left.len() != right.len() {
        return Ok(false);
    }
    if let (&Source::Object(ours, object), &Source::Object(theirs, other)) = (&left.0, &right.0) {
        for (key, json) in ours {
            context.read(key.len())?;
            let Some(other_json) = theirs.get(key) else { return Ok(false) };
            let read = |json: &'a Json, of: &'a crate::ObjectType, context: &mut Context| {
                Value::read(json, of.by_key(key).map_or(&Shape::Dyn, |it| &it.shape), context)
            };
            if !read(json, object, context)?.equals(&read(other_json, other, context)?, context)? {
                return Ok(false);
            }
        }
        return Ok(true);
    }
    // Beside plain JSON or a literal, fields pair by their keys as JSON spells them.
    if let &Source::Object(ours, _) = &left.0 {
        for key in ours.keys() {
            match (left.property(key, context)?, right.property(key, context)?) {
                (Some(ours), Some(theirs)) if ours.equals(&theirs, context)? => {}
                _ => return Ok(false),
            }
        }
        return Ok(true);
    }
    let mut compared = 0;
    for key in left.keys() {
        match (left.find(&key, context)?, right.find(&key, context)?) {
            (Some(ours), Some(theirs)) if ours.equals(&theirs, context)? => compared += 1,
            _ => return Ok(false),
        }
    }
    Ok(compared == left.len())
}
