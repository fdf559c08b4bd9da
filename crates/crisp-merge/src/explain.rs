//! Says which source each leaf came from, and never what it holds.

use crate::input::{Merge, Source, Target};
use crate::tree::{Content, Fields, Loss, Node};

/// A line for each leaf, such as `db.pool  store  (over: base)`, sorted by path.
pub(crate) fn lines(fields: &Fields, input: &Merge) -> Vec<String> {
    let mut leaves = Vec::new();
    find_leaves("", fields, &mut leaves);
    leaves.sort_by(|(left, _), (right, _)| left.cmp(right));
    let describe = |(path, leaf): (String, _)| {
        describe(&path, leaf, &input.sources, sets_itself(&input.target, &path))
    };
    leaves.into_iter().flat_map(describe).collect()
}

/// Whether the result goes to the target's labels or annotations, where it has `key` of its own.
fn sets_itself(target: &Target, key: &str) -> bool {
    match [0, 1].map(|index| target.to_field_path.key(index)) {
        [Some("metadata"), Some("labels")] => target.metadata.labels.contains_key(key),
        [Some("metadata"), Some("annotations")] => target.metadata.annotations.contains_key(key),
        _ => false,
    }
}

fn find_leaves<'a>(prefix: &str, fields: &'a Fields<'a>, leaves: &mut Vec<(String, &'a Node<'a>)>) {
    for (key, node) in fields.iter() {
        match &node.content {
            Content::Object(inner) if !inner.is_empty() && !node.has_secret_keys => {
                find_leaves(&format!("{prefix}{key}."), inner, leaves);
            }
            _ => leaves.push((format!("{prefix}{key}"), node)),
        }
    }
}

fn describe(path: &str, leaf: &Node, sources: &[Source], target_wins: bool) -> Vec<String> {
    let names = |indexes: &[usize]| {
        let names: Vec<_> = indexes.iter().map(|index| sources[*index].name.as_str()).collect();
        names.join(", ")
    };
    let (winners, losers) = leaf.history();
    let mut notes = String::new();
    for (loss, label) in [(Loss::Overridden, "over"), (Loss::Ignored, "ignored")] {
        let lost = losers.iter().filter(|it| it.loss == loss).map(|it| it.source);
        let beaten = winners.iter().filter(|_| target_wins && loss == Loss::Overridden);
        let lost: Vec<_> = lost.chain(beaten.copied()).collect();
        if !lost.is_empty() {
            notes.push_str(&format!("  ({label}: {})", names(&lost)));
        }
    }
    match &leaf.content {
        _ if target_wins => vec![format!("{path}  target.metadata{notes}")],
        Content::Appended(items) if !items.is_empty() => (items.iter().enumerate())
            .map(|(index, (source, _))| format!("{path}[{index}]  {}{notes}", names(&[*source])))
            .collect(),
        _ => vec![format!("{path}  {}{notes}", names(&winners))],
    }
}
