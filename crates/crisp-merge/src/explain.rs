//! Says which source each leaf came from, and never what it holds.

use crate::input::{Merge, Source, Target};
use crate::tree::{Content, Fields, Loss, Node};

struct Leaf<'a> {
    path: String,
    node: &'a Node<'a>,
    /// The target's own metadata replaces it.
    target_wins: bool,
}

/// A line for each leaf, such as `db.pool  store  (over: base)`, sorted by path.
pub(crate) fn lines(fields: &Fields, input: &Merge) -> Vec<String> {
    let mut leaves = Vec::new();
    for (key, node) in fields.iter() {
        match sets_itself(&input.target, key) {
            true => leaves.push(Leaf { path: key.to_string(), node, target_wins: true }),
            false => find_leaves(key.to_string(), node, &mut leaves),
        }
    }
    leaves.sort_by(|left, right| left.path.cmp(&right.path));
    leaves.into_iter().flat_map(|leaf| describe(leaf, &input.sources)).collect()
}

/// Whether the result goes to the target's labels or annotations, where it has `key` of its own.
fn sets_itself(target: &Target, key: &str) -> bool {
    match [0, 1].map(|index| target.to_field_path.key(index)) {
        [Some("metadata"), Some("labels")] => target.metadata.labels.contains_key(key),
        [Some("metadata"), Some("annotations")] => target.metadata.annotations.contains_key(key),
        _ => false,
    }
}

fn find_leaves<'a>(path: String, node: &'a Node<'a>, leaves: &mut Vec<Leaf<'a>>) {
    match &node.content {
        Content::Object(inner) if !inner.is_empty() && !node.has_secret_keys => {
            inner.iter().for_each(|(key, node)| find_leaves(format!("{path}.{key}"), node, leaves));
        }
        _ => leaves.push(Leaf { path, node, target_wins: false }),
    }
}

fn describe(Leaf { path, node, target_wins }: Leaf, sources: &[Source]) -> Vec<String> {
    let names = |indexes: &[usize]| {
        let names: Vec<_> = indexes.iter().map(|index| sources[*index].name.as_str()).collect();
        names.join(", ")
    };
    let (winners, losers) = node.history();
    let mut notes = String::new();
    for (loss, label) in [(Loss::Overridden, "over"), (Loss::Ignored, "ignored")] {
        let lost = losers.iter().filter(|it| it.loss == loss).map(|it| it.source);
        let beaten = winners.iter().filter(|_| target_wins && loss == Loss::Overridden);
        let lost: Vec<_> = lost.chain(beaten.copied()).collect();
        if !lost.is_empty() {
            notes.push_str(&format!("  ({label}: {})", names(&lost)));
        }
    }
    match &node.content {
        _ if target_wins => vec![format!("{path}  target.metadata{notes}")],
        Content::Appended(items) if !items.is_empty() => (items.iter().enumerate())
            .map(|(index, (source, _))| format!("{path}[{index}]  {}{notes}", names(&[*source])))
            .collect(),
        _ => vec![format!("{path}  {}{notes}", names(&winners))],
    }
}
