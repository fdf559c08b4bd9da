//! What a served journal needs whether or not anyone asks: settling, compaction, and the comparison.

use std::sync::{Arc, Weak};
use std::time::Duration;

use crisp_sql::{Row, Rows, Transaction, Value};
use tokio::time::{Instant, sleep};
use tokio_util::task::AbortOnDropHandle;

use super::settle::Settling;
use super::{BATCH, Journal};
use crate::observation::Observation;
use crate::plan::Plan;
use crate::session::Session;
use crate::{Error, scalar};

const LONGEST_INTERVAL: Duration = Duration::from_secs(10);
const SHORTEST_INTERVAL: Duration = Duration::from_millis(100);

/// How many events one transaction discards.
const COMPACTION_BATCH: usize = 2000;

/// How many differences one pass over the table finds at most.
const COMPARISON_BATCH: usize = 50_000;

/// The comparison reads the whole table.
const COMPARISON_TIMEOUT: Duration = Duration::from_mins(5);

impl Plan {
    /// Starts the upkeep, unless it runs. It ends with the plan.
    pub(crate) fn keep_up_journal(self: &Arc<Self>) {
        if let Some(journal) = self.journal().filter(|_| !self.spec.paused) {
            journal
                .upkeep
                .get_or_init(|| AbortOnDropHandle::new(tokio::spawn(run(Arc::downgrade(self)))));
        }
    }
}

impl Journal {
    async fn tidy(&self, plan: &Plan) -> Result<(), Error> {
        // There the triggers do it all, and a write of ours could fail an application's transaction.
        if self.sql.settles_at_once() {
            return Ok(());
        }
        let mut session = plan.own_session(None).await?;
        self.catch_up(&mut session).await?;
        while self.compact(&mut session).await? {}
        session.end().await;
        Ok(())
    }

    /// Returns whether it discarded anything.
    async fn compact(&self, session: &mut Session<'_>) -> Result<bool, Error> {
        session.begin_anew(None).await?;
        let expired = session.ask(&self.sql.last_expired(COMPACTION_BATCH), &[]).await?;
        let Some(last) = expired.get(0).and_then(|row| scalar::integer(row.cell(0))) else {
            return Ok(false);
        };
        session.begin_anew(Some(Transaction::ReadCommitted)).await?;
        let settling = Settling::lock(session, self).await?;
        for statement in self.sql.compact() {
            settling.session.tell(&statement, &[Value::Int(last)]).await?;
        }
        settling.commit().await.map(|_| true)
    }

    /// Makes an entry of each change that fired no trigger. It writes only if there is one.
    async fn compare(&self, plan: &Plan) -> Result<(), Error> {
        let mut session = plan.own_session(None).await?;
        let mut missed = COMPARISON_BATCH;
        while missed == COMPARISON_BATCH {
            session.begin_anew(None).await?;
            session.restart_clock(COMPARISON_TIMEOUT).await?;
            let found = session.ask(&self.sql.differences(COMPARISON_BATCH), &[]).await?;
            missed = found.len();
            if missed > 0 {
                session.begin_anew(Some(Transaction::ReadCommitted)).await?;
                self.enter(&mut session, &found).await?;
                session.commit().await?;
                plan.report(Observation::MissedEvents(missed));
            }
        }
        session.end().await;
        Ok(())
    }

    async fn enter(&self, session: &mut Session<'_>, differences: &Rows) -> Result<(), Error> {
        // Those entries take effect unchecked, so they must be found in the transaction that makes them.
        if self.sql.settles_at_once() {
            return session.tell(&self.sql.add_differences(COMPARISON_BATCH), &[]).await.map(drop);
        }
        let entry = |row: Row<'_>| row.cells().map(|cell| cell.to_value()).collect::<Vec<_>>();
        for entries in differences.iter().map(entry).collect::<Vec<_>>().chunks(BATCH) {
            session.tell(&self.sql.add_entries(entries.len()), &entries.concat()).await?;
        }
        Ok(())
    }
}

async fn run(plan: Weak<Plan>) {
    let (mut compared, mut failure) = (Instant::now(), None);
    loop {
        let Some(plan) = plan.upgrade().filter(|plan| !plan.feeds.is_closed()) else { return };
        let Some(journal) = plan.journal() else { return };
        // A row that a policy hides would seem to be gone.
        let is_compared = !journal.sql.blind_spots().is_empty() && !journal.is_scoped;
        let resync = plan.spec.watch.full_resync_interval().filter(|_| is_compared);
        let mut outcome = journal.tidy(&plan).await;
        if resync.is_some_and(|it| compared.elapsed() >= it) && journal.running_tail().is_some() {
            outcome = outcome.and(journal.compare(&plan).await);
            compared = Instant::now();
        }
        let cause = outcome.err().filter(|error| !error.is_transient());
        let cause = cause.map(|it| it.logged());
        if let Some(cause) = cause.as_ref().filter(|_| cause != failure) {
            tracing::warn!(projection = plan.name, cause, "the journal cannot be kept up");
        }
        failure = cause;
        let interval = resync.into_iter().fold(plan.spec.watch.retention(), Duration::min) / 2;
        drop(plan);
        sleep(interval.clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL)).await;
    }
}
