//! Laying a configuration over an object.

use std::collections::{HashMap, HashSet};
use std::mem;

use serde_json::Value;

use super::shape::{ListShape, Shape, View};
use super::step::Step;

/// Sets in `live` all that `configuration` names, which fits the shape, and keeps the rest.
pub(super) fn merge(shape: &Shape, live: &mut Value, configuration: &Value) {
    // Like an empty container, a null asks nothing of the parts that are there.
    if configuration.is_null() && shape.view(live).has_parts() {
        return;
    }
    match (shape.view(configuration), live) {
        (View::Fields(map, wanted), Value::Object(fields)) => {
            for (name, wanted) in wanted {
                merge(map.field(name), fields.entry(name).or_insert(Value::Null), wanted);
            }
        }
        (View::Items(list, wanted), Value::Array(items)) => {
            *items = merge_items(list, mem::take(items), wanted);
        }
        (_, live) => *live = configuration.clone(),
    }
}

/// The wanted items come in their own order, and the others keep theirs.
///
/// The two are interleaved along the live list: on reaching the shared item that is wanted next,
/// the wanted items up to it are placed. Those left over go last.
fn merge_items(list: &ListShape, live: Vec<Value>, wanted: &[Value]) -> Vec<Value> {
    let positions: HashMap<Step, usize> =
        wanted.iter().enumerate().filter_map(|(at, item)| Some((list.step(item)?, at))).collect();
    let mut bases = vec![Value::Null; wanted.len()];
    let mut shared = HashSet::new();
    let slots: Vec<Slot> = live
        .into_iter()
        .map(|item| match list.step(&item).and_then(|step| positions.get(&step)) {
            Some(&position) => {
                // Duplicates give way to the wanted item, which inherits from none of them.
                bases[position] = if shared.insert(position) { item } else { Value::Null };
                Slot::Shared(position)
            }
            None => Slot::Other(item),
        })
        .collect();
    for (base, wanted) in bases.iter_mut().zip(wanted) {
        merge(list.items(), base, wanted);
    }

    let mut awaited = (0..wanted.len()).filter(|position| shared.contains(position)).peekable();
    let mut unplaced = bases.into_iter();
    let mut merged = Vec::with_capacity(slots.len() + wanted.len());
    for slot in slots {
        match slot {
            Slot::Other(item) => merged.push(item),
            Slot::Shared(position) if awaited.next_if_eq(&position).is_some() => {
                let placed = wanted.len() - unplaced.len();
                merged.extend(unplaced.by_ref().take(position + 1 - placed));
            }
            // A duplicate after the last shared item yields its place.
            Slot::Shared(_) if awaited.peek().is_none() => merged.extend(unplaced.next()),
            Slot::Shared(_) => {}
        }
    }
    merged.extend(unplaced);
    merged
}

/// A place in the live list.
enum Slot {
    /// Of the item at this position among the wanted ones.
    Shared(usize),
    Other(Value),
}
