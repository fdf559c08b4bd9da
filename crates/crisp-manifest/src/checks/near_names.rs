//! Finds the object that a name which leads nowhere was meant for.
//!
//! To compare each such name with each object would take quadratic time. So the objects' names are
//! sorted and searched as a trie, which gives up on all the names with one prefix at once.

use crate::identity::ObjectId;

const MAX_EDITS: usize = 2;

pub(super) struct NearNames<'a> {
    /// Each name without its digits, sorted.
    stems: Vec<Stem<'a>>,
    /// By name.
    whole: Vec<&'a ObjectId>,
}

struct Stem<'a> {
    letters: Vec<u8>,
    /// Sorted by namespace, and never empty.
    objects: Vec<&'a ObjectId>,
}

impl<'a> NearNames<'a> {
    /// `candidates` are of one kind.
    pub(super) fn new(mut candidates: Vec<&'a ObjectId>) -> Self {
        let mut by_stem: Vec<_> = candidates.iter().map(|id| (stem(&id.name), *id)).collect();
        by_stem.sort();
        let stems = by_stem.chunk_by(|left, right| left.0 == right.0).map(|equals| Stem {
            letters: equals[0].0.clone(),
            objects: equals.iter().map(|(_, id)| *id).collect(),
        });
        candidates.sort_by_key(|id| (&id.name, &id.namespace));
        Self { stems: stems.collect(), whole: candidates }
    }

    /// The nearest in the same namespace, or else in any.
    /// Names that differ only in digits are siblings, and no slips.
    pub(super) fn nearest(&self, missing: &ObjectId) -> Option<&'a ObjectId> {
        let wanted = stem(&missing.name);
        let mut near = Vec::new();
        search(&self.stems, 0, &Vec::from_iter(0..=wanted.len()), &wanted, &mut near);
        let slips = near
            .into_iter()
            .filter(|(edits, stem)| (1..wanted.len().max(stem.letters.len())).contains(edits));
        let slips = slips.map(|(edits, Stem { objects, .. })| {
            let at = objects.partition_point(|id| id.namespace < missing.namespace);
            (edits, *objects.get(at).unwrap_or(&objects[0]))
        });
        let at = self.whole.partition_point(|id| id.name < missing.name);
        let namesake = self.whole.get(at).filter(|id| id.name == missing.name).map(|id| (0, *id));
        let nearest = (slips.chain(namesake))
            .min_by_key(|(edits, id)| (id.namespace != missing.namespace, *edits));
        nearest.map(|(_, id)| id)
    }
}

/// No valid name is longer, and the search recurses once for each byte.
fn stem(name: &str) -> Vec<u8> {
    name.bytes().filter(|byte| !byte.is_ascii_digit()).take(253).collect()
}

/// All `stems` share their first `depth` bytes.
/// `row[n]` is the number of edits from those to `wanted[..n]`.
fn search<'s, 'a>(
    mut stems: &'s [Stem<'a>],
    depth: usize,
    row: &[usize],
    wanted: &[u8],
    near: &mut Vec<(usize, &'s Stem<'a>)>,
) {
    while let Some(first) = stems.first() {
        let next = first.letters.get(depth);
        let count = stems.partition_point(|stem| stem.letters.get(depth) == next);
        let (branch, rest) = stems.split_at(count);
        stems = rest;
        let Some(next) = next else {
            near.extend(
                row.last().filter(|edits| **edits <= MAX_EDITS).map(|edits| (*edits, first)),
            );
            continue;
        };
        let mut below = vec![depth + 1];
        for (at, byte) in wanted.iter().enumerate() {
            below.push(
                (row[at] + usize::from(byte != next)).min(row[at + 1] + 1).min(below[at] + 1),
            );
        }
        if below.iter().any(|edits| *edits <= MAX_EDITS) {
            search(branch, depth + 1, &below, wanted, near);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default()
        })]

        #[test]
        fn the_search_agrees_with_comparing_every_pair(
            names in prop::collection::vec("[abc]{0,7}", 0..12),
            missing in "[abc]{3,7}",
        ) {
            let id = |name: &str| ObjectId::new("", "Secret", "shop", name);
            let ids: Vec<_> = names.iter().map(|name| id(name)).collect();
            let edits = |id: &ObjectId| strsim::levenshtein(&id.name, &missing);
            let found = NearNames::new(ids.iter().collect()).nearest(&id(&missing)).map(edits);
            prop_assert_eq!(found, ids.iter().map(edits).filter(|edits| *edits <= MAX_EDITS).min());
        }
    }
}
