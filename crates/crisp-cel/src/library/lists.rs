//! Kubernetes' list functions, the set functions, and the list extension.

use std::cmp::Ordering;

use super::{
    Arguments, Library, for_each, list_of,
    operators::{add, is_ordered},
};
use crate::{Context, EvalError, List, Value, error::fail, evaluator::Outcome, value::Key};

const ORDERED: &str = "int uint double bool duration timestamp string bytes";
/// What the API server adds to the price of a function that makes a list.
const NEW_LIST: usize = 11;

pub(super) fn declare(library: &mut Library) {
    library.add(&for_each(ORDERED, "list<$>.isSorted() -> bool"), |values, context| {
        for pair in traverse(values, context)?.windows(2) {
            if order(&pair[0], &pair[1])? == Ordering::Greater {
                return Ok(false.into());
            }
        }
        Ok(true.into())
    });
    library.add(&for_each(ORDERED, "list<$>.min() -> $"), |values, context| {
        extreme("min", Ordering::Greater, traverse(values, context)?)
    });
    library.add(&for_each(ORDERED, "list<$>.max() -> $"), |values, context| {
        extreme("max", Ordering::Less, traverse(values, context)?)
    });
    library.add("list<int>.sum() -> int", |values, context| sum(Value::Int(0), values, context));
    library.add("list<uint>.sum() -> uint", |values, context| sum(Value::Uint(0), values, context));
    library.add("list<double>.sum() -> double", |values, context| {
        sum(Value::Double(0.0), values, context)
    });
    library.add("list<duration>.sum() -> duration", |values, context| {
        sum(Value::Duration(0), values, context)
    });
    library.add("list<A>.indexOf(A) -> int", |values, context| index_of(values, false, context));
    library.add("list<A>.lastIndexOf(A) -> int", |values, context| index_of(values, true, context));
    declare_sets(library);
}

fn declare_sets(library: &mut Library) {
    library.add("sets.contains(list<A>, list<A>) -> bool", |values, context| {
        Ok((!any_with(false, values.list(1)?, values.list(0)?, context)?).into())
    });
    library.add("sets.intersects(list<A>, list<A>) -> bool", |values, context| {
        any_with(true, values.list(0)?, values.list(1)?, context).map(Value::Bool)
    });
    library.add("sets.equivalent(list<A>, list<A>) -> bool", |values, context| {
        let (left, right) = (values.list(0)?, values.list(1)?);
        let differ =
            any_with(false, right, left, context)? | any_with(false, left, right, context)?;
        Ok((!differ).into())
    });
}

/// Whether some item of `items` has the given `membership` of `set`.
fn any_with<'a>(
    membership: bool,
    items: &List<'a>,
    set: &List<'a>,
    context: &mut Context,
) -> Result<bool, EvalError> {
    context.charge((items.len() as u64).saturating_mul(set.len() as u64))?;
    for index in 0..items.len() {
        if set.contains(&items.read(index, context)?, context)? == membership {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The receiver's items, priced as one pass over them.
fn traverse<'a>(values: &[Value<'a>], context: &mut Context) -> Result<Vec<Value<'a>>, EvalError> {
    let list = values.list(0)?;
    let items: Vec<_> =
        (0..list.len()).map(|at| list.read(at, context)).collect::<Result<_, _>>()?;
    let price = |item: &Value<'_>| match item {
        Value::String(_) | Value::Bytes(_) => item.byte_size() / 10,
        _ => item.priced_size(),
    };
    context.price(items.iter().map(price).sum())?;
    Ok(items)
}

/// Values of different types count as equal here, as they do on the API server.
fn order(left: &Value<'_>, right: &Value<'_>) -> Result<Ordering, EvalError> {
    if !is_ordered(left) || !is_ordered(right) {
        return Err(EvalError::no_overload());
    }
    Ok(left.order(right).unwrap_or(Ordering::Equal))
}

fn extreme<'a>(name: &str, worse: Ordering, items: Vec<Value<'a>>) -> Outcome<'a> {
    let mut items = items.into_iter();
    let Some(first) = items.next() else { fail!("{name} called on empty list") };
    items.try_fold(first, |best, item| Ok(if order(&best, &item)? == worse { item } else { best }))
}

fn sum<'a>(zero: Value<'a>, values: &[Value<'a>], context: &mut Context) -> Outcome<'a> {
    traverse(values, context)?.into_iter().try_fold(zero, |sum, item| add(&[sum, item], context))
}

fn index_of<'a>(values: &[Value<'a>], last: bool, context: &mut Context) -> Outcome<'a> {
    let items = traverse(values, context)?;
    for step in 0..items.len() {
        let index = if last { items.len() - 1 - step } else { step };
        if items[index].same(values.value(1)?, context)? {
            return Ok(Value::Int(index as i64));
        }
    }
    Ok(Value::Int(-1))
}

pub(super) fn declare_extension(library: &mut Library) {
    library.add_special(&for_each(ORDERED, "list<A>.@sortByAssociatedKeys(list<$>) -> list<A>"));
    library.add_total(&for_each(ORDERED, "list<$>.sort() -> list<$>"), |values, context| {
        sort_by_keys(values.value(0)?, &values.list(0)?.to_vec(context)?, context)
    });
    library.add("list<A>.reverse() -> list<A>", |values, context| {
        let mut items = values.list(0)?.to_vec(context)?;
        items.reverse();
        priced_list(items, context)
    });
    library.add("lists.range(int) -> list<int>", |values, context| {
        let count = usize::try_from(values.int(0)?).unwrap_or(0);
        context.charge(count.saturating_add(NEW_LIST) as u64)?;
        list_of((0..values.int(0)?).map(Value::Int).collect())
    });
    library.add("list<A>.slice(int, int) -> list<A>", slice);
    library.add("list<A>.distinct() -> list<A>", distinct);
    // An item that is not a list is kept, whatever the checker thought of it.
    library.add_total(
        "list<list<A>>.flatten() -> list<A>; list<dyn>.flatten(int) -> list<dyn>",
        |values, context| {
            let depth = if values.len() > 1 { values.int(1)? } else { 1 };
            if depth < 0 {
                fail!("level must be non-negative");
            }
            let mut items = Vec::new();
            flatten(values.list(0)?, depth, &mut items, context)?;
            priced_list(items, context)
        },
    );
}

fn priced_list<'a>(items: Vec<Value<'a>>, context: &mut Context) -> Outcome<'a> {
    context.price(items.len() + NEW_LIST)?;
    list_of(items)
}

fn slice<'a>(values: &[Value<'a>], context: &mut Context) -> Outcome<'a> {
    let (list, start, end) = (values.list(0)?, values.int(1)?, values.int(2)?);
    if start < 0 || end < 0 {
        fail!("cannot slice({start}, {end}), negative indexes not supported");
    } else if start > end {
        fail!("cannot slice({start}, {end}), start index must be less than or equal to end index");
    } else if end > list.len() as i64 {
        fail!("cannot slice({start}, {end}), list is length {}", list.len());
    }
    let items = (start..end).map(|at| list.read(at as usize, context)).collect::<Result<_, _>>()?;
    priced_list(items, context)
}

/// The API server prices sorting and `distinct` as comparing each item with each.
fn price_pairs(count: usize, context: &mut Context) -> Result<(), EvalError> {
    context.price(count.saturating_mul(count).saturating_mul(2).saturating_add(NEW_LIST))
}

fn distinct<'a>(values: &[Value<'a>], context: &mut Context) -> Outcome<'a> {
    price_pairs(values.list(0)?.len(), context)?;
    let mut kept: Vec<Value<'a>> = Vec::new();
    'items: for item in values.list(0)?.to_vec(context)? {
        for earlier in &kept {
            if item.same(earlier, context)? {
                continue 'items;
            }
        }
        kept.push(item);
    }
    list_of(kept)
}

fn flatten<'a>(
    list: &List<'a>,
    depth: i64,
    out: &mut Vec<Value<'a>>,
    context: &mut Context,
) -> Result<(), EvalError> {
    for item in list.to_vec(context)? {
        match &item {
            Value::List(inner) if depth > 0 => flatten(inner, depth - 1, out, context)?,
            _ => out.push(item),
        }
    }
    Ok(())
}

/// The items of `list` in the order of `keys`, which has one key for each.
pub(crate) fn sort_by_keys<'a>(
    list: &Value<'a>,
    keys: &[Value<'a>],
    context: &mut Context,
) -> Outcome<'a> {
    let Value::List(list) = list else { return Err(EvalError::no_overload()) };
    price_pairs(keys.len(), context)?;
    context.read(keys.iter().map(Value::byte_size).sum())?;
    if let Some(first) = keys.first() {
        if !is_ordered(first) {
            fail!("list elements must be comparable");
        } else if keys.iter().any(|key| key.type_name() != first.type_name()) {
            fail!("list elements must have the same type");
        }
    }
    let mut pairs: Vec<_> = keys.iter().map(Key::of).zip(list.to_vec(context)?).collect();
    pairs.sort_by(|(left, _), (right, _)| left.cmp(right));
    list_of(pairs.into_iter().map(|(_, item)| item).collect())
}
