//! Who owns what: `metadata.managedFields`, read and written.

use std::collections::{BTreeMap, HashMap};

use crisp_api::{ManagedFieldsEntry, Time};

use super::field_set::FieldSet;
use super::go_text;
use super::step::Unreadable;

const FIELDS_TYPE: &str = "FieldsV1";
const MOST_UPDATERS: usize = 10;
/// The manager that inherits the fields of the oldest updaters.
const ANCIENT_CHANGES: &str = "ancient-changes";

/// What one entry stands for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Owner {
    pub(super) manager: String,
    pub(super) operation: Operation,
    pub(super) subresource: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Operation {
    /// An applier is the same owner at every version.
    Apply,
    Update {
        api_version: String,
    },
}

#[derive(Clone, Debug)]
pub(super) struct Holding {
    pub(super) api_version: String,
    pub(super) fields: FieldSet,
    pub(super) time: Option<Time>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Owners(pub(super) BTreeMap<Owner, Holding>);

impl Owner {
    /// Orders owners in messages, and updaters of the same age.
    pub(super) fn sort_key(&self) -> String {
        let mut key = go_text::step_json(&self.manager) + self.operation.name();
        if let Operation::Update { api_version } = &self.operation {
            key += &go_text::step_json(api_version);
        }
        key + if self.subresource.is_empty() { "~" } else { &self.subresource }
    }
}

impl Operation {
    fn name(&self) -> &'static str {
        match self {
            Self::Apply => "Apply",
            Self::Update { .. } => "Update",
        }
    }
}

impl Owners {
    /// One unreadable entry makes all of them so. Of two for one owner, the later counts.
    pub(super) fn read(entries: &[ManagedFieldsEntry]) -> Result<Self, Unreadable> {
        entries.iter().map(read_entry).collect::<Result<_, _>>().map(Self)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds to what an owner holds, and dates it anew.
    pub(super) fn grant(&mut self, owner: Owner, mut holding: Holding) {
        if let Some(earlier) = self.0.remove(&owner) {
            holding.fields.add(earlier.fields);
        }
        self.0.insert(owner, holding);
    }

    pub(super) fn forget_empty(&mut self) {
        self.0.retain(|_, holding| !holding.fields.is_empty());
    }

    /// Folds the oldest updaters into one entry for each version, until few enough are left.
    pub(super) fn cap_updaters(&mut self) {
        let updaters = self.0.iter().filter(|(owner, _)| owner.operation != Operation::Apply);
        let mut excess = updaters.clone().count().saturating_sub(MOST_UPDATERS);
        if excess == 0 {
            return;
        }
        let mut updaters: Vec<_> = updaters
            .map(|(owner, held)| {
                (held.time, owner.sort_key(), held.api_version.clone(), owner.clone())
            })
            .collect();
        updaters.sort();
        let mut oldest = HashMap::new();
        for (_, _, api_version, owner) in updaters {
            if excess == 0 {
                break;
            }
            let first = oldest.entry(api_version.clone()).or_insert_with(|| owner.clone());
            let heir = Owner {
                manager: ANCIENT_CHANGES.to_owned(),
                operation: Operation::Update { api_version },
                subresource: String::new(),
            };
            if *first == owner {
                continue;
            }
            let first = (owner == heir || !self.0.contains_key(&heir)).then_some(&*first);
            let folded: Vec<_> = first
                .into_iter()
                .chain([&owner])
                .filter_map(|owner| self.0.remove(owner))
                .collect();
            folded.into_iter().for_each(|holding| self.grant(heir.clone(), holding));
            excess -= 1;
        }
    }

    /// Appliers first, and then the older first.
    pub(super) fn into_entries(self) -> Vec<ManagedFieldsEntry> {
        let mut entries: Vec<_> = self
            .0
            .into_iter()
            .map(|(owner, holding)| ManagedFieldsEntry {
                api_version: holding.api_version,
                fields_type: FIELDS_TYPE.to_owned(),
                fields_v1: Some(holding.fields.to_fields_v1()),
                manager: owner.manager,
                operation: owner.operation.name().to_owned(),
                subresource: owner.subresource,
                time: holding.time,
            })
            .collect();
        entries.sort_by(|left, right| rank(left).cmp(&rank(right)));
        entries
    }
}

fn rank(entry: &ManagedFieldsEntry) -> impl Ord {
    (&entry.operation, entry.time, &entry.manager, &entry.api_version, &entry.subresource)
}

fn read_entry(entry: &ManagedFieldsEntry) -> Result<(Owner, Holding), Unreadable> {
    let api_version = entry.api_version.clone();
    let operation = match entry.operation.as_str() {
        _ if api_version.is_empty() || entry.fields_type != FIELDS_TYPE => return Err(Unreadable),
        "Apply" => Operation::Apply,
        "Update" => Operation::Update { api_version: api_version.clone() },
        _ => return Err(Unreadable),
    };
    let fields = entry.fields_v1.as_ref().map(FieldSet::from_fields_v1).transpose()?;
    let owner =
        Owner { manager: entry.manager.clone(), operation, subresource: entry.subresource.clone() };
    Ok((owner, Holding { api_version, fields: fields.unwrap_or_default(), time: entry.time }))
}
