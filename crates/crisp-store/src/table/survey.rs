//! Looks at a table's definition and size, to see whether its plan still fits.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crisp_projection::derive::{Derived, derive};
use crisp_projection::{Projection, Refusal};
use crisp_sql::{Call, ErrorKind, Limits, RelationError};
use tokio::sync::Notify;
use tokio::time::Instant;

use super::Facts;
use crate::plan::Plan;
use crate::verify::Verdict;

const CATALOGUE_PATIENCE: Duration = Duration::from_secs(5);
const COUNT_PATIENCE: Duration = Duration::from_secs(2);

/// Raised by a statement that failed in a way that a change of the table would explain.
#[derive(Debug)]
pub(crate) struct Alarm {
    is_raised: AtomicBool,
    /// Wakes the loader.
    bell: Arc<Notify>,
}

impl Alarm {
    pub(crate) fn new(bell: Arc<Notify>) -> Self {
        Self { is_raised: AtomicBool::new(false), bell }
    }

    pub(crate) fn consider(&self, failure: &crisp_sql::Error) {
        if matches!(failure.kind(), ErrorKind::Other | ErrorKind::TooManyRows)
            && !self.is_raised.swap(true, Ordering::SeqCst)
        {
            self.bell.notify_one();
        }
    }

    /// Lowers it, and says whether it was raised.
    pub(crate) fn take(&self) -> bool {
        self.is_raised.swap(false, Ordering::SeqCst)
    }
}

/// The facts for a new plan, or `None` if they would give `plan` again. `projection` is as it was declared.
pub(crate) async fn survey(
    plan: &Plan,
    projection: &Projection,
) -> Result<Option<Arc<Facts>>, Verdict> {
    let (Some(table), pool) = (&projection.spec.table, &plan.database.pool) else {
        return Ok(None);
    };
    let relation = pool.relation(&table.name, Instant::now() + CATALOGUE_PATIENCE).await;
    let relation = relation.map_err(|error| match error {
        RelationError::Database(cause) if crate::Error::from(cause.clone()).is_transient() => {
            Verdict::Unreachable(cause)
        }
        error => Verdict::Refused(vec![Refusal::new("spec.table.name", error.to_string())]),
    })?;
    let derived = derive(projection, &relation, &pool.dialect()).map_err(Verdict::Refused)?;

    let was_large = plan.table.as_ref().is_some_and(|table| table.facts.is_large);
    let most = projection.spec.watch.max_objects();
    // A table that hovers at the limit must not gain and lose its watch by turns.
    let most = if was_large { most - most / 10 } else { most };
    // Then its size only decides whether lists are counted, which is not worth a scan.
    let is_exempt = plan.table.as_ref().is_some_and(|table| table.is_exempt);
    let is_large = relation.estimated_rows.is_some_and(|rows| rows > most as u64)
        || if is_exempt {
            was_large
        } else {
            has_more_rows(plan, &derived, most).await.unwrap_or(was_large)
        };
    let is_same = plan.table.as_ref().is_some_and(|it| {
        it.derived == derived && it.facts.relation.row_security == relation.row_security
    }) && is_large == was_large;
    Ok((!is_same).then(|| Arc::new(Facts { relation, is_large })))
}

/// Statistics lag behind a bulk load, and a view has none.
async fn has_more_rows(plan: &Plan, derived: &Derived, count: usize) -> Option<bool> {
    let (sql, deadline) = (derived.layout.beyond(count), Instant::now() + COUNT_PATIENCE);
    let mut lease = plan.database.pool.acquire(deadline).await.ok()?;
    let call = Call { sql: &sql, values: &[], prepared: false, deadline };
    Some(!lease.query(call, Limits::NONE).await.ok()?.is_empty())
}
