//! Asks the database, without running anything, whether a projection's statements fit it.

use std::time::Duration;

use crisp_api::{Quoted, suggest};
use crisp_projection::{QueryKind, Refusal, ResultFormat};
use crisp_sql::ErrorKind;
use tokio::time::Instant;

use crate::plan::Plan;
use crate::query::PlannedQuery;

/// Loading waits no longer than this for a connection, or for one statement.
const PATIENCE: Duration = Duration::from_secs(3);

pub(crate) enum Verdict {
    Fits,
    Refused(Vec<Refusal>),
    /// No refusal: the kind is served, and answers 503.
    Unreachable(crisp_sql::Error),
}

pub(crate) async fn verify(plan: &Plan) -> Verdict {
    let mut lease = match plan.database.pool.acquire(Instant::now() + PATIENCE).await {
        Ok(lease) => lease,
        Err(cause) => return Verdict::Unreachable(cause),
    };
    let mut refusals = Vec::new();
    for query in plan.queries() {
        for statement in query.statements() {
            match lease.describe(&statement.sql, Instant::now() + PATIENCE).await {
                Ok(description) if std::ptr::eq(statement, &query.last) => {
                    let faults = column_faults(plan, query, &description.columns);
                    refusals.extend(
                        faults.into_iter().map(|fault| Refusal::new(&statement.field, fault)),
                    );
                }
                Ok(_) => {}
                Err(cause)
                    if matches!(
                        cause.kind(),
                        ErrorKind::Unavailable | ErrorKind::Timeout | ErrorKind::Serialization
                    ) =>
                {
                    return Verdict::Unreachable(cause);
                }
                Err(cause) => {
                    // Nothing ran, so all that it can quote is the statement.
                    let cause = cause.verbatim();
                    refusals.push(match plan.table {
                        Some(_) => Refusal::new(
                            "spec.table",
                            format!(
                                "the database will not prepare the {} statement: {cause}",
                                query.kind
                            ),
                        ),
                        None => Refusal::new(
                            &statement.field,
                            format!("the database will not prepare it: {cause}"),
                        ),
                    });
                }
            }
        }
    }
    if refusals.is_empty() { Verdict::Fits } else { Verdict::Refused(refusals) }
}

fn column_faults(plan: &Plan, query: &PlannedQuery, returned: &[String]) -> Vec<String> {
    let mapping = &plan.spec.mapping;
    let needed: Vec<&str> = match query.kind {
        _ if !query.last.returns_rows || query.format == ResultFormat::JsonArray => {
            return Vec::new();
        }
        QueryKind::Count | QueryKind::Delete | QueryKind::DeleteCollection => return Vec::new(),
        QueryKind::WatchDeleted => {
            mapping.name_columns().iter().chain(&mapping.namespace).map(String::as_str).collect()
        }
        _ => plan.database.columns.all().iter().map(|column| column.name.as_str()).collect(),
    };
    let spare = || returned.iter().map(String::as_str).filter(|column| !needed.contains(column));
    let missing = needed.iter().filter(|column| !returned.iter().any(|name| name == *column));
    missing
        .map(|column| {
            let remedy = match suggest::nearest(column, spare()) {
                Some(nearest) => format!("did you mean {}?", Quoted(nearest)),
                None => "select it, or drop it from the mapping".to_owned(),
            };
            format!("the {} query returns no column {}; {remedy}", query.kind, Quoted(column))
        })
        .collect()
}
