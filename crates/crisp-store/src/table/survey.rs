//! Looks at a table's definition and size, to see whether its plan still fits.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crisp_projection::derive::{Derived, derive};
use crisp_projection::relation::RelationKind;
use crisp_projection::{Projection, Refusal};
use crisp_sql::{Call, ErrorKind, Limits, RelationError};
use tokio::sync::Notify;
use tokio::time::Instant;

use super::{Facts, Size};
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

    let known = plan.table.as_ref().map_or(Size::Small, |table| table.facts.size);
    let most = projection.spec.watch.max_objects();
    // A table that hovers at the limit must not gain and lose its watch by turns.
    let most = if known == Size::Large { most - most / 10 } else { most };
    let size = if relation.estimated_rows.is_some_and(|rows| rows > most as u64) {
        Size::Large
    } else if plan.table.as_ref().is_some_and(|table| table.is_exempt) {
        // Its size only decides whether lists are counted, which is not worth a scan.
        known
    } else {
        measure(plan, &derived, relation.kind, most).await.unwrap_or(known)
    };
    let is_same = plan.table.as_ref().is_some_and(|it| {
        it.derived == derived && it.facts.relation.row_security == relation.row_security
    }) && size == known;
    Ok((!is_same).then(|| Arc::new(Facts { relation, size })))
}

/// Statistics lag behind a bulk load, and a view has none. A table that does not answer is only locked or busy.
async fn measure(plan: &Plan, derived: &Derived, kind: RelationKind, most: usize) -> Option<Size> {
    let mut lease = plan.database.pool.acquire(Instant::now() + COUNT_PATIENCE).await.ok()?;
    let (sql, deadline) = (derived.layout.beyond(most), Instant::now() + COUNT_PATIENCE);
    let call = Call::new(&sql, &[], deadline);
    let is_computed = matches!(kind, RelationKind::View | RelationKind::ForeignTable);
    match lease.query(call, Limits::NONE).await {
        Ok(rows) => Some(if rows.is_empty() { Size::Small } else { Size::Large }),
        Err(error) => {
            (is_computed && error.kind() == ErrorKind::Timeout).then_some(Size::Uncountable)
        }
    }
}
