//! A map that is a sorted list, so that it changes the type of its values, or takes in another, in
//! one pass.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::{mem, vec};

/// So many entries are not worth sorting by the heads of their keys.
const FEW: usize = 20;

/// Values in the order of their keys, which may be borrowed.
#[derive(Clone, Debug, PartialEq)]
pub struct Object<'a, T>(Vec<(Cow<'a, str>, T)>);

impl<'a, T> Object<'a, T> {
    /// Of the entries that have the same key, the last stays.
    pub fn new(mut entries: Vec<(Cow<'a, str>, T)>) -> Self {
        // Numbers compare more quickly than text, and the heads of most keys tell them apart.
        if entries.len() > FEW {
            entries.sort_by_cached_key(|(key, _)| head(key));
        }
        if entries.is_sorted_by(|(left, _), (right, _)| left < right) {
            return Self(entries);
        }
        entries.sort_by(|(left, _), (right, _)| left.cmp(right));
        entries.dedup_by(|later, kept| {
            let is_repeated = later.0 == kept.0;
            if is_repeated {
                mem::swap(later, kept);
            }
            is_repeated
        });
        Self(entries)
    }

    pub(crate) fn of_one(key: &str, value: T) -> Self {
        Self(vec![(key.to_owned().into(), value)])
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &T)> {
        self.0.iter().map(|(key, value)| (&**key, value))
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = (&str, &mut T)> {
        self.0.iter_mut().map(|(key, value)| (&**key, value))
    }

    pub(crate) fn into_entries(self) -> vec::IntoIter<(Cow<'a, str>, T)> {
        self.0.into_iter()
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.iter().map(|(key, _)| key)
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = &T> {
        self.iter().map(|(_, value)| value)
    }

    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.iter_mut().map(|(_, value)| value)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn get(&self, key: &str) -> Option<&T> {
        self.position(0, key).ok().map(|at| &self.0[at].1)
    }

    pub(crate) fn remove(&mut self, key: &str) -> Option<T> {
        self.position(0, key).ok().map(|at| self.0.remove(at).1)
    }

    pub(crate) fn get_or_insert(&mut self, key: &str, value: T) -> &mut T {
        let at = self.position(0, key).unwrap_or_else(|at| {
            self.0.insert(at, (key.to_owned().into(), value));
            at
        });
        &mut self.0[at].1
    }

    pub(crate) fn map<U>(self, mut convert: impl FnMut(&str, T) -> U) -> Object<'a, U> {
        let entries = self.into_entries().map(|(key, value)| {
            let value = convert(&key, value);
            (key, value)
        });
        Object(entries.collect())
    }

    pub(crate) fn try_map<U, E>(
        self,
        mut convert: impl FnMut(&str, T) -> Result<U, E>,
    ) -> Result<Object<'a, U>, E> {
        let entries =
            self.into_entries().map(|(key, value)| convert(&key, value).map(|value| (key, value)));
        entries.collect::<Result<_, _>>().map(Object)
    }

    /// Takes in the keys of `other`, in order. `meet` is given both values of a key that this
    /// object has too. Any other key is added, if its value `is_wanted`.
    pub(crate) fn absorb<E>(
        &mut self,
        other: Self,
        is_wanted: impl Fn(&T) -> bool,
        mut meet: impl FnMut(&str, &mut T, T) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut added, mut at) = (Vec::with_capacity(other.0.len()), 0);
        for (key, new) in other.0 {
            match self.position(at, &key) {
                Ok(found) => {
                    meet(&key, &mut self.0[found].1, new)?;
                    at = found + 1;
                }
                Err(place) => {
                    at = place;
                    if is_wanted(&new) {
                        added.push((place, (key, new)));
                    }
                }
            }
        }
        self.insert_all(added);
        Ok(())
    }

    /// Each entry goes before the one that is now at its place. The places must ascend.
    fn insert_all(&mut self, added: Vec<(usize, (Cow<'a, str>, T))>) {
        let Some(&(mut at, _)) = added.first() else { return };
        let mut rest = self.0.split_off(at).into_iter();
        self.0.reserve(rest.len() + added.len());
        for (place, entry) in added {
            self.0.extend(rest.by_ref().take(place - at));
            self.0.push(entry);
            at = place;
        }
        self.0.extend(rest);
    }

    /// Looks from `start` on, in growing steps. The error is where the key would go.
    fn position(&self, mut start: usize, key: &str) -> Result<usize, usize> {
        let mut step = 0;
        while let Some((found, _)) = self.0.get(start + step) {
            match (**found).cmp(key) {
                Ordering::Less => (start, step) = (start + step + 1, step * 2 + 1),
                Ordering::Equal => return Ok(start + step),
                Ordering::Greater => break,
            }
        }
        let range = &self.0[start..self.0.len().min(start + step)];
        let found = range.binary_search_by(|(it, _)| (**it).cmp(key));
        found.map(|at| start + at).map_err(|at| start + at)
    }
}

/// The first bytes of `key`, as numbers that sort as they do.
fn head(key: &str) -> (u64, u64, u64) {
    let mut words = [[0; 8]; 3];
    let bytes = words.as_flattened_mut();
    let length = key.len().min(bytes.len());
    bytes[..length].copy_from_slice(&key.as_bytes()[..length]);
    words.map(u64::from_be_bytes).into()
}

impl<T> Default for Object<'_, T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn many_keys_are_sorted_whatever_their_length_and_the_last_of_each_stays() {
        for (prefix, distinct) in [(0, 101), (0, 30), (23, 101), (40, 101), (40, 30)] {
            let key = |n| Cow::from(format!("{}{}", "k".repeat(prefix), n * 37 % distinct));
            let entries: Vec<_> = (0..100).map(|n| (key(n), n)).collect();
            let mut expected = BTreeMap::new();
            expected.extend(entries.clone());
            assert_eq!(Object::new(entries).0, Vec::from_iter(expected));
        }
    }

    #[test]
    fn any_two_sets_of_keys_join_as_they_do_in_a_map() {
        let subset = |bits: u8, value| {
            let keys = ["a", "b", "c", "d", "e", "f", "g", "h"].into_iter().enumerate();
            keys.filter(move |(at, _)| bits >> at & 1 == 1)
                .map(move |(_, key)| (Cow::from(key), value))
        };
        for (ours, theirs) in (0..=u8::MAX).flat_map(|a| (0..=u8::MAX).map(move |b| (a, b))) {
            let mut expected: BTreeMap<_, u8> = subset(ours, 1).collect();
            subset(theirs, 2).for_each(|(key, new)| *expected.entry(key).or_default() += new);
            let mut joined = Object::new(subset(ours, 1).collect());
            let add = |_: &str, old: &mut u8, new| {
                *old += new;
                Ok::<_, ()>(())
            };
            joined.absorb(Object::new(subset(theirs, 2).collect()), |_| true, add).unwrap();
            assert_eq!(joined.0, Vec::from_iter(expected));
        }
    }
}
