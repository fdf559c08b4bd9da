//! Which tables get a projection.

use crisp_api::suggest;
use crisp_projection::relation::{Relation, RelationKind, RelationName};

use super::credentials::Credentials;
use super::pattern::TablePattern;
use super::{InitError, frameworks};

const BY_NAME: &str = "name it with --table to serve it";
const JOURNAL: [&str; 4] = ["crisp_kinds", "crisp_entries", "crisp_objects", "crisp_events"];

/// The relations that the patterns ask for: all, if there is none.
pub(super) fn asked_for<'a>(
    relations: &'a [Relation],
    patterns: &[TablePattern],
) -> Result<Vec<&'a Relation>, InitError> {
    let idle = |pattern: &&TablePattern| !relations.iter().any(|it| pattern.matches(&it.name));
    if let Some(TablePattern(pattern)) = patterns.iter().find(idle) {
        let known = relations.iter().map(|relation| &relation.name.name);
        let remedy = match suggest::nearest(&RelationName::split(pattern).1, known) {
            Some(nearest) => format!("did you mean {nearest:?}?"),
            None => "check the DSN's database and the role's grants".to_owned(),
        };
        return Err(InitError::NoMatch { pattern: pattern.clone(), remedy });
    }
    let is_asked_for = |it: &&Relation| {
        patterns.is_empty() || patterns.iter().any(|pattern| pattern.matches(&it.name))
    };
    Ok(relations.iter().filter(is_asked_for).filter(|it| !is_of_journal(it, patterns)).collect())
}

/// It is no table of the user's, so its absence is no news.
fn is_of_journal(relation: &Relation, patterns: &[TablePattern]) -> bool {
    JOURNAL.contains(&relation.name.name.as_str())
        && !patterns.iter().any(|pattern| pattern.names(&relation.name))
}

pub(super) fn check_readable(relation: &Relation) -> Result<(), String> {
    if let Some(cause) = &relation.unreadable {
        return Err(format!("it cannot be read: {cause}"));
    }
    if !relation.columns.iter().any(|column| column.privileges.select) {
        return Err("the database role may not read it; grant SELECT on it".to_owned());
    }
    Ok(())
}

/// The columns that name its rows, or why it cannot be served.
pub(super) fn key(relation: &Relation) -> Result<&[String], String> {
    check_readable(relation)?;
    if !relation.primary_key.is_empty() {
        return Ok(&relation.primary_key);
    }
    // A materialized view cannot declare NOT NULL.
    let is_filled = |name: &String| {
        relation.kind == RelationKind::MaterializedView
            || relation.column(name).is_some_and(|column| !column.nullable)
    };
    let filled = relation.unique_keys.iter().filter(|key| key.iter().all(is_filled));
    filled.min_by_key(|key| key.len()).map(Vec::as_slice).ok_or_else(|| {
        let lack = match relation.kind {
            RelationKind::View => "a view has no key",
            _ => "it has no primary key, and no unique key that is NOT NULL",
        };
        format!("{lack}; write a projection that gives table.keyColumns")
    })
}

/// Why a table is served only if it is asked for by name.
pub(super) fn objection(
    relation: &Relation,
    asked_for: &[&Relation],
    credentials: &Credentials,
) -> Option<String> {
    let is_parent = |it: &&&Relation| it.partitions.contains(&relation.name) && key(it).is_ok();
    let secret_key =
        key(relation).into_iter().flatten().find(|it| credentials.contains(relation, it));
    let objection = if let Some(contents) = frameworks::contents(relation) {
        format!("it holds a framework's {contents}")
    } else if let Some(column) = secret_key {
        format!("its key {column:?} looks like a credential")
    } else if relation.kind == RelationKind::Internal {
        "it is the database's own storage".to_owned()
    } else {
        let parent = asked_for.iter().find(is_parent)?;
        format!("it is a partition of {}", spelled(parent))
    };
    Some(format!("{objection}; {BY_NAME}"))
}

/// As `table.name` gives it.
pub(super) fn spelled(relation: &Relation) -> String {
    if relation.in_default_schema { relation.name.unqualified() } else { relation.name.to_string() }
}
