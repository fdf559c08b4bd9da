//! Puts the scripts of several kinds together, in the light of what the database has.

use std::collections::BTreeMap;
use std::time::Duration;

use crisp_projection::derive::{Derived, derive};
use crisp_projection::files::FileProjection;
use crisp_projection::journal::Journal;
use crisp_projection::journal::ddl::Triggers;
use crisp_projection::relation::{ColumnPrivileges, Relation, RelationName, Source};
use crisp_projection::{Refusal, TableSql};
use crisp_sql::{Call, Cell, ErrorKind, Limits, Pool, RelationError, Rows, Value};
use tokio::time::Instant;

use super::{DdlError, role};
use crate::console::say;

const TIMEOUT: Duration = Duration::from_mins(1);

pub(crate) async fn installation(
    pool: &Pool,
    projections: &[FileProjection],
    role: Option<&str>,
) -> Result<String, DdlError> {
    let grantee = role.map(|role| {
        pool.dialect().table_sql.and_then(|sql| sql.role(role)).ok_or(DdlError::NoRoles)
    });
    let grantee = grantee.transpose()?;
    if let Some((name, grantee)) = role.zip(grantee.as_deref()) {
        role::warn_if_absent(pool, name, grantee).await?;
    }
    let (mut steps, mut grants, mut is_refused) = (Vec::new(), Vec::new(), false);
    for file in projections.iter().filter(|file| role.is_some() || has_journal(file)) {
        let (derived, relation) = match derived(pool, file).await? {
            Ok(found) => found,
            Err(refusals) => {
                refusals.iter().for_each(|refusal| say(&file.source.locate(refusal).to_string()));
                is_refused = true;
                continue;
            }
        };
        if let Some(journal) = &derived.layout.journal {
            warn_of_blind_spots(journal);
            add_once(&mut steps, journal.shared_ddl());
            steps.push(format!(
                "-- {}\n\n{}",
                journal.name(),
                journal.install_ddl(triggers(pool, journal).await?)
            ));
        }
        for (grant, role) in derived.grants(&relation).into_iter().zip(grantee.iter().cycle()) {
            add_once(&mut grants, format!("GRANT {grant} TO {role};\n"));
        }
    }
    steps.extend((!grants.is_empty()).then(|| grants.concat()));
    finish(&steps, is_refused)
}

pub(super) async fn removal(
    pool: &Pool,
    projections: &[FileProjection],
) -> Result<String, DdlError> {
    // By the script that removes the tables that they share.
    let mut schemas: BTreeMap<_, Vec<Journal>> = BTreeMap::new();
    let mut is_refused = false;
    for file in projections {
        let Some(sql) =
            table_sql(pool, file).inspect_err(|it| say(&file.source.locate(it).to_string())).ok()
        else {
            is_refused = true;
            continue;
        };
        let place = match relation(pool, file).await? {
            Ok(relation) => Some(relation),
            Err(_) => default_journal(pool, file).await,
        };
        let journal = Journal::named(&file.projection.spec, sql, place.as_ref());
        schemas.entry(journal.drop_shared_ddl()).or_default().push(journal);
    }
    let mut steps = Vec::new();
    for ([before, after], journals) in schemas {
        let kinds = journals.iter().map(|it| format!("-- {}\n{}", it.name(), it.uninstall_ddl()));
        // The script looks for itself before it drops the tables, so it does no harm not to know.
        let installed = match installed_kinds(pool, &journals[0]).await {
            Err(DdlError::Unreadable(_)) => BTreeMap::new(),
            installed => installed?,
        };
        match installed.keys().find(|name| journals.iter().all(|it| it.name() != *name)) {
            None => steps.extend([before].into_iter().chain(kinds).chain([after])),
            Some(other) => {
                say(&format!("the journal's tables stay, since {other} still uses them"));
                steps.extend(kinds);
            }
        }
    }
    finish(&steps, is_refused)
}

fn finish(steps: &[String], is_refused: bool) -> Result<String, DdlError> {
    match steps {
        _ if is_refused => Err(DdlError::Refused),
        [] => Err(DdlError::NoJournal),
        _ => Ok(steps.join("\n")),
    }
}

fn add_once(all: &mut Vec<String>, one: String) {
    if !all.contains(&one) {
        all.push(one);
    }
}

fn has_journal(file: &FileProjection) -> bool {
    file.projection.spec.table.as_ref().is_some_and(|table| table.journal)
}

fn warn_of_blind_spots(journal: &Journal) {
    for change in journal.blind_spots() {
        let name = journal.name();
        say(&format!(
            "warning: {name}: {change} fires no trigger, \
             so watchers learn of it only after watch.fullResyncInterval"
        ));
    }
}

fn table_sql(pool: &Pool, file: &FileProjection) -> Result<TableSql, Refusal> {
    let (dialect, driver) = (pool.dialect(), &file.projection.spec.data_source.driver);
    dialect.table_sql.filter(|_| dialect.name == driver).ok_or_else(|| {
        let message = format!(
            "is {driver}, and the DSN is for {}; give each database its own files",
            dialect.name
        );
        Refusal::new("spec.dataSource.driver", message)
    })
}

async fn relation(
    pool: &Pool,
    file: &FileProjection,
) -> Result<Result<Relation, Refusal>, DdlError> {
    let name = file.projection.spec.table.as_ref().map_or("", |table| &table.name);
    match pool.relation(name, Instant::now() + TIMEOUT).await {
        Err(RelationError::Database(cause)) => Err(cause.into()),
        found => Ok(found.map_err(|error| Refusal::new("spec.table.name", error.to_string()))),
    }
}

/// A table that is gone, and was named with no schema, had its journal where such names lead.
async fn default_journal(pool: &Pool, file: &FileProjection) -> Option<Relation> {
    let table = file.projection.spec.table.as_ref()?;
    let found = pool.relation("crisp_kinds", Instant::now() + TIMEOUT).await.ok();
    found.filter(|_| RelationName::split(&table.name).0.is_none())
}

/// As for a role that may do anything, since the script is what makes the grants.
async fn derived(
    pool: &Pool,
    file: &FileProjection,
) -> Result<Result<(Derived, Relation), Vec<Refusal>>, DdlError> {
    let mut relation = match table_sql(pool, file).and(relation(pool, file).await?) {
        Ok(relation) => Relation { may_delete: true, ..relation },
        Err(refusal) => return Ok(Err(vec![refusal])),
    };
    for column in &mut relation.columns {
        column.privileges = ColumnPrivileges::ALL;
        if let Source::Assigned { may_use, .. } = &mut column.source {
            *may_use = true;
        }
    }
    Ok(derive(&file.projection, &relation, &pool.dialect()).map(|derived| (derived, relation)))
}

async fn triggers(pool: &Pool, journal: &Journal) -> Result<Triggers, DdlError> {
    if journal.judges_its_triggers() {
        return Ok(Triggers::AbsentOrSound);
    }
    let is_doubtful = match installed_kinds(pool, journal).await?.get(journal.name()) {
        None => false,
        Some(signature) if *signature != Value::Int(journal.signature()) => true,
        // Where the triggers cannot be looked up, the script compares them with its fingerprint.
        Some(_) => ask(pool, &journal.installation())
            .await?
            .is_ok_and(|found| found.iter().any(|row| row.cell(5) == Cell::Null)),
    };
    Ok(if is_doubtful { Triggers::Doubtful } else { Triggers::AbsentOrSound })
}

/// The signature of each kind that shares the journal's tables, by name.
async fn installed_kinds(
    pool: &Pool,
    journal: &Journal,
) -> Result<BTreeMap<String, Value>, DdlError> {
    match ask(pool, &journal.installed_kinds()).await? {
        Ok(rows) => {
            Ok(rows.iter().map(|row| (text(row.cell(0)), row.cell(1).to_value())).collect())
        }
        Err(cause) if journal.means_not_installed(&cause.to_string()) => Ok(BTreeMap::new()),
        Err(cause) => Err(DdlError::Unreadable(cause)),
    }
}

/// The inner error is the database's refusal of the statement.
pub(super) async fn ask(
    pool: &Pool,
    sql: &str,
) -> Result<Result<Rows, crisp_sql::Error>, DdlError> {
    let deadline = Instant::now() + TIMEOUT;
    let call = Call::new(sql, &[], deadline);
    match pool.acquire(deadline).await?.query(call, Limits::NONE).await {
        Err(cause) if cause.kind() != ErrorKind::Other => Err(cause.into()),
        answer => Ok(answer),
    }
}

pub(super) fn text(cell: Cell<'_>) -> String {
    if let Cell::Text(bytes) | Cell::Bytes(bytes) = cell {
        String::from_utf8_lossy(bytes).into_owned()
    } else {
        String::new()
    }
}
