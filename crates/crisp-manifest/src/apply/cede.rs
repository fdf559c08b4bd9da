//! Leaves out the fields that a controller has taken over, where the author allows it.

use crisp_api::document::{FieldPath, Segment};
use serde_json::Value;

use crate::traits::{CededPath, ItemSelector};

/// Removes each conflicting field that is at or under a ceded path, and gives their paths.
///
/// Nothing else goes: a ceded field that nobody has taken is still ours, and leaving it out would
/// delete it.
pub(super) fn remove_ceded<'a>(
    object: &mut Value,
    conflicts: impl Iterator<Item = &'a str>,
    ceded: &[CededPath],
) -> Vec<FieldPath> {
    let found = conflicts.filter_map(|conflict| resolve(object, conflict, &FieldPath::default()));
    let mut fields: Vec<_> =
        found.filter(|field| ceded.iter().any(|it| it.covers(object, field))).collect();
    fields.sort();
    fields.dedup();
    // From the end, so that the indexes of lists hold.
    fields.iter().rev().for_each(|field| _ = remove(object, field.segments()));
    fields
}

/// The server's path has dots inside keys too, so only the object can tell where a key ends.
fn resolve(value: &Value, rest: &str, at: &FieldPath) -> Option<FieldPath> {
    match value {
        _ if rest.is_empty() => Some(at.clone()),
        Value::Object(fields) => fields.iter().find_map(|(key, child)| {
            resolve(child, rest.strip_prefix('.')?.strip_prefix(key.as_str())?, &at.key(key))
        }),
        Value::Array(items) => {
            let inside = rest.strip_prefix('[')?;
            // The bracket may close inside a quoted value, too.
            inside.match_indices(']').find_map(|(end, _)| {
                let index = find_item(items, &inside[..end])?;
                resolve(items.get(index)?, &inside[end + 1..], &at.index(index))
            })
        }
        _ => None,
    }
}

/// By `2`, by `="value"`, or by `port=80,protocol="TCP"`.
fn find_item(items: &[Value], selector: &str) -> Option<usize> {
    if let Ok(index) = selector.parse() {
        return Some(index);
    }
    ItemSelector::parse(selector)?.select(items).first().copied()
}

fn remove(value: &mut Value, path: &[Segment]) -> Option<Value> {
    match (path, value) {
        ([Segment::Key(key)], Value::Object(fields)) => fields.remove(key),
        ([Segment::Index(index)], Value::Array(items)) if *index < items.len() => {
            Some(items.remove(*index))
        }
        ([Segment::Key(key), rest @ ..], value) => remove(value.get_mut(key)?, rest),
        ([Segment::Index(index), rest @ ..], value) => remove(value.get_mut(index)?, rest),
        ([], _) => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_conflicting_field_under_a_ceded_path_goes() {
        let object = json!({
            "kind": "Secret", "data": {"token": "a"},
            "metadata": {"labels": {"a": "1", "a.b/c": "2"}},
            "spec": {"size": 1, "sizes": 2, "limits": {"cpu": 1, "memory": 2},
            "tags": ["x", "y],z"], "ports": [
                {"port": 53, "name": "tcp"}, {"port": 53, "protocol": "UDP", "name": "udp"},
            ]},
        });
        let tcp = ".spec.ports[port=53,protocol=\"TCP\"].name";
        let udp = ".spec.ports[port=53,protocol=\"UDP\"].name";
        for (ceded, conflict, removed) in [
            ("spec.size", ".spec.size", "spec.size"),
            ("spec.size", ".spec.sizes", ""),
            ("spec.sizes", ".spec.size", ""),
            (".spec.limits", ".spec.limits.cpu", "spec.limits.cpu"),
            ("spec.limits.cpu", ".spec.limits", ""),
            ("metadata.labels.a.b/c", ".metadata.labels.a.b/c", "metadata.labels.a.b/c"),
            ("metadata.labels[\"a.b/c\"]", ".metadata.labels.a.b/c", "metadata.labels.a.b/c"),
            ("metadata.labels.a", ".metadata.labels.a.b/c", ""),
            ("spec.tags", ".spec.tags[=\"y],z\"]", "spec.tags[1]"),
            ("spec.ports.name", ".spec.ports[port=53,protocol=\"UDP\"].name", "spec.ports[1].name"),
            (
                "spec.ports[*].name",
                ".spec.ports[port=53,protocol=\"TCP\"].name",
                "spec.ports[0].name",
            ),
            ("spec.ports[1].name", ".spec.ports[port=53,protocol=\"TCP\"].name", ""),
            ("spec", ".spec.ports[9].name", ""),
            (udp, udp, "spec.ports[1].name"),
            (tcp, tcp, "spec.ports[0].name"),
            (tcp, udp, ""),
            ("spec.ports[name=udp]", udp, "spec.ports[1].name"),
            ("spec.ports[name='udp']", tcp, ""),
            ("spec.ports[port=53].name", udp, "spec.ports[1].name"),
            ("/spec/ports/1/name", udp, "spec.ports[1].name"),
            ("/spec/ports/1/name", tcp, ""),
            ("/metadata/labels/a.b~1c", ".metadata.labels.a.b/c", "metadata.labels.a.b/c"),
            ("$.spec.size", ".spec.size", "spec.size"),
            ("spec.*.cpu", ".spec.limits.cpu", "spec.limits.cpu"),
            ("stringData.token", ".data.token", "data.token"),
        ] {
            let mut rest = object.clone();
            let fields = remove_ceded(
                &mut rest,
                [conflict].into_iter(),
                &[ceded.to_owned().try_into().unwrap()],
            );
            assert_eq!(
                fields.iter().map(ToString::to_string).collect::<String>(),
                removed,
                "{ceded}"
            );
            assert_eq!(rest == object, removed.is_empty(), "{ceded}");
        }
    }
}
